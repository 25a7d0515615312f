/** The operands of an instruction, and how assembly writes them. */
import { fail, nearestMatch } from "../../backend/diagnostics.ts";
import { MAX_OPERANDS } from "../../backend/object/streamer.ts";
import { typeName } from "../../backend/target/types.ts";
import type { Binding } from "../language/typer.ts";
import { identifierOf } from "../read/scalars.ts";
import { entriesOf, type Located, type Text } from "../read/values.ts";
import { partsFor } from "./composites.ts";
import type { Context } from "./context.ts";
import type { Access, Operand } from "./model.ts";
import { wholeClass } from "./registers.ts";
import { mapAll } from "./table.ts";

export function isWritten(operand: Operand): boolean {
  return operand.kind === "register" && operand.access !== "in";
}

export function isRead(operand: Operand): boolean {
  return operand.kind === "immediate" || operand.access === "in" || operand.access === "inout";
}

/** Whether it can have only one value, so that syntax and encoding may leave it out. */
export function isFixed(operand: Operand): boolean {
  return operand.kind === "register"
    ? operand.class.registers.length === 1
    : operand.immediate.min === operand.immediate.max;
}

/** In the order that they are declared. `subsets` allows classes that are `within` others. */
export function readOperands(
  declared: Located<Record<string, string>> | undefined,
  subsets: boolean,
  context: Context,
): Operand[] {
  let count = 0;
  return mapAll(entriesOf(declared), ([name, kind]) => {
    const operands = readWithParts(name, kind, subsets, context);
    if (count <= MAX_OPERANDS && (count += operands.length) > MAX_OPERANDS)
      fail(name.span, `an instruction may have at most ${MAX_OPERANDS} operands`);
    return operands;
  }).flat();
}

/** One operand, or the parts of a composite one. */
export function readWithParts(name: Text, kind: Text, subsets: boolean, context: Context): Operand[] {
  return context.composites.has(kind.text)
    ? partsFor(name, context.composites.get(kind))
    : [readOperand(name, kind, subsets, context)];
}

// operand = ["out" | "inout" | "temp"] ["early"] class [type] | immediate
export function readOperand(name: Text, declaration: Text, subsets: boolean, context: Context): Operand {
  const head = { name: identifierOf(name), span: name.span };
  const words = declaration.pieces(/\S+/g);
  const take = <T extends string>(...options: T[]): T | undefined =>
    words.length > 1 && options.includes(words[0].text as T) ? (words.shift()?.text as T) : undefined;
  const access: Access = take("in", "out", "inout", "temp") ?? "in";
  const early = take("early") !== undefined;
  const [kind, written, extra] = words;
  if (kind === undefined) fail(name.span, `'${name.text}' needs a class or a kind of immediate`);
  if (context.immediates.has(kind.text) && !context.classes.has(kind.text)) {
    if (access !== "in" || early || written)
      fail(declaration.span, `'${kind.text}' is an immediate, which stands alone`);
    return { ...head, kind: "immediate", immediate: context.immediates.get(kind) };
  }
  if (!context.classes.has(kind.text)) {
    const known = [
      ...context.classes.names(),
      ...context.immediates.names(),
      ...context.composites.names(),
      "out",
      "inout",
      "temp",
      "early",
    ];
    fail(kind.span, `unknown class or kind of immediate '${kind.text}'`, nearestMatch(kind.text, known));
  }
  if (extra) fail(extra.span, "expected nothing after the type");
  if (early && access === "in") fail(declaration.span, "only an output can be 'early'");
  const found = subsets ? context.classes.get(kind) : wholeClass(kind, context);
  const type = written ? context.typeOf(written) : found.types[0].type;
  if (!found.types.some((held) => held.type === type)) {
    fail(written.span, `${found.name} does not hold ${typeName(type)}`, {
      fix: `it holds ${found.types.map((held) => typeName(held.type)).join(", ")}`,
    });
  }
  return { ...head, kind: "register", class: found, type, access, early: early || access === "temp" };
}

/** What the operands are to an expression. An immediate is flexible, unless it names an address. */
export function bindingsOf(operands: readonly Operand[], { word }: Context): [string, Binding][] {
  return operands.map((operand) => [
    operand.name,
    operand.kind === "immediate"
      ? {
          kind: "variable",
          access: "in",
          type: operand.immediate.relative || operand.immediate.region ? word : undefined,
        }
      : { kind: "variable", access: operand.access === "temp" ? "out" : operand.access, type: operand.type },
  ]);
}

/** The same, and the value of each composite among them. */
export function bindingsWithComposites(operands: readonly Operand[], context: Context): [string, Binding][] {
  const wholes = operands.flatMap(({ partOf }, at): [string, Binding][] =>
    partOf?.index === 0
      ? [[partOf.name, partOf.composite.bind(operands.slice(at, at + partOf.composite.parts.length))]]
      : [],
  );
  return [...bindingsOf(operands, context), ...wholes];
}

/** The names in braces, other than `mnemonic`. */
export function placeholdersOf(syntax: Text): Text[] {
  const names = syntax.pieces(/(?<=\{)[^{}]*(?=\})/g);
  return names.filter(({ text }) => text !== "mnemonic");
}

/** Text and operand positions. The first part is text that starts with the mnemonic. */
export function readSyntax(
  syntax: Text,
  mnemonic: string,
  operands: readonly Operand[],
): (string | number)[] {
  const parts = readSyntaxParts(syntax, mnemonic, operands);
  const [first] = parts;
  if (
    typeof first === "string" &&
    /^[A-Za-z_][\w.]*/.test(first) &&
    (parts.length === 1 || first.includes(" "))
  )
    return parts;
  fail(syntax.span, "the syntax must start with the mnemonic, and a space before any operand");
}

/** A composite operand stands at the position of its first part. */
export function readSyntaxParts(
  syntax: Text,
  mnemonic: string,
  operands: readonly Operand[],
): (string | number)[] {
  const names = operands.map(({ name, partOf }) => partOf?.name ?? name);
  const parts: (string | number)[] = [];
  const pieces = mapAll(syntax.pieces(/\{[^{}]*\}|[^{}]+|[{}]/g), ({ text, span }) => {
    if (text === "{mnemonic}") return mnemonic;
    if (/^[{}]$|[^\s!-~]|["\\;]/.test(text)) fail(span, `assembly syntax cannot hold '${text}'`);
    if (text[0] !== "{") return text.replace(/\s+/g, " ");
    const name = text.slice(1, -1);
    if (!names.includes(name))
      fail(span, `unknown operand '${name}'`, nearestMatch(name, [...names, "mnemonic"]));
    return names.indexOf(name);
  });
  for (const piece of pieces) {
    if (typeof piece === "string" && typeof parts.at(-1) === "string") parts[parts.length - 1] += piece;
    else parts.push(piece);
  }
  mapAll(operands, (operand, index) => {
    if (parts.includes(index) || (operand.partOf ? operand.partOf.index > 0 : isFixed(operand))) return;
    fail(syntax.span, `the syntax leaves out the operand '${names[index]}'`);
  });
  return parts;
}

/** A syntax with each composite spelt out, in the first of its forms that `suits` the parts from `at` on. */
export function flatSyntax(
  {
    syntax = [],
    operands,
  }: { readonly syntax?: readonly (string | number)[]; readonly operands: readonly Operand[] },
  suits: (part: Operand, position: number) => boolean = (part) => !isFixed(part),
): (string | number)[] {
  return syntax.flatMap((at) => {
    const partOf = typeof at === "number" ? operands[at].partOf : undefined;
    if (typeof at === "string" || partOf === undefined) return at;
    const spelt = partOf.composite.forms.filter((form) => form.syntax);
    const form =
      spelt.find((each) => each.operands.every((part, index) => suits(part, at + index))) ?? spelt[0];
    return (form.syntax ?? []).map((piece) => (typeof piece === "number" ? at + piece : piece));
  });
}

export function mnemonicOf(syntax: readonly (string | number)[]): string {
  return String(syntax[0]).split(" ")[0];
}
