/**
 * Bank selection. Assumes legal machine IR. Chooses a mapping for each instruction that has several, and puts copies
 * where a value is made in one bank and wanted in another: once where it is made, which keeps it in both, or at each
 * use. Where words have several banks, it leaves each word's class as a wish for `select`.
 *
 * Nothing later depends on it for correctness, as `constrain` copies any value that an instruction cannot take.
 */
import { Analysis } from "../analysis/flow.ts";
import { firstTerminator } from "../analysis/graph.ts";
import type { Context } from "../context.ts";
import { Cursor } from "../mir/cursor.ts";
import { isConstant, NO_INST, valueOf, type Inst, type Operand } from "../mir/operand.ts";
import type { Pass } from "../pass.ts";
import { NO_BANK } from "../target/banks.ts";
import { isLoad, Op } from "../target/operations.ts";
import { asInteger, isFloat, NO_TYPE, type Type } from "../target/types.ts";
import { Problem } from "./problem.ts";
import { Solver, type Node } from "./solver.ts";
import { UseLists } from "./use-lists.ts";
import { Webs } from "./webs.ts";

export const selectBanks: Pass = {
  name: "select-banks",
  description: "choose the register bank that each operation works in, and copy values between banks",
  level: "0",
  dispensable: true,
  options: {
    fast: {
      description: "1 to decide each instruction once, without frequencies or pressure, as at -O0",
      default: 0,
    },
  },
  needs: Analysis.Frequencies,
  keeps: Analysis.Frequencies,
  after: ["legalize"],
  before: ["select"],
  create(context, { fast }) {
    const uses = new UseLists();
    return () => run(context, uses, context.optimise && fast === 0);
  },
};

function run(context: Context, uses: UseLists, weighs: boolean): void {
  const { fn, subtarget } = context;
  const bitcasts: Inst[] = [];
  for (let b = 0; b < fn.layout.length; b++) {
    for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst))
      if (fn.opcode(inst) === Op.Bitcast) bitcasts.push(inst);
  }
  if (bitcasts.length === 0 && subtarget.banks.forWords.length === 1) return;
  uses.compute(fn);
  const webs = new Webs(fn, subtarget, uses);
  for (const bitcast of bitcasts) webs.grow(bitcast);
  const problem = new Problem(context, uses, webs, weighs);
  const solver = new Solver([...problem.nodes.values()]);
  solver.sweep();
  if (weighs) {
    const phis = new Set<Node>(
      [...problem.nodes].flatMap(([inst, node]) => (fn.opcode(inst) === Op.Phi ? node : [])),
    );
    solver.search([...groupsOf(problem, () => true), ...groupsOf(problem, (user) => phis.has(user))]);
  }
  new Rewriter(context, problem, webs).run();
  for (const bitcast of bitcasts) if (problem.isSeenThrough(bitcast)) fn.remove(bitcast);
}

/** The instructions with a choice, in sets that are connected by values whose users `joins` accepts. */
function groupsOf({ nodes }: Problem, joins: (user: Node) => boolean): Node[][] {
  const left = new Set<Node>([...nodes.values()].filter(({ choices }) => choices.length > 1));
  const groups: Node[][] = [];
  for (const first of left) {
    const group = [first];
    left.delete(first);
    for (const node of group) {
      for (const value of node.values) {
        const linked =
          value?.maker === node
            ? value.users.filter(joins)
            : value?.maker && joins(node)
              ? [value.maker]
              : [];
        for (const other of linked) if (left.delete(other)) group.push(other);
      }
    }
    if (group.length > 1) groups.push(group);
  }
  return groups;
}

class Rewriter extends Cursor {
  /** By value and then by bank: the copies that are made where it is. */
  private readonly copies = new Map<Operand, Operand[]>();

  constructor(
    private readonly context: Context,
    private readonly problem: Problem,
    private readonly webs: Webs,
  ) {
    super(context.fn);
  }

  run(): void {
    const { fn, problem } = this;
    for (const [value, { bank, kept }] of problem.values) {
      let next = fn.next(fn.definition(value));
      while (fn.opcode(next) === Op.Phi) next = fn.next(next);
      this.wish(value, bank);
      this.moveBefore(next);
      fn.currentOrigin = fn.origin(fn.definition(value));
      const copies: Operand[] = [];
      for (const other of kept) copies[other] = this.copy(value, bank, other);
      this.copies.set(value, copies);
    }
    for (const [inst, { values, chosen }] of problem.nodes) {
      fn.currentOrigin = fn.origin(inst);
      if (chosen.type !== undefined) this.retype(inst, chosen.type);
      for (let i = fn.resultCount(inst); i < values.length; i++) {
        const [held, root, wanted] = [values[i], problem.rootOf(fn.operand(inst, i)), chosen.banks[i]];
        if (held === undefined) continue;
        this.moveBefore(fn.opcode(inst) === Op.Phi ? firstTerminator(fn, problem.blockOf(inst, i)) : inst);
        fn.setOperand(
          inst,
          i,
          wanted === NO_BANK ? root : (this.copies.get(root)?.[wanted] ?? this.copy(root, held.bank, wanted)),
        );
      }
    }
  }

  private retype(inst: Inst, type: Type): void {
    const { fn } = this;
    const float = this.webs.floatOf(fn.operand(inst, 0));
    for (let i = 1; i < fn.operandCount(inst); i++) {
      if (isConstant(fn.operand(inst, i)) && this.webs.carries(inst, i, float))
        fn.setOperand(inst, i, fn.literals.wrap(float, fn.operand(inst, i)));
    }
    if (isLoad(fn.opcode(inst))) fn.setOpcode(inst, Op.Load);
    fn.setType(inst, type);
    fn.setSourceType(inst, NO_TYPE);
  }

  /** Adds a copy of `value` at the cursor, if the banks differ. */
  private copy(value: Operand, from: number, to: number): Operand {
    if (from === to) return value;
    const { fn } = this;
    const { banks, word } = this.context.subtarget;
    const float = this.webs.floatOf(value);
    const result = fn.newValue();
    const floats = isFloat(float) ? banks.ofType(float) : NO_BANK;
    if (to === floats) fn.setSourceType(this.define(Op.Bitcast, float, result, value), asInteger(float));
    else if (from === floats)
      fn.setSourceType(this.define(Op.Bitcast, asInteger(float), result, value), float);
    else this.define(Op.Copy, word, result, value);
    this.wish(result, to);
    return result;
  }

  private wish(value: Operand, bank: number): void {
    const { banks, word } = this.context.subtarget;
    if (banks.forWords.length > 1 && banks.forWords.includes(bank))
      this.fn.setClass(valueOf(value), banks.wordClassOf(bank), word);
  }
}
