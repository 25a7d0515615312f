/** `gen`'s quick test of written patterns and peepholes, so that a wrong one does not wait for `verify`. */
import { Diagnostics } from "../../backend/diagnostics.ts";
import { isIntrinsic } from "../../backend/target/operations.ts";
import { isVector } from "../../backend/target/types.ts";
import type { Rule } from "../compiler/rules.ts";
import { writtenRules } from "../compiler/written.ts";
import type { Model } from "../model/model.ts";
import { claimOf } from "./rules.ts";
import { tryClaim } from "./trial.ts";
import { peepholeClaims } from "./peepholes.ts";

/** How many inputs to try on the spec's own patterns, and on those of a spec that it extends. */
const [OWN_TRIALS, INHERITED_TRIALS] = [16, 4];

/** Writes no module. */
export function testPatterns(model: Model, diagnostics: Diagnostics): [] {
  // Patterns that make no rule are reported with the rest of the selector.
  const rules = writtenRules(model, new Diagnostics());
  const placeOf = ({ span }: Rule): string => `${span.file.path} ${span.start}`;
  const last = new Map(rules.map((rule) => [placeOf(rule), rule]));
  for (const rule of rules) {
    // Claims about vectors take many times as long to build, so `verify` is left those that are inherited,
    // and those for all but the last row of a table.
    const onVectors = isVector(rule.shape.type);
    if (isIntrinsic(rule.shape.op) || (onVectors && (rule.inherited || last.get(placeOf(rule)) !== rule)))
      continue;
    const claim = claimOf(rule, model);
    const mistake =
      typeof claim === "string"
        ? undefined
        : tryClaim(claim, model, onVectors ? 1 : rule.inherited ? INHERITED_TRIALS : OWN_TRIALS).mistake;
    if (mistake !== undefined) diagnostics.error(mistake.span, mistake.message, { notes: mistake.notes });
  }
  for (const claim of peepholeClaims(model)) {
    const { mistake } = tryClaim(claim, model, INHERITED_TRIALS);
    if (mistake !== undefined) diagnostics.error(mistake.span, mistake.message, { notes: mistake.notes });
  }
  return [];
}
