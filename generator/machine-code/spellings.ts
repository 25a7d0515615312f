/** Code that recognises an instruction as one of its short forms, or as an alias that printers prefer. */
import { cite } from "../emit/module.ts";
import { indented } from "../emit/structures.ts";
import { fixedValue } from "../model/arguments.ts";
import type { Alias, ShortForm } from "../model/machine-code.ts";
import type { Instruction, Step } from "../model/model.ts";
import type { Catalogue } from "./catalogue.ts";
import { booleanCode, signedCode, unsignedCode, type LeafCode } from "../emit/expression.ts";

export type Spelling = readonly [form: ShortForm | Alias, meaning: Step];

/** For each instruction, the other ways to spell it, in the order that they are tried. */
export function spellingsByInstruction(spellings: readonly Spelling[]): Map<Instruction, Spelling[]> {
  const grouped = new Map<Instruction, Spelling[]>();
  for (const spelling of spellings) {
    const { instruction } = spelling[1];
    grouped.set(instruction, [...(grouped.get(instruction) ?? []), spelling]);
  }
  return grouped;
}

/** The body of a function of `from`, `to` and `features`. */
export function respellerBody(spellings: readonly Spelling[], catalogue: Catalogue): string[] {
  const cases = spellings.flatMap((spelling) => {
    const [form, { arguments: passed }] = spelling;
    const sources = form.operands.map(({ name }) =>
      passed.findIndex((argument) => argument.kind === "variable" && argument.name === name),
    );
    const lines = [
      `if (${testsOf(spelling, sources, catalogue).join(" && ") || "true"}) {`,
      ...indented([
        `to.opcode = ${catalogue.opcode(form)};`,
        ...sources.map((source, position) =>
          source >= 0
            ? `copyOperand(from, ${source}, to, ${position});`
            : `[to.values[${position}], to.symbols[${position}]] = [Number(tried), -1];`,
        ),
        "return true;",
      ]),
      "}",
    ];
    // An operand that the instruction holds only within a computed field is found by trying each value.
    const hidden = form.operands[sources.indexOf(-1)];
    const loop =
      hidden?.kind === "immediate" &&
      `for (let tried = ${hidden.immediate.min}n; tried <= ${hidden.immediate.max}n; tried += ${hidden.immediate.align}n) {`;
    return [`// ${cite(form.span)}`, ...(loop ? [loop, ...indented(lines), "}"] : lines)];
  });
  return ["const { values, symbols } = from;", ...cases, "return false;"];
}

/** `sources` gives, for each operand of the form, the first operand of the instruction that holds it. */
function testsOf(
  [form, { instruction, arguments: passed }]: Spelling,
  sources: readonly number[],
  catalogue: Catalogue,
): string[] {
  const { requires, unless } = form.condition;
  const features = [
    ...requires
      .filter((feature) => !instruction.condition.requires.includes(feature))
      .map(({ id }) => `features[${catalogue.feature(id)}] !== 0`),
    ...unless.map(({ id }) => `features[${catalogue.feature(id)}] === 0`),
  ];
  const equalities: string[] = [];
  const ranges: string[] = [];
  const leaf: LeafCode = (node) => {
    const source = sources[form.operands.findIndex(({ name }) => "name" in node && name === node.name)];
    return source < 0 ? "tried" : `BigInt(values[${source}])`;
  };
  passed.forEach((argument, position) => {
    const [operand, value] = [instruction.operands[position], `values[${position}]`];
    const isNumber = operand.kind === "immediate" ? [`symbols[${position}] < 0`] : [];
    if (argument.kind === "register")
      equalities.push(`${value} === ${catalogue.register(argument.register)}`);
    if (argument.kind === "constant" && operand.kind === "immediate") {
      const fixed = fixedValue(argument.value, operand.immediate);
      const computed = (): string =>
        `Number(${(operand.immediate.signed ? signedCode : unsignedCode)(argument.value, leaf)})`;
      (fixed === undefined ? ranges : equalities).push(`${value} === ${fixed ?? computed()}`, ...isNumber);
    }
    if (argument.kind !== "variable") return;
    const index = form.operands.findIndex(({ name }) => name === argument.name);
    const own = form.operands[index];
    const fits = `fitsOperand(kinds.${catalogue.kind(own)}, ${value})`;
    const sameKind = catalogue.kind(own) === catalogue.kind(operand);
    if (sources[index] !== position) equalities.push(`${value} === values[${sources[index]}]`, ...isNumber);
    else if (own.kind === "immediate" && own.immediate.relative)
      ranges.push(`(symbols[${position}] < 0 ? ${fits} : from.operators[${position}] < 0)`);
    else if (!sameKind) ranges.push(...isNumber, fits);
    else if ("encoding" in form) ranges.push(...isNumber);
  });
  return [
    ...features,
    ...equalities,
    ...ranges,
    ...("guard" in form && form.guard ? [booleanCode(form.guard, leaf)] : []),
  ];
}
