/**
 * Runs code by the cheapest means that pays. An instruction starts with the reference; its kind gets a handler
 * in the interpreter once that is worth a module; and a unit is translated once interpreting it has cost about
 * what translating it will. So no program spends much longer preparing than it would have spent running.
 */
import type { MeaningOperand } from "../../backend/target/simulation.ts";
import type { Behaviour } from "./behaviour.ts";
import { Code, type Unit } from "./code.ts";
import type { Cpu } from "./cpu.ts";
import type { Instruction } from "./instruction.ts";
import {
  ARRIVED,
  decliningHandler,
  FIRST_HANDLER_SLOT,
  handlerBody,
  loopBody,
  RESUME_SLOT,
  UNWIND,
} from "./interpreter.ts";
import { At, Field, HISTORY_LENGTH, recordAt, type RecordLayout } from "./layout.ts";
import { execute } from "./reference.ts";
import { canLower } from "./translate/lowerable.ts";
import { translate } from "./translate/translate.ts";
import { instantiate, type Imports, type WasmFunction } from "./wasm/module.ts";

/** Costs, in interpreted instructions. */
export interface Tuning {
  readonly samplePeriod: number;
  /** Of translating one instruction, and of making a module. */
  readonly translation: number;
  readonly module: number;
  /** How many instructions the reference executes for want of handlers before they are made. */
  readonly handlers: number;
}

export const USUAL_TUNING: Tuning = { samplePeriod: 997, translation: 1500, module: 60_000, handlers: 200 };
const NOWHERE = 0xffff_ffff;

/** How many instructions the interpreter's handlers run in the time that the reference takes for one. */
const REFERENCE_COST = 200;

export class Engine {
  readonly code: Code;
  /** Instructions that were decoded once and have since been forgotten, for statistics. */
  readonly forgotten: Instruction[] = [];
  /** Translated code counts instructions only if it must, and never by kind. */
  private counts = false;
  translates = true;
  /** Hears of every instruction in turn, a little after it has run. Nothing may be translated then. */
  observer: ((instruction: Instruction) => void) | undefined = undefined;
  /** How many entries of the history it has heard of. */
  private observed = 0;
  private readonly records: RecordLayout;
  private readonly imports: Imports;
  private readonly resume: WasmFunction;

  private slotCount: number;
  private readonly lowerable = new Map<Behaviour, boolean>();
  private readonly unhandled = new Set<Behaviour>();
  private unhandledRuns = 0;
  private readonly warm = new Set<Unit>();
  /** To be translated once control is back with the host, where the stack is empty. */
  private due: readonly Unit[] = [];
  private wantsControl = false;

  constructor(
    private readonly cpu: Cpu,
    private readonly tuning: Tuning,
  ) {
    const { memory, target } = cpu;
    this.code = new Code(cpu);
    const operands = target.simulation.meanings.reduce(
      (most, each) => Math.max(most, each?.operands.length ?? 0),
      0,
    );
    this.records = {
      addressShift: Math.log2(target.machineCode.codeAlignment),
      sizeShift: Math.ceil(Math.log2(Field.Operands + 8 * operands)),
    };
    this.slotCount = FIRST_HANDLER_SLOT + cpu.behaviourCount;
    const table = new WebAssembly.Table({ element: "anyfunc", initial: this.slotCount + 64 });
    const functions: Imports["functions"] = [
      [(pc) => this.fillRecord(this.code.at(pc >>> 0)), 1],
      [(pc) => this.execute(pc >>> 0), 1],
      [() => this.sample(cpu.pc), 0],
      [(pc, to) => (this.code.jumped(pc >>> 0, to >>> 0), 0), 2],
    ];
    const bodies = [loopBody(this.records, true), loopBody(this.records, false), decliningHandler()];
    const [resume, interpret, decline] = instantiate(bodies, { memory: memory.wasm, table, functions });
    for (let slot = 0; slot < this.slotCount; slot++)
      table.set(slot, slot === RESUME_SLOT ? resume : decline);
    this.resume = resume;
    this.imports = { memory: memory.wasm, table, functions: [...functions, [resume, 3], [interpret, 3]] };
    memory.onCodeChange = (address, size) => this.code.overlaps(address, size) && this.forget();
  }

  /** Runs until `limit` instructions have been executed, or something throws `Stopped`. */
  run(limit: number): void {
    const { cpu } = this;
    if (this.counts !== Number.isFinite(limit)) this.forget();
    this.counts = Number.isFinite(limit);
    cpu.memory.view.setBigUint64(At.Budget, BigInt(Math.min(limit, 2 ** 63)), true);
    do {
      this.wantsControl = false;
      if (cpu.pc === NOWHERE || this.resume(cpu.pc, NOWHERE, 0) === ARRIVED) this.code.at((cpu.pc = NOWHERE));
      if (this.due.length > 0) this.translateDue();
    } while (cpu.memory.view.getBigUint64(At.Budget, true) > 0n);
  }

  /** Tells the observer of what has run since it was last told. */
  catchUp(): void {
    const { observer, code } = this;
    const { view } = this.cpu.memory;
    const count = view.getUint32(At.HistoryCount, true);
    while (observer !== undefined && this.observed !== count) {
      this.observed = (this.observed + 1) >>> 0;
      const instruction = code.instructions.get(
        view.getUint32(At.History + 4 * (this.observed % HISTORY_LENGTH), true),
      );
      if (instruction !== undefined) observer(instruction);
    }
  }

  /** Brings what the interpreter has noted in its record into an instruction. */
  readRecord(instruction: Instruction): void {
    const { view } = this.cpu.memory;
    const record = recordAt(instruction.address, this.records);
    if (view.getInt32(record + Field.Tag, true) !== ~instruction.address) return;
    instruction.count +=
      view.getUint32(record + Field.Count, true) + view.getUint32(record + Field.Count + 4, true) * 2 ** 32;
    view.setBigUint64(record + Field.Count, 0n);
    instruction.careful ||= view.getUint8(record + Field.Careful) !== 0;
  }

  /** Drops all that was decoded and translated, and has any translated callers left before they go on. */
  private forget(): void {
    const { view } = this.cpu.memory;
    this.catchUp();
    for (const instruction of this.code.instructions.values()) {
      this.readRecord(instruction);
      if (!this.translates) this.forgotten.push(instruction);
      const record = recordAt(instruction.address, this.records);
      view.setInt32(record + Field.Tag, 0);
      view.setInt32(record + Field.Entry, 0);
    }
    this.code.clear();
    this.warm.clear();
    this.due = [];
    this.slotCount = FIRST_HANDLER_SLOT + this.cpu.behaviourCount;
    this.wantsControl = true;
    view.setInt32(At.Fuel, 0);
  }

  private fillRecord(instruction: Instruction): number {
    const { memory, registers } = this.cpu;
    const { view } = memory;
    const { address, behaviour, operands } = instruction;
    const record = recordAt(address, this.records);
    const evicted = this.code.instructions.get(~view.getInt32(record + Field.Tag, true) >>> 0);
    if (evicted !== undefined) this.readRecord(evicted);
    memory.bytes.fill(0, record, record + Field.Operands);
    view.setInt32(record + Field.Tag, ~address, true);
    view.setUint16(record + Field.Handler, FIRST_HANDLER_SLOT + behaviour.id, true);
    view.setInt32(record + Field.LastTarget, instruction.target, true);
    view.setUint8(record + Field.Size, instruction.next - address);
    behaviour.operands.forEach(({ kind }, position) => {
      const at = record + Field.Operands + 8 * position;
      if (kind !== "register") return view.setBigInt64(at, operands[position], true);
      const id = Number(operands[position]);
      view.setInt32(at, registers.cells[id], true);
      view.setInt32(at + 4, registers.all[id].constant === undefined ? registers.cells[id] : At.Sink, true);
    });
    const unit = this.code.unitAt(address);
    if (unit.starts.has(address)) view.setInt32(record + Field.Entry, unit.slot, true);
    return 0;
  }

  private execute(address: number): number {
    const instruction = this.code.at(address);
    const { behaviour } = instruction;
    if (!this.lowerable.has(behaviour)) {
      this.lowerable.set(behaviour, canLower(this.cpu, behaviour));
      const isWhole = behaviour.operands.every((operand) => operand.kind !== "register" || operand.whole);
      if (isWhole && this.lowerable.get(behaviour)) this.unhandled.add(behaviour);
    }
    if (this.unhandled.has(behaviour) && ++this.unhandledRuns >= this.tuning.handlers) this.makeHandlers();
    // Where only translation can speed an instruction up, its time counts toward that.
    const { view } = this.cpu.memory;
    if (this.lowerable.get(behaviour) && !this.unhandled.has(behaviour))
      view.setInt32(At.Fuel, view.getInt32(At.Fuel, true) - REFERENCE_COST, true);
    const next = execute(instruction);
    if (next !== instruction.next) this.code.jumped(address, next);
    return next;
  }

  private makeHandlers(): void {
    const behaviours = [...this.unhandled];
    const handlers = instantiate(
      behaviours.map((behaviour) => handlerBody(this.cpu, behaviour)),
      this.imports,
    );
    behaviours.forEach(({ id }, index) => this.imports.table.set(FIRST_HANDLER_SLOT + id, handlers[index]));
    this.unhandled.clear();
    this.unhandledRuns = 0;
  }

  private sample(address: number): number {
    const { tuning, code } = this;
    this.cpu.memory.view.setInt32(At.Fuel, this.observer ? HISTORY_LENGTH - 1 : tuning.samplePeriod, true);
    this.catchUp();
    if (this.translates && code.instructions.has(address)) {
      const unit = code.unitAt(address);
      unit.heat += tuning.samplePeriod;
      const cost = unit.instructions.size * tuning.translation;
      if (2 * unit.heat >= cost) this.warm.add(unit);
      if (unit.heat >= cost + tuning.module) {
        this.due = [...this.warm].filter((each) => this.wouldImprove(each));
        this.warm.clear();
        this.wantsControl ||= this.due.length > 0;
      }
    }
    return this.wantsControl ? UNWIND : ARRIVED;
  }

  private translateDue(): void {
    const { cpu, code, due: units } = this;
    this.due = [];
    const options = {
      counts: this.counts,
      testsExactness: !this.hasRaisedInexact(),
      canLower: (instruction: Instruction) => this.canTranslate(instruction),
      hasRun: (address: number) => code.instructions.has(address),
      slotFor: (address: number) => this.slotOf(code.unitAt(address)),
    };
    const translations = units.map((unit) => translate(cpu, unit, options));
    const functions = instantiate(
      translations.map(({ body }) => body),
      this.imports,
    );
    units.forEach((unit, index) => {
      this.imports.table.set(this.slotOf(unit), functions[index]);
      unit.starts = new Set(translations[index].entries);
      for (const address of unit.starts) this.fillRecord(code.at(address));
    });
  }

  /** Whether anything has been learnt of a unit since its last translation. */
  private wouldImprove(unit: Unit): boolean {
    let [facts, raises] = [unit.entries.size, false];
    for (const instruction of unit.instructions.values()) {
      this.readRecord(instruction);
      facts += 1 + instruction.targets.length + Number(instruction.careful);
      raises ||= instruction.behaviour.raises;
    }
    const basis = `${facts} ${raises && this.hasRaisedInexact()}`;
    const isNew = basis !== unit.basis;
    const improves = isNew || !unit.resumesAfterCalls;
    unit.resumesAfterCalls ||= !isNew;
    [unit.basis, unit.heat] = [basis, 0];
    return improves;
  }

  private canTranslate(instruction: Instruction): boolean {
    const { all } = this.cpu.registers;
    const { behaviour } = instruction;
    const isHeld = (operand: MeaningOperand, position: number): boolean =>
      operand.kind !== "register" ||
      operand.bits > 64 ||
      all[all[Number(instruction.operands[position])].whole].bits <= 64;
    return this.lowerable.get(behaviour) === true && behaviour.operands.every(isHeld);
  }

  private hasRaisedInexact(): boolean {
    const { flags } = this.cpu.target.simulation.execution.floats;
    return (
      flags === undefined || ((this.cpu.registers.read(flags.register) >> BigInt(flags.bits[0])) & 1n) === 1n
    );
  }

  /** Until a unit is translated, its slot holds the interpreter. */
  private slotOf(unit: Unit): number {
    const { table } = this.imports;
    if (unit.slot !== 0) return unit.slot;
    if (this.slotCount === table.length) table.grow(table.length >> 1);
    table.set(this.slotCount, this.resume);
    return (unit.slot = this.slotCount++);
  }
}
