/**
 * Derives selection rules from meanings. Each instruction is tried as it is, and with its operands pinned: to a
 * constant register, to each other, or to a special value of an immediate. That finds the move in `addi rd, rs, 0`
 * and the return in `jalr zero, ra, 0`.
 */
import { Extension } from "../../backend/target/legalization.ts";
import { ATOMIC_UPDATES, isAtomic, isComparingBranch, Op } from "../../backend/target/operations.ts";
import { bytesOf, I64, isVector, NO_TYPE } from "../../backend/target/types.ts";
import { banksIn } from "../banks/words.ts";
import { suitsRule } from "../language/limits.ts";
import {
  constant,
  expressionsOf,
  nodesOf,
  type Effect,
  type Expression,
  type Variable,
} from "../language/tree.ts";
import type {
  Argument,
  Instruction,
  Mode,
  Model,
  Operand,
  Register,
  RegisterOperand,
} from "../model/model.ts";
import { isModeState, needsMode } from "../model/modes.ts";
import { isAddressPart, withWholeAddresses } from "./addresses.ts";
import { underAssumptions } from "./assumed.ts";
import { isReachable, isReliedOn, mayHoldValue, placementOf, whenHeld } from "./classes.ts";
import { both, follows, maskOf } from "./conditions.ts";
import { addressInput, costOf } from "./rank.ts";
import { partsOf, showShape, type Leaf, type Operation, type Rule, type Shape } from "./rules.ts";
import { operation, Shaper, type Root } from "./shapes.ts";
import { isApply, isValue, same, simplify } from "./simplify.ts";
import { vectorOf } from "./vector-ways.ts";

type Pin =
  | { readonly kind: "free" }
  | { readonly kind: "register"; readonly register: Register }
  | { readonly kind: "same"; readonly name: string }
  | { readonly kind: "value"; readonly value: bigint };

const FREE: Pin = { kind: "free" };
const MAX_PINNINGS = 512;

export function deriveRules(model: Model): Rule[] {
  const attempts = model.instructions
    .filter((instruction) => isDerivable(instruction, model))
    .flatMap((instruction) => {
      const meaning = withWholeAddresses(instruction);
      const modes = needsMode(instruction, model.modes) ? model.modes : [undefined];
      return pinningsOf(instruction, model, modes[0] !== undefined).flatMap((pins) =>
        modes.map((mode) => ({ instruction, meaning, pins, mode, weight: weightOf(instruction, pins) })),
      );
    })
    .sort((a, b) => a.weight - b.weight);
  const rules: Rule[] = [];
  const known = new Map<string, Rule[]>();
  for (const { instruction, meaning, pins, mode } of attempts) {
    for (const rule of new Derivation(model, instruction, meaning, pins, mode).rules()) {
      const signature = signatureOf(rule.shape) + banksIn(rule, model);
      const twins = known.get(signature) ?? [];
      const serves = (twin: Rule): boolean =>
        follows(maskOf(twin.condition), maskOf(rule.condition)) &&
        costOf(twin) <= costOf(rule) &&
        twin.steps[0].instruction.bytes <= instruction.bytes;
      if (twins.some(serves)) continue;
      known.set(signature, [...twins, rule]);
      rules.push(rule);
    }
  }
  return withFarthestCalls(rules);
}

/** The rules of an instruction that has this meaning, with no operand pinned. */
export function rulesOfMeaning(model: Model, instruction: Instruction, meaning: readonly Effect[]): Rule[] {
  return new Derivation(
    model,
    instruction,
    meaning,
    instruction.operands.map(() => FREE),
  ).rules();
}

/** The least pinned come first. Pinning an immediate tends to give the form that has a name, such as `mv`. */
function weightOf({ operands }: Instruction, pins: readonly Pin[]): number {
  return pins.reduce(
    (sum, { kind }, index) => sum + (kind === "free" ? 0 : operands[index].kind === "immediate" ? 1 : 2),
    0,
  );
}

/** A shape's text with its names numbered, so that alike shapes are equal. */
function signatureOf(shape: Shape): string {
  const names = partsOf(shape).flatMap((part) => ("name" in part ? part.name : []));
  const rename = (part: Shape): Shape =>
    part.kind === "operation"
      ? { ...part, inputs: part.inputs.map(rename) }
      : "name" in part
        ? { ...part, name: `${names.indexOf(part.name)}` }
        : part;
  return showShape(rename(shape));
}

/** How far a callee is, only the linker knows; so a call that reaches less far than another is of no use. */
function withFarthestCalls(rules: readonly Rule[]): Rule[] {
  const reachOf = ({ shape: { inputs } }: Rule): bigint =>
    inputs[0]?.kind === "symbol" ? (inputs[0].immediate?.max ?? 0n) : 0n;
  const outreaches = (a: Rule, b: Rule): boolean =>
    a.shape.op === b.shape.op && reachOf(a) > reachOf(b) && follows(maskOf(a.condition), maskOf(b.condition));
  return rules.filter((rule) => reachOf(rule) === 0n || !rules.some((other) => outreaches(other, rule)));
}

function isDerivable({ effects, operands, atomic }: Instruction, model: Model): boolean {
  if (effects === undefined || (atomic !== undefined && atomic !== "sequential")) return false;
  if (effects.some((effect) => effect.kind === "write" && isModeState(effect.target, model.modes)))
    return false;
  if (!effects.flatMap(expressionsOf).every(suitsRule)) return false;
  return operands.every((operand) => operand.kind === "immediate" || isReachable(model, operand));
}

/** An instruction that is tried in every mode is pinned only to its defaults, which keeps `gen` quick. */
function pinningsOf({ operands, effects = [] }: Instruction, model: Model, byMode: boolean): Pin[][] {
  const jumps = effects.some(({ kind }) => kind === "jump");
  const links = jumps ? [...new Set(model.abis.flatMap(({ link }) => link ?? []))] : [];
  const choicesFor = (operand: Operand, index: number): Pin[] => {
    if (isAddressPart(operand)) return [FREE];
    if (byMode) {
      const value = operand.kind === "immediate" ? operand.immediate.default : undefined;
      return [value === undefined ? FREE : { kind: "value", value }];
    }
    if (operand.kind === "immediate") {
      const { names, numbers, min, max, nonzero, relative, default: usual } = operand.immediate;
      if (names.size > 0 && !numbers) {
        return [...new Set([...(usual === undefined ? [] : [usual]), ...names.values()])].map((value) => ({
          kind: "value",
          value,
        }));
      }
      if (min === max) return [{ kind: "value", value: min }];
      return relative || nonzero || min > 0n || max < 0n ? [FREE] : [FREE, { kind: "value", value: 0n }];
    }
    if (operand.access === "temp" || operand.access === "inout") return [FREE];
    const isInput = operand.access === "in";
    const registers = operand.class.registers.filter(
      (each) => (each.constant !== undefined && (isInput || jumps)) || links.includes(each),
    );
    const twin = operands
      .slice(0, index)
      .find(
        (other) =>
          other.kind === "register" && other.access === "in" && !other.partOf && other.type === operand.type,
      );
    return [
      FREE,
      ...registers.map((register): Pin => ({ kind: "register", register })),
      ...(twin && isInput ? [{ kind: "same", name: twin.name } as const] : []),
    ];
  };
  return operands
    .map(choicesFor)
    .reduce<Pin[][]>(
      (all, choices) => all.flatMap((pins) => choices.map((pin) => [...pins, pin])).slice(0, MAX_PINNINGS),
      [[]],
    );
}

const guardsByMode = new WeakMap<Mode, Map<Expression, Expression>>();

/** Instructions share the tests of their cases, and each has only one pinning in a mode. */
function inMode(mode: Mode, guard: Expression, specialise: (guard: Expression) => Expression): Expression {
  const known = guardsByMode.get(mode) ?? new Map<Expression, Expression>();
  guardsByMode.set(mode, known);
  if (!known.has(guard)) known.set(guard, specialise(guard));
  return known.get(guard) as Expression;
}

/** The rules that one instruction gives under one pinning. */
class Derivation {
  private readonly effects: Effect[];
  private readonly shaper: Shaper;

  constructor(
    private readonly model: Model,
    private readonly instruction: Instruction,
    meaning: readonly Effect[],
    private readonly pins: readonly Pin[],
    private readonly mode?: Mode,
  ) {
    this.effects = underAssumptions(meaning, model).flatMap((effect) => this.specialise(effect) ?? []);
    this.shaper = new Shaper(model, (variable) => this.leafOf(variable));
  }

  rules(): Rule[] {
    const { effects, instruction } = this;
    const jump = effects.find((effect) => effect.kind === "jump");
    if (jump !== undefined)
      return this.transfers(jump).flatMap((shape) =>
        this.rule({ shape, extension: Extension.Any }, undefined),
      );
    if (instruction.atomic !== undefined) return this.atomics();
    const stacked = this.pushOrPop();
    if (stacked.length > 0) return stacked;
    return effects.flatMap((main) => {
      if (!effects.every((other) => other === main || this.isIncidental(other, main))) return [];
      if (main.kind !== "write")
        return this.shaper
          .effect(main)
          .flatMap((shape) => this.rule({ shape, extension: Extension.Any }, undefined));
      if (main.guard !== undefined || main.target.kind !== "variable") return [];
      const { name } = main.target;
      const operand = instruction.operands.find((each) => each.name === name) as RegisterOperand;
      const clears = main.value.type < this.model.word && placementOf(this.model, operand).clears;
      return (clears ? this.shaper.clearingRoots(main.value) : this.shaper.roots(main.value)).flatMap(
        (root) => this.rule(root, name),
      );
    });
  }

  private pinOf(name: string): Pin {
    return this.pins[this.instruction.operands.findIndex((operand) => operand.name === name)] ?? FREE;
  }

  private specialise(effect: Effect): Effect | undefined {
    const under = (node: Expression): Expression => simplify(node, (leaf) => this.substitute(leaf));
    const test = effect.guard && (this.mode ? inMode(this.mode, effect.guard, under) : under(effect.guard));
    if (test?.kind === "constant" && test.value === 0n) return undefined;
    const guard = test?.kind === "constant" ? undefined : test;
    switch (effect.kind) {
      case "write": {
        const pin = effect.target.kind === "variable" ? this.pinOf(effect.target.name) : FREE;
        const value = under(effect.value);
        if (pin.kind !== "register") return { ...effect, guard, value };
        if (pin.register.constant !== undefined) return undefined;
        return {
          ...effect,
          guard,
          target: { ...effect.target, kind: "register", name: pin.register.name },
          value,
        };
      }
      case "store":
        return { ...effect, guard, address: under(effect.address), value: under(effect.value) };
      case "jump":
        return { ...effect, guard, target: under(effect.target) };
      case "event":
        return { ...effect, guard };
    }
  }

  private substitute(leaf: Expression): Expression {
    if (leaf.kind === "register") {
      const register = this.model.registers.find(({ name }) => name === leaf.name);
      const value = register && (register.constant ?? this.mode?.state.get(register));
      return value === undefined ? leaf : constant(leaf.type, value, leaf.span);
    }
    if (leaf.kind !== "variable") return leaf;
    const pin = this.pinOf(leaf.name);
    if (pin.kind === "value") return constant(leaf.type, pin.value, leaf.span);
    if (pin.kind === "same") return this.substitute({ ...leaf, name: pin.name });
    return pin.kind === "register"
      ? this.substitute({ ...leaf, kind: "register", name: pin.register.name })
      : leaf;
  }

  private leafOf({ name }: Variable): Omit<Leaf, "type"> {
    const { operands } = this.instruction;
    const operand = operands.find((each) => each.name === name);
    if (operand?.kind !== "immediate")
      return {
        kind: "register",
        name,
        composite: operands.find(({ partOf }) => partOf?.name === name)?.partOf?.composite,
      };
    const { immediate } = operand;
    const isTarget = this.effects.some(
      (effect) => effect.kind === "jump" && effect.target.kind === "variable" && effect.target.name === name,
    );
    return {
      kind: immediate.relative || (isTarget && immediate.operators.includes("")) ? "block" : "constant",
      name,
      immediate,
    };
  }

  /** Whether an effect only overwrites a register whose contents compiled code does not rely on, and loads no more than `main`. */
  private isIncidental(effect: Effect, main: Effect): boolean {
    const loads = (each: Effect): Expression[] =>
      nodesOf(...expressionsOf(each)).filter(({ kind }) => kind === "load");
    if (
      effect.kind !== "write" ||
      !loads(effect).every((load) => loads(main).some((other) => same(load, other)))
    )
      return false;
    return effect.target.kind === "variable" || !isReliedOn(this.model, effect.target.name);
  }

  private transfers(jump: Extract<Effect, { kind: "jump" }>): Operation[] {
    const { model, instruction } = this;
    const { word } = model;
    const isLink = (node: Expression): boolean =>
      node.kind === "register" &&
      model.abis.length > 0 &&
      model.abis.every(({ link }) => link?.name === node.name);
    const others = this.effects.filter((effect) => effect !== jump);
    const pushed = this.pushed();
    const popped = this.popsInto(jump.target, others);
    if (popped && !jump.guard) return model.abis[0].link ? [] : [operation(Op.Return, word, [])];
    const pushesReturn = pushed?.kind === "next" && !model.abis[0].link;
    const calls =
      pushesReturn ||
      others.some(
        (effect) =>
          effect.kind === "write" && isLink(effect.target) && effect.value.kind === "next" && !effect.guard,
      );
    if (others.length > (pushesReturn ? 2 : calls ? 1 : 0)) return [];
    // Jumps are placed after allocation, when no register is free to be overwritten.
    const local =
      calls || instruction.clobbers.some((register) => mayHoldValue(model, register))
        ? []
        : this.shaper.effect(jump);
    if (jump.guard !== undefined) return local;

    const callees = this.shaper.codeAddress(jump.target).flatMap((target): Shape[] => {
      if (target.kind !== "block") return target.kind === "register" && !target.composite ? [target] : [];
      return target.immediate?.operators.includes("") ? [{ ...target, kind: "symbol" }] : [];
    });
    if (calls) return callees.map((callee) => operation(Op.Call, word, [callee]));
    const isReturn = isLink(this.shaper.withoutAlignmentMask(jump.target));
    const keepsLink = !instruction.clobbers.some((register) =>
      model.abis.some(({ link }) => link === register),
    );
    return [
      ...local,
      ...(keepsLink ? callees.map((callee) => operation(Op.TailCall, word, [callee])) : []),
      ...(isReturn && instruction.clobbers.length === 0 ? [operation(Op.Return, word, [])] : []),
    ];
  }

  private isStackPointer(node: Expression): boolean {
    const { abis } = this.model;
    return (
      node.kind === "register" &&
      abis.length > 0 &&
      abis.every(({ stackPointer }) => stackPointer.name === node.name)
    );
  }

  /** The new stack pointer, if `effect` moves it a word down or up. */
  private moved(effect: Effect | undefined, op: Op.Sub | Op.Add): Expression | undefined {
    if (
      effect?.kind !== "write" ||
      effect.guard ||
      !this.isStackPointer(effect.target) ||
      !isApply(effect.value, op)
    )
      return undefined;
    const [old, step] = effect.value.inputs;
    return this.isStackPointer(old) && isValue(step, BigInt(bytesOf(this.model.word)))
      ? effect.value
      : undefined;
  }

  /** The word that the instruction pushes on the stack, if any. */
  private pushed(): Expression | undefined {
    const top = this.effects.map((effect) => this.moved(effect, Op.Sub)).find(Boolean);
    const store = this.effects.find((effect) => effect.kind === "store");
    return top && store && !store.guard && same(store.address, top) && store.value.type === this.model.word
      ? store.value
      : undefined;
  }

  /** Whether `value` is the word on top of the stack, and `others` do nothing but take it off. */
  private popsInto(value: Expression, others: readonly Effect[]): boolean {
    const isTop =
      value.kind === "load" && value.type === this.model.word && this.isStackPointer(value.address);
    return isTop && others.length === 1 && this.moved(others[0], Op.Add) !== undefined;
  }

  private pushOrPop(): Rule[] {
    const { effects, model } = this;
    if (effects.length !== 2) return [];
    const ruleFor = (op: Op, inputs: Shape[], result?: string): Rule[] =>
      this.rule({ shape: operation(op, model.word, inputs), extension: Extension.Any }, result);
    const pushed = this.pushed();
    const [value] = pushed ? this.shaper.whole(pushed) : [];
    if (value?.kind === "register") return ruleFor(Op.Push, [value]);
    return effects.flatMap((main, index) =>
      main.kind === "write" &&
      main.target.kind === "variable" &&
      !main.guard &&
      this.popsInto(main.value, [effects[1 - index]])
        ? ruleFor(Op.Pop, [], main.target.name)
        : [],
    );
  }

  private atomics(): Rule[] {
    const effects = this.effects.filter(
      (effect) =>
        effect.kind !== "write" ||
        effect.target.kind === "variable" ||
        isReliedOn(this.model, effect.target.name),
    );
    const write = effects.find((effect) => effect.kind === "write");
    const store = effects.find((effect) => effect.kind === "store");
    if (effects.length !== 2 || write?.target.kind !== "variable" || store === undefined || write.guard)
      return [];
    const old = isApply(write.value, Op.SExt, Op.ZExt) ? write.value.inputs[0] : write.value;
    if (old.kind !== "load" || !same(old.address, store.address) || store.value.type !== old.type) return [];
    const otherInput = (node: Expression): Expression | undefined => {
      const [a, b] = node.kind === "apply" ? node.inputs : [];
      return a && same(a, old) ? b : b && same(b, old) && !isApply(node, Op.Sub) ? a : undefined;
    };
    let op =
      store.value.kind === "apply"
        ? [...ATOMIC_UPDATES].find(([, update]) => isApply(store.value, update))?.[0]
        : Op.AtomicSwap;
    let inputs = [op === Op.AtomicSwap ? store.value : otherInput(store.value)];
    if (store.guard !== undefined)
      [op, inputs] = [
        Op.CompareSwap,
        [isApply(store.guard, Op.Eq) ? otherInput(store.guard) : undefined, store.value],
      ];
    const shapes = [store.address, ...inputs].map((input) => input && this.shaper.whole(input)[0]);
    if (op === undefined || !shapes.every((shape) => shape?.kind === "register")) return [];
    const extension =
      old === write.value ? Extension.Any : isApply(write.value, Op.SExt) ? Extension.Sign : Extension.Zero;
    return this.rule(
      { shape: operation(op, old.type, shapes as Shape[], NO_TYPE), extension },
      write.target.name,
    );
  }

  /** Empty if the shape does not settle every operand, or adds nothing to the unpinned instruction's rules. */
  private rule({ shape, extension }: Root, result: string | undefined): Rule[] {
    const { instruction, pins } = this;
    const leaves = partsOf(shape).filter((part) => "name" in part);
    const isPinned = instruction.operands.some(
      (operand, index) =>
        pins[index] !== FREE &&
        (operand.kind === "register" ||
          (operand.immediate.names.size === 0 && operand.immediate.min < operand.immediate.max)),
    );
    if (isPinned && !isPlain(shape)) return [];
    if (shape.op === Op.Copy && isVector(shape.type) && shape.type !== vectorOf(this.model)) return [];
    if (!keepsAddressesApart(shape)) return [];
    const branches = shape.op === Op.Jump || isComparingBranch(shape.op);
    if (leaves.filter(({ kind }) => kind === "block").length !== (branches ? 1 : 0)) return [];
    const all = instruction.operands.map((operand, index) =>
      this.argumentFor(operand, index, result, leaves),
    );
    if (!all.every((argument) => argument !== undefined)) return [];
    // An input that is tied to the result would itself have to be copied there.
    if (shape.op === Op.Copy && all.some((each) => each.kind === "tied" && each.input.kind === "variable"))
      return [];
    const held = instruction.operands.flatMap((operand) =>
      operand.kind === "register" ? whenHeld(operand) : [],
    );
    const { span } = instruction;
    const steps = [{ instruction, arguments: all, labels: [], mode: this.mode, span }];
    const condition = both(instruction.condition, ...held);
    return [
      {
        origin: "derived",
        span,
        inherited: false,
        condition,
        shape,
        guard: undefined,
        steps,
        value: undefined,
        extension,
      },
    ];
  }

  private argumentFor(
    operand: Operand,
    index: number,
    result: string | undefined,
    leaves: readonly Leaf[],
  ): Argument | undefined {
    const pin = this.pins[index];
    const { name, span } = operand;
    if (pin.kind === "register") return pin;
    if (pin.kind === "value") return { kind: "constant", value: constant(I64, pin.value, span) };
    if (pin.kind === "same") {
      const twin = this.instruction.operands.findIndex((other) => other.name === pin.name);
      return this.argumentFor(this.instruction.operands[twin], twin, result, leaves);
    }
    const input: Argument | undefined = leaves.some(
      (leaf) => leaf.name === (isAddressPart(operand) ? operand.partOf?.name : name),
    )
      ? { kind: "variable", name }
      : undefined;
    if (operand.kind === "immediate" || operand.access === "in") return input;
    const output: Argument = name === result ? { kind: "result" } : { kind: "temporary", index };
    if (operand.access === "inout") return input && { kind: "tied", input, output };
    // What an output held before is unknown.
    return input ? undefined : output;
  }
}

/** Whether each composite stands where memory is accessed. Elsewhere it would hide the sums that have rules of their own. */
function keepsAddressesApart({ op, inputs }: Operation): boolean {
  return inputs.every((input, index) =>
    input.kind === "operation"
      ? keepsAddressesApart(input)
      : input.kind === "literal" || !input.composite || index === (isAtomic(op) ? 0 : addressInput(op)),
  );
}

/** One operation on distinct operands. */
function isPlain({ inputs }: Operation): boolean {
  const names = inputs.flatMap((input) => ("name" in input ? input.name : []));
  return new Set(names).size === inputs.length;
}
