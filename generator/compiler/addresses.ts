/**
 * Composite operands that are sums of a base, an offset and perhaps a scaled index. A rule takes such an operand
 * as any word, and the backend's `AddressMatcher` spreads that word over the parts.
 */
import { Op } from "../../backend/target/operations.ts";
import { type Effect, type Expression, mapExpressions, nodesOf, transform } from "../language/tree.ts";
import { memoised } from "../memo.ts";
import { isFixed } from "../model/operands.ts";
import type {
  Composite,
  ImmediateOperand,
  Instruction,
  Operand,
  Register,
  RegisterOperand,
} from "../model/model.ts";
import { isApply } from "./simplify.ts";

export interface AddressParts {
  readonly base: RegisterOperand;
  readonly offset: ImmediateOperand;
  readonly index: RegisterOperand | undefined;
  /** How far the index is shifted. */
  readonly scale: ImmediateOperand | undefined;
  /** The registers that stand for no base and for no index, and the base under which the offset is relative. */
  readonly noBase: Register | undefined;
  readonly noIndex: Register | undefined;
  readonly relativeBase: Register | undefined;
}

/** Undefined for a composite of any other kind, whose parts rules see as plain operands. */
export const addressPartsOf = memoised(analyse);

export function isAddressPart({ partOf }: Operand): boolean {
  return partOf !== undefined && addressPartsOf(partOf.composite) !== undefined;
}

function analyse({ value, parts, forms }: Composite): AddressParts | undefined {
  const termsOf = (node: Expression): Expression[] =>
    isApply(node, Op.Add) ? node.inputs.flatMap(termsOf) : [node];
  const partIn = (node?: Expression): Composite["parts"][number] | undefined =>
    parts.find(({ name }) => node?.kind === "variable" && node.name === name);
  const terms = termsOf(value);
  const [shifted, scale] = terms.find((term) => isApply(term, Op.Shl))?.inputs.map(partIn) ?? [];
  const plain = terms.flatMap((term) => partIn(term) ?? []);
  const [base, index = shifted] = plain.filter((part) => part.kind === "register");
  const offset = plain.find((part) => part.kind === "immediate");
  const found = new Set([base, offset, index, scale].filter((part) => part !== undefined));
  if (!base || !offset || index?.kind === "immediate" || scale?.kind === "register") return undefined;
  if (found.size !== parts.length || terms.length !== (index ? 3 : 2)) return undefined;
  const relative = forms
    .filter(({ operands }) => operands.some((part) => part.kind === "immediate" && part.immediate.relative))
    .map(({ operands }) => operands[parts.indexOf(base)])
    .find(isFixed);
  const relativeBase = relative?.kind === "register" ? relative.class.registers[0] : undefined;
  const [noBase, noIndex] = [base, index].map((part) =>
    part?.class.registers.find((register) => register.constant === 0n && register !== relativeBase),
  );
  return index && !noIndex ? undefined : { base, offset, index, scale, noBase, noIndex, relativeBase };
}

/** An instruction's meaning, with each address among its operands as one variable of that operand's name. */
export function withWholeAddresses({ operands, effects = [] }: Instruction): readonly Effect[] {
  const wholes = new Map(
    operands.flatMap(({ name, partOf }) =>
      partOf && addressPartsOf(partOf.composite) ? [[name, partOf]] : [],
    ),
  );
  if (wholes.size === 0) return effects;
  const change = (node: Expression): Expression => {
    if (![...wholes.values()].some(({ composite }) => composite.value.span === node.span)) return node;
    const [whole] = nodesOf(node).flatMap(
      (leaf) => (leaf.kind === "variable" && wholes.get(leaf.name)) || [],
    );
    return { kind: "variable", name: whole.name, type: node.type, span: node.span };
  };
  return effects.map((effect) => mapExpressions(effect, (root) => transform(root, change)));
}
