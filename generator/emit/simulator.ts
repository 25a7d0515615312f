/** The `simulator` module: where each register lies, what each instruction means, and the ways to the outside. */
import { Op } from "../../backend/target/operations.ts";
import type { MeaningOperand, StateRegister } from "../../backend/target/simulation.ts";
import { I32, type Type, typeName } from "../../backend/target/types.ts";
import {
  apply,
  childrenOf,
  constant,
  type Effect,
  type Expression,
  expressionsOf,
  mapExpressions,
  nodesOf,
  nodesOfEffects,
  showExpression,
  transform,
} from "../language/tree.ts";
import type { Instruction, Model, Operand } from "../model/model.ts";
import { readsMemory } from "../semantics/evaluation.ts";
import { Identifiers } from "./identifiers.ts";
import { cite, commentText, type GeneratedModule } from "./module.ts";
import { constantOf, importOf, indented } from "./structures.ts";

export function simulatorModules(model: Model): GeneratedModule[] {
  const registers = stateRegisters(model);
  const types = new Set<Type>();
  const names = new Identifiers("camel", ["simulation", "registers", "itineraries"]);
  const meanings = model.instructions.map((instruction) => {
    if (instruction.encoding === undefined || instruction.effects === undefined) return undefined;
    const name = names.fresh(`does ${instruction.name}`);
    const doc = `${commentText(`${instruction.name}: ${instruction.does}`)} (${cite(instruction.span)})`;
    const lines = meaningLines(instruction, readingOnce(inBytes(instruction, model)), registers, types);
    return { name, code: constantOf(name, "Meaning", lines, { doc, isExported: false }) };
  });
  const simulation = [
    "{",
    "  registers: [",
    ...registers.map((register) => `    ${literal(register)},`),
    "  ],",
    "  meanings: [",
    ...meanings.map((meaning) => `    ${meaning?.name},`),
    "  ],",
    `  stackPointer: ${model.abis[0]?.stackPointer.id},`,
    "  itineraries,",
    "  execution: {",
    ...Object.entries(model.execution).map(([key, value]) => `    ${key}: ${literal(value)},`),
    "  },",
    "}",
  ];
  return [
    {
      name: "simulator",
      description: `The state of ${model.name}, and what its instructions do.`,
      entry: true,
      statements: [
        importOf("isaforge/target", ["Op", "type Meaning", "type Simulation", "type Type"]),
        importOf("./itineraries.ts", ["itineraries"]),
        [...types].map((type) => `const ${typeName(type)} = ${type} as Type;`).join("\n"),
        ...meanings.flatMap((meaning) => meaning?.code ?? []),
        constantOf("simulation", "Simulation", simulation),
      ],
    },
  ];
}

/** The simulator's memory is bytes, so where an address names a word, meanings scale what they pass to it. */
function inBytes({ effects = [], operands }: Instruction, { addressUnit, word }: Model): readonly Effect[] {
  if (addressUnit === 1) return effects;
  const shifted = (op: Op, node: Expression): Expression =>
    apply(op, I32, [node, constant(I32, BigInt(Math.log2(addressUnit)), node.span)], node.span);
  const toBytes = (node: Expression): Expression => shifted(Op.Shl, apply(Op.ZExt, I32, [node], node.span));
  const isPlace = (node: Expression): boolean =>
    node.kind === "pc" ||
    node.kind === "next" ||
    operands.some(
      (each) =>
        node.kind === "variable" &&
        each.name === node.name &&
        each.kind === "immediate" &&
        each.immediate.relative,
    );
  const change = (node: Expression): Expression => {
    if (node.kind === "load") return { ...node, address: toBytes(node.address) };
    return isPlace(node)
      ? {
          kind: "slice",
          value: shifted(Op.LShr, { ...node, type: I32 }),
          low: 0,
          type: word,
          span: node.span,
        }
      : node;
  };
  return effects
    .map((effect) => mapExpressions(effect, (root) => transform(root, change)))
    .map((effect) => {
      if (effect.kind === "store") return { ...effect, address: toBytes(effect.address) };
      return effect.kind === "jump" ? { ...effect, target: toBytes(effect.target) } : effect;
    });
}

/** Loads that are spelt alike become one node, as reading a port twice would take two inputs. */
function readingOnce(effects: readonly Effect[]): Effect[] {
  const nodes = new Map<string, Expression>();
  const share = (node: Expression): Expression => {
    if (!readsMemory(node)) return node;
    const key = `${node.type} ${showExpression(node)}`;
    if (!nodes.has(key)) nodes.set(key, node);
    return nodes.get(key) as Expression;
  };
  const loads = nodesOf(...effects.flatMap(expressionsOf)).filter(({ kind }) => kind === "load");
  return loads.length < 2
    ? [...effects]
    : effects.map((effect) => mapExpressions(effect, (root) => transform(root, share)));
}

export function stateRegisters({ registers }: Model): StateRegister[] {
  const state = registers.map(({ name, bits, id, constant }): StateRegister => ({
    name,
    bits,
    whole: id,
    offset: 0,
    rest: "keep",
    constant,
  }));
  // The widest register that holds a part comes last, and wins.
  for (const whole of registers.toSorted((a, b) => a.bits - b.bits)) {
    for (const { index, register } of whole.parts) {
      state[register.id] = { ...state[register.id], whole: whole.id, offset: index.offset, rest: index.rest };
    }
  }
  return state;
}

/** Plain data as code. */
function literal(value: unknown): string {
  if (typeof value === "bigint") return `${value}n`;
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object" || value === null) return `${JSON.stringify(value)}`;
  const given = Object.entries(value).filter(([key, inner]) => inner !== undefined || key !== "constant");
  return `{ ${given.map(([key, inner]) => `${key}: ${literal(inner)}`).join(", ")} }`;
}

function describeOperand(operand: Operand, registers: readonly StateRegister[]): MeaningOperand {
  const { name } = operand;
  if (operand.kind === "immediate")
    return { name, kind: operand.immediate.relative ? "relative" : "immediate" };
  const whole = operand.class.registers.every(({ id }) => registers[id].whole === id);
  return { name, kind: "register", bits: operand.class.bits, whole, rest: operand.class.rest };
}

function meaningLines(
  { operands, delayed }: Instruction,
  effects: readonly Effect[],
  registers: readonly StateRegister[],
  types: Set<Type>,
): string[] {
  const roots = effects.flatMap(expressionsOf);
  const nodes = nodesOfEffects(effects);
  const uses = new Map<Expression, number>();
  for (const node of [...roots, ...nodes.flatMap(childrenOf)]) uses.set(node, (uses.get(node) ?? 0) + 1);
  const shared = nodes.filter((node) => uses.get(node) !== 1 && childrenOf(node).length > 0);
  const code = (node: Expression): string =>
    shared.includes(node) ? `v${shared.indexOf(node)}` : build(node);
  const build = (node: Expression): string => {
    types.add(node.type);
    const [method, ...rest] = nodeCall(node, code);
    return `m.${method}(${[typeName(node.type), ...rest].join(", ")})`;
  };
  const statements = effects.map((effect) => {
    const guard = effect.guard ? [code(effect.guard)] : [];
    return `  m.${effect.kind}(${[...effectArguments(effect, code), ...guard].join(", ")}),`;
  });
  const body = [
    ...shared.map((node, index) => `const v${index} = ${build(node)};`),
    "return [",
    ...statements,
    "];",
  ];
  return [
    "{",
    "  operands: [",
    ...operands.map((operand) => `    ${literal(describeOperand(operand, registers))},`),
    "  ],",
    ...(delayed ? ["  delayed: true,"] : []),
    `  effects(${effects.length > 0 ? "m" : ""}) {`,
    ...indented(indented(body)),
    "  },",
    "}",
  ];
}

// prettier-ignore
function nodeCall(node: Expression, code: (node: Expression) => string): string[] {
  switch (node.kind) {
    case "constant": return ["constant", literal(node.value)];
    case "variable": return ["operand", literal(node.name)];
    case "register": return ["register", literal(node.name)];
    case "pc": case "next": return ["counter", literal(node.kind)];
    case "load": return ["load", code(node.address)];
    case "slice": return ["slice", code(node.value), `${node.low}`];
    case "apply": return ["apply", `Op.${Op[node.op]}`, `[${node.inputs.map(code).join(", ")}]`, ...(node.rounding ? [code(node.rounding)] : [])];
  }
}

// prettier-ignore
function effectArguments(effect: Effect, code: (node: Expression) => string): string[] {
  switch (effect.kind) {
    case "write": return [code(effect.target), code(effect.value)];
    case "store": return [code(effect.address), code(effect.value)];
    case "jump": return [code(effect.target)];
    case "event": return [literal(effect.event)];
  }
}
