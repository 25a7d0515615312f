/**
 * The reader holds a vector as its lanes, so that shuffles and aggregates need no instructions. For a machine with
 * vector registers it also keeps operations whole: their inputs are packed from lanes, and their results taken
 * apart again. The pass `vectors` sees through both.
 */
import { Flag } from "../mir/flags.ts";
import { isConstant, small, ZERO, type Inst, type Operand } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import { bitsOf, I1, LANE_TYPES, laneOf, NO_TYPE, vectorType, type Type } from "../target/types.ts";
import { Form, type IrType } from "./types.ts";
import type { ValueReader } from "./values.ts";

export class WholeVectors {
  private readonly starts = new Map<IrType, readonly Type[]>();

  constructor(private readonly reader: ValueReader) {}

  keeps(type: IrType): boolean {
    return type.vector !== NO_TYPE && this.reader.abilities.vector !== NO_TYPE;
  }

  /**
   * Prepares for an operation on `count` values of `type` that start at `first` on the stack, and returns how many
   * operands each then has: its lanes, or one for a whole vector. `close` must follow.
   */
  open(type: IrType, first: number, count: number): number {
    if (!this.keeps(type)) return type.length;
    const { stack, emit } = this.reader;
    for (let i = 0; i < count; i++) stack.items[first + i] = this.pack(type, first + i * type.length);
    emit.lanes = type.length;
    return 1;
  }

  /** Turns the result on top of the stack into its lanes, if it is whole. */
  close(type: IrType): IrType {
    const { stack, emit } = this.reader;
    if (emit.lanes === 1) return type;
    emit.lanes = 1;
    this.unpack(type, stack.pop());
    return type;
  }

  /** The vector whose lanes lie on the stack from `first` on, `step` apart. One constant stands for itself in all. */
  pack(type: IrType, first: number, step = 1): Operand {
    const { stack, emit } = this.reader;
    let isUniform = isConstant(stack.at(first));
    for (let i = 1; i < type.length; i++) isUniform &&= stack.at(first + i * step) === stack.at(first);
    if (isUniform) return stack.at(first);
    const inst = emit.instruction(Op.Pack, wholeType(type), 1, 1 + type.length, Flag.None);
    for (let i = 0; i < type.length; i++) emit.fn.setOperand(inst, 1 + i, stack.at(first + i * step));
    return emit.define(inst);
  }

  unpack(type: IrType, vector: Operand): void {
    const { stack, emit } = this.reader;
    for (let i = 0; i < type.length; i++)
      stack.push(isConstant(vector) ? vector : emit.binary(Op.Lane, wholeType(type), vector, small(i)));
  }

  /** A lane that may hold anything: that of no position. */
  undefinedLane(type: IrType): Operand {
    return this.reader.emit.binary(Op.Lane, type.vector, ZERO, small(-1));
  }

  /** Pushes the bits of the value at `first` as another type, unless that must be done a lane at a time. */
  reinterpret(from: IrType, first: number, to: IrType): boolean {
    const { stack, emit } = this.reader;
    if (!this.keeps(from) && !this.keeps(to)) return false;
    if (from.scalar === I1 && to.form === Form.Integer) {
      stack.push(emit.unary(Op.Signs, from.vector, this.pack(from, first)));
      return true;
    }
    if (
      ![from, to].every((type) => LANE_TYPES.includes(type.scalar) && (type.length === 1 || this.keeps(type)))
    )
      return false;
    this.unpack(to, emit.convert(Op.Bitcast, wholeType(to), wholeType(from), this.pack(from, first)));
    return true;
  }

  /**
   * `inst` is a phi, or passes a value across a call, for scalar `index` of `type`. If that is the first lane of a
   * vector, the vector's type becomes its source type; the other lanes' instructions follow it.
   */
  mark(inst: Inst, type: IrType, index: number): void {
    const { abilities, emit } = this.reader;
    const vector = this.startsOf(type)[index];
    if (emit.fn.opcode(inst) === Op.Phi ? abilities.vector !== NO_TYPE : this.isPassedWhole(vector))
      emit.fn.setSourceType(inst, vector);
  }

  /** The types of the values in which a function returns `type`. */
  returnTypes(type: IrType): Type[] {
    const { vector } = this.reader.abilities;
    if (type.form > Form.Vector)
      return Array.from({ length: type.length }, (_, index) => this.returnTypes(type.member(index))).flat();
    if (!this.isPassedWhole(type.vector)) return [...type.scalars];
    return Array<Type>(Math.ceil(bitsOf(type.vector) / bitsOf(vector))).fill(vector);
  }

  private isPassedWhole(vector: Type): boolean {
    return vector !== NO_TYPE && this.reader.abilities.passesVectors && laneOf(vector) !== I1;
  }

  /** For each scalar of a type, the vector that starts with it, or `NO_TYPE`. */
  private startsOf(type: IrType): readonly Type[] {
    let starts = this.starts.get(type);
    if (starts === undefined) {
      starts =
        type.form > Form.Vector
          ? Array.from({ length: type.length }, (_, index) => this.startsOf(type.member(index))).flat()
          : type.scalars.map((_, index) => (index === 0 ? type.vector : NO_TYPE));
      this.starts.set(type, starts);
    }
    return starts;
  }
}

/** A scalar counts as a vector of one lane. */
function wholeType({ vector, scalar }: IrType): Type {
  return vector || vectorType(1, scalar);
}
