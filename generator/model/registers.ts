/** Registers, their classes and their banks. */
import { fail, nearestMatch } from "../../backend/diagnostics.ts";
import * as types from "../../backend/target/types.ts";
import {
  bitsOf,
  integerType,
  isFloat,
  MAX_INTEGER_BITS,
  typeName,
  type Type,
} from "../../backend/target/types.ts";
import {
  bigintOf,
  choiceOf,
  expandRanges,
  flagOf,
  identifierOf,
  integerOf,
  nameOf,
  wordOf,
} from "../read/scalars.ts";
import type { EntryOf } from "../read/spec.ts";
import { entriesOf, spanOf, Text } from "../read/values.ts";
import type { Context } from "./context.ts";
import type { Bank, Register, RegisterClass, SubRegisterIndex } from "./model.ts";
import { abandon, attemptEntry, mapAll, numbered, together, type Mutable, type Table } from "./table.ts";

const MAX_REGISTERS = 8192;
export const MAX_CLASSES = 1024;
const RESERVED_WORDS = ["pc", "next", "mem", "let", "if", "else"];

type Part = Register["parts"][number];

export class RegisterFile {
  readonly all: Mutable<Register>[] = [];
  /** By own name, printed name and alias. */
  readonly byName = new Map<string, Mutable<Register>>();
  /** The names in entries that have a mistake. */
  readonly broken = new Set<string>();
  private readonly directParts = new Map<Register, Part[]>();
  private readonly indices: Table<EntryOf<"subRegisters">, SubRegisterIndex>;
  private unitCount = 0;

  constructor(context: Context) {
    const { spec, diagnostics } = context;
    this.indices = context.table("subRegisters", "sub-register", (value, { name }) => ({
      name: nameOf(name),
      span: name.span,
      offset: integerOf(value.offset),
      bits: integerOf(value.bits, 1, MAX_INTEGER_BITS),
      rest: choiceOf(value.rest, ["keep", "zeros", "ones"]),
    }));
    this.indices.all();
    const groups = spec.named.registers.map((entry) => {
      const names = diagnostics.attempt(() => expandRanges(entry.name.pieces(/[^\s,]+/g)));
      const group = attemptEntry(entry, diagnostics, (value) => this.declare(names ?? abandon(), value));
      if (group === undefined) for (const { text } of names ?? []) this.broken.add(text);
      return group;
    });
    spec.named.registers.forEach((entry, index) =>
      attemptEntry(entry, diagnostics, (value) => this.relate(groups[index] ?? abandon(), value)),
    );
    for (const register of this.all) this.complete(register);
  }

  get({ text, span }: Text): Mutable<Register> {
    // An entry with a mistake may have been about to give this name to one of its registers.
    if (!this.byName.has(text) && this.broken.size > 0) abandon();
    return (
      this.byName.get(text) ??
      fail(span, `unknown register '${text}'`, nearestMatch(text, this.byName.keys()))
    );
  }

  /** The registers of a list, which may hold ranges and may not repeat one. */
  list(items: readonly Text[] | undefined): Register[] {
    const seen = new Set<Register>();
    mapAll(items, (item) => {
      for (const name of expandRanges([item])) {
        const register = this.get(name);
        if (seen.has(register)) fail(item.span, `'${name.text}' is in this list twice`);
        seen.add(register);
      }
    });
    return [...seen];
  }

  private declare(names: readonly Text[], value: EntryOf<"registers">): Mutable<Register>[] {
    if (this.all.length + names.length > MAX_REGISTERS)
      fail(spanOf(value), `a spec may have at most ${MAX_REGISTERS} registers`);
    if (names.length === 0) fail(spanOf(value), "these registers have no name");
    const bits = integerOf(value.bits, 1, MAX_INTEGER_BITS);
    const printed = value.names ? expandRanges(value.names) : names;
    if (value.names && printed.length !== names.length) {
      fail(spanOf(value.names), `there are ${printed.length} names here for ${names.length} registers`);
    }
    const suffix = ({ text }: Text): number | undefined =>
      /\d$/.test(text) ? Number(/\d{1,9}$/.exec(text)?.[0]) : undefined;
    const dwarf = value.dwarf && integerOf(value.dwarf);
    return names.map((name, index) => {
      const register: Mutable<Register> = {
        name: identifierOf(name),
        span: name.span,
        id: this.all.length,
        bits,
        number: value.number ? integerOf(value.number) + index : (suffix(name) ?? index),
        printed: wordOf(printed[index]),
        aliases: [],
        constant: undefined,
        dwarf: dwarf === undefined ? undefined : dwarf + index,
        optionalUnit: value.optionalUnit && choiceOf(value.optionalUnit, ["present", "absent"]),
        parts: [],
        units: [],
      };
      this.name(name, register);
      this.name(printed[index], register);
      this.all.push(register);
      return register;
    });
  }

  private name({ text, span }: Text, register: Mutable<Register>): void {
    const other = this.byName.get(text) ?? register;
    if (other !== register) {
      fail(span, `'${text}' names two registers`, {
        notes: [{ span: other.span, text: `it also names ${other.name}` }],
      });
    }
    if (text === register.name && RESERVED_WORDS.includes(text)) {
      fail(span, `'${text}' has a meaning of its own in expressions`, {
        fix: "call the register something else, and give this under 'names'",
      });
    }
    if (!RESERVED_WORDS.includes(text)) this.byName.set(text, register);
  }

  private relate(group: readonly Register[], value: EntryOf<"registers">): void {
    const aliases = (): unknown =>
      mapAll(entriesOf(value.aliases), ([alias, name]) => {
        const register = this.get(name);
        this.name(alias, register);
        register.aliases = [...register.aliases, wordOf(alias)];
      });
    const constants = (): unknown =>
      mapAll(entriesOf(value.constant), ([name, constant]) => {
        const register = this.get(name);
        register.constant = BigInt.asUintN(register.bits, bigintOf(constant));
      });
    const parts = (): unknown =>
      mapAll(entriesOf(value.parts), ([key, names]) => {
        const [index, registers] = [this.indices.get(key), this.list(names)];
        if (registers.length !== group.length)
          fail(spanOf(names), `there are ${registers.length} parts here for ${group.length} registers`);
        group.forEach((whole, position) => {
          const register = registers[position];
          if (register.bits !== index.bits)
            fail(
              spanOf(names),
              `${register.name} has ${register.bits} bits, but '${index.name}' has ${index.bits}`,
            );
          if (index.offset + index.bits > whole.bits || index.bits === whole.bits) {
            fail(
              key.span,
              `'${index.name}' is not a smaller part of the ${whole.bits} bits of ${whole.name}`,
            );
          }
          this.directParts.set(whole, [...(this.directParts.get(whole) ?? []), { index, register }]);
        });
      });
    together(aliases, constants, parts);
  }

  /** Finds indirect parts and units. A part is narrower than its whole, so this ends. */
  private complete(register: Mutable<Register>): void {
    if (register.units.length > 0) return;
    const direct = this.directParts.get(register) ?? [];
    for (const part of direct) this.complete(part.register);
    const indirect = direct.flatMap(({ index, register: middle }) =>
      middle.parts.map((inner) => ({ index: this.compose(index, inner.index), register: inner.register })),
    );
    register.parts = [
      ...new Map([...direct, ...indirect, ...direct].map((part) => [part.register, part])).values(),
    ];
    const covered = direct.reduce(
      (mask, { index }) => mask | (((1n << BigInt(index.bits)) - 1n) << BigInt(index.offset)),
      0n,
    );
    const own = covered === (1n << BigInt(register.bits)) - 1n ? [] : [this.unitCount++];
    register.units = [...new Set([...direct.flatMap((part) => part.register.units), ...own])];
  }

  private compose(outer: SubRegisterIndex, inner: SubRegisterIndex): SubRegisterIndex {
    const offset = outer.offset + inner.offset;
    const declared = this.indices.all().find((index) => index.offset === offset && index.bits === inner.bits);
    return declared ?? { ...inner, name: `${outer.name}.${inner.name}`, offset };
  }
}

/** The id of a class that is `within` another, and so is not among the model's classes. */
const SUBSET = -2;

export function isSubset({ id }: RegisterClass): boolean {
  return id === SUBSET;
}

export function classTable(context: Context): Table<EntryOf<"classes">, RegisterClass> {
  const excess = context.spec.named.classes.at(MAX_CLASSES);
  if (excess) fail(excess.name.span, `a spec may have at most ${MAX_CLASSES} classes`);
  return context.table("classes", "class", (value, { name }): RegisterClass => {
    const registers = context.registers.list(value.registers);
    const listed = spanOf(value.registers);
    const { bits } = registers[0] ?? fail(listed, "a class needs a register");
    const odd = registers.find((register) => register.bits !== bits);
    if (odd) fail(listed, `${odd.name} has ${odd.bits} bits, but ${registers[0].name} has ${bits}`);
    const head = { name: identifierOf(name), span: name.span, registers, bits };
    if (value.within !== undefined) {
      const whole = context.classes.get(value.within);
      const outside = registers.find((register) => !whole.registers.includes(register));
      if (outside) fail(listed, `${outside.name} is not in ${whole.name}`);
      return { ...whole, ...head, id: SUBSET };
    }
    const held = mapAll(value.types, (item) => {
      const written = item instanceof Text ? item : item.type;
      const condition = item instanceof Text ? context.conditionOf(value) : context.conditionOf(value, item);
      return typesNamed(written, bits, context).map((type) => ({ type, condition }));
    }).flat();
    if (held.length === 0) held.push({ type: integerType(bits), condition: context.conditionOf(value) });
    return {
      ...head,
      id: -1,
      types: held.filter(({ type }, index) => held.findIndex((other) => other.type === type) === index),
      rest: choiceOf(value.rest, ["zeros", "ones", "keep"]),
      restsInMemory: flagOf(value.restsInMemory),
      widens: flagOf(value.widens),
    };
  });
}

/** A type by its name; or all of a kind that fit in `bits` bits, the widest first. A vector must fill them. */
function typesNamed(written: Text, bits: number, context: Context): Type[] {
  const [, kind, vector] = /^(integer|float)( +vector)?$/.exec(written.text) ?? [];
  const scalars = vector ? types.LANE_TYPES : [types.I128, types.F128, ...types.LANE_TYPES];
  const ofKind = scalars.filter((type) => isFloat(type) === (kind === "float"));
  const named = !kind
    ? [context.typeOf(written)]
    : vector
      ? ofKind.flatMap((lane) => types.parseType(`v${bits / bitsOf(lane)}${typeName(lane)}`) ?? [])
      : ofKind.sort((a, b) => b - a);
  const fitting = named.filter((type) => bitsOf(type) <= bits);
  if (fitting.length > 0) return fitting;
  fail(
    written.span,
    `${kind ? `no ${written.text} fits` : `${typeName(named[0])} does not fit`} in registers of ${bits} bits`,
  );
}

/** A class that the compiler may see. */
export function wholeClass(name: Text, context: Context): RegisterClass {
  const found = context.classes.get(name);
  if (!isSubset(found)) return found;
  fail(name.span, `${name.text} is 'within' another class, so only short forms and aliases may use it`);
}

export function buildBanks(context: Context): Bank[] {
  const classes = context.classes.all();
  const table: Table<EntryOf<"banks">, Bank> = context.table("banks", "bank", (value, { name }) => {
    const namesake = classes.find((each) => each.name.toLowerCase() === name.text.toLowerCase());
    if (namesake !== undefined) {
      context.diagnostics.warning(name.span, `the bank '${name.text}' is named like a class`, {
        notes: [{ span: namesake.span, text: "the class is here" }],
        fix: "rename one, so that machine IR shows which is meant",
      });
    }
    const known = (other: Text): string => {
      if (!table.has(other.text)) table.get(other);
      if (other.text === name.text) fail(other.span, "this must be another bank");
      return other.text;
    };
    const [members, costs, spillsTo] = together(
      () => mapAll(value.classes, (member) => wholeClass(member, context)),
      () => mapAll(entriesOf(value.copyCost), ([other, cost]) => [known(other), integerOf(cost)] as const),
      () =>
        value.spillTo && { bank: known(value.spillTo.bank), condition: context.conditionOf(value.spillTo) },
    );
    return {
      name: identifierOf(name),
      span: name.span,
      id: -1,
      classes: members,
      copyCosts: new Map(costs),
      spillsTo,
    };
  });
  return numbered(table.all());
}
