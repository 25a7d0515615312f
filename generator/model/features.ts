/** Features, and conditions on them. */
import { nameOf } from "../read/scalars.ts";
import type { EntryOf } from "../read/spec.ts";
import { makeMapping, Text } from "../read/values.ts";
import type { Context } from "./context.ts";
import type { Condition, Feature } from "./model.ts";
import { Table } from "./table.ts";

export function featureTable({ spec, diagnostics }: Context): Table<EntryOf<"features">, Feature> {
  const text = (value: string): Text => new Text(value, spec.name.span);
  const size = makeMapping(
    [[text("description"), text("Optimise for size")]],
    spec.name.span,
  ) as EntryOf<"features">;
  for (const { name } of spec.named.features) {
    if (name.text === "size") diagnostics.error(name.span, "every target has the feature 'size' already");
  }
  const entries = [
    ...spec.named.features,
    { name: text("size"), value: size, requires: [], unless: [], layer: 0 },
  ];
  const table: Table<EntryOf<"features">, Feature> = new Table(
    "feature",
    entries,
    spec.removed.get("features"),
    diagnostics,
    (value, { name }) => {
      return {
        name: nameOf(name),
        span: name.span,
        id: -1,
        description: value.description?.text ?? "",
        implies: withImplied(table.getAll(value.implies)),
      };
    },
  );
  return table;
}

export function withImplied(features: readonly Feature[]): Feature[] {
  return [...new Set(features.flatMap((feature) => [feature, ...feature.implies]))];
}

/** Holds when all of `conditions` do. */
export function allOf(...conditions: readonly Condition[]): Condition {
  return {
    requires: [...new Set(conditions.flatMap(({ requires }) => requires))],
    unless: [...new Set(conditions.flatMap(({ unless }) => unless))],
  };
}

/** Whether some set of features meets the condition. */
export function isSatisfiable({ requires, unless }: Condition): boolean {
  return !withImplied(requires).some((feature) => unless.includes(feature));
}
