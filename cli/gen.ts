/** `isaforge gen` */
import type { Command } from "commander";
import type { Diagnostics } from "../backend/diagnostics.ts";
import { reporting } from "./options.ts";

export function register(program: Command): void {
  program
    .command("gen")
    .description("check specs and write their typed modules")
    .argument("[specs...]", "shipped targets or spec folders; by default, every shipped target")
    .action((specs: string[]) => reporting(async (diagnostics) => void (await gen(specs, diagnostics))));
}

/** Generates each spec, or every shipped target if there are none. Returns the folders that it wrote. */
export async function gen(specs: readonly string[], diagnostics: Diagnostics): Promise<string[]> {
  const { generate, shippedTargets, targetsOf } = await import("../generator/generate.ts");
  const folders: string[] = [];
  for (const spec of specs.length === 0 ? shippedTargets().keys() : specs.flatMap(targetsOf)) {
    folders.push(await generate(spec, diagnostics));
  }
  return folders;
}
