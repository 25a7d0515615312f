/**
 * Reads variables into bytes and references, and resolves aliases. A constant expression is read as it is in
 * code, into a scratch function, whose instructions are then evaluated.
 */
import { withRoom } from "../columns.ts";
import { isConstant, isSmall, isSymbol, payloadOf, type Operand } from "../mir/operand.ts";
import { NO_SYMBOL, SymbolKind, type SymbolId } from "../object/symbols.ts";
import { foldInteger, isFoldable } from "../target/fold.ts";
import { isComparison, Op } from "../target/operations.ts";
import { bitsOf, bytesOf, integerType, MAX_INTEGER_BITS, type Type } from "../target/types.ts";
import { readPlacement } from "./declarations.ts";
import { regroup } from "./instructions/vectors.ts";
import { MAX_CONTENTS } from "./limits.ts";
import {
  ThreadModel,
  type Alias,
  type Initializer,
  type Module,
  type Reference,
  type Variable,
} from "./module.ts";
import type { Entity } from "./scope.ts";
import { Token } from "./tokens.ts";
import { Form, type IrType } from "./types.ts";
import type { ValueReader } from "./values.ts";

export function readData(reader: ValueReader): Pick<Module, "variables" | "aliases" | "initializers"> {
  const variables: Variable[] = [];
  const aliases = new Map<SymbolId, Alias>();
  let initializers: Initializer[] = [];
  const data = new DataReader(reader);
  for (const entity of reader.scope.entities.values()) {
    if (entity.isFunction) continue;
    reader.scanner.seek(entity.detailsStart);
    if (entity.name === "llvm.global_ctors" || entity.name === "llvm.global_dtors") {
      initializers = initializers.concat(data.readInitializers(entity.name.endsWith("dtors")));
    } else if (entity.symbol === NO_SYMBOL) continue;
    else if (!entity.defined) data.readDeclaration(entity);
    else if (entity.keyword === Token.alias) aliases.set(entity.symbol, data.readAlias(entity));
    else variables.push(data.readVariable(entity));
  }
  return {
    variables,
    aliases: [...aliases.values()].map((alias) => data.resolve(alias, aliases)),
    initializers,
  };
}

/** `symbol - minus + offset`; either symbol may be absent. */
interface Sum {
  readonly symbol: SymbolId;
  readonly minus: SymbolId;
  readonly offset: bigint;
}

function plain(offset: bigint): Sum {
  return { symbol: NO_SYMBOL, minus: NO_SYMBOL, offset };
}

function isPlain({ symbol, minus }: Sum): boolean {
  return symbol === NO_SYMBOL && minus === NO_SYMBOL;
}

class DataReader {
  /** The variable being read. Every byte from `length` on is zero. */
  private bytes = new Uint8Array(256);
  private length = 0;
  /** The lengths of those before it. */
  private total = 0;
  private references: Reference[] = [];
  /** Where the constant being read starts. */
  private start = 0;

  constructor(private readonly reader: ValueReader) {}

  readVariable(entity: Entity): Variable {
    const type = this.reader.types.readSized();
    this.readValue(type, 0);
    entity.alignment = 0;
    this.readTrailer(entity);
    this.requireEnd();
    // LLVM counts on a large variable being aligned further, unless the IR places it or aligns it.
    entity.alignment ||= Math.max(type.alignment, type.size > 16 && entity.section === undefined ? 16 : 1);
    while (this.length > 0 && this.bytes[this.length - 1] === 0) this.length--;
    const { references } = this;
    const contents = this.bytes.slice(0, this.length);
    this.total += this.length;
    this.bytes.fill(0, 0, this.length);
    [this.length, this.references] = [0, []];
    const { common, unnamedAddress } = entity;
    const constant = entity.keyword === Token.constant;
    return { global: entity, size: type.size, constant, common, unnamedAddress, contents, references };
  }

  /** Only the alignment of a variable defined elsewhere matters. One that shows its value is left unaligned. */
  readDeclaration(entity: Entity): void {
    this.reader.types.read();
    this.readTrailer(entity);
  }

  readAlias(entity: Entity): Alias {
    const { scanner, types, scope } = this.reader;
    types.read();
    if (scanner.is(Token.OpenParen)) {
      scanner.skipBracketed();
      scope.symbols.info(entity.symbol).kind = SymbolKind.Function;
    }
    scanner.expect(Token.Comma);
    scanner.accept(Token.ptr);
    const { symbol, minus, offset } = this.readSum(types.pointer);
    if (minus !== NO_SYMBOL || !scope.bySymbol.get(symbol)?.defined) {
      scanner.failAt(this.start, "an alias must point to something that this module defines");
    }
    return { global: entity, target: symbol, offset: Number(offset) };
  }

  /** `alias` with a target that is no alias. */
  resolve(alias: Alias, aliases: Map<SymbolId, Alias>): Alias {
    const chain = [alias];
    for (let next = aliases.get(alias.target); next !== undefined; next = aliases.get(next.target)) {
      if (chain.push(next) > aliases.size)
        this.reader.scanner.failAt(alias.global.span.start, "this alias leads to itself");
    }
    return chain.reduceRight((resolved, { global, offset }) => {
      const shortened = { global, target: resolved.target, offset: resolved.offset + offset };
      aliases.set(global.symbol, shortened);
      return shortened;
    });
  }

  readInitializers(atExit: boolean): Initializer[] {
    const { reader } = this;
    const { start } = reader.scanner;
    const type = reader.types.readSized();
    const [priority, callee] = type.element.fields;
    if (type.form !== Form.Array || priority?.form !== Form.Integer || callee !== reader.types.pointer) {
      reader.scanner.failAt(start, "expected an array of { i32, ptr, ptr }");
    }
    const initializers: Initializer[] = [];
    if (reader.acceptZero(type)) return initializers;
    reader.readMembers(type, (entry) => {
      const sums: Sum[] = [];
      reader.readMembers(entry, (field) => sums.push(this.readSum(field)));
      const { symbol } = sums[1];
      if (symbol !== NO_SYMBOL) initializers.push({ symbol, priority: Number(sums[0].offset), atExit });
    });
    return initializers;
  }

  private readTrailer(entity: Entity): void {
    const { scanner, scope } = this.reader;
    while (scanner.accept(Token.Comma)) {
      if (readPlacement(scope, entity)) continue;
      if (!/^(no_)?sanitize_/.test(scanner.spelling())) scanner.unexpected("'align', 'section' or 'comdat'");
      scanner.next();
    }
  }

  /** Nothing but metadata and attributes may follow on the line. */
  private requireEnd(): void {
    const { scanner } = this.reader;
    if (scanner.is(Token.End) || scanner.is(Token.Attachments) || scanner.is(Token.AttributeGroup)) return;
    const before = scanner.text.toString(
      "latin1",
      scanner.text.lastIndexOf("\n", scanner.start),
      scanner.start,
    );
    if (before.trim() !== "" && !scanner.is(Token.String)) scanner.unexpected("the end of the line");
  }

  private readValue(type: IrType, at: number): void {
    const { reader } = this;
    const { scanner, stack } = reader;
    if (reader.acceptZero(type)) return;
    if (scanner.is(Token.Bytes)) {
      const bytes = reader.readBytes(type);
      this.reserve(at + bytes.length);
      this.bytes.set(bytes, at);
    } else if (type.form > Form.Vector) {
      reader.readMembers(type, (member, index) => this.readValue(member, at + type.offsetOf(index)));
    } else if (!type.isBitPacked) {
      this.pushAlone(type);
      for (let i = 0; i < type.length; i++)
        this.write(type.scalar, stack.at(i), at + i * bytesOf(type.scalar));
    } else {
      const whole = integerType(type.length * bitsOf(type.scalar));
      if (whole > MAX_INTEGER_BITS) scanner.fail(`a packed vector may have at most ${MAX_INTEGER_BITS} bits`);
      this.pushAlone(type);
      regroup(reader, 0, type.scalar, type.length, whole);
      this.write(whole, stack.pop(), at);
    }
  }

  private pushAlone(type: IrType): void {
    const { scanner, stack, emit } = this.reader;
    this.start = scanner.start;
    if (type.form > Form.Float && type.refusal !== undefined) scanner.fail(type.refusal);
    if (emit.fn.blockCount === 0) emit.startBlock(emit.fn.newBlock());
    stack.clear();
    this.reader.push(type);
  }

  private readSum(type: IrType): Sum {
    if (type.form > Form.Float) this.reader.scanner.unexpected("a scalar");
    this.pushAlone(type);
    return this.evaluate(this.reader.stack.pop());
  }

  private reserve(length: number): void {
    if (this.total + length > MAX_CONTENTS)
      this.reader.scanner.fail("the contents of a module's variables may take at most 256 MiB");
    this.bytes = withRoom(this.bytes, length);
    this.length = Math.max(this.length, length);
  }

  private write(type: Type, operand: Operand, at: number): void {
    const { scanner, scope } = this.reader;
    const size = bytesOf(type);
    const step = scope.layout.bigEndian ? -1 : 1;
    const lowest = step < 0 ? at + size - 1 : at;
    this.reserve(at + size);
    if (isSmall(operand) && bitsOf(type) === size * 8) {
      for (let i = 0, rest = payloadOf(operand); i < size; i++, rest >>= 8)
        this.bytes[lowest + i * step] = rest;
      return;
    }
    const sum = this.evaluate(operand);
    const { symbol, minus } = sum;
    if (isPlain(sum)) {
      let rest = BigInt.asUintN(bitsOf(type), sum.offset);
      for (let i = 0; i < size; i++, rest >>= 8n) this.bytes[lowest + i * step] = Number(rest & 255n);
      return;
    }
    const offset = Number(BigInt.asIntN(bitsOf(type), sum.offset));
    if (symbol === NO_SYMBOL || !Number.isSafeInteger(offset)) this.refuse();
    if ((scope.bySymbol.get(symbol)?.threadModel ?? ThreadModel.None) !== ThreadModel.None) {
      scanner.failAt(this.start, "the address of a thread-local variable is not a constant");
    }
    this.references.push({ at, size, symbol, offset, minus });
  }

  private evaluate(operand: Operand): Sum {
    const { fn } = this.reader.emit;
    const { literals } = fn;
    if (isConstant(operand)) return plain(literals.bigintOf(operand));
    if (isSymbol(operand)) {
      return {
        symbol: literals.symbolOf(operand),
        minus: NO_SYMBOL,
        offset: BigInt(literals.offsetOf(operand)),
      };
    }
    const inst = fn.definition(operand);
    const op: Op = fn.opcode(inst);
    const bits = bitsOf(fn.type(inst));
    const input = (index: number): Sum =>
      this.evaluate(fn.operand(inst, Math.min(index, fn.operandCount(inst) - 1)));
    const a = input(1);
    if (op === Op.Trunc || op === Op.Bitcast) return a;
    const b = fn.operandCount(inst) > 2 ? input(2) : a;
    if (op === Op.Add) return this.add(a, b);
    if (op === Op.Sub) return this.add(a, { symbol: b.minus, minus: b.symbol, offset: -b.offset });
    if (!isPlain(a)) this.refuse();
    if (op === Op.Select) return a.offset & 1n ? b : input(3);
    if (op === Op.SExt) return plain(BigInt.asIntN(bitsOf(fn.sourceType(inst)), a.offset));
    if (op === Op.ZExt) return plain(BigInt.asUintN(bitsOf(fn.sourceType(inst)), a.offset));
    if (!isPlain(b) || !isFoldable(op)) this.refuse();
    const folded = foldInteger(op, bits, a.offset, b.offset);
    return plain(isComparison(op) ? folded : BigInt.asIntN(bits, folded));
  }

  private add(a: Sum, b: Sum): Sum {
    const either = (x: SymbolId, y: SymbolId): SymbolId =>
      x === NO_SYMBOL ? y : y === NO_SYMBOL ? x : this.refuse();
    const sum = {
      symbol: either(a.symbol, b.symbol),
      minus: either(a.minus, b.minus),
      offset: a.offset + b.offset,
    };
    return sum.symbol === sum.minus ? plain(sum.offset) : sum;
  }

  private refuse(): never {
    const message =
      "an initial value must be a number, an address plus a number, or a difference of addresses";
    return this.reader.scanner.failAt(this.start, message);
  }
}
