/**
 * Mistakes in a user's input, as values with positions. A `UserError` carries them to the command line;
 * any other exception is a bug of ours.
 */

export interface SourceFile {
  readonly path: string;
  /** Spans count UTF-16 units in a string and bytes in a byte array. */
  readonly text: string | Uint8Array;
}

export interface Span {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

export interface Note {
  readonly span?: Span;
  readonly text: string;
}

export interface Advice {
  readonly notes?: readonly Note[];
  /** What the user can do about it. */
  readonly fix?: string;
}

export interface Diagnostic extends Advice {
  readonly severity: "error" | "warning";
  readonly span: Span | undefined;
  readonly message: string;
}

export class UserError extends Error {
  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(formatDiagnostic).join("\n"));
  }

  /** Each bundle has its own copy of this class, and any of them will do. Subclasses inherit this test. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this !== UserError) return super[Symbol.hasInstance](value);
    return value instanceof Error && "diagnostics" in value;
  }
}

/** Stops at a mistake that leaves nothing sensible to continue with. */
export function fail(span: Span | undefined, message: string, advice: Advice = {}): never {
  throw new UserError([{ severity: "error", span, message, ...advice }]);
}

export const MAX_ERRORS = 100;

/** Collects mistakes so that one run reports them all, each once, or else the first `MAX_ERRORS`. */
export class Diagnostics {
  readonly all: Diagnostic[] = [];
  private readonly seen = new Set<string>();
  private errors = 0;

  error(span: Span | undefined, message: string, advice: Advice = {}): void {
    this.add({ severity: "error", span, message, ...advice });
  }

  warning(span: Span | undefined, message: string, advice: Advice = {}): void {
    this.add({ severity: "warning", span, message, ...advice });
  }

  /** Runs `step`; if it fails on a user's mistake, records that and returns undefined. */
  attempt<T>(step: () => T): T | undefined {
    if (this.errors >= MAX_ERRORS) this.throwIfFailed();
    try {
      return step();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      for (const diagnostic of error.diagnostics) this.add(diagnostic);
      return undefined;
    }
  }

  get failed(): boolean {
    return this.errors > 0;
  }

  throwIfFailed(): void {
    if (this.failed) throw new UserError(this.all);
  }

  private add(diagnostic: Diagnostic): void {
    const key = `${diagnostic.span?.file.path}:${diagnostic.span?.start}:${diagnostic.message}`;
    if (this.seen.has(key) || this.errors >= MAX_ERRORS) return;
    this.seen.add(key);
    this.all.push(diagnostic);
    if (diagnostic.severity === "error" && ++this.errors === MAX_ERRORS)
      this.all.push({ severity: "error", span: undefined, message: `stopping after ${MAX_ERRORS} errors` });
  }
}

/** Advice that names the known name nearest to a misspelt one, if any is near. */
export function nearestMatch(name: string, known: Iterable<string>): Advice {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(name.length / 3) + 1);
  for (const candidate of known) {
    if (Math.abs(candidate.length - name.length) >= bestDistance) continue;
    const distance = editDistance(name.toLowerCase(), candidate.toLowerCase());
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best === undefined ? {} : { fix: `did you mean '${best}'?` };
}

/** Insertions, deletions, replacements and swaps of neighbours each count one. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) {
        row[j] = Math.min(row[j], older[j - 2] + 1);
      }
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length];
}

export interface Position {
  readonly line: number;
  readonly column: number;
  readonly lineText: string;
}

const lineStartsOf = new WeakMap<SourceFile, number[]>();

function lineStarts(file: SourceFile): number[] {
  let starts = lineStartsOf.get(file);
  if (starts === undefined) {
    const { text } = file;
    const find = (from: number): number =>
      typeof text === "string" ? text.indexOf("\n", from) : text.indexOf(10, from);
    starts = [0];
    for (let at = find(0); at >= 0; at = find(at + 1)) starts.push(at + 1);
    lineStartsOf.set(file, starts);
  }
  return starts;
}

function excerpt({ text }: SourceFile, start: number, end: number): string {
  return typeof text === "string"
    ? text.slice(start, end)
    : new TextDecoder().decode(text.subarray(start, end));
}

/** Where a span starts; lines and columns count from one. */
export function positionOf({ file, start }: Span): Position {
  const starts = lineStarts(file);
  let index = 0;
  for (let high = starts.length - 1; index < high;) {
    const middle = (index + high + 1) >> 1;
    if (starts[middle] <= start) index = middle;
    else high = middle - 1;
  }
  return {
    line: index + 1,
    column: excerpt(file, starts[index], start).length + 1,
    lineText: excerpt(file, starts[index], starts[index + 1] ?? file.text.length).trimEnd(),
  };
}

const SHOWN_COLUMNS = 160;

function formatLocated(span: Span | undefined, label: string, message: string): string {
  if (span === undefined) return `${label}: ${message}`;
  const { line, column, lineText } = positionOf(span);
  const from = column > SHOWN_COLUMNS - 20 ? column - SHOWN_COLUMNS / 2 : 0;
  const shown = lineText.slice(from, from + SHOWN_COLUMNS).replace(/[^\P{Cc}\t]/gu, "?");
  const indent = shown.slice(0, column - 1 - from).replace(/[^\t]/g, " ");
  const carets = "^".repeat(Math.max(1, Math.min(span.end - span.start, shown.length - indent.length)));
  return `${span.file.path}:${line}:${column}: ${label}: ${message}\n  ${shown}\n  ${indent}${carets}`;
}

export function formatDiagnostic({ severity, span, message, notes = [], fix }: Diagnostic): string {
  // Text that was pasted from a page or a document looks right, and is not.
  const unseen = span && /[^\P{Zs} ]|\p{Cf}/u.exec(positionOf(span).lineText.replace(/^\ufeff/, ""))?.[0];
  const code = unseen?.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return [
    formatLocated(span, severity, message),
    ...notes.map((note) => formatLocated(note.span, "note", note.text)),
    ...(unseen ? [`  note: this line holds the invisible character U+${code}`] : []),
    ...(fix === undefined ? [] : [`  help: ${fix}`]),
  ].join("\n");
}
