/** Registers that hold a single as the double of the same value. Rules see the single; real instructions, the double. */
import { Op } from "../../backend/target/operations.ts";
import { F32, F64, I64, integerType } from "../../backend/target/types.ts";
import type { Expression } from "../language/tree.ts";
import type { Check, Formulas } from "./claim.ts";
import type { Cell } from "./steps.ts";

/** The double that a cell's single stands for. Whatever is written must be a single's, which `checks` gets to ask. */
export function widenedCell(cell: Cell, formulas: Formulas, checks: Check[]): Cell {
  const join = (...parts: Expression[]): Expression =>
    parts.reduce((high, low) => formulas.op(Op.Concat, integerType(high.type + low.type), high, low));
  const convert = (bits: Expression, from: typeof F32, to: typeof F32): Expression =>
    formulas.bitsOf(formulas.op(Op.FConvert, to, formulas.resize(bits, from)));
  // A conversion would change a NaN's bits.
  const widen = (single: Expression): Expression =>
    formulas.choose(
      formulas.test(Op.Eq, formulas.slice(single, 23, 8), -1),
      join(
        formulas.slice(single, 30, 2),
        formulas.number(integerType(3), 7),
        formulas.slice(single, 0, 30),
        formulas.number(integerType(29), 0),
      ),
      convert(single, F32, F64),
    );
  const narrow = (double: Expression): Expression =>
    formulas.choose(
      formulas.test(Op.Eq, formulas.slice(double, 52, 11), -1),
      join(formulas.slice(double, 62, 2), formulas.slice(double, 29, 30)),
      convert(double, F64, F32),
    );
  return {
    kind: "cell",
    bits: 64,
    read: () => widen(formulas.slice(cell.read(), 0, 32)),
    write(value) {
      const single = narrow(formulas.resize(value, I64));
      checks.push({ what: "the double that holds a single", found: value, expected: [widen(single)] });
      cell.write(formulas.resize(single, integerType(cell.bits)));
    },
  };
}
