/** The `platform` module: the front end, and the spec's share of the C runtime. */
import type { Diagnostics } from "../../backend/diagnostics.ts";
import type { GeneratedModule } from "../emit/module.ts";
import { constantOf, importOf, indented } from "../emit/structures.ts";
import type { Model } from "../model/model.ts";
import { frontEndOf, standInsFor } from "./front-ends.ts";
import { SystemCode } from "./system.ts";

export function platformModules(model: Model, diagnostics: Diagnostics): GeneratedModule[] {
  if (model.abis.length === 0) return [];
  const system = new SystemCode(model);
  const text = (key: string, lines: string | undefined): string[] =>
    lines === undefined
      ? [`${key}: undefined,`]
      : [
          `${key}: [`,
          ...indented(lines.split("\n").map((line) => `${JSON.stringify(line)},`)),
          '].join("\\n"),',
        ];
  const fields = [
    `frontEnd: ${JSON.stringify(frontEndOf(model, diagnostics))},`,
    `standIns: ${JSON.stringify(standInsFor(model))},`,
    ...text("bare", system.bare()),
    ...text("hosted", system.hosted()),
    ...text("threads", system.threads()),
    `exits: ${system.exits},`,
    `ports: ${JSON.stringify(Object.values(model.execution.ports).filter((port) => port !== undefined))},`,
  ];
  return [
    {
      name: "platform",
      description: `How C is compiled and started on ${model.name}.`,
      entry: true,
      statements: [
        importOf("isaforge/target", ["type Platform"]),
        constantOf("platform", "Platform", ["{", ...indented(fields), "}"]),
      ],
    },
  ];
}
