/** What `explain` says of a spec, as lines of text. */
import { Diagnostics, fail, nearestMatch, positionOf, type Span } from "../../backend/diagnostics.ts";
import { HUGE, ODD, Way } from "../../backend/target/legalization.ts";
import { operationName } from "../../backend/target/operations.ts";
import { I1, I16, isVector } from "../../backend/target/types.ts";
import { describeMappings } from "../banks/describe.ts";
import { gapsOf } from "../compiler/completeness.ts";
import { configurationOf, follows, maskOf, type FeatureMask } from "../compiler/conditions.ts";
import {
  describeInstruction,
  describeMethod,
  describeRegisters,
  describeRule,
} from "../compiler/describe.ts";
import { Planner } from "../compiler/plan.ts";
import { rulesOf, showOperation, type Rule } from "../compiler/rules.ts";
import { vectorCandidates } from "../compiler/vector-ways.ts";
import { candidatesFor, floatsOf, keyOf, type Task } from "../compiler/ways.ts";
import type { Abi, Instruction, Model, Step } from "../model/model.ts";

/** Types that are shown only when asked for. */
const UNUSUAL = [I1, HUGE, ODD];

export class Explainer {
  readonly rules: readonly Rule[];
  private readonly configuration: FeatureMask;
  private planned: Planner | undefined;

  /** `has` holds a byte for each feature. */
  constructor(
    readonly model: Model,
    readonly has: Uint8Array,
  ) {
    this.rules = rulesOf(model.abis.length > 0 ? model : withLikelyLink(model), new Diagnostics());
    this.configuration = configurationOf(
      model.features.filter(({ id }) => has[id]),
      model.features,
    );
  }

  banks(): string[] {
    return [...describeRegisters(this.model), ...describeMappings(this.model, this.rules)];
  }

  gaps(): string[] {
    const { model, rules } = this;
    if (model.abis.length > 0) return [`${model.name} has all that compiled code needs.`];
    return [
      `To compile C, ${model.name} still needs:`,
      ...gapsOf(withLikelyLink(model), rules, this.planner, this.configuration).flatMap(
        ({ ability, remedy }) => [`- a way to ${ability}`, `    ${remedy}`],
      ),
      "- a calling convention",
      "    add one under 'abis'",
    ];
  }

  /** A name may be both an instruction's and an operation's. */
  named(name: string): string[] {
    const instructions = this.instructionsNamed(name, false);
    const isUsual = ({ type, source }: Task): boolean =>
      ![type, source].some((each) => UNUSUAL.includes(each));
    const tasks = this.tasks().filter(
      (task) => nameOf(task) === name || (operationName(task.op) === name && isUsual(task)),
    );
    const sections = [
      ...instructions.map((each) => this.instruction(each)),
      ...tasks.map((task) => this.operation(task, tasks.length === 1)),
    ];
    if (sections.length > 0)
      return sections.flatMap((lines, index) => (index === 0 ? lines : ["", ...lines]));
    const known = [...this.model.instructions.map((each) => each.name), ...this.tasks().map(nameOf)];
    fail(undefined, `'${name}' is neither an instruction of ${this.model.name} nor an operation`, {
      fix: "try banks, gaps, manual, an instruction, or an operation such as mul or sdiv.i64",
      ...nearestMatch(name, ["banks", "gaps", "manual", ...known]),
    });
  }

  instructionsNamed(name: string, required = true): Instruction[] {
    const { instructions } = this.model;
    const found = instructions.filter((each) => each.name === name || each.mnemonic === name);
    if (found.length > 0 || !required) return found;
    fail(
      undefined,
      `${this.model.name} has no instruction '${name}'`,
      nearestMatch(
        name,
        instructions.map((each) => each.name),
      ),
    );
  }

  /** The rules whose output has the instruction, in the order that they are tried. */
  rulesUsing(instruction: Instruction): Rule[] {
    const uses = (step: Step): boolean => step.instruction === instruction;
    return this.rules.filter(({ steps }) => steps.some(uses));
  }

  isOn(rule: Rule): boolean {
    return follows(maskOf(rule.condition), this.configuration);
  }

  private get planner(): Planner {
    return (this.planned ??= new Planner(this.model, this.rules));
  }

  private tasks(): Task[] {
    const all = [...this.planner.all().map(({ task }) => task), ...this.rules.map(({ shape }) => shape)];
    return [...new Map(all.map((task) => [keyOf(task), task])).values()];
  }

  private instruction(instruction: Instruction): string[] {
    const { syntax, operands, itinerary, span } = instruction;
    const [head, ...facts] = describeInstruction(instruction, this.model);
    const rules = this.rulesUsing(instruction);
    const timings = this.model.itineraries.flatMap(({ name, classes }) => {
      const timing = classes.get(itinerary ?? "");
      return timing ? `  latency ${timing.latency} on ${name}` : [];
    });
    return [
      `instruction ${head}  (${placeOf(span)})`,
      ...(syntax
        ? [
            `  written ${syntax.map((part) => (typeof part === "string" ? part : operands[part].name)).join("")}`,
          ]
        : []),
      ...facts,
      ...timings,
      rules.length > 0 ? "  selected by:" : `  ${NO_RULE}`,
      ...rules.map((rule) => this.rule(rule)),
    ];
  }

  private operation(task: Task, inFull: boolean): string[] {
    const rules = this.rules.filter(({ shape }) => keyOf(shape) === keyOf(task));
    const { method } = this.planner.choose(task, this.configuration) ?? {};
    const way = method ? this.wayDown(task, new Set()) : rules.length > 0 ? [] : ["there is no way to do it"];
    return [
      `operation ${nameOf(task)}`,
      ...(method?.way === Way.Rule ? [] : way.slice(0, inFull ? undefined : 1)).map((line) => `  ${line}`),
      ...(rules.length > 0 ? ["  the first of these rules that matches is used:"] : []),
      ...rules.map((rule) => this.rule(rule)),
    ];
  }

  /** What legalization does with a task, and with those that this leads to. */
  private wayDown(task: Task, seen: Set<number>): string[] {
    const method = this.planner.choose(task, this.configuration)?.method;
    if (method === undefined || seen.has(keyOf(task))) return [];
    seen.add(keyOf(task));
    const { way, wider, rewrite } = method;
    const candidates = isVector(task.type)
      ? vectorCandidates(this.model, this.rules).flatMap(([done, each]) =>
          keyOf(done) === keyOf(task) ? each : [],
        )
      : candidatesFor(task, this.model.word, floatsOf(this.model));
    const needs = candidates.find(
      (each) => each.way === way && each.wider === wider && each.rewrite === rewrite,
    )?.needs;
    const how = rewrite
      ? `rewrite ${rewrite.text}  (${placeOf(rewrite.span)})`
      : way === Way.Rule
        ? "by a rule"
        : describeMethod(method);
    return [
      `${nameOf(task)}: ${how}`,
      ...(needs ?? []).flatMap((need) => this.wayDown(need, seen).map((line) => `  ${line}`)),
    ];
  }

  private rule(rule: Rule): string {
    return `    ${describeRule(rule)}${this.isOn(rule) ? "" : " off"}  (${placeOf(rule.span)})`;
  }
}

export const NO_RULE = "no rule selects it; a pattern could, and C can call it through <instructions.h>";

export function placeOf(span: Span): string {
  return `${span.file.path.replace(/.*[\\/]/, "")}:${positionOf(span).line}`;
}

function nameOf({ op, type, source }: Task): string {
  return showOperation(op, type, source).replace(`.i${HUGE}`, ".wider").replace(`.i${ODD}`, ".odd");
}

/** Calls are told from jumps by the link register, so a spec without an ABI is lent one that names it. */
function withLikelyLink(model: Model): Model {
  const targets = model.instructions.flatMap(({ effects = [], operands }) =>
    effects.flatMap((effect) => {
      if (effect.kind !== "write" || effect.value.kind !== "next") return [];
      const operand = operands.find(({ name }) => name === effect.target.name);
      return operand?.kind === "register"
        ? operand.class.registers
        : model.registers.filter(({ name }) => name === effect.target.name);
    }),
  );
  const link = targets.find(({ constant }) => constant === undefined);
  if (link === undefined) return model;
  const nowhere = { ...link, units: [] };
  const abi: Abi = {
    ...{ name: "", span: model.span, id: 0, condition: { requires: [], unless: [] } },
    ...{ link, stackPointer: nowhere, framePointer: nowhere, scratch: nowhere, reserved: [], preserved: [] },
    ...{ arguments: [], results: [], stackAlignment: 1, indirectAbove: 0, int: I16, alwaysSigned: [] },
    ...{ variadic: "contiguous", list: [], floatCount: undefined, byValue: "address", returnsAddress: false },
    ...{ callee: undefined, linkageBytes: 0, linkAt: 0, backChain: false, piecesHigh: false },
    ...{ floatSignals: [], returnColumn: undefined, assumes: new Map() },
  };
  return { ...model, abis: [abi] };
}
