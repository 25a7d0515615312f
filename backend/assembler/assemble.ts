/** The assembler's entry points: a whole file into an object, and a piece of text into a compiler's streamer. */
import { fail, UserError, type Diagnostics, type Span } from "../diagnostics.ts";
import type { ObjectOptions } from "../object/conventions.ts";
import { ObjectStreamer } from "../object/object-streamer.ts";
import type { Streamer } from "../object/streamer.ts";
import { SymbolTable } from "../object/symbols.ts";
import { TextStreamer } from "../object/text-streamer.ts";
import type { MachineCode } from "../target/machine-code.ts";
import { Assembler, type AssemblerOptions } from "./assembler.ts";
import { defineVariables } from "./directives/symbols.ts";
import type { Values } from "./values.ts";

const MAX_PASSES = 20;

/** Assembles a file into an ELF object. Warnings go to `diagnostics`; errors are thrown. */
export function assemble(
  code: MachineCode,
  path: string,
  source: Uint8Array,
  options: ObjectOptions & AssemblerOptions,
  diagnostics: Diagnostics,
): Uint8Array {
  if (source[1] === 0 || source[0] >= 0xfe || source[0] === 0x7f)
    fail(undefined, `${path} is not UTF-8 text`);
  // Passes share their symbols, so that one can look up what another found.
  const symbols = new SymbolTable();
  let previous: Values | "first" = "first";
  for (let pass = 1; ; pass++) {
    const object = new ObjectStreamer(code, symbols, options);
    const assembler: Assembler = new Assembler(object, options, previous);
    assembler.scanner.open(path, source);
    assembler.run();
    defineVariables(assembler);
    object.relax();
    previous = assembler.values;
    const unsettled = previous.wrongAssumption();
    if (previous.guessed || (unsettled !== undefined && pass < MAX_PASSES)) continue;
    if (unsettled !== undefined)
      assembler.report({
        severity: "error",
        span: unsettled,
        message: "this value changes the code that it depends on, and never settles",
      });
    throwErrors(assembler);
    for (const { span, message } of assembler.diagnostics) diagnostics.warning(span, message);
    return object.finish();
  }
}

function throwErrors({ diagnostics }: Assembler): void {
  if (diagnostics.some(({ severity }) => severity === "error")) throw new UserError(diagnostics);
}

/**
 * Assembles the inline and module assembly of one module into the compiler's streamer. Macros, `.set` and numeric
 * labels carry over from piece to piece. A number must be known where it is used, as there is no second pass.
 */
export class InlineAssembler {
  private readonly assembler: Assembler | undefined;

  constructor(private readonly streamer: Streamer) {
    if (streamer instanceof ObjectStreamer) this.assembler = new Assembler(streamer, {}, "none");
  }

  /** `text` has one character a byte, and its operands filled in. The section and the features are left as they were. */
  assemble(text: string, span: Span | undefined): void {
    const { assembler, streamer } = this;
    if (streamer instanceof TextStreamer) streamer.verbatim(text);
    if (assembler === undefined) return;
    const { object } = assembler;
    const { current, enabled, options } = object;
    assembler.scanner.open("<inline assembly>", Buffer.from(text, "latin1"), span);
    assembler.run();
    throwErrors(assembler);
    object.section(current.heading);
    object.features(enabled);
    object.options = options;
    object.origin = -1;
  }

  /** Call it before the streamer's `finish`. */
  finish(): void {
    if (this.assembler === undefined) return;
    defineVariables(this.assembler);
    throwErrors(this.assembler);
  }
}
