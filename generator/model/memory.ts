/** The regions of memory that `link` places a program in. */
import { fail, type Diagnostics } from "../../backend/diagnostics.ts";
import type { Region } from "../../backend/target/machine-code.ts";
import { bigintOf, choiceOf, nameOf, wordOf } from "../read/scalars.ts";
import type { Entry, EntryOf } from "../read/spec.ts";
import type { Text } from "../read/values.ts";
import { buildAll, mapAll } from "./table.ts";

export function buildMemory(
  entries: readonly Entry<EntryOf<"memory">>[],
  diagnostics: Diagnostics,
  addressUnit = 1,
): Region[] {
  const regions: Region[] = [];
  const claimed = new Set<string>();
  const claim = (verb: string, contents: readonly Text[] | undefined): string[] =>
    mapAll(contents, (content) => {
      if (!content.text.startsWith(".")) choiceOf(content, ["code", "constants", "data", "zeros"]);
      if (claimed.has(`${verb} ${content.text}`))
        fail(content.span, `another region ${verb} '${content.text}' already`);
      claimed.add(`${verb} ${content.text}`);
      return wordOf(content);
    });
  return buildAll(entries, diagnostics, (keys, { name }) => {
    const [start, size] = [keys.start, keys.size].map((text) => {
      const value = bigintOf(text);
      return value >= 0n && value < 1n << 52n
        ? Number(value) * addressUnit
        : fail(text.span, "expected a number from 0 to 2^52");
    });
    const other = regions.find((region) => region.start < start + size && start < region.start + region.size);
    if (other) fail(name.span, `the region '${name.text}' overlaps '${other.name}'`);
    const region = {
      name: nameOf(name),
      start,
      size,
      holds: claim("holds", keys.holds),
      stores: claim("stores", keys.stores),
    };
    regions.push(region);
    return region;
  });
}
