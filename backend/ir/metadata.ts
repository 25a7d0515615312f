/** The little metadata that affects code: module flags and branch weights. Nodes are read on demand. */
import { chanceFlag } from "../mir/flags.ts";
import type { Scanner } from "./scanner.ts";
import { Token } from "./tokens.ts";

/** A string, an integer, another node, or anything else. */
type Item = string | number | { readonly node: number; readonly start: number } | undefined;

const PROFILE = Buffer.from("!prof !");

export class Metadata {
  /** Where each numbered node is written. */
  private readonly starts: number[] = [];
  private flagsStart = -1;
  private readonly chances = new Map<number, number>();

  constructor(private readonly scanner: Scanner) {}

  /** Notes the definition at hand, and steps past it. */
  index(): void {
    const { scanner } = this;
    if (scanner.is(Token.Metadata)) this.starts[scanner.value] = scanner.end;
    else if (scanner.spelling() === "!llvm.module.flags") this.flagsStart = scanner.end;
    scanner.skipStatement();
  }

  readFlags(): Map<string, number | string> {
    const flags = new Map<string, number | string>();
    for (const entry of this.flagsStart < 0 ? [] : this.readItems(this.flagsStart)) {
      if (typeof entry !== "object") continue;
      const [, name, value] = this.readNode(entry.node, entry.start);
      if (typeof name === "string" && value !== undefined && typeof value !== "object")
        flags.set(name, value);
    }
    return flags;
  }

  /** The flags of a two-way branch, from the attachments at hand. The scanner stays at them. */
  branchChance(): number {
    const { scanner } = this;
    const { start, end, text } = scanner;
    for (let at = start; at + PROFILE.length < end; at++) {
      let matched = 0;
      while (matched < PROFILE.length && text[at + matched] === PROFILE[matched]) matched++;
      if (matched < PROFILE.length) continue;
      scanner.seek(at + matched - 1);
      const chance = scanner.is(Token.Metadata) ? this.chanceOf(scanner.value) : 0;
      scanner.seek(start);
      return chance;
    }
    return 0;
  }

  private chanceOf(node: number): number {
    let chance = this.chances.get(node);
    if (chance === undefined) {
      const items = this.readNode(node, this.scanner.start);
      const weights = items.filter((item) => typeof item === "number").map((weight) => weight >>> 0);
      const known = items[0] === "branch_weights" && weights.length === 2 && weights[0] + weights[1] > 0;
      this.chances.set(node, (chance = known ? chanceFlag(weights[0] / (weights[0] + weights[1])) : 0));
    }
    return chance;
  }

  private readNode(node: number, usedAt: number): Item[] {
    return this.readItems(this.starts[node] ?? this.scanner.failAt(usedAt, `!${node} is not defined`));
  }

  /** Reads `= !{...}`. */
  private readItems(start: number): Item[] {
    const { scanner } = this;
    scanner.seek(start);
    scanner.expect(Token.Equals);
    if (scanner.spelling() === "distinct") scanner.next();
    scanner.expect(Token.Bang);
    scanner.expect(Token.OpenBrace);
    const items: Item[] = [];
    while (!scanner.is(Token.CloseBrace)) {
      if (items.length > 0) scanner.expect(Token.Comma);
      items.push(this.readItem());
      while (!scanner.is(Token.Comma) && !scanner.is(Token.CloseBrace)) scanner.skipBracketed();
    }
    return items;
  }

  private readItem(): Item {
    const { scanner } = this;
    if (scanner.is(Token.Metadata)) return { node: scanner.value, start: scanner.start };
    if (scanner.accept(Token.Bang)) return scanner.is(Token.String) ? scanner.readString() : undefined;
    if (!scanner.accept(Token.IntegerType)) return undefined;
    return scanner.is(Token.true) ? 1 : Number(scanner.spelling()) || 0;
  }
}
