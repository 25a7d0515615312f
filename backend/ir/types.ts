/** IR types, each made once so that equal types are the same object, with their layout in memory. */
import {
  bitsOf,
  floatType,
  integerType,
  MAX_INTEGER_BITS,
  NO_TYPE,
  parseType,
  typeName,
  type Type,
} from "../target/types.ts";
import type { DataLayout } from "./header.ts";
import { MAX_NESTING, MAX_SCALARS, MAX_TYPE_SIZE, MAX_VALUE_BYTES } from "./limits.ts";
import type { Scanner } from "./scanner.ts";
import { Token } from "./tokens.ts";

export enum Form {
  Integer,
  Pointer,
  Float,
  Vector,
  Array,
  Struct,
  /** Has no size and no values: `void`, `label`, `metadata`, an opaque structure. */
  Unsized,
}

const NONE: readonly never[] = [];

export class IrType {
  /** The machine type of a scalar, or of a vector's elements. */
  scalar = NO_TYPE;
  /** For a vector that machine IR can hold whole, its type there. */
  vector = NO_TYPE;
  /** Whether it is such a vector, or has one in it. */
  hasVector = false;
  /** A vector's element; any other type is its own. */
  lane: IrType = this;
  /** What an array or a vector holds `length` of. */
  element: IrType = this;
  length = 1;
  fields: readonly IrType[] = NONE;
  packed = false;
  /** For each field, its offset in bytes, and how many scalars come before it. */
  offsets: readonly number[] = NONE;
  firstScalars: readonly number[] = NONE;
  scalarCount = 1;
  depth = 0;
  /** Why no value can have this type, if none can. It may still describe memory. */
  refusal: string | undefined = undefined;
  /** Arrays of this type by their length, and vectors by its complement. */
  readonly sequences = new Map<number, IrType>();
  private flattened: readonly Type[] | undefined = undefined;

  /** `size` includes the padding up to `alignment`. */
  constructor(
    readonly id: number,
    readonly form: Form,
    readonly name: string,
    readonly size: number,
    readonly alignment: number,
  ) {}

  /** The machine types of the scalars that stand for a value of this type. */
  get scalars(): readonly Type[] {
    if (this.flattened !== undefined) return this.flattened;
    if (this.scalarCount === 0) return NONE;
    if (this.form <= Form.Float) return (this.flattened = [this.scalar]);
    const members = this.form === Form.Struct ? this.fields : Array<IrType>(this.length).fill(this.element);
    return (this.flattened = members.flatMap((member) => member.scalars));
  }

  member(index: number): IrType {
    return this.form === Form.Struct ? this.fields[index] : this.element;
  }

  offsetOf(index: number): number {
    if (this.form === Form.Struct) return this.offsets[index];
    return index * (this.form === Form.Vector ? bitsOf(this.scalar) / 8 : this.element.size);
  }

  /** Whether it is a vector whose elements do not each fill whole bytes. */
  get isBitPacked(): boolean {
    return this.form === Form.Vector && bitsOf(this.scalar) % 8 !== 0;
  }
}

export class TypeReader {
  readonly all: IrType[] = [];
  readonly void: IrType;
  readonly pointer: IrType;
  readonly boolean: IrType;
  /** By keyword, from `void` on. */
  private readonly simple: IrType[];
  private readonly integers = new Array<IrType | undefined>(MAX_INTEGER_BITS + 1).fill(undefined);
  private readonly structs = new Map<string, IrType>();
  /** A named type, or the offset of its definition until it is needed. */
  private readonly named = new Map<number, IrType | number>();

  constructor(
    private readonly scanner: Scanner,
    readonly layout: DataLayout,
  ) {
    const { pointerBits } = layout;
    this.void = this.unsized("void");
    this.pointer = this.newScalar(
      Form.Pointer,
      "ptr",
      integerType(pointerBits),
      layout.alignmentOf("p", pointerBits),
    );
    this.boolean = this.integer(1);
    const float = (name: string, bits: number): IrType =>
      this.newScalar(Form.Float, name, floatType(bits), layout.alignmentOf(`f${bits}`, bits));
    const refused = (name: string, bits: number): IrType =>
      Object.assign(float(name, bits), { refusal: `values of type ${name} are not supported` });
    this.simple = [
      ...[this.void, this.pointer, float("float", 32), float("double", 64), float("fp128", 128)],
      ...[
        refused("half", 16),
        refused("bfloat", 16),
        (layout.hasExtendedFloat ? float : refused)("x86_fp80", 80),
        refused("ppc_fp128", 128),
      ],
      ...["label", "metadata", "token"].map((name) => this.unsized(name)),
    ];
  }

  /** Notes that the type named by `key` is defined where the scanner stands. */
  declare(key: number, start: number): void {
    if (this.named.has(key)) this.scanner.failAt(start, "this type is defined twice");
    this.named.set(key, this.scanner.start);
  }

  /** Any type at all. */
  read(): IrType {
    const { scanner } = this;
    const { token, value } = scanner;
    if (token === Token.IntegerType) {
      const type = this.integer(value);
      scanner.next();
      return type;
    }
    if (token < Token.void || token > Token.token) return this.readCompound();
    scanner.next();
    if (scanner.token === Token.addrspace) this.skipAddressSpace();
    return this.simple[token - Token.void];
  }

  /** A type that memory can hold. */
  readSized(): IrType {
    const { start } = this.scanner;
    const type = this.read();
    if (type.form === Form.Unsized) this.scanner.failAt(start, `${type.name} has no size`);
    return type;
  }

  /** A type that a value can have. */
  readValueType(): IrType {
    const { start } = this.scanner;
    const type = this.read();
    if (type.refusal !== undefined) this.scanner.failAt(start, type.refusal);
    return type;
  }

  skipAddressSpace(): void {
    const { scanner } = this;
    scanner.expect(Token.addrspace);
    scanner.expect(Token.OpenParen);
    if (scanner.is(Token.Integer) && scanner.value !== 0) scanner.fail("only address space 0 is supported");
    scanner.expect(Token.Integer);
    scanner.expect(Token.CloseParen);
  }

  integer(bits: number): IrType {
    if (bits < 1 || bits > MAX_INTEGER_BITS)
      this.scanner.fail(`an integer must have 1 to ${MAX_INTEGER_BITS} bits`);
    return (this.integers[bits] ??= this.newScalar(
      Form.Integer,
      `i${bits}`,
      integerType(bits),
      this.layout.integerAlignment(bits),
    ));
  }

  /** `lane`, or a vector of it if `model` is a vector. */
  shapedLike(model: IrType, lane: IrType): IrType {
    return model.form === Form.Vector ? this.sequence(Form.Vector, model.length, lane) : lane;
  }

  sequence(form: Form, length: number, element: IrType): IrType {
    const key = form === Form.Array ? length : -1 - length;
    let type = element.sequences.get(key);
    if (type !== undefined) return type;
    if (form === Form.Array) {
      type = this.create(form, `[${length} x ${element.name}]`, length * element.size, element.alignment);
    } else {
      const bits = length * bitsOf(element.scalar);
      type = this.create(
        form,
        `<${length} x ${element.name}>`,
        bits / 8,
        this.layout.alignmentOf(`v${bits}`, bits),
      );
      type.scalar = element.scalar;
      type.lane = element;
      if (length > 1) type.vector = parseType(`v${length}${typeName(element.scalar)}`) ?? NO_TYPE;
      type.hasVector = type.vector !== NO_TYPE;
    }
    type.element = element;
    type.length = length;
    element.sequences.set(key, type);
    return this.completed(type, [element], length * element.scalarCount);
  }

  struct(fields: readonly IrType[], packed: boolean): IrType {
    const key = `${packed}${fields.map((field) => field.id).join()}`;
    let type = this.structs.get(key);
    if (type === undefined) {
      const name = `{ ${fields.map((field) => field.name).join(", ")} }`;
      this.structs.set(key, (type = this.newStruct(packed ? `<${name}>` : name, fields, packed)));
    }
    return type;
  }

  private readCompound(): IrType {
    const { scanner } = this;
    if (scanner.is(Token.Local)) return this.readNamed();
    scanner.enter();
    let type: IrType;
    if (scanner.accept(Token.OpenBracket)) type = this.readSequence(Form.Array, Token.CloseBracket);
    else if (scanner.is(Token.OpenBrace)) type = this.struct(this.readFields(), false);
    else if (!scanner.accept(Token.OpenAngle)) return scanner.unexpected("a type");
    else if (!scanner.is(Token.OpenBrace)) type = this.readSequence(Form.Vector, Token.CloseAngle);
    else {
      type = this.struct(this.readFields(), true);
      scanner.expect(Token.CloseAngle);
    }
    scanner.leave();
    return type;
  }

  private readSequence(form: Form, closer: Token): IrType {
    const { scanner } = this;
    const { start } = scanner;
    if (scanner.is(Token.vscale))
      scanner.fail("scalable vectors are not supported", {
        fix: "give clang -mllvm -scalable-vectorization=off",
      });
    const length = scanner.readCount();
    scanner.expect(Token.x);
    const element = this.readSized();
    if (length > MAX_TYPE_SIZE) scanner.failAt(start, "this type is too large");
    if (form === Form.Vector && (length === 0 || element.form > Form.Float)) {
      scanner.failAt(start, "a vector holds one or more integers, floats or pointers");
    }
    const type = this.sequence(form, length, element);
    scanner.expect(closer);
    return type;
  }

  private readFields(): IrType[] {
    const { scanner } = this;
    const fields: IrType[] = [];
    scanner.expect(Token.OpenBrace);
    while (!scanner.accept(Token.CloseBrace)) {
      if (fields.length > 0) scanner.expect(Token.Comma);
      fields.push(this.readSized());
    }
    return fields;
  }

  private readNamed(): IrType {
    const { scanner } = this;
    const { value: key, end } = scanner;
    let type = this.named.get(key);
    if (typeof type !== "object") {
      const name = `%${scanner.nameOf(key)}`;
      if (type === undefined) return scanner.fail(`the type ${name} is not defined, or contains itself`);
      this.named.delete(key);
      scanner.enter();
      scanner.seek(type);
      type = scanner.is(Token.opaque) ? this.unsized(name) : this.read();
      if (type.form === Form.Struct) type = this.newStruct(name, type.fields, type.packed);
      scanner.leave();
      this.named.set(key, type);
    }
    scanner.seek(end);
    return type;
  }

  private newStruct(name: string, fields: readonly IrType[], packed: boolean): IrType {
    const offsets: number[] = [];
    const firstScalars: number[] = [];
    let [size, alignment, scalarCount] = [0, 1, 0];
    for (const field of fields) {
      if (!packed) [size, alignment] = [roundUp(size, field.alignment), Math.max(alignment, field.alignment)];
      offsets.push(size);
      firstScalars.push(scalarCount);
      size += field.size;
      scalarCount += field.scalarCount;
    }
    const type = this.create(Form.Struct, name, size, alignment);
    Object.assign(type, { fields, packed, offsets, firstScalars, length: fields.length });
    return this.completed(type, fields, scalarCount);
  }

  private completed(type: IrType, members: readonly IrType[], scalarCount: number): IrType {
    for (const member of members) {
      type.depth = Math.max(type.depth, member.depth + 1);
      type.refusal ??= member.refusal;
      type.hasVector ||= member.hasVector;
    }
    if (type.size > MAX_TYPE_SIZE) this.scanner.fail("this type is too large");
    if (type.depth > MAX_NESTING) this.scanner.fail(`types may nest only ${MAX_NESTING} deep`);
    type.scalarCount = Math.min(scalarCount, MAX_SCALARS + 1) | 0;
    if (scalarCount > MAX_SCALARS) type.refusal ??= `a value may hold at most ${MAX_SCALARS} scalars`;
    if (type.size > MAX_VALUE_BYTES) type.refusal ??= `a value may take at most ${MAX_VALUE_BYTES} bytes`;
    return type;
  }

  private newScalar(form: Form, name: string, scalar: Type, alignment: number): IrType {
    return Object.assign(this.create(form, name, bitsOf(scalar) / 8, alignment), { scalar });
  }

  private unsized(name: string): IrType {
    const refusal = `no value can have the type ${name} here`;
    return Object.assign(this.create(Form.Unsized, name, 0, 1), { scalarCount: 0, refusal });
  }

  private create(form: Form, name: string, size: number, alignment: number): IrType {
    const shown = name.length > 80 ? `${name.slice(0, 77)}...` : name;
    const type = new IrType(this.all.length, form, shown, roundUp(size, alignment), alignment);
    this.all.push(type);
    return type;
  }
}

function roundUp(size: number, alignment: number): number {
  return Math.ceil(size / alignment) * alignment;
}
