/** Compiles a module of LLVM IR or machine IR, one function at a time, into an ELF object, assembly or machine IR. */
import { InlineAssembler } from "./assembler/assemble.ts";
import { Context, Frame } from "./context.ts";
import { fail, nearestMatch, type SourceFile, type Span } from "./diagnostics.ts";
import { Driver, READ, routeOf, type PassOptions } from "./driver.ts";
import { CodeEmitter } from "./emit/code.ts";
import { ModuleData } from "./emit/data.ts";
import type { FunctionAttributes, FunctionDefinition, Global, Module } from "./ir/module.ts";
import { readModule } from "./ir/reader.ts";
import { DominanceCheck } from "./mir/dominance.ts";
import { Parser } from "./mir/parse.ts";
import { Printer } from "./mir/print.ts";
import { divider, divisionOf } from "./mir/spelling.ts";
import { ObjectStreamer } from "./object/object-streamer.ts";
import { type Streamer } from "./object/streamer.ts";
import { TextStreamer } from "./object/text-streamer.ts";
import type { Level } from "./pass.ts";
import { Subtarget } from "./subtarget.ts";
import type { AbiInfo, CompilerTarget } from "./target/compiler.ts";
import { passes, resolveCpu, resolveFeatures, type FeatureRequest } from "./target/features.ts";
import type { MachineCode } from "./target/machine-code.ts";
import { FrameEmitter } from "./emit/frames.ts";

export type { Level };

/** `cpu` and `features` override the input's own. */
export interface CompileOptions extends FeatureRequest, PassOptions {
  readonly level?: Level;
  /** Whether to write assembly text in place of an object. */
  readonly assembly?: boolean;
  /** By default the one that the input names, or else the last that its features allow. */
  readonly abi?: string;
  /** Whether functions get call-frame information. By default those do that the IR marks `uwtable`. */
  readonly unwindTables?: boolean;
  /** Whether passes check their own work. */
  readonly verify?: boolean;
}

export function compile(
  file: SourceFile,
  target: CompilerTarget,
  code: MachineCode,
  options: CompileOptions = {},
): Uint8Array {
  const division = divisionOf(file);
  if (division === undefined && (options.startAfter ?? READ) !== READ) {
    fail(undefined, `${file.path} holds no machine IR to start from`, {
      fix: "write some with --stop-after",
    });
  }
  const route = routeOf(
    target.passes,
    options,
    division && { pass: division.reached, span: { file, ...division } },
  );
  const source = division ? { path: file.path, text: file.text.slice(0, division.start) } : file;
  const module = { ...readModule(source, { bigEndian: target.bigEndian, pointerBits: target.word }), file };
  const subtargets = new Subtargets(module, target, code, options);
  const { abi, has } = subtargets.ofModule;
  const streamer: Streamer = new (options.assembly ? TextStreamer : ObjectStreamer)(code, module.symbols, {
    abi: abi.name,
    features: has,
    input: file,
  });
  const context = new Context(module, new ModuleData(module, target, streamer), subtargets.ofModule);
  context.verify = options.verify ?? false;
  const printer = new Printer(context);
  const parser = division && new Parser(context, file, division, route.expanded);
  const output =
    route.stopsAfter === undefined
      ? codeOutput(context, streamer, code)
      : machineIrOutput(context, printer, source, route.stopsAfter);
  const driver = new Driver(context, route.steps, options, () => printer.print(), parser !== undefined);
  const dominance = route.expanded ? undefined : new DominanceCheck(context);

  for (const definition of module.functions) {
    const { attributes, global } = definition;
    context.subtarget = subtargets.of(definition);
    context.subtarget.forgetAssembly();
    context.optimise = options.level !== "0" && !attributes.unoptimised;
    context.frame = new Frame();
    context.frame.usesFramePointer = attributes.keepFramePointer;
    context.frame.naked = attributes.naked;
    context.frame.described = code.frames !== undefined && (options.unwindTables ?? attributes.unwindTable);
    context.frame.probed = attributes.probesStack;
    context.jumpTables = !attributes.avoidsJumpTables;
    context.flow.invalidate();
    if (parser) parser.read(definition, () => printer.start());
    else {
      definition.read(context.fn, context.subtarget);
      printer.start();
    }
    dominance?.run();
    driver.run();
    try {
      output.add(global);
    } catch (error) {
      driver.blame("emit", error);
    }
    driver.time("emit");
  }
  const bytes = output.finish();
  driver.time("emit");
  return bytes;
}

/** Takes each function as the last pass leaves it. */
interface Output {
  add(global: Global): void;
  finish(): Uint8Array;
}

function codeOutput(context: Context, streamer: Streamer, code: MachineCode): Output {
  const { assembly } = context.module;
  let assembler: InlineAssembler | undefined;
  const assemble = (text: string, span: Span): void =>
    (assembler ??= new InlineAssembler(streamer)).assemble(text, span);
  if (assembly.length > 0) assemble(assembly.map(({ text }) => text).join("\n"), assembly[0].span);
  const emitter = new CodeEmitter(
    context,
    streamer,
    new FrameEmitter(context, streamer, code.frames),
    assemble,
  );
  return {
    add: (global) => emitter.emit(global),
    finish() {
      context.data.emitRest();
      assembler?.finish();
      return streamer.finish();
    },
  };
}

function machineIrOutput(context: Context, printer: Printer, source: SourceFile, reached: string): Output {
  const ir = Buffer.from(source.text);
  const parts = [`${ir.length === 0 || ir.at(-1) === 10 ? "" : "\n"}${divider(reached)}\n`];
  return {
    add() {
      parts.push(printer.print());
      context.data.dropTables();
    },
    finish: () => Buffer.concat([ir, Buffer.from(parts.join("\n"), "latin1")]),
  };
}

/** Resolves each distinct set of function attributes once. */
class Subtargets {
  /** That of the first function, which stands for the module. */
  readonly ofModule: Subtarget;
  private readonly abi: AbiInfo;
  private readonly byAttributes = new Map<FunctionAttributes, Subtarget>();
  private readonly resolved = new Map<string, Uint8Array>();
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
        options.abi === undefined ? first?.global.span : undefined,
        name === undefined ? "no ABI of the target suits these features" : `the target has no ABI '${name}'`,
        {
          fix: nearestMatch(name ?? "", names).fix ?? `its spec has ${names.join(", ")}`,
        },
      );
    const alignment = module.flags.get("override-stack-alignment") ?? this.abi.stackAlignment;
    if (alignment !== this.abi.stackAlignment)
      fail(first?.global.span, `the stack can only be aligned to ${this.abi.stackAlignment} bytes`, {
        fix: "compile without -mstack-alignment",
      });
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
    const asked: FeatureRequest = definition?.attributes ?? {};
    // Many groups of attributes give the same long list.
    const key = `${asked.cpu} ${asked.features}`;
    const resolved =
      this.resolved.get(key) ??
      resolveFeatures(this.code.features, asked, this.options, definition?.global.span);
    this.resolved.set(key, resolved);
    const has = resolved.slice();
    has[this.target.sizeFeature] = Number(
      this.options.level === "s" || (definition?.attributes.optimiseForSize ?? false),
    );
    return has;
  }
}
