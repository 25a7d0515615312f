/**
 * Brings vectors down to the target's registers. Assumes machine IR as the reader leaves it. Guarantees that every
 * instruction at a vector type has a selection rule and fits one register; the rest have become scalar instructions,
 * which are left for legalization.
 *
 * Each vector is followed as the places of its lanes, which are moved only when an operation needs them elsewhere.
 * Wide vectors thus split, narrow ones leave lanes unused, and a chain of shuffles becomes one.
 */
import { Analysis } from "../analysis/flow.ts";
import { firstTerminator } from "../analysis/graph.ts";
import { countUses } from "../analysis/uses.ts";
import type { Context } from "../context.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  blockOf,
  isConstant,
  NO_INST,
  payloadOf,
  valueOf,
  ZERO,
  type Inst,
  type Operand,
} from "../mir/operand.ts";
import type { Pass } from "../pass.ts";
import type { Subtarget } from "../subtarget.ts";
import { isIntrinsic, Op, REDUCTIONS } from "../target/operations.ts";
import { bytesOf, I1, isVector, laneCount, laneOf, NO_TYPE, type Type } from "../target/types.ts";
import { VectorBuilder } from "./builder.ts";
import { demandsIn } from "./demand.ts";
import { LaneMover, maskLane, scalarLane, UNDEFINED, type Lane } from "./lanes.ts";
import { VectorOperations, WHOLE, type Demand } from "./operations.ts";

export const vectors: Pass = {
  name: "vectors",
  description: "split vectors to fit the registers, or into scalars where that costs less",
  level: "0",
  needs: Analysis.Graph,
  keeps: Analysis.Graph,
  before: ["legalize"],
  create(context) {
    const lowerings = new Map<Subtarget, Lowering>();
    return () => {
      const { fn, subtarget } = context;
      if (subtarget.vector === NO_TYPE || !hasVectors(fn)) return;
      if (!lowerings.has(subtarget)) lowerings.set(subtarget, new Lowering(context));
      lowerings.get(subtarget)?.run();
    };
  },
};

function hasVectors(fn: MachineFunction): boolean {
  for (let inst = 0 as Inst; inst < fn.instCount; inst++)
    if (isVector(fn.type(inst)) || isVector(fn.sourceType(inst)) || isIntrinsic(fn.opcode(inst))) return true;
  return false;
}

class Lowering {
  private readonly fn: MachineFunction;
  private readonly to: VectorBuilder;
  private readonly mover: LaneMover;
  private readonly operations: VectorOperations;
  private demands = new Map<Operand, Demand>();
  private readonly vectors = new Map<Operand, Lane[]>();
  /** The scalars that stand for lanes, each defined by a `Copy` that is filled in if something uses it. */
  private readonly scalars = new Map<Operand, Lane>();
  /** Work that waits until every lane is known. */
  private readonly phiInputs: (() => void)[] = [];

  constructor(private readonly context: Context) {
    const { subtarget } = context;
    this.fn = context.fn;
    this.to = new VectorBuilder(context);
    this.mover = new LaneMover(this.to);
    const moveCost = subtarget.banks.statedCost(subtarget.vector, subtarget.word) ?? 2;
    this.operations = new VectorOperations(this.to, this.mover, moveCost);
  }

  run(): void {
    const { fn, to, scalars } = this;
    const { order } = this.context.flow.graph();
    this.demands = demandsIn(fn);
    for (let i = 0; i < order.length; i++) {
      for (let inst = fn.first(order.at(i)); inst !== NO_INST;) {
        fn.currentOrigin = fn.origin(inst);
        to.moveBefore(inst);
        inst = this.visit(inst);
      }
    }
    for (const complete of this.phiInputs.splice(0)) complete();
    const uses = countUses(fn, new Int32Array(0));
    for (const [scalar, lane] of scalars) {
      const copy = fn.definition(scalar);
      fn.currentOrigin = fn.origin(copy);
      to.moveBefore(copy);
      if (uses[valueOf(scalar)] === 0) fn.remove(copy);
      else fn.setOperand(copy, 1, this.mover.scalar(lane, fn.type(copy)));
    }
    this.vectors.clear();
    scalars.clear();
  }

  /** Returns the next instruction to visit. */
  private visit(inst: Inst): Inst {
    const { fn } = this;
    const op: Op = fn.opcode(inst);
    const next = fn.next(inst);
    if (isVector(fn.type(inst))) this.replace(inst, op, fn.type(inst));
    else if (isVector(fn.sourceType(inst))) return this.regroup(inst, op, fn.sourceType(inst));
    else if (isIntrinsic(op)) this.gatherInputs(inst);
    else if (op === Op.Copy && this.scalars.has(fn.operand(inst, 1))) {
      fn.remove(inst);
      this.standFor(fn.operand(inst, 0), fn.type(inst), this.laneOf(fn.operand(inst, 1)), next);
    }
    return next;
  }

  private replace(inst: Inst, op: Op, type: Type): void {
    const { fn, operations } = this;
    const [lane, count, source] = [laneOf(type), laneCount(type), fn.sourceType(inst)];
    const operands = Array.from({ length: fn.operandCount(inst) }, (_, index) => fn.operand(inst, index));
    const [result, a, b] = operands;
    const demand = this.demands.get(result) ?? WHOLE;
    const input = (): Lane[] => this.lanesOf(a, source || type);
    const define = (scalarType: Type, held: Lane): void => this.standFor(result, scalarType, held, inst);
    if (op === Op.Store) operations.store(lane, this.lanesOf(result, type), a, fn.flags(inst));
    else if (op === Op.Lane) define(lane, input()[payloadOf(b)] ?? UNDEFINED);
    else if (op === Op.Signs) define(this.context.subtarget.word, scalarLane(operations.signs(input())));
    else if (REDUCTIONS.has(op)) define(lane, operations.reduce(op, lane, input()));
    else if (op === Op.Pack)
      this.vectors.set(
        result,
        operands.slice(1).map((each) => this.laneOf(each)),
      );
    else if (op === Op.Load)
      this.vectors.set(result, operations.load(lane, count, a, fn.flags(inst), demand));
    else if (op === Op.Bitcast && laneCount(source) !== count)
      this.vectors.set(result, operations.reinterpret(input(), laneOf(source), lane, count));
    else {
      const inputs = operands.slice(1).map((each) => this.lanesOf(each, source || type));
      this.vectors.set(result, operations.laneWise(op, lane, laneOf(source), inputs, demand, fn.flags(inst)));
    }
    fn.remove(inst);
  }

  private laneOf(scalar: Operand): Lane {
    return this.scalars.get(scalar) ?? scalarLane(scalar);
  }

  /** A vector that is not followed as lanes is the register that an intrinsic gave. */
  private lanesOf(vector: Operand, type: Type): Lane[] {
    if (isConstant(vector)) return Array<Lane>(laneCount(type)).fill(scalarLane(vector));
    return this.vectors.get(vector) ?? this.mover.lanesIn(vector, laneOf(type), laneCount(type));
  }

  private standFor(scalar: Operand, type: Type, lane: Lane, before: Inst): void {
    this.to.moveBefore(before);
    this.to.define(Op.Copy, type, scalar, ZERO);
    this.scalars.set(scalar, lane);
  }

  private gatherInputs(inst: Inst): void {
    const { fn } = this;
    const first = fn.resultCount(inst) + 1;
    const { parameters } = this.context.subtarget.target.intrinsics[payloadOf(fn.operand(inst, first - 1))];
    for (const [index, { type }] of parameters.entries()) {
      if (!isVector(type)) continue;
      fn.setOperand(
        inst,
        first + index,
        this.mover.gather(this.lanesOf(fn.operand(inst, first + index), type), laneOf(type)),
      );
    }
  }

  /** Replaces the phis, parameters, arguments or results for the lanes of a vector with one for each register. */
  private regroup(first: Inst, op: Op, type: Type): Inst {
    const { fn, to, mover, operations } = this;
    const group = [first];
    while (group.length < laneCount(type)) group.push(fn.next(group[group.length - 1]));
    const following = fn.next(group[group.length - 1]);
    fn.setSourceType(first, NO_TYPE);
    if (op === Op.Phi && !this.demands.get(fn.operand(first, 0))?.whole) return following;
    const lane = laneOf(type);
    const element = lane === I1 ? maskLane([group.map(() => UNDEFINED)], to.bytes) : lane;
    const gather = (members: readonly Inst[], index: number): Operand =>
      mover.gather(
        members.map((member) => this.laneOf(fn.operand(member, index))),
        lane,
        element,
      );
    // Nothing may come between the instructions of such a run.
    let [start, end] = [first, following];
    while (op === Op.Argument && fn.previous(start) !== NO_INST && fn.opcode(fn.previous(start)) === op)
      start = fn.previous(start);
    while (fn.opcode(end) === op) end = fn.next(end);

    operations.inChunks(group.length, bytesOf(element), (from, until) => {
      const members = group.slice(from, until);
      to.moveBefore(first);
      const whole = to.repeat(first);
      fn.setType(whole, this.context.subtarget.vector);
      if (op === Op.Argument) {
        if (start === first) start = whole;
        to.moveBefore(start);
        fn.setOperand(whole, 0, gather(members, 0));
        return [];
      }
      fn.setResult(whole, 0, fn.newValue());
      const lanes = mover.lanesIn(fn.operand(whole, 0), lane, members.length, bytesOf(element));
      members.forEach((member, index) => this.standFor(fn.operand(member, 0), lane, lanes[index], end));
      for (let index = 1; index < fn.operandCount(whole); index += 2) {
        this.phiInputs.push(() => {
          to.moveBefore(firstTerminator(fn, blockOf(fn.operand(whole, index + 1))));
          fn.setOperand(whole, index, gather(members, index));
        });
      }
      return [];
    });
    for (const member of group) fn.remove(member);
    return following;
  }
}
