/** What the simulator says of a run: why it stopped, what it executed, and a line for each instruction. */
import { loadInteger, readable } from "../../backend/object/bytes.ts";
import { disassembleAt } from "./decode.ts";
import type { Machine, Retired } from "./machine.ts";
import { hex } from "./stop.ts";
import type { Instruction } from "./instruction.ts";

const SHOWN_INSTRUCTIONS = 8;

/** `cause`, where it happened, and the instructions that led there. */
export function describeStop(machine: Machine, cause: string): string {
  const history = machine.history().map((address) => machine.cpu.placeOf(address));
  const lines = history
    .slice(-SHOWN_INSTRUCTIONS)
    .map((address) => [machine.symbols.describe(address), disassembleAt(machine.cpu, address)]);
  const width = Math.max(0, ...lines.map(([place]) => place.length));
  return [
    `${cause}, at ${machine.symbols.describe(machine.pc)}`,
    ...(lines.length > 0 ? ["the last instructions:"] : []),
    ...lines.map(([place, text]) => `  ${place.padEnd(width)}  ${text}`),
  ].join("\n");
}

export interface Statistics {
  readonly total: number;
  /** Set if the CPU has an itinerary. A stall is a cycle in which nothing issues. */
  readonly timing:
    { readonly itinerary: string; readonly cycles: number; readonly stalls: number } | undefined;
  /** The largest count first. */
  readonly byInstruction: readonly (readonly [name: string, count: number])[];
  readonly byFunction: readonly (readonly [name: string, count: number])[];
  readonly stallsByFunction: readonly (readonly [name: string, count: number])[];
}

export function statisticsOf(machine: Machine): Statistics {
  const { forms } = machine.cpu.target.machineCode;
  const { clock } = machine;
  const functionOf = ({ address }: Instruction): string =>
    readable(machine.symbols.around(address)?.name ?? "(no symbol)");
  const executed = machine.executed().filter(({ count }) => count > 0);
  const tally = (
    nameOf: (instruction: Instruction) => string,
    key: "count" | "stalls" = "count",
  ): [string, number][] => {
    const counts = new Map<string, number>();
    for (const instruction of executed) {
      const name = nameOf(instruction);
      counts.set(name, (counts.get(name) ?? 0) + instruction[key]);
    }
    return [...counts].filter(([, count]) => count > 0).sort(([a, x], [b, y]) => y - x || (a < b ? -1 : 1));
  };
  return {
    total: executed.reduce((sum, { count }) => sum + count, 0),
    timing: clock && { itinerary: clock.itinerary.name, cycles: clock.cycles, stalls: clock.stalls },
    byInstruction: tally(({ form }) => forms[form].name),
    byFunction: tally(functionOf),
    stallsByFunction: tally(functionOf, "stalls"),
  };
}

export function formatStatistics({
  total,
  timing,
  byInstruction,
  byFunction,
  stallsByFunction,
}: Statistics): string {
  const width = String(total).length;
  const rows = (counts: Statistics["byFunction"], whole = total): string[] =>
    counts.map(
      ([name, count]) =>
        `  ${String(count).padStart(width)} ${((100 * count) / whole).toFixed(1).padStart(5)}%  ${name}`,
    );
  return [
    `${total} instructions executed`,
    ...(timing
      ? [`${timing.cycles} cycles on ${timing.itinerary}, of which ${timing.stalls} are stalls`]
      : []),
    "by opcode:",
    ...rows(byInstruction),
    "by function:",
    ...rows(byFunction),
    ...(stallsByFunction.length > 0
      ? ["stalls by function:", ...rows(stallsByFunction, timing?.stalls)]
      : []),
  ].join("\n");
}

/** Returns a function that writes one line of a trace, in the form of Spike's commit log. */
export function traceFormatter({ cpu }: Machine): (retired: Retired) => string {
  const { prefix, names, hidden } = cpu.target.simulation.execution.trace;
  const renamed = new Map(names);
  const digits = (bits: number): number => Math.ceil(bits / 4);
  const word = (value: number | bigint): string => hex(value, digits(cpu.wordBits));
  return ({ address, bytes, registers, loads, stores }) => {
    let line = `${prefix}${word(address)} (${hex(loadInteger(bytes, 0, bytes.length, cpu.memory.bigEndian), 2 * bytes.length)})`;
    for (const { id, name, value } of registers) {
      if (hidden.includes(id)) continue;
      line += ` ${(renamed.get(id) ?? name).padEnd(3)} ${hex(value, digits(Math.max(cpu.wordBits, cpu.registers.all[id].bits)))}`;
    }
    for (const load of loads) line += ` mem ${word(load.address)}`;
    for (const store of stores) line += ` mem ${word(store.address)} ${hex(store.value, 2 * store.bytes)}`;
    return line;
  };
}
