/** The `banks` module: each bank's coverage, how values lie in banks, and the banks that operations can work in. */
import { NO_BANK, type PartialMapping } from "../../backend/target/banks.ts";
import { Op } from "../../backend/target/operations.ts";
import { importsFor, textOf, typeCode, type Names } from "../compiler/names.ts";
import type { Rule } from "../compiler/rules.ts";
import { identifiersOf } from "../emit/identifiers.ts";
import { cite, commentText, type GeneratedModule } from "../emit/module.ts";
import { constantOf, enumOf, functionOf, indented } from "../emit/structures.ts";
import type { Model } from "../model/model.ts";
import { banksOf, type DerivedBank } from "./banks.ts";
import { mappingsOf } from "./mappings.ts";
import { wordClassesOf } from "./words.ts";

export function banksModule(model: Model, rules: readonly Rule[], names: Names): GeneratedModule {
  const banks = banksOf(model);
  const { all, hierarchy } = banks;
  const identifiers = identifiersOf(all, "pascal");
  const bankCode = (id: number): string => (id === NO_BANK ? "NO_BANK" : `Bank.${identifiers[id]}`);
  const partCode = ({ start, length, bank }: PartialMapping): string =>
    `{ start: ${start}, length: ${length}, bank: ${bankCode(bank)} }`;
  const list = (name: string, type: string, lines: readonly string[]): string =>
    constantOf(name, `readonly ${type}[]`, ["[", ...indented(lines), "]"]);

  const bankLines = (bank: DerivedBank): string[] => {
    const { id, name, size, covered, copyCosts, spillsTo } = bank;
    const words = Array.from({ length: Math.ceil(hierarchy.classes.length / 32) }, () => 0);
    for (const node of covered.keys()) words[node.id >> 5] += 2 ** (node.id & 31);
    const costs = all.map((other) => copyCosts.get(other.name) ?? other.copyCosts.get(name));
    const spare = spillsTo && bankCode(all.findIndex((other) => other.name === spillsTo.bank));
    const fields = [
      `id: ${bankCode(id)},`,
      `name: ${JSON.stringify(name)},`,
      `size: ${size},`,
      ...[...covered].map(([node, reason]) => `// ${commentText(`${node.name} ${reason}.`)}`),
      `coverage: [${words.map((word) => `0x${word.toString(16)}`).join(", ")}],`,
      `wordClass: ${wordClassesOf(model).get(id)?.id ?? -1},`,
      `copyCosts: [${costs.map(String).join(", ")}],`,
      `spillsTo: ${spillsTo && `{ bank: ${spare}, when: ${names.test(spillsTo.condition)} }`},`,
    ];
    return ["{", ...indented(fields), "},"];
  };
  const alternatives = mappingsOf(model, rules).map(({ rule: { shape, condition }, cost, banks: used }) => {
    const test = names.checks(condition, "has").join(" && ");
    const operation = `Op.${Op[shape.op]}, ${typeCode(shape.type)}, ${typeCode(shape.source)}`;
    return `${test && `if (${test}) `}to.add(${operation}, ${cost}, [${used.map(bankCode).join(", ")}]);`;
  });
  const statements = [
    enumOf(
      "Bank",
      identifiers.map((name, id) => ({ name, doc: cite(all[id].span) })),
    ),
    list("banks", "BankInfo", all.flatMap(bankLines)),
    list(
      "partialMappings",
      "PartialMapping",
      banks.partialMappings().map((part) => `${partCode(part)},`),
    ),
    list(
      "valueMappings",
      "ValueMapping",
      banks
        .valueMappings()
        .map(({ type, parts }) => `{ type: ${typeCode(type)}, parts: [${parts.map(partCode).join(", ")}] },`),
    ),
    functionOf("mappings", ["to: Mappings", "has: Uint8Array"], "void", alternatives),
  ];
  return {
    name: "banks",
    description: `The register banks of ${model.name}, and how values and operations map to them.`,
    entry: false,
    statements: [
      ...importsFor(textOf(statements), { "./features.ts": { values: ["Feature"] } }),
      ...statements,
    ],
  };
}
