/** Refuses input that uses a value where its definition may not have run. Every pass counts on that. */
import { UNREACHED } from "../analysis/graph.ts";
import type { Context } from "../context.ts";
import { filled } from "../columns.ts";
import { Op } from "../target/operations.ts";
import { blockOf, ENTRY, isValue, NO_BLOCK, NO_INST, valueOf, type Block, type Inst } from "./operand.ts";

export class DominanceCheck {
  /** By value, the block that defines it, once the walk has passed its definition. */
  private homes = new Int32Array(0);

  constructor(private readonly context: Context) {}

  /** Reverse postorder meets a definition before all that it dominates. Unreachable code may use anything. */
  run(): void {
    const { fn, flow } = this.context;
    const { order } = flow.graph();
    const homes = (this.homes = filled(this.homes, fn.valueCount, NO_BLOCK));
    for (let b = 0; b < order.length; b++) {
      const block = order.at(b);
      for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
        const results = fn.resultCount(inst);
        for (let i = fn.opcode(inst) === Op.Phi ? 0 : fn.operandCount(inst) - 1; i >= 0; i--) {
          const operand = fn.operand(inst, i);
          if (!isValue(operand)) continue;
          if (i < results) homes[valueOf(operand)] = block;
          else if (homes[valueOf(operand)] !== block) this.requireDefined(inst, i, block);
        }
      }
    }
    for (let b = 1; b < order.length; b++) this.checkPhis(order.at(b));
  }

  /** A phi uses each input at the end of the block that it comes from. */
  private checkPhis(block: Block): void {
    const { fn, flow } = this.context;
    for (let phi = fn.first(block); phi !== NO_INST && fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) {
      for (let i = 1; i < fn.operandCount(phi); i += 2) {
        const source = blockOf(fn.operand(phi, i + 1));
        if (isValue(fn.operand(phi, i)) && flow.graph().rank(source) !== UNREACHED)
          this.requireDefined(phi, i, source);
      }
    }
  }

  private requireDefined(user: Inst, position: number, block: Block): void {
    const { context } = this;
    const { fn } = context;
    const operand = fn.operand(user, position);
    const home = this.homes[valueOf(operand)] as Block;
    if (home === block || home === ENTRY) return;
    if (home !== NO_BLOCK && context.flow.dominators().dominates(home, block)) return;
    const start = fn.origin(fn.definition(operand));
    fn.currentOrigin = fn.origin(user);
    context.unsupported("this uses a value whose definition does not dominate it", {
      notes: [
        { span: { file: context.module.file, start, end: start + 1 }, text: "the value is defined here" },
      ],
    });
  }
}
