/** Reads one YAML file into values with positions. Aliases and merge keys are resolved. */
import { resolve } from "node:path";
import * as yaml from "yaml";
import { fail, type Diagnostics, type SourceFile, type Span } from "../../backend/diagnostics.ts";
import { readInput } from "../../backend/files.ts";
import { entriesOf, isList, isMapping, makeList, makeMapping, spanOf, Text, type Value } from "./values.ts";

const MAX_FILE_BYTES = 8 << 20;
/** Counting each use of an alias as a copy. */
export const MAX_VALUES = 1_000_000;
const MAX_TOKENS = 1_000_000;
const MAX_DEPTH = 64;

const lastRead = new Map<string, Buffer>();

/** What the file held when it was read, which is what a model of it was made from; nothing if it was not read. */
export function asRead(path: string): Buffer {
  return lastRead.get(resolve(path)) ?? Buffer.alloc(0);
}

/** How many values a text of this length counts as. */
export function weightOf(length: number): number {
  return 1 + (length >> 5);
}

/** The file's documents, without empty ones and those that have mistakes. */
export function readYamlFile(path: string, diagnostics: Diagnostics): Value[] {
  const documents = diagnostics.attempt(() => {
    const bytes = readInput(path);
    lastRead.set(resolve(path), bytes);
    if (bytes.length > MAX_FILE_BYTES) fail(undefined, `${path} is larger than ${MAX_FILE_BYTES >> 20} MB`);
    if (bytes.includes(0)) fail(undefined, `${path} is not UTF-8 text`, { fix: "save it as UTF-8" });
    return readYaml({ path, text: new TextDecoder().decode(bytes).replace(/\r(?!\n)/g, "\n") }, diagnostics);
  });
  return documents ?? [];
}

export function readYaml(file: SourceFile & { text: string }, diagnostics: Diagnostics): Value[] {
  // The failsafe schema keeps `no`, `null`, `010` and 64-bit numbers as they were written.
  const documents = [...new yaml.Composer({ schema: "failsafe", uniqueKeys: false }).compose(tokensOf(file))];
  return documents.flatMap(({ errors: [error], contents }) => {
    // What follows a syntax error is seldom understood, so only the first is reported.
    if (error !== undefined) {
      const [start, end] = error.pos;
      diagnostics.error(
        { file, start, end },
        error.message.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase()),
        {
          fix:
            error.code !== "TAB_AS_INDENT" && /[{[]|: .*: /.test(lineAt(file.text, start))
              ? "text that holds ': ', ',', brackets or braces needs quotes"
              : undefined,
        },
      );
      return [];
    }
    if (contents === null || (yaml.isScalar(contents) && contents.source === "")) return [];
    const value = diagnostics.attempt(() => new Converter(file, diagnostics).convert(contents, 0));
    return value === undefined ? [] : [value];
  });
}

/** Stops early at what would take too much memory or stack to compose. */
function* tokensOf(file: SourceFile & { text: string }): Generator<yaml.CST.Token> {
  const parser = new yaml.Parser();
  const here = (): Span => ({ file, start: parser.offset - 1, end: parser.offset });
  let count = 0;
  for (const lexeme of new yaml.Lexer().lex(file.text)) {
    yield* parser.next(lexeme);
    if (++count > MAX_TOKENS) fail(here(), `a file may hold at most ${MAX_TOKENS} tokens`);
    // The parser also has the document and a scalar open.
    if (parser.stack.length > MAX_DEPTH + 2) fail(here(), `this is nested more than ${MAX_DEPTH} deep`);
  }
  yield* parser.end();
}

function lineAt(text: string, offset: number): string {
  return text.slice(text.lastIndexOf("\n", offset - 1) + 1).split("\n", 1)[0];
}

class Converter {
  private readonly anchors = new Map<string, { value: Value; size: number }>();
  private size = 0;

  constructor(
    private readonly file: SourceFile & { text: string },
    private readonly diagnostics: Diagnostics,
  ) {}

  convert(node: yaml.ParsedNode, depth: number): Value {
    const span = { file: this.file, start: node.range[0], end: node.range[1] };
    if (depth > MAX_DEPTH) fail(span, `this is nested more than ${MAX_DEPTH} deep`);
    if (yaml.isAlias(node)) {
      const anchor =
        this.anchors.get(node.source) ?? fail(span, `no anchor '&${node.source}' ends before here`);
      this.grow(anchor.size, span);
      return anchor.value;
    }
    const before = this.size;
    this.grow(yaml.isScalar(node) ? weightOf(node.source.length) : 1, span);
    let value: Value;
    if (yaml.isScalar(node)) value = this.scalar(node, span);
    else if (yaml.isMap(node)) value = this.mapping(node, span, depth);
    else
      value = makeList(
        node.items.map((item) => this.convert(item, depth + 1)),
        span,
      );
    if (node.anchor !== undefined) this.anchors.set(node.anchor, { value, size: this.size - before });
    return value;
  }

  private grow(values: number, span: Span): void {
    this.size += values;
    if (this.size > MAX_VALUES) fail(span, `this document expands to more than ${MAX_VALUES} values`);
  }

  private mapping(node: yaml.YAMLMap.Parsed, span: Span, depth: number): Value {
    const entries = new Map<string, readonly [Text, Value]>();
    const merged: Value[] = [];
    for (const pair of node.items) {
      const key = this.convert(pair.key, depth + 1);
      if (!(key instanceof Text)) {
        fail(spanOf(key), "a key must be text", {
          fix: "text that starts with a brace or a bracket needs quotes",
        });
      }
      const value = pair.value === null ? new Text("", key.span) : this.convert(pair.value, depth + 1);
      const first = entries.get(key.text)?.[0];
      if (key.text === "<<") merged.push(...(isList(value) ? value : [value]));
      else if (first === undefined) entries.set(key.text, [key, value]);
      else
        this.diagnostics.error(key.span, `'${key.text}' is given twice`, {
          notes: [{ span: first.span, text: "first here" }],
        });
    }
    for (const source of merged) {
      if (!isMapping(source)) fail(spanOf(source), "'<<' merges mappings only");
      for (const entry of entriesOf(source))
        if (!entries.has(entry[0].text)) entries.set(entry[0].text, entry);
    }
    return makeMapping([...entries.values()], span);
  }

  private scalar(node: yaml.Scalar.Parsed, span: Span): Text {
    const text = node.source;
    let offsets: number[] | undefined;
    return new Text(text, span, (start, end) => {
      offsets ??= offsetsOf(text, this.file.text, span, node.type);
      return {
        file: this.file,
        start: offsets[start],
        end: end > start ? offsets[end - 1] + 1 : offsets[start],
      };
    });
  }
}

const ESCAPE = /\\(x..|u.{4}|U.{8}|.)/y;

/** Where each character of a scalar, and its end, stand in the source. Quoting and folding only drop characters. */
function offsetsOf(text: string, source: string, { start, end }: Span, style: string | undefined): number[] {
  let at = start;
  if (style?.startsWith("QUOTE")) at++;
  if (style?.startsWith("BLOCK")) at = source.indexOf("\n", start) + 1;
  const offsets: number[] = [];
  for (let index = 0; index < text.length; index++) {
    const blank = text[index] <= " ";
    const escaped = (): boolean => style === "QUOTE_DOUBLE" && source[at] === "\\" && source[at + 1] >= " ";
    while (at < end && !blank && source[at] !== text[index] && !escaped()) at++;
    offsets.push(at);
    ESCAPE.lastIndex = at;
    if (escaped() && ESCAPE.test(source)) at = ESCAPE.lastIndex;
    else if (at < end && (!blank || source[at] <= " ")) at++;
  }
  return [...offsets, at];
}
