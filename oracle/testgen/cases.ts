/**
 * Builds test cases: a few instructions, the state that they start in, and the state that the reference leaves.
 *
 * A program may be linked anywhere, and starts with unknown contents in registers that it cannot set. So each
 * case is run in several layouts, with other addresses and other leftovers, and is kept only if every result is
 * the same number, or the same distance from a label, in all of them.
 */
import { fitsOperand, type OperandKind } from "../../backend/target/machine-code.ts";
import { Op } from "../../backend/target/operations.ts";
import { bitsOf, bytesOf, integerType, isFloat } from "../../backend/target/types.ts";
import { childrenOf, showExpression, type Expression } from "../../generator/language/tree.ts";
import { Evaluation } from "../../generator/semantics/evaluation.ts";
import { Sampler } from "../../generator/semantics/samples.ts";
import { FloatUnit } from "../../generator/semantics/softfloat.ts";
import type { RegisterNode } from "../simulator/behaviour.ts";
import { COMPUTED, NOWHERE, type Instruction } from "../simulator/instruction.ts";
import { inserted } from "../simulator/registers.ts";
import { fill, idsOf, type Harness } from "./harness.ts";
import type { Probe, Step } from "./probe.ts";

/** The labels of a case: its scratch memory, where its last step may jump to, and the place before each step. */
export type Anchor = "scratch" | "target" | number;

export interface Amount {
  readonly anchor?: Anchor;
  readonly offset: bigint;
}

export interface Case {
  readonly steps: readonly Step[];
  /** By the ids of whole registers: what is moved into each that the steps use. */
  readonly inputs: ReadonlyMap<number, Amount>;
  /** Undefined if no step touches memory. */
  readonly scratch: bigint | undefined;
  /** What is moved out of each input register afterwards, and the words of the scratch memory. */
  readonly outputs: ReadonlyMap<number, Amount>;
  readonly memory: readonly Amount[];
  /** Undefined if the last step never jumps. */
  readonly jumps: boolean | undefined;
}

export const SCRATCH_BYTES = 16;
export const NO_STEPS: Case = {
  steps: [],
  inputs: new Map(),
  scratch: undefined,
  outputs: new Map(),
  memory: [],
  jumps: undefined,
};

type Draft = Pick<Case, "steps" | "inputs" | "scratch">;

interface Layout {
  readonly scratch: number;
  readonly target: number;
  readonly steps: readonly number[];
  readonly leftovers: bigint;
}

export const MAX_STEPS = 16;
const SPARE = 0x20;

export class CaseBuilder {
  private readonly layouts: readonly Layout[];
  private readonly pointer: number;
  private readonly reachable = new Map<number, boolean>();

  constructor(
    private readonly probe: Probe,
    private readonly harness: Harness,
    /** What the ABI takes registers to hold. Those that a program cannot set are left so. */
    private readonly assumed: ReadonlyMap<number, bigint>,
  ) {
    const sampler = new Sampler("layouts");
    const slots = Math.min(probe.memorySize / 32, 2 ** 16);
    const stride = probe.memorySize / slots;
    this.layouts = [0n, -1n, sampler.bits(64)].map((leftovers) => {
      const places = new Set<number>();
      while (places.size < Math.min(MAX_STEPS + 2, slots - 2))
        places.add((2 + sampler.below(slots - 2)) * stride);
      const [scratch, target, ...steps] = places;
      return { scratch, target, steps, leftovers };
    });
    this.pointer = harness.workers[0];
  }

  /** Whether a program can both set and read the register. */
  isReachable(id: number): boolean {
    let known = this.reachable.get(id);
    if (known === undefined) {
      known = [false, true].every((out) => this.harness.mover(out, id) ?? this.harness.accessor(!out, id));
      this.reachable.set(id, known);
    }
    return known;
  }

  /** Whether the register is, or has a part, that must stay as the ABI assumes it. */
  isAssumed(id: number): boolean {
    const { wholes } = this.probe;
    return [...this.assumed.keys()].some(
      (each) => wholes[each] === wholes[id] && !this.isReachable(wholes[id]),
    );
  }

  /** The whole registers that an instruction reads or writes, constant ones aside. */
  registersOf(instruction: Instruction, nodes: readonly RegisterNode[]): number[] {
    const { registers, target } = this.probe.cpu;
    const { flags } = target.simulation.execution.floats;
    const ids = nodes.map((node) => instruction.registerOf(node));
    if (instruction.behaviour.raises && flags !== undefined) ids.push(flags.register);
    return ids.filter((id) => registers.constantOf(id) === undefined).map((id) => this.probe.wholes[id]);
  }

  /** A form with random operands, its registers mostly from `preferred`. */
  randomStep(form: number, sampler: Sampler, preferred: readonly number[]): Step {
    return {
      form,
      values: this.probe.forms[form].operands.map((kind) => randomOperand(kind, sampler, preferred)),
    };
  }

  /** `start` and one more step, if that gives a case whose results can be checked. */
  extend(start: Case, step: Step, sampler: Sampler): Case | undefined {
    const [layout] = this.layouts;
    const instruction = this.probe.place(step, layout.steps[start.steps.length], layout.target);
    if (instruction === undefined || start.jumps !== undefined) return undefined;
    const { reads, writes } = instruction.behaviour;
    const written = writes.map((node) => instruction.registerOf(node));
    const named = written.filter((_, index) => writes[index].kind === "variable");
    // Hardware leaves open which of two results a register gets.
    const clashes =
      new Set(named).size <
      new Set(writes.flatMap((node) => (node.kind === "variable" ? node.name : []))).size;
    if (clashes) return undefined;
    const inputs = new Map(start.inputs);
    const fresh = new Set<number>();
    for (const id of this.registersOf(instruction, [...reads, ...writes])) {
      if (inputs.has(id) || !this.isReachable(id)) continue;
      fresh.add(id);
      const near = this.nearOthers(instruction, inputs, sampler);
      const isGeneral = this.harness.workers.includes(id);
      inputs.set(id, {
        offset: (isGeneral ? near : undefined) ?? this.randomContents(instruction, id, sampler),
      });
    }
    if (this.harness.workers.filter((id) => !inputs.has(id)).length < 3) return undefined;
    const addresses = this.aim(instruction, inputs, fresh, sampler);
    const isAddress = (id: number): boolean =>
      (fresh.has(id) ? inputs : start.outputs).get(id)?.anchor !== undefined;
    // Hardware may check even an address that the meaning ends up not using.
    if (!addresses.every((registers) => registers.some(isAddress))) return undefined;
    if (this.computesWith(instruction, isAddress)) return undefined;
    const touches = addresses.length > 0;
    const scratch = start.scratch ?? (touches ? this.randomScratch(instruction, sampler) : undefined);
    return this.complete({ steps: [...start.steps, step], inputs, scratch }, instruction.target !== NOWHERE);
  }

  /** At times, one of the instruction's immediates or other inputs, or a neighbour: where comparisons differ. */
  private nearOthers(
    instruction: Instruction,
    inputs: ReadonlyMap<number, Amount>,
    sampler: Sampler,
  ): bigint | undefined {
    const { behaviour, operands } = instruction;
    const others = [
      ...operands.filter((_, position) => behaviour.operands[position].kind === "immediate"),
      ...behaviour.reads.flatMap(
        (node) => inputs.get(this.probe.wholes[instruction.registerOf(node)])?.offset ?? [],
      ),
    ];
    if (others.length === 0 || !sampler.oneIn(3)) return undefined;
    return BigInt.asUintN(
      8 * this.harness.wordLoad.bytes,
      sampler.pick(others) + sampler.pick([0n, 0n, 1n, -1n]),
    );
  }

  private randomContents(instruction: Instruction, id: number, sampler: Sampler): bigint {
    const { registers, target } = this.probe.cpu;
    const { behaviour } = instruction;
    const { bits } = registers.all[id];
    const { flags } = target.simulation.execution.floats;
    if (flags !== undefined && this.probe.wholes[flags.register] === id) {
      // Flags that are set already would hide those that the instruction raises.
      const { offset, bits: count } = registers.all[flags.register];
      const contents = sampler.oneIn(3) ? 0n : sampler.bits(bits);
      return sampler.oneIn(3)
        ? contents
        : inserted(
            contents,
            bits,
            sampler.oneIn(2) ? 0n : 1n << BigInt(Math.max(0, flags.bits[0])),
            offset,
            count,
            "keep",
          );
    }
    const node = behaviour.reads.find((each) => this.probe.wholes[instruction.registerOf(each)] === id);
    const operand = node?.kind === "variable" ? behaviour.operandOf(node) : undefined;
    if (node === undefined || operand?.kind !== "register" || !isFloat(node.type))
      return sampler.value(integerType(bits));
    return inserted(
      sampler.bits(bits),
      bits,
      sampler.value(node.type),
      0,
      bitsOf(node.type),
      sampler.oneIn(16) ? "keep" : operand.rest,
    );
  }

  private randomScratch({ behaviour }: Instruction, sampler: Sampler): bigint {
    const type = behaviour.nodes.find(({ kind }) => kind === "load")?.type ?? integerType(8 * SCRATCH_BYTES);
    let contents = 0n;
    for (let done = 0; done < 8 * SCRATCH_BYTES; done += bitsOf(type))
      contents |= sampler.value(type) << BigInt(done);
    return contents;
  }

  /**
   * Sets `fresh` inputs so that the instruction's addresses fall in the scratch memory and its jump goes to the
   * target. Each is taken to add one register as it is; running the case shows whether it does. Returns the
   * registers in each address.
   */
  private aim(
    instruction: Instruction,
    inputs: Map<number, Amount>,
    fresh: ReadonlySet<number>,
    sampler: Sampler,
  ): number[][] {
    const { behaviour } = instruction;
    const within = (bytes: number): Amount => ({
      anchor: "scratch",
      offset: BigInt(bytes * sampler.below(SCRATCH_BYTES / bytes)),
    });
    const goals = behaviour.nodes.flatMap((node): [Expression, Amount][] =>
      node.kind === "load" ? [[node.address, within(bytesOf(node.type))]] : [],
    );
    for (const effect of behaviour.effects)
      if (effect.kind === "store") goals.push([effect.address, within(bytesOf(effect.value.type))]);
    const addresses = goals.map(([address]) => address);
    for (const effect of behaviour.effects) {
      if (effect.kind === "jump" && instruction.target === COMPUTED)
        goals.push([effect.target, { anchor: "target", offset: 0n }]);
    }
    const idOf = (node: Expression): number =>
      node.kind === "variable" || node.kind === "register"
        ? (this.probe.wholes[instruction.registerOf(node)] ?? -1)
        : -1;
    const leaves = (node: Expression): number[] => [idOf(node), ...childrenOf(node).flatMap(leaves)];
    for (const [address, { anchor, offset }] of goals) {
      const base = leaves(address).find((id) => fresh.has(id));
      if (base === undefined || leaves(address).some((id) => inputs.get(id)?.anchor !== undefined)) continue;
      // An object file holds no huge offset from a label, so an index is kept small.
      for (const id of leaves(address))
        if (id !== base && fresh.has(id)) inputs.set(id, { offset: sampler.between(-4096n, 4096n, 1) });
      const valueOf = (node: Expression): bigint =>
        instruction.constantOf(node) ??
        (idOf(node) === base ? 0n : BigInt.asUintN(bitsOf(node.type), inputs.get(idOf(node))?.offset ?? 0n));
      const atZero = new Evaluation(
        valueOf,
        new FloatUnit(this.probe.cpu.target.simulation.execution.floats),
      ).of(address);
      inputs.set(base, { anchor, offset: BigInt.asIntN(this.probe.cpu.wordBits, offset - atZero) });
    }
    return addresses.map(leaves);
  }

  /** Whether a visible result comes from a register that holds an address, other than as an address or a step of it. */
  private computesWith(instruction: Instruction, isAddress: (id: number) => boolean): boolean {
    const { behaviour } = instruction;
    const { wholes, cpu } = this.probe;
    const isHidden = (node: Expression): boolean =>
      node.kind === "register" && !this.isReachable(wholes[instruction.registerOf(node)]);
    const addresses = [...behaviour.nodes, ...behaviour.effects].flatMap((each) =>
      "address" in each ? showExpression(each.address) : [],
    );
    const uses = (node: Expression, except: number): boolean => {
      if (node.kind === "variable" || node.kind === "register") {
        const id = wholes[instruction.registerOf(node)];
        return id !== except && isAddress(id);
      }
      // Scratch memory is aligned, so the low bits of an address in it are known.
      const mask = node.kind === "apply" && node.op === Op.And ? node.inputs[1] : undefined;
      if (addresses.length > 0 && mask?.kind === "constant" && mask.value < SCRATCH_BYTES) return false;
      // An address may be compared with one that the CPU remembers.
      const recalls =
        node.kind === "apply" && (node.op === Op.Eq || node.op === Op.Ne) && node.inputs.some(isHidden);
      return node.kind !== "load" && !recalls && childrenOf(node).some((child) => uses(child, except));
    };
    return behaviour.effects.some((effect) => {
      if (effect.guard !== undefined && uses(effect.guard, -1)) return true;
      if (effect.kind !== "write") return effect.kind === "store" && uses(effect.value, -1);
      const written = instruction.registerOf(effect.target);
      const id = wholes[written];
      if (id !== written && cpu.registers.all[written].rest === "keep" && isAddress(id)) return true;
      const isAccessed = addresses.includes(showExpression(effect.value));
      const steps =
        isAccessed ||
        (effect.value.kind === "apply" &&
          effect.value.op <= Op.Sub &&
          instruction.constantOf(effect.value.inputs[1]) !== undefined);
      const remembers = !this.isReachable(id) && (effect.value.kind === "variable" || isAccessed);
      return !remembers && uses(effect.value, steps && id === written ? id : -1);
    });
  }

  private complete(draft: Draft, canJump: boolean): Case | undefined {
    const runs: NonNullable<ReturnType<CaseBuilder["run"]>>[] = [];
    for (const layout of this.layouts) {
      const run = this.run(draft, layout);
      if (run === undefined || run.jumps !== (runs[0] ?? run).jumps) return undefined;
      runs.push(run);
    }
    const amounts = runs[0].values.map((_, index) =>
      this.explain(runs.map(({ values, anchors }) => [values[index], anchors])),
    );
    if (!amounts.every((amount) => amount !== undefined)) return undefined;
    const outputs = new Map([...draft.inputs.keys()].map((id, index) => [id, amounts[index]]));
    return {
      ...draft,
      outputs,
      memory: amounts.slice(outputs.size),
      jumps: canJump ? runs[0].jumps : undefined,
    };
  }

  /** The number, or the distance from a label, that a result is in every layout. */
  private explain(runs: readonly (readonly [bigint, ReadonlyMap<Anchor, number>])[]): Amount | undefined {
    const [[first, anchors]] = runs;
    if (runs.every(([value]) => value === first)) return { offset: first };
    for (const anchor of anchors.keys()) {
      const offsets = runs.map(([value, places]) =>
        BigInt.asIntN(8 * this.harness.wordLoad.bytes, value - BigInt(places.get(anchor) ?? 0)),
      );
      if (offsets.every((offset) => offset === offsets[0])) return { anchor, offset: offsets[0] };
    }
    return undefined;
  }

  private run(
    { steps, inputs, scratch }: Draft,
    layout: Layout,
  ): { values: bigint[]; anchors: Map<Anchor, number>; jumps: boolean } | undefined {
    const { probe } = this;
    const { registers, memory } = probe.cpu;
    const anchors = new Map<Anchor, number>([
      ["scratch", layout.scratch],
      ["target", layout.target],
    ]);
    const placed = steps.map(
      (step, index) => probe.place(step, layout.steps[index], layout.target) as Instruction,
    );
    for (const each of placed) {
      for (const id of this.registersOf(each, [...each.behaviour.reads, ...each.behaviour.writes]))
        registers.write(id, layout.leftovers);
    }
    for (const [id, value] of this.assumed) if (this.isAssumed(id)) registers.write(id, value);
    for (const [id, { anchor, offset }] of inputs)
      this.moveIn(id, offset + BigInt(anchor === undefined ? 0 : (anchors.get(anchor) ?? 0)));
    memory.store(BigInt(layout.scratch), SCRATCH_BYTES, scratch ?? 0n);

    let jumps = false;
    for (const [index, step] of steps.entries()) {
      const { address, next, behaviour } = placed[index];
      const result = probe.run(step, address, layout.target);
      if (result === undefined || result.callsSystem || (result.jumpedTo ?? layout.target) !== layout.target)
        return undefined;
      for (const access of [...result.loads, ...result.stores]) {
        const offset = Number(access.address) - layout.scratch;
        if (offset < 0 || offset + access.bytes > SCRATCH_BYTES || offset % access.bytes !== 0)
          return undefined;
      }
      jumps = result.jumpedTo !== undefined;
      // The assembler may choose a shorter encoding, so the next address is known only as the next label.
      if (behaviour.nodes.some(({ kind }) => kind === "next")) anchors.set(index + 1, next);
      else if (!anchors.has(index)) anchors.set(index, address);
    }
    if ([...this.assumed].some(([id, value]) => this.isAssumed(id) && registers.read(id) !== value))
      return undefined;
    const word = this.harness.wordLoad.bytes;
    const words = Array.from({ length: scratch === undefined ? 0 : SCRATCH_BYTES / word }, (_, index) =>
      memory.load(BigInt(layout.scratch + index * word), word),
    );
    return { values: [...[...inputs.keys()].map((id) => this.moveOut(id)), ...words], anchors, jumps };
  }

  /** Leaves in a register what the harness's load would, which may be narrower than it. */
  private moveIn(id: number, value: bigint): void {
    const { registers, memory } = this.probe.cpu;
    const load = this.harness.mover(false, id);
    if (load === undefined || 8 * load.bytes === registers.all[id].bits) return registers.write(id, value);
    const saved = registers.read(this.pointer);
    memory.store(BigInt(SPARE), load.bytes, value);
    registers.write(this.pointer, BigInt(SPARE));
    this.probe.run(fill(load, [this.pointer, id]));
    registers.write(this.pointer, saved);
  }

  private moveOut(id: number): bigint {
    const value = this.probe.cpu.registers.read(id);
    const store = this.harness.mover(true, id);
    return store === undefined ? value : BigInt.asUintN(8 * store.bytes, value);
  }
}

function randomOperand(kind: OperandKind, sampler: Sampler, preferred: readonly number[]): bigint {
  if (kind.members !== undefined) {
    const usable = preferred.filter((id) => fitsOperand(kind, id));
    return BigInt(sampler.pick(usable.length > 0 && !sampler.oneIn(4) ? usable : idsOf(kind)));
  }
  if (kind.names?.size && (!kind.numbers || !sampler.oneIn(8)))
    return BigInt(sampler.pick([...kind.names.values()]));
  const limit = (bound: number): bigint =>
    BigInt(Math.max(Number.MIN_SAFE_INTEGER, Math.min(bound, Number.MAX_SAFE_INTEGER)));
  const value = sampler.between(limit(kind.min), limit(kind.max), kind.align);
  return value === 0n && kind.nonzero ? BigInt(kind.max > 0 ? kind.align : -kind.align) : value;
}
