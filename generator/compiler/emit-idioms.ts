/** The `idioms` module: steps and variants of instructions, as tables for generic passes. */
import { Op } from "../../backend/target/operations.ts";
import { booleanCode, signedCode, unsignedCode, type LeafCode } from "../emit/expression.ts";
import { cite, type GeneratedModule } from "../emit/module.ts";
import { constantOf, indented } from "../emit/structures.ts";
import type {
  Argument,
  Instruction,
  Model,
  Operand,
  Peephole,
  RegisterOperand,
  Step,
} from "../model/model.ts";
import { addressPartsOf } from "./addresses.ts";
import { both } from "./conditions.ts";
import {
  counterOf,
  isCompound,
  loadingTwinsOf,
  predicatedOf,
  movesOf,
  threeAddressOf,
  transfersOf,
  updatesOf,
  type Twin,
} from "./idioms.ts";
import { importsFor, textOf, typeCode, type Names } from "./names.ts";
import { implicitReadsOf, implicitWritesOf } from "./properties.ts";
import type { Rule } from "./rules.ts";

export function idiomsModule(model: Model, rules: readonly Rule[], names: Names): GeneratedModule {
  const writer = new Writer(model, names);
  const list = (key: string, rows: readonly string[]): string[] =>
    rows.length === 0 ? [`${key}: [],`] : [`${key}: [`, ...indented(rows), "],"];
  const variants = (twins: readonly Twin[]): string[] => twins.map((twin) => `{ ${writer.variant(twin)} },`);

  const expansions = model.instructions.filter(isCompound).map((each) => {
    const steps = writer.steps(
      each.expansion ?? [],
      each.operands.map(({ name }) => name),
    );
    return `[${writer.opcode(each)}, ${steps}],`;
  });
  const moves = [
    ...rules.filter(({ shape, steps }) => shape.op === Op.Copy && steps.length === 1),
    ...movesOf(model),
  ].map(
    ({
      shape: {
        inputs: [source],
      },
      steps,
    }) => `...${writer.steps(steps, ["", "name" in source ? source.name : ""])},`,
  );
  const transfers = transfersOf(model).map(
    ({ register, read, write }) =>
      `{ register: ${names.register(register)}, read: ${writer.opcode(read)}, write: ${writer.opcode(write)} },`,
  );
  const predicated = predicatedOf(model).map(({ action, type, ...twin }) => {
    const code = typeof action === "number" ? `Op.${Op[action]}` : writer.opcode(action);
    return `{ action: ${code}, type: ${typeCode(type)}, ${writer.variant(twin)} },`;
  });
  const updates = updatesOf(model);
  const store = updates.find(({ of }) =>
    rules.some(
      ({ shape: { op, type, inputs }, steps }) =>
        op === Op.Store &&
        type === model.word &&
        inputs.every(({ kind }) => kind === "register") &&
        steps[0].instruction === of &&
        of.operands[2]?.kind === "immediate",
    ),
  );
  const counter = counterOf(model, rules);

  const fields = [
    `nop: ${writer.steps(model.assembly.nop, [])},`,
    ...["expansions: new Map<number, readonly StepInfo[]>([", ...indented(expansions), "]),"],
    ...list(
      "peepholes",
      model.peepholes.flatMap((peephole) => writer.peephole(peephole)),
    ),
    ...list("moves", [...new Set(moves)]),
    ...list("transfers", transfers),
    ...list("updates", variants(updates)),
    `storeWithUpdate: ${store ? `{ ${writer.variant(store)} }` : "undefined"},`,
    ...list("threeAddress", variants(threeAddressOf(model))),
    ...list(
      "loading",
      loadingTwinsOf(model).map((twin) => writer.loading(twin)),
    ),
    ...list("predicated", predicated),
    `counter: ${
      counter
        ? `{ register: ${names.register(counter.register)}, when: ${names.test(both(counter.write.condition, counter.branch.condition))}, set: ${writer.opcode(counter.write)}, branch: ${writer.opcode(counter.branch)} }`
        : "undefined"
    },`,
  ];
  const statements = [constantOf("idioms", "Idioms", ["{", ...indented(fields), "}"])];
  const modules = {
    "./features.ts": { values: ["Feature"] },
    "./instructions.ts": { values: ["Opcode"] },
    "./registers.ts": { values: ["list", "Reg"] },
  };
  return {
    name: "idioms",
    description: `What generic passes can do with the instructions of ${model.name}.`,
    entry: false,
    statements: [...importsFor(textOf(statements), modules), ...statements],
  };
}

class Writer {
  constructor(
    private readonly model: Model,
    private readonly names: Names,
  ) {}

  opcode({ id }: Instruction): string {
    return `Opcode.${this.names.opcodes[id]}`;
  }

  /** The base of the address takes the place of the input. */
  loading(twin: Twin & { readonly input: number }): string {
    const { to, of, input } = twin;
    const operands = twin.positions.map((position, index) => {
      if (position >= 0) return `{ variable: ${position} }`;
      const { kind, partOf } = to.operands[index];
      const parts = partOf && addressPartsOf(partOf.composite);
      if (partOf?.composite.parts[partOf.index] === parts?.base) return `{ variable: ${input} }`;
      return kind === "register" && parts?.noIndex
        ? `{ register: ${this.names.register(parts.noIndex)} }`
        : "{ number: () => 0n }";
    });
    const type = typeCode((of.operands[input] as RegisterOperand).type);
    return `{ input: ${input}, type: ${type}, ${this.variant(twin, operands)} },`;
  }

  variant(
    { of, to, positions }: Twin,
    operands = positions.map((position) => `{ variable: ${position} }`),
  ): string {
    const step = `{ opcode: ${this.opcode(to)}, operands: [${operands.join(", ")}] }`;
    return `of: ${this.opcode(of)}, when: ${this.names.test(to.condition)}, step: ${step}`;
  }

  peephole({ span, condition, variables, apart, match, guard, into }: Peephole): string[] {
    const known = variables.map(({ name }) => name);
    const named = [...match, ...into].flatMap(({ instruction, arguments: all }) => [
      ...implicitReadsOf(instruction, this.model),
      ...implicitWritesOf(instruction, this.model),
      ...all.flatMap((argument) => (argument.kind === "register" ? argument.register : [])),
    ]);
    const fields = [
      `when: ${this.names.test(condition)},`,
      `match: ${this.steps(match, known)},`,
      `guard: ${guard ? `(of) => ${booleanCode(guard, leafFor(known))}` : "undefined"},`,
      `into: ${this.steps(into, known)},`,
      `apart: [${apart.map((each) => variables.indexOf(each)).join(", ")}],`,
      `named: list(${this.names.registerList([...new Set(named)])}),`,
    ];
    return [`// ${cite(span)}`, "{", ...indented(fields), "},"];
  }

  /** A rule's result is the variable 0. */
  steps(steps: readonly Step[], variables: readonly string[]): string {
    const labels = ["end", ...steps.flatMap((step) => step.labels)];
    const codes = steps.map(({ instruction, arguments: all, labels: own }) => {
      const operands = all.map((argument, index) =>
        this.operand(
          argument.kind === "tied" ? argument.output : argument,
          instruction.operands[index],
          variables,
          labels,
        ),
      );
      const olds = instruction.operands.flatMap((operand, index) => {
        const argument = all[index];
        if (operand.kind !== "register" || operand.access !== "inout") return [];
        return this.operand(argument.kind === "tied" ? argument.input : argument, operand, variables, labels);
      });
      const before =
        own.length === 0 ? "" : `, labels: [${own.map((label) => labels.indexOf(label)).join(", ")}]`;
      return `{ opcode: ${this.opcode(instruction)}, operands: [${[...operands, ...olds].join(", ")}]${before} }`;
    });
    return `[${codes.join(", ")}]`;
  }

  private operand(
    argument: Argument,
    operand: Operand,
    variables: readonly string[],
    labels: readonly string[],
  ): string {
    switch (argument.kind) {
      case "result":
        return "{ variable: 0 }";
      case "variable":
        return `{ variable: ${variables.indexOf(argument.name)} }`;
      case "register":
        return `{ register: ${this.names.register(argument.register)} }`;
      case "label":
        return `{ label: ${labels.indexOf(argument.name)} }`;
      case "constant": {
        const isUnsigned = operand.kind === "immediate" && !operand.immediate.signed;
        const code = (isUnsigned ? unsignedCode : signedCode)(argument.value, leafFor(variables));
        return `{ number: (${code.includes("of(") ? "of" : ""}) => ${code} }`;
      }
      default:
        throw new Error(`a step of an idiom cannot pass a ${argument.kind}`);
    }
  }
}

function leafFor(variables: readonly string[]): LeafCode {
  return (leaf) => `of(${variables.indexOf("name" in leaf ? leaf.name : "")})`;
}
