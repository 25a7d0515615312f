/**
 * Enters the mode that each instruction needs, unless it holds already. Assumes that every instruction is selected,
 * and takes the last operand off those that name a mode. The mode at the start of each block is found by forward
 * data flow. A loop that ends each trip in the mode with which it starts has that set once, ahead of it.
 */
import { Analysis } from "../analysis/flow.ts";
import { blockOperandIndex, firstTerminator } from "../analysis/graph.ts";
import type { Context } from "../context.ts";
import { Cursor } from "../mir/cursor.ts";
import { ENTRY, NO_BLOCK, NO_INST, payloadOf, type Block, type Inst, type Operand } from "../mir/operand.ts";
import type { Pass } from "../pass.ts";
import { Trait, type Emitter } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE, type Opcode } from "../target/operations.ts";
import { NO_TYPE } from "../target/types.ts";

export const setModes: Pass = {
  name: "set-modes",
  description: "set state registers, such as the vector length, where an instruction needs them changed",
  level: "0",
  needs: Analysis.Loops,
  keeps: Analysis.Frequencies,
  after: ["expand"],
  before: ["settle-jumps"],
  create(context) {
    const setter = new ModeSetter(context);
    return () => void (context.frame.usesModes && setter.run());
  },
};

/** Besides a mode: the state may be anything; or it is left as it is, or is yet to be found. */
const UNKNOWN = -1;
const OPEN = -2;

class ModeSetter extends Cursor implements Emitter {
  private building = NO_INST;
  private position = 0;

  constructor(private readonly context: Context) {
    super(context.fn);
  }

  run(): void {
    const { fn } = this;
    const { flow } = this.context;
    const graph = flow.graph();
    const blocks = Array.from({ length: graph.order.length }, (_, index) => graph.order.at(index));
    const predecessorsOf = (block: Block): Block[] =>
      Array.from({ length: graph.predecessorCount(block) }, (_, index) => graph.predecessor(block, index));
    const leaves = new Int32Array(fn.blockCount).fill(OPEN);
    const loops = new Map<Block, { first: number; last: number }>();
    for (const block of blocks) {
      const header = flow.loops().loopOf(block);
      for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
        const mode = this.modeAfter(inst);
        if (mode === OPEN) continue;
        leaves[block] = mode;
        if (header !== NO_BLOCK) loops.set(header, { first: loops.get(header)?.first ?? mode, last: mode });
      }
    }
    const ahead = new Map<Block, number>();
    for (const [header, { first, last }] of loops) {
      const entries = predecessorsOf(header).filter((block) => graph.rank(block) < graph.rank(header));
      if (first === last && first !== UNKNOWN)
        for (const block of entries) ahead.set(block, (leaves[block] = first));
    }

    const exits = leaves.slice();
    const entryOf = (block: Block): number =>
      predecessorsOf(block).reduce((mode, from) => meet(mode, exits[from]), block === ENTRY ? UNKNOWN : OPEN);
    for (let changed = true; changed;) {
      changed = false;
      for (const block of blocks.filter((each) => leaves[each] === OPEN)) {
        changed ||= exits[block] !== entryOf(block);
        exits[block] = entryOf(block);
      }
    }
    for (let i = 0; i < fn.layout.length; i++)
      this.place(fn.layout.at(i), entryOf(fn.layout.at(i)), ahead.get(fn.layout.at(i)));
  }

  private place(block: Block, entry: number, exit: number | undefined): void {
    const { fn } = this;
    const end = exit === undefined ? NO_INST : firstTerminator(fn, block);
    let current = entry;
    const enter = (mode: number, before: Inst): void => {
      this.moveBefore(before);
      if (mode !== current) this.context.subtarget.target.modes.enter[(current = mode)](this);
    };
    for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
      if (inst === end) enter(exit as number, inst);
      const mode = this.modeAfter(inst);
      if (mode === UNKNOWN) current = UNKNOWN;
      if (mode < 0) continue;
      enter(mode, inst);
      fn.resizeOperands(inst, fn.operandCount(inst) - 1);
    }
  }

  /** The mode that an instruction needs; `UNKNOWN` if it may change the state; or `OPEN`. */
  private modeAfter(inst: Inst): number {
    const { fn } = this;
    const { subtarget } = this.context;
    const opcode = fn.opcode(inst);
    if (opcode < FIRST_TARGET_OPCODE) return OPEN;
    if (subtarget.isAssembly(opcode)) return UNKNOWN;
    const { operands, traits, implicitWrites } = subtarget.info(opcode);
    const own = operands.reduce((count, { tiedTo }) => count + Number(tiedTo >= 0), operands.length);
    if (fn.operandCount(inst) > own) return payloadOf(fn.operand(inst, own));
    const calls = (traits & Trait.Branches) !== 0 && blockOperandIndex(fn, inst) < 0;
    return calls || implicitWrites.some((register) => subtarget.target.modes.state.includes(register))
      ? UNKNOWN
      : OPEN;
  }

  start(opcode: Opcode, operandCount: number): Emitter {
    this.building = this.add(opcode, NO_TYPE, this.context.subtarget.info(opcode).resultCount, operandCount);
    this.position = 0;
    return this;
  }

  operand(operand: Operand): Emitter {
    this.fn.setOperand(this.building, this.position++, operand);
    return this;
  }

  end(): Inst {
    return this.building;
  }
}

function meet(a: number, b: number): number {
  return a === OPEN || a === b ? b : b === OPEN ? a : UNKNOWN;
}
