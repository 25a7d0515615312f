/** The `itineraries` module: for each itinerary, the CPUs that follow it and the timing of each instruction. */
import { Identifiers } from "../emit/identifiers.ts";
import { cite, type GeneratedModule } from "../emit/module.ts";
import { constantOf, importOf, indented } from "../emit/structures.ts";
import type { Itinerary, Model } from "../model/model.ts";

export function itinerariesModule(model: Model): GeneratedModule {
  const identifiers = new Identifiers("camel", ["itineraries"]);
  const parts = model.itineraries.map((itinerary) => codeFor(itinerary, model, identifiers));
  return {
    name: "itineraries",
    description: `How long the instructions of ${model.name} take.`,
    entry: false,
    statements: [
      importOf("isaforge/target", ["type ItineraryInfo", ...(parts.length > 0 ? ["type Timing"] : [])]),
      ...parts.map(({ timings }) => `\n${timings.join("\n")}`),
      constantOf("itineraries", "readonly ItineraryInfo[]", [
        "[",
        ...indented(parts.flatMap(({ entry }) => entry)),
        "]",
      ]),
    ],
  };
}

function codeFor(
  itinerary: Itinerary,
  model: Model,
  identifiers: Identifiers,
): { timings: string[]; entry: string[] } {
  const nameOf = (name: string): string => identifiers.of(`${itinerary.name} ${name}`);
  const timings = [...itinerary.classes.values()].map(({ name, latency, stages, span }) => {
    const steps = stages.map(({ cycles, units }) => {
      const mask = units.reduce((bits, unit) => bits | (1 << itinerary.units.indexOf(unit)), 0);
      return `{ cycles: ${cycles}, units: 0b${(mask >>> 0).toString(2)} }`;
    });
    return `const ${nameOf(name)}: Timing = { latency: ${latency}, stages: [${steps.join(", ")}] }; // ${cite(span)}`;
  });
  const cpus = model.cpus
    .filter((cpu) => cpu.itinerary === itinerary)
    .map(({ name }) => JSON.stringify(name));
  const rows = model.instructions.map(
    ({ name, itinerary: timed }) =>
      `${timed && itinerary.classes.has(timed) ? nameOf(timed) : "undefined"}, // ${name}`,
  );
  const fields = [
    `cpus: [${cpus.join(", ")}],`,
    `issueWidth: ${itinerary.issueWidth},`,
    "timings: [",
    ...indented(rows),
    "],",
  ];
  return { timings, entry: ["{", ...indented(fields), "},"] };
}
