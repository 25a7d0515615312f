/** `getelementptr`, as additions with all that is constant in the last. */
import { isSmall, payloadOf, type Operand } from "../../mir/operand.ts";
import { Op } from "../../target/operations.ts";
import { I1 } from "../../target/types.ts";
import { Token } from "../tokens.ts";
import { Form, type IrType } from "../types.ts";
import type { ValueReader } from "../values.ts";

/** Constant parts up to this size are summed as numbers, which then stay exact. */
const MAX_SUMMED = 2 ** 40;

export function readElementAddress(reader: ValueReader): IrType {
  const { scanner, stack, typeStack, types } = reader;
  const { start } = scanner;
  const source = types.readSized();
  const first = stack.length;
  const firstType = typeStack.length;
  let result = types.pointer;
  scanner.expect(Token.Comma);
  do {
    scanner.accept(Token.inrange);
    const at = scanner.start;
    const type = reader.pushTyped();
    const isBase = typeStack.length === firstType;
    if (type.lane.form !== (isBase ? Form.Pointer : Form.Integer)) {
      scanner.failAt(at, `expected ${isBase ? "a pointer" : "an integer"}, found ${type.name}`);
    }
    if (type.form === Form.Vector) {
      if (result.form === Form.Vector && result.length !== type.length)
        scanner.failAt(at, "the vectors differ in length");
      result = types.shapedLike(type, types.pointer);
    }
    typeStack.push(type.id);
  } while (scanner.accept(Token.Comma));
  for (let lane = 0; lane < result.length; lane++)
    stack.push(addressOf(reader, source, first, firstType, lane, start));
  typeStack.length = firstType;
  return result;
}

/** One lane's address, from the base and indices at `first` on the stack, whose types start at `firstType`. */
function addressOf(
  reader: ValueReader,
  source: IrType,
  first: number,
  firstType: number,
  lane: number,
  start: number,
): Operand {
  const { stack, typeStack, types, emit } = reader;
  const baseType = types.all[typeStack.at(firstType)];
  let address = stack.at(baseType.form === Form.Vector ? first + lane : first);
  let distance = 0;
  let current = source;
  for (let i = firstType + 1, at = first + baseType.length; i < typeStack.length; i++) {
    const type = types.all[typeStack.at(i)];
    const index = stack.at(type.form === Form.Vector ? at + lane : at);
    at += type.length;
    let stride = source.size;
    if (i > firstType + 1) {
      if (current.form < Form.Vector) reader.scanner.failAt(start, `${current.name} has no members to index`);
      if (current.form === Form.Struct) {
        const field = isSmall(index) ? payloadOf(index) : -1;
        if (field < 0 || field >= current.length)
          reader.scanner.failAt(start, `${current.name} has no such field`);
        distance += current.offsets[field];
        current = current.fields[field];
        continue;
      }
      current = current.element;
      stride = current.size;
    }
    if (isSmall(index) && type.scalar !== I1 && Math.abs(payloadOf(index) * stride) <= MAX_SUMMED) {
      distance += payloadOf(index) * stride;
    } else {
      const scaled = emit.scale(emit.resize(Op.SExt, emit.pointer, type.scalar, index), stride);
      address = emit.binary(Op.Add, emit.pointer, address, scaled);
    }
  }
  return emit.offset(address, distance);
}
