/** Instructions and pseudo-instructions, each with the keys of its formats. */
import { fail, nearestMatch, type Diagnostics, type Span } from "../../backend/diagnostics.ts";
import type { Effect } from "../language/tree.ts";
import { choiceOf, flagOf, identifierOf, integerOf, nameOf, wordOf } from "../read/scalars.ts";
import type { Entry, EntryOf } from "../read/spec.ts";
import { entriesOf, overlay, type Mapping, type Text } from "../read/values.ts";
import { effectsByCase } from "./cases.ts";
import type { Context } from "./context.ts";
import { MAX_INSTRUCTION_BYTES, namesIn, readEncoding } from "./encoding.ts";
import { allOf, isSatisfiable } from "./features.ts";
import { fromStart } from "./immediates.ts";
import type { Condition, Encoding, Instruction, Model, Operand, Register, Step } from "./model.ts";
import {
  bindingsWithComposites,
  isRead,
  isWritten,
  mnemonicOf,
  readOperands,
  readSyntax,
} from "./operands.ts";
import { readExpansion } from "./steps.ts";
import { attemptEntry, mapAll, together, type Table } from "./table.ts";
import { F32 } from "../../backend/target/types.ts";

export type Description = EntryOf<"instructions">;

// prettier-ignore
const KEYS = [
  "format", "mnemonic", "operands", "syntax", "encoding", "does", "expand", "far", "means", "atomic", "itinerary",
  "cases", "delaySlot", "spoils", "properties", "cost", "requires", "unless", "when", "examples",
];
const MAX_EXPANSION_BYTES = 4096;

export function formatTable(context: Context): Table<Description, Description> {
  return context.table("formats", "format", (own, { name }) => {
    nameOf(name);
    return withFormat(own, context);
  });
}

export function withFormat(own: Description, { formats }: Context): Description {
  return own.format ? overlay(formats.get(own.format), own) : own;
}

export function instructionTable(context: Context): Table<Description, Instruction> {
  return context.table("instructions", "instruction", (own, entry): Instruction => {
    const name = identifierOf(entry.name);
    const { span } = entry.name;
    const keys = withFormat(own, context);
    if (keys.means)
      fail(span, `'${name}' has 'means', which is for short forms`, { fix: "a meaning goes under 'does'" });
    const declared = readOperands(keys.operands, false, context);
    const operands = [...declared.filter(isWritten), ...declared.filter((operand) => !isWritten(operand))];
    const [condition, syntax, encoding, expansion, effects, atomic, cost] = together(
      () => readCondition(keys, entry, context),
      () => syntaxOf(keys, entry.name, operands),
      () => encodingOf(keys, own, entry.name, operands, context),
      () => (keys.expand && !own.encoding ? readExpansion(keys.expand, operands, context) : undefined),
      () => keys.does && readMeaning(keys.does, keys.cases, operands, context),
      () => keys.atomic && choiceOf(keys.atomic, ["relaxed", "acquire", "release", "sequential"]),
      () => keys.cost && integerOf(keys.cost, 0, 10_000),
    );
    const narrow =
      encoding && operands.find((each) => each.kind === "register" && each.class.widens && each.type === F32);
    if (narrow) {
      fail(narrow.span, `'${narrow.name}' is in a class that holds only doubles`, {
        fix: "describe the instruction on f64, and let a pseudo-instruction on f32 expand to it",
      });
    }
    const parts = expansion?.map((step) => step.instruction) ?? [];
    const bytes = encoding
      ? mostBytes(encoding, operands, span)
      : parts.reduce((sum, part) => sum + part.bytes, 0);
    if (bytes > MAX_EXPANSION_BYTES)
      fail(span, `'${name}' expands to more than ${MAX_EXPANSION_BYTES} bytes`);
    return {
      name,
      span,
      id: -1,
      mnemonic: syntax ? mnemonicOf(syntax) : name,
      condition: allOf(condition, ...parts.map((part) => part.condition)),
      operands: encoding ? fromStart(operands, bytes) : operands,
      inputs: declared.filter(isRead).map((operand) => operands.indexOf(operand)),
      syntax,
      encoding,
      expansion,
      far: undefined,
      bytes,
      effects,
      does: keys.does?.text.trim(),
      atomic,
      delayed: isDelayed(keys, effects, expansion),
      clobbers: [...context.registers.list(keys.spoils), ...clobbersOf(expansion ?? [], effects, context)],
      itinerary: keys.itinerary?.text,
      declared: entriesOf(keys.properties),
      cost: cost ?? (encoding ? 1 : parts.reduce((sum, part) => sum + part.cost, 0)),
    };
  });
}

/** A pseudo-instruction has a slot if its last step has. */
function isDelayed(
  { delaySlot }: Description,
  effects: readonly Effect[] | undefined,
  expansion: readonly Step[] | undefined,
): boolean {
  if (expansion !== undefined) return expansion[expansion.length - 1].instruction.delayed;
  if (delaySlot && flagOf(delaySlot) && effects?.every(({ kind }) => kind !== "jump"))
    fail(delaySlot.span, "only an instruction that may jump can have a delay slot");
  return flagOf(delaySlot);
}

/** A slot must be as long as any instruction, so that `next` is known without looking at it. */
export function checkDelaySlots(
  { instructions, shortForms, assembly }: Model,
  diagnostics: Diagnostics,
): void {
  const branch = instructions.find(({ delayed, encoding }) => delayed && encoding);
  if (branch === undefined) return;
  const odd = [...instructions, ...shortForms].find(
    ({ encoding }) => encoding && encoding.bytes !== branch.bytes,
  );
  if (odd !== undefined || branch.bytes % 2 !== 0)
    diagnostics.error(
      (odd ?? branch).span,
      "with delay slots, all instructions must have the same even size",
    );
  if (assembly.nop.length === 0) {
    diagnostics.error(branch.span, "a delay slot needs a no-op to put in it", {
      fix: "give one as 'nop' under 'assembly'",
    });
  }
}

export function mostBytes(encoding: Encoding, operands: readonly Operand[], span: Span): number {
  const added = operands.flatMap(({ partOf }) => (partOf?.index === 0 ? partOf.composite.bytes : []));
  const bytes = added.reduce((sum, each) => sum + each, encoding.bytes);
  if (bytes > MAX_INSTRUCTION_BYTES)
    fail(span, `this may take ${bytes} bytes, but the most is ${MAX_INSTRUCTION_BYTES}`);
  const isRelative = operands.some((operand) => operand.kind === "immediate" && operand.immediate.relative);
  if (isRelative && (added.length > 0 || encoding.optional))
    fail(span, "an instruction with a relative operand can have neither composites nor an optional unit");
  return bytes;
}

/** Far forms are read last, because a branch and its opposite use each other. */
export function addFarForms(instructions: readonly Instruction[], context: Context): void {
  const byName = new Map(instructions.map((instruction) => [instruction.name, instruction]));
  for (const entry of context.spec.named.instructions) {
    const instruction = byName.get(entry.name.text);
    if (instruction === undefined) continue;
    attemptEntry(entry, context.diagnostics, (own) => {
      const { far } = withFormat(own, context);
      if (far === undefined) return;
      const reaches = instruction.operands.some(
        (operand) => operand.kind === "immediate" && operand.immediate.relative,
      );
      if (!reaches || !instruction.encoding)
        fail(far.span, "'far' is for real instructions that have a relative operand");
      Object.assign(instruction, { far: readExpansion(far, instruction.operands, context, true) });
    });
  }
}

export function readCondition(keys: Description, entry: Entry<unknown>, context: Context): Condition {
  const condition = context.conditionOf(entry, keys);
  if (!isSatisfiable(condition))
    fail(entry.name.span, `'${entry.name.text}' requires a feature that its 'unless' rules out`);
  return condition;
}

export function syntaxOf(
  keys: Description,
  name: Text,
  operands: readonly Operand[],
): (string | number)[] | undefined {
  if (keys.syntax) return readSyntax(keys.syntax, wordOf(keys.mnemonic ?? name), operands);
  if (keys.expand) return undefined;
  fail(name.span, `'${name.text}' needs a 'syntax'`);
}

/** Undefined for a pseudo-instruction. Also checks that the entry's `own` other keys are fields. */
export function encodingOf(
  keys: Description,
  own: Description,
  name: Text,
  operands: readonly Operand[],
  { bigEndian, addressUnit }: Context,
): Encoding | undefined {
  const { encoding, expand } = keys;
  const fields = namesIn(encoding).filter((field) => !operands.some((operand) => operand.name === field));
  mapAll(entriesOf(own), ([{ text, span }]) => {
    if (KEYS.includes(text) || fields.includes(text)) return;
    fail(
      span,
      `'${text}' is neither a key of instructions nor a field of this encoding`,
      nearestMatch(text, [...fields, ...KEYS]),
    );
  });
  if (own.encoding && own.expand) fail(name.span, `'${name.text}' has both an 'encoding' and an 'expand'`);
  if (expand && !own.encoding) return undefined;
  if (!encoding)
    fail(name.span, `'${name.text}' needs an 'encoding', or an 'expand' if it is a pseudo-instruction`);
  const read = readEncoding(encoding, { name: name.text, span: name.span }, operands, bigEndian, (field) => {
    if (KEYS.includes(field.text))
      fail(field.span, `'${field.text}' is a key of instructions, so it cannot name a field`);
    return (
      ((keys as Mapping)[field.text] as Text | undefined) ??
      fail(name.span, `'${name.text}' gives no value for the field '${field.text}'`, {
        notes: [{ span: field.span, text: "the field is here" }],
      })
    );
  });
  if (read.bytes % addressUnit !== 0)
    fail(encoding.span, `this encoding has ${8 * read.bytes} bits, but an address names ${8 * addressUnit}`);
  return read;
}

function readMeaning(
  does: Text,
  cases: Description["cases"],
  operands: readonly Operand[],
  context: Context,
): Effect[] {
  const effects = effectsByCase(
    does,
    cases,
    context.scopeOf(does).with(bindingsWithComposites(operands, context)),
  );
  mapAll(operands, (operand) => {
    if (operand.kind === "immediate" || operand.access === "in" || operand.access === "temp") return;
    if (
      effects.some(
        (effect) =>
          effect.kind === "write" && effect.target.kind === "variable" && effect.target.name === operand.name,
      )
    )
      return;
    fail(does.span, `this meaning never writes the output '${operand.name}'`);
  });
  return effects;
}

function clobbersOf(
  steps: readonly Step[],
  effects: readonly Effect[] | undefined,
  { registers }: Context,
): Register[] {
  const writtenBy = (meaning: readonly Effect[] = []): Register[] =>
    meaning.flatMap(
      (effect) =>
        (effect.kind === "write" &&
          effect.target.kind === "register" &&
          registers.byName.get(effect.target.name)) ||
        [],
    );
  const named = writtenBy(effects);
  const written = steps.flatMap(({ instruction, arguments: passed }) => [
    ...instruction.clobbers,
    ...writtenBy(instruction.effects),
    ...passed.flatMap((argument, index) =>
      argument.kind === "register" && isWritten(instruction.operands[index]) ? [argument.register] : [],
    ),
  ]);
  return [...new Set(written)].filter(
    (register) => register.constant === undefined && !named.includes(register),
  );
}
