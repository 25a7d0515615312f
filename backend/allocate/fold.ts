/** Has an instruction read a spilled value from its slot, where that was reloaded for it alone. */
import { spillTypeOf } from "../banks/spill.ts";
import { IntList } from "../columns.ts";
import type { Context } from "../context.ts";
import { NO_INST, type Inst, type Operand } from "../mir/operand.ts";
import { Queries } from "../mir/queries.ts";
import { passes } from "../target/features.ts";
import type { Loading } from "../target/idioms.ts";
import { Op, type Opcode } from "../target/operations.ts";
import { bitsOf, NO_TYPE } from "../target/types.ts";

export class ReloadFolder {
  private readonly twins = new Map<Opcode, Loading[]>();
  private readonly queries: Queries;
  /** Pairs: an instruction, and a register that is loaded just before it and dead after it. */
  private readonly offers = new IntList();

  constructor(private readonly context: Context) {
    this.queries = new Queries(context);
    for (const twin of context.subtarget.target.idioms.loading)
      this.twins.set(twin.of, [...(this.twins.get(twin.of) ?? []), twin]);
  }

  offer(user: Inst, register: Operand): void {
    if (!this.twins.has(this.context.fn.opcode(user))) return;
    this.offers.push(user);
    this.offers.push(register);
  }

  run(): void {
    const { offers, context } = this;
    if (offers.length > 0 && context.optimise && spillTypeOf(context.subtarget) === NO_TYPE) {
      for (let i = 0; i < offers.length; i += 2) this.fold(offers.at(i) as Inst, offers.at(i + 1) as Operand);
    }
    offers.clear();
  }

  private fold(user: Inst, register: Operand): void {
    const { fn, subtarget } = this.context;
    const reload = fn.previous(user);
    // An instruction that has been replaced no longer follows the one before it.
    if (reload === NO_INST || fn.next(reload) !== user) return;
    if (fn.opcode(reload) !== Op.Load || fn.operand(reload, 0) !== register) return;
    const operands = this.queries.operandsOf(user);
    const input = operands.lastIndexOf(register);
    if (operands.indexOf(register, fn.resultCount(user)) !== input) return;
    const twin = this.twins
      .get(fn.opcode(user))
      ?.find((each) => each.input === input && passes(each.when, subtarget.has));
    const spare = twin === undefined ? -1 : bitsOf(fn.type(reload)) - bitsOf(twin.type);
    if (twin === undefined || spare < 0 || (spare > 0 && subtarget.target.bigEndian)) return;
    operands[input] = fn.operand(reload, 1);
    this.queries.replace(user, twin.step, operands);
    fn.remove(reload);
  }
}
