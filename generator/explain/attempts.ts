/** Watches instruction selection, and says at each place where an instruction's rule might fire why it does not. */
import { formatDiagnostic, type SourceFile } from "../../backend/diagnostics.ts";
import { isConstant, isSymbol, NO_INST, type Inst, type Operand } from "../../backend/mir/operand.ts";
import type { Selection } from "../../backend/select/matcher.ts";
import type { CompilerTarget } from "../../backend/target/compiler.ts";
import { FIRST_TARGET_OPCODE, isLoad, type Op } from "../../backend/target/operations.ts";
import { accepts, addressInput, commutations, isRepeatable } from "../compiler/rank.ts";
import {
  showCondition,
  showOperation,
  showRule,
  showShape,
  type Operation,
  type Rule,
  type Shape,
} from "../compiler/rules.ts";
import { evaluate } from "../language/evaluate.ts";
import { showExpression } from "../language/tree.ts";
import type { Instruction } from "../model/model.ts";
import { passes } from "../../backend/target/features.ts";

/** What happened at one generic operation. */
export interface Attempt {
  /** Where the operation came from in the IR. */
  readonly origin: number;
  readonly text: string;
  readonly rule: Rule;
}

/** A target that selects as `target` does, and tells `onAttempt` of each operation that one of `rules` is for. */
export function watched(
  target: CompilerTarget,
  instructions: readonly Instruction[],
  rules: readonly Rule[],
  onAttempt: (attempt: Attempt) => void,
): CompilerTarget {
  const wanted = instructions.map(({ name }) => name);
  const select: CompilerTarget["select"] = (matcher, inst) => {
    const selection = matcher as Selection;
    const { fn } = selection;
    const [nearest] = rules
      .filter(
        ({ shape }) =>
          shape.op === fn.opcode(inst) &&
          shape.type === fn.type(inst) &&
          shape.source === fn.sourceType(inst),
      )
      .flatMap((rule) => commutations(rule.shape).map((shape) => new Trial(selection, rule, shape, inst)))
      .sort((a, b) => b.progress - a.progress);
    const before = fn.previous(inst);
    const selected = target.select(matcher, inst);
    if (nearest === undefined) return selected;
    const emitted: string[] = [];
    for (let at = fn.previous(inst); at !== before; at = fn.previous(at))
      emitted.unshift(target.instructions[fn.opcode(at) - FIRST_TARGET_OPCODE]?.name ?? "a copy");
    const text = emitted.some((name) => wanted.includes(name))
      ? "selected"
      : `not selected: ${nearest.obstacle ?? `its rule matches, but one that comes first gave ${emitted.join(", ")}`}`;
    onAttempt({ origin: fn.origin(inst), text, rule: nearest.rule });
    return selected;
  };
  return { ...target, select };
}

export function formatAttempt({ origin, text, rule }: Attempt, file: SourceFile): string {
  const span = { file, start: origin, end: origin + 1 };
  const located = formatDiagnostic({ severity: "warning", span, message: text }).replace(": warning: ", ": ");
  return `${located}\n  rule: ${showRule(rule)}`;
}

/** Makes the tests of a generated matcher, and stops at the first that fails. */
class Trial {
  readonly obstacle: string | undefined;
  /** How many tests it passed. */
  progress = 0;
  private readonly bound = new Map<string, Operand>();

  constructor(
    private readonly selection: Selection,
    readonly rule: Rule,
    shape: Operation,
    inst: Inst,
  ) {
    this.obstacle = this.inputs(shape, inst, false) ?? this.conditions();
    if (this.obstacle === undefined) this.progress = Infinity;
  }

  private conditions(): string | undefined {
    const { guard, condition } = this.rule;
    const { selection } = this;
    const valueOf = (name: string): bigint => selection.bigint(this.bound.get(name) as Operand);
    if (
      guard &&
      evaluate(guard, (leaf) =>
        leaf.kind === "variable" ? BigInt.asUintN(leaf.type, valueOf(leaf.name)) : 0n,
      ) !== 1n
    )
      return `the test ${showExpression(guard)} fails`;
    const [requires, unless] = [condition.requires, condition.unless].map((list) => list.map(({ id }) => id));
    return passes({ requires, unless }, selection.has)
      ? undefined
      : `it needs the features ${showCondition(condition)}`;
  }

  private inputs({ op, inputs }: Operation, inst: Inst, inAddress: boolean): string | undefined {
    const { fn } = this.selection;
    for (const [index, input] of inputs.entries()) {
      const operand = fn.operand(inst, fn.resultCount(inst) + index);
      const obstacle = this.match(input, operand, inAddress || index === addressInput(op));
      if (obstacle !== undefined) return obstacle;
      this.progress++;
    }
    return undefined;
  }

  private match(shape: Shape, operand: Operand, inAddress: boolean): string | undefined {
    const { selection } = this;
    const mismatch = (): string => `it wants ${showShape(shape)} where there is ${this.describe(operand)}`;
    if (shape.kind === "operation") return this.absorb(shape, operand, inAddress, mismatch);
    const value = isConstant(operand) ? selection.bigint(operand) : undefined;
    if (shape.kind === "literal") return value === shape.value ? undefined : mismatch();
    if ((this.bound.get(shape.name) ?? operand) !== operand)
      return `it wants the same ${shape.name} in two places`;
    this.bound.set(shape.name, operand);
    if (shape.kind === "symbol") return isSymbol(operand) ? undefined : mismatch();
    if (shape.kind !== "constant") return undefined;
    if (value === undefined) return mismatch();
    this.progress++;
    return accepts(shape, value) ? undefined : `${value} does not fit ${shape.immediate?.name}`;
  }

  private absorb(
    shape: Operation,
    operand: Operand,
    inAddress: boolean,
    mismatch: () => string,
  ): string | undefined {
    const { selection } = this;
    const { fn } = selection;
    const { op, type, source } = shape;
    const inst = selection.definedBy(operand, op, type, source);
    if (inst === NO_INST) return mismatch();
    // The right operation in the wrong place is a nearer miss than any number of registers that match.
    this.progress += 10;
    if (
      selection[isRepeatable(op, this.rule, inAddress) ? "absorbShared" : "absorb"](
        operand,
        op,
        type,
        source,
      ) !== NO_INST
    )
      return this.inputs(shape, inst, inAddress);
    const name = showOperation(op, type, source);
    if (fn.parent(inst) !== selection.block) return `the ${name} is in another block`;
    return `the ${name} is used elsewhere too${isLoad(op) ? ", is volatile, or cannot move down past a store" : ""}`;
  }

  private describe(operand: Operand): string {
    const { fn } = this.selection;
    if (isConstant(operand)) return `the constant ${this.selection.bigint(operand)}`;
    const inst = fn.definition(operand);
    if (inst === NO_INST || fn.opcode(inst) >= FIRST_TARGET_OPCODE) return "another value";
    return `the result of ${showOperation(fn.opcode(inst) as Op, fn.type(inst), fn.sourceType(inst))}`;
  }
}
