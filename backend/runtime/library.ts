/**
 * The C runtime, as a library for the linker. Clang turns the sources into IR once for each front end, whatever
 * the spec. A function is compiled from that when a program first needs it, so a changed spec costs little.
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fail, type SourceFile } from "../diagnostics.ts";
import type { Library } from "../linker/archive.ts";
import { ElfFile } from "../object/elf-reader.ts";
import { keyOf, recall, remember, sharedCache } from "./cache.ts";
import type { Clang } from "./clang.ts";
import { membersOf } from "./members.ts";

/** Without these the optimiser would turn a helper's own loop or test back into the operation that calls it. */
const NO_IDIOMS = ["-ffreestanding", "-Xclang", "-no-implicit-float"];
const FLAGS = ["-S", "-emit-llvm", "-Os", "-ffp-contract=off", "-fforce-enable-int128", ...NO_IDIOMS];

/** The spec decides these, and reading them again for each function would take long. */
const CPU_ATTRIBUTES = / "target-(cpu|features)"="[^"]*"/g;

/** The IR of each source in `folder`, which is backend/runtime, by its name. */
export async function runtimeUnits(clang: Clang, folder: string): Promise<Record<string, string>> {
  const [sources, headers] = ["source", "include"].map((part) =>
    readdirSync(join(folder, part))
      .sort()
      .map((name) => ({ name, path: join(folder, part, name) })),
  );
  const texts = [...sources, ...headers].map(({ name, path }) => [name, readFileSync(path, "utf8")]);
  const cache = sharedCache(`runtime-${keyOf(clang.key, FLAGS, CPU_ATTRIBUTES.source, texts)}.json`);
  const translate = async (): Promise<string> => {
    const units = sources
      .filter(({ name }) => name.endsWith(".c"))
      .map(async ({ name, path }) => [
        name.slice(0, -2),
        (await clang.run(path, FLAGS)).toString().replace(CPU_ATTRIBUTES, ""),
      ]);
    return JSON.stringify(Object.fromEntries(await Promise.all(units)));
  };
  return JSON.parse((recall(cache) ?? remember(cache, await translate())).toString());
}

export class RuntimeLibrary implements Library {
  private readonly members: [name: string, module: () => string][];
  private readonly cache: string;

  /** `settings` must change whenever `compile` would give other code. Objects are kept under `folder`. */
  constructor(
    units: Readonly<Record<string, string>>,
    private readonly compile: (file: SourceFile) => Uint8Array,
    settings: unknown,
    folder: string,
  ) {
    this.members = Object.entries(units).flatMap(([unit, text]) => [...membersOf(unit, text)]);
    this.cache = join(folder, keyOf(units, settings));
    // A unit that defines these comes first, and wins.
    for (const name of ["__write", "__read"]) {
      const refuse = (): never =>
        fail(undefined, "the program uses the console, but the spec has none", {
          fix: `give it 'ports: { console: ADDRESS }' or 'systemCalls', or define ${name} in the program`,
        });
      this.members.push([name, refuse]);
    }
  }

  index(offer: (name: string, member: number) => void): void {
    this.members.forEach(([name], member) => offer(name, member));
  }

  open(member: number): ElfFile {
    const [name, module] = this.members[member];
    const [path, cache] = [`runtime(${name})`, join(this.cache, `${name}.o`)];
    return new ElfFile(
      recall(cache) ?? remember(cache, this.compile({ path, text: Buffer.from(module()) })),
      path,
    );
  }
}
