/**
 * Spills words into the registers of another bank, where the spec asks for that. Assumes allocated code. The most
 * often used spill slots move into registers that the function never names, unless they must outlive a call.
 */
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import {
  isRegister,
  isSlot,
  NO_INST,
  registerOf,
  registerOperand,
  type Block,
  type Inst,
  type Operand,
  type Register,
} from "../mir/operand.ts";
import type { Pass } from "../pass.ts";
import type { Subtarget } from "../subtarget.ts";
import { passes } from "../target/features.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";
import { floatType, NO_TYPE, type Type } from "../target/types.ts";
import { verifyBanks } from "./verify.ts";

export const spillToBank: Pass = {
  name: "spill-to-bank",
  description: "keep spilled words in the spare registers of another bank, if the spec asks for that",
  level: "s",
  needs: Analysis.Frequencies,
  keeps: Analysis.Frequencies,
  after: ["allocate"],
  before: ["frame"],
  create: (context) => () => run(context),
};

/** As many as a mask has bits. */
const MAX_SLOTS = 30;

/** The float as which another bank takes spilled words, or `NO_TYPE` if none does. */
export function spillTypeOf({ target, banks, word, has }: Subtarget): Type {
  const { spillsTo } = target.banks[banks.ofType(word)];
  if (spillsTo === undefined || !passes(spillsTo.when, has)) return NO_TYPE;
  const [own, float] = [banks.ofType(word), floatType(word)];
  return banks.move(own, spillsTo.bank, float) && banks.move(spillsTo.bank, own, float) ? float : NO_TYPE;
}

function run(context: Context): void {
  const { fn, subtarget } = context;
  const float = spillTypeOf(subtarget);
  if (float === NO_TYPE || fn.callsReturnTwice) return;
  const { accesses, named } = survey(context);
  const weightOf = (slot: Operand): number =>
    (accesses.get(slot) ?? []).reduce(
      (sum, inst) => sum + context.flow.frequencies().ofBlock(fn.parent(inst)),
      0,
    );
  const hottest = [...accesses.keys()]
    .map((slot) => [slot, weightOf(slot)] as const)
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_SLOTS)
    .map(([slot]) => slot);
  const crossing = liveAcrossCalls(context, hottest);
  const taken = [...named, ...subtarget.abi.preserved.map(({ register }) => register)];
  const spare = subtarget.files.order[subtarget.classFor(float)].filter(
    (register) => !taken.some((other) => subtarget.overlap(register, other)),
  );
  for (const slot of hottest.filter((_, index) => (crossing & (1 << index)) === 0).slice(0, spare.length)) {
    const register = registerOperand(spare.pop() as Register);
    for (const inst of accesses.get(slot) ?? []) {
      const [word, isStore] = [fn.operand(inst, 0), fn.opcode(inst) === Op.Store];
      const move = fn.create(Op.Bitcast, isStore ? float : subtarget.word, 1, 2);
      fn.setSourceType(move, isStore ? subtarget.word : float);
      fn.setResult(move, 0, isStore ? register : word);
      fn.setOperand(move, 1, isStore ? word : register);
      fn.insert(fn.parent(inst), inst, move);
      fn.remove(inst);
    }
    const id = fn.literals.slotOf(slot);
    fn.slots[id] = { ...fn.slots[id], size: 0, alignment: 1 };
  }
  if (context.verify) verifyBanks(context);
}

/** The slots that only ever have a whole word spilled to them and reloaded, and the registers that the code names. */
function survey({ fn, subtarget }: Context): { accesses: Map<Operand, Inst[]>; named: Set<Register> } {
  const accesses = new Map<Operand, Inst[]>();
  const [named, exposed] = [new Set<Register>(), new Set<number>()];
  for (let b = 0; b < fn.layout.length; b++) {
    for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst)) {
      const opcode = fn.opcode(inst);
      const spills = (opcode === Op.Load || opcode === Op.Store) && fn.type(inst) === subtarget.word;
      if (opcode >= FIRST_TARGET_OPCODE)
        subtarget.info(opcode).implicitWrites.forEach((register) => named.add(register));
      for (let i = 0; i < fn.operandCount(inst); i++) {
        const operand = fn.operand(inst, i);
        if (isRegister(operand)) named.add(registerOf(operand));
        if (!isSlot(operand)) continue;
        if (!spills || i !== 1 || fn.literals.offsetOf(operand) !== 0)
          exposed.add(fn.literals.slotOf(operand));
        else if (accesses.get(operand)?.push(inst) === undefined) accesses.set(operand, [inst]);
      }
    }
  }
  for (const operand of accesses.keys()) {
    const slot = fn.literals.slotOf(operand);
    if (exposed.has(slot) || fn.slots[slot]?.fixed !== false) accesses.delete(operand);
  }
  return { accesses, named };
}

/** A bit for each of `slots` that may be read after a call without being written first. */
function liveAcrossCalls({ fn, flow }: Context, slots: readonly Operand[]): number {
  const graph = flow.graph();
  const liveOut = new Int32Array(fn.blockCount);
  const work = new Set(
    Array.from({ length: graph.order.length }, (_, index): Block => graph.order.at(index)).reverse(),
  );
  let crossing = 0;
  for (const block of work) {
    work.delete(block);
    let live = liveOut[block];
    for (let inst = fn.last(block); inst !== NO_INST; inst = fn.previous(inst)) {
      const opcode = fn.opcode(inst);
      const index = opcode === Op.Load || opcode === Op.Store ? slots.indexOf(fn.operand(inst, 1)) : -1;
      if (opcode === Op.Call) crossing |= live;
      else if (index >= 0) live = opcode === Op.Load ? live | (1 << index) : live & ~(1 << index);
    }
    for (let i = 0; i < graph.predecessorCount(block); i++) {
      const from = graph.predecessor(block, i);
      if ((live & ~liveOut[from]) !== 0) work.add(from);
      liveOut[from] |= live;
    }
  }
  return crossing;
}
