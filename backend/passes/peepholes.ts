/**
 * Applies the spec's peepholes to allocated code. The instructions of a match need not be neighbours: the later
 * ones may be a few places on, if they do not depend on what lies between.
 */
import { Dependence } from "../analysis/dependence.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Flag } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import { isConstant, isRegister, NO_INST, registerOf, type Inst, type Operand } from "../mir/operand.ts";
import { Queries } from "../mir/queries.ts";
import { Trait } from "../target/compiler.ts";
import { passes } from "../target/features.ts";
import type { Peephole } from "../target/idioms.ts";
import type { Opcode } from "../target/operations.ts";

export const peepholes: Pass = {
  name: "peepholes",
  description: "replace the runs of instructions that the spec's peepholes match",
  level: "s",
  after: ["settle-jumps"],
  before: ["fill-delay-slots"],
  options: { window: { description: "how many other instructions may lie within a match", default: 6 } },
  create(context, { window }) {
    const matcher = new Peepholes(context, window);
    return () => matcher.run();
  },
};

const UNTOUCHABLE = Flag.InSlot | Flag.Framing | Flag.Jumping;

class Peepholes {
  private readonly fn: MachineFunction;
  private readonly queries: Queries;
  private readonly dependence: Dependence;
  /** By the opcode that each starts with. */
  private readonly table = new Map<Opcode, Peephole[]>();

  constructor(
    private readonly context: Context,
    private readonly window: number,
  ) {
    this.fn = context.fn;
    this.queries = new Queries(context);
    this.dependence = new Dependence(context);
    for (const peephole of context.subtarget.target.idioms.peepholes) {
      const [{ opcode }] = peephole.match;
      this.table.set(opcode, [...(this.table.get(opcode) ?? []), peephole]);
    }
  }

  /** What a peephole has made is not matched again, so that two cannot undo each other for ever. */
  run(): void {
    const { fn, table } = this;
    for (let b = 0; b < fn.layout.length && table.size > 0; b++) {
      for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst))
        table.get(fn.opcode(inst))?.some((peephole) => this.apply(peephole, inst));
    }
  }

  private apply(peephole: Peephole, first: Inst): boolean {
    const { fn, queries } = this;
    const { match, into, when } = peephole;
    const found: Inst[] = [];
    const passed: Inst[] = [];
    let variables: Operand[] = [];
    if (!passes(when, this.context.subtarget.has)) return false;
    for (let inst = first; found.length < match.length; inst = fn.next(inst)) {
      if (inst === NO_INST || passed.length > this.window || !this.dependence.isPlain(inst)) return false;
      const step = match[found.length];
      const tried = fn.opcode(inst) === step.opcode && this.mayChange(inst) ? [...variables] : undefined;
      if (
        tried &&
        queries.matches(inst, step, tried) &&
        !passed.some((other) => this.dependence.conflict(other, inst))
      ) {
        found.push(inst);
        variables = tried;
      } else if (inst === first) return false;
      else passed.push(inst);
    }
    if (!this.suits(peephole, variables)) return false;

    fn.currentOrigin = fn.origin(first);
    queries.moveBefore(first);
    for (const step of into) queries.addStep(step, variables);
    for (const inst of found.toReversed()) fn.remove(inst);
    return true;
  }

  private mayChange(inst: Inst): boolean {
    const accesses = (this.queries.traits(inst) & (Trait.Loads | Trait.Stores)) !== 0;
    return (this.fn.flags(inst) & (accesses ? UNTOUCHABLE | Flag.Volatile : UNTOUCHABLE)) === 0;
  }

  /** Whether the operands are such as the peephole has been proved for, and fit where they are to go. */
  private suits({ into, guard, named, apart }: Peephole, variables: readonly Operand[]): boolean {
    const { subtarget } = this.context;
    const { registers } = subtarget.target;
    const held = variables.filter(isRegister).map(registerOf);
    const isOrdinary = held.every(
      (register) =>
        registers[register].constant === undefined &&
        !named.some((other) => subtarget.overlap(register, other)) &&
        !held.some((other) => other !== register && subtarget.overlap(register, other)),
    );
    const isShared = apart.some(
      (index) => variables.indexOf(variables[index]) !== variables.lastIndexOf(variables[index]),
    );
    if (isShared || !isOrdinary || !variables.every((each) => isRegister(each) || isConstant(each)))
      return false;
    return (
      into.every((step) => this.queries.suits(step, variables)) &&
      (guard?.((variable) => this.fn.literals.bigintOf(variables[variable])) ?? true)
    );
  }
}
