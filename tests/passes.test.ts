/** Each generic pass on a small function, as machine IR before and after; and what steers the passes. */
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compile, type CompileOptions } from "../backend/compile.ts";
import { NO_OPERAND, type Inst } from "../backend/mir/operand.ts";
import { Queries } from "../backend/mir/queries.ts";
import type { Pass } from "../backend/pass.ts";
import { Registry } from "../backend/pipeline.ts";
import { STARTER } from "./support/c.ts";
import { assemblyOf, compilerIn, compileText, shipped, type Compiler } from "./support/in-process.ts";
import { folderWith, generateTarget } from "./support/spec.ts";
import { execute, HOME, ISAFORGE, succeed } from "./support/tools.ts";

const inputOf = (name: string) => readFileSync(join(import.meta.dirname, "passes", `${name}.ll`), "utf8");
const starterWith = async (more: string) => compilerIn(await generateTarget(`${STARTER}\n---\n${more}\n`));

async function expectSnapshot(pass: string, target: Compiler, options: CompileOptions = {}) {
  const { cpu, stopBefore = pass } = options;
  const features = target.machineCode.features.names.includes("zicond") ? "+m,+a" : undefined;
  const before = Buffer.from(compileText(inputOf(pass), target, { cpu, features, stopBefore })).toString();
  const file = { path: "test.mir", text: Buffer.from(before) };
  const after = Buffer.from(
    compile(file, target.compiler, target.machineCode, { cpu, features, runPasses: [pass] }),
  ).toString();
  const [was, now] = [before, after].map((text) => text.slice(text.indexOf("\nfunction @") + 1));
  expect(now).not.toBe(was);
  await expect(`; before\n${was}\n; after\n${now}`).toMatchFileSnapshot(`passes/${pass}.txt`);
}

test.each([
  ["legalize", "riscv32"],
  ["if-convert", "mips32"],
  ["count-loops", "ppc32"],
  ["remove-dead", "ppc32"],
  ["update-bases", "ppc32"],
  ["fold-branches", "riscv32"],
  ["return-early", "ppc32"],
  ["place-blocks", "riscv32"],
  ["duplicate-tails", "riscv32"],
  ["expand-pseudos", "riscv32"],
  ["peepholes", "mips32"],
  ["fill-delay-slots", "mips32"],
])("%s on %s", async (pass, name) => expectSnapshot(pass, await shipped(name)));

test.each(["share", "hoist"])("%s on riscv32", async (pass) =>
  expectSnapshot(pass, await shipped("riscv32"), { stopBefore: "combine" }),
);

test("schedule on a dual-issue riscv32", async () =>
  expectSnapshot("schedule", await shipped("riscv32"), { cpu: "dual-issue" }));

describe("on a CPU with short branches, a conditional store and a two-address subtraction", async () => {
  const short = STARTER.replace("near:    { bits: 18", "near:    { bits: 5").replace(
    "to[17:2]",
    "0000000000000 to[4:2]",
  );
  const target = compilerIn(
    await generateTarget(`${short}
---
assembly: { nop: "zero = add(zero, zero)" }
instructions:
  sub2:
    operands: { rd: inout GPR, b: GPR }
    syntax: "sub2 {rd}, {b}"
    encoding: "01000010 rd b 0000000000000000"
    itinerary: simple
    does: "rd = rd - b"
    properties: { twoAddress: true, threeAddress: true, commutable: false }
  steq:
    operands: { value: GPR, base: GPR, a: GPR, b: GPR }
    syntax: "steq {value}, {base}, {a}, {b}"
    encoding: "01000000 value base a b 00000000"
    itinerary: simple
    does: "if a == b { mem32[base] = value }"
  stz:
    operands: { value: GPR, base: GPR }
    syntax: "stz {value}, {base}"
    encoding: "01000001 value base 0000000000000000"
    itinerary: simple
    does: "mem32[base] = value"`),
  );

  test.each(["predicate", "relax"])("%s", (pass) => expectSnapshot(pass, target));

  /** What `ask` answers for each instruction of `body`, and the first block after that. */
  function query(body: string, ask: (queries: Queries, inst: Inst) => unknown) {
    const answers: unknown[] = [];
    const asking: Pass = {
      name: "ask",
      description: "ask about each instruction",
      level: "0",
      create: (context) => () => {
        const { fn } = context;
        const all: Inst[] = [];
        for (let inst = fn.first(fn.layout.at(0)); inst !== fn.last(fn.layout.at(0)); inst = fn.next(inst))
          all.push(inst);
        answers.push(...all.map((inst) => ask(new Queries(context), inst)));
      },
    };
    const head =
      "define void @f() { unreachable }\n--- machine IR after allocate\nfunction @f\n  slot0: 4 bytes, aligned to 4\nb0:\n";
    const text = Buffer.from(`${head}${body}\n#jump b1\nb1:\n#return.i32\nb2:\n#return.i32\n`);
    const options = { plugIns: [asking], runPasses: ["ask"] };
    const after = Buffer.from(compile({ path: "f.mir", text }, target.compiler, target.machineCode, options));
    return { answers, code: /b0:\n([^]*)\nb1:/.exec(after.toString())?.[1].replace(/^ +/gm, "") };
  }

  test("queries know moves, and loads and stores of stack slots", () => {
    const body =
      "$r1 = add $r2, $zero\n$r1 = add $r2, $r3\n$r1 = ldw slot0, 0\nstw $r1, slot0, 0\n$r1 = ldw $r2, 0";
    const { answers } = query(body, (queries, inst) =>
      queries.movedFrom(inst) !== NO_OPERAND
        ? "move"
        : queries.loadFromSlot(inst)
          ? "load"
          : queries.storeToSlot(inst)
            ? "store"
            : "other",
    );
    expect(answers).toEqual(["move", "other", "load", "store", "other"]);
  });

  test("queries commute, convert to three addresses and insert no-ops", () => {
    const commuted = query("$r1 = add $r2, $r3\n$r1 = sub $r2, $r3", (queries, inst) =>
      queries.commute(inst),
    );
    expect(commuted).toEqual({
      answers: [true, false],
      code: "$r1 = add $r3, $r2\n$r1 = sub $r2, $r3\n#jump b1",
    });
    const { code } = query("$r1 = sub2 $r3, $r2", (queries, inst) => {
      queries.moveBefore(queries.toThreeAddress(inst));
      queries.insertNop();
    });
    expect(code).toMatch(/^\$r0 = add .*\n\$r1 = sub \$r2, \$r3\n/);
  });

  test("queries analyse, reverse and insert branches", () => {
    const { code } = query("blt $r1, $r2, b2", (queries, inst) => {
      const block = queries.fn.parent(inst);
      const { branch, taken, next } = queries.analyseBranch(block);
      queries.reverseBranch(branch);
      queries.insertBranch(block, { branch, taken: next, next: taken });
    });
    expect(code).toBe("bge $r1, $r2, b1\n#jump b2");
  });
});

describe("a spec's changes to the pipeline", () => {
  const edit = (change: object) => ({ plugIn: false, options: [], ...change });
  const namesAfter = (...changes: object[]) =>
    new Registry().pipeline(changes.map(edit)).map(({ pass }) => pass.name);

  test("add, remove, replace and configure", async () => {
    const target = await starterWith(`passes:
  - { add: remove-dead, at: before-allocation }
  - { remove: place-blocks }
  - { replace: sink, with: hoist }
  - { configure: duplicate-tails, options: { most: 0 } }`);
    const seen: string[] = [];
    const code = assemblyOf(inputOf("duplicate-tails"), target, { afterPass: (pass) => seen.push(pass) });
    expect(seen.join(" ")).toMatch(/combine hoist .*select remove-dead schedule/);
    expect(seen).not.toContain("place-blocks");
    expect(code.match(/addi \w+, \w+, 1$/gm)).toHaveLength(1);
  });

  test.each([
    [{ action: "remove", name: "allocate" }, /cannot be left out/],
    [{ action: "remove", name: "shedule" }, /did you mean 'schedule'/],
    [{ action: "add", name: "count-loops", at: "after-allocation" }, /must run before 'select'/],
    [{ action: "add", name: "sink", at: "before-selection" }, /twice/],
    [{ action: "add", name: "mine", at: "before-emission", plugIn: true }, /--plugin/],
    [{ action: "configure", name: "predicate", options: [["least", 1]] }, /it has most/],
  ])("refuses %j", (change, message) => expect(() => namesAfter(change)).toThrow(message));
});

test("a pass can be left out, or given an option", async () => {
  const copiesWith = async (options: CompileOptions) =>
    assemblyOf(inputOf("duplicate-tails"), await shipped("riscv32"), options).match(/addi \w+, \w+, 1$/gm)
      ?.length;
  expect(await copiesWith({})).toBe(2);
  expect(await copiesWith({ disable: ["duplicate-tails"] })).toBe(1);
  expect(await copiesWith({ passOptions: ["duplicate-tails.most=1"] })).toBe(1);
});

test("the command times the passes, and writes a page with the function after each", async () => {
  const folder = folderWith({ "f.ll": inputOf("hoist") });
  const [input, page] = [join(folder, "f.ll"), join(folder, "f.html")];
  const flags = ["--target", "ppc32", "--time-passes", "--html", page, "-o", join(folder, "f.o")];
  const { status, stderr } = await execute([...ISAFORGE, "compile", input, ...flags]);
  expect(status).toBe(0);
  expect(stderr).toMatch(/^allocate +[\d.]+ ms[^]*^total/m);
  expect(readFileSync(page, "utf8")).toMatch(/legalize[^]*count-loops[^]*mullw[^]*relax/);
});

test("the example plug-in reads the spec's own property, and runs only when asked for", async () => {
  const ir =
    "define i32 @f(i32 %a, i32 %b, i32 %c) {\n%p = mul i32 %b, %c\n%s = add i32 %a, %p\nret i32 %s\n}";
  const folder = join(folderWith({ "erratum/f.ll": ir }), "erratum");
  for (const name of ["erratum.yaml", "settle.ts"])
    cpSync(join(HOME, "specs/examples/erratum", name), join(folder, name));
  await succeed([...ISAFORGE, "gen", folder]);
  const command = [...ISAFORGE, "compile", join(folder, "f.ll"), "--target", folder, "-S", "-o", "-"];
  expect(await succeed([...command, "--plugin", join(folder, "settle.ts")])).toMatch(
    /mac.*\s+nop\s+nop\s+ret/,
  );
  expect(await execute(command)).toMatchObject({ status: 1, stderr: expect.stringContaining("--plugin") });
});

describe("declared properties", () => {
  const declaring = (properties: string) =>
    starterWith(`properties:
  colour: { values: [plain, red] }
instructions:
  nor: { format: Register, op: 0x0c, does: "rd = ~(a | b)", properties: { ${properties} } }`);

  test.each([
    ["commutable: false", /the meaning of 'nor' gives 'commutable: true'/],
    ["comutable: true", /did you mean 'commutable'/],
    ["colour: green", /plain/],
  ])("refuses %s", (properties, message) => expect(declaring(properties)).rejects.toThrow(message));
});

test("a peephole that changes what the code does is refused", async () => {
  const folding = (into: string) =>
    starterWith(`peepholes: [{ match: "d = xori(a, 1); d = xori(d, 2)", into: "${into}" }]`);
  await expect(folding("d = ori(a, 3)")).rejects.toThrow(/peephole/);
  await expect(folding("d = xori(a, 3)")).resolves.toBeDefined();
});
