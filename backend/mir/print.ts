/** Prints machine IR at any stage. */
import type { Context } from "../context.ts";
import { FIRST_TARGET_OPCODE, operationName } from "../target/operations.ts";
import { NO_TYPE, typeName } from "../target/types.ts";
import { NO_CLASS } from "./function.ts";
import { NO_OPERATOR } from "./literals.ts";
import { isValue, Kind, kindOf, NO_INST, payloadOf, valueOf, type Inst, type Operand } from "./operand.ts";

export function printFunction(context: Context): string {
  const { fn, module } = context;
  const lines = [`function @${module.symbols.info(fn.symbol).name}`];
  fn.slots.forEach(({ size, alignment, fixed, offset }, slot) => {
    lines.push(`  slot${slot}: ${size} bytes, ${fixed ? `at ${offset}` : `aligned to ${alignment}`}`);
  });
  for (let i = 0; i < fn.layout.length; i++) {
    lines.push(`b${fn.layout.at(i)}:`);
    for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST; inst = fn.next(inst))
      lines.push(`  ${printInstruction(context, inst)}`);
  }
  return `${lines.join("\n")}\n`;
}

function printInstruction(context: Context, inst: Inst): string {
  const { fn, subtarget } = context;
  const opcode = fn.opcode(inst);
  const types = [fn.type(inst), fn.sourceType(inst)].filter((type) => type !== NO_TYPE).map(typeName);
  const name =
    opcode >= FIRST_TARGET_OPCODE
      ? subtarget.info(opcode).name
      : [`#${operationName(opcode)}`, ...types].join(".");
  const operands = Array.from({ length: fn.operandCount(inst) }, (_, index) => fn.operand(inst, index));
  const results = operands.splice(0, fn.resultCount(inst)).map((result) => {
    const registerClass = isValue(result) ? fn.classOf(valueOf(result)) : NO_CLASS;
    return (
      printOperand(context, result) +
      (registerClass === NO_CLASS ? "" : `:${subtarget.target.classes[registerClass].name}`)
    );
  });
  const inputs = operands.map((operand) => printOperand(context, operand)).join(", ");
  return `${results.length > 0 ? `${results.join(", ")} = ` : ""}${name} ${inputs}`.trimEnd();
}

function printOperand(
  { fn: { literals }, subtarget: { target }, module }: Context,
  operand: Operand,
): string {
  const displaced = (base: string): string => {
    const offset = literals.offsetOf(operand);
    return offset === 0 ? base : `${base}${offset > 0 ? "+" : ""}${offset}`;
  };
  switch (kindOf(operand)) {
    case Kind.Value:
      return `%${payloadOf(operand)}`;
    case Kind.Register:
      return `$${target.registers[payloadOf(operand)].names[0]}`;
    case Kind.Block:
      return `b${payloadOf(operand)}`;
    case Kind.Slot:
      return displaced(literals.slotOf(operand) < 0 ? "stack" : `slot${literals.slotOf(operand)}`);
    case Kind.Symbol: {
      const symbol = literals.symbolOf(operand);
      const address = displaced(`@${module.symbols.info(symbol).name || symbol}`);
      return literals.operatorOf(operand) === NO_OPERATOR
        ? address
        : `${target.operators[literals.operatorOf(operand)]}(${address})`;
    }
    default:
      return String(literals.bigintOf(operand));
  }
}
