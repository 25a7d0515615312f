/** A simulated machine: load a program, then run it or step it, and read and write its state in between. */
import { fail } from "../../backend/diagnostics.ts";
import { alignUp, ByteWriter } from "../../backend/object/bytes.ts";
import type { ElfFile } from "../../backend/object/elf-reader.ts";
import { FileType, headerSizes, SegmentFlag, SegmentType } from "../../backend/object/elf.ts";
import { PLAIN_MEMORY } from "../../backend/target/platform.ts";
import { Cpu, type SimulatedTarget } from "./cpu.ts";
import { Engine, USUAL_TUNING, type Tuning } from "./engine.ts";
import type { Instruction } from "./instruction.ts";
import { Access, At, HISTORY_LENGTH } from "./layout.ts";
import { Changes, execute } from "./reference.ts";
import { BROKEN_PIPE, hex, type Stop, Stopped } from "./stop.ts";
import { Symbols } from "./symbols.ts";
import { Errno, errnoOf } from "./system/errors.ts";
import { Files } from "./system/files.ts";
import { Auxiliary, Linux } from "./system/linux.ts";
import { HOST_STREAMS, type Streams } from "./system/streams.ts";
import { resolveCpu } from "../../backend/target/features.ts";
import { Clock, LateWrites } from "./clock.ts";

const HISTORY_SHOWN = 16;

export interface MachineOptions {
  /** One byte for each feature of the target. */
  readonly features: Uint8Array;
  /** By default, those of this process. */
  readonly streams?: Streams;
  /** The host folders whose files the program may use. */
  readonly folders?: readonly string[];
  /** Whether to count every instruction for `executed`, which makes `run` much slower. */
  readonly statistics?: boolean;
  /** The CPU whose itinerary applies; by default the target's usual one. */
  readonly cpu?: string;
  readonly tuning?: Tuning;
}

/** One instruction that has been executed. */
export interface Retired {
  readonly address: number;
  /** Its name in the spec. */
  readonly name: string;
  readonly bytes: Uint8Array;
  /** The registers that it wrote, with their new values. */
  readonly registers: readonly { readonly id: number; readonly name: string; readonly value: bigint }[];
  readonly loads: Changes["loads"];
  readonly stores: Changes["stores"];
}

export class Machine {
  readonly cpu: Cpu;
  symbols = new Symbols([]);
  /** Set with `statistics`, if the CPU has an itinerary. */
  readonly clock: Clock | undefined;
  private readonly lateWrites: LateWrites | undefined;
  private readonly engine: Engine;
  private readonly linux: Linux | undefined;
  private readonly files: Files;
  private readonly streams: Streams;
  private readonly console = new ByteWriter();
  private hasNoReader = false;

  constructor(
    target: SimulatedTarget,
    { features, streams = HOST_STREAMS, folders = [], statistics, tuning, cpu: name }: MachineOptions,
  ) {
    const cpu = (this.cpu = new Cpu(target, features));
    const { systemCalls, ports } = target.simulation.execution;
    this.streams = streams;
    this.engine = new Engine(cpu, tuning ?? USUAL_TUNING);
    this.engine.translates = !statistics;
    const chosen = resolveCpu(target.machineCode.features, {}, { cpu: name }) ?? "";
    const itinerary = target.simulation.itineraries.find(({ cpus }) => cpus.includes(chosen));
    const clock = (this.clock =
      itinerary && (statistics || !itinerary.interlocks) ? new Clock(cpu, itinerary) : undefined);
    this.engine.observer = clock && ((instruction) => clock.tick(instruction));
    this.lateWrites = clock?.itinerary.interlocks === false ? new LateWrites(cpu, clock) : undefined;
    this.files = new Files(streams, folders);
    const linux = (this.linux = systemCalls && new Linux(cpu, systemCalls, this.files));
    cpu.onSystemCall = linux && (() => (this.flushConsole(), linux.call()));
    const regions = target.machineCode.memory;
    for (const { start, size } of regions) cpu.memory.map(start, size, Access.All);
    if (regions.length === 0 && linux === undefined)
      cpu.memory.map(0, Math.min(2 ** cpu.wordBits, PLAIN_MEMORY), Access.All);
    if (ports.console !== undefined)
      cpu.memory.addPort(ports.console, {
        read: () => this.readConsole(),
        write: (value) => this.writeConsole(value),
      });
    if (ports.exit !== undefined) cpu.memory.addPort(ports.exit, { write: exit });
  }

  /** Loads an executable, and makes ready to run it with `args`, of which the first is its name. */
  loadElf(elf: ElfFile, args: readonly string[] = [elf.path]): void {
    const { memory } = this.cpu;
    if (elf.type === FileType.Relocatable)
      fail(undefined, `${elf.path} is an object, not a program`, { fix: "link it first" });
    if (
      elf.type !== FileType.Executable ||
      elf.segments.some(({ type }) => type === SegmentType.Interpreter)
    ) {
      fail(undefined, `${elf.path} is linked dynamically`, { fix: "link it with -static" });
    }
    const segments = elf.segments.filter(
      ({ type, memorySize }) => type === SegmentType.Load && memorySize > 0,
    );
    for (const segment of segments) {
      const { address, loadAddress, memorySize, fileSize, flags } = segment;
      if (fileSize > memorySize) elf.damaged("a segment is larger in the file than in memory");
      const access =
        (flags & SegmentFlag.Write ? Access.Write : 0) | (flags & SegmentFlag.Execute ? Access.Execute : 0);
      // Start-up code may copy a segment from where it is stored to where it runs.
      for (const [start, size] of [
        [address, memorySize],
        [loadAddress, fileSize],
      ]) {
        this.mapPages(start, size, Access.Read | access);
        if (fileSize > 0) memory.toChange(start, fileSize).set(elf.contentsOf(segment));
      }
    }
    this.symbols = new Symbols(elf.symbols());
    for (const address of this.symbols.functionStarts) this.engine.code.functionStarts.add(address);
    const { segmentsOffset } = elf;
    const holder = segments.find(
      ({ offset, fileSize }) => offset <= segmentsOffset && segmentsOffset < offset + fileSize,
    );
    const end = segments.reduce((last, { address, memorySize }) => Math.max(last, address + memorySize), 0);
    this.start(elf.entry, end, args, [
      [Auxiliary.Headers, holder ? holder.address + segmentsOffset - holder.offset : 0],
      [Auxiliary.HeaderSize, headerSizes(elf).segment],
      [Auxiliary.HeaderCount, holder ? elf.segments.length : 0],
    ]);
  }

  /** Loads a raw image, and makes ready to run it from its first byte. By default it goes where code is stored. */
  loadImage(bytes: Uint8Array, base?: number, args: readonly string[] = ["image"]): void {
    const region = this.cpu.target.machineCode.memory.find(({ holds }) => holds.includes("code"));
    const start = base ?? region?.start ?? 0;
    this.writeMemory(start, bytes);
    this.start(start, start + bytes.length, args, []);
  }

  get pc(): number {
    return this.cpu.placeOf(this.cpu.pc);
  }

  set pc(address: number) {
    this.cpu.pc = address;
  }

  /** Takes any name that the spec gives the register. */
  readRegister(name: string): bigint {
    return this.cpu.registers.read(this.cpu.registers.idOf(name));
  }

  writeRegister(name: string, value: bigint): void {
    this.cpu.registers.write(this.cpu.registers.idOf(name), value);
  }

  readMemory(address: number, size: number): Uint8Array {
    if (!this.cpu.memory.allows(address, size, Access.Mapped))
      fail(undefined, `there is no memory at ${hex(address)}`);
    return this.cpu.memory.at(address, size).slice();
  }

  /** Writes whatever the protection, and maps memory that allows everything where there was none. */
  writeMemory(address: number, bytes: Uint8Array): void {
    if (!this.cpu.memory.allows(address, bytes.length, Access.Mapped))
      this.mapPages(address, bytes.length, Access.All);
    this.cpu.memory.toChange(address, bytes.length).set(bytes);
  }

  /** Runs until the program ends or faults, or has executed exactly `maxSteps` more instructions. */
  run(maxSteps = Infinity): Stop {
    if (this.lateWrites === undefined)
      return this.stopOf(() => this.engine.run(maxSteps)) ?? { reason: "limit" };
    for (let left = maxSteps; left > 0; left--) {
      const { stop } = this.step();
      if (stop !== undefined) return stop;
    }
    return { reason: "limit" };
  }

  /** Executes one instruction. One that ends the program retires too; one that faults changes nothing. */
  step(): { readonly retired?: Retired; readonly stop?: Stop } {
    const { cpu } = this;
    const address = cpu.pc;
    const changes = new Changes();
    let instruction: Instruction | undefined;
    let bytes = new Uint8Array(0);
    const stop = this.stopOf(() => {
      this.remember(address);
      instruction = this.engine.code.at(address);
      bytes = cpu.memory.at(cpu.placeOf(address), cpu.slotBytes || instruction.next - address).slice();
      instruction.count++;
      const current = instruction;
      const perform = (): number[] => ((cpu.pc = execute(current, changes)), changes.registers);
      if (this.lateWrites === undefined) perform();
      else this.lateWrites.around(current, perform);
    });
    if (instruction === undefined || stop?.reason === "fault") return { stop };
    const { name } = cpu.target.machineCode.forms[instruction.form];
    const registers = [...new Set(changes.registers)]
      .filter((id) => id < cpu.target.simulation.registers.length)
      .map((id) => ({
        id,
        name: cpu.registers.all[id].name,
        value: cpu.registers.read(id),
      }));
    return {
      stop,
      retired: {
        address: cpu.placeOf(address),
        name,
        bytes,
        registers,
        loads: changes.loads,
        stores: changes.stores,
      },
    };
  }

  /** Every instruction that has run, with its `count`, which is complete only with `statistics`. */
  executed(): Instruction[] {
    const { engine } = this;
    const current = [...engine.code.instructions.values()];
    for (const instruction of current) engine.readRecord(instruction);
    return [...engine.forgotten, ...current];
  }

  /**
   * The addresses of the last instructions begun, oldest first. Translated code keeps no history, so of that only
   * the instructions that must have come just before are known.
   */
  history(): number[] {
    const { view } = this.cpu.memory;
    const count = view.getUint32(At.HistoryCount, true);
    const addresses: number[] = [];
    for (let back = 0; back < Math.min(count, HISTORY_SHOWN); back++) {
      const address = view.getUint32(At.History + 4 * ((count - back) % HISTORY_LENGTH), true);
      if (address === 0xffff_ffff)
        return [...this.engine.code.runLeadingTo(addresses[0], HISTORY_SHOWN - back), ...addresses];
      addresses.unshift(address);
    }
    return addresses;
  }

  private remember(address: number): void {
    const { view } = this.cpu.memory;
    const count = view.getUint32(At.HistoryCount, true) + 1;
    view.setUint32(At.HistoryCount, count, true);
    view.setUint32(At.History + 4 * (count % HISTORY_LENGTH), address, true);
  }

  private stopOf(work: () => void): Stop | undefined {
    try {
      work();
      return undefined;
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      if (error.stop.reason === "exit") this.files.closeAll();
      return error.stop;
    } finally {
      this.engine.catchUp();
      this.flushConsole();
    }
  }

  private mapPages(address: number, size: number, access: Access): void {
    const pageSize = this.linux?.heap.pageSize ?? 1;
    const start = address - (address % pageSize);
    this.cpu.memory.map(start, alignUp(address + size, pageSize) - start, access);
  }

  private start(
    entry: number,
    imageEnd: number,
    args: readonly string[],
    auxiliary: [Auxiliary, number][],
  ): void {
    const { cpu, linux } = this;
    if (!cpu.memory.allows(entry, 1, Access.Execute))
      fail(undefined, `the program has no code at its entry, ${hex(entry)}`);
    cpu.pc = entry;
    linux?.heap.startBreakAfter(imageEnd);
    const { stackPointer } = cpu.target.simulation;
    if (linux === undefined || stackPointer === undefined) return;
    cpu.registers.write(stackPointer, BigInt(linux.start(args, [...auxiliary, [Auxiliary.Entry, entry]])));
  }

  private readConsole(): bigint {
    this.flushConsole();
    const byte = new Uint8Array(1);
    return this.streams.read(byte) === 0 ? -1n : BigInt(byte[0]);
  }

  private writeConsole(value: bigint): void {
    if (this.hasNoReader) throw new Stopped(BROKEN_PIPE);
    const byte = Number(value & 0xffn);
    this.console.byte(byte);
    if (byte === 10 || this.console.length >= 4096) this.flushConsole();
  }

  private flushConsole(): void {
    try {
      if (this.console.length > 0) this.streams.write(1, this.console.contents());
    } catch (error) {
      if (errnoOf(error) !== Errno.EPIPE) throw error;
      this.hasNoReader = true;
    }
    this.console.length = 0;
  }
}

function exit(value: bigint): never {
  throw new Stopped({ reason: "exit", status: Number(value & 0xffn) });
}
