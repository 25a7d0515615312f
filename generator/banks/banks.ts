/**
 * What a bank comes to. It covers the classes that it lists, their subclasses, and the classes that hold the
 * sub-registers of any of those under one index. Classes that no bank covers get banks of their own.
 */
import { NO_BANK, type PartialMapping, type ValueMapping } from "../../backend/target/banks.ts";
import {
  bitsOf,
  I128,
  isFloat,
  isVector,
  laneCount,
  laneOf,
  vectorType,
  type Type,
} from "../../backend/target/types.ts";
import { memoised } from "../memo.ts";
import type { Bank, Model, RegisterClass } from "../model/model.ts";
import { Hierarchy, isSubsetOf, type ClassNode } from "./hierarchy.ts";

export interface DerivedBank extends Bank {
  /** The bits in a register of its widest class. */
  readonly size: number;
  /** Each class that it covers, and why. */
  readonly covered: ReadonlyMap<ClassNode, string>;
  /** The types that those classes hold. */
  readonly types: readonly Type[];
}

export class Banks {
  readonly hierarchy: Hierarchy;
  readonly all: DerivedBank[];

  constructor(model: Model) {
    this.hierarchy = new Hierarchy(model);
    this.all = model.banks.map((bank) => this.derive(bank));
    const largestFirst = model.classes.toSorted(
      (a, b) => b.bits - a.bits || b.registers.length - a.registers.length,
    );
    for (const left of largestFirst) {
      if (this.idOf(left) !== NO_BANK) continue;
      const head = { name: `${left.name}Bank`, span: left.span, id: this.all.length };
      this.all.push(this.derive({ ...head, classes: [left], copyCosts: new Map(), spillsTo: undefined }));
    }
  }

  /** The first bank that covers a class, or failing that, a class that shares a register with it. */
  idOf({ id }: RegisterClass): number {
    const node = this.hierarchy.classes[id];
    const covering = this.all.findIndex(({ covered }) => covered.has(node));
    if (covering !== NO_BANK) return covering;
    return this.all.findIndex(({ covered }) =>
      [...covered.keys()].some(({ members }) => members & node.members),
    );
  }

  /** One for each width of value that a register of a bank can hold. */
  partialMappings(): PartialMapping[] {
    return this.all.flatMap(({ id, types }) =>
      [...new Set(types.map(bitsOf))].sort((a, b) => a - b).map((length) => ({ start: 0, length, bank: id })),
    );
  }

  /** Each type that a bank holds; integers and vectors too wide for it, in pieces; and vectors as their lanes. */
  valueMappings(): ValueMapping[] {
    const vectors = [...new Set(this.all.flatMap(({ types }) => types.filter(isVector)))];
    return this.all.flatMap(({ id, types }) => {
      const inPieces = (type: Type, length: number): ValueMapping => ({
        type,
        parts: Array.from({ length: bitsOf(type) / length }, (_, index) => ({
          start: index * length,
          length,
          bank: id,
        })),
      });
      const widest = Math.max(0, ...types.filter((type) => !isFloat(type) && !isVector(type)));
      const wider = [2, 4, 8, 16]
        .map((count) => (count * widest) as Type)
        .filter((type) => widest >= 8 && type <= I128);
      const doubled = types.filter(isVector).map((type) => vectorType(2 * laneCount(type), laneOf(type)));
      const byLanes = vectors.filter((type) => !types.includes(type) && types.includes(laneOf(type)));
      return [
        ...types.map((type) => inPieces(type, bitsOf(type))),
        ...wider.map((type) => inPieces(type, widest)),
        ...doubled.filter((type) => !types.includes(type)).map((type) => inPieces(type, bitsOf(type) / 2)),
        ...byLanes.map((type) => inPieces(type, bitsOf(laneOf(type)))),
      ];
    });
  }

  private derive(bank: Bank): DerivedBank {
    const { classes } = this.hierarchy;
    const listed = bank.classes.map(({ id }) => classes[id]);
    const reasons = new Map(listed.map((node) => [node, "is listed"]));
    const cover = (node: ClassNode, reason: string | undefined): unknown =>
      reason !== undefined && !reasons.has(node) && reasons.set(node, reason);
    for (const node of classes) {
      const outer = listed.find((each) => isSubsetOf(node, each));
      cover(node, outer && `is a subclass of ${outer.name}`);
    }
    const projections = [...reasons.keys()].flatMap((node) => this.hierarchy.projectionsOf(node));
    for (const node of classes) {
      const parts = projections.find((each) => isSubsetOf(each, node));
      cover(node, parts && `holds ${parts.index} of each register in ${parts.whole.name}`);
    }
    const covered = new Map([...reasons].sort(([a], [b]) => a.id - b.id));
    const declared = [...covered.keys()].map((node) => node.declared);
    return {
      ...bank,
      size: Math.max(0, ...declared.map(({ bits }) => bits)),
      covered,
      types: [...new Set(declared.flatMap(({ types }) => types.map(({ type }) => type)))],
    };
  }
}

const derived = memoised((_: Model["classes"], model: Model) => new Banks(model));

export function banksOf(model: Model): Banks {
  return derived(model.classes, model);
}
