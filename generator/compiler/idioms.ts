/** Finds the instructions that are variants of each other, by comparing their meanings. */
import { Op } from "../../backend/target/operations.ts";
import { isFloat, NO_TYPE, type Type } from "../../backend/target/types.ts";
import {
  mapExpressions,
  nodesOf,
  showEffect,
  showExpression,
  transform,
  type Effect,
  type Expression,
} from "../language/tree.ts";
import { isAddressPart, withWholeAddresses } from "./addresses.ts";
import { hasVectorOperand } from "./classes.ts";
import type { Instruction, Model, Operand, Register, Step } from "../model/model.ts";
import { deriveRules } from "./derive.ts";
import { Shaper } from "./shapes.ts";
import { isApply, isValue, negated, same, simplify } from "./simplify.ts";
import type { Rule } from "./rules.ts";
import { implicitWritesOf } from "./properties.ts";

/** `positions` gives for each operand of `to` the variable that fills it, and then those of its old values. */
export interface Twin {
  readonly of: Instruction;
  readonly to: Instruction;
  readonly positions: readonly number[];
}

export interface PredicatedTwin extends Twin {
  readonly action: Instruction | Op.Copy | Op.Return;
  readonly type: Type;
}

/** A meaning with its operands numbered in the order of their appearance, so that alike meanings have one text. */
class Outline {
  readonly operands: Operand[] = [];
  readonly text: string;

  constructor(
    private readonly instruction: Instruction,
    parts: readonly (Effect | Expression)[],
  ) {
    const texts = parts.map((part) =>
      "guard" in part ? showEffect(this.effect(part)) : showExpression(this.expression(part)),
    );
    const kinds = this.operands.map((each) => (each.kind === "immediate" ? each.immediate.name : each.type));
    this.text = [...texts, ...kinds].join("; ");
  }

  /** For one of its operands, the position of the operand that stands in the same place in `other`; or -1. */
  positionIn(other: Outline, operand: Operand): number {
    return other.instruction.operands.indexOf(other.operands[this.operands.indexOf(operand)]);
  }

  private effect(effect: Effect): Effect {
    const mapped = mapExpressions(effect, (root) => this.expression(root));
    return mapped.kind === "write" ? { ...mapped, target: this.numbered(mapped.target) } : mapped;
  }

  private expression(root: Expression): Expression {
    return transform(simplify(root), (node) => this.numbered(node));
  }

  private numbered<T extends Expression>(node: T): T {
    const operand = this.instruction.operands.find(
      ({ name }) => node.kind === "variable" && name === node.name,
    );
    if (operand === undefined) return node;
    if (!this.operands.includes(operand)) this.operands.push(operand);
    return { ...node, name: `#${this.operands.indexOf(operand)}` };
  }
}

function isTied(operand: Operand): boolean {
  return operand.kind === "register" && operand.access === "inout";
}

function isOrdinary(instruction: Instruction): boolean {
  const { effects, atomic, clobbers, operands } = instruction;
  if (hasVectorOperand(instruction)) return false;
  return effects !== undefined && !atomic && clobbers.length === 0 && operands.every(({ partOf }) => !partOf);
}

/** The instructions by the text of their outlines. */
function outlinesOf(model: Model): Map<string, [Instruction, Outline]> {
  const all = model.instructions.filter(isOrdinary).flatMap((instruction) => {
    const outline = new Outline(instruction, instruction.effects ?? []);
    const isWhole = outline.operands.length === instruction.operands.length && !outline.operands.some(isTied);
    return isWhole ? [[outline.text, [instruction, outline]] as [string, [Instruction, Outline]]] : [];
  });
  return new Map(all.toReversed());
}

/** Loads and stores, each with the one that also writes its address to its base. */
export function updatesOf(model: Model): Twin[] {
  const candidates = model.instructions.filter(
    (each) => isOrdinary(each) && each.effects?.length === 2 && each.operands.filter(isTied).length === 1,
  );
  const outlines = candidates.length === 0 ? undefined : outlinesOf(model);
  return candidates.flatMap((to) => {
    const base = to.operands.find(isTied) as Operand;
    const update = to.effects?.find((effect) => effect.kind === "write" && effect.target.name === base.name);
    const access = to.effects?.find((effect) => effect !== update);
    const address = access && addressOf(access);
    if (update?.kind !== "write" || update.guard || !address || !same(address, update.value)) return [];
    const outline = new Outline(to, [access]);
    const [of, other] = outlines?.get(outline.text) ?? [];
    if (!of || !other || outline.operands.length < to.operands.length) return [];
    const positions = to.operands.map((each) =>
      each === base ? of.operands.length : outline.positionIn(other, each),
    );
    return { of, to, positions: [...positions, outline.positionIn(other, base)] };
  });
}

function addressOf(effect: Effect): Expression | undefined {
  if (effect.guard !== undefined) return undefined;
  if (effect.kind === "store") return effect.address;
  return effect.kind === "write"
    ? nodesOf(effect.value).find((node) => node.kind === "load")?.address
    : undefined;
}

/** The one condition under which an instruction does anything, and what it then does. */
function conditionalPartOf(
  { effects = [] }: Instruction,
  { word }: Model,
): [Expression, Effect[]] | undefined {
  const [first] = effects;
  const guard = first?.guard;
  if (guard && effects.every((effect) => effect.guard && same(effect.guard, guard)))
    return [guard, effects.map((effect) => ({ ...effect, guard: undefined }))];
  if (effects.length !== 1 || first.kind !== "write" || !isApply(first.value, Op.Select)) return undefined;
  // Writing part of a register may clear the rest, even where that part stays as it was.
  if (first.value.type !== word) return undefined;
  const [test, yes, no] = first.value.inputs;
  if (same(no, first.target)) return [test, [{ ...first, value: yes }]];
  return same(yes, first.target) ? [negated(simplify(test)), [{ ...first, value: no }]] : undefined;
}

/** Conditional branches, each with the instructions that do something else on the same condition. */
export function predicatedOf(model: Model): PredicatedTwin[] {
  const conditionals = model.instructions.filter(isOrdinary).flatMap((instruction) => {
    const [guard, effects] = conditionalPartOf(instruction, model) ?? [];
    return guard && effects ? { instruction, test: new Outline(instruction, [guard]), effects } : [];
  });
  const isBranch = ([only, other]: readonly Effect[]): boolean =>
    !other && only.kind === "jump" && only.target.kind === "variable";
  const others = conditionals.filter(({ effects }) => !isBranch(effects));
  const outlines = others.length === 0 ? new Map<string, never>() : outlinesOf(model);

  return others.flatMap(({ instruction: to, test, effects }) => {
    const outline = new Outline(to, effects);
    const [twin, other] = outlines.get(outline.text) ?? [];
    const [action = twin, type = NO_TYPE] = genericActionOf(effects, model) ?? [];
    const isParted = to.operands.every(
      (each) => test.operands.includes(each) !== outline.operands.includes(each),
    );
    const readsResult = action !== Op.Copy && !other && to.operands.some(isTied);
    if (action === undefined || !isParted || readsResult) return [];
    const branches = conditionals.filter((each) => isBranch(each.effects) && each.test.text === test.text);
    return branches.map(({ instruction: of, test: theirs }) => {
      const positionOf = (operand: Operand): number => {
        if (test.operands.includes(operand)) return test.positionIn(theirs, operand);
        // A copy's outline meets its source first.
        const own =
          action === Op.Copy
            ? 1 - outline.operands.indexOf(operand)
            : outline.positionIn(other as Outline, operand);
        return of.operands.length + own;
      };
      return {
        of,
        to,
        action,
        type,
        positions: [...to.operands, ...to.operands.filter(isTied)].map(positionOf),
      };
    });
  });
}

function genericActionOf(
  [only, other]: readonly Effect[],
  model: Model,
): [Op.Copy | Op.Return, Type] | undefined {
  if (other !== undefined) return undefined;
  if (only.kind === "write") {
    const { target, value } = only;
    const isCopy = target.kind === "variable" && value.kind === "variable" && value.name !== target.name;
    return isCopy && (value.type === model.word || isFloat(value.type)) ? [Op.Copy, value.type] : undefined;
  }
  const shaper = new Shaper(model, ({ name }) => ({ kind: "register", name }));
  const target = only.kind === "jump" ? shaper.withoutAlignmentMask(simplify(only.target)) : undefined;
  const returns = target?.kind === "register" && model.abis.every(({ link }) => link?.name === target.name);
  return returns ? [Op.Return, model.word] : undefined;
}

/** Instructions with a tied result, each with one that computes the same into a register of its own. */
export function threeAddressOf(model: Model): Twin[] {
  const computing = model.instructions.filter(isOrdinary).flatMap((instruction) => {
    const [only, other] = instruction.effects ?? [];
    if (only?.kind !== "write" || only.guard || other) return [];
    const result = instruction.operands.find(
      ({ name }) => only.target.kind === "variable" && name === only.target.name,
    );
    const outline = new Outline(instruction, [only.value]);
    const isWhole = instruction.operands.every((each) => each === result || outline.operands.includes(each));
    return result && isWhole ? { instruction, result, outline } : [];
  });
  const free = computing.filter(({ instruction }) => !instruction.operands.some(isTied));
  return computing.flatMap(({ instruction: of, result, outline }) => {
    const isOnlyTie = of.operands.every((each) => isTied(each) === (each === result));
    const twin = isOnlyTie ? free.find((each) => each.outline.text === outline.text) : undefined;
    if (twin === undefined) return [];
    const own = of.operands.indexOf(result);
    const positions = twin.instruction.operands.map((operand) => {
      const position = twin.outline.positionIn(outline, operand);
      return operand === twin.result ? own : position === own ? of.operands.length : position;
    });
    return { of, to: twin.instruction, positions };
  });
}

/**
 * Instructions, each with one of its mnemonic that loads an input itself. `input` is that operand's position, and
 * `positions` has -1 for the parts of the address.
 */
export function loadingTwinsOf({ instructions }: Model): (Twin & { readonly input: number })[] {
  const known = instructions.filter(({ effects, atomic }) => effects !== undefined && !atomic);
  return known.flatMap((to) => {
    const { effects = [], operands, mnemonic } = to;
    const address = operands.filter(isAddressPart);
    const rest = operands.filter((each) => !address.includes(each));
    const isAlike = (of: Instruction): boolean =>
      of.mnemonic === mnemonic && of.operands.length === rest.length + 1 && !of.operands.some(isAddressPart);
    const stores = effects.some(({ kind }) => kind !== "write");
    const candidates = address.length === 0 || stores || hasVectorOperand(to) ? [] : known.filter(isAlike);
    if (candidates.length === 0) return [];

    const loads = new Set<Expression>();
    const asInput = (node: Expression): Expression => {
      if (node.kind !== "load") return node;
      loads.add(node);
      return { kind: "variable", name: address[0].name, type: node.type, span: node.span };
    };
    const whole = withWholeAddresses(to).map((effect) =>
      mapExpressions(effect, (root) => transform(root, asInput)),
    );
    const [load] = loads;
    if (![...loads].every((each) => each.kind === "load" && each.address.kind === "variable") || !load)
      return [];
    const input = { ...address[0], kind: "register", type: load.type } as Operand;
    const outline = new Outline({ ...to, operands: [...rest, input] }, whole);
    return candidates.flatMap((of) => {
      const other = new Outline(of, of.effects ?? []);
      if (other.text !== outline.text || outline.operands.length !== of.operands.length) return [];
      const place = (operand: Operand): number => outline.positionIn(other, operand);
      const isKept = rest.every((each) => haveSameUse(each, of.operands[place(each)]));
      if (!isKept || isTied(of.operands[place(input)]) || rest.filter(isTied).length > 1) return [];
      const positions = operands.map((each) => (address.includes(each) ? -1 : place(each)));
      return {
        of,
        to,
        input: place(input),
        positions: [...positions, ...rest.filter(isTied).map(() => of.operands.length)],
      };
    });
  });
}

function haveSameUse(a: Operand, b: Operand): boolean {
  return a.kind === "register" ? b.kind === "register" && a.class === b.class && a.access === b.access : true;
}

/** The operations that some input turns into a copy of the other. */
const NEUTRAL: readonly Op[] = [Op.Add, Op.Sub, Op.And, Op.Or, Op.Xor];

/** The ways in which one plain instruction copies a register, and not only those that the compiler prefers. */
export function movesOf(model: Model): Rule[] {
  const isOperand = ({ kind }: Expression): boolean => kind === "variable";
  return model.instructions.filter(isOrdinary).flatMap((instruction) => {
    const { effects = [] } = instruction;
    const value = effects.length === 1 && effects[0].kind === "write" ? effects[0].value : undefined;
    const isPlain =
      value &&
      (value.kind === "apply"
        ? NEUTRAL.includes(value.op) && value.inputs.every(isOperand)
        : isOperand(value));
    const rules = isPlain ? deriveRules({ ...model, instructions: [instruction] }) : [];
    return rules.filter(({ shape, steps }) => shape.op === Op.Copy && steps.length === 1);
  });
}

export interface Transfer {
  readonly register: Register;
  readonly read: Instruction;
  readonly write: Instruction;
}

/** The word registers outside every class that one instruction reads and another writes. */
export function transfersOf({ registers, classes, instructions, word }: Model): Transfer[] {
  const copying = (to: Expression["kind"], name: string): Instruction | undefined =>
    instructions.find((instruction) => {
      const [only, other] = instruction.effects ?? [];
      if (only?.kind !== "write" || other || only.guard || !isOrdinary(instruction)) return false;
      const [named, operand] = to === "register" ? [only.target, only.value] : [only.value, only.target];
      return (
        named.kind === "register" &&
        named.name === name &&
        operand.kind === "variable" &&
        instruction.operands.length === 1 &&
        instruction.operands[0].kind === "register"
      );
    });
  return registers
    .filter(
      (register) => register.bits === word && !classes.some((each) => each.registers.includes(register)),
    )
    .flatMap((register) => {
      const [read, write] = [copying("variable", register.name), copying("register", register.name)];
      return read && write ? { register, read, write } : [];
    });
}

/** A register that can be set, with the branch that counts it down. Only calls and computed jumps may overwrite it. */
export function counterOf(
  model: Model,
  rules: readonly Rule[],
): (Transfer & { readonly branch: Instruction }) | undefined {
  return transfersOf(model).flatMap((transfer) => {
    const isCounter = (node: Expression): boolean =>
      node.kind === "register" && node.name === transfer.register.name;
    const isStep = (node: Expression | undefined, op: Op): boolean =>
      node !== undefined && isApply(node, op) && isCounter(node.inputs[0]) && isValue(node.inputs[1], 1n);
    const branch = model.instructions.find((instruction) => {
      const { effects = [], operands } = instruction;
      const counts = effects.some(
        (each) =>
          each.kind === "write" && !each.guard && isCounter(each.target) && isStep(each.value, Op.Sub),
      );
      const jumps = effects.some(
        (each) => each.kind === "jump" && each.target.kind === "variable" && isStep(each.guard, Op.Ne),
      );
      return counts && jumps && effects.length === 2 && operands.length === 1 && isOrdinary(instruction);
    });
    const isSpoilt = rules.some(
      ({ shape: { op }, steps }) =>
        (op < Op.JumpIndirect || op > Op.Return) &&
        steps.some(({ instruction }) => implicitWritesOf(instruction, model).includes(transfer.register)),
    );
    return branch && !isSpoilt ? { ...transfer, branch } : [];
  })[0];
}

/** Whether the compiler can put the steps of a pseudo-instruction in its place. */
export function isCompound({ expansion }: Instruction): boolean {
  const isOpen = ({ instruction, arguments: all }: Step): boolean =>
    all.every((argument) => !("operator" in argument) || (argument.kind === "label" && !argument.operator)) &&
    (instruction.expansion?.length ?? 0) <= 1;
  return expansion !== undefined && expansion.length > 1 && expansion.every(isOpen);
}
