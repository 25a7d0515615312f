/**
 * Shows that a target can compile everything, or else names the fewest instructions that would let it. Checked
 * with no optional features, for each ABI and for each named CPU.
 */
import type { Diagnostics, Note, Span } from "../../backend/diagnostics.ts";
import { Op } from "../../backend/target/operations.ts";
import {
  bitsOf,
  bytesOf,
  isFloat,
  isInteger,
  NO_TYPE,
  type Type,
  typeName,
} from "../../backend/target/types.ts";
import { checkWordBanks } from "../banks/words.ts";
import { evaluate } from "../language/evaluate.ts";
import type { Argument, Feature, Model, Register } from "../model/model.ts";
import { underAssumptions } from "./assumed.ts";
import { excludedFrom, homeOf } from "./classes.ts";
import { configurationOf, follows, maskOf, type FeatureMask } from "./conditions.ts";
import { rulesOfMeaning } from "./derive.ts";
import { checkLateRules } from "./late.ts";
import { Planner } from "./plan.ts";
import { accepts, isGeneral } from "./rank.ts";
import { showOperation, type Rule } from "./rules.ts";
import { sampleConstants } from "./samples.ts";
import { vectorOf } from "./vector-ways.ts";
import { FLOATS, task, type Task } from "./ways.ts";

export interface Gap {
  /** What cannot be done, as in "load a word". */
  readonly ability: string;
  /** What would supply it. */
  readonly remedy: string;
  readonly task?: Task;
}

/** In bytes. The runtime has functions of about this size. */
const LEAST_REACH = 4000n;

interface Need extends Gap {
  readonly task: Task;
  /** Whether it is used after registers are allocated, when only a rule will do. */
  readonly direct: boolean;
}

export function checkCompleteness(
  model: Model,
  rules: readonly Rule[],
  planner: Planner,
  diagnostics: Diagnostics,
): void {
  const configurations: [string, Span, readonly Feature[]][] = [
    ...model.abis.map(({ name, span, condition }): [string, Span, readonly Feature[]] => [
      `the ABI '${name}'`,
      span,
      condition.requires,
    ]),
    ...model.cpus.map(({ name, span, features }): [string, Span, readonly Feature[]] => [
      `the CPU '${name}'`,
      span,
      features,
    ]),
    ["the default CPU", model.span, model.defaults.features],
    ...model.features.map((feature): [string, Span, readonly Feature[]] => [
      `the feature '${feature.name}'`,
      feature.span,
      [feature],
    ]),
  ];
  const reported = new Set<string>();
  for (const [subject, span, features] of configurations) {
    for (const { ability, remedy, task } of gapsOf(
      model,
      rules,
      planner,
      configurationOf(features, model.features),
    )) {
      if (!reported.has(ability))
        diagnostics.error(span, `with ${subject}, compiled code has no way to ${ability}`, {
          fix: remedy,
          notes: task && nearMisses(task, model),
        });
      reported.add(ability);
    }
  }
  checkLateRules(model, rules, diagnostics);
  checkWordBanks(model, rules, diagnostics);
}

/** The instructions that would carry out a task, but for what else they do. */
function nearMisses({ op, type }: Task, model: Model): Note[] {
  const notes = model.instructions.flatMap((instruction) => {
    const effects = underAssumptions(instruction.effects ?? [], model);
    const main = effects.find((effect) =>
      rulesOfMeaning(model, instruction, [effect]).some(
        ({ shape }) => shape.op === op && shape.type === type,
      ),
    );
    const others = effects.flatMap((effect) =>
      effect !== main && effect.kind === "write" ? effect.target.name : [],
    );
    const text = `'${instruction.name}' would do, but it also writes ${others.join(", ")}`;
    return main && others.length > 0 ? { span: instruction.span, text } : [];
  });
  return notes.slice(0, 2);
}

export function gapsOf(
  model: Model,
  rules: readonly Rule[],
  planner: Planner,
  configuration: FeatureMask,
): Gap[] {
  const active = rules.filter(
    (rule) => follows(maskOf(rule.condition), configuration) && takesAnyRegister(rule, model),
  );
  const gaps: Gap[] = [];
  // Each gap is taken as filled before the next is looked for, so that what follows from it is not listed.
  let plan = planner;
  for (const need of needsOf(model, configuration)) {
    const choice = plan.choose(need.task, configuration);
    const hasRule = active.some(
      (rule) => rule.shape.op === need.task.op && rule.shape.type === need.task.type && isGeneral(rule),
    );
    if (need.direct ? hasRule : choice !== undefined) continue;
    gaps.push(need);
    if (plan === planner) plan = new Planner(model, rules);
    plan.assume(need.task);
  }
  const stranded = planner.tasks.find((each) => plan.choose(each, configuration) === undefined);
  if (stranded !== undefined) {
    const name = showOperation(stranded.op, stranded.type, stranded.source);
    gaps.push({
      ability: `carry out ${name}`,
      remedy: "add an instruction with that meaning, or a pattern for it",
    });
  }
  if (!active.some(({ shape: { op } }) => op === Op.AbsoluteAddress || op === Op.RelativeAddress)) {
    gaps.push({
      ability: "form the address of a symbol",
      remedy: 'add a pattern such as { match: s, with: { s: absolute }, emit: "..." }',
    });
  }
  const reaches = active.flatMap(({ shape: { op, inputs } }) =>
    op === Op.Jump && inputs[0].kind === "block" ? (inputs[0].immediate?.max ?? LEAST_REACH) : [],
  );
  if (
    reaches.length > 0 &&
    reaches.every((reach) => reach < LEAST_REACH && reach < 1n << BigInt(model.word - 2))
  ) {
    gaps.push({
      ability: "jump across a long function",
      remedy: 'add a pseudo-instruction that does "pc = to" for any address, by way of the scratch register',
    });
  }
  const constants = active.filter(({ shape }) => shape.op === Op.Constant && shape.type === model.word);
  const missed = sampleConstants(model.word).find((value) => !canLoad(value, constants, 0));
  if (missed !== undefined) {
    gaps.push({
      ability: `load the constant ${missed}`,
      remedy: 'add a pattern such as { match: c, with: { c: constant }, emit: "..." }',
    });
  }
  return gaps;
}

/** Whether a rule still serves once registers have been chosen. */
function takesAnyRegister({ steps }: Rule, model: Model): boolean {
  const isUnused = (register: Register): boolean =>
    register.constant !== undefined || model.abis.every(({ reserved }) => reserved.includes(register));
  return steps.every(({ instruction, arguments: all }) =>
    instruction.operands.every(
      (operand, index) =>
        operand.kind === "immediate" ||
        operand.partOf !== undefined ||
        all[index].kind === "register" ||
        excludedFrom(model, operand).every(isUnused),
    ),
  );
}

/** What every other task can be brought down to, the simplest first. */
function needsOf(model: Model, configuration: FeatureMask): Need[] {
  const { word } = model;
  const need = (op: Op, type: Type, ability: string, does: string, direct = false): Need => ({
    task: task(op, type),
    ability,
    remedy: `add an instruction that does "${does}"${direct && /r[sd]/.test(does) ? " on any of the registers" : ""}, or a pattern that matches it`,
    direct,
  });
  const moves = (type: Type): Need[] => {
    const memory = `mem${isInteger(type) ? bitsOf(type) : ""}[rs1 + offset]`;
    const what = isInteger(type) ? "a word" : `${isFloat(type) ? "an" : "a"} ${typeName(type)}`;
    return [
      need(Op.Copy, type, `copy ${what} between registers`, "rd = rs1", true),
      need(Op.Load, type, `load ${what}`, `rd = ${memory}`, true),
      need(Op.Store, type, `store ${what}`, `${memory} = rs2`, true),
    ];
  };
  const isHeld = (type: Type): boolean =>
    homeOf(model, type)?.types.some(
      (held) => held.type === type && follows(maskOf(held.condition), configuration),
    ) ?? false;
  const link = model.abis.length === 0 ? "link" : model.abis[0].link?.name;
  const [top, bytes] = [model.abis[0]?.stackPointer.name, bytesOf(word)];
  return [
    need(Op.Add, word, "add", "rd = rs1 + rs2", true),
    ...moves(word),
    ...[...FLOATS, vectorOf(model) ?? NO_TYPE]
      .filter((type) => type !== NO_TYPE && isHeld(type))
      .flatMap(moves),
    need(Op.Jump, NO_TYPE, "jump", "pc = target", true),
    need(Op.JumpIndirect, word, "jump to a computed address", "pc = rs1", true),
    need(
      Op.Call,
      word,
      "call a computed address",
      `${link ? `${link} = next` : `${top} = ${top} - ${bytes}; mem[${top} - ${bytes}] = next`}; pc = rs1`,
      true,
    ),
    need(
      Op.Return,
      word,
      "return",
      link ? `pc = ${link}` : `pc = mem[${top}]; ${top} = ${top} + ${bytes}`,
      true,
    ),
    need(Op.BranchNe, word, "branch on a condition", "if rs1 != rs2 { pc = target }"),
    need(Op.And, word, "take the bitwise and", "rd = rs1 & rs2"),
    need(Op.Xor, word, "take the exclusive or", "rd = rs1 ^ rs2"),
    need(Op.Ult, word, "compare for order", "rd = zext(rs1 <u rs2)"),
  ];
}

function canLoad(value: bigint, rules: readonly Rule[], depth: number): boolean {
  const rule = rules.find(
    ({
      shape: {
        inputs: [input],
      },
      guard,
    }) => {
      if (input.kind !== "constant") return input.kind === "literal" && input.value === value;
      return accepts(input, value) && (guard === undefined || evaluate(guard, () => value) === 1n);
    },
  );
  if (rule === undefined || depth > 32) return false;
  const inRegisters = rule.steps.flatMap(({ instruction, arguments: all }) =>
    all.filter((_, index) => instruction.operands[index].kind === "register"),
  );
  const loads = (argument: Argument): boolean => {
    if (argument.kind === "tied") return loads(argument.input);
    if (argument.kind !== "constant" && argument.kind !== "variable") return true;
    const inner =
      argument.kind === "variable"
        ? value
        : BigInt.asIntN(
            argument.value.type,
            evaluate(argument.value, () => value),
          );
    return canLoad(inner, rules, depth + 1);
  };
  return inRegisters.every(loads);
}
