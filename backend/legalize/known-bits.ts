/**
 * Decides whether a legal value already is the extension of its low bits, by a bounded search back through
 * its definitions. A value met again on a cycle is assumed to be so, which holds by induction.
 */
import { IntList } from "../columns.ts";
import type { Context } from "../context.ts";
import { Flag } from "../mir/flags.ts";
import { isConstant, isSmall, NO_INST, payloadOf, type Inst, type Operand } from "../mir/operand.ts";
import { Extension } from "../target/legalization.ts";
import { FIRST_TARGET_OPCODE, isComparison, Op } from "../target/operations.ts";

const MAX_STEPS = 96;

/** Pairs: a phi with the signedness asked about, and the bits. */
const assumed = new IntList();
let steps = 0;

/** Whether the whole word `value` is the sign or zero extension of its low `bits` bits. */
export function isExtended(context: Context, value: Operand, extension: Extension, bits: number): boolean {
  assumed.clear();
  steps = 0;
  return holds(context, value, extension === Extension.Sign, bits);
}

/** Whether an extension from `from` bits is also the one asked about. */
function implies(fromSigned: boolean, from: number, signed: boolean, bits: number): boolean {
  return fromSigned === signed ? from <= bits : signed && from < bits;
}

function holds(context: Context, value: Operand, signed: boolean, bits: number): boolean {
  const { fn, subtarget } = context;
  if (bits >= subtarget.word) return true;
  if (isSmall(value)) {
    const excess = payloadOf(value) >> Math.min(31, signed ? bits - 1 : bits);
    return excess === 0 || (signed && excess === -1);
  }
  if (isConstant(value)) {
    const number = fn.literals.bigintOf(value);
    return number === (signed ? BigInt.asIntN(bits, number) : BigInt.asUintN(bits, number));
  }
  const inst = fn.definition(value);
  if (inst === NO_INST || fn.opcode(inst) >= FIRST_TARGET_OPCODE || ++steps > MAX_STEPS) return false;
  const op: Op = fn.opcode(inst);
  const type = fn.type(inst);
  const source = fn.sourceType(inst);
  switch (op) {
    case Op.SExt:
    case Op.SExtLoad:
      return implies(true, source, signed, bits);
    case Op.ZExt:
    case Op.ZExtLoad:
      return implies(false, source, signed, bits);
    case Op.Copy: {
      const promise = fn.flags(inst) & (Flag.SignExtend | Flag.ZeroExtend);
      return promise !== 0 && implies(promise === Flag.SignExtend, source, signed, bits);
    }
    case Op.Phi:
      return phiHolds(context, inst, signed, bits);
  }
  if (type === subtarget.word && !isComparison(op)) return wordOperationHolds(context, inst, signed, bits);

  const { extension } = subtarget.plan.get(op, type, source);
  if (extension === Extension.Any) return false;
  const width = isComparison(op) ? 1 : type;
  if (implies(extension === Extension.Sign, width, signed, bits)) return true;
  // With its top bit clear, a narrow result is zero-extended whichever extension its rules give.
  const shift = op === Op.LShr && isSmall(fn.operand(inst, 2)) ? payloadOf(fn.operand(inst, 2)) : 0;
  return shift > 0 && implies(false, width - shift, signed, bits);
}

function phiHolds(context: Context, phi: Inst, signed: boolean, bits: number): boolean {
  const { fn } = context;
  if ((fn.flags(phi) & Flag.Incomplete) !== 0) return false;
  const question = phi * 2 + (signed ? 1 : 0);
  for (let i = 0; i < assumed.length; i += 2) {
    if (assumed.at(i) === question && assumed.at(i + 1) <= bits) return true;
  }
  const before = assumed.length;
  assumed.push(question);
  assumed.push(bits);
  for (let i = 1; i < fn.operandCount(phi); i += 2) {
    if (holds(context, fn.operand(phi, i), signed, bits)) continue;
    assumed.length = before;
    return false;
  }
  return true;
}

function wordOperationHolds(context: Context, inst: Inst, signed: boolean, bits: number): boolean {
  const { fn } = context;
  const { word } = context.subtarget;
  const op: Op = fn.opcode(inst);
  if (op === Op.Clz || op === Op.Ctz || op === Op.Popcount) return implies(false, 8, signed, bits);
  if (fn.operandCount(inst) < 3) return false;
  const a = fn.operand(inst, 1);
  const b = fn.operand(inst, 2);
  const amount = isSmall(b) ? payloadOf(b) : 0;
  const magnitude = signed ? bits - 1 : bits;
  switch (op) {
    case Op.And:
      if (holds(context, b, false, magnitude) || holds(context, a, false, magnitude)) return true;
      return signed && holds(context, b, true, bits) && holds(context, a, true, bits);
    case Op.Or:
    case Op.Xor:
    case Op.SMin:
    case Op.SMax:
    case Op.UMin:
    case Op.UMax:
      return holds(context, b, signed, bits) && holds(context, a, signed, bits);
    case Op.Select:
      return holds(context, b, signed, bits) && holds(context, fn.operand(inst, 3), signed, bits);
    case Op.Add:
      return bits > 1 && holds(context, b, signed, bits - 1) && holds(context, a, signed, bits - 1);
    case Op.Shl:
      return isSmall(b) && bits > amount && holds(context, a, signed, bits - amount);
    case Op.LShr:
      return holds(context, a, false, Math.min(word, magnitude + amount));
    case Op.AShr:
      return signed && holds(context, a, true, Math.min(word, bits + amount));
    default:
      return false;
  }
}
