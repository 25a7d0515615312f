/** The entries of one section, resolved on first use. A mistake is reported once, where it is made. */
import { fail, MAX_ERRORS, nearestMatch, UserError, type Diagnostics } from "../../backend/diagnostics.ts";
import type { Entry } from "../read/spec.ts";
import type { Text } from "../read/values.ts";

/** Gives up on an entry because of a mistake that has been reported elsewhere. */
export function abandon(): never {
  throw new UserError([]);
}

/** A use of something that `layer` removed: a mistake in that layer and later ones, but not in earlier ones. */
class RemovedError extends UserError {
  constructor(
    { text, span }: Text,
    readonly layer: number,
  ) {
    super([{ severity: "error", span, message: `'${text}' has been removed, or uses something that has` }]);
  }
}

export type Builder<S, T> = (value: S, entry: Entry<S>) => T;

/** Builds an entry. It gives undefined if the entry has a mistake, or is dropped with something removed. */
export function attemptEntry<S, T>(
  entry: Entry<S>,
  diagnostics: Diagnostics,
  build: Builder<S, T>,
  dropped?: (layer: number) => void,
): T | undefined {
  return diagnostics.attempt(() => {
    try {
      return build(entry.value ?? abandon(), entry);
    } catch (error) {
      if (!(error instanceof RemovedError) || error.layer <= entry.layer) throw error;
      dropped?.(error.layer);
      return undefined;
    }
  });
}

/** Builds the entries of a list, leaving out those that fail. */
export function buildAll<S, T>(
  entries: readonly Entry<S>[],
  diagnostics: Diagnostics,
  build: Builder<S, T>,
): T[] {
  return entries
    .map((entry) => attemptEntry(entry, diagnostics, build))
    .filter((result) => result !== undefined);
}

/** `items.map(step)`, which reports the mistakes of every item and then gives up if there were any. */
export function mapAll<S, T>(items: readonly S[] | undefined, step: (item: S, index: number) => T): T[] {
  const errors: UserError[] = [];
  const joined = (): UserError => new UserError(errors.flatMap(({ diagnostics }) => diagnostics));
  const results = (items ?? []).map((item, index) => {
    try {
      return step(item, index);
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof RemovedError) throw error;
      if (errors.push(error) >= MAX_ERRORS) throw joined();
    }
  });
  if (errors.length > 0) throw joined();
  return results as T[];
}

/** Runs every step, so that each reports its own mistakes. */
export function together<T extends unknown[]>(...steps: { [K in keyof T]: () => T[K] }): T {
  return mapAll(steps, (step) => step()) as T;
}

const MAX_CHAIN = 100;

export class Table<S, T> {
  private readonly entries = new Map<string, Entry<S>>();
  private readonly built = new Map<string, T | undefined>();
  private readonly building = new Set<string>();
  private readonly removed: Map<string, number>;

  constructor(
    /** What messages call an entry. */
    private readonly kind: string,
    entries: readonly Entry<S>[],
    removed: ReadonlyMap<string, number> | undefined,
    private readonly diagnostics: Diagnostics,
    private readonly build: Builder<S, T>,
  ) {
    for (const entry of entries) this.entries.set(entry.name.text, entry);
    this.removed = new Map([...(removed ?? [])].filter(([name]) => !this.entries.has(name)));
  }

  has(name: string): boolean {
    return this.entries.has(name) || this.removed.has(name);
  }

  names(): string[] {
    return [...this.entries.keys()];
  }

  get(name: Text): T {
    const { text, span } = name;
    if (!this.has(text)) fail(span, `unknown ${this.kind} '${text}'`, nearestMatch(text, this.names()));
    if (this.building.has(text)) fail(span, `the ${this.kind} '${text}' is defined in terms of itself`);
    if (this.building.size > MAX_CHAIN)
      fail(span, `more than ${MAX_CHAIN} entries are defined in terms of each other`);
    const result = this.resolve(text);
    const layer = this.removed.get(text);
    if (layer !== undefined) throw new RemovedError(name, layer);
    return result ?? abandon();
  }

  getAll(names: readonly Text[] | undefined): T[] {
    return mapAll(names, (name) => this.get(name));
  }

  /** Every sound entry, in spec order. */
  all(): T[] {
    return this.names()
      .map((name) => this.resolve(name))
      .filter((result) => result !== undefined);
  }

  private resolve(name: string): T | undefined {
    const entry = this.entries.get(name);
    if (entry !== undefined && !this.built.has(name)) {
      this.building.add(name);
      this.built.set(
        name,
        attemptEntry(entry, this.diagnostics, this.build, (layer) => this.removed.set(name, layer)),
      );
      this.building.delete(name);
    }
    return this.built.get(name);
  }
}

export type Mutable<T> = { -readonly [K in keyof T]: T[K] };

/** Gives each entry its position as its `id`, once it is known which entries there are. */
export function numbered<T extends { readonly id: number }>(entries: T[]): T[] {
  entries.forEach((entry, id) => Object.assign(entry, { id }));
  return entries;
}
