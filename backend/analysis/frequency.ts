/**
 * Estimates how often each block runs, the entry counting as one. Branches without a stated chance are
 * guessed at; each loop is then solved for its trip count, inner loops first (Wu and Larus).
 */
import { filled, IntList, withRoom } from "../columns.ts";
import { CERTAIN, Flag } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import { NO_BLOCK, NO_INST, type Block } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import { conditionalBranch, type Edge, type Graph } from "./graph.ts";
import type { Loops } from "./loops.ts";

const COLD_WEIGHT = 1 / 2000;
const EXIT_WEIGHT = 1 / 16;
const MAX_TRIPS = 64;
/** Loops nested deeper are taken to run once, which keeps the work linear and the numbers finite. */
const MAX_DEPTH = 8;

export class Frequencies {
  private chances = new Float64Array(0);
  private blocks = new Float64Array(0);
  private trips = new Float64Array(0);
  private cold = new Uint8Array(0);
  /** The blocks of each loop in graph order, as linked cells. */
  private firstCells = new Int32Array(0);
  private readonly cellBlocks = new IntList<Block>();
  private readonly nextCells = new IntList();

  constructor(
    private readonly graph: Graph,
    private readonly loops: Loops,
  ) {}

  ofBlock(block: Block): number {
    return this.blocks[block];
  }

  ofEdge(edge: Edge): number {
    return this.blocks[this.graph.source(edge)] * this.chances[edge];
  }

  chance(edge: Edge): number {
    return this.chances[edge];
  }

  compute(fn: MachineFunction): void {
    const { order } = this.graph;
    this.chances = withRoom(this.chances, this.graph.edgeCount);
    this.blocks = withRoom(this.blocks, fn.blockCount);
    this.trips = filled(this.trips, fn.blockCount, 1);
    this.cold = filled(this.cold, fn.blockCount, 0);
    for (let i = order.length - 1; i >= 0; i--) this.cold[order.at(i)] = this.isCold(fn, order.at(i)) ? 1 : 0;
    for (let i = 0; i < order.length; i++) this.guessChances(fn, order.at(i));
    this.listLoopBlocks(fn.blockCount);
    for (let i = 0; i < this.loops.headers.length; i++) this.solveLoop(this.loops.headers.at(i));
    this.blocks[0] = 1;
    for (let i = 1; i < order.length; i++) this.flowInto(order.at(i));
  }

  /** Whether every path from the block ends the program or makes a cold call. */
  private isCold(fn: MachineFunction, block: Block): boolean {
    const { graph } = this;
    if (fn.opcode(fn.last(block)) === Op.Unreachable) return true;
    if (fn.opcode(fn.last(block)) === Op.Jump && (fn.flags(fn.last(block)) & Flag.Cold) !== 0) return true;
    for (let edge = graph.firstOut(block); edge < graph.endOut(block); edge++) {
      if (this.cold[graph.target(edge)] === 0) return false;
    }
    return graph.successorCount(block) > 0;
  }

  private guessChances(fn: MachineFunction, block: Block): void {
    const { graph, loops, chances } = this;
    const first = graph.firstOut(block);
    if (graph.successorCount(block) < 2) {
      if (first < graph.endOut(block)) chances[first] = 1;
      return;
    }
    const branch = conditionalBranch(fn, block);
    const flags = branch === NO_INST ? 0 : fn.flags(branch);
    const stated = (flags & (CERTAIN - 1)) / CERTAIN;
    const loop = loops.depth(block) > MAX_DEPTH ? NO_BLOCK : loops.loopOf(block);
    let total = 0;
    for (let edge = first; edge < graph.endOut(block); edge++) {
      const target = graph.target(edge);
      let weight = stated === 0 ? 0.5 : edge === first ? stated : 1 - stated;
      if (stated === 0 || (flags & Flag.Guessed) !== 0) {
        if (this.cold[target] !== 0) weight = COLD_WEIGHT;
        else if (loop !== NO_BLOCK && !loops.contains(loop, target)) weight *= EXIT_WEIGHT;
      }
      total += chances[edge] = weight;
    }
    for (let edge = first; edge < graph.endOut(block); edge++) chances[edge] /= total;
  }

  private listLoopBlocks(blockCount: number): void {
    const { loops, graph } = this;
    this.firstCells = filled(this.firstCells, blockCount, -1);
    this.cellBlocks.clear();
    this.nextCells.clear();
    for (let i = graph.order.length - 1; i > 0; i--) {
      const block = graph.order.at(i);
      let loop = loops.loopOf(block);
      for (let levels = 0; loop !== NO_BLOCK && levels < MAX_DEPTH; levels++, loop = loops.outer(loop)) {
        this.nextCells.push(this.firstCells[loop]);
        this.firstCells[loop] = this.cellBlocks.length;
        this.cellBlocks.push(block);
      }
    }
  }

  private solveLoop(header: Block): void {
    const { graph } = this;
    if (this.loops.depth(header) > MAX_DEPTH) return;
    this.blocks[header] = 1;
    for (let cell = this.nextCells.at(this.firstCells[header]); cell >= 0; cell = this.nextCells.at(cell)) {
      this.flowInto(this.cellBlocks.at(cell));
    }
    let returning = 0;
    for (let i = 0; i < graph.predecessorCount(header); i++) {
      const source = graph.predecessor(header, i);
      const inside = this.loops.depth(source) <= MAX_DEPTH && this.loops.contains(header, source);
      if (inside) returning += this.ofEdge(graph.edgeInto(header, i));
    }
    this.trips[header] = 1 / Math.max(1 - returning, 1 / MAX_TRIPS);
  }

  private flowInto(block: Block): void {
    const { graph } = this;
    let sum = 0;
    for (let i = 0; i < graph.predecessorCount(block); i++) {
      const edge = graph.edgeInto(block, i);
      if (graph.rank(graph.source(edge)) < graph.rank(block)) sum += this.ofEdge(edge);
    }
    this.blocks[block] = Math.max(sum * this.trips[block], 1e-9);
  }
}
