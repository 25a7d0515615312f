import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith, modelOf } from "../../tests/support/spec.ts";
import { lacks, succeed, tool } from "../../tests/support/tools.ts";
import { Sampler } from "../semantics/samples.ts";
import { banksOf } from "./banks.ts";
import { describeBanks } from "./describe.ts";

const HEAD = "version: 1\npointerBits: 32\n";

test("a bank covers subclasses and the classes of sub-registers, and says why", () => {
  const model = modelOf(`${HEAD}
subRegisters: { low: { offset: 0, bits: 16 } }
registers:
  w0..w2: { bits: 16 }
  d0..d2: { bits: 32, parts: { low: [w0..w2] } }
  v0: { bits: 64 }
classes:
  D: { registers: [d0..d2] }
  W: { registers: [w0, w1] }
  V: { registers: [v0], types: [integer vector, float] }
banks:
  Data: { classes: [D] }`);
  expect(describeBanks(model)).toEqual([
    "inferred class (D with low in W): d0 d1",
    "bank Data: 32 bits",
    "  covers D, which is listed",
    "  covers W, which holds low of each register in (D with low in W)",
    "  covers (D with low in W), which is a subclass of D",
    "  partial mappings of 16, 32 bits",
    "  holds i64 as 2 parts of 32 bits",
    "  holds i128 as 4 parts of 32 bits",
    "  holds v4i16 as 4 parts of 16 bits",
    "  holds v2i32 as 2 parts of 32 bits",
    "bank VBank: 64 bits",
    "  covers V, which is listed",
    "  partial mappings of 32, 64 bits",
    ...["v16i8", "v8i16", "v4i32", "v2i64"].map((type) => `  holds ${type} as 2 parts of 64 bits`),
  ]);
});

/**
 * Registers of 8 to 64 bits in random classes and banks. Some have a low half, and some a high one too. Two halves
 * are built alike, since TableGen would otherwise give parts at different places the same index.
 */
function randomFile(sampler) {
  const widths = [8, 16, 32, 64];
  const count = 3 + sampler.below(4);
  const levels = widths.map((bits) =>
    Array.from({ length: count }, (_, index) => ({ name: `r${bits}_${index}`, bits, parts: {}, shape: "" })),
  );
  for (const [level, registers] of levels.slice(1).entries()) {
    const free = sampler.shuffled(levels[level]);
    for (const register of registers) {
      if (free.length === 0 || sampler.oneIn(5)) continue;
      const low = free.pop();
      const twin = sampler.oneIn(3) ? free.findIndex(({ shape }) => shape === low.shape) : -1;
      register.parts[`low${low.bits}`] = low.name;
      if (twin >= 0) register.parts[`high${low.bits}`] = free.splice(twin, 1)[0].name;
      register.shape = low.shape + Object.keys(register.parts);
    }
  }
  const drawn = Array.from({ length: 4 + sampler.below(6) }, (_, index) => {
    const registers = sampler.shuffled(sampler.pick(levels)).slice(sampler.below(count));
    return { name: `C${index}`, bits: registers[0].bits, names: registers.map(({ name }) => name) };
  });
  // Of two equal classes, TableGen makes only one a subclass of the other.
  const classes = [...new Map(drawn.map((each) => [each.names.toSorted().join(), each])).values()];
  const banks = [0, 1, 2].map(() =>
    sampler
      .shuffled(classes)
      .slice(0, 1 + sampler.below(2))
      .map(({ name }) => name),
  );
  const indices = [8, 16, 32].flatMap((bits) => [
    [`low${bits}`, 0, bits],
    [`high${bits}`, bits, bits],
  ]);
  return { registers: levels.flat(), classes, banks, indices };
}

function asYaml({ registers, classes, banks, indices }) {
  const listed = (parts) => Object.fromEntries(Object.entries(parts).map(([index, name]) => [index, [name]]));
  const sections = {
    subRegisters: indices.map(([name, offset, bits]) => [name, { offset, bits }]),
    registers: registers.map(({ name, bits, parts }) => [name, { bits, parts: listed(parts) }]),
    classes: classes.map(({ name, names }) => [name, { registers: names }]),
    banks: banks.map((listed, index) => [`B${index}`, { classes: listed }]),
  };
  return (
    HEAD +
    Object.entries(sections)
      .map(([key, rows]) => `${key}: ${JSON.stringify(Object.fromEntries(rows))}\n`)
      .join("")
  );
}

function asTableGen({ registers, classes, banks, indices }) {
  return [
    'include "llvm/Target/Target.td"',
    "def T : Target;",
    ...indices.map(([name, offset, bits]) => `def ${name} : SubRegIndex<${bits}, ${offset}>;`),
    ...registers.map((register) => {
      const parts = Object.entries(register.parts);
      const lists = `let SubRegIndices = [${parts.map(([index]) => index)}]; let SubRegs = [${parts.map(([, name]) => name)}];`;
      return `def ${register.name} : Register<"${register.name}"> { ${lists} }`;
    }),
    ...classes.map(
      ({ name, bits, names }) => `def ${name} : RegisterClass<"T", [i${bits}], ${bits}, (add ${names})>;`,
    ),
    ...banks.map((listed, index) => `def B${index}RegBank : RegisterBank<"B${index}", [${listed}]>;`),
  ].join("\n");
}

describe.skipIf(lacks("llvm-tblgen", "llvm-include"))("against llvm-tblgen", () => {
  const seeds = Array.from({ length: Number(process.env.BANK_SEEDS ?? 8) }, (_, seed) => seed);
  test.concurrent.each(seeds)(
    "random register file %i has the same classes, coverage and sizes",
    async (seed) => {
      const file = randomFile(new Sampler(`banks ${seed}`));
      const path = join(folderWith({}), "file.td");
      writeFileSync(path, asTableGen(file));
      const command = [tool("llvm-tblgen"), "-I", tool("llvm-include"), path];
      const [info, banks] = [
        await succeed([...command, "-gen-register-info"]),
        await succeed([...command, "-gen-register-bank"]),
      ];
      const members = new Map(
        [...info.matchAll(/const MCPhysReg (\w+)\[\] = \{([^}]*)\}/g)].map(([, name, list]) => [
          name,
          list
            .match(/r\d+_\d/g)
            ?.sort()
            .join(),
        ]),
      );
      const sizes = /Sizes\[\] = \{([^}]*)\}/
        .exec(banks)[1]
        .replace(/\/\/.*/g, "")
        .match(/\d+/g)
        .map(Number);
      const theirs = sizes.map((size, index) => {
        const [, data] = new RegExp(`B${index}RegBankCoverageData\\[\\] = \\{([^}]*)\\}`).exec(banks);
        return {
          size,
          covered: [...data.matchAll(/T::(\w+)RegClassID/g)].map(([, name]) => members.get(name)).sort(),
        };
      });

      const derived = banksOf(modelOf(asYaml(file)));
      const show = ({ registers }) =>
        registers
          .map(({ name }) => name)
          .sort()
          .join();
      expect(derived.hierarchy.classes.map(show).sort()).toEqual([...members.values()].sort());
      expect(
        derived.all
          .slice(0, 3)
          .map(({ size, covered }) => ({ size, covered: [...covered.keys()].map(show).sort() })),
      ).toEqual(theirs);
    },
  );
});
