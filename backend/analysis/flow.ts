/** The control-flow analyses of the current function, computed when first asked for and kept until it changes. */
import type { MachineFunction } from "../mir/function.ts";
import { NO_BLOCK, type Block } from "../mir/operand.ts";
import { Dominators } from "./dominators.ts";
import { Frequencies } from "./frequency.ts";
import { Graph } from "./graph.ts";
import { Loops } from "./loops.ts";

/** Each analysis builds on those before it. */
enum Known {
  Nothing,
  Graph,
  Dominators,
  Loops,
  Frequencies,
}

const MAX_HOISTED_LEVELS = 4;

export class Flow {
  private known = Known.Nothing;
  private readonly cachedGraph = new Graph();
  private readonly cachedDominators = new Dominators(this.cachedGraph);
  private readonly cachedLoops = new Loops(this.cachedGraph, this.cachedDominators);
  private readonly cachedFrequencies = new Frequencies(this.cachedGraph, this.cachedLoops);

  constructor(private readonly fn: MachineFunction) {}

  /** To be called when a block or an edge has changed. */
  invalidate(): void {
    this.known = Known.Nothing;
  }

  graph(): Graph {
    this.reach(Known.Graph);
    return this.cachedGraph;
  }

  dominators(): Dominators {
    this.reach(Known.Dominators);
    return this.cachedDominators;
  }

  loops(): Loops {
    this.reach(Known.Loops);
    return this.cachedLoops;
  }

  frequencies(): Frequencies {
    this.reach(Known.Frequencies);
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

  private reach(wanted: Known): void {
    while (this.known < wanted) {
      const step: Known = ++this.known;
      if (step === Known.Graph) this.cachedGraph.compute(this.fn);
      else if (step === Known.Dominators) this.cachedDominators.compute(this.fn.blockCount);
      else if (step === Known.Loops) this.cachedLoops.compute(this.fn.blockCount);
      else this.cachedFrequencies.compute(this.fn);
    }
  }
}
