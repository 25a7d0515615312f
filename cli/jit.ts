/** Tuning of V8 for commands that run for a fraction of a second. */

/** Below this, V8 optimises too little for the setting to pay for itself. */
const LEAST_INPUT_BYTES = 1 << 19;

/**
 * Runs `work` with V8's inlining off. Optimised code is then a little slower but ready much sooner, which is the
 * better trade for a short run. No bundle may be loaded meanwhile, as its bytecode is tied to V8's flags.
 */
export function withQuickOptimisation<T>(inputBytes: number, work: () => T): T {
  if (inputBytes < LEAST_INPUT_BYTES) return work();
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--no-turbo-inlining");
  try {
    return work();
  } finally {
    setFlagsFromString("--turbo-inlining");
  }
}
