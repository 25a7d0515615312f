/** Banks and their mappings as text, for `explain banks` and the snapshots. */
import { NO_BANK } from "../../backend/target/banks.ts";
import { typeName } from "../../backend/target/types.ts";
import { showCondition, showOperation, type Rule } from "../compiler/rules.ts";
import type { Model } from "../model/model.ts";
import { banksOf } from "./banks.ts";
import { mappingsOf } from "./mappings.ts";

export function describeBanks(model: Model): string[] {
  const banks = banksOf(model);
  const inferred = banks.hierarchy.classes.slice(model.classes.length);
  const [partial, whole] = [banks.partialMappings(), banks.valueMappings()];
  return [
    ...inferred.map(
      ({ name, registers }) => `inferred class ${name}: ${registers.map((each) => each.printed).join(" ")}`,
    ),
    ...banks.all.flatMap(({ id, name, size, covered, copyCosts, spillsTo }) => [
      `bank ${name}: ${size} bits`,
      ...[...covered].map(([node, reason]) => `  covers ${node.name}, which ${reason}`),
      `  partial mappings of ${partial.flatMap(({ bank, length }) => (bank === id ? length : [])).join(", ")} bits`,
      ...whole.flatMap(({ type, parts }) =>
        parts.length > 1 && parts[0].bank === id
          ? `  holds ${typeName(type)} as ${parts.length} parts of ${parts[0].length} bits`
          : [],
      ),
      ...[...copyCosts].map(([to, cost]) => `  a copy to ${to} costs ${cost}`),
      ...(spillsTo
        ? [`  spills to ${spillsTo.bank}  [${showCondition(spillsTo.condition) || "always"}]`]
        : []),
    ]),
  ];
}

/** The operations that have a choice of banks, or that move a value from one to another. */
export function describeMappings(model: Model, rules: readonly Rule[]): string[] {
  const { all } = banksOf(model);
  const byOperation = new Map<string, ReturnType<typeof mappingsOf>>();
  for (const mapping of mappingsOf(model, rules)) {
    const { op, type, source } = mapping.rule.shape;
    const name = showOperation(op, type, source);
    byOperation.set(name, [...(byOperation.get(name) ?? []), mapping]);
  }
  return [...byOperation].flatMap(([name, mappings]) => {
    if (new Set(mappings.flatMap(({ banks }) => banks).filter((bank) => bank !== NO_BANK)).size < 2)
      return [];
    return mappings.map(({ rule, cost, banks }) => {
      const when = showCondition(rule.condition);
      return `mapping ${name}: ${banks.map((bank) => all[bank]?.name ?? "-").join(", ")}; costs ${cost}${when && `  [${when}]`}`;
    });
  });
}
