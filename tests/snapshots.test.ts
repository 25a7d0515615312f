/** The examples and snapshots of each shipped target, as `isaforge test` finds them. `npm test -- -u` updates them. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { Diagnostics, formatDiagnostic } from "../backend/diagnostics.ts";
import { testSpec } from "../cli/test.ts";
import { shippedTargets } from "../generator/read/folders.ts";

const EXAMPLES = ["specs/examples/mac", "specs/examples/starter"];

test.each([...shippedTargets().keys(), ...EXAMPLES])("%s", async (name) => {
  const diagnostics = new Diagnostics();
  const { examples, examplesPassed, snapshots } = await testSpec(name, diagnostics);
  expect(diagnostics.all.map(formatDiagnostic)).toEqual([]);
  expect(examplesPassed).toBe(examples);
  for (const { path, text } of snapshots) {
    if (text === undefined) expect(existsSync(path), `${path} is left over`).toBe(false);
    else await expect.soft(text).toMatchFileSnapshot(resolve(path));
  }
});
