/** Intrinsics that move lanes about, or access memory for only some of them. All go a lane at a time. */
import { alignmentFlag } from "../../mir/flags.ts";
import { isConstant, isSmall, payloadOf, ZERO, type Operand } from "../../mir/operand.ts";
import { Op } from "../../target/operations.ts";
import { bytesOf, I1, type Type } from "../../target/types.ts";
import { Form, type IrType } from "../types.ts";
import { laneArgument, refuse, type Call, type Intrinsic, type Intrinsics } from "./intrinsic.ts";

/** For the argument at `pointer`: the address in one lane, and the bytes that it is aligned to. */
type Addressing = (call: Call, pointer: number, lane: number, type: Type) => readonly [Operand, number];

const consecutive: Addressing = (call, pointer, lane, type) => [
  call.emit.offset(laneArgument(call, pointer, 0), lane * bytesOf(type)),
  Math.min(alignmentOf(call, pointer), bytesOf(type) & -bytesOf(type)),
];

const scattered: Addressing = (call, pointer, lane) => [
  laneArgument(call, pointer, lane),
  alignmentOf(call, pointer),
];

const strided: Addressing = (call, pointer, lane) => {
  const { emit, types } = call;
  const stride = emit.resize(
    Op.SExt,
    emit.pointer,
    types[pointer + 1].scalar,
    laneArgument(call, pointer + 1, 0),
  );
  const distance = emit.withConstant(Op.Mul, emit.pointer, stride, lane);
  return [
    emit.binary(Op.Add, emit.pointer, laneArgument(call, pointer, 0), distance),
    call.passings[pointer].alignment,
  ];
};

export const VECTOR_INTRINSICS: Intrinsics = {
  "masked.load": masked(consecutive),
  "masked.store": masked(consecutive),
  "masked.gather": masked(scattered),
  "masked.scatter": masked(scattered),
  "experimental.vp.strided.load": masked(strided),
  "experimental.vp.strided.store": masked(strided),
  "experimental.cttz.elts": {
    shape: "iib",
    lower(call) {
      const { emit, result, types } = call;
      let first = emit.constant(result.scalar, types[0].length);
      for (let lane = types[0].length - 1; lane >= 0; lane--) {
        const isSet = emit.binary(Op.Ne, types[0].scalar, laneArgument(call, 0, lane), ZERO);
        first = emit.select(result.scalar, isSet, emit.constant(result.scalar, lane), first);
      }
      call.reader.stack.push(first);
    },
  },
  "vector.extract": {
    shape: "??i",
    lower(call) {
      const first = partAt(call, call.types[0], call.result, 1);
      for (let i = 0; i < call.result.length; i++) call.reader.stack.push(laneArgument(call, 0, first + i));
    },
  },
  "vector.insert": {
    shape: "???i",
    lower(call) {
      const [whole, part] = call.types;
      const first = partAt(call, whole, part, 2);
      for (let i = 0; i < whole.length && call.result === whole; i++) {
        const inside = i >= first && i < first + part.length;
        call.reader.stack.push(inside ? laneArgument(call, 1, i - first) : laneArgument(call, 0, i));
      }
    },
  },
};

/** Where `part` starts in `whole`, which the argument at `index` says. */
function partAt(call: Call, whole: IrType, part: IrType, index: number): number {
  const position = laneArgument(call, index, 0);
  const first = isSmall(position) ? payloadOf(position) : -1;
  const fits =
    whole.form === Form.Vector &&
    part.lane === whole.lane &&
    first >= 0 &&
    first + part.length <= whole.length;
  return fits ? first : refuse(call, "this part does not lie within the vector");
}

/** Before LLVM 22 the alignment was an argument of its own, after the pointer. */
function alignmentOf(call: Call, pointer: number): number {
  const next = laneArgument(call, pointer + 1, 0);
  const isStated = call.types[pointer + 1].form === Form.Integer && isSmall(next);
  return isStated ? Math.max(1, payloadOf(next)) : call.passings[pointer].alignment;
}

/**
 * Takes the value if it stores, a pointer, perhaps an integer, a mask, and then a count of lanes or what the other
 * lanes of a load hold. A lane that is masked off accesses a spare slot, so that no branch is needed.
 */
function masked(addressing: Addressing): Intrinsic {
  return {
    shape: "*",
    lower(call) {
      const { emit, result, types, reader } = call;
      const pointer = result.form === Form.Vector ? 0 : 1;
      const vector = pointer === 0 ? result : types[0];
      const mask = types.findIndex((type, index) => index > pointer && type.lane.scalar === I1);
      const rest: IrType | undefined = types[mask + 1];
      const fits =
        mask >= 0 &&
        types[pointer].lane.form === Form.Pointer &&
        [vector, types[mask]].every(({ form, length }) => form === Form.Vector && length === vector.length) &&
        types[pointer].length === (addressing === scattered ? vector.length : 1) &&
        (rest === undefined || rest === vector || rest.form === Form.Integer) &&
        !vector.isBitPacked;
      if (!fits) refuse(call, "this intrinsic is not supported at these types");
      const {
        scalar: type,
        lane: { size, alignment: natural },
      } = vector;
      let spare: Operand | undefined;
      for (let lane = 0; lane < vector.length; lane++) {
        let on = laneArgument(call, mask, lane);
        const count = rest?.form === Form.Integer ? laneArgument(call, mask + 1, 0) : undefined;
        if (rest && count !== undefined && !(isSmall(count) && payloadOf(count) > lane))
          on = emit.binary(
            Op.And,
            I1,
            on,
            emit.binary(Op.Ult, rest.scalar, emit.constant(rest.scalar, lane), count),
          );
        const [wanted, alignment] = addressing(call, pointer, lane, type);
        const always = isConstant(on) && on !== ZERO;
        if (!always) spare ??= emit.fn.literals.slot(emit.fn.newSlot(size, natural));
        const address = always ? wanted : emit.select(emit.pointer, on, wanted, spare as Operand);
        const flags = alignmentFlag(Math.min(alignment, natural));
        if (pointer === 1) emit.consumeBoth(Op.Store, type, laneArgument(call, 0, lane), address, flags);
        else {
          const loaded = emit.unary(Op.Load, type, address, flags);
          reader.stack.push(
            always || rest !== vector
              ? loaded
              : emit.select(type, on, loaded, laneArgument(call, mask + 1, lane)),
          );
        }
      }
    },
  };
}
