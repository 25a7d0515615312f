/** Encodings: which bits of an instruction are fixed, and which hold its operands. */
import { fail, nearestMatch, type Span } from "../../backend/diagnostics.ts";
import { HEAD_BYTES } from "../../backend/target/machine-code.ts";
import { bitLength } from "../../backend/target/fold.ts";
import { bigintOf, integerOf } from "../read/scalars.ts";
import type { Text } from "../read/values.ts";
import type { Encoding, Field, Named, Operand, RegisterOperand } from "./model.ts";
import { isFixed } from "./operands.ts";
import { mapAll } from "./table.ts";

export const MAX_INSTRUCTION_BYTES = 16;

const ITEM = /^([A-Za-z_][\w.]*)(?::(.+)|\[([^:]+)(?::(.+))?\])?$/d;

/** `bits` bits that hold `value`, or else part of an operand. */
type Item = { readonly bits: number; readonly span: Span } & (
  { readonly value: bigint } | { readonly operand: number; readonly from: number }
);

/** Whole bytes, stored in the target's byte order. */
interface Unit {
  readonly items: readonly Item[];
  readonly span: Span;
  readonly optional: boolean;
  readonly isSet?: boolean;
}

/** The names that an encoding mentions. */
export function namesIn(encoding: Text | undefined): string[] {
  return encoding?.text.match(/(?<![^\s;])[A-Za-z_][\w.]*/g) ?? [];
}

/** `valueOf` gives the value that the instruction or its format has for a field. */
export function readEncoding(
  text: Text,
  owner: Named,
  operands: readonly Operand[],
  bigEndian: boolean,
  valueOf: (field: Text) => Text,
): Encoding {
  const units = mapAll(text.pieces(/[^;\s][^;]*/g), (unit) => readUnit(unit, operands, valueOf));
  return joinUnits(units, text.span, owner, operands, bigEndian);
}

/** The encoding of a composite's form. Unless the composite has no fields, the first unit is its head. */
export function readFormEncoding(
  text: Text,
  owner: Text,
  parts: readonly Operand[],
  headBits: number,
  bigEndian: boolean,
): Encoding {
  const unknown = ({ text: name, span }: Text): never => fail(span, `unknown part '${name}'`);
  const units = mapAll(text.pieces(/[^;\s][^;]*/g), (unit) => readUnit(unit, parts, unknown));
  const { items = [], span = text.span } = (headBits > 0 && units.shift()) || {};
  if (bitsIn(items) !== headBits)
    fail(span, `this has ${bitsIn(items)} bits, but the fields of '${owner.text}' have ${headBits}`);
  const head = {
    items: [{ bits: 8 * HEAD_BYTES - headBits, value: 0n, span }, ...items],
    span,
    optional: false,
  };
  const optional = units.find((unit) => unit.optional);
  if (optional) fail(optional.span, "only an instruction can have an optional unit");
  return joinUnits([head, ...units], text.span, { name: owner.text, span: owner.span }, parts, bigEndian);
}

// unit = ["optional"] { item }
function readUnit(text: Text, operands: readonly Operand[], valueOf: (field: Text) => Text): Unit {
  const words = text.pieces(/(?:[^\s[]|\[[^\]]*\]?)+/g);
  const marked = words[0].text === "optional" && words.shift() !== undefined;
  const items = mapAll(words, (item) => readItem(item, operands, valueOf));
  // A field that is set keeps the unit, as an operand's bit would.
  const isSet = items.some(
    (item, index) => "value" in item && item.value !== 0n && !/^[01]/.test(words[index].text),
  );
  return { items, span: text.span, optional: marked, isSet };
}

function bitsIn(items: readonly Item[]): number {
  return items.reduce((sum, { bits }) => sum + bits, 0);
}

function joinUnits(
  units: readonly Unit[],
  span: Span,
  owner: Named,
  operands: readonly Operand[],
  bigEndian: boolean,
): Encoding {
  let at = bitsIn(units.flatMap(({ items }) => items));
  const ragged = units.find(({ items }) => bitsIn(items) % 8 !== 0);
  if (ragged && units.length > 1)
    fail(ragged.span, `this unit has ${bitsIn(ragged.items)} bits, but it must fill whole bytes`);
  if (at === 0 || ragged || at > 8 * MAX_INSTRUCTION_BYTES)
    fail(
      span,
      `this encoding has ${at} bits, but it must fill from 1 to ${MAX_INSTRUCTION_BYTES} whole bytes`,
    );
  const [unit, second] = units.filter(({ optional }) => optional);
  if (second) fail(second.span, "an encoding may have one optional unit");
  const before = units.slice(0, units.indexOf(unit)).flatMap(({ items }) => items);
  const optional = unit && {
    at: bitsIn(before) / 8,
    bytes: bitsIn(unit.items) / 8,
    kept: unit.isSet ?? false,
  };
  const encoding = { bytes: at / 8, mask: 0n, value: 0n, fields: [] as Field[], optional };
  const placed = operands.map(() => 0n);
  for (const item of (bigEndian ? units : units.toReversed()).flatMap(({ items }) => items)) {
    at -= item.bits;
    if ("value" in item) {
      encoding.mask |= ones(item.bits) << BigInt(at);
      encoding.value |= item.value << BigInt(at);
      continue;
    }
    const { operand, from, bits } = item;
    const twice = placed[operand] & (ones(bits) << BigInt(from));
    if (twice !== 0n) fail(item.span, `${showBits(operands[operand].name, twice)} is in this encoding twice`);
    placed[operand] |= ones(bits) << BigInt(from);
    encoding.fields.push({ operand, at, from, bits });
  }
  mapAll(operands, (operand, index) => checkCoverage(operand, placed[index], span, owner));
  return encoding;
}

/** Where in memory an operand starts, if it takes whole bytes in one piece. */
export function byteOffsetOf(
  { fields, bytes }: Encoding,
  position: number,
  bigEndian: boolean,
): number | undefined {
  const [field, other] = fields.filter(({ operand }) => operand === position);
  if (field === undefined || other || field.from !== 0 || (field.at | field.bits) % 8 !== 0) return undefined;
  return bigEndian ? bytes - (field.at + field.bits) / 8 : field.at / 8;
}

// item = bits | field ":" width | composite "." field | operand [":" width | "[" high [":" low] "]"]
function readItem(item: Text, operands: readonly Operand[], valueOf: (field: Text) => Text): Item {
  const { text, span } = item;
  if (/^[01][01_]*$/.test(text)) {
    const digits = text.replaceAll("_", "");
    return { bits: digits.length, value: BigInt(`0b${digits}`), span };
  }
  const groups =
    ITEM.exec(text)?.indices ?? fail(span, `expected bits, field:width or an operand, found '${text}'`);
  const [, name, width, high, low] = groups.map((range) => range && item.slice(...range)) as [
    Text,
    Text,
    Text?,
    Text?,
    Text?,
  ];
  const limit = 8 * MAX_INSTRUCTION_BYTES;
  for (const [operand, { partOf }] of operands.entries()) {
    if (partOf?.index !== 0 || !name.text.startsWith(`${partOf.name}.`)) continue;
    const { fields } = partOf.composite;
    const field = fields.find((each) => text === `${partOf.name}.${each.name}`);
    if (field) return { operand, from: field.from, bits: field.bits, span };
    fail(span, `'${text}' is not a field of ${partOf.composite.name}`, {
      fix: `it has ${fields.map((each) => each.name).join(", ") || "none"}`,
    });
  }
  const operand = operands.findIndex((each) => each.name === name.text);
  if (operand >= 0) {
    if (high === undefined) {
      return {
        operand,
        from: 0,
        bits: width ? integerOf(width, 1, limit) : widthOf(operands[operand]),
        span,
      };
    }
    const top = integerOf(high, 0, limit);
    const from = low ? integerOf(low, 0, top) : top;
    return { operand, from, bits: top - from + 1, span };
  }
  if (width === undefined) {
    fail(name.span, `unknown operand '${name.text}'`, {
      fix:
        nearestMatch(
          name.text,
          operands.map((each) => each.name),
        ).fix ?? `a field needs its width, as in ${name.text}:4`,
    });
  }
  const [bits, written] = [integerOf(width, 1, limit), valueOf(name)];
  const value = bigintOf(written);
  if (value < 0n || value > ones(bits))
    fail(written.span, `${value} does not fit in the ${bits} bits of '${name.text}'`);
  return { bits, value, span };
}

function widthOf(operand: Operand): number {
  if (operand.kind === "immediate") return operand.immediate.bits;
  return bitLength(BigInt(Math.max(1, ...operand.class.registers.map(({ number }) => number))));
}

/** Every value of the operand must have an encoding of its own. */
function checkCoverage(operand: Operand, placed: bigint, span: Span, owner: Named): void {
  const notes = [{ span: operand.span, text: `an operand of '${owner.name}'` }];
  if (operand.partOf !== undefined) {
    const { name, index, composite } = operand.partOf;
    const absent = composite.fields.find(({ from }) => ((placed >> BigInt(from)) & 1n) === 0n);
    if (index === 0 && absent) fail(span, `the encoding leaves out ${name}.${absent.name}`, { notes });
    return;
  }
  if (operand.kind === "register") {
    const clash = clashOf(operand, Number(BigInt.asUintN(31, placed)));
    if (clash === undefined) return;
    const message =
      placed === 0n
        ? `the encoding leaves out the operand '${operand.name}'`
        : `the bits of '${operand.name}' in this encoding cannot tell ${clash}`;
    fail(span, message, { notes });
  }
  const missing = ones(operand.immediate.bits) & -BigInt(operand.immediate.align) & ~placed;
  if (missing === 0n || (placed === 0n && isFixed(operand))) return;
  fail(
    span,
    `the encoding leaves out ${placed === 0n ? `the operand '${operand.name}'` : showBits(operand.name, missing)}`,
    { notes },
  );
}

function clashOf(operand: RegisterOperand, mask: number): string | undefined {
  for (const unit of ["present", "absent"]) {
    const seen = new Map<number, string>();
    for (const { name, number, optionalUnit = unit } of operand.class.registers) {
      if (optionalUnit !== unit) continue;
      if (seen.has(number & mask)) return `${name} from ${seen.get(number & mask)}`;
      seen.set(number & mask, name);
    }
  }
  return undefined;
}

/** The highest run of bits in `mask`, as in `imm[11:5]`. */
function showBits(name: string, mask: bigint): string {
  const high = bitLength(mask) - 1;
  const low = bitLength(~mask & ones(high));
  return `${name}[${high}${low === high ? "" : `:${low}`}]`;
}

function ones(bits: number): bigint {
  return (1n << BigInt(bits)) - 1n;
}
