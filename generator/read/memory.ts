/** Reads the small YAML file that `link --memory` takes: a spec's `memory` section by itself. */
import { fail, type Diagnostics } from "../../backend/diagnostics.ts";
import type { Region } from "../../backend/target/machine-code.ts";
import { buildMemory } from "../model/memory.ts";
import type { Document } from "./built/schema.ts";
import { validateDocument } from "./validate.ts";
import { entriesOf, isMapping, spanOf, type Located } from "./values.ts";
import { readYamlFile } from "./yaml.ts";

export function readMemoryFile(path: string, diagnostics: Diagnostics): Region[] {
  const [document] = readYamlFile(path, diagnostics);
  diagnostics.throwIfFailed();
  if (!isMapping(document) || document.memory === undefined) {
    fail(document && spanOf(document), `${path} has no 'memory'`, {
      fix: "list the regions under 'memory:'",
    });
  }
  validateDocument(document, diagnostics);
  diagnostics.throwIfFailed();
  const entries = entriesOf((document as Located<Document>).memory);
  const regions = buildMemory(
    entries.map(([name, value]) => ({ name, value, requires: [], unless: [], layer: 0 })),
    diagnostics,
  );
  diagnostics.throwIfFailed();
  return regions;
}
