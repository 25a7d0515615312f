/** Draws how the instructions of a finished function go through the CPU's pipeline, block by block. */
import type { Context } from "../context.ts";
import { NO_INST, type Block, type Inst } from "../mir/operand.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import type { ItineraryInfo } from "../target/timing.ts";
import { BlockTimer } from "./block-timer.ts";

/** How many cycles are shown after the last instruction has issued. */
const MAX_TAIL = 40;

export function legendOf({ name, units, issueWidth }: ItineraryInfo): string[] {
  return [
    `${name} issues ${issueWidth} a cycle. Each column is a cycle, and each block starts with an empty pipeline.`,
    `${units.map((unit, index) => `${letterOf(index)} ${unit}`).join(", ")}; . waits to issue, - its result is not there yet`,
  ];
}

export function diagramOf(
  context: Context,
  itinerary: ItineraryInfo,
  block: Block,
  show: (inst: Inst) => string,
): string[] {
  const { fn } = context;
  const timer = new BlockTimer(context, itinerary);
  const rows: [text: string, bar: string][] = [];
  const busy = new Set<number>();
  for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
    if (fn.opcode(inst) < FIRST_TARGET_OPCODE) continue;
    const { stages, latency } = timer.timingOf(inst);
    const from = timer.next;
    const cycle = timer.issue(inst);
    const work = stages
      .map(({ cycles }, index) => letterOf(timer.pipeline.taken[index]).repeat(cycles))
      .join("");
    busy.add(cycle);
    rows.push([show(inst), " ".repeat(from) + ".".repeat(cycle - from) + (work || "?").padEnd(latency, "-")]);
  }
  if (rows.length === 0) return [];
  const cycles = timer.pipeline.cycle + 1;
  const width = Math.max(...rows.map(([text]) => text.length));
  const ruler = Array.from({ length: cycles }, (_, cycle) => cycle % 10).join("");
  return [
    `b${block}: ${cycles} ${cycles === 1 ? "cycle" : "cycles"}, ${cycles - busy.size} stalled`,
    ...[["", ruler], ...rows].map(
      ([text, bar]) => `  ${text.padEnd(width)}  ${bar.slice(0, cycles + MAX_TAIL)}`,
    ),
  ];
}

function letterOf(unit: number): string {
  return (unit + (unit < 26 ? 10 : -26)).toString(36).toUpperCase();
}
