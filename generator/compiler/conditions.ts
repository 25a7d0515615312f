/** Conditions on features, as sets of bits: two for each feature, for "on" and for "off". */
import type { Condition, Feature } from "../model/model.ts";

export type FeatureMask = bigint;

export const ALWAYS: Condition = { requires: [], unless: [] };

export function both(...conditions: readonly Condition[]): Condition {
  const requires = [...new Set(conditions.flatMap((condition) => condition.requires))];
  return {
    requires: requires.filter((feature) => !requires.some((other) => other.implies.includes(feature))),
    unless: [...new Set(conditions.flatMap((condition) => condition.unless))],
  };
}

function on(feature: Feature): FeatureMask {
  return 1n << BigInt(2 * feature.id);
}

export function maskOf({ requires, unless }: Condition): FeatureMask {
  const needed = requires.flatMap((feature) => [feature, ...feature.implies]);
  return [...needed.map(on), ...unless.map((feature) => on(feature) << 1n)].reduce((a, b) => a | b, 0n);
}

export function conditionOf(mask: FeatureMask, features: readonly Feature[]): Condition {
  return both({
    requires: features.filter((feature) => (mask & on(feature)) !== 0n),
    unless: features.filter((feature) => (mask & (on(feature) << 1n)) !== 0n),
  });
}

/** The mask that says of every feature whether it is among `enabled` or implied by them. */
export function configurationOf(enabled: readonly Feature[], features: readonly Feature[]): FeatureMask {
  const present = maskOf({ requires: enabled, unless: [] });
  return (
    present | maskOf({ requires: [], unless: features.filter((feature) => (present & on(feature)) === 0n) })
  );
}

/** Whether `weaker` holds wherever `stronger` does. */
export function follows(weaker: FeatureMask, stronger: FeatureMask): boolean {
  return (weaker & ~stronger) === 0n;
}

export function isPossible(mask: FeatureMask): boolean {
  for (let rest = mask; rest !== 0n; rest >>= 2n) if ((rest & 3n) === 3n) return false;
  return true;
}
