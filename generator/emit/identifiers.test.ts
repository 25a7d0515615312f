import { expect, test } from "vitest";
import { Identifiers, identifiersOf } from "./identifiers.ts";

test("names become identifiers that differ from each other and from reserved words", () => {
  const names = ["fcvt.d.w", "fcvt_d_w", "fcvt-d-w", "in", "64bit", "."].map((name) => ({ name }));
  expect(identifiersOf(names, "camel")).toEqual(["fcvtDW", "fcvtDW_", "fcvtDW_2", "in_", "_64bit", "_"]);
});

test("a name keeps its identifier", () => {
  const identifiers = new Identifiers("pascal", ["Add"]);
  expect(["add", "sub", "add"].map((name) => identifiers.of(name))).toEqual(["Add_", "Sub", "Add_"]);
});
