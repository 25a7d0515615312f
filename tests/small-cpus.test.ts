/** CPUs of the kinds that people design: narrow, addressed by words, or with prefixes and skips. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runC, runOnHost } from "./support/c.ts";

import { smallCases } from "./support/programs.ts";
import { folderWith } from "./support/spec.ts";
import { execute, HOME, ISAFORGE, lacks, succeed, tool } from "./support/tools.ts";

const AWKWARD = join(HOME, "tests/features/bytes-and-tables.c");
const PROGRAMS = [...smallCases().map(({ sources }) => sources[0]), AWKWARD];

/** A copy, so that nothing is generated in the checkout. */
function specFrom(name) {
  const text = readFileSync(join(HOME, "specs/examples", name, `${name}.yaml`), "utf8");
  return folderWith({
    "spec.yaml": text.replace(
      /^extend: .*/m,
      `extend: ${JSON.stringify(join(HOME, "specs/examples/starter"))}`,
    ),
  });
}

async function built(source, target, ...options) {
  const program = join(folderWith({}), "program");
  await succeed([
    ...ISAFORGE,
    "cc",
    "--clang",
    tool("clang"),
    source,
    "--target",
    target,
    "-o",
    program,
    ...options,
  ]);
  return program;
}

/** An LC-3 as its textbook describes it, sharing nothing with the spec. */
function runLc3(image, origin, entry) {
  const memory = new Uint16Array(65536);
  memory.set(new Uint16Array(new Uint8Array(image).buffer), origin);
  const r = new Uint16Array(8);
  let [pc, codes, stdout] = [entry, 2, ""];
  for (let steps = 0; steps < 2e9; steps++) {
    const word = memory[pc];
    pc = (pc + 1) & 0xffff;
    const [op, d, a] = [word >> 12, (word >> 9) & 7, (word >> 6) & 7];
    const b = word & 32 ? (word << 27) >> 27 : r[word & 7];
    const [near, based] = [(pc + ((word << 23) >> 23)) & 0xffff, (r[a] + ((word << 26) >> 26)) & 0xffff];
    if (op === 0) pc = d & codes ? near : pc;
    else if (op === 4) [r[7], pc] = [pc, word & 0x800 ? (pc + ((word << 21) >> 21)) & 0xffff : r[a]];
    else if (op === 12) pc = r[a];
    else if (op === 7 && based === 0xfffe) return { status: r[d] & 0xff, stdout };
    else if (op === 7 && based === 0xfe06) stdout += String.fromCharCode(r[d]);
    else if (op === 7) memory[based] = r[d];
    else {
      r[d] = op === 1 ? r[a] + b : op === 5 ? r[a] & b : op === 9 ? ~r[a] : memory[op === 2 ? near : based];
      codes = r[d] === 0 ? 2 : r[d] >> 15 ? 4 : 1;
      if (![1, 2, 5, 6, 9].includes(op)) throw new Error(`opcode ${op} at ${pc - 1}`);
    }
  }
}

describe.skipIf(lacks("clang"))("from C", async () => {
  const expected = await runOnHost([AWKWARD, "-w"]);

  test.each([
    ["msp430", "-O0"],
    ["msp430", "-Os"],
    ["lc3", "-O0"],
    ["lc3", "-O2"],
  ])("bytes, function pointers and jump tables work on %s at %s", async (target, level) => {
    expect(expected.stdout).toContain("wwOrD");
    expect(await runC(target, [AWKWARD, "-w", level])).toEqual(expected);
  });

  test("a branch over more than half of the address space reaches", async () => {
    const text = `volatile int v; int main() { if (v) { ${"v = 300;".repeat(6000)} } return 3; }`;
    expect(await runC("msp430", [join(folderWith({ "far.c": text }), "far.c")])).toMatchObject({ status: 3 });
  });

  test.each(["msp430", "lc3"])("wide shifts by a variable call the runtime at -Os on %s", async (target) => {
    const text = `#include <stdint.h>
      #include <stdio.h>
      int main() { volatile uint32_t a = 0x87654321; for (int n = 0; n < 32; n++)
        printf("%lx %lx %lx\\n", (unsigned long)(a << n), (unsigned long)(a >> n), (unsigned long)(uint32_t)((int32_t)a >> n)); }`;
    const source = join(folderWith({ "shifts.c": text }), "shifts.c");
    expect(await runC(target, [source, "-Os"])).toEqual(await runOnHost([source]));
  });

  test.each(["msp430", "lc3"])(
    "a frame may take more than half of the address space of %s",
    async (target) => {
      const text =
        "int main() { volatile char a[20000], b[20000]; a[19999] = 2, b[19999] = 3, a[0] = b[0] = 1; return a[19999] + b[19999]; }";
      expect(await runC(target, [join(folderWith({ "deep.c": text }), "deep.c")])).toMatchObject({
        status: 5,
      });
    },
  );

  test("bytes are passed and returned by value on a CPU that calls a function to load one", async () => {
    const text = `struct s { char c[3]; } all[2] = { { { 1, 2, 3 } }, { { 4, 5, 6 } } };
      __attribute__((noinline)) int sum(int n, struct s a, struct s b) { return n + a.c[2] * b.c[0] + b.c[2]; }
      typedef char eight __attribute__((vector_size(8)));
      __attribute__((noinline)) eight spread(char n) { return (eight){ 1, 1, 1, 1, 1, 1, 1, n }; }
      int main() { return sum(spread(all[0].c[1])[7], all[0], all[1]); }`;
    expect(await runC("lc3", [join(folderWith({ "odd.c": text }), "odd.c")])).toMatchObject({ status: 20 });
  });

  test("a load that also sets flags takes one byte from the console", async () => {
    const echo = "#include <stdio.h>\nint main() { for (int c; (c = getchar()) != EOF;) putchar(c); }";
    const source = join(folderWith({ "echo.c": echo }), "echo.c");
    expect(await runC("lc3", [source], "every byte")).toMatchObject({ status: 0, stdout: "every byte" });
  });

  test.skipIf(lacks("mspdebug")).each(PROGRAMS)("%s runs on msp430 under mspdebug", async (source) => {
    const commands = [
      "simio add console out",
      "simio config out base 0xf0",
      `prog ${await built(source, "msp430", "-w")}`,
    ];
    const log = await succeed([
      tool("mspdebug"),
      "-q",
      "sim",
      ...commands,
      "set pc _start",
      "setbreak __exit",
      "run",
    ]);
    expect(log).toMatch(/^__exit:/m);
    expect(log).toContain(`(R12: 0000${source === AWKWARD ? 3 : 0})`);
    if (source === AWKWARD) expect(log).toContain(expected.stdout.split("\n")[0]);
  });

  test.skipIf(lacks("llvm-nm")).each(PROGRAMS)(
    "%s runs on an LC-3 that knows nothing of the spec",
    async (source) => {
      const symbols = await succeed([tool("llvm-nm"), await built(source, "lc3", "-w")]);
      const entry = parseInt(/^(\w+) T _start$/m.exec(symbols)[1], 16) / 2;
      const image = readFileSync(await built(source, "lc3", "-w", "--format", "bin"));
      expect(runLc3(image, 0x200, entry)).toEqual(
        source === AWKWARD ? { status: 3, stdout: expected.stdout } : { status: 0, stdout: "" },
      );
    },
  );

  test.each(["xr16", "risc16"])("%s runs C, also by way of assembly, and its examples", async (name) => {
    const target = folderWith({ "spec.yaml": readFileSync(join(HOME, "tests/specs", `${name}.yaml`)) });
    expect(await runC(target, [AWKWARD, "-w"])).toEqual(expected);
    // `v` is also the name of a flag.
    const source = join(
      folderWith({ "main.c": "volatile int v = 9; int main() { return v >> 1; }" }),
      "main.c",
    );
    const assembly = folderWith({ "main.s": readFileSync(await built(source, target, "-S")) });
    expect(await runC(target, [join(assembly, "main.s")])).toMatchObject({ status: 4 });
    expect(await succeed([...ISAFORGE, "test", "--target", target, "--update"])).toMatch(
      /(\d) of \1 examples pass/,
    );
  });

  test.each([
    ["prefix", /imm\t.+\n\t(addi|ori)\t/],
    ["skip", /skip\w+\t.*\n\tjmp\t/],
  ])("a CPU with %s instructions uses them, runs C and is proved", async (name, used) => {
    const target = specFrom(name);
    expect(await runC(target, [AWKWARD, "-w"])).toEqual(expected);
    for (const source of PROGRAMS.slice(0, -1))
      expect(await runC(target, [source]), source).toMatchObject({ status: 0 });
    expect(readFileSync(await built(AWKWARD, target, "-w", "-S"), "utf8")).toMatch(used);
    const { status, stdout } = await execute([...ISAFORGE, "verify", "--target", target]);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/ 0 wrong\n$/)]);
  });
});
