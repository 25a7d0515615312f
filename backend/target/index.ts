/** The backend's interface to targets: all that a generated module may import, as `isaforge/target`. */
export type { MachineInstruction } from "../object/streamer.ts";
export type { FeatureTable, FeatureTest } from "./features.ts";
export * from "./fold.ts";
export * from "./machine-code.ts";
export * from "./operations.ts";
export type { ItineraryInfo, Timing } from "./timing.ts";
export * from "./trees.ts";
export * from "./types.ts";
export * from "./banks.ts";
export * from "./compiler.ts";
export * from "./legalization.ts";
export * from "./vectors.ts";
export * from "../mir/operand.ts";
export * from "./simulation.ts";
export type { Platform } from "./platform.ts";
export type { Idioms, StepInfo } from "./idioms.ts";
