/** `isaforge passes` */
import type { Command } from "commander";
import { runsAt, type Level } from "../backend/pass.ts";
import { PIPELINE } from "../backend/pipeline.ts";
import { levelOf } from "./compile.ts";

export function register(program: Command): void {
  program
    .command("passes")
    .description("list the compiler's passes in order")
    .option("-O <level>", "0, 2 or s", "2")
    .action(({ O }: { O: string }) => {
      const listed = passesAt(levelOf(O));
      const width = Math.max(...listed.map(({ name }) => name.length));
      for (const { name, description } of listed) console.log(`${name.padEnd(width)}  ${description}`);
    });
}

export function passesAt(level: Level = "2"): { readonly name: string; readonly description: string }[] {
  return PIPELINE.filter((pass) => runsAt(pass, level)).map(({ name, description }) => ({
    name,
    description,
  }));
}
