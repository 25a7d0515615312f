/**
 * Decides exactly whether two conditions are the same, with binary decision diagrams. Bits of equal weight are
 * neighbours in the variable order, which keeps sums and comparisons linear in the width.
 */
import { Op } from "../../backend/target/operations.ts";
import { bitsOf } from "../../backend/target/types.ts";
import { childrenOf, nodesOf, type Expression } from "../language/tree.ts";

/** A function of the variables' bits. Equal functions are equal numbers. */
export type Formula = number;

const FALSE = 0;
const TRUE = 1;
const MAX_NODES = 200_000;
const MAX_NAMES = 64;

export class Logic {
  private readonly levels = [Infinity, Infinity];
  private readonly lows = [FALSE, TRUE];
  private readonly highs = [FALSE, TRUE];
  private readonly unique = new Map<string, Formula>();
  private readonly computed = new Map<string, Formula>();
  private readonly names: string[] = [];

  /** Undefined for a condition that multiplies, reads memory, uses floats or is otherwise too hard. */
  formulaOf(condition: Expression): Formula | undefined {
    const bits = new Map<Expression, readonly Formula[]>();
    for (const node of nodesOf(condition)) {
      const made = this.bitsOf(
        node,
        childrenOf(node).map((child) => bits.get(child) ?? []),
      );
      if (!made || this.levels.length >= MAX_NODES) return undefined;
      bits.set(node, made);
    }
    return bits.get(condition)?.[0];
  }

  isConstant(formula: Formula): boolean {
    return formula <= TRUE;
  }

  not(formula: Formula): Formula {
    return this.choose(formula, FALSE, TRUE);
  }

  /** The lowest bit first. */
  private bitsOf(
    node: Expression,
    [a, b, c]: readonly (readonly Formula[])[],
  ): readonly Formula[] | undefined {
    const each = (bit: (index: number) => Formula): Formula[] =>
      Array.from({ length: bitsOf(node.type) }, (_, index) => bit(index));
    if (node.kind === "constant") return each((index) => Number((node.value >> BigInt(index)) & 1n));
    if (node.kind === "slice") return each((index) => a[node.low + index]);
    if (node.kind === "variable" || node.kind === "register") {
      const name = `${node.kind} ${node.name}`;
      const id = this.names.includes(name) ? this.names.indexOf(name) : this.names.push(name) - 1;
      return id < MAX_NAMES ? each((index) => this.node(id - index * MAX_NAMES, FALSE, TRUE)) : undefined;
    }
    if (node.kind !== "apply") return undefined;
    const [, right] = node.inputs;
    const amount = right?.kind === "constant" ? Number(right.value) : undefined;
    const top = a[a.length - 1];
    const signed = (bits: readonly Formula[]): Formula[] =>
      bits.map((bit, index) => (index === bits.length - 1 ? this.not(bit) : bit));
    // prettier-ignore
    switch (node.op) {
      case Op.And: return each((index) => this.choose(a[index], b[index], FALSE));
      case Op.Or: return each((index) => this.choose(a[index], TRUE, b[index]));
      case Op.Xor: return each((index) => this.xor(a[index], b[index]));
      case Op.Add: return this.add(a, b, FALSE).slice(0, -1);
      case Op.Sub: return this.subtract(a, b).slice(0, -1);
      case Op.Eq: return [this.equal(a, b)];
      case Op.Ne: return [this.not(this.equal(a, b))];
      case Op.Ult: return [this.not(this.atLeast(a, b))];
      case Op.Ule: return [this.atLeast(b, a)];
      case Op.Slt: return [this.not(this.atLeast(signed(a), signed(b)))];
      case Op.Sle: return [this.atLeast(signed(b), signed(a))];
      case Op.Select: return each((index) => this.choose(a[0], b[index], c[index]));
      case Op.ZExt: return each((index) => a[index] ?? FALSE);
      case Op.SExt: return each((index) => a[index] ?? top);
      case Op.Concat: return [...b, ...a];
      case Op.Shl: return amount === undefined ? undefined : each((index) => a[index - amount] ?? FALSE);
      case Op.LShr: return amount === undefined ? undefined : each((index) => a[index + amount] ?? FALSE);
      case Op.AShr: return amount === undefined ? undefined : each((index) => a[index + amount] ?? top);
      default: return undefined;
    }
  }

  /** The sum, and then the carry. */
  private add(a: readonly Formula[], b: readonly Formula[], carry: Formula): Formula[] {
    const sum = a.map((bit, index) => {
      const differ = this.xor(bit, b[index]);
      const digit = this.xor(differ, carry);
      carry = this.choose(differ, carry, bit);
      return digit;
    });
    return [...sum, carry];
  }

  private subtract(a: readonly Formula[], b: readonly Formula[]): Formula[] {
    return this.add(
      a,
      b.map((bit) => this.not(bit)),
      TRUE,
    );
  }

  private atLeast(a: readonly Formula[], b: readonly Formula[]): Formula {
    return a.reduce((below, bit, index) => this.choose(this.xor(bit, b[index]), bit, below), TRUE);
  }

  private equal(a: readonly Formula[], b: readonly Formula[]): Formula {
    return a.reduce((below, bit, index) => this.choose(this.xor(bit, b[index]), FALSE, below), TRUE);
  }

  private xor(a: Formula, b: Formula): Formula {
    return this.choose(a, this.not(b), b);
  }

  /** `test ? yes : no`. Past the limit on nodes it gives up, and `formulaOf` then discards the result. */
  private choose(test: Formula, yes: Formula, no: Formula): Formula {
    if (test <= TRUE || yes === no) return test === FALSE ? no : yes;
    if ((yes === TRUE && no === FALSE) || this.levels.length >= MAX_NODES) return test;
    const key = `${test} ${yes} ${no}`;
    let result = this.computed.get(key);
    if (result === undefined) {
      const level = Math.min(this.levels[test], this.levels[yes], this.levels[no]);
      const given = (side: readonly Formula[]): Formula => {
        const [t, y, n] = [test, yes, no].map((formula) =>
          this.levels[formula] === level ? side[formula] : formula,
        );
        return this.choose(t, y, n);
      };
      this.computed.set(key, (result = this.node(level, given(this.lows), given(this.highs))));
    }
    return result;
  }

  private node(level: number, low: Formula, high: Formula): Formula {
    if (low === high) return low;
    const key = `${level} ${low} ${high}`;
    let formula = this.unique.get(key);
    if (formula === undefined) {
      this.unique.set(key, (formula = this.levels.push(level) - 1));
      this.lows.push(low);
      this.highs.push(high);
    }
    return formula;
  }
}
