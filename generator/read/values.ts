/** YAML values that know where they stand. Every scalar is text; the schema says what it should be. */
import type { Span } from "../../backend/diagnostics.ts";
import type { Snippet } from "../language/parser.ts";

const NO_CONSTANTS: ReadonlyMap<string, bigint> = new Map();

export class Text implements Snippet {
  constructor(
    readonly text: string,
    readonly span: Span,
    /** The place in the file of some of the text. */
    readonly spanOf: (start: number, end: number) => Span = () => span,
    /** The numeric parameters and columns that an expression in it may name. */
    readonly constants = NO_CONSTANTS,
  ) {}

  slice(start: number, end: number): Text {
    const spanOf = (from: number, to: number): Span => this.spanOf(start + from, start + to);
    return new Text(this.text.slice(start, end), this.spanOf(start, end), spanOf, this.constants);
  }

  /** Each match of a global pattern. */
  pieces(pattern: RegExp): Text[] {
    return [...this.text.matchAll(pattern)].map(({ 0: text, index }) =>
      this.slice(index, index + text.length),
    );
  }
}

const PLACE = Symbol("place");
const ENTRIES = Symbol("entries");

interface Placed {
  readonly [PLACE]: Span;
}

interface Keyed<V> extends Placed {
  readonly [ENTRIES]: readonly (readonly [Text, V])[];
}

export type List<E = Value> = readonly E[] & Placed;
export interface Mapping extends Keyed<Value> {
  readonly [key: string]: Value | undefined;
}
export type Value = Text | ValueList | Mapping;
interface ValueList extends ReadonlyArray<Value>, Placed {}

/** The shape that a value has once it is known to be a `T` of the schema. */
export type Located<T> = T extends string | number | boolean
  ? Text
  : T extends readonly (infer E)[]
    ? List<Located<E>>
    : T extends object
      ? { readonly [K in keyof T]: Located<T[K]> } & Keyed<Located<NonNullable<T[keyof T]>>>
      : undefined;

export function makeList(items: Value[], span: Span): List {
  return Object.assign(items, { [PLACE]: span });
}

export function makeMapping(entries: readonly (readonly [Text, Value])[], span: Span): Mapping {
  const mapping = Object.assign(Object.create(null), { [PLACE]: span, [ENTRIES]: entries });
  for (const [key, value] of entries) mapping[key.text] = value;
  return mapping;
}

export function isList(value: unknown): value is List {
  return Array.isArray(value);
}

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && ENTRIES in value;
}

export function spanOf(value: Text | Placed): Span {
  return value instanceof Text ? value.span : value[PLACE];
}

/** Keys and values, as written. */
export function entriesOf<V>(mapping: Keyed<V> | undefined): readonly (readonly [Text, V])[] {
  return mapping?.[ENTRIES] ?? [];
}

/** The keys of `own`, and those of `inherited` that it lacks. */
export function overlay<T extends Keyed<unknown>>(inherited: T, own: T): T {
  const entries = [...entriesOf(inherited).filter(([key]) => !(key.text in own)), ...entriesOf(own)];
  return makeMapping(entries as [Text, Value][], spanOf(own)) as unknown as T;
}

/** YAML's other spellings of true and false. */
const TRUTH = /^(True|TRUE|False|FALSE)$/;

/** The value as `JSON.parse` would give it, with every scalar a string. */
export function plainOf(value: Value): unknown {
  if (value instanceof Text) return TRUTH.test(value.text) ? value.text.toLowerCase() : value.text;
  if (isList(value)) return value.map(plainOf);
  return Object.fromEntries(entriesOf(value).map(([key, inner]) => [key.text, plainOf(inner)]));
}
