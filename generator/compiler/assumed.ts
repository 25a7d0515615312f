/** Meanings as compiled code meets them: with each register that the ABIs make an assumption about at that value. */
import {
  constant,
  type Effect,
  type Expression,
  expressionsOf,
  mapExpressions,
  nodesOf,
} from "../language/tree.ts";
import type { Model } from "../model/model.ts";
import { same, simplify } from "./simplify.ts";

/** The constant that a leaf is known to be, or else the leaf. */
export function assumedValue(leaf: Expression, { abis, registers }: Model): Expression {
  if (leaf.kind !== "register") return leaf;
  const register = registers.find(({ name }) => name === leaf.name);
  const values = new Set(abis.map(({ assumes }) => (register ? assumes.get(register) : undefined)));
  const [value] = values;
  return values.size === 1 && value !== undefined ? constant(leaf.type, value, leaf.span) : leaf;
}

const assumed = new WeakMap<
  readonly Effect[],
  { readonly model: Model; readonly effects: readonly Effect[] }
>();

/** Leaves out the effects that then never happen, or that write what a register holds already. */
export function underAssumptions(effects: readonly Effect[], model: Model): readonly Effect[] {
  if (model.abis.every(({ assumes }) => assumes.size === 0)) return effects;
  if (assumed.get(effects)?.model !== model)
    assumed.set(effects, { model, effects: settled(effects, model) });
  return assumed.get(effects)?.effects ?? effects;
}

function settled(effects: readonly Effect[], model: Model): Effect[] {
  const known = (leaf: Expression): Expression => assumedValue(leaf, model);
  return effects.flatMap((original): Effect[] => {
    const isTouched = nodesOf(...expressionsOf(original)).some((node) => known(node) !== node);
    const effect = isTouched ? mapExpressions(original, (root) => simplify(root, known)) : original;
    if (
      effect.kind === "write" &&
      effect.value.kind === "constant" &&
      same(effect.value, known(effect.target))
    )
      return [];
    if (effect.guard?.kind !== "constant") return [effect];
    return effect.guard.value === 0n ? [] : [{ ...effect, guard: undefined }];
  });
}
