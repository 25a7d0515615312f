/** How large an expression is with its `let`s and functions spelt out. A part that is used twice counts twice. */
import { fail } from "../../backend/diagnostics.ts";
import { childrenOf, type Expression } from "./tree.ts";

const MAX_DEPTH = 500;
/** A rule matches its expression as a tree, so none is made of a larger one. */
export const MAX_RULE_NODES = 500;

interface Extent {
  readonly nodes: number;
  readonly depth: number;
}

const extents = new WeakMap<Expression, Extent>();

function extentOf(node: Expression, above: number, root: Expression): Extent {
  let extent = extents.get(node);
  if (above + (extent?.depth ?? 0) > MAX_DEPTH)
    fail(root.span, `spelt out, this is nested more than ${MAX_DEPTH} deep`);
  if (extent !== undefined) return extent;
  const children = childrenOf(node).map((child) => extentOf(child, above + 1, root));
  extent = {
    nodes: children.reduce((sum, { nodes }) => sum + nodes, 1),
    depth: children.reduce((most, { depth }) => Math.max(most, depth + 1), 0),
  };
  extents.set(node, extent);
  return extent;
}

/** Gives `root` back, unless it is too deep to walk. */
export function bounded(root: Expression): Expression {
  extentOf(root, 0, root);
  return root;
}

export function suitsRule(root: Expression): boolean {
  return extentOf(root, 0, root).nodes <= MAX_RULE_NODES;
}
