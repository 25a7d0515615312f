/** Turns a spec's names into TypeScript identifiers that differ from each other and from reserved words. */

const RESERVED =
  `arguments await break case catch class const constructor continue debugger default delete do else enum
  eval export extends false finally for function if implements import in instanceof interface let new null package
  private protected prototype public return static super switch this throw true try typeof undefined var void while
  with yield BigInt Infinity Map Math NaN Number Object Op`.split(/\s+/);

/** One namespace. A name gets the same identifier each time that it is asked for. */
export class Identifiers {
  private readonly taken: Set<string>;
  private readonly given = new Map<string, string>();

  /** `fcvt.d.w` is `fcvtDW` in camel style and `FcvtDW` in pascal style. `taken` are identifiers to keep clear of. */
  constructor(
    private readonly style: "camel" | "pascal",
    taken: Iterable<string> = [],
  ) {
    this.taken = new Set([...RESERVED, ...taken]);
  }

  of(name: string): string {
    const identifier = this.given.get(name) ?? this.fresh(name);
    this.given.set(name, identifier);
    return identifier;
  }

  /** An identifier like `name` that has not been given before. */
  fresh(name: string): string {
    const words = name.split(/[^A-Za-z\d]+/).filter((word) => word !== "");
    const joined = words
      .map((word, index) =>
        index > 0 || this.style === "pascal" ? word[0].toUpperCase() + word.slice(1) : word,
      )
      .join("");
    const base = /^[A-Za-z]/.test(joined) ? joined : `_${joined}`;
    let identifier = base;
    for (let count = 1; this.taken.has(identifier); count++)
      identifier = count === 1 ? `${base}_` : `${base}_${count}`;
    this.taken.add(identifier);
    return identifier;
  }
}

/** The identifiers of a list of entries, by position. The same list always gives the same ones. */
export function identifiersOf(
  entries: readonly { readonly name: string }[],
  style: "camel" | "pascal",
): string[] {
  const identifiers = new Identifiers(style);
  return entries.map(({ name }) => identifiers.fresh(name));
}
