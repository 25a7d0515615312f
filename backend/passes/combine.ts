/**
 * Cleans up after legalization, in one walk from definitions to uses. An extension whose input is extended
 * already disappears, as does a mask that clears nothing, and one without a rule is rewritten; so afterwards
 * every instruction has a rule. When optimising, a pure operation that is invariant in a loop moves out of it,
 * and one that has been computed on every path here is shared.
 */
import { filled, IntList, withRoom } from "../columns.ts";
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Level, Pass } from "../pass.ts";
import { firstTerminator } from "../analysis/graph.ts";
import { Builder } from "../legalize/builder.ts";
import { isExtended } from "../legalize/known-bits.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  ENTRY,
  isRegister,
  isSmall,
  isValue,
  NO_BLOCK,
  NO_INST,
  NO_OPERAND,
  payloadOf,
  valueOf,
} from "../mir/operand.ts";
import type { Block, Inst, Operand } from "../mir/operand.ts";
import { Extension } from "../target/legalization.ts";
import { Op } from "../target/operations.ts";
import { isFloat, isVector } from "../target/types.ts";
import { InstructionTable } from "../analysis/instruction-table.ts";

interface Tasks {
  readonly shares: boolean;
  readonly hoists: boolean;
}

function combining(name: string, level: Level, tasks: Tasks, description: string): Pass {
  return {
    name,
    description,
    level,
    needs: Analysis.Frequencies,
    keeps: Analysis.Frequencies,
    after: ["legalize"],
    before: ["select"],
    create(context) {
      const combiner = new Combiner(context, tasks);
      return () => combiner.run();
    },
  };
}

export const combine = combining(
  "combine",
  "0",
  { shares: true, hoists: true },
  "settle extensions, hoist invariant operations out of loops, and share repeated ones",
);
/** The parts of `combine` by themselves, to tidy up after a pass that a spec adds. */
export const share = combining(
  "share",
  "s",
  { shares: true, hoists: false },
  "compute common subexpressions once",
);
export const hoist = combining(
  "hoist",
  "s",
  { shares: false, hoists: true },
  "move invariant operations out of loops",
);

class Combiner {
  private readonly fn: MachineFunction;
  private readonly to: Builder;
  private replacements = new Int32Array(0);
  private replaceable = 0;
  private readonly phis = new IntList<Inst>();
  private readonly seen: InstructionTable;

  constructor(
    private readonly context: Context,
    private readonly tasks: Tasks,
  ) {
    this.fn = context.fn;
    this.to = new Builder(context);
    this.seen = new InstructionTable(context.fn);
  }

  run(): void {
    const { fn, phis } = this;
    this.replacements = filled(this.replacements, (this.replaceable = fn.valueCount), NO_OPERAND);
    if (this.context.optimise) this.seen.clear();
    this.to.reset();
    for (let i = 0; i < fn.layout.length; i++) {
      for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST;) inst = this.visit(inst);
    }
    while (phis.length > 0) this.rename(phis.pop());
  }

  /** Returns the next instruction to visit. */
  private visit(inst: Inst): Inst {
    const { fn, context } = this;
    const op: Op = fn.opcode(inst);
    const next = fn.next(inst);
    if (op === Op.Phi) {
      if (fn.operandCount(inst) === 3 && isValue(fn.operand(inst, 1)))
        this.replace(inst, fn.operand(inst, 1));
      else this.phis.push(inst);
      return next;
    }
    this.rename(inst);
    if (op >= Op.Concat) return next;
    const input = fn.operand(inst, 1);
    if (isVector(fn.type(inst))) {
      if (context.optimise) this.share(inst, op >= Op.Splat ? this.bestBlock(inst, op) : fn.parent(inst));
    } else if (this.changesNothing(inst, op)) this.replace(inst, input);
    else if (
      (op === Op.SExt || op === Op.ZExt) &&
      !context.subtarget.hasRule(op, fn.type(inst), fn.sourceType(inst))
    ) {
      const previous = fn.previous(inst);
      this.to.moveBefore(inst);
      this.replace(
        inst,
        this.to.carryOut(op, fn.type(inst), fn.sourceType(inst), input, NO_OPERAND, NO_OPERAND),
      );
      return previous === NO_INST ? fn.first(fn.parent(inst)) : fn.next(previous);
    } else if (context.optimise && !isRegister(input)) this.share(inst, this.bestBlock(inst, op));
    return next;
  }

  private changesNothing(inst: Inst, op: Op): boolean {
    const { fn, context } = this;
    const input = fn.operand(inst, 1);
    if (op === Op.SExt || op === Op.ZExt) {
      return isExtended(
        context,
        input,
        op === Op.SExt ? Extension.Sign : Extension.Zero,
        fn.sourceType(inst),
      );
    }
    const mask = op === Op.And && isSmall(fn.operand(inst, 2)) ? payloadOf(fn.operand(inst, 2)) : 0;
    return (
      mask > 0 &&
      (mask & (mask + 1)) === 0 &&
      isExtended(context, input, Extension.Zero, 32 - Math.clz32(mask))
    );
  }

  /** The least often run block that the operation's inputs reach. What may trap or raise a flag stays where it is. */
  private bestBlock(inst: Inst, op: Op): Block {
    const { fn } = this;
    const { flow } = this.context;
    const block = fn.parent(inst);
    const mayTrap =
      (op >= Op.UDiv && op <= Op.SRem) ||
      (op !== Op.Bitcast && (isFloat(fn.type(inst)) || isFloat(fn.sourceType(inst))));
    if (mayTrap || flow.loops().loopOf(block) === NO_BLOCK) return block;
    let latest = ENTRY;
    for (let i = 1; i < fn.operandCount(inst); i++) {
      const input = fn.definition(fn.operand(inst, i));
      if (input !== NO_INST && flow.graph().rank(fn.parent(input)) > flow.graph().rank(latest))
        latest = fn.parent(input);
    }
    return flow.hoisted(block, latest);
  }

  private share(inst: Inst, block: Block): void {
    const { fn, seen } = this;
    if (!this.tasks.shares) return this.hoist(inst, block);
    const earlier = seen.find(inst);
    if (earlier !== NO_INST && this.context.flow.dominators().dominates(fn.parent(earlier), fn.parent(inst)))
      return this.replace(inst, fn.operand(earlier, 0));
    seen.remember(inst);
    this.hoist(inst, block);
  }

  private hoist(inst: Inst, block: Block): void {
    const { fn } = this;
    if (block === fn.parent(inst) || !this.tasks.hoists) return;
    fn.remove(inst);
    fn.insert(block, firstTerminator(fn, block), inst);
  }

  private replace(inst: Inst, replacement: Operand): void {
    const { fn } = this;
    if (this.replaceable < fn.valueCount) {
      this.replacements = withRoom(this.replacements, fn.valueCount);
      this.replacements.fill(NO_OPERAND, this.replaceable, (this.replaceable = fn.valueCount));
    }
    this.replacements[valueOf(fn.operand(inst, 0))] = replacement;
    fn.remove(inst);
  }

  private rename(inst: Inst): void {
    const { fn, replacements, replaceable } = this;
    for (let i = fn.resultCount(inst), count = fn.operandCount(inst); i < count; i++) {
      let operand = fn.operand(inst, i);
      while (
        isValue(operand) &&
        valueOf(operand) < replaceable &&
        replacements[valueOf(operand)] !== NO_OPERAND
      ) {
        fn.setOperand(inst, i, (operand = replacements[valueOf(operand)] as Operand));
      }
    }
  }
}
