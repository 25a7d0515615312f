/** The claim that a selection rule refines its shape, as `generator/compiler/rules.ts` defines that. */
import { assumptionsOf } from "../compiler/assumed.ts";
import { Extension } from "../../backend/target/legalization.ts";
import {
  ATOMIC_UPDATES,
  comparisonOf,
  isAtomic,
  isComparingBranch,
  isComparison,
  isConversion,
  isLoad,
  Op,
} from "../../backend/target/operations.ts";
import {
  bitsOf,
  bytesOf,
  I1,
  integerType,
  isFloat,
  isVector,
  laneOf,
  type Type,
} from "../../backend/target/types.ts";
import { placementOf } from "../compiler/classes.ts";
import {
  partsOf,
  showRule,
  showShape,
  type Leaf,
  type Operation,
  type Rule,
  type Shape,
} from "../compiler/rules.ts";
import { nodesOf, signedValue, type Expression } from "../language/tree.ts";
import type { Argument, Model, Operand } from "../model/model.ts";
import { Formulas, leavesNanOpen, type Check, type Claim } from "./claim.ts";
import { Outcome } from "./outcome.ts";
import { cellHolding, fits, NUMBER, StepRunner, type Bound, type Cell } from "./steps.ts";
import { claimed, vectorValue } from "./vectors.ts";

/** A string says why the rule can be neither proved nor tested. */
export function claimOf(rule: Rule, model: Model): Claim | string {
  const formulas = new Formulas(rule.span);
  // An output that is not marked early may be given the register of an input.
  const [{ instruction } = { instruction: undefined }] = rule.steps;
  const mayShare =
    rule.steps.length === 1 &&
    instruction?.expansion !== undefined &&
    instruction.operands.some(isLateOutput);
  const shared = mayShare
    ? leavesOf(rule.shape).filter(({ kind, composite }) => kind === "register" && !composite)
    : [];
  const runs = [undefined, ...shared].map((leaf) => new RuleRun(rule, model, formulas, leaf?.name));
  const checks = runs.flatMap((run) => run.checks());
  const { obstacle, unfinished } = runs[0].runner;
  return (
    obstacle ?? {
      origin: rule.origin,
      span: rule.span,
      text: showRule(rule),
      usesFloats: partsOf(rule.shape).some(({ type }) => isFloat(laneOf(type))),
      unknowns: [...formulas.unknowns.values()],
      given: formulas.given,
      checks: checks.filter(({ found, expected }) => !expected.some((each) => isSame(each, found))),
      unfinished: unfinished && formulas.any(...runs.map(({ runner }) => runner.unfinished ?? formulas.no)),
    }
  );
}

function isSame(a: Expression, b: Expression): boolean {
  return a === b || (a.kind === "constant" && b.kind === "constant" && a.value === b.value);
}

function isLateOutput(operand: Operand): boolean {
  return operand.kind === "register" && operand.access === "out" && !operand.early;
}

function leavesOf(shape: Shape): Leaf[] {
  return partsOf(shape).filter((part) => "name" in part);
}

class RuleRun {
  readonly runner: StepRunner;
  private readonly expected: Outcome;
  /** By the names of the shape's leaves: what each is in the steps, and its value at the start. */
  private readonly bound = new Map<string, Bound>();
  private readonly initial = new Map<string, Expression>();
  /** Set if the shape moves the stack pointer, to where. */
  private stackTop: Expression | undefined = undefined;
  private readonly written = new Map<string, Cell>();

  /** `sharedWith` names the input whose register is the result's too. */
  constructor(
    private readonly rule: Rule,
    private readonly model: Model,
    private readonly formulas: Formulas,
    private readonly sharedWith: string | undefined,
  ) {
    this.runner = new StepRunner(
      model,
      formulas,
      rule.steps.reduce((sum, { instruction }) => sum + instruction.bytes, 0),
    );
    this.expected = new Outcome(formulas, model.bigEndian, this.runner.end);
    for (const leaf of leavesOf(rule.shape)) if (!this.bound.has(leaf.name)) this.declare(leaf);
  }

  checks(): Check[] {
    const { rule, runner, formulas, model } = this;
    if (rule.guard !== undefined)
      formulas.assume(
        formulas.slice(
          runner.numberOf(rule.guard, false, (name) => this.named(name)),
          0,
          1,
        ),
      );
    const values = this.perform(rule.shape);
    runner.run(rule.steps, (argument, operand) => this.bind(argument, operand));
    const checks = [
      ...runner.checks,
      ...this.resultChecks(values),
      ...runner.outcome.checksAgainst(this.expected),
    ];
    const [{ link, stackPointer } = {}] = model.abis;
    if (stackPointer && this.stackTop)
      checks.push({
        what: "the stack pointer",
        found: runner.read(runner.register(stackPointer), model.word),
        expected: [this.stackTop],
      });
    if (rule.shape.op === Op.Call && link) {
      checks.push({
        what: "the return address",
        found: runner.read(runner.register(link), model.word),
        expected: [runner.end],
      });
    }
    for (const [register, value] of assumptionsOf(model)) {
      if (!runner.hasUsed(register)) continue;
      checks.push({
        what: register.name,
        found: runner.register(register).read(),
        expected: [formulas.number(integerType(register.bits), value)],
      });
    }
    const suffix =
      this.sharedWith === undefined ? "" : `, if the result has the register of ${this.sharedWith},`;
    return checks.map((check) => ({ ...check, what: check.what + suffix }));
  }

  private resultChecks(expected: readonly Expression[]): Check[] {
    const { rule, runner, formulas, model } = this;
    if (expected.length === 0) return [];
    const { op } = rule.shape;
    const [{ type }] = expected;
    const result = this.bind(rule.value ?? { kind: "result" }, undefined);
    const found = runner.read(result, type);
    const checks: Check[] = [
      { what: "the result", found, expected, anyNan: leavesNanOpen(op) && isFloat(type) },
    ];
    if (op >= Op.AbsoluteAddress && op <= Op.DynamicTlsAddress) {
      const wanted = VIAS[op - Op.AbsoluteAddress];
      const isRight =
        [...runner.vias].every((via) => via === wanted) && (wanted === "symbol" || runner.vias.size > 0);
      checks.push({
        what: `whether its relocations are via ${wanted}`,
        found: formulas.number(I1, Number(isRight)),
        expected: [formulas.yes],
      });
    }
    if (rule.extension === Extension.Any) return checks;
    const extended = formulas.resize(
      found,
      model.word,
      rule.extension === Extension.Sign ? Op.SExt : Op.ZExt,
    );
    return [
      ...checks,
      { what: "the whole register", found: runner.read(result, model.word), expected: [extended] },
    ];
  }

  // The operands

  private declare({ kind, name, type, immediate, composite }: Leaf): void {
    const { formulas, runner, model, rule } = this;
    if (composite !== undefined) {
      for (const part of composite.parts) {
        const leaf =
          part.kind === "register"
            ? { kind: part.kind }
            : { kind: "constant" as const, immediate: part.immediate };
        this.declare({ ...leaf, name: `${name}.${part.name}`, type });
      }
      const sum = runner.numberOf(composite.value, false, (part) => this.named(`${name}.${part}`));
      this.define(name, formulas.resize(sum, type), { kind: "number", value: sum });
    } else if (kind === "register") {
      const types = leavesOf(rule.shape).flatMap((leaf) => (leaf.name === name ? leaf.type : []));
      const bits = Math.max(this.widthOf({ kind: "variable", name }), ...types.map(bitsOf));
      const value = formulas.unknown(name, integerType(bits), (sampler) =>
        bits === bitsOf(type) || (!isFloat(type) && sampler.oneIn(2))
          ? sampler.value(isFloat(type) ? type : integerType(bits))
          : (sampler.bits(bits) << BigInt(bitsOf(type))) | sampler.value(type),
      );
      this.define(name, value, cellHolding(value));
    } else if (kind === "constant") {
      // A guard's own numbers are where it is likely to be wrong.
      const bounds = (rule.guard ? nodesOf(rule.guard) : []).flatMap((node) =>
        node.kind === "constant" ? signedValue(node) : [],
      );
      const value = formulas.unknown(name, claimed(type), (sampler) => {
        if (bounds.length > 0 && sampler.oneIn(2))
          return sampler.pick(bounds) + sampler.pick([-1n, 0n, 0n, 1n, sampler.bits(8), -sampler.bits(8)]);
        return immediate
          ? sampler.between(immediate.min, immediate.max, immediate.align)
          : sampler.value(type);
      });
      if (isVector(type)) return this.define(name, value, cellHolding(value));
      const number = formulas.resize(value, NUMBER, type === I1 ? Op.ZExt : Op.SExt);
      if (immediate !== undefined) formulas.assume(fits(formulas, number, immediate));
      this.define(name, number, { kind: "number", value: number });
    } else {
      const isCode = kind === "block" || rule.shape.op === Op.Call || rule.shape.op === Op.TailCall;
      const value = isCode
        ? runner.codeAddress(name)
        : formulas.unknown(name, model.word, (sampler) =>
            sampler.value(integerType(Math.min(model.word, 31))),
          );
      this.define(name, value, { kind: "address", value });
    }
  }

  private define(name: string, value: Expression, bound: Bound): void {
    this.initial.set(name, value);
    this.bound.set(name, bound);
  }

  private named(name: string): Bound {
    return this.bound.get(name) as Bound;
  }

  /** The width of the widest register that the steps pass an argument in. */
  private widthOf(wanted: Argument): number {
    const isWanted = (argument: Argument): boolean =>
      argument.kind === "tied"
        ? isWanted(argument.input) || isWanted(argument.output)
        : keyOf(argument) === keyOf(wanted);
    const widths = this.rule.steps.flatMap(({ instruction, arguments: all }) =>
      instruction.operands.map((operand, index) =>
        operand.kind === "register" && isWanted(all[index]) ? placementOf(this.model, operand).class.bits : 0,
      ),
    );
    return Math.max(0, ...widths) || this.model.word;
  }

  private bind(argument: Argument, operand: Operand | undefined): Bound {
    const { runner, formulas } = this;
    if (argument.kind === "register") return runner.register(argument.register);
    if (argument.kind === "variable") return this.named(argument.name);
    if (argument.kind === "symbol")
      return {
        kind: "address",
        value: this.initial.get(argument.name) as Expression,
        operator: argument.operator,
      };
    if (argument.kind === "constant") {
      if (argument.value.kind === "constant" && bitsOf(argument.value.type) > NUMBER)
        return cellHolding(argument.value);
      const signed = operand?.kind !== "immediate" || operand.immediate.signed;
      return { kind: "number", value: runner.numberOf(argument.value, signed, (name) => this.named(name)) };
    }
    const sharer =
      argument.kind === "result" && this.sharedWith !== undefined ? this.named(this.sharedWith) : undefined;
    if (sharer?.kind === "cell" && sharer.bits === this.widthOf(argument)) return sharer;
    const key = keyOf(argument);
    if (!this.written.has(key))
      this.written.set(
        key,
        cellHolding(formulas.unknown(`the old ${key}`, integerType(this.widthOf(argument)))),
      );
    return this.written.get(key) as Cell;
  }

  // The shape

  /** Notes the effects of the shape's root, and returns the values that its result may have. */
  private perform(shape: Operation): Expression[] {
    const { formulas, expected, runner, model } = this;
    const { op, type, inputs } = shape;
    const { word } = model;
    const input = (index: number, as: Type): Expression => this.valueAt(inputs[index], as);
    const goTo = (target: Expression): [] => {
      runner.assumeAligned(target);
      expected.pc = target;
      return [];
    };
    if (isAtomic(op)) return [this.performAtomic(shape)];
    if (op >= Op.AbsoluteAddress && op <= Op.DynamicTlsAddress) return this.addresses(op, input(0, word));
    const link = model.abis[0]?.link;
    if (op === Op.Push || (op === Op.Call && !link)) {
      const value = op === Op.Push ? input(0, word) : runner.end;
      expected.stores.push({ guard: formulas.yes, value, address: this.moveStack(-1) });
      if (op === Op.Push) return [];
    }
    if (op === Op.Pop || (op === Op.Return && !link)) {
      const value = expected.load(formulas.yes, this.moveStack(1), word);
      return op === Op.Pop ? [value] : goTo(value);
    }
    if (op === Op.Jump || op === Op.JumpIndirect || op === Op.Call || op === Op.TailCall)
      return goTo(input(0, word));
    if (op === Op.Return && link) return goTo(runner.read(runner.register(link), word));
    if (op === Op.Store)
      expected.stores.push({ guard: formulas.yes, value: input(0, claimed(type)), address: input(1, word) });
    else if (op === Op.Fence || op === Op.Trap)
      expected.raise(op === Op.Fence ? "fence" : "trap", formulas.yes);
    else if (isComparingBranch(op))
      expected.pc = formulas.choose(
        formulas.test(comparisonOf(op), input(0, type), input(1, type)),
        input(2, word),
        runner.end,
      );
    else if (op === Op.FMulAdd && !isVector(type))
      return meaningsOfMulAdd(
        formulas,
        type,
        inputs.map((_, index) => input(index, type)),
      );
    else return [this.valueOf(shape)];
    return [];
  }

  /** Expects the stack pointer to move by a word, and returns the address of that word. */
  private moveStack(words: 1 | -1): Expression {
    const { word, abis } = this.model;
    const top = this.runner.read(this.runner.register(abis[0].stackPointer), word);
    this.stackTop = this.formulas.plus(top, words * bytesOf(word));
    return words > 0 ? top : this.stackTop;
  }

  private performAtomic({ op, type, inputs }: Operation): Expression {
    const { formulas, expected } = this;
    const address = this.valueAt(inputs[0], this.model.word);
    const [first, second] = inputs.slice(1).map((input) => this.valueAt(input, type));
    const old = expected.load(formulas.yes, address, type);
    const update = op === Op.AtomicNand ? Op.And : ATOMIC_UPDATES.get(op);
    const updated = update === undefined ? (second ?? first) : formulas.op(update, type, old, first);
    const value =
      op === Op.AtomicNand ? formulas.op(Op.Xor, type, updated, formulas.number(type, -1)) : updated;
    expected.stores.push({
      guard: op === Op.CompareSwap ? formulas.test(Op.Eq, old, first) : formulas.yes,
      address,
      value,
    });
    return old;
  }

  /** `symbol` is what relocations see: for all but a plain address, a table entry or an offset from the thread pointer. */
  private addresses(op: Op, symbol: Expression): Expression[] {
    const { formulas, model, runner } = this;
    const isLoaded = op === Op.GotAddress || op === Op.InitialExecAddress;
    const value = isLoaded ? this.expected.load(formulas.yes, symbol, model.word) : symbol;
    if (op !== Op.LocalExecAddress && op !== Op.InitialExecAddress) return [value];
    const reserved = [...new Set(model.abis.flatMap((abi) => abi.reserved))];
    return [
      ...reserved.map((register) =>
        formulas.op(Op.Add, model.word, value, runner.read(runner.register(register), model.word)),
      ),
      ...(reserved.length > 0 ? [] : [value]),
    ];
  }

  /** The low bits of a shape's value. Any above its own are unknown. */
  private valueAt(shape: Shape, type: Type): Expression {
    const { formulas } = this;
    if (shape.kind === "literal") return formulas.number(type, shape.value);
    const value =
      shape.kind === "operation" ? this.valueOf(shape) : (this.initial.get(shape.name) as Expression);
    if (bitsOf(value.type) >= bitsOf(type)) return formulas.resize(value, type);
    const above = formulas.unknown(`what is above ${showShape(shape)}`, integerType(bitsOf(type)));
    return formulas.resize(formulas.insert(above, value, 0), type);
  }

  private valueOf(shape: Operation): Expression {
    const { formulas, model } = this;
    const { op, source, inputs } = shape;
    const input = (index: number, as: Type): Expression => this.valueAt(inputs[index], as);
    if (isVector(shape.type) && op < Op.Concat) return vectorValue(formulas, shape, model.word, input);
    const type = claimed(shape.type);
    if (op === Op.Copy || op === Op.Constant) return input(0, type);
    if (isLoad(op)) {
      const loaded = this.expected.load(formulas.yes, input(0, model.word), op === Op.Load ? type : source);
      return formulas.resize(loaded, type, op === Op.SExtLoad ? Op.SExt : Op.ZExt);
    }
    if (op === Op.Select) {
      const [test] = inputs;
      const tested = test.kind === "operation" && isComparison(test.op) ? I1 : test.type;
      return formulas.choose(formulas.test(Op.Ne, input(0, tested), 0), input(1, type), input(2, type));
    }
    const values = inputs.map((_, index) => input(index, isConversion(op) ? source : type));
    formulas.assume(formulas.isDefined(op, type, values));
    return op === Op.Trunc
      ? formulas.resize(values[0], type)
      : formulas.op(op, isComparison(op) ? I1 : type, ...values);
  }
}

const VIAS = ["symbol", "symbol", "got", "local-exec", "initial-exec", "dynamic-tls"] as const;

function keyOf(argument: Argument): string {
  return argument.kind === "variable"
    ? `input ${argument.name}`
    : argument.kind === "temporary"
      ? `t${argument.index}`
      : argument.kind;
}

/** It may round once or twice. */
export function meaningsOfMulAdd(
  formulas: Formulas,
  type: Type,
  [a, b, c]: readonly Expression[],
): Expression[] {
  return [
    formulas.op(Op.Fma, type, a, b, c),
    formulas.op(Op.FAdd, type, formulas.op(Op.FMul, type, a, b), c),
  ];
}
