// Runs a TypeScript program of this repository: node scripts/run.js FILE.ts [ARGUMENTS...]
import { readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const keepDirname = {
  name: "keep-dirname",
  setup({ onLoad }) {
    onLoad({ filter: /\.[jt]s$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("import.meta.dirname", JSON.stringify(dirname(path))),
      loader: "ts",
    }));
  },
};

const [entry] = process.argv.splice(2, 1);
const outfile = join(import.meta.dirname, `../.cache/run-${process.pid}.mjs`);
await build({
  entryPoints: [entry],
  outfile,
  bundle: true,
  platform: "node",
  format: "esm",
  packages: "external",
  plugins: [keepDirname],
});
process.on("exit", () => rmSync(outfile, { force: true }));
await import(pathToFileURL(outfile));
