/**
 * Has loads and stores step their own pointers, where the CPU has forms that leave the address in the base. A
 * pointer that a loop uses only for addresses is first moved one step back, so that the first access can step it.
 */
import { Analysis } from "../analysis/flow.ts";
import { firstTerminator } from "../analysis/graph.ts";
import { countUses } from "../analysis/uses.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import type { MachineFunction } from "../mir/function.ts";
import { blockOf, isConstant, isSmall, isValue, NO_INST, payloadOf, small, valueOf } from "../mir/operand.ts";
import type { Block, Inst, Operand } from "../mir/operand.ts";
import { Queries } from "../mir/queries.ts";
import { Trait, type InstructionInfo } from "../target/compiler.ts";
import type { Variant } from "../target/idioms.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";

export const updateBases: Pass = {
  name: "update-bases",
  description: "fold the steps of pointers into the loads and stores that use them",
  level: "s",
  needs: Analysis.Loops,
  keeps: Analysis.Frequencies,
  after: ["select"],
  before: ["constrain"],
  create(context) {
    const updater = new Updater(context);
    return () => updater.run();
  },
};

const MAX_DISTANCE = 24;

class Updater {
  private readonly fn: MachineFunction;
  private readonly queries: Queries;
  private uses = new Int32Array(0);

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.queries = new Queries(context);
  }

  run(): void {
    const { fn } = this;
    const { headers } = this.context.flow.loops();
    if (headers.length > 0) this.uses = countUses(fn, this.uses);
    for (let i = 0; i < headers.length; i++)
      for (let phi = fn.first(headers.at(i)); fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) this.bias(phi);
    for (let b = 0; b < fn.layout.length; b++) {
      for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst))
        if (this.variantOf(inst) !== undefined) inst = this.fuse(inst);
    }
  }

  private info(inst: Inst): InstructionInfo {
    return this.context.subtarget.info(this.fn.opcode(inst));
  }

  /** Whether `inst` adds a constant to a value. */
  private hasSum(inst: Inst): boolean {
    if (inst === NO_INST || this.fn.opcode(inst) < FIRST_TARGET_OPCODE || this.info(inst).base < 0)
      return false;
    return isValue(this.baseOf(inst)) && isSmall(this.fn.operand(inst, this.info(inst).offset));
  }

  private isStep(inst: Inst): boolean {
    return (
      this.hasSum(inst) &&
      (this.info(inst).traits & Trait.AddsOffset) !== 0 &&
      isValue(this.fn.operand(inst, 0))
    );
  }

  private baseOf(inst: Inst): Operand {
    return this.fn.operand(inst, this.info(inst).base);
  }

  private offsetOf(inst: Inst): number {
    return payloadOf(this.fn.operand(inst, this.info(inst).offset));
  }

  private fits(inst: Inst, offset: number): boolean {
    const { min, max, align } = this.info(inst).operands[this.info(inst).offset];
    return offset >= min && offset <= max && offset % align === 0;
  }

  private setSum(inst: Inst, base: Operand, offset: number): void {
    this.fn.setOperand(inst, this.info(inst).base, base);
    this.fn.setOperand(inst, this.info(inst).offset, small(offset));
  }

  private variantOf(inst: Inst): Variant | undefined {
    const accesses = (this.queries.traits(inst) & (Trait.Loads | Trait.Stores)) !== 0 && this.hasSum(inst);
    return accesses
      ? this.queries.variantOf(this.fn.opcode(inst), this.context.subtarget.target.idioms.updates)
      : undefined;
  }

  /** Has `access` compute the result of `step`, from the same base and offset. */
  private absorb(access: Inst, step: Inst): Inst {
    const { fn, queries } = this;
    fn.remove(step);
    return queries.replace(access, (this.variantOf(access) as Variant).step, [
      ...queries.operandsOf(access),
      fn.operand(step, 0),
    ]);
  }

  private fuse(access: Inst): Inst {
    const { fn } = this;
    const base = this.baseOf(access);
    const before = fn.definition(base);
    if (this.offsetOf(access) === 0) {
      const suits =
        this.isStep(before) && this.fits(access, this.offsetOf(before)) && this.isFirstUse(before, access);
      if (!suits) return access;
      this.setSum(access, this.baseOf(before), this.offsetOf(before));
      return this.absorb(access, before);
    }
    let inst = fn.next(access);
    for (let left = MAX_DISTANCE; left > 0 && inst !== NO_INST; left--, inst = fn.next(inst)) {
      if (this.isStep(inst) && this.baseOf(inst) === base && this.offsetOf(inst) === this.offsetOf(access))
        return this.absorb(access, inst);
    }
    return access;
  }

  private isFirstUse(step: Inst, access: Inst): boolean {
    const { fn, queries } = this;
    const result = fn.operand(step, 0);
    let inst = fn.next(step);
    for (let left = MAX_DISTANCE; inst !== access; left--, inst = fn.next(inst))
      if (left === 0 || inst === NO_INST || queries.operandsOf(inst).includes(result)) return false;
    return queries.operandsOf(access).filter((operand) => operand === result).length === 1;
  }

  private bias(phi: Inst): void {
    const { fn, queries } = this;
    const { flow, subtarget } = this.context;
    const header = fn.parent(phi);
    if (fn.operandCount(phi) !== 5) return;
    const back = flow.loops().contains(header, blockOf(fn.operand(phi, 2))) ? 1 : 3;
    const [pointer, stepped, initial] = [0, back, 4 - back].map((index) => fn.operand(phi, index));
    const step = fn.definition(stepped);
    const entry = blockOf(fn.operand(phi, 5 - back));
    if (!this.isStep(step) || this.baseOf(step) !== pointer || flow.loops().contains(header, entry)) return;

    // Every other use must be a sum, in a block that runs once on each trip.
    const wanted = this.uses[valueOf(pointer)] + this.uses[valueOf(stepped)] - 2;
    const users = this.sumsOf(header, fn.parent(step), [pointer, stepped]).filter((inst) => inst !== step);
    const access = users.find((inst) => this.variantOf(inst) !== undefined);
    if (users.length !== wanted || access === undefined) return;
    const stride = this.offsetOf(step);
    const distanceOf = (inst: Inst): number =>
      this.offsetOf(inst) + (this.baseOf(inst) === stepped ? stride : 0);
    const lead = distanceOf(access);
    const offsets = users.map(
      (inst, index) => distanceOf(inst) - lead + (index <= users.indexOf(access) ? stride : 0),
    );
    if (!users.every((inst, index) => this.fits(inst, offsets[index])) || !this.fits(step, lead - stride))
      return;

    users.forEach((inst, index) =>
      this.setSum(inst, index <= users.indexOf(access) ? pointer : stepped, offsets[index]),
    );
    let start = initial;
    if (isConstant(initial))
      start = fn.literals.bigInteger(subtarget.word, fn.literals.bigintOf(initial) + BigInt(lead - stride));
    else if (!isValue(initial)) start = fn.literals.displaced(initial, lead - stride);
    else if (lead !== stride) {
      queries.moveBefore(firstTerminator(fn, entry));
      const copy = queries.repeat(step);
      fn.setResult(copy, 0, (start = fn.newValue()));
      this.setSum(copy, initial, lead - stride);
    }
    fn.setOperand(phi, 4 - back, start);
    this.absorb(access, step);
  }

  /** In order, the instructions from `header` down to `last` in the dominator tree that add to one of `bases`. */
  private sumsOf(header: Block, last: Block, bases: readonly Operand[]): Inst[] {
    const { fn } = this;
    const { flow } = this.context;
    const found: Inst[] = [];
    for (let block = last; ; block = flow.dominators().parent(block)) {
      for (
        let inst = fn.last(block);
        inst !== NO_INST && flow.loops().loopOf(block) === header;
        inst = fn.previous(inst)
      )
        if (this.hasSum(inst) && bases.includes(this.baseOf(inst))) found.push(inst);
      if (block === header) return found.reverse();
    }
  }
}
