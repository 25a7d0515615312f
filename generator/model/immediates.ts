/** Kinds of immediate operand. */
import { fail, type Span } from "../../backend/diagnostics.ts";
import { bitsOf, type Type } from "../../backend/target/types.ts";
import {
  bigintOf,
  choiceOf,
  flagOf,
  identifierOf,
  integerOf,
  powerOfTwoOf,
  wordOf,
} from "../read/scalars.ts";
import type { EntryOf } from "../read/spec.ts";
import { entriesOf, type Text } from "../read/values.ts";
import type { Context } from "./context.ts";
import type { Immediate, Operand } from "./model.ts";
import { mapAll, type Table } from "./table.ts";

export function immediateTable(context: Context): Table<EntryOf<"operands">, Immediate> {
  const operators = context.table("relocations", "relocation", ({ operator }) => {
    if (operator === undefined || /^(%[A-Za-z_]\w+|(@\w+)+)$/.test(operator.text))
      return operator?.text ?? "";
    fail(
      operator.span,
      "an operator is '%' and a name of two or more letters, such as %hi, or '@' and a name",
    );
  });
  operators.all();
  return context.table("operands", "kind of operand", (value, { name }) => {
    if (context.classes.has(name.text)) fail(name.span, `'${name.text}' is also the name of a class`);
    const bits = integerOf(value.bits, 1, 64);
    const [signed, relative] = [flagOf(value.signed), flagOf(value.relative)];
    const align = value.align ? powerOfTwoOf(value.align) : 1;
    const least = signed ? -(1n << BigInt(bits - 1)) : 0n;
    const widest: Immediate = {
      ...anyWord(context.word, name.span),
      name: identifierOf(name),
      bits,
      signed,
      min: least,
      max: least + (1n << BigInt(bits)) - BigInt(align),
      align,
      relative,
      region: flagOf(value.region),
      fromNext: choiceOf(value.from, ["start", "next"]) === "next",
      wraps: flagOf(value.wraps),
    };
    if (value.from && !relative) fail(value.from.span, "'from' is for a kind that is 'relative'");
    const within = (text: Text, kind: Immediate): bigint => requireFit(bigintOf(text), kind, text.span);
    const range = {
      ...widest,
      min: value.min ? within(value.min, widest) : widest.min,
      max: value.max ? within(value.max, widest) : widest.max,
      nonzero: flagOf(value.nonzero),
    };
    if (range.min > range.max) fail(name.span, `'${name.text}' allows no value`);
    const names = new Map(
      mapAll(entriesOf(value.names), ([word, number]) => {
        const isUnwritten = word.text === "" && number.text === value.default?.text;
        return [isUnwritten ? "" : wordOf(word), within(number, range)] as const;
      }),
    );
    const taken = operators.getAll(value.relocations);
    value.relocations?.forEach(({ span }, index) => {
      if (taken.indexOf(taken[index]) < index)
        fail(span, `this is the second relocation here for ${taken[index] || "a bare symbol"}`);
    });
    const kind: Immediate = {
      ...range,
      names,
      numbers: names.size === 0 || flagOf(value.numbers),
      extendsTo: value.extendsTo && integerOf(value.extendsTo, bits, 31),
      operators: relative && !taken.includes("") ? [...taken, ""] : taken,
      relocations: value.relocations?.map(({ text }) => text) ?? [],
    };
    return {
      ...kind,
      default: value.default && (names.get(value.default.text) ?? within(value.default, kind)),
    };
  });
}

/** The kind of an alias's `constant` operand: any word, signed or not. */
export function anyWord(word: Type, span: Span): Immediate {
  const bits = BigInt(bitsOf(word));
  return {
    name: "constant",
    span,
    id: -1,
    bits: bitsOf(word),
    signed: true,
    min: -(1n << (bits - 1n)),
    max: (1n << bits) - 1n,
    align: 1,
    nonzero: false,
    relative: false,
    fromNext: false,
    region: false,
    bias: 0,
    wraps: false,
    names: new Map(),
    numbers: true,
    extendsTo: undefined,
    default: undefined,
    operators: [],
    relocations: [],
  };
}

/** The operands of an instruction of so many bytes, with every distance counted from its start. */
export function fromStart(operands: readonly Operand[], bytes: number): Operand[] {
  return operands.map((operand) => {
    if (operand.kind !== "immediate" || !operand.immediate.fromNext) return operand;
    const { min, max } = operand.immediate;
    const shifted = { min: min + BigInt(bytes), max: max + BigInt(bytes), bias: bytes };
    return { ...operand, immediate: { ...operand.immediate, ...shifted } };
  });
}

export function fitsImmediate(value: bigint, kind: Immediate): boolean {
  const { min, max, align, nonzero, names, numbers, extendsTo } = kind;
  if (extendsTo !== undefined) {
    return (
      value === BigInt.asUintN(extendsTo, value) &&
      fitsImmediate(BigInt.asIntN(extendsTo, value), { ...kind, extendsTo: undefined })
    );
  }
  if (!numbers) return [...names.values()].includes(value);
  return value >= min && value <= max && value % BigInt(align) === 0n && !(nonzero && value === 0n);
}

/** The values of a kind, as in "expected a multiple of 4 from 0 to 124". */
export function describeImmediate({
  min,
  max,
  align,
  nonzero,
  names,
  numbers,
  extendsTo,
}: Immediate): string {
  if (!numbers) return `one of ${[...names.keys()].filter(Boolean).join(", ")}`;
  const what = `a ${nonzero ? "nonzero " : ""}${align > 1 ? `multiple of ${align}` : "number"}`;
  if (extendsTo === undefined || min >= 0n) return `${what} from ${min} to ${max}`;
  return `${what} from ${nonzero ? align : 0} to ${max} or from ${BigInt.asUintN(extendsTo, min)} to ${BigInt.asUintN(extendsTo, -BigInt(align))}`;
}

export function requireFit(value: bigint, kind: Immediate, span: Span): bigint {
  if (fitsImmediate(value, kind)) return value;
  fail(span, `${value} does not fit ${kind.name}, which takes ${describeImmediate(kind)}`);
}
