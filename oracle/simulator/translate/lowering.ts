/**
 * Turns one instruction's meaning into WebAssembly, for the interpreter and the translator alike. All values are
 * computed, and all checks made, before any state changes; so wherever a case is unusual the code can decline,
 * and the instruction is then executed afresh by a slower means.
 */
import { isFoldable } from "../../../backend/target/fold.ts";
import { Op } from "../../../backend/target/operations.ts";
import type { Rest } from "../../../backend/target/simulation.ts";
import { bitsOf, bytesOf, integerType, isFloat, type Type } from "../../../backend/target/types.ts";
import { evaluateNode } from "../../../generator/language/evaluate.ts";
import { childrenOf, type Apply, type Effect, type Expression } from "../../../generator/language/tree.ts";
import { readsMemory } from "../../../generator/semantics/evaluation.ts";
import type { Raised } from "../../../generator/semantics/softfloat.ts";
import type { Behaviour, RegisterNode } from "../behaviour.ts";
import type { Cpu } from "../cpu.ts";
import { Access, At, GRANULE_SHIFT, LOW_MEMORY } from "../layout.ts";
import { maskOf } from "../registers.ts";
import { constantOf, type Body, type Input, type Value } from "../wasm/body.ts";
import { ValueType, Wasm } from "../wasm/opcodes.ts";
import { lowerFloat, type FloatHost } from "./floats.ts";
import { containerOf, extract, integerContainer, lowerInteger, reverse, signExtend } from "./integers.ts";
import { fieldOf, isWideNode, type WideHost, WORD_BITS, wordsOf } from "./wide.ts";

const { I32, I64 } = ValueType;
const TRUE = constantOf(I32, 1);

/** The bytes from `base + offset` on. */
export interface Reach {
  readonly base: Value;
  readonly offset: number;
  readonly bytes: number;
  readonly writes: boolean;
}

/** A whole register. It may hold its bits as any type of the right size. */
export interface Cell {
  read(): Value;
  write(value: Value): void;
}

/** Where an instruction's code stands: what it knows of its operands, and how it declines. */
export interface Site {
  readonly body: Body;
  readonly testsExactness: boolean;
  /** The id of a register operand, or its cell if the id is known only at run time. */
  register(position: number): number | Cell;
  cell(whole: number): Cell;
  /** Where in the host's memory a register operand of more than 64 bits lies. */
  wideRegister(position: number): Input;
  /** As an `i64`. */
  immediate(position: number): Value;
  counter(which: "pc" | "next"): Value;
  /** Declines unless the bytes are plain memory. `conditional` if the access is not always made. */
  check(reach: Reach, conditional: boolean): void;
  declineIf(condition: Value): void;
}

/** Both are `i32`s. */
export interface Jump {
  readonly taken: Value;
  readonly target: Value;
}

/** Emits all but the jump, which is left to the caller. */
export function lowerInstruction(cpu: Cpu, behaviour: Behaviour, site: Site): Jump | undefined {
  return new Lowering(cpu, behaviour, site).run();
}

export function addressOf(body: Body, { base, offset }: Reach, extra = 0): Value {
  if (base.constant !== undefined) return constantOf(base.type, base.constant + BigInt(offset + extra));
  return offset + extra === 0 ? base : body.op(Wasm.Add, base, offset + extra);
}

/** Whether the table of safe granules fails to vouch for `address`, and so for all within `SLACK` of it. */
export function isDoubtful(body: Body, address: Value, writes: boolean): Value {
  const granule = extract(body, body.cast(address, I32), GRANULE_SHIFT, 32);
  const safe = body.load(I32, 1, granule, writes ? At.Writable : At.Readable);
  return address.type === I32
    ? body.op(Wasm.Eqz, safe)
    : body.op(Wasm.LeU, safe, extract(body, address, 32, 32));
}

/** Whether any of the bytes is not plain memory. */
export function isRefused(body: Body, reach: Reach): Value {
  const [first, last] = [addressOf(body, reach), addressOf(body, reach, reach.bytes - 1)];
  const [a, b] = [first, last].map((end) =>
    body.load(I32, 1, extract(body, body.cast(end, I32), GRANULE_SHIFT, 32), At.Access),
  );
  const refused = body.op(
    Wasm.Eqz,
    body.op(Wasm.And, body.op(Wasm.And, a, b), reach.writes ? Access.PlainWrite : Access.PlainRead),
  );
  // The access adds the offset to the low 32 bits of the base, and must not wrap in doing so.
  const wraps =
    reach.offset === 0
      ? constantOf(I32, 0)
      : body.op(reach.offset > 0 ? Wasm.LtU : Wasm.GtU, first, reach.base);
  const beyond =
    first.type === I32
      ? wraps
      : body.op(Wasm.Or, wraps, extract(body, body.op(Wasm.Or, first, reach.base), 32, 32));
  return body.op(Wasm.Or, refused, beyond);
}

/** Where a register lies in its cell. */
interface Place {
  readonly cell: Cell;
  readonly width: number;
  readonly offset: number;
  readonly bits: number;
  readonly rest: Rest;
}

class Lowering implements FloatHost, WideHost {
  readonly body: Body;
  readonly testsExactness: boolean;
  private values = new Map<Expression, Value>();
  private words = new Map<string, Value>();
  private conditional = false;
  private jump: Jump | undefined = undefined;

  constructor(
    private readonly cpu: Cpu,
    private readonly behaviour: Behaviour,
    private readonly site: Site,
  ) {
    this.body = site.body;
    this.testsExactness = site.testsExactness;
  }

  run(): Jump | undefined {
    const { behaviour } = this;
    // Registers are read first, so that none is first read on only one side of a branch.
    for (const node of behaviour.reads) if (!isWideNode(node)) this.valueOf(node);
    const { flags } = this.cpu.target.simulation.execution.floats;
    if (behaviour.raises && flags !== undefined) this.placeOf(flags.register).cell.read();
    const commits = behaviour.effects.map((effect) => {
      const guard = effect.guard === undefined ? TRUE : this.kept(this.valueOf(effect.guard));
      return guard.constant === 0n ? undefined : this.prepare(effect, guard);
    });
    for (const commit of commits) commit?.();
    return this.jump;
  }

  declineIf(condition: Value): void {
    if (condition.constant !== 0n) this.site.declineIf(condition);
  }

  hasRaised(exception: Raised): Value {
    const { flags } = this.cpu.target.simulation.execution.floats;
    const bit = flags?.bits[Math.log2(exception)] ?? -1;
    if (flags === undefined || bit < 0) return TRUE;
    const { cell, offset } = this.placeOf(flags.register);
    return extract(this.body, cell.read(), offset + bit, 1);
  }

  /** Computes and checks an effect. Returns what changes the state, if anything does. */
  private prepare(effect: Effect, guard: Value): (() => void) | undefined {
    const { body } = this;
    if (effect.kind === "event") return void this.declineIf(guard);
    if (effect.kind === "jump") return void this.prepareJump(effect.target, guard);
    if (effect.kind === "write" ? this.isInMemory(effect.target) : isWideNode(effect.value))
      return this.prepareWide(effect, guard);
    const value = this.kept(this.lazily(guard, effect.value));
    if (effect.kind === "write") return () => this.write(effect.target, value, guard);
    const bytes = bytesOf(effect.value.type);
    const checked = this.reachOf(effect.address, bytes, true, guard);
    this.within(guard, () => this.site.check(checked, this.conditional));
    const base = this.kept(body.cast(checked.base, I32));
    return () =>
      body.when(guard, () =>
        body.store(bytes, base, At.Guest + checked.offset, this.inMemoryOrder(value, bytes)),
      );
  }

  /** The value is computed only if the guard holds, since each case of a vector instruction is long. */
  private prepareWide(effect: Extract<Effect, { kind: "write" | "store" }>, guard: Value): () => void {
    const { body } = this;
    const bits = bitsOf(effect.value.type);
    const words = Array.from({ length: Math.ceil(bits / WORD_BITS) }, () => body.temporary(I64));
    this.within(guard, () =>
      wordsOf(this, effect.value).forEach((word, index) => body.set(words[index], word)),
    );
    if (effect.kind === "write") return () => body.when(guard, () => this.writeWords(effect.target, words));
    const reach = this.reachOf(effect.address, 8, true, guard);
    const offsets = words.map((_, index) => reach.offset + 8 * index);
    this.within(guard, () =>
      offsets.forEach((offset) => this.site.check({ ...reach, offset }, this.conditional)),
    );
    const base = this.kept(body.cast(reach.base, I32));
    return () =>
      body.when(guard, () =>
        words.forEach((word, index) => body.store(8, base, At.Guest + offsets[index], word)),
      );
  }

  private prepareJump(node: Expression, guard: Value): void {
    const { body, jump } = this;
    const wide = this.lazily(guard, node);
    if (wide.type === I64) this.within(guard, () => this.declineIf(extract(body, wide, 32, 32)));
    const target = this.kept(body.cast(wide, I32));
    this.jump =
      jump === undefined
        ? { taken: guard, target }
        : { taken: body.op(Wasm.Or, guard, jump.taken), target: body.select(guard, target, jump.target) };
  }

  /** A value that the effects before its own cannot change. */
  private kept(value: Value): Value {
    return value.register >= 0 && this.behaviour.effects.length > 1 ? this.body.copy(value) : value;
  }

  private within(condition: Value, emit: () => void): void {
    if (condition.constant !== undefined) return this.body.when(condition, emit);
    const { values, words, conditional } = this;
    [this.values, this.words, this.conditional] = [new Map(values), new Map(words), true];
    this.body.when(condition, emit);
    [this.values, this.words, this.conditional] = [values, words, conditional];
  }

  /** A value that matters only if `condition` holds, and must not touch memory otherwise. */
  private lazily(condition: Value, node: Expression): Value {
    if (condition.constant !== undefined || this.values.has(node) || !readsMemory(node))
      return this.valueOf(node);
    const result = this.body.temporary(containerOf(node.type));
    this.within(condition, () => this.body.set(result, this.valueOf(node)));
    return result;
  }

  wordOf(leaf: Expression, index: number): Value {
    const key = `${this.behaviour.nodes.indexOf(leaf)} ${index}`;
    let word = this.words.get(key);
    if (word !== undefined) return word;
    if (leaf.kind === "load") word = this.load(leaf.address, integerType(WORD_BITS), 8 * index);
    else word = this.body.load(I64, 8, this.wideAddress(leaf as RegisterNode), 8 * index);
    this.words.set(key, word);
    return word;
  }

  valueOf(node: Expression): Value {
    let value = this.values.get(node);
    if (value === undefined) this.values.set(node, (value = this.compute(node)));
    return value;
  }

  // prettier-ignore
  private compute(node: Expression): Value {
    const { body, site } = this;
    const bits = bitsOf(node.type);
    switch (node.kind) {
      case "constant": return constantOf(containerOf(node.type), node.value);
      case "pc": case "next": return extract(body, site.counter(node.kind), 0, bits);
      case "slice": return fieldOf(this, node.value, node.low, bits);
      case "load": return this.load(node.address, node.type);
      case "apply": return node.op === Op.Select ? this.choose(node) : this.apply(node);
      default: return this.read(node);
    }
  }

  private choose({ inputs: [test, yes, no] }: Apply): Value {
    const { body } = this;
    const condition = this.valueOf(test);
    if (condition.constant === undefined) {
      const opposite = readsMemory(no) ? body.op(Wasm.Eqz, condition) : TRUE;
      return body.select(condition, this.lazily(condition, yes), this.lazily(opposite, no));
    }
    const [chosen, other] = condition.constant === 0n ? [no, yes] : [yes, no];
    // The other arm may raise float exceptions too.
    if (this.behaviour.raises && !readsMemory(other)) this.valueOf(other);
    return this.valueOf(chosen);
  }

  private apply(node: Apply): Value {
    const { body } = this;
    const { op } = node;
    const type = containerOf(node.type);
    const inputs = childrenOf(node).map((child) => this.valueOf(child));
    if (inputs.every(({ constant }) => constant !== undefined)) {
      const folded = evaluateNode(
        node,
        inputs.map(({ constant }) => constant ?? 0n),
      );
      if (folded !== undefined) return constantOf(type, folded);
    }
    const [a, b] = inputs;
    const from = bitsOf(node.inputs[0].type);
    if (isFoldable(op)) return lowerInteger(body, op, from, a, b);
    if (op === Op.ZExt || op === Op.Bitcast) return body.cast(a, type);
    if (op === Op.SExt) return extract(body, signExtend(body, a, from, type), 0, bitsOf(node.type));
    if (op !== Op.Concat) return lowerFloat(this, node, inputs);
    return body.op(
      Wasm.Or,
      body.op(Wasm.Shl, body.cast(a, type), bitsOf(node.type) - from),
      body.cast(b, type),
    );
  }

  // Memory

  private reachOf(address: Expression, bytes: number, writes: boolean, guard: Value): Reach {
    if (address.kind === "apply" && address.op === Op.Add && [32, 64].includes(bitsOf(address.type))) {
      const { constant } = this.lazily(guard, address.inputs[1]);
      const offset =
        constant === undefined ? Infinity : Number(BigInt.asIntN(bitsOf(address.type), constant));
      if (Math.abs(offset) < LOW_MEMORY)
        return { base: this.lazily(guard, address.inputs[0]), offset, bytes, writes };
    }
    return { base: this.lazily(guard, address), offset: 0, bytes, writes };
  }

  private load(address: Expression, type: Type, extra = 0): Value {
    const { body } = this;
    const bytes = bytesOf(type);
    const start = this.reachOf(address, bytes, false, TRUE);
    const reach = { ...start, offset: start.offset + extra };
    this.site.check(reach, this.conditional);
    const loaded = body.load(containerOf(type), bytes, body.cast(reach.base, I32), At.Guest + reach.offset);
    return this.inMemoryOrder(loaded, bytes);
  }

  private inMemoryOrder(value: Value, bytes: number): Value {
    const { body } = this;
    if (!this.cpu.memory.bigEndian) return value;
    return body.cast(reverse(body, body.cast(value, integerContainer(8 * bytes)), 8 * bytes, 8), value.type);
  }

  // Registers

  private placeOf(id: number): Place {
    const { all } = this.cpu.registers;
    const { whole, offset, bits, rest } = all[id];
    return { cell: this.site.cell(whole), width: all[whole].bits, offset, bits, rest };
  }

  private isInMemory(node: RegisterNode): boolean {
    return this.fillOf(node).bits > WORD_BITS;
  }

  private wideAddress(node: RegisterNode): Input {
    const { registers } = this.cpu;
    return node.kind === "variable"
      ? this.site.wideRegister(this.behaviour.positionOf(node))
      : registers.addressOf(registers.idOf(node.name));
  }

  private writeWords(node: RegisterNode, words: readonly Value[]): void {
    const { body } = this;
    const { bits, rest } = this.fillOf(node);
    const address = this.wideAddress(node);
    for (let index = 0; index < (rest === "keep" ? words.length : bits / WORD_BITS); index++) {
      const own = Math.max(0, Math.min(WORD_BITS, bitsOf(node.type) - index * WORD_BITS));
      const old = (): Value => body.load(I64, 8, address, 8 * index);
      const word =
        own === 0
          ? constantOf(I64, rest === "ones" ? -1 : 0)
          : this.insert(old, WORD_BITS, words[index], 0, own, rest);
      body.store(8, address, 8 * index, word);
    }
  }

  /** Where the register that a node names lies, or its value if that is constant. */
  private locate(node: RegisterNode): Place | bigint {
    const { registers } = this.cpu;
    const id =
      node.kind === "register"
        ? registers.idOf(node.name)
        : this.site.register(this.behaviour.positionOf(node));
    if (typeof id === "number") return registers.constantOf(id) ?? this.placeOf(id);
    const { bits } = this.fillOf(node);
    return { cell: id, width: bits, offset: 0, bits, rest: "keep" };
  }

  /** The width of a node's register, and what a narrower value does to the bits above it. */
  private fillOf(node: RegisterNode): { readonly bits: number; readonly rest: Rest } {
    const operand = node.kind === "variable" ? this.behaviour.operandOf(node) : undefined;
    return operand?.kind === "register" ? operand : { bits: bitsOf(node.type), rest: "zeros" };
  }

  private read(node: RegisterNode): Value {
    const { body, behaviour } = this;
    const type = containerOf(node.type);
    const bits = bitsOf(node.type);
    if (node.kind === "variable" && behaviour.operandOf(node).kind !== "register") {
      return body.cast(extract(body, this.site.immediate(behaviour.positionOf(node)), 0, bits), type);
    }
    if (this.isInMemory(node)) return body.cast(extract(body, this.wordOf(node, 0), 0, bits), type);
    const place = this.locate(node);
    if (typeof place === "bigint") return constantOf(type, BigInt.asUintN(bits, place));
    const whole = place.cell.read();
    if (bits === place.width) return body.cast(whole, type);
    const { rest } = this.fillOf(node);
    const { boxed } = this.cpu.target.simulation.execution.floats;
    if (boxed && isFloat(node.type) && !behaviour.transfers && bits < place.bits && rest !== "keep") {
      const above = extract(body, whole, place.offset + bits, place.bits - bits);
      this.declineIf(body.op(Wasm.Ne, above, rest === "ones" ? maskOf(place.bits - bits) : 0n));
    }
    return body.cast(extract(body, whole, place.offset, bits), type);
  }

  private write(node: RegisterNode, value: Value, guard: Value): void {
    const { body } = this;
    const place = this.locate(node);
    if (typeof place === "bigint") return;
    const { cell, width, offset, bits } = place;
    const old = (): Value => extract(body, cell.read(), offset, bits);
    const own = this.insert(old, bits, value, 0, bitsOf(node.type), this.fillOf(node).rest);
    const whole = this.insert(() => cell.read(), width, own, offset, bits, place.rest);
    cell.write(
      guard.constant === undefined ? body.select(guard, whole, body.cast(cell.read(), whole.type)) : whole,
    );
  }

  /** As `inserted` in registers.ts. */
  private insert(
    old: () => Value,
    width: number,
    value: Value,
    offset: number,
    bits: number,
    rest: Rest,
  ): Value {
    const { body } = this;
    if (bits === width) return value;
    const type = integerContainer(width);
    const placed = offset === 0 ? body.cast(value, type) : body.op(Wasm.Shl, body.cast(value, type), offset);
    if (rest === "zeros") return placed;
    const others = maskOf(width) & ~maskOf(bits, offset);
    return body.op(
      Wasm.Or,
      placed,
      rest === "ones" ? others : body.op(Wasm.And, body.cast(old(), type), others),
    );
  }
}
