/** What `import … from "isaforge"` gives. Each command is a thin call into one of these functions. */
export { Diagnostics, formatDiagnostic, positionOf, UserError } from "../backend/diagnostics.ts";
export type { Diagnostic, Span } from "../backend/diagnostics.ts";
export type { CompileOptions, Level } from "../backend/compile.ts";
export type { Pass } from "../backend/pass.ts";
export { loadModel } from "../generator/model/load.ts";
export type { Instruction, Model, Register } from "../generator/model/model.ts";
export type { Machine, Retired } from "../oracle/simulator/machine.ts";
export type { Stop } from "../oracle/simulator/stop.ts";
export type { Streams } from "../oracle/simulator/system/streams.ts";

export { assembleFile, type AssembleOptions } from "./as.ts";
export { cc, type CcOptions } from "./cc.ts";
export { compileFile } from "./compile.ts";
export { disassembleFile, type DisassembleOptions } from "./dis.ts";
export { explain, type ExplainOptions } from "./explain.ts";
export { gen } from "./gen.ts";
export { init, type InitOptions } from "./init.ts";
export { linkFiles, type LinkFilesOptions } from "./link.ts";
export type { TargetOptions } from "./options.ts";
export { passesAt } from "./passes.ts";
export { loadProgram, type LoadOptions } from "./run.ts";
export { testSpec, type SpecTests } from "./test.ts";
export { generatePrograms, type ProgramOptions } from "./testgen.ts";
export { verifyTarget, type ProofOptions } from "./verify.ts";
