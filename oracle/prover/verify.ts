/** Proves every rule of a target or, where the solver gives up, tests it. */
import { createHash } from "node:crypto";
import type { Diagnostic, Diagnostics } from "../../backend/diagnostics.ts";
import { isIntrinsic } from "../../backend/target/operations.ts";
import { isFloat } from "../../backend/target/types.ts";
import type { Claim } from "../../generator/claims/claim.ts";
import { expansionClaims } from "../../generator/claims/expansions.ts";
import { commonClaims } from "../../generator/claims/rewrites.ts";
import { claimOf } from "../../generator/claims/rules.ts";
import { tryClaim, tryInputs, type Inputs } from "../../generator/claims/trial.ts";
import { rulesOf, showRule } from "../../generator/compiler/rules.ts";
import type { Model } from "../../generator/model/model.ts";
import { equalByAlgebra } from "./algebra.ts";
import { problemOf } from "./smt.ts";
import { Solver } from "./solver.ts";
import { peepholeClaims } from "../../generator/claims/peepholes.ts";

/** `unchecked`: it emits an instruction that has no meaning, or no input was found that it applies to. */
export type Status = "proved" | "tested" | "wrong" | "unchecked";

export interface Result extends Pick<Claim, "origin" | "span" | "text" | "usesFloats"> {
  readonly status: Status;
}

/** What earlier runs found, by the hash of each problem. Wrong rules are not kept. */
export type Verdicts = Map<string, "proved" | "tested">;

export interface VerifyOptions {
  /** How long the solver may take over one rule. */
  readonly milliseconds: number;
  /** Read, and added to. */
  readonly verdicts: Verdicts;
  readonly onProgress?: (done: number, total: number) => void;
}

/** Inputs to try before the solver, since they give plainer counterexamples sooner; and in its place. */
const [FIRST_TRIALS, FALLBACK_TRIALS] = [32, 3000];

/** Each wrong rule is also an error in `diagnostics`. */
export async function verifyModel(
  model: Model,
  options: VerifyOptions,
  diagnostics: Diagnostics,
): Promise<Result[]> {
  const results: Result[] = [];
  const claims = rulesOf(model, diagnostics).flatMap((rule) => {
    // An intrinsic means whatever its pattern emits.
    if (isIntrinsic(rule.shape.op)) return [];
    const claim = claimOf(rule, model);
    if (typeof claim !== "string") return claim;
    diagnostics.warning(rule.span, `this rule cannot be checked, because ${claim}`);
    results.push({
      origin: rule.origin,
      span: rule.span,
      text: showRule(rule),
      usesFloats: false,
      status: "unchecked",
    });
    return [];
  });
  diagnostics.throwIfFailed();
  return [
    ...results,
    ...(await verifyClaims(
      [...claims, ...expansionClaims(model), ...peepholeClaims(model), ...commonClaims(model.word)],
      model,
      options,
      diagnostics,
    )),
  ];
}

export async function verifyClaims(
  claims: readonly Claim[],
  model: Model,
  options: VerifyOptions,
  diagnostics: Diagnostics,
): Promise<Result[]> {
  const { verdicts, milliseconds, onProgress } = options;
  const solver = new Solver();
  const results: Result[] = [];
  try {
    for (const claim of claims) {
      const hash = createHash("sha256").update(problemOf(claim, model).text);
      // A rule that was only tested deserves another try with more time.
      const keys = [hash.copy(), hash.update(`${milliseconds}`)].map((each) =>
        each.digest("base64url").slice(0, 22),
      );
      const verdict =
        verdicts.get(keys[0]) ?? verdicts.get(keys[1]) ?? (await judge(claim, model, solver, milliseconds));
      if (typeof verdict === "object")
        diagnostics.error(verdict.span, verdict.message, { notes: verdict.notes });
      else if (verdict === "unchecked")
        diagnostics.warning(
          claim.span,
          "this rule cannot be checked, because no inputs were found that it applies to",
        );
      else verdicts.set(keys[verdict === "proved" ? 0 : 1], verdict);
      const { origin, span, text, usesFloats } = claim;
      results.push({
        origin,
        span,
        text,
        usesFloats,
        status: typeof verdict === "object" ? "wrong" : verdict,
      });
      onProgress?.(results.length, claims.length);
    }
  } finally {
    await solver.close();
  }
  return results;
}

async function judge(
  claim: Claim,
  model: Model,
  solver: Solver,
  milliseconds: number,
): Promise<Exclude<Status, "wrong"> | Diagnostic> {
  const early = tryClaim(claim, model, FIRST_TRIALS).mistake;
  if (early !== undefined) return early;
  const checks = claim.checks.filter(
    ({ found, expected }) => isFloat(found.type) || !expected.some((each) => equalByAlgebra(found, each)),
  );
  if (checks.length === 0 && claim.unfinished === undefined) return "proved";
  const problem = problemOf({ ...claim, checks }, model);
  const answer = await solver.solve(problem, milliseconds);
  if (answer === "impossible") return "proved";
  // A solution that does not fail when it is tried is one where a loop goes on, or a NaN's payload matters.
  const verdict = answer === "unknown" ? answer : tryInputs(claim, model, inputsFrom(claim, answer));
  if (typeof verdict === "object") return verdict;
  const { count, mistake } = tryClaim(claim, model, FALLBACK_TRIALS);
  return mistake ?? (count > 0 ? "tested" : "unchecked");
}

function inputsFrom({ unknowns }: Claim, answer: readonly bigint[]): Inputs {
  const memory = new Map<bigint, bigint>();
  for (let at = unknowns.length; at < answer.length; at += 2) memory.set(answer[at], answer[at + 1]);
  return { values: new Map(unknowns.map(({ variable }, index) => [variable.name, answer[index]])), memory };
}
