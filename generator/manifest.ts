/** What commands need to know of a generated target before they load any of it. Loads nothing heavy. */
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { GENERATED, HOME, SPECS } from "./home.ts";

export const MANIFEST = "target.json";
/** Where a user's folder keeps what is generated from it. */
export const CACHE = ".isaforge";
/** Where a generated target keeps the parts of the C runtime that have been compiled for it. */
export const RUNTIME_OBJECTS = "runtime";
/** The copy of the schema in `CACHE`, which editors can be pointed at wherever isaforge is installed. */
export const SCHEMA = "schema.json";

export interface Manifest {
  readonly name: string;
  /** Whether its folder declares other targets too. */
  readonly family: boolean;
  readonly triples: readonly string[];
  /** Whether they are borrowed from another CPU. */
  readonly standIn: boolean;
  /** What the build attribute that lists its features starts with; "" if it has none. */
  readonly architecture: string;
  readonly elf: { readonly machine: number; readonly bits: number; readonly bigEndian: boolean };
  /** The folders of its spec, relative to the generated one. */
  readonly sources: readonly string[];
  /** Changes with any file of its spec, and with the tool. */
  readonly fingerprint: string;
}

/** The files of a spec, in the order that they are read. */
export function specFiles(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => /^[^.].*\.ya?ml$/is.test(name));
  return names.sort().map((name) => join(folder, name));
}

/** Where the target `name`, read from `sources`, is generated. */
export function outputFolder(name: string, sources: readonly string[]): string {
  const own = resolve(sources[sources.length - 1]);
  return resolve(own, "..") === SPECS ? join(GENERATED, name) : join(own, CACHE, name);
}

/** The targets that have been generated into the subfolders of `parent`. */
export function manifestsIn(parent: string): { folder: string; manifest: Manifest }[] {
  const folders = existsSync(parent)
    ? readdirSync(parent)
        .sort()
        .map((name) => join(parent, name))
    : [];
  return folders.flatMap((folder) => {
    try {
      return { folder, manifest: readManifest(folder) };
    } catch {
      // It is generated again.
      return [];
    }
  });
}

export function readManifest(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, MANIFEST), "utf8"));
}

/** Changes with the tool's own code. */
export function buildId(): string {
  const path = join(HOME, "dist/build-id");
  // A folder from someone else may come with generated code, which must not be run. They cannot know this time.
  return existsSync(path) ? `${readFileSync(path)} ${statSync(path, { bigint: true }).ctimeNs}` : "";
}

export function fingerprintOf(
  sources: readonly string[],
  folder: string,
  read: (path: string) => Buffer = readFileSync,
): Pick<Manifest, "sources" | "fingerprint"> {
  // Loading node:crypto takes milliseconds that shipped targets need not pay.
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256");
  hash.update(buildId());
  for (const source of [...sources, join(SPECS, "common")].filter((each) => existsSync(each))) {
    for (const path of specFiles(source))
      hash
        .update(`\0${relative(source, path)}\0`)
        .update((sources.includes(source) ? read : readFileSync)(path));
  }
  return { sources: sources.map((source) => relative(folder, source)), fingerprint: hash.digest("hex") };
}

export function isCurrent(folder: string, { sources, fingerprint }: Manifest): boolean {
  return (
    fingerprintOf(
      sources.map((source) => resolve(folder, source)),
      folder,
    ).fingerprint === fingerprint
  );
}
