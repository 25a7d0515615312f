/** Assembles small programs in memory, and runs them in each of the simulator's ways and under QEMU. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { assemble } from "../../backend/assembler/assemble.ts";
import { Diagnostics } from "../../backend/diagnostics.ts";
import { writeExecutable } from "../../backend/linker/executable.ts";
import { link } from "../../backend/linker/link.ts";
import { ElfFile } from "../../backend/object/elf-reader.ts";
import { SegmentFlag } from "../../backend/object/elf.ts";
import { resolveFeatures } from "../../backend/target/features.ts";
import type { SimulatedTarget } from "../../oracle/simulator/cpu.ts";
import { Machine, type MachineOptions } from "../../oracle/simulator/machine.ts";
import type { Stop } from "../../oracle/simulator/stop.ts";
import { Recording } from "../../oracle/simulator/system/streams.ts";
import { withFolder } from "./cache.ts";
import { platformNamed } from "./platforms.ts";
import { emulate } from "./toolchain.ts";
import { inParallel, succeed, tool } from "./tools.ts";

/** All the features of the shipped RISC-V targets that QEMU has. */
export const QEMU_FEATURES = "+m,+a,+d,+c,+b,+zifencei";

export function featuresOf({ machineCode }: SimulatedTarget, features?: string): Uint8Array {
  return resolveFeatures(machineCode.features, {}, { features });
}

/** From the entry modules of a target that was generated in memory. */
export function targetFrom(load: <T>(entry: string) => T): SimulatedTarget {
  return {
    ...load<SimulatedTarget>("assembler"),
    ...load<SimulatedTarget>("simulator"),
    decoder: load("decoder"),
  };
}

export function executableFrom(
  { machineCode }: SimulatedTarget,
  features: Uint8Array,
  text: string,
): ElfFile {
  const diagnostics = new Diagnostics();
  const object = assemble(machineCode, "program.s", Buffer.from(text), { features }, diagnostics);
  const program = link(machineCode, [new ElfFile(object, "program.o")], {}, diagnostics);
  return new ElfFile(writeExecutable(program), "program");
}

export function machineWith(target: SimulatedTarget, elf: ElfFile, options: MachineOptions): Machine {
  const machine = new Machine(target, { streams: new Recording(), ...options });
  machine.loadElf(elf);
  return machine;
}

/**
 * Runs a program by the reference alone, then by the interpreter's handlers, and then translated. Only code that
 * has run is translated, so it is the same machine each time, with its data put back.
 */
export function runEachWay(target: SimulatedTarget, features: Uint8Array, elf: ElfFile): Stop[] {
  const tuning = { samplePeriod: 5, translation: 0, module: Infinity, handlers: Infinity };
  const machine = machineWith(target, elf, { features, tuning });
  // The third run translates, which takes effect from the start of the fourth.
  const stages = [{}, { handlers: 1 }, { module: 0, samplePeriod: 1e6 }, {}];
  return stages.map((stage) => {
    Object.assign(tuning, stage);
    for (const segment of elf.segments) {
      if (segment.flags & SegmentFlag.Write) machine.writeMemory(segment.address, elf.contentsOf(segment));
    }
    machine.pc = elf.entry;
    return machine.run();
  });
}

/** The programs that do not exit with zero under QEMU, each with its status. */
export function failuresUnderQemu(
  name: string,
  programs: Iterable<readonly [string, ElfFile]>,
): Promise<string[]> {
  return withFolder(async (folder) => {
    const results = await inParallel([...programs], async ([file, elf]) => {
      const path = join(folder, file);
      writeFileSync(path, elf.bytes, { mode: 0o755 });
      const { status } = await emulate(platformNamed(name), [path], { seconds: 5 });
      return status === 0 ? [] : [`${file}: ${status}`];
    });
    return results.flat();
  });
}

/**
 * The instructions that the installed QEMU is known to get wrong. Before 8.0, `ctzw` looks past the word, and it
 * aborts on a vector conversion toward zero unless other float arithmetic comes just ahead of that.
 */
export async function qemuFaults(name: string, onVectors = false): Promise<string[]> {
  const version = await succeed([tool(platformNamed(name).emulator), "--version"]);
  if (!name.startsWith("riscv") || Number(/version (\d+)/.exec(version)?.[1]) >= 8) return [];
  return onVectors ? ["vfcvt.rtz.x.f.v", "vfcvt.rtz.xu.f.v"] : name === "riscv64" ? ["ctzw"] : [];
}
