/** The operations without effects, which are written both as instructions and as constant expressions. */
import { Flag } from "../../mir/flags.ts";
import { ONE, ZERO, type Operand } from "../../mir/operand.ts";
import { Op } from "../../target/operations.ts";
import { bitsOf, I1, NO_TYPE, type Type } from "../../target/types.ts";
import type { Emitter } from "../emitter.ts";
import { callMath } from "../intrinsics/library.ts";
import type { Scanner } from "../scanner.ts";
import { Token } from "../tokens.ts";
import { Form, type IrType } from "../types.ts";
import type { ValueReader } from "../values.ts";
import { readElementAddress } from "./addresses.ts";
import { readElementOperation, readMemberOperation, readShuffle, regroup } from "./vectors.ts";

/** Reads an operation. A `nested` one has parentheses, of which the caller reads the closing one. */
export function readOperation(reader: ValueReader, nested: boolean): IrType {
  const { scanner } = reader;
  const { token, start } = scanner;
  scanner.next();
  const flags = readFlags(scanner);
  const predicate = scanner.token;
  if (token === Token.icmp || token === Token.fcmp) scanner.next();
  else if (token === Token.getelementptr && scanner.accept(Token.inrange)) scanner.skipBracketed();
  if (nested) scanner.expect(Token.OpenParen);

  if (token === Token.getelementptr) return readElementAddress(reader);
  if (token <= Token.frem) return readBinary(reader, token, flags & ~NO_NANS, nested, start);
  if (token === Token.fneg) return readNegation(reader, start);
  if (token <= Token.bitcast) return readCast(reader, token, flags & Flag.NonNegative, start);
  if (token <= Token.fcmp) return readComparison(reader, token, predicate, flags, nested, start);
  if (token === Token.select) return readSelect(reader, start);
  if (token === Token.freeze) return reader.pushTyped();
  if (token <= Token.insertelement) return readElementOperation(reader, token === Token.insertelement);
  if (token === Token.shufflevector) return readShuffle(reader);
  return readMemberOperation(reader, token === Token.insertvalue);
}

/** Beside the flags of machine IR: neither input is a NaN. */
const NO_NANS = 1;

export function readFlags(scanner: Scanner): number {
  let flags = Flag.None;
  for (let { token } = scanner; token >= Token.nsw && token <= Token.reassoc; { token } = scanner) {
    if (token === Token.nsw) flags |= Flag.NoSignedWrap;
    else if (token === Token.nuw) flags |= Flag.NoUnsignedWrap;
    else if (token === Token.exact || token === Token.disjoint) flags |= Flag.Exact;
    else if (token === Token.nneg) flags |= Flag.NonNegative;
    else if (token === Token.nnan || token === Token.fast) flags |= NO_NANS;
    scanner.next();
  }
  return flags;
}

function pushPair(reader: ValueReader, nested: boolean): IrType {
  const type = reader.pushTyped();
  reader.scanner.expect(Token.Comma);
  if (nested) reader.expectType(type);
  reader.push(type);
  return type;
}

function refuseType(reader: ValueReader, token: Token, type: IrType, start: number): never {
  return reader.scanner.failAt(start, `${Token[token]} cannot be applied to ${type.name}`);
}

function readBinary(
  reader: ValueReader,
  token: Token,
  flags: number,
  nested: boolean,
  start: number,
): IrType {
  const { stack, emit } = reader;
  const a = stack.length;
  const type = pushPair(reader, nested);
  if (type.lane.form !== (token < Token.fadd ? Form.Integer : Form.Float))
    refuseType(reader, token, type, start);
  // The keywords are in the order of the operations.
  const op: Op = token < Token.fadd ? Op.Add + token - Token.add : Op.FAdd + token - Token.fadd;
  const count = token === Token.frem ? type.length : reader.vectors.open(type, a, 2);
  for (let i = a, b = a + count; i < b; i++) {
    const left = stack.at(i);
    const right = stack.at(i + count);
    if (token === Token.frem) stack.push(callMath(reader, "fmod", type.scalar, [left, right]));
    else stack.push(emit.binary(op, type.scalar, left, right, flags));
  }
  return reader.vectors.close(type);
}

function readNegation(reader: ValueReader, start: number): IrType {
  const { stack, emit } = reader;
  const a = stack.length;
  const type = reader.pushTyped();
  if (type.lane.form !== Form.Float) refuseType(reader, Token.fneg, type, start);
  const count = reader.vectors.open(type, a, 1);
  for (let i = 0; i < count; i++) stack.push(emit.unary(Op.FNeg, type.scalar, stack.at(a + i)));
  return reader.vectors.close(type);
}

function readCast(reader: ValueReader, token: Token, flags: number, start: number): IrType {
  const { scanner, stack, emit } = reader;
  const a = stack.length;
  const from = reader.pushTyped();
  scanner.expect(Token.to);
  const to = reader.types.readValueType();
  if (!canCast(token, from, to))
    scanner.failAt(start, `${Token[token]} cannot turn ${from.name} into ${to.name}`);
  if (token === Token.bitcast) {
    if (!reader.vectors.reinterpret(from, a, to)) regroup(reader, a, from.scalar, from.length, to.scalar);
    return to;
  }
  const op = conversionOf(token);
  const count = to.vector === NO_TYPE ? to.length : reader.vectors.open(from, a, 1);
  for (let i = 0; i < count; i++) {
    const input = stack.at(a + i);
    if (op <= Op.ZExt) stack.push(emit.resize(op, to.scalar, from.scalar, input, flags));
    else stack.push(emit.convert(op, to.scalar, from.scalar, input, flags));
  }
  return reader.vectors.close(to);
}

// prettier-ignore
function conversionOf(token: Token): Op {
  switch (token) {
    case Token.sext: return Op.SExt;
    case Token.fptrunc: case Token.fpext: return Op.FConvert;
    case Token.fptoui: return Op.FToUnsigned;
    case Token.fptosi: return Op.FToSigned;
    case Token.uitofp: return Op.UnsignedToF;
    case Token.sitofp: return Op.SignedToF;
    default: return Op.ZExt;
  }
}

// prettier-ignore
function canCast(token: Token, from: IrType, to: IrType): boolean {
  const source = from.lane.form;
  const target = to.lane.form;
  if (token === Token.bitcast) {
    const sameSize = from.length * bitsOf(from.scalar) === to.length * bitsOf(to.scalar);
    return sameSize && source <= Form.Float && target <= Form.Float && (source === Form.Pointer) === (target === Form.Pointer);
  }
  if (from.length !== to.length || (from.form === Form.Vector) !== (to.form === Form.Vector)) return false;
  switch (token) {
    case Token.trunc: return source === Form.Integer && target === source && to.scalar < from.scalar;
    case Token.zext: case Token.sext: return source === Form.Integer && target === source && to.scalar > from.scalar;
    case Token.fptrunc: return source === Form.Float && target === source && to.scalar < from.scalar;
    case Token.fpext: return source === Form.Float && target === source && to.scalar > from.scalar;
    case Token.fptoui: case Token.fptosi: return source === Form.Float && target === Form.Integer;
    case Token.uitofp: case Token.sitofp: return source === Form.Integer && target === Form.Float;
    case Token.inttoptr: return source === Form.Integer && target === Form.Pointer;
    default: return source === Form.Pointer && target === Form.Integer;
  }
}

function readComparison(
  reader: ValueReader,
  token: Token,
  predicate: Token,
  flags: number,
  nested: boolean,
  start: number,
): IrType {
  const { stack, emit, types } = reader;
  const a = stack.length;
  const type = pushPair(reader, nested);
  const isFloat = token === Token.fcmp;
  if (isFloat ? type.lane.form !== Form.Float : type.lane.form > Form.Pointer)
    refuseType(reader, token, type, start);
  const known = isFloat
    ? (predicate >= Token.ult && predicate <= Token.uno) ||
      predicate === Token.true ||
      predicate === Token.false
    : predicate >= Token.eq && predicate <= Token.uge;
  if (!known) reader.scanner.failAt(start, `this is not a condition that ${Token[token]} knows`);
  const count = reader.vectors.open(type, a, 2);
  for (let i = 0; i < count; i++) {
    const left = stack.at(a + i);
    const right = stack.at(a + count + i);
    if (!isFloat) stack.push(compareIntegers(emit, predicate, type.scalar, left, right));
    else
      stack.push(
        compareFloats(emit, flags & NO_NANS ? withoutNans(predicate) : predicate, type.scalar, left, right),
      );
  }
  return reader.vectors.close(types.shapedLike(type, types.boolean));
}

// prettier-ignore
function compareIntegers(emit: Emitter, predicate: Token, type: Type, a: Operand, b: Operand): Operand {
  let op: Op;
  switch (predicate) {
    case Token.eq: op = Op.Eq; break;
    case Token.ne: op = Op.Ne; break;
    case Token.slt: case Token.sgt: op = Op.Slt; break;
    case Token.sle: case Token.sge: op = Op.Sle; break;
    case Token.ult: case Token.ugt: op = Op.Ult; break;
    default: op = Op.Ule;
  }
  const swapped = predicate === Token.sgt || predicate === Token.sge || predicate >= Token.ugt;
  return emit.binary(op, type, swapped ? b : a, swapped ? a : b);
}

/** The cheapest predicate that agrees with `predicate` on numbers. */
function withoutNans(predicate: Token): Token {
  if (predicate >= Token.ult && predicate <= Token.uge) return Token.olt + predicate - Token.ult;
  return predicate === Token.ueq ? Token.oeq : predicate === Token.one ? Token.une : predicate;
}

// prettier-ignore
function compareFloats(emit: Emitter, predicate: Token, type: Type, a: Operand, b: Operand): Operand {
  switch (predicate) {
    case Token.oeq: return emit.binary(Op.FEq, type, a, b);
    case Token.olt: return emit.binary(Op.FLt, type, a, b);
    case Token.ole: return emit.binary(Op.FLe, type, a, b);
    case Token.ogt: return emit.binary(Op.FLt, type, b, a);
    case Token.oge: return emit.binary(Op.FLe, type, b, a);
    case Token.uno: return emit.binary(Op.FUnordered, type, a, b);
    case Token.one: return emit.binary(Op.Or, I1, emit.binary(Op.FLt, type, a, b), emit.binary(Op.FLt, type, b, a));
    case Token.une: return emit.not(emit.binary(Op.FEq, type, a, b));
    case Token.uge: return emit.not(emit.binary(Op.FLt, type, a, b));
    case Token.ugt: return emit.not(emit.binary(Op.FLe, type, a, b));
    case Token.ule: return emit.not(emit.binary(Op.FLt, type, b, a));
    case Token.ult: return emit.not(emit.binary(Op.FLe, type, b, a));
    case Token.ord: return emit.not(emit.binary(Op.FUnordered, type, a, b));
    case Token.ueq: return emit.not(compareFloats(emit, Token.one, type, a, b));
    default: return predicate === Token.true ? ONE : ZERO;
  }
}

function readSelect(reader: ValueReader, start: number): IrType {
  const { stack, emit, types } = reader;
  const condition = stack.length;
  const conditionType = reader.pushTyped();
  reader.scanner.expect(Token.Comma);
  const a = stack.length;
  const type = pushPair(reader, true);
  const laneByLane = conditionType !== types.boolean;
  if (laneByLane && conditionType !== types.shapedLike(type, types.boolean)) {
    reader.scanner.failAt(start, `${conditionType.name} cannot choose between values of type ${type.name}`);
  }
  const { vectors } = reader;
  if (vectors.keeps(type)) {
    const chooser = vectors.pack(types.shapedLike(type, types.boolean), condition, laneByLane ? 1 : 0);
    vectors.open(type, a, 2);
    stack.push(emit.select(type.scalar, chooser, stack.at(a), stack.at(a + 1)));
    return vectors.close(type);
  }
  const { scalars } = type;
  for (let i = 0; i < scalars.length; i++) {
    const chooser = stack.at(laneByLane ? condition + i : condition);
    stack.push(emit.select(scalars[i], chooser, stack.at(a + i), stack.at(a + scalars.length + i)));
  }
  return type;
}
