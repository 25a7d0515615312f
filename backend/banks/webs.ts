/**
 * The bits of a float may be held in a word register or in a float register. A web is a set of values with such bits,
 * joined by bitcasts and by operations that can be carried out on either kind.
 */
import type { MachineFunction } from "../mir/function.ts";
import { Flag } from "../mir/flags.ts";
import { isConstant, isValue, type Inst, type Operand } from "../mir/operand.ts";
import type { Subtarget } from "../subtarget.ts";
import { isLoad, Op } from "../target/operations.ts";
import { bitsOf, isFloat, isInteger, NO_TYPE, type Type } from "../target/types.ts";
import type { UseLists } from "./use-lists.ts";

export class Webs {
  /** By value: the float whose bits it has. */
  private readonly floats = new Map<Operand, Type>();
  /** The values of which more than those bits may be read, so that they must be made as they are. */
  private readonly pinned = new Set<Operand>();
  /** The values that are floats as the function stands. */
  private readonly asFloats = new Set<Operand>();
  private readonly refused = new Set<Operand>();

  constructor(
    private readonly fn: MachineFunction,
    private readonly subtarget: Subtarget,
    private readonly uses: UseLists,
  ) {}

  values(): Iterable<Operand> {
    return this.floats.keys();
  }

  /** `NO_TYPE` for a value in no web. */
  floatOf(value: Operand): Type {
    return this.floats.get(value) ?? NO_TYPE;
  }

  isFloat(value: Operand): boolean {
    return this.asFloats.has(value);
  }

  /** Whether an instruction on the bits of `float` may change between the two kinds. */
  isFree(inst: Inst, float: Type): boolean {
    const first = this.fn.operand(inst, 0);
    return (
      this.carries(inst, 0, float) &&
      (this.fn.resultCount(inst) === 0 ? this.floatOf(first) === float : !this.pinned.has(first))
    );
  }

  /** Adds the web around a bitcast, unless it would hold the bits of two kinds of float. */
  grow(bitcast: Inst): void {
    const { fn, uses, subtarget } = this;
    const float = isFloat(fn.type(bitcast)) ? fn.type(bitcast) : fn.sourceType(bitcast);
    const start = fn.operand(bitcast, 0);
    if (!isFloat(float) || this.floats.has(start) || this.refused.has(start)) return;
    const members = new Set([start]);
    let isSound = subtarget.banks.ofType(float) !== subtarget.banks.ofType(subtarget.word);
    const join = (inst: Inst, index: number): void => {
      isSound &&= fn.opcode(inst) !== Op.Bitcast || this.carries(inst, index, float);
      if (!this.carries(inst, index, float)) return;
      for (let i = 0; i < fn.operandCount(inst); i++) {
        if (!isValue(fn.operand(inst, i)) || !this.carries(inst, i, float)) continue;
        members.add(fn.operand(inst, i));
        if (fn.opcode(inst) === Op.Bitcast ? isFloat(fn.type(inst)) === (i === 0) : isFloat(fn.type(inst)))
          this.asFloats.add(fn.operand(inst, i));
      }
    };
    for (const value of members) {
      isSound &&= !this.floats.has(value);
      join(fn.definition(value), 0);
      uses.forEach(value, join);
    }
    for (const value of members) void (isSound ? this.floats.set(value, float) : this.refused.add(value));
    if (isSound && bitsOf(float) < subtarget.word) this.pin(members, float);
  }

  /** Earlier passes may have relied on what an instruction leaves above a narrow result. */
  private pin(members: ReadonlySet<Operand>, float: Type): void {
    const { fn } = this;
    const found = new Set<Operand>();
    for (const value of members) {
      if (!this.isFloat(value))
        this.uses.forEach(value, (inst, index) => this.carries(inst, index, float) || found.add(value));
    }
    for (const value of found) {
      const inst = fn.definition(value);
      this.pinned.add(value);
      if (fn.opcode(inst) === Op.Bitcast) continue;
      for (let i = 1; i < fn.operandCount(inst); i++)
        if (members.has(fn.operand(inst, i))) found.add(fn.operand(inst, i));
    }
  }

  /** Whether the bits of `float` in an operand go through an instruction that has a form for either kind. */
  carries(inst: Inst, index: number, float: Type): boolean {
    const { fn } = this;
    const op: Op = fn.opcode(inst);
    const type = fn.type(inst);
    if (op === Op.Bitcast)
      return isValue(fn.operand(inst, 1)) && (type === float || fn.sourceType(inst) === float);
    if (isLoad(op) || op === Op.Store) {
      const accessed = op === Op.Load || op === Op.Store ? type : fn.sourceType(inst);
      return (
        index === 0 &&
        (accessed === float || accessed === bitsOf(float)) &&
        (fn.flags(inst) & (Flag.Volatile | Flag.Atomic)) === 0
      );
    }
    const isBitwise = op >= Op.And && op <= Op.Xor;
    if (!isBitwise && op !== Op.Phi && (op !== Op.Select || index === 1)) return false;
    if (type !== float && !(isInteger(type) && type >= bitsOf(float))) return false;
    for (let i = op === Op.Select ? 2 : 1; i < fn.operandCount(inst); i += op === Op.Phi ? 2 : 1)
      if (!isValue(fn.operand(inst, i)) && !isConstant(fn.operand(inst, i))) return false;
    return op !== Op.Phi || index === 0 || index % 2 === 1;
  }
}
