/**
 * Register allocation. Assumes constrained SSA form laid out in reverse postorder. Guarantees that no value
 * and no phi is left: moves, spills and reloads are generic `Copy`, `Store`, `Load` and `Constant`
 * instructions on registers and slots.
 */
import { Analysis } from "../analysis/flow.ts";
import { verifyBanks } from "../banks/verify.ts";
import type { Pass } from "../pass.ts";
import { Assigner } from "./assign.ts";
import { Budget } from "./budget.ts";
import { AllocationChecker } from "./checker.ts";
import { Coalescer } from "./coalesce.ts";
import { ReloadFolder } from "./fold.ts";
import { Liveness } from "./liveness.ts";
import { Resolver } from "./resolve.ts";
import { Allocation } from "./state.ts";

export const allocate: Pass = {
  name: "allocate",
  description: "give every value a register, splitting, spilling and rematerialising where there are too few",
  level: "0",
  needs: Analysis.Frequencies,
  keeps: Analysis.Frequencies,
  after: ["constrain"],
  options: {
    effort: {
      description: "the steps for each instruction, past which long-lived values are left in memory",
      default: 400,
    },
  },
  create(context, { effort }) {
    const state = new Allocation(context, new Budget(effort));
    const liveness = new Liveness(state);
    const coalescer = new Coalescer(state);
    const assigner = new Assigner(state, liveness);
    const folder = new ReloadFolder(context);
    const resolver = new Resolver(state, folder);
    return () => {
      const checker = context.verify ? new AllocationChecker(context) : undefined;
      if (context.verify) verifyBanks(context);
      const { blockCount } = context.fn;
      state.reset();
      liveness.compute();
      coalescer.run();
      assigner.run();
      resolver.run();
      if (context.fn.blockCount !== blockCount) context.flow.invalidate();
      checker?.check();
      folder.run();
      if (context.verify) verifyBanks(context);
    };
  },
};
