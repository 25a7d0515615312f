/**
 * Composite operands, such as addressing modes. One stands in an instruction as its parts, which are ordinary
 * operands named `operand.part`; only syntax and encodings treat it as a whole.
 */
import { fail, nearestMatch } from "../../backend/diagnostics.ts";
import { HEAD_BYTES } from "../../backend/target/machine-code.ts";
import { parseExpression } from "../language/parser.ts";
import { type Binding, termOf, typeExpression } from "../language/typer.ts";
import { bigintOf, identifierOf, integerOf } from "../read/scalars.ts";
import type { EntryOf } from "../read/spec.ts";
import { entriesOf, spanOf, type Text } from "../read/values.ts";
import type { Context } from "./context.ts";
import type { Encoded } from "./decoding.ts";
import { readFormEncoding } from "./encoding.ts";
import { requireFit } from "./immediates.ts";
import type { Composite, CompositeForm, Named, Operand } from "./model.ts";
import { bindingsOf, readOperand, readSyntaxParts } from "./operands.ts";
import { mapAll, type Table } from "./table.ts";

type Keys = EntryOf<"composites">;

export function compositeTable(context: Context): Table<Keys, Composite> {
  return context.table("composites", "composite", (keys, { name }): Composite => {
    if (context.classes.has(name.text) || context.immediates.has(name.text))
      fail(name.span, `'${name.text}' is also the name of a class or a kind of immediate`);
    const parts = mapAll(entriesOf(keys.parts), ([part, kind]) => {
      const operand = readOperand(part, kind, false, context);
      if (operand.kind === "register" && operand.access !== "in") fail(kind.span, "a part can only be read");
      return operand;
    });
    if (parts.length === 0) fail(spanOf(keys.parts), "a composite needs a part");
    const widths = mapAll(entriesOf(keys.fields), ([, bits]) => integerOf(bits, 1, 8 * HEAD_BYTES));
    const headBits = widths.reduce((sum, bits) => sum + bits, 0);
    if (keys.fields && headBits > 8 * HEAD_BYTES)
      fail(spanOf(keys.fields), `the fields may have at most ${8 * HEAD_BYTES} bits in all`);
    let from = headBits;
    const fields = entriesOf(keys.fields).map(([field], index) => ({
      name: identifierOf(field),
      from: (from -= widths[index]),
      bits: widths[index],
    }));
    const forms = mapAll(keys.forms, (form) => readForm(form, name, parts, headBits, context));
    for (const key of ["syntax", "encoding"] as const)
      if (!forms.some((form) => form[key])) fail(name.span, `no form of '${name.text}' has a '${key}'`);
    const source = parseExpression(keys.value);
    const scope = context.scopeOf(keys.value);
    return {
      name: identifierOf(name),
      span: name.span,
      parts,
      fields,
      forms,
      bytes: Math.max(...forms.map(({ encoding }) => (encoding ? encoding.bytes - HEAD_BYTES : 0))),
      value: typeExpression(source, scope.with(bindingsOf(parts, context))),
      bind(own) {
        const outer = scope.with(bindingsOf(own, context));
        const renamed = parts.map(({ name: part, span }, index): [string, Binding] => [
          part,
          { kind: "value", term: termOf({ kind: "name", name: own[index].name, span }, outer) },
        ]);
        return { kind: "value", term: termOf(source, scope.with(renamed)) };
      },
    };
  });
}

/** The operands that stand for a composite one. */
export function partsFor(name: Text, composite: Composite): Operand[] {
  return composite.parts.map((part, index) => ({
    ...part,
    name: `${identifierOf(name)}.${part.name}`,
    span: name.span,
    partOf: { name: name.text, composite, index },
  }));
}

/** Each form that has an encoding, under its composite's name. */
export function encodedForms(composites: readonly Composite[]): (CompositeForm & Named & Encoded)[] {
  return composites.flatMap(({ name, forms }) =>
    forms.flatMap((form) => (form.encoding ? { ...form, name, encoding: form.encoding } : [])),
  );
}

function readForm(
  keys: Keys["forms"][number],
  owner: Text,
  parts: readonly Operand[],
  headBits: number,
  context: Context,
): CompositeForm {
  const names = parts.map(({ name }) => name);
  const operands = [...parts];
  mapAll(entriesOf(keys.with), ([name, text]) => {
    const index = names.indexOf(name.text);
    if (index < 0) fail(name.span, `unknown part '${name.text}'`, nearestMatch(name.text, names));
    operands[index] = narrowed(parts[index], name, text, context);
  });
  const span = spanOf(keys);
  if (!keys.syntax && !keys.encoding) fail(span, "a form needs a 'syntax', an 'encoding' or both");
  return {
    span,
    operands,
    syntax: keys.syntax && readSyntaxParts(keys.syntax, "", operands),
    encoding: keys.encoding && readFormEncoding(keys.encoding, owner, operands, headBits, context.bigEndian),
  };
}

/** A part as one form takes it: one register, one number, or a class or kind of its own. */
function narrowed(part: Operand, name: Text, text: Text, context: Context): Operand {
  if (context.classes.has(text.text) || context.immediates.has(text.text)) {
    const own = readOperand(name, text, true, context);
    if (own.kind !== part.kind)
      fail(text.span, `'${part.name}' is ${part.kind === "register" ? "a register" : "an immediate"}`);
    return own;
  }
  if (part.kind === "register") {
    const register = context.registers.get(text);
    if (!part.class.registers.includes(register))
      fail(text.span, `${text.text} is not in ${part.class.name}`);
    return { ...part, class: { ...part.class, name: `only ${register.name}`, registers: [register] } };
  }
  const { immediate } = part;
  const value = immediate.names.get(text.text) ?? requireFit(bigintOf(text), immediate, text.span);
  const only = { name: `only ${value}`.replace("-", "minus "), min: value, max: value, numbers: true };
  return { ...part, immediate: { ...immediate, ...only, names: new Map(), operators: [], relocations: [] } };
}
