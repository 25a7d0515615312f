/**
 * Matches an instruction against the syntax of each form that has its mnemonic. If none fits, the mistake that is
 * reported is that of the form which got furthest.
 */
import { fail } from "../diagnostics.ts";
import { MachineInstruction } from "../object/streamer.ts";
import { NO_SYMBOL } from "../object/symbols.ts";
import { passes } from "../target/features.ts";
import {
  exactValue,
  fitsOperand,
  NO_RELOCATION,
  setExact,
  type Form,
  type OperandKind,
} from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE, type Opcode } from "../target/operations.ts";
import type { Assembler } from "./assembler.ts";
import { underOperator } from "../object/printer.ts";
import { marksWithDollar, type Spelling, spellingsOf } from "./syntax.ts";
import { Char, Class, CLASSES, type Scanner } from "./scanner.ts";
import { isNumber, type Value } from "./values.ts";
import { Expansions } from "../object/forms.ts";
import type { Word } from "./words.ts";

/** Why a form does not fit. Of two that fail at one place, the later reason says more. */
enum Miss {
  End,
  Text,
  Operand,
  Operator,
  Range,
  Guard,
  Features,
}

export class InstructionReader {
  private readonly instruction = new MachineInstruction();
  private readonly scanner: Scanner;
  private readonly spellings: (Spelling[] | undefined)[];
  private marksImmediates: boolean | undefined;
  /** Whether a symbol that no relocation can carry is taken for a number that is defined further down. */
  private insist = false;
  private literal = true;
  private hinted = false;
  private miss = Miss.End;
  private missAt = -1;
  private missEnd = 0;
  private missForm = 0;
  private missItem = 0;
  private missValue = 0n;
  private form = 0;
  private item = 0;

  constructor(private readonly assembler: Assembler) {
    this.scanner = assembler.scanner;
    this.spellings = assembler.code.forms.map(() => undefined);
  }

  /** Reads the operands, and sends the instruction. True if they were all registers and literal numbers. */
  read(opcodes: readonly Opcode[]): boolean {
    const { scanner, instruction } = this;
    const start = scanner.at;
    this.literal = true;
    for (let round = 0; round < 2; round++) {
      this.insist = round > 0;
      this.missAt = -1;
      for (let i = 0; i < opcodes.length; i++) {
        scanner.at = start;
        instruction.opcode = opcodes[i];
        if (!this.match(opcodes[i] - FIRST_TARGET_OPCODE)) continue;
        // A hint is not written, as it only matters to linkers that shorten code, but its instruction keeps its size.
        const { object } = this.assembler;
        if (this.hinted) object.current.patchedUpTo = object.current.data.length + 1;
        object.instruction(instruction);
        if (this.assembler.code.forms[opcodes[i] - FIRST_TARGET_OPCODE].delayed) this.fillSlot();
        return this.literal;
      }
      if (this.miss !== Miss.Operator) break;
    }
    return this.report();
  }

  private fillSlot(): void {
    const { object, code } = this.assembler;
    const { fillsSlotsUnless, nop } = code.dialect;
    if (fillsSlotsUnless === undefined || object.enabled[fillsSlotsUnless] !== 0) return;
    nop?.(this.instruction, new Expansions(code, object));
    this.literal = false;
  }

  private match(index: number): boolean {
    const { scanner } = this;
    const start = scanner.at;
    const spellings = (this.spellings[index] ??= spellingsOf(this.assembler.code.forms[index]));
    for (let i = 0; i < spellings.length; i++) {
      scanner.at = start;
      if (this.matchSpelling(index, spellings[i])) return true;
    }
    return false;
  }

  private matchSpelling(index: number, { items, implied }: Spelling): boolean {
    const { scanner, instruction } = this;
    const form = this.assembler.code.forms[index];
    for (let i = 0; i < implied.length; i += 2) {
      instruction.values[implied[i]] = implied[i + 1];
      instruction.symbols[implied[i]] = NO_SYMBOL;
    }
    this.form = index;
    this.hinted = false;
    for (let i = 0; i < items.length; i++) {
      const item = (this.item = items[i]);
      const byte = scanner.peek();
      if (item >= 0 && (byte === item || (CLASSES[byte] === Class.Letter && (byte | 32) === item)))
        scanner.at++;
      else if (scanner.atEnd() && this.fillDefaults(form, items, i)) break;
      else if (item === Char.Open && byte === Char.Zero && scanner.match(/0 *\(/y) !== undefined) continue;
      else if (item >= 0) return this.missed(Miss.Text, scanner.at);
      else if (form.operands[~item].members !== undefined) {
        if (!this.register(form.operands[~item], ~item)) return false;
      } else if (
        byte === Char.Open &&
        i + 2 < items.length &&
        items[i + 1] === Char.Open &&
        this.isRegisterInParentheses()
      ) {
        if (!this.number(form.operands[~item], ~item, 0, scanner.at)) return false;
      } else if (!this.immediate(form.operands[~item], ~item)) return false;
    }
    if (!scanner.atEnd()) return this.missed(Miss.End, scanner.at);
    if (form.guard !== undefined && !form.guard(instruction)) return this.missed(Miss.Guard, scanner.at);
    return passes(form.test, this.assembler.object.enabled) || this.missed(Miss.Features, scanner.at);
  }

  /** True if the items from `start` on are operands with defaults, and what separates them. */
  private fillDefaults({ operands }: Form, items: Int32Array, start: number): boolean {
    for (let i = start; i < items.length; i++) {
      if (items[i] >= 0) continue;
      const value = operands[~items[i]].default;
      if (value === undefined) return false;
      this.instruction.values[~items[i]] = value;
      this.instruction.symbols[~items[i]] = NO_SYMBOL;
    }
    return items[items.length - 1] < 0;
  }

  /** `(a0)` stands for `0(a0)`. */
  private isRegisterInParentheses(): boolean {
    const { scanner } = this;
    const start = scanner.at++;
    const found =
      !scanner.atEnd() &&
      (scanner.accept(Char.Comma) || this.assembler.words.at(scanner.word()).register >= 0);
    scanner.at = start;
    return found;
  }

  private register(kind: OperandKind, position: number): boolean {
    const { scanner, instruction } = this;
    const start = scanner.at;
    const word = scanner.text[start] === Char.Newline ? undefined : this.assembler.words.at(scanner.word());
    let register = word?.register ?? -1;
    const { registerNumbers } = this.assembler.code.dialect;
    if (registerNumbers !== undefined && /^\d+$/.test(word?.text ?? ""))
      register = registerNumbers.findIndex(
        (number, id) => number === Number(word?.text) && kind.members?.[id] === 1,
      );
    if (register < 0 || kind.members?.[register] !== 1) return this.missed(Miss.Operand, start);
    instruction.values[position] = register;
    instruction.symbols[position] = NO_SYMBOL;
    return true;
  }

  private immediate(kind: OperandKind, position: number): boolean {
    const { scanner, assembler, instruction } = this;
    const { expressions } = assembler;
    const start = scanner.at;
    const first = scanner.text[start];
    let operator = -1;
    if (
      first === Char.Open
        ? this.isRegisterInParentheses()
        : first === Char.Dollar && (this.marksImmediates ??= marksWithDollar(assembler.code.forms))
    )
      return this.missed(Miss.Operand, start);
    if (
      first === Char.Percent ||
      (CLASSES[first] === Class.Letter
        ? kind.names !== undefined || !kind.relative
        : CLASSES[first] === Class.Digit && !kind.numbers)
    ) {
      const word = assembler.words.at(scanner.word());
      const named = kind.names?.get(word.text) ?? kind.names?.get(word.lowerCase);
      if (named !== undefined) return this.number(kind, position, named, start);
      if (first === Char.Percent) operator = assembler.code.operators.indexOf(word.lowerCase);
      if (operator >= 0) scanner.expect(Char.Open);
      else if (this.isRegisterName(word) || first === Char.Percent || !kind.numbers)
        return this.missed(Miss.Operand, start);
      else scanner.at = start;
    }
    if (operator < 0 && CLASSES[first] < Class.Digit && first !== Char.Minus && !expressions.isNext())
      return this.missed(Miss.Operand, start);
    let takesSymbol = kind.relocations[operator + 1] !== NO_RELOCATION;
    if (operator >= 0)
      this.hinted ||= assembler.code.relocations[kind.relocations[operator + 1]]?.patches.length === 0;
    const from = scanner.at;
    if (expressions.quick()) {
      const { symbol } = expressions;
      if (symbol === NO_SYMBOL && operator < 0) return this.number(kind, position, expressions.offset, start);
      if (symbol !== NO_SYMBOL && takesSymbol && (operator < 0 || scanner.accept(Char.Close))) {
        this.literal = false;
        instruction.symbols[position] = symbol;
        instruction.values[position] = 0;
        instruction.operators[position] = operator;
        return true;
      }
      scanner.at = from;
    }
    this.literal = false;
    const value = operator < 0 ? expressions.readWithSuffix() : expressions.read();
    if (operator >= 0) scanner.expect(Char.Close);
    else if ((operator = expressions.suffix) >= 0)
      takesSymbol = kind.relocations[operator + 1] !== NO_RELOCATION;
    if (!takesSymbol && (operator >= 0 || (!isNumber(value) && !this.insist)))
      return this.missed(Miss.Operator, start);
    return this.computed(kind, position, value, operator, takesSymbol, start);
  }

  /** Where a register is printed with a mark such as `%`, its bare name is also free for a symbol. */
  private isRegisterName({ register, text }: Word): boolean {
    return (
      register >= 0 && (/^[$%]/.test(text) || /^[A-Za-z]/.test(this.assembler.code.registers[register][0]))
    );
  }

  private computed(
    kind: OperandKind,
    position: number,
    value: Value,
    operator: number,
    takesSymbol: boolean,
    start: number,
  ): boolean {
    const { assembler, instruction } = this;
    const { code, object } = assembler;
    instruction.operators[position] = operator;
    if (takesSymbol && value.symbol !== NO_SYMBOL && value.minus === NO_SYMBOL) {
      instruction.symbols[position] = value.symbol;
      instruction.values[position] = assembler.addendOf(value, start);
      return true;
    }
    let number = assembler.expressions.numberOf(value, start);
    if (operator >= 0) {
      number *= BigInt(code.addressUnit);
      const relocation = code.relocations[kind.relocations[operator + 1]];
      if (
        relocation?.via !== "symbol" ||
        relocation.relative ||
        relocation.patches.length !== 1 ||
        relocation.check?.(number, 0n) === false
      ) {
        instruction.symbols[position] = object.absolute(Number(number));
        instruction.values[position] = 0;
        return true;
      }
      number = relocation.patches[0].value(number, 0n, 0n);
    }
    // A word with its top bit set may be written as signed or as unsigned.
    if (kind.min < 0 && kind.wrap === 0 && number === BigInt.asUintN(code.wordBits, number))
      number = BigInt.asIntN(code.wordBits, number);
    if (kind.min >= 0 && kind.max >= 2 ** 63) number = BigInt.asUintN(64, number);
    setExact(instruction, position, number);
    return this.number(kind, position, instruction.values[position], start);
  }

  private number(kind: OperandKind, position: number, value: number, start: number): boolean {
    this.instruction.values[position] = value;
    this.instruction.symbols[position] = NO_SYMBOL;
    // Where a linker would put a plain distance in the field, a number is an address.
    if (kind.relative && kind.relocations[0] >= 0 && this.assembler.object.isOfData(kind.relocations[0])) {
      this.instruction.symbols[position] = this.assembler.object.absolute(value);
      [this.instruction.values[position], this.instruction.operators[position], this.literal] = [
        0,
        -1,
        false,
      ];
      return true;
    }
    if (fitsOperand(kind, value)) return true;
    const wrapped = value < 0 ? value + kind.modulus : value - kind.modulus;
    if (Math.abs(value) < kind.modulus && value >= -kind.modulus / 2 && fitsOperand(kind, wrapped))
      return this.number(kind, position, wrapped, start);
    // Small targets reach their sign bit with numbers that `quick` reads.
    const { wordBits } = this.assembler.code;
    if (
      kind.min < 0 &&
      value >= 2 ** (wordBits - 1) &&
      value < 2 ** wordBits &&
      fitsOperand(kind, value - 2 ** wordBits)
    )
      return this.number(kind, position, value - 2 ** wordBits, start);
    return this.missed(Miss.Range, start);
  }

  private missed(miss: Miss, at: number): false {
    if (at < this.missAt || (at === this.missAt && miss <= this.miss)) return false;
    this.miss = miss;
    this.missAt = at;
    this.missEnd = this.scanner.at;
    this.missForm = this.form;
    this.missItem = this.item;
    if (miss === Miss.Range) this.missValue = exactValue(this.instruction, ~this.item);
    return false;
  }

  private report(): never {
    const { scanner, missItem } = this;
    const { code, object } = this.assembler;
    const form = code.forms[this.missForm];
    const kind = form.operands[~missItem];
    scanner.at = this.missEnd;
    const span = scanner.spanFrom(this.missAt);
    if (this.miss === Miss.Range) fail(span, `expected ${kind.description}, found ${this.missValue}`);
    if (this.miss === Miss.Guard) fail(scanner.statement(), `no form of '${form.name}' takes these values`);
    if (this.miss === Miss.Operator) {
      const operators = code.operators.filter(
        (_, operator) => kind.relocations[operator + 1] !== NO_RELOCATION,
      );
      fail(
        span,
        `expected ${[kind.description, ...operators.map((operator) => underOperator(operator, "symbol", ""))].join(" or ")}`,
      );
    }
    if (this.miss === Miss.Features) {
      const { names } = code.features;
      const changes = [
        ...form.test.requires.filter((id) => !object.enabled[id]).map((id) => `+${names[id]}`),
        ...form.test.unless.filter((id) => object.enabled[id]).map((id) => `-${names[id]}`),
      ];
      fail(scanner.statement(), `'${form.name}' needs the features ${changes.join(",")}`, {
        fix: `give --features ${changes.join(",")}`,
      });
    }
    scanner.at = this.missAt;
    const usage = form.syntax
      ?.map((part) =>
        typeof part === "string"
          ? part
          : (form.composites.find(({ at }) => at === part)?.kind.spellings[0] ?? form.operands[part]).name,
      )
      .join("");
    const wanted =
      this.miss === Miss.End
        ? "the end of the line"
        : this.miss === Miss.Text
          ? `'${String.fromCharCode(missItem)}'`
          : kind.description;
    return scanner.unexpected(wanted, { fix: `the syntax is ${usage}` });
  }
}
