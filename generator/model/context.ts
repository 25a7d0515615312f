/** What the parts of a model are built from: the spec, and a table for each kind of name. */
import { fail, type Diagnostics } from "../../backend/diagnostics.ts";
import { I16, integerType, parseType, type Type } from "../../backend/target/types.ts";
import { BUILTINS, SPECIAL_FORMS } from "../language/builtins.ts";
import { parseExpression } from "../language/parser.ts";
import { Scope, type Binding } from "../language/typer.ts";
import { constantsOf, identifierOf, integerOf } from "../read/scalars.ts";
import type { Entry, EntryOf, NamedSection, Spec } from "../read/spec.ts";
import type { Text } from "../read/values.ts";
import { compositeTable } from "./composites.ts";
import { featureTable } from "./features.ts";
import { immediateTable } from "./immediates.ts";
import { formatTable, instructionTable } from "./instructions.ts";
import type { Condition } from "./model.ts";
import { modeTable } from "./modes.ts";
import { classTable, RegisterFile } from "./registers.ts";
import { attemptEntry, Table, together, type Builder } from "./table.ts";

type Conditional = { readonly requires?: readonly Text[]; readonly unless?: readonly Text[] };

export class Context {
  readonly features: ReturnType<typeof featureTable>;
  readonly addressUnit: number;
  readonly registers: RegisterFile;
  readonly classes: ReturnType<typeof classTable>;
  readonly immediates: ReturnType<typeof immediateTable>;
  readonly composites: ReturnType<typeof compositeTable>;
  readonly formats: ReturnType<typeof formatTable>;
  readonly instructions: ReturnType<typeof instructionTable>;
  readonly modes: ReturnType<typeof modeTable>;
  private readonly globals: Scope;

  constructor(
    readonly spec: Spec,
    readonly word: Type,
    readonly bigEndian: boolean,
    readonly diagnostics: Diagnostics,
  ) {
    const unit =
      spec.addressUnit &&
      attemptEntry(spec.addressUnit, diagnostics, (text) => {
        const bytes = integerOf(text, 1, 8);
        return bytes === 1 || (bytes === 2 && word === I16)
          ? bytes
          : fail(text.span, "an address names one byte, or one word of 16 bits");
      });
    this.addressUnit = unit ?? 1;
    this.features = featureTable(this);
    this.registers = new RegisterFile(this);
    this.classes = classTable(this);
    this.immediates = immediateTable(this);
    this.composites = compositeTable(this);
    this.formats = formatTable(this);
    this.instructions = instructionTable(this);
    this.modes = modeTable(this);
    const registers = [...this.registers.byName].map(([alias, { name, bits }]): [string, Binding] => [
      alias,
      { kind: "register", name, type: integerType(bits) },
    ]);
    const functions = spec.named.functions.map((entry): [string, Binding] => [
      entry.name.text.split("(")[0].trim(),
      attemptEntry(entry, diagnostics, readFunction) ?? { kind: "broken" },
    ]);
    const broken = [...this.registers.broken].map((name): [string, Binding] => [name, { kind: "broken" }]);
    this.globals = new Scope(word, new Map([...broken, ...registers, ...functions]));
  }

  table<K extends NamedSection, T>(
    section: K,
    kind: string,
    build: Builder<EntryOf<K>, T>,
  ): Table<EntryOf<K>, T> {
    return new Table(kind, this.spec.named[section], this.spec.removed.get(section), this.diagnostics, build);
  }

  /** The names that an expression in `text` may use, besides its own variables. */
  scopeOf(text: Text): Scope {
    return this.globals.with(constantsOf(text));
  }

  typeOf({ text, span }: Text): Type {
    return (
      (text === "ptr" ? this.word : parseType(text)) ??
      fail(span, `unknown type '${text}'`, { fix: "types are written as i32, f64 or ptr" })
    );
  }

  /** Holds when the conditions of all `parts` do. */
  conditionOf(...parts: readonly Conditional[]): Condition {
    const [requires, unless] = together(
      () => this.features.getAll(parts.flatMap((part) => part.requires ?? [])),
      () => this.features.getAll(parts.flatMap((part) => part.unless ?? [])),
    );
    return { requires: [...new Set(requires)], unless: [...new Set(unless)] };
  }
}

function readFunction(body: Text, { name: head }: Entry<Text>): Binding {
  if (!/^[^(),]+\([^()]*\)$/.test(head.text)) {
    fail(head.span, "a function's key is its name and parameters", { fix: "write it as in twice(x)" });
  }
  const [name, ...parameters] = head.pieces(/[^\s(),]+/g).map(identifierOf);
  if (BUILTINS.has(name) || SPECIAL_FORMS.includes(name)) fail(head.span, `${name}() is built in`);
  return { kind: "function", parameters, body: parseExpression(body), constants: constantsOf(body) };
}
