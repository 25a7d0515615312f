/** The edges and phis of the function being read, kept so that they can be matched when it ends. */
import { filled, IntList, withRoom } from "../columns.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  blockOf,
  blockOperand,
  isSymbol,
  isValue,
  NO_BLOCK,
  NO_INST,
  type Block,
  type Inst,
} from "../mir/operand.ts";
import type { Scanner } from "./scanner.ts";

const NO_EDGE = -1;

export class ControlFlow {
  /** The block that the IR calls the current one. An instruction that becomes a loop adds blocks to it. */
  current = NO_BLOCK;
  /** Whether the current block holds only phis so far. */
  atBlockStart = true;
  lastParameter = NO_INST;
  readonly phis = new IntList<Inst>();
  /** For each edge: the IR's source block, the block that ends it, and the target. */
  private readonly edges = new IntList<Block>();
  private firstEdges = new Int32Array(0);
  private nextEdges = new Int32Array(0);
  /** For the predecessors of one block: which block that is, and the block that ends each. */
  private successors = new Int32Array(0);
  private exits = new Int32Array(0);
  /** The phi that last named each block. */
  private namedBy = new Int32Array(0);
  /** The input that it gave for the block. */
  private inputs = new Int32Array(0);

  clear(): void {
    this.phis.clear();
    this.edges.clear();
    this.lastParameter = NO_INST;
  }

  addEdge(from: Block, to: Block): void {
    this.edges.push(this.current);
    this.edges.push(from);
    this.edges.push(to);
  }

  /** Leaves each phi with one entry for each predecessor of its block, or fails. */
  matchPhis(fn: MachineFunction, scanner: Scanner): void {
    const { phis, edges } = this;
    if (phis.length === 0) return;
    const firstEdges = (this.firstEdges = filled(this.firstEdges, fn.blockCount, NO_EDGE));
    const nextEdges = (this.nextEdges = filled(this.nextEdges, edges.length, NO_EDGE));
    this.successors = filled(this.successors, fn.blockCount, NO_BLOCK);
    this.exits = filled(this.exits, fn.blockCount, NO_BLOCK);
    this.namedBy = filled(this.namedBy, fn.blockCount, NO_INST);
    this.inputs = withRoom(this.inputs, fn.blockCount);
    for (let edge = 0; edge < edges.length; edge += 3) {
      nextEdges[edge] = firstEdges[edges.at(edge + 2)];
      firstEdges[edges.at(edge + 2)] = edge;
    }
    let block = NO_BLOCK;
    let predecessorCount = 0;
    for (let i = 0; i < phis.length; i++) {
      const phi = phis.at(i);
      if (fn.parent(phi) !== block) predecessorCount = this.markPredecessors((block = fn.parent(phi)));
      if (this.matchEntries(fn, phi) !== predecessorCount) {
        scanner.failAt(fn.origin(phi), "this phi must have one value for each predecessor, and no others");
      }
    }
  }

  private markPredecessors(block: Block): number {
    let count = 0;
    for (let edge = this.firstEdges[block]; edge !== NO_EDGE; edge = this.nextEdges[edge]) {
      const source = this.edges.at(edge);
      if (this.successors[source] !== block) count++;
      this.successors[source] = block;
      this.exits[source] = this.edges.at(edge + 1);
    }
    return count;
  }

  /** Drops repeated entries and returns how many are left, or -1 if one names no predecessor or contradicts another. */
  private matchEntries(fn: MachineFunction, phi: Inst): number {
    let kept = 1;
    for (let i = 1; i < fn.operandCount(phi); i += 2) {
      const source = blockOf(fn.operand(phi, i + 1));
      if (this.successors[source] !== fn.parent(phi)) return -1;
      const input = fn.operand(phi, i);
      if (this.namedBy[source] === phi) {
        // A constant expression is computed anew for each entry, and so has the phi's origin.
        const isExpression = isValue(input) && fn.origin(fn.definition(input)) === fn.origin(phi);
        if (input !== this.inputs[source] && !isExpression && !isSymbol(input)) return -1;
        continue;
      }
      this.inputs[source] = input;
      this.namedBy[source] = phi;
      fn.setOperand(phi, kept++, input);
      fn.setOperand(phi, kept++, blockOperand(this.exits[source] as Block));
    }
    fn.resizeOperands(phi, kept);
    return kept >> 1;
  }
}
