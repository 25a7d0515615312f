/** Counts cycles, by taking each instruction that has run through the pipeline that the compiler schedules for. */
import {
  latencyOf,
  Pipeline,
  UNTIMED,
  type ItineraryInfo,
  type Timing,
} from "../../backend/target/timing.ts";
import type { RegisterNode } from "./behaviour.ts";
import type { Cpu } from "./cpu.ts";
import type { Instruction } from "./instruction.ts";

/** `reads` and `writes` hold pairs: a place, and the position of its operand or -1. */
export interface Timed {
  readonly timing: Timing;
  readonly reads: readonly number[];
  readonly writes: readonly number[];
}

export class Clock {
  /** The cycles in which nothing could issue. */
  stalls = 0;
  private readonly pipeline: Pipeline;
  /** By register. Two that share no bit share no place. */
  private readonly places: number[][];
  private isEmpty = true;

  constructor(
    private readonly cpu: Cpu,
    readonly itinerary: ItineraryInfo,
  ) {
    this.pipeline = new Pipeline(itinerary);
    const { registers } = cpu.target.simulation;
    this.places = registers.map(({ whole, offset, bits, constant }) =>
      registers.flatMap((other, id) => {
        const startsWithin = other.whole === whole && other.offset >= offset && other.offset < offset + bits;
        return startsWithin && constant === undefined ? id : [];
      }),
    );
  }

  get cycles(): number {
    return this.isEmpty ? 0 : this.pipeline.cycle + 1;
  }

  tick(instruction: Instruction): void {
    const { pipeline } = this;
    const { timing, reads, writes } = this.timedOf(instruction);
    let ready = 0;
    for (let i = 0; i < reads.length; i += 2)
      ready = Math.max(ready, pipeline.readable(reads[i], timing, reads[i + 1]));
    const cycle = this.itinerary.interlocks ? pipeline.earliest(timing, ready) : this.cycles;
    const stalls = Math.max(cycle - this.cycles, 0);
    this.stalls += stalls;
    instruction.stalls += stalls;
    this.isEmpty = false;
    pipeline.issue(timing, cycle);
    for (let i = 0; i < writes.length; i += 2) pipeline.write(writes[i], timing, writes[i + 1]);
  }

  /** The cycles until what an instruction writes can be read. */
  latencyOf(instruction: Instruction): number {
    return latencyOf(this.timedOf(instruction).timing, -1);
  }

  private timedOf(instruction: Instruction): Timed {
    if (instruction.timed !== undefined) return instruction.timed;
    const { behaviour } = instruction;
    const pairs = (nodes: readonly RegisterNode[]): number[] =>
      nodes.flatMap((node) =>
        (this.places[instruction.registerOf(node)] ?? []).flatMap((place) => [
          place,
          node.kind === "variable" ? behaviour.positionOf(node) : -1,
        ]),
      );
    const timing =
      this.itinerary.timings[behaviour.id % this.cpu.target.simulation.meanings.length] ?? UNTIMED;
    return (instruction.timed = { timing, reads: pairs(behaviour.reads), writes: pairs(behaviour.writes) });
  }
}

/** For a CPU without interlocks: holds each result back until its latency has passed. */
export class LateWrites {
  private pending: { id: number; value: bigint; left: number }[] = [];

  constructor(
    private readonly cpu: Cpu,
    private readonly clock: Clock,
  ) {}

  /** Runs one instruction through `execute`, which gives the ids of the registers that it has written. */
  around(instruction: Instruction, execute: () => readonly number[]): void {
    const { registers } = this.cpu;
    for (const write of this.pending) if (--write.left === 0) registers.write(write.id, write.value);
    this.pending = this.pending.filter(({ left }) => left > 0);
    const left = this.clock.latencyOf(instruction);
    const ids = left > 1 ? instruction.behaviour.writes.map((node) => instruction.registerOf(node)) : [];
    const olds = ids.map((id) => registers.read(id));
    const written = execute();
    const values = ids.map((id) => registers.read(id));
    for (const [index, id] of ids.entries()) {
      if (!written.includes(id) || id >= this.cpu.target.simulation.registers.length) continue;
      this.pending.push({ id, value: values[index], left });
      registers.write(id, olds[index]);
    }
  }
}
