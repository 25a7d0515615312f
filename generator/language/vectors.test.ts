import { describe, expect, test } from "vitest";
import { mistakesIn } from "../../tests/support/spec.ts";

const specWith = (does, more = "", keys = "") => `version: 1
pointerBits: 32
registers:
  r0..r3: { bits: 32 }
  v0..v3: { bits: 128 }
  size: { bits: 2 }
classes:
  R: { registers: [r0..r3] }
  V: { registers: [v0..v3], types: [integer vector, float vector] }
operands:
  two: { bits: 2 }
instructions:
  set: { operands: { n: two }, syntax: "set {n}", encoding: "111111 n", does: "size = n" }
  op: { operands: { d: out V v4i32, a: V v4i32, r: R }, syntax: "op {d}, {a}, {r}", encoding: "00 d a r", does: "${does}"${keys} }
${more}`;

const BY_SIZE = ", cases: [{ if: size == 0, T: v16i8 }, { if: size == 2, T: v4i32 }]";

test("a spec with cases, modes and an intrinsic has no mistake", () => {
  const more = `modes: { words: "set(2)" }
patterns:
  - { match: "llvm.toy.op(a, r)", with: { a: v4i32 }, gives: v4i32, emit: "words: op(a, r)" }`;
  expect(mistakesIn(specWith("d = T(a) + 1", more, BY_SIZE))).toEqual([]);
});

describe("a mistake with vectors is named", () => {
  test.each([
    ["d = a + r", /expected v4i32, but this is i32.*splat/],
    ["d = splat(a[4])", /lanes from 0 to 3/],
    ["d = fadd(a, a)", /takes a float, not v4i32/],
    ["d = zext(v8i16(a), v4i32)", /cannot turn v8i16 into v4i32/],
    ["d = r[1:0] ? a : 0", /i2 has no bit for each lane of v4i32/],
    ["d = splat(reduceadd(r))", /takes a vector, not i32/],
    ["d = lanes(i32, i, i)", /expected the type of a vector/],
    ["d = zipplow(a, a)", /ziplow/],
  ])("%s", (does, message) => expect(mistakesIn(specWith(does)).join()).toMatch(message));

  test.each([
    [
      'modes: { words: "set(2)" }\npatterns: [{ match: "a - 1", with: { a: v4i32 }, emit: "op(a, 0)" }]',
      /op\(\) needs a mode.*words:/,
    ],
    ['modes: { words: "v0 = op(v1, r0)" }', /must only write constants/],
    [
      'patterns: [{ match: "a - 1", with: { a: v4i32 }, gives: v4i32, emit: "op(a, 0)" }]',
      /'gives' is for a pattern that matches an intrinsic/,
    ],
    [
      'patterns: [{ match: "llvm.toy.op(a, a)", with: { a: v4i32 }, gives: v4i32, emit: "op(a, 0)" }]',
      /a variable of its own/,
    ],
  ])("%s", (more, message) =>
    expect(mistakesIn(specWith("d = T(a) + 1", more, BY_SIZE)).join()).toMatch(message),
  );
});
