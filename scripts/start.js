// `npm start`: installs and builds what is missing, then takes the starter CPU from YAML to a running program.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";

process.chdir(join(import.meta.dirname, ".."));

function step(command, args, options = {}) {
  const { status } = spawnSync(command, args, { stdio: "inherit", ...options });
  if (status !== 0) process.exit(status ?? 1);
}

function isaforge(...args) {
  console.log(`$ isaforge ${args.join(" ")}`);
  step(process.execPath, ["dist/isaforge.cjs", ...args]);
}

// `npm ci` builds and generates too.
const install = existsSync("node_modules/.package-lock.json") ? ["run", "prepare"] : ["ci"];
step("npm", [...install, "--silent"], { shell: process.platform === "win32" });

const spec = "specs/examples/starter";
const [object, program] = [".cache/hello.o", ".cache/hello"];
mkdirSync(".cache", { recursive: true });
isaforge("gen", spec);
isaforge("compile", "examples/hello.ll", "--target", spec, "-o", object);
isaforge("link", object, "--target", spec, "-o", program);
isaforge("run", program, "--target", spec);
