import { describe, expect, test } from "vitest";
import { mistakesIn, modelOf } from "../../tests/support/spec.ts";
import { TOY } from "../../tests/support/toy.ts";
import { showExpression } from "../language/tree.ts";
import { buildDecisionTree } from "./decoding.ts";

function show(argument) {
  if (argument.kind === "tied") return `${show(argument.input)}>${show(argument.output)}`;
  if (argument.kind === "constant") return `#${showExpression(argument.value)}`;
  if (argument.kind === "temporary") return `t${argument.index}`;
  return argument.register?.name ?? argument.name ?? argument.kind;
}
const showSteps = (steps) =>
  steps
    .map(({ instruction, arguments: passed }) => `${instruction.name} ${passed.map(show).join(" ")}`)
    .join("; ");
const names = (entries) => entries.map(({ name }) => name);

describe("patterns", () => {
  const MAC =
    'mac: { operands: { a: R, d: inout R, t: temp R }, syntax: "mac {d}, {a}, {t}", encoding: "1111111 d a t", does: "d = d + a" }';
  const patternOf = (keys) =>
    modelOf({ "a.yaml": TOY, "b.yaml": `instructions:\n  ${MAC}\npatterns:\n  - { ${keys} }` }).patterns[0];

  test.each([
    ['match: x * 3, emit: "add(add(x, x), x)"', "add t0 x x; add result t0 x"],
    ['match: x * 4, emit: "let t = add(x, x); add(t, t)"', "add t0 x x; add result t0 t0"],
    ['match: x * 2, emit: "let t = add(x, x); t"', "add result x x"],
    ['match: x + y, emit: "mac(x, y)"', "mac y>result t0 x"],
    ['match: x - c, with: { c: constant }, emit: "add(x, -c)"', "add result x #sub.i16(0, c)"],
    ['match: "if x == 0 { pc = b }", emit: "bz(x, b)"', "bz x b"],
  ])("%s", (keys, steps) => expect(showSteps(patternOf(keys).steps)).toBe(steps));

  test("variables get their kinds from 'with' and from their use", () => {
    const { variables } = patternOf(
      'match: "if x == c { pc = b }", with: { c: small }, emit: "bz(addi(x, -c), b)"',
    );
    expect([...variables].map(([name, { kind }]) => `${name} ${kind}`)).toEqual([
      "c constant",
      "x register",
      "b block",
    ]);
  });

  test("a bare value is the result", () => {
    expect(patternOf("match: x + 0, emit: x")).toMatchObject({
      steps: [],
      value: { kind: "variable", name: "x" },
    });
  });
});

describe("an extension", () => {
  const extending = (text) => `version: 1\nextend: riscv32\n${text}`;

  test("inherits, replaces in place, and has its own features on", () => {
    const base = modelOf("riscv32");
    const model = modelOf(
      extending(
        'features: { fast: {} }\ninstructions:\n  sub: { format: R, funct7: 0x21, funct3: 0, does: "rd = rs1 - rs2" }\npatterns: [{ match: x * 2, emit: "add(x, x)" }]',
      ),
    );
    expect(names(model.instructions)).toEqual(names(base.instructions));
    expect(model.instructions.find(({ name }) => name === "sub").encoding.value).toBe(0x42000033n);
    expect([model.name, model.triples, names(model.ownFeatures), names(model.defaults.features)]).toEqual([
      "cpu",
      ["riscv32"],
      ["fast"],
      ["m", "fast"],
    ]);
    expect(model.patterns.map(({ inherited }) => inherited)).toEqual([
      ...base.patterns.map(() => true),
      false,
    ]);
  });

  test("drops with an instruction all that it inherited and that uses it", () => {
    const model = modelOf(extending("remove: { instructions: [auipc, bne, lui] }"));
    expect(names(model.instructions).filter((name) => /^(auipc|call|lla|cas.w|jal)$/.test(name))).toEqual([
      "jal",
    ]);
    expect(names(model.shortForms)).not.toContain("c.bnez");
    expect(model.aliases.map(({ mnemonic }) => mnemonic)).not.toContain("la");
    expect(model.instructions.find(({ name }) => name === "beq").far).toBeUndefined();
    expect(model.instructions.every(({ id }, index) => id === index)).toBe(true);
  });

  test("may not itself use what it dropped", () => {
    const source = extending(
      "remove: { instructions: [auipc] }\npatterns: [{ match: s, with: { s: relative }, emit: lla(s) }]",
    );
    expect(mistakesIn(source)).toEqual(["[lla] 'lla' has been removed, or uses something that has"]);
  });

  test("may extend a folder, and change its parameters", () => {
    const model = modelOf({
      "a.yaml": "version: 1\nextend: base\nparameters: { n: 16 }",
      "base/a.yaml": "version: 1\nparameters: { n: 8 }\npointerBits: $n",
    });
    expect(model.word).toBe(16);
  });
});

test("tables multiply, and 'when' drops rows and entries", () => {
  const model = modelOf(
    "version: 1\npointerBits: 8\n---\neach: [[{ a: 1 }, { a: 2 }], [{ b: 1 }, { b: 2 }]]\nwhen: a <=u b\nfeatures: { f$a$b: {}, g$a$b: { when: a == 2 } }",
  );
  expect(names(model.features)).toEqual(["f11", "f12", "f22", "g22", "size"]);
});

test("an expansion's size, cost, condition and clobbers come from its steps", () => {
  const { instructions } = modelOf({
    "a.yaml": TOY,
    "b.yaml": 'instructions:\n  x: { operands: { d: out R }, expand: "r1 = set(9); d = mul(r1, r1)" }',
  });
  const { bytes, cost, condition, clobbers, syntax } = instructions.at(-1);
  expect([bytes, cost, names(condition.requires), names(clobbers), syntax]).toEqual([
    6,
    2,
    ["mul"],
    ["r1"],
    undefined,
  ]);
});

test("the decision tree leads every encoding to a small leaf that holds it", () => {
  const { instructions, shortForms } = modelOf("riscv64");
  const encoded = [...instructions.filter(({ encoding }) => encoding), ...shortForms];
  const root = buildDecisionTree(encoded, false);
  for (const item of encoded) {
    for (const window of [item.encoding.value, item.encoding.value | ~item.encoding.mask]) {
      let tree = root;
      while (tree.kind === "switch")
        tree = tree.cases.get(Number(BigInt.asUintN(tree.bits, window >> BigInt(tree.at))));
      expect(tree.candidates).toContain(item);
      expect(tree.candidates.length).toBeLessThanOrEqual(6);
    }
  }
});
