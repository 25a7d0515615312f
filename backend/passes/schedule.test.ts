import { expect, test } from "vitest";
import { compileText, shipped } from "../../tests/support/in-process.ts";

const target = await shipped("riscv32");

/** The mnemonics of a loop that increments two words, the second at `address`. */
function loopWith(address: string, options, access = "") {
  const ir = `define void @f(ptr %p, ptr %q, ptr %end) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  %beside = getelementptr i32, ptr %at, i32 1
  %across = getelementptr i8, ptr %at, i32 2
  %a = load ${access} i32, ptr %at
  %more = add i32 %a, 1
  store ${access} i32 %more, ptr %at
  %b = load ${access} i16, ptr ${address}
  %other = xor i16 %b, 1
  store ${access} i16 %other, ptr ${address}
  %next = getelementptr i32, ptr %at, i32 2
  %again = icmp ne ptr %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}`;
  const text = Buffer.from(
    compileText(ir, target, { assembly: true, cpu: "dual-issue", ...options }),
  ).toString();
  return [...text.matchAll(/^\t(l[wh]u?|s[wh])\t/gm)].map(([, mnemonic]) => mnemonic).join(" ");
}

test("a load fills the wait for another, passing a store to a different place", () => {
  expect(loopWith("%beside", {})).toBe("lw lhu sw sh");
});

test.each([
  ["a store that may be to the same place", "%q", {}, ""],
  ["a store that overlaps it", "%across", {}, ""],
  ["a volatile access", "%beside", {}, "volatile"],
  ["anything at -O0", "%beside", { level: "0" }, ""],
])("a load does not pass %s", (_, address, options, access) => {
  expect(loopWith(address, options, access)).toBe("lw sw lhu sh");
});
