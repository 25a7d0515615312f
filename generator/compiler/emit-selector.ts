/**
 * The `selector` module: one decision tree for each root operation and type. A rule is a list of tests and then
 * its output; neighbouring rules that start with the same test share it. An operand is named for its path, so
 * `ab` is the second input of what defines the first.
 */
import { isComparingBranch, Op } from "../../backend/target/operations.ts";
import { NO_TYPE, typeName } from "../../backend/target/types.ts";
import { booleanCode, signedCode, unsignedCode } from "../emit/expression.ts";
import { cite, commentText, type GeneratedModule } from "../emit/module.ts";
import { constantOf, functionOf, indented } from "../emit/structures.ts";
import { signedValue, type Expression } from "../language/tree.ts";
import type { Argument, Composite, Model, Operand, Register, Step } from "../model/model.ts";
import { addressPartsOf } from "./addresses.ts";
import { isChoosy, placementOf } from "./classes.ts";
import { intrinsicsTable } from "./intrinsics.ts";
import { harmsOf } from "./late.ts";
import { importsFor, textOf, typeCode, type Names } from "./names.ts";
import { addressInput, commutations, isRepeatable } from "./rank.ts";
import { type Leaf, type Operation, partsOf, type Rule, type Shape, showRule } from "./rules.ts";

interface Test {
  /** Lines before the condition, and lines that open its block. */
  readonly before: readonly string[];
  readonly condition: string;
  readonly after: readonly string[];
}

interface Branch {
  readonly tests: readonly Test[];
  readonly output: readonly string[];
}

export function selectorModule(model: Model, rules: readonly Rule[], names: Names): GeneratedModule {
  const groups = new Map<string, Rule[]>();
  for (const rule of rules) {
    const name = `select${Op[rule.shape.op]}${rule.shape.type === NO_TYPE ? "" : typeName(rule.shape.type).toUpperCase()}`;
    groups.set(name, [...(groups.get(name) ?? []), rule]);
  }
  const loaded = rules
    .filter(({ shape }) => shape.op === Op.Load && shape.type === model.word)
    .flatMap(
      ({
        shape: {
          inputs: [address],
        },
      }) => ("name" in address && address.composite) || [],
    )[0];
  const harms = harmsOf(model, rules);
  const trees = [...groups].map(([name, group]) => {
    const branches = group.flatMap((rule) =>
      commutations(rule.shape).map((shape) =>
        new RuleWriter(model, names, rule, harms.get(rule) ?? []).write(shape),
      ),
    );
    const { lines, total } = treeOf(branches, new Set());
    const widest = group.reduce((a, b) => (b.shape.inputs.length > a.shape.inputs.length ? b : a));
    const body = [...inputsOf(widest.shape, "", "inst"), ...lines, ...(total ? [] : ["return false;"])];
    return functionOf(name, ["m: Matcher", "inst: Inst"], "boolean", body, { isExported: false });
  });
  const roots = [...groups].map(
    ([name, [{ shape }]]) => `[Op.${Op[shape.op]}, ${typeCode(shape.type)}, ${name}],`,
  );
  const statements = [
    constantOf("select", "Tree", ["byRoot([", ...indented(roots), "])"]),
    ...trees,
    ...model.composites.flatMap((composite) => modeFor(composite, names)),
    intrinsicsTable(model, names),
    modesTable(model, names, new RuleWriter(model, names, rules[0], [])),
    constantOf("addressMode", "AddressMode | undefined", [loaded ? modeName(loaded) : "undefined"]),
  ];
  const modules = {
    "./features.ts": { values: ["Feature"] },
    "./registers.ts": {
      values: ["Class", "physical", "Reg"],
      types: [...names.classes, ...names.immediates],
    },
  };
  return {
    name: "selector",
    description: `Instruction selection for ${model.name}. Within a function, the first rule that matches wins.`,
    entry: false,
    statements: [
      ...importsFor(textOf(statements), modules),
      'import * as build from "./builders.ts";',
      ...statements,
    ],
  };
}

function modesTable({ modes }: Model, names: Names, writer: RuleWriter): string {
  const state = [...new Set(modes.flatMap((mode) => [...mode.state.keys()]))];
  const entries = modes.map(
    ({ name, steps }) => `(m) => { ${steps.map((step) => writer.step(step)).join(" ")} }, // ${name}`,
  );
  const fields = [
    `state: [${state.map((register) => names.register(register)).join(", ")}],`,
    "enter: [",
    ...indented(entries),
    "],",
  ];
  return constantOf("modes", "Modes", ["{", ...indented(fields), "}"]);
}

function modeFor(composite: Composite, names: Names): GeneratedModule["statements"] {
  const parts = addressPartsOf(composite);
  if (parts === undefined) return [];
  const { min, max, align, operators } = parts.offset.immediate;
  const registers = (["noBase", "noIndex", "relativeBase"] as const).map(
    (key) => `${key}: ${names.register(parts[key])}`,
  );
  const range = `min: ${min}, max: ${max}, align: ${align}, absolute: ${operators.includes("")}`;
  const fields = `{ ${registers.join(", ")}, maxScale: ${parts.scale?.immediate.max ?? 0}, ${range} }`;
  return [
    constantOf(modeName(composite), "AddressMode", [fields], {
      doc: cite(composite.span),
      isExported: false,
    }),
  ];
}

function modeName({ name }: Composite): string {
  return `mode_${name.replaceAll(".", "$")}`;
}

/** `total` says that the lines always return. `declared` are the lines that an outer block has already. */
function treeOf(
  branches: readonly Branch[],
  declared: ReadonlySet<string>,
): { lines: string[]; total: boolean } {
  const lines: string[] = [];
  const known = new Set(declared);
  for (let start = 0, end = 1; start < branches.length; start = end++) {
    const [test] = branches[start].tests;
    if (test === undefined) return { lines: [...lines, ...branches[start].output], total: true };
    const keyOf = (other?: Test): string => `${other?.before.join()} ${other?.condition}`;
    while (end < branches.length && keyOf(branches[end].tests[0]) === keyOf(test)) end++;
    const rest = branches.slice(start, end).map(({ tests, output }) => ({ tests: tests.slice(1), output }));
    lines.push(...test.before.filter((line) => !known.has(line)));
    for (const line of test.before) known.add(line);
    lines.push(`if (${test.condition}) {`, ...indented([...test.after, ...treeOf(rest, known).lines]), "}");
  }
  return { lines, total: false };
}

function hasResult(op: Op): boolean {
  return op !== Op.Store && (op <= Op.CompareSwap || op >= Op.Constant) && !isComparingBranch(op);
}

function inputsOf({ op, inputs }: Operation, path: string, inst: string): string[] {
  return inputs.map(
    (_, index) => `const ${path}${"abcd"[index]} = m.at(${inst}, ${index + (hasResult(op) ? 1 : 0)});`,
  );
}

class RuleWriter {
  private readonly tests: Test[] = [];
  private readonly paths = new Map<string, string>();
  private readonly temporaries = new Map<number, string>();

  constructor(
    private readonly model: Model,
    private readonly names: Names,
    private readonly rule: Rule,
    private readonly harmed: readonly Register[],
  ) {}

  write(shape: Operation): Branch {
    const { rule } = this;
    for (const check of this.names.checks(rule.condition, "m.has")) this.require(check);
    if (shape.source !== NO_TYPE) this.require(`m.sourceType(inst) === ${typeCode(shape.source)}`);
    this.matchInputs(shape, "", false);
    this.requireClasses();
    for (const register of this.harmed) this.require(`m.mayOverwrite(${this.names.register(register)})`);
    const addresses = this.spreadAddresses(shape);
    if (rule.guard !== undefined) this.require(booleanCode(rule.guard, (leaf) => this.constantOf(leaf)));
    const steps = rule.steps.map((step) => this.step(step));
    const copy = rule.value ? [`m.copy(m.at(inst, 0), ${this.argument(rule.value, undefined)});`] : [];
    const comment = `// ${commentText(`${showRule(rule)} (${cite(rule.span)})`)}`;
    return {
      tests: this.tests,
      output: [comment, ...addresses, ...this.temporaries.values(), ...steps, ...copy, "return true;"],
    };
  }

  private spreadAddresses(shape: Operation): string[] {
    const wholes = new Map(
      partsOf(shape).flatMap((part) =>
        "name" in part && part.composite ? [[part.name, part.composite]] : [],
      ),
    );
    return [...wholes].map(([name, composite]) => {
      const path = this.paths.get(name);
      for (const role of ["base", "index", "scale", "offset"] as const) {
        const part = addressPartsOf(composite)?.[role];
        if (part) this.paths.set(`${name}.${part.name}`, `${path}Parts.${role}`);
      }
      return `const ${path}Parts = m.address(${path}, ${modeName(composite)});`;
    });
  }

  /** After allocation operands are registers already, and a narrow class may not hold them. */
  private requireClasses(): void {
    for (const { instruction, arguments: all } of this.rule.steps) {
      for (const [index, operand] of instruction.operands.entries()) {
        if (operand.kind !== "register" || operand.partOf || !isChoosy(this.model, operand)) continue;
        const argument = all[index].kind === "tied" ? all[index].output : all[index];
        const matched =
          argument.kind === "result"
            ? "m.at(inst, 0)"
            : argument.kind === "variable" && this.paths.get(argument.name);
        if (matched)
          this.require(
            `m.allows(${matched}, Class.${this.names.classes[placementOf(this.model, operand).class.id]})`,
          );
      }
    }
  }

  private require(condition: string): void {
    this.tests.push({ before: [], condition, after: [] });
  }

  /** Cheap tests on operands come before those that look at definitions. */
  private matchInputs({ op, inputs }: Operation, path: string, inAddress: boolean): void {
    const ordered = [...inputs.entries()].sort(
      ([, a], [, b]) => Number(a.kind === "operation") - Number(b.kind === "operation"),
    );
    for (const [index, input] of ordered)
      this.match(input, path + "abcd"[index], inAddress || index === addressInput(op));
  }

  private match(shape: Shape, path: string, inAddress: boolean): void {
    if (shape.kind === "literal") return this.require(`${path} === ${constantCode(shape.value)}`);
    if (shape.kind !== "operation") {
      const twin = this.paths.get(shape.name);
      if (twin !== undefined) return this.require(`${path} === ${twin}`);
      this.paths.set(shape.name, path);
      return leafTests(shape, path, this.rule.shape.op).forEach((test) => this.require(test));
    }
    const { op, type, source } = shape;
    const absorb = isRepeatable(op, this.rule, inAddress) ? "absorbShared" : "absorb";
    const inst = `${path}${absorb === "absorb" ? "" : "Shared"}${Op[op]}${[type, source].map((each) => (each === NO_TYPE ? "" : typeName(each).toUpperCase())).join("")}`;
    this.tests.push({
      before: [`const ${inst} = m.${absorb}(${path}, Op.${Op[op]}, ${typeCode(type)}, ${typeCode(source)});`],
      condition: `${inst} !== NO_INST`,
      after: inputsOf(shape, path, inst),
    });
    this.matchInputs(shape, path, inAddress);
  }

  private constantOf(leaf: Expression): string {
    return `m.bigint(${leaf.kind === "variable" ? this.paths.get(leaf.name) : ""})`;
  }

  step({ instruction, arguments: all, mode }: Step): string {
    const { operands } = instruction;
    const outputs = all.map((argument, index) =>
      this.argument(argument.kind === "tied" ? argument.output : argument, operands[index]),
    );
    const oldValues = all.flatMap((argument, index) =>
      argument.kind === "tied" ? this.argument(argument.input, operands[index]) : [],
    );
    const call = `build.${this.names.builders[instruction.id]}(${["m", ...outputs, ...oldValues].join(", ")})`;
    return mode ? `m.inMode(${call}, ${mode.id} /* ${mode.name} */);` : `${call};`;
  }

  private argument(argument: Argument, operand: Operand | undefined): string {
    const cast = (code: string): string => (operand ? `${code} as ${this.names.typeOf(operand)}` : code);
    switch (argument.kind) {
      case "result":
        return "m.at(inst, 0)";
      case "temporary":
        this.temporaries.set(argument.index, `const t${argument.index} = m.temporary();`);
        return cast(`t${argument.index}`);
      case "register":
        return `physical.${this.names.physical[argument.register.id]}`;
      case "constant": {
        const { value } = argument;
        const unsigned = operand?.kind === "immediate" && !operand.immediate.signed;
        if (value.kind === "constant") return cast(constantCode(unsigned ? value.value : signedValue(value)));
        return `m.constant(${(unsigned ? unsignedCode : signedCode)(value, (leaf) => this.constantOf(leaf))})`;
      }
      case "variable":
      case "symbol": {
        const path = this.paths.get(argument.name) ?? "";
        const operator = argument.kind === "symbol" ? argument.operator : undefined;
        return operator
          ? `m.relocated(${path}, ${this.model.operators.indexOf(operator)} /* ${commentText(operator)} */)`
          : cast(path);
      }
      default:
        throw new Error(`a rule cannot pass a ${argument.kind} here`);
    }
  }
}

function constantCode(value: bigint): string {
  return value >= -(2n ** 26n) && value < 2n ** 26n ? `small(${value})` : `m.constant(${value}n)`;
}

function leafTests({ kind, immediate }: Leaf, path: string, root: Op): string[] {
  if (kind === "symbol") return root === Op.Call || root === Op.TailCall ? [`isSymbol(${path})`] : [];
  if (kind === "block")
    return root === Op.Jump && immediate?.relative ? [`m.reaches(${immediate.min}, ${immediate.max})`] : [];
  if (kind === "register") return [];
  if (immediate === undefined) return [`isConstant(${path})`];
  const { min, max, align, nonzero, names, numbers } = immediate;
  if (names.size > 0 && !numbers)
    return [[...names.values()].map((value) => `${path} === ${constantCode(value)}`).join(" || ")];
  return [
    `m.fits(${path}, ${Number(min)}, ${Number(max)})`,
    ...(align > 1 ? [`m.bigint(${path}) % ${align}n === 0n`] : []),
    ...(nonzero ? [`${path} !== small(0)`] : []),
  ];
}
