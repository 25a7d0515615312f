/** Rounding to nearest is compared with the host here. QEMU checks the other modes and the flags, through `testgen`. */
import { expect, test } from "vitest";
import { Op } from "../../backend/target/operations.ts";
import { F128, F32, F64, I8 } from "../../backend/target/types.ts";
import { Rounding } from "../language/tree.ts";
import { Sampler } from "./samples.ts";
import { FloatUnit, Raised } from "./softfloat.ts";

function compute(op, type, from, inputs, rules = {}, mode = Rounding.NearestEven) {
  const unit = new FloatUnit(rules);
  const node = { op, type, inputs: inputs.map(() => ({ type: from })), rounding: { type: I8 } };
  return [unit.apply(node, [...inputs, BigInt(mode)]), unit.raised];
}

const numberOf = (bits) => new Float64Array(BigUint64Array.of(bits).buffer)[0];

test.each([
  ["FAdd", 2, (a, b) => a + b],
  ["FSub", 2, (a, b) => a - b],
  ["FMul", 2, (a, b) => a * b],
  ["FDiv", 2, (a, b) => a / b],
  ["FSqrt", 1, Math.sqrt],
])("%s of doubles is the host's", (name, arity, host) => {
  const sampler = new Sampler(name);
  for (let round = 0; round < 3000; round++) {
    const inputs = Array.from({ length: arity }, () => sampler.value(F64));
    expect(numberOf(compute(Op[name], F64, F64, inputs)[0]), `${inputs}`).toBe(host(...inputs.map(numberOf)));
  }
});

test("a NaN is the default one, or the first input made quiet", () => {
  const inputs = [0xff80_0001n, 0x7fc0_0002n];
  expect(compute(Op.FAdd, F32, F32, inputs)).toEqual([0x7fc0_0000n, Raised.Invalid]);
  expect(compute(Op.FAdd, F32, F32, inputs, { propagatesNans: true })).toEqual([
    0xffc0_0001n,
    Raised.Invalid,
  ]);
  expect(compute(Op.FConvert, F64, F32, [0x7fc0_0002n], { propagatesNans: true })).toEqual([
    0x7ff8_0000_4000_0000n,
    0,
  ]);
  expect(compute(Op.FSqrt, F32, F32, [0xbf80_0000n], { negativeNan: true })).toEqual([
    0xffc0_0000n,
    Raised.Invalid,
  ]);
});

test("a result that rounds up to the least normal number is tiny only before rounding", () => {
  const justBelow = [0x380f_ffff_ffff_ffffn];
  expect(compute(Op.FConvert, F32, F64, justBelow)).toEqual([0x0080_0000n, Raised.Inexact]);
  expect(compute(Op.FConvert, F32, F64, justBelow, { tinyBeforeRounding: true })).toEqual([
    0x0080_0000n,
    Raised.Inexact | Raised.Underflow,
  ]);
});

test("a third has 112 bits in fp128", () => {
  const [one, three] = [0x3fffn << 112n, 0x40008n << 108n];
  expect(compute(Op.FDiv, F128, F128, [one, three], {}, Rounding.Up)[0].toString(16)).toBe(
    `3ffd${"5".repeat(27)}6`,
  );
});
