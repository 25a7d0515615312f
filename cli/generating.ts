/** The generator, which is loaded only by the commands that turn out to need it. */
import type { Diagnostics } from "../backend/diagnostics.ts";
import { withQuickOptimisation } from "./jit.ts";

/** Generates a shipped target or a folder, and returns the folder that it wrote. */
export async function generateTarget(spec: string, diagnostics: Diagnostics): Promise<string> {
  const { generate } = await import("../generator/generate.ts");
  // All of the generator's own work comes before it first waits.
  return withQuickOptimisation(Infinity, () => generate(spec, diagnostics));
}
