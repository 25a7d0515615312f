/**
 * Executes one instruction straight from its meaning. This is the simulator's definition: the faster ways to
 * run hand every unusual case to it, and are tested against it.
 */
import { bitsOf, bytesOf, isFloat } from "../../backend/target/types.ts";
import type { Expression } from "../../generator/language/tree.ts";
import { Evaluation } from "../../generator/semantics/evaluation.ts";
import { defaultNan, FloatUnit, Raised } from "../../generator/semantics/softfloat.ts";
import type { RegisterNode } from "./behaviour.ts";
import type { Instruction } from "./instruction.ts";
import { inserted, maskOf } from "./registers.ts";
import { fault, hex, Signal } from "./stop.ts";

export interface MemoryAccess {
  readonly address: bigint;
  readonly bytes: number;
  readonly value: bigint;
}

/** What one instruction did. */
export class Changes {
  /** The ids of the registers written, constant ones aside. */
  readonly registers: number[] = [];
  readonly loads: MemoryAccess[] = [];
  readonly stores: MemoryAccess[] = [];
}

/** Returns the address of the instruction to run next. */
export function execute(instruction: Instruction, changes = new Changes()): number {
  const { cpu, behaviour } = instruction;
  const { memory, registers } = cpu;
  const floats = new FloatUnit(cpu.target.simulation.execution.floats);
  const evaluation = new Evaluation((node, [address]) => {
    if (node.kind !== "load") return readLeaf(instruction, node);
    const bytes = bytesOf(node.type);
    const value = memory.load(address, bytes);
    changes.loads.push({ address, bytes, value });
    return value;
  }, floats);

  const writes: [RegisterNode, bigint][] = [];
  let next = BigInt(instruction.next);
  let calls = false;
  for (const effect of behaviour.effects) {
    if (effect.guard !== undefined && evaluation.of(effect.guard) === 0n) continue;
    if (effect.kind === "write") writes.push([effect.target, evaluation.of(effect.value)]);
    else if (effect.kind === "jump") next = evaluation.of(effect.target);
    else if (effect.kind === "store") {
      const [address, value] = [evaluation.of(effect.address), evaluation.of(effect.value)];
      changes.stores.push({ address, bytes: bytesOf(effect.value.type), value });
    } else if (effect.event === "syscall") calls = true;
    else if (effect.event === "breakpoint") fault(Signal.Breakpoint, "breakpoint");
    else fault(Signal.IllegalInstruction, "trap");
  }
  if (floats.raised & Raised.NoSuchRounding) fault(Signal.IllegalInstruction, "illegal rounding mode");
  if (next >> 32n !== 0n) fault(Signal.BadAccess, `jump to unmapped address ${hex(next)}`);

  for (const { address, bytes, value } of changes.stores) memory.store(address, bytes, value);
  const write = (id: number, value: bigint): void => {
    registers.write(id, value);
    if (registers.constantOf(id) === undefined) changes.registers.push(id);
  };
  const { flags } = floats.rules;
  if (flags !== undefined && floats.raised !== 0) {
    const raised = flags.bits.filter((bit, exception) => bit >= 0 && (floats.raised >> exception) & 1);
    write(
      flags.register,
      raised.reduce((all, bit) => all | maskOf(1, bit), registers.read(flags.register)),
    );
  }
  for (const [target, value] of writes) {
    const id = instruction.registerOf(target);
    const operand = target.kind === "variable" ? behaviour.operandOf(target) : undefined;
    const rest = operand?.kind === "register" ? operand.rest : "zeros";
    write(id, inserted(registers.read(id), registers.all[id].bits, value, 0, bitsOf(target.type), rest));
  }
  if (calls) {
    (
      cpu.onSystemCall ?? fault(Signal.IllegalInstruction, "system call, but the spec has no 'systemCalls'")
    )();
    changes.registers.push(cpu.target.simulation.execution.systemCalls?.result ?? 0);
  }
  return Number(next);
}

function readLeaf(instruction: Instruction, node: Expression): bigint {
  const { cpu, behaviour } = instruction;
  const id = node.kind === "variable" || node.kind === "register" ? instruction.registerOf(node) : -1;
  if (id < 0) return instruction.constantOf(node) ?? 0n;
  const value = cpu.registers.read(id);
  const rules = cpu.target.simulation.execution.floats;
  const operand = node.kind === "variable" && isFloat(node.type) ? behaviour.operandOf(node) : undefined;
  if (operand?.kind !== "register" || !rules.boxed || behaviour.transfers) return value;
  const bits = bitsOf(node.type);
  const boxed = inserted(value, operand.bits, BigInt.asUintN(bits, value), 0, bits, operand.rest);
  return boxed === value ? value : defaultNan(node.type, rules);
}
