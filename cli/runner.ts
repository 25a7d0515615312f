/** Builds programs as `cc` does, and loads them as `run` does, with a target's default features. */
import { Diagnostics, fail } from "../backend/diagnostics.ts";
import { writeExecutable } from "../backend/linker/executable.ts";
import { link } from "../backend/linker/link.ts";
import { ElfFile } from "../backend/object/elf-reader.ts";
import { keyOf } from "../backend/runtime/cache.ts";
import { resolveFeatures } from "../backend/target/features.ts";
import type { Runner } from "../oracle/prover/calls.ts";
import { Machine } from "../oracle/simulator/machine.ts";
import { simulatedTarget, targetNamed } from "./targets.ts";
import { Toolchain } from "./toolchain.ts";

/** Throws if the target cannot run programs that use the runtime. */
export async function runnerFor(spec: string): Promise<Runner> {
  const target = await targetNamed(spec, new Diagnostics());
  const toolchain = new Toolchain(target, {}, new Diagnostics());
  const { code, platform } = toolchain;
  if (!platform.exits) fail(undefined, "the spec has no exit port or system call");
  const runtime = await toolchain.runtime(code.memory);
  const names = new Set<string>();
  runtime.index((name) => names.add(name));
  const definitions = new Map([["__stack", toolchain.stackTop(code.memory)]]);
  return {
    key: keyOf(target.manifest.fingerprint, await toolchain.runtimeUnits(code.memory)),
    names,
    load(ir) {
      const path = "test program";
      const object = new ElfFile(toolchain.compile({ path, text: Buffer.from(ir) }), path);
      const diagnostics = new Diagnostics();
      const program = link(code, [object, runtime], { definitions }, diagnostics);
      diagnostics.throwIfFailed();
      const elf = new ElfFile(writeExecutable(program), path);
      const machine = new Machine(simulatedTarget(target), {
        features: resolveFeatures(code.features, {}, {}),
      });
      machine.loadElf(elf);
      return { elf, machine };
    },
  };
}
