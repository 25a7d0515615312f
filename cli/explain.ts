/** `isaforge explain` */
import { extname } from "node:path";
import type { Command } from "commander";
import { compile, type CompileOptions } from "../backend/compile.ts";
import { fail, nearestMatch, type Diagnostics, type SourceFile } from "../backend/diagnostics.ts";
import { readInput, writeOutput } from "../backend/files.ts";
import { select } from "../backend/select/select.ts";
import { checkOverrides, resolveFeatures } from "../backend/target/features.ts";
import { Op } from "../backend/target/operations.ts";
import { formatAttempt, watched, type Attempt } from "../generator/explain/attempts.ts";
import { manualOf } from "../generator/explain/manual.ts";
import { Explainer, NO_RULE } from "../generator/explain/topics.ts";
import { loadModel } from "../generator/model/load.ts";
import { showOperation } from "../generator/compiler/rules.ts";
import { reporting, requireTarget, withFeatures, type TargetOptions } from "./options.ts";
import { machineCodeOf, targetNamed } from "./targets.ts";
import { Toolchain } from "./toolchain.ts";
import { diagramOf, legendOf } from "../backend/analysis/diagram.ts";
import type { Inst } from "../backend/mir/operand.ts";
import { Printer } from "../backend/mir/print.ts";
import { relax } from "../backend/passes/relax.ts";

export interface ExplainOptions extends TargetOptions {
  /** A C or IR file, in which to follow the selection of the instruction that the topic names. */
  readonly in?: string;
  /** The one function of that file to report on. */
  readonly function?: string;
}

/** After selection, these belong to the stack frame and not to the program. */
const FRAME_OPERATIONS = [Op.Add, Op.Load, Op.Store];

export function register(program: Command): void {
  withFeatures(program.command("explain"))
    .description("say what a spec comes to, or write its manual")
    .argument(
      "<topic>",
      "banks, gaps, manual, pipeline, an instruction, or an operation such as mul or sdiv.i64",
    )
    .option(
      "--in <file>",
      "say where in a C or IR file the instruction is selected, and why not elsewhere; or draw its pipeline",
    )
    .option("--function <name>", "look at this function of the file alone")
    .option("-o, --output <file>", "by default manual.html for the manual, and else standard output")
    .action((topic: string, options: ExplainOptions & { output?: string }) =>
      reporting(async (diagnostics) => {
        const output = options.output ?? (topic === "manual" ? "manual.html" : "-");
        writeOutput(output, await explain(topic, options, diagnostics), {
          inputs: options.in ? [options.in] : [],
        });
        if (output !== "-" && options.output === undefined) console.log(`Wrote ${output}.`);
      }),
    );
}

/** Text, or for the topic `manual`, HTML. */
export async function explain(
  topic: string,
  options: ExplainOptions,
  diagnostics: Diagnostics,
): Promise<string> {
  if (options.function !== undefined && options.in === undefined)
    fail(undefined, "--function needs a file", { fix: "give it with --in" });
  const spec = requireTarget(options);
  const model = loadModel(spec, diagnostics);
  if (topic === "manual") return manualOf(model);
  const target = await targetNamed(spec, diagnostics);
  const { features } = machineCodeOf(target);
  checkOverrides(features, options, diagnostics);
  if (topic === "pipeline") return drawPipeline(options, new Toolchain(target, options, diagnostics));
  const explainer = new Explainer(model, resolveFeatures(features, {}, options));
  const lines =
    options.in !== undefined
      ? await followSelection(
          topic,
          options.in,
          options,
          explainer,
          new Toolchain(target, options, diagnostics),
        )
      : topic === "banks" || topic === "gaps"
        ? explainer[topic]()
        : explainer.named(topic);
  return `${lines.join("\n")}\n`;
}

async function followSelection(
  name: string,
  path: string,
  options: ExplainOptions,
  explainer: Explainer,
  toolchain: Toolchain,
): Promise<string[]> {
  const instructions = explainer.instructionsNamed(name);
  const rules = instructions.flatMap((instruction) => explainer.rulesUsing(instruction));
  if (rules.length === 0) return [`${name}: ${NO_RULE}`];
  const { file, settings } = await sourceOf(path, options, toolchain);
  const only = options.function;

  const functions = new Map<string, Attempt[]>();
  let attempts: Attempt[] = [];
  let isLate = false;
  const afterPass = (pass: string, _print: unknown, symbol: string): void => {
    isLate = pass === select.name || (isLate && pass !== "read");
    if (pass === "read") functions.set(symbol, (attempts = []));
  };
  const compiler = watched(toolchain.compiler, instructions, rules, (attempt) => {
    if (!isLate || !FRAME_OPERATIONS.includes(attempt.rule.shape.op)) attempts.push(attempt);
  });
  compile(file, compiler, toolchain.code, { ...settings, afterPass });
  if (only !== undefined && !functions.has(only))
    fail(undefined, `${path} defines no function '${only}'`, nearestMatch(only, functions.keys()));

  const roots = new Set(rules.map(({ shape }) => showOperation(shape.op, shape.type, shape.source)));
  return [...functions].flatMap(([symbol, found]) => {
    if (only !== undefined && symbol !== only) return [];
    if (found.length === 0)
      return `in ${symbol}: no ${[...roots].join(" or ")} is left by the time of selection`;
    const reports = found.sort((a, b) => a.origin - b.origin).map((attempt) => formatAttempt(attempt, file));
    return [`in ${symbol}:`, ...new Set(reports)];
  });
}

async function sourceOf(
  path: string,
  { cpu, features }: ExplainOptions,
  toolchain: Toolchain,
): Promise<{ file: SourceFile; settings: CompileOptions }> {
  const text = readInput(path);
  if (extname(path) !== ".c") return { file: { path, text }, settings: { cpu, features } };
  return {
    file: { path: `${path} (as IR)`, text: await toolchain.translate(path) },
    settings: toolchain.settings,
  };
}

async function drawPipeline(options: ExplainOptions, toolchain: Toolchain): Promise<string> {
  const path =
    options.in ?? fail(undefined, "a pipeline diagram needs code", { fix: "give a C or IR file with --in" });
  const { file, settings } = await sourceOf(path, options, toolchain);
  const names: string[] = [];
  const lines: string[] = [];
  const afterPass: CompileOptions["afterPass"] = (pass, _print, name, context) => {
    if (pass !== relax.name) return;
    names.push(name);
    if ((options.function ?? name) !== name) return;
    const { fn, subtarget } = context;
    const itinerary =
      subtarget.itinerary ??
      fail(undefined, "this CPU has no itinerary", { fix: "choose one that has with --cpu" });
    const printer = new Printer(context);
    printer.numberLabels();
    const show = (inst: Inst): string => printer.instruction(inst).replace(/ \[[^[]*\]$/, "");
    lines.push(...(lines.length === 0 ? legendOf(itinerary) : []), "", `in ${name}:`);
    for (let i = 0; i < fn.layout.length; i++)
      lines.push(...diagramOf(context, itinerary, fn.layout.at(i), show));
  };
  compile(file, toolchain.compiler, toolchain.code, { ...settings, afterPass });
  if (options.function !== undefined && lines.length === 0)
    fail(
      undefined,
      `${path} defines no function '${options.function}'`,
      nearestMatch(options.function, names),
    );
  return `${lines.join("\n")}\n`;
}
