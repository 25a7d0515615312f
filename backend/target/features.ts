/** Which features are on: from a spec's defaults, an input's attributes and the command line. */
import { fail, nearestMatch, type Diagnostics, type Span } from "../diagnostics.ts";

/** Features are named by their ids, which are positions in `names`. The last is `size`. */
export interface FeatureTable {
  readonly names: readonly string[];
  /** Closed under implication. */
  readonly implies: readonly (readonly number[])[];
  readonly cpus: ReadonlyMap<string, readonly number[]>;
  readonly defaultCpu: string | undefined;
  readonly defaults: readonly number[];
  /** Those that an extension adds: on unless the command line says otherwise. */
  readonly own: readonly number[];
  /** Names that the target lacks and that cannot be passed over. */
  readonly refused: readonly string[];
  /** Whether an input's CPU and features are another machine's. */
  readonly standIn: boolean;
}

/** `features` is a list of changes such as `+a,-b`. */
export interface FeatureRequest {
  readonly cpu?: string;
  readonly features?: string;
}

/** Holds when all of `requires` are on and all of `unless` are off. */
export interface FeatureTest {
  readonly requires: readonly number[];
  readonly unless: readonly number[];
}

export function passes({ requires, unless }: FeatureTest, enabled: Uint8Array): boolean {
  for (let i = 0; i < requires.length; i++) if (enabled[requires[i]] === 0) return false;
  for (let i = 0; i < unless.length; i++) if (enabled[unless[i]] !== 0) return false;
  return true;
}

/**
 * One byte for each feature. The spec's default features apply unless the input gives a CPU or features of its
 * own, or the command line names a CPU other than the default. `span` is where the input asks.
 */
export function resolveFeatures(
  table: FeatureTable,
  input: FeatureRequest,
  overrides: FeatureRequest,
  span?: Span,
): Uint8Array {
  const asked = table.standIn ? {} : input;
  const cpu = resolveCpu(table, input, overrides);
  const chosen = new Uint8Array(table.names.length);
  const byDefault = asked.cpu === undefined && asked.features === undefined && cpu === table.defaultCpu;
  for (const feature of [...(byDefault ? table.defaults : []), ...(table.cpus.get(cpu ?? "") ?? [])])
    chosen[feature] = 1;
  change(table, chosen, asked.features ?? "", span);
  for (const feature of table.own) chosen[feature] = 1;
  return changedFeatures(table, chosen, overrides.features ?? "");
}

/** An input's CPU that the spec does not know is passed over, as its features are listed beside it. */
export function resolveCpu(
  table: FeatureTable,
  input: FeatureRequest,
  { cpu }: FeatureRequest,
): string | undefined {
  if (cpu === undefined)
    return !table.standIn && table.cpus.has(input.cpu ?? "") ? input.cpu : table.defaultCpu;
  if (table.cpus.has(cpu)) return cpu;
  const known = [...table.cpus.keys()];
  fail(undefined, `unknown CPU '${cpu}'`, {
    fix: nearestMatch(cpu, known).fix ?? `the spec names ${known.join(", ") || "none"}`,
  });
}

/** A copy of `enabled` after `changes`, with all that its features imply. */
export function changedFeatures(
  table: FeatureTable,
  enabled: Uint8Array,
  changes: string,
  span?: Span,
): Uint8Array {
  const result = enabled.slice();
  change(table, result, changes, span);
  table.implies.forEach(
    (implied, feature) => result[feature] && implied.forEach((other) => (result[other] = 1)),
  );
  return result;
}

/** Warns of names on the command line that the spec lacks, which may be misspelt. */
export function checkOverrides(
  table: FeatureTable,
  { features = "" }: FeatureRequest,
  diagnostics: Diagnostics,
): void {
  for (const [name] of changesOf(features)) {
    if (table.names.includes(name)) continue;
    diagnostics.warning(undefined, `the spec has no feature '${name}'`, nearestMatch(name, table.names));
  }
}

function change(table: FeatureTable, chosen: Uint8Array, changes: string, span: Span | undefined): void {
  for (const [name, on] of changesOf(changes)) {
    const feature = table.names.indexOf(name);
    if (on && table.refused.includes(name))
      fail(span, `the feature '${name}' is not supported, and cannot be passed over`);
    if (feature < 0) continue;
    chosen[feature] = Number(on);
    if (!on) table.implies.forEach((implied, other) => implied.includes(feature) && (chosen[other] = 0));
  }
}

function changesOf(list: string): [name: string, on: boolean][] {
  return (list.match(/[^\s,]+/g) ?? []).map((item) => [item.replace(/^[+-]/, ""), item[0] !== "-"]);
}
