/** One instruction of a running program, decoded, with what is known of where control goes after it. */
import { bitsOf } from "../../backend/target/types.ts";
import { evaluateNode } from "../../generator/language/evaluate.ts";
import { childrenOf, type Expression } from "../../generator/language/tree.ts";
import type { Behaviour, RegisterNode } from "./behaviour.ts";
import type { Cpu } from "./cpu.ts";
import { GUEST_LIMIT } from "./layout.ts";
import type { Timed } from "./clock.ts";

export const MAX_INSTRUCTION_BYTES = 16;
export const NOWHERE = -1;
/** The target of a jump that is computed as it runs. */
export const COMPUTED = -2;

export class Instruction {
  readonly next: number;
  /** An address, `NOWHERE` or `COMPUTED`. */
  readonly target: number;
  /** Whether it jumps and keeps the address of the next instruction. */
  readonly calls: boolean;
  /** Whether the next instruction may follow it, at once or after a call. */
  readonly continues: boolean;
  /** How often it was interpreted, up to the last time that its record was read. */
  count = 0;
  /** The cycles in which nothing issued because it had to wait. */
  stalls = 0;
  careful = false;
  /** What the clock has found out about it. */
  timed: Timed | undefined = undefined;
  /** The places in its own unit that a computed jump has gone to. */
  readonly targets: number[] = [];
  /** The first few addresses that a computed call has gone to. */
  readonly callees: number[] = [];

  /**
   * `form` is what the bytes spell, which may be a short form of the instruction that `behaviour` describes.
   * An operand is a register's id, an immediate, or the address that a relative operand refers to.
   * In a delay slot, control goes on as `branch` has it.
   */
  constructor(
    readonly cpu: Cpu,
    readonly address: number,
    size: number,
    readonly form: number,
    readonly behaviour: Behaviour,
    readonly operands: readonly bigint[],
    branch?: Instruction,
  ) {
    this.next = address + size;
    if (branch !== undefined) {
      ({ target: this.target, calls: this.calls, continues: this.continues } = branch);
      return;
    }
    let [target, always, links] = [NOWHERE, false, false];
    for (const effect of behaviour.effects) {
      if (effect.kind === "jump") {
        const guard = effect.guard ? this.constantOf(effect.guard) : 1n;
        if (guard === 0n) continue;
        const fixed = Number(this.constantOf(effect.target) ?? GUEST_LIMIT);
        target = target === NOWHERE && fixed < GUEST_LIMIT ? fixed : COMPUTED;
        always ||= guard !== undefined;
      } else if (effect.kind !== "event" && effect.value.kind === "next") {
        links ||=
          effect.kind === "store" || cpu.registers.constantOf(this.registerOf(effect.target)) === undefined;
      }
    }
    this.target = target;
    // A call to the next instruction only finds its address.
    this.calls = links && target !== NOWHERE && target !== this.next;
    this.continues = !always || this.calls;
  }

  /** Where control is known to go after it, a call's target aside. */
  get successors(): number[] {
    const jumps = this.calls ? [] : this.target >= 0 ? [this.target] : this.targets;
    return this.continues ? [this.next, ...jumps] : jumps;
  }

  /** The id of the register that a node names, or -1 for an immediate. */
  registerOf(node: RegisterNode): number {
    if (node.kind === "register") return this.cpu.registers.idOf(node.name);
    const position = this.behaviour.positionOf(node);
    return this.behaviour.operands[position].kind === "register" ? Number(this.operands[position]) : -1;
  }

  /** The value of an expression that depends on nothing but the instruction itself. */
  constantOf(node: Expression): bigint | undefined {
    if (node.kind === "variable" || node.kind === "register") {
      const register = this.registerOf(node);
      const value =
        register < 0 && node.kind === "variable"
          ? this.operands[this.behaviour.positionOf(node)]
          : this.cpu.registers.constantOf(register);
      return value === undefined ? undefined : BigInt.asUintN(bitsOf(node.type), value);
    }
    if (node.kind === "pc" || node.kind === "next") {
      return BigInt.asUintN(bitsOf(node.type), BigInt(node.kind === "pc" ? this.address : this.next));
    }
    const inputs: bigint[] = [];
    for (const child of childrenOf(node)) {
      const input = this.constantOf(child);
      if (input === undefined) return undefined;
      inputs.push(input);
    }
    return evaluateNode(node, inputs);
  }
}
