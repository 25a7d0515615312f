/**
 * The few things that a self-checking program needs besides the instruction under test: to load and store
 * registers, compare, jump and exit. Each is found by trying the target's instructions until one behaves so.
 */
import { fail } from "../../backend/diagnostics.ts";
import { fitsOperand, type OperandKind } from "../../backend/target/machine-code.ts";
import { Sampler } from "../../generator/semantics/samples.ts";
import type { RegisterNode } from "../simulator/behaviour.ts";
import type { Probe, Result, Step } from "./probe.ts";

/** The three registers that the harness works in: an address, a value, and another to compare it with. */
export type Workers = readonly [pointer: number, value: number, other: number];

/** A step in which some operands stand for registers that are chosen later. */
export interface Template extends Step {
  /** For each operand, which of the registers given to `fill` it is, or -1. */
  readonly roles: readonly number[];
}

/** Moves `bytes` between a register (role 1) and memory at a pointer (role 0) plus the operand at `offset`. */
export interface Mover extends Template {
  readonly bytes: number;
  readonly offset: number | undefined;
}

export function fill({ form, values, roles }: Template, registers: readonly number[]): Step {
  return {
    form,
    values: values.map((value, position) =>
      roles[position] < 0 ? value : BigInt(registers[roles[position]]),
    ),
  };
}

export function idsOf({ members }: OperandKind): number[] {
  return [...(members ?? []).keys()].filter((id) => members?.[id] === 1);
}

const [HERE, THERE, DATA] = [0x10, 0x40, 0x80];
const MAX_CHOICES = 64;

export class Harness {
  /** The registers that can serve in every role. */
  readonly workers: readonly number[];
  readonly wordLoad: Mover;
  /** Steps on roles 1 and 2 that jump exactly if those differ, or exactly if they are equal. */
  readonly comparison: { readonly steps: readonly Template[]; readonly jumpsIfEqual: boolean };
  readonly jump: Template;
  private readonly sampler = new Sampler("harness");
  private readonly trial: Workers;
  private readonly found = new Map<string, Template | undefined>();

  constructor(private readonly probe: Probe) {
    const { registers, wordBits } = probe.cpu;
    const general = probe.encoded
      .flatMap((form) => probe.forms[form].operands.map(idsOf))
      .map((ids) =>
        ids.filter((id) => registers.all[id].bits >= wordBits && registers.constantOf(id) === undefined),
      )
      .filter((ids) => ids.length >= 3)
      .sort((a, b) => b.length - a.length);
    const classes = [...new Map(general.map((ids) => [ids.join(), ids])).values()];
    const loads = (ids: readonly number[]): Mover | undefined => this.findMover(false, ids[0], ids[1]);
    const ids = classes.find(loads) ?? missing("loads a register from the address in another");
    this.trial = [ids[0], ids[1], ids[2]];
    this.wordLoad = loads(ids) as Mover;
    this.comparison = this.findComparison() ?? missing("branches on whether two registers are equal");
    this.jump = this.findJump() ?? missing("always jumps to a label");
    const templates = [this.wordLoad, this.jump, ...this.comparison.steps];
    this.workers = ids.filter((id) => templates.every((template) => this.takes(template, [id, id, id])));
  }

  /** Whether the registers are in the classes that their roles need. */
  takes({ form, roles }: Template, registers: readonly number[]): boolean {
    return roles.every(
      (role, position) => role < 0 || fitsOperand(this.probe.forms[form].operands[position], registers[role]),
    );
  }

  /** Whether comparing two registers overwrites some of this one. */
  isSpoiltByComparing(id: number): boolean {
    const { probe, trial } = this;
    return this.comparison.steps.some((step) =>
      probe.run(fill(step, trial), HERE, THERE)?.registers.some((each) => probe.wholes[each] === id),
    );
  }

  /** The widest load or store of a register. */
  mover(stores: boolean, id: number): Mover | undefined {
    return this.once(`move ${stores} ${id}`, () =>
      this.findMover(stores, this.trial.find((each) => each !== id) ?? id, id),
    );
  }

  /** Copies a register that memory cannot be moved to or from, to or from role 1. */
  accessor(writes: boolean, id: number): Template | undefined {
    const { registers } = this.probe.cpu;
    const [, value] = this.trial;
    const copies = (step: Step): boolean => {
      const [from, to] = writes ? [value, id] : [id, value];
      const sample = this.sampler.bits(registers.all[id].bits);
      for (const each of [to, this.trial[2]])
        registers.write(each, this.sampler.bits(registers.all[each].bits));
      registers.write(from, sample);
      const result = this.runAlone(step, [id, ...this.trial.slice(1)]);
      return (
        result !== undefined && registers.read(to) === sample && (writes || registers.read(id) === sample)
      );
    };
    const isPart = (node: RegisterNode): boolean =>
      node.kind === "register" && this.probe.wholes[registers.idOf(node.name)] === id;
    const names = (form: number): boolean => {
      const behaviour = this.probe.cpu.behaviourOf(form);
      return (
        (this.probe.forms[form].operands.some((kind) => kind.members?.[id] === 1) ||
          (writes ? behaviour?.writes : behaviour?.reads)?.some(isPart)) === true
      );
    };
    return this.once(`access ${writes} ${id}`, () =>
      this.search(
        [1, 2],
        (template) => names(template.form) && this.repeatedly(() => copies(fill(template, this.trial))),
      ),
    );
  }

  systemCall(): Template | undefined {
    return this.once("call", () =>
      this.search([], (template) => this.probe.run(template)?.callsSystem === true),
    );
  }

  private once<T extends Template>(key: string, find: () => T | undefined): T | undefined {
    if (!this.found.has(key)) this.found.set(key, find());
    return this.found.get(key) as T | undefined;
  }

  private repeatedly(test: (round: number) => boolean): boolean {
    for (let round = 0; round < 24; round++) if (!test(round)) return false;
    return true;
  }

  /** Runs a step that must neither jump, nor touch memory, nor write any register but `allowed`. */
  private runAlone(step: Step, allowed: readonly number[]): Result | undefined {
    const result = this.probe.run(step, HERE, THERE);
    const isQuiet =
      result?.loads.length === 0 &&
      result.stores.length === 0 &&
      !result.callsSystem &&
      result.jumpedTo === undefined;
    return isQuiet && result.registers.every((id) => allowed.includes(this.probe.wholes[id]))
      ? result
      : undefined;
  }

  private findMover(stores: boolean, pointer: number, id: number): Mover | undefined {
    const { probe, sampler } = this;
    const { registers, memory } = probe.cpu;
    let best: Mover | undefined;
    for (const template of this.templates([0, 1], [pointer, id], false, (form) =>
      this.mayAccessMemory(form),
    )) {
      const { operands } = probe.forms[template.form];
      const position = operands.findIndex(({ members, names }) => !members && !names);
      let bytes = 0;
      const moves = (round: number): boolean => {
        const offset = position >= 0 && round % 2 === 1 ? operands[position].align : 0;
        const step = fill(template, [pointer, id]);
        memory.store(BigInt(DATA + offset), 16, sampler.bits(128));
        registers.write(id, sampler.bits(registers.all[id].bits));
        registers.write(pointer, BigInt(DATA));
        const result = probe.run({
          ...step,
          values: step.values.map((value, at) => (at === position ? BigInt(offset) : value)),
        });
        const [access, ...others] = [...(result?.loads ?? []), ...(result?.stores ?? [])];
        if (
          result === undefined ||
          access === undefined ||
          others.length > 0 ||
          result.stores.length !== Number(stores)
        )
          return false;
        bytes = access.bytes;
        const isSame = BigInt.asUintN(8 * bytes, registers.read(id)) === access.value;
        return (
          isSame &&
          access.address === BigInt(DATA + offset) &&
          registers.read(pointer) === BigInt(DATA) &&
          result.jumpedTo === undefined
        );
      };
      if (!template.roles.includes(1) || !this.repeatedly(moves)) continue;
      const mover = { ...template, bytes, offset: position < 0 ? undefined : position };
      if (best === undefined || this.merit(mover) > this.merit(best)) best = mover;
    }
    return best;
  }

  private mayAccessMemory(form: number): boolean {
    const { nodes = [], effects = [] } = this.probe.cpu.behaviourOf(form) ?? {};
    return [...nodes, ...effects].filter(({ kind }) => kind === "load" || kind === "store").length === 1;
  }

  /** Wider is better, and then a longer reach. */
  private merit({ form, bytes, offset }: Mover): number {
    return (
      bytes * 2 ** 32 +
      (offset === undefined ? 0 : Math.min(2 ** 31, this.probe.forms[form].operands[offset].max))
    );
  }

  private findJump(): Template | undefined {
    const { probe, sampler } = this;
    const always = (template: Template): boolean =>
      this.repeatedly(() => {
        probe.cpu.registers.all.forEach(({ bits }, id) => probe.cpu.registers.write(id, sampler.bits(bits)));
        const result = probe.run(fill(template, this.trial), HERE, THERE);
        return result?.jumpedTo === THERE && result.registers.length === 0 && result.stores.length === 0;
      });
    const reach = ({ form }: Template): number => probe.forms[form].operands[probe.forms[form].relative].max;
    return [...this.templates([1], this.trial, true)].sort((a, b) => reach(b) - reach(a)).find(always);
  }

  /** One branch, or failing that an instruction that compares and then a branch. */
  private findComparison(): Harness["comparison"] | undefined {
    const { probe, sampler, trial } = this;
    const { registers } = probe.cpu;
    const { bits } = registers.all[trial[1]];
    const decides = (steps: readonly Template[], jumpsIfEqual: boolean): boolean => {
      for (let round = 0; round < 2 * bits + 8; round++) {
        const value = round % 8 < 2 ? 0n : sampler.bits(bits);
        const difference = round % 2 === 0 ? 0n : 1n << BigInt((round >> 1) % bits);
        registers.write(trial[1], value);
        registers.write(trial[2], value ^ difference);
        const results = steps.map((step) => probe.run(fill(step, trial), HERE, THERE));
        if (results.some((result) => result === undefined || result.stores.length > 0)) return false;
        if (
          results[results.length - 1]?.jumpedTo !== ((difference === 0n) === jumpsIfEqual ? THERE : undefined)
        )
          return false;
      }
      return true;
    };
    const branches = [...this.templates([1, 2], trial, true)];
    const comparers = (): Template[] =>
      [...this.templates([1, 2], trial, false)].filter(({ roles }) => roles.includes(1) && roles.includes(2));
    for (const before of [() => [[]], () => comparers().map((comparer) => [comparer])]) {
      for (const first of before()) {
        for (const jumpsIfEqual of [false, true]) {
          const branch = branches.find((each) => decides([...first, each], jumpsIfEqual));
          if (branch !== undefined) return { steps: [...first, branch], jumpsIfEqual };
        }
      }
    }
    return undefined;
  }

  private search(roles: readonly number[], fits: (template: Template) => boolean): Template | undefined {
    for (const template of this.templates(roles, this.trial, false)) if (fits(template)) return template;
    return undefined;
  }

  /** Each form with and without a label, with its registers in `roles` or constant, and each named or tiny immediate. */
  private *templates(
    roles: readonly number[],
    registers: readonly number[],
    labelled: boolean,
    wanted: (form: number) => boolean = () => true,
  ): Generator<Template> {
    const { probe } = this;
    // Those that need the fewest features come first.
    const needs = (form: number): number => probe.forms[form].test.requires.length;
    for (const form of probe.encoded.toSorted((a, b) => needs(a) - needs(b))) {
      const { operands, relative } = probe.forms[form];
      if (relative >= 0 !== labelled || !wanted(form)) continue;
      let partial: Template[] = [{ form, values: [], roles: [] }];
      for (const kind of operands) {
        const usable = kind.members ? roles.filter((role) => fitsOperand(kind, registers[role])) : [];
        const choices = [
          ...usable.map((role) => [role, 0]),
          ...this.fixedChoices(kind).map((value) => [-1, value]),
        ];
        partial = partial.flatMap((start) =>
          choices.map(([role, value]) => ({
            form,
            values: [...start.values, BigInt(value)],
            roles: [...start.roles, role],
          })),
        );
        partial.length = Math.min(partial.length, MAX_CHOICES ** 2);
      }
      yield* partial;
    }
  }

  private fixedChoices(kind: OperandKind): number[] {
    const { registers } = this.probe.cpu;
    // A class of registers too narrow for a byte holds conditions, and any one of them will do.
    if (kind.members)
      return idsOf(kind).filter(
        (id, index) => registers.constantOf(id) !== undefined || (index === 0 && registers.all[id].bits < 8),
      );
    if (kind.relative) return [0];
    if (kind.names?.size) return [...kind.names.values()].slice(0, MAX_CHOICES);
    const all =
      kind.max - kind.min < 16
        ? Array.from({ length: kind.max - kind.min + 1 }, (_, index) => kind.min + index)
        : [0];
    return all.filter((value) => fitsOperand(kind, value));
  }
}

function missing(what: string): never {
  fail(
    undefined,
    `a self-checking program needs an instruction that ${what}, and none does with these features`,
  );
}
