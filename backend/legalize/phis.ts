/** Legalizes phis: one for each register's worth, with inputs filled in once every block has been rebuilt. */
import { firstTerminator, UNREACHED, type Graph } from "../analysis/graph.ts";
import { IntList, withRoom } from "../columns.ts";
import { Flag } from "../mir/flags.ts";
import {
  blockOf,
  blockOperand,
  isSlot,
  NO_INST,
  type Block,
  type Inst,
  type Operand,
} from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import type { Legalizer } from "./legalize.ts";

export class Phis {
  /** Pairs: a phi of the input, and the first of the consecutive phis that it became. */
  private readonly started = new IntList<Inst>();
  private readonly parts = new IntList<Operand>();
  /** By block of the input, what the phi under way takes from it. */
  private inputs = new Int32Array(0);

  constructor(private readonly legalizer: Legalizer) {}

  start(old: Inst): Operand {
    const { fn, to } = this.legalizer;
    const { parts } = this;
    // With one predecessor, the input is known already. An address may need code, which cannot precede a phi.
    if (fn.operandCount(old) === 3 && !isSlot(fn.operand(old, 1))) return this.legalizer.input(old, 1);
    const type = fn.type(old);
    parts.clear();
    for (let i = to.partCount(type); i > 0; i--) {
      const phi = to.add(Op.Phi, to.isSplit(type) ? to.word : to.container(type), 1, 1);
      fn.setResult(phi, 0, fn.newValue());
      fn.setFlags(phi, Flag.Incomplete);
      parts.push(fn.operand(phi, 0));
      if (parts.length > 1) continue;
      this.started.push(old);
      this.started.push(phi);
    }
    return to.join(type, parts, 0);
  }

  complete(graph: Graph): void {
    const { fn } = this.legalizer;
    const { started } = this;
    this.inputs = withRoom(this.inputs, fn.blockCount);
    for (let i = 0; i < started.length; i += 2) {
      if (graph.rank(fn.parent(started.at(i + 1))) !== UNREACHED)
        this.fill(graph, started.at(i), started.at(i + 1));
    }
    started.clear();
    for (let i = 0; i < graph.order.length; i++) this.dropLostInputs(graph, graph.order.at(i));
  }

  private fill(graph: Graph, old: Inst, first: Inst): void {
    const { legalizer, parts, inputs } = this;
    const { fn, to } = legalizer;
    const block = fn.parent(first);
    const count = graph.predecessorCount(block);
    fn.currentOrigin = fn.origin(old);
    for (let i = 1; i < fn.operandCount(old); i += 2)
      inputs[blockOf(fn.operand(old, i + 1))] = fn.operand(old, i);
    for (let i = 0; i < count; i++) {
      const from = graph.predecessor(block, i);
      const input = inputs[to.originOf(from)] as Operand;
      if (isSlot(input)) to.moveBefore(firstTerminator(fn, from));
      parts.clear();
      to.split(fn.type(old), legalizer.resolve(input), parts);
      for (let part = 0, phi = first; part < parts.length; part++, phi = fn.next(phi)) {
        if (i === 0) fn.resizeOperands(phi, 1 + 2 * count);
        fn.setOperand(phi, 1 + 2 * i, parts.at(part));
        fn.setOperand(phi, 2 + 2 * i, blockOperand(from));
        fn.setFlags(phi, Flag.None);
      }
    }
  }

  /** A branch that legalization built may have folded away, leaving its phis an input too many. */
  private dropLostInputs(graph: Graph, block: Block): void {
    const { fn } = this.legalizer;
    if (graph.predecessorCount(block) !== 1) return;
    const from = blockOperand(graph.predecessor(block, 0));
    for (let phi = fn.first(block); phi !== NO_INST && fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) {
      if (fn.operand(phi, 2) !== from) {
        fn.setOperand(phi, 1, fn.operand(phi, 3));
        fn.setOperand(phi, 2, from);
      }
      fn.resizeOperands(phi, 3);
    }
  }
}
