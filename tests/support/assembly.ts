/** Assembling in memory, with isaforge and with llvm-mc, and looking at the objects. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assemble } from "../../backend/assembler/assemble.ts";
import { Diagnostics } from "../../backend/diagnostics.ts";
import { holdsRelocations } from "../../backend/object/elf.ts";
import { ElfFile } from "../../backend/object/elf-reader.ts";
import { SectionFlag } from "../../backend/object/streamer.ts";
import { resolveFeatures } from "../../backend/target/features.ts";
import type { DecisionTree, MachineCode } from "../../backend/target/machine-code.ts";
import { loadEntry, machineCodeOf, targetForTriple } from "../../cli/targets.ts";
import { withFolder } from "./cache.ts";
import { summarise } from "./spec.ts";
import { succeed, tool } from "./tools.ts";

export function shipped(triple: string): { code: MachineCode; tree: DecisionTree } {
  const target = targetForTriple(triple);
  return { code: machineCodeOf(target), tree: loadEntry(target, "decoder") };
}

export function assembled(
  code: MachineCode,
  source: string | Uint8Array,
  features = "",
  path = "test.s",
  diagnostics = new Diagnostics(),
): ElfFile {
  const options = { features: resolveFeatures(code.features, {}, { features }) };
  return new ElfFile(
    assemble(code, path, Buffer.from(source), options, diagnostics),
    path.replace(/s$/, "o"),
  );
}

/** As `mistakesIn` gives those of a spec. */
export function assemblyMistakes(code: MachineCode, source: string | Uint8Array, features = ""): string[] {
  const diagnostics = new Diagnostics();
  diagnostics.attempt(() => assembled(code, source, features, "test.s", diagnostics));
  return summarise(diagnostics);
}

export function byLlvm(triple: string, source: string, features: string): Promise<ElfFile> {
  return withFolder(async (folder) => {
    const output = join(folder, "llvm.o");
    await succeed(
      [
        tool("llvm-mc"),
        `-triple=${triple}`,
        `-mattr=${features}`,
        ...(triple === "mips" ? ["-mcpu=mips32r2"] : []),
        "-filetype=obj",
        "-x86-relax-relocations=false",
        "-o",
        output,
      ],
      { input: source },
    );
    return new ElfFile(readFileSync(output), "llvm.o");
  });
}

/** What an outside tool prints about a file. */
export function inspect(command: readonly string[], bytes: Uint8Array): Promise<string> {
  return withFolder((folder) => {
    writeFileSync(join(folder, "file"), bytes);
    return succeed([...command, join(folder, "file")]);
  });
}

export function hexOf(file: ElfFile, name = ".text"): string {
  return Buffer.from(file.sections.find((section) => section.name === name)?.data ?? []).toString("hex");
}

/** What a program would get from an object: the loaded sections, with each relocation's target as a name or a place. */
export function loadedContents(file: ElfFile): Record<string, unknown> {
  const symbols = file.symbols();
  const loaded = file.sections.flatMap(({ name, type, flags, size }, index) => {
    if ((flags & SectionFlag.Allocate) === 0 || size === 0 || name === ".eh_frame" || name === ".reginfo")
      return [];
    const table = file.sections.find((each) => holdsRelocations(each) && each.info === index);
    const relocations = (table ? file.relocations(table) : []).map(({ offset, type, symbol, addend }) => {
      const { name, binding, section, value } = symbols[symbol];
      return `${offset} ${type} ${binding === 0 && section > 0 ? `${file.sections[section].name}+${value + addend}` : `${name}+${addend}`}`;
    });
    return [[name, { type, flags, size, bytes: hexOf(file, name), relocations: relocations.sort() }]];
  });
  return Object.fromEntries(loaded);
}

/** The instructions of a listing, without addresses, bytes and the names of targets. */
export function instructionsIn(listing: string): string[] {
  // llvm-objdump gives a lock prefix a line of its own.
  return [
    ...listing
      .replace(/\tlock\n *[\da-f]+:[ \da-f]+\t/g, "\tlock\t")
      .matchAll(/^ *[\da-f]+:[ \da-f]+\t(.*?)( <.*>)?$/gm),
  ].map((match) => match[1].trimEnd());
}
