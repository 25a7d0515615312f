/** A function as the solver sees it: the values that may be in several banks, and the mappings of what makes and uses them. */
import type { Context } from "../context.ts";
import { NO_CLASS } from "../mir/function.ts";
import {
  blockOf,
  isConstant,
  isRegister,
  isValue,
  NO_BLOCK,
  NO_INST,
  registerOf,
  valueOperand,
  ZERO,
  type Block,
  type Inst,
  type Operand,
  type Value,
} from "../mir/operand.ts";
import { NO_BANK, type Mapping } from "../target/banks.ts";
import { FIRST_TARGET_OPCODE, isComparison, isLoad, leavesVector, Op } from "../target/operations.ts";
import {
  asInteger,
  bitsOf,
  I1,
  isFloat,
  isInteger,
  LANE_TYPES,
  laneOf,
  NO_TYPE,
  vectorType,
  type Type,
} from "../target/types.ts";
import { Held, type Choice, type Node, type Room } from "./solver.ts";
import type { UseLists } from "./use-lists.ts";
import type { Webs } from "./webs.ts";

export interface TypedChoice extends Choice {
  /** Set if the instruction must change to this type. */
  readonly type?: Type;
}

/** Registers that a loop needs for values that do not last, and the cost of each trip for a value that has none. */
const [PASSING_REGISTERS, RELOAD_COST] = [2, 2];
/** To make a constant for a register that is not a word's. */
const CONSTANT_COST = 0.5;

export class Problem {
  /** By the value that first has the bits, as bitcasts within webs are seen through. */
  readonly values = new Map<Operand, Held>();
  readonly nodes = new Map<Inst, Node<TypedChoice>>();
  private readonly rooms = new Map<Block, Room>();

  /** Unless `weighs`, all blocks run equally often and registers never run out. */
  constructor(
    private readonly context: Context,
    private readonly uses: UseLists,
    private readonly webs: Webs,
    private readonly weighs: boolean,
  ) {
    const { fn, subtarget } = context;
    const members = new Set(webs.values());
    for (let id = 0; subtarget.banks.forWords.length > 1 && id < fn.valueCount; id++) {
      const type = this.typeOf(valueOperand(id as Value));
      if (type !== NO_TYPE && isInteger(type)) members.add(valueOperand(id as Value));
    }
    const insts = new Set<Inst>();
    const busiest = new Map<Operand, Block>();
    for (const value of members) {
      insts.add(fn.definition(value));
      uses.forEach(value, (inst) => insts.add(inst));
      if (weighs) this.noteLoop(value, this.rootOf(value), busiest);
    }
    for (const value of members) if (this.rootOf(value) === value) this.addValue(value, busiest.get(value));
    for (let b = 0; b < fn.layout.length; b++) {
      for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst))
        if (insts.has(inst) && !this.isSeenThrough(inst)) this.addNode(inst);
    }
    if (this.rooms.size > 0) this.fillRooms(members);
  }

  isSeenThrough(inst: Inst): boolean {
    const { fn } = this.context;
    const float = fn.opcode(inst) === Op.Bitcast ? this.webs.floatOf(fn.operand(inst, 0)) : NO_TYPE;
    return float !== NO_TYPE && this.webs.isFree(inst, float);
  }

  rootOf(operand: Operand): Operand {
    const { fn } = this.context;
    while (isValue(operand) && this.isSeenThrough(fn.definition(operand)))
      operand = fn.operand(fn.definition(operand), 1);
    return operand;
  }

  /** The block in which an operand is read. */
  blockOf(inst: Inst, index: number): Block {
    const { fn } = this.context;
    return fn.opcode(inst) === Op.Phi && index % 2 === 1
      ? blockOf(fn.operand(inst, index + 1))
      : fn.parent(inst);
  }

  private frequencyOf(block: Block): number {
    return this.weighs ? this.context.flow.frequencies().ofBlock(block) : 1;
  }

  /** `NO_TYPE` if it is unused, or the instruction that makes it does not say. */
  private typeOf(value: Operand): Type {
    const { fn } = this.context;
    const inst = fn.definition(value);
    if (inst === NO_INST || !this.uses.has(value)) return NO_TYPE;
    const op: Op = fn.opcode(inst);
    if (op >= FIRST_TARGET_OPCODE || op === Op.Intrinsic) return NO_TYPE;
    return leavesVector(op)
      ? laneOf(fn.type(inst))
      : isComparison(op) && laneOf(fn.type(inst)) === fn.type(inst)
        ? I1
        : fn.type(inst);
  }

  /** Keeps in `busiest`, under `key`, the most often run loop that uses `value` and that it lives all through. */
  private noteLoop(value: Operand, key: Operand, busiest: Map<Operand, Block>): void {
    const { fn, flow } = this.context;
    const made = fn.parent(fn.definition(key));
    this.uses.forEach(value, (inst, index) => {
      const loop = flow.loops().loopOf(this.blockOf(inst, index));
      if (loop === NO_BLOCK) return;
      const lasts =
        !flow.loops().contains(loop, made) || (made === loop && fn.opcode(fn.definition(key)) === Op.Phi);
      const earlier = busiest.get(key);
      if (lasts && (earlier === undefined || this.frequencyOf(loop) > this.frequencyOf(earlier)))
        busiest.set(key, loop);
    });
  }

  private addValue(value: Operand, loop: Block | undefined): void {
    const { fn, subtarget } = this.context;
    const { banks, files, target } = subtarget;
    const float = this.webs.floatOf(value);
    if (loop !== undefined && !this.rooms.has(loop)) {
      const sizeOf = (bank: number): number =>
        Math.max(0, ...files.order.map(({ length }, id) => (banks.ofClass(id) === bank ? length : 0)));
      this.rooms.set(
        loop,
        target.banks.map(({ id }) => sizeOf(id) - PASSING_REGISTERS),
      );
    }
    const copyCost = (from: number, to: number): number => banks.copyCost(from, to, float);
    const frequency = this.frequencyOf(fn.parent(fn.definition(value)));
    const [room, spillCost] =
      loop === undefined ? [undefined, 0] : [this.rooms.get(loop), RELOAD_COST * this.frequencyOf(loop)];
    this.values.set(value, new Held(this.usualBank(value), frequency, copyCost, room, spillCost));
  }

  /** Takes away the registers of the values that have no choice. */
  private fillRooms(members: ReadonlySet<Operand>): void {
    const { fn, subtarget } = this.context;
    const busiest = new Map<Operand, Block>();
    for (let id = 0; id < fn.valueCount; id++) {
      const value = valueOperand(id as Value);
      if (!members.has(value) && this.typeOf(value) !== NO_TYPE) this.noteLoop(value, value, busiest);
    }
    for (const [value, loop] of busiest) {
      const room = this.rooms.get(loop);
      if (room !== undefined) room[subtarget.banks.ofType(this.typeOf(value))]--;
    }
  }

  private usualBank(value: Operand): number {
    const { banks, word } = this.context.subtarget;
    return banks.ofType(this.webs.isFloat(value) ? this.webs.floatOf(value) || word : word);
  }

  private addNode(inst: Inst): void {
    const { fn } = this.context;
    const operands = Array.from({ length: fn.operandCount(inst) }, (_, index) => fn.operand(inst, index));
    const results = fn.resultCount(inst);
    const values = operands.map((operand, index) =>
      index > 0 && index < results ? undefined : this.values.get(this.rootOf(operand)),
    );
    const choices = [...this.mappingsOf(inst, operands), ...this.ofOtherKind(inst, operands)];
    const reads = operands.map((_, index) => this.frequencyOf(this.blockOf(inst, index)));
    const node = { frequency: this.frequencyOf(fn.parent(inst)), values, reads, choices, chosen: choices[0] };
    this.nodes.set(inst, node);
    for (const [index, value] of values.entries()) {
      if (value !== undefined && index < results) value.maker = node;
      else value?.users.push(node);
    }
  }

  /** The ways to carry out an instruction at the type that it has. The first keeps most to the usual banks. */
  private mappingsOf(inst: Inst, operands: readonly Operand[]): TypedChoice[] {
    const { fn, subtarget } = this.context;
    const { banks } = subtarget;
    const op: Op = fn.opcode(inst);
    const usual = operands.map((operand) => this.usualBank(operand));
    const listed = op < FIRST_TARGET_OPCODE ? banks.mappings(op, fn.type(inst), fn.sourceType(inst)) : [];
    const plain = [
      {
        cost: op === Op.Phi ? 0 : (listed[0]?.cost ?? 1) + this.constantsIn(inst, fn.type(inst)),
        banks: usual,
      },
    ];
    if (banks.forWords.length === 1) return plain;
    if (op >= FIRST_TARGET_OPCODE) {
      const declared = subtarget
        .info(op)
        .operands.map(({ registerClass }) => banks.ofClass(Math.max(registerClass, NO_CLASS)));
      return [
        {
          cost: 1,
          banks: usual.map((bank, index) =>
            banks.forWords.includes(declared[index]) ? declared[index] : bank,
          ),
        },
      ];
    }
    const named = operands.find(isRegister);
    const passes = (op === Op.Phi || op === Op.Copy) && isInteger(fn.type(inst));
    const fixed = passes && named !== undefined ? banks.ofRegister(registerOf(named)) : NO_BANK;
    const takes = (mapping: Mapping): boolean =>
      mapping.banks.every((bank, index) => bank !== NO_BANK || !isValue(operands[index]));
    const found = passes
      ? (fixed === NO_BANK ? banks.forWords : [fixed]).map((bank) => ({
          cost: 0,
          banks: operands.map(() => bank),
        }))
      : listed.filter(takes).map((mapping) => ({ ...this.asChoice(inst, mapping), type: undefined }));
    const strays = (choice: Choice): number =>
      usual.filter((bank, index) => isValue(operands[index]) && bank !== choice.banks[index]).length;
    return found.length === 0 ? plain : found.sort((a, b) => strays(a) - strays(b));
  }

  /** A mapping that has no field for an address or a number needs that in a register. */
  private asChoice(inst: Inst, { type, cost, banks }: Mapping): TypedChoice {
    const { fn } = this.context;
    const all = Array.from({ length: fn.operandCount(inst) }, (_, index) => banks[index] ?? NO_BANK);
    const loaded = all.filter((bank, index) => bank !== NO_BANK && isConstant(fn.operand(inst, index)));
    return { type, cost: cost + CONSTANT_COST * loaded.length, banks: all };
  }

  private constantsIn(inst: Inst, type: Type): number {
    const { fn } = this.context;
    let count = 0;
    for (let i = 0; i < fn.operandCount(inst); i++)
      count += Number(isConstant(fn.operand(inst, i)) && fn.operand(inst, i) !== ZERO);
    return isInteger(type) ? 0 : CONSTANT_COST * count;
  }

  /** The same work on words if it is on floats, and the other way round. */
  private ofOtherKind(inst: Inst, operands: readonly Operand[]): TypedChoice[] {
    const { fn, subtarget } = this.context;
    const { banks, word, vector } = subtarget;
    const float = this.webs.floatOf(operands[0]);
    if (float === NO_TYPE || !this.webs.isFree(inst, float)) return [];
    const op: Op = isLoad(fn.opcode(inst)) ? Op.Load : fn.opcode(inst);
    const accesses = op === Op.Load || op === Op.Store;
    const other = !isFloat(fn.type(inst)) ? float : accesses ? asInteger(float) : word;
    const bank = banks.ofType(other);
    if (op === Op.Phi) return [{ type: other, cost: 0, banks: operands.map(() => bank) }];
    // Where floats lie in vector registers, the bitwise operations of those serve.
    const isBitwise = op >= Op.And && op <= Op.Xor && vector !== NO_TYPE;
    const types = isBitwise
      ? LANE_TYPES.map((lane) => vectorType(bitsOf(vector) / bitsOf(lane), lane))
      : [other];
    const mapping = types
      .flatMap((type) => banks.mappings(op, type))
      .find((each) => each.banks[0] === bank && !each.banks.includes(NO_BANK));
    return mapping ? [{ ...mapping, cost: mapping.cost + this.constantsIn(inst, other) }] : [];
  }
}
