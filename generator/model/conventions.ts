/** What surrounds the instructions: ELF conventions and the dialect of assembly. */
import { fail, nearestMatch } from "../../backend/diagnostics.ts";
import type { Attributes } from "../../backend/target/machine-code.ts";
import { choiceOf, flagOf, integerOf, nameOf, powerOfTwoOf, wordOf } from "../read/scalars.ts";
import { entriesOf, type Text } from "../read/values.ts";
import type { Context } from "./context.ts";
import type { Assembly, Elf } from "./machine-code.ts";
import { Expansion } from "./steps.ts";
import { attemptEntry, buildAll, mapAll } from "./table.ts";

const PLAIN_ELF: Elf = {
  machine: 0,
  flags: [],
  attributes: undefined,
  symbols: [],
  inPlace: false,
  sections: [],
  threadPointerBias: 0,
  dynamicTlsBias: 0,
  relaxation: undefined,
};
const PLAIN_ASSEMBLY: Assembly = {
  comment: "#",
  data: [],
  alignsInBytes: false,
  nop: [],
  options: [],
  ignoredSuffixes: [],
  directives: [],
  fillsSlotsUnless: undefined,
  preamble: [],
  aroundInline: [],
  registerNumbers: false,
};

export function buildElf(context: Context): Elf {
  const { spec, diagnostics } = context;
  const abis = context.table("abis", "ABI", (_, { name }) => name.text);
  const elf =
    spec.elf &&
    attemptEntry(spec.elf, diagnostics, (keys, entry): Elf => {
      const attributes: Attributes | undefined = keys.attributes && {
        section: wordOf(keys.attributes.section),
        type: integerOf(keys.attributes.type, 1, 0xffff_ffff),
        vendor: wordOf(keys.attributes.vendor),
        tags: mapAll(
          entriesOf(keys.attributes.tags),
          ([name, { tag, value, text, features, shorthands }]) => ({
            name: nameOf(name),
            tag: integerOf(tag),
            shorthands: entriesOf(shorthands).map(
              ([word, words]) => [wordOf(word), words.map(wordOf)] as const,
            ),
            value: text ? wordOf(text) : value && integerOf(value),
            features: buildAll(
              entriesOf(features).map((pair) => ({ ...entry, value: pair })),
              diagnostics,
              ([feature, word]) => ({ feature: context.features.get(feature).id, text: wordOf(word) }),
            ),
          }),
        ),
      };
      return {
        machine: keys.machine ? integerOf(keys.machine, 0, 0xffff) : 0,
        flags: buildAll(
          (keys.flags ?? []).map((value) => ({ ...entry, value })),
          diagnostics,
          (flag) => ({
            value: integerOf(flag.value, 0, 0xffff_ffff),
            abis: abis.getAll(flag.abis),
            condition: context.conditionOf(flag),
          }),
        ),
        attributes,
        symbols: mapAll(entriesOf(keys.symbols), ([name, place]) => {
          const [section = place, offset] = place.pieces(/[^\s+][^+]*?(?=\s*(\+|$))/g);
          return { name: wordOf(name), section: wordOf(section), offset: offset ? integerOf(offset) : 0 };
        }),
        inPlace: flagOf(keys.inPlace),
        sections: mapAll(entriesOf(keys.sections), ([name, { type, alignment, bytes }]) => {
          if (!/^(\s*[\da-f]{2})*\s*$/i.test(bytes.text))
            fail(bytes.span, "expected pairs of hexadecimal digits");
          const data = [...Buffer.from(bytes.text.replace(/\s/g, ""), "hex")];
          return {
            name: wordOf(name),
            type: integerOf(type, 1, 0xffff_ffff),
            alignment: powerOfTwoOf(alignment),
            data,
          };
        }),
        threadPointerBias:
          keys.threadPointerBias?.text === "end"
            ? "end"
            : keys.threadPointerBias
              ? integerOf(keys.threadPointerBias)
              : 0,
        dynamicTlsBias: keys.dynamicTlsBias ? integerOf(keys.dynamicTlsBias) : 0,
        relaxation: keys.relaxation && {
          feature: context.features.get(keys.relaxation.feature),
          marker: relocationNamed(keys.relaxation.marker, context),
          marks: relocationNamed(keys.relaxation.marks, context),
        },
      };
    });
  return elf ?? PLAIN_ELF;
}

export function buildAssembly(context: Context): Assembly {
  const { spec, diagnostics, features } = context;
  const checkChanges = (changes: Text): string => {
    for (const { text, span } of changes.pieces(/[^\s,]+/g)) {
      if (!/^[+-]/.test(text) || !features.has(text.slice(1))) {
        fail(
          span,
          `expected '+' or '-' and a feature, found '${text}'`,
          nearestMatch(text.slice(1), features.names()),
        );
      }
    }
    return changes.text;
  };
  const assembly =
    spec.assembly &&
    attemptEntry(spec.assembly, diagnostics, (keys, entry): Assembly => {
      if (keys.comment && !/^([#;!@|]|\/\/|--)$/.test(keys.comment.text))
        fail(keys.comment.span, "a comment starts with one of # ; ! @ | // --");
      return {
        comment: keys.comment?.text ?? PLAIN_ASSEMBLY.comment,
        data: mapAll(entriesOf(keys.data), ([name, bytes]) => {
          if (!/^\.\w+$/.test(name.text)) fail(name.span, "a directive is a dot and a name, such as .word");
          return [name.text.toLowerCase(), Number(choiceOf(bytes, ["1", "2", "4", "8"]))] as const;
        }),
        alignsInBytes: choiceOf(keys.align, ["power", "bytes"]) === "bytes",
        nop:
          (keys.nop &&
            attemptEntry({ ...entry, value: keys.nop }, diagnostics, (nop) =>
              new Expansion(nop, [], context).steps(),
            )) ??
          [],
        options: mapAll(
          entriesOf(keys.options),
          ([word, changes]) => [wordOf(word), checkChanges(changes)] as const,
        ),
        ignoredSuffixes: mapAll(keys.ignoredSuffixes, wordOf),
        directives: mapAll(entriesOf(keys.directives), ([words, effect]) => {
          if (!/^\.\w+( [\w=]+)?$/.test(words.text))
            fail(words.span, "expected a directive, and perhaps its first word, as in '.set noreorder'");
          return [
            words.text.toLowerCase(),
            /^(push|pop)$/.test(effect.text) ? effect.text : checkChanges(effect),
          ] as const;
        }),
        fillsSlotsUnless: keys.fillsSlotsUnless && features.get(keys.fillsSlotsUnless),
        preamble: mapAll(keys.preamble, lineOf),
        aroundInline: mapAll(keys.aroundInline, lineOf),
        registerNumbers: flagOf(keys.registerNumbers),
      };
    });
  return assembly ?? PLAIN_ASSEMBLY;
}

function lineOf({ text, span }: Text): string {
  return /^[ -~]*$/.test(text) ? text : fail(span, "expected one line of plain text");
}

export function relocationNamed({ text, span }: Text, context: Context): string {
  const names = context.spec.named.relocations.map(({ name }) => name.text);
  return names.includes(text) ? text : fail(span, `unknown relocation '${text}'`, nearestMatch(text, names));
}
