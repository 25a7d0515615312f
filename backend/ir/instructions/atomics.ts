/** Fences and atomic updates. An update that machine IR has no operation for becomes a compare-and-swap loop. */
import { Flag } from "../../mir/flags.ts";
import { blockOperand, ZERO, type Operand } from "../../mir/operand.ts";
import { Op } from "../../target/operations.ts";
import { asInteger, I1, NO_TYPE, type Type } from "../../target/types.ts";
import type { Emitter } from "../emitter.ts";
import { extremum } from "../intrinsics/floats.ts";
import { saturatingSubtract } from "../intrinsics/integers.ts";
import { Token } from "../tokens.ts";
import { Form, type IrType } from "../types.ts";
import type { ValueReader } from "../values.ts";
import { readAccessEnd, readOrdering } from "./memory.ts";

type Update = (emit: Emitter, type: Type, old: Operand, input: Operand) => Operand;

const UPDATES = new Map<string, Op | Update>(
  Object.entries<Op | Update>({
    xchg: Op.AtomicSwap,
    add: Op.AtomicAdd,
    sub: Op.AtomicSub,
    and: Op.AtomicAnd,
    nand: Op.AtomicNand,
    or: Op.AtomicOr,
    xor: Op.AtomicXor,
    min: Op.AtomicSMin,
    max: Op.AtomicSMax,
    umin: Op.AtomicUMin,
    umax: Op.AtomicUMax,
    fadd: (emit, type, old, input) => emit.binary(Op.FAdd, type, old, input),
    fsub: (emit, type, old, input) => emit.binary(Op.FSub, type, old, input),
    fmin: (emit, type, old, input) => emit.binary(Op.FMin, type, old, input),
    fmax: (emit, type, old, input) => emit.binary(Op.FMax, type, old, input),
    fminimum: (emit, type, old, input) => extremum(emit, Op.FMin, true, type, old, input),
    fmaximum: (emit, type, old, input) => extremum(emit, Op.FMax, true, type, old, input),
    usub_sat: saturatingSubtract,
    usub_cond: (emit, type, old, input) =>
      emit.select(type, emit.binary(Op.Ult, type, old, input), old, emit.binary(Op.Sub, type, old, input)),
    uinc_wrap: (emit, type, old, limit) =>
      emit.select(type, emit.binary(Op.Ult, type, old, limit), emit.withConstant(Op.Add, type, old, 1), ZERO),
    udec_wrap: (emit, type, old, limit) => {
      const wraps = emit.binary(
        Op.Or,
        I1,
        emit.binary(Op.Eq, type, old, ZERO),
        emit.binary(Op.Ult, type, limit, old),
      );
      return emit.select(type, wraps, limit, emit.withConstant(Op.Add, type, old, -1));
    },
  }),
);

export function readFence({ scanner, emit, types }: ValueReader): IrType {
  scanner.next();
  emit.instruction(Op.Fence, NO_TYPE, 0, 0, readOrdering(scanner));
  return types.void;
}

export function readCompareExchange(reader: ValueReader): IrType {
  const { scanner, stack, emit, types } = reader;
  scanner.next();
  scanner.accept(Token.weak);
  const kind = Flag.Atomic | (scanner.accept(Token.volatile) ? Flag.Volatile : 0);
  const address = reader.readTyped(types.pointer);
  scanner.expect(Token.Comma);
  const { start } = scanner;
  const type = reader.pushTyped();
  if (type.form > Form.Pointer) scanner.failAt(start, `expected an integer or a pointer, found ${type.name}`);
  const expected = stack.pop();
  scanner.expect(Token.Comma);
  const replacement = reader.readTyped(type);
  const flags = readAccessEnd(reader, kind | readOrdering(scanner), type);
  const old = emit.ternary(Op.CompareSwap, type.scalar, address, expected, replacement, flags);
  stack.push(old);
  stack.push(emit.binary(Op.Eq, type.scalar, old, expected));
  return types.struct([type, types.boolean], false);
}

export function readAtomicUpdate(reader: ValueReader): IrType {
  const { scanner, stack, emit, types } = reader;
  scanner.next();
  const kind = Flag.Atomic | (scanner.accept(Token.volatile) ? Flag.Volatile : 0);
  const { start } = scanner;
  const name = scanner.spelling();
  const update = UPDATES.get(name) ?? scanner.unexpected("an atomic operation");
  scanner.next();
  const address = reader.readTyped(types.pointer);
  scanner.expect(Token.Comma);
  const type = reader.pushTyped();
  const flags = readAccessEnd(reader, kind, type);
  if (name !== "xchg" && type.form !== (name.startsWith("f") ? Form.Float : Form.Integer)) {
    scanner.failAt(start, `${name} cannot be applied to ${type.name}`);
  }
  const { scalar } = type;
  const input = stack.pop();
  const old =
    typeof update === "number"
      ? emit.binary(update, asInteger(scalar), address, emit.toBits(scalar, input), flags)
      : emitLoop(emit, update, scalar, address, input, flags);
  stack.push(emit.fromBits(scalar, old));
  return type;
}

/** Returns the bits that memory held before the update. */
function emitLoop(
  emit: Emitter,
  update: Update,
  type: Type,
  address: Operand,
  input: Operand,
  flags: number,
): Operand {
  const { fn } = emit;
  const bits = asInteger(type);
  const [entry, loop, exit] = [emit.block, fn.newBlock(), fn.newBlock()];
  const initial = emit.unary(Op.Load, bits, address, flags & ~(Flag.Acquire | Flag.Release));
  emit.jump(loop);
  emit.startBlock(loop);
  const phi = emit.instruction(Op.Phi, bits, 1, 5, Flag.None);
  const expected = emit.define(phi);
  const updated = emit.toBits(type, update(emit, type, emit.fromBits(type, expected), input));
  const found = emit.ternary(Op.CompareSwap, bits, address, expected, updated, flags);
  [initial, blockOperand(entry), found, blockOperand(loop)].forEach((operand, i) =>
    fn.setOperand(phi, i + 1, operand),
  );
  emit.branch(emit.binary(Op.Ne, bits, found, expected), loop, exit, Flag.None);
  emit.startBlock(exit);
  return found;
}
