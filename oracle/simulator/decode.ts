/** Fetches and decodes the instruction at an address. */
import { Listing } from "../../backend/disassembler/listing.ts";
import { ByteWriter } from "../../backend/object/bytes.ts";
import { addressInRegion, exactValue } from "../../backend/target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../../backend/target/operations.ts";
import type { Behaviour } from "./behaviour.ts";
import { Role, type Cpu } from "./cpu.ts";
import { IN_SLOT } from "./delay.ts";
import { Instruction, MAX_INSTRUCTION_BYTES, NOWHERE } from "./instruction.ts";
import { Access, At } from "./layout.ts";
import { fault, hex, Signal } from "./stop.ts";

export function decodeAt(cpu: Cpu, address: number): Instruction {
  const { slotBytes } = cpu;
  const isDelayed = ({ form }: Instruction): boolean => cpu.target.machineCode.forms[form].delayed;
  const place = cpu.placeOf(address);
  const branch = place === address ? undefined : decodeAlone(cpu, place - slotBytes);
  const own = decodeAlone(cpu, branch && isDelayed(branch) ? place : address);
  if (branch === undefined && !isDelayed(own)) return own;
  if (branch && own.target !== NOWHERE) fault(Signal.IllegalInstruction, "a jump in a delay slot");
  const behaviour = cpu.behaviourOf(own.behaviour.id, branch ? Role.InSlot : Role.BeforeSlot) as Behaviour;
  const size = slotBytes + (branch ? -IN_SLOT : IN_SLOT);
  return new Instruction(cpu, address, size, own.form, behaviour, own.operands, branch);
}

function decodeAlone(cpu: Cpu, address: number): Instruction {
  const { decoder, target } = cpu;
  const { codeAlignment } = target.machineCode;
  if (address % codeAlignment !== 0) fault(Signal.BadAccess, `jump to misaligned address ${hex(address)}`);
  const available = fetchable(cpu, address);
  if (available === 0) fault(Signal.BadAccess, `jump to ${hex(address)}, which holds no code`);
  const start = At.Guest + address;
  const size = decoder.decode(cpu.memory.bytes, start, start + available);
  if (size === 0) fault(Signal.IllegalInstruction, "illegal instruction");
  return decodedAt(cpu, address, size);
}

/** What the decoder holds, as an instruction at `address`. A delayed branch is taken to skip its slot. */
export function decodedAt(cpu: Cpu, address: number, size: number): Instruction {
  const { decoder } = cpu;
  const { forms } = cpu.target.machineCode;
  const form = decoder.instruction.opcode - FIRST_TARGET_OPCODE;
  const full = decoder.full();
  const behaviour =
    cpu.behaviourOf(full.opcode - FIRST_TARGET_OPCODE) ??
    fault(Signal.IllegalInstruction, `the spec gives '${forms[form].name}' no meaning`);
  const { operands: kinds, delayed } = forms[full.opcode - FIRST_TARGET_OPCODE];
  const operands = behaviour.operands.map(({ kind }, position) =>
    kinds[position].region
      ? BigInt(addressInRegion(kinds[position], full.values[position], address + size))
      : kind === "relative"
        ? BigInt.asUintN(cpu.wordBits, BigInt(address + full.values[position]))
        : exactValue(full, position) + BigInt((decoder.fromNext >> position) & 1 ? address + size : 0),
  );
  return new Instruction(cpu, address, size + (delayed ? cpu.slotBytes : 0), form, behaviour, operands);
}

/** The bytes and the text of the instruction at an address, as `dis` shows them. */
export function disassembleAt(cpu: Cpu, address: number): string {
  const bytes = cpu.memory.at(address, fetchable(cpu, address));
  const out = new ByteWriter();
  new Listing(cpu.target.machineCode, out, cpu.decoder, cpu.features).list({
    bytes,
    address,
    labels: [],
    landmarks: [],
    remarks: [],
  });
  return /: ?(.*)/.exec(Buffer.from(out.contents()).toString())?.[1] ?? "(no instruction)";
}

/** How many of the bytes that an instruction here could have may be executed. */
function fetchable({ memory }: Cpu, address: number): number {
  let count = MAX_INSTRUCTION_BYTES;
  while (count > 0 && !memory.allows(address, count, Access.Execute)) count--;
  return count;
}
