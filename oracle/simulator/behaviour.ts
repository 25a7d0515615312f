/** What an instruction does: its generated meaning as trees, and the facts about it that the simulator needs. */
import type { Span } from "../../backend/diagnostics.ts";
import { Op } from "../../backend/target/operations.ts";
import type { Meaning, MeaningBuilder, MeaningOperand } from "../../backend/target/simulation.ts";
import { isFloat } from "../../backend/target/types.ts";
import { withoutVectors } from "../../generator/language/lanes.ts";
import { expressionsOf, nodesOf, type Effect, type Expression } from "../../generator/language/tree.ts";
import type { NamedRegister, Variable } from "../../generator/language/tree.ts";

const span: Span = { file: { path: "", text: "" }, start: 0, end: 0 };

const TREES: MeaningBuilder<Expression, Effect> = {
  constant: (type, value) => ({ kind: "constant", type, span, value }),
  operand: (type, name) => ({ kind: "variable", type, span, name }),
  register: (type, name) => ({ kind: "register", type, span, name }),
  counter: (type, kind) => ({ kind, type, span }),
  load: (type, address) => ({ kind: "load", type, span, address }),
  slice: (type, value, low) => ({ kind: "slice", type, span, value, low }),
  apply: (type, op, inputs, rounding) => ({ kind: "apply", type, span, op, inputs, rounding }),
  write: (target, value, guard) => ({ kind: "write", span, guard, target: target as RegisterNode, value }),
  store: (address, value, guard) => ({ kind: "store", span, guard, address, value }),
  jump: (target, guard) => ({ kind: "jump", span, guard, target }),
  event: (event, guard) => ({ kind: "event", span, guard, event }),
};

export type RegisterNode = Variable | NamedRegister;

/** Whether the node is a float operation that can raise exceptions. */
export function raises(node: Expression): boolean {
  if (node.kind !== "apply") return false;
  const { op } = node;
  if (op === Op.Select || op === Op.Bitcast || (op >= Op.CopySign && op <= Op.FAbs)) return false;
  return isFloat(node.type) || isFloat(node.inputs[0].type);
}

export class Behaviour {
  readonly operands: readonly MeaningOperand[];
  readonly effects: readonly Effect[];
  readonly nodes: readonly Expression[];
  /** The nodes that read registers, and those that effects write. */
  readonly reads: readonly RegisterNode[];
  readonly writes: readonly RegisterNode[];
  readonly raises: boolean;
  readonly hasEvent: boolean;
  /** Whether its fast code has checks that can fail, a computed jump's aside. */
  readonly mayDecline: boolean;
  private readonly positions: ReadonlyMap<string, number>;

  /** `transfers`: whether it reads a float's bits as they are, boxed or not. */
  constructor(
    readonly id: number,
    meaning: Meaning,
    readonly transfers: boolean,
  ) {
    this.operands = meaning.operands;
    this.positions = new Map(this.operands.map(({ name }, position) => [name, position]));
    this.effects = withoutVectors(meaning.effects(TREES)).filter(
      (effect) => effect.kind !== "event" || effect.event !== "fence",
    );
    this.nodes = nodesOf(...this.effects.flatMap(expressionsOf));
    this.reads = this.nodes.filter(
      (node): node is RegisterNode =>
        node.kind === "register" || (node.kind === "variable" && this.operandOf(node).kind === "register"),
    );
    this.writes = this.effects.flatMap((effect) => (effect.kind === "write" ? [effect.target] : []));
    this.raises = this.nodes.some(raises);
    this.hasEvent = this.effects.some(({ kind }) => kind === "event");
    this.mayDecline =
      this.nodes.some(({ kind, type }) => kind === "load" || isFloat(type)) ||
      this.effects.some(({ kind }) => kind === "store" || kind === "event");
  }

  positionOf({ name }: Variable): number {
    return this.positions.get(name) ?? -1;
  }

  operandOf(node: Variable): MeaningOperand {
    return this.operands[this.positionOf(node)];
  }
}
