/** The control-flow graph of the blocks that the entry reaches. It is a snapshot: compute it again after a change. */
import { filled, IntList, withRoom } from "../columns.ts";
import { Flag } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import { ENTRY, blockOf, blockOperand, isBlock, NO_INST, type Block, type Inst } from "../mir/operand.ts";
import { FIRST_TARGET_OPCODE, isComparingBranch, Op } from "../target/operations.ts";

/** Edges are numbered so that those out of one block are consecutive. Two blocks share at most one. */
export type Edge = number;

export const UNREACHED = -1;

export class Graph {
  /** In reverse postorder. */
  readonly order = new IntList<Block>();
  /** In the order in which a depth-first search first met them. */
  readonly preorder = new IntList<Block>();
  private searchParents = new Int32Array(0);
  private ranks = new Int32Array(0);
  private outStarts = new Int32Array(0);
  private outEnds = new Int32Array(0);
  private inStarts = new Int32Array(0);
  private inEnds = new Int32Array(0);
  private inEdges = new Int32Array(0);
  private lastSource = new Int32Array(0);
  private cursors = new Int32Array(0);
  private readonly sources = new IntList<Block>();
  private readonly targets = new IntList<Block>();
  private readonly stack = new IntList<Block>();

  get edgeCount(): number {
    return this.targets.length;
  }

  /** A block's position in `order`, or `UNREACHED`. */
  rank(block: Block): number {
    return this.ranks[block];
  }

  /** The block from which the search first met this one; the entry is its own. */
  searchParent(block: Block): Block {
    return this.searchParents[block] as Block;
  }

  source(edge: Edge): Block {
    return this.sources.at(edge);
  }

  target(edge: Edge): Block {
    return this.targets.at(edge);
  }

  firstOut(block: Block): Edge {
    return this.outStarts[block];
  }

  endOut(block: Block): Edge {
    return this.outEnds[block];
  }

  successorCount(block: Block): number {
    return this.outEnds[block] - this.outStarts[block];
  }

  predecessorCount(block: Block): number {
    return this.inEnds[block] - this.inStarts[block];
  }

  edgeInto(block: Block, index: number): Edge {
    return this.inEdges[this.inStarts[block] + index];
  }

  predecessor(block: Block, index: number): Block {
    return this.source(this.edgeInto(block, index));
  }

  hasCycle(): boolean {
    for (let edge = 0; edge < this.edgeCount; edge++) {
      if (this.rank(this.target(edge)) <= this.rank(this.source(edge))) return true;
    }
    return false;
  }

  compute(fn: MachineFunction): void {
    const count = fn.blockCount;
    this.ranks = filled(this.ranks, count, UNREACHED);
    this.lastSource = filled(this.lastSource, count, -1);
    this.inEnds = filled(this.inEnds, count, 0);
    this.inStarts = withRoom(this.inStarts, count);
    this.outStarts = withRoom(this.outStarts, count);
    this.outEnds = withRoom(this.outEnds, count);
    this.cursors = withRoom(this.cursors, count);
    this.searchParents = withRoom(this.searchParents, count);
    this.preorder.clear();
    this.sources.clear();
    this.targets.clear();
    this.search(fn);
    this.indexPredecessors();
  }

  /** Makes the function's layout this graph's order, which drops unreachable blocks. */
  applyOrder(fn: MachineFunction): void {
    fn.layout.clear();
    for (let i = 0; i < this.order.length; i++) fn.layout.push(this.order.at(i));
  }

  private search(fn: MachineFunction): void {
    const { stack, order, ranks, cursors } = this;
    order.clear();
    this.enter(fn, ENTRY);
    while (stack.length > 0) {
      const block = stack.at(stack.length - 1);
      // Taking edges last to first leaves a block's first successor next in reverse postorder.
      if (cursors[block] === this.outStarts[block]) order.push(stack.pop());
      else {
        const next = this.target(--cursors[block]);
        if (ranks[next] === UNREACHED) this.enter(fn, next);
      }
    }
    order.reverse();
    for (let i = 0; i < order.length; i++) ranks[order.at(i)] = i;
  }

  private enter(fn: MachineFunction, block: Block): void {
    this.ranks[block] = 0;
    this.searchParents[block] = this.stack.length === 0 ? block : this.stack.at(this.stack.length - 1);
    this.preorder.push(block);
    this.outStarts[block] = this.targets.length;
    const branch = conditionalBranch(fn, block);
    if (branch !== NO_INST) this.addEdges(fn, block, branch);
    this.addEdges(fn, block, fn.last(block));
    this.cursors[block] = this.outEnds[block] = this.targets.length;
    this.stack.push(block);
  }

  private addEdges(fn: MachineFunction, block: Block, inst: Inst): void {
    for (let i = 0, count = fn.operandCount(inst); i < count; i++) {
      const operand = fn.operand(inst, i);
      if (!isBlock(operand) || this.lastSource[blockOf(operand)] === block) continue;
      this.lastSource[blockOf(operand)] = block;
      this.inEnds[blockOf(operand)]++;
      this.sources.push(block);
      this.targets.push(blockOf(operand));
    }
  }

  private indexPredecessors(): void {
    let start = 0;
    for (let i = 0; i < this.order.length; i++) {
      const block = this.order.at(i);
      const count = this.inEnds[block];
      this.inStarts[block] = this.inEnds[block] = start;
      start += count;
    }
    this.inEdges = withRoom(this.inEdges, start);
    for (let edge = 0; edge < this.edgeCount; edge++) this.inEdges[this.inEnds[this.target(edge)]++] = edge;
  }
}

/** The conditional branch before the jump that ends `block`, or `NO_INST`. Its edge is the block's first. */
export function conditionalBranch(fn: MachineFunction, block: Block): Inst {
  const last = fn.last(block);
  const inst = fn.opcode(last) === Op.Jump ? fn.previous(last) : NO_INST;
  if (inst === NO_INST) return NO_INST;
  const opcode = fn.opcode(inst);
  if (opcode < FIRST_TARGET_OPCODE)
    return opcode === Op.BranchIf || isComparingBranch(opcode) ? inst : NO_INST;
  return blockOperandIndex(fn, inst) < 0 ? NO_INST : inst;
}

/** The position of an instruction's last block operand, or -1. */
export function blockOperandIndex(fn: MachineFunction, inst: Inst): number {
  let index = fn.operandCount(inst) - 1;
  while (index >= 0 && !isBlock(fn.operand(inst, index))) index--;
  return index;
}

/** The first of the instructions that end `block`. */
export function firstTerminator(fn: MachineFunction, block: Block): Inst {
  let first = conditionalBranch(fn, block);
  if (first === NO_INST) return fn.last(block);
  while ((fn.flags(first) & Flag.Glued) !== 0 && fn.previous(first) !== NO_INST) first = fn.previous(first);
  return first;
}

/** Edges that are to lead elsewhere. A block may have any number, so all of them are changed in one sweep. */
export class Detours {
  private readonly bySource = new Map<Block, Map<Block, Block>>();

  constructor(private readonly fn: MachineFunction) {}

  /** Notes that the edge from `block` to `target` is to lead to `replacement`. */
  add(block: Block, target: Block, replacement: Block): void {
    this.bySource.set(block, (this.bySource.get(block) ?? new Map()).set(target, replacement));
  }

  apply(): void {
    const { fn } = this;
    this.bySource.forEach((replacements, block) => {
      for (let inst = firstTerminator(fn, block); inst !== NO_INST; inst = fn.next(inst)) {
        for (let i = 0; i < fn.operandCount(inst); i++) {
          const replacement = isBlock(fn.operand(inst, i))
            ? replacements.get(blockOf(fn.operand(inst, i)))
            : undefined;
          if (replacement !== undefined) fn.setOperand(inst, i, blockOperand(replacement));
        }
      }
    });
    this.bySource.clear();
  }
}

/** Makes one edge lead to `replacement`. */
export function retarget(fn: MachineFunction, block: Block, target: Block, replacement: Block): void {
  const detours = new Detours(fn);
  detours.add(block, target, replacement);
  detours.apply();
}
