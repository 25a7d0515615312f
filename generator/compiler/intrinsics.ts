/** The intrinsics that a spec's patterns match by name. */
import { fail } from "../../backend/diagnostics.ts";
import { NO_TYPE } from "../../backend/target/types.ts";
import { constantOf, indented } from "../emit/structures.ts";
import type { Model, Pattern } from "../model/model.ts";
import { both, follows, maskOf } from "./conditions.ts";
import { typeCode, type Names } from "./names.ts";

export function intrinsicNames({ patterns }: Model): string[] {
  return [...new Set(patterns.flatMap(({ intrinsic }) => intrinsic?.name ?? []))];
}

/** The table from which the IR reader checks each call. It must let through only what some pattern takes. */
export function intrinsicsTable(model: Model, names: Names): string {
  const rows = intrinsicNames(model).map((name, id) => {
    const patterns = model.patterns.filter(({ intrinsic }) => intrinsic?.name === name);
    const conditionOf = ({ condition, steps }: Pattern): Pattern["condition"] =>
      both(condition, ...steps.map(({ instruction }) => instruction.condition));
    const constants = ({ variables }: Pattern): number =>
      [...variables.values()].filter(({ kind }) => kind === "constant").length;
    const [widest] = patterns
      .filter(
        (pattern) =>
          !pattern.guard &&
          patterns.every((other) => follows(maskOf(conditionOf(pattern)), maskOf(conditionOf(other)))),
      )
      .sort((a, b) => constants(a) - constants(b));
    const { intrinsic, variables } =
      widest ??
      fail(
        patterns[0].span,
        `one pattern for ${name} must have no 'if', and need no more features than the others`,
      );
    const parameters = (intrinsic?.parameters ?? []).map(({ name: parameter, type }) => {
      const variable = variables.get(parameter);
      const { min = -Infinity, max = Infinity } = (variable?.kind === "constant" && variable.immediate) || {};
      return `{ type: ${typeCode(type)}${variable?.kind === "constant" ? `, range: [${min}, ${max}]` : ""} }`;
    });
    const head = `id: ${id}, name: ${JSON.stringify(name)}, when: ${names.test(conditionOf(widest))}`;
    return `{ ${head}, result: ${typeCode(intrinsic?.result ?? NO_TYPE)}, parameters: [${parameters.join(", ")}] },`;
  });
  return constantOf("intrinsics", "readonly IntrinsicInfo[]", ["[", ...indented(rows), "]"]);
}
