/** Prints machine IR at any stage, with all that `parse.ts` needs to carry on from there. */
import { Frame, type Context } from "../context.ts";
import { Binding, type SymbolId } from "../object/symbols.ts";
import { FIRST_TARGET_OPCODE, operationName } from "../target/operations.ts";
import { NO_TYPE, typeName } from "../target/types.ts";
import { alignmentOf, CERTAIN, Flag, FRAMING_BITS, framingOf } from "./flags.ts";
import { NO_CLASS, NO_LABEL } from "./function.ts";
import { NO_OPERATOR } from "./literals.ts";
import { ENTRY, isBlock, isValue, Kind, kindOf, NO_INST, payloadOf, valueOf } from "./operand.ts";
import type { Inst, Operand } from "./operand.ts";
import { FLAG_NAMES, Labels, registerName, symbolName } from "./spelling.ts";

export class Printer {
  private readonly labels: Labels;
  /** The symbols from this one on were made by passes, for the current function. */
  private firstOwn = 0;

  constructor(private readonly context: Context) {
    this.labels = new Labels(context.module.symbols);
  }

  /** To be called once a function's IR has been read. */
  start(): void {
    this.firstOwn = this.context.module.symbols.count;
  }

  /** To be called before `instruction`, if passes have run since the last time. */
  numberLabels(): void {
    this.labels.update();
  }

  print(): string {
    const { fn } = this.context;
    this.numberLabels();
    const lines = [`function ${this.symbol(fn.symbol)}`, ...this.declarations().map((line) => `  ${line}`)];
    for (let i = 0; i < fn.layout.length; i++) {
      lines.push(`b${fn.layout.at(i)}:`);
      for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST; inst = fn.next(inst))
        lines.push(`  ${this.instruction(inst)}`);
    }
    return `${lines.join("\n")}\n`;
  }

  private declarations(): string[] {
    const { fn, frame, module, subtarget } = this.context;
    const plain: Record<string, unknown> = { ...new Frame() };
    const facts = Object.entries(frame)
      .filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(plain[key]))
      .map(([key, value]) => `frame ${key} = ${JSON.stringify(value)}`);
    const lines = [
      ...facts,
      ...fn.slots.map(({ size, alignment, fixed, offset }, slot) => {
        const place = fixed ? "fixed" : `aligned to ${alignment}`;
        return `slot${slot}: ${size} bytes, ${place}${fixed || offset !== 0 ? `, at ${offset}` : ""}`;
      }),
      ...subtarget.assemblies().map((info, index) => `asm${index} = ${JSON.stringify(info)}`),
    ];
    for (let symbol = this.firstOwn as SymbolId; symbol < module.symbols.count; symbol++)
      lines.push(this.declaration(symbol));
    for (let block = ENTRY; block < fn.blockCount; block++)
      if (fn.label(block) !== NO_LABEL) lines.push(`b${block} is ${this.symbol(fn.label(block))}`);
    return lines;
  }

  private declaration(symbol: SymbolId): string {
    const { module, data } = this.context;
    const { name, binding } = module.symbols.info(symbol);
    if (name !== "") return `declare ${this.symbol(symbol)} ${Binding[binding].toLowerCase()}`;
    const [constant, table] = [data.constantAt(symbol), data.tableAt(symbol)];
    const contents = constant
      ? ` = ${constant.size} bytes ${constant.value}`
      : table && ` = table ${table.map((entry) => this.symbol(entry)).join(", ")}`;
    return `declare ${this.symbol(symbol)}${contents ?? ""}`;
  }

  private symbol(symbol: SymbolId): string {
    const { name } = this.context.module.symbols.info(symbol);
    return name === "" ? `label${this.labels.numberOf(symbol)}` : symbolName(name);
  }

  instruction(inst: Inst): string {
    const { fn, subtarget } = this.context;
    const operands = Array.from({ length: fn.operandCount(inst) }, (_, index) => fn.operand(inst, index));
    const flags = this.flags(inst, operands.some(isBlock));
    const results = operands.splice(0, fn.resultCount(inst)).map((result) => {
      const registerClass = isValue(result) ? fn.classOf(valueOf(result)) : NO_CLASS;
      if (registerClass === NO_CLASS) return this.operand(result);
      const stored = fn.storedType(valueOf(result));
      const type = stored === subtarget.word ? "" : `(${typeName(stored)})`;
      return `${this.operand(result)}:${subtarget.target.classes[registerClass].name}${type}`;
    });
    return [
      results.length > 0 && `${results.join(", ")} =`,
      this.opcode(inst),
      operands.map((operand) => this.operand(operand)).join(", "),
      flags.length > 0 && `[${flags.join(" ")}]`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  private opcode(inst: Inst): string {
    const { fn, subtarget } = this.context;
    const opcode = fn.opcode(inst);
    if (subtarget.isAssembly(opcode))
      return `#asm${opcode - FIRST_TARGET_OPCODE - subtarget.target.instructions.length}`;
    if (opcode >= FIRST_TARGET_OPCODE) return subtarget.info(opcode).name;
    const types = [fn.type(inst), fn.sourceType(inst)].filter((type) => type !== NO_TYPE).map(typeName);
    return [`#${operationName(opcode)}`, ...types].join(".");
  }

  private flags(inst: Inst, hasTarget: boolean): string[] {
    const { fn } = this.context;
    const isFraming = (fn.flags(inst) & Flag.Framing) !== 0;
    const flags = fn.flags(inst) & ~(isFraming ? FRAMING_BITS : 0);
    const following = fn.next(inst) === NO_INST ? 0 : fn.flags(fn.next(inst));
    const branches = hasTarget || ((flags | following) & Flag.Glued) !== 0;
    const low = flags & (branches ? CERTAIN - 1 : Flag.Volatile - 1);
    return [
      ...(low === 0 ? [] : [branches ? `chance=${low}` : `align=${alignmentOf(low)}`]),
      ...[...FLAG_NAMES].flatMap(([name, bit]) => (((flags - low) & bit) === 0 ? [] : name)),
      ...(isFraming ? [`framing=${framingOf(fn.flags(inst))}`] : []),
    ];
  }

  private operand(operand: Operand): string {
    const { literals } = this.context.fn;
    const { target } = this.context.subtarget;
    const displaced = (base: string): string => {
      const offset = literals.offsetOf(operand);
      return offset === 0 ? base : `${base}${offset > 0 ? "+" : ""}${offset}`;
    };
    switch (kindOf(operand)) {
      case Kind.Value:
        return `%${payloadOf(operand)}`;
      case Kind.Register:
        return registerName(target.registers[payloadOf(operand)].names[0]);
      case Kind.Block:
        return `b${payloadOf(operand)}`;
      case Kind.Slot:
        return displaced(literals.slotOf(operand) < 0 ? "stack" : `slot${literals.slotOf(operand)}`);
      case Kind.Symbol: {
        const address = displaced(this.symbol(literals.symbolOf(operand)));
        return literals.operatorOf(operand) === NO_OPERATOR
          ? address
          : `${target.operators[literals.operatorOf(operand)]}(${address})`;
      }
      case Kind.None:
        return "none";
      default:
        return String(literals.bigintOf(operand));
    }
  }
}
