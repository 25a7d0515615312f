/** The `itineraries` module: for each itinerary, the CPUs that follow it and the timing of each instruction. */
import { Identifiers } from "../emit/identifiers.ts";
import { cite, type GeneratedModule } from "../emit/module.ts";
import { constantOf, importOf, indented } from "../emit/structures.ts";
import type { Instruction, Itinerary, Model } from "../model/model.ts";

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
  const classes = [...itinerary.classes.keys()];
  const declared = new Map<string, string>();
  const nameOf = (instruction: Instruction): string => {
    const timed = itinerary.classes.get(classOf(instruction) ?? "");
    if (timed === undefined) return "undefined";
    const stages = timed.stages.map(({ cycles, units }) => {
      const mask = units.reduce((bits, unit) => bits | (1 << itinerary.units.indexOf(unit)), 0);
      return `{ cycles: ${cycles}, units: 0b${(mask >>> 0).toString(2)} }`;
    });
    const list = (cycles: readonly number[]): string =>
      `[${cycles.slice(0, cycles.findLastIndex((each) => each >= 0) + 1).join(", ")}]`;
    const operands = list(instruction.operands.map(({ name }) => timed.operands.get(name) ?? -1));
    const bypasses = list(
      classes.map(
        (name) =>
          itinerary.bypasses.find(({ from, to }) => from === timed.name && to === name)?.latency ?? -1,
      ),
    );
    const code = `{ id: ${classes.indexOf(timed.name)}, latency: ${timed.latency}, stages: [${stages.join(", ")}], operands: ${operands}, bypasses: ${bypasses} }; // ${cite(timed.span)}`;
    if (!declared.has(code)) declared.set(code, identifiers.fresh(`${itinerary.name} ${timed.name}`));
    return declared.get(code) as string;
  };
  const cpus = model.cpus
    .filter((cpu) => cpu.itinerary === itinerary)
    .map(({ name }) => JSON.stringify(name));
  // A spec's only itinerary also applies when no CPU is named.
  if (model.itineraries.length === 1) cpus.push('""');
  const rows = model.instructions.map((instruction) => `${nameOf(instruction)}, // ${instruction.name}`);
  const timings = [...declared].map(([code, name]) => `const ${name}: Timing = ${code}`);
  const fields = [
    `name: ${JSON.stringify(itinerary.name)},`,
    `cpus: [${cpus.join(", ")}],`,
    `issueWidth: ${itinerary.issueWidth},`,
    `interlocks: ${itinerary.interlocks},`,
    `outOfOrder: ${itinerary.outOfOrder},`,
    `units: [${itinerary.units.map((unit) => JSON.stringify(unit)).join(", ")}],`,
    "timings: [",
    ...indented(rows),
    "],",
  ];
  return { timings, entry: ["{", ...indented(fields), "},"] };
}

/** A pseudo-instruction without a class of its own is timed as its last step. */
function classOf({ itinerary, expansion }: Instruction): string | undefined {
  const last = expansion?.at(-1);
  return itinerary ?? (last && classOf(last.instruction));
}
