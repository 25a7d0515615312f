/** A target with its features and ABI fixed, and the way from each kind of source to its code. */
import { join } from "node:path";
import { assemble } from "../backend/assembler/assemble.ts";
import { compile, type CompileOptions } from "../backend/compile.ts";
import { fail, nearestMatch, type Diagnostics, type SourceFile } from "../backend/diagnostics.ts";
import { readInput } from "../backend/files.ts";
import { Clang, outputOf, type ClangOutcome } from "../backend/runtime/clang.ts";
import { RuntimeLibrary, runtimeUnits } from "../backend/runtime/library.ts";
import { namesRegisters, RegisterNames } from "../backend/runtime/register-names.ts";
import type { AbiInfo, CompilerTarget } from "../backend/target/compiler.ts";
import { checkOverrides, passes, resolveFeatures, type FeatureRequest } from "../backend/target/features.ts";
import type { MachineCode, Region } from "../backend/target/machine-code.ts";
import { PLAIN_MEMORY, type FrontEnd, type Platform } from "../backend/target/platform.ts";
import { HOME } from "../generator/home.ts";
import { buildId, RUNTIME_OBJECTS } from "../generator/manifest.ts";
import { compilerOf } from "./compile.ts";
import { loadEntry, machineCodeOf, type Target } from "./targets.ts";
import type { Pass } from "../backend/pass.ts";

export interface ToolchainOptions extends FeatureRequest {
  /** By default, the last that the features allow. */
  readonly abi?: string;
  /** As after `-O`; by default 2. */
  readonly level?: string;
  /** Folders for `#include` and `.include`. */
  readonly include?: readonly string[];
  /** Further options for the front end, such as `-DNAME` or `-Wall`. */
  readonly clangFlags?: readonly string[];
  /** Its path or name. By default `ISAFORGE_CLANG`, or else one on PATH. */
  readonly clang?: string;
  /** Passes to register, for a spec that asks for them. */
  readonly plugIns?: readonly Pass[];
  /** Takes what clang says of a file that it accepts. */
  readonly onMessages?: (text: string) => void;
}

const RUNTIME = join(HOME, "backend/runtime");

export class Toolchain {
  readonly code: MachineCode;
  readonly compiler: CompilerTarget;
  readonly platform: Platform;
  /** What makes IR from any source come out with these features and this ABI. */
  readonly settings: CompileOptions;
  private readonly has: Uint8Array;
  private readonly abi: AbiInfo;
  private found: Clang | undefined;

  constructor(
    readonly target: Target,
    private readonly options: ToolchainOptions,
    private readonly diagnostics: Diagnostics,
  ) {
    this.code = machineCodeOf(target);
    this.compiler = compilerOf(target);
    this.platform = loadEntry<{ platform: Platform }>(target, "platform").platform;
    const { features } = this.code;
    checkOverrides(features, options, diagnostics);
    const has = (this.has = resolveFeatures(features, {}, options));
    const { abis } = this.compiler;
    this.abi =
      abis.findLast(({ name, when }) =>
        options.abi === undefined ? passes(when, has) : name === options.abi,
      ) ??
      fail(
        undefined,
        options.abi ? `the target has no ABI '${options.abi}'` : "no ABI suits these features",
        {
          fix: `its spec has ${abis.map(({ name }) => name).join(", ")}`,
          ...nearestMatch(
            options.abi ?? "",
            abis.map(({ name }) => name),
          ),
        },
      );
    const changes = features.names.map((name, id) => (has[id] ? "+" : "-") + name);
    this.settings = {
      cpu: options.cpu,
      features: changes.join(),
      abi: this.abi.name,
      plugIns: options.plugIns,
    };
  }

  async preprocess(path: string): Promise<Buffer> {
    return this.report(await this.clang.attempt(path, [...(await this.frontEndFlags()), "-E"]), path);
  }

  /** The LLVM IR of a C file. */
  async translate(path: string): Promise<Buffer> {
    const flags = [...(await this.frontEndFlags()), "-S", "-emit-llvm"];
    const outcome = await this.clang.attempt(path, flags);
    const mayNameRegisters = outcome.output
      ? namesRegisters(outcome.output.toString("latin1"))
      : outcome.messages.includes("register");
    if (!this.code.features.standIn || !mayNameRegisters) return this.report(outcome, path);
    const names = new RegisterNames(this.compiler.registers, this.frontEnd.registers);
    const source = names.disguise((await this.preprocess(path)).toString("latin1"), path);
    const again = await this.clang.attempt("-", [...flags, "-Qunused-arguments", "-xcpp-output"], source);
    return Buffer.from(names.restore(this.report(again, path).toString("latin1")), "latin1");
  }

  compile(file: SourceFile, options: CompileOptions = {}): Uint8Array {
    return compile(file, this.compiler, this.code, { ...options, ...this.settings });
  }

  assemble(path: string, source = readInput(path)): Uint8Array {
    const { features: overrides, include: includePaths } = this.options;
    const settings = { features: this.has, abi: this.abi.name, overrides, includePaths };
    return assemble(this.code, path, source, settings, this.diagnostics);
  }

  /** The runtime's IR, with the start-up code that suits a memory map. */
  async runtimeUnits(memory: readonly Region[]): Promise<Record<string, string>> {
    const { hosted, bare } = this.platform;
    return {
      platform: (memory.length === 0 && hosted) || bare,
      ...(await runtimeUnits(this.clang, RUNTIME)),
    };
  }

  async runtime(memory: readonly Region[]): Promise<RuntimeLibrary> {
    const { folder, manifest } = this.target;
    return new RuntimeLibrary(
      await this.runtimeUnits(memory),
      (file) => this.compile(file),
      [buildId(), manifest.fingerprint, this.settings],
      join(folder, RUNTIME_OBJECTS),
    );
  }

  /** The end of the memory that holds variables, or the first port in its upper half. */
  stackTop(memory: readonly Region[]): number {
    const plain = { start: 0, size: Math.min(2 ** this.code.addressBits, PLAIN_MEMORY) };
    const { start, size } = memory.find(({ holds }) => holds.includes("zeros")) ?? memory.at(-1) ?? plain;
    const top = Math.min(start + size, ...this.platform.ports.filter((port) => port >= start + size / 2));
    return top - (top % (this.abi.stackAlignment * this.compiler.addressUnit));
  }

  private get frontEnd(): FrontEnd {
    const [suitable] = this.platform.standIns;
    return (
      this.platform.frontEnd ??
      fail(undefined, `the spec of ${this.code.name} names no triple that clang can compile C for`, {
        fix: suitable
          ? `add 'triples: [${suitable}]' and 'standIn: true' to it`
          : "no front end has its address width and byte order; compile LLVM IR instead",
      })
    );
  }

  private get clang(): Clang {
    const command = this.options.clang || process.env.ISAFORGE_CLANG || undefined;
    return (this.found ??= new Clang(command, this.frontEnd, join(RUNTIME, "include")));
  }

  private async frontEndFlags(): Promise<string[]> {
    const { level = "2", include = [], clangFlags = [] } = this.options;
    return [
      `-O${level}`,
      "-D__isaforge__",
      `-D__${this.code.name.replace(/\W/g, "_")}__`,
      ...(this.code.features.standIn ? await this.standInFlags() : this.featureFlags()),
      ...include.map((folder) => `-I${folder}`),
      `-isystem${this.target.folder}`,
      ...clangFlags,
    ];
  }

  private async standInFlags(): Promise<string[]> {
    const oneThread = ["-D_Thread_local=", "-D__thread="];
    return [...(await this.clang.hidingFlags()), ...oneThread, "-Wno-atomic-alignment"];
  }

  /** Clang knows a real CPU's features, but not those that an extension adds. */
  private featureFlags(): string[] {
    if (!this.frontEnd.abis.includes(this.abi.name)) return [];
    const { names, own } = this.code.features;
    const known = names.filter((_, id) => this.has[id] && !own.includes(id));
    const flags = [...known.flatMap((name) => ["-target-feature", `+${name}`]), "-target-abi", this.abi.name];
    return flags.flatMap((flag) => ["-Xclang", flag]);
  }

  private report(outcome: ClangOutcome, path: string): Buffer {
    const output = outputOf(outcome, path);
    if (outcome.messages !== "") this.options.onMessages?.(outcome.messages);
    return output;
  }
}
