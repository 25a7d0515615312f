import { cachedDataVersionTag } from "node:v8";
import { expect, test } from "vitest";
import { allowTuning, SMALL_INLINING, withQuickOptimisation } from "./jit.ts";

test("V8's flags change only in the command line's own process, and are put back", () => {
  // The tag is a hash of the flags.
  const before = cachedDataVersionTag();
  const during = () => withQuickOptimisation(Infinity, cachedDataVersionTag, SMALL_INLINING);
  expect(during()).toBe(before);
  allowTuning();
  expect(during()).not.toBe(before);
  expect(cachedDataVersionTag()).toBe(before);
});
