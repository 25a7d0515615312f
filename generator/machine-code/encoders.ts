/** Code that puts operands into an encoding's fields, and code that takes them out again. */
import type { Encoding, Field, Operand } from "../model/model.ts";
import { byteOffsetOf } from "../model/encoding.ts";
import { hex, wordsOf } from "./catalogue.ts";

/** Operands of more bits than this go through `bigint`. */
const NARROW_BITS = 32;

/** Cuts fields where they cross from one word of 32 bits into the next. */
function piecesOf({ fields }: Encoding): Field[] {
  const cut = (field: Field): Field[] => {
    const room = 32 - (field.at % 32);
    if (field.bits <= room) return [field];
    return [
      { ...field, bits: room },
      ...cut({ ...field, at: field.at + room, from: field.from + room, bits: field.bits - room }),
    ];
  };
  return fields.flatMap(cut);
}

/** The keys of a `Form` that say how it is encoded, but for `encode`. */
export function layoutCode(encoding: Encoding, operands: readonly Operand[], bigEndian: boolean): string {
  const { bytes, value, optional } = encoding;
  const offsets = operands.map((operand, position) =>
    operand.kind === "immediate" && !operand.partOf && operand.immediate.relocations.length > 0
      ? byteOffsetOf(encoding, position, bigEndian)
      : undefined,
  );
  return [
    `bytes: ${bytes}, fixed: ${wordsOf(value, bytes)}`,
    ...(optional
      ? [
          `optionalAt: ${optional.at}, optionalBytes: ${optional.bytes}${optional.kept ? ", keepsOptional: true" : ""}`,
        ]
      : []),
    ...(offsets.some((offset) => offset !== undefined)
      ? [`offsets: [${offsets.map((offset) => offset ?? 0).join(", ")}]`]
      : []),
  ].join(", ");
}

function shifted(code: string, operator: string, by: number, suffix = ""): string {
  return by === 0 ? code : `(${code} ${operator} ${by}${suffix})`;
}

function maskOf(bits: number): string {
  return hex(2 ** bits - 1);
}

/** The body of a function of `instruction` and `words`. */
export function encoderBody(encoding: Encoding, operands: readonly Operand[]): string[] {
  const lines = piecesOf(encoding).map(({ operand: position, at, from, bits }) => {
    const operand = operands[position];
    const isHead = operand.partOf !== undefined;
    const bias = operand.kind === "immediate" ? operand.immediate.bias : 0;
    const value =
      operand.kind === "register" && !isHead
        ? `NUMBERS[values[${position}]]`
        : shifted(`values[${position}]`, "-", bias);
    const field =
      from + bits <= NARROW_BITS &&
      (isHead || operand.kind === "register" || operand.immediate.bits <= NARROW_BITS)
        ? `(${shifted(value, ">>", from)} & ${maskOf(bits)})`
        : `Number(${shifted(operand.kind === "register" ? `BigInt(${value})` : `exactValue(instruction, ${position})`, ">>", from, "n")} & ${maskOf(bits)}n)`;
    return `words[${at >> 5}] |= ${field}${at % 32 === 0 ? "" : ` << ${at % 32}`};`;
  });
  return ["const { values } = instruction;", ...lines];
}

/** The body of a function of `words` and `into`. `tableOf` names a table from a register's field to its id. */
export function readerBody(
  encoding: Encoding,
  operands: readonly Operand[],
  tableOf: (position: number, mask: number) => string,
): string[] {
  const pieces = piecesOf(encoding);
  return operands.flatMap((operand, position) => {
    if (operand.partOf?.index) return [];
    const own = pieces.filter((piece) => piece.operand === position);
    const bitsAt = ({ at, bits }: Field): string =>
      `(${shifted(`words[${at >> 5}]`, ">>>", at % 32)} & ${maskOf(bits)})`;
    const joined = own.map((piece) => shifted(bitsAt(piece), "<<", piece.from)).join(" | ") || "0";
    if (operand.partOf) return `into.values[${position}] = ${joined};`;
    if (own.length === 0 && operand.kind === "immediate")
      return `into.values[${position}] = ${operand.immediate.min};`;
    const width = Math.max(
      operand.kind === "immediate" ? operand.immediate.bits : 1,
      ...own.map(({ from, bits }) => from + bits),
    );
    const signed = operand.kind === "immediate" && operand.immediate.signed;
    if (width > NARROW_BITS && operand.kind === "immediate") {
      const whole = own
        .map((piece) => shifted(`BigInt(${bitsAt(piece)} >>> 0)`, "<<", piece.from, "n"))
        .join(" | ");
      return `setExact(into, ${position}, ${signed ? `BigInt.asIntN(${width}, ${whole})` : whole});`;
    }
    if (operand.kind === "register") {
      const mask = own.reduce((all, { from, bits }) => all | ((2 ** bits - 1) << from), 0);
      return `into.values[${position}] = ${tableOf(position, mask)}[${joined}] ?? -1;`;
    }
    const { extendsTo, bias } = operand.immediate;
    const plus = (code: string): string => (bias === 0 ? code : `(${code}) + ${bias}`);
    const extended = `((${joined}) << ${32 - width}) >> ${32 - width}`;
    if (signed)
      return `into.values[${position}] = ${plus(extendsTo ? `(${extended}) & ${maskOf(extendsTo)}` : extended)};`;
    return `into.values[${position}] = ${plus(width === 32 ? `(${joined}) >>> 0` : joined)};`;
  });
}
