import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  assembled,
  assemblyMistakes,
  byLlvm,
  hexOf,
  loadedContents,
  shipped,
} from "../../tests/support/assembly.ts";
import { folderWith } from "../../tests/support/spec.ts";
import { lacks } from "../../tests/support/tools.ts";
import { Diagnostics, UserError } from "../diagnostics.ts";
import { ElfFile } from "../object/elf-reader.ts";
import { ObjectStreamer } from "../object/object-streamer.ts";
import { SymbolTable } from "../object/symbols.ts";
import { TextStreamer } from "../object/text-streamer.ts";
import { resolveFeatures } from "../target/features.ts";
import { InlineAssembler } from "./assemble.ts";

const { code } = shipped("riscv64");
const FEATURES = "+m,+a,+f,+d,+c";

const SOURCES = {
  data: String.raw`
    .data
    .byte 1, -1, 255, 'a', '\n', 010, 0b101, 0XfF
    .half -32768; .2byte 65535; .word 0xdeadbeef; .4byte -1; .dword -2; .quad 0xffffffffffffffff
    .octa 0x0123456789abcdef0011223344556677
    .ascii "a\tb\\\"#;\101\x41", "é"; .asciz "x"; .string ""
    .float 1.5, -2e-3, 3; .double 0.1, -1e300, inf
    .uleb128 624485, 0; .sleb128 -123456, 63, 64
    .zero 3; .space 2, 7; .skip 1; .fill 2, 4, 0x01020304; .fill 3
    .balign 8, 0xee; .byte 1; .p2align 4,,3; .byte 2; .align 2; .org 0x100, 9
    .bss
    .zero 100; .p2align 6; .word 0`,
  expressions: `
    .data
    .quad 1 + 2 * 3, 1 << 2 + 1, 7 & 3 + 1, -7 / 2, -7 % 2, -8 >> 1, ~5, !5, !0, (1 + 2) * 3, 6 ^ 3 | 8, - - 1
    .quad 1 < 2, 1 >= 2, 1 == 1, 1 != 1, 1 <> 2, 2 && 3, 0 || 0, 1 + 1 == 2`,
  symbols: `
    .equ A, 5
    .set B, A * 2
    C = B + 1
    .set B, 1
    start: addi a0, a0, A; addi a0, a0, B; li a1, C
    "odd name": lui a0, %hi(0x12345678); addi a0, a0, %lo(0x12345abc)
    lui a0, %hi(table + 8); lw a0, %lo(table + 8)(a0); sw a0, (a1); amoadd.w a0, a1, 0(a2); lw a0, (4 + 4)(a1)
    .data
    table: .word start, start + 4, outside - 1, 2f - 1f, .Lend - table, . - table, LATER
    1: .quad "odd name", copy
    2: .set copy, table + 2
    .equ LATER, 77
    .Lend:`,
  calls: `
    .globl exported; .weak maybe
    here: call here; call exported; call maybe@plt; tail outside; jal here; j exported; jump here, t0
    exported: lla a0, here; la a1, outside; lw a2, outside; sd a2, outside, t0; fld fa0, outside, t1
    .set late, here; .weak late; call late
    .option push; .option pic; la a1, outside; .option pop
    1: auipc a0, %pcrel_hi(here + 2); addi a0, a0, %pcrel_lo(1b)
    addi a0, a0, %pcrel_lo(1f); 1: auipc a0, %got_pcrel_hi(here)`,
  branches: `
    1: beqz a0, 2f; beqz a0, 3f; beqz a0, 4f; blt a0, a1, 4f; j 2f; j 3f; j 4f; c.j 4f; c.bnez a0, 3f
    2: bnez a0, .; beqz a0, . + 8; beqz a0, 2b + 2; beq a0, a1, outside
    .zero 300; 3: .zero 5000
    4: bnez a0, 1b; j 1b
    .p2align 4; nop; .option norvc; .p2align 3; j 4b; .p2align 5
    .data
    .word 4b - 1b; .uleb128 4b - 1b`,
  "branches that push each other out of reach": `${Array.from({ length: 20 }, (_, n) => `beqz a0, .L${n}`).join("\n")}
    .zero 214
    ${Array.from({ length: 20 }, (_, n) => `.L${n}: .zero ${n === 18 ? 6 : 2}`).join("\n")}`,
  macros: String.raw`
    .macro save register, offset=8, rest:vararg
      sd \register, \offset(sp)
      .ifnb \rest
        save \rest
      .endif
    .endm
    .macro spin n:req
      .if \n == 0
        .exitm
      .elseif \n > 2
        nop
      .else
        loop\@\()x: j loop\@\()x
      .endif
      spin (\n - 1)
    .endm
    save ra; save s0, 16, s1, 24; save offset=32, register=s2; save s3 40; spin 3
    .rept 2
      .irp r, a0, a1
        mv \r, zero
      .endr
    .endr
    .irpc n, 123
      addi a\n, a0, \n
    .endr
    .ifdef missing
      .if 1
        .error "no"
      .endif
    .else
      ebreak
    .endif
    .ifc a, a; ecall; .endif
    .purgem save`,
  sections: `
    .section .rodata.str1.1,"aMS",@progbits,1
    .asciz "hi"
    .section .text.cold,"ax",@progbits
    nop
    .pushsection .init_array; .quad outside; .popsection
    ret
    .section .sdata,"aw"; .byte 1; .previous; ret
    .section .tbss,"awT",@nobits; t: .zero 8
    .section .text.f,"axG",@progbits,f,comdat; f: ret
    .section .rodata.str1.1; .asciz "again"
    .local l; .comm l, 24, 8; .lcomm m, 1; .comm shared, 4, 4`,
  comments: `# 1 "file.S"\n  nop # ; ret\n  addi /* a\n b */ a0, a0, 1 // more\n  ADDI a0, a0, 2\n\t.WORD 1\nlabel :nop`,
  "dropped directives": `.file "a.c"\n.file 1 "a.c"\nf: .cfi_startproc\n.loc 1 2 3\nnop\n.cfi_def_cfa_offset 16\n.cfi_endproc\n.ident "x#y"\n.addrsig`,
};

describe.skipIf(lacks("llvm-mc"))("gives what llvm-mc gives", () => {
  test.each(Object.entries(SOURCES))("for %s", async (_, source) => {
    expect(loadedContents(assembled(code, source, FEATURES))).toEqual(
      loadedContents(await byLlvm("riscv64", source, FEATURES)),
    );
  });

  test("for symbols' sizes, kinds, bindings and visibilities", async () => {
    const source = `.globl f, o, a; .weak w, u; .hidden o; .protected f; .type f, @function; .type o, %object
      f: beqz a0, f; call u; .size f, . - f
      .data; o: .word 1; .size o, 4; w: l: .set a, f; .comm c, 12, 4; .equ n, 9`;
    const listed = (file) =>
      file
        .symbols()
        .filter(({ name }) => /^\w/.test(name))
        .map(({ section, ...rest }) => ({ ...rest, section: file.sections[section]?.name ?? section }))
        .sort((a, b) => a.name.localeCompare(b.name));
    expect(listed(assembled(code, source, FEATURES))).toEqual(
      listed(await byLlvm("riscv64", source, FEATURES)),
    );
  });
});

test.each([
  [
    "a constant set further down",
    "li a0, N; addi a0, a0, N / 2; .equ N, 0x402",
    "li a0, 0x402; addi a0, a0, 0x201",
  ],
  ["a length measured further down", 'li a2, end - text; .data; text: .ascii "hello"; end:', "li a2, 5"],
  [
    "a length across branches",
    "a: beqz a0, b; .space (b - a) & 0; b: li a0, b - a",
    "beqz a0, 1f; 1: li a0, 2",
  ],
  ["a name set to a later difference", ".equ L, b - a; li a0, L + 1; a: nop; b:", "li a0, 3; nop"],
  ["a label plus a later constant", "x: j x + N - 2; .equ N, 2", "x: j x + 0 * 0"],
  ["an origin after branches", "j 1f; .org 8; 1: . = . + 2; nop", "j 1f; .zero 6; 1: .zero 2; nop"],
  ["upper case", "LW A0, %LO(0X10)(SP)", "lw a0, 16(sp)"],
  [
    "CRLF and a byte-order mark",
    "\ufeff.macro m a\r\n li \\a, 1 # é\r\n.endm\r\nm a0\r\n1:\r\nj 1b\r\n",
    "li a0, 1; 1: j 1b",
  ],
  ["carriage returns alone", "# note\rnop\rret\r", "nop; ret"],
  [
    "a chain of names set further down",
    ".set c, b + 2; .set b, a + 2; .set a, x + 2; x: .word c - x, a - x",
    ".word 6, 2",
  ],
  [".end", "nop\n.end\nnonsense", "nop"],
  [
    "an attribute that sets features",
    '.attribute arch, "rv64g"; nop; .option arch, +zbb; clz a0, a0',
    ".word 0x13, 0x60051513",
  ],
])("understands %s", (_, source, plain) => {
  expect(hexOf(assembled(code, source, "+c"))).toBe(hexOf(assembled(code, plain, "+c")));
});

test("includes files from beside the source, and stops a cycle", () => {
  const folder = folderWith({
    "a b/defs.s": '.equ N, 3\n.incbin "blob", 1, 2',
    "a b/blob": "wxyz",
    "loop.s": '.include "loop.s"',
  });
  expect(hexOf(assembled(code, '.include "a b/defs.s"\n.byte N', "", join(folder, "main.s")))).toBe("787903");
  expect(() => assembled(code, '.include "loop.s"', "", join(folder, "main.s"))).toThrow(
    "nest more than 100 deep",
  );
});

test.each([
  ["addi a0, a0, 2048", "[2048] expected a number from -2048 to 2047, found 2048"],
  ["slli a0, a0, -1", "[-1] expected a number from 0 to 63, found -1"],
  ["c.lui a0, 32", "expected a nonzero number from 1 to 31 or from 1048544 to 1048575, found 32"],
  ["c.lw a0, 2(a1)", "[2] expected a multiple of 4 from 0 to 124, found 2"],
  ["c.lw t0, 0(a1)", "[t0] expected s0 or s1 or a0"],
  [
    "addi a0, a0, a1",
    "[a1] expected a number from -2048 to 2047, found 'a1' (the syntax is addi GPR, GPR, simm12)",
  ],
  ["add a0, fa0, a0", "[fa0] expected a register of GPR, found 'fa0'"],
  ["add a0, a0", "expected ',', found the end of the line"],
  ["ret a0", "[a0] expected the end of the line, found 'a0'"],
  ["fadd.d fa0, fa0, fa0, up", "[up] expected one of rne, rtz, rdn, rup, rmm, dyn"],
  ["addi a0, a0, %hi(x)", "or %lo(symbol) or %pcrel_lo(symbol)"],
  ["x: li a0, x", "[x] a number is needed here, but this is an address that only the linker will know"],
  ["li a0, N", "[N] a number is needed here, but 'N' is not defined"],
  ["clz a0, a0", "[clz a0, a0] 'clz' needs the features +zbb"],
  ["sltui a0, a0, 1", "[sltui] unknown instruction 'sltui' (did you mean 'sltu'?)"],
  [".wrod 1", "[.wrod] unknown directive '.wrod' (did you mean '.word'?)"],
  ["x: x:", "'x' is already defined"],
  [".equiv x, 1; .equiv x, 1", "'x' is already defined"],
  [".set a, b; .set b, a", "'b' is defined in terms of itself"],
  ["j .Lnowhere", "[j .Lnowhere] the label '.Lnowhere' is not defined"],
  ["j 1f", "[j 1f] the label '1' is not defined"],
  ["j 1b", "[1b] no label '1' comes before here"],
  [
    "j x; .zero 1 << 20; x:",
    "the distance to the target is 1048580, but 'jal' takes a multiple of 2 from -1048576 to 1048574",
  ],
  ["beq a0, a1, x; .byte 0; x:", "the distance to the target is 5"],
  [".byte 256", "[256] expected a number from -128 to 255, found 256"],
  [".byte b - a; a: .zero 300; b:", "300 does not fit in 8 bits"],
  [".quad 0x10000000000000000", "this number has more than 64 bits"],
  [".byte 09", "[09] '09' is not a number (a leading zero means octal)"],
  [".byte 1 / 0", "[1 / 0] this divides by zero"],
  [".byte 1 << 64", "expected a shift from 0 to 63"],
  ['.ascii "abc', "this string does not end on its line"],
  ['.ascii "\\q"', "unknown escape"],
  [".balign 3", "[3] 3 is not a power of two"],
  ["nop; .org 0", "this would go back by 2 bytes"],
  [".bss; nop", ".bss can hold only zeros"],
  ["a: .space 1 - (b - a); b:", "never settles"],
  [".text 1", "subsections are not supported"],
  [".popsection", "no .pushsection comes before this"],
  ['.attribute arch, "rv32i"', "this is for another machine than riscv64"],
  [".option rcv", "(did you mean 'rvc'?)"],
  [".if 1\nnop", "[.if] no .endif closes this"],
  [".macro m\nnop", "[.macro m] no .endm closes this"],
  [".endr", "no .rept comes before this"],
  [".macro m a:req\n.endm\nm", "the macro 'm' needs a value for 'a'"],
  [".macro m\nbad\n.endm\nm", "[m] unknown instruction 'bad'"],
  ['.include "missing.s"', "cannot find the file 'missing.s'"],
  ['.error "too big"', "too big"],
  ['.warning "careful"', "careful"],
  ["/* open", "this comment never ends"],
  [".macro m\nm\nm\n.endm\nm", "nest more than 100 deep"],
  [".macro m a\nm \\a\\a\\a\\a\n.endm\nm x", "add more than 64 MB"],
  [".rept 1000000000\nnop\n.endr", "add more than 64 MB"],
  [".space 1 << 39", "an object may hold at most 256 MB of data"],
  [".fill 1 << 39, 8, 1", "an object may hold at most 256 MB of data"],
  [`.byte ${"(".repeat(5000)}`, "nested more than 200 deep"],
])("%j gets one message", (source, message) => {
  expect(assemblyMistakes(code, source, "+c")).toEqual([expect.stringContaining(message)]);
});

test("a no-break space is named, as it cannot be seen", () => {
  expect(() => assembled(code, "addi a0,\u00a0a0, 1")).toThrow(
    "this line holds the invisible character U+00A0",
  );
});

test("one run reports every mistake, up to a limit", () => {
  expect(assemblyMistakes(code, "bad\nnop\naddi a0, a0, 5000; worse")).toHaveLength(3);
  expect(assemblyMistakes(code, "bad\n".repeat(500)).at(-1)).toContain("stopping after 50 errors");
});

test("damaged source gives an object or located errors", () => {
  const edits = fc.array(
    fc.tuple(fc.nat(), fc.nat(6), fc.constantFrom("", ..."\n\",;()%\\'.:-*9x\0", ".endm", "/*", "1b")),
    { minLength: 1, maxLength: 4 },
  );
  const property = fc.property(fc.constantFrom(...Object.values(SOURCES)), edits, (source, changes) => {
    const damaged = changes.reduce(
      (text, [at, cut, added]) =>
        text.slice(0, at % text.length) + added + text.slice((at % text.length) + cut),
      source,
    );
    const diagnostics = new Diagnostics();
    diagnostics.attempt(() => assembled(code, damaged, FEATURES));
    expect(diagnostics.all.filter(({ span, message }) => !span && !message.includes("UTF-8"))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
});

describe("inline assembly", () => {
  const options = { features: resolveFeatures(code.features, {}, {}) };
  const pieces = [".macro one r\nli \\r, 1\n.endm", "1: one a0; .option rvc; .data; .word 7", "j 1b; nop"];

  test("gives the same code through either streamer, and leaves the section and features as they were", () => {
    const [object, text] = [ObjectStreamer, TextStreamer].map((Streamer) => {
      const streamer = new Streamer(code, new SymbolTable(), options);
      const inline = new InlineAssembler(streamer);
      for (const piece of pieces) inline.assemble(piece, undefined);
      inline.finish();
      return streamer.finish();
    });
    expect(hexOf(new ElfFile(object, "x"))).toBe(hexOf(assembled(code, "1: li a0, 1; j 1b; nop")));
    expect(loadedContents(assembled(code, text))).toEqual(loadedContents(new ElfFile(object, "x")));
  });

  test("reports a mistake where the text stands", () => {
    const inline = new InlineAssembler(new ObjectStreamer(code, new SymbolTable(), options));
    const span = { file: { path: "a.ll", text: "call void asm" }, start: 10, end: 13 };
    expect(() => inline.assemble("li a0, later", span)).toThrow(UserError);
    expect(() => inline.assemble("nop", span)).toThrow(
      /^a.ll:1:11: error: this must be a number that is known by now/,
    );
  });
});
