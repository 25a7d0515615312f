/** Chooses the passes that one run asks for, and takes each function through them. */
import { Analysis } from "./analysis/flow.ts";
import type { Context } from "./context.ts";
import { fail, UserError, type Span } from "./diagnostics.ts";
import { runsAt, type Pass } from "./pass.ts";
import { Registry, type Step } from "./pipeline.ts";
import type { PipelineEdit } from "./target/pipeline.ts";

/** Stands for the IR reader where a pass is asked for. */
export const READ = "read";

export interface PassOptions {
  /** Further passes to register. The spec, or `runPasses`, says whether they run. */
  readonly plugIns?: readonly Pass[];
  readonly disable?: readonly string[];
  /** Each as in `schedule.share=8`. */
  readonly passOptions?: readonly string[];
  /** By default, machine IR goes on from where it says that it stopped. */
  readonly startAfter?: string;
  /** With any of these three, the output is machine IR. */
  readonly stopAfter?: string;
  readonly stopBefore?: string;
  /** Runs these alone, at any level. */
  readonly runPasses?: readonly string[];
  /** Called after each pass, and with "read" before the first. `print` gives the function as it then is. */
  readonly afterPass?: (pass: string, print: () => string, functionName: string, context: Context) => void;
  /** Takes the milliseconds that each pass has run for, and those of "read" and "emit". */
  readonly times?: Map<string, number>;
}

export interface Route {
  readonly steps: readonly Step[];
  /** If it ends early, the last pass of the pipeline that the output has been through. */
  readonly stopsAfter: string | undefined;
  /** Whether the input has been through `expand`. */
  readonly expanded: boolean;
}

/** `reached` is the last pass that the input has been through, and where it says so. */
export function routeOf(
  edits: readonly PipelineEdit[],
  options: PassOptions,
  reached?: { readonly pass: string; readonly span: Span },
): Route {
  const { stopAfter, stopBefore, runPasses, startAfter = reached?.pass ?? READ } = options;
  const registry = new Registry(options.plugIns);
  if (startAfter === reached?.pass && startAfter !== READ) registry.step(startAfter, reached.span);
  const settings = (options.passOptions ?? []).map(settingOf);
  if ([stopAfter, stopBefore, runPasses].filter((each) => each !== undefined).length > 1)
    fail(undefined, "give only one of --stop-after, --stop-before and --run-pass");
  const whole = registry.pipeline([...edits, ...(runPasses ? [] : settings)]);
  const expanded = furthest(whole, [startAfter, "expand"]) === startAfter;
  if (runPasses !== undefined) {
    const steps = runPasses.map((name) => registry.step(name));
    for (const setting of settings) registry.configure(steps, setting);
    return { steps, expanded, stopsAfter: furthest(whole, [startAfter, ...runPasses]) };
  }
  const disabled = (options.disable ?? []).map((name) => registry.dispensable(name));
  const positionOf = (name: string): number => {
    const position = name === READ ? -1 : whole.findIndex(({ pass }) => pass === registry.step(name).pass);
    return position >= 0 || name === READ ? position : fail(undefined, `'${name}' is not in the pipeline`);
  };
  const start = positionOf(startAfter) + 1;
  const stop = stopAfter ?? stopBefore;
  const end = stop === undefined ? whole.length : positionOf(stop) + (stopAfter === undefined ? 0 : 1);
  if (end < start) fail(undefined, `the run would stop at '${stop}' before it starts, after '${startAfter}'`);
  return {
    expanded,
    steps: whole.slice(start, end).filter(({ pass }) => !disabled.includes(pass)),
    stopsAfter: stop === undefined ? undefined : (whole[end - 1]?.pass.name ?? READ),
  };
}

function furthest(pipeline: readonly Step[], names: readonly string[]): string {
  return pipeline.findLast(({ pass }) => names.includes(pass.name))?.pass.name ?? READ;
}

function settingOf(text: string): PipelineEdit {
  const [, name, key, value] =
    /^([^.]+)\.([\w-]+)=(\d{1,9})$/.exec(text) ??
    fail(undefined, `expected a setting such as schedule.share=8, found '${text}'`);
  return { action: "configure", name, plugIn: false, options: [[key, Number(value)]] };
}

export class Driver {
  private readonly runs: (() => void)[];
  private clock = 0;

  /** `handWritten` says that the input is machine IR, so that a failure need not be our bug. */
  constructor(
    private readonly context: Context,
    private readonly steps: readonly Step[],
    private readonly options: PassOptions,
    private readonly print: () => string,
    private readonly handWritten: boolean,
  ) {
    this.runs = steps.map((step) => step.pass.create(context, step.options));
    this.restartClock();
  }

  /** Takes the function that has just been read through every pass. */
  run(): void {
    const { context, steps, options } = this;
    const level = !context.optimise ? "0" : context.subtarget.optimiseForSize ? "s" : "2";
    this.finished(READ);
    for (let i = 0; i < steps.length; i++) {
      const { pass } = steps[i];
      if (options.runPasses === undefined && !runsAt(pass, level)) continue;
      if (context.verify) context.flow.allowed = pass.needs ?? Analysis.Nothing;
      try {
        this.runs[i]();
      } catch (error) {
        this.blame(pass.name, error);
      }
      context.flow.keep(pass.keeps ?? Analysis.Nothing);
      this.finished(pass.name);
    }
    context.flow.allowed = Analysis.Frequencies;
  }

  /** Books the time since the last step to `name`. */
  time(name: string): void {
    const { times } = this.options;
    times?.set(name, (times.get(name) ?? 0) + performance.now() - this.clock);
    this.restartClock();
  }

  blame(name: string, error: unknown): never {
    if (error instanceof UserError) throw error;
    const { module, fn } = this.context;
    const owner = `@${module.symbols.info(fn.symbol).name}`;
    if (!this.handWritten) throw new Error(`internal error in pass '${name}' on ${owner}`, { cause: error });
    this.context.unsupported(
      `'${name}' cannot take the machine IR of ${owner}: ${(error as Error).message}`,
      {
        fix: "check that the file says which pass it has been through",
      },
    );
  }

  private finished(name: string): void {
    this.time(name);
    const { module, fn } = this.context;
    this.options.afterPass?.(name, this.print, module.symbols.info(fn.symbol).name, this.context);
    this.restartClock();
  }

  private restartClock(): void {
    if (this.options.times !== undefined) this.clock = performance.now();
  }
}
