/**
 * Reads values onto a stack of operands, one for each scalar. The reader of an operation pushes its inputs,
 * then its result, and returns the result's type; whoever called it takes the result from the top.
 */
import { IntList } from "../columns.ts";
import { ONE, ZERO, type Operand } from "../mir/operand.ts";
import { NO_SYMBOL } from "../object/symbols.ts";
import { Op } from "../target/operations.ts";
import { I8 } from "../target/types.ts";
import { Emitter } from "./emitter.ts";
import { floatBits } from "./floats.ts";
import { ControlFlow } from "./flow.ts";
import { readOperation } from "./instructions/operations.ts";
import type { Locals } from "./locals.ts";
import { NO_ABILITIES, ThreadModel } from "./module.ts";
import type { Scanner } from "./scanner.ts";
import type { ModuleScope } from "./scope.ts";
import { Token } from "./tokens.ts";
import { Form, type IrType, type TypeReader } from "./types.ts";
import { WholeVectors } from "./whole-vectors.ts";

export class ValueReader {
  readonly scanner: Scanner;
  readonly types: TypeReader;
  readonly emit: Emitter;
  readonly stack = new IntList<Operand>();
  /** The ids of types that the reader of an operation sets aside, above those of any operation around it. */
  readonly typeStack = new IntList();
  readonly flow = new ControlFlow();
  readonly vectors = new WholeVectors(this);
  /** What stands for an undefined scalar. */
  undefined = ZERO;
  /** False while the initial values of variables are read. */
  inFunction = false;
  abilities = NO_ABILITIES;

  constructor(
    readonly scope: ModuleScope,
    readonly locals: Locals,
  ) {
    this.scanner = scope.scanner;
    this.types = scope.types;
    this.emit = new Emitter(scope.types.pointer.scalar);
  }

  /** Pushes a type's value, and returns the type. */
  pushTyped(): IrType {
    const type = this.types.readValueType();
    this.push(type);
    return type;
  }

  /** Reads a type, which must be `type`. */
  expectType(type: IrType): void {
    const { start } = this.scanner;
    const found = this.types.read();
    if (found !== type) this.scanner.failAt(start, `expected ${type.name}, found ${found.name}`);
  }

  /** Reads `type` and a value of it, which is one scalar. */
  readTyped(type: IrType): Operand {
    this.expectType(type);
    this.push(type);
    return this.stack.pop();
  }

  push(type: IrType): void {
    const { scanner, stack } = this;
    if (scanner.token === Token.Local && this.inFunction) {
      const first = this.locals.useValue(this.emit.fn, type);
      for (let i = 0; i < type.scalarCount; i++) stack.push(this.locals.scalars.at(first + i));
    } else if (scanner.token === Token.Integer && type.form === Form.Integer) {
      stack.push(this.emit.constant(type.scalar, scanner.value));
    } else {
      return this.pushConstant(type);
    }
    scanner.next();
  }

  /** Reads a constant aggregate or vector, calling `readMember` at each member's value. */
  readMembers(type: IrType, readMember: (member: IrType, index: number) => void): void {
    const { scanner } = this;
    const angled = type.packed || type.form === Form.Vector;
    scanner.enter();
    if (angled) scanner.expect(Token.OpenAngle);
    if (type.form !== Form.Vector)
      scanner.expect(type.form === Form.Array ? Token.OpenBracket : Token.OpenBrace);
    for (let index = 0; index < type.length; index++) {
      if (index > 0) scanner.expect(Token.Comma);
      this.expectType(type.member(index));
      readMember(type.member(index), index);
    }
    if (type.form !== Form.Vector)
      scanner.expect(type.form === Form.Array ? Token.CloseBracket : Token.CloseBrace);
    if (angled) scanner.expect(Token.CloseAngle);
    scanner.leave();
  }

  /** Reads `c"..."`. */
  readBytes(type: IrType): Uint8Array {
    const bytes = this.scanner.quotedBytes();
    if (type.form !== Form.Array || type.element !== this.types.integer(8) || type.length !== bytes.length) {
      this.scanner.fail(`this is [${bytes.length} x i8], but is used as ${type.name}`);
    }
    this.scanner.next();
    return bytes;
  }

  /** Steps past a constant that is all zeros, if one is at hand. */
  acceptZero(type: IrType): boolean {
    const { token } = this.scanner;
    const isZero =
      token === Token.null
        ? type.form === Form.Pointer
        : token >= Token.undef && token <= Token.zeroinitializer;
    if (isZero) this.scanner.next();
    return isZero;
  }

  private pushConstant(type: IrType): void {
    const { scanner, stack, emit } = this;
    const { token } = scanner;
    if (this.acceptZero(type)) {
      const filling = token === Token.null || token === Token.zeroinitializer ? ZERO : this.undefined;
      for (let i = 0; i < type.scalarCount; i++) stack.push(filling);
    } else if (token >= Token.add && token <= Token.insertvalue) {
      this.pushExpression(type);
    } else if (type.form === Form.Pointer) {
      stack.push(this.readAddress());
    } else if (type.form <= Form.Float) {
      stack.push(this.numberAtHand(type));
      scanner.next();
    } else if (token === Token.Bytes) {
      for (const byte of this.readBytes(type)) stack.push(emit.constant(I8, byte));
    } else if (type.form === Form.Vector && scanner.accept(Token.splat)) {
      scanner.enter();
      scanner.expect(Token.OpenParen);
      const element = this.readTyped(type.element);
      scanner.expect(Token.CloseParen);
      scanner.leave();
      for (let i = 0; i < type.length; i++) stack.push(element);
    } else {
      this.pushMembers(type);
    }
  }

  /** Apart from `pushConstant`, which would otherwise allocate this closure's context on every call. */
  private pushMembers(type: IrType): void {
    this.readMembers(type, (member) => this.push(member));
  }

  private numberAtHand(type: IrType): Operand {
    const { scanner, emit } = this;
    const { token } = scanner;
    if (token === Token.Float && type.form === Form.Float)
      return emit.wide(type.scalar, floatBits(scanner, type));
    if ((token === Token.LongInteger || token === Token.Hexadecimal) && type.form === Form.Integer) {
      if (scanner.end - scanner.start > 2000) scanner.fail("this number is too long");
      return emit.wide(type.scalar, (token === Token.Hexadecimal ? hexadecimal : BigInt)(scanner.spelling()));
    }
    if (type === this.types.boolean && (token === Token.true || token === Token.false)) {
      return token === Token.true ? ONE : ZERO;
    }
    return scanner.unexpected(`a value of type ${type.name}`);
  }

  private readAddress(): Operand {
    const { scanner, scope, emit } = this;
    const { start } = scanner;
    if (scanner.token === Token.blockaddress) {
      const label = scope.readBlockAddress();
      if (label.missing) scanner.failAt(start, "the function has no such block");
      label.usedAt = start;
      return emit.fn.literals.symbol(label.symbol);
    }
    if (!scanner.accept(Token.dso_local_equivalent)) scanner.accept(Token.no_cfi);
    if (scanner.token !== Token.Global) scanner.unexpected("a value of type ptr");
    const entity = scope.entityAtHand();
    if (entity.symbol === NO_SYMBOL) scanner.fail(`@${entity.name} has no address`);
    scanner.next();
    const address = emit.fn.literals.symbol(entity.symbol);
    const perThread = this.inFunction && entity.threadModel !== ThreadModel.None;
    return perThread ? emit.unary(Op.ThreadAddress, emit.pointer, address) : address;
  }

  private pushExpression(type: IrType): void {
    const { scanner, stack } = this;
    const { start } = scanner;
    const base = stack.length;
    scanner.enter();
    const found = readOperation(this, true);
    scanner.expect(Token.CloseParen);
    scanner.leave();
    if (found !== type) scanner.failAt(start, `this has type ${found.name}, but is used as ${type.name}`);
    stack.items.copyWithin(base, stack.length - type.scalarCount, stack.length);
    stack.length = base + type.scalarCount;
  }
}

/** `u0x` and its digits; or `s0x`, whose highest set bit LLVM takes for the sign. */
function hexadecimal(text: string): bigint {
  const value = BigInt(text.slice(1));
  return text[0] === "s" ? BigInt.asIntN(value.toString(2).length, value) : value;
}
