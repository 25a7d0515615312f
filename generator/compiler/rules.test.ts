import { describe, expect, test } from "vitest";
import { Diagnostics } from "../../backend/diagnostics.ts";
import { compilerIn, compileText } from "../../tests/support/in-process.ts";
import {
  generateTarget,
  mistakesIn as mistakesInSpec,
  modelOf,
  summarise,
} from "../../tests/support/spec.ts";
import { rulesOf, showRule } from "./rules.ts";

const BASE = `version: 1
pointerBits: 32
features: { fast: { description: Fast } }
registers:
  r0..r7: { bits: 32, constant: { r0: 0 } }
  flag: { bits: 1 }
classes:
  GPR: { registers: [r1..r7, r0] }
operands:
  small: { bits: 8, signed: true }
  near: { bits: 8, signed: true, relative: true }
formats:
  R: { operands: { d: out GPR, a: GPR, b: GPR }, syntax: "{mnemonic} {d}, {a}, {b}", encoding: "op:7 d a b" }
  I: { operands: { d: out GPR, a: GPR, n: small }, syntax: "{mnemonic} {d}, {a}, {n}", encoding: "op:10 d a n" }
  B: { operands: { a: GPR, b: GPR, to: near }, syntax: "{mnemonic} {a}, {b}, {to}", encoding: "op:10 a b to" }
`;

function derivedFrom(format: string, does: string) {
  const model = modelOf(`${BASE}instructions:\n  it: { format: ${format}, op: 1, does: "${does}" }\n`);
  return rulesOf(model, new Diagnostics()).map(showRule);
}

describe("derivation goes by what is computed", () => {
  test.each([
    ["R", "d = a >s b ? 1 : 0", "slt.i32(b, a) -> it result, a, b"],
    ["R", "d = zext(!(a <u b))", "ule.i32(b, a) -> it result, a, b"],
    ["R", "d = (zext(a, i64) * zext(b, i64))[63:32]", "mulhu.i32(a, b) -> it result, a, b"],
    ["R", "d = a << (b & 31)", "shl.i32(a, b) -> it result, a, b"],
    ["R", "d = b <u 32 ? a >>u b : 0", "lshr.i32(a, b) -> it result, a, b"],
    ["R", "d = b != 0 ? a /u b : 7", "udiv.i32(a, b) -> it result, a, b"],
    ["R", "d = a | b", "copy.i32(a) -> it result, a, r0"],
    ["R", "d = sext((a + b)[15:0])", "add.i16(a, b) -> it result, a, b"],
    ["R", "d = a + b; flag = a + b <u a", "add.i32(a, b) -> it result, a, b"],
    ["I", "d = a + sext(n[7:0])", "add.i32(a, n: small) -> it result, a, n"],
    ["I", "d = n + a", "constant.i32(n: small) -> it result, r0, n"],
    ["I", "d = concat(0[23:0], mem8[a + n])", "zextload.i32.i8(a) -> it result, a, 0"],
    ["B", "if a <s b { } else { pc = to }", "branchsle.i32(b, a, to: near) -> it a, b, to"],
  ])("%s: %s", (format, does, rule) => expect(derivedFrom(format, does)).toContain(rule));

  test.each([
    ["R", "d = a << b[3:0]", "shl.i32(a, b)"],
    ["R", "d = b == 1 ? 7 : a /u b", "udiv.i32(a, b)"],
    ["R", "d = a + b + zext(flag)", "add.i32(a, b)"],
    ["R", "d = a + b; mem32[a] = b", "add.i32(a, b)"],
    ["R", "if flag { d = a + b } else { d = 0 }", "add.i32(a, b)"],
    ["I", "d = a + zext(n[7:0])", "add.i32(a, n: small)"],
  ])("%s: %s is not %s", (format, does, shape) => {
    expect(derivedFrom(format, does).filter((rule) => rule.startsWith(`${shape} ->`))).toEqual([]);
  });
});

describe("written patterns", () => {
  const mistakesIn = (...patterns: string[]) => {
    const diagnostics = new Diagnostics();
    const spec = `${BASE}instructions:
  add: { format: R, op: 1, does: "d = a + b" }
  twice: { format: R, op: 2, does: "d = a + a + b" }
  addi: { format: I, op: 1023, does: "d = a + n" }
patterns:\n${patterns.map((pattern) => `  - { ${pattern} }\n`).join("")}`;
    rulesOf(modelOf(spec), diagnostics);
    return summarise(diagnostics).map((message) => message.replace(/^\[.*?\] /, ""));
  };

  test("are judged in the same run as the rest of the spec", () => {
    const spec = `${BASE}instructions:
  add: { format: R, op: 1, does: "d = a + b" }
  sub: { format: R, op: 2, does: "d = a - c" }
patterns:
  - { match: x + y, emit: "add(x, add(y, r0))" }
`;
    expect(mistakesInSpec(spec)).toEqual([
      expect.stringMatching(/unknown name 'c'/),
      expect.stringMatching(/can never fire/),
    ]);
  });

  test("may differ in a constant, a guard or a feature", () => {
    expect(
      mistakesIn(
        'match: x * 3, emit: "twice(x, x)", requires: [fast]',
        'match: x * 3, emit: "twice(x, x)", unless: [fast]',
        'match: x * 2, emit: "add(x, x)"',
        'match: x + c, with: { c: constant }, if: "c == 200", emit: "addi(addi(x, 100), 100)"',
        'match: x + c, with: { c: constant }, if: "c == 202", emit: "addi(addi(x, 101), 101)"',
      ),
    ).toEqual([]);
  });

  test.each([
    [['match: x * 2, emit: "add(x, x)"', 'match: 2 * y, emit: "twice(y, r0)"'], /ties with another/],
    [
      [
        'match: x - c, with: { c: constant }, if: "c <u 9", emit: "addi(x, -c)"',
        'match: x - c, with: { c: constant }, if: "c >u 7 && c <u 99", emit: "addi(x, -c)"',
      ],
      /ties with another/,
    ],
    [['match: x + y, emit: "add(x, add(y, r0))"'], /can never fire: a rule that costs no more/],
    [['match: x + 1, emit: "addi(addi(x, 2), -1)"'], /can never fire: a rule that costs no more/],
    [['match: x * 2, emit: "add(x, x)", requires: [fast], unless: [fast]'], /both on and off/],
    [['match: "(zext(x, i64) * 3)[40:9]", emit: "add(x, x)"'], /never has this form/],
  ])("%j is refused", (patterns, message) =>
    expect(mistakesIn(...patterns)).toEqual([expect.stringMatching(message)]),
  );
});

test("an added instruction and an added pattern are selected", async () => {
  const target = await generateTarget(`version: 1
extend: riscv32
instructions:
  mac: { format: R, operands: { rd: inout GPR, rs1: GPR, rs2: GPR }, opcode: 0b0001011, funct7: 0, funct3: 0, does: "rd = rd + rs1 * rs2" }
  lea2: { format: R, opcode: 0b0001011, funct7: 0, funct3: 1, does: "rd = rs1 + rs1 + rs2" }
patterns:
  - { match: x * 3, emit: "lea2(x, x)" }
`);
  const ir = `define i32 @f(i32 %a, i32 %b, i32 %c) {
  %product = mul i32 %b, %c
  %sum = add i32 %product, %a
  %thrice = mul i32 %sum, 3
  ret i32 %thrice
}`;
  const assembly = Buffer.from(compileText(ir, compilerIn(target), { assembly: true })).toString();
  expect(assembly).toMatch(/f:\s+mac\s+a0, a1, a2\s+lea2\s+a0, a0, a0\s+ret/);
});
