/**
 * Writes the body of one WebAssembly function as three-address code: each operation reads locals or constants
 * and leaves its result in a temporary. The engine's own compiler makes the copies disappear.
 */
import { ByteWriter } from "../../../backend/object/bytes.ts";
import { accessOpcode, Control, Conversion, isWide, opcodeAt, ValueType, Wasm } from "./opcodes.ts";

const { I32, I64, F32, F64 } = ValueType;

/** A local, or a constant's unsigned bit pattern. */
export class Value {
  /** All bits from here up are known to be zero. */
  bits: number;
  /** Whether it is an `i64` known to be the sign extension of its low half. */
  isExtended = false;
  /** The guest register whose current value this is, or -1. */
  register = -1;

  constructor(
    readonly type: ValueType,
    readonly local: number,
    readonly constant: bigint | undefined,
  ) {
    this.bits = isWide(type) ? 64 : 32;
  }
}

const scratch = new DataView(new ArrayBuffer(8));

/** For a float type, a `number` is the float itself and a `bigint` its bits. */
export function constantOf(type: ValueType, value: bigint | number): Value {
  if (typeof value === "bigint" || type >= I64) {
    return new Value(type, -1, BigInt.asUintN(isWide(type) ? 64 : 32, BigInt(value)));
  }
  if (type === F32) scratch.setFloat32(0, value);
  else scratch.setFloat64(0, value);
  return new Value(type, -1, type === F32 ? BigInt(scratch.getUint32(0)) : scratch.getBigUint64(0));
}

/** A number takes the type of the value beside it. */
export type Input = Value | bigint | number;

/** The depth at which a block or a loop was opened. */
export type Label = number & { readonly brand: "Label" };

export function writeUnsigned(out: ByteWriter, value: number): void {
  let rest = value;
  for (; rest >= 0x80; rest >>>= 7) out.byte(rest | 0x80);
  out.byte(rest);
}

export class Body {
  readonly parameters: readonly Value[];
  private readonly out = new ByteWriter(false, 1024);
  private readonly locals: ValueType[] = [];
  /** For each type, the locals that serve as temporaries and how many of them are taken. */
  private readonly temporaries: number[][] = [[], [], [], []];
  private readonly taken = [0, 0, 0, 0];
  private depth = 0;

  /** Its parameters and its result are all `i32`. */
  constructor(parameterCount: number) {
    this.parameters = Array.from({ length: parameterCount }, (_, local) => new Value(I32, local, undefined));
  }

  /** The encoded locals and code. Control must not reach the end. */
  finish(): Uint8Array {
    const whole = new ByteWriter(false, this.out.length + 2 * this.locals.length + 8);
    writeUnsigned(whole, this.locals.length);
    for (const type of this.locals) whole.integer(2, (type << 8) | 1);
    whole.append(this.out.contents());
    whole.byte(Control.Unreachable);
    whole.byte(Control.End);
    return whole.contents();
  }

  // Values

  newLocal(type: ValueType): Value {
    return new Value(type, this.parameters.length + this.locals.push(type) - 1, undefined);
  }

  /** Lives until `releaseTemporaries`. */
  temporary(type: ValueType): Value {
    const kind = I32 - type;
    const pool = this.temporaries[kind];
    if (this.taken[kind] === pool.length) pool.push(this.newLocal(type).local);
    return new Value(type, pool[this.taken[kind]++], undefined);
  }

  releaseTemporaries(): void {
    this.taken.fill(0);
  }

  set(local: Value, value: Input): void {
    this.push(value, local.type);
    this.instruction(Control.Set, local.local);
  }

  /** A value that keeps what `value` holds now. */
  copy(value: Value): Value {
    if (value.constant !== undefined) return value;
    this.push(value, value.type);
    return this.result(value.type);
  }

  op(op: Wasm, a: Value, b?: Input): Value {
    this.push(a, a.type);
    if (b !== undefined) this.push(b, a.type);
    this.out.byte(opcodeAt(op, a.type));
    return this.result(op < Wasm.Clz ? I32 : a.type);
  }

  select(condition: Value, yes: Value, no: Input): Value {
    this.push(yes, yes.type);
    this.push(no, yes.type);
    this.push(condition, I32);
    this.out.byte(Control.Select);
    return this.result(yes.type);
  }

  convert(opcode: number, type: ValueType, value: Value): Value {
    this.push(value, value.type);
    if (opcode > 0xff) this.out.byte(opcode >> 8);
    this.out.byte(opcode);
    return this.result(type);
  }

  /** The bits of `value` as another type, cut or extended with zeros. */
  cast(value: Value, type: ValueType): Value {
    if (value.type === type) return value;
    if (value.constant !== undefined) return constantOf(type, value.constant);
    if (value.type === F32) return this.cast(this.convert(Conversion.BitsOfF32, I32, value), type);
    if (value.type === F64) return this.cast(this.convert(Conversion.BitsOfF64, I64, value), type);
    if (type === F32) return this.convert(Conversion.F32FromBits, type, this.cast(value, I32));
    if (type === F64) return this.convert(Conversion.F64FromBits, type, this.cast(value, I64));
    const result = this.convert(type === I32 ? Conversion.Wrap : Conversion.ExtendUnsigned, type, value);
    result.bits = Math.min(value.bits, 32);
    return result;
  }

  // Memory

  load(type: ValueType, bytes: number, address: Input, offset: number): Value {
    this.push(address, I32);
    this.out.byte(accessOpcode(type, bytes, false));
    this.instruction(0, offset);
    const result = this.result(type);
    result.bits = 8 * bytes;
    return result;
  }

  store(bytes: number, address: Input, offset: number, value: Value): void {
    this.push(address, I32);
    this.push(value, value.type);
    this.out.byte(accessOpcode(value.type, bytes, true));
    this.instruction(0, offset);
  }

  // Control

  /** Opens a block, which a branch leaves, or a loop, which a branch repeats. */
  open(kind: Control = Control.Block): Label {
    this.instruction(kind, 0x40);
    return ++this.depth as Label;
  }

  close(): void {
    this.out.byte(Control.End);
    this.depth--;
  }

  when(condition: Value, yes: () => void, no?: () => void): void {
    if (condition.constant !== undefined) return condition.constant === 0n ? no?.() : yes();
    this.push(condition, I32);
    this.open(Control.If);
    yes();
    if (no !== undefined) this.out.byte(Control.Else);
    no?.();
    this.close();
  }

  branch(label: Label): void {
    this.instruction(Control.Branch, this.depth - label);
  }

  branchIf(condition: Value, label: Label): void {
    this.push(condition, I32);
    this.instruction(Control.BranchIf, this.depth - label);
  }

  /** Runs `then` for the one of `keys` that `value` equals, by binary search; goes on if there is none. */
  dispatch(value: Value, keys: readonly number[], then: (key: number) => void): void {
    if (keys.length <= 3) {
      for (const key of keys) this.when(this.test(Wasm.Eq, value, key), () => then(key));
      return;
    }
    const sorted = keys.toSorted((a, b) => a - b);
    const upper = sorted.splice(sorted.length >> 1);
    this.when(
      this.test(Wasm.LtU, value, upper[0]),
      () => this.dispatch(value, sorted, then),
      () => this.dispatch(value, upper, then),
    );
  }

  return(value: Input): void {
    this.push(value, I32);
    this.out.byte(Control.Return);
  }

  /** Calls a function by its index, or through the table by a slot's. `kind` says which, and whether to return. */
  call(kind: Control, callee: Input, inputs: readonly Input[]): Value {
    for (const input of inputs) this.push(input, I32);
    if (kind === Control.Call || kind === Control.TailCall) this.instruction(kind, Number(callee));
    else {
      this.push(callee, I32);
      // A function's type has the index of its number of parameters.
      this.instruction(kind, inputs.length);
      this.out.byte(0);
    }
    return this.result(I32);
  }

  /** A comparison that is used at once, and so need not keep its temporary. */
  private test(op: Wasm, value: Value, key: number): Value {
    const result = this.op(op, value, key);
    this.taken[0]--;
    return result;
  }

  private result(type: ValueType): Value {
    const result = this.temporary(type);
    this.instruction(Control.Set, result.local);
    return result;
  }

  private instruction(opcode: number, immediate: number): void {
    this.out.byte(opcode);
    writeUnsigned(this.out, immediate);
  }

  private push(input: Input, type: ValueType): void {
    const { out } = this;
    const value =
      typeof input === "object"
        ? input
        : typeof input === "number" && type >= I64 && (input | 0) === input
          ? undefined
          : constantOf(type, input);
    if (value !== undefined && value.constant === undefined)
      return this.instruction(Control.Get, value.local);
    out.byte(0x41 + I32 - type);
    if (value === undefined) return this.writeSigned(input as number);
    const bits = value.constant ?? 0n;
    if (type < I64) return out.bigInteger(type === F32 ? 4 : 8, bits);
    const signed = BigInt.asIntN(type === I32 ? 32 : 64, bits);
    const small = Number(signed);
    if ((small | 0) === small) this.writeSigned(small);
    else out.leb128(signed, true);
  }

  private writeSigned(value: number): void {
    let rest = value;
    for (; rest < -0x40 || rest >= 0x40; rest >>= 7) this.out.byte(rest | 0x80);
    this.out.byte(rest & 0x7f);
  }
}
