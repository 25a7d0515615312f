/** Directives that add text: macros, repeats and included files. */
import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { fail } from "../../diagnostics.ts";
import { readInput } from "../../files.ts";
import { readable } from "../../object/bytes.ts";
import type { Assembler, Directives } from "../assembler.ts";
import { Char } from "../scanner.ts";
import { readString } from "../strings.ts";
import type { Word } from "../words.ts";

interface Parameter {
  readonly name: string;
  readonly qualifier: string | undefined;
  readonly default: string;
}

interface Macro {
  readonly parameters: readonly Parameter[];
  readonly body: string;
}

const REPEATS = [".rept", ".rep", ".irp", ".irpc"];

export class Macros {
  readonly directives: Directives;
  private readonly macros = new Map<string, Macro>();
  private invocations = 0;
  /** The texts of macros, as opposed to repeats and files. */
  private readonly expansions = new WeakSet<Uint8Array>();

  constructor(private readonly assembler: Assembler) {
    const { scanner, expressions } = assembler;
    const repeat = (): void => {
      const count = expressions.within(0, 2 ** 31);
      const body = this.readBody(REPEATS, [".endr"]);
      scanner.allow(count * body.length);
      scanner.push(Buffer.alloc(count * body.length, body, "latin1"));
    };
    const forEach = (split: (text: string) => string[]) => (): void => {
      const name = this.readName();
      scanner.accept(Char.Comma);
      const items = split(scanner.rest());
      const body = this.readBody(REPEATS, [".endr"]);
      scanner.allow(items.length * body.length);
      this.push(
        (items.length > 0 ? items : [""])
          .map((item) => this.substitute(body, new Map([[name, item]])))
          .join(""),
      );
    };
    const stray = (opener: string) => (): void => fail(scanner.statement(), `no ${opener} comes before this`);
    this.directives = {
      ".macro": () => this.define(),
      ".purgem": () =>
        void (
          this.macros.delete(this.readName().toLowerCase()) ||
          fail(scanner.statement(), "there is no such macro")
        ),
      ".exitm": () => this.exit(),
      ".endm": stray(".macro"),
      ".rept": repeat,
      ".rep": repeat,
      ".irp": forEach(splitArguments),
      ".irpc": forEach((text) => [...unquoted(text)]),
      ".endr": stray(".rept"),
      ".include": () => {
        const { path, contents } = readNamedFile(assembler);
        if (!scanner.atEnd()) scanner.unexpected("the end of the line");
        scanner.push(contents, path);
      },
    };
  }

  get exist(): boolean {
    return this.macros.size > 0;
  }

  /** Expands the macro called `word`, if there is one. */
  invoke(word: Word): boolean {
    const macro = this.macros.size === 0 ? undefined : this.macros.get(word.lowerCase);
    if (macro === undefined) return false;
    const { scanner } = this.assembler;
    const { parameters, body } = macro;
    const values = new Map(parameters.map((parameter) => [parameter.name, parameter.default]));
    const given = splitArguments(scanner.rest(), false);
    for (let index = 0, position = 0; index < given.length; index++) {
      const [, name, value] = /^(\w+)\s*=(?!=)\s*(.*)$/s.exec(given[index]) ?? [];
      if (values.has(name)) {
        values.set(name, unquoted(value));
        continue;
      }
      const parameter =
        parameters[position++] ??
        fail(
          scanner.statement(),
          `the macro '${readable(word.text)}' takes ${parameters.length} arguments at most`,
        );
      const text = parameter.qualifier === "vararg" ? given.splice(index).join(", ") : unquoted(given[index]);
      if (text !== "") values.set(parameter.name, text);
    }
    const missing = parameters.find(({ name, qualifier }) => qualifier === "req" && values.get(name) === "");
    if (missing)
      fail(scanner.statement(), `the macro '${readable(word.text)}' needs a value for '${missing.name}'`);
    this.push(this.substitute(body, values));
    this.expansions.add(scanner.text);
    this.invocations++;
    return true;
  }

  private define(): void {
    const { scanner } = this.assembler;
    const name = this.readName().toLowerCase();
    scanner.accept(Char.Comma);
    const head = scanner.rest();
    const span = scanner.statement();
    const body = this.readBody([".macro"], [".endm", ".endmacro"]);
    const parameters = splitArguments(head, false).map((text): Parameter => {
      const [, own, qualifier, value = ""] =
        /^([\w.$]+)(?::(req|vararg))?(?:\s*=\s*(.*))?$/s.exec(text) ??
        fail(span, `'${readable(text)}' is not a parameter`);
      return { name: own, qualifier, default: unquoted(value) };
    });
    if (this.macros.has(name)) fail(span, `the macro '${readable(name)}' is already defined`);
    this.macros.set(name, { parameters, body });
  }

  private exit(): void {
    const { scanner, conditions } = this.assembler;
    if (scanner.source.call === undefined) fail(scanner.statement(), ".exitm stands outside any macro");
    for (let done = false; !done && scanner.source.call !== undefined && scanner.depth > 0; scanner.pop()) {
      done = this.expansions.has(scanner.text);
      conditions.abandon(scanner.depth);
    }
  }

  private readName(): string {
    const { scanner } = this.assembler;
    return scanner.match(/[A-Za-z_.$][\w.$]*/y) ?? scanner.unexpected("a name");
  }

  /** The text up to the closer that matches the statement just read. */
  private readBody(openers: readonly string[], closers: readonly string[]): string {
    const { assembler } = this;
    const { scanner } = assembler;
    if (!scanner.atEnd()) scanner.unexpected("the end of the line");
    const [span, opening, start] = [scanner.statement(), scanner.start, scanner.at];
    for (let depth = 1; depth > 0; scanner.skipStatement()) {
      const name =
        assembler.skipTo((directive) => openers.includes(directive) || closers.includes(directive)) ??
        fail(span, `no ${closers[0]} closes this`);
      depth += openers.includes(name) ? 1 : -1;
    }
    const body = `${scanner.slice(start, scanner.start)}\n`;
    scanner.start = opening;
    return body;
  }

  private substitute(body: string, values: ReadonlyMap<string, string>): string {
    return body.replace(/\\(\(\)|@|\w+)/g, (whole, name: string) => {
      const value =
        name === "()" ? "" : name === "@" ? String(this.invocations) : (values.get(name) ?? whole);
      if (value.length > 256) this.assembler.scanner.allow(value.length);
      return value;
    });
  }

  private push(text: string): void {
    this.assembler.scanner.push(Buffer.from(text, "latin1"));
  }
}

/** Splits at commas, and at spaces that stand beside no operator. Neither counts within brackets or quotes. */
function splitArguments(text: string, unquote = true): string[] {
  const items = text === "" ? [] : [""];
  const tokens = text.match(/"(?:[^"\\]|\\.)*"|'\\?.'|\s*,\s*|\s+|[^]/g) ?? [];
  let depth = 0;
  tokens.forEach((token, index) => {
    if ("([".includes(token)) depth++;
    if (")]".includes(token)) depth--;
    const beside =
      /^[-+*/|&^<>=]$/.test(tokens[index - 1] ?? "") ||
      /^[*/|&^<>=]|^[-+%]\s/.test(`${tokens[index + 1]}${tokens[index + 2]}`);
    if (depth <= 0 && (token.trim() === "," || (token.trim() === "" && !beside))) items.push("");
    else items[items.length - 1] += token;
  });
  return unquote ? items.map(unquoted) : items;
}

function unquoted(text: string): string {
  return /^"(?:[^"\\]|\\.)*"$/.test(text) ? text.slice(1, -1) : text;
}

/** Reads a file name in quotes, and the file. */
export function readNamedFile({ scanner, options }: Assembler): { path: string; contents: Buffer } {
  const name = readable(readString(scanner));
  const folders = [
    dirname((scanner.source.call ?? scanner.source).file.path),
    ".",
    ...(options.includePaths ?? []),
  ];
  const candidates = isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name));
  const path =
    candidates.find((candidate) => existsSync(candidate) && statSync(candidate).isFile()) ??
    fail(scanner.statement(), `cannot find the file '${name}'`, { fix: "name its folder with -I" });
  return { path, contents: readInput(path === "-" ? "./-" : path, scanner.statement()) };
}
