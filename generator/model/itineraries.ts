/** Timing models, and the check that they and the instructions name the same classes. */
import { fail, nearestMatch } from "../../backend/diagnostics.ts";
import { integerOf, nameOf } from "../read/scalars.ts";
import type { EntryOf } from "../read/spec.ts";
import { entriesOf, spanOf } from "../read/values.ts";
import type { Context } from "./context.ts";
import { withFormat } from "./instructions.ts";
import type { Instruction, Itinerary, ItineraryClass } from "./model.ts";
import { mapAll, type Table } from "./table.ts";

const MAX_CYCLES = 10_000;

export function itineraryTable(context: Context): Table<EntryOf<"itineraries">, Itinerary> {
  return context.table("itineraries", "itinerary", (keys, { name }) => {
    const units = mapAll(keys.units, nameOf);
    if (units.length > 32) fail(name.span, "an itinerary may have at most 32 units");
    const classes = mapAll(
      entriesOf(keys.classes),
      ([key, { stages, latency }]): [string, ItineraryClass] => [
        nameOf(key),
        {
          name: key.text,
          span: key.span,
          latency: integerOf(latency, 0, MAX_CYCLES),
          stages: mapAll(stages, (stage) => {
            if (stage.units.length === 0) fail(spanOf(stage.units), "a stage needs a unit");
            return {
              cycles: integerOf(stage.cycles, 1, MAX_CYCLES),
              units: mapAll(stage.units, ({ text, span }) =>
                units.includes(text) ? text : fail(span, `unknown unit '${text}'`, nearestMatch(text, units)),
              ),
            };
          }),
        },
      ],
    );
    const issueWidth = keys.issueWidth ? integerOf(keys.issueWidth, 1, 64) : 1;
    return { name: nameOf(name), span: name.span, issueWidth, units, classes: new Map(classes) };
  });
}

export function checkItineraryClasses(
  instructions: readonly Instruction[],
  itineraries: readonly Itinerary[],
  context: Context,
): void {
  const { spec, diagnostics } = context;
  if (itineraries.length === 0 || itineraries.length < spec.named.itineraries.length) return;
  const known = itineraries.flatMap(({ classes }) => [...classes.keys()]);
  const entries = new Map(spec.named.instructions.map(({ name, value }) => [name.text, value]));
  for (const { name, span, encoding } of instructions) {
    const keys = entries.get(name);
    const used = keys && withFormat(keys, context).itinerary;
    if (used === undefined) {
      if (encoding)
        diagnostics.warning(span, `'${name}' has no itinerary class`, {
          fix: `give it one, as in 'itinerary: ${known[0]}'`,
        });
    } else if (!known.includes(used.text)) {
      diagnostics.error(used.span, `unknown itinerary class '${used.text}'`, nearestMatch(used.text, known));
    } else {
      for (const itinerary of itineraries.filter(({ classes }) => !classes.has(used.text))) {
        diagnostics.error(
          itinerary.span,
          `the itinerary '${itinerary.name}' lacks the class '${used.text}'`,
          { notes: [{ span: used.span, text: "it is used here" }] },
        );
      }
    }
  }
}
