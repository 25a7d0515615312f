/** The `code-composites` module: the forms in which each composite operand is written and encoded. */
import { cite, type GeneratedModule } from "../emit/module.ts";
import { constantOf, indented } from "../emit/structures.ts";
import { type Catalogue, codeModule, type SharedFunctions } from "./catalogue.ts";
import { encoderBody, layoutCode } from "./encoders.ts";

export function compositesModule(catalogue: Catalogue, encoders: SharedFunctions): GeneratedModule {
  const { composites, bigEndian } = catalogue.model;
  const statements = composites.map((composite, id) => {
    const { name, forms } = composite;
    const entries = forms.map(({ operands, syntax, encoding, span }, index) => {
      const user = { name, span, identifier: `${catalogue.composite(composite)}Form${index}` };
      const relative = operands.findIndex((part) => part.kind === "immediate" && part.immediate.relative);
      const fields = [
        `operands: [${operands.map((part) => `kinds.${catalogue.kind(part)}`).join(", ")}]`,
        syntax && `syntax: [${syntax.map((part) => JSON.stringify(part)).join(", ")}]`,
        encoding && layoutCode(encoding, operands, bigEndian),
        encoding?.fields.length &&
          `encode: encoders.${encoders.nameOf(user, encoderBody(encoding, operands))}`,
        relative >= 0 && `relative: ${relative}`,
      ];
      return `form("${name}", { ${fields.filter(Boolean).join(", ")} }), // ${cite(span)}`;
    });
    const lines = [`compositeKind(${id}, [`, ...indented(entries), "])"];
    return constantOf(catalogue.composite(composite), undefined, lines, { doc: cite(composite.span) });
  });
  return codeModule("code-composites", "The forms of each composite operand.", statements);
}
