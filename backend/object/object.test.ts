import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import {
  assembled,
  assemblyMistakes,
  byLlvm,
  hexOf,
  inspect,
  instructionsIn,
  loadedContents,
  shipped,
} from "../../tests/support/assembly.ts";
import { generateTarget } from "../../tests/support/spec.ts";
import { lacks, tool } from "../../tests/support/tools.ts";
import { TOY } from "../../tests/support/toy.ts";
import { Diagnostics } from "../diagnostics.ts";
import { disassembleElf, disassembleImage } from "../disassembler/disassemble.ts";
import { link } from "../linker/link.ts";
import { resolveFeatures } from "../target/features.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import { ElfFile } from "./elf-reader.ts";
import { ObjectStreamer } from "./object-streamer.ts";
import { MachineInstruction, SectionFlag, SectionType, TEXT } from "./streamer.ts";
import { Binding, NO_SYMBOL, SymbolKind, SymbolTable, Visibility } from "./symbols.ts";
import { TextStreamer } from "./text-streamer.ts";

const riscv = shipped("riscv32");
const featuresOf = (features) => resolveFeatures(riscv.code.features, {}, { features });
const text = (bytes) => Buffer.from(bytes).toString();

/** A little of everything that a compiler sends. An address is `[symbol, offset, operator]`. */
function stream(Streamer) {
  const { code } = riscv;
  const symbols = new SymbolTable();
  const out = new Streamer(code, symbols, { abi: "ilp32", features: featuresOf("+a,+d") });
  const symbol = (name, binding, more) =>
    Object.assign(symbols.info(symbols.intern(name, binding)), more) && symbols.find(name);
  const send = (name, ...operands) => {
    const instruction = Object.assign(new MachineInstruction(), {
      opcode: FIRST_TARGET_OPCODE + code.forms.findIndex((form) => form.name === name),
    });
    operands.forEach((operand, position) => {
      const [target, value, operator] = Array.isArray(operand) ? operand : [NO_SYMBOL, operand];
      instruction.symbols[position] = target;
      instruction.values[position] =
        typeof value === "string" ? code.registers.findIndex((names) => names.includes(value)) : (value ?? 0);
      instruction.operators[position] = code.operators.indexOf(operator);
    });
    out.instruction(instruction);
  };
  const main = symbol("main", Binding.Global, { kind: SymbolKind.Function, visibility: Visibility.Hidden });
  const odd = symbol('an "odd" name', Binding.Local, { kind: SymbolKind.Object });
  const [weak, counter, block, table] = [
    symbol("maybe", Binding.Weak),
    symbol("counter", Binding.Global),
    symbols.newLabel(),
    symbols.newLabel(),
  ];
  symbol("unused", Binding.Global);
  out.section(TEXT);
  out.label(main);
  send("lui", "a0", [odd, 4, "%hi"]);
  send("lla", "a1", [odd, -4]);
  send("lui", "a2", [counter, 0, "%tprel_hi"]);
  send("cas.w", "a0", "t0", "a1", "a2", "a3");
  out.features(featuresOf("+a,+d,+c,+zbb"));
  send("beq", "a0", "zero", [block]);
  send("clz", "a0", "a0");
  send("addi", "a0", "zero", 1);
  out.align(8);
  out.label(block);
  send("fadd.d", "fa0", "fa1", "fa2", 7);
  send("call", [weak]);
  out.endSymbol(main);
  out.section({ name: ".rodata.t", type: SectionType.Contents, flags: SectionFlag.Allocate, group: main });
  out.label(odd);
  out.bytes(Buffer.from('say "hi"\n\0'));
  out.bytes(Uint8Array.of(1, 2, 200));
  out.align(4);
  out.label(table);
  out.address(4, block, 0, NO_SYMBOL);
  out.zeros(3);
  out.alias(symbol("other", Binding.Weak), odd, 2);
  out.common(symbol("shared", Binding.Global, { kind: SymbolKind.Object }), 8, 4);
  return out.finish();
}

describe("the two streamers", () => {
  const object = new ElfFile(stream(ObjectStreamer), "x.o");
  const named = (file) =>
    file
      .symbols()
      .filter(({ name }) => /^\w/.test(name))
      .map(({ name, value, size, binding, kind, other }) => `${name} ${[value, size, binding, kind, other]}`)
      .sort();

  test("agree through our assembler", () => {
    const again = assembled(riscv.code, stream(TextStreamer));
    expect([loadedContents(again), named(again)]).toEqual([loadedContents(object), named(object)]);
    expect(named(object).map((line) => line.split(" ")[0])).toEqual([
      "an",
      "counter",
      "main",
      "maybe",
      "other",
      "shared",
    ]);
  });

  test.skipIf(lacks("llvm-mc"))("agree through llvm-mc", async () => {
    expect(loadedContents(await byLlvm("riscv32", text(stream(TextStreamer)), ""))).toEqual(
      loadedContents(object),
    );
  });

  test.skipIf(lacks("llvm-readelf"))("record the ABI, the features, the group and the target", async () => {
    const report = await inspect([tool("llvm-readelf"), "-hgA"], object.bytes);
    expect(report).toMatch(/Flags: +0x1, RVC\n/);
    expect(report).toMatch(/Value: rv32i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_.*zbb1p0\n/);
    expect(report).toMatch(/COMDAT group .*\[main\] contains 2 sections/);
    expect(object.record.name).toBe("riscv32");
  });
});

test.skipIf(lacks("llvm-readelf"))("an object may have more than 65,280 sections", async () => {
  const source = Array.from({ length: 66_000 }, (_, n) => `.section .text.f${n}; f${n}: ret`).join("\n");
  const file = assembled(riscv.code, `${source}\n.globl _start; _start: call f0`);
  expect(await inspect([tool("llvm-readelf"), "-s"], file.bytes)).toMatch(/LOCAL +DEFAULT +66001 f65999\n/);
  expect(link(riscv.code, [file], {}, new Diagnostics()).sections[0].size).toBe(16);
});

describe("a big-endian CPU with instructions of several lengths", () => {
  let code, tree;
  beforeAll(async () => {
    const target = await generateTarget(TOY);
    [code, tree] = [target.load("assembler").machineCode, target.load("decoder")];
  });

  test.each([
    ["add r1, r2, sp", "0257", "add\tr1, r2, r7"],
    ["addi r1, r1, #-2 ; a comment", "127e", "addi\tr1, r1, #-0x2"],
    ["set r3, 0xbeef", "2003beef", "set\tr3, 0xbeef"],
    ["big -0x7edcba9876543211", "30008123456789abcdef", "big\t-9141386507638288913"],
    ["x: bz r2, x - 2", "42ff", "bz\tr2, 0xfffe"],
  ])("%s", (source, bytes, listed) => {
    expect(hexOf(assembled(code, source))).toBe(bytes);
    expect(instructionsIn(text(disassembleImage(code, tree, Buffer.from(bytes, "hex"), {})))).toEqual([
      listed,
    ]);
  });

  test("relaxes, pads, relocates and links", () => {
    const objects = [
      assembled(code, ".globl _start\n_start: bz r0, far\nset r1, far + 1\n.balign 16\n.word far"),
      assembled(code, ".globl far\nfar: add r0, r0, r0"),
    ];
    const { sections } = link(code, objects, { base: 0x100 }, new Diagnostics());
    expect(Buffer.from(sections[0].bytes).toString("hex")).toBe(
      ["4803", "50000010", "20010113", "1000".repeat(3), "0112", "0200"].join(""),
    );
  });

  test("says what it cannot relocate", () => {
    expect(assemblyMistakes(code, "bnz r0, outside")).toEqual([
      expect.stringContaining("'bnz' has no relocation for a symbol that is not a label within its reach"),
    ]);
    expect(assemblyMistakes(code, ".byte outside")).toEqual([
      expect.stringContaining("toy has no relocation for an address in 8 bits"),
    ]);
  });

  test.skipIf(lacks("llvm-readelf"))("writes an ELF file that others can read", async () => {
    const report = await inspect(
      [tool("llvm-readelf"), "-hrs"],
      assembled(code, "set r0, outside + 2").bytes,
    );
    expect(report).toMatch(/big endian[^]*00000000 +00000101 .*outside \+ 2/);
  });
});

describe("the disassembler", () => {
  const listing = (source, options = {}) =>
    text(disassembleElf(riscv.code, riscv.tree, assembled(riscv.code, source, "+c"), options));

  test("shows symbols, targets, aliases and relocations, and steps over what it cannot decode", () => {
    expect(
      listing(
        "f: li a0, 1\n1: bnez a0, 1b\n.word 0xffffffff\ng: tail outside\n.zero 16\n.type o, @object\no: .byte 1, 2, 3",
        { reloc: true },
      ),
    ).toBe(`
test.o:\tfile format elf32-riscv32

Disassembly of section .text:

00000000 <f>:
       0: 4505         \tli\ta0, 0x1
       2: e101         \tbnez\ta0, 0x2 <f+0x2>
       4: ffffffff     \t<unknown>

00000008 <g>:
       8: 00000317     \tauipc\tt1, 0x0
\t\t00000008:  R_RISCV_CALL_PLT\toutside
       c: 00030067     \tjr\tt1
\t\t...

00000020 <o>:
      20: 01 02 03     \t.byte\t0x1, 0x2, 0x3
`);
  });

  test("can show instructions as they are encoded", () => {
    expect(instructionsIn(listing("li a0, 1; li a0, 99", { aliases: false }))).toEqual([
      "c.li\ta0, 0x1",
      "addi\ta0, zero, 0x63",
    ]);
  });

  test("accounts for every byte of any image", () => {
    const property = fc.property(fc.uint8Array({ maxLength: 200, size: "max" }), (bytes) => {
      const shown = [
        ...text(disassembleImage(riscv.code, riscv.tree, bytes, { aliases: false })).matchAll(
          /: ([\da-f ]+)\t/g,
        ),
      ];
      expect(shown.map(([, digits]) => digits.replaceAll(" ", "")).join("").length).toBe(2 * bytes.length);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
