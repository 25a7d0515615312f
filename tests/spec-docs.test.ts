/** The pages about specs: the reference is made from the schema, and the guides' examples work. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { format } from "prettier";
import { expect, test } from "vitest";
import { Diagnostics } from "../backend/diagnostics.ts";
import { disassembleElf } from "../backend/disassembler/disassemble.ts";
import { link } from "../backend/linker/link.ts";
import { readMemoryFile } from "../generator/read/memory.ts";
import schema from "../specs/schema.json";
import { assembled, hexOf, instructionsIn } from "./support/assembly.ts";
import { folderWith, generateTarget, modelOf } from "./support/spec.ts";
import { HOME } from "./support/tools.ts";

function typeOf({ $ref, type, items, additionalProperties }) {
  if ($ref) {
    const name = $ref.split("/").at(-1);
    return schema.definitions[name].properties
      ? `[${name}](#${name.toLowerCase()})`
      : typeOf(schema.definitions[name]);
  }
  const words = {
    integer: () => "number",
    string: () => "text",
    boolean: () => "true or false",
    array: () => `list of ${items ? typeOf(items) : "values"}`,
    object: () =>
      `name: ${typeof additionalProperties === "object" ? typeOf(additionalProperties) : "value"}`,
  };
  return [type]
    .flat()
    .map((each) => words[each]())
    .join(" or ")
    .replace(/number or text|text or number/, "value");
}

function sectionOf(name, { description, properties, required = [] }) {
  const rows = Object.entries(properties).map(([key, property]) => {
    const meaning = property.description ?? schema.definitions[property.$ref.split("/").at(-1)].description;
    return `| \`${key}\`${required.includes(key) ? " (required)" : ""} | ${typeOf(property)} | ${meaning.replaceAll("|", "\\|")} |`;
  });
  return [`## ${name}`, "", description, "", "| Key | Type | Meaning |", "| - | - | - |", ...rows, ""].join(
    "\n",
  );
}

test("the reference says what the schema says; `npx vitest -u` rewrites it", async () => {
  const sections = Object.entries({ Document: schema, ...schema.definitions }).filter(
    ([, { properties }]) => properties,
  );
  const head =
    "# Spec reference\n\nEvery key of a spec, from `specs/schema.json`. [spec.md](spec.md) explains the format.\n";
  const page = await format(
    [head, ...sections.map(([name, section]) => sectionOf(name, section))].join("\n"),
    { parser: "markdown" },
  );
  await expect(page).toMatchFileSnapshot(join(HOME, "docs/spec-reference.md"));
});

/** The block of a page that starts with a comment naming it. */
function example(page, name) {
  return readFileSync(join(HOME, "docs", page), "utf8")
    .split("```")
    .find((block) => block.startsWith(`yaml\n# ${name}\n`))
    .slice("yaml\n".length);
}

async function toolsOf(name) {
  const target = await generateTarget(example("spec.md", name));
  const [code, tree] = [target.load("assembler").machineCode, target.load("decoder")];
  return {
    code,
    list: (file) => instructionsIn(Buffer.from(disassembleElf(code, tree, file, {})).toString()),
  };
}

test("the first example assembles and disassembles", async () => {
  const { code, list } = await toolsOf("tiny.yaml");
  const file = assembled(code, "top: lw r1, -2(sp); sltu r2, r1, r0; j top");
  expect([hexOf(file), list(file)]).toEqual([
    "fe1341043e20",
    ["lw\tr1, -0x2(r7)", "sltu\tr2, r1, r0", "j\t0x0"],
  ]);
});

test("the extension has its instruction, and lacks the one that it removes", async () => {
  const { code } = await toolsOf("extension.yaml");
  expect(hexOf(assembled(code, "mac a0, a1, a2"))).toBe("0b85c500");
  expect(() => assembled(code, "mulhsu a0, a1, a2")).toThrow("unknown instruction");
});

test("the awkward cases assemble, disassemble and link", async () => {
  const { code, list } = await toolsOf("awkward.yaml");
  const lines = ["add\teax, ecx", "shl\tecx, cl", "div\tecx", "cmp\tcr1, eax, ecx", "addi\teax, 0, -0x1"];
  const file = assembled(code, lines.join("\n"));
  expect([hexOf(file), list(file)]).toEqual(["0107091520ffff", lines]);
  expect(() => assembled(code, "shl eax, al")).toThrow("expected cl, found 'al'");
  const address = assembled(code, "_start: lis ecx, %ha(x); addi eax, ecx, %lo(x)");
  const { sections } = link(
    code,
    [address],
    { definitions: new Map([["x", 0x1234abcd]]) },
    new Diagnostics(),
  );
  expect(Buffer.from(sections[0].bytes).toString("hex")).toBe("31123521abcd");
});

test("in the awkward cases, registers overlap exactly where they share bits", () => {
  const { registers } = modelOf(example("spec.md", "awkward.yaml"));
  const named = (name) => registers.find((register) => register.name === name);
  const overlapping = (name) =>
    registers
      .filter(({ units }) => units.some((unit) => named(name).units.includes(unit)))
      .map((register) => register.name);
  expect(["ah", "eax", "hilo", "lo"].map(overlapping)).toEqual([
    ["ah", "ax", "eax"],
    ["al", "ah", "ax", "eax"],
    ["hi", "lo", "hilo"],
    ["lo", "hilo"],
  ]);
  expect(named("eax").parts.map(({ index, register }) => `${index.name} ${register.name}`)).toEqual([
    "low16 ax",
    "low8 al",
    "high8 ah",
  ]);
});

test("the linker's memory file is one that it reads", () => {
  const regions = readMemoryFile(
    join(folderWith({ "board.yaml": example("linker.md", "board.yaml") }), "board.yaml"),
    new Diagnostics(),
  );
  expect(regions.map(({ name, start }) => [name, start])).toEqual([
    ["rom", 0],
    ["ram", 0x8000],
  ]);
});
