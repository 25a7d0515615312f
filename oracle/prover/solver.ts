/** Z3, which is large, and so is loaded only when the first problem is put to it. */
import { setTimeout } from "node:timers/promises";
import type { init, Z3_context } from "z3-solver";
import type { Problem } from "./smt.ts";

/** The values of the problem's terms, if it has a solution. */
export type Answer = "impossible" | "unknown" | readonly bigint[];

type Library = Awaited<ReturnType<typeof init>>;

export class Solver {
  private loading: Promise<readonly [Library, Z3_context]> | undefined = undefined;

  async solve({ text, terms }: Problem, milliseconds: number): Promise<Answer> {
    const [{ Z3: api }, context] = await (this.loading ??= load());
    const solver = api.mk_solver(context);
    api.solver_inc_ref(context, solver);
    try {
      const params = api.mk_params(context);
      api.params_inc_ref(context, params);
      api.params_set_uint(context, params, api.mk_string_symbol(context, "timeout"), milliseconds);
      api.solver_set_params(context, solver, params);
      api.params_dec_ref(context, params);
      const answers = terms.map(
        ([term, bits], index) =>
          `(declare-const answer${index} (_ BitVec ${bits})) (assert (= answer${index} ${term}))`,
      );
      // Text goes only to calls that are synchronous: the bindings free it before the others have read it.
      api.solver_from_string(context, solver, [text, ...answers].join("\n"));
      const error = api.get_error_code(context);
      if (error !== 0) throw new Error(`the solver says ${api.get_error_msg(context, error)}`);
      const verdict: number = await api.solver_check(context, solver);
      if (verdict <= 0) return verdict < 0 ? "impossible" : "unknown";
      const model = api.model_to_string(context, api.solver_get_model(context, solver));
      const values = new Map(
        [...model.matchAll(/^answer(\d+) -> #(\w+)/gm)].map(([, index, value]) => [
          Number(index),
          BigInt(`0${value}`),
        ]),
      );
      return terms.map((_, index) => values.get(index) ?? 0n);
    } finally {
      api.solver_dec_ref(context, solver);
    }
  }

  /** Its threads would keep the process alive. */
  async close(): Promise<void> {
    const threads = (await this.loading)?.[0].em.PThread;
    // One that is stopped just as it finishes makes the bindings print a complaint.
    for (let left = 100; left > 0 && threads?.runningWorkers.length > 0; left--) await setTimeout(2);
    threads?.terminateAllThreads();
    this.loading = undefined;
  }
}

async function load(): Promise<readonly [Library, Z3_context]> {
  const library = await (await import("z3-solver")).init();
  return [library, library.Z3.mk_context_rc(library.Z3.mk_config())];
}
