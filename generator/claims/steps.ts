/**
 * Runs a rule's steps on unknown inputs, giving each result as an expression. A pseudo-instruction is run as the
 * instructions that it expands to, with relocations applied, so that what is proved is what is encoded.
 */
import { Op } from "../../backend/target/operations.ts";
import { bitsOf, F32, I64, integerType, type Type } from "../../backend/target/types.ts";
import { assumptionsOf } from "../compiler/assumed.ts";
import { placementOf } from "../compiler/classes.ts";
import { simplify } from "../compiler/simplify.ts";
import { stateRegisters } from "../emit/simulator.ts";
import { withoutVectors } from "../language/lanes.ts";
import { childrenOf, type Expression } from "../language/tree.ts";
import { memoised } from "../memo.ts";
import type { Relocation } from "../model/machine-code.ts";
import type {
  Argument,
  Fill,
  Immediate,
  Instruction,
  Mode,
  Model,
  Operand,
  Register,
  RegisterOperand,
  Step,
} from "../model/model.ts";
import { readsMemory } from "../semantics/evaluation.ts";
import type { Check, Formulas } from "./claim.ts";
import { Outcome } from "./outcome.ts";
import { widenedCell } from "./widening.ts";

/** Wide enough to hold any immediate, signed or not, as a signed number. */
export const NUMBER = integerType(66);
const MAX_ITERATIONS = 3;

/** A register. Its value has `bits` bits. */
export interface Cell {
  readonly kind: "cell";
  readonly bits: number;
  read(): Expression;
  write(value: Expression): void;
}

/** What a name in a step stands for. */
export type Bound =
  | Cell
  /** Of type `NUMBER`. */
  | { readonly kind: "number"; readonly value: Expression }
  /** `operator` is a relocation operator that is still to be applied. */
  | { readonly kind: "address"; readonly value: Expression; readonly operator?: string };

export function cellHolding(initial: Expression): Cell {
  let value = initial;
  return { kind: "cell", bits: bitsOf(initial.type), read: () => value, write: (next) => (value = next) };
}

/** Whether a number, or a distance, is one that an immediate can hold. */
export function fits(
  formulas: Formulas,
  value: Expression,
  { min, max, align, nonzero, names, numbers }: Immediate,
): Expression {
  if (names.size > 0 && !numbers)
    return formulas.any(...[...names.values()].map((named) => formulas.test(Op.Eq, value, named)));
  return formulas.all(
    formulas.test(Op.Sle, formulas.number(NUMBER, min), value),
    formulas.test(Op.Sle, value, max),
    align > 1 ? formulas.test(Op.Eq, formulas.slice(value, 0, Math.log2(align)), 0) : formulas.yes,
    nonzero ? formulas.test(Op.Ne, value, 0) : formulas.yes,
  );
}

/** A real instruction, with what stands for each operand and its distance from the first. */
interface Placed {
  readonly instruction: Instruction;
  readonly operands: readonly Bound[];
  /** What happens first: each operand that is read and written gets its old value. */
  readonly copies: (readonly [to: Bound, from: Bound])[];
  readonly at: number;
  readonly mode: Mode | undefined;
}

export class StepRunner {
  readonly outcome: Outcome;
  /** That every computed immediate fits its field. */
  readonly checks: Check[] = [];
  readonly start: Expression;
  readonly end: Expression;
  unfinished: Expression | undefined = undefined;
  /** Set if the steps cannot be followed, to why. */
  obstacle: string | undefined = undefined;
  /** What the relocations in the steps take their symbol to stand for. */
  readonly vias = new Set<Relocation["via"]>();
  private readonly placed: Placed[] = [];
  /** The offsets of the labels of expansions, by their expressions. */
  private readonly labels = new Map<Expression, number>();
  private readonly wholes = new Map<number, Cell>();
  private readonly relocated = new Map<number, { readonly S: Expression; readonly P: Expression }>();
  private readonly patched = new Map<number, (immediate: Immediate) => Expression | undefined>();

  constructor(
    private readonly model: Model,
    private readonly formulas: Formulas,
    bytes: number,
  ) {
    this.start = this.codeAddress("pc");
    this.end = this.addressAt(bytes);
    this.outcome = new Outcome(formulas, model.bigEndian, this.end);
  }

  /** The address that lies so many bytes after the first step. */
  private addressAt(offset: number): Expression {
    return this.formulas.plus(this.start, offset / this.model.addressUnit);
  }

  /** An unknown address at which an instruction can start. */
  codeAddress(name: string): Expression {
    const { word, codeAlignment, addressUnit } = this.model;
    const address = this.formulas.unknown(
      name,
      word,
      (sampler) =>
        sampler.value(integerType(Math.min(word, 30))) & -BigInt(Math.ceil(codeAlignment / addressUnit)),
    );
    this.assumeAligned(address);
    return address;
  }

  assumeAligned(address: Expression): void {
    const { formulas, model } = this;
    const bits = Math.log2(model.codeAlignment / model.addressUnit);
    if (bits > 0) formulas.assume(formulas.test(Op.Eq, formulas.slice(address, 0, bits), 0));
  }

  /** A physical register. At the start it holds what every ABI assumes of it, if anything. */
  register({ id, name, bits, constant }: Register): Cell {
    const { formulas, model } = this;
    if (constant !== undefined)
      return {
        kind: "cell",
        bits,
        read: () => formulas.number(integerType(bits), constant),
        write: () => {},
      };
    const { whole, offset, rest } = layoutOf(model)[id];
    if (whole !== id) {
      const outer = this.register(model.registers[whole]);
      const write = (value: Expression): void =>
        outer.write(formulas.insert(this.filled(outer, rest), value, offset));
      return { kind: "cell", bits, read: () => formulas.slice(outer.read(), offset, bits), write };
    }
    if (!this.wholes.has(id)) {
      let initial: Expression = formulas.unknown(model.registers[id].printed || name, integerType(bits));
      for (const [register, value] of assumptionsOf(model)) {
        const part = layoutOf(model)[register.id];
        if (part.whole === id)
          initial = formulas.insert(initial, formulas.number(integerType(register.bits), value), part.offset);
      }
      this.wholes.set(id, cellHolding(initial));
    }
    return this.wholes.get(id) as Cell;
  }

  hasUsed({ id }: Register): boolean {
    return this.wholes.has(layoutOf(this.model)[id].whole);
  }

  /** `bind` says what the names of the rule stand for. */
  run(steps: readonly Step[], bind: (argument: Argument, operand: Operand | undefined) => Bound): void {
    const { formulas } = this;
    this.place(steps, bind, 0);
    // For each instruction, the condition under which control has come to it and it has not run yet.
    const waiting = new Map<number, Expression>(steps.length > 0 ? [[0, formulas.yes]] : []);
    for (let pass = 0; pass < MAX_ITERATIONS && waiting.size > 0; pass++) {
      for (const placed of this.placed) {
        const guard = waiting.get(placed.at);
        waiting.delete(placed.at);
        if (guard === undefined) continue;
        const exits = this.execute(placed, guard);
        // A slot runs whichever way its branch goes.
        const slot = placed.instruction.delayed && this.placed[this.placed.indexOf(placed) + 1];
        if (slot) {
          this.execute(slot, guard);
          exits[exits.length - 1][0] += slot.instruction.bytes;
        }
        for (const [at, condition] of exits) {
          const isInside = this.placed.some((each) => each.at === at);
          if (isInside && (condition.kind !== "constant" || condition.value))
            waiting.set(at, formulas.any(waiting.get(at) ?? formulas.no, condition));
        }
      }
    }
    if (waiting.size > 0) this.unfinished = formulas.any(...waiting.values());
  }

  /** A constant argument's value, as a `NUMBER`. */
  numberOf(value: Expression, signed: boolean, bind: (name: string) => Bound): Expression {
    const computed = this.substitute(value, (leaf) =>
      this.read(bind(leaf.kind === "variable" ? leaf.name : ""), leaf.type),
    );
    return this.formulas.resize(computed, NUMBER, signed && bitsOf(value.type) > 1 ? Op.SExt : Op.ZExt);
  }

  read(bound: Bound, type: Type): Expression {
    if (bound.kind === "cell") return this.formulas.resize(bound.read(), type);
    return this.formulas.resize(bound.value, type, bound.kind === "number" ? Op.SExt : Op.ZExt);
  }

  private place(
    steps: readonly Step[],
    bind: (argument: Argument, operand: Operand | undefined) => Bound,
    from: number,
  ): void {
    let at = from;
    for (const { instruction, arguments: all, mode } of steps) {
      const operands = all.map((argument, index) =>
        bind(argument.kind === "tied" ? argument.output : argument, instruction.operands[index]),
      );
      const copies = all.flatMap((argument, index) =>
        argument.kind === "tied"
          ? [[operands[index], bind(argument.input, instruction.operands[index])] as const]
          : [],
      );
      const first = this.placed.length;
      if (instruction.expansion === undefined) this.placed.push({ instruction, operands, copies, at, mode });
      else this.expand(instruction, instruction.expansion, operands, copies, at);
      this.placed[first] = { ...this.placed[first], mode };
      at += instruction.bytes;
    }
  }

  private expand(
    instruction: Instruction,
    steps: readonly Step[],
    operands: readonly Bound[],
    copies: Placed["copies"],
    from: number,
  ): void {
    const offsets = new Map([["end", from + instruction.bytes]]);
    steps.reduce(
      (at, step) => (step.labels.forEach((label) => offsets.set(label, at)), at + step.instruction.bytes),
      from,
    );
    const seen = instruction.operands.map((operand, index) => {
      const bound = operands[index];
      const widens = operand.kind === "register" && operand.class.widens && operand.type === F32;
      return widens && bound.kind === "cell" ? widenedCell(bound, this.formulas, this.checks) : bound;
    });
    const named = (name: string): Bound =>
      seen[instruction.operands.findIndex((operand) => operand.name === name)];
    const bind = (argument: Argument, operand: Operand | undefined): Bound => {
      if (argument.kind === "register") return this.register(argument.register);
      if (argument.kind === "constant")
        return {
          kind: "number",
          value: this.numberOf(
            argument.value,
            operand?.kind !== "immediate" || operand.immediate.signed,
            named,
          ),
        };
      if (argument.kind === "variable") return named(argument.name);
      if (argument.kind !== "symbol" && argument.kind !== "label")
        throw new Error(`an expansion cannot hold a ${argument.kind}`);
      const { name, operator } = argument;
      if (argument.kind === "symbol")
        return { kind: "address", value: this.read(named(name), this.model.word), operator };
      const value: Expression = { ...this.addressAt(offsets.get(name) ?? 0) };
      this.labels.set(value, offsets.get(name) ?? 0);
      return { kind: "address", value, operator };
    };
    const first = this.placed.length;
    this.place(steps, bind, from);
    this.placed[first].copies.unshift(...copies);
  }

  /** Returns where among the steps control goes next, each with its condition. */
  private execute(
    { instruction, operands, copies, at, mode }: Placed,
    reached: Expression,
  ): [number, Expression][] {
    const { formulas, outcome, model } = this;
    const effects = instruction.effects && withoutVectors(instruction.effects);
    for (const [register, value] of mode?.state ?? [])
      this.register(register).write(formulas.number(integerType(register.bits), value));
    if (effects === undefined) this.obstacle = `'${instruction.name}' has no meaning`;
    for (const [to, from] of copies) {
      if (to.kind === "cell")
        to.write(formulas.choose(reached, this.read(from, integerType(to.bits)), to.read()));
    }
    const inputs = instruction.operands.map((operand, index) =>
      this.settle(operands[index], operand, instruction, at),
    );
    const positionOf = (name: string): number =>
      instruction.operands.findIndex((operand) => operand.name === name);
    const named = (name: string): Cell =>
      this.register(model.registers.find((register) => register.name === name) as Register);
    const known = new Map<Expression, Expression>();
    const valueOf = (node: Expression, guard: Expression): Expression =>
      this.substitute(
        node,
        (leaf) => {
          if (leaf.kind === "variable") return this.read(inputs[positionOf(leaf.name)], leaf.type);
          if (leaf.kind === "register") return this.read(named(leaf.name), leaf.type);
          return formulas.resize(this.addressAt(leaf.kind === "pc" ? at : at + instruction.bytes), leaf.type);
        },
        guard,
        known,
      );

    const commits: (() => void)[] = [];
    const exits: [number, Expression][] = [];
    let falls = reached;
    for (const effect of effects ?? []) {
      const guard = effect.guard ? formulas.all(reached, valueOf(effect.guard, reached)) : reached;
      if (guard.kind === "constant" && guard.value === 0n && effect.guard) continue;
      if (effect.kind === "event") outcome.raise(effect.event, guard);
      else if (effect.kind === "store") {
        const store = { guard, address: valueOf(effect.address, guard), value: valueOf(effect.value, guard) };
        commits.push(() => outcome.stores.push(store));
      } else if (effect.kind === "jump") {
        const operand =
          effect.target.kind === "variable" ? inputs[positionOf(effect.target.name)] : undefined;
        const label =
          operand?.kind === "address"
            ? this.labels.get(operand.value)
            : this.skippedTo(effect.target, at, instruction);
        if (label !== undefined) exits.push([label, guard]);
        else outcome.pc = formulas.choose(guard, valueOf(effect.target, guard), outcome.pc);
        falls = formulas.all(falls, formulas.not(guard));
      } else {
        const { target } = effect;
        const operand = instruction.operands[positionOf(target.name)];
        const cell =
          target.kind === "register" ? named(target.name) : (operands[positionOf(target.name)] as Cell);
        const rest =
          target.kind === "variable" && operand.kind === "register" ? this.restOf(operand, cell) : "zeros";
        const value = valueOf(effect.value, guard);
        commits.push(() =>
          cell.write(formulas.choose(guard, formulas.insert(this.filled(cell, rest), value, 0), cell.read())),
        );
      }
    }
    for (const commit of commits) commit();
    return [...exits, [at + instruction.bytes, falls]];
  }

  /** The offset of the later step that a jump by a fixed distance lands on, if there is one. */
  private skippedTo(target: Expression, at: number, { bytes }: Instruction): number | undefined {
    const { addressUnit } = this.model;
    const offset = simplify(target, (leaf) =>
      leaf.kind === "pc" || leaf.kind === "next"
        ? this.formulas.number(leaf.type, (leaf.kind === "pc" ? at : at + bytes) / addressUnit)
        : leaf,
    );
    return this.placed.find(
      (each) => offset.kind === "constant" && BigInt(each.at / addressUnit) === offset.value,
    )?.at;
  }

  /** A cell that is wider than the operand is the register of which that is the low part. */
  private restOf(operand: RegisterOperand, { bits }: Cell): Fill {
    return bits <= operand.class.bits
      ? operand.class.rest
      : placementOf(this.model, operand).clears
        ? "zeros"
        : "keep";
  }

  private filled(cell: Cell, rest: Fill): Expression {
    return rest === "keep"
      ? cell.read()
      : this.formulas.number(integerType(cell.bits), rest === "ones" ? -1 : 0);
  }

  /** What an operand is once the assembler and the linker have filled it in. */
  private settle(bound: Bound, operand: Operand, instruction: Instruction, at: number): Bound {
    if (operand.kind === "register") return bound;
    const { formulas } = this;
    const { immediate } = operand;
    const patch = this.patched.get(at)?.(immediate);
    if (patch !== undefined) return { kind: "number", value: patch };
    if (bound.kind === "number" && !immediate.relative) {
      const what = `whether '${operand.name}' of '${instruction.name}' fits ${immediate.name}`;
      this.checks.push({ what, found: fits(formulas, bound.value, immediate), expected: [formulas.yes] });
    }
    return bound.kind !== "address" || bound.operator === undefined
      ? bound
      : { kind: "number", value: this.relocate(bound.value, bound.operator, immediate, at) };
  }

  private relocate(address: Expression, operator: string, immediate: Immediate, at: number): Expression {
    const { formulas, model } = this;
    const relocation = model.relocations.find(
      (each) => each.operator === operator && immediate.relocations.includes(each.name),
    );
    const inBytes = (value: Expression): Expression =>
      model.addressUnit === 1
        ? formulas.resize(value, I64)
        : formulas.op(Op.Mul, I64, formulas.resize(value, I64), formulas.number(I64, model.addressUnit));
    const own = { S: inBytes(address), P: inBytes(this.addressAt(at)) };
    const inputs = relocation?.via === "pair" ? this.relocated.get(this.labels.get(address) ?? -1) : own;
    if (relocation === undefined || inputs === undefined) {
      this.obstacle = `nothing says what ${operator} is here`;
      return formulas.number(NUMBER, 0);
    }
    this.relocated.set(at, inputs);
    if (relocation.via !== "pair") this.vias.add(relocation.via);
    const valueOf = (node: Expression): Expression =>
      this.substitute(node, (leaf) =>
        formulas.resize(leaf.kind === "variable" && leaf.name === "S" ? inputs.S : inputs.P, leaf.type),
      );
    // The linker refuses an address that fails the check.
    if (relocation.check !== undefined) formulas.assume(valueOf(relocation.check));
    const field = (value: Expression, { bits, signed }: Immediate): Expression =>
      formulas.resize(formulas.resize(valueOf(value), integerType(bits)), NUMBER, signed ? Op.SExt : Op.ZExt);
    for (const patch of relocation.patches.filter((each) => each.at > 0)) {
      this.patched.set(at + patch.at, (kind) =>
        kind === patch.immediate ? field(patch.value, kind) : undefined,
      );
    }
    // One that stands at the operand's own bytes makes the operand refer to its symbol, as a distance or outright,
    // unless it takes only a part of the address.
    if (relocation.data !== undefined) {
      const isPart = relocation.data.bits < Math.min(model.word, 32);
      return isPart ? field(relocation.data.value, immediate) : formulas.resize(address, NUMBER, Op.SExt);
    }
    const first = relocation.patches.find((each) => each.at === 0);
    return first === undefined ? formulas.number(NUMBER, 0) : field(first.value, immediate);
  }

  /** A tree with its leaves replaced, and its loads, which happen under `guard`, seeing the stores so far. */
  private substitute(
    root: Expression,
    leaf: (node: Expression) => Expression,
    guard = this.formulas.yes,
    known = new Map<Expression, Expression>(),
  ): Expression {
    const { formulas } = this;
    const visit = (node: Expression, under: Expression): Expression => {
      if (!known.has(node) || (under !== guard && readsMemory(node))) known.set(node, rebuild(node, under));
      return known.get(node) as Expression;
    };
    const rebuild = (node: Expression, under: Expression): Expression => {
      if (node.kind === "constant") return node;
      if (node.kind === "load") return this.outcome.load(under, visit(node.address, under), node.type);
      if (node.kind === "slice") return formulas.slice(visit(node.value, under), node.low, bitsOf(node.type));
      if (node.kind !== "apply") return leaf(node);
      if (node.op === Op.Select) {
        const test = visit(node.inputs[0], under);
        if (test.kind === "constant") return visit(node.inputs[test.value ? 1 : 2], under);
        const [yes, no] = [test, formulas.not(test)].map((side, index) =>
          visit(node.inputs[index + 1], formulas.all(under, side)),
        );
        return formulas.choose(test, yes, no);
      }
      const inputs = childrenOf(node).map((child) => visit(child, under));
      return formulas.fold({ ...node, rounding: node.rounding && inputs.pop(), inputs });
    };
    return visit(root, guard);
  }
}

const layoutOf = memoised(stateRegisters);
