/** One configured CPU: its generated descriptions, its features, and its state. */
import { Decoder } from "../../backend/disassembler/decoder.ts";
import type { DecisionTree, MachineCode } from "../../backend/target/machine-code.ts";
import type { Simulation } from "../../backend/target/simulation.ts";
import { Behaviour } from "./behaviour.ts";
import { At } from "./layout.ts";
import { Memory } from "./memory.ts";
import { Registers } from "./registers.ts";

/** The generated modules that a simulator is made from. */
export interface SimulatedTarget {
  readonly machineCode: MachineCode;
  readonly decoder: DecisionTree;
  readonly simulation: Simulation;
}

export class Cpu {
  readonly memory: Memory;
  readonly registers: Registers;
  readonly decoder: Decoder;
  readonly wordBits: number;
  /** Carries out `syscall()`. */
  onSystemCall: (() => void) | undefined = undefined;
  private readonly behaviours = new Map<number, Behaviour>();

  constructor(
    readonly target: SimulatedTarget,
    readonly features: Uint8Array,
  ) {
    const { machineCode, simulation } = target;
    this.decoder = new Decoder(machineCode, target.decoder, features);
    this.wordBits = machineCode.wordBits;
    this.memory = new Memory(machineCode.bigEndian);
    this.registers = new Registers(simulation.registers, machineCode.registers, this.memory);
  }

  get pc(): number {
    return this.memory.view.getUint32(At.Pc, true);
  }

  set pc(address: number) {
    this.memory.view.setUint32(At.Pc, address, true);
  }

  /** Undefined if the spec gives the instruction no meaning. */
  behaviourOf(id: number): Behaviour | undefined {
    const { machineCode, simulation } = this.target;
    const meaning = simulation.meanings[id];
    if (meaning !== undefined && !this.behaviours.has(id)) {
      const transfers = simulation.execution.floats.transfers.includes(machineCode.forms[id].name);
      this.behaviours.set(id, new Behaviour(id, meaning, transfers));
    }
    return this.behaviours.get(id);
  }
}
