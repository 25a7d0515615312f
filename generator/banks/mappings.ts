/** The alternative mappings of each operation: for every rule that takes any operands, the bank of each. */
import { NO_BANK } from "../../backend/target/banks.ts";
import { follows, maskOf } from "../compiler/conditions.ts";
import { costOf, isGeneral } from "../compiler/rank.ts";
import type { Rule } from "../compiler/rules.ts";
import { keyOf } from "../compiler/ways.ts";
import type { Argument, Model } from "../model/model.ts";
import { banksOf } from "./banks.ts";

export interface RuleMapping {
  readonly rule: Rule;
  readonly cost: number;
  /** For each operand, results first. */
  readonly banks: readonly number[];
}

/** In the order of the rules, less those that an earlier one always serves for. */
export function mappingsOf(model: Model, rules: readonly Rule[]): RuleMapping[] {
  const kept = new Map<string, RuleMapping[]>();
  for (const rule of rules) {
    if (!isGeneral(rule)) continue;
    const inputs = rule.shape.inputs.map((input) =>
      input.kind === "register" ? bankOf({ kind: "variable", name: input.name }, rule, model) : NO_BANK,
    );
    const result = bankOf({ kind: "result" }, rule, model);
    const banks = result === NO_BANK ? inputs : [result, ...inputs];
    if (rule.value !== undefined || banks.every((bank) => bank === NO_BANK)) continue;
    const key = `${keyOf(rule.shape)} ${banks.join()}`;
    const earlier = kept.get(key) ?? [];
    if (earlier.some((other) => follows(maskOf(other.rule.condition), maskOf(rule.condition)))) continue;
    kept.set(key, [...earlier, { rule, cost: costOf(rule), banks }]);
  }
  return [...kept.values()].flat();
}

/** The bank in which a rule's steps take its result or one of its variables; or `NO_BANK`. */
export function bankOf(wanted: Argument, { steps }: Rule, model: Model): number {
  const isWanted = (argument: Argument): boolean =>
    argument.kind === "tied"
      ? isWanted(argument.input) || isWanted(argument.output)
      : argument.kind === wanted.kind && (!("name" in wanted) || ("name" in argument && argument.name === wanted.name));
  for (const { instruction, arguments: all } of steps) {
    const operand = instruction.operands[all.findIndex(isWanted)];
    if (operand?.kind === "register") return banksOf(model).idOf(operand.class);
  }
  return NO_BANK;
}
