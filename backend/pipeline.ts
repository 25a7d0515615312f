/** The registry of passes, and the pipeline: the order in which each function goes through some of them. */
import { allocate } from "./allocate/allocate.ts";
import { crossBanks } from "./banks/cross.ts";
import { selectBanks } from "./banks/select.ts";
import { spillToBank } from "./banks/spill.ts";
import { checkBanks } from "./banks/verify.ts";
import { fail, nearestMatch, type Span } from "./diagnostics.ts";
import { legalize } from "./legalize/legalize.ts";
import type { Pass } from "./pass.ts";
import { combine, hoist, share } from "./passes/combine.ts";
import { expand } from "./passes/expand.ts";
import { foldBranches } from "./passes/fold-branches.ts";
import { frame } from "./passes/frame.ts";
import { freeExit } from "./passes/free-exit.ts";
import { placeBlocks } from "./passes/place-blocks.ts";
import { reduceStrength } from "./passes/reduce-strength.ts";
import { relax } from "./passes/relax.ts";
import { schedule } from "./passes/schedule.ts";
import { sink } from "./passes/sink.ts";
import { constrain } from "./select/constrain.ts";
import { select } from "./select/select.ts";
import type { PipelineEdit, Point } from "./target/pipeline.ts";
import { setModes } from "./vectors/modes.ts";
import { vectors } from "./vectors/vectors.ts";
import { ifConvert } from "./passes/if-convert.ts";
import { predicate } from "./passes/predicate.ts";
import { returnEarly } from "./passes/return-early.ts";
import { duplicateTails } from "./passes/duplicate-tails.ts";
import { settleJumps } from "./passes/settle-jumps.ts";
import { expandPseudos } from "./passes/expand-pseudos.ts";
import { peepholes } from "./passes/peepholes.ts";
import { fillDelaySlots } from "./passes/fill-delay-slots.ts";
import { insertNoOps } from "./passes/insert-no-ops.ts";
import { countLoops } from "./passes/count-loops.ts";
import { removeDead } from "./passes/remove-dead.ts";
import { updateBases } from "./passes/update-bases.ts";
import { reschedule } from "./passes/reschedule.ts";

/** The passes that run unless a spec says otherwise, and the points at which it may add others. */
const STANDARD: readonly (Pass | Point)[] = [
  vectors,
  reduceStrength,
  legalize,
  ifConvert,
  combine,
  sink,
  selectBanks,
  "before-selection",
  select,
  "before-allocation",
  schedule,
  constrain,
  freeExit,
  allocate,
  crossBanks,
  spillToBank,
  "after-allocation",
  frame,
  foldBranches,
  predicate,
  returnEarly,
  placeBlocks,
  duplicateTails,
  expand,
  setModes,
  settleJumps,
  expandPseudos,
  peepholes,
  reschedule,
  "before-emission",
  fillDelaySlots,
  insertNoOps,
  relax,
];

/** These run only where a spec adds them, or with `--run-pass`. */
const UNSCHEDULED: readonly Pass[] = [checkBanks, share, hoist, countLoops, removeDead, updateBases];

/** A pass in a pipeline, with a value for each of its options. */
export interface Step {
  readonly pass: Pass;
  readonly options: Record<string, number>;
}

export class Registry {
  private readonly byName = new Map<string, Pass>();

  constructor(plugIns: readonly Pass[] = []) {
    for (const pass of [...STANDARD, ...UNSCHEDULED])
      if (typeof pass !== "string") this.byName.set(pass.name, pass);
    for (const pass of plugIns) {
      if (this.byName.has(pass.name)) fail(undefined, `there is a pass called '${pass.name}' already`);
      this.byName.set(pass.name, pass);
    }
  }

  all(): Pass[] {
    return [...this.byName.values()];
  }

  has(name: string): boolean {
    return this.byName.has(name);
  }

  step(name: string, span?: Span): Step {
    const pass =
      this.byName.get(name) ??
      fail(span, `unknown pass '${name}'`, {
        fix: nearestMatch(name, this.byName.keys()).fix ?? "'isaforge passes --all' lists them",
      });
    const defaults = Object.entries(pass.options ?? {}).map(([key, option]) => [key, option.default]);
    return { pass, options: Object.fromEntries(defaults) };
  }

  /** The standard pipeline after `edits`. Refuses one whose passes are out of order. */
  pipeline(edits: readonly PipelineEdit[] = []): Step[] {
    const entries = STANDARD.map((entry) => (typeof entry === "string" ? entry : this.step(entry.name)));
    const steps = (): Step[] => entries.filter((entry) => typeof entry !== "string");
    const standIns = new Map<string, string>();
    for (const edit of edits) {
      this.apply(edit, entries);
      if (edit.action === "replace") standIns.set(edit.old, edit.name);
      checkOrder(steps(), standIns, edit.span);
    }
    return steps();
  }

  private apply(edit: PipelineEdit, entries: (Step | Point)[]): void {
    const { name, span } = edit;
    if (edit.plugIn && !this.has(name)) {
      fail(span, `the spec asks for the plug-in pass '${name}'`, {
        fix: "give the file that exports it with --plugin, if you trust it",
      });
    }
    const positionOf = (wanted: string): number => {
      const { pass } = this.step(wanted, span);
      const position = entries.findIndex((entry) => typeof entry !== "string" && entry.pass === pass);
      return position >= 0 ? position : fail(span, `'${wanted}' is not in the pipeline`);
    };
    if (edit.action === "configure") return this.configure([entries[positionOf(name)] as Step], edit);
    if (edit.action === "remove")
      return void entries.splice(positionOf(this.dispensable(name, span).name), 1);
    const step = this.step(name, span);
    this.configure([step], edit);
    if (edit.action === "add") entries.splice(entries.indexOf(edit.at), 0, step);
    else if (edit.action === "replace") entries[positionOf(edit.old)] = step;
  }

  /** The pass of this name, which must be one that can be left out. */
  dispensable(name: string, span?: Span): Pass {
    const { pass } = this.step(name, span);
    if (pass.level !== "0" || pass.dispensable) return pass;
    fail(span, `'${name}' cannot be left out: nothing compiles without it`);
  }

  /** Gives the options of `edit` to the one of `steps` that it names. */
  configure(steps: readonly Step[], { name, options, span }: PipelineEdit): void {
    const step = steps.find(({ pass }) => pass.name === name) ?? this.step(name, span);
    const known = Object.keys(step.options);
    for (const [key, value] of options) {
      if (!known.includes(key)) {
        fail(span, `the pass '${name}' has no option '${key}'`, {
          fix: known.length === 0 ? "it has none" : `it has ${known.join(", ")}`,
        });
      }
      step.options[key] = value;
    }
  }
}

/** `standIns` gives the pass that has replaced another, and so takes its place in every constraint. */
function checkOrder(steps: readonly Step[], standIns: ReadonlyMap<string, string>, span?: Span): void {
  const positionOf = (name: string): number =>
    steps.findIndex(({ pass }) => pass.name === (standIns.get(name) ?? name));
  for (const [position, { pass }] of steps.entries()) {
    if (steps.findIndex((other) => other.pass === pass) < position)
      fail(span, `'${pass.name}' would be in the pipeline twice`);
    const late = pass.after?.find((name) => positionOf(name) > position);
    if (late !== undefined) fail(span, `'${pass.name}' must run after '${late}'`);
    const early = pass.before?.find((name) => positionOf(name) >= 0 && positionOf(name) < position);
    if (early !== undefined) fail(span, `'${pass.name}' must run before '${early}'`);
    if (pass.last && position !== steps.length - 1) fail(span, `'${pass.name}' must be the last pass`);
  }
}
