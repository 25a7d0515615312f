/**
 * Attributes of functions, calls, parameters and results. Each is honoured, known to be only a promise or a
 * hint, or refused: none is passed over unread.
 */
import { fail, type Span } from "../diagnostics.ts";
import { alignmentFlag, Flag } from "../mir/flags.ts";
import type { FunctionAttributes } from "./module.ts";
import type { Scanner } from "./scanner.ts";
import { Token } from "./tokens.ts";
import type { TypeReader } from "./types.ts";

/** How one parameter or result is passed. */
export class Passing {
  flags = Flag.None;
  /** Of the copy that `ByValue` makes. */
  size = 0;
  alignment = 1;
}

/** Reads the attributes of a parameter, argument or result into `passing`. */
export function readPassing(scanner: Scanner, types: TypeReader, passing: Passing): void {
  let alignment = 0;
  passing.flags = Flag.None;
  passing.alignment = 1;
  for (let { token } = scanner; token >= Token.align || token === Token.String; { token } = scanner) {
    scanner.next();
    if (token === Token.signext) passing.flags |= Flag.SignExtend;
    else if (token === Token.zeroext) passing.flags |= Flag.ZeroExtend;
    else if (token === Token.sret) passing.flags |= Flag.StructReturn;
    else if (token === Token.inreg) passing.flags |= Flag.Piece;
    else if (token === Token.align) alignment = scanner.readAlignment();
    else if (token === Token.String && scanner.accept(Token.Equals)) scanner.expect(Token.String);
    else if (token === Token.byval) {
      scanner.expect(Token.OpenParen);
      const type = types.readSized();
      scanner.expect(Token.CloseParen);
      passing.flags |= Flag.ByValue;
      passing.size = type.size;
      passing.alignment = type.alignment;
    } else if (token === Token.elementtype && scanner.accept(Token.OpenParen)) {
      // What inline assembly may store through the pointer at once.
      const { size } = types.read();
      scanner.expect(Token.CloseParen);
      passing.flags |= alignmentFlag(size > 0 ? Math.min(size & -size, 16) : 1);
    }
    if (scanner.token === Token.OpenParen) scanner.skipBracketed();
  }
  if (alignment !== 0) passing.alignment = alignment;
  if (scanner.token === Token.Word) {
    scanner.fail(`the attribute or calling convention '${scanner.spelling()}' is not supported`);
  }
}

/** Steps past a calling convention that is the same as C's. Any other is left for `readPassing` to refuse. */
export function skipConvention(scanner: Scanner): void {
  if (scanner.token >= Token.ccc && scanner.token <= Token.coldcc) scanner.next();
}

const HARMLESS = new Set(
  `allockind allocsize alwaysinline argmemonly builtin convergent disable_sanitizer_instrumentation hot
  inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint memory mustprogress nobuiltin nocallback
  nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree noimplicitfloat noinline nomerge
  nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync nounwind
  null_pointer_is_valid optdebug optforfuzzing readnone readonly skipprofile speculatable strictfp
  vscale_range willreturn writeonly sanitize_address sanitize_memory sanitize_thread
  alloc-family alloc-variant-zeroed approx-func-fp-math correctly-rounded-divide-sqrt-fp-math denormal-fp-math
  denormal-fp-math-f32 disable-tail-calls less-precise-fpmad min-legal-vector-width modular-format
  no-builtins no-infs-fp-math no-inline-line-tables no-nans-fp-math no-signed-zeros-fp-math
  no-trapping-math prefer-vector-width reciprocal-estimates stack-protector-buffer-size
  function-inline-cost-multiplier tune-cpu unsafe-fp-math use-soft-float warn-stack-size`.split(/\s+/),
);

/** How to do without the attributes that a compiler's flag, or a distribution's default for it, brings in. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/^ssp/, "with -fno-stack-protector"],
  [/^zero-call-used-regs/, "with -fzero-call-used-regs=skip"],
  [/^patchable-function/, "without -fpatchable-function-entry"],
  [/^instrument-function/, "without -pg and -finstrument-functions"],
  [/^stackrealign/, "with -mno-stackrealign"],
  [/^(safestack|shadowcallstack|sanitize_)/, "without -fsanitize"],
];

/** The attributes of a group, a function or a call. */
export class AttributeSet implements FunctionAttributes {
  cpu: string | undefined = undefined;
  features: string | undefined = undefined;
  optimiseForSize = false;
  unoptimised = false;
  keepFramePointer = false;
  naked = false;
  unwindTable = false;
  probesStack = false;
  avoidsJumpTables = false;
  cold = false;
  returnsTwice = false;
  /** An attribute that we cannot honour. It matters only where there is code to compile. */
  unsupported: { readonly name: string; readonly span: Span } | undefined = undefined;

  /** Adds the attribute at hand. */
  read(scanner: Scanner): void {
    const span = scanner.spanAt(scanner.start);
    const quoted = scanner.is(Token.String);
    if (!quoted && scanner.token < Token.Word) scanner.unexpected("an attribute");
    const name = quoted ? scanner.readString() : scanner.spelling();
    if (!quoted) scanner.next();
    let value = "";
    if (scanner.is(Token.OpenParen)) scanner.skipBracketed();
    else if (scanner.accept(Token.Equals)) value = quoted ? scanner.readString() : `${scanner.readCount()}`;

    if (name === "target-cpu") this.cpu = value;
    else if (name === "target-features") this.features = value;
    else if (name === "frame-pointer") this.keepFramePointer = value !== "none";
    else if (name === "optsize" || name === "minsize") this.optimiseForSize = true;
    else if (name === "optnone") this.unoptimised = true;
    else if (name === "naked") this.naked = true;
    else if (name === "uwtable") this.unwindTable = true;
    else if (name === "probe-stack") this.probesStack = true;
    else if (name === "no-jump-tables") this.avoidsJumpTables = value === "true";
    else if (name === "cold") this.cold = true;
    else if (name === "returns_twice") this.returnsTwice = true;
    else if (!HARMLESS.has(name) && !name.startsWith("no-builtin-")) this.unsupported ??= { name, span };
  }

  requireSupported(): void {
    if (this.unsupported === undefined) return;
    const { name, span } = this.unsupported;
    const remedy = REMEDIES.find(([pattern]) => pattern.test(name))?.[1];
    fail(span, `the attribute '${name}' is not supported`, { fix: remedy && `compile ${remedy}` });
  }

  /** A new set with the attributes of both. */
  with(other: AttributeSet): AttributeSet {
    const given = Object.entries(other).filter(([, value]) => value);
    return Object.assign(new AttributeSet(), this, Object.fromEntries(given));
  }
}

export const NO_ATTRIBUTES = new AttributeSet();

/** Reads the groups and single attributes that follow a parameter list. */
export function readAttributes(scanner: Scanner, groups: ReadonlyMap<number, AttributeSet>): AttributeSet {
  let all = NO_ATTRIBUTES;
  for (;;) {
    const { token } = scanner;
    let set: AttributeSet;
    if (token === Token.AttributeGroup) {
      set =
        groups.get(scanner.value) ?? scanner.fail(`the attribute group ${scanner.spelling()} is not defined`);
      scanner.next();
    } else if (token === Token.Word || token === Token.String || token >= Token.nofree) {
      (set = new AttributeSet()).read(scanner);
    } else {
      return all;
    }
    all = all === NO_ATTRIBUTES ? set : all.with(set);
  }
}
