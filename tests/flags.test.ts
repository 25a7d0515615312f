import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Diagnostics } from "../backend/diagnostics.ts";
import { FIRST_TARGET_OPCODE } from "../backend/target/operations.ts";
import { rulesOf, showRule } from "../generator/compiler/rules.ts";
import { runBare, selfChecking } from "./support/bare.ts";
import { compilerIn, REFERENCE } from "./support/in-process.ts";
import { folderWith, generateTarget } from "./support/spec.ts";
import { HOME, lacks } from "./support/tools.ts";

// Nearly every instruction sets the flags, loads and constants too; and the only shift is right, by one.
const SPEC = `version: 1
extend: ${JSON.stringify(join(HOME, "snapshots/tiny"))}
remove: { instructions: [shl, less, bne] }
registers:
  n, z, c, v: { bits: 1 }
formats:
  If: { operands: { to: near }, syntax: "{mnemonic} {to}", encoding: "to[16:1] 1110000000000 test:3" }
instructions:
  add: { format: Two, op: 0, does: "let r = d + s; d = r; z = r == 0; n = r[15]; c = r <u d; v = (~(d ^ s) & (d ^ r))[15]" }
  shr: { operands: { d: inout GPR }, syntax: "shr {d}", encoding: "0000000110 d 000", does: "d = d >>u 1; c = d[0]" }
  lea: { format: Load, op: 0, does: "d = s + at; z = s + at == 0; n = 0; c = 1" }
  ld:  { format: Load, op: 1, does: "d = mem16[s + at]; z = 0; c = 0; v = 1" }
  li:  { operands: { d: out GPR, k: word }, syntax: "li {d}, {k}", encoding: "k 1100000000 d 000", does: "d = k; z = k == 0; c = 0" }
  cmp:
    format: Two
    op: 7
    operands: { d: GPR, s: GPR }
    does: |
      let wide = zext(d, i17) + zext(~s, i17) + 1
      z = wide[15:0] == 0; n = wide[15]; c = wide[16]
      v = d[15] != s[15] && d[15] != wide[15]
  jeq: { format: If, test: 0, does: "if z { pc = to }" }
  jne: { format: If, test: 1, does: "if !z { pc = to }" }
  jcs: { format: If, test: 2, does: "if c { pc = to }" }
  jgt: { format: If, test: 3, does: "if !z && n == v { pc = to }" }
  jle: { format: If, test: 4, does: "if z || n ^ v { pc = to }" }
  jmi: { format: If, test: 5, does: "if n { pc = to }" }
patterns:
  - { match: s, with: { s: relative }, emit: li(s) }
`;

const spec = folderWith({ "flags.yaml": SPEC });
const target = await generateTarget(spec);

test("a compare and a branch on its flags give the comparison that they amount to", () => {
  const rules = rulesOf(target.model, new Diagnostics()).map(showRule);
  expect(
    rules.filter((rule) => rule.startsWith("branch")).map((rule) => rule.replace(/, to': near| to'/g, "")),
  ).toEqual([
    "brancheq.i16(d, s) -> cmp d, s; jeq",
    "branchne.i16(d, s) -> cmp d, s; jne",
    "branchule.i16(s, d) -> cmp d, s; jcs",
    "branchslt.i16(s, d) -> cmp d, s; jgt",
    "branchsle.i16(d, s) -> cmp d, s; jle",
  ]);
});

test("opposite conditions are found however they are written", () => {
  const { instructions } = compilerIn(target).compiler;
  const inverseOf = (name: string) =>
    instructions[(instructions.find((each) => each.name === name)?.inverse ?? 0) - FIRST_TARGET_OPCODE]?.name;
  expect(["jeq", "jgt", "jle", "jcs"].map(inverseOf)).toEqual(["jne", "jle", "jgt", undefined]);
});

describe.skipIf(lacks(...REFERENCE.tools))("a CPU with flags", () => {
  test.each([5, 6, 7, 8])("computes what llc's build does, seed %i", async (seed) => {
    expect(await runBare(await selfChecking(seed), spec, compilerIn(target))).toMatchObject({
      status: 0,
      stderr: "",
    });
  });
});
