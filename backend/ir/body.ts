/** Reads one function's body into machine IR, an instruction at a time. */
import { Flag } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import { NO_BLOCK, type Inst } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import { refuseExceptions, signatureOf } from "./declarations.ts";
import { readAtomicUpdate, readCompareExchange, readFence } from "./instructions/atomics.ts";
import { emitPassed, readCall, readVaArg } from "./instructions/calls.ts";
import { readPhi, readTerminator } from "./instructions/control.ts";
import { readAlloca, readLoad, readStore } from "./instructions/memory.ts";
import { readOperation } from "./instructions/operations.ts";
import { NOT_USED } from "./locals.ts";
import type { Abilities } from "./module.ts";
import { UNNAMED, type Entity, type Signature } from "./scope.ts";
import { Token } from "./tokens.ts";
import type { IrType } from "./types.ts";
import type { ValueReader } from "./values.ts";

export function readBody(
  reader: ValueReader,
  entity: Entity,
  fn: MachineFunction,
  abilities: Abilities,
): void {
  const { scanner, locals, flow, emit } = reader;
  const signature = signatureOf(reader.scope, entity);
  const { result } = signature;
  if (result.type !== reader.types.void && result.type.refusal !== undefined) {
    scanner.failAt(result.start, result.type.refusal);
  }
  fn.clear(entity.symbol);
  fn.variadic = signature.variadic;
  fn.returnTypes = [...result.type.scalars];
  emit.fn = fn;
  reader.inFunction = true;
  reader.abilities = abilities;
  if (result.type.hasVector) fn.returnTypes = reader.vectors.returnTypes(result.type);
  locals.clear();
  flow.clear();

  // Parameters are numbered before the entry block.
  const keys = signature.parameters.map(({ key }) => locals.keyToDefine(key));
  scanner.seek(entity.bodyStart + 1);
  startBlock(reader);
  defineParameters(reader, signature, keys);
  for (;;) {
    readBlock(reader, signature);
    while (scanner.token === Token.uselistorder) scanner.skipStatement();
    if (scanner.start >= entity.bodyEnd) break;
    startBlock(reader);
  }
  if (scanner.start > entity.bodyEnd)
    scanner.failAt(entity.bodyEnd, "this brace must be on the line that opens it");
  locals.requireAllDefined();
  flow.matchPhis(fn, scanner);
  labelBlocks(reader, entity);
}

function startBlock({ scanner, locals, flow, emit }: ValueReader): void {
  const { start } = scanner;
  const key = scanner.token === Token.Label ? scanner.expect(Token.Label) : UNNAMED;
  flow.current = locals.defineBlock(emit.fn, locals.keyToDefine(key), start);
  flow.atBlockStart = true;
  emit.startBlock(flow.current);
}

function defineParameters(reader: ValueReader, { parameters }: Signature, keys: readonly number[]): void {
  const { locals, emit } = reader;
  for (let index = 0; index < parameters.length; index++) {
    const { type, passing, start } = parameters[index];
    if (type.refusal !== undefined) reader.scanner.failAt(start, type.refusal);
    if (passing.flags & Flag.ByValue && type !== reader.types.pointer) {
      reader.scanner.failAt(start, "only a pointer can be byval");
    }
    emit.fn.currentOrigin = start;
    locals.defineValue(keys[index], type, start);
    for (let i = 0; i < type.scalarCount; i++) {
      reader.flow.lastParameter = emitPassed(emit, Op.Parameter, type.scalars[i], passing.flags, passing);
      if (type.hasVector) reader.vectors.mark(reader.flow.lastParameter, type, i);
      locals.scalars.push(emit.define(reader.flow.lastParameter));
    }
  }
}

function readBlock(reader: ValueReader, signature: Signature): void {
  const { scanner, stack, emit, flow } = reader;
  for (;;) {
    const { start } = scanner;
    emit.fn.currentOrigin = start;
    stack.clear();
    let key = UNNAMED;
    if (scanner.token === Token.Local) {
      key = scanner.value;
      scanner.next();
      scanner.expect(Token.Equals);
    }
    const { token } = scanner;
    if (token === Token.phi) {
      readPhi(reader, reader.locals.keyToDefine(key));
    } else if (token >= Token.ret && token <= Token.resume && key === UNNAMED) {
      readTerminator(reader, signature);
      scanner.accept(Token.Attachments);
      return;
    } else {
      flow.atBlockStart = false;
      const firstInst = emit.fn.instCount as Inst;
      const type = readInstruction(reader, token);
      if (type !== reader.types.void) bindResult(reader, reader.locals.keyToDefine(key), type, firstInst);
      else if (key !== UNNAMED) scanner.failAt(start, "this instruction has no result to name");
    }
    scanner.accept(Token.Attachments);
  }
}

// prettier-ignore
function readInstruction(reader: ValueReader, token: Token): IrType {
  if (token >= Token.add && token <= Token.insertvalue) return readOperation(reader, false);
  switch (token) {
    case Token.load: return readLoad(reader);
    case Token.store: return readStore(reader);
    case Token.call: case Token.tail: case Token.musttail: case Token.notail: return readCall(reader);
    case Token.alloca: return readAlloca(reader);
    case Token.fence: return readFence(reader);
    case Token.cmpxchg: return readCompareExchange(reader);
    case Token.atomicrmw: return readAtomicUpdate(reader);
    case Token.va_arg: return readVaArg(reader);
    case Token.callbr: return reader.scanner.fail("'asm goto' is not supported");
  }
  if (token >= Token.invoke && token <= Token.cleanupret) refuseExceptions(reader.scanner);
  return reader.scanner.unexpected("an instruction");
}

/** Names the result on top of the stack. The instructions from `firstInst` on were made for it. */
function bindResult({ stack, locals, emit }: ValueReader, key: number, type: IrType, firstInst: Inst): void {
  const { fn } = emit;
  const count = type.scalarCount;
  const top = stack.length - count;
  const early = locals.defineValue(key, type, fn.currentOrigin);
  if (early === NOT_USED) {
    for (let i = 0; i < count; i++) locals.scalars.push(stack.at(top + i));
    return;
  }
  // Nothing uses the result of the newest instruction yet, so it can define the awaited value itself.
  const newest = (fn.instCount - 1) as Inst;
  if (count === 1 && newest >= firstInst && fn.definition(stack.at(top)) === newest) {
    fn.setResult(newest, 0, locals.scalars.at(early));
    return;
  }
  for (let i = 0; i < count; i++) {
    const copy = emit.instruction(Op.Copy, type.scalars[i], 1, 2, Flag.None);
    fn.setResult(copy, 0, locals.scalars.at(early + i));
    fn.setOperand(copy, 1, stack.at(top + i));
  }
}

function labelBlocks({ scanner, locals, emit }: ValueReader, entity: Entity): void {
  for (const [key, label] of entity.blockLabels ?? []) {
    const block = locals.findBlock(key);
    label.missing = block === NO_BLOCK || block === 0;
    if (!label.missing) emit.fn.setLabel(block, label.symbol);
    else if (label.usedAt >= 0) scanner.failAt(label.usedAt, "the function has no such block");
  }
}
