/** What an intrinsic is to the reader: the types that it takes, and how it becomes generic operations. */
import { ZERO, type Operand } from "../../mir/operand.ts";
import type { Type } from "../../target/types.ts";
import type { Passing } from "../attributes.ts";
import type { Emitter } from "../emitter.ts";
import { Form, type IrType } from "../types.ts";
import type { ValueReader } from "../values.ts";

/** A call whose arguments are alone on the reader's stack. */
export interface Call {
  readonly reader: ValueReader;
  readonly emit: Emitter;
  readonly result: IrType;
  readonly types: readonly IrType[];
  readonly passings: readonly Passing[];
}

export interface Intrinsic {
  /**
   * A letter for the result, then one for each argument: `i`nteger, `f`loat, `p`ointer, `b`oolean, `v`oid, or
   * `?` for anything. Vectors of these count too. All that have the same capital have the same type. A hint
   * has no shape: its arguments are not read. With `*`, the intrinsic checks them itself.
   */
  readonly shape: string | undefined;
  /** Pushes the result. */
  lower(call: Call): void;
}

export type Intrinsics = Readonly<Record<string, Intrinsic>>;

export const HINT: Intrinsic = {
  shape: undefined,
  lower({ reader, result }) {
    for (let i = 0; i < result.scalarCount; i++) reader.stack.push(ZERO);
  },
};

/** Returns false if the call's types do not fit the intrinsic. */
export function lowerIntrinsic(
  reader: ValueReader,
  intrinsic: Intrinsic,
  result: IrType,
  passings: readonly Passing[],
): boolean {
  const types: IrType[] = [];
  for (let i = 0; i < reader.typeStack.length; i++) types.push(reader.types.all[reader.typeStack.at(i)]);
  if (intrinsic.shape !== undefined && intrinsic.shape !== "*" && !fits(intrinsic.shape, [result, ...types]))
    return false;
  intrinsic.lower({ reader, emit: reader.emit, result, types, passings });
  return true;
}

function fits(shape: string, types: readonly IrType[]): boolean {
  return (
    shape.length === types.length &&
    types.every((type, index) => {
      const letter = shape[index];
      if (letter >= "A" && letter <= "Z" && type !== types[shape.indexOf(letter)]) return false;
      if (letter === "b") return type.lane.name === "i1";
      if (letter === "v") return type.name === "void";
      return letter === "?" || type.lane.form === "ipf".indexOf(letter.toLowerCase());
    })
  );
}

export function refuse({ reader, emit }: Call, message: string): never {
  return reader.scanner.failAt(emit.fn.currentOrigin, message);
}

/** Computes one lane. `type` is that of the first argument. */
export type LaneLowering = (call: Call, type: Type, a: Operand, b: Operand, c: Operand) => Operand;

/** The argument at `index` in one lane. A scalar is the same in every lane. */
export function laneArgument({ reader, types }: Call, index: number, lane: number): Operand {
  if (index >= types.length) return ZERO;
  let at = types[index].form === Form.Vector ? lane : 0;
  for (let i = 0; i < index; i++) at += types[i].scalarCount;
  return reader.stack.at(at);
}

/** Pushes `lower` of each lane of the arguments. */
export function pushLanes(call: Call, lower: LaneLowering): void {
  const { types } = call;
  const { length, scalar } = types[0];
  if (types.some((type) => type.form === Form.Vector && type.length !== length))
    refuse(call, "the vectors differ in length");
  for (let lane = 0; lane < length; lane++) {
    const result = lower(
      call,
      scalar,
      laneArgument(call, 0, lane),
      laneArgument(call, 1, lane),
      laneArgument(call, 2, lane),
    );
    call.reader.stack.push(result);
  }
}

export function laneWise(shape: string, lower: LaneLowering): Intrinsic {
  return {
    shape,
    lower(call) {
      if (call.result.length !== call.types[0].length) refuse(call, "the vectors differ in length");
      pushLanes(call, lower);
    },
  };
}

/** The same for one that becomes generic operations alone, which a vector can go through whole. */
export function vectorWise(shape: string, lower: LaneLowering): Intrinsic {
  const byLanes = laneWise(shape, lower);
  return {
    shape,
    lower(call) {
      const { reader, result, types } = call;
      const { vectors, stack } = reader;
      const fits = (type: IrType): boolean => vectors.keeps(type) && type.length === result.length;
      if (!fits(result) || !fits(types[0]) || !types.every((type) => fits(type) || type.form !== Form.Vector))
        return byLanes.lower(call);
      let at = 0;
      const [a, b = ZERO, c = ZERO] = types.map((type) => {
        const first = (at += type.length) - type.length;
        return fits(type) ? vectors.pack(type, first) : stack.at(first);
      });
      reader.emit.lanes = result.length;
      stack.push(lower(call, types[0].scalar, a, b, c));
      vectors.close(result);
    },
  };
}

/** An intrinsic that takes no vectors. `lower` is given its arguments, and returns its result if it has one. */
export function onScalars(
  shape: string,
  lower: (call: Call, ...inputs: Operand[]) => Operand | void,
): Intrinsic {
  return {
    shape,
    lower(call) {
      const { stack } = call.reader;
      if (call.result.form === Form.Vector || call.types.some((type) => type.form > Form.Float)) {
        refuse(call, "this intrinsic takes only scalars");
      }
      const result = lower(call, ...call.types.map((_, index) => stack.at(index)));
      if (result !== undefined) stack.push(result);
    },
  };
}
