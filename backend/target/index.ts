/** The backend's interface to targets: all that a generated module may import, as `isaforge/target`. */
export * from "./fold.ts";
export * from "./operations.ts";
export * from "./types.ts";
