/** The claims that the common rewrites are right, at each type that a target may use them at. */
import { HUGE, ODD } from "../../backend/target/legalization.ts";
import { Op } from "../../backend/target/operations.ts";
import { integerType, isFloat, NO_TYPE, typeName, type Type } from "../../backend/target/types.ts";
import { commonRewrites, type Rewrite } from "../compiler/rewrites.ts";
import { tasksFor } from "../compiler/ways.ts";
import { nodesOf, transform, type Expression } from "../language/tree.ts";
import { Formulas, leavesNanOpen, type Check, type Claim } from "./claim.ts";
import { meaningsOfMulAdd } from "./rules.ts";

/** Stands for the widths past 128 bits, which all split alike. */
const WIDEST = integerType(256);

export function commonClaims(word: Type): Claim[] {
  const tasks = tasksFor(word);
  return commonRewrites().flatMap((rewrite) =>
    tasks
      .filter(({ op, type }) => op === rewrite.op && rewrite.appliesTo(type, word))
      .map(({ type, source }) => {
        const sources =
          source === ODD ? Array.from({ length: word - 1 }, (_, index) => integerType(index + 1)) : [source];
        return claimOfRewrite(rewrite, type === HUGE ? WIDEST : type, sources);
      }),
  );
}

export function claimOfRewrite(rewrite: Rewrite, type: Type, sources: readonly Type[]): Claim {
  const formulas = new Formulas(rewrite.span);
  const bound = (root: Expression): Expression =>
    transform(root, (node) =>
      node.kind === "variable" ? formulas.unknown(node.name, node.type) : formulas.fold(node),
    );
  const checks = sources.flatMap((source): Check[] => {
    const { match, into } = rewrite.at(type, source);
    const inputs = match.inputs.map(bound);
    const found = bound(into);
    formulas.assume(formulas.isDefined(match.op, match.type, inputs));
    const expected =
      match.op === Op.FMulAdd ? meaningsOfMulAdd(formulas, type, inputs) : [{ ...match, inputs }];
    const defined = nodesOf(found).map((node) => {
      const isConstantShift =
        node.kind === "apply" &&
        node.op >= Op.Shl &&
        node.op <= Op.AShr &&
        node.inputs[1].kind === "constant";
      return node.kind !== "apply" || isConstantShift
        ? formulas.yes
        : formulas.isDefined(node.op, node.type, node.inputs);
    });
    return [
      {
        what: source === NO_TYPE ? "the result" : `the result from ${typeName(source)}`,
        found,
        expected,
        anyNan: leavesNanOpen(match.op),
      },
      {
        what: "whether every operation in it has a defined result",
        found: formulas.all(...defined),
        expected: [formulas.yes],
      },
    ];
  });
  const from =
    sources.length > 1 ? " from any width" : sources[0] === NO_TYPE ? "" : ` from ${typeName(sources[0])}`;
  return {
    origin: "common",
    span: rewrite.span,
    text: `${rewrite.text}, at ${typeName(type)}${from}`,
    usesFloats: isFloat(type),
    unknowns: [...formulas.unknowns.values()],
    given: formulas.given,
    checks: checks.filter(({ found }) => found !== formulas.yes),
    unfinished: undefined,
  };
}
