/** The reference meaning of whole expressions: integers, floats and loads together. */
import { Op } from "../../backend/target/operations.ts";
import { bitsOf } from "../../backend/target/types.ts";
import { evaluateNode, type Environment } from "../language/evaluate.ts";
import { LANE_CHOICES } from "../language/lanes.ts";
import { childrenOf, type Expression } from "../language/tree.ts";
import { memoised } from "../memo.ts";
import type { FloatUnit } from "./softfloat.ts";

export const readsMemory = memoised(
  (node: Expression): boolean => node.kind === "load" || childrenOf(node).some((child) => readsMemory(child)),
);

/**
 * Evaluates each node once. As in hardware, both arms of a choice are computed and raise their float
 * exceptions; but an arm that reads memory, or is a masked lane of a vector, is computed only if it is chosen.
 */
export class Evaluation {
  private readonly values = new Map<Expression, bigint>();

  /** `environment` is asked for leaves and loads. */
  constructor(
    private readonly environment: Environment,
    private readonly floats: FloatUnit,
  ) {}

  of(node: Expression): bigint {
    let value = this.values.get(node);
    if (value === undefined) this.values.set(node, (value = this.compute(node)));
    return value;
  }

  private compute(node: Expression): bigint {
    if (node.kind === "apply" && node.op === Op.Select) {
      const [condition, ...arms] = node.inputs;
      const [chosen, other] = this.of(condition) === 0n ? arms.reverse() : arms;
      if (!readsMemory(other) && !LANE_CHOICES.has(node)) this.of(other);
      return this.of(chosen);
    }
    const inputs = childrenOf(node).map((child) => this.of(child));
    return (
      evaluateNode(node, inputs) ??
      (node.kind === "apply"
        ? this.floats.apply(node, inputs)
        : BigInt.asUintN(bitsOf(node.type), this.environment(node, inputs)))
    );
  }
}
