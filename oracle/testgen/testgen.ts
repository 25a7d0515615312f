/** Chooses the cases of each self-checking program: one program an instruction, and some of mixed sequences. */
import { fail } from "../../backend/diagnostics.ts";
import { isVector } from "../../backend/target/types.ts";
import type { Model, Operand } from "../../generator/model/model.ts";
import { isFixed } from "../../generator/model/operands.ts";
import { Sampler } from "../../generator/semantics/samples.ts";
import type { RegisterNode } from "../simulator/behaviour.ts";
import type { SimulatedTarget } from "../simulator/cpu.ts";
import { NOWHERE, type Instruction } from "../simulator/instruction.ts";
import { CaseBuilder, MAX_STEPS, NO_STEPS, type Case } from "./cases.ts";
import { Harness, idsOf } from "./harness.ts";
import { Probe, type Step } from "./probe.ts";
import { ProgramWriter } from "./program.ts";

export interface TestgenOptions {
  readonly features: Uint8Array;
  readonly seed: number;
  /** How many cases each program has. */
  readonly cases: number;
  /** How many programs of mixed sequences to write. */
  readonly sequences: number;
  /** Which instructions to test. */
  wanted(name: string): boolean;
}

export interface GeneratedTests {
  /** Assembly, by file name. */
  readonly programs: ReadonlyMap<string, string>;
  readonly covered: readonly string[];
  /** Each instruction that no program checks, and why. */
  readonly uncovered: readonly (readonly [name: string, reason: string])[];
}

const ATTEMPTS = 400;

export function generateTests(
  model: Model,
  target: SimulatedTarget,
  options: TestgenOptions,
): GeneratedTests {
  if (model.addressUnit > 1)
    fail(undefined, "testgen cannot write programs for a CPU whose addresses name words");
  const probe = new Probe(target, options.features);
  const harness = new Harness(probe);
  const chooser = new Chooser(
    probe,
    harness,
    new Map([...(model.abis[0]?.assumes ?? [])].map(([{ id }, value]) => [id, value])),
    overlapTest(model, probe),
  );
  const features = target.machineCode.features.names
    .slice(0, -1)
    .filter((_, id) => options.features[id] !== 0);
  const programs = new Map<string, string>();
  const add = (name: string, subject: string, choose: (sampler: Sampler) => Case | undefined): boolean => {
    const sampler = new Sampler(`${options.seed} ${name}`);
    const first = choose(sampler);
    if (first === undefined) return false;
    const cases = [first, ...Array.from({ length: options.cases - 1 }, () => choose(sampler) ?? []).flat()];
    const heading = [
      `Checks ${subject} on ${model.name}. Written by isaforge testgen with seed ${options.seed}.`,
      `Features: ${features.join(", ") || "none"}.`,
    ];
    programs.set(`${name}.s`, new ProgramWriter(model, probe, harness, sampler).write(heading, cases));
    return true;
  };

  const covered: number[] = [];
  const uncovered: [string, string][] = [];
  for (const form of probe.encoded) {
    const { name } = probe.forms[form];
    if (!options.wanted(name)) continue;
    if (add(name, name, (sampler) => chooser.single(form, sampler))) covered.push(form);
    else uncovered.push([name, chooser.whyNot(form)]);
  }
  const families = chooser.families(covered);
  for (let index = 1; index <= options.sequences; index++) {
    add(`sequence-${index}`, "instructions that depend on each other", (sampler) =>
      chooser.sequence(families, sampler),
    );
  }
  return { programs, covered: covered.map((form) => probe.forms[form].name), uncovered };
}

/**
 * Whether a step has an `early` output where an input is, or writes a vector over a register that its meaning
 * names, such as a mask. Hardware may refuse both.
 */
function overlapTest({ instructions }: Model, probe: Probe): (step: Step) => boolean {
  const byName = new Map(instructions.map((instruction) => [instruction.name, instruction]));
  return ({ form, values }) => {
    const { operands = [] } = byName.get(probe.forms[form].name) ?? {};
    const isAt = (position: number, id: number): boolean =>
      probe.wholes[Number(values[position])] === probe.wholes[id];
    return operands.some((output, position) => {
      if (output.kind !== "register" || output.access === "in") return false;
      const shares = (other: Operand, at: number): boolean =>
        at !== position &&
        other.kind === "register" &&
        (output.early || isFixed(other)) &&
        isAt(position, Number(values[at]));
      const isNamed = (node: RegisterNode): boolean =>
        node.kind === "register" && isAt(position, probe.cpu.registers.idOf(node.name));
      if (!output.early && !isVector(output.type)) return false;
      return operands.some(shares) || probe.cpu.behaviourOf(form)?.reads.some(isNamed);
    });
  };
}

/** What a form does, whatever its operands. */
interface Traits {
  readonly jumps: boolean;
  readonly hasEvent: boolean;
  /** The registers that it reads and writes, of those that a program cannot reach. */
  readonly readsHidden: readonly number[];
  readonly writesHidden: readonly number[];
  readonly accessBits: number | undefined;
}

class Chooser {
  private readonly builder: CaseBuilder;
  private readonly traits = new Map<number, Traits>();

  constructor(
    private readonly probe: Probe,
    harness: Harness,
    assumed: ReadonlyMap<number, bigint>,
    private readonly overlaps: (step: Step) => boolean,
  ) {
    this.builder = new CaseBuilder(probe, harness, assumed);
    const sampler = new Sampler("traits");
    for (const form of probe.encoded) {
      let instruction: Instruction | undefined;
      for (let left = ATTEMPTS; left > 0 && !instruction; left--)
        instruction = probe.place(this.builder.randomStep(form, sampler, []), 0, 0);
      if (instruction !== undefined) this.traits.set(form, this.traitsOf(instruction));
    }
  }

  /** One instruction. If it reads hidden state, then mostly after one that sets it, and at times twice over. */
  single(form: number, sampler: Sampler): Case | undefined {
    const own = this.traits.get(form);
    if (own === undefined) return undefined;
    const setters = [...this.traits]
      .filter(
        ([, { writesHidden, readsHidden, jumps }]) =>
          !jumps && readsHidden.length === 0 && writesHidden.some((id) => own.readsHidden.includes(id)),
      )
      .filter(([, { accessBits }]) => (accessBits ?? own.accessBits) === (own.accessBits ?? accessBits))
      .map(([setter]) => setter);
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const start =
        setters.length > 0 && !sampler.oneIn(6)
          ? this.attempt(NO_STEPS, sampler.pick(setters), sampler, 1)
          : NO_STEPS;
      // Sharing registers between operands is an edge too.
      const once = start && this.attempt(start, form, sampler, 1, sampler.oneIn(4) ? 1 : 0);
      if (once === undefined) continue;
      const again =
        own.readsHidden.length > 0 && sampler.oneIn(2)
          ? this.builder.extend(once, once.steps[once.steps.length - 1], sampler)
          : undefined;
      return again ?? once;
    }
    return undefined;
  }

  /** The forms that sequences can use, in groups. */
  families(forms: readonly number[]): number[][] {
    const plain = forms.filter(
      (form) =>
        this.traits.get(form)?.readsHidden.length === 0 && this.traits.get(form)?.writesHidden.length === 0,
    );
    // Variants of one instruction, whose names differ after a dot, together get one turn.
    const stemOf = (form: number): string => this.probe.forms[form].name.replace(/(?<=..)\..*/, "");
    return [...new Set(plain.map(stemOf))].map((stem) => plain.filter((form) => stemOf(form) === stem));
  }

  /** Instructions that keep using the same few registers and the same memory, and perhaps a branch on the result. */
  sequence(families: readonly (readonly number[])[], sampler: Sampler): Case | undefined {
    const pick = (jumps: boolean): number | undefined => {
      const fitting = families.filter(([form]) => this.traits.get(form)?.jumps === jumps);
      return fitting.length === 0 ? undefined : sampler.pick(sampler.pick(fitting));
    };
    let built = NO_STEPS;
    for (let left = 3 + sampler.below(MAX_STEPS - 4); left >= 0; left--) {
      const form = pick(left === 0 && sampler.oneIn(2));
      built = (form === undefined ? undefined : this.attempt(built, form, sampler, 8, 2)) ?? built;
    }
    return built.steps.length > 0 ? built : undefined;
  }

  whyNot(form: number): string {
    const traits = this.traits.get(form);
    if (traits === undefined) return "it has no meaning";
    return traits.hasEvent
      ? "it leaves the program"
      : "no operands give it a result that a program can check";
  }

  /** `shared` is how many random registers of each class its operands favour, besides those last written. */
  private attempt(start: Case, form: number, sampler: Sampler, tries: number, shared = 0): Case | undefined {
    const { builder } = this;
    for (let left = tries; left > 0; left--) {
      const others = Array.from({ length: start.steps.length > 0 ? 0 : shared }, () =>
        builder.randomStep(form, sampler, []),
      );
      const registers = [...start.steps.slice(-2), ...others].flatMap(({ form: used, values }) =>
        values
          .filter((_, position) => this.probe.forms[used].operands[position].members !== undefined)
          .map(Number),
      );
      const step = builder.randomStep(form, sampler, others.length > 0 ? registers.slice(0, 2) : registers);
      const built = this.overlaps(step) ? undefined : builder.extend(start, step, sampler);
      if (built !== undefined) return built;
    }
    return undefined;
  }

  private traitsOf(instruction: Instruction): Traits {
    const { builder } = this;
    const kinds = this.probe.forms[instruction.behaviour.id].operands;
    const { reads, writes, nodes, effects, hasEvent } = instruction.behaviour;
    const { flags } = this.probe.cpu.target.simulation.execution.floats;
    const isHidden = (id: number): boolean =>
      !builder.isReachable(id) && !builder.isAssumed(id) && id !== flags?.register;
    const [readsHidden, writesHidden] = [reads, writes].map((used) => {
      // An operand stands for any register of its class.
      const members = used.flatMap((node) =>
        node.kind === "variable" ? idsOf(kinds[instruction.behaviour.positionOf(node)]) : [],
      );
      const own = builder.registersOf(instruction, used).filter(isHidden);
      return own.some((id) => members.includes(id)) ? [...own, ...members.filter(isHidden)] : own;
    });
    const accessed =
      nodes.find(({ kind }) => kind === "load") ?? effects.find((effect) => effect.kind === "store")?.value;
    return {
      jumps: instruction.target !== NOWHERE,
      hasEvent,
      readsHidden,
      writesHidden,
      accessBits: accessed?.type,
    };
  }
}
