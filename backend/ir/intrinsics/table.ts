/** Every intrinsic that the reader knows, by name. Those of memory, the stack and vectors are defined here. */
import { alignmentFlag, Flag } from "../../mir/flags.ts";
import { ONE, ZERO, type Operand } from "../../mir/operand.ts";
import { Op, REDUCTIONS } from "../../target/operations.ts";
import { I32, I8, NO_TYPE, type Type } from "../../target/types.ts";
import type { Emitter } from "../emitter.ts";
import { extremum, FLOAT_INTRINSICS } from "./floats.ts";
import { INTEGER_INTRINSICS } from "./integers.ts";
import { HINT, laneWise, onScalars, refuse, type Intrinsic, type Intrinsics } from "./intrinsic.ts";
import { LIBRARY_INTRINSICS } from "./library.ts";
import { VECTOR_INTRINSICS } from "./vectors.ts";

const HINTS = `lifetime.start lifetime.end invariant.start invariant.end assume donothing sideeffect prefetch
  dbg.declare dbg.value dbg.label dbg.assign dbg.addr var.annotation codeview.annotation pseudoprobe fake.use
  experimental.noalias.scope.decl va_end`.split(/\s+/);

const identity = (shape: string): Intrinsic => laneWise(shape, (_call, _type, a) => a);
const trap = (shape: string): Intrinsic =>
  onScalars(shape, ({ emit }) => void emit.instruction(Op.Trap, NO_TYPE, 0, 0, Flag.None));

const GENERAL_INTRINSICS: Intrinsics = {
  ...Object.fromEntries(HINTS.map((name) => [name, HINT])),
  expect: identity("III"),
  "expect.with.probability": identity("IIIf"),
  annotation: identity("IIppi"),
  "ptr.annotation": identity("PPppip"),
  "launder.invariant.group": identity("PP"),
  "strip.invariant.group": identity("PP"),
  // Naming a thread-local variable has already computed its address.
  "threadlocal.address": identity("PP"),
  "is.constant": { shape: "b?", lower: ({ reader }) => reader.stack.push(ZERO) },
  "allow.runtime.check": { shape: undefined, lower: ({ reader }) => reader.stack.push(ONE) },
  objectsize: onScalars("ipbbb", ({ emit, result }, _object, least) =>
    emit.constant(result.scalar, least === ZERO ? -1 : 0),
  ),
  ptrmask: laneWise("PPi", ({ emit, types }, type, a, mask) =>
    emit.binary(Op.And, type, a, emit.resize(Op.ZExt, type, types[1].scalar, mask)),
  ),
  "load.relative": onScalars("ppi", ({ emit, types }, base, offset) => {
    const { pointer } = emit;
    const entry = emit.binary(Op.Add, pointer, base, emit.resize(Op.SExt, pointer, types[1].scalar, offset));
    const distance = emit.unary(Op.Load, I32, entry, alignmentFlag(4));
    return emit.binary(Op.Add, pointer, base, emit.resize(Op.SExt, pointer, I32, distance));
  }),

  memcpy: block(Op.MemCopy),
  "memcpy.inline": block(Op.MemCopy),
  memmove: block(Op.MemMove),
  memset: block(Op.MemSet),
  "memset.inline": block(Op.MemSet),
  trap: trap("v"),
  debugtrap: trap("v"),
  ubsantrap: trap("vi"),
  stacksave: onScalars("p", ({ emit }) => emit.nullary(Op.StackSave, emit.pointer)),
  stackrestore: onScalars("vp", ({ emit }, saved) => emit.consume(Op.StackRestore, emit.pointer, saved)),
  va_start: onScalars("vp", ({ emit }, list) => emit.consume(Op.VaStart, emit.pointer, list)),
  va_copy: onScalars("vpp", ({ emit }, to, from) => emit.consumeBoth(Op.VaCopy, emit.pointer, to, from)),
  "eh.sjlj.setjmp": onScalars("ip", ({ emit, result }, buffer) => {
    emit.fn.callsReturnTwice = true;
    return emit.resize(Op.ZExt, result.scalar, emit.pointer, emit.unary(Op.SetJump, emit.pointer, buffer));
  }),
  "eh.sjlj.longjmp": onScalars("vp", ({ emit }, buffer) => emit.consume(Op.LongJump, emit.pointer, buffer)),
  frameaddress: ofThisFrame(Op.FrameAddress),
  returnaddress: ofThisFrame(Op.ReturnAddress),

  ...Object.fromEntries(
    [Op.Add, Op.Mul, Op.And, Op.Or, Op.Xor, Op.SMin, Op.SMax, Op.UMin, Op.UMax].map((op) => [
      `vector.reduce.${Op[op].toLowerCase()}`,
      reduction("ii", op),
    ]),
  ),
  "vector.reduce.fadd": reduction("FFf", Op.FAdd),
  "vector.reduce.fmul": reduction("FFf", Op.FMul),
  "vector.reduce.fmin": reduction("ff", Op.FMin),
  "vector.reduce.fmax": reduction("ff", Op.FMax),
  "vector.reduce.fminimum": reduction("ff", (emit, type, a, b) => extremum(emit, Op.FMin, true, type, a, b)),
  "vector.reduce.fmaximum": reduction("ff", (emit, type, a, b) => extremum(emit, Op.FMax, true, type, a, b)),
};

const TABLES = [
  GENERAL_INTRINSICS,
  INTEGER_INTRINSICS,
  FLOAT_INTRINSICS,
  LIBRARY_INTRINSICS,
  VECTOR_INTRINSICS,
];

/** The types that end the name of an overloaded intrinsic. */
const TYPE_SUFFIXES = /(\.(v\d+)?([ifp]\d+|bf16|ppcf128))+$/;

export function findIntrinsic(fullName: string): Intrinsic | undefined {
  const name = fullName.slice("llvm.".length, 200).replace(TYPE_SUFFIXES, "");
  return TABLES.find((table) => Object.hasOwn(table, name))?.[name];
}

function block(op: Op): Intrinsic {
  const fills = op === Op.MemSet;
  return onScalars(fills ? "vpiib" : "vppib", (call, to, from, length, volatile) => {
    const { emit, types, passings } = call;
    if (fills && types[1].scalar !== I8) refuse(call, "memset fills with an i8");
    const alignment = Math.min(passings[0].alignment, passings[fills ? 0 : 1].alignment);
    const count = emit.resize(Op.ZExt, emit.pointer, types[2].scalar, length);
    const inst = emit.instruction(
      op,
      emit.pointer,
      0,
      3,
      alignmentFlag(alignment) | (volatile === ZERO ? 0 : Flag.Volatile),
    );
    emit.fn.setOperand(inst, 0, to);
    emit.fn.setOperand(inst, 1, from);
    emit.fn.setOperand(inst, 2, count);
  });
}

/** LLVM defines the answer as zero where a frame cannot be identified, as those of callers cannot. */
function ofThisFrame(op: Op): Intrinsic {
  return onScalars("pi", ({ emit }, depth) => (depth === ZERO ? emit.nullary(op, emit.pointer) : ZERO));
}

/** Combines the scalars of all arguments, from the left. */
function reduction(
  shape: string,
  combine: Op | ((emit: Emitter, type: Type, a: Operand, b: Operand) => Operand),
): Intrinsic {
  return {
    shape,
    lower({ reader: { stack, vectors }, emit, result, types }) {
      if (types.some((type) => type.lane !== result)) return;
      const whole = [...REDUCTIONS].find(([, op]) => op === combine)?.[0];
      if (whole !== undefined && vectors.keeps(types[0]) && !types[0].isBitPacked)
        return stack.push(emit.unary(whole, types[0].vector, vectors.pack(types[0], 0)));
      let total = stack.at(0);
      for (let i = 1; i < stack.length; i++) {
        const next = stack.at(i);
        total =
          typeof combine === "number"
            ? emit.binary(combine, result.scalar, total, next)
            : combine(emit, result.scalar, total, next);
      }
      stack.push(total);
    },
  };
}
