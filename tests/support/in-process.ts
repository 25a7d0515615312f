/** Compiling within the test process, where coverage sees it and every pass checks its work. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, type CompileOptions } from "../../backend/compile.ts";
import type { CompilerTarget } from "../../backend/target/compiler.ts";
import type { MachineCode } from "../../backend/target/machine-code.ts";
import { withFolder } from "./cache.ts";
import { platformNamed, type Platform } from "./platforms.ts";
import { printingMain, randomFunctions, type Flavour } from "./random-ir.ts";
import { buildAndRun, emulate, programFrom, toIr } from "./toolchain.ts";
import { succeed, type Outcome } from "./tools.ts";

export interface Compiler {
  readonly compiler: CompilerTarget;
  readonly machineCode: MachineCode;
}

export async function shipped(name: string): Promise<Compiler> {
  const { compiler } = await import(`../../generated/${name}/compiler.ts`);
  const { machineCode } = await import(`../../generated/${name}/assembler.ts`);
  return { compiler, machineCode };
}

export function compilerIn(target: { load<T>(entry: string): T }): Compiler {
  return { ...target.load<Compiler>("assembler"), ...target.load<Compiler>("compiler") };
}

export function compileText(
  ir: string | Uint8Array,
  { compiler, machineCode }: Compiler,
  options: CompileOptions = {},
): Uint8Array {
  return compile({ path: "test.ll", text: Buffer.from(ir) }, compiler, machineCode, {
    verify: true,
    ...options,
  });
}

/** Labels and instructions, one a line. */
export function assemblyOf(ir: string | Uint8Array, target: Compiler, options: CompileOptions = {}): string {
  const lines = Buffer.from(compileText(ir, target, { ...options, assembly: true }))
    .toString()
    .split("\n");
  return lines
    .flatMap((line) => (/^(\t[a-z]|\S+:)/.test(line) ? line.trim().replace("\t", " ") : []))
    .join("\n");
}

export function runText(
  ir: string | Uint8Array,
  target: Compiler,
  platform: Platform,
  options?: CompileOptions,
): Promise<Outcome> {
  return withFolder(async (folder) => {
    const [object, executable] = [join(folder, "test.o"), join(folder, "test")];
    writeFileSync(object, compileText(ir, target, options));
    await succeed([...(await platform.linkCommand([object], "lld")), "-o", executable]);
    return emulate(platform, [executable]);
  });
}

/** The lines that give hand-written IR the platform's target, with its features as the attributes `#0`. */
export async function preambleFor(platform: Platform): Promise<string> {
  const { sources } = await programFrom("empty.c", "void f(void) {}");
  const lines = readFileSync(await toIr(sources[0], platform, "-O2"), "utf8").split("\n");
  const features = /"target-cpu"="[^"]*" "target-features"="[^"]*"/.exec(lines.join())?.[0];
  return [
    ...lines.filter((line) => /^(target |!)/.test(line)),
    `attributes #0 = { nounwind ${features} }`,
    "",
  ].join("\n");
}

/** LLVM's 32-bit targets lack some of the wide arithmetic, and the results do not depend on the target. */
export const REFERENCE = platformNamed("riscv64");

/** Random functions, a program of them for `platform`, and what that prints when LLVM compiles it. */
export async function randomProgram(seed: number, count: number, flavour: Flavour, platform: Platform) {
  const functions = randomFunctions(seed, count, flavour);
  const programFor = async (machine: Platform) =>
    (await preambleFor(machine)) + functions + printingMain(count);
  const reference = await programFrom("random.ll", await programFor(REFERENCE));
  const expected = await buildAndRun(reference, { platform: REFERENCE, level: "-O0", backend: "llc" });
  return { functions, ir: await programFor(platform), expected };
}
