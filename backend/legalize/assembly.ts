/**
 * Inline assembly. Each statement becomes an instruction of its own kind, described as a target's would be, so
 * the passes that follow need know nothing of it.
 */
import { alignmentOf, Flag } from "../mir/flags.ts";
import type { InlineAssembly } from "../mir/function.ts";
import {
  isConstant,
  isSymbol,
  NO_REGISTER,
  type Operand,
  payloadOf,
  type Register,
  registerOperand,
  ZERO,
} from "../mir/operand.ts";
import { Trait, type OperandInfo } from "../target/compiler.ts";
import { Extension } from "../target/legalization.ts";
import { Op } from "../target/operations.ts";
import { asInteger, bitsOf, integerType, isFloat, NO_TYPE, type Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { store } from "./memory.ts";
import { putAway, takeThroughMemory } from "./resting.ts";

/** One of the operands that the template can name. */
interface Constraint {
  readonly code: string;
  readonly isResult: boolean;
  readonly early: boolean;
  /** Whether the operand is the address of what the statement reads or writes. */
  readonly indirect: boolean;
  /** Its position among the results or among the arguments. */
  readonly index: number;
}

/** An operand of the instruction. */
interface Bound {
  operand: Operand;
  info: OperandInfo;
}

/** The operands have been described to `to.calls`, as for a call. */
export function lowerAssembly(to: Builder, index: Operand): void {
  const statement = to.fn.assemblies[payloadOf(index)];
  const { arguments: inputs, results } = to.calls;
  const counts = [0, 0];
  const constraints = statement.constraints.split(",").flatMap((text): Constraint[] => {
    if (text === "" || text[0] === "~") return [];
    const [, marks, code] = /^([=&*%]*)(.*)$/s.exec(text) as RegExpExecArray;
    const isResult = marks.includes("=") && !marks.includes("*");
    return [
      {
        code,
        isResult,
        early: marks.includes("&"),
        indirect: marks.includes("*"),
        index: counts[Number(isResult)]++,
      },
    ];
  });
  if (counts[0] !== inputs.length || counts[1] !== results.length) {
    to.context.unsupported("inline assembly with aggregate or vector operands is not supported");
  }
  const untied = constraints.map((each) => shareMemory(to, each, constraints));
  if (statement.template.trim() === "" && constraints.every(({ code }) => code[0] !== "{")) {
    passThrough(to, untied);
    if (/~\{(?!memory\})/.test(statement.constraints)) new Lowering(to, statement, []).run();
  } else new Lowering(to, statement, untied).run();
}

/** An input that is tied to an output in memory is stored there, and becomes that place. */
function shareMemory(to: Builder, constraint: Constraint, all: readonly Constraint[]): Constraint {
  const output = /^\d+$/.test(constraint.code) ? all[Number(constraint.code)] : undefined;
  if (!output?.indirect) return constraint;
  const { types, values, flags } = to.calls.arguments;
  const type = integerType(8 * alignmentOf(flags.at(output.index)));
  const value = reinterpret(to, type, types.at(constraint.index), values.at(constraint.index));
  store(to, type, value, values.at(output.index), Flag.Volatile);
  return output;
}

/** An empty statement is only a barrier to the optimiser, whose work is done; so it may have operands of any type. */
function passThrough(to: Builder, constraints: readonly Constraint[]): void {
  const { arguments: inputs, results } = to.calls;
  for (const [position, { isResult, index }] of constraints.entries()) {
    if (!isResult) continue;
    const tied = constraints.find(({ code }) => code === String(position));
    results.values.items[index] = tied
      ? reinterpret(to, results.types.at(index), inputs.types.at(tied.index), inputs.values.at(tied.index))
      : ZERO;
  }
}

/** The low bits of `value` as another type. */
function reinterpret(to: Builder, type: Type, source: Type, value: Operand): Operand {
  if (type === source) return value;
  const [from, into] = [asInteger(source), asInteger(type)];
  const bits = isFloat(source) ? to.convert(Op.Bitcast, from, source, value) : value;
  const sized = into > from ? to.extend(Extension.Zero, into, from, bits) : to.truncate(into, from, bits);
  return isFloat(type) ? to.convert(Op.Bitcast, type, into, sized) : sized;
}

const IMMEDIATE: OperandInfo = {
  registerClass: -1,
  type: NO_TYPE,
  early: false,
  tiedTo: -1,
  min: 0,
  max: 0,
  align: 1,
  operators: [],
  fixed: NO_REGISTER,
  named: undefined,
};
/** What one statement of a template is taken to need at most. */
const BYTES_PER_STATEMENT = 8;

class Lowering {
  /** By constraint. */
  private readonly bound: Bound[] = [];

  constructor(
    private readonly to: Builder,
    private readonly statement: InlineAssembly,
    private readonly constraints: readonly Constraint[],
  ) {}

  run(): void {
    const { to, constraints, bound, statement } = this;
    const { fn, subtarget } = to;
    const { arguments: inputs, results } = to.calls;
    const others: Bound[] = [];
    const stacked = this.stackedOperands();
    for (const { position, operand } of stacked)
      others.push((bound[position] = { operand, info: IMMEDIATE }));
    const outputs = constraints.flatMap((constraint, position) => {
      if (!constraint.isResult || bound[position]) return [];
      const info = this.inRegister(constraint, results.types.at(constraint.index));
      return (bound[position] = { operand: this.fixedRegister(constraint.code) ?? fn.newValue(), info });
    });
    const ties: [Bound, Operand][] = [];
    const copies: [Operand, Type, Operand][] = [];
    for (const [position, constraint] of constraints.entries()) {
      if (bound[position]) continue;
      const [type, value] = [inputs.types.at(constraint.index), inputs.values.at(constraint.index)];
      const partner = /^\d+$/.test(constraint.code) ? Number(constraint.code) : undefined;
      if (partner !== undefined && !constraints[partner]?.isResult)
        to.context.unsupported("this tied operand of inline assembly has no result");
      if (partner === undefined && this.isImmediate(constraint, value)) {
        others.push((bound[position] = { operand: value, info: IMMEDIATE }));
        continue;
      }
      const info = partner === undefined ? this.inRegister(constraint, type) : bound[partner].info;
      const held = this.convert(info.type, type, value);
      const fixed = this.fixedRegister(constraints[partner ?? position].code);
      if (fixed !== undefined) copies.push([fixed, info.type, held]);
      if (partner !== undefined && fixed === undefined) ties.push([(bound[position] = bound[partner]), held]);
      else
        others.push(
          (bound[position] = {
            operand: fixed ?? to.emit(Op.Copy, info.type, NO_TYPE, held),
            info: { ...info, early: false },
          }),
        );
    }
    const operands = [...outputs, ...others];
    ties.forEach(([output], index) => (output.info = { ...output.info, tiedTo: operands.length + index }));

    const opcode = subtarget.defineAssembly({
      name: "asm",
      bytes: BYTES_PER_STATEMENT * statement.template.split(/[\n;]/).length,
      traits: Trait.SideEffects,
      resultCount: outputs.length,
      operands: operands.map(({ info }) => info),
      implicitReads: [],
      implicitWrites: [...statement.constraints.matchAll(/~\{(.*?)\}/g)].flatMap(
        ([, name]) => this.registerNamed(name) ?? [],
      ),
      base: -1,
      offset: -1,
      accessBytes: 0,
      inverse: -1,
      commutes: [],
      commuted: -1,
      template: statement.template,
      named: constraints.map(({ indirect }, position) => ({
        operand: operands.indexOf(bound[position]),
        indirect,
      })),
    });
    const top = stacked[0]?.operand;
    const pushes = stacked.flatMap(({ isResult, index, type }) =>
      isResult ? [] : { type, place: putAway(to, type, inputs.values.at(index)) },
    );
    for (const { type, place } of pushes.reverse())
      fn.setFlags(to.define(Op.Load, type, top, place), Flag.Volatile);
    for (const [register, type, value] of copies) to.define(Op.Copy, type, register, value);
    const all = [...operands.map(({ operand }) => operand), ...ties.map(([, value]) => value)];
    const inst = to.add(opcode, NO_TYPE, outputs.length, all.length);
    all.forEach((operand, index) =>
      index < outputs.length ? fn.setResult(inst, index, operand) : fn.setOperand(inst, index, operand),
    );
    const values = outputs.map(({ operand, info }) => to.emit(Op.Copy, info.type, NO_TYPE, operand));
    for (const [position, { isResult, index }] of constraints.entries()) {
      const at = isResult ? outputs.indexOf(bound[position]) : -1;
      if (at >= 0)
        results.values.items[index] = this.convert(
          results.types.at(index),
          outputs[at].info.type,
          values[at],
        );
    }
    for (const { isResult, index, type } of stacked) {
      if (isResult) results.values.items[index] = takeThroughMemory(to, type, top);
    }
  }

  /** The operands on a stack of registers, from its top. The statement must pop those that are inputs. */
  private stackedOperands(): (Constraint & { position: number; type: Type; operand: Operand })[] {
    const { to, constraints, statement } = this;
    const all = constraints.flatMap((constraint, position) => {
      const { isResult, index, code } = constraint;
      const type = (isResult ? to.calls.results : to.calls.arguments).types.at(index);
      const partner = constraints[Number(code)];
      const operand = to.subtarget.restsInMemory(type)
        ? this.fixedRegister((partner ?? constraint).code)
        : undefined;
      if (operand === undefined) return [];
      if (!isResult && !partner && !statement.constraints.includes(`~${code}`))
        to.context.unsupported(`an input in ${code} must be tied to a result or listed as clobbered`);
      return { ...constraint, position, type, operand };
    });
    return all.sort((a, b) => a.operand - b.operand);
  }

  private isImmediate({ code, indirect }: Constraint, value: Operand): boolean {
    if (indirect || code[0] === "{" || (/[rg]/.test(code) && !/[insX]/.test(code))) return false;
    return (isConstant(value) && /[inI-PX]/.test(code)) || (isSymbol(value) && /[isSX]/.test(code));
  }

  private inRegister({ code, early, indirect }: Constraint, type: Type): OperandInfo {
    const { subtarget, word, context } = this.to;
    const fixed = code[0] === "{" ? this.registerNamed(code.slice(1, -1)) : undefined;
    const isHard = subtarget.isHardFloat(type);
    const asFloat =
      isHard &&
      (fixed === undefined ? /[fwxvX]/.test(code) : subtarget.contains(subtarget.classFor(type), fixed));
    const asWord =
      fixed === undefined
        ? code[0] !== "{" && (indirect ? /[moAQgX]/ : /[rgpqRX]/).test(code)
        : subtarget.contains(subtarget.wordClass, fixed);
    if (!asFloat && (!asWord || asInteger(type) > word)) {
      context.unsupported(`the inline assembly constraint '${code}' is not supported for this operand`, {
        fix: "use r, f, m, a constant with i, or a register that the spec names; an operand must fit one register",
      });
    }
    const held = asFloat ? type : word;
    const named = asFloat || indirect ? undefined : subtarget.lowParts(bitsOf(type));
    return { ...IMMEDIATE, registerClass: subtarget.classFor(held), type: held, early, named };
  }

  /** Moves a float into or out of an integer register. */
  private convert(type: Type, source: Type, value: Operand): Operand {
    if (isFloat(type) === isFloat(source)) return value;
    return isFloat(type)
      ? this.to.convert(Op.Bitcast, type, asInteger(type), value)
      : this.to.convert(Op.Bitcast, asInteger(source), source, value);
  }

  private fixedRegister(code: string): Operand | undefined {
    const register = code[0] === "{" ? this.registerNamed(code.slice(1, -1)) : undefined;
    return register === undefined ? undefined : registerOperand(register);
  }

  /** Front ends list clobbers such as `memory` and `cc` that name no register. */
  private registerNamed(name: string): Register | undefined {
    const { subtarget } = this.to;
    const spellings = [name, `%${name.replace(/[()]/g, "")}`];
    const id = subtarget.target.registers.findIndex(({ names }) =>
      names.some((each) => spellings.includes(each)),
    ) as Register;
    if (id < 0) return undefined;
    return (
      subtarget.target.classes[subtarget.wordClass].registers.find((whole) => subtarget.overlap(whole, id)) ??
      id
    );
  }
}
