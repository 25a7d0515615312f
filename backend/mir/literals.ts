/**
 * The operands of one function that do not fit in an operand word: large constants and addresses. All are
 * interned, so equal operands are equal integers.
 *
 * A constant has no type. It is kept sign-extended from the type that it was made for, except that `true`
 * is 1. A float constant is its bit pattern. Undefined and poison values are zero.
 */
import type { SymbolId } from "../object/symbols.ts";
import { bitsOf, I1, type Type } from "../target/types.ts";
import { isSmall, Kind, kindOf, makeOperand, MAX_SMALL, MIN_SMALL, payloadOf, small } from "./operand.ts";
import type { Operand, Slot } from "./operand.ts";

/** Marks a symbol that stands under no relocation operator. */
export const NO_OPERATOR = -1;

/** An offset from a symbol past this is added by an instruction, since it might overflow a relocation. */
export const MAX_ADDEND = 1 << 24;

export class Literals {
  private readonly large: bigint[] = [];
  private readonly largeIndex = new Map<bigint, number>();
  private readonly bases: number[] = [];
  private readonly offsets: number[] = [];
  private readonly operators: number[] = [];
  private readonly addressIndex = new Map<number | string, number>();

  clear(): void {
    if (this.largeIndex.size > 0) this.largeIndex.clear();
    if (this.addressIndex.size > 0) this.addressIndex.clear();
  }

  /** The constant that `value`, a safe integer, wraps to at `type`. */
  integer(type: Type, value: number): Operand {
    if (value < MIN_SMALL || value > MAX_SMALL) return this.bigInteger(type, BigInt(value));
    if (type === I1) return small(value & 1);
    const spare = 32 - bitsOf(type);
    return small(spare > 0 ? (value << spare) >> spare : value);
  }

  bigInteger(type: Type, value: bigint): Operand {
    return this.exactly(type === I1 ? value & 1n : BigInt.asIntN(bitsOf(type), value));
  }

  /** The constant `value`, not wrapped to any type. */
  exactly(value: bigint): Operand {
    if (value >= MIN_SMALL && value <= MAX_SMALL) return small(Number(value));
    let index = this.largeIndex.get(value);
    if (index === undefined) {
      this.largeIndex.set(value, (index = this.largeIndex.size));
      this.large[index] = value;
    }
    return makeOperand(Kind.Large, index);
  }

  /** The same constant as seen at `type`. */
  wrap(type: Type, constant: Operand): Operand {
    if (isSmall(constant)) return this.integer(type, payloadOf(constant));
    return this.bigInteger(type, this.large[payloadOf(constant)]);
  }

  /** A constant's value, rounded if it is past 2^53. */
  numberOf(constant: Operand): number {
    return isSmall(constant) ? payloadOf(constant) : Number(this.large[payloadOf(constant)]);
  }

  bigintOf(constant: Operand): bigint {
    return isSmall(constant) ? BigInt(payloadOf(constant)) : this.large[payloadOf(constant)];
  }

  symbol(symbol: SymbolId, offset = 0, operator = NO_OPERATOR): Operand {
    return makeOperand(Kind.Symbol, this.address(symbol, offset, operator));
  }

  slot(slot: Slot, offset = 0): Operand {
    return makeOperand(Kind.Slot, this.address(slot, offset, NO_OPERATOR));
  }

  /** A symbol or slot address, `distance` bytes further on. */
  displaced(address: Operand, distance: number): Operand {
    const at = payloadOf(address);
    return makeOperand(
      kindOf(address),
      this.address(this.bases[at], this.offsets[at] + distance, this.operators[at]),
    );
  }

  symbolOf(address: Operand): SymbolId {
    return this.bases[payloadOf(address)] as SymbolId;
  }

  slotOf(address: Operand): Slot {
    return this.bases[payloadOf(address)] as Slot;
  }

  offsetOf(address: Operand): number {
    return this.offsets[payloadOf(address)];
  }

  operatorOf(address: Operand): number {
    return this.operators[payloadOf(address)];
  }

  private address(base: number, offset: number, operator: number): number {
    // Nearly every address packs into a small integer, which hashes much faster than a string.
    const packs = operator === NO_OPERATOR && offset >= 0 && offset < 1 << 12 && base < 1 << 18;
    const key = packs ? (base << 12) | offset : `${base} ${offset} ${operator}`;
    let index = this.addressIndex.get(key);
    if (index === undefined) {
      this.addressIndex.set(key, (index = this.addressIndex.size));
      this.bases[index] = base;
      this.offsets[index] = offset;
      this.operators[index] = operator;
    }
    return index;
  }
}
