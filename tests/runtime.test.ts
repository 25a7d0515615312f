/** The C runtime, against this machine's own arithmetic and C library. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Diagnostics } from "../backend/diagnostics.ts";
import { membersOf } from "../backend/runtime/members.ts";
import { targetNamed } from "../cli/targets.ts";
import { Toolchain } from "../cli/toolchain.ts";
import { runC, runOnHost, TARGETS } from "./support/c.ts";
import { HOME, ISAFORGE, lacks, succeed, tool } from "./support/tools.ts";

const source = (name: string): string => join(HOME, "tests/runtime", name);
const BIG = "big-endian, without multiplication";
const EXACTLY = ["-fno-builtin", "-ffp-contract=off", "-w"];

describe.skipIf(lacks("clang"))("the runtime", () => {
  test.each([
    ["riscv32", 31, 20_000, []],
    ["riscv64", 31, 20_000, ["--features", "-m,-zmmul,-f,-d"]],
    [BIG, 15, 3000, []],
    ["tiny", 1 + 8, 500, []],
    ["tiny", 2, 500, []],
    ["msp430", 1 + 8, 300, []],
    ["msp430", 2, 300, []],
    ["lc3", 1, 30, []],
    ["lc3", 2, 30, []],
  ] as const)("on %s, computes parts %i of the arithmetic bit for bit", async (name, part, rounds, more) => {
    const args = [source("arithmetic.c"), `-DPART=${part}`, `-DROUNDS=${rounds}`, ...EXACTLY];
    const [ours, host] = await Promise.all([runC(TARGETS[name], [...args, ...more]), runOnHost(args)]);
    expect(host.stdout).toMatch(/a \/ b [\da-f]{8}/);
    expect(ours).toEqual(host);
  });

  test.each([
    ["riscv64", 3],
    [BIG, 3],
    ["x86-64", 3],
    ["tiny", 1],
    ["tiny", 2],
  ] as const)("on %s, has parts %i of a C library like the host's", async (name, part) => {
    const args = [source("library.c"), `-DPART=${part}`, ...EXACTLY];
    const input = "a line that is longer than the buffer\nlast";
    const [ours, host] = await Promise.all([runC(TARGETS[name], args, input), runOnHost(args, input)]);
    expect(host.status).toBe(3);
    expect(ours).toEqual(host);
  });

  test("has elementary functions within four units in the last place", async () => {
    const args = [source("elementary.c"), ...EXACTLY];
    const [ours, host] = (await Promise.all([runC("riscv64", args), runOnHost(args)])).map(({ stdout }) =>
      stdout.replaceAll("-nan", "nan").trim().split("\n"),
    );
    const valueOf = (line: string) => Number(line.split(" ")[1]);
    const isNear = (a: number, b: number) => b !== 0 && Math.abs(a - b) <= 4 * Number.EPSILON * Math.abs(b);
    expect(ours).toHaveLength(host.length);
    const wrong = ours.flatMap((line, index) =>
      line === host[index] || isNear(valueOf(line), valueOf(host[index]))
        ? []
        : `${line}, not ${host[index]}`,
    );
    expect(wrong).toEqual([]);
  });

  test.each([
    ["riscv32", "-m,-zmmul"],
    ["riscv64", "-m,-zmmul,-a,-f,-d"],
    ["riscv64", "-d"],
    [BIG, ""],
    ["tiny", ""],
    ["lc3", ""],
    ["msp430", ""],
    ["x86-64", ""],
  ] as const)("on %s %s, is complete, and nothing in it reaches itself", async (name, features) => {
    const diagnostics = new Diagnostics();
    if (TARGETS[name] !== name) await succeed([...ISAFORGE, "gen", TARGETS[name]]);
    const target = await targetNamed(TARGETS[name], diagnostics);
    const toolchain = new Toolchain(target, { features, clang: tool("clang") }, diagnostics);
    const members = Object.entries(await toolchain.runtimeUnits([])).flatMap(([unit, text]) => [
      ...membersOf(unit, text),
    ]);
    const names = new Set(members.map(([member]) => member));
    const uses = new Map(
      members.map(([member, module]) => {
        const assembly = toolchain.compile({ path: member, text: Buffer.from(module()) }, { assembly: true });
        const operands =
          Buffer.from(assembly)
            .toString()
            .match(/(?<=^\t[a-z][\w.]*\t).*/gm) ?? [];
        const words = operands.flatMap((text) => text.match(/[\w.]+/g) ?? []);
        return [member, new Set(words.filter((word) => names.has(word) || word.startsWith("__")))];
      }),
    );
    expect(uses.get("__divdi3")).toContain("__integers.divide_di");

    const fromLinker = /^__(stack|heap_start|(data|bss|init_array|fini_array)_\w+)$/;
    const used = [...uses.values()].flatMap((each) => [...each]);
    expect(used.filter((word) => !names.has(word) && !fromLinker.test(word))).toEqual([]);
    const reachesItself = (start: string) => {
      const reached = new Set(uses.get(start));
      for (const each of reached) for (const next of uses.get(each) ?? []) reached.add(next);
      return reached.has(start);
    };
    expect([...names].filter(reachesItself)).toEqual([]);
  });
});
