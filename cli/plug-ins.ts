/** Loads the passes that a user's own TypeScript files export. */
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { compileFunction } from "node:vm";
import { build, formatMessages, type BuildFailure } from "esbuild";
import { fail } from "../backend/diagnostics.ts";
import { LEVELS, type Pass } from "../backend/pass.ts";
import { HOME } from "../generator/home.ts";

const ALIASES = {
  "isaforge/target": join(HOME, "backend/target/index.ts"),
  "isaforge/pass": join(HOME, "backend/plug-in.ts"),
};

/** Each pass has the code that it came from as its `source`. */
export async function loadPlugIn(path: string): Promise<Pass[]> {
  const module = { exports: {} };
  const source = await bundled(path);
  compileFunction(source, ["module", "require"], { filename: path })(module, createRequire(resolve(path)));
  const passes = Object.values<Partial<Pass> | undefined>(module.exports).filter(
    (each): each is Pass =>
      typeof each?.name === "string" && typeof each.create === "function" && LEVELS.includes(each.level!),
  );
  if (passes.length > 0) return passes.map((pass) => ({ ...pass, source }));
  fail(undefined, `${path} exports no pass`, {
    fix: "export an object with a name, a description, a level and a create function",
  });
}

async function bundled(path: string): Promise<string> {
  try {
    const { outputFiles } = await build({
      entryPoints: [resolve(path)],
      bundle: true,
      write: false,
      platform: "node",
      format: "cjs",
      alias: ALIASES,
      logLevel: "silent",
    });
    return outputFiles[0].text;
  } catch (error) {
    const messages = await formatMessages((error as BuildFailure).errors, { kind: "error" });
    fail(undefined, `the plug-in ${path} does not compile\n${messages.join("").trimEnd()}`);
  }
}
