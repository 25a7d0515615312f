/** Questions about instructions, and changes to them, that work alike on every target. */
import { blockOperandIndex, conditionalBranch } from "../analysis/graph.ts";
import { Trait } from "../target/compiler.ts";
import { passes } from "../target/features.ts";
import type { StepInfo, Variant } from "../target/idioms.ts";
import { FIRST_TARGET_OPCODE, isCommutative, Op, type Opcode } from "../target/operations.ts";
import { oppositeChance } from "./flags.ts";
import {
  blockOf,
  blockOperand,
  isRegister,
  registerOf,
  isSlot,
  NO_BLOCK,
  NO_INST,
  NO_OPERAND,
  registerOperand,
  ZERO,
} from "./operand.ts";
import type { Block, Inst, Operand } from "./operand.ts";
import { TargetCursor } from "./target-cursor.ts";

/** A register that is loaded from the start of a stack slot, or stored there. */
export interface SlotAccess {
  readonly register: Operand;
  readonly slot: Operand;
}

/** How a block ends, until `settle-jumps`: it goes to `taken` if `branch` says so, and otherwise to `next`. */
export interface Ending {
  /** `NO_INST`, with `NO_BLOCK` for `taken`, if there is only a jump. */
  readonly branch: Inst;
  readonly taken: Block;
  readonly next: Block;
}

export class Queries extends TargetCursor {
  traits(inst: Inst): number {
    const opcode = this.fn.opcode(inst);
    return opcode < FIRST_TARGET_OPCODE ? Trait.None : this.context.subtarget.info(opcode).traits;
  }

  operandsOf(inst: Inst): Operand[] {
    return Array.from({ length: this.fn.operandCount(inst) }, (_, index) => this.fn.operand(inst, index));
  }

  /** If `inst` only copies a register to its first operand, that register; or else `NO_OPERAND`. */
  movedFrom(inst: Inst): Operand {
    if (this.fn.opcode(inst) === Op.Copy) return this.fn.operand(inst, 1);
    for (const move of this.context.subtarget.target.idioms.moves) {
      const variables: Operand[] = [];
      if (this.matches(inst, move, variables)) return variables[1];
    }
    return NO_OPERAND;
  }

  /** Slots are operands until `expand`. */
  loadFromSlot(inst: Inst): SlotAccess | undefined {
    return this.slotAccess(inst, Op.Load, Trait.Loads);
  }

  storeToSlot(inst: Inst): SlotAccess | undefined {
    return this.slotAccess(inst, Op.Store, Trait.Stores);
  }

  /** Swaps two inputs, if that changes nothing. */
  commute(inst: Inst): boolean {
    const { fn } = this;
    const opcode = fn.opcode(inst);
    const first = fn.resultCount(inst);
    const generic = isCommutative(opcode) ? [first, first + 1] : [];
    const [a, b] = opcode < FIRST_TARGET_OPCODE ? generic : this.context.subtarget.info(opcode).commutes;
    if (b === undefined) return false;
    const held = fn.operand(inst, a);
    fn.setOperand(inst, a, fn.operand(inst, b));
    fn.setOperand(inst, b, held);
    return true;
  }

  /** Replaces an instruction whose result is tied to an input with one whose result is free; or returns `NO_INST`. */
  toThreeAddress(inst: Inst): Inst {
    const variant = this.variantOf(this.fn.opcode(inst), this.context.subtarget.target.idioms.threeAddress);
    return variant ? this.replace(inst, variant.step, this.operandsOf(inst)) : NO_INST;
  }

  /** Adds the spec's no-op at the cursor. */
  insertNop(): Inst {
    const { nop } = this.context.subtarget.target.idioms;
    if (nop.length === 0)
      this.context.unsupported("this needs a no-op", { fix: "give one as 'nop' under 'assembly'" });
    return nop.map((step) => this.addStep(step, []))[0];
  }

  /** Undefined for a block that ends in anything but a jump. */
  analyseBranch(block: Block): Ending | undefined {
    const { fn } = this;
    if (fn.opcode(fn.last(block)) !== Op.Jump) return undefined;
    const branch = conditionalBranch(fn, block);
    const taken = branch === NO_INST ? NO_BLOCK : blockOf(fn.operand(branch, blockOperandIndex(fn, branch)));
    return { branch, taken, next: blockOf(fn.operand(fn.last(block), 0)) };
  }

  /** Makes a selected branch go exactly when it did not, if the target has its opposite. */
  reverseBranch(branch: Inst): boolean {
    const { fn } = this;
    const inverse =
      fn.opcode(branch) < FIRST_TARGET_OPCODE ? -1 : this.context.subtarget.info(fn.opcode(branch)).inverse;
    if (inverse < 0) return false;
    fn.setOpcode(branch, inverse);
    fn.setFlags(branch, oppositeChance(fn.flags(branch)));
    return true;
  }

  /** Ends `block` anew, with a copy of `branch` if there is one. It keeps what that branch depends on. */
  insertBranch(block: Block, { branch, taken, next }: Ending): void {
    const { fn } = this;
    const old = fn.last(block) === NO_INST ? undefined : this.analyseBranch(block);
    if (old !== undefined) fn.remove(fn.last(block));
    if (old !== undefined && old.branch !== NO_INST) fn.remove(old.branch);
    this.moveToEnd(block);
    if (branch !== NO_INST)
      fn.setOperand(this.repeat(branch), blockOperandIndex(fn, branch), blockOperand(taken));
    this.jump(next);
  }

  variantOf<T extends Variant>(opcode: Opcode, variants: readonly T[]): T | undefined {
    return variants.find(({ of, when }) => of === opcode && passes(when, this.context.subtarget.has));
  }

  /** Whether `inst` is that step. Variables that are still open take its operands. */
  matches(inst: Inst, { opcode, operands }: StepInfo, variables: Operand[]): boolean {
    const { fn } = this;
    if (fn.opcode(inst) !== opcode) return false;
    return operands.every((wanted, index) => {
      const operand = fn.operand(inst, index);
      if ("variable" in wanted) return (variables[wanted.variable] ??= operand) === operand;
      if ("register" in wanted) return operand === registerOperand(wanted.register);
      return "number" in wanted && operand === fn.literals.exactly(wanted.number(() => 0n));
    });
  }

  /** Whether the registers among `variables` are in the classes that the step has for them. */
  suits({ opcode, operands }: StepInfo, variables: readonly Operand[]): boolean {
    const { subtarget } = this.context;
    return subtarget.info(opcode).operands.every(({ registerClass }, index) => {
      const each = operands[index];
      if (registerClass < 0 || !("variable" in each)) return true;
      const operand = variables[each.variable];
      return isRegister(operand) && subtarget.contains(registerClass, registerOf(operand));
    });
  }

  /** Adds a step at the cursor. */
  addStep(
    { opcode, operands }: StepInfo,
    variables: readonly Operand[],
    labels: readonly Block[] = [],
  ): Inst {
    const { literals } = this.fn;
    this.start(opcode, operands.length);
    for (const each of operands) {
      if ("variable" in each) this.operand(variables[each.variable]);
      else if ("register" in each) this.operand(registerOperand(each.register));
      else if ("label" in each) this.operand(blockOperand(labels[each.label]));
      else this.operand(literals.exactly(each.number((variable) => literals.bigintOf(variables[variable]))));
    }
    return this.end();
  }

  replace(inst: Inst, step: StepInfo, variables: readonly Operand[]): Inst {
    const { fn } = this;
    fn.currentOrigin = fn.origin(inst);
    this.moveBefore(inst);
    const made = this.addStep(step, variables);
    fn.setFlags(made, fn.flags(inst));
    fn.remove(inst);
    return made;
  }

  private slotAccess(inst: Inst, op: Op, trait: Trait): SlotAccess | undefined {
    const { fn } = this;
    const opcode = fn.opcode(inst);
    let at = opcode === op ? 1 : -1;
    if (opcode >= FIRST_TARGET_OPCODE) {
      const { traits, base, offset, accessBytes, operands } = this.context.subtarget.info(opcode);
      const isPlain =
        (traits & (Trait.Loads | Trait.Stores | Trait.SideEffects)) === trait && operands.length === 3;
      if (isPlain && accessBytes > 0 && base > 0 && fn.operand(inst, offset) === ZERO) at = base;
    }
    return at >= 0 && isSlot(fn.operand(inst, at))
      ? { register: fn.operand(inst, 0), slot: fn.operand(inst, at) }
      : undefined;
  }
}
