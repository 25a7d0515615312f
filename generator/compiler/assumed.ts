/** Meanings as compiled code meets them: with each register that the ABIs make an assumption about at that value. */
import {
  constant,
  type Effect,
  type Expression,
  expressionsOf,
  mapExpressions,
  nodesOf,
} from "../language/tree.ts";
import type { Model, Register } from "../model/model.ts";
import { same, simplify } from "./simplify.ts";

/** What all the ABIs agree that control registers hold. */
export function assumptionsOf({ abis }: Model): [Register, bigint][] {
  return [...(abis[0]?.assumes ?? [])].filter(([register, value]) =>
    abis.every(({ assumes }) => assumes.get(register) === value),
  );
}

/** The constant that a leaf is known to be, or else the leaf. */
function assumedValue(leaf: Expression, model: Model): Expression {
  if (leaf.kind !== "register") return leaf;
  const value = assumptionsOf(model).find(([{ name }]) => name === leaf.name)?.[1];
  return value === undefined ? leaf : constant(leaf.type, value, leaf.span);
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
