/** Fills in the template of inline assembly once its operands have registers. */
import type { Context } from "../context.ts";
import {
  isConstant,
  isRegister,
  NO_REGISTER,
  registerOf,
  ZERO,
  type Inst,
  type Operand,
} from "../mir/operand.ts";
import type { AssemblyInfo } from "../subtarget.ts";

/** The modifiers that ask for a part of a register. */
const WIDTHS: Readonly<Record<string, number>> = { b: 8, w: 16, k: 32, q: 64 };

/** `unique` tells this statement from every other of the module. */
export function fillTemplate(
  context: Context,
  inst: Inst,
  { template, named, operands }: AssemblyInfo,
  unique: number,
): string {
  const { fn, subtarget } = context;
  const { registers, memorySyntax, immediateMark } = subtarget.target;
  fn.currentOrigin = fn.origin(inst);
  return template.replace(
    /\$(?:\$|(\d+)|\{(\d*):?(\w*)\})/g,
    (text, plain?: string, braced?: string, modifier = "") => {
      if (text === "$$") return "$";
      if (modifier === "uid") return String(unique);
      const use = (plain ?? braced) ? named[Number(plain ?? braced)] : undefined;
      if (use === undefined || !/^[cinzaPbwkq]?$/.test(modifier))
        context.unsupported(`inline assembly cannot fill in '${text}'`);
      const operand = fn.operand(inst, use.operand);
      const zero = subtarget.zeroRegister(subtarget.wordClass);
      if (modifier === "i") return isRegister(operand) ? "" : "i";
      if (modifier === "z" && operand === ZERO && zero !== NO_REGISTER) return registers[zero].names[0];
      if (!isRegister(operand))
        return (modifier === "" ? immediateMark : "") + literalText(context, operand, modifier === "n");
      const parts = modifier in WIDTHS ? subtarget.lowParts(WIDTHS[modifier]) : operands[use.operand].named;
      const [name] = registers[parts?.[registerOf(operand)] ?? registerOf(operand)].names;
      return use.indirect || modifier === "a" ? memorySyntax.join(name) : name;
    },
  );
}

function literalText({ fn: { literals }, module }: Context, literal: Operand, negated: boolean): string {
  if (isConstant(literal)) return String(negated ? -literals.bigintOf(literal) : literals.bigintOf(literal));
  const { name } = module.symbols.info(literals.symbolOf(literal));
  const offset = literals.offsetOf(literal);
  return (
    (/^[A-Za-z_.$][\w.$]*$/.test(name) ? name : JSON.stringify(name)) +
    (offset === 0 ? "" : offset > 0 ? `+${offset}` : offset)
  );
}
