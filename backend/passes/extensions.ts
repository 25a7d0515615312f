/**
 * Settles the extensions that legalization left. One whose input is extended already disappears, as does a
 * mask that clears nothing; one without a rule is rewritten. Afterwards every instruction has a rule.
 */
import { filled } from "../columns.ts";
import type { Context, Pass } from "../context.ts";
import { Builder } from "../legalize/builder.ts";
import { isExtended } from "../legalize/known-bits.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  isSmall,
  isValue,
  NO_INST,
  NO_OPERAND,
  payloadOf,
  valueOf,
  type Inst,
  type Operand,
} from "../mir/operand.ts";
import { Extension } from "../target/legalization.ts";
import { Op } from "../target/operations.ts";

export const extensions: Pass = {
  name: "extensions",
  description: "remove redundant sign and zero extensions, and lower the rest",
  optional: false,
  create(context) {
    const pass = new Extensions(context);
    return () => pass.run();
  },
};

class Extensions {
  private readonly fn: MachineFunction;
  private readonly to: Builder;
  private replacements = new Int32Array(0);
  private known = 0;
  /** For each value, the extension of it that was last kept. */
  private kept = new Int32Array(0);
  private readonly remaining: Inst[] = [];

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.to = new Builder(context);
  }

  run(): void {
    const { fn, to, remaining } = this;
    this.known = fn.valueCount;
    this.replacements = filled(this.replacements, this.known, NO_OPERAND);
    this.kept = filled(this.kept, this.known, NO_INST);
    remaining.length = 0;
    for (let i = 0; i < fn.layout.length; i++) {
      for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST; inst = fn.next(inst)) this.visit(inst);
    }
    to.reset();
    for (const inst of remaining) {
      to.moveBefore(inst);
      const input = this.resolve(fn.operand(inst, 1));
      this.replace(
        inst,
        to.carryOut(fn.opcode(inst), fn.type(inst), fn.sourceType(inst), input, NO_OPERAND, NO_OPERAND),
      );
    }
    for (let i = 0; i < fn.layout.length; i++) {
      for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST; inst = fn.next(inst)) this.rename(inst);
    }
  }

  private visit(inst: Inst): void {
    const { fn, context } = this;
    const op: Op = fn.opcode(inst);
    if (op === Op.And) return this.visitMask(inst);
    if (op !== Op.SExt && op !== Op.ZExt) return;
    const input = this.resolve(fn.operand(inst, 1));
    const source = fn.sourceType(inst);
    if (isExtended(context, input, op === Op.SExt ? Extension.Sign : Extension.Zero, source))
      return this.replace(inst, input);
    if (isValue(input)) {
      const earlier = this.kept[valueOf(input)] as Inst;
      const same = earlier !== NO_INST && fn.opcode(earlier) === op && fn.sourceType(earlier) === source;
      if (same && context.flow.dominators().dominates(fn.parent(earlier), fn.parent(inst))) {
        return this.replace(inst, fn.operand(earlier, 0));
      }
      this.kept[valueOf(input)] = inst;
    }
    if (!context.subtarget.hasRule(op, fn.type(inst), source)) this.remaining.push(inst);
  }

  private visitMask(inst: Inst): void {
    const { fn, context } = this;
    const mask = isSmall(fn.operand(inst, 2)) ? payloadOf(fn.operand(inst, 2)) : 0;
    if (mask <= 0 || (mask & (mask + 1)) !== 0) return;
    const input = fn.operand(inst, 1);
    if (isExtended(context, input, Extension.Zero, 32 - Math.clz32(mask))) this.replace(inst, input);
  }

  private replace(inst: Inst, replacement: Operand): void {
    this.replacements[valueOf(this.fn.operand(inst, 0))] = replacement;
    this.fn.remove(inst);
  }

  private resolve(operand: Operand): Operand {
    while (
      isValue(operand) &&
      valueOf(operand) < this.known &&
      this.replacements[valueOf(operand)] !== NO_OPERAND
    ) {
      operand = this.replacements[valueOf(operand)] as Operand;
    }
    return operand;
  }

  private rename(inst: Inst): void {
    const { fn } = this;
    for (let i = fn.resultCount(inst), count = fn.operandCount(inst); i < count; i++) {
      fn.setOperand(inst, i, this.resolve(fn.operand(inst, i)));
    }
  }
}
