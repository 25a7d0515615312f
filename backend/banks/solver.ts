/**
 * Chooses one mapping for each instruction, so that they and the copies between them cost little. It is a local
 * search: a set of instructions moves to a bank, their neighbours adapt, and all is undone unless the total fell.
 */

/** One way to carry out an instruction: a bank for each of its `values`. */
export interface Choice {
  readonly cost: number;
  readonly banks: readonly number[];
}

export interface Node<C extends Choice = Choice> {
  readonly frequency: number;
  /** By operand, for those that take part. A result comes first. */
  readonly values: readonly (Held | undefined)[];
  /** By operand, how often it is read. */
  readonly reads: readonly number[];
  readonly choices: readonly C[];
  chosen: C;
}

/** For a loop: by bank, how many more values can stay in registers all through it. */
export type Room = number[];

/** A value, with where it is made and where it is wanted. */
export class Held {
  /** Undefined if its bank is settled. */
  maker: Node | undefined = undefined;
  readonly users: Node[] = [];
  /** By bank: how many operands want it there, and how often those run. */
  readonly wanted: number[] = [];
  readonly demand: number[] = [];
  /** The banks that it stays in from where it is made. In any other, each use has a copy of its own. */
  kept: number[] = [];

  /** `loop` is the busiest one that it must live through, if any, and `spillCost` what it costs to have no register there. */
  constructor(
    public bank: number,
    readonly frequency: number,
    readonly copyCost: (from: number, to: number) => number,
    readonly loop: Room | undefined,
    readonly spillCost: number,
  ) {}
}

const MAX_ROUNDS = 4;
const NEGLIGIBLE = 1e-6;

export class Solver {
  private total = 0;
  private readonly copying = new Map<Held, number>();
  private readonly trail: [Node, Choice][] = [];

  constructor(private readonly nodes: readonly Node[]) {
    const values = new Set(nodes.flatMap((node) => node.values.filter((value) => value !== undefined)));
    for (const node of nodes) this.count(node, 1);
    for (const value of values) this.settle(value);
  }

  /** Each instruction in turn takes its best choice, given those of the others. */
  sweep(): void {
    for (const node of this.nodes) this.improve(node);
    this.trail.length = 0;
  }

  /** `groups` are instructions that may pay to move together, where none would alone. */
  search(groups: readonly (readonly Node[])[]): void {
    const moves = [
      ...groups,
      ...this.nodes.filter(({ choices }) => choices.length > 1).map((node) => [node]),
    ];
    for (let round = 0, before = Infinity; round < MAX_ROUNDS && this.total < before - NEGLIGIBLE; round++) {
      before = this.total;
      for (const group of moves) {
        const banks = new Set(group.flatMap(({ choices }) => choices.map((choice) => choice.banks[0])));
        for (const bank of banks) this.tryMoving(group, bank);
      }
    }
  }

  private tryMoving(group: readonly Node[], bank: number): void {
    const before = this.total;
    const isThere = ({ banks }: Choice): boolean => banks[0] === bank;
    const moving = group.filter(({ chosen, choices }) => !isThere(chosen) && choices.some(isThere));
    for (const node of moving) this.choose(node, node.choices.find(isThere) as Choice);
    for (const node of moving) this.improve(node, isThere);
    const members = new Set(moving);
    const neighbours = moving.flatMap((node) =>
      node.values.flatMap((value) => (value?.maker === node ? value.users : (value?.maker ?? []))),
    );
    for (const node of new Set(neighbours)) if (!members.has(node)) this.improve(node);
    const changes = this.trail.splice(0).reverse();
    if (this.total < before - NEGLIGIBLE) return;
    for (const [node, earlier] of changes) this.choose(node, earlier);
    this.trail.length = 0;
  }

  private improve(node: Node, allowed: (choice: Choice) => boolean = () => true): void {
    let [best, least] = [node.chosen, this.total];
    for (const choice of node.choices) {
      if (choice === best || !allowed(choice)) continue;
      this.choose(node, choice);
      if (this.total < least - NEGLIGIBLE) [best, least] = [choice, this.total];
    }
    this.choose(node, best);
  }

  private choose(node: Node, choice: Choice): void {
    if (choice === node.chosen) return;
    const values = new Set(node.values.filter((value) => value !== undefined));
    this.trail.push([node, node.chosen]);
    for (const value of values) this.release(value);
    this.count(node, -1);
    node.chosen = choice;
    this.count(node, 1);
    for (const value of values) this.settle(value);
  }

  private count(node: Node, sign: number): void {
    const { cost, banks } = node.chosen;
    this.total += sign * cost * node.frequency;
    for (const [index, value] of node.values.entries()) {
      const bank = banks[index];
      if (value === undefined || bank < 0) continue;
      if (index === 0 && value.maker === node) value.bank = bank;
      else {
        value.wanted[bank] = (value.wanted[bank] ?? 0) + sign;
        value.demand[bank] = (value.demand[bank] ?? 0) + sign * node.reads[index];
      }
    }
  }

  /** Decides where the copies of a value go, and adds their cost and that of its registers. */
  private settle(value: Held): void {
    let cost = 0;
    let copiedLater = false;
    value.kept = [];
    value.wanted.forEach((count, bank) => {
      if (count === 0 || bank === value.bank) return;
      const each = value.copyCost(value.bank, bank);
      const once = each * value.frequency + (value.loop && value.loop[bank] <= 0 ? value.spillCost : 0);
      if (once <= each * value.demand[bank] + NEGLIGIBLE) value.kept.push(bank);
      else copiedLater = true;
      cost += each * (value.kept.includes(bank) ? value.frequency : value.demand[bank]);
    });
    if (copiedLater || value.wanted[value.bank] > 0) value.kept.push(value.bank);
    this.copying.set(value, cost);
    this.total += cost;
    for (const bank of value.kept) if (value.loop && value.loop[bank]-- <= 0) this.total += value.spillCost;
  }

  private release(value: Held): void {
    this.total -= this.copying.get(value) ?? 0;
    for (const bank of value.kept) if (value.loop && ++value.loop[bank] <= 0) this.total -= value.spillCost;
  }
}
