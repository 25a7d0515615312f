/** Which meanings can become WebAssembly. The others are left to the reference. */
import type { StateRegister } from "../../../backend/target/simulation.ts";
import { bitsOf, isFloat, type Type } from "../../../backend/target/types.ts";
import type { Behaviour } from "../behaviour.ts";
import type { Cpu } from "../cpu.ts";
import { canLowerInteger } from "./integers.ts";
import { canSplit, isWideNode, WORD_BITS } from "./wide.ts";

export function canLower(cpu: Cpu, behaviour: Behaviour): boolean {
  const { registers, memory } = cpu;
  const { flags, boxed } = cpu.target.simulation.execution.floats;
  const isAccessible = (type: Type): boolean =>
    [8, 16, 32, 64].includes(bitsOf(type)) || (bitsOf(type) % WORD_BITS === 0 && !memory.bigEndian);
  const isInWords = ({ bits, offset, rest, whole, constant }: StateRegister, id: number): boolean =>
    bits % WORD_BITS === 0 &&
    offset % WORD_BITS === 0 &&
    constant === undefined &&
    (whole === id || rest === "keep");
  const fits = (id: number): boolean =>
    registers.all[registers.all[id].whole].bits <= WORD_BITS ||
    (registers.all[id].bits > WORD_BITS && isInWords(registers.all[id], id));
  return (
    [...behaviour.nodes, ...behaviour.writes].every((node) => {
      if (node.kind === "register") return fits(registers.idOf(node.name));
      if (node.kind === "load") return isAccessible(node.type);
      if (node.kind === "apply")
        return isWideNode(node)
          ? canSplit(node)
          : !node.inputs.some(isWideNode) && canLowerInteger(node.op, bitsOf(node.type));
      const operand = node.kind === "variable" ? behaviour.operandOf(node) : undefined;
      if (operand?.kind !== "register")
        return !isWideNode(node) || node.kind === "constant" || node.kind === "slice";
      if (operand.bits <= WORD_BITS) return true;
      return (
        !(boxed && isFloat(node.type)) &&
        registers.all.every((each, id) => each.bits !== operand.bits || isInWords(each, id))
      );
    }) &&
    behaviour.effects.every((effect) => effect.kind !== "store" || isAccessible(effect.value.type)) &&
    (!behaviour.raises || flags === undefined || fits(flags.register))
  );
}
