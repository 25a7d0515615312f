/** Loads, stores and stack objects. An aggregate is accessed a member at a time, as is a vector that is not kept whole. */
import { alignmentFlag, Flag, flagsAtOffset } from "../../mir/flags.ts";
import { isConstant, ONE, type Operand } from "../../mir/operand.ts";
import { Op } from "../../target/operations.ts";
import { asInteger, bitsOf, integerType, MAX_INTEGER_BITS, NO_TYPE, type Type } from "../../target/types.ts";
import { MAX_TYPE_SIZE } from "../limits.ts";
import type { Scanner } from "../scanner.ts";
import { Token } from "../tokens.ts";
import { Form, type IrType } from "../types.ts";
import type { ValueReader } from "../values.ts";
import { regroup } from "./vectors.ts";

export function readLoad(reader: ValueReader): IrType {
  const { scanner, types, emit } = reader;
  const kind = readAccessKind(scanner);
  const type = types.readValueType();
  scanner.expect(Token.Comma);
  const address = reader.readTyped(types.pointer);
  const flags = readAccessEnd(reader, kind, type);
  if ((flags & Flag.Atomic) === 0) load(reader, type, address, 0, flags);
  else
    reader.stack.push(
      emit.fromBits(type.scalar, emit.unary(Op.Load, asInteger(type.scalar), address, flags)),
    );
  return type;
}

export function readStore(reader: ValueReader): IrType {
  const { scanner, types, emit } = reader;
  const kind = readAccessKind(scanner);
  const type = reader.pushTyped();
  scanner.expect(Token.Comma);
  const address = reader.readTyped(types.pointer);
  const flags = readAccessEnd(reader, kind, type);
  if ((flags & Flag.Atomic) === 0) store(reader, type, 0, address, 0, flags);
  else
    emit.consumeBoth(
      Op.Store,
      asInteger(type.scalar),
      emit.toBits(type.scalar, reader.stack.pop()),
      address,
      flags,
    );
  return types.void;
}

function readAccessKind(scanner: Scanner): number {
  scanner.next();
  return (
    (scanner.accept(Token.atomic) ? Flag.Atomic : 0) | (scanner.accept(Token.volatile) ? Flag.Volatile : 0)
  );
}

/** Reads the ordering of an atomic access and the alignment of any, and adds them to `kind`. */
export function readAccessEnd({ scanner, emit }: ValueReader, kind: number, type: IrType): number {
  let flags = kind;
  if (kind & Flag.Atomic) {
    const bits = bitsOf(type.scalar);
    if (type.form > Form.Float || bits < 8 || (bits & (bits - 1)) !== 0) {
      scanner.failAt(emit.fn.currentOrigin, `${type.name} cannot be accessed atomically`);
    }
    flags |= readOrdering(scanner);
  }
  if (!scanner.accept(Token.Comma))
    return flags | alignmentFlag(kind & Flag.Atomic ? type.size : type.alignment);
  scanner.expect(Token.align);
  return flags | alignmentFlag(scanner.readAlignment());
}

export function readOrdering(scanner: Scanner): number {
  if (scanner.accept(Token.syncscope)) scanner.skipBracketed();
  const { token } = scanner;
  if (token < Token.unordered || token > Token.seq_cst) scanner.unexpected("a memory ordering");
  scanner.next();
  if (token >= Token.acq_rel) return Flag.Acquire | Flag.Release;
  return token === Token.acquire ? Flag.Acquire : token === Token.release ? Flag.Release : Flag.None;
}

/** The integer that a vector of partial bytes is in memory. */
function packedType({ scanner, emit }: ValueReader, type: IrType): Type {
  const bits = type.length * bitsOf(type.scalar);
  if (bits > MAX_INTEGER_BITS)
    scanner.failAt(emit.fn.currentOrigin, `a packed vector may have at most ${MAX_INTEGER_BITS} bits`);
  return integerType(bits);
}

function load(reader: ValueReader, type: IrType, base: Operand, offset: number, flags: number): void {
  const { stack, emit } = reader;
  if (type.form <= Form.Float) {
    stack.push(emit.unary(Op.Load, type.scalar, emit.offset(base, offset), flagsAtOffset(flags, offset)));
  } else if (reader.vectors.keeps(type) && !type.isBitPacked) {
    reader.vectors.unpack(
      type,
      emit.unary(Op.Load, type.vector, emit.offset(base, offset), flagsAtOffset(flags, offset)),
    );
  } else if (type.isBitPacked) {
    const whole = packedType(reader, type);
    const first = stack.length;
    stack.push(emit.unary(Op.Load, whole, emit.offset(base, offset), flagsAtOffset(flags, offset)));
    regroup(reader, first, whole, 1, type.scalar);
    stack.items.copyWithin(first, first + 1, stack.length--);
  } else if (type.scalarCount > 0) {
    for (let i = 0; i < type.length; i++)
      load(reader, type.member(i), base, offset + type.offsetOf(i), flags);
  }
}

/** Stores the value at `first` on the stack. */
function store(
  reader: ValueReader,
  type: IrType,
  first: number,
  base: Operand,
  offset: number,
  flags: number,
): void {
  const { stack, emit } = reader;
  if (type.form <= Form.Float || (reader.vectors.keeps(type) && !type.isBitPacked)) {
    emit.consumeBoth(
      Op.Store,
      type.vector || type.scalar,
      type.vector === NO_TYPE ? stack.at(first) : reader.vectors.pack(type, first),
      emit.offset(base, offset),
      flagsAtOffset(flags, offset),
    );
  } else if (type.isBitPacked) {
    const whole = packedType(reader, type);
    regroup(reader, first, type.scalar, type.length, whole);
    emit.consumeBoth(Op.Store, whole, stack.pop(), emit.offset(base, offset), flagsAtOffset(flags, offset));
  } else if (type.scalarCount > 0) {
    for (let i = 0, at = first; i < type.length; at += type.member(i++).scalarCount) {
      store(reader, type.member(i), at, base, offset + type.offsetOf(i), flags);
    }
  }
}

export function readAlloca(reader: ValueReader): IrType {
  const { scanner, types, stack, emit } = reader;
  const { fn } = emit;
  scanner.next();
  const type = types.readSized();
  let { alignment } = type;
  let count = ONE;
  while (scanner.accept(Token.Comma)) {
    const { start } = scanner;
    if (scanner.accept(Token.align)) alignment = scanner.readAlignment();
    else if (scanner.is(Token.addrspace)) types.skipAddressSpace();
    else {
      const countType = reader.pushTyped();
      if (countType.form !== Form.Integer)
        scanner.failAt(start, `expected an integer, found ${countType.name}`);
      count = emit.resize(Op.ZExt, emit.pointer, countType.scalar, stack.pop());
    }
  }
  // This is C's `alloca`, whose bytes must suit even a type with the `aligned` attribute.
  if (count !== ONE && type.size === 1 && alignment === 8) alignment = 16;
  const size = isConstant(count) && reader.flow.current === 0 ? fn.literals.numberOf(count) * type.size : -1;
  if (size >= 0 && size <= MAX_TYPE_SIZE)
    stack.push(fn.literals.slot(fn.newSlot(Math.max(size, 1), alignment)));
  else
    stack.push(
      emit.unary(Op.StackAllocate, emit.pointer, emit.scale(count, type.size), alignmentFlag(alignment)),
    );
  return types.pointer;
}
