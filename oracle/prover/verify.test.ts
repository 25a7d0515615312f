import { describe, expect, test } from "vitest";
import { Diagnostics, formatDiagnostic } from "../../backend/diagnostics.ts";
import { Op } from "../../backend/target/operations.ts";
import { asInteger, F32, F64, I1, I32, I8, integerType } from "../../backend/target/types.ts";
import { summarise } from "../../cli/verify.ts";
import { Formulas } from "../../generator/claims/claim.ts";
import { expansionClaims } from "../../generator/claims/expansions.ts";
import { testPatterns } from "../../generator/claims/patterns.ts";
import { commonClaims } from "../../generator/claims/rewrites.ts";
import { claimOf } from "../../generator/claims/rules.ts";
import { rulesOf } from "../../generator/compiler/rules.ts";
import { Evaluation } from "../../generator/semantics/evaluation.ts";
import { Sampler } from "../../generator/semantics/samples.ts";
import { FloatUnit } from "../../generator/semantics/softfloat.ts";
import { modelOf } from "../../tests/support/spec.ts";
import { equalByAlgebra } from "./algebra.ts";
import { verifyClaims } from "./verify.ts";

const riscv32 = modelOf("riscv32");
const extension = (text) => modelOf(`version: 1\nextend: riscv32\n${text}\n`);
const formulas = () => new Formulas(riscv32.span);

async function verify(claims, model = riscv32, options = {}) {
  const diagnostics = new Diagnostics();
  const results = await verifyClaims(
    claims,
    model,
    { milliseconds: 20_000, verdicts: new Map(), ...options },
    diagnostics,
  );
  return {
    results,
    statuses: results.map(({ status }) => status),
    messages: diagnostics.all.map(formatDiagnostic),
  };
}

/** The claims of the rules that come from the extension's own file. */
function ownClaims(model) {
  const rules = rulesOf(model, new Diagnostics()).filter(({ span }) => span.file.path.endsWith("cpu.yaml"));
  return rules.map((rule) => claimOf(rule, model));
}

function valueOf(node, inputs) {
  return new Evaluation(({ name }) => inputs[name], new FloatUnit(riscv32.execution.floats)).of(node);
}

test("every rule of riscv64 is proved, and so are the common rewrites up to 32 bits", async () => {
  const model = modelOf("riscv64");
  const rules = rulesOf(model, new Diagnostics()).map((rule) => claimOf(rule, model));
  const common = commonClaims(I32).filter(({ text }) => / at .(8|16|32)\b/.test(text));
  const { results, messages } = await verify([...rules, ...common], model);
  expect(messages).toEqual([]);
  expect(results.filter(({ status }) => status !== "proved")).toEqual([]);
  expect(summarise(results).at(-1)).toBe(`${results.length} rules: ${results.length} proved, 0 wrong`);
  expect(results.length).toBeGreaterThan(400);
});

describe("a wrong rule gets its position, inputs and both results", () => {
  test.each([
    [
      "an operator",
      '{ match: x * 3, emit: "add(x, x)" }',
      /with x = \S+.*\n.*the result is \S+.*, but must be/,
    ],
    [
      "one constant in four thousand million",
      '{ match: x ^ c, with: { c: constant }, if: "c * 0x9e3779b1 == 77", emit: x }',
      /c = 0x5fdd3b5d/,
    ],
    [
      "a range",
      '{ match: x | c, with: { c: constant }, if: "c >=s 2040 && c <=s 2048", emit: "ori(x, c)" }',
      /c = 0x800 \(2048\)\n.*'imm' of 'ori' fits simm12 is false/,
    ],
    [
      "a store's width",
      '{ match: "mem16[p + 4] = x[15:0]", emit: "sw(x, p, 4)" }',
      /is written is true, but must be false/,
    ],
    [
      "a load's signedness",
      '{ match: "sext(mem8[p + 4])", emit: "lbu(p, 4)" }',
      /mem8\[0x[\da-f]+\] = 0x[89a-f]/,
    ],
    [
      "a branch's condition",
      '{ match: "if x <s 5 { pc = to }", emit: "bltu(x, 5, to)" }',
      /the next address is/,
    ],
    [
      "a relocation",
      '{ match: s, with: { s: absolute }, requires: [zbb], emit: "ori(lui(%hi(s)), %lo(s))" }',
      /with s = /,
    ],
    [
      "rounding twice",
      '{ match: "fma(x, y, x)", with: { x: f32, y: f32 }, emit: "fadd.s(fmul.s(x, y), x)" }',
      /the result is f32 0x/,
    ],
  ])("%s", async (_, pattern, detail) => {
    const model = extension(`patterns:\n  - ${pattern}`);
    const { statuses, messages } = await verify(ownClaims(model), model);
    expect(statuses).toContain("wrong");
    expect(messages[0]).toMatch(/cpu\.yaml:4:5: error: this rule is wrong/);
    expect(messages[0]).toMatch(detail);
  });

  test.each([
    ["an expansion that is not its meaning", "out GPR", "rd = add(a, b); rd = addi(rd, 1)", "the result is"],
    [
      "an output written before an input is read",
      "out GPR",
      "rd = addi(a, 2); rd = add(rd, b)",
      "if the result has the register of b",
    ],
  ])("%s", async (_, output, expansion, detail) => {
    const model = extension(
      `instructions:\n  sum: { operands: { rd: ${output}, a: GPR, b: GPR }, does: "rd = a + b + 2", expand: "${expansion}" }`,
    );
    expect((await verify(ownClaims(model), model)).messages[0]).toContain(detail);
  });
});

test("an expansion and a far form must do what their instruction means", async () => {
  const model = extension(`instructions:
  beq: { format: Branch, funct3: 0, far: "blt(rs1, rs2, end); zero = jal(target)", does: "if rs1 == rs2 { pc = target }" }
  twice: { operands: { rd: out GPR, rs: GPR }, syntax: "twice {rd}, {rs}", expand: "rd = slli(rs, 2)", does: rd = rs + rs }`);
  const { results } = await verify(expansionClaims(model), model);
  const failed = results.filter(({ status }) => status !== "proved");
  expect(failed.map(({ text, status }) => `${text.split(" ")[0]} ${status}`)).toEqual([
    "beq wrong",
    "twice wrong",
  ]);
  expect(results.length).toBeGreaterThan(6);
});

test("gen finds a plainly wrong pattern without the solver", () => {
  const diagnostics = new Diagnostics();
  testPatterns(
    extension(
      'patterns:\n  - { match: x * 5, emit: "add(slli(x, 2), x)" }\n  - { match: x * 3, emit: "add(slli(x, 2), x)" }',
    ),
    diagnostics,
  );
  expect(diagnostics.all.map(formatDiagnostic)).toEqual([
    expect.stringMatching(/cpu\.yaml:5:5: error: this rule is wrong: mul.i32\(x, 3\)/),
  ]);
});

test("what the solver cannot finish is tested, never proved, and is tried again with more time", async () => {
  const model = extension(`
instructions:
  count:
    operands: { rd: out early GPR, t: temp GPR, a: GPR }
    does: "rd = a & 7"
    expand: "t = andi(a, 7); rd = addi(zero, 0); again: beq(t, zero, end); rd = addi(rd, 1); t = addi(t, -1); zero = jal(again)"
patterns:
  - { match: x & 7, emit: count(x) }`);
  const [claims, verdicts] = [ownClaims(model).slice(0, 1), new Map()];
  expect((await verify(claims, model, { verdicts })).statuses).toEqual(["tested"]);
  await verify(claims, model, { verdicts, milliseconds: 30_000 });
  expect([...verdicts.values()]).toEqual(["tested", "tested"]);
});

test("a verdict is kept by content", async () => {
  const claimsFor = (amount) =>
    ownClaims(extension(`patterns:\n  - { match: x * 5, emit: "add(slli(x, ${amount}), x)" }`));
  const verdicts = new Map();
  await verify(claimsFor(2), riscv32, { verdicts });
  // Only a verdict that is looked up can come back changed.
  for (const key of verdicts.keys()) verdicts.set(key, "tested");
  expect((await verify(claimsFor(2), riscv32, { verdicts })).statuses).toEqual(["tested"]);
  expect((await verify(claimsFor(3), riscv32, { verdicts })).statuses).toEqual(["wrong"]);
});

test("the solver gives every operation the meaning that the reference does", async () => {
  const sampler = new Sampler("operations");
  const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const arityOf = (op) =>
    op === Op.Fma ? 3 : (op >= Op.Abs && op <= Op.BitReverse) || op >= Op.FNeg ? 1 : 2;
  const shapes = [
    ...[24, 32].flatMap((bits) =>
      range(Op.Add, Op.Sle).map((op) => [op, op >= Op.Eq ? I1 : integerType(bits), integerType(bits)]),
    ),
    ...[...range(Op.FEq, Op.FUnordered), ...range(Op.FAdd, Op.Fma)].map((op) => [
      op,
      op <= Op.FUnordered ? I1 : F32,
      F32,
    ]),
    ...[
      [Op.FConvert, F32, F64],
      [Op.FToSigned, I32, F64],
      [Op.FToUnsigned, I32, F32],
      [Op.SignedToF, F32, I32],
      [Op.UnsignedToF, F32, I32],
    ],
  ];
  const claims = shapes.map(([op, type, from]) => {
    const f = formulas();
    const rounds = (op >= Op.FAdd && op <= Op.FDiv) || op >= Op.FSqrt;
    const checks = Array.from({ length: 24 }, () => {
      const inputs = Array.from({ length: arityOf(op) }, () => f.number(from, sampler.value(from)));
      const node = {
        kind: "apply",
        op,
        type,
        inputs,
        span: f.span,
        rounding: rounds ? f.number(I8, sampler.below(5)) : undefined,
      };
      // As floats, the results are not looked at by the algebra.
      const asFloat = (value) => ({
        ...value,
        kind: "apply",
        op: Op.Bitcast,
        type: F64,
        inputs: [
          {
            ...value,
            kind: "apply",
            op: Op.ZExt,
            type: asInteger(F64),
            inputs: [f.bitsOf(value)],
            rounding: undefined,
          },
        ],
        rounding: undefined,
      });
      return { what: "it", found: asFloat(node), expected: [f.number(F64, valueOf(node, {}))] };
    });
    return { origin: "common", span: f.span, text: Op[op], unknowns: [], given: [], checks };
  });
  const { results } = await verify(claims);
  expect(results.filter(({ status }) => status !== "proved").map(({ text }) => text)).toEqual([]);
});

test("algebra never calls unequal expressions equal", () => {
  const sampler = new Sampler("algebra");
  const f = formulas();
  const type = integerType(3);
  const [a, b] = ["a", "b"].map((name) => f.unknown(name, type));
  const ops = [
    Op.Add,
    Op.Sub,
    Op.Mul,
    Op.And,
    Op.Xor,
    Op.Shl,
    Op.LShr,
    Op.AShr,
    Op.MulHU,
    Op.MulHS,
    Op.UDiv,
    Op.URem,
    Op.SDiv,
    Op.SRem,
  ];
  const random = (depth) => {
    if (depth === 0)
      return sampler.pick([
        a,
        a,
        b,
        b,
        f.number(type, sampler.below(8)),
        f.op(Op.AShr, type, sampler.pick([a, b]), f.number(type, 2)),
      ]);
    const [x, y] = [random(depth - 1), random(sampler.below(depth))];
    if (sampler.oneIn(8)) return f.op(Op.Abs, type, x);
    if (!sampler.oneIn(6)) return f.op(sampler.pick(ops), type, x, y);
    const wide = sampler.oneIn(2)
      ? f.op(Op.Concat, integerType(6), x, y)
      : f.op(Op.Mul, integerType(6), f.op(Op.SExt, integerType(6), x), f.op(Op.ZExt, integerType(6), y));
    return f.slice(wide, sampler.below(4), 3);
  };
  const tableOf = (node) =>
    Array.from({ length: 64 }, (_, index) => valueOf(node, { a: BigInt(index >> 3), b: BigInt(index & 7) }));
  const distanceOf = (x, y) => x.filter((value, index) => value !== y[index]).length;
  // Expressions that nearly agree are where a slip would show.
  const all = Array.from({ length: 700 }, () => random(1 + sampler.below(2))).map((node) => [
    node,
    tableOf(node),
  ]);
  let equal = 0;
  all.forEach(([x, first], index) => {
    for (const [y, second] of all.slice(index + 1, index + 300)) {
      if (distanceOf(first, second) > 32 || !equalByAlgebra(x, y)) continue;
      expect(first).toEqual(second);
      equal++;
    }
  });
  expect(equal).toBeGreaterThan(100);
});
