/** Conditional assembly. */
import { fail, type Span } from "../../diagnostics.ts";
import type { Assembler, Directives } from "../assembler.ts";
import { Char } from "../scanner.ts";
import { readString } from "../strings.ts";

interface Open {
  readonly span: Span;
  /** How deep in macros and included files it stands. */
  readonly depth: number;
}

export class Conditions {
  readonly directives: Directives;
  private readonly open: Open[] = [];

  constructor(private readonly assembler: Assembler) {
    const { scanner, expressions, object, values } = assembler;
    const defined = (): boolean => {
      const symbol = expressions.symbolName();
      return object.definitions.isDefined(symbol) || values.variables.has(symbol);
    };
    const sameText = (): boolean => {
      const [a, b] = scanner.rest().split(/\s*,\s*/);
      return a === (b ?? "");
    };
    const sameStrings = (): boolean => {
      const first = readString(scanner);
      scanner.expect(Char.Comma);
      return first === readString(scanner);
    };
    const tests: Record<string, () => boolean> = {
      ".if": () => expressions.constant() !== 0n,
      ".ifne": () => expressions.constant() !== 0n,
      ".ifeq": () => expressions.constant() === 0n,
      ".ifgt": () => expressions.constant() > 0n,
      ".ifge": () => expressions.constant() >= 0n,
      ".iflt": () => expressions.constant() < 0n,
      ".ifle": () => expressions.constant() <= 0n,
      ".ifdef": defined,
      ".ifndef": () => !defined(),
      ".ifnotdef": () => !defined(),
      ".ifb": () => scanner.rest() === "",
      ".ifnb": () => scanner.rest() !== "",
      ".ifc": sameText,
      ".ifnc": () => !sameText(),
      ".ifeqs": sameStrings,
      ".ifnes": () => !sameStrings(),
    };
    const start = (test: () => boolean) => (): void => {
      this.open.push({ span: scanner.statement(), depth: scanner.depth });
      if (!test()) this.skipBranch(true);
    };
    const leave = (): void => {
      this.requireOpen();
      scanner.skipStatement();
      this.skipBranch(false);
    };
    this.directives = {
      ...Object.fromEntries(Object.entries(tests).map(([name, test]) => [name, start(test)])),
      ".else": leave,
      ".elseif": leave,
      ".endif": () => {
        this.requireOpen();
        this.open.pop();
      },
    };
  }

  /** Forgets the conditions of a macro that is left early. */
  abandon(depth: number): void {
    while ((this.open.at(-1)?.depth ?? -1) >= depth) this.open.pop();
  }

  requireClosed(): void {
    const unclosed = this.open.splice(0).at(-1);
    if (unclosed !== undefined) fail(unclosed.span, "no .endif closes this");
  }

  private requireOpen(): void {
    if (this.open.length === 0) fail(this.assembler.scanner.statement(), "no .if comes before this");
  }

  /** Skips to the `.endif`, or if `seeking`, to a branch before it that applies. */
  private skipBranch(seeking: boolean): void {
    const { assembler } = this;
    for (let nested = 0; ; assembler.scanner.skipStatement()) {
      const name = assembler.skipTo((directive) => /^\.(if|else|endif)/.test(directive));
      if (name === undefined) return;
      if (name.startsWith(".if")) nested++;
      else if (name === ".endif" && nested-- === 0) return void this.open.pop();
      else if (
        nested === 0 &&
        seeking &&
        (name === ".else" || (name === ".elseif" && assembler.expressions.constant() !== 0n))
      )
        return;
    }
  }
}
