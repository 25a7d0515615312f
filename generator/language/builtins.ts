/** The operators and built-in functions of the spec language, as generic operations. */
import { Op, operationName } from "../../backend/target/operations.ts";

export interface Operator {
  readonly op: Op;
  /** `a > b` is `b < a`. */
  readonly swapped?: boolean;
}

// prettier-ignore
export const OPERATORS: ReadonlyMap<string, Operator> = new Map<string, Operator>([
  ["+", { op: Op.Add }], ["-", { op: Op.Sub }], ["*", { op: Op.Mul }],
  ["/u", { op: Op.UDiv }], ["/s", { op: Op.SDiv }], ["%u", { op: Op.URem }], ["%s", { op: Op.SRem }],
  ["&", { op: Op.And }], ["|", { op: Op.Or }], ["^", { op: Op.Xor }],
  ["&&", { op: Op.And }], ["||", { op: Op.Or }],
  ["<<", { op: Op.Shl }], [">>u", { op: Op.LShr }], [">>s", { op: Op.AShr }],
  ["==", { op: Op.Eq }], ["!=", { op: Op.Ne }],
  ["<u", { op: Op.Ult }], ["<=u", { op: Op.Ule }], ["<s", { op: Op.Slt }], ["<=s", { op: Op.Sle }],
  [">u", { op: Op.Ult, swapped: true }], [">=u", { op: Op.Ule, swapped: true }],
  [">s", { op: Op.Slt, swapped: true }], [">=s", { op: Op.Sle, swapped: true }],
]);

export type Domain = "integer" | "float";

export interface Builtin {
  readonly op: Op;
  readonly arity: number;
  readonly takes: Domain;
  /** Set for a conversion, whose result type is an argument or comes from the context. */
  readonly converts?: Domain;
  /** Whether a rounding mode may follow the inputs. */
  readonly rounds?: boolean;
}

function family(ops: readonly Op[], shape: Omit<Builtin, "op">): [string, Builtin][] {
  return ops.map((op) => [operationName(op), { op, ...shape }]);
}

// prettier-ignore
export const BUILTINS: ReadonlyMap<string, Builtin> = new Map([
  ...family([Op.Rotl, Op.Rotr, Op.MulHU, Op.MulHS, Op.SMin, Op.SMax, Op.UMin, Op.UMax], { arity: 2, takes: "integer" }),
  ...family([Op.Abs, Op.Clz, Op.Ctz, Op.Popcount, Op.Bswap, Op.BitReverse], { arity: 1, takes: "integer" }),
  ...family([Op.SExt, Op.ZExt, Op.Trunc], { arity: 1, takes: "integer", converts: "integer" }),
  ...family([Op.FEq, Op.FLt, Op.FLe, Op.FUnordered, Op.FMin, Op.FMax, Op.CopySign], { arity: 2, takes: "float" }),
  ...family([Op.FAdd, Op.FSub, Op.FMul, Op.FDiv], { arity: 2, takes: "float", rounds: true }),
  ...family([Op.FNeg, Op.FAbs], { arity: 1, takes: "float" }),
  ...family([Op.FSqrt], { arity: 1, takes: "float", rounds: true }),
  ...family([Op.Fma, Op.FMulAdd], { arity: 3, takes: "float", rounds: true }),
  ...family([Op.FConvert], { arity: 1, takes: "float", converts: "float", rounds: true }),
  ...family([Op.FToSigned, Op.FToUnsigned], { arity: 1, takes: "float", converts: "integer", rounds: true }),
  ...family([Op.SignedToF, Op.UnsignedToF], { arity: 1, takes: "integer", converts: "float", rounds: true }),
]);

/** Built-in functions whose types follow rules of their own. */
export const SPECIAL_FORMS = ["concat", "bits", "float", "high", "low"];

export function isShift(op: Op): boolean {
  return op >= Op.Shl && op <= Op.Rotr;
}
