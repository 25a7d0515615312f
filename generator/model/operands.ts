/** The operands of an instruction, and how assembly writes them. */
import { fail, nearestMatch } from "../../backend/diagnostics.ts";
import { MAX_OPERANDS } from "../../backend/object/streamer.ts";
import { typeName } from "../../backend/target/types.ts";
import type { Binding } from "../language/typer.ts";
import { identifierOf } from "../read/scalars.ts";
import { entriesOf, type Located, type Text } from "../read/values.ts";
import type { Context } from "./context.ts";
import type { Access, Operand } from "./model.ts";
import { wholeClass } from "./registers.ts";
import { mapAll, together } from "./table.ts";

export function isWritten(operand: Operand): boolean {
  return operand.kind === "register" && operand.access !== "in";
}

export function isRead(operand: Operand): boolean {
  return operand.kind === "immediate" || operand.access === "in" || operand.access === "inout";
}

/** In the order that they are declared. `subsets` allows classes that are `within` others. */
export function readOperands(
  declared: Located<Record<string, string>> | undefined,
  subsets: boolean,
  context: Context,
): Operand[] {
  return mapAll(entriesOf(declared), ([name, kind], index) => {
    if (index === MAX_OPERANDS) fail(name.span, `an instruction may have at most ${MAX_OPERANDS} operands`);
    return readOperand(name, kind, subsets, context);
  });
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
      ? { kind: "variable", access: "in", type: operand.immediate.relative ? word : undefined }
      : { kind: "variable", access: operand.access === "temp" ? "out" : operand.access, type: operand.type },
  ]);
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
  const names = operands.map(({ name }) => name);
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
  together(
    () => {
      const [first] = parts;
      if (
        typeof first === "string" &&
        /^[A-Za-z_][\w.]*/.test(first) &&
        (parts.length === 1 || first.includes(" "))
      )
        return;
      fail(syntax.span, "the syntax must start with the mnemonic, and a space before any operand");
    },
    () =>
      mapAll(
        names,
        (name, index) =>
          parts.includes(index) || fail(syntax.span, `the syntax leaves out the operand '${name}'`),
      ),
  );
  return parts;
}

export function mnemonicOf(syntax: readonly (string | number)[]): string {
  return String(syntax[0]).split(" ")[0];
}
