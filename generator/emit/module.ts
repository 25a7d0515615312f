/** A TypeScript module as a structure, which ts-morph turns into text in one step. */
import { basename } from "node:path";
import type { StatementStructures } from "ts-morph";
import { positionOf, type Span } from "../../backend/diagnostics.ts";

export interface GeneratedModule {
  /** The file's name, without `.ts`. */
  readonly name: string;
  /** One sentence for the head of the file. */
  readonly description: string;
  /** Whether commands load it by itself, so that it gets a bundle. */
  readonly entry: boolean;
  readonly statements: readonly (StatementStructures | string)[];
}

/** Makes a user's text safe inside a comment of either kind. */
export function commentText(text: string): string {
  return text.replace(/\s+/g, " ").replaceAll("*/", "* /").trim();
}

/** `base.yaml:12` */
export function cite(span: Span): string {
  return commentText(`${basename(span.file.path)}:${positionOf(span).line}`);
}
