/** Chooses a generated target, by name, folder, triple or ELF header, and loads parts of it. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fail, type Diagnostics, type Span } from "../backend/diagnostics.ts";
import type { ElfFile } from "../backend/object/elf-reader.ts";
import type { MachineCode } from "../backend/target/machine-code.ts";
import { GENERATED } from "../generator/home.ts";
import {
  CACHE,
  isCurrent,
  MANIFEST,
  manifestsIn,
  readManifest,
  type Manifest,
} from "../generator/manifest.ts";
import type { SimulatedTarget } from "../oracle/simulator/cpu.ts";
import { loadBundle } from "./bundles.ts";
import { generateTarget } from "./generating.ts";

export interface Target {
  readonly folder: string;
  readonly manifest: Manifest;
}

/** What `--target` gives: a shipped name, a folder or `folder:target`. A folder is regenerated if it changed. */
export async function targetNamed(spec: string, diagnostics: Diagnostics): Promise<Target> {
  if (/^\w[\w.-]*$/.test(spec) && existsSync(join(GENERATED, spec, MANIFEST)))
    return targetAt(join(GENERATED, spec));
  const [, folder = spec, name] = (!existsSync(spec) && /^(.*):([\w.-]+)$/.exec(spec)) || [];
  const current = manifestsIn(resolve(folder, CACHE)).filter((target) =>
    isCurrent(target.folder, target.manifest),
  );
  const cached = current.find(({ manifest }) =>
    name === undefined ? !manifest.family : manifest.name === name,
  );
  if (cached !== undefined) return cached;
  return targetAt(await generateTarget(spec, diagnostics));
}

/** The shipped target for an LLVM triple, which the input gives at `span`. */
export function targetForTriple(triple: string | undefined, span?: Span): Target {
  const architecture = triple?.split("-")[0] ?? "";
  return shippedTarget(
    ({ triples, standIn }) => !standIn && triples.includes(architecture),
    triple ? `no shipped target compiles for '${triple}'` : "the input names no target",
    span,
  );
}

/** What an ELF file says of its target. `name` is the record that we write into ours. */
export type ElfIdentity = Manifest["elf"] & { readonly name: string | undefined };

export function targetForElf({ name, machine, bits, bigEndian }: ElfIdentity, path: string): Target {
  if (name !== undefined)
    return shippedTarget(
      (manifest) => manifest.name === name,
      `${path} was made for '${name}', which is not a shipped target`,
    );
  const matches = ({ elf }: Manifest): boolean =>
    elf.machine === machine && elf.bits > 32 === bits > 32 && elf.bigEndian === bigEndian;
  return shippedTarget(matches, `no shipped target has the ELF machine number ${machine} of ${path}`);
}

export function targetForFile({ record, machine, bits, bigEndian, path }: ElfFile): Target {
  return targetForElf({ name: record?.name, machine, bits, bigEndian }, path);
}

/** The shipped target that assembly names in a build attribute, as compilers' output does. */
export function targetForAssembly(source: Buffer, path: string): Target {
  const named = /^\s*\.attribute\s+\w+\s*,\s*"([a-z]+\d*)/m.exec(source.toString("latin1", 0, 1 << 16))?.[1];
  const matches = ({ architecture }: Manifest): boolean => architecture === named;
  return shippedTarget(matches, `${path} does not say which target it is for`);
}

export function machineCodeOf(target: Target): MachineCode {
  return loadEntry<{ machineCode: MachineCode }>(target, "assembler").machineCode;
}

export function simulatedTarget(target: Target): SimulatedTarget {
  const { simulation } = loadEntry<Pick<SimulatedTarget, "simulation">>(target, "simulator");
  return { machineCode: machineCodeOf(target), decoder: loadEntry(target, "decoder"), simulation };
}

/** The exports of one of the target's entry modules. */
export function loadEntry<T>({ folder }: Target, entry: string): T {
  return loadBundle(resolve(folder, `${entry}.cjs`));
}

function targetAt(folder: string): Target {
  return { folder, manifest: readManifest(folder) };
}

function shippedTarget(matches: (manifest: Manifest) => boolean, otherwise: string, span?: Span): Target {
  const targets = manifestsIn(GENERATED);
  const names = targets.map(({ manifest }) => manifest.name).join(", ");
  return (
    targets.find(({ manifest }) => matches(manifest)) ??
    fail(span, otherwise, {
      fix: names ? `give --target with a spec folder or one of ${names}` : "run 'isaforge gen' first",
    })
  );
}
