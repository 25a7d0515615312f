import { describe, expect, test } from "vitest";
import { Diagnostics, positionOf } from "../../backend/diagnostics.ts";
import { folderWith, generateTarget, mistakesIn, modelOf } from "../../tests/support/spec.ts";
import { TOY } from "../../tests/support/toy.ts";
import { machineCodeModules } from "../machine-code/index.ts";
import { readYaml } from "./yaml.ts";

const HEAD = "version: 1\npointerBits: 32\n";
const withToy = (text) => ({ "a.yaml": TOY, "b.yaml": text });

describe("positions", () => {
  test.each([
    ["plain", "k: one two needle"],
    ["plain over lines", "k: one\n  two\n  needle"],
    ["single-quoted", "k: 'it''s n needle'"],
    ["double-quoted", String.raw`k: "a\tb\x6e\u00e9\"n\\ needle"`],
    ["a continued line", 'k: "one \\\n   n needle"'],
    ["literal", "k: | # n\n  one\n\n    needle\n"],
    ["folded, with CRLF", "k: >-\r\n  one\r\n  n needle\r\n"],
  ])("survive a scalar that is %s", (_, text) => {
    const [{ k }] = readYaml({ path: "x", text }, new Diagnostics());
    const { start, end } = k.spanOf(k.text.indexOf("needle"), k.text.indexOf("needle") + 6);
    expect([start, end]).toEqual([text.indexOf("needle"), text.indexOf("needle") + 6]);
  });

  test("survive substitution", () => {
    const row = 'each: [{ long: "a + a + a", wrong: nope }]\ninstructions:\n';
    expect(mistakesIn(withToy(`${row}  x: { format: Three, fn: 3, does: "d = $long + bad" }`))).toEqual([
      "[bad] unknown name 'bad'",
    ]);
    expect(mistakesIn(withToy(`${row}  x: { format: Three, fn: 3, does: "d = $long + \${wrong}" }`))).toEqual(
      ["[${wrong}] unknown name 'nope'"],
    );
  });

  test("name the file, the line and the column", () => {
    const diagnostics = new Diagnostics();
    diagnostics.attempt(() => modelOf(withToy("\n\nclasses:\n  S: { registers: [r0, r9] }"), diagnostics));
    const [{ span }] = diagnostics.all;
    expect([span.file.path.slice(-6), positionOf(span).line, positionOf(span).column]).toEqual([
      "b.yaml",
      4,
      24,
    ]);
  });
});

describe("files as people save them", () => {
  const code = (source) => JSON.stringify(machineCodeModules(modelOf(source)));

  test.each([
    ["CRLF", TOY.replaceAll("\n", "\r\n")],
    ["carriage returns alone", { "cpu.yaml": TOY.replaceAll("\n", "\r") }],
    ["a byte-order mark", `\ufeff${TOY}`],
    ["comments beyond ASCII", TOY.replace("name: toy", "name: toy # größe 大")],
    [
      "other bases",
      TOY.replace("fn: 2", "fn: 0b0_10")
        .replace("bits: 64", "bits: 0x4_0")
        .replace("number: 3", "number: 0o3"),
    ],
    [
      "capitals in true",
      TOY.replaceAll("signed: true", "signed: True").replace("relative: true", "relative: TRUE"),
    ],
    ["document markers", `---${TOY}---\n# nothing\n...\n`],
    [
      "merge keys",
      TOY.replace("add: { format", "add: &three { format").replace(
        "mul: { format: Three,",
        "mul: { <<: *three,",
      ),
    ],
  ])("%s change nothing", (_, text) => expect(code(text)).toBe(code(TOY)));

  test("words that YAML would convert are names", () => {
    const names = ["no", "null", "true", "on", "and", "y"];
    const lines = names.map(
      (name, index) => `  ${name}: { syntax: "{mnemonic}", encoding: "1111 n:12", n: ${index} }`,
    );
    expect(
      modelOf(withToy(`instructions:\n${lines.join("\n")}`))
        .instructions.slice(-6)
        .map(({ mnemonic }) => mnemonic),
    ).toEqual(names);
  });

  test("64-bit numbers keep every bit", () => {
    const model = modelOf(`${HEAD}registers:\n  k: { bits: 64, constant: { k: 0xfedc_ba98_7654_3211 } }`);
    expect(model.registers[0].constant).toBe(0xfedcba9876543211n);
  });

  test("a folder may have spaces in its path", () => {
    expect(modelOf(`${folderWith({ "my cpu/a b.yml": HEAD })}/my cpu`).name).toBe("my-cpu");
  });

  test("text stays text in generated code", async () => {
    const hostile = "*/ throw 1; /* ` ${x} \\u2028 '";
    const target = await generateTarget({
      "a.yaml": TOY.replace("Multiplication", JSON.stringify(hostile)),
      "b*\n.yaml":
        'instructions:\n  constructor: { syntax: "x `${i}\'", operands: { i: small }, encoding: "1111111111 i" }',
    });
    expect(
      target.load("assembler").machineCode.forms.find(({ name }) => name === "constructor").syntax,
    ).toEqual(["x `$", 0, "'"]);
  });
});

const bomb = Array.from(
  { length: 9 },
  (_, level) => `k${level + 1}: &k${level + 1} [${Array(9).fill(`*k${level}`)}]`,
).join("\n");
const hundred = `  - [${Array.from({ length: 100 }, (_, n) => `{ n: ${n} }`)}]\n`;

test.each([
  ["a leading zero", TOY.replace("fn: 2", "fn: 010"), "[010] '010' could be binary, octal or decimal"],
  ["a repeated key", `${HEAD}pointerBits: 16`, "[pointerBits] 'pointerBits' is given twice"],
  ["a repeated entry", withToy("classes:\n  R: { registers: [r0] }"), "[R] 'R' is given twice"],
  [
    "an entry that every row repeats",
    `${HEAD}each: [{ n: 1 }, { n: 2 }]\n`.replace("pointerBits: 32\n", "pointerBits: 32\n---\n") +
      "features: { f: {} }",
    "[f] 'f' is given twice (put a column",
  ],
  ["broken YAML", `${HEAD}a: [1, 2\nb: 3`, "flow sequence in block collection"],
  ["a tab", `${HEAD}features:\n\tf: {}`, "tabs are not allowed"],
  [
    "an unquoted brace",
    `${HEAD}formats:\n  F: { syntax: {mnemonic} }`,
    "expected text, found a mapping (text that starts with a brace needs quotes)",
  ],
  [
    "a misspelt key",
    `${HEAD}registers:\n  r0: { bitz: 8 }`,
    "[bitz] unknown key 'bitz' (did you mean 'bits'?)",
  ],
  [
    "a misspelt section",
    TOY.replace("classes:", "clases:"),
    "[clases] unknown key 'clases' (did you mean 'classes'?)",
  ],
  ["a missing key", `${HEAD}registers:\n  r0: {}`, "[r0] 'r0' needs 'bits'"],
  [
    "a lone value for a list",
    withToy("classes:\n  S: { registers: r0 }"),
    "[r0] expected a list, found 'r0' (write [r0])",
  ],
  ["an empty entry", `${HEAD}features:\n  f:`, "[f] expected a mapping, found nothing (write {})"],
  [
    "a word for a flag",
    `${HEAD}operands:\n  i: { bits: 4, signed: yes }`,
    "[yes] expected true or false, found 'yes'",
  ],
  ["a wrong choice", `${HEAD}byteOrder: litle`, "(did you mean 'little'?)"],
  ["no version", "pointerBits: 32\n", "does not say which format it is in"],
  [
    "a later version",
    "version: 2\nnewKey: 1\n",
    "[2] this isaforge reads version 1 of the spec format, not 2",
  ],
  ["no address width", "version: 1\n", "does not say how wide an address is"],
  ["a list for a document", "- 1\n", "a spec's document is a mapping"],
  ["no file", {}, "holds no .yaml file"],
  ["UTF-16", { "a.yaml": Buffer.from(HEAD, "utf16le") }, "is not UTF-8 text"],
  [
    "an unknown target",
    "riscv23",
    "'riscv23' is neither a shipped target nor a folder (did you mean 'riscv32'?)",
  ],
  [
    "a family without a choice",
    "specs/riscv",
    "does not name one target (write specs/riscv:riscv32 or specs/riscv:riscv64)",
  ],
  [
    "an unknown parameter",
    `${HEAD}features:\n  f$x: {}`,
    "'f$x' cannot be a name (no parameter or column is called 'x')",
  ],
  ["a name that could be code", `${HEAD}features:\n  'a"b': {}`, `'a"b' cannot be a name`],
  ["a name that could be a path", `${HEAD}name: ../x`, "'../x' cannot be a name"],
  ["an alias bomb", `${HEAD}k0: &k0 x\n${bomb}`, "expands to more than 1000000 values"],
  ["an alias within its anchor", `${HEAD}k: &k [*k]`, "no anchor '&k' ends before here"],
  ["deep nesting", `${HEAD}k: ${"[".repeat(200)}${"]".repeat(200)}`, "nested more than 64 deep"],
  [
    "a huge range",
    `${HEAD}registers:\n  r0..r99999999999: { bits: 8 }`,
    "a range may have at most 4096 names",
  ],
  [
    "many ranges",
    `${HEAD}registers:\n  r0: { bits: 8, names: [${Array(9).fill("a0..a999")}] }`,
    "the ranges of a list may have at most 8192 names",
  ],
  ["very deep nesting", `${HEAD}k: ${"[".repeat(1e6)}`, "nested more than 64 deep"],
  [
    "a parameter bomb",
    `${HEAD}parameters: { a: ${"x".repeat(1e5)} }\nfeatures:\n  f: { description: ${"$a".repeat(1e4)} }`,
    "expands to more than 1000000 values",
  ],
  ["a long meaning", TOY.replace("d = a * b", "d = a; ".repeat(2000)), "at most 8192 characters"],
  [
    "a deep meaning",
    TOY.replace("d = a * b", `let x = a; ${"let x = x * b; ".repeat(510)}d = x`),
    "nested more than 500 deep",
  ],
  ["a crooked range", `${HEAD}registers:\n  r0..x9: { bits: 8 }`, "'r0..x9' is not a range"],
  ["a huge table", `${HEAD}each:\n${hundred.repeat(4)}`, "'each' may give at most 4096 rows"],
  [
    "a cycle of specs",
    { "a.yaml": "version: 1\nextend: b", "b/b.yaml": "version: 1\nextend: .." },
    "leads back to this spec",
  ],
  [
    "removing what is not there",
    "version: 1\nextend: riscv32\nremove: { instructions: [mull] }",
    "[mull] 'mull' is not among the inherited instructions (did you mean 'mul'?)",
  ],
])("%s gets one message", (_, source, message) => {
  expect(mistakesIn(source)).toEqual([expect.stringContaining(message)]);
});

test("a run stops after a hundred mistakes", () => {
  const classes = Array.from({ length: 500 }, (_, n) => `  C${n}: { registers: [q${n}] }`);
  const mistakes = mistakesIn(withToy(`classes:\n${classes.join("\n")}`));
  expect([mistakes.length, mistakes.at(-1)]).toEqual([101, "[] stopping after 100 errors"]);
});

test("a meaning may double with each of many steps, as a CRC's does", async () => {
  const steps = "let x = (x >>u 1) ^ (x[0] ? 0xa001 : 0); ".repeat(64);
  const { files } = await generateTarget(TOY.replace("d = a * b", `let x = a; ${steps}d = x`));
  expect(files.get("simulator.ts").length).toBeLessThan(100_000);
});
