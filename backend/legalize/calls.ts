/**
 * Lowers calls, parameters and returns to copies of physical registers and accesses to the stack. A caller
 * describes a call with `begin`, `argument` and `result`, and then makes it.
 */
import { IntList } from "../columns.ts";
import { alignmentFlag, alignmentOf, Flag } from "../mir/flags.ts";
import {
  isRegister,
  isSymbol,
  NO_OPERAND,
  NO_REGISTER,
  type Operand,
  payloadOf,
  registerOperand,
  small,
  ZERO,
} from "../mir/operand.ts";
import { Extension, type Action } from "../target/legalization.ts";
import { isComparison, isConversion, Op } from "../target/operations.ts";
import { asInteger, bitsOf, bytesOf, isFloat, isInteger, NO_TYPE, type Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { alignUp, Convention } from "./convention.ts";
import { copyWithoutCall, load, moveBlock, store } from "./memory.ts";
import { putAway, takeThroughMemory } from "./resting.ts";
import { VariableArguments } from "./variadic.ts";

/** Scalars that cross a call in one direction. */
class Signature {
  readonly types = new IntList<Type>();
  readonly flags = new IntList();
  readonly values = new IntList<Operand>();
  /** The size of a block that lies on the stack, or -1. Its value is its address, and its flags have its alignment. */
  readonly blockSizes = new IntList();

  get length(): number {
    return this.types.length;
  }

  add(type: Type, value: Operand, flags: number, blockSize: number): void {
    this.blockSizes.push(blockSize);
    this.types.push(type);
    this.values.push(value);
    this.flags.push(flags);
  }

  clear(): void {
    this.types.length = this.values.length = this.flags.length = this.blockSizes.length = 0;
  }
}

export class Calls {
  readonly arguments = new Signature();
  /** After a call, or after `enter`, `values` holds what arrived. */
  readonly results = new Signature();
  readonly variadic: VariableArguments;
  /** Whether the callee takes variable arguments. */
  private callsVariadic = false;
  /** What the current function returns although its type says nothing: the address of its result. */
  private returnedAddress = NO_OPERAND;
  /** Where the current function puts results that do not fit in registers. */
  private resultAddress = NO_OPERAND;
  private readonly convention = new Convention();
  private readonly parts = new IntList<Operand>();
  /** Copies into registers, held back until nothing else can disturb them. */
  private readonly pendingRegisters = new IntList<Operand>();
  private readonly pendingValues = new IntList<Operand>();
  private readonly pendingTypes = new IntList<Type>();

  constructor(private readonly to: Builder) {
    this.variadic = new VariableArguments(to);
  }

  begin(callsVariadic = false): void {
    this.callsVariadic = callsVariadic;
    this.arguments.clear();
    this.results.clear();
  }

  argument(type: Type, value: Operand, flags: number = Flag.None, blockSize = -1): void {
    this.arguments.add(type, value, flags, blockSize);
  }

  /** An argument to the runtime, extended as C would. */
  integerArgument(type: Type, value: Operand, signed: boolean): void {
    const sign = signed || this.to.subtarget.abi.alwaysSigned.includes(type);
    this.argument(type, value, isFloat(type) ? Flag.None : sign ? Flag.SignExtend : Flag.ZeroExtend);
  }

  result(type: Type, flags: number = Flag.None, blockSize = -1): void {
    this.results.add(type, NO_OPERAND, flags, blockSize);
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
    const { wordBytes } = to.subtarget;
    const copy = this.temporary(alignUp(size, wordBytes), Math.max(alignment, wordBytes));
    const flags = alignmentFlag(Math.min(alignment, to.subtarget.abi.stackAlignment));
    moveBlock(to, Op.MemCopy, copy, address, to.integer(to.word, size), flags);
    return copy;
  }

  call(callee: Operand): void {
    const { to, results } = this;
    const returned = this.fitInRegisters(results.types) ? NO_OPERAND : this.resultArea(results.types);
    this.passArguments(returned);
    to.context.frame.makesCalls = true;
    const via = this.isDirect(callee) ? NO_REGISTER : to.subtarget.abi.callee;
    if (via !== NO_REGISTER) to.define(Op.Copy, to.word, registerOperand(via), callee);
    this.transfer(Op.Call, via === NO_REGISTER ? callee : registerOperand(via));
    if (returned !== NO_OPERAND) {
      // Loading a byte may itself be a call, which would overwrite `results`.
      const loads: (() => Operand)[] = [];
      this.eachInMemory(results.types, returned, (index, address, flags) => {
        const type = results.types.at(index);
        loads.push(() => load(to, type, address, flags));
      });
      const values = loads.map((make) => make());
      results.values.clear();
      for (const value of values) results.values.push(value);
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
    if (this.returnedAddress !== NO_OPERAND) return false;
    this.beginArguments(this.callsVariadic);
    for (let i = 0; i < this.arguments.length; i++) {
      const type = this.arguments.types.at(i);
      if (bitsOf(type) > abi.indirectAbove || this.arguments.blockSizes.at(i) >= 0) return false;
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
    for (let i = 0; i < fn.returnTypes.length; i++) returnTypes.push(fn.returnTypes[i]);
    const returnsInMemory = !this.fitInRegisters(returnTypes);
    this.beginArguments(fn.variadic);
    this.resultAddress = NO_OPERAND;
    if (returnsInMemory) {
      convention.place(subtarget, to.word, 1, false);
      this.resultAddress = this.fetch(convention.places.at(0), to.word);
    }
    this.receiveAll(parameters, fn.variadic);
    const takesAddress = parameters.length > 0 && (parameters.flags.at(0) & Flag.StructReturn) !== 0;
    const address = takesAddress ? parameters.values.at(0) : this.resultAddress;
    this.returnedAddress = subtarget.abi.returnsAddress ? address : NO_OPERAND;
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
    if (this.returnedAddress !== NO_OPERAND && this.pendingRegisters.length === 0) {
      this.convention.begin(to.subtarget.abi.results);
      this.pass(to.word, this.returnedAddress, Flag.None);
    }
    this.transfer(Op.Return, NO_OPERAND);
  }

  private beginArguments(variadic: boolean): void {
    const { abi } = this.to.subtarget;
    this.convention.begin(variadic && abi.variadic === "stack" ? [] : abi.arguments, variadic);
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
    const { types, values, flags, blockSizes } = this.arguments;
    this.beginArguments(this.callsVariadic);
    if (resultAddress !== NO_OPERAND) this.pass(to.word, resultAddress, Flag.None);
    for (let i = 0; i < types.length; i++) {
      const type = types.at(i);
      if (blockSizes.at(i) >= 0) {
        const offset = convention.placeBlock(to.subtarget, blockSizes.at(i), alignmentOf(flags.at(i)));
        const address = to.offset(
          to.emit(Op.Copy, to.word, NO_TYPE, registerOperand(abi.stackPointer)),
          offset,
        );
        copyWithoutCall(
          to,
          address,
          values.at(i),
          blockSizes.at(i),
          alignmentFlag(Math.min(alignmentOf(flags.at(i)), abi.stackAlignment)),
        );
      } else if (bitsOf(type) <= abi.indirectAbove) this.pass(type, values.at(i), flags.at(i));
      else {
        const copy = this.temporary(this.sizeOf(type), this.sizeOf(type));
        store(to, type, values.at(i), copy, alignmentFlag(this.sizeOf(type)));
        this.pass(to.word, copy, flags.at(i) & Flag.Anonymous);
      }
    }
    if (this.callsVariadic) {
      const floats = abi.arguments.reduce(
        (sum, rule, index) => sum + (rule.types.length > 0 ? convention.takenOf(index) : 0),
        0,
      );
      if (abi.floatCount !== NO_REGISTER) this.hold(registerOperand(abi.floatCount), to.word, small(floats));
      if (abi.floatSignals.length > 0) to.add(abi.floatSignals[Math.sign(floats)], NO_TYPE, 0, 0);
    }
    const { frame } = to.context;
    frame.outgoingBytes = Math.max(
      frame.outgoingBytes,
      alignUp(abi.linkageBytes + convention.stackBytes, abi.stackAlignment),
    );
  }

  private pass(type: Type, value: Operand, flags: number): void {
    const { to, convention, parts } = this;
    const { word, subtarget } = to;
    convention.place(subtarget, type, this.wordsOf(type), (flags & Flag.Anonymous) !== 0);
    if (convention.asFloat)
      return this.hold(
        convention.places.at(0),
        type,
        subtarget.restsInMemory(type) ? putAway(to, type, value) : value,
      );
    const gap = this.gapBelow(type, flags);
    if (gap > 0) {
      value = to.binary(Op.Shl, word, value, small(gap));
      type = word;
    }
    const bits = asInteger(type);
    const container = to.container(bits);
    const extension =
      flags & Flag.SignExtend ? Extension.Sign : flags & Flag.ZeroExtend ? Extension.Zero : Extension.Any;
    parts.clear();
    to.split(
      container,
      to.extend(
        extension,
        container,
        bits,
        isInteger(type) ? value : to.convert(Op.Bitcast, bits, type, value),
      ),
      parts,
    );
    for (let i = 0; i < parts.length; i++) {
      const place = convention.places.at(i);
      if (isRegister(place)) this.hold(place, word, parts.at(i));
      else {
        const address = to.offset(registerOperand(subtarget.abi.stackPointer), payloadOf(place));
        store(to, word, parts.at(i), address, alignmentFlag(subtarget.wordBytes));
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
    let top = NO_OPERAND;
    for (let i = 0; i < registers.length; i++) {
      const type = this.pendingTypes.at(i);
      if (!to.subtarget.restsInMemory(type))
        to.define(Op.Copy, type, registers.at(i), this.pendingValues.at(i));
      else if (top === NO_OPERAND) top = registers.at(i);
    }
    // Registers whose values rest in memory are a stack, which is filled through its first.
    for (let i = registers.length - 1; top !== NO_OPERAND && i >= 0; i--) {
      if (!to.subtarget.restsInMemory(this.pendingTypes.at(i))) continue;
      to.fn.setFlags(
        to.define(Op.Load, this.pendingTypes.at(i), top, this.pendingValues.at(i)),
        Flag.Volatile,
      );
      registers.items[i] = top;
    }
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
    const { types, values, flags, blockSizes } = signature;
    parts.clear();
    let top = NO_OPERAND;
    for (let i = 0; i < signature.length; i++) {
      if (blockSizes.at(i) >= 0) {
        const offset = convention.placeBlock(subtarget, blockSizes.at(i), alignmentOf(flags.at(i)));
        values.items[i] = ~parts.length;
        parts.push(to.literals.slot(to.fn.newFixedSlot(blockSizes.at(i), offset)));
        continue;
      }
      const type = bitsOf(types.at(i)) > subtarget.abi.indirectAbove ? word : types.at(i);
      convention.place(subtarget, type, this.wordsOf(type), false);
      values.items[i] = convention.asFloat ? ~parts.length : parts.length;
      if (convention.asFloat && subtarget.restsInMemory(type)) {
        top = top === NO_OPERAND ? convention.places.at(0) : top;
        parts.push(takeThroughMemory(to, type, top));
      } else
        for (let part = 0; part < convention.places.length; part++)
          parts.push(this.fetch(convention.places.at(part), convention.asFloat ? type : word));
      if (type < word) this.notePromise(parts.at(parts.length - 1), type, flags.at(i));
    }
    if (variadic) this.variadic.save(convention);
    for (let i = 0; i < signature.length; i++) {
      const gap = this.gapBelow(types.at(i), flags.at(i));
      const value = this.assemble(types.at(i), values.at(i));
      values.items[i] = gap > 0 ? to.binary(Op.LShr, word, value, small(gap)) : value;
    }
  }

  /** The bits that lie unused below a value in its word. */
  private gapBelow(type: Type, flags: number): number {
    const { subtarget, context, word } = this.to;
    if ((flags & Flag.Piece) === 0) return 0;
    if (!subtarget.abi.piecesHigh)
      context.unsupported("the attribute 'inreg' is not supported under this ABI");
    return isInteger(type) && type < word ? word - type : 0;
  }

  /** `start` indexes `parts`; it is complemented for a value that is whole already. */
  private assemble(type: Type, start: number): Operand {
    const { to, parts } = this;
    if (start < 0) return parts.at(~start);
    if (bitsOf(type) > to.subtarget.abi.indirectAbove)
      return load(to, type, parts.at(start), alignmentFlag(this.sizeOf(type)));
    const bits = to.join(asInteger(type), parts, start);
    return isInteger(type) ? bits : to.convert(Op.Bitcast, type, asInteger(type), bits);
  }

  private fetch(place: Operand, type: Type): Operand {
    const { to } = this;
    if (isRegister(place)) return to.emit(Op.Copy, type, NO_TYPE, place);
    const { wordBytes } = to.subtarget;
    return load(
      to,
      type,
      to.literals.slot(to.fn.newFixedSlot(wordBytes, payloadOf(place))),
      alignmentFlag(wordBytes) | Flag.Exact,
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
}
