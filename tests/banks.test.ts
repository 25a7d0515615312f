/** Which bank the compiler puts each value in, and what the machine verifier lets through. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compile } from "../backend/compile.ts";
import { addressAndData } from "./support/address-and-data.ts";
import { runC, runOnHost } from "./support/c.ts";
import {
  assemblyOf,
  compilerIn,
  compileText,
  preambleFor,
  REFERENCE,
  runText,
  shipped,
} from "./support/in-process.ts";
import { platformNamed } from "./support/platforms.ts";
import { randomBitFunctions } from "./support/random-bits.ts";
import { printingMain } from "./support/random-ir.ts";
import { folderWith, generateTarget } from "./support/spec.ts";
import { buildAndRun, programFrom, toIr } from "./support/toolchain.ts";
import { HOME, lacks } from "./support/tools.ts";

/** `SEEDS=50 npx vitest run tests/banks` tries more. */
const seeds = Array.from({ length: Number(process.env.SEEDS ?? 1) }, (_, index) => index + 1);
const [riscv, x86] = [platformNamed("riscv64"), platformNamed("x86-64")];
const FAST = { passOptions: ["select-banks.fast=1"] };

/** The lines from a label to the branch back to it. */
function loopIn(assembly) {
  return /^(\S+):\n([^]*?\s\1)$/m.exec(assembly)[2];
}

describe.skipIf(lacks(...riscv.tools, ...x86.tools))("floats and words", () => {
  const compiled = async (platform, ir, options) =>
    assemblyOf((await preambleFor(platform)) + ir, await shipped(platform.target), options);

  test.each([riscv, platformNamed("riscv32-double")])(
    "what is loaded for floats alone never visits a word register on $name",
    async (platform) => {
      const ir = `define double @f(ptr %p, double %x) #0 {
      %bits = load i64, ptr %p
      %y = bitcast i64 %bits to double
      %sum = fadd double %x, %y
      ret double %sum }`;
      for (const level of ["0", "2"])
        expect(await compiled(platform, ir, { level })).toMatch(/^f:\nfld .*\nfadd.d .*\nret$/);
    },
  );

  test("nor does one that comes through a phi", async () => {
    const ir = `define double @f(ptr %p, ptr %q, i1 %c) #0 {
      entry: %first = load i64, ptr %p
        br i1 %c, label %other, label %done
      other: %second = load i64, ptr %q
        store i8 0, ptr %p
        br label %done
      done: %bits = phi i64 [ %first, %entry ], [ %second, %other ]
        %x = bitcast i64 %bits to double
        ret double %x }`;
    expect(await compiled(riscv, ir)).not.toMatch(/^(ld|fmv\.d\.x)/m);
    expect(await compiled(riscv, ir, { disable: ["select-banks"] })).toMatch(/^fmv\.d\.x/m);
  });

  test.each([{}, FAST])("a bitwise operation runs where its operands are, with %j", async (options) => {
    const onFloats = `define double @f(double %x, double %y) #0 {
      %a = bitcast double %x to i64
      %b = bitcast double %y to i64
      %c = xor i64 %a, %b
      %z = bitcast i64 %c to double
      ret double %z }`;
    expect(await compiled(x86, onFloats, options)).toMatch(
      /^f:\npxor %xmm1, %xmm0\nretq$|^f:\npxor .*\nmov\w+ %xmm1, %xmm0\nretq$/,
    );
    const onWords =
      "define double @f(i64 %a, i64 %b) #0 { %c = xor i64 %a, %b %z = bitcast i64 %c to double ret double %z }";
    expect(await compiled(x86, onWords, options)).toMatch(/^xorq/m);
  });

  /** A loop that needs `%k` as a word and as a float, while `count` other floats live through it. */
  const usingBoth = (count) => {
    const others = Array.from({ length: count }, (_, index) => index);
    return `define void @f(i64 %k, ptr %p, ptr %end) #0 {
      entry: ${others.map((n) => `%c${n} = load volatile double, ptr %p`).join("\n")}
        br label %loop
      loop: %at = phi ptr [ %p, %entry ], [ %next, %loop ]
        %f = bitcast i64 %k to double
        %x = load double, ptr %at
        %s0 = fmul double %x, %f
        ${others.map((n) => `%s${n + 1} = fmul double %s${n}, %c${n}`).join("\n")}
        store double %s${count}, ptr %at
        %next = getelementptr i8, ptr %at, i64 %k
        %more = icmp ne ptr %next, %end
        br i1 %more, label %loop, label %done
      done: ret void }`;
  };

  test("a value is kept in two banks while there is room, and copied for each use when there is none", async () => {
    expect(loopIn(await compiled(riscv, usingBoth(2)))).not.toMatch(/fmv/);
    const stated = await generateTarget(
      "version: 1\nextend: riscv64\nbanks:\n  Float: { classes: [FPR], copyCost: { Integer: 1 } }\n",
    );
    const ir = (await preambleFor(riscv)) + usingBoth(32);
    expect(loopIn(assemblyOf(ir, compilerIn(stated)))).toMatch(/fmv\.d\.x/);
  });

  test("a load goes to the bank that uses it more often", async () => {
    const rarely = (weights) => `define void @f(ptr %p, i1 %c) #0 {
      entry: %bits = load i64, ptr %p
        br i1 %c, label %word, label %float, !prof !90
      word: %sum = add i64 %bits, 1
        store volatile i64 %sum, ptr %p
        ret void
      float: %x = bitcast i64 %bits to double
        %square = fmul double %x, %x
        store volatile double %square, ptr %p
        ret void }
      !90 = !{!"branch_weights", ${weights}}`;
    expect(await compiled(riscv, rarely("i32 1, i32 99"))).toMatch(/^fld/m);
    expect(await compiled(riscv, rarely("i32 99, i32 1"))).toMatch(/^ld/m);
  });

  describe.each([x86, riscv, platformNamed("riscv32-single")])("random bits on $name", (platform) => {
    test.skipIf(lacks(...platform.tools)).each(seeds)("seed %i", async (seed) => {
      const functions = randomBitFunctions(seed, 40) + printingMain(40);
      const reference = await programFrom("bits.ll", (await preambleFor(REFERENCE)) + functions);
      const expected = await buildAndRun(reference, { platform: REFERENCE, level: "-O0", backend: "llc" });
      expect(expected.stdout).toMatch(/\d{9}/);
      const [ir, target] = [(await preambleFor(platform)) + functions, await shipped(platform.target)];
      for (const level of ["2", "0"] as const)
        expect(await runText(ir, target, platform, { level })).toEqual(expected);
    });
  });

  test("under lp64f a double crosses a call on the stack, and a float in a preserved register", async () => {
    const across = (type) => `target triple = "riscv64"
      declare void @g()
      define void @f(ptr %p) {
        %x = load ${type}, ptr %p
        %y = fadd ${type} %x, %x
        call void @g()
        %z = fmul ${type} %y, %y
        store ${type} %z, ptr %p
        ret void }`;
    const [target, options] = [await shipped("riscv64"), { abi: "lp64f", features: "+d" }];
    expect(assemblyOf(across("float"), target, options)).toMatch(/fadd.s fs\d/);
    expect(assemblyOf(across("double"), target, options)).not.toMatch(/\bfs\d/);
    expect(assemblyOf(across("double"), target, { ...options, abi: "lp64d" })).toMatch(/fadd.d fs\d/);
  });

  test("words are spilled into SSE registers only with the feature for it", async () => {
    const program = {
      name: "hashing",
      sources: [join(HOME, "tests/programs/hashing.c")],
      flags: ["-fno-vectorize", "-fno-slp-vectorize"],
    };
    const ir = readFileSync(await toIr(program.sources[0], x86, "-O2", program.flags));
    const [target, features] = [await shipped("x86-64"), "+spill-to-sse"];
    const spilled = /^movq %r\w+, %xmm1[0-5]$/m;
    expect(assemblyOf(ir, target)).not.toMatch(spilled);
    expect(assemblyOf(ir, target, { features })).toMatch(spilled);
    expect(await runText(ir, target, x86, { features })).toEqual(
      await buildAndRun(program, { platform: x86, level: "-O2", backend: "llc" }),
    );
  });

  test("x86-64's banks have the sizes and partial mappings of LLVM's", async () => {
    const { banks, partialMappings } = await import("../generated/x86-64/banks.ts");
    const lengthsIn = (id) => partialMappings.flatMap(({ bank, length }) => (bank === id ? length : []));
    expect(banks.map(({ id, name, size }) => [name, size, lengthsIn(id)])).toEqual([
      ["Integer", 64, [8, 16, 32, 64]],
      ["Vector", 512, [32, 64, 128, 256, 512]],
      ["Stack", 80, [80]],
    ]);
  });
});

describe.each([true, false])("address and data registers, with moves between them: %s", (moves) => {
  const spec = addressAndData({ moves });
  const target = generateTarget(spec).then(compilerIn);
  const WALK = `target triple = "riscv32"
    define i32 @f(ptr %first) {
    entry: br label %loop
    loop: %at = phi ptr [ %first, %entry ], [ %next, %loop ]
      %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
      %field = getelementptr i8, ptr %at, i32 4
      %value = load i32, ptr %field
      %more = add i32 %sum, %value
      %next = load ptr, ptr %at
      %ends = icmp eq ptr %next, null
      br i1 %ends, label %done, label %loop
    done: ret i32 %more }`;

  test("a list is walked without a copy in the loop", async () => {
    const assembly = assemblyOf(WALK, await target);
    expect(loopIn(assembly).match(/^\w+/gm).sort()).toEqual(["add", "bnea", "lda", "ldw"]);
    expect(assembly).toMatch(moves ? /^toa a\d, d0/m : /^stw d0, (.*)\n(.*\n)*?lda a\d, \1/m);
    expect(loopIn(assemblyOf(WALK, await target, { disable: ["select-banks"] }))).toMatch(
      moves ? /toa/ : /stw/,
    );
  });

  test.skipIf(lacks("clang"))("C runs", async () => {
    const source = join(HOME, "tests/programs/small.c");
    compileText(
      readFileSync(await toIr(source, platformNamed("riscv32-base"), "-O2"))
        .toString()
        .replace(/!"target-abi", !"\w+"/, '!"other", !""'),
      await target,
    );
    expect(await runC(folderWith({ "cpu.yaml": spec }), [source, moves ? "-O2" : "-O0"])).toEqual(
      await runOnHost([source]),
    );
  });
});

test("a bank for words must be able to reach the stack", async () => {
  const lacking = addressAndData({ moves: true }).replace(/^ {2}sta:.*\n/m, "");
  await expect(generateTarget(lacking)).rejects.toThrow("no way to store a word from A on the stack");
});

describe("the machine verifier refuses", () => {
  const ir =
    'target triple = "x86_64"\ndefine double @f(double %x, i64 %n) { %y = sitofp i64 %n to double %z = fadd double %x, %y ret double %z }';

  test.each([
    ["constrain", /:\w+\(f64\)/, ":GR64(f64)", "is in GR64, which does not hold f64"],
    ["constrain", /:GR64(\(i64\))?/, ":FR64(f64)", "is in FR64, which its instruction does not take"],
    ["allocate", /\$xmm0 = addsd/, "$rax = addsd", "which its instruction does not take"],
    ["allocate", /^ *#return/m, "$xmm9 = #copy.i64 $rdi\n$&", "which does not hold i64"],
    [
      "allocate",
      /^ *#return/m,
      "$xmm9 = #bitcast.f64.i64 $rdi\n$&",
      "is spilled into another bank, which the spec does not ask for",
    ],
  ])("after %s, %s as %j", async (stopAfter, old, changed, message) => {
    const { compiler, machineCode } = await shipped("x86-64");
    const text = Buffer.from(compileText(ir, { compiler, machineCode }, { stopAfter })).toString();
    const check = (mir) =>
      compile({ path: "in.mir", text: Buffer.from(mir) }, compiler, machineCode, {
        runPasses: ["check-banks"],
      });
    check(text);
    expect(() => check(text.replace(old, (found) => changed.replace("$&", found)))).toThrow(message);
  });
});
