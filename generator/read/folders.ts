/** Finds a target's folder, and the folders that it extends. */
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, isAbsolute, join, relative, resolve } from "node:path";
import { parse } from "yaml";
import { Diagnostics, fail, nearestMatch, UserError, type Span } from "../../backend/diagnostics.ts";
import { SPECS } from "../home.ts";
import { specFiles } from "../manifest.ts";
import type { Document, Target } from "./built/schema.ts";
import { integerOf, nameOf } from "./scalars.ts";
import { validateDocument } from "./validate.ts";
import {
  entriesOf,
  isMapping,
  makeMapping,
  spanOf,
  Text,
  type Located,
  type Mapping,
  type Value,
} from "./values.ts";
import { readYamlFile } from "./yaml.ts";

const FORMAT_VERSION = 1;
const MAX_LAYERS = 64;

/** The keys that say what a spec is. They are read before anything is substituted. */
export const HEADER_KEYS = [
  "version",
  "name",
  "extend",
  "remove",
  "targets",
  "parameters",
  "triples",
  "standIn",
  "defaults",
];

/** One folder's part in a target. */
export interface Layer {
  readonly folder: string;
  readonly name: Text;
  readonly header: Located<Document>;
  /** The target's entry under `targets`, if it is one of a family. */
  readonly member: Located<Target> | undefined;
  readonly documents: readonly Mapping[];
}

/** The layers of a target, the most basic first. `spec` is a shipped name, a folder, or `folder:target`. */
export function readLayers(spec: string): Layer[] {
  const layers = [findLayer(spec, undefined, ".")];
  for (let base = layers[0].header.extend; base !== undefined; base = layers[0].header.extend) {
    const layer = findLayer(base.text, base.span, layers[0].folder);
    if (layers.some(({ folder }) => realpathSync(folder) === realpathSync(layer.folder))) {
      fail(base.span, `'${base.text}' leads back to this spec, which cannot extend itself`);
    }
    if (layers.unshift(layer) > MAX_LAYERS)
      fail(base.span, `specs may extend each other only ${MAX_LAYERS} deep`);
  }
  return layers;
}

/** The targets that `spec` stands for, each as `readLayers` takes it: a family's folder has several. */
export function targetsOf(spec: string): string[] {
  if (shippedTargets().has(spec) || !isFolder(spec)) return [spec];
  const layers = readFolder(spec);
  return layers.length === 1 ? [spec] : layers.map(({ name }) => `${spec}:${name.text}`);
}

const NAMING = /^(targets|name):.*(\r?\n(?!\w).*)*/m;
let shipped: Map<string, string> | undefined;

/** The folder of each shipped target: those under specs/ that give `targets` or a `name`. */
export function shippedTargets(): ReadonlyMap<string, string> {
  if (shipped !== undefined) return shipped;
  shipped = new Map();
  for (const folder of readdirSync(SPECS)
    .sort()
    .map((name) => join(SPECS, name))
    .filter(isFolder)) {
    // Parsing more than the one key would cost a tenth of a second.
    const heads = specFiles(folder).flatMap((path) => NAMING.exec(readFileSync(path, "utf8"))?.[0] ?? []);
    for (const { name, targets } of heads.map((head): { name: string; targets?: object } => parse(head)))
      for (const each of targets ? Object.keys(targets) : [name]) shipped.set(each, folder);
  }
  return shipped;
}

function findLayer(spec: string, span: Span | undefined, from: string): Layer {
  const shippedFolder = shippedTargets().get(spec);
  const at = (path: string): string => (isAbsolute(path) ? path : join(from, path));
  let folder = at(spec);
  let wanted: string | undefined;
  if (shippedFolder !== undefined) [folder, wanted] = [shortest(shippedFolder), spec];
  else if (!isFolder(folder)) [, folder = "", wanted] = /^(.*):([\w.-]+)$/.exec(folder) ?? [];
  if (!isFolder(folder)) {
    const names = [...shippedTargets().keys()];
    fail(span, `'${spec}' is neither a shipped target nor a folder`, {
      fix: nearestMatch(spec, names).fix ?? `the shipped targets are ${names.join(", ")}`,
    });
  }
  const layers = readFolder(folder);
  const layer =
    wanted === undefined && layers.length === 1 ? layers[0] : layers.find(({ name }) => name.text === wanted);
  const choices = layers.map(({ name }) => `${folder}:${name.text}`).join(" or ");
  return layer ?? fail(span, `'${spec}' does not name one target`, { fix: `write ${choices}` });
}

/** A layer for each target that the folder declares. Nothing can be checked if a file does not parse. */
function readFolder(folder: string): Layer[] {
  const files = specFiles(folder);
  if (files.length === 0) fail(undefined, `${folder} holds no .yaml file`);
  const diagnostics = new Diagnostics();
  const documents: Mapping[] = [];
  for (const document of files.flatMap((path) => readYamlFile(path, diagnostics))) {
    if (isMapping(document)) documents.push(document);
    else
      diagnostics.error(spanOf(document), "a spec's document is a mapping, with keys such as 'instructions'");
  }
  if (documents.length === 0) diagnostics.error(undefined, `${folder} holds no spec`);
  if (diagnostics.failed)
    throw new UserError(diagnostics.all.filter(({ span }, index) => span || index === 0));

  const header = readHeader(documents, diagnostics);
  if (header.targets === undefined) {
    const byFolder =
      basename(resolve(folder))
        .replace(/[^\w.-]+/g, "-")
        .replace(/^[.-]+/, "") || "cpu";
    const name = header.name ?? new Text(byFolder.slice(0, 64), spanOf(header));
    nameOf(name);
    return [{ folder, name, header, member: undefined, documents }];
  }
  if (header.name !== undefined) fail(header.name.span, "a family's targets are named under 'targets'");
  if (entriesOf(header.targets).length === 0) fail(spanOf(header.targets), "a family needs a target");
  for (const [name] of entriesOf(header.targets)) nameOf(name);
  return entriesOf(header.targets).map(([name, member]) => ({ folder, name, header, member, documents }));
}

function readHeader(documents: readonly Mapping[], diagnostics: Diagnostics): Located<Document> {
  const entries = new Map<string, readonly [Text, Value]>();
  for (const [key, value] of documents.flatMap(entriesOf)) {
    if (!HEADER_KEYS.includes(key.text)) continue;
    // A later format may have other keys, so this comes before any other check.
    if (key.text === "version" && value instanceof Text && integerOf(value) !== FORMAT_VERSION) {
      fail(value.span, `this isaforge reads version ${FORMAT_VERSION} of the spec format, not ${value.text}`);
    }
    const first = entries.get(key.text)?.[0];
    if (first === undefined) entries.set(key.text, [key, value]);
    else if (key.text !== "version") {
      diagnostics.error(key.span, `'${key.text}' is given twice`, {
        notes: [{ span: first.span, text: "first here" }],
      });
    }
  }
  const start = spanOf(documents[0]);
  const header = makeMapping([...entries.values()], { ...start, end: start.start });
  validateDocument(header, diagnostics);
  diagnostics.throwIfFailed();
  return header as Located<Document>;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** The path as messages should show it. */
function shortest(path: string): string {
  const near = relative(".", path);
  return near === "" || near.startsWith("..") ? path : near;
}
