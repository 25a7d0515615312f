/** The control-flow analyses of the current function, computed when first asked for and kept until it changes. */
import type { MachineFunction } from "../mir/function.ts";
import { NO_BLOCK, type Block } from "../mir/operand.ts";
import { Dominators } from "./dominators.ts";
import { Frequencies } from "./frequency.ts";
import { Graph } from "./graph.ts";
import { Loops } from "./loops.ts";

/** Each analysis builds on those before it. */
export enum Analysis {
  Nothing,
  Graph,
  Dominators,
  Loops,
  Frequencies,
}

const MAX_HOISTED_LEVELS = 4;

export class Flow {
  /** The last analysis that the pass under way has said that it needs. */
  allowed = Analysis.Frequencies;
  private known = Analysis.Nothing;
  private readonly cachedGraph = new Graph();
  private readonly cachedDominators = new Dominators(this.cachedGraph);
  private readonly cachedLoops = new Loops(this.cachedGraph, this.cachedDominators);
  private readonly cachedFrequencies = new Frequencies(this.cachedGraph, this.cachedLoops);

  constructor(private readonly fn: MachineFunction) {}

  /** To be called when a block or an edge has changed. */
  invalidate(): void {
    this.known = Analysis.Nothing;
  }

  /** Drops the analyses after `last`. */
  keep(last: Analysis): void {
    if (this.known > last) this.known = last;
  }

  graph(): Graph {
    this.reach(Analysis.Graph);
    return this.cachedGraph;
  }

  dominators(): Dominators {
    this.reach(Analysis.Dominators);
    return this.cachedDominators;
  }

  loops(): Loops {
    this.reach(Analysis.Loops);
    return this.cachedLoops;
  }

  frequencies(): Frequencies {
    this.reach(Analysis.Frequencies);
    return this.cachedFrequencies;
  }

  /** The least often run of `block` and the blocks just ahead of the loops around it, none above `ceiling`. */
  hoisted(block: Block, ceiling: Block): Block {
    const loops = this.loops();
    let best = block;
    for (
      let loop = loops.loopOf(block), level = 0;
      loop !== NO_BLOCK && level < MAX_HOISTED_LEVELS;
      loop = loops.outer(loop), level++
    ) {
      if (this.cachedDominators.dominates(loop, ceiling)) break;
      const before = this.cachedDominators.parent(loop);
      if (this.frequencies().ofBlock(before) < this.frequencies().ofBlock(best)) best = before;
    }
    return best;
  }

  private reach(wanted: Analysis): void {
    if (wanted > this.allowed)
      throw new Error(`the pass does not say that it needs Analysis.${Analysis[wanted]}`);
    while (this.known < wanted) {
      const step: Analysis = ++this.known;
      if (step === Analysis.Graph) this.cachedGraph.compute(this.fn);
      else if (step === Analysis.Dominators) this.cachedDominators.compute(this.fn.blockCount);
      else if (step === Analysis.Loops) this.cachedLoops.compute(this.fn.blockCount);
      else this.cachedFrequencies.compute(this.fn);
    }
  }
}
