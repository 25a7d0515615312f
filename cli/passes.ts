/** `isaforge passes` */
import type { Command } from "commander";
import { Analysis } from "../backend/analysis/flow.ts";
import { runsAt, type Level, type Pass } from "../backend/pass.ts";
import { Registry, type Step } from "../backend/pipeline.ts";
import type { PipelineEdit } from "../backend/target/pipeline.ts";
import { compilerOf, levelOf } from "./compile.ts";
import { reporting, withTarget } from "./options.ts";
import { plugInsOf, withPlugIns } from "./pass-options.ts";
import { targetNamed } from "./targets.ts";

interface Flags {
  readonly O: string;
  readonly all?: boolean;
  readonly target?: string;
  readonly plugin?: readonly string[];
}

export function register(program: Command): void {
  withPlugIns(withTarget(program.command("passes")))
    .description("list the compiler's passes in order")
    .option("-O <level>", "0, 2 or s", "2")
    .option("--all", "list every registered pass, with its level, analyses and options")
    .action((flags: Flags) =>
      reporting(async (diagnostics) => {
        const registry = new Registry(await plugInsOf(flags.plugin));
        const edits = flags.target ? compilerOf(await targetNamed(flags.target, diagnostics)).passes : [];
        const listed = flags.all ? registry.all() : passesAt(levelOf(flags.O), edits, registry);
        const width = Math.max(...listed.map(({ name }) => name.length));
        for (const pass of listed) {
          console.log(`${pass.name.padEnd(width)}  ${pass.description}`);
          for (const line of flags.all ? detailsOf(pass, registry.pipeline(edits)) : [])
            console.log(`${"".padEnd(width)}    ${line}`);
        }
      }),
    );
}

export function passesAt(
  level: Level = "2",
  edits: readonly PipelineEdit[] = [],
  registry = new Registry(),
): Pass[] {
  return registry.pipeline(edits).flatMap(({ pass }) => (runsAt(pass, level) ? pass : []));
}

function detailsOf(pass: Pass, pipeline: readonly Step[]): string[] {
  const step = pipeline.find((each) => each.pass === pass);
  const analyses = (last = Analysis.Nothing): string =>
    Array.from({ length: last }, (_, index) => Analysis[index + 1].toLowerCase()).join(", ") || "nothing";
  return [
    `${step ? `from -O${pass.level}` : "not in the pipeline"}; needs ${analyses(pass.needs)}; keeps ${analyses(pass.keeps)}`,
    ...Object.entries(pass.options ?? {}).map(
      ([name, option]) => `${name}=${step?.options[name] ?? option.default}: ${option.description}`,
    ),
  ];
}
