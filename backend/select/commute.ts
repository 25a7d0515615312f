/** Picks which input of a two-address instruction is overwritten, so that the allocator need not copy it first. */
import { countUses } from "../analysis/uses.ts";
import type { Context } from "../context.ts";
import { type Inst, isValue, NO_INST, type Operand, valueOf } from "../mir/operand.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";

/** The operands of an instruction that can be commuted. */
export const [RESULT, OTHER, TIED] = [0, 1, 2];

export class Commuter {
  /** By value: its uses from here on in the layout. */
  private left = new Int32Array(0);
  private readonly wanted: boolean;

  constructor(private readonly context: Context) {
    this.wanted = context.subtarget.target.instructions.some(({ commuted }) => commuted >= 0);
  }

  run(): void {
    const { fn, subtarget } = this.context;
    if (!this.wanted) return;
    const left = (this.left = countUses(fn, this.left));
    for (let b = 0; b < fn.layout.length; b++) {
      for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst)) {
        // A phi's inputs are used at the ends of other blocks.
        if (fn.opcode(inst) === Op.Phi) continue;
        for (let i = fn.resultCount(inst), count = fn.operandCount(inst); i < count; i++)
          if (isValue(fn.operand(inst, i))) left[valueOf(fn.operand(inst, i))]--;
        const commuted =
          fn.opcode(inst) < FIRST_TARGET_OPCODE ? -1 : subtarget.info(fn.opcode(inst)).commuted;
        if (commuted < 0) continue;
        const other = fn.operand(inst, OTHER);
        const tied = fn.operand(inst, TIED);
        if (this.fitness(other, inst) <= this.fitness(tied, inst)) continue;
        fn.setOpcode(inst, commuted);
        fn.setOperand(inst, OTHER, tied);
        fn.setOperand(inst, TIED, other);
      }
    }
  }

  /** Best is a loop's value that the result replaces; then one that seems to die here. */
  private fitness(input: Operand, user: Inst): number {
    const { fn, flow } = this.context;
    const definition = fn.definition(input);
    if (definition === NO_INST) return 1;
    const loops = flow.loops();
    if (
      this.left[valueOf(input)] > 0 ||
      loops.loopOf(fn.parent(definition)) !== loops.loopOf(fn.parent(user))
    )
      return 0;
    for (let i = 1; fn.opcode(definition) === Op.Phi && i < Math.min(fn.operandCount(definition), 9); i += 2)
      if (fn.operand(definition, i) === fn.operand(user, RESULT)) return 3;
    return 2;
  }
}
