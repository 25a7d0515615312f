/** The `instructions` module, with opcodes and derived properties, and the `builders` module. */
import { Trait } from "../../backend/target/compiler.ts";
import { FIRST_TARGET_OPCODE } from "../../backend/target/operations.ts";
import { Identifiers } from "../emit/identifiers.ts";
import { cite, commentText, type GeneratedModule } from "../emit/module.ts";
import { constantOf, enumOf, functionOf, indented } from "../emit/structures.ts";
import type { Instruction, Model, Operand } from "../model/model.ts";
import { placementOf } from "./classes.ts";
import { commutedOf } from "./commute.ts";
import { importsFor, textOf, typeCode, type Names } from "./names.ts";
import { propertiesOf } from "./properties.ts";

function isWritten(operand: Operand): boolean {
  return operand.kind === "register" && operand.access !== "in";
}

/** The operands that are read and written, whose old values follow the others in machine IR. */
function tiedOf({ operands }: Instruction): Operand[] {
  return operands.filter((operand) => operand.kind === "register" && operand.access === "inout");
}

export function traitNames(traits: number): string[] {
  return Object.keys(Trait).filter((name) => (traits & Number(Trait[name as keyof typeof Trait])) !== 0);
}

export function instructionsModule(model: Model, names: Names): GeneratedModule {
  const shared = new Map<string, string>();
  const identifiers = new Identifiers("camel", ["instructions", "list"]);
  const operandCode = (operand: Operand, instruction: Instruction): string => {
    const [hint, fields] = operandFields(operand, instruction, model, names);
    const name = shared.get(fields) ?? identifiers.fresh(hint);
    shared.set(fields, name);
    return name;
  };
  const rows = model.instructions.map((instruction) => {
    const { name, bytes, operands } = instruction;
    const { traits, reads, writes, sum, accessBytes, inverse, commutes } = propertiesOf(instruction, model);
    const commuted = commutedOf(instruction, model);
    const fields = [
      `name: ${JSON.stringify(name)}`,
      `bytes: ${bytes}`,
      `traits: ${(traits === 0 ? ["None"] : traitNames(traits)).map((trait) => `Trait.${trait}`).join(" | ")}`,
      `resultCount: ${operands.filter(isWritten).length}`,
      `operands: [${operands.map((operand) => operandCode(operand, instruction)).join(", ")}]`,
      `implicitReads: ${reads.length === 0 ? "[]" : `list(${names.registerList(reads)})`}`,
      `implicitWrites: ${writes.length === 0 ? "[]" : `list(${names.registerList(writes)})`}`,
      `base: ${sum?.base ?? -1}`,
      `offset: ${sum?.offset ?? -1}`,
      `accessBytes: ${accessBytes}`,
      `commuted: ${commuted ? `Opcode.${names.opcodes[commuted.id]}` : -1}`,
      `commutes: [${commutes.join(", ")}]`,
      `inverse: ${inverse ? `Opcode.${names.opcodes[inverse.id]}` : -1}`,
    ];
    return `{ ${fields.join(", ")} },`;
  });
  const statements = [
    enumOf(
      "Opcode",
      names.opcodes.map((name, id) => ({ name, value: id === 0 ? FIRST_TARGET_OPCODE : undefined })),
    ),
    `\n${[...shared].map(([fields, name]) => `const ${name}: OperandInfo = { ${fields} };`).join("\n")}`,
    constantOf("instructions", "readonly InstructionInfo[]", ["[", ...indented(rows), "]"]),
  ];
  return {
    name: "instructions",
    description: `The instructions of ${model.name}, with the properties that follow from their meanings.`,
    entry: false,
    statements: [
      ...importsFor(textOf(statements), { "./registers.ts": { values: ["Class", "Reg", "list"] } }),
      ...statements,
    ],
  };
}

/** A name for an `OperandInfo`, and its fields. */
function operandFields(
  operand: Operand,
  instruction: Instruction,
  model: Model,
  names: Names,
): [string, string] {
  if (operand.kind === "immediate") {
    const { name, max, align, operators, region } = operand.immediate;
    // A function is taken to lie within one region; the linker refuses a jump that leaves it.
    const min = region ? -max : operand.immediate.min;
    const known = operators.map((operator) => model.operators.indexOf(operator));
    return [
      `${name} field`,
      `registerClass: -1, type: NO_TYPE, early: false, tiedTo: -1, min: ${Number(min)}, max: ${Number(max)}, align: ${align}, operators: [${known.join(", ")}], fixed: NO_REGISTER, named: undefined`,
    ];
  }
  const { type, early } = operand;
  const { class: registerClass, fixed, named } = placementOf(model, operand);
  const parts = [...named]
    .filter(([whole, part]) => whole !== part)
    .map(([whole, part]) => `${whole.id}: ${part.id}`);
  const tie = tiedOf(instruction).indexOf(operand);
  const tiedTo = tie < 0 ? -1 : instruction.operands.length + tie;
  return [
    `${early ? "early" : tie < 0 ? "any" : "tied"} ${operand.class.name} ${typeCode(type)}`,
    `registerClass: Class.${names.classes[registerClass.id]}, type: ${typeCode(type)}, early: ${early}, tiedTo: ${tiedTo}, min: 0, max: 0, align: 1, operators: [], fixed: ${names.register(fixed)}, named: ${parts.length > 0 ? `{ ${parts.join(", ")} }` : "undefined"}`,
  ];
}

export function buildersModule(model: Model, names: Names): GeneratedModule {
  const statements = model.instructions.map((instruction) => {
    const identifiers = new Identifiers("camel", ["to", "Opcode"]);
    const parameters = [
      ...instruction.operands.map((operand) => [identifiers.fresh(operand.name), names.typeOf(operand)]),
      ...tiedOf(instruction).map((operand) => [
        identifiers.fresh(`old ${operand.name}`),
        names.typeOf(operand),
      ]),
    ];
    const operands = parameters.map(([name]) => `.operand(${name})`).join("");
    return functionOf(
      names.builders[instruction.id],
      ["to: Emitter", ...parameters.map(([name, type]) => `${name}: ${type}`)],
      "Inst",
      [`return to.start(Opcode.${names.opcodes[instruction.id]}, ${parameters.length})${operands}.end();`],
      {
        doc: commentText(
          `${instruction.does ? `\`${instruction.does.trim().replaceAll("\n", "; ")}\` ` : ""}(${cite(instruction.span)})`,
        ),
      },
    );
  });
  const modules = {
    "./instructions.ts": { values: ["Opcode"] },
    "./registers.ts": { types: [...names.classes, ...names.immediates] },
  };
  return {
    name: "builders",
    description: `A typed function that adds each instruction of ${model.name} to machine IR.`,
    entry: false,
    statements: [...importsFor(textOf(statements), modules), ...statements],
  };
}
