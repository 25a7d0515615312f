/** What each word of a source means. A word is looked up by its text once, and by its number from then on. */
import { NO_SYMBOL, type SymbolId } from "../object/symbols.ts";
import type { MachineCode } from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE, type Opcode } from "../target/operations.ts";
import type { Assembler } from "./assembler.ts";

export class Word {
  symbol = NO_SYMBOL;

  constructor(
    readonly text: string,
    /** Mnemonics, registers and directives may be written in either case. */
    readonly lowerCase: string,
    /** The register that it names, or -1. */
    readonly register: number,
    /** The forms that have it as their mnemonic, in the order that they are tried. */
    readonly opcodes: readonly Opcode[] | undefined,
  ) {}
}

export class Words {
  readonly mnemonics = new Map<string, Opcode[]>();
  private readonly registers = new Map<string, number>();
  private readonly all: Word[] = [];

  constructor(
    private readonly assembler: Assembler,
    code: MachineCode,
  ) {
    code.registers.forEach((names, id) =>
      names.forEach((name) => this.registers.set(name.toLowerCase(), id)),
    );
    code.forms.forEach(({ syntax }, index) => {
      if (syntax === undefined) return;
      const mnemonic = String(syntax[0]).split(" ")[0].toLowerCase();
      this.mnemonics.set(mnemonic, [...(this.mnemonics.get(mnemonic) ?? []), FIRST_TARGET_OPCODE + index]);
    });
  }

  /** `name` is a number that the scanner gave. */
  at(name: number): Word {
    const { all } = this;
    while (all.length <= name) {
      const text = this.assembler.scanner.spellings[all.length];
      // Most words are a compiler's labels, which can be nothing else.
      if (/^\.L.*\d$/.test(text)) all.push(new Word(text, text, -1, undefined));
      else {
        const lowerCase = text.toLowerCase();
        all.push(
          new Word(text, lowerCase, this.registers.get(lowerCase) ?? -1, this.mnemonics.get(lowerCase)),
        );
      }
    }
    return all[name];
  }

  symbolOf(word: Word): SymbolId {
    if (word.symbol === NO_SYMBOL) word.symbol = this.assembler.values.symbolNamed(word.text);
    return word.symbol;
  }
}
