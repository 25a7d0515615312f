/** What a pass is. Only the driver orders, times, prints and verifies passes. */
import type { Analysis } from "./analysis/flow.ts";
import type { Context } from "./context.ts";

/** The optimisation levels, the least first. */
export const LEVELS = ["0", "s", "2"] as const;
export type Level = (typeof LEVELS)[number];

export interface PassOption {
  readonly description: string;
  readonly default: number;
}

export interface Pass {
  readonly name: string;
  readonly description: string;
  /** The least level at which it runs. One that runs at 0 cannot be left out, unless it is `dispensable`. */
  readonly level: Level;
  readonly dispensable?: boolean;
  readonly options?: Readonly<Record<string, PassOption>>;
  /** The last of the analyses that it may ask for, and the last that stays true unless it calls `invalidate`. */
  readonly needs?: Analysis;
  readonly keeps?: Analysis;
  /** The passes that it must follow and precede. */
  readonly after?: readonly string[];
  readonly before?: readonly string[];
  /** Whether nothing may follow it. */
  readonly last?: boolean;
  /** For a plug-in, its code, by which caches tell when it has changed. */
  readonly source?: string;
  /** Makes the function that runs the pass on the context's current function. `options` has a value for each. */
  create(context: Context, options: Readonly<Record<string, number>>): () => void;
}

export function runsAt(pass: Pass, level: Level): boolean {
  return LEVELS.indexOf(pass.level) <= LEVELS.indexOf(level);
}
