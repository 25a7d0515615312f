/** The command line. Each command lives in a bundle of its own, and only the one that is asked for is loaded. */
import { Command } from "commander";
import { UserError } from "../backend/diagnostics.ts";
import { version } from "../package.json";
import { allowTuning } from "./jit.ts";

const COMMANDS: Readonly<Record<string, () => Promise<{ register(program: Command): void }>>> = {
  init: () => import("./init.ts"),
  gen: () => import("./gen.ts"),
  explain: () => import("./explain.ts"),
  compile: () => import("./compile.ts"),
  passes: () => import("./passes.ts"),
  as: () => import("./as.ts"),
  dis: () => import("./dis.ts"),
  link: () => import("./link.ts"),
  cc: () => import("./cc.ts"),
  run: () => import("./run.ts"),
  verify: () => import("./verify.ts"),
  test: () => import("./test.ts"),
  testgen: () => import("./testgen.ts"),
};

async function main(): Promise<void> {
  allowTuning();
  const program = new Command("isaforge")
    .description("Describe a CPU in YAML; get its compiler backend, assembler, linker and simulator.")
    .version(version);
  const wanted = process.argv[2];
  for (const load of Object.hasOwn(COMMANDS, wanted) ? [COMMANDS[wanted]] : Object.values(COMMANDS)) {
    (await load()).register(program);
  }
  await program.parseAsync();
}

main().catch((error: unknown) => {
  const usersMistake = error instanceof UserError;
  console.error(usersMistake ? error.message : error);
  process.exitCode = usersMistake ? 1 : 70;
});
