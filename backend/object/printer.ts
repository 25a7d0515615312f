/** Prints instructions, for `compile -S` and the disassembler. */
import {
  exactValue,
  type Form,
  formTaking,
  type MachineCode,
  type OperandKind,
} from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import type { ByteWriter } from "./bytes.ts";
import { MachineInstruction } from "./streamer.ts";
import { NO_SYMBOL } from "./symbols.ts";

export abstract class Printer {
  private readonly aliased = new MachineInstruction();
  /** Each form's syntax, with a tab after the mnemonic. */
  private readonly layouts: (readonly (string | number)[] | undefined)[];

  constructor(
    protected readonly code: MachineCode,
    protected readonly out: ByteWriter,
  ) {
    this.layouts = code.forms.map(() => undefined);
  }

  /** Prints an operand that is a symbol, or a distance from the instruction. */
  protected abstract printAddress(instruction: MachineInstruction, position: number): void;
  protected abstract printNumber(value: number): void;

  /** With `features`, it prints the preferred alias and leaves out operands that have their defaults. */
  protected print(instruction: MachineInstruction, features: Uint8Array | undefined): void {
    const { forms } = this.code;
    if (
      features !== undefined &&
      forms[instruction.opcode - FIRST_TARGET_OPCODE].alias?.(instruction, this.aliased, features)
    )
      instruction = this.aliased;
    const index = instruction.opcode - FIRST_TARGET_OPCODE;
    const { operands } = forms[index];
    const layout = this.layouts[index] ?? (this.layouts[index] = layoutOf(forms[index]));
    const { values, symbols } = instruction;
    let end = layout.length;
    for (let last = layout[end - 1]; typeof last === "number"; last = layout[end - 1]) {
      if (features === undefined && !operands[last].names?.has("")) break;
      if (values[last] !== operands[last].default || symbols[last] !== NO_SYMBOL) break;
      end = Math.max(1, end - (typeof layout[end - 2] === "string" ? 2 : 1));
    }
    const { composites } = forms[index];
    for (let i = 0; i < end; i++) {
      const part = layout[i];
      const composite = composites.length > 0 ? composites.find(({ at }) => at === part) : undefined;
      if (composite === undefined) this.printPart(part, operands, instruction);
      else {
        const {
          at,
          kind: { spellings },
        } = composite;
        const { syntax = [] } = spellings.at(formTaking(spellings, instruction, at)) as Form;
        for (const piece of syntax)
          this.printPart(typeof piece === "string" ? piece : at + piece, operands, instruction);
      }
    }
  }

  private printPart(
    part: string | number,
    operands: Form["operands"],
    instruction: MachineInstruction,
  ): void {
    if (typeof part === "string") this.out.text(part);
    else if (operands[part].members !== undefined)
      this.out.text(this.code.registers[instruction.values[part]][0]);
    else if (instruction.symbols[part] !== NO_SYMBOL || operands[part].relative || operands[part].region)
      this.printAddress(instruction, part);
    else this.printImmediate(operands[part], instruction, part);
  }

  private printImmediate({ names }: OperandKind, instruction: MachineInstruction, position: number): void {
    const value = instruction.values[position];
    if (names !== undefined)
      for (const [name, named] of names) if (named === value) return this.out.text(name);
    if (Number.isSafeInteger(value)) this.printNumber(value);
    else this.out.text(String(exactValue(instruction, position)));
  }
}

/** A symbol and its offset under a relocation operator. */
export function underOperator(operator: string, symbol: string, offset: string): string {
  return operator[0] === "@" ? `${symbol}${operator}${offset}` : `${operator}(${symbol}${offset})`;
}

function layoutOf({ syntax = [] }: Form): (string | number)[] {
  // A closing bracket is kept apart from the comma after it, which goes if the next operand is left out.
  return syntax.flatMap<string | number>((part, index) =>
    index === 0
      ? String(part).replace(" ", "\t")
      : typeof part === "string"
        ? part.split(/(?<=[)\]])(?=,)/)
        : part,
  );
}
