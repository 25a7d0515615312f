/** How a spec, or the command line, changes the pipeline of passes. */
import type { Span } from "../diagnostics.ts";

export const POINTS = [
  "before-selection",
  "before-allocation",
  "after-allocation",
  "before-emission",
] as const;
export type Point = (typeof POINTS)[number];

export type PipelineEdit = {
  readonly name: string;
  /** Whether the pass is the user's own, which only `--plugin` can supply. */
  readonly plugIn: boolean;
  readonly options: readonly (readonly [name: string, value: number])[];
  readonly span?: Span;
} & (
  | { readonly action: "add"; readonly at: Point }
  | { readonly action: "replace"; readonly old: string }
  | { readonly action: "remove" | "configure" }
);
