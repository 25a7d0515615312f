/** Timing models, and the check that they and the instructions name the same classes. */
import { fail, nearestMatch, type Diagnostics } from "../../backend/diagnostics.ts";
import { flagOf, integerOf, nameOf } from "../read/scalars.ts";
import type { EntryOf } from "../read/spec.ts";
import { entriesOf, spanOf, type Text } from "../read/values.ts";
import type { Context } from "./context.ts";
import { withFormat } from "./instructions.ts";
import type { Instruction, Itinerary, ItineraryClass } from "./model.ts";
import { mapAll, type Table } from "./table.ts";
import { isCompound } from "../compiler/idioms.ts";

const MAX_CYCLES = 10_000;

export function itineraryTable(context: Context): Table<EntryOf<"itineraries">, Itinerary> {
  return context.table("itineraries", "itinerary", (keys, { name }) => {
    const units = mapAll(keys.units, nameOf);
    if (units.length > 32) fail(name.span, "an itinerary may have at most 32 units");
    const classes = mapAll(
      entriesOf(keys.classes),
      ([key, { stages, latency, operands }]): [string, ItineraryClass] => [
        nameOf(key),
        {
          name: key.text,
          span: key.span,
          latency: integerOf(latency, 0, MAX_CYCLES),
          operands: new Map(
            mapAll(
              entriesOf(operands),
              ([{ text }, cycle]) => [text, integerOf(cycle, 0, MAX_CYCLES)] as const,
            ),
          ),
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
    const names = classes.map(([each]) => each);
    const known = ({ text, span }: Text): string =>
      names.includes(text)
        ? text
        : fail(span, `unknown itinerary class '${text}'`, nearestMatch(text, names));
    const bypasses = mapAll(keys.bypasses, ({ from, to, latency }) =>
      mapAll(from, known).flatMap((source) =>
        mapAll(to, known).map((each) => ({
          from: source,
          to: each,
          latency: integerOf(latency, 0, MAX_CYCLES),
        })),
      ),
    ).flat();
    const interlocks = keys.interlocks === undefined || flagOf(keys.interlocks);
    const isPlain =
      issueWidth === 1 && bypasses.length === 0 && classes.every(([, { operands }]) => operands.size === 0);
    if (!interlocks && !isPlain)
      fail(
        name.span,
        "without interlocks, an itinerary must issue one instruction a cycle, and can have neither 'bypasses' nor 'operands'",
      );
    return {
      name: nameOf(name),
      span: name.span,
      issueWidth,
      interlocks,
      outOfOrder: flagOf(keys.outOfOrder),
      units,
      bypasses,
      classes: new Map(classes),
    };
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
  for (const itinerary of itineraries) checkUse(itinerary, instructions, diagnostics);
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

function checkUse(
  { classes, interlocks }: Itinerary,
  instructions: readonly Instruction[],
  diagnostics: Diagnostics,
): void {
  for (const { name, span, operands } of classes.values()) {
    const members = instructions.filter(({ itinerary }) => itinerary === name);
    const theirs = members.flatMap((member) => member.operands.map((operand) => operand.name));
    for (const operand of members.length === 0 ? [] : operands.keys()) {
      if (!theirs.includes(operand))
        diagnostics.error(
          span,
          `no instruction of the class '${name}' has an operand '${operand}'`,
          nearestMatch(operand, theirs),
        );
    }
  }
  if (interlocks) return;
  // No-ops cannot be put after a jump, nor among steps that stay together until they are encoded.
  const isSlow = ({ itinerary = "" }: Instruction): boolean => {
    const { latency = 1, stages = [] } = classes.get(itinerary) ?? {};
    return latency > 1 || stages.reduce((sum, { cycles }) => sum + cycles, 0) > 1;
  };
  for (const instruction of instructions) {
    const { name, span, effects, expansion = [], encoding } = instruction;
    const jumps = encoding && effects?.some(({ kind }) => kind === "jump");
    const early = isCompound(instruction) ? [] : expansion.slice(0, -1).map((step) => step.instruction);
    const slow = [...(jumps ? [instruction] : []), ...early].find(isSlow);
    if (slow)
      diagnostics.error(
        span,
        `without interlocks, '${slow.name}' must take one cycle, as no no-op can follow it${jumps ? "" : ` within '${name}'`}`,
      );
  }
}
