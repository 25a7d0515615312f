/** The options that steer the passes, or watch them. */
import type { Command } from "commander";
import { fail, nearestMatch } from "../backend/diagnostics.ts";
import { READ, type PassOptions } from "../backend/driver.ts";
import { writeOutput } from "../backend/files.ts";
import type { Pass } from "../backend/pass.ts";
import { Registry } from "../backend/pipeline.ts";
import { collect } from "./options.ts";
import type { Stage } from "./pass-page.ts";

export interface PassFlags extends Pick<PassOptions, "startAfter" | "stopAfter" | "stopBefore"> {
  readonly plugin?: readonly string[];
  readonly runPass?: readonly string[];
  readonly disablePass?: readonly string[];
  readonly passOption?: readonly string[];
  readonly printAfter?: readonly string[];
  readonly timePasses?: boolean;
  readonly html?: string;
  readonly function?: string;
}

export function withPlugIns(command: Command): Command {
  return command.option("--plugin <file>", "register the passes that a TypeScript file exports", collect);
}

export function withPassFlags(command: Command): Command {
  return withPlugIns(command)
    .option("--stop-after <pass>", "write machine IR as it is after a pass, or 'read'")
    .option("--stop-before <pass>", "write machine IR as it is before a pass")
    .option("--start-after <pass>", "take machine IR on from there; by default, from where it stopped")
    .option("--run-pass <pass>", "run only this pass, and write machine IR", collect)
    .option("--disable-pass <pass>", "leave a pass out", collect)
    .option("--pass-option <setting>", "as in schedule.share=8", collect)
    .option("--print-after <pass>", "print machine IR after a pass, 'read' or 'all'", collect)
    .option("--time-passes", "print how long each pass took")
    .option("--html <file>", "write a page that shows a function after every pass")
    .option(
      "--function <name>",
      "the function to print or show; by default all are printed and the first is shown",
    );
}

export async function plugInsOf(paths: readonly string[] = []): Promise<Pass[]> {
  if (paths.length === 0) return [];
  const { loadPlugIn } = await import("./plug-ins.ts");
  return (await Promise.all(paths.map(loadPlugIn))).flat();
}

/** `report` is for when the compile has ended. */
export async function passOptionsOf(
  flags: PassFlags,
  input: string,
): Promise<{ options: PassOptions; report(): Promise<void> }> {
  const plugIns = await plugInsOf(flags.plugin);
  const times = flags.timePasses ? new Map<string, number>() : undefined;
  for (const name of flags.printAfter ?? [])
    if (name !== "all" && name !== READ) new Registry(plugIns).step(name);
  const watcher = new Watcher(flags);
  const options = {
    plugIns,
    times,
    disable: flags.disablePass,
    passOptions: flags.passOption,
    runPasses: flags.runPass,
    afterPass: flags.printAfter || flags.html ? watcher.see.bind(watcher) : undefined,
  };
  const report = async (): Promise<void> => {
    if (times) printTimes(times);
    if (options.afterPass) await watcher.finish(input);
  };
  return { options, report };
}

class Watcher {
  private readonly names: string[] = [];
  private readonly stages: Stage[] = [];

  constructor(private readonly flags: PassFlags) {}

  see(pass: string, print: () => string, name: string): void {
    const { printAfter = [], html, function: only } = this.flags;
    if (pass === READ) this.names.push(name);
    if (only !== undefined && name !== only) return;
    if (printAfter.includes(pass) || printAfter.includes("all")) console.error(`; after ${pass}\n${print()}`);
    if (html && name === (only ?? this.names[0])) this.stages.push({ pass, text: print() });
  }

  async finish(input: string): Promise<void> {
    const { html, function: name = this.names[0] } = this.flags;
    if (name === undefined ? html : !this.names.includes(name))
      fail(
        undefined,
        `${input} defines no function${name ? ` '${name}'` : ""}`,
        nearestMatch(name ?? "", this.names),
      );
    if (html === undefined) return;
    const { passPage } = await import("./pass-page.ts");
    writeOutput(html, passPage(name, this.stages), { inputs: [input] });
  }
}

function printTimes(times: ReadonlyMap<string, number>): void {
  const total = [...times.values()].reduce((sum, time) => sum + time, 0);
  for (const [name, time] of [...times, ["total", total] as const]) {
    const share = ((100 * time) / total).toFixed(1);
    console.error(`${name.padEnd(20)}${time.toFixed(1).padStart(9)} ms${share.padStart(7)}%`);
  }
}
