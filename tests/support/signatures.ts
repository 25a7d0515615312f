/** Seeded C functions of many signatures, in two files that call each other and check all that arrives. */
import { Sampler } from "../../generator/semantics/samples.ts";

interface CType {
  readonly name: string;
  /** Its scalars, each by the path to it and its own type. */
  readonly leaves: readonly (readonly [path: string, type: string])[];
  readonly definition?: string;
}

const INTEGERS = [
  "_Bool",
  "signed char",
  "unsigned char",
  "short",
  "unsigned short",
  "int",
  "unsigned",
  "long",
  "long long",
];
/** What `...` passes as it is. */
const PROMOTED = ["int", "long", "long long", "double"];

function scalar(name: string): CType {
  return { name, leaves: [["", name]] };
}

function structOf(name: string, scalars: readonly string[], sampler: Sampler): CType {
  const fields = Array.from({ length: 1 + sampler.below(sampler.oneIn(4) ? 7 : 3) }, (_, index) => ({
    field: `f${index}`,
    type: sampler.pick(scalars),
    length: sampler.oneIn(6) ? sampler.pick([2, 3, 40]) : 0,
  }));
  const declarations = fields.map(
    ({ field, type, length }) => `${type} ${field}${length ? `[${length}]` : ""};`,
  );
  const leaves = fields.flatMap(({ field, type, length }) =>
    (length ? [`.${field}[0]`, `.${field}[${length - 1}]`] : [`.${field}`]).map(
      (path) => [path, type] as const,
    ),
  );
  return { name, leaves, definition: `typedef struct { ${declarations.join(" ")} } ${name};` };
}

/** `main` is in the first, and exits with 0 if every value crossed as it should. */
export function signatureFiles(
  seed: number,
  count: number,
  floats: readonly string[],
  anonymousStructs = true,
): [string, string] {
  const sampler = new Sampler(`signatures ${seed}`);
  const scalars = [...INTEGERS, ...floats, ...floats];
  const structs = Array.from({ length: 24 }, (_, index) =>
    structOf(`S${index}`, index % 3 ? scalars : floats, sampler),
  );
  const complexes = floats.map((type): CType => ({
    name: `_Complex ${type}`,
    leaves: [["", `_Complex ${type}`]],
  }));
  const anyType = (): CType =>
    sampler.oneIn(3) ? sampler.pick([...structs, ...complexes]) : scalar(sampler.pick(scalars));
  const valueOf = (type: string): string =>
    type.startsWith("_Complex")
      ? `(${sampler.below(999)} + ${sampler.below(999)}.5i)`
      : floats.includes(type)
        ? `(${type})${sampler.below(99999) - 50000}.25`
        : `(${type})0x${sampler.bits(64).toString(16)}ull`;
  const valuesOf = (name: string, { leaves }: CType): string[][] =>
    leaves.map(([path, type]) => [name + path, valueOf(type)]);
  const set = (pairs: string[][]): string => pairs.map(([place, value]) => `${place} = ${value};`).join(" ");
  const check = (pairs: string[][]): string =>
    pairs.map(([place, value]) => `if (${place} != ${value}) wrong = __LINE__;`).join(" ");

  const shared = ["#include <stdarg.h>", "extern int wrong;", ...structs.map(({ definition }) => definition)];
  const bodies: string[][] = [[], []];
  const calls: string[][] = [[], []];
  for (let index = 0; index < count; index++) {
    const result = anyType();
    const named = Array.from({ length: sampler.below(sampler.oneIn(3) ? 20 : 6) }, anyType);
    const anonymous = Array.from({ length: sampler.oneIn(3) ? 1 + sampler.below(14) : 0 }, () =>
      sampler.oneIn(4)
        ? anyType().leaves.length > 1 && anonymousStructs
          ? sampler.pick(structs)
          : scalar(floats[floats.length - 1])
        : scalar(sampler.pick(PROMOTED)),
    );
    if (anonymous.length > 0) named.push(scalar("int"));
    const all = [...named, ...anonymous];
    const values = all.flatMap((type, at) => valuesOf(`a${at}`, type));
    const returned = valuesOf("r", result);
    const parameters = [
      ...named.map(({ name }, at) => `${name} a${at}`),
      ...(anonymous.length > 0 ? ["..."] : []),
    ];
    const head = `${result.name} f${index}(${parameters.join(", ") || "void"})`;
    const fetched = anonymous.map(({ name }, at) => `${name} a${named.length + at} = va_arg(list, ${name});`);
    const start = anonymous.length > 0 ? `va_list list; va_start(list, a${named.length - 1});` : "";
    shared.push(`${head};`);
    bodies[index % 2].push(
      `${head} { ${start} ${fetched.join(" ")} ${check(values)} ${result.name} r; ${set(returned)} return r; }`,
    );
    const locals = all.map(({ name }, at) => `${name} a${at};`).join(" ");
    const call = `${result.name} r = f${index}(${all.map((_, at) => `a${at}`).join(", ")});`;
    calls[1 - (index % 2)].push(`{ ${locals} ${set(values)} ${call} ${check(returned)} }`);
  }
  const main =
    'int wrong; void second(void); int printf(const char *, ...); int main(void) { first(); second(); printf("%d", wrong); return wrong != 0; }';
  const fileOf = (side: number, name: string): string[] => [
    ...shared,
    ...bodies[side],
    `void ${name}(void) {`,
    ...calls[side],
    "}",
  ];
  return [[...fileOf(0, "first"), main, ""].join("\n"), [...fileOf(1, "second"), ""].join("\n")];
}
