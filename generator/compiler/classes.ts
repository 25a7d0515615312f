/** Which register classes hold which types. */
import { isFloat, isVector, type Type } from "../../backend/target/types.ts";
import { banksOf } from "../banks/banks.ts";
import { wordClassesOf } from "../banks/words.ts";
import { memoised } from "../memo.ts";
import type {
  Condition,
  Instruction,
  Model,
  Register,
  RegisterClass,
  RegisterOperand,
} from "../model/model.ts";
import { ALWAYS } from "./conditions.ts";

/** The class with the most real registers that holds a type: where its values live. Integers live in words. */
export function homeOf(model: Model, type: Type): RegisterClass | undefined {
  return homesOf(model.classes).get(type < model.word ? model.word : type);
}

const homesOf = memoised((classes: Model["classes"]) => {
  const size = ({ registers }: RegisterClass): number =>
    registers.filter(({ constant }) => constant === undefined).length;
  const bestLast = classes.toSorted((a, b) => size(b) - size(a)).reverse();
  return new Map(bestLast.flatMap((each) => each.types.map(({ type }) => [type, each] as const)));
});

/** Where the allocator keeps the values of an operand. */
export interface Placement {
  readonly class: RegisterClass;
  /** The registers of that class which the operand can be, each with what the instruction names: itself, or its low part. */
  readonly named: ReadonlyMap<Register, Register>;
  /** Set if there is just one. Values are then copied to it and from it. */
  readonly fixed: Register | undefined;
  /** Whether writing the operand clears the rest of the register. */
  readonly clears: boolean;
}

const placements = new WeakMap<RegisterClass, Map<Type, Placement>>();

export function placementOf(model: Model, operand: RegisterOperand): Placement {
  const { class: own, type } = operand;
  const known = placements.get(own) ?? new Map<Type, Placement>();
  placements.set(own, known);
  if (!known.has(type)) known.set(type, place(model, own, type, homeFor(model, operand)));
  return known.get(type) as Placement;
}

function place(model: Model, own: RegisterClass, type: Type, home: RegisterClass | undefined): Placement {
  const parts = (home?.registers ?? []).flatMap((whole) =>
    whole.parts.flatMap((part) =>
      part.index.offset === 0 && own.registers.includes(part.register) ? { ...part, whole } : [],
    ),
  );
  const named = new Map(
    parts.length > 0
      ? parts.map(({ whole, register }) => [whole, register])
      : own.registers.map((each) => [each, each]),
  );
  const fixed = own.registers.length === 1 ? [...named.keys()][0] : undefined;
  if (home === undefined || parts.length === 0)
    return { class: own, named, fixed, clears: type < own.bits && own.rest === "zeros" };
  const fitting = model.classes.filter(({ registers }) => registers.every((register) => named.has(register)));
  const [widest = home] = fixed ? [] : fitting.sort((a, b) => b.registers.length - a.registers.length);
  return { class: widest, named, fixed, clears: parts.every(({ index }) => index.rest === "zeros") };
}

/** When the operand's class holds the operand's type. */
export function whenHeld({ class: registerClass, type }: RegisterOperand): Condition {
  return registerClass.types.find((held) => held.type === type)?.condition ?? ALWAYS;
}

/** Whether a value can be copied into and out of the operand's class, which is so if that overlaps its home. */
export function isReachable(model: Model, operand: RegisterOperand): boolean {
  const { named, fixed, class: kept } = placementOf(model, operand);
  const isSound = fixed !== undefined || kept.registers.every((register) => named.has(register));
  return isSound && (homeFor(model, operand)?.registers.some((register) => named.has(register)) ?? false);
}

/** As `homeOf`, but for an integer in another bank for words, the class of that. */
function homeFor(model: Model, { class: own, type }: RegisterOperand): RegisterClass | undefined {
  const classes = wordClassesOf(model);
  return (
    (type <= model.word && classes.size > 1 && classes.get(banksOf(model).idOf(own))) || homeOf(model, type)
  );
}

/** Whether some values of an operand's type are in registers that it cannot be. */
export function isChoosy(model: Model, operand: RegisterOperand): boolean {
  return (
    excludedFrom(model, operand).length > 0 || (operand.type <= model.word && wordClassesOf(model).size > 1)
  );
}

export function hasVectorOperand({ operands }: Instruction): boolean {
  return operands.some((operand) => operand.kind === "register" && isVector(operand.type));
}

/** Whether values of a type are in a register only for one operation at a time. */
export function restsInMemory(model: Model, type: Type): boolean {
  return isFloat(type) && (homeOf(model, type)?.restsInMemory ?? false);
}

/** False for the scratch register, and for one that no class has. */
export function mayHoldValue({ abis, classes }: Model, register: Register): boolean {
  if (abis.length > 0 && abis.every(({ scratch }) => scratch === register)) return false;
  return classes.some(({ registers }) =>
    registers.some(({ units }) => units.some((unit) => register.units.includes(unit))),
  );
}

/** Whether compiled code relies on the contents of a register, so that no rule may overwrite it in passing. */
export function isReliedOn({ abis, registers }: Model, name: string): boolean {
  const written = registers.find((register) => register.name === name)?.units ?? [];
  return abis
    .flatMap((abi) => [abi.stackPointer, abi.framePointer, ...abi.reserved, ...abi.assumes.keys()])
    .some(({ units }) => units.some((unit) => written.includes(unit)));
}

/** The registers of its type's home that an operand cannot be. */
export function excludedFrom(model: Model, operand: RegisterOperand): Register[] {
  const { named } = placementOf(model, operand);
  return homeFor(model, operand)?.registers.filter((register) => !named.has(register)) ?? [];
}
