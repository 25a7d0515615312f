/** Tests the operations that become calls to the runtime, by running them in the simulator. */
import { Diagnostics, fail, UserError, type Diagnostic } from "../../backend/diagnostics.ts";
import type { ElfFile } from "../../backend/object/elf-reader.ts";
import { keyOf } from "../../backend/runtime/cache.ts";
import { isComparison, Op } from "../../backend/target/operations.ts";
import {
  bitsOf,
  bytesOf,
  I1,
  I16,
  isFloat,
  NO_TYPE,
  typeName,
  type Type,
} from "../../backend/target/types.ts";
import { Formulas } from "../../generator/claims/claim.ts";
import { configurationOf } from "../../generator/compiler/conditions.ts";
import { Planner } from "../../generator/compiler/plan.ts";
import { rulesOf, showOperation } from "../../generator/compiler/rules.ts";
import type { Task } from "../../generator/compiler/ways.ts";
import type { Expression } from "../../generator/language/tree.ts";
import type { Model } from "../../generator/model/model.ts";
import { Evaluation } from "../../generator/semantics/evaluation.ts";
import { Sampler } from "../../generator/semantics/samples.ts";
import { FloatUnit, isNan } from "../../generator/semantics/softfloat.ts";
import type { Machine } from "../simulator/machine.ts";
import type { Result, Verdicts } from "./verify.ts";

export interface CallResult extends Omit<Result, "origin"> {
  readonly origin: "call";
}

/** A target's compiler, runtime and simulator. */
export interface Runner {
  /** Changes whenever a program could run differently. */
  readonly key: string;
  /** The functions that the runtime has. */
  readonly names: ReadonlySet<string>;
  /** Compiles and links LLVM IR, and makes ready to run it. */
  load(ir: string): { readonly elf: ElfFile; readonly machine: Machine };
}

export interface Call extends Task {
  readonly name: string;
}

interface Trial {
  readonly inputs: readonly bigint[];
  readonly expected: bigint;
}

const TRIALS = 64;
const MAX_STEPS = 200_000_000;

/** Each operation in LLVM IR: an instruction, or an intrinsic. */
// prettier-ignore
const SPELLINGS: Partial<Record<Op, string>> = {
  [Op.Mul]: "mul", [Op.UDiv]: "udiv", [Op.SDiv]: "sdiv", [Op.URem]: "urem", [Op.SRem]: "srem", [Op.LShr]: "lshr", [Op.AShr]: "ashr",
  [Op.FAdd]: "fadd", [Op.FSub]: "fsub", [Op.FMul]: "fmul", [Op.FDiv]: "fdiv",
  [Op.FEq]: "fcmp oeq", [Op.FLt]: "fcmp olt", [Op.FLe]: "fcmp ole", [Op.FUnordered]: "fcmp uno",
  [Op.FConvert]: "fpext", [Op.FToSigned]: "fptosi", [Op.FToUnsigned]: "fptoui",
  [Op.SignedToF]: "sitofp", [Op.UnsignedToF]: "uitofp",
  [Op.FSqrt]: "@llvm.sqrt", [Op.Fma]: "@llvm.fma", [Op.FMin]: "@llvm.minnum", [Op.FMax]: "@llvm.maxnum",
};
const FLOAT_NAMES: Record<number, string> = { 32: "float", 64: "double", 80: "x86_fp80", 128: "fp128" };

/** What becomes a call under the default features. A spec without an ABI has no compiler, and so no calls. */
export function callsOf(model: Model): Call[] {
  if (model.abis.length === 0) return [];
  const { features, cpu } = model.defaults;
  const configuration = configurationOf(
    [...features, ...(cpu?.features ?? []), ...model.ownFeatures],
    model.features,
  );
  const planner = new Planner(model, rulesOf(model, new Diagnostics()));
  return planner.all().flatMap(({ task }) => {
    const routine = planner.choose(task, configuration)?.method.routine;
    return routine === undefined ? [] : { ...task, name: routine.name };
  });
}

/** Wrong calls are errors in `diagnostics`. Where `open` or its runner refuses, each reason gets one warning. */
export async function verifyCalls(
  calls: readonly Call[],
  model: Model,
  open: () => Promise<Runner>,
  verdicts: Verdicts,
  diagnostics: Diagnostics,
): Promise<CallResult[]> {
  const unchecked = new Map<string, string[]>();
  const results: CallResult[] = [];
  let opened: Promise<Runner> | undefined;
  for (const call of calls) {
    const text = `${showOperation(call.op, call.type, call.source)} -> ${call.name}`;
    let status: Result["status"] = "tested";
    try {
      const runner = await (opened ??= open());
      if (!runner.names.has(call.name)) fail(undefined, "the runtime has no such function");
      const key = keyOf(runner.key, text);
      const notes = verdicts.has(key) ? undefined : mistakeIn(call, model, runner);
      if (notes === undefined) verdicts.set(key, "tested");
      else {
        diagnostics.error(undefined, `this runtime call is wrong: ${text}`, { notes });
        status = "wrong";
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const [{ message }] = error.diagnostics;
      unchecked.set(message, [...(unchecked.get(message) ?? []), call.name]);
      status = "unchecked";
    }
    const usesFloats = isFloat(call.type) || isFloat(call.source);
    results.push({ origin: "call", span: model.span, text, usesFloats, status });
  }
  for (const [reason, names] of unchecked) {
    const which = names.length === calls.length ? "runtime calls" : `calls to ${names.join(", ")}`;
    diagnostics.warning(undefined, `${which} cannot be checked: ${reason}`);
  }
  return results;
}

function signatureOf({ op, type, source }: Task): { input: Type; count: number; result: Type } {
  return {
    input: source === NO_TYPE ? type : source,
    count: source !== NO_TYPE || op === Op.FSqrt ? 1 : op === Op.Fma ? 3 : 2,
    result: isComparison(op) ? I1 : type,
  };
}

/** Inputs for which the result is defined, each with that result. */
function trialsOf(call: Call, model: Model): Trial[] {
  const { input, count, result } = signatureOf(call);
  const formulas = new Formulas(model.span);
  const sampler = new Sampler(call.name);
  const evaluation = new Evaluation(() => 0n, new FloatUnit(model.execution.floats));
  const trials = new Map<string, Trial>();
  while (trials.size < TRIALS) {
    const inputs = Array.from({ length: count }, () => sampler.value(input));
    const nodes = inputs.map((value): Expression => formulas.number(input, value));
    if (evaluation.of(formulas.isDefined(call.op, call.type, nodes)) === 0n) continue;
    // Of two zeros, C's fmin and fmax may give either.
    const areZeros = inputs.every((value) => BigInt.asUintN(bitsOf(input) - 1, value) === 0n);
    if ((call.op === Op.FMin || call.op === Op.FMax) && areZeros) continue;
    trials.set(inputs.join(), { inputs, expected: evaluation.of(formulas.op(call.op, result, ...nodes)) });
  }
  return [...trials.values()];
}

/** A program that fills `results`, and counts them in `done`. */
function programOf(call: Call, trials: readonly Trial[]): string {
  const { input, count, result } = signatureOf(call);
  const [from, to] = [input, result].map((type) =>
    isFloat(type) ? FLOAT_NAMES[bitsOf(type)] : typeName(type),
  );
  const [bits, stored] = [input, result].map((type) => `i${8 * bytesOf(type)}`);
  const names = ["a", "b", "c"].slice(0, count);
  const spelling = call.op === Op.FConvert && result < input ? "fptrunc" : SPELLINGS[call.op];
  if (spelling === undefined) throw new Error(`${Op[call.op]} has no spelling in LLVM IR`);
  const intrinsic = spelling[0] === "@" && `${to} ${spelling}.${typeName(result)}`;
  const operation = intrinsic
    ? `call ${intrinsic}(${names.map((name) => `${from} %${name}`).join(", ")})`
    : `${spelling} ${from} ${count === 1 ? `%a to ${to}` : "%a, %b"}`;
  return [
    ...names.map((name, index) => {
      const values = trials.map(({ inputs }) => `${bits} ${BigInt.asIntN(bitsOf(input), inputs[index])}`);
      return `@inputs.${name} = constant [${trials.length} x ${bits}] [${values.join(", ")}]`;
    }),
    `@results = global [${trials.length} x ${stored}] zeroinitializer`,
    "@done = global i16 0",
    intrinsic ? `declare ${intrinsic}(${names.map(() => from).join(", ")})` : "",
    "define i32 @main() {",
    "entry:",
    "  br label %loop",
    "loop:",
    "  %index = phi i16 [0, %entry], [%next, %loop]",
    ...names.flatMap((name) => [
      `  %${name}.at = getelementptr ${bits}, ptr @inputs.${name}, i16 %index`,
      `  %${name} = load ${from}, ptr %${name}.at`,
    ]),
    `  %result = ${operation}`,
    `  %bits = ${result === I1 ? "zext" : "bitcast"} ${to} %result to ${stored}`,
    `  %at = getelementptr ${stored}, ptr @results, i16 %index`,
    `  store ${stored} %bits, ptr %at`,
    "  %next = add i16 %index, 1",
    "  store volatile i16 %next, ptr @done",
    `  %more = icmp ne i16 %next, ${trials.length}`,
    "  br i1 %more, label %loop, label %end",
    "end:",
    "  ret i32 0",
    "}",
    "",
  ].join("\n");
}

/** The first inputs that the call gets wrong, with both results. */
function mistakeIn(call: Call, model: Model, runner: Runner): Diagnostic["notes"] {
  const { input, result } = signatureOf(call);
  const trials = trialsOf(call, model);
  const { elf, machine } = runner.load(programOf(call, trials));
  const stop = machine.run(MAX_STEPS);
  const addresses = Object.fromEntries(elf.symbols().map(({ name, value }) => [name, value]));
  const read = (name: string, type: Type, index: number): bigint => {
    // Where an address names a word, C's bytes lie in every other word.
    const unit = model.addressUnit;
    const byteAt = (offset: number): number =>
      machine.readMemory(addresses[name] + (offset - (offset % unit)) * unit + (offset % unit), 1)[0];
    const bytes = Buffer.from(
      Array.from({ length: bytesOf(type) }, (_, at) => byteAt(index * bytesOf(type) + at)),
    );
    return BigInt(`0x${(model.bigEndian ? bytes : bytes.reverse()).toString("hex")}`);
  };
  const show = (type: Type, value: bigint): string => `${typeName(type)} 0x${value.toString(16)}`;
  const done = read("done", I16, 0);
  for (const [index, { inputs, expected }] of trials.entries()) {
    const found = read("results", result, index);
    const areNans = isFloat(result) && isNan(result, found) && isNan(result, expected);
    if (index < done && (found === expected || areNans)) continue;
    const outcome =
      index < done
        ? show(result, found)
        : `never given (${stop.reason === "fault" ? stop.message : "the call does not return"})`;
    return [
      { text: `with ${inputs.map((value) => show(input, value)).join(", ")}` },
      { text: `the result is ${outcome}, but must be ${show(result, expected)}` },
    ];
  }
  return undefined;
}
