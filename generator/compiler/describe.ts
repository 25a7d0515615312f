/** What a target comes to, as text for people to review: the snapshots of a spec. One fact stands on one line. */
import { Diagnostics } from "../../backend/diagnostics.ts";
import { Extension, HUGE, ODD, Way } from "../../backend/target/legalization.ts";
import { isConversion, isLoad, Op } from "../../backend/target/operations.ts";
import { NO_TYPE, typeName } from "../../backend/target/types.ts";
import { describeBanks } from "../banks/describe.ts";
import type { Condition, Encoding, Instruction, Model, Operand, Register } from "../model/model.ts";
import { conditionOf } from "./conditions.ts";
import { traitNames } from "./emit-instructions.ts";
import { distinctChoices } from "./emit-legalization.ts";
import { Planner } from "./plan.ts";
import { propertiesOf } from "./properties.ts";
import { rulesOf, showCondition, showOperation, showRule, showSteps, type Rule } from "./rules.ts";
import type { Method } from "./ways.ts";

/** Text by file name. */
export function describeTarget(model: Model): Map<string, string> {
  const rules = rulesOf(model, new Diagnostics());
  const pages: [string, string[]][] = [
    ["registers.txt", describeRegisters(model)],
    [
      "instructions.txt",
      model.instructions.flatMap((instruction) => describeInstruction(instruction, model)),
    ],
    ["rules.txt", rules.map(describeRule)],
    ["legalization.txt", model.abis.length === 0 ? [] : describePlan(model, rules)],
    ["itineraries.txt", describeItineraries(model)],
  ];
  return new Map(
    pages.flatMap(([name, lines]) => (lines.length === 0 ? [] : [[name, `${lines.join("\n")}\n`] as const])),
  );
}

function when(condition: Condition): string {
  return showCondition(condition) && `  [${showCondition(condition)}]`;
}

function list(registers: readonly Register[]): string {
  return registers.map(({ printed }) => printed).join(" ");
}

export function describeRegisters(model: Model): string[] {
  const { registers, classes, abis } = model;
  return [
    ...registers.map(({ name, printed, aliases, bits, number, constant, parts }) =>
      [
        `register ${[...new Set([name, printed, ...aliases])].join(" ")}: ${bits} bits, number ${number}`,
        ...(constant === undefined ? [] : [`always ${constant}`]),
        ...parts.map(({ index, register }) => `${index.name} is ${register.name}`),
      ].join(", "),
    ),
    ...classes.flatMap(({ name, types, registers: members }) => [
      `class ${name}: ${types.map(({ type, condition }) => typeName(type) + when(condition).slice(1)).join(", ")}`,
      `  ${list(members)}`,
    ]),
    ...describeBanks(model),
    ...abis.flatMap((abi) => [
      `abi ${abi.name}${when(abi.condition)}`,
      `  stack ${abi.stackPointer.printed} aligned to ${abi.stackAlignment}, frame ${abi.framePointer.printed}, link ${abi.link?.printed ?? "on the stack"}, scratch ${abi.scratch?.printed ?? "none"}`,
      `  preserved ${list(abi.preserved.map(({ register }) => register))}`,
      ...(["arguments", "results"] as const).flatMap((role) =>
        abi[role].map(
          ({ types, registers: used }) =>
            `  ${role}, ${types.map(typeName).join(" ") || "words"}: ${list(used)}`,
        ),
      ),
    ]),
  ];
}

export function describeOperand(operand: Operand): string {
  if (operand.kind === "immediate") return `${operand.name}: ${operand.immediate.name}`;
  const access = operand.access === "in" ? "" : `${operand.access} `;
  return `${operand.name}: ${access}${operand.early && operand.access !== "temp" ? "early " : ""}${operand.class.name} ${typeName(operand.type)}`;
}

function describeEncoding({ bytes, value, fields }: Encoding, operands: readonly Operand[]): string {
  let text = "";
  for (let bit = bytes * 8 - 1; bit >= 0; bit--) {
    const field = fields.find(({ at, bits }) => at + bits - 1 === bit);
    text += field
      ? ` ${operands[field.operand].name}[${field.from + field.bits - 1}:${field.from}] `
      : (value >> BigInt(bit)) & 1n;
    if (field) bit = field.at;
  }
  return text.replace(/ +/g, " ").trim();
}

export function describeInstruction(instruction: Instruction, model: Model): string[] {
  const { name, operands, encoding, expansion, does, itinerary, condition } = instruction;
  const { traits, reads, writes, inverse, commutes } = propertiesOf(instruction, model);
  const properties = [
    ...traitNames(traits).map((trait) => trait.replace(/\B[A-Z]/g, " $&").toLowerCase()),
    commutes.length > 0 && "commutable",
    ...instruction.declared.flatMap(([{ text }, value]) =>
      model.properties.some((each) => each.name === text) ? `${text} ${value.text}` : [],
    ),
    reads.length > 0 && `reads ${list(reads)}`,
    writes.length > 0 && `writes ${list(writes)}`,
    inverse && `inverse of ${inverse.name}`,
    itinerary && `timed as ${itinerary}`,
  ].filter(Boolean);
  return [
    `${name} ${operands.map(describeOperand).join(", ")}`.trimEnd() + when(condition),
    `  ${encoding ? describeEncoding(encoding, operands) : `expands to ${showSteps(expansion ?? [])}`}`,
    ...(does ? [`  ${does.trim().replaceAll("\n", "; ")}`] : []),
    ...(properties.length > 0 ? [`  ${properties.join(", ")}`] : []),
  ];
}

export function describeRule(rule: Rule): string {
  const extension =
    rule.extension === Extension.Any ? "" : `  (${Extension[rule.extension].toLowerCase()}-extended)`;
  return `${rule.origin} ${showRule(rule)}${extension}${when(rule.condition)}`;
}

export function describeMethod({ way, wider, rewrite, routine }: Method): string {
  if (wider !== undefined) return `widen to ${typeName(wider)}`;
  if (routine !== undefined) return `call ${routine.name}`;
  if (rewrite === undefined) return Way[way].replace(/\B[A-Z]/g, " $&").toLowerCase();
  const into = rewrite.text.slice(rewrite.text.indexOf(" = ") + 3);
  return rewrite.on === "split"
    ? "split"
    : `rewrite to ${into.length > 60 ? `${into.slice(0, 57)}...` : into}`;
}

function describePlan(model: Model, rules: readonly Rule[]): string[] {
  return new Planner(model, rules).all().flatMap((entry) => {
    const { op, type, source } = entry.task;
    const ways = distinctChoices(entry, Infinity).map(
      ({ mask, method }) => describeMethod(method) + when(conditionOf(mask, model.features)).slice(1),
    );
    const name = showOperation(op, type, source).replace(`.i${HUGE}`, ".wider").replace(`.i${ODD}`, ".odd");
    const isConstantShift = source !== NO_TYPE && !isConversion(op) && !isLoad(op);
    return ways.length === 0 || op > Op.BranchSle || isConstantShift
      ? []
      : `${name}: ${ways.join(", else ")}`;
  });
}

function describeItineraries({ cpus, itineraries }: Model): string[] {
  return [
    ...cpus.map(({ name, features, itinerary }) =>
      [
        `cpu ${name}:`,
        ...features.map((feature) => `+${feature.name}`),
        itinerary?.name ?? "no itinerary",
      ].join(" "),
    ),
    ...itineraries.flatMap(({ name, issueWidth, interlocks, units, classes, bypasses }) => [
      `itinerary ${name}: issues ${issueWidth}, units ${units.join(" ")}${interlocks ? "" : ", no interlocks"}`,
      ...[...classes.values()].map(({ name: className, stages, latency, operands }) => {
        const path = stages.map(({ cycles, units: choices }) => `${cycles} on ${choices.join(" or ")}`);
        return `  ${className}: ${path.join(", then ")}; latency ${latency}${[...operands].map(([operand, cycle]) => `, ${operand} at ${cycle}`).join("")}`;
      }),
      ...bypasses.map(({ from, to, latency }) => `  bypass from ${from} to ${to}: latency ${latency}`),
    ]),
  ];
}
