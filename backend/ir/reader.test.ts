import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Sampler } from "../../generator/semantics/samples.ts";
import { positionOf, UserError } from "../diagnostics.ts";
import { alignmentOf, Flag } from "../mir/flags.ts";
import { MachineFunction } from "../mir/function.ts";
import { Kind, kindOf, NO_INST, payloadOf } from "../mir/operand.ts";
import { Binding, NO_SYMBOL, SymbolKind } from "../object/symbols.ts";
import { Op, operationName } from "../target/operations.ts";
import { typeName } from "../target/types.ts";
import { readHeader, readModule } from "./reader.ts";

const LITTLE = { bigEndian: false, pointerBits: 64 };
const BIG = { bigEndian: true, pointerBits: 32 };
const fileOf = (text) => ({ path: "test.ll", text: Buffer.from(text) });

/** Each function's instructions, one a line. */
function listingOf(text, shape = LITTLE) {
  const module = readModule(fileOf(text), shape);
  const fn = new MachineFunction();
  const { literals } = fn;
  const show = (operand) => {
    const offset = () => (literals.offsetOf(operand) ? `+${literals.offsetOf(operand)}` : "");
    if (kindOf(operand) === Kind.Symbol)
      return `@${module.symbols.info(literals.symbolOf(operand)).name}${offset()}`;
    if (kindOf(operand) === Kind.Slot) return `slot${literals.slotOf(operand)}${offset()}`;
    if (kindOf(operand) === Kind.Block) return `b${payloadOf(operand)}`;
    return kindOf(operand) === Kind.Value ? `v${payloadOf(operand)}` : `${literals.bigintOf(operand)}`;
  };
  const lines = [];
  for (const definition of module.functions) {
    definition.read(fn);
    for (let index = 0; index < fn.layout.length; index++) {
      for (let inst = fn.first(fn.layout.at(index)); inst !== NO_INST; inst = fn.next(inst)) {
        const op = fn.opcode(inst);
        const flags = Object.keys(Flag)
          .filter((name) => op !== Op.BranchIf && Number(name) & fn.flags(inst))
          .map((bit) => `!${Flag[bit]}`);
        const alignment =
          op === Op.Load || op === Op.Store || op === Op.MemCopy ? [`/${alignmentOf(fn.flags(inst))}`] : [];
        const types = [fn.type(inst), fn.sourceType(inst)].filter(Boolean).map(typeName);
        const operands = Array.from({ length: fn.operandCount(inst) }, (_, at) => show(fn.operand(inst, at)));
        const chance = op === Op.BranchIf && fn.flags(inst) ? [`?${fn.flags(inst)}`] : [];
        lines.push(
          [[operationName(op), ...types].join("."), ...operands, ...alignment, ...flags, ...chance].join(" "),
        );
      }
    }
  }
  return lines;
}

/** `[what the error points at] message` */
function mistakeIn(text) {
  try {
    listingOf(text);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const [{ span, message, fix }] = error.diagnostics;
    return `[${span.file.text.subarray(span.start, span.end)}] ${message}${fix ? ` (${fix})` : ""}`;
  }
}

describe("bodies", () => {
  test("addresses fold into operands, with the constant part last", () => {
    const text = `%pair = type { i8, [4 x i32] }
      @g = external global %pair
      define i32 @f(i32 %i) {
        %local = alloca %pair, align 4
        %field = getelementptr %pair, ptr %local, i64 0, i32 1, i64 2
        %any = getelementptr inbounds %pair, ptr @g, i64 1, i32 1, i32 %i
        store volatile ptr getelementptr (i8, ptr @g, i64 3), ptr %field, align 4, !tbaa !1
        %x = load i32, ptr %any
        ret i32 %x
      }`;
    expect(listingOf(text)).toEqual([
      "parameter.i32 v0",
      "sext.i64.i32 v1 v0",
      "shl.i64 v2 v1 2",
      "add.i64 v3 @g v2",
      "add.i64 v4 v3 24",
      "store.i64 @g+3 slot0+12 /4 !Volatile",
      "load.i32 v5 v4 /4",
      "argument.i32 v5",
      "return",
    ]);
  });

  test("values used before their definitions, repeated predecessors and branch weights", () => {
    const text = `define void @f(i8) {
        switch i8 %0, label %"the loop" [ i8 255, label %"the loop" ]
      "the loop":
        %i = phi i8 [ 1, %1 ], [ 1, %1 ], [ %same, %"the loop" ]
        %j = phi i8 [ 0, %1 ], [ 0, %1 ], [ %next, %"the loop" ]
        %next = add nuw i8 %j, 1
        %same = freeze i8 %j
        %more = icmp ugt i8 %i, 200
        br i1 %more, label %"the loop", label %2, !prof !0
        unreachable
      }
      !0 = !{!"branch_weights", !"expected", i32 3, i32 1}`;
    expect(listingOf(text).slice(1)).toEqual([
      "switch.i8 v0 b1 -1 b1",
      "phi.i8 v2 1 b0 v1 b1",
      "phi.i8 v4 0 b0 v3 b1",
      "add.i8 v3 v4 1 !NoUnsignedWrap",
      "copy.i8 v1 v4",
      "ult.i8 v6 -56 v2",
      "branchif.i1 v6 b1 ?3072",
      "jump b2",
      "unreachable",
    ]);
  });

  test("a call has the attributes of its site and of the declaration", () => {
    const text = `define void @f(ptr %p) {
        %r = tail call { i8, double } (i8, ptr, ...) @g(i8 7, ptr byval([3 x i16]) %p, <2 x float> <float 1.0, float undef>)
        ret void
      }
      declare { i8, double } @g(i8 signext, ptr, ...) cold`;
    expect(listingOf(text).slice(1, -1)).toEqual([
      "argument.i8 7 !SignExtend",
      "argument.i64 v0 6 2 !ByValue",
      "argument.f32 1065353216 !Anonymous",
      "argument.f32 0 !Anonymous",
      "call.i64 @g !Tail !Cold !Variadic",
      "result.i8 v1",
      "result.f64 v2",
    ]);
  });

  test("a vector's first element is its most significant on a big-endian target", () => {
    const text = "define i16 @f(<2 x i8> %v) {\n %x = bitcast <2 x i8> %v to i16\n ret i16 %x\n}";
    expect(listingOf(text, LITTLE).slice(2, 5)).toEqual([
      "zext.i16.i8 v2 v0",
      "zext.i16.i8 v3 v1",
      "shl.i16 v4 v3 8",
    ]);
    expect(listingOf(text, BIG).slice(2, 5)).toEqual([
      "zext.i16.i8 v2 v1",
      "zext.i16.i8 v3 v0",
      "shl.i16 v4 v3 8",
    ]);
  });

  test("a block has its label though the code that takes its address comes later", () => {
    const text =
      "define void @f() {\n br label %x\nx:\n ret void\n}\ndefine ptr @g() {\n ret ptr blockaddress(@f, %x) ; not blockaddress(@f, %y)\n}";
    const { functions } = readModule(fileOf(text), LITTLE);
    const fn = new MachineFunction();
    functions[0].read(fn);
    const label = fn.label(1);
    functions[1].read(fn);
    expect(fn.literals.symbolOf(fn.operand(fn.first(0), 0))).toBe(label);
  });
});

describe("modules", () => {
  const text = `target datalayout = "E-p:32:32-i64:64"
    target triple = "mips-unknown-linux-gnu"
    module asm "nop"
    $group = comdat any
    @table = hidden constant { i8, i64, <{ i8, i24 }>, float, [2 x i8], <4 x i1> } { i8 -1, i64 4294967298,
      <{ i8, i24 }> <{ i8 1, i24 -2 }>, float 0x7FF4000000000000, [2 x i8] c"\\\\\\0A", <4 x i1> <i1 true, i1 false, i1 false, i1 false> }, section "rom", comdat($group)
    @"odd name" = private global [3 x i32] [i32 ptrtoint (ptr @next to i32), i32 sub (i32 ptrtoint (ptr @f to i32), i32 ptrtoint (ptr @table to i32)), i32 0]
    @big = weak thread_local(localexec) global [1000000000 x i8] zeroinitializer, align 16
    @next = alias i8, getelementptr (i8, ptr @first, i32 2)
    @first = alias i8, getelementptr (i8, ptr @table, i32 1)
    @llvm.used = appending global [1 x ptr] [ptr @f], section "llvm.metadata"
    @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @f, ptr null }]
    define internal void @f() #0 { ret void }
    define available_externally void @elsewhere() { ret void }
    attributes #0 = { minsize "target-features"="+a" "frame-pointer"="all" }
    !llvm.module.flags = !{!0}
    !0 = !{i32 8, !"PIC Level", i32 2}`;
  const module = readModule(fileOf(text), BIG);
  const { symbols, variables } = module;

  test("the header is read by itself", () => {
    expect(readHeader(fileOf(text))).toMatchObject({
      triple: { text: "mips-unknown-linux-gnu" },
      layout: BIG,
    });
    expect(() => readModule(fileOf(text), LITTLE)).toThrow("this module is big-endian with 32-bit pointers");
  });

  test("variables become bytes and references", () => {
    expect(Buffer.from(variables[0].contents).toString("hex")).toBe(
      "ff00000000000000" + "0000000100000002" + "01fffffe00000000" + "7fa00000" + "5c0a08",
    );
    expect(variables[0]).toMatchObject({
      size: 32,
      constant: true,
      global: { alignment: 8, section: "rom", local: true, comdat: symbols.find("group") },
    });
    expect(variables[1].references).toEqual([
      { at: 0, size: 4, symbol: symbols.find("next"), offset: 0, minus: NO_SYMBOL },
      { at: 4, size: 4, symbol: symbols.find("f"), offset: 0, minus: symbols.find("table") },
    ]);
    expect(symbols.info(variables[1].global.symbol)).toMatchObject({
      name: ".Lodd name",
      binding: Binding.Temporary,
    });
    expect(variables[2]).toMatchObject({ size: 1e9, contents: { length: 0 } });
    expect(symbols.info(variables[2].global.symbol)).toMatchObject({
      binding: Binding.Weak,
      kind: SymbolKind.ThreadLocal,
    });
  });

  test("aliases, destructors, attributes and flags", () => {
    expect(module.aliases[0]).toMatchObject({ target: symbols.find("table"), offset: 3 });
    expect(module.initializers).toEqual([{ symbol: symbols.find("f"), priority: 101, atExit: true }]);
    expect(module.functions).toMatchObject([
      { attributes: { features: "+a", optimiseForSize: true, keepFramePointer: true } },
    ]);
    expect([...module.flags, module.assembly[0].text, variables.length]).toEqual([
      ["PIC Level", 2],
      "nop",
      3,
    ]);
  });
});

const body = (lines, head = "i32 %x, ptr %p") => `define void @f(${head}) {\n${lines}\nret void\n}\n`;

test.each([
  [body("%y = add i64 %x, 1"), "[%x] %x has type i32, but is used as i64"],
  [body("%y = add i32 %z, 1"), "[%z] %z is not defined"],
  [body("%x = add i32 1, 1"), "[%x] %x is defined twice"],
  [body("%y = fadd i32 %x, %x"), "[fadd] fadd cannot be applied to i32"],
  [body("%y = zext i32 %x to i8"), "[zext] zext cannot turn i32 into i8"],
  [body("%y = fadd float 0.1, 1.0"), "[0.1] this is not a constant of type float"],
  [body("%y = getelementptr { i8 }, ptr %p, i32 0, i32 1"), "{ i8 } has no such field"],
  [body("call void @g()"), "[@g] @g is not declared"],
  [body("call void (i64, ...) @f(i32 %x)"), "[@f] these arguments do not fit the call's function type"],
  [body("br i1 true, label %a, label %a\na:\n%y = phi i32 [ 1, %0 ], [ 2, %0 ]"), "one value for each"],
  ["@g = global i32 1 2", "[2] expected the end of the line"],
  ['target datalayout = "e-i64 :64"', "'i64 :64' is not a valid part of a data layout"],
  [body("ret i32 %x"), "[i32] expected void, found i32"],
  [body("br label %a\na:\n%y = phi i32 [ 1, %a ]"), "[%y] this phi must have one value for each predecessor"],
  [
    body("switch i32 %x, label %a [ i32 1, label %a i32 1, label %a ]\na:"),
    "each case must be a different constant",
  ],
  [body("br label %a\na:\nbr label %0\nb:"), "[%0] nothing may branch to the entry block"],
  [body("%y = load i32, i32* %p"), "[*] typed pointers are not supported (use clang 15 or later"],
  [
    body("invoke void @f() to label %a unwind label %a\na:"),
    "[invoke] exception handling is not supported (compile C++ with -fno-exceptions",
  ],
  [body("%y = load <vscale x 2 x i32>, ptr %p"), "[vscale] scalable vectors are not supported"],
  [body("%y = load x86_fp80, ptr %p"), "[x86_fp80] values of type x86_fp80 are not supported"],
  [body("%y = load <100 x i4096>, ptr %p"), "a value may take at most 32768 bytes"],
  [body("%y = load [5000 x i8], ptr %p"), "a value may hold at most 4096 scalars"],
  [
    body("call preserve_mostcc void @f()"),
    "[preserve_mostcc] the attribute or calling convention 'preserve_mostcc' is not supported",
  ],
  [body("", "ptr swiftself %p"), "[swiftself] the attribute or calling convention"],
  [
    `${body("call void @llvm.wobble.i32(i32 1)")}declare void @llvm.wobble.i32(i32)`,
    "the intrinsic llvm.wobble.i32 is not supported",
  ],
  [
    `${body("%y = call i8 @llvm.ctpop.i8(i32 1)")}declare i8 @llvm.ctpop.i8(i32)`,
    "llvm.ctpop.i8 does not have these types",
  ],
  [
    'define void @f() #0 { ret void }\nattributes #0 = { "interrupt"="machine" }',
    "the attribute 'interrupt' is not supported",
  ],
  ["define void @f() sspstrong { ret void }", "(compile with -fno-stack-protector)"],
  ["%t = type { %t }\n@g = global %t zeroinitializer", "the type %t is not defined, or contains itself"],
  [`@g = global ${"[1 x ".repeat(5000)}i8${"]".repeat(5000)} undef`, "may nest only 256 deep"],
  ["@a = alias i8, ptr @b\n@b = alias i8, ptr @a", "this alias leads to itself"],
  [
    "@g = global i64 mul (i64 ptrtoint (ptr @g to i64), i64 2)",
    "an initial value must be a number, an address plus a number",
  ],
  ["@g = global { [300000000 x i8], i8 } { [300000000 x i8] undef, i8 1 }", "at most 256 MiB"],
  [Buffer.from("4243c0de35140000", "hex"), "this is LLVM bitcode; only textual IR is supported (pass -S"],
])("mistake %#", (text, expected) => {
  expect(mistakeIn(text)).toContain(expected);
});

const SAMPLE = readFileSync(
  join(import.meta.dirname, "../../tests/programs/intrinsics.ll"),
  "latin1",
).replaceAll(" #0", "");

test("a byte-order mark, CRLF, tabs and comments in any language change nothing", () => {
  const saved = `\uFEFF; größe "{\n${SAMPLE}`.replaceAll("\n  ", "\n\t").replaceAll("\n", "\r\n");
  expect(listingOf(saved)).toEqual(listingOf(SAMPLE));
});

test("damaged IR is read, or gets a located error", () => {
  const sampler = new Sampler("damage");
  const functions = SAMPLE.split(/^(?=define)/m);
  const declarations = `${SAMPLE.match(/^(declare|@|%).*\n/gm).join("")}declare void @show(i64)\ndeclare void @show_float(double)\n`;
  const words = SAMPLE.match(/[\w.%@!#-]+|\S/g);
  let refused = 0;
  for (let round = 0; round < 2500; round++) {
    const parts = sampler
      .pick(functions.slice(1))
      .replace(/^declare.*\n/gm, "")
      .split(/(?<=\s)|(?=[\s,()])/);
    for (let left = 1 + sampler.below(2); left > 0; left--) {
      const other = sampler.pick([
        [],
        [sampler.pick(words)],
        [sampler.pick(parts)],
        [String.fromCharCode(sampler.below(256))],
      ]);
      parts.splice(sampler.below(parts.length), sampler.pick([0, 1, 1, 1, 3]), ...other);
    }
    const text = declarations + parts.join("");
    try {
      listingOf(sampler.oneIn(10) ? text.slice(0, sampler.below(text.length)) : text);
    } catch (error) {
      expect(error, parts.join("")).toBeInstanceOf(UserError);
      expect(positionOf(error.diagnostics[0].span).line).toBeGreaterThan(0);
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(1500);
});
