// Bundles the command line into dist/. Each module that is imported dynamically gets a bundle of its own,
// so a command reads no code but its own. Bundles share no classes: `instanceof` does not cross them.
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { buildSchema } from "./schema.js";

const home = join(import.meta.dirname, "..");
const dist = join(home, "dist");
const bundles = new Map();

function write(name, contents) {
  // An unchanged file keeps its time, and so whatever was cached for it.
  if (existsSync(join(dist, name)) && readFileSync(join(dist, name)).equals(Buffer.from(contents))) return;
  const temporary = join(dist, `${name}.${process.pid}`);
  writeFileSync(temporary, contents, { mode: name === "isaforge.cjs" ? 0o755 : 0o644 });
  renameSync(temporary, join(dist, name));
}

const splitDynamicImports = {
  name: "split-dynamic-imports",
  setup({ onResolve }) {
    onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) => {
      if (kind !== "dynamic-import") return undefined;
      const entry = resolve(resolveDir, path);
      const name = relative(home, entry).replace(/[\\/]/g, "-").replace(/ts$/, "cjs");
      bundle(entry, name);
      return { path: `./${name}`, external: true };
    });
  },
};

// Loading it costs 4 ms, and commander wants it only for a feature that we do not use.
const deferChildProcess = {
  name: "defer-child-process",
  setup({ onResolve, onLoad }) {
    const namespace = "deferred";
    onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      /[\\/]commander[\\/]/.test(importer) ? { path, namespace } : undefined,
    );
    onLoad({ filter: /./, namespace }, () => ({
      contents: 'exports.spawn = (...args) => process.getBuiltinModule("node:child_process").spawn(...args);',
    }));
  },
};

function bundle(entry, name) {
  if (bundles.has(name)) return;
  const options = {
    entryPoints: [entry],
    bundle: true,
    write: false,
    platform: "node",
    target: "node20",
    format: "cjs",
    external: ["ts-morph", "esbuild", "z3-solver"],
    define: { "import.meta.dirname": "__dirname" },
    supported: { "dynamic-import": false },
    // Less to read and less bytecode to load. Names stay, for stack traces and profiles.
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 500,
    plugins: [splitDynamicImports, deferChildProcess],
  };
  // One command that does not build leaves the others usable.
  const built = build(options).then(
    ({ outputFiles }) => write(name, outputFiles[0].contents) ?? outputFiles[0].hash,
    () => void (process.exitCode = 1),
  );
  bundles.set(name, built);
}

mkdirSync(dist, { recursive: true });
await buildSchema(home);
bundle(join(home, "cli/start.ts"), "isaforge.cjs");
bundle(join(home, "cli/main.ts"), "cli-main.cjs");
bundle(join(home, "cli/library.ts"), "library.cjs");
const hashes = [];
for (const built of bundles.values()) hashes.push(await built);
// Targets generated from users' specs are stale once this changes.
write("build-id", createHash("sha256").update(hashes.sort().join()).digest("hex"));
