/** A pseudo-instruction has no encoding to compare with LLVM's, so the ranges of its operands are checked here. */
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
