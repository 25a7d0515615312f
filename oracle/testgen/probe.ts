/** Tries instructions out on the reference simulator, without encoding them. */
import { Diagnostics } from "../../backend/diagnostics.ts";
import { Encoder } from "../../backend/object/encoder.ts";
import { passes } from "../../backend/target/features.ts";
import { type Form, formTaking, setExact } from "../../backend/target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../../backend/target/operations.ts";
import { Cpu, type SimulatedTarget } from "../simulator/cpu.ts";
import { decodedAt } from "../simulator/decode.ts";
import type { Instruction } from "../simulator/instruction.ts";
import { Access } from "../simulator/layout.ts";
import { Changes, execute } from "../simulator/reference.ts";
import { Stopped } from "../simulator/stop.ts";

/** A form by its position, with its operands. A relative operand's value is supplied when it is placed. */
export interface Step {
  readonly form: number;
  readonly values: readonly bigint[];
}

export interface Result extends Changes {
  readonly jumpedTo: number | undefined;
  readonly callsSystem: boolean;
}

export class Probe {
  readonly cpu: Cpu;
  /** All addresses from zero up to this are memory. */
  readonly memorySize: number;
  /** The positions of the forms that have an encoding under the features. */
  readonly encoded: readonly number[];
  readonly forms: readonly Form[];
  private readonly encoder: Encoder;
  /** By register: the widest one around it that some instruction can name. Programs set and check those. */
  readonly wholes: readonly number[];
  private callsSystem = false;

  constructor(target: SimulatedTarget, features: Uint8Array) {
    this.cpu = new Cpu(target, features);
    this.memorySize = 2 ** Math.min(this.cpu.wordBits, 24);
    this.cpu.memory.map(0, this.memorySize, Access.All);
    this.cpu.onSystemCall = () => (this.callsSystem = true);
    this.forms = target.machineCode.forms;
    this.encoder = new Encoder(target.machineCode, () => undefined);
    this.encoded = [...this.forms.keys()].filter(
      (form) => this.forms[form].bytes > 0 && passes(this.forms[form].test, features),
    );
    this.wholes = this.findWholes();
  }

  private findWholes(): number[] {
    const { registers } = this.cpu;
    const named = new Set<number>();
    for (const form of this.encoded) {
      const { reads = [], writes = [] } = this.cpu.behaviourOf(form) ?? {};
      for (const node of [...reads, ...writes])
        if (node.kind === "register") named.add(registers.idOf(node.name));
      for (const { members } of this.forms[form].operands)
        members?.forEach((member, id) => member && named.add(id));
    }
    const widestFirst = [...named].sort((a, b) => registers.all[b].bits - registers.all[a].bits);
    return registers.all.map(({ whole, offset, bits }) => {
      const isAround = (id: number): boolean => {
        const other = registers.all[id];
        return other.whole === whole && other.offset <= offset && other.offset + other.bits >= offset + bits;
      };
      return widestFirst.find(isAround) ?? whole;
    });
  }

  /** Undefined if it has no meaning, or these operands have no encoding. */
  place({ form, values }: Step, address: number, target: number): Instruction | undefined {
    const { instruction } = this.cpu.decoder;
    const { relative } = this.forms[form];
    instruction.opcode = FIRST_TARGET_OPCODE + form;
    values.forEach((value, position) =>
      setExact(instruction, position, position === relative ? BigInt(target - address) : value),
    );
    // An operand that names a place in its region is given the target too.
    for (const [position, { region, max, align }] of this.forms[form].operands.entries())
      if (region) setExact(instruction, position, BigInt(target % (max + align)));
    const { composites } = this.forms[form];
    // What counts from the next instruction would differ with the encodings that an assembler picks.
    const isPlain = ({ at, kind: { encodings } }: (typeof composites)[number]): boolean =>
      encodings[formTaking(encodings, instruction, at)]?.relative === -1;
    const size =
      composites.every(isPlain) &&
      new Diagnostics().attempt(() => this.encoder.encode(this.forms[form], instruction));
    return size ? unlessStopped(() => decodedAt(this.cpu, address, size)) : undefined;
  }

  /** Undefined if it faults. */
  run(step: Step, address = 0, target = 0): Result | undefined {
    const instruction = this.place(step, address, target);
    const changes = new Changes();
    this.callsSystem = false;
    const next = instruction && unlessStopped(() => execute(instruction, changes));
    if (next === undefined) return undefined;
    return {
      ...changes,
      jumpedTo: next === instruction?.next ? undefined : next,
      callsSystem: this.callsSystem,
    };
  }
}

function unlessStopped<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Stopped) return undefined;
    throw error;
  }
}
