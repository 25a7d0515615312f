/**
 * Turns the assignment into code: registers replace values, and moves join the pieces of split bundles and
 * carry out phis. A spilled bundle is stored either at each definition or wherever it leaves a register,
 * whichever runs less often.
 */
import type { Edge } from "../analysis/graph.ts";
import { filled, IntList, withRoom } from "../columns.ts";
import {
  blockOf,
  isRegister,
  isValue,
  NO_INST,
  NO_OPERAND,
  registerOperand,
  valueOf,
  valueOperand,
} from "../mir/operand.ts";
import type { Block, Inst, Operand, Value } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import { bitsOf, isVector } from "../target/types.ts";
import type { ReloadFolder } from "./fold.ts";
import type { Interval } from "./intervals.ts";
import { Locations } from "./locations.ts";
import { afterMovesOn, before, onEdge, Placement, type Place } from "./placement.ts";
import type { Allocation } from "./state.ts";
import { READS, useFrom, useTo, WRITES, type Use } from "./uses.ts";

interface Store {
  readonly place: Place;
  readonly register: Operand;
  readonly frequency: number;
}

/** The two ways to keep a bundle's slot valid wherever the bundle is in no register. */
class Spill {
  readonly atDefinitions: Store[] = [];
  readonly atExits: Store[] = [];
  isReloaded = false;
}

export class Resolver {
  private readonly locations: Locations;
  private readonly placement: Placement;
  private readonly spills = new Map<Interval, Spill>();
  /** By block: the last bundle found to hold one of its phis, and its edge to the block under way. */
  private phiOwners = new Int32Array(0);
  private edges = new Int32Array(0);
  private readonly uses = new IntList<Use>();
  /** For the bundle under way: the blocks that it enters, and by block where it is at either end. */
  private readonly entered = new IntList<Block>();
  private atStarts = new Int32Array(0);
  private atEnds = new Int32Array(0);

  constructor(
    private readonly state: Allocation,
    private readonly folder: ReloadFolder,
  ) {
    this.locations = new Locations(state);
    this.placement = new Placement(state);
  }

  run(): void {
    const { locations } = this;
    const { fn, numbering } = this.state;
    locations.compute();
    this.phiOwners = filled(this.phiOwners, fn.blockCount, -1);
    this.edges = withRoom(this.edges, fn.blockCount);
    this.atStarts = withRoom(this.atStarts, fn.blockCount);
    this.atEnds = withRoom(this.atEnds, fn.blockCount);
    for (let i = 0; i < locations.split.length; i++) this.spills.set(locations.split.at(i), new Spill());
    for (let i = 0; i < fn.layout.length; i++) this.carryOutPhis(fn.layout.at(i));
    if (locations.split.length > 0) this.joinPieces();
    for (let position = 0; position < numbering.limit; position += 2)
      this.rename(numbering.instAt(position), position);
    this.placement.insertAll();
    for (let i = 0; i < locations.split.length; i++) this.dropConstant(locations.split.at(i));
  }

  private joinPieces(): void {
    this.spills.forEach((spill, bundle) => {
      if (this.locations.crossesEdges(bundle)) this.joinAcrossEdges(bundle);
      this.joinWithinBlocks(bundle, spill);
    });
    this.spills.forEach((spill, bundle) => spill.isReloaded && this.placeStores(bundle, spill));
    this.spills.clear();
  }

  /** Moves a bundle's value out of wherever it is. */
  private move(
    place: Place,
    target: Operand,
    bundle: Interval,
    source: Operand,
    type = this.state.typeOf(bundle),
    targetType = type,
  ): void {
    const literal = !isRegister(source) && this.state.literalOf(bundle) !== NO_OPERAND;
    if (!isRegister(source) && !literal) (this.spills.get(bundle) as Spill).isReloaded = true;
    if (literal || source !== target)
      this.placement.add(place, { target, source, literal, type, targetType });
  }

  private carryOutPhis(block: Block): void {
    const { fn, graph } = this.state;
    if (fn.opcode(fn.first(block)) !== Op.Phi) return;
    for (let i = 0; i < graph.predecessorCount(block); i++)
      this.edges[graph.predecessor(block, i)] = graph.edgeInto(block, i);
    for (let phi = fn.first(block); fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) {
      fn.remove(phi);
      const bundle = this.state.intervals.bundles[valueOf(fn.operand(phi, 0))];
      for (let i = 1; i < fn.operandCount(phi); i += 2) {
        this.receive(bundle, fn.operand(phi, i), this.edges[blockOf(fn.operand(phi, i + 1))]);
      }
    }
  }

  /** Gives a phi's bundle its input over one edge. */
  private receive(bundle: Interval, input: Operand, edge: Edge): void {
    const { state, locations } = this;
    const { graph, numbering, intervals } = state;
    if (isValue(input) && intervals.bundles[valueOf(input)] === bundle)
      return this.continueOver(bundle, edge);
    const target = locations.at(bundle, numbering.start(graph.target(edge)));
    if (!isValue(input)) {
      const type = state.typeOf(bundle);
      this.placement.add(onEdge(edge), { target, source: input, literal: true, type, targetType: type });
    } else {
      const from = intervals.bundles[valueOf(input)];
      // A float may come from the lowest lane of a vector, or go there.
      const type = isVector(state.typeOf(from)) ? state.typeOf(bundle) : state.typeOf(from);
      const targetType = bitsOf(state.typeOf(bundle)) < bitsOf(type) ? state.typeOf(bundle) : type;
      this.move(
        onEdge(edge),
        target,
        from,
        locations.at(from, numbering.end(graph.source(edge)) - 1),
        type,
        targetType,
      );
    }
    if (!isRegister(target)) return;
    const frequency = state.frequencies.ofEdge(edge);
    this.spills.get(bundle)?.atDefinitions.push({ place: afterMovesOn(edge), register: target, frequency });
  }

  private continueOver(bundle: Interval, edge: Edge): void {
    const { graph, numbering, frequencies } = this.state;
    const source = this.locations.at(bundle, numbering.end(graph.source(edge)) - 1);
    const target = this.locations.at(bundle, numbering.start(graph.target(edge)));
    if (source === target) return;
    if (isRegister(target)) this.move(onEdge(edge), target, bundle, source);
    else
      this.spills
        .get(bundle)
        ?.atExits.push({ place: onEdge(edge), register: source, frequency: frequencies.ofEdge(edge) });
  }

  private joinAcrossEdges(bundle: Interval): void {
    const { fn, graph, intervals } = this.state;
    let member = bundle;
    do {
      const definition = fn.definition(valueOperand(member as Value));
      if (fn.opcode(definition) === Op.Phi) this.phiOwners[fn.parent(definition)] = bundle;
      member = intervals.nextMembers[member];
    } while (member !== bundle);
    const { entered } = this;
    this.locations.atBlockEnds(bundle, entered, this.atStarts, this.atEnds);
    for (let i = 0; i < entered.length; i++) {
      const block = entered.at(i);
      if (this.phiOwners[block] === bundle) continue;
      for (let p = 0, count = graph.predecessorCount(block); p < count; p++) {
        const edge = graph.edgeInto(block, p);
        if (this.atEnds[graph.source(edge)] !== this.atStarts[block]) this.continueOver(bundle, edge);
      }
    }
  }

  private joinWithinBlocks(bundle: Interval, spill: Spill): void {
    const { state, uses, locations } = this;
    const { numbering } = state;
    state.uses.collect(bundle, uses);
    let next = 0;
    for (const { from, to, register } of locations.staysOf(bundle)) {
      const here = registerOperand(register);
      while (next < uses.length && useFrom(uses.at(next)) < from) next++;
      const defined = next < uses.length && useFrom(uses.at(next)) === from && (uses.at(next) & READS) === 0;
      const loaded = !defined && from !== numbering.start(numbering.blockAt(from));
      const source = loaded ? locations.at(bundle, from - 1) : here;
      this.move(before(from), here, bundle, source);

      const servesOne = to === from + 1 && !isRegister(source) && !isRegister(locations.at(bundle, to));
      if (servesOne) this.folder.offer(numbering.instAt(from), here);

      let slotIsCurrent = !isRegister(source) && numbering.blockAt(from) === numbering.blockAt(to - 1);
      for (; next < uses.length && useTo(uses.at(next)) <= to; next++) {
        if ((uses.at(next) & WRITES) === 0) continue;
        slotIsCurrent = false;
        this.noteStore(spill.atDefinitions, bundle, useTo(uses.at(next)), here);
      }
      if (
        slotIsCurrent ||
        to === numbering.end(numbering.blockAt(to - 1)) ||
        isRegister(locations.at(bundle, to))
      )
        continue;
      this.noteStore(spill.atExits, bundle, to, here);
    }
  }

  /** Adds a store of what `register` holds just before `position`, if the bundle lives on. */
  private noteStore(stores: Store[], bundle: Interval, position: number, register: Operand): void {
    const { intervals } = this.state;
    if (intervals.to(bundle, intervals.rangeAfter(bundle, position - 1)) === position) return;
    stores.push({ place: before(position), register, frequency: this.state.frequencyAt(position - 1) });
  }

  private placeStores(bundle: Interval, { atDefinitions, atExits }: Spill): void {
    const { optimiseForSize } = this.state.context.subtarget;
    const cost = (stores: readonly Store[]): number =>
      optimiseForSize ? stores.length : stores.reduce((sum, { frequency }) => sum + frequency, 0);
    const target = this.locations.home(bundle);
    const type = this.state.typeOf(bundle);
    for (const { place, register } of cost(atDefinitions) <= 1.05 * cost(atExits) ? atDefinitions : atExits) {
      this.placement.add(place, { target, source: register, literal: false, type, targetType: type });
    }
  }

  private rename(inst: Inst, position: number): void {
    if (inst === NO_INST) return;
    const { fn, intervals } = this.state;
    const resultCount = fn.resultCount(inst);
    for (let i = 0, count = fn.operandCount(inst); i < count; i++) {
      const operand = fn.operand(inst, i);
      if (!isValue(operand)) continue;
      fn.setOperand(
        inst,
        i,
        this.locations.at(intervals.bundles[valueOf(operand)], i < resultCount ? position + 1 : position),
      );
    }
  }

  /** The definition of a constant that is loaded afresh for its uses has no register. */
  private dropConstant(bundle: Interval): void {
    const { fn } = this.state;
    if (this.state.literalOf(bundle) !== NO_OPERAND) fn.remove(fn.definition(valueOperand(bundle as Value)));
  }
}
