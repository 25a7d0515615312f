/**
 * Ranks the ways down for every task. A way's cost and the features that it needs follow from those of the tasks
 * that it leads to, so this iterates to a fixed point, keeping each choice that is cheapest under some features.
 * A choice always costs more than the choices it rests on; so following the plan can never go round in a circle.
 */
import { BY_CONSTANT, BY_ONE, Way } from "../../backend/target/legalization.ts";
import { isComparison, Op } from "../../backend/target/operations.ts";
import { isVector, type Type } from "../../backend/target/types.ts";
import type { Model } from "../model/model.ts";
import { restsInMemory } from "./classes.ts";
import { follows, isPossible, maskOf, type FeatureMask } from "./conditions.ts";
import { accepts, costOf, isGeneral } from "./rank.ts";
import type { Rule, Shape } from "./rules.ts";
import { partialTasksOf, vectorCandidates } from "./vector-ways.ts";
import {
  type Candidate,
  candidatesFor,
  floatsOf,
  keyOf,
  type Method,
  type Task,
  task,
  tasksFor,
} from "./ways.ts";

export interface Choice {
  readonly mask: FeatureMask;
  readonly cost: number;
  readonly method: Method;
}

export interface Entry {
  readonly task: Task;
  /** The cheapest first. The first whose features are present applies. */
  choices: Choice[];
}

export const BY_RULE: Method = { way: Way.Rule };

const STORED: Method = { way: Way.Stored };
const IN_MEMORY: Method = { way: Way.InMemory };

/** More features must save this share of a way's cost to be worth a choice of their own. */
const WORTHWHILE = 0.75;

export class Planner {
  private readonly entries = new Map<number, Entry>();
  private readonly candidates: (readonly [Entry, Candidate])[];

  /** All that a complete target can do. */
  readonly tasks: readonly Task[];

  constructor(model: Model, rules: readonly Rule[]) {
    const { word } = model;
    const floats = floatsOf(model);
    this.tasks = tasksFor(word, floats);
    this.candidates = this.tasks.flatMap((task) => {
      const entry = this.entry(task);
      return candidatesFor(task, word, floats).map((candidate) => [entry, candidate] as const);
    });
    for (const [task, candidate] of vectorCandidates(model, rules))
      this.candidates.push([this.entry(task), candidate]);
    for (const rule of rules.filter(isGeneral))
      this.supply(rule.shape, maskOf(rule.condition), Math.max(costOf(rule), 0.01));
    for (const rule of rules) {
      for (const task of partialTasksOf(rule))
        this.supply(task, maskOf(rule.condition), Math.max(costOf(rule), 0.01));
      for (const source of constantShiftsOf(rule))
        this.supply({ ...rule.shape, source }, maskOf(rule.condition), costOf(rule));
    }
    for (const rule of rules) {
      const task = taskInMemory(rule, model);
      if (task)
        offer(this.entry(task), { mask: maskOf(rule.condition), cost: costOf(rule), method: IN_MEMORY });
    }
    for (const rule of rules) {
      const [value] = rule.shape.op === Op.Store && !rule.guard ? rule.shape.inputs : [];
      if (value?.kind === "operation" && value.op === Op.FToSigned && value.inputs[0].kind === "register")
        offer(this.entry(task(value.op, value.type, value.source)), {
          mask: maskOf(rule.condition),
          cost: costOf(rule) + 2,
          method: STORED,
        });
    }
    this.settle();
  }

  /** In the order of the operations, then of the types. */
  all(): Entry[] {
    return [...this.entries].sort(([a], [b]) => a - b).map(([, entry]) => entry);
  }

  /** What a task comes to under a full set of features. */
  choose(task: Task, configuration: FeatureMask): Choice | undefined {
    return this.entry(task).choices.find(({ mask }) => follows(mask, configuration));
  }

  /** Plans as if a rule did the task. */
  assume(task: Task): void {
    this.supply(task, 0n, 1);
    this.settle();
  }

  private supply({ op, type, source }: Task, mask: FeatureMask, cost: number): void {
    offer(this.entry({ op, type, source }), { mask, cost, method: BY_RULE });
  }

  private entry(task: Task): Entry {
    const entry = this.entries.get(keyOf(task)) ?? { task, choices: [] };
    this.entries.set(keyOf(task), entry);
    return entry;
  }

  private settle(): void {
    // Narrow tasks come first, since most ways lead to them. A candidate is redone only if its needs have changed.
    const pending = this.candidates
      .map(([entry, candidate]) => ({
        entry,
        candidate,
        needs: candidate.needs.map((need) => this.entry(need)),
        seen: [] as Choice[][],
      }))
      .sort((a, b) => a.entry.task.type - b.entry.task.type);
    for (let changed = true, round = 0; changed; round++) {
      changed = false;
      for (const item of pending) {
        if (round > 0 && item.needs.every(({ choices }, index) => choices === item.seen[index])) continue;
        item.seen = item.needs.map(({ choices }) => choices);
        for (const choice of this.choicesOf(item.candidate, item.seen))
          changed = offer(item.entry, choice) || changed;
      }
    }
  }

  private choicesOf(method: Candidate, needs: readonly (readonly Choice[])[]): Choice[] {
    const rules =
      method.ruleFor && this.entry(method.ruleFor).choices.filter((choice) => choice.method === BY_RULE);
    let partial: Choice[] = [{ mask: 0n, cost: method.cost, method }];
    for (const choices of rules ? [rules, ...needs] : needs) {
      const sums: Entry = { task: method.needs[0], choices: [] };
      for (const so of partial) {
        for (const { mask, cost } of choices) {
          if (mask === 0n || isPossible(so.mask | mask))
            offer(sums, { mask: so.mask | mask, cost: so.cost + cost, method });
        }
      }
      partial = sums.choices;
    }
    return partial;
  }
}

/** The operation on a type that rests in memory which a rule does from memory to memory, or to a condition. */
function taskInMemory({ shape, guard }: Rule, model: Model): Task | undefined {
  const inner = shape.op === Op.Store ? shape.inputs[0] : shape;
  if (
    guard ||
    inner.kind !== "operation" ||
    inner.op >= Op.Concat ||
    (inner === shape) !== isComparison(inner.op)
  )
    return undefined;
  const isLoaded = (input: Shape): boolean => input.kind === "operation" && input.op === Op.Load;
  const rests = [inner.type, inner.source].some((type) => restsInMemory(model, type));
  return rests && inner.inputs.every(isLoaded) ? task(inner.op, inner.type, inner.source) : undefined;
}

/** Which of `BY_ONE` and `BY_CONSTANT` a rule supplies. */
function constantShiftsOf({ shape: { op, type, inputs }, guard }: Rule): Type[] {
  const [value, amount] = inputs;
  if (isVector(type) || op < Op.Shl || op > Op.AShr || guard !== undefined || value.kind !== "register")
    return [];
  const takes = (bits: number): boolean =>
    amount.kind === "literal"
      ? amount.value === BigInt(bits)
      : amount.kind === "constant" && accepts(amount, BigInt(bits));
  return !takes(1) ? [] : takes(2) && takes(type - 1) ? [BY_ONE, BY_CONSTANT] : [BY_ONE];
}

/** Adds a choice unless one that needs no more features is as good. Returns whether it was added. */
function offer(entry: Entry, choice: Choice): boolean {
  const beats = (a: Choice, b: Choice): boolean =>
    follows(a.mask, b.mask) &&
    (a.method === b.method && a.mask !== b.mask ? a.cost * WORTHWHILE : a.cost - 1e-9) <= b.cost;
  if (entry.choices.some((known) => beats(known, choice))) return false;
  const kept = entry.choices.filter((known) => !follows(choice.mask, known.mask) || known.cost < choice.cost);
  entry.choices = [...kept, choice].sort((a, b) => a.cost - b.cost);
  return true;
}
