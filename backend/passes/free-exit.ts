/**
 * Keeps a quick return free of preserved registers, so that it needs no frame. Where the entry block branches
 * either to a return or to the rest of a function that makes calls, the rest gets copies of the entry's values,
 * and only those copies have to survive the calls.
 */
import { conditionalBranch, retarget } from "../analysis/graph.ts";
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Cursor } from "../mir/cursor.ts";
import { Flag } from "../mir/flags.ts";
import {
  blockOf,
  blockOperand,
  ENTRY,
  isValue,
  NO_INST,
  valueOf,
  type Block,
  type Inst,
  type Operand,
} from "../mir/operand.ts";
import { Op } from "../target/operations.ts";

export const freeExit: Pass = {
  name: "free-exit",
  description: "part the values of a quick return from those that must survive calls",
  level: "2",
  needs: Analysis.Dominators,
  keeps: Analysis.Frequencies,
  after: ["constrain"],
  before: ["allocate"],
  create: (context) => () => run(context),
};

const MAX_EXIT_BLOCKS = 3;

function run(context: Context): void {
  const { fn, flow, frame } = context;
  if (!frame.makesCalls || frame.usesFramePointer || conditionalBranch(fn, ENTRY) === NO_INST) return;
  const graph = flow.graph();
  if (graph.successorCount(ENTRY) !== 2 || makesCall(context, ENTRY)) return;
  const [first, second] = [0, 1].map((index) => graph.target(graph.firstOut(ENTRY) + index));
  if (returnsAtOnce(context, first) === returnsAtOnce(context, second)) return;
  const rest = returnsAtOnce(context, first) ? second : first;
  const uses = usesBeyond(context, rest);
  if (uses.size === 0) return;

  const bridge = fn.newBlock();
  const cursor = new Cursor(fn);
  cursor.moveToEnd(bridge);
  for (const [value, places] of uses) {
    const copy = fn.newValue();
    const type = fn.storedType(valueOf(value));
    fn.setClass(valueOf(copy), fn.classOf(valueOf(value)), type);
    fn.setFlags(cursor.define(Op.Copy, type, copy, value), Flag.Apart);
    for (const [inst, index] of places) fn.setOperand(inst, index, copy);
  }
  cursor.jump(rest);
  retarget(fn, ENTRY, rest, bridge);
  for (let phi = fn.first(rest); fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) {
    for (let i = 2; i < fn.operandCount(phi); i += 2) {
      if (fn.operand(phi, i) === blockOperand(ENTRY)) fn.setOperand(phi, i, blockOperand(bridge));
    }
  }
  flow.invalidate();
  flow.graph().applyOrder(fn);
}

function makesCall({ fn }: Context, block: Block): boolean {
  for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst))
    if (fn.opcode(inst) === Op.Call) return true;
  return false;
}

function returnsAtOnce(context: Context, start: Block): boolean {
  const { fn } = context;
  const graph = context.flow.graph();
  for (let block = start, count = 0; count < MAX_EXIT_BLOCKS && !makesCall(context, block); count++) {
    if (graph.successorCount(block) !== 1)
      return fn.opcode(fn.last(block)) === Op.Return || fn.opcode(fn.last(block)) === Op.TailCall;
    block = graph.target(graph.firstOut(block));
  }
  return false;
}

/** For each value of the entry block that the return does not share with `rest`, its uses from `rest` on. */
function usesBeyond({ fn, flow }: Context, rest: Block): Map<Operand, [Inst, number][]> {
  const graph = flow.graph();
  const dominators = flow.dominators();
  const uses = new Map<Operand, [Inst, number][]>();
  for (let i = 0; i < graph.predecessorCount(rest); i++) {
    if (graph.predecessor(rest, i) !== ENTRY && !dominators.dominates(rest, graph.predecessor(rest, i)))
      return uses;
  }
  const shared = new Set<Operand>();
  for (let b = 1; b < fn.layout.length; b++) {
    const block = fn.layout.at(b);
    for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
      for (let i = fn.resultCount(inst); i < fn.operandCount(inst); i++) {
        const value = fn.operand(inst, i);
        if (
          !isValue(value) ||
          fn.parent(fn.definition(value)) !== ENTRY ||
          fn.opcode(fn.definition(value)) === Op.Constant
        )
          continue;
        const place = fn.opcode(inst) === Op.Phi && block !== rest ? blockOf(fn.operand(inst, i + 1)) : block;
        if (dominators.dominates(rest, place)) {
          if (!uses.has(value)) uses.set(value, []);
          uses.get(value)?.push([inst, i]);
        } else if (place !== ENTRY && graph.predecessorCount(place) > 1) shared.add(value);
      }
    }
  }
  for (const value of shared) uses.delete(value);
  return uses;
}
