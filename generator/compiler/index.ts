/** The compiler's share of `gen`. A spec without an ABI gets its typed registers and builders, but no compiler. */
import type { Diagnostics } from "../../backend/diagnostics.ts";
import { Trait } from "../../backend/target/compiler.ts";
import { Op } from "../../backend/target/operations.ts";
import { NO_TYPE } from "../../backend/target/types.ts";
import { banksModule } from "../banks/emit.ts";
import type { GeneratedModule } from "../emit/module.ts";
import { constantOf, indented } from "../emit/structures.ts";
import type { Abi, Model, PassingRule } from "../model/model.ts";
import { flatSyntax, isFixed } from "../model/operands.ts";
import { isAddressPart } from "./addresses.ts";
import { checkCompleteness } from "./completeness.ts";
import { follows, maskOf } from "./conditions.ts";
import { buildersModule, instructionsModule } from "./emit-instructions.ts";
import { itinerariesModule } from "./emit-itineraries.ts";
import { legalizationModule } from "./emit-legalization.ts";
import { registersModule } from "./emit-registers.ts";
import { selectorModule } from "./emit-selector.ts";
import { keepsNext } from "./properties.ts";
import { importsFor, Names, textOf, typeCode } from "./names.ts";
import { Planner } from "./plan.ts";
import { propertiesOf } from "./properties.ts";
import { isGeneral } from "./rank.ts";
import { rulesOf, type Rule } from "./rules.ts";
import { vectorOf } from "./vector-ways.ts";
import { checkDeclared, propertiesModule } from "./declared.ts";
import { idiomsModule } from "./emit-idioms.ts";

export function compilerModules(model: Model, diagnostics: Diagnostics): GeneratedModule[] {
  const names = new Names(model);
  const rules = rulesOf(model, diagnostics);
  checkDeclared(model, diagnostics);
  const typed = [
    ...propertiesModule(model, diagnostics),
    registersModule(model, names),
    banksModule(model, rules, names),
    instructionsModule(model, names),
    buildersModule(model, names),
    itinerariesModule(model),
  ];
  if (model.abis.length === 0) return typed;
  const planner = new Planner(model, rules);
  checkCompleteness(model, rules, planner, diagnostics);
  return [
    ...typed,
    selectorModule(model, rules, names),
    legalizationModule(model, rules, planner, names),
    idiomsModule(model, rules, names),
    entryModule(model, rules, names),
  ];
}

function entryModule(model: Model, rules: readonly Rule[], names: Names): GeneratedModule {
  const statements = [
    constantOf(
      "abis",
      "readonly AbiInfo[]",
      ["[", ...indented(model.abis.flatMap((abi) => abiLines(abi, names))), "]"],
      { isExported: false },
    ),
    constantOf("compiler", "CompilerTarget", [
      "{",
      ...indented([
        `name: ${JSON.stringify(model.name)},`,
        `bigEndian: ${model.bigEndian},`,
        `word: ${typeCode(model.word)},`,
        `vector: ${typeCode(vectorOf(model) ?? NO_TYPE)},`,
        `addressUnit: ${model.addressUnit},`,
        `unalignedAccess: ${model.unalignedAccess},`,
        ...["alignments: [", ...indented(alignmentLines(model, names)), "],"],
        `operators: [${model.operators.map((operator) => JSON.stringify(operator)).join(", ")}],`,
        `memorySyntax: ${JSON.stringify(memorySyntaxOf(model, rules)).replace('","', '", "')},`,
        `passes: ${JSON.stringify(model.passes.map((edit) => ({ ...edit, span: undefined })))},`,
        `immediateMark: ${JSON.stringify(model.standIn ? "" : immediateMarkOf(model))},`,
        `loadReach: ${loadReachOf(model, rules)},`,
        `lowOperator: ${lowOperatorOf(model, rules)},`,
        `sizeFeature: ${names.checks({ requires: model.features.slice(-1), unless: [] }, "")[0].slice(1, -1)},`,
        ...[
          "addressMode",
          "intrinsics",
          "modes",
          "registers",
          "classes",
          "banks",
          "instructions",
          "abis",
          "itineraries",
          "idioms",
          "plan",
          "mappings",
          "select",
        ].map((name) => `${name},`),
      ]),
      "}",
    ]),
  ];
  const modules = {
    "./banks.ts": { values: ["banks", "mappings"] },
    "./features.ts": { values: ["Feature"] },
    "./idioms.ts": { values: ["idioms"] },
    "./instructions.ts": { values: ["instructions", "Opcode"] },
    "./itineraries.ts": { values: ["itineraries"] },
    "./legalization.ts": { values: ["plan"] },
    "./registers.ts": { values: ["classes", "list", "Reg", "registers"] },
    "./selector.ts": { values: ["addressMode", "intrinsics", "modes", "select"] },
  };
  return {
    name: "compiler",
    description: `What the compiler knows of ${model.name}.`,
    entry: true,
    statements: [...importsFor(textOf(statements), modules), ...statements],
  };
}

function alignmentLines(model: Model, names: Names): string[] {
  const { instructions, shortForms, functionAlignment, features } = model;
  const all = [...instructions, ...shortForms]
    .flatMap(({ encoding, condition }) =>
      encoding
        ? { bytes: Math.min(4, encoding.bytes & -encoding.bytes), condition, mask: maskOf(condition) }
        : [],
    )
    .sort((a, b) => a.bytes - b.bytes || Number(a.mask - b.mask));
  const kept: typeof all = [];
  for (const each of all) if (!kept.some(({ mask }) => follows(mask, each.mask))) kept.push(each);
  const forSpeed = { requires: [], unless: features.slice(-1) };
  const preferred = functionAlignment ? [{ bytes: functionAlignment, condition: forSpeed }] : [];
  // A call may leave out more low bits of its target than instructions need.
  const forCalls = instructions
    .filter(({ effects }) => effects?.some(keepsNext))
    .flatMap(({ operands }) =>
      operands.map((each) => (each.kind === "immediate" ? Number(each.immediate.align) : 1)),
    );
  return [...preferred, ...kept].map(
    ({ bytes, condition }) => `{ bytes: ${Math.max(bytes, ...forCalls)}, when: ${names.test(condition)} },`,
  );
}

/** A shorter reach than this serves too few neighbours for offsets to be worth parting. */
const MIN_REACH = 256;

function loadReachOf({ word }: Model, rules: readonly Rule[]): number {
  const limits = rules
    .filter(({ shape, steps }) => shape.op === Op.Load && shape.type === word && steps.length === 1)
    .flatMap(({ steps }) => steps[0].instruction.operands)
    .flatMap((operand) => (operand.kind === "immediate" ? Number(operand.immediate.max) + 1 : []));
  const reach = Math.max(0, ...limits);
  return reach < MIN_REACH ? Infinity : reach;
}

/** The sign that every syntax has before an immediate that is no address and no part of one. */
function immediateMarkOf({ instructions }: Model): string {
  const marks = instructions.flatMap((instruction) => {
    const syntax = flatSyntax(instruction);
    return syntax.flatMap((part, index) => {
      const operand = typeof part === "number" ? instruction.operands[part] : undefined;
      const isPlain = operand?.kind === "immediate" && !operand.immediate.relative && !isAddressPart(operand);
      return isPlain ? (/[$#]$/.exec(`${syntax[index - 1]}`)?.[0] ?? "") : [];
    });
  });
  return new Set(marks).size === 1 ? marks[0] : "";
}

function lowOperatorOf(model: Model, rules: readonly Rule[]): number {
  const [rule, other] = rules.filter(({ shape }) => shape.op === Op.AbsoluteAddress);
  const last = rule?.steps.at(-1);
  const { traits, sum } = last
    ? propertiesOf(last.instruction, model)
    : { traits: Trait.None, sum: undefined };
  if (
    other ||
    !last ||
    !sum ||
    (traits & Trait.AddsOffset) === 0 ||
    last.arguments[sum.base].kind !== "temporary"
  )
    return -1;
  const low = last.arguments[sum.offset];
  return low.kind === "symbol" ? model.operators.indexOf(low.operator ?? "") : -1;
}

/** Taken from the word load: the one of its comma-separated operands that holds the base, with a zero offset. */
function memorySyntaxOf(model: Model, rules: readonly Rule[]): string[] {
  const load = rules.find(
    (rule) => rule.shape.op === Op.Load && rule.shape.type === model.word && isGeneral(rule),
  );
  const { instruction, arguments: all = [] } = load?.steps[0] ?? {};
  const operands = instruction?.operands ?? [];
  const isBase = (at: number): boolean => operands[at].kind === "register" && !operands[at].partOf?.index;
  const markOf = (at: number): string => (all[at].kind === "result" ? "\t" : isBase(at) ? "\0" : "0");
  const text = flatSyntax(
    instruction ?? { operands },
    (part, at) => isFixed(part) !== isBase(at) || part.kind === "immediate",
  )
    .map((part) => (typeof part === "string" ? part : markOf(part)))
    .join("");
  const memory = text.replace(/^\S+ */, "").replace(/^\t *, *| *, *\t$/, "");
  return memory.includes("\0") ? memory.split("\0") : ["", ""];
}

function abiLines(abi: Abi, names: Names): string[] {
  const passing = ({
    types,
    registers,
    evenPairs,
    straddle,
    final,
    leading,
    savedBytes,
  }: PassingRule): string =>
    `{ types: [${types.map(typeCode).join(", ")}], registers: list(${names.registerList(registers)}), evenPairs: "${evenPairs}", straddle: ${straddle}, final: ${final}, leading: ${leading}, savedBytes: ${savedBytes} },`;
  const widths = [...new Set(abi.preserved.map(({ bits }) => bits))];
  const preserved = widths.map((bits) => {
    const registers = abi.preserved.filter((kept) => kept.bits === bits).map((kept) => kept.register);
    return `...list(${names.registerList(registers)}).map((register) => ({ register, bits: ${bits} })),`;
  });
  const fields = [
    `name: ${JSON.stringify(abi.name)},`,
    `when: ${names.test(abi.condition)},`,
    ...(["stackPointer", "framePointer", "link", "scratch", "callee", "floatCount"] as const).map(
      (role) => `${role}: ${names.register(abi[role])},`,
    ),
    `reserved: list(${names.registerList(abi.reserved)}),`,
    ...["preserved: [", ...indented(preserved), "],"],
    `stackAlignment: ${abi.stackAlignment},`,
    ...["arguments: [", ...indented(abi.arguments.map(passing)), "],"],
    ...["results: [", ...indented(abi.results.map(passing)), "],"],
    ...(
      [
        "indirectAbove",
        "byValue",
        "returnsAddress",
        "variadic",
        "linkageBytes",
        "linkAt",
        "backChain",
        "piecesHigh",
      ] as const
    ).map((key) => `${key}: ${JSON.stringify(abi[key])},`),
    `list: [${abi.list.map(({ type, holds, rule }) => `{ type: ${typeCode(type)}, holds: "${holds}", rule: ${rule} }`).join(", ")}],`,
    `floatSignals: [${abi.floatSignals.map(({ id }) => `Opcode.${names.opcodes[id]}`).join(", ")}],`,
    `int: ${typeCode(abi.int)},`,
    `alwaysSigned: [${abi.alwaysSigned.map(typeCode).join(", ")}],`,
  ];
  return ["{", ...indented(fields), "},"];
}
