/** How an instruction finds the decision tree that was generated for its operation and type. */
import type { Inst } from "../mir/operand.ts";
import type { Matcher } from "./compiler.ts";
import type { Op } from "./operations.ts";
import type { Type } from "./types.ts";

/** False if no rule matches. */
export type Tree = (matcher: Matcher, inst: Inst) => boolean;

/** A table and not a `switch`, which V8 would optimise again for each case that it first meets. */
export function byRoot(trees: readonly (readonly [Op, Type, Tree])[]): Tree {
  const keyOf = (op: Op, type: Type): number => (op << 16) | type;
  const table = new Map(trees.map((entry) => [keyOf(entry[0], entry[1]), entry[2]]));
  return (matcher, inst) => {
    const tree = table.get(keyOf(matcher.opcode(inst), matcher.type(inst)));
    return tree !== undefined && tree(matcher, inst);
  };
}
