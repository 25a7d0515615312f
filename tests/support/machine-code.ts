/** What the tests and benchmarks of `as`, `dis` and `link` take from LLVM and the C libraries. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cached, versionOf } from "./cache.ts";
import type { Platform } from "./platforms.ts";
import { compileCommand, machineFlags } from "./toolchain.ts";
import { succeed, tool } from "./tools.ts";

/** The path of what `llc -O2` writes for an IR file. */
export function llcAssembly(ir: string): Promise<string> {
  return cached("llc.s", [versionOf(tool("llc")), readFileSync(ir)], (path) =>
    succeed(
      compileCommand("llc", "-O2", ir, path).map((word) =>
        word.replace("-filetype=obj", "-filetype=asm").replace("+relax", "-relax"),
      ),
    ),
  );
}

/** Without linker relaxation, which isaforge does not ask for. */
export function llvmMcCommand(platform: Platform, ir: string, assembly: string, output: string): string[] {
  const flags = machineFlags(readFileSync(ir, "latin1")).map((flag) => flag.replace("+relax", "-relax"));
  return [tool("llvm-mc"), `-triple=${platform.target}`, "-filetype=obj", ...flags, assembly, "-o", output];
}

/** The start files and archives of a static C program. */
export async function librariesOf(platform: Platform): Promise<string[]> {
  if (!platform.tools.includes("riscv64-glibc"))
    return (await platform.linkCommand([], "lld")).filter((word) => /\.[oa]$/.test(word));
  const from = (path: string, names: string[]): string[] => names.map((name) => join(dirname(path), name));
  const [libc, libgcc] = [tool("riscv64-glibc"), tool("riscv64-libgcc")];
  return [
    ...from(libc, ["crt1.o", "libm.a", "libc.a"]),
    ...from(libgcc, ["crtbeginT.o", "libgcc.a", "libgcc_eh.a", "crtend.o"]),
  ];
}
