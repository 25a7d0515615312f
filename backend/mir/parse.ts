/**
 * Reads machine IR as `print.ts` writes it. Each function's LLVM IR is read first, for its signature and for the
 * symbols that reading makes; the text then replaces its code.
 */
import { Frame, type Context } from "../context.ts";
import { fail, nearestMatch, type Advice, type SourceFile } from "../diagnostics.ts";
import type { FunctionDefinition } from "../ir/module.ts";
import { Binding, type SymbolId } from "../object/symbols.ts";
import { ABOVE_STACK_POINTER } from "../passes/frame.ts";
import type { AssemblyInfo } from "../subtarget.ts";
import { FIRST_TARGET_OPCODE, Op, operationName, type Opcode } from "../target/operations.ts";
import { NO_TYPE, parseType, type Type } from "../target/types.ts";
import { alignmentFlag, CERTAIN, framingFlag } from "./flags.ts";
import { NO_OPERATOR } from "./literals.ts";
import { blockOperand, ENTRY, isValue, NO_BLOCK, NO_INST, NO_OPERAND, registerOperand } from "./operand.ts";
import { valueOf, valueOperand } from "./operand.ts";
import type { Block, Inst, Operand, Register, Slot, Value } from "./operand.ts";
import { FLAG_NAMES, Labels, registerName, type Division } from "./spelling.ts";

/** Values and blocks keep their numbers, and each number below the greatest costs memory. */
const MAX_NUMBER = 1 << 24;
const NUMBERS_PER_BYTE = 16;
const NUMBERS_IN_ANY_FILE = 1 << 18;
const SYMBOL = String.raw`@(?:[\w.$]+|"(?:[^"\\]|\\.)*")|label\d+`;
const ADDRESS = new RegExp(String.raw`^(?:(\S+?)\()?(${SYMBOL}|slot\d+|stack)([+-]\d{1,15})?(\))?$`);
/** An item of a list: up to a comma or the flags, outside quotes. */
const ITEM = /(?:"(?:[^"\\]|\\.)*"|[^,\s])+/g;
const ENDINGS = [Op.Jump, Op.JumpIndirect, Op.Switch, Op.Return, Op.TailCall, Op.Unreachable];

interface Line {
  readonly text: string;
  readonly start: number;
}

export class Parser {
  private readonly bodies = new Map<string, Line[]>();
  private readonly labels: Labels;
  private readonly opcodes = new Map<string, Opcode>();
  private readonly registers: Map<string, Register>;
  private line: Line = { text: "", start: 0 };
  private block = NO_BLOCK;
  /** Each value and block that is used, with the first line that does so. */
  private readonly uses = new Map<Operand, Line>();
  private readonly defined = new Set<Operand>();

  constructor(
    private readonly context: Context,
    private readonly file: SourceFile,
    division: Division,
    /** Whether the code is past `expand`, so that a block may end in anything. */
    private readonly fallsThrough: boolean,
  ) {
    const { module, subtarget } = context;
    const { instructions, registers } = subtarget.target;
    this.labels = new Labels(module.symbols);
    this.labels.update();
    for (const op of Object.values(Op))
      if (typeof op === "number") this.opcodes.set(`#${operationName(op)}`, op);
    instructions.forEach(({ name }, id) => this.opcodes.set(name, FIRST_TARGET_OPCODE + id));
    this.registers = new Map(
      registers.flatMap(({ names }, id) =>
        names.map((name) => [registerName(name), id as Register] as const),
      ),
    );
    this.index(division.end);
  }

  private index(from: number): void {
    const { functions, symbols } = this.context.module;
    const known = new Set(functions.map(({ global }) => symbols.info(global.symbol).name));
    let body: Line[] | undefined;
    for (const { 0: text, index } of Buffer.from(this.file.text).toString("latin1", from).matchAll(/\S.*/g)) {
      if (text[0] === ";") continue;
      this.line = { text: text.trimEnd(), start: from + index };
      if (text.startsWith("function @")) {
        const name = this.nameOf(this.line.text.slice("function ".length));
        if (this.bodies.has(name)) this.fail("this function is given twice");
        if (!known.has(name))
          this.fail("the LLVM IR above does not define this function", nearestMatch(name, known));
        this.bodies.set(name, (body = []));
      }
      (body ?? this.fail("expected 'function @name'")).push(this.line);
    }
  }

  /** `onSignature` is called between the function's LLVM IR and its machine IR. */
  read(definition: FunctionDefinition, onSignature: () => void): void {
    const { fn, module } = this.context;
    const { name } = module.symbols.info(definition.global.symbol);
    const [heading, ...lines] =
      this.bodies.get(name) ?? fail(definition.global.span, "this function has no machine IR below");
    this.labels.skip();
    definition.read(fn, this.context.subtarget);
    this.labels.update();
    onSignature();
    fn.clearCode();
    this.context.frame = new Frame();
    this.block = NO_BLOCK;
    this.uses.clear();
    this.defined.clear();
    for (this.line of lines) {
      fn.currentOrigin = this.line.start;
      const [, number] = /^b(\d+):$/.exec(this.line.text) ?? [];
      if (number !== undefined) this.startBlock(number);
      else if (this.block === NO_BLOCK) this.declaration(this.line.text);
      else this.instruction(this.line.text);
    }
    this.line = heading;
    if (fn.layout.length === 0 || fn.layout.at(0) !== ENTRY) this.fail("a function starts with the block b0");
    for (const [operand, line] of this.uses) {
      this.line = line;
      if (!this.defined.has(operand))
        this.fail(`this uses a ${isValue(operand) ? "value" : "block"} that is not defined`);
    }
    fn.currentOrigin = heading.start;
    if (!this.fallsThrough) this.requireEndings(heading);
  }

  private requireEndings(heading: Line): void {
    const { fn } = this.context;
    this.line = heading;
    for (let i = 0; i < fn.layout.length; i++) {
      const last = fn.last(fn.layout.at(i));
      if (last === NO_INST || !ENDINGS.includes(fn.opcode(last)))
        this.fail(`b${fn.layout.at(i)} does not end in a jump or a return`);
    }
  }

  private fail(message: string, advice?: Advice): never {
    const { start, text } = this.line;
    fail({ file: this.file, start, end: start + text.length }, message, advice);
  }

  private json<T>(text: string): T {
    try {
      return JSON.parse(text);
    } catch {
      this.fail(`'${text.slice(0, 40)}' is not well formed`);
    }
  }

  private nameOf(symbol: string): string {
    return symbol[1] === '"' ? this.json(symbol.slice(1)) : symbol.slice(1);
  }

  private declaration(text: string): void {
    const { fn, frame, subtarget, module } = this.context;
    let found: RegExpExecArray | null;
    if ((found = /^frame (\w+) = (.*)$/.exec(text))) {
      if (!Object.hasOwn(frame, found[1]))
        this.fail(`a frame has no '${found[1]}'`, nearestMatch(found[1], Object.keys(frame)));
      Object.assign(frame, { [found[1]]: this.json(found[2]) });
    } else if (
      (found = /^slot(\d+): (\d+) bytes, (?:fixed|aligned to ([1-9]\d*))(?:, at (-?\d+))?$/.exec(text))
    ) {
      const [slot, size, alignment = 1, offset = 0] = found
        .slice(1)
        .map((part) => (part ? +part : undefined));
      if (slot !== fn.slots.length) this.fail(`expected slot${fn.slots.length}`);
      fn.slots.push({ size: size ?? 0, alignment, fixed: found[3] === undefined, offset });
    } else if ((found = /^asm\d+ = (\{.*)$/.exec(text))) subtarget.defineAssembly(this.assembly(found[1]));
    else if ((found = /^declare (@.*) (temporary|local|global|weak)$/.exec(text))) {
      const key = (found[2][0].toUpperCase() + found[2].slice(1)) as keyof typeof Binding;
      module.symbols.intern(this.nameOf(found[1]), Binding[key]);
    } else if ((found = /^declare label(\d+)(?: = (\d{1,3}) bytes (-?\d+)| = table (.*))?$/.exec(text))) {
      this.labels.set(Number(found[1]), this.newLabel(found[2], found[3], found[4]));
    } else if ((found = /^b(\d+) is (\S+)$/.exec(text)))
      fn.setLabel(this.blockNumbered(found[1]), this.symbol(found[2]));
    else this.fail("expected a declaration, or a block such as 'b0:'");
  }

  private assembly(text: string): AssemblyInfo {
    const info = this.json<AssemblyInfo>(text);
    const isList = (list: unknown): boolean =>
      Array.isArray(list) && list.every((item) => item instanceof Object);
    return isList(info.operands) ? info : this.fail("inline assembly needs a list of 'operands'");
  }

  private newLabel(size: string | undefined, value: string, entries: string | undefined): SymbolId {
    const { data, module } = this.context;
    if (size !== undefined) return data.pooled(Number(size), BigInt(value));
    if (entries === undefined) return module.symbols.newLabel();
    return data.jumpTable((entries.match(ITEM) ?? []).map((entry) => this.symbol(entry)));
  }

  private symbol(text: string): SymbolId {
    if (text[0] === "@") return this.context.routine(this.nameOf(text));
    return this.labels.symbolOf(Number(text.slice("label".length))) ?? this.fail(`${text} is not declared`);
  }

  private number(digits: string): number {
    const limit = Math.min(MAX_NUMBER, NUMBERS_IN_ANY_FILE + NUMBERS_PER_BYTE * this.file.text.length);
    return Number(digits) < limit ? Number(digits) : this.fail(`${digits} is too large a number here`);
  }

  private blockNumbered(digits: string): Block {
    const { fn } = this.context;
    while (fn.blockCount <= this.number(digits)) fn.newBlock();
    return Number(digits) as Block;
  }

  private startBlock(digits: string): void {
    this.block = this.blockNumbered(digits);
    this.define(blockOperand(this.block));
    this.context.fn.layout.push(this.block);
  }

  private define(operand: Operand): void {
    if (this.defined.has(operand)) this.fail("this is defined twice");
    this.defined.add(operand);
  }

  // instruction = [result {"," result} "="] opcode [operand {"," operand}] ["[" {flag} "]"]
  private instruction(text: string): void {
    const { fn } = this.context;
    const [, results = "", name, inputs, flags = ""] =
      /^(?:([%$][^=]*?)\s*=\s*)?(\S+)\s*(.*?)\s*(?:\[([\w\s=-]*)\])?$/.exec(text) ?? [];
    const [written, read] = [results, inputs].map((list) => list.match(ITEM) ?? []);
    const inst = this.create(name, written.length, written.length + read.length);
    written.forEach((result, index) => fn.setResult(inst, index, this.result(result)));
    read.forEach((input, index) => fn.setOperand(inst, written.length + index, this.operand(input)));
    fn.setFlags(
      inst,
      (flags.match(/\S+/g) ?? []).reduce((bits, flag) => bits | this.flag(flag), 0),
    );
    fn.insert(this.block, NO_INST, inst);
  }

  private create(name: string, resultCount: number, operandCount: number): Inst {
    const { fn, subtarget } = this.context;
    const [head, ...types] = name[0] === "#" ? name.split(".") : [name];
    const statement = /^#asm(\d+)$/.exec(name)?.[1];
    const opcode =
      statement !== undefined && Number(statement) < subtarget.assemblies().length
        ? FIRST_TARGET_OPCODE + subtarget.target.instructions.length + Number(statement)
        : (this.opcodes.get(head) ??
          this.fail(`unknown instruction '${head}'`, nearestMatch(head, this.opcodes.keys())));
    if (opcode >= FIRST_TARGET_OPCODE) {
      const { operands, resultCount: results } = subtarget.info(opcode);
      const inputs = operands.length - results + operands.filter(({ tiedTo }) => tiedTo >= 0).length;
      const mayNameMode = subtarget.target.modes.enter.length > 0 && operandCount === results + inputs + 1;
      this.context.frame.usesModes ||= mayNameMode;
      if (resultCount !== results || (operandCount !== results + inputs && !mayNameMode))
        this.fail(`'${name}' has ${results} results and ${inputs} inputs`);
    }
    const [type = NO_TYPE, source = NO_TYPE] = types.map((each) => this.type(each));
    const inst = fn.create(opcode, type, resultCount, operandCount);
    fn.setSourceType(inst, source);
    return inst;
  }

  private type(name: string): Type {
    return parseType(name) ?? this.fail(`unknown type '${name}'`);
  }

  private flag(text: string): number {
    const [name, value] = text.split("=");
    if (name === "chance" && Number(value) < CERTAIN) return Number(value);
    if (name === "framing" && Number(value) in this.context.frame.changes) return framingFlag(Number(value));
    if (name === "align" && Number(value) > 0) return alignmentFlag(Number(value));
    return FLAG_NAMES.get(text) ?? this.fail(`unknown flag '${text}'`, nearestMatch(text, FLAG_NAMES.keys()));
  }

  // result = register | value [":" class ["(" type ")"]]
  private result(text: string): Operand {
    const { fn, subtarget } = this.context;
    const [, name, className, type] = /^(%\d+|\$.*)(?::(\S+?)(?:\((\w+)\))?)?$/.exec(text) ?? [];
    const result = this.operand(name ?? this.fail(`expected a value or a register, found '${text}'`));
    if (isValue(result)) this.define(result);
    if (className === undefined) return result;
    const names = subtarget.target.classes.map((each) => each.name);
    if (!names.includes(className)) this.fail(`unknown class '${className}'`, nearestMatch(className, names));
    fn.setClass(valueOf(result), names.indexOf(className), type ? this.type(type) : subtarget.word);
    return result;
  }

  private operand(text: string): Operand {
    const { fn } = this.context;
    if (text === "none") return NO_OPERAND;
    if (/^-?\d{1,1300}$/.test(text)) return fn.literals.exactly(BigInt(text));
    if (text[0] === "$") {
      return registerOperand(
        this.registers.get(text) ??
          this.fail(`unknown register '${text}'`, nearestMatch(text, this.registers.keys())),
      );
    }
    if (!/^[%b]\d+$/.test(text)) return this.address(text);
    const number = this.number(text.slice(1));
    while (text[0] === "%" && fn.valueCount <= number) fn.newValue();
    const operand =
      text[0] === "%" ? valueOperand(number as Value) : blockOperand(this.blockNumbered(text.slice(1)));
    if (!this.uses.has(operand)) this.uses.set(operand, this.line);
    return operand;
  }

  private address(text: string): Operand {
    const { fn, subtarget } = this.context;
    const [, operator, base, offset = "0", close] = ADDRESS.exec(text) ?? [];
    if (base === undefined || (operator === undefined) !== (close === undefined))
      this.fail(`expected an operand, found '${text}'`);
    if (base[0] === "s") {
      const slot = base === "stack" ? ABOVE_STACK_POINTER : (Number(base.slice("slot".length)) as Slot);
      if (slot >= fn.slots.length) this.fail(`${base} is not declared`);
      return fn.literals.slot(slot, Number(offset));
    }
    const { operators } = subtarget.target;
    if (operator !== undefined && !operators.includes(operator))
      this.fail(`unknown operator '${operator}'`, nearestMatch(operator, operators));
    return fn.literals.symbol(
      this.symbol(base),
      Number(offset),
      operator ? operators.indexOf(operator) : NO_OPERATOR,
    );
  }
}
