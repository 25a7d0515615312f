/** Itineraries: what the simulator counts by them, what the compiler does about them, and their diagram. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runC, STARTER } from "./support/c.ts";
import { folderWith, mistakesIn } from "./support/spec.ts";
import { execute, ISAFORGE, lacks, succeed } from "./support/tools.ts";

const NOP = '\nassembly: { nop: "zero = add(zero, zero)" }\n';
const LOAD = "units: [memory] }], latency: 2 }";

describe("counted cycles", () => {
  const spec = STARTER.replace(
    "    units: [alu, memory]",
    "$&\n    bypasses: [{ from: [load], to: [multiply], latency: 2 }]",
  )
    .replace(
      LOAD,
      "units: [memory] }], latency: 4 }\n      store: { stages: [{ cycles: 1, units: [memory] }], latency: 1, operands: { value: 2 } }",
    )
    .replace('"op:8 value a n"\n    itinerary: simple', '"op:8 value a n"\n    itinerary: store');
  const target = folderWith({ "cpu.yaml": spec });

  async function stallsOf(body: string): Promise<number> {
    const text = `.globl _start\n_start:\nlui r5, 0x1000\n${body.replaceAll(";", "\n")}\nstw zero, 4(r5)\n`;
    const folder = folderWith({ "f.s": text });
    const [source, object, program] = ["f.s", "f.o", "f"].map((name) => join(folder, name));
    await succeed([...ISAFORGE, "as", source, "--target", target, "-o", object]);
    await succeed([...ISAFORGE, "link", object, "--target", target, "-o", program]);
    const { stderr } = await execute([...ISAFORGE, "run", program, "--target", target, "--stats"]);
    return Number(/(\d+) are stalls/.exec(stderr)?.[1] ?? stderr);
  }

  test.each([
    ["nothing waits", "ldw r1, 0(zero); add r2, r3, r3", 0],
    ["a use waits for the latency", "ldw r1, 0(zero); add r2, r1, r1", 3],
    ["a bypass shortens the wait", "ldw r1, 0(zero); mul r2, r1, r1", 1],
    ["an operand that is read late waits less", "ldw r1, 0(zero); stw r1, 64(zero)", 1],
    ["a busy unit holds up the next", "mul r1, r2, r2; add r3, r4, r4", 2],
  ])("%s", async (_, body, stalls) => expect(await stallsOf(body)).toBe(stalls));
});

test("an instruction without a class is reported", () => {
  expect(
    mistakesIn(STARTER.replace(/(encoding: "op:8 to\[25:2\]"), itinerary: simple/, "$1")).join(),
  ).toMatch(/jmp/);
});

test.skipIf(lacks("clang"))("a CPU without interlocks goes wrong unless no-ops are inserted", async () => {
  const spec = STARTER.replace("    units: [alu, memory]", "$&\n    interlocks: false") + NOP;
  const target = folderWith({
    "cpu.yaml": spec,
    "f.ll": `define i32 @product(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %x = mul i32 %a, %b
  %y = add i32 %x, 1
  ret i32 %y
}`,
    "main.c": `#include <stdio.h>
int product(int *, int *), six = 6, seven = 7;
int main(void) { printf("%d %g", product(&six, &seven), six / 4.0); }`,
  });
  const [ir, object, main] = ["f.ll", "f.o", "main.c"].map((name) => join(target, name));
  const printedWith = async (...flags: string[]) => {
    await succeed([...ISAFORGE, "compile", ir, "--target", target, "-o", object, ...flags]);
    return (await runC(target, ["-O2", main, object])).stdout;
  };
  expect(await printedWith()).toBe("43 1.5");
  expect(await printedWith("--disable-pass", "insert-no-ops")).toMatch(/^(?!43 )\d+ 1.5$/);
});

test("the diagram shows when each instruction of a block issues", async () => {
  const ir = `define i32 @f(ptr %p, i32 %k) {
  %a = load i32, ptr %p
  %x = mul i32 %a, %k
  %y = add i32 %x, 1
  ret i32 %y
}`;
  const file = join(folderWith({ "f.ll": ir }), "f.ll");
  expect(await succeed([...ISAFORGE, "explain", "pipeline", "--in", file, "--target", "mips32"]))
    .toMatchInlineSnapshot(`
    "eight-stage issues 1 a cycle. Each column is a cycle, and each block starts with an empty pipeline.
    A alu, B multiplier, C fpu, D divider; . waits to issue, - its result is not there yet

    in f:
    b0: 8 cycles, 4 stalled
                        01234567
      $2 = lw $4, 0     A-
      $2 = mul $2, $5    .B----
      jr $ra               A
      $2 = addiu $2, 1      ...A
    "
  `);
});
