/** Tuning of V8 for commands that run for a fraction of a second. */

/** Below this, V8 optimises too little for the setting to pay for itself. */
const LEAST_INPUT_BYTES = 1 << 19;

/** On `globalThis`, since each bundle has its own copy of this module. */
const OWN_PROCESS = Symbol.for("isaforge.ownProcess");

/** The command line calls this. A program that uses the library keeps its own flags. */
export function allowTuning(): void {
  Reflect.set(globalThis, OWN_PROCESS, true);
}

/**
 * Flags for the time of the work, each beside its default. V8 may be optimising on another thread as they change, so
 * only flags that it reads once for a function will do. It aborts if `--max-inlined-bytecode-size` falls meanwhile.
 */
export type Tuning = readonly (readonly [during: string, after: string])[];

/** For a few long loops. */
export const NO_INLINING: Tuning = [["--no-turbo-inlining", "--turbo-inlining"]];

/**
 * For hundreds of functions that are called again and again, that lean on small accessors, and that keep little of
 * what they allocate, so that the young generation need not grow.
 */
export const SMALL_INLINING: Tuning = [
  ["--max-inlined-bytecode-size-small=48", "--max-inlined-bytecode-size-small=27"],
  ["--max-inlined-bytecode-size-cumulative=0", "--max-inlined-bytecode-size-cumulative=920"],
  ["--no-turbo-loop-peeling", "--turbo-loop-peeling"],
  ["--no-use-osr", "--use-osr"],
  ["--no-turbo-escape", "--turbo-escape"],
  ["--no-turbo-move-optimization", "--turbo-move-optimization"],
  ["--no-turbo-store-elimination", "--turbo-store-elimination"],
  ["--ticks-before-optimization=1", "--ticks-before-optimization=3"],
  ["--semi-space-growth-factor=1", "--semi-space-growth-factor=2"],
];

/**
 * Runs `work` with V8 optimising less. Optimised code is then a little slower but ready much sooner, which is the
 * better trade for a short run. No bundle may be loaded meanwhile, as its bytecode is tied to V8's flags.
 */
export function withQuickOptimisation<T>(inputBytes: number, work: () => T, tuning = NO_INLINING): T {
  if (inputBytes < LEAST_INPUT_BYTES || !(OWN_PROCESS in globalThis)) return work();
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  for (const [during] of tuning) setFlagsFromString(during);
  try {
    return work();
  } finally {
    for (const [, after] of tuning) setFlagsFromString(after);
  }
}
