/**
 * A unit's basic blocks, arranged for structured control flow: a sequence in which every edge goes forward, except
 * those to the head of an enclosing loop. Loops are the strongly connected components, found again inside each
 * one with its head left out (Bourdoncle's weak topological order), so any graph can be arranged.
 */
import type { Unit } from "../code.ts";
import { NOWHERE, type Instruction } from "../instruction.ts";

export class Block {
  readonly instructions: Instruction[] = [];
  readonly successors: Block[] = [];
  predecessorCount = 0;
  /** Whether the translated function can start here. */
  isEntry = false;
  /** The innermost loop around it. */
  loop: Loop | undefined = undefined;

  constructor(readonly address: number) {}
}

export class Loop {
  /** The head, and then the rest in order. */
  items: readonly Item[] = [];
  /** The blocks other than the head at which control can come in. */
  readonly sideEntries = new Set<Block>();

  constructor(
    readonly head: Block,
    readonly blocks: readonly Block[],
    readonly outer: Loop | undefined,
  ) {}
}

export type Item = Block | Loop;

export interface Graph {
  readonly blocks: ReadonlyMap<number, Block>;
  readonly items: readonly Item[];
}

/** `leavesAfter` tells the instructions that are left to the interpreter, and so need an entry after them. */
export function graphOf(unit: Unit, leavesAfter: (instruction: Instruction) => boolean): Graph {
  const blocks = findBlocks(unit, leavesAfter);
  const all = [...blocks.values()];
  const items = arrange(all, undefined);
  for (const block of all) {
    // A loop is left now and then, so that it can go on in better code.
    block.isEntry ||= block.loop?.head === block;
    if (block.isEntry) noteEntry(undefined, block);
    for (const successor of block.successors) noteEntry(block, successor);
  }
  return { blocks, items };
}

/** The loops around `to` that are not around `from`, the outermost first. */
export function loopsEntered(from: Loop | undefined, to: Block): Loop[] {
  const entered: Loop[] = [];
  for (let loop = to.loop; loop !== undefined && !encloses(loop, from); loop = loop.outer)
    entered.unshift(loop);
  return entered;
}

export function encloses(outer: Loop, inner: Loop | undefined): boolean {
  let loop = inner;
  while (loop !== undefined && loop !== outer) loop = loop.outer;
  return loop === outer;
}

function noteEntry(from: Block | undefined, to: Block): void {
  for (const loop of loopsEntered(from?.loop, to)) if (loop.head !== to) loop.sideEntries.add(to);
}

function findBlocks(unit: Unit, leavesAfter: (instruction: Instruction) => boolean): Map<number, Block> {
  const { instructions } = unit;
  const entries = new Set(unit.entries);
  const starts = new Set<number>();
  const followers = new Set<number>();
  for (const instruction of instructions.values()) {
    const { next, target, calls } = instruction;
    if (leavesAfter(instruction) || (calls && unit.resumesAfterCalls)) entries.add(next);
    if (target !== NOWHERE || followers.has(next))
      for (const address of instruction.successors) starts.add(address);
    followers.add(next);
  }
  const blocks = new Map<number, Block>();
  for (const address of [...entries, ...starts]) {
    if (instructions.has(address) && !blocks.has(address)) blocks.set(address, new Block(address));
  }
  for (const block of blocks.values()) {
    block.isEntry = entries.has(block.address);
    let last = instructions.get(block.address) as Instruction;
    block.instructions.push(last);
    for (
      let following;
      last.target === NOWHERE && !blocks.has(last.next) && (following = instructions.get(last.next));
    ) {
      block.instructions.push((last = following));
    }
    for (const successor of last.successors.map((address) => blocks.get(address))) {
      if (successor === undefined) continue;
      block.successors.push(successor);
      successor.predecessorCount++;
    }
  }
  return blocks;
}

/** Orders `members` by the edges among them alone (Tarjan's algorithm). */
function arrange(members: readonly Block[], outer: Loop | undefined): Item[] {
  const [UNSEEN, DONE] = [0, Infinity];
  const numbers = new Map(members.map((block) => [block, UNSEEN]));
  const stack: Block[] = [];
  const components: Block[][] = [];
  const visit = (block: Block): number => {
    const number = stack.push(block);
    numbers.set(block, number);
    let least = number;
    for (const successor of block.successors) {
      const seen = numbers.get(successor) ?? DONE;
      least = Math.min(least, seen === UNSEEN ? visit(successor) : seen);
    }
    if (least < number) return least;
    components.push(stack.splice(number - 1));
    for (const member of components[components.length - 1]) numbers.set(member, DONE);
    return DONE;
  };
  for (const block of members) if (numbers.get(block) === UNSEEN) visit(block);

  return components.reverse().map((component) => {
    const [head, ...rest] = component;
    head.loop = outer;
    if (rest.length === 0 && !head.successors.includes(head)) return head;
    const loop = (head.loop = new Loop(head, component, outer));
    loop.items = [head, ...arrange(rest, loop)];
    return loop;
  });
}
