/** C programs built by `cc` and run by `run`, and the same built for this machine. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "./spec.ts";
import { execute, HOME, ISAFORGE, succeed, tool, type Outcome } from "./tools.ts";

export const STARTER = readFileSync(join(HOME, "specs/examples/starter/cpu.yaml"), "utf8");

/** What to give `--target`. The folders are copies, so that nothing is generated in the checkout. */
export const TARGETS = {
  riscv32: "riscv32",
  riscv64: "riscv64",
  "x86-64": "x86-64",
  mips32: "mips32",
  ppc32: "ppc32",
  msp430: "msp430",
  lc3: "lc3",
  starter: folderWith({ "cpu.yaml": STARTER }),
  tiny: folderWith({ "cpu.yaml": readFileSync(join(HOME, "snapshots/tiny/tiny.yaml")) }),
  "big-endian, without multiplication": folderWith({
    "cpu.yaml": STARTER.replace("byteOrder: little", "byteOrder: big")
      .replace("[riscv32]", "[mips]")
      .replace(/^ {2}mul:.*\n/m, ""),
  }),
};

const MAX_STEPS = "3000000000";

export async function runC(target: string, args: readonly string[], input = ""): Promise<Outcome> {
  const program = join(folderWith({}), "program");
  await succeed([...ISAFORGE, "cc", "--clang", tool("clang"), ...args, "--target", target, "-o", program]);
  return execute([...ISAFORGE, "run", program, "--target", target, "--max-steps", MAX_STEPS], { input });
}

export async function runOnHost(args: readonly string[], input = ""): Promise<Outcome> {
  const program = join(folderWith({}), "program");
  await succeed([tool("clang"), "-O1", ...args, "-lm", "-o", program]);
  return execute([program], { input });
}
