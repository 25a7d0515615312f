/** The callee's side of variable arguments, in each of the schemes that an ABI can choose. */
import { alignmentFlag } from "../mir/flags.ts";
import { type Operand, registerOperand } from "../mir/operand.ts";
import type { PassingInfo } from "../target/compiler.ts";
import { Extension } from "../target/legalization.ts";
import { Op } from "../target/operations.ts";
import { asInteger, bitsOf, bytesOf, NO_TYPE, typeName, type Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { alignUp, anonymousAlignment, type Convention } from "./convention.ts";
import { load, store } from "./memory.ts";

export class VariableArguments {
  /** What `va_start` puts in each field of the list. */
  private initial: Operand[] = [];

  constructor(private readonly to: Builder) {}

  /** Stores the argument registers that the named parameters have left. They must still hold what arrived. */
  save(convention: Convention): void {
    if (this.to.subtarget.abi.variadic === "split") this.saveApart(convention);
    else this.saveBelowStack(convention);
  }

  start(list: Operand): void {
    const { to } = this;
    if (!to.fn.variadic) to.context.unsupported("va_start needs a function that takes variable arguments");
    this.eachField((type, at, index) =>
      store(to, type, this.initial[index], to.offset(list, at), alignmentFlag(bytesOf(type))),
    );
  }

  copy(destination: Operand, source: Operand): void {
    const { to } = this;
    this.eachField((type, at) => {
      const flags = alignmentFlag(bytesOf(type));
      store(to, type, load(to, type, to.offset(source, at), flags), to.offset(destination, at), flags);
    });
  }

  next(type: Type, list: Operand): Operand {
    const { to } = this;
    const { word } = to;
    const { abi, wordBytes, target } = to.subtarget;
    const flags = alignmentFlag(wordBytes);
    if (bitsOf(type) > abi.indirectAbove) return load(to, type, this.next(word, list), flags);
    if (abi.variadic === "split") return load(to, type, this.nextApart(type, list), alignmentFlag(1));
    const bytes = to.partCount(asInteger(type)) * wordBytes;
    const alignment = Math.max(anonymousAlignment(to.subtarget, bytes / wordBytes), wordBytes);
    let address = load(to, word, list, flags);
    if (alignment > wordBytes)
      address = to.binary(Op.And, word, to.offset(address, alignment - 1), to.integer(word, -alignment));
    store(to, word, to.offset(address, bytes), list, flags);
    const padding = target.bigEndian ? bytes - bytesOf(type) : 0;
    return load(
      to,
      type,
      to.offset(address, padding),
      alignmentFlag(padding === 0 ? alignment : padding & -padding),
    );
  }

  /** The address of the next argument: in the save area while its rule has registers left, or else on the stack. */
  private nextApart(type: Type, list: Operand): Operand {
    const { to } = this;
    const { word, subtarget } = to;
    const { arguments: rules, list: fields, stackAlignment } = subtarget.abi;
    const rule = rules.findIndex(({ types }) => types.length === 0 || types.includes(type));
    const { registers, savedBytes, types, evenPairs, final } = rules[rule];
    const words = to.partCount(asInteger(type));
    const bytes = words * subtarget.wordBytes;
    if (
      types.length > 0 &&
      (!subtarget.isHardFloat(type) || (subtarget.target.bigEndian && bytesOf(type) < savedBytes)) &&
      registers.length > 0
    )
      to.context.unsupported(`the va_arg instruction cannot fetch ${typeName(type)} under this ABI`);
    const places: Operand[] = [];
    this.eachField((_, at) => places.push(to.offset(list, at)));
    const read = (index: number): Operand =>
      to.extend(
        Extension.Zero,
        word,
        fields[index].type,
        load(to, fields[index].type, places[index], alignmentFlag(1)),
      );
    const write = (index: number, value: Operand): void =>
      store(to, fields[index].type, value, places[index], alignmentFlag(1));
    const aligned = (value: Operand, alignment: number): Operand =>
      to.binary(Op.And, word, to.offset(value, alignment - 1), to.integer(word, -alignment));
    const [stack, saved] = ["stack", "saved"].map((what) => fields.findIndex(({ holds }) => holds === what));
    const counter = fields.findIndex(
      (field, index) => field.rule === rule && index !== stack && index !== saved,
    );
    const padding = subtarget.target.bigEndian ? bytes - bytesOf(type) : 0;
    const top = read(stack);
    const onStack = aligned(top, Math.min(bytes & -bytes, stackAlignment));
    if (counter < 0) {
      write(stack, to.offset(onStack, bytes));
      return to.offset(onStack, padding);
    }
    // The counter is a number of registers, or an offset into the area.
    const counts = fields[counter].holds === "count";
    const start = saveArea(rules).starts[rule];
    const step = counts ? 1 : savedBytes;
    const end = to.integer(word, (counts ? 0 : start) + step * registers.length);
    const before = read(counter);
    const first =
      words === 2 && types.length === 0 && evenPairs === "always" ? aligned(before, 2 * step) : before;
    const after = to.offset(first, step * (types.length > 0 ? 1 : words));
    const offset = counts
      ? to.offset(to.binary(Op.Mul, word, first, to.integer(word, savedBytes)), start)
      : first;
    const fits = to.binary(Op.Ule, word, after, end);
    const choose = (ifFits: Operand, otherwise: Operand): Operand =>
      to.ternary(Op.Select, word, fits, ifFits, otherwise);
    write(counter, choose(after, final ? end : before));
    write(stack, choose(top, to.offset(onStack, bytes)));
    return to.offset(choose(to.binary(Op.Add, word, read(saved), offset), onStack), padding);
  }

  /** A list is one pointer unless the ABI gives its fields. */
  private eachField(visit: (type: Type, at: number, index: number) => void): void {
    const { abi, word } = this.to.subtarget;
    let at = 0;
    for (const [index, { type }] of (abi.list.length > 0 ? abi.list : [{ type: word }]).entries()) {
      visit(type, (at = alignUp(at, bytesOf(type))), index);
      at += bytesOf(type);
    }
  }

  /** Just below the stack arguments, so that one pointer walks them all. */
  private saveBelowStack(convention: Convention): void {
    const { to } = this;
    const { wordBytes, abi } = to.subtarget;
    const registers = convention.anonymousRegisters();
    const bytes = registers.length * wordBytes;
    const first = to.literals.slot(
      to.fn.newFixedSlot(bytes, abi.linkageBytes + (bytes > 0 ? -bytes : convention.stackBytes)),
    );
    this.initial = [first];
    to.context.frame.variadicBytes = alignUp(Math.max(bytes - abi.linkageBytes, 0), abi.stackAlignment);
    const values = registers.map((register) => to.emit(Op.Copy, to.word, NO_TYPE, registerOperand(register)));
    values.forEach((value, index) =>
      store(to, to.word, value, to.offset(first, index * wordBytes), alignmentFlag(wordBytes)),
    );
  }

  /** In an area of their own. */
  private saveApart(convention: Convention): void {
    const { to } = this;
    const { subtarget, fn, literals } = to;
    const { arguments: rules, list, stackAlignment, linkageBytes } = subtarget.abi;
    const { starts, size } = saveArea(rules);
    const area = fn.newSlot(size, stackAlignment);
    const offsetOf = (rule: number, index: number): number => starts[rule] + index * rules[rule].savedBytes;
    const saves = rules.flatMap(({ registers, savedBytes }, rule) =>
      registers.flatMap((register, index) => {
        const type =
          index < convention.takenOf(rule) ? undefined : subtarget.widestType(register, 8 * savedBytes);
        return type
          ? {
              type,
              value: to.emit(Op.Copy, type, NO_TYPE, registerOperand(register)),
              at: offsetOf(rule, index),
            }
          : [];
      }),
    );
    for (const { type, value, at } of saves)
      store(to, type, value, literals.slot(area, at), alignmentFlag(bytesOf(type)));
    this.initial = list.map(({ type, holds, rule }) => {
      if (holds === "saved") return literals.slot(area);
      if (holds === "stack") return literals.slot(fn.newFixedSlot(0, linkageBytes + convention.stackBytes));
      return to.integer(
        type,
        holds === "count" ? convention.takenOf(rule) : offsetOf(rule, convention.takenOf(rule)),
      );
    });
  }
}

/** Has a place for every register of each rule, the words first. */
function saveArea(rules: readonly PassingInfo[]): { starts: number[]; size: number } {
  const order = [...rules.keys()].sort(
    (a, b) => Math.sign(rules[a].types.length) - Math.sign(rules[b].types.length),
  );
  const starts: number[] = [];
  const size = order.reduce(
    (at, rule) => (starts[rule] = at) + rules[rule].registers.length * rules[rule].savedBytes,
    0,
  );
  return { starts, size };
}
