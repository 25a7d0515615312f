/** The `features` module: the `Feature` enum and the table that `resolveFeatures` reads. */
import type { Feature, Model } from "../model/model.ts";
import { identifiersOf } from "./identifiers.ts";
import { commentText, type GeneratedModule } from "./module.ts";
import { constantOf, enumOf, importOf } from "./structures.ts";

/** Code for each feature, by id, as in `Feature.Zbb`. */
export function featureCodes(model: Model): string[] {
  return identifiersOf(model.features, "pascal").map((name) => `Feature.${name}`);
}

export function featureModules(model: Model): GeneratedModule[] {
  const codes = featureCodes(model);
  const listOf = (features: readonly Feature[]): string =>
    `[${features.map(({ id }) => codes[id]).join(", ")}]`;
  const members = identifiersOf(model.features, "pascal").map((name, id) => ({
    name,
    doc: commentText(model.features[id].description),
  }));
  const table = [
    "{",
    `  names: ${JSON.stringify(model.features.map(({ name }) => name))},`,
    "  implies: [",
    ...model.features.map(({ name, implies }) => `    ${listOf(implies)}, // ${name}`),
    "  ],",
    "  cpus: new Map<string, Feature[]>([",
    ...model.cpus.map(({ name, features }) => `    [${JSON.stringify(name)}, ${listOf(features)}],`),
    "  ]),",
    `  defaultCpu: ${JSON.stringify(model.defaults.cpu?.name)},`,
    `  defaults: ${listOf(model.defaults.features)},`,
    `  own: ${listOf(model.ownFeatures)},`,
    `  refused: ${JSON.stringify(model.refusedFeatures)},`,
    `  standIn: ${model.standIn},`,
    "}",
  ];
  return [
    {
      name: "features",
      description: `The features and CPUs of ${model.name}.`,
      entry: false,
      statements: [
        importOf("isaforge/target", ["type FeatureTable"]),
        enumOf("Feature", members),
        constantOf("features", "FeatureTable", table),
      ],
    },
  ];
}
