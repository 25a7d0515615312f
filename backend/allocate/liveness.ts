/**
 * Finds every use, every fixed register and each value's interval. A value is live on the paths from its
 * uses back to its one definition, so the work is proportional to the size of the result.
 */
import { filled, IntList, withRoom } from "../columns.ts";
import { blockOf, isRegister, isValue, NO_INST, registerOf, valueOf, valueOperand } from "../mir/operand.ts";
import type { Block, Inst, Register, Value } from "../mir/operand.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";
import { MANY_BLOCKS, STEPS_PER_BLOCK } from "./budget.ts";
import { NO_FILE } from "./files.ts";
import type { Allocation } from "./state.ts";
import { makeUse, NO_CELL, READS, useFrom, useTo, WRITES, WRITES_EARLY } from "./uses.ts";

/** Ends the exits of a phi, which needs an interval even if nothing uses it. */
const NO_EXIT = -2;

/** What an instruction weighs besides how often it runs: it also takes room, and a guessed frequency may be far off. */
const PRESENCE = 0.1;

export class Liveness {
  /** By instruction: how often the calls before it run, summed. */
  callsBefore = new Float64Array(0);
  /** For each value, linked cells of the blocks from which a phi takes it. */
  private firstExits = new Int32Array(0);
  private readonly exitBlocks = new IntList<Block>();
  private readonly nextExits = new IntList();
  /** By block: the last value found live in it, and where in it that value's range ends. */
  private visitors = new Int32Array(0);
  private rangeEnds = new Int32Array(0);
  private readonly ranks = new IntList();
  /** By file, while stepping backwards: the named units that are live, and that the instruction writes and reads. */
  private readonly live: number[] = [];
  private readonly written: number[] = [];
  private readonly read: number[] = [];
  private writesEarly = false;

  constructor(private readonly state: Allocation) {}

  compute(): void {
    const { fn, numbering, files } = this.state;
    this.firstExits = filled(this.firstExits, fn.valueCount, NO_CELL);
    this.exitBlocks.length = this.nextExits.length = 0;
    this.visitors = filled(this.visitors, fn.blockCount, -1);
    this.rangeEnds = withRoom(this.rangeEnds, fn.blockCount);
    this.callsBefore = filled(this.callsBefore, numbering.limit / 2 + 1, 0);
    for (let file = 0; file < files.count; file++) this.live[file] = this.written[file] = this.read[file] = 0;
    for (let i = fn.layout.length - 1; i >= 0; i--) this.scanBlock(fn.layout.at(i));
    for (let i = 0; i < numbering.limit / 2; i++) this.callsBefore[i + 1] += this.callsBefore[i];
    for (let value = 0; value < fn.valueCount; value++) {
      if (this.state.uses.firstCell(value) !== NO_CELL || this.firstExits[value] !== NO_CELL)
        this.buildInterval(value as Value);
    }
  }

  private scanBlock(block: Block): void {
    const { state } = this;
    const { fn, numbering } = state;
    const frequency = state.frequencies.ofBlock(block);
    let named = false;
    for (let position = numbering.end(block) - 2; position > numbering.start(block); position -= 2) {
      named = this.scanInstruction(numbering.instAt(position), position, frequency + PRESENCE) || named;
      if (named) named = this.fixRegisters(position);
    }
    if (named) this.fixRegisters(numbering.start(block));
    for (let file = 0; file < this.live.length; file++) this.live[file] = 0;
    for (let phi = fn.first(block); fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) {
      if (this.firstExits[valueOf(fn.operand(phi, 0))] === NO_CELL)
        this.firstExits[valueOf(fn.operand(phi, 0))] = NO_EXIT;
      for (let i = 1; i < fn.operandCount(phi); i += 2) {
        if (isValue(fn.operand(phi, i)))
          this.addExit(valueOf(fn.operand(phi, i)), blockOf(fn.operand(phi, i + 1)));
      }
    }
  }

  private addExit(value: Value, block: Block): void {
    this.nextExits.push(this.firstExits[value]);
    this.firstExits[value] = this.exitBlocks.length;
    this.exitBlocks.push(block);
  }

  /** Returns whether the instruction names a register. */
  private scanInstruction(inst: Inst, position: number, frequency: number): boolean {
    const { state, written, read } = this;
    const { fn, intervals, files } = state;
    const opcode = fn.opcode(inst);
    const info = opcode >= FIRST_TARGET_OPCODE ? state.context.subtarget.info(opcode) : undefined;
    const resultCount = fn.resultCount(inst);
    let named = false;
    for (let i = 0, count = fn.operandCount(inst); i < count; i++) {
      const operand = fn.operand(inst, i);
      if (isValue(operand)) {
        const touch =
          i >= resultCount ? READS : info !== undefined && info.operands[i].early ? WRITES_EARLY : WRITES;
        state.uses.prepend(valueOf(operand), makeUse(position, touch));
        intervals.weights[valueOf(operand)] += frequency;
        if (opcode === Op.Copy) state.noteHint(valueOf(operand), inst, frequency);
      } else if (isRegister(operand)) {
        named = this.name(i < resultCount ? written : read, registerOf(operand)) || named;
        this.writesEarly ||= i < resultCount && info !== undefined && info.operands[i].early;
      }
    }
    if (opcode === Op.Call) {
      for (let file = 0; file < files.count; file++) written[file] = ~files.preserved[file];
      this.callsBefore[position / 2 + 1] = frequency;
      return true;
    }
    if (info === undefined) return named;
    for (let i = 0; i < info.implicitReads.length; i++)
      named = this.name(read, info.implicitReads[i]) || named;
    // An expansion may overwrite its registers before it has read its inputs.
    for (let i = 0; i < info.implicitWrites.length; i++)
      this.writesEarly = this.name(written, info.implicitWrites[i]) || this.writesEarly;
    return named || this.writesEarly;
  }

  private name(masks: number[], register: Register): boolean {
    const { files } = this.state;
    const file = files.fileOfRegister[register];
    if (file === NO_FILE) return false;
    masks[file] |= files.maskOfRegister[register];
    return true;
  }

  /** Returns whether a named register is live before the instruction. */
  private fixRegisters(position: number): boolean {
    const { state, live, written, read } = this;
    let any = 0;
    for (let file = 0; file < state.files.count; file++) {
      state.occupancy.fix(file, position + 1, live[file] | written[file]);
      any |= live[file] = (live[file] & ~written[file]) | read[file];
      state.occupancy.fix(file, position, live[file] | (this.writesEarly ? written[file] : 0));
      state.untouched[file] &= ~written[file];
      written[file] = read[file] = 0;
    }
    this.writesEarly = false;
    return any !== 0;
  }

  private buildInterval(value: Value): void {
    const { fn, numbering, intervals, uses, graph, budget } = this.state;
    const { ranks } = this;
    const definition = fn.definition(valueOperand(value));
    if (definition === NO_INST) throw new Error(`value ${value} is used but never defined`);
    const home = fn.parent(definition);
    const start =
      fn.opcode(definition) === Op.Phi ? numbering.start(home) : useFrom(uses.useIn(uses.firstCell(value)));
    intervals.classes[value] = fn.classOf(value);
    ranks.clear();
    this.visitors[home] = value;
    this.rangeEnds[home] = start + 1;
    for (let cell = uses.firstCell(value); cell !== NO_CELL; cell = uses.nextCell(cell)) {
      const end = useTo(uses.useIn(cell));
      this.reach(value, numbering.blockAt(end - 1), end);
    }
    for (let cell = this.firstExits[value]; cell >= 0; cell = this.nextExits.at(cell)) {
      const block = this.exitBlocks.at(cell);
      this.reach(value, block, numbering.end(block));
    }
    for (let next = 0; next < ranks.length; next++) {
      const block = graph.order.at(ranks.at(next));
      if (budget.isSpent && ranks.length + graph.predecessorCount(block) > MANY_BLOCKS)
        return intervals.append(value, start, numbering.limit);
      if (block === 0)
        this.state.context.unsupported("a value is used that is not defined on every path to its use");
      for (let i = graph.predecessorCount(block) - 1; i >= 0; i--) {
        this.reach(value, graph.predecessor(block, i), numbering.end(graph.predecessor(block, i)));
      }
    }
    budget.spend(STEPS_PER_BLOCK * ranks.length);
    intervals.append(value, start, this.rangeEnds[home]);
    if (ranks.length > 1) this.sortRanks(value, graph.rank(home));
    for (let i = 0; i < ranks.length; i++) {
      const block = graph.order.at(ranks.at(i));
      intervals.append(value, numbering.start(block), this.rangeEnds[block]);
    }
  }

  /** The blocks follow the one that defines the value. Where they are many, they lie close, so a sweep finds them. */
  private sortRanks(value: Value, defining: number): void {
    const { ranks, visitors } = this;
    const { order } = this.state.graph;
    if (ranks.length < 16 || ranks.length * 32 < order.length - defining) return ranks.sort();
    for (let rank = defining + 1, found = 0; found < ranks.length; rank++)
      if (visitors[order.at(rank)] === value) ranks.items[found++] = rank;
  }

  /** Notes that the value is live in `block` up to `end`. */
  private reach(value: Value, block: Block, end: number): void {
    if (this.visitors[block] !== value) {
      this.visitors[block] = value;
      this.rangeEnds[block] = end;
      this.ranks.push(this.state.graph.rank(block));
    } else if (end > this.rangeEnds[block]) this.rangeEnds[block] = end;
  }
}
