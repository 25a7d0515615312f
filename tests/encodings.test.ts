/** Every form of every shipped target, on edge and seeded random operands: against LLVM, and there and back again. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Diagnostics } from "../backend/diagnostics.ts";
import { Decoder } from "../backend/disassembler/decoder.ts";
import { disassembleElf } from "../backend/disassembler/disassemble.ts";
import { ByteWriter } from "../backend/object/bytes.ts";
import { Encoder } from "../backend/object/encoder.ts";
import { Printer, underOperator } from "../backend/object/printer.ts";
import { MachineInstruction } from "../backend/object/streamer.ts";
import { passes, resolveFeatures } from "../backend/target/features.ts";
import { fitsOperand, NO_RELOCATION } from "../backend/target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../backend/target/operations.ts";
import { GENERATED } from "../generator/home.ts";
import { manifestsIn } from "../generator/manifest.ts";
import {
  assembled,
  byLlvm,
  hexOf,
  inspect,
  instructionsIn,
  loadedContents,
  shipped,
} from "./support/assembly.ts";
import { lacks, tool } from "./support/tools.ts";

const RANDOM_SAMPLES = 12;
/** Forms share their composites, so each takes only one in so many of the samples for those. */
const SPARSENESS = 17;
/** Forms that LLVM knows only by their aliases. */
const OWN_SPELLING = /\.fields$/;

/** Instructions for which llvm-objdump prefers other extended mnemonics. */
const LISTED_OTHERWISE = {
  mips: /^(addu\t.*zero$|jalr\t.zero|rdhwr)/,
  powerpc: /^(b|rotlwi|rlwinm|s[lr]wi\.|clrlwi)/,
};
/** Lines that llvm-mc reads in a way of its own. */
const READ_OTHERWISE = {
  // The sign of a branch's only operand is taken for a hint.
  powerpc: /^b\w+\t-/,
  // A number counts words, and a jump to another file is left short. It lacks one mode of `mov`.
  msp430: /^j\w+\t|^mov\S*\t@\w+\+, [^r]/,
  // With a symbol, only `test` gets the accumulator's short form.
  x86_64: /^test.\t\$outside.*%(al|[er]?ax)$/m,
};
/** RISC-V reserves many vector instructions whose result is the mask or an input, and LLVM refuses those. */
const MAY_BE_RESERVED = /^v\S+\s+(v0|(v\d+),.*\b\2)\b/;

class LinePrinter extends Printer {
  line(instruction, features) {
    this.out.length = 0;
    this.print(instruction, features);
    return Buffer.from(this.out.contents()).toString();
  }

  printAddress({ symbols, values, operators }, position) {
    if (symbols[position] < 0) this.printNumber(values[position]);
    else
      this.out.text(
        operators[position] < 0
          ? "outside"
          : underOperator(this.code.operators[operators[position]], "outside", ""),
      );
  }

  printNumber(value) {
    this.out.text(String(value));
  }
}

function edgesOf(kind) {
  const { members, min, max, align, wrap, names } = kind;
  if (members) return [...members.keys()].filter((id) => members[id]);
  const bits = Array.from({ length: 32 }, (_, bit) => 2 ** bit);
  // LLVM knows more names than a spec need list, and prints them, so unnamed values are left to the round trip.
  const values = names ? [...names.values()] : [0, -align, min, max, min + align, max - align, ...bits];
  return [...new Set(values.map((value) => (value < 0 ? value + wrap : value)))].filter(
    (value) => Number.isSafeInteger(value) && fitsOperand(kind, value),
  );
}

/** Each operand goes through its edges while the others are random; then all are random, and then all alike. */
function samplesOf(code, form, opcode) {
  const encoder = new Encoder(code, () => undefined);
  const variants = variantsOf(form);
  return variants
    .flatMap((variant, index) =>
      rowsOf(variant, opcode + index).filter(
        (_, row) => variants.length === 1 || (row + opcode) % SPARSENESS === 0,
      ),
    )
    .map((row) => instructionOf(opcode, row))
    .filter((instruction) => form.guard?.(instruction) !== false)
    .filter(
      (instruction) => form.bytes === 0 || new Diagnostics().attempt(() => encoder.encode(form, instruction)),
    );
}

/** The form with each composite narrowed to each of its encodings. */
function variantsOf(form) {
  return form.composites.reduce(
    (variants, { at, kind }) =>
      variants.flatMap(({ operands }) =>
        kind.encodings.map((each) => ({
          operands: operands.toSpliced(at, each.operands.length, ...each.operands),
        })),
      ),
    [form],
  );
}

function rowsOf(form, seed) {
  const edges = form.operands.map(edgesOf);
  const random = form.operands.map((kind, position) =>
    kind.members || kind.names
      ? fc.constantFrom(...edges[position])
      : fc
          .integer({
            min: Math.ceil(Math.max(kind.min, -(2 ** 52)) / kind.align),
            max: Math.floor(Math.min(kind.max, 2 ** 52) / kind.align),
          })
          .map((value) => value * kind.align + (value < 0 ? kind.wrap : 0))
          .filter((value) => fitsOperand(kind, value)),
  );
  const fixed = edges.flatMap((values, position) => values.map((value) => [position, value]));
  const rows = fc.sample(fc.tuple(...random), {
    seed,
    numRuns: form.operands.length > 0 ? fixed.length + 2 * RANDOM_SAMPLES : 1,
  });
  fixed.forEach(([position, value], index) => (rows[index][position] = value));
  for (const row of rows.slice(fixed.length + RANDOM_SAMPLES)) {
    form.operands.forEach((kind, position) => kind.members?.[row[0]] && (row[position] = row[0]));
  }
  return rows;
}

function instructionOf(opcode, values) {
  const instruction = Object.assign(new MachineInstruction(), { opcode });
  values.forEach((value, position) => (instruction.values[position] = value));
  return instruction;
}

/** With a symbol in each operand that takes one, under each operator. The second of a pair needs a first. */
function symbolicSamplesOf(code, form, opcode) {
  return form.operands.flatMap((kind, position) =>
    kind.relocations.flatMap((relocation, operator) => {
      const used = code.relocations[relocation];
      if (relocation === NO_RELOCATION || used?.via === "pair" || (used && used.patches.length !== 1))
        return [];
      const { operands } =
        variantsOf(form).find((each) => each.operands[position].relocations[operator] === relocation) ?? {};
      if (operands === undefined) return [];
      const instruction = instructionOf(
        opcode,
        operands.map(
          (each) =>
            edgesOf(each).at(each.members && code.refuseOptional.size > 0 ? 1 : -1) ?? edgesOf(each)[0],
        ),
      );
      instruction.values[position] = instruction.symbols[position] = 0;
      instruction.operators[position] = operator - 1;
      return [instruction];
    }),
  );
}

for (const { manifest } of manifestsIn(GENERATED).filter(({ manifest }) => !manifest.standIn)) {
  const [triple] = manifest.triples;
  const { code, tree } = shipped(triple);
  const forms = code.forms.map((form, index) => ({ form, opcode: FIRST_TARGET_OPCODE + index }));
  const isShort = (form) => form.bytes > 0 && form.expand !== undefined;
  const needs = (wanted) =>
    new Set(
      forms
        .filter(({ form }) => form.bytes > 0 && isShort(form) === wanted)
        .flatMap(({ form }) => form.test.requires),
    );
  const [full, all] = [needs(false), new Set([...needs(false), ...needs(true)])].map((ids) =>
    [...ids].map((id) => `+${code.features.names[id]}`).join(),
  );
  const defaults = code.features.defaults.map((id) => `+${code.features.names[id]}`).join();
  const printer = new LinePrinter(code, new ByteWriter());

  describe.each([
    ["the default features", defaults],
    ["every full form", full],
    ["short forms too", all],
  ])(`${manifest.name} with %s`, (_, features) => {
    const enabled = resolveFeatures(code.features, {}, { features });
    // What an alias computes from a constant is any sequence that gives it, so such aliases are run, not compared.
    const usable = forms.filter(
      ({ form }) =>
        form.syntax && passes(form.test, enabled) && !form.operands.some(({ name }) => name === "constant"),
    );
    // A branch whose number is an address, and its short form, are compared in whole programs.
    const mnemonicOf = ({ syntax }) => syntax[0].split(" ")[0];
    const takesAddress = ({ operands, relative }) =>
      code.relocations[operands[relative]?.relocations[0]]?.patches[0].kind === undefined &&
      operands[relative]?.relocations[0] >= 0;
    const addressed = new Set(usable.flatMap(({ form }) => (takesAddress(form) ? mnemonicOf(form) : [])));
    const numbered = usable.filter(({ form }) => !addressed.has(mnemonicOf(form)) || form.relative < 0);
    const encoded = numbered.filter(({ form }) => form.bytes > 0);
    // Assemblers differ on where a number counts from in a delayed branch.
    const plain = ({ form }) =>
      !(form.delayed && form.relative >= 0) &&
      form.operands.every((kind) => kind.members || !kind.relative || kind.max < 2 ** 24);
    const lines = (instructions) =>
      instructions
        .map((instruction) => printer.line(instruction))
        .filter((line) => !MAY_BE_RESERVED.test(line) && !READ_OTHERWISE[triple]?.test(line));
    const numeric = lines(
      numbered
        .filter(({ form }) => !OWN_SPELLING.test(form.name))
        .filter(plain)
        .filter(
          ({ form }) =>
            !form.operands.some((kind) =>
              kind.relocations.some((each) => code.relocations[each]?.patches.length === 0),
            ),
        )
        .flatMap(({ form, opcode }) => samplesOf(code, form, opcode)),
    );
    const labelled = (all) =>
      [...code.dialect.preamble, ...all.map((line, index) => `line${index}: ${line}`), ""].join("\n");

    test.skipIf(lacks("llvm-mc", "llvm-objdump"))(
      "gives llvm-mc's bytes, and llvm-objdump's listing",
      async () => {
        const source = labelled(numeric);
        const [ours, theirs] = [assembled(code, source, features), await byLlvm(triple, source, features)];
        const [mine, expected] = [ours, theirs].map((file) => {
          const text = hexOf(file);
          const starts = new Map(file.symbols().map(({ name, value }) => [name, 2 * value]));
          return numeric.map(
            (line, index) =>
              `${line}: ${text.slice(starts.get(`line${index}`), starts.get(`line${index + 1}`))}`,
          );
        });
        expect(mine.length).toBeGreaterThan(usable.length);
        expect(
          mine
            .map((line, index) => [line, expected[index]])
            .filter(([a, b]) => a !== b)
            .slice(0, 20),
        ).toEqual([]);

        const listed = instructionsIn(
          Buffer.from(disassembleElf(code, tree, theirs, { features })).toString(),
        );
        const wanted = instructionsIn(
          await inspect([tool("llvm-objdump"), "-d", `--mattr=${features}`], theirs.bytes),
        );
        const mnemonic = (line) => line?.split(/\s/)[0];
        expect(listed.length).toBe(wanted.length);
        expect(
          listed
            .map((line, index) => [line, wanted[index]])
            .filter(([a, b]) => mnemonic(a) !== mnemonic(b) && !LISTED_OTHERWISE[triple]?.test(a))
            .slice(0, 20),
        ).toEqual([]);
      },
    );

    test.skipIf(lacks("llvm-mc"))("gives llvm-mc's relocations", async () => {
      const source = labelled(
        lines(
          usable
            .filter(({ form }) => !OWN_SPELLING.test(form.name))
            .flatMap(({ form, opcode }) => symbolicSamplesOf(code, form, opcode)),
        ),
      );
      const theirs = loadedContents(await byLlvm(triple, source, features));
      expect(theirs[".text"].relocations.length).toBeGreaterThan(0);
      expect(loadedContents(assembled(code, source, features))).toEqual(theirs);
    });

    test("encodes, decodes, prints and parses back to the same bytes", () => {
      const decoder = new Decoder(code, tree, enabled);
      // The assembler would shorten a full form, so those are checked where there are no short ones.
      // A short form with a composite is used only where it is the shorter, which the test against llvm-mc covers.
      const checked = encoded.filter(({ form }) =>
        isShort(form) ? form.composites.length === 0 : features !== all || all === full,
      );
      const samples = checked.flatMap(({ form, opcode }) =>
        samplesOf(code, form, opcode)
          .filter((instruction) => !form.shorten?.(instruction, new MachineInstruction(), enabled))
          .map((instruction) => ({ form, instruction })),
      );
      const [out, encoder] = [new ByteWriter(), new Encoder(code, () => undefined)];
      const [exact, preferred] = [[], []];
      for (const { form, instruction } of samples) {
        const [at, size] = [out.length, encoder.encode(form, instruction)];
        out.append(encoder.bytes.subarray(0, size));
        expect(decoder.decode(out.bytes, at, out.length), printer.line(instruction)).toBe(size);
        exact.push(printer.line(decoder.instruction));
        preferred.push(isShort(form) ? exact.at(-1) : printer.line(decoder.full(), enabled));
        if (decoder.instruction.opcode === instruction.opcode)
          expect(exact.at(-1)).toBe(printer.line(instruction));
      }
      for (const text of [exact, preferred]) {
        expect(
          hexOf(assembled(code, [...code.dialect.preamble, ...text].join("\n"), features)) ===
            Buffer.from(out.contents()).toString("hex"),
        ).toBe(true);
      }
    });
  });
}
