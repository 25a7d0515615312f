/** The `decoder` module: a decision tree over the encodings, and a reader for each one's operands. */
import { cite, type GeneratedModule } from "../emit/module.ts";
import { constantOf, functionOf, indented } from "../emit/structures.ts";
import { buildDecisionTree, type DecisionTree } from "../model/decoding.ts";
import type { Encoding } from "../model/model.ts";
import { codeModule, hex, SharedFunctions, wordsOf, type Catalogue, type FormEntry } from "./catalogue.ts";
import { readerBody } from "./encoders.ts";

type Encoded = FormEntry & { readonly encoding: Encoding };

export function decoderModule(catalogue: Catalogue): GeneratedModule {
  const encoded = catalogue.forms.filter((form): form is Encoded => form.encoding !== undefined);
  const tables = new Map<string, string>();
  const readers = new SharedFunctions("read");
  const decodings = encoded.map((form) => {
    const { encoding, operands, source, identifier, span } = form;
    const body = readerBody(encoding, operands, (position, mask) => {
      const operand = operands[position];
      const name = `ids${catalogue.kind(operand)}By${(mask >>> 0).toString(16)}`;
      const pairs =
        operand.kind === "register"
          ? operand.class.registers.map(({ id, number }) => `${number & mask}: ${id}`)
          : [];
      tables.set(name, `{ ${pairs.join(", ")} }`);
      return name;
    });
    const fields = `opcode: ${catalogue.opcode(source)}, mask: ${wordsOf(encoding.mask, encoding.bytes)}, read: ${readers.nameOf(form, body)}`;
    return `const is${identifier}: Decoding = { ${fields} }; // ${cite(span)}`;
  });

  const leaves = new Map<string, number>([["", 0]]);
  const branches: string[][] = [];
  /** A switch below the root gets a function of its own, as V8 leaves enormous ones unoptimised. */
  const treeCode = (tree: DecisionTree<Encoded>, depth: number): string[] => {
    if (tree.kind === "leaf") {
      const key = tree.candidates.map(({ identifier }) => `is${identifier}`).join(", ");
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
  const root = treeCode(buildDecisionTree(encoded, catalogue.model.bigEndian), 0);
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
