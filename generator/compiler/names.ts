/** How generated compiler modules spell the things of a spec. */
import { isVector, laneCount, laneOf, NO_TYPE, typeName, type Type } from "../../backend/target/types.ts";
import { HUGE, ODD } from "../../backend/target/legalization.ts";
import type { StatementStructures } from "ts-morph";
import { featureCodes } from "../emit/features.ts";
import { Identifiers, identifiersOf } from "../emit/identifiers.ts";
import { importOf } from "../emit/structures.ts";
import type { Condition, Model, Operand } from "../model/model.ts";

export class Names {
  /** Each by id. */
  readonly opcodes: readonly string[];
  readonly builders: readonly string[];
  readonly registers: readonly string[];
  readonly physical: readonly string[];
  readonly classes: readonly string[];
  readonly immediates: readonly string[];
  private readonly features: readonly string[];

  constructor(model: Model) {
    this.opcodes = identifiersOf(model.instructions, "pascal");
    const builders = new Identifiers("camel", INTERFACE_VALUES);
    this.builders = model.instructions.map(({ name }) => builders.fresh(name));
    this.registers = identifiersOf(model.registers, "pascal");
    this.physical = identifiersOf(model.registers, "camel");
    const types = new Identifiers("pascal", [
      ...INTERFACE_TYPES,
      "Reg",
      "Class",
      "Bank",
      "Opcode",
      "Feature",
      ...INTERFACE_VALUES,
    ]);
    this.classes = model.classes.map(({ name }) => types.fresh(name));
    this.immediates = model.immediates.map(({ name }) => types.fresh(name));
    this.features = featureCodes(model);
  }

  /** The TypeScript type of an operand. */
  typeOf(operand: Operand): string {
    return operand.kind === "register"
      ? this.classes[operand.class.id]
      : this.immediates[operand.immediate.id];
  }

  /** A `Register`. */
  register(register: { readonly id: number } | undefined): string {
    return register ? `Reg.${this.registers[register.id]} as number as Register` : "NO_REGISTER";
  }

  registerList(registers: readonly { readonly id: number }[]): string {
    return `[${registers.map(({ id }) => `Reg.${this.registers[id]}`).join(", ")}]`;
  }

  /** A `FeatureTest`. */
  test({ requires, unless }: Condition): string {
    const [on, off] = [requires, unless].map((features) =>
      features.map(({ id }) => this.features[id]).join(", "),
    );
    return `{ requires: [${on}], unless: [${off}] }`;
  }

  /** Boolean expressions over `has`, one for each feature. */
  checks({ requires, unless }: Condition, has: string): string[] {
    return [
      ...requires.map(({ id }) => `${has}[${this.features[id]}]`),
      ...unless.map(({ id }) => `!${has}[${this.features[id]}]`),
    ];
  }
}

export function typeCode(type: Type): string {
  if (type === NO_TYPE) return "NO_TYPE";
  if (isVector(type)) return `vectorType(${laneCount(type)}, ${typeCode(laneOf(type))})`;
  return /^(i1|i8|i16|i32|i64|i128|f\d+)$/.test(typeName(type))
    ? typeName(type).toUpperCase()
    : `integerType(${type})`;
}

/** A type as a row of the plan. */
export function rowCode(type: Type): string {
  return type === HUGE ? "HUGE" : type === ODD ? "ODD" : typeCode(type);
}

const INTERFACE_TYPES =
  `AbiInfo AddressMode BankInfo ClassInfo CompilerTarget Emitter Idioms StepInfo Inst InstructionInfo Matcher Operand OperandInfo Plan
  IntrinsicInfo Mappings Modes PartialMapping Register RegisterInfo Rewriter Tree Type ValueMapping`.split(
    /\s+/,
  );
const INTERFACE_VALUES =
  `asInteger bitsOf by byCall byRewrite byRoot byRule byWidening Extension F32 F64 F80 F128 foldInteger halfOf
  HUGE I1 I8 I16 I32 I64 I128 integerType isConstant isSymbol NO_BANK NO_INST NO_REGISTER NO_TYPE NO_WAY ODD Op registerOperand small Trait
  vectorType Way`.split(/\s+/);

/** Imports, from each module, those of its names that `code` mentions. */
export function importsFor(
  code: string,
  modules: Record<string, { types?: readonly string[]; values?: readonly string[] }>,
): StatementStructures[] {
  const words = new Set(code.replace(/\/\/.*|"(?:[^"\\\n]|\\.)*"/g, "").match(/(?<![^.]\.|\w)[A-Za-z_]\w*/g));
  const all = { "isaforge/target": { types: INTERFACE_TYPES, values: INTERFACE_VALUES }, ...modules };
  return Object.entries(all).flatMap(([module, { types = [], values = [] }]) => {
    const used = [
      ...values.filter((name) => words.has(name)),
      ...types.filter((name) => words.has(name)).map((name) => `type ${name}`),
    ];
    return used.length === 0 ? [] : importOf(module, used);
  });
}

/** The text of statements, as far as `importsFor` needs it. */
export function textOf(statements: readonly (StatementStructures | string)[]): string {
  const strings = (value: unknown): string[] =>
    typeof value === "string"
      ? [value]
      : typeof value === "object" && value !== null
        ? Object.entries(value).flatMap(([key, inner]) => (key === "docs" ? [] : strings(inner)))
        : [];
  return strings(statements).join("\n");
}
