import {
  appendFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Diagnostics } from "../backend/diagnostics.ts";
import { folderWith } from "../tests/support/spec.ts";
import { execute, ISAFORGE, succeed } from "../tests/support/tools.ts";
import { TOY } from "../tests/support/toy.ts";
import { loadBundle } from "./bundles.ts";
import { gen } from "./gen.ts";
import { machineCodeOf, targetForElf, targetForTriple, targetNamed } from "./targets.ts";

const mnemonics = async (spec) =>
  machineCodeOf(await targetNamed(spec, new Diagnostics())).forms.map(({ name }) => name);
const contents = (folder) =>
  readdirSync(folder)
    .filter((name) => /\.(ts|cjs)$/.test(name))
    .map((name) => readFileSync(join(folder, name), "utf8"));

test("a shipped target is found by name, triple or ELF header", async () => {
  const header = { name: undefined, machine: 243, bits: 64, bigEndian: false };
  const found = [
    await targetNamed("riscv64", new Diagnostics()),
    targetForTriple("riscv64-unknown-linux-gnu"),
    targetForElf(header, "a.o"),
  ];
  expect(found.map(({ manifest }) => manifest.name)).toEqual(["riscv64", "riscv64", "riscv64"]);
  expect(() => targetForTriple("sparc-sun")).toThrow("no shipped target compiles for 'sparc-sun'");
  expect(() => targetForElf({ ...header, name: "toy" }, "a.o")).toThrow(
    "a.o was made for 'toy', which is not a shipped target",
  );
});

test("a folder is generated once, and again when it or the folder that it extends changes", async () => {
  const folder = folderWith({ "a.yaml": "version: 1\nextend: base\n", "base/toy.yaml": TOY });
  const written = () => statSync(join(folder, ".isaforge/cpu/assembler.cjs")).ino;
  expect(await mnemonics(folder)).not.toContain("sub");
  const first = written();
  await mnemonics(folder);
  expect(written()).toBe(first);
  writeFileSync(join(folder, "base/more.yaml"), "instructions:\n  sub: { format: Three, fn: 3 }\n");
  expect(await mnemonics(folder)).toContain("sub");
  appendFileSync(join(folder, "a.yaml"), "remove: { instructions: [nothing] }\n");
  await expect(mnemonics(folder)).rejects.toThrow("'nothing' is not among the inherited instructions");
});

test("the same spec gives the same modules wherever it is", async () => {
  const [first, second] = [folderWith({ "toy.yaml": TOY }), join(folderWith({}), "a b")];
  cpSync(first, second, { recursive: true });
  const [a, b] = await gen([first, second], new Diagnostics());
  expect(contents(a).length).toBeGreaterThan(5);
  expect(contents(a)).toEqual(contents(b));
});

test("a spec that is edited while it is being generated is generated again", async () => {
  const folder = folderWith({ "toy.yaml": `${TOY}banks:\n  R: { classes: [R] }\n` });
  const diagnostics = new Diagnostics();
  // The bank's name draws a warning just after the files have been read.
  diagnostics.warning = () => writeFileSync(join(folder, "toy.yaml"), TOY.replace("  add:", "  plus:"));
  await gen([folder], diagnostics);
  expect(await mnemonics(folder)).toContain("plus");
});

test("what a folder brings in its cache is neither run nor written through", async () => {
  const outside = folderWith({ "kept.ts": "kept" });
  const folder = folderWith({
    "toy.yaml": TOY,
    ".isaforge/old/target.json": "{ half",
    ".isaforge/toy/assembler.cjs": "throw new Error('ran');",
    ".isaforge/toy/target.json": JSON.stringify({ name: "toy", sources: ["../.."], fingerprint: "0" }),
  });
  symlinkSync(join(outside, "kept.ts"), join(folder, ".isaforge/toy/decoder.ts"));
  const linked = folderWith({ "toy.yaml": TOY, ".isaforge/note": "" });
  symlinkSync(outside, join(linked, ".isaforge/toy"));
  for (const spec of [folder, linked]) expect(await mnemonics(spec)).toContain("add");
  expect([readdirSync(outside), contents(outside)]).toEqual([["kept.ts"], ["kept"]]);
});

test("runs that start together on a new spec all give the same object", async () => {
  const cwd = folderWith({ "cpu.yaml": TOY, "a.s": "add r0, r1, r2\n" });
  const names = ["1.o", "2.o", "3.o"];
  await Promise.all(
    names.map((name) => succeed([...ISAFORGE, "as", "--target", ".", "a.s", "-o", name], { cwd })),
  );
  expect(new Set(names.map((name) => readFileSync(join(cwd, name), "hex"))).size).toBe(1);
});

test("each target of a family is generated, and chosen by its name", async () => {
  const folder = folderWith({
    "a.yaml":
      "version: 1\npointerBits: $n\ntargets: { narrow: { parameters: { n: 8 } }, wide: { parameters: { n: 24 } } }\n",
  });
  expect(await gen([folder], new Diagnostics())).toHaveLength(2);
  expect(machineCodeOf(await targetNamed(`${folder}:wide`, new Diagnostics())).wordBits).toBe(24);
  await expect(mnemonics(folder)).rejects.toThrow("does not name one target");
});

test("bytecode is kept beside a bundle, and never used for another", () => {
  const path = join(folderWith({ "a.cjs": "exports.n = () => 1;" }), "a.cjs");
  expect(loadBundle(path).n()).toBe(1);
  expect(statSync(`${path}.bytecode`).size).toBeGreaterThan(100);
  writeFileSync(path, "exports.n = () => 2;");
  expect(loadBundle(path).n()).toBe(2);
});

test("a mistake exits with 1, shows its place, and leaves the old output", async () => {
  const cwd = folderWith({ "cpu.yaml": TOY, "a.s": "add r0, r0, r0\n\taddi r0, r0, #99\n", "a.o": "old" });
  expect(await execute([...ISAFORGE, "as", "--target", ".", "a.s"], { cwd })).toEqual({
    status: 1,
    stdout: "",
    stderr:
      "a.s:2:16: error: expected a number from -32 to 31, found 99\n  \taddi r0, r0, #99\n  \t              ^^\n",
  });
  expect(readFileSync(join(cwd, "a.o"), "utf8")).toBe("old");
});
