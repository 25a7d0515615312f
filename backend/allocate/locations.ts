/** Where each bundle ended up: in one register throughout, or in the registers of its pieces and in memory between. */
import { filled, IntList } from "../columns.ts";
import {
  NO_OPERAND,
  NO_REGISTER,
  registerOperand,
  type Block,
  type Operand,
  type Register,
  type Slot,
} from "../mir/operand.ts";
import { bytesOf } from "../target/types.ts";
import type { Interval } from "./intervals.ts";
import type { Allocation } from "./state.ts";

/** A range during which a split bundle is in a register. */
export interface Stay {
  readonly from: number;
  readonly to: number;
  readonly register: Register;
}

export class Locations {
  /** The bundles that were split, in the order in which they start. */
  readonly split = new IntList<Interval>();
  private readonly stays = new Map<Interval, Stay[]>();
  /** By bundle: its slot, or the literal that it can be loaded with again. */
  private homes = new Int32Array(0);

  constructor(private readonly state: Allocation) {}

  compute(): void {
    const { intervals, fn } = this.state;
    if (this.stays.size > 0) this.stays.clear();
    this.split.clear();
    this.homes = filled(this.homes, fn.valueCount, NO_OPERAND);
    for (let bundle = 0; bundle < fn.valueCount; bundle++) {
      if (intervals.rangeCount(bundle) > 0 && intervals.registers[bundle] === NO_REGISTER)
        this.stays.set(bundle, []);
    }
    if (this.stays.size > 0) this.listStays();
  }

  private listStays(): void {
    const { intervals, fn } = this.state;
    for (let piece = fn.valueCount; piece < intervals.count; piece++) {
      const register = intervals.registers[piece] as Register;
      const stays = this.staysOf(intervals.bundles[piece]);
      for (let i = 0; register !== NO_REGISTER && i < intervals.rangeCount(piece); i++) {
        stays.push({ from: intervals.from(piece, i), to: intervals.to(piece, i), register });
      }
    }
    for (const stays of this.stays.values()) stays.sort((a, b) => a.from - b.from);
    for (const bundle of [...this.stays.keys()].sort((a, b) => intervals.from(a, 0) - intervals.from(b, 0)))
      this.split.push(bundle);
    this.chooseHomes();
  }

  staysOf(bundle: Interval): Stay[] {
    return this.stays.get(bundle) as Stay[];
  }

  home(bundle: Interval): Operand {
    return this.homes[bundle] as Operand;
  }

  /** The register that holds a bundle at a position, or else its home. */
  at(bundle: Interval, position: number): Operand {
    const whole = this.state.intervals.registers[bundle] as Register;
    if (whole !== NO_REGISTER) return registerOperand(whole);
    const stays = this.staysOf(bundle);
    let low = 0;
    for (let high = stays.length; low < high;) {
      const middle = (low + high) >> 1;
      if (stays[middle].to > position) high = middle;
      else low = middle + 1;
    }
    return low < stays.length && stays[low].from <= position
      ? registerOperand(stays[low].register)
      : this.home(bundle);
  }

  /** Whether a split bundle is in a register at the start or the end of any block. */
  crossesEdges(bundle: Interval): boolean {
    const { numbering } = this.state;
    return this.staysOf(bundle).some(({ from, to }) => {
      const block = numbering.blockAt(from);
      return from === numbering.start(block) || to >= numbering.end(block);
    });
  }

  /** Lists the blocks that a split bundle enters, and gives by block what `at` would for its first and last position. */
  atBlockEnds(bundle: Interval, entered: IntList<Block>, atStarts: Int32Array, atEnds: Int32Array): void {
    const { intervals, numbering } = this.state;
    const home = this.home(bundle);
    entered.clear();
    for (let i = 0; i < intervals.rangeCount(bundle); i++) {
      for (let at = intervals.from(bundle, i), to = intervals.to(bundle, i); at < to;) {
        const block = numbering.blockAt(at);
        if (at === numbering.start(block)) entered.push(block);
        atStarts[block] = atEnds[block] = home;
        at = numbering.end(block);
      }
    }
    const stays = this.staysOf(bundle);
    for (let i = 0; i < stays.length; i++) {
      for (let at = stays[i].from; at < stays[i].to;) {
        const block = numbering.blockAt(at);
        if (at === numbering.start(block)) atStarts[block] = registerOperand(stays[i].register);
        at = numbering.end(block);
        if (at <= stays[i].to) atEnds[block] = registerOperand(stays[i].register);
      }
    }
  }

  /** A slot is used again once the last position of its bundle has passed. */
  private chooseHomes(): void {
    const { state } = this;
    const { fn, intervals, context } = state;
    const slots: { slot: Slot; bytes: number; freeFrom: number }[] = [];
    let oldest = 0;
    for (let i = 0; i < this.split.length; i++) {
      const bundle = this.split.at(i);
      const literal = state.literalOf(bundle);
      if (literal !== NO_OPERAND) {
        this.homes[bundle] = literal;
        continue;
      }
      const bytes = bytesOf(state.typeOf(bundle));
      let found = -1;
      for (
        let tries = Math.min(slots.length, fn.callsReturnTwice ? 0 : 32);
        tries > 0 && found < 0;
        tries--
      ) {
        oldest = (oldest + 1) % slots.length;
        if (slots[oldest].bytes === bytes && slots[oldest].freeFrom < intervals.from(bundle, 0))
          found = oldest;
      }
      if (found < 0) {
        const slot = fn.newSlot(bytes, Math.min(bytes, context.subtarget.abi.stackAlignment));
        found = slots.push({ slot, bytes, freeFrom: 0 }) - 1;
      }
      slots[found].freeFrom = intervals.end(bundle);
      this.homes[bundle] = fn.literals.slot(slots[found].slot);
    }
  }
}
