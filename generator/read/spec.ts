/**
 * Merges the documents of a target's layers into one spec: tables are spelt out, parameters substituted, the
 * schema checked, and what `when` or `remove` rules out is dropped. Nothing is resolved yet.
 */
import { fail, nearestMatch, type Diagnostics } from "../../backend/diagnostics.ts";
import type { Document, Target } from "./built/schema.ts";
import { HEADER_KEYS, readLayers, type Layer } from "./folders.ts";
import { choiceOf, holds } from "./scalars.ts";
import { Substitution } from "./substitute.ts";
import { validateDocument } from "./validate.ts";
import { entriesOf, isList, isMapping, makeMapping, spanOf, Text } from "./values.ts";
import type { List, Located, Mapping, Value } from "./values.ts";

// prettier-ignore
const NAMED = [
  "features", "cpus", "itineraries", "subRegisters", "registers", "classes", "banks", "operands", "composites", "functions",
  "formats", "instructions", "modes", "shortForms", "abis", "relocations", "memory", "properties",
] as const;
const LISTED = ["patterns", "aliases", "refusedFeatures", "examples", "passes", "peepholes"] as const;
const SINGLE = [
  "byteOrder",
  "pointerBits",
  "addressUnit",
  "unalignedAccess",
  "functionAlignment",
  "elf",
  "assembly",
  "floats",
  "systemCalls",
  "ports",
  "trace",
] as const;
const MAX_ROWS = 4096;

export interface Entry<T> {
  /** For an entry of a list, the list's key. */
  readonly name: Text;
  /** Undefined if it has a mistake, which has been reported. */
  readonly value: T | undefined;
  /** The conditions of its document. */
  readonly requires: readonly Text[];
  readonly unless: readonly Text[];
  /** The position of its folder among the spec's `folders`. */
  readonly layer: number;
}

type Section<K extends keyof Document> = NonNullable<Document[K]>;
export type NamedSection = (typeof NAMED)[number];
export type EntryOf<K extends NamedSection> = Located<Section<K>[string]>;
type Listed = { readonly [K in (typeof LISTED)[number]]: readonly Entry<Located<Section<K>[number]>>[] };
type Single = { readonly [K in (typeof SINGLE)[number]]: Entry<Located<Section<K>>> | undefined };

export interface Spec extends Listed, Single {
  readonly name: Text;
  /** The most basic first. */
  readonly folders: readonly string[];
  readonly family: boolean;
  readonly target: Pick<Located<Target>, "triples" | "standIn" | "defaults">;
  readonly named: { readonly [K in NamedSection]: readonly Entry<EntryOf<K>>[] };
  /** For each section, the names that a layer removed and the position of that layer. */
  readonly removed: ReadonlyMap<string, ReadonlyMap<string, number>>;
}

/** Throws if the files cannot be read or parsed; otherwise collects mistakes and goes on. */
export function readSpec(nameOrFolder: string, diagnostics: Diagnostics): Spec {
  const layers = readLayers(nameOrFolder);
  const targets = layers.flatMap(({ header, member }): Pick<Located<Target>, keyof Target>[] =>
    member ? [header, member] : [header],
  );
  const parameters = new Map(
    targets.flatMap(({ parameters }) => entriesOf(parameters)).map(([key, value]) => [key.text, value.text]),
  );
  const merger = new Merger(parameters, diagnostics);
  layers.forEach((layer, position) => merger.addLayer(layer, position));

  const substitution = new Substitution(parameters);
  const target = ["triples", "standIn", "defaults"].map((key) => {
    const value = (targets as Mapping[]).findLast((each) => key in each)?.[key];
    return [key, value && substitution.apply(value)];
  });
  return {
    name: layers[layers.length - 1].name,
    folders: layers.map(({ folder }) => folder),
    family: entriesOf(layers[layers.length - 1].header.targets).length > 1,
    target: Object.fromEntries(target),
    named: Object.fromEntries(NAMED.map((key) => [key, [...merger.section(key).values()]])),
    removed: merger.removed,
    ...Object.fromEntries(LISTED.map((key) => [key, [...merger.section(key).values()]])),
    ...Object.fromEntries(SINGLE.map((key) => [key, merger.section(key).get(key)])),
  } as unknown as Spec;
}

type Row = readonly (readonly [string, string])[];

class Merger {
  readonly removed = new Map<string, Map<string, number>>();
  private readonly sections = new Map<string, Map<string | number, Entry<Value>>>();
  private size = 0;

  constructor(
    private readonly parameters: ReadonlyMap<string, string>,
    private readonly diagnostics: Diagnostics,
  ) {}

  section(key: string): Map<string | number, Entry<Value>> {
    const section = this.sections.get(key) ?? new Map();
    this.sections.set(key, section);
    return section;
  }

  addLayer({ header, documents }: Layer, layer: number): void {
    if (header.version === undefined) {
      this.diagnostics.error(spanOf(header), "this spec does not say which format it is in", {
        fix: "add 'version: 1'",
      });
    }
    for (const [key, names] of entriesOf(header.remove)) {
      for (const name of names)
        this.diagnostics.attempt(() => this.remove(choiceOf(key, NAMED), name, layer));
    }
    for (const document of documents) {
      const body = entriesOf(document).filter(([{ text }]) => text !== "each" && !HEADER_KEYS.includes(text));
      for (const row of this.rowsOf(document)) {
        const substitution = new Substitution(new Map([...this.parameters, ...row]), this.size);
        const substituted = substitution.apply(makeMapping(body, spanOf(document)));
        this.size = substitution.size;
        this.addDocument(substituted as Mapping, layer);
      }
    }
  }

  private remove(key: string, { text, span }: Text, layer: number): void {
    const section = this.section(key);
    if (!section.delete(text)) {
      fail(
        span,
        `'${text}' is not among the inherited ${key}`,
        nearestMatch(text, [...section.keys()].map(String)),
      );
    }
    this.removed.set(key, (this.removed.get(key) ?? new Map()).set(text, layer));
  }

  private rowsOf(document: Mapping): Row[] {
    const each = entriesOf(document).filter(([key]) => key.text === "each");
    if (each.length === 0) return [[]];
    if (validateDocument(makeMapping(each, spanOf(document)), this.diagnostics).length > 0)
      this.diagnostics.throwIfFailed();
    const list = new Substitution(this.parameters).apply(each[0][1]) as List;
    if (list.some(isList) && !list.every(isList))
      fail(spanOf(list), "'each' takes rows or lists of rows, not both");
    let rows: Row[] = [[]];
    for (const table of (list.some(isList) ? list : [list]) as List<Located<Record<string, string>>>[]) {
      if (rows.length * table.length > MAX_ROWS)
        fail(spanOf(table), `'each' may give at most ${MAX_ROWS} rows`);
      const own = table.map((row): Row => entriesOf(row).map(([key, value]) => [key.text, value.text]));
      rows = rows.flatMap((row) => own.map((more) => [...row, ...more]));
    }
    return rows;
  }

  private addDocument(document: Mapping, layer: number): void {
    const faults = validateDocument(document, this.diagnostics);
    const broken = new Set(
      faults.flatMap(([key, name]) => (name === undefined ? [key] : [`${key}/${name}`, `${key}/`])),
    );
    // The entries of a section that is misspelt or misshapen are lost, and every use of them would be reported.
    if (faults.some((path) => path.length === 1 && !(document[path[0]] instanceof Text)))
      this.diagnostics.throwIfFailed();
    const sound = (key: string): Value | undefined =>
      broken.has(key) || broken.has(`${key}/`) ? undefined : document[key];
    const applies = this.diagnostics.attempt(() => holds(sound("when") as Text | undefined));
    if (applies === false) return;
    const [requires, unless] = [sound("requires") ?? [], sound("unless") ?? []] as Text[][];

    const add = (key: string, id: string | number, name: Text, value: Value, faulty: boolean): void => {
      const when = !faulty && isMapping(value) ? (value.when as Text | undefined) : undefined;
      const wanted = this.diagnostics.attempt(() => holds(when));
      if (wanted === false) return;
      const first = this.section(key).get(id);
      if (first?.layer === layer) {
        const again = first.name.span.start === name.span.start && first.name.span.file === name.span.file;
        const advice = again
          ? { fix: "put a column of the 'each' table in its name" }
          : { notes: [{ span: first.name.span, text: "first here" }] };
        return this.diagnostics.error(name.span, `'${name.text}' is given twice`, advice);
      }
      this.section(key).set(id, {
        name,
        value: applies && wanted && !faulty ? value : undefined,
        requires,
        unless,
        layer,
      });
    };
    for (const [key, section] of entriesOf(document)) {
      const { text } = key;
      if (SINGLE.some((single) => single === text)) add(text, text, key, section, sound(text) === undefined);
      else if (broken.has(text)) continue;
      else if (isMapping(section)) {
        for (const [name, value] of entriesOf(section))
          add(text, name.text, name, value, broken.has(`${text}/${name.text}`));
      } else if (isList(section) && LISTED.some((listed) => listed === text)) {
        section.forEach((value, index) =>
          add(text, this.section(text).size, key, value, broken.has(`${text}/${index}`)),
        );
      }
    }
  }
}
