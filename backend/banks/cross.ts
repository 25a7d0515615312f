/**
 * Finishes the copies between banks for words. Assumes allocated code. A literal that a bank cannot make for itself
 * goes through the scratch register, and a copy for which the target has no move goes through memory.
 */
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import { Cursor } from "../mir/cursor.ts";
import { alignmentFlag } from "../mir/flags.ts";
import {
  isRegister,
  isSlot,
  isSymbol,
  NO_INST,
  NO_OPERAND,
  registerOf,
  registerOperand,
  type Inst,
  type Operand,
} from "../mir/operand.ts";
import type { Pass } from "../pass.ts";
import { NO_BANK } from "../target/banks.ts";
import { Op } from "../target/operations.ts";
import { NO_TYPE } from "../target/types.ts";

export const crossBanks: Pass = {
  name: "cross-banks",
  description: "copy words through memory between banks that have no move",
  level: "0",
  keeps: Analysis.Frequencies,
  after: ["allocate"],
  before: ["frame"],
  create: (context) => () => void (context.subtarget.banks.forWords.length > 1 && new Crosser(context).run()),
};

class Crosser extends Cursor {
  private slot = NO_OPERAND;

  constructor(private readonly context: Context) {
    super(context.fn);
  }

  run(): void {
    const { fn } = this;
    for (let b = 0; b < fn.layout.length; b++) {
      for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst)) {
        if (fn.opcode(inst) !== Op.Constant && fn.opcode(inst) !== Op.Copy) continue;
        fn.currentOrigin = fn.origin(inst);
        this.moveBefore(inst);
        if (fn.opcode(inst) === Op.Constant) this.load(inst);
        if (fn.opcode(inst) === Op.Copy) this.copy(inst);
      }
    }
  }

  private bankOf(operand: Operand): number {
    return isRegister(operand) ? this.context.subtarget.banks.ofRegister(registerOf(operand)) : NO_BANK;
  }

  private load(inst: Inst): void {
    const { fn, context } = this;
    const { abi, banks, word } = context.subtarget;
    const [bank, literal, scratch] = [
      this.bankOf(fn.operand(inst, 0)),
      fn.operand(inst, 1),
      registerOperand(abi.scratch),
    ];
    const op = isSymbol(literal) ? context.addressing(fn.literals.symbolOf(literal)) : Op.Constant;
    // The scratch register is in the bank of the stack pointer, and `gen` has seen that it can be given anything.
    if (bank === NO_BANK || bank === this.bankOf(scratch)) return;
    const isOwn = !isSlot(literal) && (!isSymbol(literal) || op !== Op.GotAddress);
    if (isOwn && banks.mappings(op, word).some((mapping) => mapping.banks[0] === bank)) return;
    this.define(Op.Constant, word, scratch, literal);
    fn.setOpcode(inst, Op.Copy);
    fn.setOperand(inst, 1, scratch);
  }

  private copy(inst: Inst): void {
    const { fn } = this;
    const { banks, word, wordBytes } = this.context.subtarget;
    const [to, from] = [0, 1].map((index) => this.bankOf(fn.operand(inst, index)));
    if (to === NO_BANK || from === NO_BANK || banks.move(from, to) !== undefined) return;
    if (this.slot === NO_OPERAND) this.slot = fn.literals.slot(fn.newSlot(wordBytes, wordBytes));
    fn.setFlags(this.perform(Op.Store, word, fn.operand(inst, 1), this.slot), alignmentFlag(wordBytes));
    fn.setOpcode(inst, Op.Load);
    fn.setSourceType(inst, NO_TYPE);
    fn.setOperand(inst, 1, this.slot);
  }
}
