/** The generator's pipeline: a checked model, then TypeScript modules, then a bundle for each entry module. */
import { lstatSync, mkdirSync, readdirSync, rmSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { build, transform, type Plugin } from "esbuild";
import { fail, type Diagnostics } from "../backend/diagnostics.ts";
import { readInput, reason, writeOutput } from "../backend/files.ts";
import { architectureOf } from "../backend/object/conventions.ts";
import { recall } from "../backend/runtime/cache.ts";
import { bitsOf } from "../backend/target/types.ts";
import { testPatterns } from "./claims/patterns.ts";
import { compilerModules } from "./compiler/index.ts";
import { featureModules } from "./emit/features.ts";
import type { GeneratedModule } from "./emit/module.ts";
import { printModules } from "./emit/print.ts";
import { simulatorModules } from "./emit/simulator.ts";
import { GENERATED, HOME, SPECS } from "./home.ts";
import { machineCodeModules } from "./machine-code/index.ts";
import { fingerprintOf, MANIFEST, outputFolder, RUNTIME_OBJECTS, SCHEMA, type Manifest } from "./manifest.ts";
import { loadModel } from "./model/load.ts";
import type { Model } from "./model/model.ts";
import { HEADER, instructionsHeader } from "./platform/header.ts";
import { platformModules } from "./platform/index.ts";
import { asRead } from "./read/yaml.ts";

export { shippedTargets, targetsOf } from "./read/folders.ts";

type ModuleMaker = (model: Model, diagnostics: Diagnostics) => GeneratedModule[];

const MAKERS: readonly ModuleMaker[] = [
  featureModules,
  simulatorModules,
  machineCodeModules,
  compilerModules,
  platformModules,
  testPatterns,
];

const MAX_WRITES = 10;

/** Generates a shipped target or a folder, as `loadModel` takes them, and returns the folder that it wrote. */
export async function generate(spec: string, diagnostics: Diagnostics): Promise<string> {
  // esbuild is a process of its own, which starts meanwhile.
  transform("").catch(() => {});
  const model = loadModel(spec, diagnostics);
  const folder = outputFolder(model.name, model.folders);
  const manifest: Manifest = {
    name: model.name,
    family: model.family,
    triples: model.triples,
    standIn: model.standIn,
    architecture: architectureOf(
      String(model.elf.attributes?.tags.find(({ features }) => features.length > 0)?.value ?? ""),
    ),
    elf: { machine: model.elf.machine, bits: bitsOf(model.word), bigEndian: model.bigEndian },
    ...fingerprintOf(model.folders, folder, asRead),
  };
  const files = (await generateFiles(model, diagnostics)).set(HEADER, instructionsHeader(model));
  // A run for another version of the spec may be writing too. The last to finish finds any mixture.
  for (let tries = 0; tries < MAX_WRITES; tries++) {
    write(folder, manifest, files);
    if ([...files].every(([name, text]) => recall(join(folder, name))?.equals(Buffer.from(text))))
      return folder;
  }
  rmSync(join(folder, MANIFEST), { force: true });
  fail(undefined, `another run keeps writing to ${folder}`);
}

function write(folder: string, manifest: Manifest, files: ReadonlyMap<string, string>): void {
  const shipped = dirname(folder) === GENERATED;
  try {
    // A folder from someone else could bring links that lead the writing and the removing elsewhere.
    if (!shipped) [dirname(folder), folder, join(folder, "..", SCHEMA)].forEach(dropLink);
    mkdirSync(folder, { recursive: true });
    for (const name of readdirSync(folder)) dropLink(join(folder, name));
  } catch (error) {
    fail(undefined, `cannot make ${folder}: ${reason(error)}`);
  }
  // The manifest vouches for the rest, so it is spoilt first and written last.
  writeOutput(join(folder, MANIFEST), JSON.stringify({ ...manifest, fingerprint: "" }));
  for (const [name, text] of files) writeOutput(join(folder, name), text);
  if (!shipped) writeOutput(join(folder, "..", SCHEMA), readInput(join(SPECS, SCHEMA)));
  rmSync(join(folder, RUNTIME_OBJECTS), { recursive: true, force: true, maxRetries: 3 });
  for (const name of readdirSync(folder)) {
    if (/\.(ts|cjs)$/.test(name) && !files.has(name)) rmSync(join(folder, name), { force: true });
  }
  writeOutput(join(folder, MANIFEST), `${JSON.stringify(manifest, undefined, 2)}\n`);
}

function dropLink(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(path);
}

/** The text of every `.ts` module and `.cjs` bundle, by file name. */
export async function generateFiles(
  model: Model,
  diagnostics: Diagnostics,
  makers = MAKERS,
): Promise<Map<string, string>> {
  const modules = makers.flatMap((make) => diagnostics.attempt(() => make(model, diagnostics)) ?? []);
  diagnostics.throwIfFailed();
  const files = printModules(modules);
  const { outputFiles } = await build({
    entryPoints: modules.filter(({ entry }) => entry).map(({ name }) => ({ in: `./${name}.ts`, out: name })),
    bundle: true,
    write: false,
    outdir: "out",
    outExtension: { ".js": ".cjs" },
    absWorkingDir: HOME,
    platform: "node",
    target: "node20",
    format: "cjs",
    minifyWhitespace: true,
    logLevel: "silent",
    plugins: [fromMemory(files)],
  });
  for (const { path, text } of outputFiles) files.set(path.replace(/.*[\\/]/, ""), text);
  return files;
}

function fromMemory(files: ReadonlyMap<string, string>): Plugin {
  const namespace = "generated";
  return {
    name: namespace,
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^isaforge\/target$/ }, () => ({ path: join(HOME, "backend/target/index.ts") }));
      onResolve({ filter: /^\.\// }, ({ path, kind, namespace: from }) =>
        kind === "entry-point" || from === namespace
          ? { path: path.slice(2).replace(/(\.ts)?$/, ".ts"), namespace }
          : undefined,
      );
      onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: files.get(path), loader: "ts" }));
    },
  };
}
