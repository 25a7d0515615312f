/** Compiles a module of LLVM IR, one function at a time, into an ELF object or assembly text. */
import { InlineAssembler } from "./assembler/assemble.ts";
import { Context, Frame } from "./context.ts";
import { fail, nearestMatch, UserError, type SourceFile, type Span } from "./diagnostics.ts";
import { CodeEmitter } from "./emit/code.ts";
import { ModuleData } from "./emit/data.ts";
import type { FunctionAttributes, FunctionDefinition, Module } from "./ir/module.ts";
import { readModule } from "./ir/reader.ts";
import { printFunction } from "./mir/print.ts";
import { ObjectStreamer } from "./object/object-streamer.ts";
import { type Streamer } from "./object/streamer.ts";
import { TextStreamer } from "./object/text-streamer.ts";
import { runsAt, type Level } from "./pass.ts";
import { PIPELINE } from "./pipeline.ts";
import { Subtarget } from "./subtarget.ts";
import type { AbiInfo, CompilerTarget } from "./target/compiler.ts";
import { passes, resolveCpu, resolveFeatures, type FeatureRequest } from "./target/features.ts";
import type { MachineCode } from "./target/machine-code.ts";

export type { Level };

/** `cpu` and `features` override the input's own. */
export interface CompileOptions extends FeatureRequest {
  readonly level?: Level;
  /** Whether to write assembly text in place of an object. */
  readonly assembly?: boolean;
  /** By default the one that the input names, or else the last that its features allow. */
  readonly abi?: string;
  /** Whether passes check their own work. */
  readonly verify?: boolean;
  /** Called after each pass, and with "read" before the first. `print` gives the function as it then is. */
  readonly afterPass?: (pass: string, print: () => string) => void;
}

export function compile(
  file: SourceFile,
  target: CompilerTarget,
  code: MachineCode,
  options: CompileOptions = {},
): Uint8Array {
  const module = readModule(file, { bigEndian: target.bigEndian, pointerBits: target.word });
  const subtargets = new Subtargets(module, target, code, options);
  const { abi, has } = subtargets.ofModule;
  const streamer: Streamer = new (options.assembly ? TextStreamer : ObjectStreamer)(code, module.symbols, {
    abi: abi.name,
    features: has,
  });
  let assembler: InlineAssembler | undefined;
  const assemble = (text: string, span: Span): void =>
    (assembler ??= new InlineAssembler(streamer)).assemble(text, span);
  if (module.assembly.length > 0)
    assemble(module.assembly.map(({ text }) => text).join("\n"), module.assembly[0].span);
  const context = new Context(module, new ModuleData(module, target, streamer), subtargets.ofModule);
  context.verify = options.verify ?? false;
  const steps = PIPELINE.map((pass) => ({ pass, run: pass.create(context, {}) }));
  const emitter = new CodeEmitter(context, streamer, assemble);
  const print = (): string => printFunction(context);

  for (const definition of module.functions) {
    const { attributes, global } = definition;
    context.subtarget = subtargets.of(definition);
    context.optimise = options.level !== "0" && !attributes.unoptimised;
    context.frame = new Frame();
    context.frame.usesFramePointer = attributes.keepFramePointer;
    context.frame.naked = attributes.naked;
    context.flow.invalidate();
    definition.read(context.fn);
    options.afterPass?.("read", print);
    for (const { pass, run } of steps) {
      if (!runsAt(pass, !context.optimise ? "0" : context.subtarget.optimiseForSize ? "s" : "2")) continue;
      try {
        run();
      } catch (error) {
        if (error instanceof UserError) throw error;
        throw new Error(
          `internal error in pass '${pass.name}' on @${module.symbols.info(global.symbol).name}`,
          { cause: error },
        );
      }
      options.afterPass?.(pass.name, print);
    }
    emitter.emit(global);
  }
  context.data.emitRest();
  assembler?.finish();
  return streamer.finish();
}

/** Resolves each distinct set of function attributes once. */
class Subtargets {
  /** That of the first function, which stands for the module. */
  readonly ofModule: Subtarget;
  private readonly abi: AbiInfo;
  private readonly byAttributes = new Map<FunctionAttributes, Subtarget>();
  private readonly byFeatures = new Map<string, Subtarget>();

  constructor(
    module: Module,
    private readonly target: CompilerTarget,
    private readonly code: MachineCode,
    private readonly options: CompileOptions,
  ) {
    const [first] = module.functions;
    const has = this.featuresOf(first);
    const stated = code.features.standIn ? undefined : module.flags.get("target-abi");
    const name = options.abi ?? (stated === undefined ? undefined : String(stated));
    const names = target.abis.map((abi) => abi.name);
    this.abi =
      target.abis.findLast((abi) => (name === undefined ? passes(abi.when, has) : abi.name === name)) ??
      fail(
        undefined,
        name === undefined ? "no ABI of the target suits these features" : `the target has no ABI '${name}'`,
        {
          fix: nearestMatch(name ?? "", names).fix ?? `its spec has ${names.join(", ")}`,
        },
      );
    // A module without code says nothing of its features, so it has those that its ABI needs.
    if (first === undefined) for (const feature of this.abi.when.requires) has[feature] = 1;
    this.ofModule = first === undefined ? new Subtarget(target, has, this.abi) : this.of(first);
  }

  of(definition: FunctionDefinition): Subtarget {
    let subtarget = this.byAttributes.get(definition.attributes);
    if (subtarget === undefined) {
      const has = this.featuresOf(definition);
      if (!passes(this.abi.when, has)) {
        const needed = this.abi.when.requires
          .map((feature) => `+${this.code.features.names[feature]}`)
          .join();
        fail(
          definition.global.span,
          `the ABI '${this.abi.name}' does not suit the features of this function`,
          {
            fix: needed
              ? `give --features ${needed}, or choose another with --abi`
              : "choose another with --abi",
          },
        );
      }
      const cpu = resolveCpu(this.code.features, definition.attributes, this.options) ?? "";
      const itinerary = this.target.itineraries.find(({ cpus }) => cpus.includes(cpu));
      subtarget =
        this.byFeatures.get(cpu + has.join()) ?? new Subtarget(this.target, has, this.abi, itinerary);
      this.byFeatures.set(cpu + has.join(), subtarget);
      this.byAttributes.set(definition.attributes, subtarget);
    }
    return subtarget;
  }

  private featuresOf(definition: FunctionDefinition | undefined): Uint8Array {
    const has = resolveFeatures(
      this.code.features,
      definition?.attributes ?? {},
      this.options,
      definition?.global.span,
    );
    has[this.target.sizeFeature] = Number(
      this.options.level === "s" || (definition?.attributes.optimiseForSize ?? false),
    );
    return has;
  }
}
