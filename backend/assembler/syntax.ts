/** The syntax of a form, compiled for matching. */
import type { Form, OperandKind } from "../target/machine-code.ts";

/** One way to write a form. */
export interface Spelling {
  /** What follows the mnemonic, without spaces and in lower case. A byte is itself, and operand `i` is `-1 - i`. */
  readonly items: Int32Array;
  /** Pairs: an operand that it leaves out, and the one value that this can have. */
  readonly implied: Int32Array;
}

/** One for each mix of its composites' forms. */
export function spellingsOf({ syntax = [], operands, composites }: Form): Spelling[] {
  const [first, ...rest] = syntax;
  let drafts = [{ parts: [String(first).replace(/^\S+/, ""), ...rest], kinds: operands }];
  for (const { at, kind } of composites) {
    drafts = drafts.flatMap(({ parts, kinds }) =>
      kind.spellings.map(({ syntax: pieces = [], operands: own }) => ({
        parts: parts.flatMap((part) =>
          part === at ? pieces.map((piece) => (typeof piece === "string" ? piece : at + piece)) : part,
        ),
        kinds: kinds.toSpliced(at, own.length, ...own),
      })),
    );
  }
  return drafts.map(({ parts, kinds }) => ({
    items: Int32Array.from(parts.flatMap((part) => (typeof part === "number" ? ~part : bytesOf(part)))),
    implied: Int32Array.from(
      kinds.flatMap((kind, at) => (parts.includes(at) ? [] : [at, onlyValueOf(kind)])),
    ),
  }));
}

/** Whether some form marks an immediate with `$`, so that no bare symbol may start with one. */
export function marksWithDollar(forms: readonly Form[]): boolean {
  return forms.some(
    ({ syntax = [], composites }) =>
      syntax.some((part) => String(part).endsWith("$")) ||
      composites.some(({ kind }) => marksWithDollar(kind.spellings)),
  );
}

function bytesOf(text: string): number[] {
  return [...text.replaceAll(" ", "").toLowerCase()].map((character) => character.charCodeAt(0));
}

function onlyValueOf({ members, min }: OperandKind): number {
  return members?.indexOf(1) ?? min;
}
