/** `isaforge dis` */
import type { Command } from "commander";
import { fail, type Diagnostics } from "../backend/diagnostics.ts";
import {
  disassembleElf,
  disassembleImage,
  type ListingOptions,
} from "../backend/disassembler/disassemble.ts";
import { readInput, writeOutput } from "../backend/files.ts";
import { requireMadeFor } from "../backend/object/conventions.ts";
import { ElfFile, isElf } from "../backend/object/elf-reader.ts";
import { checkOverrides } from "../backend/target/features.ts";
import type { DecisionTree } from "../backend/target/machine-code.ts";
import { parseAddress, reporting, withFeatures, type TargetOptions } from "./options.ts";
import { loadEntry, machineCodeOf, targetForFile, targetNamed } from "./targets.ts";

export type DisassembleOptions = TargetOptions & ListingOptions;

export function register(program: Command): void {
  withFeatures(program.command("dis"))
    .description("list the code of an ELF file or a raw image")
    .argument("<file>")
    .option("-o, --output <file>", "where the listing goes", "-")
    .option("-r, --reloc", "show relocations")
    .option("--no-aliases", "show each instruction as it is encoded")
    .option("--address <number>", "where a raw image starts", parseAddress)
    .action((file: string, options: DisassembleOptions & { output: string }) =>
      reporting(async (diagnostics) =>
        writeOutput(options.output, await disassembleFile(file, options, diagnostics), { inputs: [file] }),
      ),
    );
}

/** The listing, in UTF-8. */
export async function disassembleFile(
  path: string,
  options: DisassembleOptions,
  diagnostics: Diagnostics,
): Promise<Uint8Array> {
  const bytes = readInput(path);
  if (bytes.toString("latin1", 0, 7) === "!<arch>")
    fail(undefined, `${path} is an archive`, { fix: "take its objects out with 'ar x'" });
  const file = isElf(bytes) ? new ElfFile(bytes, path) : undefined;
  const target = options.target
    ? await targetNamed(options.target, diagnostics)
    : targetForFile(
        file ??
          fail(undefined, `${path} is not an ELF file`, { fix: "to list it as a raw image, give --target" }),
      );
  const [code, tree] = [machineCodeOf(target), loadEntry<DecisionTree>(target, "decoder")];
  checkOverrides(code.features, options, diagnostics);
  if (file === undefined) return disassembleImage(code, tree, bytes, options);
  requireMadeFor(code, file);
  return disassembleElf(code, tree, file, options);
}
