/**
 * The decision tree that tells encodings apart, for the disassembler, the simulator and the check that no two
 * instructions decode alike. It tests the window: the first four bytes, read in the target's byte order.
 */
import type { Diagnostics } from "../../backend/diagnostics.ts";
import { HEAD_BYTES } from "../../backend/target/machine-code.ts";
import { allOf, isSatisfiable } from "./features.ts";
import type { CompositeForm, Condition, Encoding, Field, Named, Operand } from "./model.ts";

export interface Encoded {
  readonly encoding: Encoding;
}

export type DecisionTree<T> =
  /** The candidates, most specific first. Each must still be checked in full. */
  | { readonly kind: "leaf"; readonly candidates: readonly T[] }
  /** Goes on by the value of `bits` bits of the window, from bit `at` up. No case means no instruction. */
  | {
      readonly kind: "switch";
      readonly at: number;
      readonly bits: number;
      readonly cases: ReadonlyMap<number, DecisionTree<T>>;
    };

interface Candidate<T> {
  readonly item: T;
  readonly mask: number;
  readonly value: number;
}

const MAX_SWITCH_BITS = 8;
const MAX_LEAF = 6;

export function buildDecisionTree<T extends Encoded>(
  items: readonly T[],
  bigEndian: boolean,
): DecisionTree<T> {
  const fixedBits = ({ encoding }: T): number => encoding.mask.toString(2).replaceAll("0", "").length;
  const candidates = items
    .toSorted((a, b) => fixedBits(b) - fixedBits(a))
    .map((item) => {
      const { mask, value } = leadingBytes(item.encoding, 4, bigEndian);
      return { item, mask: Number(mask) | 0, value: Number(value) | 0 };
    });
  return split(candidates, 0);
}

/** The ways in which an encoding lies in memory: whole, and without its optional unit. Only fixed bits are kept. */
export function asStored<T extends Encoded>(
  item: T,
  bigEndian: boolean,
): (T & { readonly omits: boolean })[] {
  const { bytes, mask, value, optional } = item.encoding;
  if (optional === undefined || optional.kept) return [{ ...item, omits: false }];
  const below = BigInt(8 * (bigEndian ? bytes - optional.at - optional.bytes : optional.at));
  const without = (bits: bigint): bigint =>
    ((bits >> (below + BigInt(8 * optional.bytes))) << below) | (bits & ((1n << below) - 1n));
  const encoding = {
    ...item.encoding,
    bytes: bytes - optional.bytes,
    mask: without(mask),
    value: without(value),
  };
  return [
    { ...item, omits: false },
    { ...item, omits: true, encoding },
  ];
}

/** The fixed bits among the first `bytes` bytes from where an instruction starts. */
export function leadingBytes(
  encoding: Encoding,
  bytes: number,
  bigEndian: boolean,
): { mask: bigint; value: bigint } {
  const place = (bits: bigint): bigint =>
    BigInt.asUintN(8 * bytes, bigEndian ? bits << BigInt(8 * (bytes - encoding.bytes)) : bits);
  return { mask: place(encoding.mask), value: place(encoding.value) };
}

function split<T>(candidates: readonly Candidate<T>[], tested: number): DecisionTree<T> {
  let [common, zeros, ones] = [~tested, 0, 0];
  for (const { mask, value } of candidates)
    [common, zeros, ones] = [common & mask, zeros | (mask & ~value), ones | value];
  const telling = zeros & ones & ~tested;
  let [at, bits] = [lowestBit(telling & common), 1];
  if ((telling & common) !== 0) {
    for (let more = 1; more < MAX_SWITCH_BITS && at + more < 32 && (common >>> (at + more)) & 1; more++) {
      if ((telling >>> (at + more)) & 1) bits = more + 1;
    }
  } else if (telling !== 0 && candidates.length > MAX_LEAF) {
    // No bit is fixed in all, so those that leave this one open go down both ways.
    const fixers = (bit: number): number =>
      (telling >>> bit) & 1 ? candidates.filter(({ mask }) => (mask >>> bit) & 1).length : 0;
    const counts = Array.from({ length: 32 }, (_, bit) => fixers(bit));
    at = counts.indexOf(Math.max(...counts));
  } else return { kind: "leaf", candidates: candidates.map(({ item }) => item) };

  const field = ((1 << bits) - 1) << at;
  const cases = new Map<number, DecisionTree<T>>();
  for (let key = 0; key < 1 << bits; key++) {
    const fitting = candidates.filter(({ mask, value }) => (((key << at) ^ value) & mask & field) === 0);
    if (fitting.length > 0) cases.set(key, split(fitting, tested | field));
  }
  return { kind: "switch", at, bits, cases };
}

function lowestBit(mask: number): number {
  return 31 - Math.clz32(mask & -mask);
}

type Checked = Named & Encoded & { readonly condition: Condition; readonly operands: readonly Operand[] };

/** Two encodings may share a bit pattern under one feature set only if one is strictly more specific. */
export function checkDecoding(items: readonly Checked[], bigEndian: boolean, diagnostics: Diagnostics): void {
  const order = new Map(items.map((item, index) => [item, index]));
  const reported = new Set<string>();
  const visit = (tree: DecisionTree<Checked>): void => {
    if (tree.kind === "switch") return tree.cases.forEach(visit);
    const candidates = tree.candidates.toSorted((a, b) => (order.get(a) ?? 0) - (order.get(b) ?? 0));
    candidates.forEach((later, index) => {
      const earlier = candidates.find(
        (other, position) => position < index && decodeAlike(other, later, bigEndian),
      );
      if (earlier === undefined || reported.has(later.name)) return;
      reported.add(later.name);
      const example =
        earlier.encoding.bytes === later.encoding.bytes
          ? earlier.encoding.value | later.encoding.value
          : later.encoding.value;
      diagnostics.error(
        later.span,
        `'${later.name}' and '${earlier.name}' decode alike: 0x${example.toString(16).padStart(2 * later.encoding.bytes, "0")} could be either`,
        {
          notes: [{ span: earlier.span, text: `'${earlier.name}' is here` }],
          fix: "change a fixed field of one, or keep them apart with 'requires' and 'unless'",
        },
      );
    });
  };
  visit(buildDecisionTree(items, bigEndian));
}

function decodeAlike(first: Checked, second: Checked, bigEndian: boolean): boolean {
  const bytes = Math.max(first.encoding.bytes, second.encoding.bytes);
  const [a, b] = [first, second].map(({ encoding }) => leadingBytes(encoding, bytes, bigEndian));
  const shared = a.mask & b.mask;
  if (((a.value ^ b.value) & shared) !== 0n || (shared === a.mask) !== (shared === b.mask)) return false;
  if (!isSatisfiable(allOf(first.condition, second.condition))) return false;
  const [ours, theirs] = [first, second].map((each) =>
    patternsOf(each, bigEndian).map((bits) => leadingBytes({ ...each.encoding, ...bits }, bytes, bigEndian)),
  );
  return ours.some((one) =>
    theirs.some((other) => ((one.value ^ other.value) & one.mask & other.mask) === 0n),
  );
}

const MAX_HEADS = 512;

/** The fixed bits, with each choice of its composites' forms, and of registers where some numbers name none. */
function patternsOf({ operands, encoding }: Checked, bigEndian: boolean): { mask: bigint; value: bigint }[] {
  let patterns = [{ mask: encoding.mask, value: encoding.value }];
  for (const [position, operand] of operands.entries()) {
    const fields = encoding.fields.filter((field) => field.operand === position);
    const heads = valuesOf(operand, fields, bigEndian);
    if (heads.length === 0 || heads.length * patterns.length > MAX_HEADS || encoding.optional) continue;
    patterns = patterns.flatMap(({ mask, value }) =>
      heads.map((head) => ({ mask: mask | placed(fields, -1n), value: value | placed(fields, head) })),
    );
  }
  return patterns;
}

/** What an operand can put in its fields, or nothing if they can hold anything. */
function valuesOf(operand: Operand, fields: readonly Field[], bigEndian: boolean): bigint[] {
  const { partOf } = operand;
  if (partOf !== undefined)
    return partOf.index === 0 ? partOf.composite.forms.flatMap((form) => headsOf(form, bigEndian)) : [];
  if (operand.kind !== "register") return [];
  const numbers = new Set(operand.class.registers.map(({ number }) => BigInt(number)));
  return numbers.size < 2 ** fields.reduce((sum, { bits }) => sum + bits, 0) ? [...numbers] : [];
}

/** Every head that a form can have. */
function headsOf({ encoding, operands }: CompositeForm, bigEndian: boolean): bigint[] {
  if (encoding === undefined) return [];
  const start = bigEndian ? 8 * (encoding.bytes - HEAD_BYTES) : 0;
  let heads = [BigInt.asUintN(8 * HEAD_BYTES, encoding.value >> BigInt(start))];
  for (const [position, operand] of operands.entries()) {
    const fields = encoding.fields.filter(
      (field) => field.operand === position && field.at >= start && field.at < start + 8 * HEAD_BYTES,
    );
    const width = Math.max(0, ...fields.map(({ from, bits }) => from + bits));
    const values =
      operand.kind === "register"
        ? operand.class.registers.map(({ number }) => number)
        : [...Array(2 ** Math.min(width, 16)).keys()];
    const added = new Set(values.map((value) => placed(fields, BigInt(value)) >> BigInt(start)));
    heads = heads.flatMap((head) => [...added].map((bits) => head | bits));
  }
  return heads;
}

function placed(fields: readonly Field[], value: bigint): bigint {
  return fields.reduce(
    (all, { at, from, bits }) => all | (BigInt.asUintN(bits, value >> BigInt(from)) << BigInt(at)),
    0n,
  );
}
