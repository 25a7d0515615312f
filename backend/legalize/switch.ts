/** Lowers a switch to a search tree whose leaves are jump tables, bit tests and short runs of comparisons. */
import { alignmentFlag, chanceFlag, Flag } from "../mir/flags.ts";
import { blockOperand, ONE, small, ZERO, type Block, type Operand } from "../mir/operand.ts";
import type { SymbolId } from "../object/symbols.ts";
import { Extension } from "../target/legalization.ts";
import { Op } from "../target/operations.ts";
import { I32, type Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { load } from "./memory.ts";
import { eitherExtension } from "./widen.ts";

export interface Case {
  readonly value: Operand;
  readonly target: Block;
}

/** Consecutive values with one target. */
interface Range {
  readonly low: bigint;
  high: bigint;
  readonly target: Block;
}

const MIN_TABLE_RANGES = 5;
const MAX_LINEAR_RANGES = 3;
/** A table may have this many entries for each range that it serves. */
const SPARSENESS = 10;
const SPARSENESS_FOR_SIZE = 3;

/** `exhaustive` says that the value always matches a case. */
export function lowerSwitch(
  to: Builder,
  type: Type,
  value: Operand,
  cases: readonly Case[],
  otherwise: Block,
  exhaustive: boolean,
): void {
  const isCompared = type === I32 && to.subtarget.hasRule(Op.BranchEq, type);
  const container = isCompared ? type : to.container(type);
  const extension = type === container ? Extension.Sign : eitherExtension(to, type, value, value);
  const sorted = cases
    .map(({ value: key, target }) => ({
      key: to.literals.bigintOf(to.extend(extension, container, type, key)),
      target,
    }))
    .filter(({ target }) => target !== otherwise)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const ranges: Range[] = [];
  for (const { key, target } of sorted) {
    const last = ranges.at(-1);
    if (last?.target === target && last.high + 1n === key) last.high = key;
    else ranges.push({ low: key, high: key, target });
  }
  if (ranges.length === 0) to.jump(otherwise);
  else
    new SwitchTree(to, container, to.extend(extension, container, type, value), otherwise, exhaustive).lower(
      ranges,
    );
}

class SwitchTree {
  constructor(
    private readonly to: Builder,
    private readonly type: Type,
    private readonly value: Operand,
    private readonly otherwise: Block,
    private readonly exhaustive: boolean,
  ) {}

  lower(ranges: readonly Range[]): void {
    const { to } = this;
    const span = ranges[ranges.length - 1].high - ranges[0].low + 1n;
    const sparseness = to.subtarget.optimiseForSize ? SPARSENESS_FOR_SIZE : SPARSENESS;
    const oneTarget = ranges.every(({ target }) => target === ranges[0].target);
    if (ranges.length >= MAX_LINEAR_RANGES && oneTarget && span <= to.word) return this.testBits(ranges);
    if (to.context.jumpTables && ranges.length >= MIN_TABLE_RANGES && span <= ranges.length * sparseness)
      return this.jumpThroughTable(ranges, Number(span));
    if (ranges.length <= MAX_LINEAR_RANGES) return this.compareInTurn(ranges);

    const pivot = pivotOf(ranges);
    const [below, above] = [to.newBlock(), to.newBlock()];
    const chance = chanceFlag(pivot / ranges.length) | Flag.Guessed;
    to.control.branch(
      Op.Slt,
      this.type,
      this.value,
      to.constant(this.type, ranges[pivot].low),
      below,
      above,
      chance,
    );
    to.moveToEnd(below);
    this.lower(ranges.slice(0, pivot));
    to.moveToEnd(above);
    this.lower(ranges.slice(pivot));
  }

  private compareInTurn(ranges: readonly Range[]): void {
    const { to, type } = this;
    for (const [index, { low, high, target }] of ranges.entries()) {
      const left = ranges.length - index;
      if (left === 1 && this.exhaustive) {
        to.jump(target);
        return;
      }
      const next = left === 1 ? this.otherwise : to.newBlock();
      const chance = chanceFlag(1 / (left + 1)) | Flag.Guessed;
      if (low === high)
        to.control.branch(Op.Eq, type, this.value, to.constant(type, low), target, next, chance);
      else
        to.control.branch(
          Op.Ule,
          type,
          this.distanceFrom(low),
          to.constant(type, high - low),
          target,
          next,
          chance,
        );
      if (left > 1) to.moveToEnd(next);
    }
  }

  private distanceFrom(low: bigint): Operand {
    return this.to.binary(Op.Sub, this.type, this.value, this.to.constant(this.type, low));
  }

  /** Goes on only if the value lies from `low` to `high`, and gives its distance from `low` as a word. */
  private boundedIndex(low: bigint, high: bigint, rangeCount: number): Operand {
    const { to, type } = this;
    const index = this.distanceFrom(low);
    if (!this.exhaustive) {
      const inside = to.newBlock();
      const chance = chanceFlag(rangeCount / (rangeCount + 1)) | Flag.Guessed;
      to.control.branch(Op.Ule, type, index, to.constant(type, high - low), inside, this.otherwise, chance);
      to.moveToEnd(inside);
    }
    return type < to.word
      ? to.extend(Extension.Zero, to.word, type, index)
      : to.truncate(to.word, type, index);
  }

  private testBits(ranges: readonly Range[]): void {
    const { to } = this;
    const { word } = to;
    const { high, target } = ranges[ranges.length - 1];
    const base = ranges[0].low >= 0n && high < word ? 0n : ranges[0].low;
    const mask = ranges.reduce(
      (bits, each) => bits | ((2n << (each.high - base)) - (1n << (each.low - base))),
      0n,
    );
    const shifted = to.binary(Op.LShr, word, to.constant(word, mask), this.boundedIndex(base, high, 1));
    to.control.branch(Op.Ne, word, to.binary(Op.And, word, shifted, ONE), ZERO, target, this.otherwise, 0);
  }

  private jumpThroughTable(ranges: readonly Range[], span: number): void {
    const { to } = this;
    const { word, subtarget, context, fn } = to;
    // A few spare entries are cheaper than a subtraction.
    const padding = ranges[0].low > 0n && ranges[0].low <= 2n ? Number(ranges[0].low) : 0;
    const base = ranges[0].low - BigInt(padding);
    const index = this.boundedIndex(base, ranges[ranges.length - 1].high, ranges.length);
    const targets = new Array<Block>(span + padding).fill(
      this.exhaustive ? ranges[0].target : this.otherwise,
    );
    for (const { low, high, target } of ranges)
      targets.fill(target, Number(low - base), Number(high - base) + 1);

    const labels = new Map<Block, SymbolId>();
    const entries = targets.map((target) => {
      const label = labels.get(target) ?? context.module.symbols.newLabel();
      labels.set(target, label);
      return label;
    });
    const offset = to.binary(Op.Shl, word, index, small(Math.log2(subtarget.wordBytes)));
    const entry = to.binary(Op.Add, word, offset, to.literals.symbol(context.data.jumpTable(entries)));
    const address = load(to, word, entry, alignmentFlag(subtarget.wordBytes));
    const jump = to.add(Op.JumpIndirect, word, 0, 1 + 2 * labels.size);
    let position = 0;
    fn.setOperand(jump, position++, address);
    for (const [target, label] of labels) {
      fn.setOperand(jump, position++, blockOperand(target));
      fn.setOperand(jump, position++, to.literals.symbol(label));
    }
  }
}

/** Splits at the widest gap near the middle, so that dense runs stay whole and the tree stays shallow. */
function pivotOf(ranges: readonly Range[]): number {
  const margin = ranges.length < 8 ? ranges.length >> 1 : ranges.length >> 3;
  const gapAt = (index: number): bigint => ranges[index].low - ranges[index - 1].high;
  let best = ranges.length >> 1;
  for (let index = margin; index <= ranges.length - margin; index++) {
    if (gapAt(index) > 4n * gapAt(best)) best = index;
  }
  return best;
}
