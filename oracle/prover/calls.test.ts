import { describe, expect, test } from "vitest";
import { Diagnostics, fail, formatDiagnostic } from "../../backend/diagnostics.ts";
import { runnerFor } from "../../cli/runner.ts";
import { summarise } from "../../cli/verify.ts";
import { modelOf } from "../../tests/support/spec.ts";
import { lacks } from "../../tests/support/tools.ts";
import { callsOf, verifyCalls } from "./calls.ts";

const model = modelOf("riscv32");
const calls = callsOf(model);

async function verify(names, open, verdicts = new Map()) {
  const diagnostics = new Diagnostics();
  const chosen = calls.filter(({ name }) => names.includes(name));
  const results = await verifyCalls(chosen, model, open, verdicts, diagnostics);
  return {
    lines: summarise(results),
    messages: diagnostics.all.map(formatDiagnostic),
    failed: diagnostics.failed,
  };
}

describe.skipIf(lacks("clang"))("runtime calls", () => {
  test("are tested once, and one that the runtime lacks is unchecked", async () => {
    const runner = await runnerFor("riscv32");
    const [names, verdicts] = [["__divdi3", "__lttf2", "__fixtfsi", "fmal"], new Map()];
    const first = await verify(names, async () => runner, verdicts);
    expect(first).toEqual({
      lines: [
        "runtime calls: 3 tested, 1 unchecked",
        "0 rules and 4 runtime calls: 0 proved, 3 tested, 1 unchecked, 0 wrong",
      ],
      messages: [
        expect.stringContaining("calls to fmal cannot be checked: the runtime has no such function"),
      ],
      failed: false,
    });
    const load = () => expect.unreachable();
    expect(await verify(names, async () => ({ ...runner, load }), verdicts)).toEqual(first);
  });

  test.each([
    ["ret i64 %a", "i64 0x\\w+"],
    ["%v = load volatile i64, ptr null\nret i64 %v", "never given .*"],
  ])("are wrong if the function does %j", async (body, found) => {
    const runner = await runnerFor("riscv32");
    const load = (ir) => runner.load(`${ir}define i64 @__divdi3(i64 %a, i64 %b) {\n${body}\n}\n`);
    const verdicts = new Map();
    const { lines, messages, failed } = await verify(
      ["__divdi3"],
      async () => ({ ...runner, load }),
      verdicts,
    );
    expect([failed, verdicts.size, lines[0]]).toEqual([true, 0, "runtime calls: 0 tested, 1 wrong"]);
    expect(messages[0]).toMatch(
      new RegExp(
        `sdiv.i64 -> __divdi3\n.*with i64 0x\\w+, i64 0x\\w+\n.*the result is ${found}, but must be i64 0x`,
      ),
    );
  });
});

test("where nothing can be run, one warning says why", async () => {
  expect(await verify(["__divdi3", "__moddi3"], async () => fail(undefined, "no clang"))).toMatchObject({
    messages: [expect.stringContaining("warning: runtime calls cannot be checked: no clang")],
    failed: false,
  });
});
