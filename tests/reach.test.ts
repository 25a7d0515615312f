/** How far pseudo-instructions and relocations reach, which no comparison of encodings shows. */
import { expect, test } from "vitest";
import { assemblyMistakes, shipped } from "./support/assembly.ts";

test.each(["call", "tail", "lla a0,", "lga a0,"])(
  "'%s' takes the 32 signed bits that auipc reaches",
  (start) => {
    const { code } = shipped("riscv64");
    const isAccepted = (number) => assemblyMistakes(code, `${start} ${number}\n`).length === 0;
    expect([-(2 ** 31) - 2, -(2 ** 31), 2 ** 31 - 2, 2 ** 31].map(isAccepted)).toEqual([
      false,
      true,
      true,
      false,
    ]);
  },
);

test("relocations wrap around a 32-bit address space, and not around a 64-bit one", () => {
  const accepted = (name, S, P) => shipped(name).code.relocations.filter(({ check }) => check?.(S, P)).length;
  const checked = shipped("riscv32").code.relocations.filter(({ check }) => check).length;
  expect([accepted("riscv32", 0xffff_0000n, 0x10n), accepted("riscv32", 0x10n, 0xffff_0000n)]).toEqual([
    checked,
    checked,
  ]);
  expect([accepted("riscv64", 0x2000n, 0x10n), accepted("riscv64", 0x1_ffff_0000n, 0x10n)]).toEqual([
    checked,
    0,
  ]);
});
