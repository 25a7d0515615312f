/** Operations that rearrange the scalars of vectors and aggregates. With constant positions they emit nothing. */
import { isConstant, NO_OPERAND, ZERO, type Operand } from "../../mir/operand.ts";
import { Op } from "../../target/operations.ts";
import { asInteger, bitsOf, I32, type Type } from "../../target/types.ts";
import { Token } from "../tokens.ts";
import { Form, type IrType } from "../types.ts";
import type { ValueReader } from "../values.ts";

function pushVector(reader: ValueReader): IrType {
  const { start } = reader.scanner;
  const type = reader.pushTyped();
  if (type.form !== Form.Vector) reader.scanner.failAt(start, `expected a vector, found ${type.name}`);
  return type;
}

/** `extractelement` and `insertelement`. */
export function readElementOperation(reader: ValueReader, inserts: boolean): IrType {
  const { scanner, stack, emit } = reader;
  const first = stack.length;
  const type = pushVector(reader);
  const inserted = inserts && scanner.accept(Token.Comma) ? reader.readTyped(type.element) : NO_OPERAND;
  scanner.expect(Token.Comma);
  const { start } = scanner;
  const indexType = reader.pushTyped();
  if (indexType.form !== Form.Integer) scanner.failAt(start, `expected an integer, found ${indexType.name}`);
  const index = emit.resize(Op.ZExt, I32, indexType.scalar, stack.pop());

  if (isConstant(index)) {
    const lane = emit.fn.literals.numberOf(index);
    const exists = lane >= 0 && lane < type.length;
    if (!inserts) stack.push(exists ? stack.at(first + lane) : ZERO);
    else if (exists) stack.items[first + lane] = inserted;
  } else if (inserts) {
    for (let lane = 0; lane < type.length; lane++) {
      stack.push(
        emit.select(
          type.scalar,
          emit.withConstant(Op.Eq, I32, index, lane),
          inserted,
          stack.at(first + lane),
        ),
      );
    }
  } else {
    let chosen = stack.at(first);
    for (let lane = 1; lane < type.length; lane++) {
      chosen = emit.select(
        type.scalar,
        emit.withConstant(Op.Eq, I32, index, lane),
        stack.at(first + lane),
        chosen,
      );
    }
    stack.push(chosen);
  }
  return inserts ? type : type.element;
}

export function readShuffle(reader: ValueReader): IrType {
  const { scanner, stack, emit, types } = reader;
  const first = stack.length;
  const type = pushVector(reader);
  scanner.expect(Token.Comma);
  reader.expectType(type);
  reader.push(type);
  scanner.expect(Token.Comma);
  const { start } = scanner;
  if (reader.vectors.keeps(type)) reader.undefined = NO_OPERAND;
  const mask = pushVector(reader);
  reader.undefined = ZERO;
  if (mask.scalar !== I32) scanner.failAt(start, "a mask must list lanes as i32 constants");
  for (let i = 0; i < mask.length; i++) {
    const choice = stack.at(first + 2 * type.length + i);
    if (choice === NO_OPERAND) {
      stack.push(reader.vectors.undefinedLane(type));
      continue;
    }
    const lane = isConstant(choice) ? emit.fn.literals.numberOf(choice) : -1;
    if (lane < 0 || lane >= 2 * type.length) scanner.failAt(start, "a mask must list lanes as i32 constants");
    stack.push(stack.at(first + lane));
  }
  return types.shapedLike(mask, type.element);
}

/** `extractvalue` and `insertvalue`. */
export function readMemberOperation(reader: ValueReader, inserts: boolean): IrType {
  const { scanner, stack } = reader;
  const first = stack.length;
  const type = reader.pushTyped();
  if (inserts) scanner.expect(Token.Comma);
  const { start } = scanner;
  const insertedType = inserts ? reader.pushTyped() : type;
  let member = type;
  let at = first;
  scanner.expect(Token.Comma);
  do {
    const index = scanner.is(Token.Integer) ? scanner.value : -1;
    if (member.form < Form.Array || index < 0 || index >= member.length)
      scanner.fail(`${member.name} has no such member`);
    at += member.form === Form.Struct ? member.firstScalars[index] : index * member.element.scalarCount;
    member = member.member(index);
    scanner.next();
  } while (scanner.accept(Token.Comma));

  if (!inserts) {
    for (let i = 0; i < member.scalarCount; i++) stack.push(stack.at(at + i));
    return member;
  }
  if (insertedType !== member) scanner.failAt(start, `expected ${member.name}, found ${insertedType.name}`);
  for (let i = member.scalarCount - 1; i >= 0; i--) stack.items[at + i] = stack.pop();
  return type;
}

/** Pushes the bits of the `count` scalars at `first`, as memory would hold them, cut into scalars of `to`. */
export function regroup(reader: ValueReader, first: number, from: Type, count: number, to: Type): void {
  const { stack, emit } = reader;
  const fromBits = bitsOf(from);
  const toBits = bitsOf(to);
  const toCount = (count * fromBits) / toBits;
  const { bigEndian } = reader.scope.layout;
  if (from !== to)
    for (let i = 0; i < count; i++) stack.items[first + i] = emit.toBits(from, stack.at(first + i));
  for (let lane = 0; lane < toCount; lane++) {
    const low = (bigEndian ? toCount - 1 - lane : lane) * toBits;
    let bits: Operand = NO_OPERAND;
    for (let part = Math.floor(low / fromBits); part * fromBits < low + toBits; part++) {
      let piece = stack.at(first + (bigEndian ? count - 1 - part : part));
      piece = emit.shift(Op.LShr, asInteger(from), piece, Math.max(0, low - part * fromBits));
      piece = emit.resize(Op.ZExt, asInteger(to), asInteger(from), piece);
      piece = emit.shift(Op.Shl, asInteger(to), piece, Math.max(0, part * fromBits - low));
      bits = bits === NO_OPERAND ? piece : emit.binary(Op.Or, asInteger(to), bits, piece);
    }
    stack.push(from === to ? bits : emit.fromBits(to, bits));
  }
}
