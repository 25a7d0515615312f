/** Branches, selections and the small loops that legalization builds. */
import { IntList } from "../columns.ts";
import { chanceFlag, Flag, oppositeChance } from "../mir/flags.ts";
import {
  ALL_ONES,
  blockOperand,
  isConstant,
  isSmall,
  NO_BLOCK,
  NO_INST,
  NO_OPERAND,
  ONE,
  ZERO,
} from "../mir/operand.ts";
import type { Block, Inst, Operand } from "../mir/operand.ts";
import { Extension, isOddWidth, Way } from "../target/legalization.ts";
import { branchOn, Op, oppositeSwapped } from "../target/operations.ts";
import { halfOf, I1, isFloat, NO_TYPE, type Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { extensionFor } from "./widen.ts";

export interface Loop {
  readonly header: Block;
  readonly types: readonly Type[];
  /** What the loop carries, as seen in its body. */
  readonly values: readonly Operand[];
  readonly phis: readonly Inst[];
}

/** Equalities mostly fail, and numbers are mostly not negative. */
const UNLIKELY = chanceFlag(3 / 8) | Flag.Guessed;

export class Control {
  /** The last selection by branching, whose blocks the next on the same condition may share. */
  private sharedCondition = NO_OPERAND;
  private sharedJoin = NO_BLOCK;
  private trueFrom = NO_BLOCK;
  private falseFrom = NO_BLOCK;

  constructor(private readonly to: Builder) {}

  reset(): void {
    this.sharedJoin = NO_BLOCK;
  }

  /** Ends the current block. `chance` is a branch's flags. */
  branchIf(condition: Operand, yes: Block, no: Block, chance: number): void {
    const { to } = this;
    const { fn } = to;
    const comparison = to.comparison(condition);
    if (comparison === NO_INST) return this.branchOnValue(condition, yes, no, chance);
    this.branch(
      fn.opcode(comparison),
      fn.type(comparison),
      fn.operand(comparison, 0),
      fn.operand(comparison, 1),
      yes,
      no,
      chance,
    );
  }

  private branchOnValue(condition: Operand, yes: Block, no: Block, chance: number): void {
    const { to } = this;
    this.branch(
      Op.Ne,
      to.word,
      to.extend(Extension.Zero, to.word, I1, condition),
      ZERO,
      yes,
      no,
      chance || chanceFlag(0.5) | Flag.Guessed,
    );
  }

  /** Ends the current block with a branch on an integer comparison. */
  branch(op: Op, type: Type, a: Operand, b: Operand, yes: Block, no: Block, chance: number): void {
    const { to } = this;
    if (yes === no || (isConstant(a) && isConstant(b))) {
      to.jump(yes === no || to.isTrue(to.binary(op, type, a, b)) ? yes : no);
      return;
    }
    if (isConstant(a) && (op === Op.Eq || op === Op.Ne)) return this.branch(op, type, b, a, yes, no, chance);
    // Comparing with zero is at least as cheap as with any other constant.
    if (type > I1) {
      if (op === Op.Slt && a === ALL_ONES) return this.branch(Op.Sle, type, ZERO, b, yes, no, chance);
      if (op === Op.Slt && b === ONE) return this.branch(Op.Sle, type, a, ZERO, yes, no, chance);
    }
    chance ||= guessChance(op, a, b);
    if (type > to.word) return this.branchIf(to.binary(op, type, a, b), yes, no, chance);

    const action = to.action(branchOn(op), type);
    if (isOddWidth(type) || action.way === Way.Widen) {
      const wide = isOddWidth(type) ? to.word : action.wider;
      const extension = extensionFor(to, op, type, a, b);
      this.branch(
        op,
        wide,
        to.extend(extension, wide, type, a),
        to.extend(extension, wide, type, b),
        yes,
        no,
        chance,
      );
    } else if (action.way === Way.Rule) {
      to.fn.setFlags(to.perform(branchOn(op), type, a, b, blockOperand(yes)), chance);
      to.jump(no);
    } else if (action.way === Way.Opposite) {
      this.branchOpposite(op, type, a, b, yes, no, chance);
    } else {
      this.branchOnValue(to.binary(op, type, a, b), yes, no, chance);
    }
  }

  private branchOpposite(
    op: Op,
    type: Type,
    a: Operand,
    b: Operand,
    yes: Block,
    no: Block,
    chance: number,
  ): void {
    const { to } = this;
    const commutes = op === Op.Eq || op === Op.Ne;
    const branch = to.perform(
      branchOn(oppositeSwapped(op)),
      type,
      commutes ? a : b,
      commutes ? b : a,
      blockOperand(no),
    );
    to.fn.setFlags(branch, oppositeChance(chance));
    to.jump(yes);
  }

  /** The value of a condition, which may have been deferred. */
  valueOf(condition: Operand): Operand {
    const { to } = this;
    const { fn } = to;
    const comparison = to.comparison(condition);
    if (comparison === NO_INST || fn.definition(condition) !== NO_INST) return condition;
    return to.binary(
      fn.opcode(comparison),
      fn.type(comparison),
      fn.operand(comparison, 0),
      fn.operand(comparison, 1),
    );
  }

  compareByBranch(op: Op, type: Type, a: Operand, b: Operand): Operand {
    return this.selectByBranch(this.to.word, this.to.deferComparison(op, type, a, b), ONE, ZERO);
  }

  select(type: Type, condition: Operand, yes: Operand, no: Operand): Operand {
    const { to } = this;
    if (yes === no) return yes;
    if (isConstant(condition)) return to.isTrue(condition) ? yes : no;
    const container = to.container(type);
    if (to.isSplit(type)) {
      const half = halfOf(container);
      const low = this.select(half, condition, to.low(container, yes), to.low(container, no));
      return to.concat(
        container,
        this.select(half, condition, to.high(container, yes), to.high(container, no)),
        low,
      );
    }
    const computed =
      isFloat(type) || this.canShare(condition)
        ? NO_OPERAND
        : this.selectByArithmetic(type, condition, yes, no);
    if (computed !== NO_OPERAND) return computed;
    if (!to.subtarget.hasRule(Op.Select, container))
      return this.selectByBranch(container, condition, yes, no);
    return to.emit(
      Op.Select,
      container,
      NO_TYPE,
      to.extend(Extension.Zero, to.word, I1, this.valueOf(condition)),
      yes,
      no,
    );
  }

  private selectByArithmetic(type: Type, condition: Operand, yes: Operand, no: Operand): Operand {
    const { to } = this;
    if (type === I1 && (isConstant(yes) || isConstant(no))) {
      const test = this.valueOf(condition);
      const direct = yes === ONE || no === ZERO;
      const op = (isConstant(yes) ? yes : no) === ONE ? Op.Or : Op.And;
      if (isConstant(yes) && isConstant(no)) return direct ? test : to.binary(Op.Xor, I1, test, ONE);
      return to.binary(op, I1, direct ? test : to.binary(Op.Xor, I1, test, ONE), isConstant(yes) ? no : yes);
    }
    if (!isConstant(yes) || !isConstant(no)) return NO_OPERAND;
    const step = to.binary(Op.Sub, type, yes, no);
    if (step !== ONE && step !== ALL_ONES) return NO_OPERAND;
    const bit = to.extend(Extension.Zero, to.word, I1, this.valueOf(condition));
    return to.truncate(type, to.word, to.binary(step === ONE ? Op.Add : Op.Sub, to.word, no, bit));
  }

  private canShare(condition: Operand): boolean {
    const { fn, block } = this.to;
    return (
      block === this.sharedJoin && condition === this.sharedCondition && fn.opcode(fn.last(block)) === Op.Phi
    );
  }

  private selectByBranch(type: Type, condition: Operand, yes: Operand, no: Operand): Operand {
    const { to } = this;
    if (!this.canShare(condition)) {
      const join = to.newBlock();
      // An arm with work of its own gets a detour, into which that can sink, so that the straight path may do nothing.
      const [forYes, forNo] = [this.workFor(yes), this.workFor(no)];
      const bothWork =
        isComputed(forYes) && isComputed(forNo) && to.context.optimise && !to.subtarget.optimiseForSize;
      const ifTrue = bothWork || forYes > forNo ? to.newBlock() : join;
      const ifFalse = bothWork || ifTrue === join ? to.newBlock() : join;
      this.branchIf(condition, ifTrue, ifFalse, 0);
      this.trueFrom = ifTrue === join ? to.block : ifTrue;
      this.falseFrom = ifFalse === join ? to.block : ifFalse;
      this.sharedCondition = condition;
      this.sharedJoin = join;
      for (const detour of [ifTrue, ifFalse]) {
        to.moveToEnd(detour);
        if (detour !== join) to.jump(join);
      }
      to.moveToEnd(join);
    }
    const phi = this.phi(type, this.arriving(yes, 1), this.trueFrom);
    this.addInput(phi, this.arriving(no, 3), this.falseFrom);
    return to.fn.operand(phi, 0);
  }

  /** A guess at what it takes to make a value for the selection alone. */
  private workFor(value: Operand): number {
    const { fn, block } = this.to;
    const inst = fn.definition(value);
    if (inst === NO_INST) return isSmall(value) ? 2 : 3;
    return fn.parent(inst) === block && fn.opcode(inst) < Op.Concat ? 1 + inst / (fn.instCount + 1) : 0;
  }

  /** What a value was on one way into the current block, if an earlier selection there made it. */
  private arriving(value: Operand, index: number): Operand {
    const { fn, block } = this.to;
    const inst = fn.definition(value);
    return inst !== NO_INST && fn.opcode(inst) === Op.Phi && fn.parent(inst) === block
      ? fn.operand(inst, index)
      : value;
  }

  private phi(type: Type, input: Operand, from: Block): Inst {
    const { to } = this;
    return to.define(Op.Phi, type, to.fn.newValue(), input, blockOperand(from));
  }

  private addInput(phi: Inst, input: Operand, from: Block): void {
    const { fn } = this.to;
    fn.resizeOperands(phi, 5);
    fn.setOperand(phi, 3, input);
    fn.setOperand(phi, 4, blockOperand(from));
  }

  /** Starts a loop that carries values of `types`. */
  openLoop(types: readonly Type[], initial: readonly Operand[]): Loop {
    const { to } = this;
    const from = to.block;
    const header = to.newBlock();
    to.jump(header);
    to.moveToEnd(header);
    const phis: Inst[] = [];
    const values = types.map((type, index) => {
      const parts = new IntList<Operand>();
      to.split(type, initial[index], parts);
      for (let i = 0; i < parts.length; i++) {
        const phi = this.phi(to.isSplit(type) ? to.word : to.container(type), parts.at(i), from);
        to.fn.setFlags(phi, Flag.Incomplete);
        phis.push(phi);
        parts.items[i] = to.fn.operand(phi, 0);
      }
      return to.join(type, parts, 0);
    });
    return { header, types, values, phis };
  }

  /** Goes on in a loop while `condition` holds, and returns the block for when it does not. */
  continueIf(condition: Operand): Block {
    const [body, exit] = [this.to.newBlock(), this.to.newBlock()];
    this.branchIf(condition, body, exit, 0);
    this.to.moveToEnd(body);
    return exit;
  }

  /** Repeats the loop with `next` while `condition` holds, and goes on after it. */
  closeLoop(loop: Loop, next: readonly Operand[], condition: Operand, exit = this.to.newBlock()): void {
    const { to } = this;
    this.branchIf(condition, loop.header, exit, 0);
    const parts = new IntList<Operand>();
    loop.types.forEach((type, index) => to.split(type, next[index], parts));
    for (const [index, phi] of loop.phis.entries()) {
      this.addInput(phi, parts.at(index), to.block);
      to.fn.setFlags(phi, Flag.None);
    }
    to.moveToEnd(exit);
  }
}

/** Whether a result of `workFor` stands for an operation in the current block. */
function isComputed(work: number): boolean {
  return work >= 1 && work < 2;
}

function guessChance(op: Op, a: Operand, b: Operand): number {
  if (op === Op.Eq || ((op === Op.Slt || op === Op.Sle) && b === ZERO)) return UNLIKELY;
  if (op === Op.Ne || ((op === Op.Slt || op === Op.Sle) && a === ZERO)) return oppositeChance(UNLIKELY);
  return 0;
}
