/**
 * Loads a CommonJS bundle with V8's bytecode for it, which is kept in a file beside it. Parsing and compiling
 * would otherwise be most of a short run. (Node has such a cache of its own from version 22.)
 */
import { closeSync, fstatSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

const CACHE_SUFFIX = ".bytecode";
/** ts-morph, and the TypeScript compiler that it loads. */
const CACHED_PACKAGE = /^(\.\/|@?ts-morph)/;
/** Of a larger file, only the functions that the first run called are kept. */
const MAX_WHOLE = 4 << 20;
/** A multiple of eight, so that the bytecode is aligned and V8 need not copy it. */
const STAMP_BYTES = 64;
const loaded = new Map<string, { stamp: string; exports: unknown }>();

/** Its exports. It runs again only if its file has been replaced. */
export function loadBundle<T>(path: string): T {
  const file = openSync(path, "r");
  try {
    const { size, ctimeMs } = fstatSync(file);
    const stamp = `${size} ${ctimeMs}`.padEnd(STAMP_BYTES);
    if (loaded.get(path)?.stamp !== stamp)
      loaded.set(path, { stamp, exports: run(path, readFileSync(file).toString(), stamp) });
    return loaded.get(path)?.exports as T;
  } finally {
    closeSync(file);
  }
}

function run(path: string, text: string, stamp: string): unknown {
  const source = `(function (module, exports, require, __dirname, __filename) {${text}\n})`;
  const cache = quietly(() => readFileSync(path + CACHE_SUFFIX));
  const cachedData =
    cache?.toString("latin1", 0, stamp.length) === stamp ? cache.subarray(stamp.length) : undefined;
  const script = new Script(source, { filename: path, cachedData });
  if (cachedData === undefined || script.cachedDataRejected) {
    if (text.length < MAX_WHOLE) quietly(() => save(path, stamp, () => compileWhole(path, source)));
    else process.once("exit", () => quietly(() => save(path, stamp, () => script)));
  }
  const module = { exports: {} };
  const require = (name: string): unknown => process.getBuiltinModule(name) ?? requireFrom(path, name);
  script.runInThisContext()(module, module.exports, require, dirname(path), path);
  return module.exports;
}

function requireFrom(path: string, name: string): unknown {
  // Node's own search would take a millisecond to find one of our bundles.
  if (name.endsWith(".cjs")) return loadBundle(join(dirname(path), name));
  const require = process.getBuiltinModule("node:module").createRequire(path);
  return CACHED_PACKAGE.test(name) ? loadBundle(require.resolve(name)) : require(name);
}

function save(path: string, stamp: string, compiled: () => Script): void {
  // A folder that cannot be written is found out before any work is done.
  const temporary = `${path}.${process.pid}.${process.hrtime.bigint()}.tmp`;
  writeFileSync(temporary, stamp);
  writeFileSync(temporary, compiled().createCachedData(), { flag: "a" });
  renameSync(temporary, path + CACHE_SUFFIX);
}

/** V8 compiles a function when it is first called, and would leave the others out. */
function compileWhole(path: string, source: string): Script {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--no-lazy");
  // The offset keeps V8 from handing back the script that it has just compiled.
  const script = new Script(source, { filename: path, columnOffset: 1 });
  setFlagsFromString("--lazy");
  return script;
}

/** The cache may be missing, and its folder may be read-only. */
function quietly<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
