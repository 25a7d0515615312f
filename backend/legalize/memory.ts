/** Loads, stores and block moves. An access that is too wide, of an odd size or misaligned is done in pieces. */
import { alignmentFlag, alignmentOf, Flag, flagsAtOffset } from "../mir/flags.ts";
import {
  ALL_ONES,
  isConstant,
  isSmall,
  isValue,
  NO_INST,
  NO_OPERAND,
  type Operand,
  payloadOf,
  small,
  ZERO,
} from "../mir/operand.ts";
import { Extension, isOddWidth, Way } from "../target/legalization.ts";
import { Op } from "../target/operations.ts";
import {
  asInteger,
  bytesOf,
  I8,
  integerType,
  isFloat,
  isVector,
  NO_TYPE,
  type Type,
} from "../target/types.ts";
import type { Builder } from "./builder.ts";

const MAX_ACCESS_BYTES = 16;

/** `extension` asks for the bits above a narrow integer to be filled in that way. */
export function load(
  to: Builder,
  type: Type,
  address: Operand,
  flags: number,
  extension = Extension.Any,
): Operand {
  if (isVector(type)) return emitLoad(to, Op.Load, type, NO_TYPE, address, flags);
  const bytes = bytesOf(type);
  const aligned = isAligned(to, type, flags);
  if (isFloat(type)) {
    if (aligned && to.subtarget.isHardFloat(type))
      return emitLoad(to, Op.Load, type, NO_TYPE, address, flags);
    return to.convert(Op.Bitcast, type, asInteger(type), load(to, asInteger(type), address, flags));
  }
  const stored = integerType(bytes * 8);
  if (stored !== type) return load(to, stored, address, flags, Extension.Zero);
  if (!aligned || type > to.word || isOddWidth(type))
    return loadInPieces(to, type, address, flags, extension);

  const { word } = to;
  const op =
    type === word || extension === Extension.Any
      ? Op.Load
      : extension === Extension.Sign
        ? Op.SExtLoad
        : Op.ZExtLoad;
  const action = op === Op.Load ? to.action(op, type) : to.action(op, word, type);
  switch (action.way) {
    case Way.Rule:
      return op === Op.Load
        ? emitLoad(to, op, type, NO_TYPE, address, flags)
        : emitLoad(to, op, word, type, address, flags);
    case Way.SignedLoad:
      return load(to, type, address, flags, Extension.Sign);
    case Way.UnsignedLoad:
      return load(to, type, address, flags, Extension.Zero);
    case Way.InWord: {
      const { place, shift } = wordAround(to, address, flags);
      return to.binary(Op.LShr, word, load(to, word, place, wordFlags(to, flags)), shift);
    }
    case Way.PlainLoad:
      return to.extend(extension, word, type, load(to, type, address, flags));
    default:
      return loadInPieces(to, type, address, flags, extension);
  }
}

/** Parts an offset that no load can hold into a rest that it can, and a round part that neighbours will share. */
export function withinReach(to: Builder, address: Operand): Operand {
  const { fn, word } = to;
  const sum = fn.definition(address);
  if (sum === NO_INST || fn.opcode(sum) !== Op.Add || !isSmall(fn.operand(sum, 2))) return address;
  const [base, offset, reach] = [
    fn.operand(sum, 1),
    payloadOf(fn.operand(sum, 2)),
    to.subtarget.target.loadReach,
  ];
  if (offset < reach || fn.type(sum) !== word || !isValue(base) || !to.context.optimise) return address;
  // Just short of the reach, the round part itself fits an addition.
  const near = reach - MAX_ACCESS_BYTES;
  const round = offset < 2 * near ? near : Math.round(offset / (2 * reach)) * 2 * reach;
  if (round === offset) return address;
  return to.binary(
    Op.Add,
    word,
    to.binary(Op.Add, word, base, to.integer(word, round)),
    small(offset - round),
  );
}

function isAligned({ subtarget }: Builder, type: Type, flags: number): boolean {
  const needed = isFloat(type) ? bytesOf(type) : Math.min(bytesOf(type), subtarget.wordBytes);
  return subtarget.target.unalignedAccess || alignmentOf(flags) >= needed;
}

function emitLoad(to: Builder, op: Op, type: Type, source: Type, address: Operand, flags: number): Operand {
  const value = to.emit(op, type, source, address);
  to.fn.setFlags(to.fn.definition(value), flags);
  return value;
}

/** The low piece of an access: the largest power of two below its size. */
function lowPiece(type: Type): Type {
  return integerType(1 << (31 - Math.clz32(type - 1)));
}

function loadInPieces(
  to: Builder,
  type: Type,
  address: Operand,
  flags: number,
  extension: Extension,
): Operand {
  const lowType = lowPiece(type);
  const highType = integerType(type - lowType);
  const { bigEndian } = to.subtarget.target;
  const lowAt = bigEndian ? bytesOf(highType) : 0;
  const highAt = bigEndian ? 0 : bytesOf(lowType);
  const low = load(to, lowType, to.offset(address, lowAt), flagsAtOffset(flags, lowAt), Extension.Zero);
  const high = load(to, highType, to.offset(address, highAt), flagsAtOffset(flags, highAt), extension);
  if (type > to.word)
    return to.concat(to.container(type), to.extend(Extension.Any, lowType, highType, high), low);
  return to.binary(Op.Or, to.word, to.binary(Op.Shl, to.word, high, small(lowType)), low);
}

export function store(to: Builder, type: Type, value: Operand, address: Operand, flags: number): void {
  if (isVector(type)) return to.fn.setFlags(to.perform(Op.Store, type, value, address), flags);
  const bytes = bytesOf(type);
  const aligned = isAligned(to, type, flags);
  const stored = integerType(bytes * 8);
  if (isFloat(type)) {
    if (!aligned || !to.subtarget.isHardFloat(type) || isConstant(value)) {
      return store(to, stored, to.convert(Op.Bitcast, stored, type, value), address, flags);
    }
  } else if (stored !== type) {
    return store(to, stored, to.extend(Extension.Zero, stored, type, value), address, flags);
  } else if (type === I8 && to.action(Op.Store, type).way === Way.InWord) {
    return storeInWord(to, value, address, flags);
  } else if (!aligned || type > to.word || isOddWidth(type) || !to.subtarget.hasRule(Op.Store, type)) {
    return storeInPieces(to, type, value, address, flags);
  }
  to.fn.setFlags(to.perform(Op.Store, type, value, address), flags);
}

/** The aligned word that holds a byte, and how far up in it the byte lies. */
function wordAround(to: Builder, address: Operand, flags: number): { place: Operand; shift: Operand } {
  const { word, subtarget } = to;
  const last = small(subtarget.wordBytes - 1);
  const isAligned = alignmentOf(flags) >= subtarget.wordBytes;
  const within = isAligned ? ZERO : to.binary(Op.And, word, address, last);
  const position = subtarget.target.bigEndian ? to.binary(Op.Xor, word, within, last) : within;
  const place = isAligned ? address : to.binary(Op.And, word, address, small(-subtarget.wordBytes));
  return { place, shift: to.binary(Op.Shl, word, position, small(3)) };
}

function wordFlags({ subtarget }: Builder, flags: number): number {
  return (flags & Flag.Volatile) | alignmentFlag(subtarget.wordBytes);
}

function storeInWord(to: Builder, value: Operand, address: Operand, flags: number): void {
  const { word } = to;
  const { place, shift } = wordAround(to, address, flags);
  const old = load(to, word, place, wordFlags(to, flags));
  const placed = (byte: Operand): Operand =>
    to.binary(Op.Shl, word, to.extend(Extension.Zero, word, I8, byte), shift);
  const kept = to.binary(Op.And, word, old, to.binary(Op.Xor, word, placed(ALL_ONES), ALL_ONES));
  store(to, word, to.binary(Op.Add, word, kept, placed(value)), place, wordFlags(to, flags));
}

function storeInPieces(to: Builder, type: Type, value: Operand, address: Operand, flags: number): void {
  const lowType = lowPiece(type);
  const highType = integerType(type - lowType);
  const { bigEndian } = to.subtarget.target;
  const lowAt = bigEndian ? bytesOf(highType) : 0;
  const highAt = bigEndian ? 0 : bytesOf(lowType);
  const container = to.container(type);
  const high =
    type > to.word ? to.high(container, value) : to.binary(Op.LShr, container, value, small(lowType));
  store(
    to,
    lowType,
    to.truncate(lowType, type, value),
    to.offset(address, lowAt),
    flagsAtOffset(flags, lowAt),
  );
  store(
    to,
    highType,
    to.truncate(highType, lowType, high),
    to.offset(address, highAt),
    flagsAtOffset(flags, highAt),
  );
}

const INLINE_PIECES = 8;
const INLINE_PIECES_FOR_SIZE = 4;

/** `MemCopy`, `MemMove` or `MemSet`, in line if it is short. */
export function moveBlock(
  to: Builder,
  op: Op,
  destination: Operand,
  source: Operand,
  length: Operand,
  flags: number,
): void {
  const { word, subtarget } = to;
  const pieces = isConstant(length) ? piecesOf(to, to.literals.numberOf(length), flags) : undefined;
  if (pieces === undefined) {
    const { calls } = to;
    calls.begin();
    calls.argument(word, destination);
    if (op !== Op.MemSet) calls.argument(word, source);
    else
      calls.integerArgument(
        subtarget.abi.int,
        to.extend(Extension.Zero, subtarget.abi.int, I8, source),
        true,
      );
    calls.argument(word, length);
    calls.routine(op === Op.MemCopy ? "memcpy" : op === Op.MemMove ? "memmove" : "memset", NO_TYPE);
    return;
  }
  const filling = op === Op.MemSet && pieces.length > 0 ? repeatByte(to, pieces[0].type, source) : NO_OPERAND;
  const fetch = ({ type, at }: Piece): Operand =>
    op === Op.MemSet
      ? to.truncate(type, word, filling)
      : load(to, type, to.offset(source, at), flagsAtOffset(flags, at) | (at > 0 ? Flag.Piece : Flag.None));
  // Overlapping blocks must be read in full first; otherwise one register at a time will do.
  const fetched = op === Op.MemMove ? pieces.map(fetch) : undefined;
  for (const [index, piece] of pieces.entries()) {
    const value = fetched?.[index] ?? fetch(piece);
    store(to, piece.type, value, to.offset(destination, piece.at), flagsAtOffset(flags, piece.at));
  }
}

/** Copies a block in line, with a loop if it is long. */
export function copyWithoutCall(
  to: Builder,
  destination: Operand,
  source: Operand,
  length: number,
  flags: number,
): void {
  const { word, control } = to;
  const step = Math.min(alignmentOf(flags), to.subtarget.wordBytes);
  const looped = piecesOf(to, length, flags) === undefined ? length - (length % step) : 0;
  if (looped > 0) {
    const loop = control.openLoop([word], [ZERO]);
    const [type, [done]] = [integerType(8 * step), loop.values];
    const value = load(to, type, to.binary(Op.Add, word, source, done), alignmentFlag(step));
    store(to, type, value, to.binary(Op.Add, word, destination, done), alignmentFlag(step));
    const next = to.offset(done, step);
    control.closeLoop(loop, [next], to.deferComparison(Op.Ne, word, next, to.integer(word, looped)));
  }
  const rest = to.integer(word, length - looped);
  moveBlock(
    to,
    Op.MemCopy,
    to.offset(destination, looped),
    to.offset(source, looped),
    rest,
    flagsAtOffset(flags, looped),
  );
}

interface Piece {
  readonly type: Type;
  readonly at: number;
}

function piecesOf(to: Builder, length: number, flags: number): Piece[] | undefined {
  const limit = to.subtarget.optimiseForSize ? INLINE_PIECES_FOR_SIZE : INLINE_PIECES;
  const pieces: Piece[] = [];
  const { wordBytes, target } = to.subtarget;
  let size = target.unalignedAccess ? wordBytes : Math.min(alignmentOf(flags), wordBytes);
  for (let at = 0; at !== length; at += size) {
    if (pieces.length === limit || length < 0) return undefined;
    while (size > length - at) size >>= 1;
    pieces.push({ type: integerType(size * 8), at });
  }
  return pieces;
}

function repeatByte(to: Builder, type: Type, byte: Operand): Operand {
  const { word } = to;
  let value = type === I8 ? byte : to.extend(Extension.Zero, word, I8, byte);
  for (let bits = 8; bits < type; bits *= 2) {
    value = to.binary(Op.Or, word, value, to.binary(Op.Shl, word, value, small(bits)));
  }
  return value;
}
