/**
 * Values of more than 64 bits, such as vectors, for as long as they are only put together, taken apart and moved.
 * A register that wide is never kept in locals: its words are read and written where they lie.
 */
import { Op } from "../../../backend/target/operations.ts";
import { bitsOf } from "../../../backend/target/types.ts";
import type { Expression } from "../../../generator/language/tree.ts";
import { readsMemory } from "../../../generator/semantics/evaluation.ts";
import { constantOf, type Body, type Value } from "../wasm/body.ts";
import { ValueType, Wasm } from "../wasm/opcodes.ts";
import { extract, integerContainer, lowerInteger } from "./integers.ts";

export const WORD_BITS = 64;

export interface WideHost {
  readonly body: Body;
  valueOf(node: Expression): Value;
  /** One of the 64-bit words of a register or a load. */
  wordOf(leaf: Expression, index: number): Value;
}

export function isWideNode({ type }: Expression): boolean {
  return bitsOf(type) > WORD_BITS;
}

/** Whether `fieldOf` can look into a wide operation. */
export function canSplit(node: Extract<Expression, { kind: "apply" }>): boolean {
  if (node.op === Op.Select) return !node.inputs.some(readsMemory);
  return [Op.Bitcast, Op.Concat, Op.ZExt, Op.And, Op.Or, Op.Xor].includes(node.op);
}

/** At most 64 bits of a value, from bit `low` up, as an integer. */
export function fieldOf(host: WideHost, node: Expression, low: number, bits: number): Value {
  const { body } = host;
  if (!isWideNode(node)) return extract(body, host.valueOf(node), low, bits);
  const type = integerContainer(bits);
  const of = (part: Expression, from = low, count = bits): Value => fieldOf(host, part, from, count);
  /** Where the bits lie on both sides of `boundary`. */
  const across = (boundary: number): Value => {
    const below = boundary - low;
    const upper = body.op(Wasm.Shl, body.cast(of(node, boundary, bits - below), type), below);
    return body.op(Wasm.Or, upper, body.cast(of(node, low, below), type));
  };
  if (node.kind === "constant") return constantOf(type, BigInt.asUintN(bits, node.value >> BigInt(low)));
  if (node.kind === "slice") return of(node.value, node.low + low);
  if (node.kind !== "apply") {
    const index = Math.floor(low / WORD_BITS);
    if (low + bits > (index + 1) * WORD_BITS) return across((index + 1) * WORD_BITS);
    return extract(body, host.wordOf(node, index), low % WORD_BITS, bits);
  }
  const [a, b, c] = node.inputs;
  if (node.op === Op.Bitcast) return of(a);
  if (node.op === Op.Select) return body.select(host.valueOf(a), of(b), of(c));
  if (node.op !== Op.Concat && node.op !== Op.ZExt) return lowerInteger(body, node.op, bits, of(a), of(b));
  const lower = node.op === Op.Concat ? b : a;
  const boundary = bitsOf(lower.type);
  if (low + bits <= boundary) return of(lower);
  if (low < boundary) return across(boundary);
  return node.op === Op.Concat ? of(a, low - boundary) : constantOf(type, 0);
}

/** The last may have fewer bits than a word. */
export function wordsOf(host: WideHost, node: Expression): Value[] {
  const bits = bitsOf(node.type);
  return Array.from({ length: Math.ceil(bits / WORD_BITS) }, (_, index) =>
    host.body.cast(
      fieldOf(host, node, index * WORD_BITS, Math.min(WORD_BITS, bits - index * WORD_BITS)),
      ValueType.I64,
    ),
  );
}
