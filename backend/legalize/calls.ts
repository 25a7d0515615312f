/**
 * Lowers calls, parameters and returns to copies of physical registers and accesses to the stack. A caller
 * describes a call with `begin`, `argument` and `result`, and then makes it.
 */
import { IntList } from "../columns.ts";
import { alignmentFlag, Flag } from "../mir/flags.ts";
import {
  isRegister,
  isSymbol,
  NO_OPERAND,
  payloadOf,
  registerOperand,
  ZERO,
  type Operand,
} from "../mir/operand.ts";
import { Extension, type Action } from "../target/legalization.ts";
import { isComparison, isConversion, Op } from "../target/operations.ts";
import { asInteger, bitsOf, bytesOf, isFloat, NO_TYPE, type Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { alignUp, Convention } from "./convention.ts";
import { load, moveBlock, store } from "./memory.ts";

/** Scalars that cross a call in one direction. */
class Signature {
  readonly types = new IntList<Type>();
  readonly flags = new IntList();
  readonly values = new IntList<Operand>();

  get length(): number {
    return this.types.length;
  }

  add(type: Type, value: Operand, flags: number): void {
    this.types.push(type);
    this.values.push(value);
    this.flags.push(flags);
  }

  clear(): void {
    this.types.length = this.values.length = this.flags.length = 0;
  }
}

export class Calls {
  readonly arguments = new Signature();
  /** After a call, or after `enter`, `values` holds what arrived. */
  readonly results = new Signature();
  /** Where the first anonymous argument of the current function lies. */
  variadicStart = NO_OPERAND;
  /** Where the current function puts results that do not fit in registers. */
  private resultAddress = NO_OPERAND;
  private readonly convention = new Convention();
  private readonly parts: Operand[] = [];
  /** Copies into registers, held back until nothing else can disturb them. */
  private readonly pendingRegisters = new IntList<Operand>();
  private readonly pendingValues = new IntList<Operand>();
  private readonly pendingTypes = new IntList<Type>();

  constructor(private readonly to: Builder) {}

  begin(): void {
    this.arguments.clear();
    this.results.clear();
  }

  argument(type: Type, value: Operand, flags: number = Flag.None): void {
    this.arguments.add(type, value, flags);
  }

  /** An argument to the runtime, extended as C would. */
  integerArgument(type: Type, value: Operand, signed: boolean): void {
    const sign = signed || this.to.subtarget.abi.alwaysSigned.includes(type);
    this.argument(type, value, isFloat(type) ? Flag.None : sign ? Flag.SignExtend : Flag.ZeroExtend);
  }

  result(type: Type, flags: number = Flag.None): void {
    this.results.add(type, NO_OPERAND, flags);
  }

  /** Calls a runtime function that returns one value of `type`, or none. */
  routine(name: string, type: Type): Operand {
    if (type !== NO_TYPE) this.result(type);
    this.call(this.to.literals.symbol(this.to.context.routine(name)));
    return type === NO_TYPE ? NO_OPERAND : this.results.values.at(0);
  }

  /** Has the runtime carry out a generic operation. */
  operation(action: Action, op: Op, type: Type, source: Type, a: Operand, b: Operand, c: Operand): Operand {
    const { int } = this.to.subtarget.abi;
    const signed = op === Op.SDiv || op === Op.SRem || op === Op.Mul || op === Op.SignedToF;
    this.begin();
    this.integerArgument(isConversion(op) ? source : type, a, signed);
    if (b !== NO_OPERAND) this.integerArgument(type, b, signed);
    if (c !== NO_OPERAND) this.integerArgument(type, c, signed);
    const result = this.routine(action.routine, isComparison(op) ? int : type);
    return action.test === undefined ? result : this.to.binary(action.test, int, result, ZERO);
  }

  /** A copy of `size` bytes at `address`, for an argument passed by value. */
  copyOf(address: Operand, size: number, alignment: number): Operand {
    const { to } = this;
    const copy = this.temporary(size, alignment);
    const flags = alignmentFlag(Math.min(alignment, to.subtarget.abi.stackAlignment));
    moveBlock(to, Op.MemCopy, copy, address, to.integer(to.word, size), flags);
    return copy;
  }

  call(callee: Operand): void {
    const { to, results } = this;
    const returned = this.fitInRegisters(results.types) ? NO_OPERAND : this.resultArea(results.types);
    this.passArguments(returned);
    to.context.frame.makesCalls = true;
    this.transfer(Op.Call, callee);
    if (returned !== NO_OPERAND) {
      this.eachInMemory(results.types, returned, (index, address, flags) => {
        results.values.items[index] = load(to, results.types.at(index), address, flags);
      });
      return;
    }
    this.convention.begin(to.subtarget.abi.results);
    this.receiveAll(results);
  }

  /** Ends the block with a jump to `callee`, unless that needs this function's frame. */
  tryTailCall(callee: Operand): boolean {
    const { to, convention } = this;
    const { abi } = to.subtarget;
    if (!this.fitInRegisters(this.results.types) || !to.subtarget.hasRule(Op.TailCall, to.word)) return false;
    convention.begin(abi.arguments);
    for (let i = 0; i < this.arguments.length; i++) {
      const type = this.arguments.types.at(i);
      if (bitsOf(type) > abi.indirectAbove) return false;
      convention.place(
        to.subtarget,
        type,
        this.wordsOf(type),
        (this.arguments.flags.at(i) & Flag.Anonymous) !== 0,
      );
    }
    const direct = this.isDirect(callee);
    const via = direct ? undefined : to.subtarget.tailCallRegister();
    if (convention.stackBytes > 0 || (!direct && via === undefined)) return false;
    this.passArguments(NO_OPERAND);
    if (via !== undefined) to.define(Op.Copy, to.word, registerOperand(via), callee);
    this.transfer(Op.TailCall, via === undefined ? callee : registerOperand(via));
    return true;
  }

  /** Receives the current function's parameters, which have been described with `result`. */
  enter(): void {
    const { to, convention, results: parameters } = this;
    const { fn, subtarget } = to;
    const returnTypes = this.arguments.types;
    for (const type of fn.returnTypes) returnTypes.push(type);
    const returnsInMemory = !this.fitInRegisters(returnTypes);
    convention.begin(subtarget.abi.arguments);
    this.resultAddress = NO_OPERAND;
    if (returnsInMemory) {
      convention.place(subtarget, to.word, 1, false);
      this.resultAddress = this.fetch(convention.places[0], to.word);
    }
    this.receiveAll(parameters, fn.variadic);
  }

  /** Ends the block by returning the values described with `argument`. */
  leave(): void {
    const { to, arguments: values } = this;
    if (this.resultAddress !== NO_OPERAND) {
      this.eachInMemory(values.types, this.resultAddress, (index, address, flags) =>
        store(to, values.types.at(index), values.values.at(index), address, flags),
      );
    } else {
      this.convention.begin(to.subtarget.abi.results);
      for (let i = 0; i < values.length; i++)
        this.pass(values.types.at(i), values.values.at(i), values.flags.at(i));
    }
    this.transfer(Op.Return, NO_OPERAND);
  }

  private isDirect(callee: Operand): boolean {
    return isSymbol(callee) && this.to.literals.offsetOf(callee) === 0;
  }

  private wordsOf(type: Type): number {
    return this.to.partCount(asInteger(type));
  }

  private fitInRegisters(types: IntList<Type>): boolean {
    const { convention } = this;
    const { subtarget } = this.to;
    convention.begin(subtarget.abi.results);
    for (let i = 0; i < types.length; i++)
      convention.place(subtarget, types.at(i), this.wordsOf(types.at(i)), false);
    return convention.stackBytes === 0;
  }

  private temporary(size: number, alignment: number): Operand {
    const { to } = this;
    return to.literals.slot(to.fn.newSlot(size, Math.min(alignment, to.subtarget.abi.stackAlignment)));
  }

  /** The bytes that a scalar takes in memory, which is also its alignment up to the stack's. */
  private sizeOf(type: Type): number {
    return bytesOf(this.to.roundUp(asInteger(type)));
  }

  private resultArea(types: IntList<Type>): Operand {
    let size = 0;
    for (let i = 0; i < types.length; i++)
      size = alignUp(size, this.sizeOf(types.at(i))) + this.sizeOf(types.at(i));
    return this.temporary(size, Infinity);
  }

  private eachInMemory(
    types: IntList<Type>,
    base: Operand,
    visit: (index: number, address: Operand, flags: number) => void,
  ): void {
    for (let i = 0, at = 0; i < types.length; i++) {
      const size = this.sizeOf(types.at(i));
      at = alignUp(at, size);
      visit(i, this.to.offset(base, at), alignmentFlag(size));
      at += size;
    }
  }

  private passArguments(resultAddress: Operand): void {
    const { to, convention } = this;
    const { abi } = to.subtarget;
    const { types, values, flags } = this.arguments;
    convention.begin(abi.arguments);
    if (resultAddress !== NO_OPERAND) this.pass(to.word, resultAddress, Flag.None);
    for (let i = 0; i < types.length; i++) {
      const type = types.at(i);
      if (bitsOf(type) <= abi.indirectAbove) this.pass(type, values.at(i), flags.at(i));
      else {
        const copy = this.temporary(this.sizeOf(type), this.sizeOf(type));
        store(to, type, values.at(i), copy, alignmentFlag(this.sizeOf(type)));
        this.pass(to.word, copy, flags.at(i) & Flag.Anonymous);
      }
    }
    const { frame } = to.context;
    frame.outgoingBytes = Math.max(frame.outgoingBytes, alignUp(convention.stackBytes, abi.stackAlignment));
  }

  private pass(type: Type, value: Operand, flags: number): void {
    const { to, convention, parts } = this;
    const { word, subtarget } = to;
    convention.place(subtarget, type, this.wordsOf(type), (flags & Flag.Anonymous) !== 0);
    if (convention.asFloat) return this.hold(convention.places[0], type, value);
    const bits = asInteger(type);
    const container = to.container(bits);
    const extension =
      flags & Flag.SignExtend ? Extension.Sign : flags & Flag.ZeroExtend ? Extension.Zero : Extension.Any;
    parts.length = 0;
    to.split(
      container,
      to.extend(
        extension,
        container,
        bits,
        isFloat(type) ? to.convert(Op.Bitcast, bits, type, value) : value,
      ),
      parts,
    );
    for (let i = 0; i < parts.length; i++) {
      const place = convention.places[i];
      if (isRegister(place)) this.hold(place, word, parts[i]);
      else {
        const address = to.offset(registerOperand(subtarget.abi.stackPointer), payloadOf(place));
        store(to, word, parts[i], address, alignmentFlag(subtarget.wordBytes));
      }
    }
  }

  private hold(register: Operand, type: Type, value: Operand): void {
    this.pendingRegisters.push(register);
    this.pendingTypes.push(type);
    this.pendingValues.push(value);
  }

  /** Makes the held copies, then the instruction that reads their registers. */
  private transfer(op: Op, callee: Operand): void {
    const { to, pendingRegisters: registers } = this;
    for (let i = 0; i < registers.length; i++)
      to.define(Op.Copy, this.pendingTypes.at(i), registers.at(i), this.pendingValues.at(i));
    const first = callee === NO_OPERAND ? 0 : 1;
    const inst = to.add(op, to.word, 0, first + registers.length);
    if (callee !== NO_OPERAND) to.fn.setOperand(inst, 0, callee);
    for (let i = 0; i < registers.length; i++) to.fn.setOperand(inst, first + i, registers.at(i));
    registers.length = this.pendingTypes.length = this.pendingValues.length = 0;
  }

  /** Reads every register first, and only then puts values together, which may need instructions of its own. */
  private receiveAll(signature: Signature, variadic = false): void {
    const { to, convention, parts } = this;
    const { word, subtarget } = to;
    const { types, values, flags } = signature;
    parts.length = 0;
    for (let i = 0; i < signature.length; i++) {
      const type = bitsOf(types.at(i)) > subtarget.abi.indirectAbove ? word : types.at(i);
      convention.place(subtarget, type, this.wordsOf(type), false);
      values.items[i] = convention.asFloat ? ~parts.length : parts.length;
      for (const place of convention.places) parts.push(this.fetch(place, convention.asFloat ? type : word));
      if (type < word) this.notePromise(parts[parts.length - 1], type, flags.at(i));
    }
    if (variadic) this.saveAnonymous();
    for (let i = 0; i < signature.length; i++) values.items[i] = this.assemble(types.at(i), values.at(i));
  }

  /** `start` indexes `parts`; it is complemented for a value that came in a float register. */
  private assemble(type: Type, start: number): Operand {
    const { to, parts } = this;
    if (start < 0) return parts[~start];
    if (bitsOf(type) > to.subtarget.abi.indirectAbove)
      return load(to, type, parts[start], alignmentFlag(this.sizeOf(type)));
    const bits = to.join(asInteger(type), parts, start);
    return isFloat(type) ? to.convert(Op.Bitcast, type, asInteger(type), bits) : bits;
  }

  private fetch(place: Operand, type: Type): Operand {
    const { to } = this;
    if (isRegister(place)) return to.emit(Op.Copy, type, NO_TYPE, place);
    const { wordBytes } = to.subtarget;
    return load(
      to,
      type,
      to.literals.slot(to.fn.newFixedSlot(wordBytes, payloadOf(place))),
      alignmentFlag(wordBytes),
    );
  }

  /** Records that the other side of the call has extended a narrow value. */
  private notePromise(value: Operand, type: Type, flags: number): void {
    const { fn } = this.to;
    const copy = fn.definition(value);
    if (fn.opcode(copy) !== Op.Copy) return;
    fn.setSourceType(copy, type);
    fn.setFlags(copy, flags & (Flag.SignExtend | Flag.ZeroExtend));
  }

  /** Stores the unused argument registers just below the stack arguments, so that one pointer walks them all. */
  private saveAnonymous(): void {
    const { to, convention } = this;
    const { wordBytes, abi } = to.subtarget;
    const registers = convention.anonymousRegisters();
    const bytes = registers.length * wordBytes;
    this.variadicStart = to.literals.slot(
      to.fn.newFixedSlot(bytes, bytes > 0 ? -bytes : convention.stackBytes),
    );
    to.context.frame.variadicBytes = alignUp(bytes, abi.stackAlignment);
    const values = registers.map((register) => this.fetch(registerOperand(register), to.word));
    values.forEach((value, index) =>
      store(to, to.word, value, to.offset(this.variadicStart, index * wordBytes), alignmentFlag(wordBytes)),
    );
  }
}
