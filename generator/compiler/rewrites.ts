/** The common rewrites and runtime functions of `specs/common`, which every target shares. */
import { join } from "node:path";
import { Diagnostics, type Span } from "../../backend/diagnostics.ts";
import { Op } from "../../backend/target/operations.ts";
import {
  bitsOf,
  halfOf,
  integerType,
  isFloat,
  NO_TYPE,
  parseType,
  typeName,
  type Type,
} from "../../backend/target/types.ts";
import { SPECS } from "../home.ts";
import { isShift } from "../language/builtins.ts";
import { typeValue } from "../language/effects.ts";
import { parseStatements, type Statement } from "../language/parser.ts";
import type { Apply, Expression } from "../language/tree.ts";
import { Scope, type Binding } from "../language/typer.ts";
import { isList, plainOf, spanOf, type Mapping, type Text, type Value } from "../read/values.ts";
import { readYamlFile } from "../read/yaml.ts";

export type Applicability = "integer" | "register" | "split" | "float" | "extension" | readonly Type[];

/**
 * `into` must equal `match` wherever machine IR defines the result of `match` (see `rules.ts`). A constant shift
 * by the width or more has the spec language's meaning; no other operation of `into` may be left open there.
 */
export interface Instance {
  /** One operation on the variables `a`, `b` and `c`, in that order; an extension takes a slice of `a`. */
  readonly match: Apply;
  readonly into: Expression;
}

export class Rewrite {
  readonly op: Op;
  private readonly instances = new Map<number, Instance>();

  constructor(
    readonly span: Span,
    readonly text: string,
    readonly on: Applicability,
    private readonly match: Statement[],
    private readonly into: Statement[],
  ) {
    this.op = (
      typeValue(
        match,
        this.scope(this.probe.type, this.probe.source),
        this.on === "extension" ? this.probe.type : undefined,
      ) as Apply
    ).op;
  }

  /** Types so unusual that each one in an instance at them shows how it depends on the rewrite's own. */
  get probe(): { type: Type; source: Type } {
    const type = this.on === "float" ? (parseType("f128") as Type) : integerType(1024);
    return { type, source: this.on === "extension" ? integerType(96) : NO_TYPE };
  }

  /** Whether it is meant for `type` on a target whose registers hold `word`. */
  appliesTo(type: Type, word: Type): boolean {
    if (typeof this.on !== "string") return this.on.includes(type);
    if (isFloat(type) || this.on === "float") return isFloat(type) && this.on === "float";
    if (this.on === "extension") return type === word;
    return type >= 8 && (this.on === "integer" || (this.on === "split") === type > word);
  }

  /** `source` is the type that an extension starts from, and otherwise `NO_TYPE`. */
  at(type: Type, source: Type): Instance {
    let instance = this.instances.get(type * 65536 + source);
    if (instance === undefined) {
      const scope = this.scope(type, source);
      const match = typeValue(this.match, scope, this.on === "extension" ? type : undefined) as Apply;
      this.instances.set(
        type * 65536 + source,
        (instance = { match, into: typeValue(this.into, scope, match.type) }),
      );
    }
    return instance;
  }

  private scope(type: Type, source: Type): Scope {
    const bits = bitsOf(type);
    const number = (value: number): Binding => ({ kind: "parameter", value: BigInt(value) });
    return new Scope(
      integerType(bits),
      new Map<string, Binding>([
        ...["a", "b", "c"].map((name): [string, Binding] => [name, { kind: "variable", access: "in", type }]),
        ["width", number(bits)],
        ["half", number(bits / 2)],
        ["source", number(source)],
        ["H", { kind: "type", type: halfOf(type) }],
        ["D", { kind: "type", type: integerType(2 * bits) }],
      ]),
    );
  }
}

export interface Routine {
  readonly name: string;
  readonly cost: number;
  readonly test: Op | undefined;
}

interface RuntimeFile {
  readonly modes: Record<string, string | undefined>;
  readonly suffixes: Record<string, string>;
  readonly routines: readonly {
    op: string;
    name: string;
    narrowing?: string;
    test?: string;
    cost?: string;
  }[];
}

export function readCommon(name: string): Value {
  const diagnostics = new Diagnostics();
  const [document] = readYamlFile(join(SPECS, "common", name), diagnostics);
  diagnostics.throwIfFailed();
  return document;
}

let rewrites: Rewrite[] | undefined;
let runtime: RuntimeFile | undefined;

export function commonRewrites(): readonly Rewrite[] {
  return (rewrites ??= ((readCommon("rewrites.yaml") as Mapping).rewrites as readonly Value[]).map(
    (entry) => {
      const { match, into, on } = entry as unknown as { match: Text; into: Text; on?: Value };
      const where = isList(on) ? (plainOf(on) as string[]).map(parseType) : on ? plainOf(on) : "integer";
      const text = `${match.text} = ${into.text.trim().replaceAll("\n", "; ")}`;
      return new Rewrite(
        spanOf(entry),
        text,
        where as Applicability,
        parseStatements(match),
        parseStatements(into),
      );
    },
  ));
}

function operationNamed(name: string | undefined): Op | undefined {
  const key = Object.keys(Op).find((each) => each.toLowerCase() === name);
  return key === undefined ? undefined : Op[key as keyof typeof Op];
}

/** The runtime's function for an operation, if there is one for a target whose registers hold `word`. */
export function routineFor(
  op: Op,
  type: Type,
  source: Type,
  word: Type,
  longDouble: Type,
): Routine | undefined {
  runtime ??= plainOf(readCommon("runtime.yaml")) as RuntimeFile;
  const { modes, suffixes, routines } = runtime;
  const entry = routines.find((routine) => routine.op === Op[op].toLowerCase());
  const [mode, sourceMode] = [modes[typeName(type)], source === NO_TYPE ? "" : modes[typeName(source)]];
  if (entry === undefined || mode === undefined || sourceMode === undefined) return undefined;
  if (isShift(op) && type !== word) return undefined;
  const [least, most] = source === NO_TYPE ? [word, Math.max(64, 2 * word)] : [32, 128];
  if ([type, source].some((each) => each !== NO_TYPE && !isFloat(each) && (each < least || each > most)))
    return undefined;
  const pattern = (isFloat(type) && type < source ? entry.narrowing : undefined) ?? entry.name;
  const name = pattern
    .replace("{type}", mode)
    .replace("{source}", sourceMode)
    .replace("{c}", type === longDouble ? "l" : suffixes[typeName(type)]);
  return { name, cost: Number(entry.cost ?? 20), test: operationNamed(entry.test) };
}
