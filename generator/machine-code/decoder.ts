/** The `decoder` module: a decision tree over the encodings, and a reader for each one's operands. */
import { cite, type GeneratedModule } from "../emit/module.ts";
import { constantOf, functionOf, indented } from "../emit/structures.ts";
import { encodedForms } from "../model/composites.ts";
import { asStored, buildDecisionTree, type DecisionTree } from "../model/decoding.ts";
import type { Encoding } from "../model/model.ts";
import { codeModule, hex, SharedFunctions, wordsOf, type Catalogue, type FormEntry } from "./catalogue.ts";
import { readerBody } from "./encoders.ts";

type Encoded = FormEntry & { readonly encoding: Encoding };

type Readable = Pick<Encoded, "encoding" | "operands">;

export function decoderModule(catalogue: Catalogue): GeneratedModule {
  const encoded = catalogue.forms.filter((form): form is Encoded => form.encoding !== undefined);
  const tables = new Map<string, string>();
  const readers = new SharedFunctions("read");
  const readerOf = (
    user: Parameters<SharedFunctions["nameOf"]>[0],
    { encoding, operands }: Readable,
  ): string => {
    const body = readerBody(encoding, operands, (position, mask) => {
      const operand = operands[position];
      const name = `ids${catalogue.kind(operand)}By${(mask >>> 0).toString(16)}`;
      const registers = operand.kind === "register" ? operand.class.registers : [];
      // Of two registers with one number, `Decoder` starts from the one that needs the optional unit.
      const ordered = registers.toSorted(
        (a, b) => Number(b.optionalUnit === "absent") - Number(a.optionalUnit === "absent"),
      );
      const ids = new Map(ordered.map(({ id, number }) => [number & mask, id]));
      tables.set(name, `{ ${[...ids].map(([number, id]) => `${number}: ${id}`).join(", ")} }`);
      return name;
    });
    return `mask: ${wordsOf(encoding.mask, encoding.bytes)}, read: ${readers.nameOf(user, body)}`;
  };
  const decodings = encoded.flatMap((form) => [
    `const is${form.identifier}: Decoding = { opcode: ${catalogue.opcode(form.source)}, omits: false, ${readerOf(form, form)} }; // ${cite(form.span)}`,
    ...(form.encoding.optional?.kept === false
      ? [`const isBare${form.identifier}: Decoding = { ...is${form.identifier}, omits: true };`]
      : []),
  ]);
  const composites = catalogue.model.composites.flatMap((composite) => [
    "[",
    ...indented(
      encodedForms([composite]).map((form, index) => {
        const user = { ...form, identifier: `${catalogue.composite(composite)}Form${index}` };
        return `{ opcode: ${index}, omits: false, ${readerOf(user, form)} }, // ${cite(form.span)}`;
      }),
    ),
    "],",
  ]);

  const leaves = new Map<string, number>([["", 0]]);
  const branches: string[][] = [];
  /** A switch below the root gets a function of its own, as V8 leaves enormous ones unoptimised. */
  const treeCode = (tree: DecisionTree<Encoded & { omits: boolean }>, depth: number): string[] => {
    if (tree.kind === "leaf") {
      const key = tree.candidates
        .map(({ identifier, omits }) => `is${omits ? "Bare" : ""}${identifier}`)
        .join(", ");
      if (!leaves.has(key)) leaves.set(key, leaves.size);
      return [`return LEAVES[${leaves.get(key)}]; // ${tree.candidates.map(({ name }) => name).join(", ")}`];
    }
    const cases = [...tree.cases].flatMap(([key, inner]) => {
      const [first, ...rest] = treeCode(inner, depth + 1);
      return [`case ${hex(key)}: ${first}`, ...rest];
    });
    const lines = [
      `switch ((window >>> ${tree.at}) & ${hex(2 ** tree.bits - 1)}) {`,
      ...indented([...cases, "default: return LEAVES[0];"]),
      "}",
    ];
    return depth === 2 ? [`return branch${branches.push(lines)}(window);`] : lines;
  };
  const { bigEndian } = catalogue.model;
  const root = treeCode(
    buildDecisionTree(
      encoded.flatMap((form) => asStored(form, bigEndian)),
      bigEndian,
    ),
    0,
  );
  const local = { isExported: false };
  const statements = [
    ...[...tables].map(([name, table]) =>
      constantOf(name, "Record<number, number | undefined>", [table], local),
    ),
    ...readers.all.map(({ name, body }) =>
      functionOf(name, ["words: Int32Array", "into: MachineInstruction"], "void", body, local),
    ),
    `\n${decodings.join("\n")}`,
    constantOf(
      "LEAVES",
      "readonly (readonly Decoding[])[]",
      ["[", ...indented([...leaves.keys()].map((key) => `[${key}],`)), "]"],
      local,
    ),
    constantOf("all", "readonly Decoding[]", ["[...new Set(LEAVES.flat())]"]),
    constantOf("composites", "readonly (readonly Decoding[])[]", ["[", ...indented(composites), "]"]),
    functionOf("candidates", ["window: number"], "readonly Decoding[]", root),
    ...branches.map((lines, index) =>
      functionOf(`branch${index + 1}`, ["window: number"], "readonly Decoding[]", lines, local),
    ),
  ];
  return codeModule(
    "decoder",
    "Tells which instruction some bytes are, and reads its operands.",
    statements,
    true,
  );
}
