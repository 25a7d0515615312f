/** The simulator beside QEMU, and the prover. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withFolder } from "../tests/support/cache.ts";
import { platformNamed } from "../tests/support/platforms.ts";
import { PROGRAMS } from "../tests/support/programs.ts";
import { buildProgram, type Program } from "../tests/support/toolchain.ts";
import { ISAFORGE, succeed, tool } from "../tests/support/tools.ts";
import { formatNumber, measure, printTable, type Options } from "./measure.ts";

const KERNELS = ["sieve", "hash", "matrix", "sort", "trees", "bodies"];

export async function simulationSpeed({ targets, runs }: Options): Promise<void> {
  const inPrograms = (name: string): string => join(import.meta.dirname, "programs", name);
  const kernels: Program = { name: "kernels", sources: [inPrograms("kernels.c")] };
  const busy = { ...PROGRAMS.duktape(), input: readFileSync(inPrograms("busy-script.txt"), "utf8") };
  const workloads: [label: string, program: Program, args: string[]][] = [
    ...KERNELS.map((name): [string, Program, string[]] => [name, kernels, [name]]),
    ["duktape, busy script", busy, []],
    ["duktape, varied script", PROGRAMS.duktape(), []],
    ["small", PROGRAMS.small(), []],
  ];
  const rows = [["", "isaforge (s)", "QEMU (s)", "speed over QEMU's"]];
  // With soft floats, one kernel would run for a minute.
  for (const platform of targets.map((each) =>
    each.name === "riscv32" ? platformNamed("riscv32-double") : each,
  )) {
    for (const [label, program, args] of workloads) {
      await withFolder(async (folder) => {
        const { executable } = await buildProgram(
          program,
          { platform, level: "-O2", backend: "llc" },
          folder,
        );
        const commands = [[...ISAFORGE, "run"], [tool(platform.emulator)]].map((start) => [
          ...start,
          executable,
          ...args,
        ]);
        if ((await succeed(commands[0], program)) !== (await succeed(commands[1], program)))
          throw new Error(`${label}: the outputs differ`);
        const [ours, theirs] = [
          await measure(commands[0], runs, program),
          await measure(commands[1], runs, program),
        ];
        const figures = [ours.seconds, theirs.seconds, theirs.seconds / ours.seconds];
        rows.push([`${label}, ${platform.target}`, ...figures.map((figure) => formatNumber(figure, 2))]);
      });
    }
  }
  printTable(`Running llc's builds, as whole processes (median of ${runs})`, rows);
}

export async function proofCost({ targets, runs }: Options): Promise<void> {
  const rows = [["", "cold (s)", "cached (s)", "outcome"]];
  for (const target of new Set(targets.map((platform) => platform.target))) {
    const command = [...ISAFORGE, "verify", "--target", target];
    const [cold, cached] = [await measure([...command, "--no-cache"], 1), await measure(command, runs)];
    const outcome = (await succeed(command)).trim().split("\n").pop() ?? "";
    rows.push([target, formatNumber(cold.seconds, 1), formatNumber(cached.seconds, 2), outcome]);
  }
  printTable("Proving every rule", rows);
}
