/** Short ways to write the ts-morph structures that generated modules are made of. Code is given as lines. */
import { StructureKind, type StatementStructures } from "ts-morph";

/** A name may start with `type `. */
export function importOf(moduleSpecifier: string, names: readonly string[]): StatementStructures {
  return { kind: StructureKind.ImportDeclaration, moduleSpecifier, namedImports: [...names] };
}

export function enumOf(
  name: string,
  members: readonly { name: string; doc?: string; value?: number }[],
): StatementStructures {
  return {
    kind: StructureKind.Enum,
    name,
    isExported: true,
    members: members.map(({ name, doc, value }) => ({ name, value, docs: doc ? [doc] : [] })),
  };
}

/** Plain text, since ts-morph would give the lines of an initializer a hanging indent. */
export function constantOf(
  name: string,
  type: string | undefined,
  lines: readonly string[],
  { doc = "", isExported = true } = {},
): string {
  const head = `${isExported ? "export " : ""}const ${name}${type ? `: ${type}` : ""}`;
  return `\n${doc && `/** ${doc} */\n`}${head} = ${lines.join("\n")};`;
}

/** `parameters` are written as in `at: number`. */
export function functionOf(
  name: string,
  parameters: readonly string[],
  returnType: string,
  lines: readonly string[],
  { doc = "", isExported = true } = {},
): StatementStructures {
  return {
    kind: StructureKind.Function,
    name,
    isExported,
    docs: doc ? [doc] : [],
    parameters: parameters.map((parameter) => ({
      name: parameter.split(": ")[0],
      type: parameter.slice(parameter.indexOf(": ") + 2),
    })),
    returnType,
    statements: [...lines],
  };
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
