/** Calls to functions, intrinsics and inline assembly. */
import { Flag } from "../../mir/flags.ts";
import { small, type Inst } from "../../mir/operand.ts";
import { NO_SYMBOL } from "../../object/symbols.ts";
import { Op } from "../../target/operations.ts";
import { NO_TYPE, type Type } from "../../target/types.ts";
import { Passing, readAttributes, readPassing, skipConvention } from "../attributes.ts";
import { signatureOf } from "../declarations.ts";
import type { Emitter } from "../emitter.ts";
import { boundIntrinsic } from "../intrinsics/bound.ts";
import { lowerIntrinsic } from "../intrinsics/intrinsic.ts";
import { findIntrinsic } from "../intrinsics/table.ts";
import type { Entity, Signature } from "../scope.ts";
import { Token } from "../tokens.ts";
import { Form, type IrType } from "../types.ts";
import type { ValueReader } from "../values.ts";
import { readFlags } from "./operations.ts";

const EXTENSIONS = Flag.SignExtend | Flag.ZeroExtend;
const NOT_VARIADIC = -1;

/** How the result and each argument of the call at hand are passed. Reused, since calls do not nest. */
const resultPassing = new Passing();
const passings: Passing[] = [];
/** The parameters in the function type of the call at hand. */
const statedTypes: IrType[] = [];

export function readCall(reader: ValueReader): IrType {
  const { scanner, types, emit, scope } = reader;
  const { fn } = emit;
  const marker = scanner.token;
  let flags =
    marker === Token.tail ? Flag.Tail : marker === Token.musttail ? Flag.Tail | Flag.MustTail : Flag.None;
  if (marker !== Token.call) scanner.next();
  scanner.expect(Token.call);
  readFlags(scanner);
  skipConvention(scanner);
  readPassing(scanner, types, resultPassing);
  if (scanner.token === Token.addrspace) types.skipAddressSpace();
  const result = scanner.accept(Token.void) ? types.void : types.readValueType();
  const typed = scanner.token === Token.OpenParen;
  const fixedCount = typed ? readFixedCount(reader) : NOT_VARIADIC;

  const { start } = scanner;
  const entity = scanner.token === Token.Global ? scope.entityAtHand() : undefined;
  if (entity?.symbol === NO_SYMBOL) return readIntrinsicCall(reader, entity, result);
  const signature = entity?.isFunction ? declaredSignature(reader, entity) : undefined;
  const isAssembly = scanner.token === Token.asm;
  if (isAssembly) flags = readAssembly(reader);
  else reader.push(types.pointer);
  const callee = isAssembly ? small(fn.assemblies.length - 1) : reader.stack.pop();

  readArguments(reader);
  const attributes = readAttributes(scanner, scope.attributeGroups);
  attributes.requireSupported();
  if (scanner.token === Token.OpenBracket) scanner.fail("operand bundles are not supported");
  if (typed) requireStatedTypes(reader, fixedCount !== NOT_VARIADIC, start);
  if (fixedCount !== NOT_VARIADIC) flags |= Flag.Variadic;
  if (attributes.cold || entity?.attributes.cold) flags |= Flag.Cold;
  if (attributes.returnsTwice || entity?.attributes.returnsTwice) fn.callsReturnTwice = true;

  emitArguments(reader, signature, fixedCount);
  emit.consume(isAssembly ? Op.InlineAssembly : Op.Call, isAssembly ? NO_TYPE : emit.pointer, callee, flags);
  const declared = signature?.result.type === result ? signature.result.passing.flags : Flag.None;
  const { scalars } = result;
  for (let i = 0; i < scalars.length; i++) {
    reader.stack.push(emit.nullary(Op.Result, scalars[i], (resultPassing.flags | declared) & EXTENSIONS));
    if (result.hasVector) reader.vectors.mark(fn.last(emit.block), result, i);
  }
  return result;
}

function declaredSignature({ scanner, scope }: ValueReader, entity: Entity): Signature {
  if (entity.signature !== undefined) return entity.signature;
  const { start } = scanner;
  const signature = signatureOf(scope, entity);
  scanner.seek(start);
  return signature;
}

/** Reads the parameter types of a function type, and returns how many come before its `...`. */
function readFixedCount({ scanner, types }: ValueReader): number {
  scanner.next();
  statedTypes.length = 0;
  for (let count = 0; !scanner.accept(Token.CloseParen); count++) {
    if (count > 0) scanner.expect(Token.Comma);
    if (scanner.accept(Token.Ellipsis)) {
      scanner.expect(Token.CloseParen);
      return count;
    }
    statedTypes.push(types.read());
  }
  return NOT_VARIADIC;
}

function requireStatedTypes({ scanner, typeStack }: ValueReader, variadic: boolean, start: number): void {
  let fits = variadic ? typeStack.length >= statedTypes.length : typeStack.length === statedTypes.length;
  for (let i = 0; fits && i < statedTypes.length; i++) fits = typeStack.at(i) === statedTypes[i].id;
  if (!fits) scanner.failAt(start, "these arguments do not fit the call's function type");
}

/** Adds the assembly at hand to the function's, and returns its flags. */
function readAssembly({ scanner, emit }: ValueReader): number {
  scanner.next();
  const flags = scanner.accept(Token.sideeffect) ? Flag.Volatile : Flag.None;
  if (scanner.spelling() === "alignstack") scanner.next();
  if (scanner.is(Token.Word)) scanner.fail(`'${scanner.spelling()}' assembly is not supported`);
  const template = scanner.readString();
  scanner.expect(Token.Comma);
  emit.fn.assemblies.push({ template, constraints: scanner.readString() });
  return flags;
}

/** Leaves the arguments alone on the stack, their types on the type stack, and the rest in `passings`. */
function readArguments(reader: ValueReader): void {
  const { scanner, types, typeStack } = reader;
  typeStack.clear();
  scanner.expect(Token.OpenParen);
  while (!scanner.accept(Token.CloseParen)) {
    const index = typeStack.length;
    if (index > 0) scanner.expect(Token.Comma);
    if (scanner.token === Token.Ellipsis) scanner.fail("forwarding variable arguments is not supported");
    const type = types.readValueType();
    if (index === passings.length) passings.push(new Passing());
    readPassing(scanner, types, passings[index]);
    if (passings[index].flags & Flag.ByValue && type !== types.pointer)
      scanner.fail("only a pointer can be byval");
    reader.push(type);
    typeStack.push(type.id);
  }
}

function emitArguments(reader: ValueReader, signature: Signature | undefined, fixedCount: number): void {
  const { stack, typeStack, emit } = reader;
  for (let index = 0, at = 0; index < typeStack.length; index++) {
    const type = reader.types.all[typeStack.at(index)];
    let passing = passings[index];
    let { flags } = passing;
    if (
      signature !== undefined &&
      index < signature.parameters.length &&
      signature.parameters[index].type === type
    ) {
      const declared = signature.parameters[index].passing;
      if (declared.flags & ~flags & Flag.ByValue) passing = declared;
      flags |= flags & EXTENSIONS ? declared.flags & ~EXTENSIONS : declared.flags;
    }
    if (fixedCount !== NOT_VARIADIC && index >= fixedCount) flags |= Flag.Anonymous;
    const { scalars } = type;
    for (let i = 0; i < scalars.length; i++) {
      const argument = emitPassed(emit, Op.Argument, scalars[i], flags, passing);
      emit.fn.setOperand(argument, 0, stack.at(at++));
      if (type.hasVector) reader.vectors.mark(argument, type, i);
    }
  }
}

/** A Parameter or an Argument, whose first operand the caller sets. */
export function emitPassed(emit: Emitter, op: Op, type: Type, flags: number, passing: Passing): Inst {
  const byValue = (flags & Flag.ByValue) !== 0;
  const inst = emit.instruction(op, type, op === Op.Parameter ? 1 : 0, byValue ? 3 : 1, flags);
  if (byValue) {
    emit.fn.setOperand(inst, 1, emit.constant(emit.pointer, passing.size));
    emit.fn.setOperand(inst, 2, emit.constant(emit.pointer, passing.alignment));
  }
  return inst;
}

function readIntrinsicCall(reader: ValueReader, entity: Entity, result: IrType): IrType {
  const { scanner, stack } = reader;
  const { start } = scanner;
  const intrinsic =
    boundIntrinsic(reader, entity.name) ??
    (entity.intrinsic ??= findIntrinsic(entity.name) ?? refuseIntrinsic(reader, entity));
  scanner.next();
  if (intrinsic.shape === undefined) {
    if (!scanner.is(Token.OpenParen)) scanner.unexpected("'('");
    scanner.skipBracketed();
    reader.typeStack.clear();
  } else {
    readArguments(reader);
  }
  readAttributes(scanner, reader.scope.attributeGroups);
  if (intrinsic.shape === undefined && scanner.is(Token.OpenBracket)) scanner.skipBracketed();
  const top = stack.length;
  if (!lowerIntrinsic(reader, intrinsic, result, passings) || stack.length < top + result.scalarCount) {
    scanner.failAt(start, `${entity.name} does not have these types`);
  }
  return result;
}

function refuseIntrinsic({ scanner }: ValueReader, { name }: Entity): never {
  return scanner.fail(`the intrinsic ${name} is not supported`, {
    fix: name.includes(".constrained.")
      ? "compile without -frounding-math, -ftrapping-math, -ffp-model=strict and FENV_ACCESS"
      : undefined,
  });
}

export function readVaArg(reader: ValueReader): IrType {
  const { scanner, types } = reader;
  scanner.next();
  const list = reader.readTyped(types.pointer);
  scanner.expect(Token.Comma);
  const { start } = scanner;
  const type = types.readValueType();
  if (type.form > Form.Float) scanner.failAt(start, "va_arg can fetch only scalars");
  reader.stack.push(reader.emit.unary(Op.VaArg, type.scalar, list));
  return type;
}
