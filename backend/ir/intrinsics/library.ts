/** Float operations that become calls to the C library. */
import { alignmentFlag, Flag } from "../../mir/flags.ts";
import type { Operand } from "../../mir/operand.ts";
import { Binding } from "../../object/symbols.ts";
import { Op } from "../../target/operations.ts";
import { bitsOf, bytesOf, F32, F64, F80, I16, I32, I64, type Type } from "../../target/types.ts";
import { Form } from "../types.ts";
import type { ValueReader } from "../values.ts";
import { laneWise, onScalars, refuse, type Call, type Intrinsic, type Intrinsics } from "./intrinsic.ts";

const UNARY = `floor ceil trunc rint nearbyint round roundeven exp exp2 exp10 log log2 log10
  sin cos tan asin acos atan sinh cosh tanh`.split(/\s+/);

export const LIBRARY_INTRINSICS: Intrinsics = {
  ...Object.fromEntries(
    UNARY.map((name) => [name, laneWise("FF", ({ reader }, type, a) => callMath(reader, name, type, [a]))]),
  ),
  pow: laneWise("FFF", ({ reader }, type, a, b) => callMath(reader, "pow", type, [a, b])),
  atan2: laneWise("FFF", ({ reader }, type, a, b) => callMath(reader, "atan2", type, [a, b])),
  lrint: toInteger("rint"),
  llrint: toInteger("rint"),
  lround: toInteger("round"),
  llround: toInteger("round"),
  powi: withExponent((_, type) => `__powi${type === F32 ? "s" : type === F64 ? "d" : "t"}f2`),
  ldexp: withExponent((reader, type) => mathName(reader, "ldexp", type)),
  frexp: withSecondResult("frexp", (call) => cInt(call.reader)),
  modf: withSecondResult("modf", (call) => call.types[0].scalar),
  sincos: onScalars("?f", (call, a) => {
    const type = requirePair(call, call.types[0].scalar);
    call.reader.stack.push(callMath(call.reader, "sin", type, [a]));
    return callMath(call.reader, "cos", type, [a]);
  }),
};

/** Calls the variant of `name` whose arguments and result all have `type`. */
export function callMath(reader: ValueReader, name: string, type: Type, inputs: readonly Operand[]): Operand {
  for (const input of inputs) reader.emit.consume(Op.Argument, type, input);
  return finishCall(reader, mathName(reader, name, type), type);
}

function finishCall({ emit, scope }: ValueReader, name: string, result: Type): Operand {
  emit.consume(Op.Call, emit.pointer, emit.fn.literals.symbol(scope.symbols.intern(name, Binding.Global)));
  return emit.nullary(Op.Result, result);
}

function mathName({ scope }: ValueReader, name: string, type: Type): string {
  return (
    name +
    (type === F32 ? "f" : type === F64 ? "" : type !== F80 && scope.layout.hasExtendedFloat ? "f128" : "l")
  );
}

function cInt({ emit }: ValueReader): Type {
  return bitsOf(emit.pointer) <= 16 ? I16 : I32;
}

function toInteger(name: string): Intrinsic {
  return laneWise("if", ({ reader, emit, result }, type, a) => {
    const long = bitsOf(emit.pointer) > 32 ? I64 : I32;
    const returned = result.scalar > long ? I64 : long;
    emit.consume(Op.Argument, type, a);
    const rounded = finishCall(
      reader,
      mathName(reader, (returned === long ? "l" : "ll") + name, type),
      returned,
    );
    return emit.resize(Op.SExt, result.scalar, returned, rounded);
  });
}

function withExponent(nameFor: (reader: ValueReader, type: Type) => string): Intrinsic {
  return laneWise("FFi", (call, type, a, exponent) => {
    const { reader, emit } = call;
    const given = call.types[1].scalar;
    if (given > cInt(reader)) refuse(call, "an exponent wider than C's int is not supported");
    const extended = emit.resize(Op.SExt, cInt(reader), given, exponent);
    emit.consume(Op.Argument, type, a);
    emit.consume(Op.Argument, cInt(reader), extended, Flag.SignExtend);
    return finishCall(reader, nameFor(reader, type), type);
  });
}

/** Checks that the result pairs the argument's type with `second`, and returns the former. */
function requirePair(call: Call, second: Type): Type {
  const { form, scalars } = call.result;
  const { scalar } = call.types[0];
  const fits = form === Form.Struct && scalars.length === 2 && scalars[0] === scalar && scalars[1] === second;
  return fits ? scalar : refuse(call, "this intrinsic is not supported at these types");
}

/** A function that stores its second result through a pointer. */
function withSecondResult(name: string, typeOfSecond: (call: Call) => Type): Intrinsic {
  return onScalars("?f", (call, a) => {
    const { reader, emit } = call;
    const second = typeOfSecond(call);
    const type = requirePair(call, second);
    const place = emit.fn.literals.slot(emit.fn.newSlot(bytesOf(second), bytesOf(second)));
    emit.consume(Op.Argument, type, a);
    emit.consume(Op.Argument, emit.pointer, place);
    reader.stack.push(finishCall(reader, mathName(reader, name, type), type));
    return emit.unary(Op.Load, second, place, alignmentFlag(bytesOf(second)));
  });
}
