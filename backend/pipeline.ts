/** The passes, in the order in which each function goes through them. */
import { allocate } from "./allocate/allocate.ts";

import { legalize } from "./legalize/legalize.ts";
import type { Pass } from "./pass.ts";
import { expand } from "./passes/expand.ts";
import { combine } from "./passes/combine.ts";
import { reduceStrength } from "./passes/reduce-strength.ts";
import { freeExit } from "./passes/free-exit.ts";
import { frame } from "./passes/frame.ts";
import { placeBlocks } from "./passes/place-blocks.ts";
import { relax } from "./passes/relax.ts";
import { foldBranches } from "./passes/fold-branches.ts";
import { schedule } from "./passes/schedule.ts";
import { sink } from "./passes/sink.ts";
import { constrain } from "./select/constrain.ts";
import { select } from "./select/select.ts";

export const PIPELINE: readonly Pass[] = [
  reduceStrength,
  legalize,
  combine,
  sink,
  select,
  schedule,
  constrain,
  freeExit,
  allocate,
  frame,
  foldBranches,
  placeBlocks,
  expand,
  relax,
];
