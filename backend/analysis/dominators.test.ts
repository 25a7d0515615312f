import fc from "fast-check";
import { expect, test } from "vitest";
import { Cursor } from "../mir/cursor.ts";
import { MachineFunction } from "../mir/function.ts";
import { blockOperand } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import { Flow } from "./flow.ts";

const BLOCKS = 12;
const graphs = fc.array(fc.array(fc.integer({ min: 1, max: BLOCKS - 1 }), { maxLength: 3 }), {
  minLength: BLOCKS,
  maxLength: BLOCKS,
});

function reachedWithout(successors, avoided) {
  const reached = new Set(avoided === 0 ? [] : [0]);
  for (const block of reached) for (const next of successors[block]) if (next !== avoided) reached.add(next);
  return reached;
}

test("a block dominates exactly those that cannot be reached without it", () => {
  const property = fc.property(graphs, (successors) => {
    const fn = new MachineFunction();
    const cursor = new Cursor(fn);
    for (const targets of successors) {
      cursor.moveToEnd(fn.newBlock());
      cursor.perform(Op.JumpIndirect, 0, ...targets.map(blockOperand));
    }
    const dominators = new Flow(fn).dominators();
    const all = [...reachedWithout(successors, -1)];
    for (const block of all) {
      const others = reachedWithout(successors, block);
      expect(all.filter((each) => dominators.dominates(block, each))).toEqual(
        all.filter((each) => !others.has(each)),
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
