/** Phis, and the instructions that end a block. */
import { Flag } from "../../mir/flags.ts";
import { blockOperand, isConstant, NO_INST, type Block, type Operand } from "../../mir/operand.ts";
import { Op } from "../../target/operations.ts";
import { NO_TYPE, type Type } from "../../target/types.ts";
import { NOT_USED } from "../locals.ts";
import type { Signature } from "../scope.ts";
import { Token } from "../tokens.ts";
import { Form } from "../types.ts";
import type { ValueReader } from "../values.ts";
import { readFlags } from "./operations.ts";

export function readPhi(reader: ValueReader, key: number): void {
  const { scanner, stack, emit, locals, flow } = reader;
  const { fn, block } = emit;
  if (!flow.atBlockStart || block === 0) scanner.fail("a phi must open a block that has predecessors");
  scanner.next();
  readFlags(scanner);
  const type = reader.types.readValueType();

  // Constant expressions are computed at the function's entry, which comes before every predecessor.
  emit.block = 0 as Block;
  emit.before = flow.lastParameter === NO_INST ? fn.first(emit.block) : fn.next(flow.lastParameter);
  let entries = 0;
  while (entries === 0 ? scanner.token === Token.OpenBracket : scanner.accept(Token.Comma)) {
    scanner.expect(Token.OpenBracket);
    reader.push(type);
    scanner.expect(Token.Comma);
    stack.push(blockOperand(readBlockName(reader)));
    scanner.expect(Token.CloseBracket);
    entries++;
  }
  emit.block = block;
  emit.before = NO_INST;

  const { scalars } = type;
  const early = locals.defineValue(key, type, fn.currentOrigin);
  for (let i = 0; i < scalars.length; i++) {
    const phi = emit.instruction(Op.Phi, scalars[i], 1, 1 + 2 * entries, Flag.None);
    if (early === NOT_USED) locals.scalars.push(emit.define(phi));
    else fn.setResult(phi, 0, locals.scalars.at(early + i));
    for (let entry = 0, at = 0; entry < entries; entry++, at += scalars.length + 1) {
      fn.setOperand(phi, 1 + 2 * entry, stack.at(at + i));
      fn.setOperand(phi, 2 + 2 * entry, stack.at(at + scalars.length));
    }
    flow.phis.push(phi);
    if (type.hasVector) reader.vectors.mark(phi, type, i);
  }
}

export function readTerminator(reader: ValueReader, signature: Signature): void {
  const { token } = reader.scanner;
  reader.scanner.next();
  if (token === Token.br) readBranch(reader);
  else if (token === Token.ret) readReturn(reader, signature);
  else if (token === Token.switch) readSwitch(reader);
  else if (token === Token.indirectbr) readIndirectBranch(reader);
  else {
    // Rust leaves `resume` in blocks that only unwinding could reach, even where nothing can unwind.
    if (token === Token.resume) reader.pushTyped();
    reader.emit.instruction(Op.Unreachable, NO_TYPE, 0, 0, Flag.None);
  }
}

function readBlockName({ scanner, locals, emit }: ValueReader): Block {
  if (scanner.token !== Token.Local) scanner.unexpected("a block's name");
  const block = locals.useBlock(emit.fn);
  scanner.next();
  return block;
}

function readSuccessor(reader: ValueReader): Block {
  const { scanner } = reader;
  scanner.expect(Token.label);
  const { start } = scanner;
  const block = readBlockName(reader);
  if (block === 0) scanner.failAt(start, "nothing may branch to the entry block");
  reader.flow.addEdge(reader.emit.block, block);
  return block;
}

function readBranch(reader: ValueReader): void {
  const { scanner, emit } = reader;
  if (scanner.token === Token.label) return emit.jump(readSuccessor(reader));
  const condition = reader.readTyped(reader.types.boolean);
  scanner.expect(Token.Comma);
  const ifTrue = readSuccessor(reader);
  scanner.expect(Token.Comma);
  const ifFalse = readSuccessor(reader);
  emit.branch(
    condition,
    ifTrue,
    ifFalse,
    scanner.is(Token.Attachments) ? reader.scope.metadata.branchChance() : 0,
  );
}

function readReturn(reader: ValueReader, { result }: Signature): void {
  const { stack, emit } = reader;
  reader.expectType(result.type);
  if (result.type !== reader.types.void) reader.push(result.type);
  const flags = result.passing.flags & (Flag.SignExtend | Flag.ZeroExtend);
  for (let i = 0; i < stack.length; i++) {
    const argument = emit.instruction(Op.Argument, result.type.scalars[i], 0, 1, flags);
    emit.fn.setOperand(argument, 0, stack.at(i));
    if (result.type.hasVector) reader.vectors.mark(argument, result.type, i);
  }
  emit.instruction(Op.Return, NO_TYPE, 0, 0, Flag.None);
}

const seenCases = new Set<Operand>();

function readSwitch(reader: ValueReader): void {
  const { scanner, stack } = reader;
  const { start } = scanner;
  const type = reader.pushTyped();
  if (type.form !== Form.Integer) scanner.failAt(start, `expected an integer, found ${type.name}`);
  scanner.expect(Token.Comma);
  stack.push(blockOperand(readSuccessor(reader)));
  scanner.expect(Token.OpenBracket);
  seenCases.clear();
  while (!scanner.accept(Token.CloseBracket)) {
    const at = scanner.start;
    const value = reader.readTyped(type);
    if (!isConstant(value) || seenCases.has(value))
      scanner.failAt(at, "each case must be a different constant");
    seenCases.add(value);
    scanner.expect(Token.Comma);
    stack.push(value);
    stack.push(blockOperand(readSuccessor(reader)));
  }
  emitStack(reader, Op.Switch, type.scalar);
}

function readIndirectBranch(reader: ValueReader): void {
  const { scanner, stack, emit } = reader;
  stack.push(reader.readTyped(reader.types.pointer));
  scanner.expect(Token.Comma);
  scanner.expect(Token.OpenBracket);
  const targets = new Set<Block>();
  while (!scanner.accept(Token.CloseBracket)) {
    if (targets.size > 0) scanner.expect(Token.Comma);
    targets.add(readSuccessor(reader));
  }
  for (const target of targets) stack.push(blockOperand(target));
  emitStack(reader, Op.JumpIndirect, emit.pointer);
}

/** An instruction whose operands are all that the stack holds. */
function emitStack({ stack, emit }: ValueReader, op: Op, type: Type): void {
  const inst = emit.instruction(op, type, 0, stack.length, Flag.None);
  for (let i = 0; i < stack.length; i++) emit.fn.setOperand(inst, i, stack.at(i));
}
