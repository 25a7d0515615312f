// `npm test`: installs what the tests need, builds, and runs Vitest with any arguments given.
// With `--all` it first runs the linter, the formatter's check and the type checker, and measures coverage.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { installTools } from "./tools.js";

process.chdir(join(import.meta.dirname, ".."));

function step(command, ...args) {
  const { status } = spawnSync(command, args, { stdio: "inherit", shell: process.platform === "win32" });
  if (status !== 0) process.exit(status ?? 1);
}

const missing = installTools("test");
if (missing.length > 0) {
  console.log(`These Debian packages, or the tools in them, are missing: ${missing.join(" ")}`);
  if (process.env.CI === "true") process.exit(1);
  console.log("The suites that need them are skipped.");
}

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// `npm ci` builds and generates too.
if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) step("npm", "ci");
else step("npm", "run", "prepare");

const args = process.argv.slice(2).map((argument) => (argument === "--all" ? "--coverage" : argument));
if (process.argv.includes("--all")) {
  step("npm", "run", "lint");
  step("npm", "run", "typecheck");
}
step("npx", "vitest", "run", ...args);
