/**
 * Loads a CommonJS bundle with V8's bytecode for it, which is kept in a file beside it. Parsing and compiling
 * would otherwise be most of a short run. (Node has such a cache of its own from version 22.)
 */
import { closeSync, fstatSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

const CACHE_SUFFIX = ".bytecode";
const loaded = new Map<string, { stamp: string; exports: unknown }>();

/** Its exports. It runs again only if its file has been replaced. */
export function loadBundle<T>(path: string): T {
  const file = openSync(path, "r");
  try {
    const { size, ctimeMs } = fstatSync(file);
    const stamp = `${size} ${ctimeMs}\n`;
    if (loaded.get(path)?.stamp !== stamp)
      loaded.set(path, { stamp, exports: run(path, readFileSync(file, "utf8"), stamp) });
    return loaded.get(path)?.exports as T;
  } finally {
    closeSync(file);
  }
}

function run(path: string, text: string, stamp: string): unknown {
  const source = `(function (module, exports, require, __dirname) {${text}\n})`;
  const cache = quietly(() => readFileSync(path + CACHE_SUFFIX));
  const cachedData =
    cache?.toString("latin1", 0, stamp.length) === stamp ? cache.subarray(stamp.length) : undefined;
  const script = new Script(source, { filename: path, cachedData });
  if (cachedData === undefined || script.cachedDataRejected) quietly(() => save(path, source, stamp));
  const outer = createRequire(path);
  const module = { exports: {} };
  const require = (name: string): unknown =>
    name.startsWith("./") ? loadBundle(join(dirname(path), name)) : outer(name);
  script.runInThisContext()(module, module.exports, require, dirname(path));
  return module.exports;
}

function save(path: string, source: string, stamp: string): void {
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, stamp);
  // V8 compiles a function when it is first called, and would leave the others out. The offset keeps it from
  // handing back the script that it has just compiled that way.
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename: path, columnOffset: 1 });
  setFlagsFromString("--lazy");
  writeFileSync(temporary, script.createCachedData(), { flag: "a" });
  renameSync(temporary, path + CACHE_SUFFIX);
}

/** The cache may be missing, and its folder may be read-only. */
function quietly<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
