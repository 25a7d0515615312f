/** What a user's own pass may import, as `isaforge/pass`. */
export { Analysis } from "./analysis/flow.ts";
export { conditionalBranch, firstTerminator } from "./analysis/graph.ts";
export type { Context } from "./context.ts";
export { Flag } from "./mir/flags.ts";
export type { MachineFunction } from "./mir/function.ts";
export type { Pass } from "./pass.ts";
export { TargetCursor } from "./mir/target-cursor.ts";
export { Queries } from "./mir/queries.ts";
