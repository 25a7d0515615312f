/** `npm run bench`. A section is a function in this folder, listed in `SECTIONS`. */
import { Command } from "commander";
import { installTools } from "../scripts/tools.js";
import { MAIN_PLATFORMS, platformNamed } from "../tests/support/platforms.ts";
import { PROGRAMS } from "../tests/support/programs.ts";
import { codeQuality } from "./compiler.ts";
import { compileCost, driverCost, generationCost, libraryCost } from "./cost.ts";
import { machineCodeCost } from "./machine-code.ts";
import type { Options, Section } from "./measure.ts";
import { proofCost, simulationSpeed } from "./oracle.ts";
import { scaling } from "./scaling.ts";
import { delaySlots, schedulingGain } from "./timing.ts";

const SECTIONS: Readonly<Record<string, Section>> = {
  compile: compileCost,
  library: libraryCost,
  cc: driverCost,
  scaling,
  code: codeQuality,
  schedule: schedulingGain,
  slots: delaySlots,
  gen: generationCost,
  tools: machineCodeCost,
  run: simulationSpeed,
  verify: proofCost,
};

const command = new Command("npm run bench --");

/** Parses a list of some of `known`. */
function someOf(known: readonly string[]): (text: string) => string[] {
  return (text) =>
    text
      .split(",")
      .map((name) =>
        known.includes(name) ? name : command.error(`${name} is not one of ${known.join(", ")}`),
      );
}

const [measures, programs, backends] = [Object.keys(SECTIONS), Object.keys(PROGRAMS), ["isaforge", "llc"]];
const options = command
  .option("--measures <names>", "the sections to run", someOf(measures), measures)
  .option("--programs <names>", "the programs to compile", someOf(programs), programs)
  .option("--targets <names>", "platforms; riscv32 and riscv64 unless given", (text) =>
    text.split(",").map(platformNamed),
  )
  .option("--backends <names>", "the compilers to compare", someOf(backends), backends)
  .option("--level <level>", "O0, O2, Os or Oz", (text) => `-${text}`, "-O2")
  .option("--runs <n>", "how often to run what is timed", Number, 3)
  .option("--functions <n>", "list the n functions whose executed counts differ most", Number, 0)
  .parse()
  .opts<Options & { measures: string[] }>();

installTools("bench");
for (const name of options.measures)
  await SECTIONS[name]({ ...options, targets: options.targets ?? MAIN_PLATFORMS });
