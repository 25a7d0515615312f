/** One configured CPU: its generated descriptions, its features, and its state. */
import { Decoder } from "../../backend/disassembler/decoder.ts";
import type { DecisionTree, MachineCode } from "../../backend/target/machine-code.ts";
import type { Simulation } from "../../backend/target/simulation.ts";
import { Behaviour } from "./behaviour.ts";
import { At } from "./layout.ts";
import { Memory } from "./memory.ts";
import { Registers } from "./registers.ts";
import { integerType } from "../../backend/target/types.ts";
import { beforeSlot, IN_SLOT, inSlot, pendingJump } from "./delay.ts";

/** The generated modules that a simulator is made from. */
export interface SimulatedTarget {
  readonly machineCode: MachineCode;
  readonly decoder: DecisionTree;
  readonly simulation: Simulation;
}

/** Whether an instruction is taken by itself, as a branch whose slot is still to run, or as in a slot. */
export enum Role {
  Alone,
  BeforeSlot,
  InSlot,
}

export class Cpu {
  readonly memory: Memory;
  readonly registers: Registers;
  readonly decoder: Decoder;
  readonly wordBits: number;
  /** The size of a delay slot, or 0 if there are none. */
  readonly slotBytes: number;
  /** The ids of behaviours are below this. */
  readonly behaviourCount: number;
  /** Carries out `syscall()`. */
  onSystemCall: (() => void) | undefined = undefined;
  private readonly behaviours = new Map<number, Behaviour>();

  constructor(
    readonly target: SimulatedTarget,
    readonly features: Uint8Array,
  ) {
    const { machineCode, simulation } = target;
    this.decoder = new Decoder(machineCode, target.decoder, features);
    // The meanings of a CPU that addresses words have been turned to byte addresses of 32 bits.
    this.wordBits = machineCode.addressBits > machineCode.wordBits ? 32 : machineCode.wordBits;
    this.memory = new Memory(machineCode.bigEndian);
    this.slotBytes = machineCode.forms.find(({ delayed, bytes }) => delayed && bytes > 0)?.bytes ?? 0;
    this.behaviourCount = simulation.meanings.length * (this.slotBytes > 0 ? 3 : 1);
    const hidden =
      this.slotBytes > 0 ? pendingJump(simulation.registers.length, integerType(this.wordBits)) : [];
    this.registers = new Registers([...simulation.registers, ...hidden], machineCode.registers, this.memory);
  }

  get pc(): number {
    return this.memory.view.getUint32(At.Pc, true);
  }

  set pc(address: number) {
    this.memory.view.setUint32(At.Pc, address, true);
  }

  /** Where the bytes are of the instruction that the simulator knows by `address`. */
  placeOf(address: number): number {
    return this.slotBytes > 0 && address % this.slotBytes === IN_SLOT ? address - IN_SLOT : address;
  }

  /** Undefined if the spec gives the instruction no meaning. */
  behaviourOf(id: number, role = Role.Alone): Behaviour | undefined {
    const { machineCode, simulation } = this.target;
    const key = id + role * simulation.meanings.length;
    let meaning = simulation.meanings[id];
    if (meaning === undefined) return undefined;
    if (!this.behaviours.has(key)) {
      const word = integerType(this.wordBits);
      if (role === Role.BeforeSlot) meaning = beforeSlot(meaning, word, 2 * this.slotBytes);
      if (role === Role.InSlot) meaning = inSlot(meaning, word);
      const transfers = simulation.execution.floats.transfers.includes(machineCode.forms[id].name);
      this.behaviours.set(key, new Behaviour(key, meaning, transfers));
    }
    return this.behaviours.get(key);
  }
}
