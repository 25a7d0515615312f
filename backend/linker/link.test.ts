import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { linkFiles } from "../../cli/link.ts";
import { assembled, byLlvm, inspect, shipped } from "../../tests/support/assembly.ts";
import { folderWith } from "../../tests/support/spec.ts";
import { execute, ISAFORGE, lacks, succeed, tool } from "../../tests/support/tools.ts";
import { Diagnostics, formatDiagnostic } from "../diagnostics.ts";
import { disassembleElf } from "../disassembler/disassemble.ts";
import { ElfFile } from "../object/elf-reader.ts";
import { Archive } from "./archive.ts";
import { writeExecutable } from "./executable.ts";
import { link } from "./link.ts";
import { writeMap } from "./map.ts";

const { code, tree } = shipped("riscv32");
const objectsOf = (sources) =>
  sources.map((source, index) =>
    typeof source === "string" ? assembled(code, source, "", `${"abc"[index]}.s`) : source,
  );
const linked = (sources, options = {}) => link(code, objectsOf(sources), options, new Diagnostics());
const addresses = ({ symbols }) => Object.fromEntries(symbols.map(({ name, address }) => [name, address]));
const words = ({ sections }, name) => [
  ...new Int32Array(sections.find((section) => section.name === name).bytes.buffer),
];
const START = ".globl _start; _start: ";
const ROM_AND_RAM = [
  { name: "rom", start: 0x1000, size: 0x100, holds: [".vectors", "code", "constants"], stores: ["data"] },
  { name: "ram", start: 0x8000, size: 0x100, holds: ["data", "zeros"], stores: [] },
];

function mistakes(sources, options = {}) {
  const diagnostics = new Diagnostics();
  diagnostics.attempt(() => link(code, objectsOf(sources), options, diagnostics));
  return diagnostics.all.map(formatDiagnostic).join("\n");
}

describe("symbols", () => {
  test("strong beats weak, the largest common wins, and an undefined weak one is zero", () => {
    const program = linked([
      `${START} lla a0, t; jal none; .data; t: .word w, none; .weak w, none; w: .word 1; .comm c, 4, 4; .word c`,
      ".data; .globl w; w: .word 2; .comm c, 64, 32",
    ]);
    const { w, c } = addresses(program);
    expect(words(program, ".data")).toEqual([w, 0, 1, c, 2]);
    expect([w - addresses(program).t, c % 32, program.sections.at(-1).size]).toEqual([16, 0, 64]);
  });

  test("a COMDAT group is linked once", () => {
    const group = (value) => `.section .data.g,"awG",@progbits,g,comdat; .globl g; g: .word ${value}`;
    expect(
      words(linked([`${START} lla a0, g; ${group(1)}`, group(2)], { keepUnused: true }), ".data"),
    ).toEqual([1]);
  });

  test("the command line may define one", () => {
    expect(
      words(linked([`${START} .word uart`], { definitions: new Map([["uart", 0x1234]]) }), ".text"),
    ).toEqual([0x1234]);
  });
});

test("unused sections are dropped, and the map says so", () => {
  const program = linked([
    `.section .text.unused; unused: call missing; .section .text.used; used: ret; .section .text.start; ${START} call used; lla a0, __start_set
     .section set,"a"; .word 5; .section other,"a"; .word 6; .section .keep,"aR"; .word 7
     .section .init_array; .word 2; .section .init_array.5; .word 1`,
  ]);
  expect(program.sections.map(({ name }) => name)).toEqual([".text", "set", ".keep", ".init_array"]);
  expect([program.entry, words(program, ".init_array")]).toEqual([program.sections[0].address, [1, 2]]);
  expect(writeMap(program)).toMatch(
    /00010210 +4 +a.o:\(.text.used\)\n00010210 +0 +used\n[^]*Dropped as unused:\n +8 +a.o:\(.text.unused\)\n/,
  );
});

test("data runs in one region and is stored in another", () => {
  const program = linked(
    [
      `${START} .word __data_source, __data_start, __data_size, __bss_start, __bss_end, __stack, d, z
      .section .vectors,"a"; .word _start; .data; d: .word 9, 8; .bss; z: .zero 12`,
    ],
    { memory: ROM_AND_RAM },
  );
  expect(words(program, ".vectors")).toEqual([0x1004]);
  expect(words(program, ".text")).toEqual([0x1024, 0x8000, 8, 0x8008, 0x8014, 0x8100, 0x8000, 0x8008]);
  const { segments } = new ElfFile(writeExecutable(program), "x");
  expect(
    segments.map(({ address, loadAddress, fileSize, memorySize }) => [
      address,
      loadAddress,
      fileSize,
      memorySize,
    ]),
  ).toEqual([
    [0x1000, 0x1000, 0x24, 0x24],
    [0x8000, 0x1024, 8, 20],
  ]);
});

test.skipIf(lacks("llvm-mc"))("padding for relaxation is cut to what aligns the code", async () => {
  const source = `${START} call f; nop; .p2align 4; f: beqz a0, g; call f; .p2align 5; g: j _start; .word g - f`;
  const [relaxable, exact] = await Promise.all(
    ["+c,+relax", "+c"].map((features) => byLlvm("riscv32", source, features)),
  );
  const [cut, expected] = [relaxable, exact].map((file) => linked([file]));
  expect(relaxable.sections.find(({ name }) => name === ".text").size).toBeGreaterThan(cut.sections[0].size);
  expect([addresses(cut).f % 16, addresses(cut).g % 32]).toEqual([0, 0]);
  expect(Buffer.from(cut.sections[0].bytes).subarray(-4)).toEqual(
    Buffer.from(expected.sections[0].bytes).subarray(-4),
  );
});

test.each([
  [
    [`${START} nop; .type f, @function; f: call pritn; .size f, 8`, ".globl print; print: ret"],
    {},
    "error: nothing defines 'pritn'\nnote: used at a.o:(.text+0x4) in f\n  help: did you mean 'print'?",
  ],
  [
    [`${START} nop`, `nop; ${START} nop`],
    {},
    "error: '_start' is defined twice\nnote: defined at a.o:(.text+0x0)\nnote: defined at b.o:(.text+0x4)",
  ],
  [
    [`${START} j far`, ".zero 1 << 20; .globl far; far: ret"],
    {},
    "a.o:(.text+0x0): cannot reach 'far': the distance 1048580 does not fit R_RISCV_JAL, which takes a multiple of 2",
  ],
  [
    [`${START} lla a0, d; .data; d: .zero 250`],
    { memory: ROM_AND_RAM },
    "overflows the region 'rom' by 2 bytes; it ends at 0x1100\nnote: the first part that does not fit is a.o:(.data+0x0)",
  ],
  [
    [`${START} nop`],
    { memory: [ROM_AND_RAM[1], { ...ROM_AND_RAM[0], holds: [] }] },
    "no region of memory holds .text",
  ],
  [[`${START} nop`], { entry: "start" }, "nothing defines 'start'\n  help: did you mean '_start'?"],
  [["nop"], {}, "warning: nothing defines '_start', so the program starts at a.o:(.text+0x0)"],
  [[`${START} 1: addi a0, a0, %pcrel_lo(1b)`], {}, "needs a relative relocation at its label"],
  [[`${START} nop`, assembled(code, "nop", "+d", "b.s")], {}, "b.o follows ilp32d, but a.o follows ilp32"],
  [[assembled(shipped("riscv64").code, "nop")], {}, "test.o was made for riscv64, not for riscv32"],
])("mistake %#", (sources, options, message) => expect(mistakes(sources, options)).toContain(message));

describe.skipIf(lacks("llvm-ar"))("archives", () => {
  const members = {
    "a-member-with-a-long-name.o": ".globl f; f: call g",
    "g.o": ".globl g; g: ret",
    "unused.o": ".globl u, f2; u: call missing",
  };
  async function archiveWith(...flags) {
    const folder = folderWith(
      Object.fromEntries(
        Object.entries(members).map(([name, source]) => [name, assembled(code, source).bytes]),
      ),
    );
    await succeed([tool("llvm-ar"), ...flags, "lib.a", ...Object.keys(members).reverse()], { cwd: folder });
    return readFileSync(join(folder, "lib.a"));
  }

  test.each([["rc"], ["rcS"], ["rc", "--format=bsd"]])(
    "give the members that are needed (%s %s)",
    async (...flags) => {
      const program = linked(
        [new Archive(await archiveWith(...flags), "lib.a"), `${START} call f; .weak u; .word u`],
        { keepUnused: true },
      );
      expect(Object.keys(addresses(program)).sort()).toEqual(["_start", "f", "g"]);
      expect(writeMap(program)).toContain("lib.a(a-member-with-a-long-name.o):(.text)");
    },
  );

  test("that are damaged, like damaged objects, give a result or a message", async () => {
    const main = assembled(
      code,
      `${START} call f; la a0, d; .section .data.d,"awG",@progbits,d,comdat; d: .word c; .comm c, 4`,
    ).bytes;
    const archive = await archiveWith("rc");
    const edits = fc.array(
      fc.tuple(fc.boolean(), fc.nat(), fc.constantFrom(0, 1, 2, 4, 8, 0x30, 0x7f, 0x80, 0xff)),
      { minLength: 1, maxLength: 4 },
    );
    const property = fc.property(edits, (changes) => {
      const [object, library] = [Buffer.from(main), Buffer.from(archive)];
      for (const [first, at, byte] of changes)
        (first ? object : library)[at % (first ? object : library).length] = byte;
      const diagnostics = new Diagnostics();
      diagnostics.attempt(() => disassembleElf(code, tree, new ElfFile(object, "a.o"), { reloc: true }));
      diagnostics.attempt(() => {
        const program = link(
          code,
          [new ElfFile(object, "a.o"), new Archive(library, "lib.a")],
          {},
          diagnostics,
        );
        return [writeExecutable(program), writeMap(program)];
      });
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});

describe("images", () => {
  const folder = folderWith({
    "a.o": assembled(code, `${START} .word 0x11223344, d; .byte 0x55; .data; d: .half 0xbeef`).bytes,
    "memory.yaml":
      "memory:\n  rom: { start: 0xfff8, size: 16, holds: [code] }\n  ram: { start: 0x2_0000, size: 16, holds: [data, zeros] }\n",
  });
  const images = async (options) => {
    const files = await linkFiles(
      [join(folder, "a.o")],
      { output: "out.x", memory: join(folder, "memory.yaml"), ...options },
      new Diagnostics(),
    );
    return Object.fromEntries(
      [...files].map(([name, contents]) => [
        name,
        typeof contents === "string" ? contents : Buffer.from(contents).toString("hex"),
      ]),
    );
  };

  test.each([
    ["bin", undefined, "443322110000020055"],
    ["bin", 32, "443322110000020055000000"],
    ["readmemh", undefined, "11223344\n00020000\n00000055\n"],
    ["readmemh", 16, "3344\n1122\n0000\n0002\n0055\n"],
    ["logisim", 64, "v2.0 raw\n0002000011223344\n0000000000000055\n"],
    [
      "coe",
      32,
      "memory_initialization_radix=16;\nmemory_initialization_vector=\n11223344,\n00020000,\n00000055;\n",
    ],
    [
      "mif",
      32,
      "WIDTH=32;\nDEPTH=4;\nADDRESS_RADIX=HEX;\nDATA_RADIX=HEX;\nCONTENT BEGIN\n  0 : 11223344;\n  1 : 00020000;\n  2 : 00000055;\n  [3..3] : 0;\nEND;\n",
    ],
  ])("%s with words of %s bits", async (format, wordBits, expected) => {
    expect(await images({ format, wordBits, region: "rom" })).toEqual({ "out.x": expected });
  });

  test("each region gets a file", async () => {
    expect(await images({ format: "bin" })).toEqual({
      "out.rom.x": "443322110000020055",
      "out.ram.x": "efbe",
    });
  });

  test.skipIf(lacks("llvm-objcopy"))("Intel HEX reads back, across a boundary of 64 KB", async () => {
    const hex = (await images({ format: "ihex" }))["out.rom.x"];
    const back = join(folder, "back.o");
    await succeed([tool("llvm-objcopy"), "-I", "ihex", "-O", "elf32-littleriscv", "-", back], { input: hex });
    const [, { address, data }] = new ElfFile(readFileSync(back), back).sections.filter(
      ({ name }) => !name.endsWith("tab"),
    );
    expect([address, Buffer.from(data).toString("hex")]).toEqual([0xfff8, "443322110000020055"]);
  });

  test.skipIf(lacks("llvm-readelf"))("the executable is one that other tools accept", async () => {
    const report = await inspect(
      [tool("llvm-readelf"), "-lSs"],
      Buffer.from((await images({}))["out.x"], "hex"),
    );
    expect(report).toMatch(/LOAD .* 0x0000fff8 .* R E [^]*LOAD .* 0x00020000 .* RW /);
  });

  test("a failure leaves no file, and an input is never replaced", async () => {
    const before = readdirSync(folder);
    for (const flags of [
      ["-o", "a.o"],
      ["--entry", "none"],
      ["--format", "bin", "--word-bits", "12"],
      ["--memory", "a.o"],
      ["-lnone"],
    ]) {
      const { status, stderr } = await execute([...ISAFORGE, "link", "a.o", ...flags], { cwd: folder });
      expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: .*\n( {2}help: .*\n)?$/)]);
    }
    expect(readdirSync(folder)).toEqual(before);
  });
});
