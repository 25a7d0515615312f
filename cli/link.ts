/** `isaforge link` */
import { existsSync } from "node:fs";
import { extname, join } from "node:path";
import type { Command } from "commander";
import { fail, nearestMatch, type Diagnostics } from "../backend/diagnostics.ts";
import { readInput, writeOutput } from "../backend/files.ts";
import { Archive, isArchive, type Library } from "../backend/linker/archive.ts";
import { writeExecutable } from "../backend/linker/executable.ts";
import { IMAGE_FORMATS, imagesOf, writeImage, type ImageFormat } from "../backend/linker/images.ts";
import { link, type Program } from "../backend/linker/link.ts";
import { writeMap } from "../backend/linker/map.ts";
import { ElfFile } from "../backend/object/elf-reader.ts";
import type { MachineCode, Region } from "../backend/target/machine-code.ts";
import { collect, parseAddress, reporting, withTarget } from "./options.ts";
import { machineCodeOf, targetForFile, targetNamed } from "./targets.ts";

export interface LinkFilesOptions {
  readonly target?: string;
  readonly output: string;
  readonly format?: "elf" | ImageFormat;
  /** The width of an image's words. By default that of an address, and a byte for `bin` and `ihex`. */
  readonly wordBits?: number;
  /** The one region to write an image of. */
  readonly region?: string;
  /** A YAML file of regions, which replaces the spec's. */
  readonly memory?: string;
  readonly base?: number;
  readonly entry?: string;
  readonly keep?: readonly string[];
  readonly keepUnused?: boolean;
  /** Each as `name=address`. */
  readonly define?: readonly string[];
  readonly library?: readonly string[];
  readonly libraryPath?: readonly string[];
  /** Where to write the link map. */
  readonly map?: string;
}

export function register(program: Command): void {
  const command = withTarget(program.command("link"))
    .description("link objects and archives into a static program")
    .argument("<inputs...>")
    .option("-o, --output <file>", "the program", "a.out")
    .option("-e, --entry <symbol>", "where execution starts; by default _start");
  withLinkOptions(command).action((paths: string[], options: LinkFilesOptions) =>
    reporting(async (diagnostics) => {
      for (const [path, contents] of await linkFiles(paths, options, diagnostics)) {
        writeOutput(path, contents, {
          executable: options.format === "elf" && path === options.output,
          inputs: paths,
        });
      }
    }),
  );
}

export function withLinkOptions(command: Command): Command {
  return command
    .addOption(
      command
        .createOption("--format <name>", "what to write")
        .choices(["elf", ...IMAGE_FORMATS])
        .default("elf"),
    )
    .option("--word-bits <n>", "the width of an image's words", parseAddress)
    .option("--region <name>", "write the image of this region alone")
    .option("--memory <file>", "a YAML file of memory regions, in place of the spec's")
    .option("--base <address>", "where the program starts, if there is no memory map", parseAddress)
    .option("--keep <symbol>", "keep a symbol that nothing uses; may be repeated", collect)
    .option("--keep-unused", "drop no section")
    .option("--define <name=address>", "define a symbol; may be repeated", collect)
    .option("-l, --library <name>", "link with libNAME.a; may be repeated", collect)
    .option("-L, --library-path <folder>", "where -l looks; may be repeated", collect)
    .option("--map <file>", "write a map of the program");
}

/** The contents of each file to write, by its path. */
export async function linkFiles(
  paths: readonly string[],
  options: LinkFilesOptions,
  diagnostics: Diagnostics,
): Promise<Map<string, Uint8Array | string>> {
  const inputs = [...paths.map((path) => openInput(path)), ...openLibraries(options)];
  const objects = inputs.filter((input) => input instanceof ElfFile);
  const target = options.target
    ? await targetNamed(options.target, diagnostics)
    : targetForFile(
        objects.find(({ record }) => record) ??
          objects[0] ??
          fail(undefined, "there is no object among the inputs", { fix: "give one, or give --target" }),
      );
  const code = machineCodeOf(target);
  return linkInputs(code, inputs, await memoryFor(code, options, diagnostics), options, diagnostics);
}

export function openInput(path: string, bytes = readInput(path)): ElfFile | Library {
  return isArchive(bytes) ? new Archive(bytes, path) : new ElfFile(bytes, path);
}

export function openLibraries({
  library = [],
  libraryPath = [],
}: Pick<LinkFilesOptions, "library" | "libraryPath">): (ElfFile | Library)[] {
  return library.map((name) => openInput(findLibrary(name, libraryPath)));
}

export async function memoryFor(
  code: MachineCode,
  { memory }: Pick<LinkFilesOptions, "memory">,
  diagnostics: Diagnostics,
): Promise<readonly Region[]> {
  if (memory === undefined) return code.memory;
  return (await import("../generator/read/memory.ts")).readMemoryFile(memory, diagnostics);
}

export function linkInputs(
  code: MachineCode,
  inputs: readonly (ElfFile | Library)[],
  memory: readonly Region[],
  options: LinkFilesOptions,
  diagnostics: Diagnostics,
): Map<string, Uint8Array | string> {
  const { format = "elf" } = options;
  if (memory.length > 0 && options.base !== undefined)
    fail(undefined, "--base is for programs without a memory map");
  const base = options.base ?? (format === "elf" ? undefined : 0);
  const program = link(
    code,
    inputs,
    { ...options, memory, base, definitions: new Map(options.define?.map(parseDefinition)) },
    diagnostics,
  );
  const files = new Map(
    format === "elf" ? [[options.output, writeExecutable(program)]] : imageFiles(program, format, options),
  );
  return options.map === undefined ? files : files.set(options.map, writeMap(program));
}

/** With several images, each has its region's name before the extension. */
function imageFiles(
  program: Program,
  format: ImageFormat,
  { output, region, wordBits }: LinkFilesOptions,
): [string, Uint8Array | string][] {
  const { code, regions } = program;
  const bits = wordBits ?? (format === "bin" || format === "ihex" ? 8 : 8 * Math.ceil(code.wordBits / 8));
  if (bits % 8 !== 0 || bits < 8 || bits > 1024)
    fail(undefined, "--word-bits takes a multiple of 8, up to 1024");
  const names = regions.map(({ name }) => name);
  if (region !== undefined && !names.includes(region))
    fail(undefined, `unknown region '${region}'`, nearestMatch(region, names));
  const images = imagesOf(program).filter((image) => region === undefined || image.region === region);
  if (images.length === 0) fail(undefined, `nothing is stored in ${region ?? "memory"}`);
  const extension = extname(output);
  return images.map((image) => [
    images.length === 1
      ? output
      : `${output.slice(0, output.length - extension.length)}.${image.region}${extension}`,
    writeImage(image, format, bits / 8, code.bigEndian),
  ]);
}

function findLibrary(name: string, folders: readonly string[]): string {
  return (
    folders.map((folder) => join(folder, `lib${name}.a`)).find((path) => existsSync(path)) ??
    fail(undefined, `cannot find lib${name}.a`, { fix: "name its folder with -L" })
  );
}

function parseDefinition(text: string): [string, number] {
  const [, name, address] =
    /^([^=]+)=(.+)$/.exec(text) ?? fail(undefined, `expected name=address after --define, found '${text}'`);
  return [name, parseAddress(address)];
}
