/** Encodings: which bits of an instruction are fixed, and which hold its operands. */
import { fail, nearestMatch, type Span } from "../../backend/diagnostics.ts";
import { bitLength } from "../../backend/target/fold.ts";
import { bigintOf, integerOf } from "../read/scalars.ts";
import type { Text } from "../read/values.ts";
import type { Encoding, Field, Named, Operand, RegisterOperand } from "./model.ts";
import { mapAll } from "./table.ts";

export const MAX_INSTRUCTION_BYTES = 16;

const ITEM = /^([A-Za-z_][\w.]*)(?::(.+)|\[([^:]+)(?::(.+))?\])?$/d;

/** `bits` bits that hold `value`, or else part of an operand. */
type Item = { readonly bits: number; readonly span: Span } & (
  { readonly value: bigint } | { readonly operand: number; readonly from: number }
);

/** The names that an encoding mentions. */
export function namesIn(encoding: Text | undefined): string[] {
  return encoding?.text.match(/(?<!\S)[A-Za-z_][\w.]*/g) ?? [];
}

/** `valueOf` gives the value that the instruction or its format has for a field. */
export function readEncoding(
  text: Text,
  owner: Named,
  operands: readonly Operand[],
  valueOf: (field: Text) => Text,
): Encoding {
  const items = mapAll(text.pieces(/(?:[^\s[]|\[[^\]]*\]?)+/g), (item) => readItem(item, operands, valueOf));
  let at = items.reduce((sum, { bits }) => sum + bits, 0);
  if (at === 0 || at % 8 !== 0 || at > 8 * MAX_INSTRUCTION_BYTES) {
    fail(
      text.span,
      `this encoding has ${at} bits, but it must fill from 1 to ${MAX_INSTRUCTION_BYTES} whole bytes`,
    );
  }
  const encoding = { bytes: at / 8, mask: 0n, value: 0n, fields: [] as Field[] };
  const placed = operands.map(() => 0n);
  for (const item of items) {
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
  mapAll(operands, (operand, index) => checkCoverage(operand, placed[index], text.span, owner));
  return encoding;
}

// item = bits | field ":" width | operand [":" width | "[" high [":" low] "]"]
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
  if (missing === 0n) return;
  fail(
    span,
    `the encoding leaves out ${placed === 0n ? `the operand '${operand.name}'` : showBits(operand.name, missing)}`,
    { notes },
  );
}

function clashOf(operand: RegisterOperand, mask: number): string | undefined {
  const seen = new Map<number, string>();
  for (const { name, number } of operand.class.registers) {
    if (seen.has(number & mask)) return `${name} from ${seen.get(number & mask)}`;
    seen.set(number & mask, name);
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
