/**
 * Machine IR: one function of generic and target instructions, in typed-array columns. One object is
 * cleared and reused for every function of a module.
 *
 * Blocks hold doubly linked instructions. Block 0 is the entry and has no predecessor. Until blocks are
 * placed, every block ends in an instruction that does not fall through. Until registers are allocated,
 * each value has one definition, which dominates its uses.
 */
import { IntList, withRoom } from "../columns.ts";
import type { SymbolId } from "../object/symbols.ts";
import type { Opcode } from "../target/operations.ts";
import { NO_TYPE, type Type } from "../target/types.ts";
import { Literals } from "./literals.ts";
import { isValue, NO_INST, valueOf, valueOperand } from "./operand.ts";
import type { Block, Inst, Operand, Slot, Value } from "./operand.ts";

export interface StackSlot {
  readonly size: number;
  readonly alignment: number;
  /** Whether the calling convention fixed its place, `offset` bytes above the stack pointer at entry. */
  readonly fixed: boolean;
  offset: number;
}

export interface InlineAssembly {
  readonly template: string;
  readonly constraints: string;
}

export const NO_CLASS = -1;
export const NO_LABEL = -1 as SymbolId;

export class MachineFunction {
  symbol = NO_LABEL;
  variadic = false;
  /** The types of the scalars that it returns. */
  returnTypes: Type[] = [];
  /** Whether it calls something like `setjmp`, after which a dead stack slot may be read again. */
  callsReturnTwice = false;

  readonly literals = new Literals();
  readonly slots: StackSlot[] = [];
  readonly assemblies: InlineAssembly[] = [];
  /** The live blocks, in the order of the code. */
  readonly layout = new IntList<Block>();
  /** The source offset that new instructions record, for diagnostics. */
  currentOrigin = 0;

  instCount = 0;
  private opcodes = new Uint16Array(0);
  private types = new Uint16Array(0);
  private sourceTypes = new Uint16Array(0);
  private flagWords = new Int32Array(0);
  private origins = new Int32Array(0);
  private parents = new Int32Array(0);
  private previousInsts = new Int32Array(0);
  private nextInsts = new Int32Array(0);
  private operandStarts = new Int32Array(0);
  private operandCounts = new Int32Array(0);
  private resultCounts = new Uint8Array(0);
  private pool = new Int32Array(0);
  private poolLength = 0;

  valueCount = 0;
  private definitions = new Int32Array(0);
  private classes = new Int32Array(0);
  private storedTypes = new Uint16Array(0);

  blockCount = 0;
  private firstInsts = new Int32Array(0);
  private lastInsts = new Int32Array(0);
  private labels = new Int32Array(0);

  clear(symbol: SymbolId): void {
    this.symbol = symbol;
    this.variadic = this.callsReturnTwice = false;
    this.returnTypes = [];
    this.assemblies.length = 0;
    this.clearCode();
  }

  /** Keeps what the function's LLVM IR has said of it as a whole. */
  clearCode(): void {
    this.literals.clear();
    this.layout.clear();
    this.slots.length = 0;
    this.instCount = this.poolLength = this.valueCount = this.blockCount = 0;
  }

  // Values

  newValue(): Operand {
    const value = this.valueCount++ as Value;
    if (value === this.definitions.length) {
      this.definitions = withRoom(this.definitions, value + 1);
      this.classes = withRoom(this.classes, value + 1);
      this.storedTypes = withRoom(this.storedTypes, value + 1);
    }
    this.definitions[value] = NO_INST;
    this.classes[value] = NO_CLASS;
    return valueOperand(value);
  }

  /** The instruction that defines `operand`, or `NO_INST` if it is not a value. */
  definition(operand: Operand): Inst {
    return isValue(operand) ? (this.definitions[valueOf(operand)] as Inst) : NO_INST;
  }

  classOf(value: Value): number {
    return this.classes[value];
  }

  /** The type at which a value with a class is copied and spilled. */
  storedType(value: Value): Type {
    return this.storedTypes[value] as Type;
  }

  setClass(value: Value, registerClass: number, storedType: Type): void {
    this.classes[value] = registerClass;
    this.storedTypes[value] = storedType;
  }

  newSlot(size: number, alignment: number): Slot {
    return (this.slots.push({ size, alignment, fixed: false, offset: 0 }) - 1) as Slot;
  }

  newFixedSlot(size: number, offset: number): Slot {
    return (this.slots.push({ size, alignment: 1, fixed: true, offset }) - 1) as Slot;
  }

  // Blocks

  /** An empty block, not yet in the layout. */
  newBlock(): Block {
    const block = this.blockCount++;
    if (block === this.firstInsts.length) {
      this.firstInsts = withRoom(this.firstInsts, block + 1);
      this.lastInsts = withRoom(this.lastInsts, block + 1);
      this.labels = withRoom(this.labels, block + 1);
    }
    this.firstInsts[block] = this.lastInsts[block] = NO_INST;
    this.labels[block] = NO_LABEL;
    return block as Block;
  }

  first(block: Block): Inst {
    return this.firstInsts[block] as Inst;
  }

  last(block: Block): Inst {
    return this.lastInsts[block] as Inst;
  }

  /** The symbol through which data refers to the block, or `NO_LABEL`. */
  label(block: Block): SymbolId {
    return this.labels[block] as SymbolId;
  }

  setLabel(block: Block, label: SymbolId): void {
    this.labels[block] = label;
  }

  /** Empties a block and returns its first instruction, from which `next` still leads through the rest. */
  detach(block: Block): Inst {
    const first = this.first(block);
    this.firstInsts[block] = this.lastInsts[block] = NO_INST;
    return first;
  }

  // Instructions

  /** An instruction in no block. The caller sets all `operandCount` operands, of which results come first. */
  create(opcode: Opcode, type: Type, resultCount: number, operandCount: number): Inst {
    const inst = this.instCount++ as Inst;
    if (inst === this.opcodes.length) this.growInsts();
    this.opcodes[inst] = opcode;
    this.types[inst] = type;
    this.sourceTypes[inst] = NO_TYPE;
    this.flagWords[inst] = 0;
    this.origins[inst] = this.currentOrigin;
    this.resultCounts[inst] = resultCount;
    this.reserveOperands(inst, operandCount);
    return inst;
  }

  opcode(inst: Inst): Opcode {
    return this.opcodes[inst];
  }

  setOpcode(inst: Inst, opcode: Opcode): void {
    this.opcodes[inst] = opcode;
  }

  type(inst: Inst): Type {
    return this.types[inst] as Type;
  }

  setType(inst: Inst, type: Type): void {
    this.types[inst] = type;
  }

  sourceType(inst: Inst): Type {
    return this.sourceTypes[inst] as Type;
  }

  setSourceType(inst: Inst, type: Type): void {
    this.sourceTypes[inst] = type;
  }

  flags(inst: Inst): number {
    return this.flagWords[inst];
  }

  setFlags(inst: Inst, flags: number): void {
    this.flagWords[inst] = flags;
  }

  origin(inst: Inst): number {
    return this.origins[inst];
  }

  parent(inst: Inst): Block {
    return this.parents[inst] as Block;
  }

  next(inst: Inst): Inst {
    return this.nextInsts[inst] as Inst;
  }

  previous(inst: Inst): Inst {
    return this.previousInsts[inst] as Inst;
  }

  resultCount(inst: Inst): number {
    return this.resultCounts[inst];
  }

  operandCount(inst: Inst): number {
    return this.operandCounts[inst];
  }

  operand(inst: Inst, index: number): Operand {
    return this.pool[this.operandStarts[inst] + index] as Operand;
  }

  setOperand(inst: Inst, index: number, operand: Operand): void {
    this.pool[this.operandStarts[inst] + index] = operand;
  }

  /** Sets a result operand, and records `inst` as its definition. */
  setResult(inst: Inst, index: number, operand: Operand): void {
    this.pool[this.operandStarts[inst] + index] = operand;
    if (isValue(operand)) this.definitions[valueOf(operand)] = inst;
  }

  /** Changes the number of operands, keeping those that fit. */
  resizeOperands(inst: Inst, count: number): void {
    const start = this.operandStarts[inst];
    const oldCount = this.operandCounts[inst];
    if (count <= oldCount) {
      this.operandCounts[inst] = count;
      return;
    }
    this.reserveOperands(inst, count);
    for (let i = 0; i < oldCount; i++) this.pool[this.operandStarts[inst] + i] = this.pool[start + i];
  }

  append(block: Block, inst: Inst): void {
    this.insert(block, NO_INST, inst);
  }

  /** Puts `inst` in `block` ahead of `before`, or at the end if that is `NO_INST`. */
  insert(block: Block, before: Inst, inst: Inst): void {
    const previous = before === NO_INST ? this.lastInsts[block] : this.previousInsts[before];
    this.parents[inst] = block;
    this.previousInsts[inst] = previous;
    this.nextInsts[inst] = before;
    if (previous === NO_INST) this.firstInsts[block] = inst;
    else this.nextInsts[previous] = inst;
    if (before === NO_INST) this.lastInsts[block] = inst;
    else this.previousInsts[before] = inst;
  }

  /** Unlinks `inst`. Its own `next` and `previous` stay readable, so a loop can step past it. */
  remove(inst: Inst): void {
    const previous = this.previousInsts[inst];
    const next = this.nextInsts[inst];
    if (previous === NO_INST) this.firstInsts[this.parents[inst]] = next;
    else this.nextInsts[previous] = next;
    if (next === NO_INST) this.lastInsts[this.parents[inst]] = previous;
    else this.previousInsts[next] = previous;
  }

  private reserveOperands(inst: Inst, count: number): void {
    this.operandStarts[inst] = this.poolLength;
    this.operandCounts[inst] = count;
    this.poolLength += count;
    if (this.poolLength > this.pool.length) this.pool = withRoom(this.pool, this.poolLength);
  }

  private growInsts(): void {
    const length = this.instCount;
    this.opcodes = withRoom(this.opcodes, length);
    this.types = withRoom(this.types, length);
    this.sourceTypes = withRoom(this.sourceTypes, length);
    this.flagWords = withRoom(this.flagWords, length);
    this.origins = withRoom(this.origins, length);
    this.parents = withRoom(this.parents, length);
    this.previousInsts = withRoom(this.previousInsts, length);
    this.nextInsts = withRoom(this.nextInsts, length);
    this.operandStarts = withRoom(this.operandStarts, length);
    this.operandCounts = withRoom(this.operandCounts, length);
    this.resultCounts = withRoom(this.resultCounts, length);
  }
}
