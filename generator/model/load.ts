/** From a spec's files to its checked model. */
import { fail, type Diagnostics } from "../../backend/diagnostics.ts";
import { integerType } from "../../backend/target/types.ts";
import { rulesOf } from "../compiler/rules.ts";
import { choiceOf, expandRanges, flagOf, identifierOf, integerOf, nameOf } from "../read/scalars.ts";
import { readSpec, type Spec } from "../read/spec.ts";
import { buildAbis } from "./abis.ts";
import { buildAliases, buildShortForms } from "./aliases.ts";
import { encodedForms } from "./composites.ts";
import { Context } from "./context.ts";
import { buildAssembly, buildElf } from "./conventions.ts";
import { asStored, checkDecoding } from "./decoding.ts";
import { buildExamples } from "./examples.ts";
import { buildExecution } from "./execution.ts";
import { addFarForms, checkDelaySlots } from "./instructions.ts";
import { checkItineraryClasses, itineraryTable } from "./itineraries.ts";
import { buildMemory } from "./memory.ts";
import type { Cpu, Model, Property } from "./model.ts";
import { buildPasses } from "./passes.ts";
import { buildPatterns } from "./patterns.ts";
import { buildBanks, isSubset } from "./registers.ts";
import { buildRelocations } from "./relocations.ts";
import { abandon, attemptEntry, buildAll, mapAll, numbered } from "./table.ts";
import { buildPeepholes } from "./peepholes.ts";

/**
 * Reads a shipped target by name, or a folder (`folder:target` for one of a family). Throws a `UserError` with
 * every mistake if there is any; warnings stay in `diagnostics`.
 */
export function loadModel(nameOrFolder: string, diagnostics: Diagnostics): Model {
  const model = diagnostics.attempt(() => buildModel(readSpec(nameOrFolder, diagnostics), diagnostics));
  if (model !== undefined && !diagnostics.failed) checkDelaySlots(model, diagnostics);
  // Patterns are otherwise ranked later; but one run is to report every mistake, and what is left of the model will do.
  if (model !== undefined && diagnostics.failed) rulesOf(model, diagnostics);
  diagnostics.throwIfFailed();
  if (model === undefined) throw new Error(`${nameOrFolder} was given up without a message`);
  return model;
}

function buildModel(spec: Spec, diagnostics: Diagnostics): Model {
  const pointerBits =
    spec.pointerBits ??
    fail(spec.name.span, "this spec does not say how wide an address is", {
      fix: "add a line such as 'pointerBits: 32'",
    });
  const bigEndian =
    (spec.byteOrder &&
      attemptEntry(spec.byteOrder, diagnostics, (order) => choiceOf(order, ["little", "big"]))) === "big";
  const context = new Context(
    spec,
    integerType(integerOf(pointerBits.value ?? abandon(), 8, 64)),
    bigEndian,
    diagnostics,
  );
  const features = numbered(context.features.all());
  const classes = numbered(context.classes.all().filter((each) => !isSubset(each)));
  const immediates = numbered(context.immediates.all());
  const composites = context.composites.all();
  context.formats.all();
  const instructions = numbered(context.instructions.all());
  addFarForms(instructions, context);
  const shortForms = buildShortForms(context);
  const encoded = [
    ...instructions.flatMap((each) => (each.encoding ? [{ ...each, encoding: each.encoding }] : [])),
    ...shortForms,
  ];
  checkDecoding(
    encoded.flatMap((each) => asStored(each, bigEndian)),
    bigEndian,
    diagnostics,
  );
  const itineraries = itineraryTable(context);
  checkItineraryClasses(instructions, itineraries.all(), context);
  const cpus = context.table("cpus", "CPU", (keys, { name }): Cpu => ({
    name: nameOf(name),
    span: name.span,
    features: context.features.getAll(keys.features),
    itinerary: keys.itinerary && itineraries.get(keys.itinerary),
  }));

  const added = new Set(spec.named.features.filter(({ layer }) => layer > 0).map(({ name }) => name.text));
  const ownFeatures = features.filter(({ name }) => added.has(name));
  const { defaults, triples, standIn } = spec.target;
  const kept = defaults?.features?.filter(({ text }) => !spec.removed.get("features")?.has(text));
  return {
    name: spec.name.text,
    span: spec.name.span,
    folders: spec.folders,
    family: spec.family,
    triples: diagnostics.attempt(() => mapAll(triples, nameOf)) ?? [],
    triplesSpan: (triples?.[0] ?? spec.name).span,
    standIn: flagOf(standIn),
    bigEndian,
    word: context.word,
    addressUnit: context.addressUnit,
    functionAlignment:
      spec.functionAlignment && Number(choiceOf(spec.functionAlignment.value, ["4", "8", "16", "32", "64"])),
    unalignedAccess: flagOf(spec.unalignedAccess?.value),
    codeAlignment: Math.min(4, ...encoded.map(({ encoding: { bytes } }) => bytes & -bytes)),
    features,
    cpus: cpus.all(),
    defaults: {
      cpu: diagnostics.attempt(() => defaults?.cpu && cpus.get(defaults.cpu)),
      features: [
        ...new Set([...(diagnostics.attempt(() => context.features.getAll(kept)) ?? []), ...ownFeatures]),
      ],
    },
    ownFeatures,
    refusedFeatures: buildAll(spec.refusedFeatures, diagnostics, (name) => expandRanges([name]).map(nameOf))
      .flat()
      .filter((name) => !context.features.has(name)),
    registers: context.registers.all,
    classes,
    banks: buildBanks(context),
    immediates,
    composites,
    operators: [...new Set(immediates.flatMap(({ operators }) => operators))].filter(
      (operator) => operator !== "",
    ),
    instructions,
    modes: numbered(context.modes.all()),
    patterns: buildPatterns(context),
    itineraries: itineraries.all(),
    passes: buildPasses(context),
    peepholes: buildPeepholes(context),
    properties: context
      .table("properties", "property", ({ type, values }, { name }): Property => ({
        name: identifierOf(name),
        span: name.span,
        type: values?.length ? mapAll(values, nameOf) : choiceOf(type, ["boolean", "integer"]),
      }))
      .all(),
    abis: buildAbis(context),
    shortForms,
    aliases: buildAliases(context),
    relocations: buildRelocations([...encoded, ...encodedForms(composites)], context),
    elf: buildElf(context),
    assembly: buildAssembly(context),
    memory: buildMemory(spec.named.memory, diagnostics, context.addressUnit),
    execution: buildExecution(context),
    examples: buildExamples(context),
  };
}
