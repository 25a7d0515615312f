/**
 * Translates a unit into one WebAssembly function, under the convention in interpreter.ts. Guest loops become
 * loops and guest calls become calls. Code that has never run, and every case that an instruction declines, is
 * left to the interpreter, with the state exactly as it was before that instruction.
 */
import type { Unit } from "../code.ts";
import type { Cpu } from "../cpu.ts";
import { COMPUTED, type Instruction } from "../instruction.ts";
import { ARRIVED, Callee, RESUME_SLOT, UNWIND } from "../interpreter.ts";
import { At, SLACK } from "../layout.ts";
import { Body, constantOf, type Input, type Label, type Value } from "../wasm/body.ts";
import { Control, ValueType, Wasm } from "../wasm/opcodes.ts";
import { Knowledge, RegisterCache, type Residents } from "./cache.ts";
import { Block, encloses, graphOf, Loop, loopsEntered, type Graph, type Item } from "./graph.ts";
import { addressOf, isDoubtful, isRefused, lowerInstruction } from "./lowering.ts";
import type { Cell, Jump, Reach, Site } from "./lowering.ts";
import { WORD_BITS } from "./wide.ts";

const { I32, I64 } = ValueType;

/** Half of the host's stack is for translated calls. A frame may hold every register, and so many temporaries. */
const [STACK_BYTES, TEMPORARIES] = [480 << 10, 150];
/** V8 does not switch a running loop to optimised code, so a function is left after this many iterations. */
const ITERATIONS = 1 << 14;
const NO_DESTINATION = -1;

export interface Options {
  /** Whether to keep `At.Budget` exact. */
  readonly counts: boolean;
  readonly testsExactness: boolean;
  canLower(instruction: Instruction): boolean;
  hasRun(address: number): boolean;
  /** The table slot to call for an address. */
  slotFor(address: number): number;
}

export interface Translation {
  readonly body: Body;
  /** The addresses at which it can start. */
  readonly entries: readonly number[];
}

export function translate(cpu: Cpu, unit: Unit, options: Options): Translation {
  const graph = graphOf(
    unit,
    (instruction) => instruction.behaviour.hasEvent || !options.canLower(instruction),
  );
  const entries = [...graph.blocks.values()].filter(({ isEntry }) => isEntry).map(({ address }) => address);
  return { body: new Translator(cpu, graph, options).run(entries), entries };
}

class Translator implements Site {
  readonly body = new Body(3);
  readonly testsExactness: boolean;
  private readonly pc = this.body.parameters[0];
  /** The block that control is making for through the heads of loops, or `NO_DESTINATION`. */
  private readonly destination = this.body.newLocal(I32);
  private readonly iterations = this.body.newLocal(I32);
  private readonly cache: RegisterCache;
  /** Branching to an item's label starts it; branching to a loop's other label repeats it. */
  private readonly labels = new Map<Item, Label>();
  private readonly repeats = new Map<Loop, Label>();
  private readonly inherited = new Map<Block, Knowledge>();
  /** Each goes on at `pc`: by any means, by the interpreter, and by the host after a callee has stored it. */
  private readonly resume: Label;
  private leave: Label;
  private readonly unwind: Label;
  private loop: Loop | undefined = undefined;
  private residentLoop: Loop | undefined = undefined;
  private instruction!: Instruction;
  /** How many instructions, from this one on, the budget has paid for in advance. */
  private prepaid = 0;

  constructor(
    private readonly cpu: Cpu,
    private readonly graph: Graph,
    private readonly options: Options,
  ) {
    this.testsExactness = options.testsExactness;
    this.cache = new RegisterCache(cpu, this.body);
    this.unwind = this.body.open();
    this.resume = this.body.open();
    this.leave = this.body.open();
  }

  run([first, ...others]: readonly number[]): Body {
    const { body, pc } = this;
    const temporaries = [...this.graph.blocks.values()]
      .flatMap(({ instructions }) => instructions)
      .reduce((most, { behaviour }) => Math.max(most, 2 * behaviour.nodes.length), TEMPORARIES);
    const maxDepth = Math.floor(STACK_BYTES / (8 * (this.cpu.registers.all.length + temporaries)));
    body.when(body.op(Wasm.GtU, body.parameters[2], maxDepth), () => {
      body.store(4, 0, At.Pc, pc);
      body.branch(this.unwind);
    });
    body.set(this.destination, NO_DESTINATION);
    body.set(this.iterations, ITERATIONS);
    this.emitItems(this.graph.items, () => {
      for (const entries of [[first], others]) body.dispatch(pc, entries, (address) => this.goTo(address));
      body.branch(this.leave);
    });
    for (const callee of [Callee.Interpret, Callee.Resume]) {
      body.close();
      body.call(Control.TailCall, callee, body.parameters);
    }
    body.close();
    body.return(UNWIND);
    return body;
  }

  // The site of the current instruction

  register(position: number): number {
    return Number(this.instruction.operands[position]);
  }

  cell(whole: number): Cell {
    return this.cache.cell(whole);
  }

  wideRegister(position: number): number {
    return this.cpu.registers.addressOf(this.register(position));
  }

  immediate(position: number): Value {
    return constantOf(I64, this.instruction.operands[position]);
  }

  counter(which: "pc" | "next"): Value {
    return constantOf(I32, which === "pc" ? this.instruction.address : this.instruction.next);
  }

  check(reach: Reach, conditional: boolean): void {
    const { body } = this;
    if (this.instruction.careful) return this.declineIf(isRefused(body, reach));
    const { register } = reach.base;
    const checked = reach.writes ? this.cache.known.writable : this.cache.known.readable;
    if (Math.abs((checked.get(register) ?? Infinity) - reach.offset) <= SLACK) return;
    this.declineIf(isDoubtful(body, addressOf(body, reach), reach.writes));
    if (register >= 0 && !conditional) checked.set(register, reach.offset);
  }

  declineIf(condition: Value): void {
    const { body } = this;
    if (this.prepaid === 0) return this.leaveIf(condition, this.instruction.address);
    body.when(condition, () => {
      this.spend(-this.prepaid);
      this.leaveAt(this.instruction.address);
    });
  }

  // Structure

  private emitItems(items: readonly Item[], prologue: () => void): void {
    const { body } = this;
    for (const item of items.toReversed()) this.labels.set(item, body.open());
    prologue();
    for (const item of items) {
      body.close();
      if (item instanceof Block) this.emitBlock(item);
      else this.emitLoop(item);
    }
  }

  private emitLoop(loop: Loop): void {
    const { body, cache, leave } = this;
    const residents = cache.residents === undefined ? this.residentsOf(loop) : undefined;
    if (residents !== undefined) {
      [cache.residents, this.residentLoop] = [residents, loop];
      cache.reload();
      this.leave = body.open();
    }
    this.loop = loop;
    this.repeats.set(loop, body.open(Control.Loop));
    this.emitItems(loop.items, () => {
      if (loop.sideEntries.size === 0) return;
      const addresses = [...loop.sideEntries].map(({ address }) => address);
      body.when(body.op(Wasm.Ne, this.destination, NO_DESTINATION), () =>
        body.dispatch(this.destination, addresses, (address) => {
          body.set(this.destination, NO_DESTINATION);
          this.goTo(address);
        }),
      );
    });
    body.close();
    this.loop = loop.outer;
    if (residents === undefined) return;
    body.close();
    cache.storeResidents();
    body.branch((this.leave = leave));
    cache.residents = this.residentLoop = undefined;
  }

  /** The registers of a loop, if storing and reloading them around its calls would cost less than it saves. */
  private residentsOf(loop: Loop): Residents | undefined {
    const { registers, target } = this.cpu;
    const { flags } = target.simulation.execution.floats;
    const [used, written] = [new Set<number>(), new Set<number>()];
    const add = (set: Set<number>, id: number): unknown =>
      registers.constantOf(id) ??
      (registers.all[registers.all[id].whole].bits > WORD_BITS || set.add(registers.all[id].whole));
    let [executed, calls] = [0, 0];
    for (const instruction of loop.blocks.flatMap(({ instructions }) => instructions)) {
      const { behaviour, count } = instruction;
      if (!this.options.canLower(instruction)) continue;
      for (const node of behaviour.reads) add(used, instruction.registerOf(node));
      for (const node of behaviour.writes) add(written, instruction.registerOf(node));
      if (behaviour.raises && flags !== undefined) add(used, flags.register);
      executed += count;
      if (instruction.calls) calls += count;
    }
    for (const id of written) used.add(id);
    return 2 * calls * (used.size + written.size) <= executed ? { used, written } : undefined;
  }

  private emitBlock(block: Block): void {
    const { body, cache, cpu, options } = this;
    const { instructions } = block;
    cache.known = this.inherited.get(block) ?? new Knowledge();
    body.releaseTemporaries();
    if (this.loop?.head === block) {
      body.set(this.iterations, body.op(Wasm.Sub, this.iterations, 1));
      this.leaveIf(body.op(Wasm.Eqz, this.iterations), block.address);
    }
    if (options.counts) {
      this.leaveIf(body.op(Wasm.LtU, body.load(I64, 8, 0, At.Budget), instructions.length), block.address);
      this.spend(instructions.length);
    }
    let jump: Jump | undefined;
    for (const [index, instruction] of instructions.entries()) {
      const { behaviour, target } = (this.instruction = instruction);
      this.prepaid = options.counts ? instructions.length - index : 0;
      body.releaseTemporaries();
      const lowers = options.canLower(instruction);
      if (!lowers || behaviour.mayDecline || target === COMPUTED) cache.settle();
      if (!lowers) {
        this.declineIf(constantOf(I32, 1));
        return;
      }
      jump = lowerInstruction(cpu, behaviour, this);
    }
    cache.settle();
    const { calls, next } = this.instruction;
    if (jump !== undefined) {
      const { target } = jump;
      body.when(jump.taken, () => (calls ? this.emitCall(target) : this.emitJump(target)));
    }
    if (this.instruction.continues) this.goTo(next);
  }

  private spend(count: number): void {
    const { body } = this;
    body.store(8, 0, At.Budget, body.op(Wasm.Sub, body.load(I64, 8, 0, At.Budget), count));
  }

  // Transfers of control

  private emitJump(target: Value): void {
    const { body, instruction } = this;
    if (instruction.target !== COMPUTED) return this.goTo(instruction.target);
    body.dispatch(target, instruction.targets, (address) => this.goTo(address));
    this.cache.storeResidents();
    body.when(body.op(Wasm.Eq, target, body.parameters[1]), () => body.return(ARRIVED));
    if (instruction.targets.length > 0) body.call(Control.Call, Callee.Jumped, [instruction.address, target]);
    this.exit(target);
  }

  private emitCall(target: Value): void {
    const { body, cache } = this;
    cache.storeResidents();
    const inputs = [target, this.instruction.next, body.op(Wasm.Add, body.parameters[2], 1)];
    // A computed call mostly goes where it went before, and then need not be looked up.
    const known = target.constant === undefined ? this.instruction.callees : [Number(target.constant)];
    const slot = known.reduce(
      (otherwise, address) =>
        body.select(
          body.op(Wasm.Eq, target, address),
          constantOf(I32, this.options.slotFor(address)),
          otherwise,
        ),
      constantOf(I32, RESUME_SLOT),
    );
    body.branchIf(body.call(Control.CallIndirect, slot, inputs), this.unwind);
    cache.reload();
  }

  private goTo(address: number): void {
    const { body, cache, residentLoop } = this;
    const block = this.graph.blocks.get(address);
    if (block === undefined && !this.options.hasRun(address)) return this.leaveAt(address);
    const leavesResidents = residentLoop !== undefined && !encloses(residentLoop, block?.loop);
    if (leavesResidents) cache.storeResidents();
    if (block === undefined) return this.exit(address);
    const [entered] = loopsEntered(this.loop, block);
    if (entered !== undefined && entered.head !== block) body.set(this.destination, address);
    if (block.predecessorCount === 1 && !block.isEntry && entered === undefined)
      this.inherited.set(block, new Knowledge(cache.known));
    const repeats = entered === undefined && block.loop?.head === block;
    body.branch(
      (repeats ? this.repeats.get(block.loop as Loop) : this.labels.get(entered ?? block)) as Label,
    );
  }

  /** Goes on outside this function. The registers are stored already. */
  private exit(address: Input): void {
    this.body.set(this.pc, address);
    this.body.branch(this.resume);
  }

  private leaveAt(address: number): void {
    this.body.set(this.pc, address);
    this.body.branch(this.leave);
  }

  private leaveIf(condition: Value, address: number): void {
    this.body.set(this.pc, address);
    this.body.branchIf(condition, this.leave);
  }
}
