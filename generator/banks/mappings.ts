/** The alternative mappings of each operation: for every rule that takes any operands, the bank of each. */
import { NO_BANK } from "../../backend/target/banks.ts";
import { Op } from "../../backend/target/operations.ts";
import { follows, maskOf } from "../compiler/conditions.ts";
import { costOf, isGeneral } from "../compiler/rank.ts";
import type { Rule, Shape } from "../compiler/rules.ts";
import { keyOf } from "../compiler/ways.ts";
import type { Argument, Model } from "../model/model.ts";
import { banksOf } from "./banks.ts";
import { wordClassesOf } from "./words.ts";

export interface RuleMapping {
  readonly rule: Rule;
  readonly cost: number;
  /** For each operand, results first. */
  readonly banks: readonly number[];
}

/** In the order of the rules, less those that an earlier one always serves for. */
export function mappingsOf(model: Model, rules: readonly Rule[]): RuleMapping[] {
  const kept = new Map<string, RuleMapping[]>();
  const hasChoice = wordClassesOf(model).size > 1;
  for (const rule of rules) {
    if (!isGeneral(rule) && !(hasChoice && takesNumbers(rule))) continue;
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

/** Whether a rule is for one operation with a constant as an input; or, if that is all it has, for every constant. */
function takesNumbers({ shape: { op, type, inputs }, guard }: Rule): boolean {
  const isAny = (input: Shape): boolean =>
    input.kind === "constant" && (input.immediate?.bits ?? type) >= type;
  return (
    guard === undefined &&
    (op === Op.Constant ? isAny(inputs[0]) : inputs.every(({ kind }) => kind !== "operation"))
  );
}

/** The bank in which a rule's steps take its result or one of its variables; or `NO_BANK`. */
export function bankOf(wanted: Argument, { steps }: Rule, model: Model): number {
  const isWanted = (argument: Argument): boolean =>
    argument.kind === "tied"
      ? isWanted(argument.input) || isWanted(argument.output)
      : argument.kind === wanted.kind &&
        (!("name" in wanted) || ("name" in argument && argument.name.split(".")[0] === wanted.name));
  for (const { instruction, arguments: all } of steps) {
    const operand = instruction.operands[all.findIndex(isWanted)];
    if (operand?.kind === "register") return banksOf(model).idOf(operand.class);
  }
  return NO_BANK;
}
