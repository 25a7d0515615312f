/** What scheduling gains, by our simulator and by llvm-mca; and how many delay slots are filled, beside llc. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Diagnostics } from "../backend/diagnostics.ts";
import { loadProgram } from "../cli/run.ts";
import { disassembleAt } from "../oracle/simulator/decode.ts";
import type { Machine } from "../oracle/simulator/machine.ts";
import { Recording } from "../oracle/simulator/system/streams.ts";
import { ElfFile } from "../backend/object/elf-reader.ts";
import { NOWHERE, type Instruction } from "../oracle/simulator/instruction.ts";
import { withFolder } from "../tests/support/cache.ts";
import { platformNamed, type Platform } from "../tests/support/platforms.ts";
import { PROGRAMS } from "../tests/support/programs.ts";
import { compileCommand, toIr, toObject, type Program } from "../tests/support/toolchain.ts";
import { succeed, tool } from "../tests/support/tools.ts";
import { formatNumber, printTable, type Options } from "./measure.ts";

const CPU = "dual-issue";
/** LLVM's model of the core that ours is after. */
const LLVM_CPU = "sifive-u74";
const UNSCHEDULED = ["--disable-pass", "schedule", "--disable-pass", "reschedule"];
/** The hot blocks are those that hold this share of the program's own instructions executed. */
const HOT = 0.9;
const ITERATIONS = 20;

interface Timed {
  readonly cycles: number;
  /** In the program's own functions, and with those of the C library, which was compiled by others. */
  readonly stalls: number;
  readonly allStalls: number;
  /** What llvm-mca gives the hot blocks, each as often as it ran. */
  readonly hotCycles: number;
}

export async function schedulingGain({ programs }: Options): Promise<void> {
  const platform = platformNamed("riscv64");
  const rows = [
    [
      "",
      "stalls without",
      "with",
      "removed",
      "with the C library's",
      "cycles saved",
      "saved in hot blocks, by llvm-mca",
    ],
  ];
  const saved = (before: number, after: number): string => `${formatNumber(100 * (1 - after / before), 1)}%`;
  const all: Timed[][] = [];
  const addRow = (label: string, [before, after]: readonly Timed[]): number =>
    rows.push([
      label,
      formatNumber(before.stalls),
      formatNumber(after.stalls),
      ...(["stalls", "allStalls", "cycles", "hotCycles"] as const).map((key) =>
        saved(before[key], after[key]),
      ),
    ]);
  for (const program of programs.map((name) => PROGRAMS[name]())) {
    all.push([await timed(program, platform, UNSCHEDULED), await timed(program, platform, [])]);
    addRow(program.name, all[all.length - 1]);
  }
  const total = (side: number, key: keyof Timed): number =>
    all.reduce((sum, pair) => sum + pair[side][key], 0);
  addRow(
    "all",
    [0, 1].map((side) => ({
      cycles: total(side, "cycles"),
      stalls: total(side, "stalls"),
      allStalls: total(side, "allStalls"),
      hotCycles: total(side, "hotCycles"),
    })),
  );
  printTable(`Scheduling for ${CPU}, on ${platform.name}`, rows);
}

function timed(program: Program, platform: Platform, flags: readonly string[]): Promise<Timed> {
  return withFolder(async (folder) => {
    const objects = program.sources.map((_, index) => join(folder, `${index}.o`));
    for (const [index, source] of program.sources.entries()) {
      const ir = await toIr(source, platform, "-O2", program.flags);
      await succeed([...compileCommand("isaforge", "-O2", ir, objects[index]), "--cpu", CPU, ...flags]);
    }
    const path = join(folder, "program");
    await succeed([...(await platform.linkCommand(objects, "lld")), "-o", path]);
    const streams = new Recording(Buffer.from(program.input ?? ""));
    const machine = await loadProgram(path, { cpu: CPU, statistics: true, streams }, new Diagnostics());
    const stop = machine.run();
    if (stop.reason !== "exit" || stop.status !== 0)
      throw new Error(`${program.name}: ${JSON.stringify(stop)}`);
    const own = objects.flatMap((object) =>
      new ElfFile(readFileSync(object), object).symbols().filter(({ section }) => section > 0),
    );
    const names = new Set(own.map(({ name }) => name));
    const executed = machine
      .executed()
      .filter(({ address, count }) => count > 0 && names.has(machine.symbols.around(address)?.name ?? ""));
    const { cycles = 0, stalls: allStalls = 0 } = machine.clock ?? {};
    const stalls = executed.reduce((sum, each) => sum + each.stalls, 0);
    return { cycles, allStalls, stalls, hotCycles: await hotCyclesOf(machine, executed) };
  });
}

async function hotCyclesOf(machine: Machine, executed: readonly Instruction[]): Promise<number> {
  const blocks: { count: number; addresses: number[] }[] = [];
  let next = -1;
  for (const { address, count, target, next: after } of executed.toSorted((a, b) => a.address - b.address)) {
    if (address !== next || count !== blocks.at(-1)?.count) blocks.push({ count, addresses: [] });
    blocks[blocks.length - 1].addresses.push(address);
    next = target === NOWHERE ? after : -1;
  }
  const weightOf = ({ count, addresses }: (typeof blocks)[number]): number => count * addresses.length;
  const total = blocks.reduce((sum, block) => sum + weightOf(block), 0);
  let covered = 0;
  const hot = blocks
    .sort((a, b) => weightOf(b) - weightOf(a))
    .filter((block) => (covered += weightOf(block)) - weightOf(block) < HOT * total);

  // llvm-mca makes up a latency for calls, and needs a label for a target.
  const lineAt = (address: number): string =>
    disassembleAt(machine.cpu, address)
      .replace(/^[^\t]*\t/, "")
      .replace(/^(jalr?|j|jr|ret)\b.*/, "nop")
      .replace(/^(b.*[ \t])0x\w+.*/, "$1here");
  const input = hot
    .map(({ addresses }) => ["# LLVM-MCA-BEGIN", ...addresses.map(lineAt), "# LLVM-MCA-END"].join("\n"))
    .join("\n");
  const report = await succeed(
    [
      tool("llvm-mca"),
      "-mtriple=riscv64",
      `-mcpu=${LLVM_CPU}`,
      `-iterations=${ITERATIONS}`,
      "-instruction-info=0",
      "-resource-pressure=0",
    ],
    { input: `here:\n${input}\n` },
  );
  const cycles = [...report.matchAll(/Total Cycles: +(\d+)/g)].map(([, each]) => Number(each) / ITERATIONS);
  // The two builds' hot blocks need not hold just the same share.
  const share = hot.reduce((sum, block) => sum + weightOf(block), 0) / total;
  return (hot.reduce((sum, { count }, index) => sum + count * cycles[index], 0) * HOT) / share;
}

export async function delaySlots({ programs, backends }: Options): Promise<void> {
  const platform = platformNamed("mips32");
  const rows = [["", ...backends.flatMap((backend) => [`${backend}: slots`, "filled"])]];
  const totals = backends.map(() => [0, 0]);
  const cells = (counts: readonly (readonly number[])[]): string[] =>
    counts.flatMap(([slots, filled]) => [formatNumber(slots), `${formatNumber((100 * filled) / slots, 1)}%`]);
  for (const { name, sources, flags } of programs.map((each) => PROGRAMS[each]())) {
    const ir = await toIr(sources[0], platform, "-O2", flags);
    const counts: number[][] = [];
    for (const [index, backend] of backends.entries()) {
      const listing = await withFolder(async (folder) => {
        const object = await toObject(ir, { platform, backend, level: "-O2" }, join(folder, "out.o"));
        return succeed([tool("llvm-objdump"), "-d", "-z", "--no-show-raw-insn", object]);
      });
      const slots = [...listing.matchAll(/\t(?:b(?!reak)\w*|j\w*)\t.*\n *\w+:\s+(\S+)/g)];
      counts.push([slots.length, slots.filter(([, mnemonic]) => mnemonic !== "nop").length]);
      totals[index] = totals[index].map((sum, at) => sum + counts[index][at]);
    }
    rows.push([name, ...cells(counts)]);
  }
  printTable(`Delay slots on ${platform.name}, at -O2`, [...rows, ["all", ...cells(totals)]]);
}
