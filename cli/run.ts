/** `isaforge run` */
import { openSync } from "node:fs";
import type { Command } from "commander";
import { fail, type Diagnostics } from "../backend/diagnostics.ts";
import { featuresFor } from "../backend/disassembler/disassemble.ts";
import { readInput, reason } from "../backend/files.ts";
import { featuresOf, requireMadeFor } from "../backend/object/conventions.ts";
import { ElfFile, isElf } from "../backend/object/elf-reader.ts";
import { checkOverrides } from "../backend/target/features.ts";

import { Machine, type MachineOptions } from "../oracle/simulator/machine.ts";
import { describeStop, formatStatistics, statisticsOf, traceFormatter } from "../oracle/simulator/report.ts";
import type { Stop } from "../oracle/simulator/stop.ts";
import { writeAll } from "../oracle/simulator/system/streams.ts";
import { collect, parseAddress, parseCount, reporting, withFeatures, type TargetOptions } from "./options.ts";
import { simulatedTarget, targetForFile, targetNamed } from "./targets.ts";

export interface LoadOptions extends TargetOptions, Omit<MachineOptions, "features"> {
  /** What the program gets after its own name. */
  readonly args?: readonly string[];
  /** Where a raw image goes, and starts. */
  readonly address?: number;
}

interface RunOptions extends TargetOptions {
  readonly address?: number;
  readonly allow?: string[];
  readonly maxSteps?: number;
  readonly stats?: boolean;
  readonly trace?: boolean;
  readonly traceFile?: string;
}

/** As `timeout` has it. */
const STATUS_AT_LIMIT = 124;

export function register(program: Command): void {
  withFeatures(program.command("run"))
    .description("run a program in the simulator, and exit with its status")
    .argument("<program>", "a static ELF executable, or a raw image")
    .argument("[arguments...]", "for the program; put -- before any that start with -")
    .option("--address <number>", "where a raw image is loaded and starts", parseAddress)
    .option("--allow <folder>", "let the program use the files in a folder; may be repeated", collect)
    .option("--max-steps <count>", "stop after so many instructions", parseCount)
    .option("--stats", "count cycles and stalls, and instructions by opcode and by function")
    .option("--trace", "write a line for each instruction to standard error")
    .option("--trace-file <file>", "write those lines to a file")
    .action((path: string, args: string[], options: RunOptions) =>
      reporting(async (diagnostics) => {
        const machine = await loadProgram(
          path,
          { ...options, args, folders: options.allow, statistics: options.stats },
          diagnostics,
        );
        const { maxSteps = Infinity, traceFile } = options;
        const traced = options.trace || traceFile !== undefined;
        const stop = traced
          ? runTraced(machine, maxSteps, traceFile ? create(traceFile) : 2)
          : machine.run(maxSteps);
        if (options.stats) console.error(formatStatistics(statisticsOf(machine)));
        if (stop.reason !== "exit") {
          const cause = stop.reason === "fault" ? stop.message : `stopped after ${maxSteps} instructions`;
          console.error(`${path}: error: ${describeStop(machine, cause)}`);
        }
        process.exitCode =
          stop.reason === "exit"
            ? stop.status
            : stop.reason === "fault"
              ? 128 + stop.signal
              : STATUS_AT_LIMIT;
      }),
    );
}

/** A machine with the program in it, ready for its first instruction. */
export async function loadProgram(
  path: string,
  options: LoadOptions,
  diagnostics: Diagnostics,
): Promise<Machine> {
  const bytes = readInput(path);
  const elf = isElf(bytes) ? new ElfFile(bytes, path) : undefined;
  const { address, args = [] } = options;
  if (elf !== undefined && address !== undefined)
    fail(undefined, `${path} is an ELF file, and says itself where it goes`);
  const target = simulatedTarget(
    options.target
      ? await targetNamed(options.target, diagnostics)
      : targetForFile(
          elf ??
            fail(undefined, `${path} is not an ELF file`, { fix: "to run it as a raw image, give --target" }),
        ),
  );
  const code = target.machineCode;
  if (elf !== undefined) requireMadeFor(code, elf);
  checkOverrides(code.features, options, diagnostics);
  const machine = new Machine(target, {
    ...options,
    features: featuresFor(code, elf && featuresOf(code, elf), options),
  });
  if (elf === undefined) machine.loadImage(bytes, address, [path, ...args]);
  else machine.loadElf(elf, [path, ...args]);
  return machine;
}

function runTraced(machine: Machine, maxSteps: number, descriptor: number): Stop {
  const format = traceFormatter(machine);
  let text = "";
  let stop: Stop | undefined;
  for (let left = maxSteps; left > 0 && stop === undefined; left--) {
    const step = machine.step();
    stop = step.stop;
    if (step.retired !== undefined) text += `${format(step.retired)}\n`;
    if (text.length < 1 << 16 && stop === undefined && left > 1) continue;
    try {
      writeAll(descriptor, Buffer.from(text));
    } catch (error) {
      fail(undefined, `cannot write the trace: ${reason(error)}`);
    }
    text = "";
  }
  return stop ?? { reason: "limit" };
}

function create(path: string): number {
  try {
    return openSync(path, "w");
  } catch (error) {
    fail(undefined, `cannot write ${path}: ${reason(error)}`);
  }
}
