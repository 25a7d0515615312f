import { expect, test } from "vitest";
import { Diagnostics } from "../diagnostics.ts";
import { checkOverrides, resolveFeatures } from "./features.ts";

const table = {
  names: ["f", "d", "m", "own", "size"],
  implies: [[], [0], [], [], []],
  cpus: new Map([
    ["generic", []],
    ["big", [1]],
  ]),
  defaultCpu: "generic",
  defaults: [2, 3],
  own: [3],
  refused: ["e"],
  standIn: false,
};
const on = (input, overrides, changes = {}) =>
  table.names.filter((_, id) => resolveFeatures({ ...table, ...changes }, input, overrides)[id]).join();

test.each([
  ["the defaults apply when nothing says", {}, {}, "m,own"],
  ["the input's features replace them", { cpu: "generic", features: "+d,-m" }, {}, "f,d,own"],
  ["the input's CPU brings its features", { cpu: "big" }, {}, "f,d,own"],
  ["what the spec does not know is passed over", { cpu: "other", features: "+v,+m,-e" }, {}, "m,own"],
  ["--features changes the defaults", {}, { features: "+f,-own" }, "f,m"],
  ["--features has the last word", { features: "+f,+d" }, { features: "-f" }, "own"],
  ["--cpu replaces the defaults", {}, { cpu: "big" }, "f,d,own"],
])("%s", (_, input, overrides, expected) => expect(on(input, overrides)).toBe(expected));

test("under a stand-in triple the input's CPU and features mean nothing", () => {
  expect(on({ cpu: "big", features: "+e,+d,-m" }, {}, { standIn: true })).toBe("m,own");
});

test("what cannot be passed over is refused, and a misspelling gets a warning", () => {
  expect(() => on({ features: "+e" }, {})).toThrow("the feature 'e' is not supported");
  expect(() => on({}, { cpu: "bug" })).toThrow("did you mean 'big'?");
  const diagnostics = new Diagnostics();
  checkOverrides(table, { features: "+m,+onw" }, diagnostics);
  expect(diagnostics.all).toMatchObject([{ severity: "warning", fix: "did you mean 'own'?" }]);
});
