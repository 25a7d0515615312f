/**
 * Checks an allocation without trusting the allocator. It remembers the code as it was, then traces which
 * of the original values each register and slot holds, and demands that every instruction finds its inputs.
 * A constant goes by its literal, and a register that the code names outright goes by itself.
 */
import type { Context } from "../context.ts";
import {
  ENTRY,
  blockOf,
  isBlock,
  isRegister,
  isValue,
  NO_INST,
  registerOf,
  registerOperand,
  valueOf,
} from "../mir/operand.ts";
import type { Block, Inst, Operand, Register } from "../mir/operand.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";
import { bitsOf } from "../target/types.ts";

/** What each place is known to hold. The sets are shared between states, so they are never changed. */
type State = Map<Operand, ReadonlySet<Operand>>;

const NOTHING: ReadonlySet<Operand> = new Set();

export class AllocationChecker {
  private readonly originals = new Map<Inst, Operand[]>();
  private readonly phis = new Map<Block, Operand[][]>();
  private readonly literals = new Map<Operand, Operand>();
  private readonly registers: Operand[];
  private readonly overlaps = new Map<Operand, Operand[]>();
  private readonly originalBlocks: number;
  private readonly entries = new Map<Block, State>();
  /** For a block that splits an edge, the block that the edge leaves. */
  private readonly edgeSources = new Map<Block, Block>();

  /** To be made before allocation. */
  constructor(private readonly context: Context) {
    const { fn } = context;
    this.registers = context.subtarget.target.registers.map((_, id) => registerOperand(id as Register));
    this.originalBlocks = fn.blockCount;
    for (let i = 0; i < fn.layout.length; i++) {
      const phis: Operand[][] = [];
      this.phis.set(fn.layout.at(i), phis);
      for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST; inst = fn.next(inst)) {
        const operands = this.operandsOf(inst);
        if (fn.opcode(inst) === Op.Phi) phis.push(operands);
        else this.originals.set(inst, operands);
        if (fn.opcode(inst) === Op.Constant && isValue(operands[0]))
          this.literals.set(operands[0], operands[1]);
      }
    }
  }

  /** Throws if the allocated code does not compute what the original did. */
  check(): void {
    this.entries.set(ENTRY, new Map(this.registers.map((register) => [register, new Set([register])])));
    const work = new Set([ENTRY]);
    for (const block of work) {
      work.delete(block);
      const state = this.run(block, false);
      for (const successor of this.successorsOf(block)) {
        if (successor >= this.originalBlocks) this.edgeSources.set(successor, block);
        const from = this.edgeSources.get(block) ?? block;
        if (
          this.meet(
            successor,
            this.hasOneWayIn(successor) ? new Map(state) : this.throughPhis(state, from, successor),
          )
        )
          work.add(successor);
      }
    }
    for (const block of this.entries.keys()) this.run(block, true);
  }

  private operandsOf(inst: Inst): Operand[] {
    const { fn } = this.context;
    return Array.from({ length: fn.operandCount(inst) }, (_, index) => fn.operand(inst, index));
  }

  private nameOf(operand: Operand): Operand {
    return this.literals.get(operand) ?? operand;
  }

  private successorsOf(block: Block): Block[] {
    const { fn } = this.context;
    const ending = [fn.previous(fn.last(block)), fn.last(block)].filter((inst) => inst !== NO_INST);
    return ending.flatMap((inst) => this.operandsOf(inst).filter(isBlock).map(blockOf));
  }

  /** The moves for the phis of such a block may stand at its start, so its phis take effect after them. */
  private hasOneWayIn(block: Block): boolean {
    return this.phis.get(block)?.[0]?.length === 3;
  }

  private throughPhis(state: State, from: Block, to: Block): State {
    const phis = this.phis.get(to) ?? [];
    const results = new Set(phis.map(([result]) => result));
    const inputs = phis.map((operands) =>
      this.nameOf(operands[operands.findIndex((each) => isBlock(each) && blockOf(each) === from) - 1]),
    );
    const next: State = new Map();
    for (const [place, held] of state) {
      const arriving = phis.filter((_, index) => held.has(inputs[index])).map(([result]) => result);
      next.set(
        place,
        phis.length === 0 ? held : new Set([...[...held].filter((name) => !results.has(name)), ...arriving]),
      );
    }
    return next;
  }

  /** Returns whether the block's entry state changed. */
  private meet(block: Block, arriving: State): boolean {
    const known = this.entries.get(block);
    if (known === undefined) this.entries.set(block, arriving);
    let changed = known === undefined;
    for (const [place, held] of known ?? []) {
      const other = arriving.get(place) ?? NOTHING;
      const common = held === other ? undefined : [...held].filter((name) => other.has(name));
      if (common === undefined || common.length === held.size) continue;
      known?.set(place, new Set(common));
      changed = true;
    }
    return changed;
  }

  private run(block: Block, demand: boolean): State {
    const { fn } = this.context;
    let state: State = new Map(this.entries.get(block));
    let phisDue = this.hasOneWayIn(block);
    for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
      const original = this.originals.get(inst);
      const operands = this.operandsOf(inst);
      if (original !== undefined) {
        if (phisDue)
          state = this.throughPhis(state, blockOf((this.phis.get(block) as Operand[][])[0][2]), block);
        phisDue = false;
        if (demand) this.demandInputs(state, inst, original, operands);
        this.execute(state, inst, original, operands);
      } else if (fn.opcode(inst) === Op.Constant) this.write(state, operands[0], new Set([operands[1]]));
      else {
        const [target, source] = fn.opcode(inst) === Op.Store ? operands.reverse() : operands;
        this.write(state, target, state.get(source) ?? NOTHING);
      }
    }
    return state;
  }

  private demandInputs(
    state: State,
    inst: Inst,
    original: readonly Operand[],
    operands: readonly Operand[],
  ): void {
    const { fn, subtarget } = this.context;
    const info = fn.opcode(inst) >= FIRST_TARGET_OPCODE ? subtarget.info(fn.opcode(inst)) : undefined;
    const resultCount = fn.resultCount(inst);
    const refuse = (index: number, problem: string): never => {
      throw new Error(
        `operand ${index} of ${info?.name ?? Op[fn.opcode(inst)]} in block ${fn.parent(inst)} ${problem}`,
      );
    };
    for (const [index, was] of original.entries()) {
      const now = operands[index];
      if (!isValue(was) && !isRegister(was)) continue;
      if (!isRegister(now)) refuse(index, "has no register");
      if (isValue(was) && !subtarget.contains(fn.classOf(valueOf(was)), registerOf(now)))
        refuse(index, "is outside its class");
      if (index >= resultCount) {
        if (!state.get(now)?.has(this.nameOf(was))) refuse(index, "does not hold its value");
        continue;
      }
      const { early = false, tiedTo = -1 } = info?.operands[index] ?? {};
      if (tiedTo >= 0 && operands[tiedTo] !== now) refuse(index, "is not the register that it is tied to");
      const rivals = early ? operands : operands.slice(0, resultCount);
      const clash = rivals.some((other, at) => at !== index && at !== tiedTo && this.overlap(now, other));
      if (clash && isValue(was)) refuse(index, "overwrites another operand");
    }
  }

  private execute(
    state: State,
    inst: Inst,
    original: readonly Operand[],
    operands: readonly Operand[],
  ): void {
    const { fn, subtarget } = this.context;
    const opcode = fn.opcode(inst);
    const copied = opcode === Op.Copy ? (state.get(operands[1]) ?? NOTHING) : NOTHING;
    if (opcode === Op.Call) this.call(state);
    for (const register of opcode >= FIRST_TARGET_OPCODE ? subtarget.info(opcode).implicitWrites : []) {
      for (const place of this.overlapping(registerOperand(register))) state.set(place, new Set([place]));
    }
    for (let i = 0; i < fn.resultCount(inst); i++) {
      const name = this.nameOf(original[i]);
      // Only a register is defined twice. What it left under its name is stale now.
      for (const [place, held] of isRegister(name) ? state : []) {
        if (held.has(name)) state.set(place, new Set([...held].filter((other) => other !== name)));
      }
      this.write(state, operands[i], new Set([...copied, name]));
    }
  }

  private call(state: State): void {
    const { fn, subtarget } = this.context;
    const { abi } = subtarget;
    for (const [place, held] of state) {
      if (!isRegister(place)) continue;
      const bits = abi.preserved.find(({ register }) => register === registerOf(place))?.bits ?? 0;
      const survives = (name: Operand): boolean =>
        name === place || (bits > 0 && (!isValue(name) || bitsOf(fn.storedType(valueOf(name))) <= bits));
      if (bits === 0) state.set(place, new Set([place]));
      else if (![...held].every(survives)) state.set(place, new Set([...held].filter(survives)));
    }
  }

  private write(state: State, place: Operand, held: ReadonlySet<Operand>): void {
    if (isRegister(place)) {
      if (this.context.subtarget.target.registers[registerOf(place)].constant !== undefined) return;
      for (const other of this.overlapping(place)) state.set(other, NOTHING);
    }
    state.set(place, held);
  }

  private overlapping(register: Operand): Operand[] {
    const known =
      this.overlaps.get(register) ?? this.registers.filter((other) => this.overlap(register, other));
    this.overlaps.set(register, known);
    return known;
  }

  private overlap(a: Operand, b: Operand): boolean {
    return isRegister(a) && isRegister(b) && this.context.subtarget.overlap(registerOf(a), registerOf(b));
  }
}
