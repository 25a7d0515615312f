/**
 * The hierarchy of register classes, closed under three rules: the registers that two classes share form a class;
 * so do those of a class that have a given sub-register; and so do those whose sub-register is in a given class.
 */
import { fail } from "../../backend/diagnostics.ts";
import type { Model, Register, RegisterClass } from "../model/model.ts";
import { MAX_CLASSES } from "../model/registers.ts";

/** A class of the spec, or an inferred one. */
export interface ClassNode {
  /** The spec's classes keep their ids, and inferred ones follow. */
  readonly id: number;
  readonly name: string;
  readonly registers: readonly Register[];
  /** A bit for each of them, by its id. */
  readonly members: bigint;
  /** The class itself, or the one whose types an inferred class takes over. */
  readonly declared: RegisterClass;
}

/** The sub-registers at one place in each register of `whole`. */
export interface Projection {
  readonly whole: ClassNode;
  readonly index: string;
  readonly members: bigint;
}

export class Hierarchy {
  readonly classes: ClassNode[];
  private readonly known: Set<bigint>;
  /** By the name of a sub-register index: that part of each register that has one. */
  private readonly indices = new Map<string, Map<Register, Register>>();

  constructor({ classes, registers }: Model) {
    // Two routes may lead to one place in a register under different names, of which the first serves.
    const names = new Map<string, string>();
    for (const whole of registers) {
      for (const { index, register } of whole.parts) {
        const name = names.get(`${index.offset} ${index.bits}`) ?? index.name;
        names.set(`${index.offset} ${index.bits}`, name);
        this.indices.set(name, (this.indices.get(name) ?? new Map()).set(whole, register));
      }
    }
    this.classes = classes.map((declared) => ({ ...declared, members: setOf(declared.registers), declared }));
    this.known = new Set(this.classes.map(({ members }) => members));
    // The list grows as it is walked, and each class meets every one up to itself.
    for (const node of this.classes) {
      for (const [index, parts] of this.indices) this.infer(node, `with ${index}`, (each) => parts.has(each));
      for (const other of this.classes.slice(0, node.id + 1)) {
        const shared = node.members & other.members;
        if (shared !== 0n && !this.known.has(shared))
          this.infer(other, `and ${node.name}`, (each) => holds(node, each));
        this.inferByParts(node, other);
        this.inferByParts(other, node);
      }
    }
  }

  /** One for each sub-register index that all of the class's registers have. */
  projectionsOf(whole: ClassNode): Projection[] {
    return [...this.indices].flatMap(([index, parts]) => {
      const found = whole.registers.flatMap((register) => parts.get(register) ?? []);
      return found.length === whole.registers.length ? { whole, index, members: setOf(found) } : [];
    });
  }

  private inferByParts(whole: ClassNode, part: ClassNode): void {
    if (part.declared.bits >= whole.declared.bits) return;
    for (const [index, parts] of this.indices)
      this.infer(whole, `with ${index} in ${part.name}`, (each) => holds(part, parts.get(each)));
  }

  private infer(from: ClassNode, how: string, keeps: (register: Register) => boolean): void {
    const registers = from.registers.filter(keeps);
    const members = setOf(registers);
    if (members === 0n || this.known.has(members)) return;
    const { declared } = from;
    if (this.classes.length >= MAX_CLASSES)
      fail(declared.span, `with those that follow from them, a spec may have at most ${MAX_CLASSES} classes`);
    this.known.add(members);
    this.classes.push({
      id: this.classes.length,
      name: `(${from.name} ${how})`,
      registers,
      members,
      declared,
    });
  }
}

export function isSubsetOf(inner: { readonly members: bigint }, outer: ClassNode): boolean {
  return (inner.members & ~outer.members) === 0n;
}

function holds({ members }: ClassNode, register: Register | undefined): boolean {
  return register !== undefined && ((members >> BigInt(register.id)) & 1n) !== 0n;
}

function setOf(registers: readonly Register[]): bigint {
  return registers.reduce((set, { id }) => set | (1n << BigInt(id)), 0n);
}
