/** The `legalization` module: the plan, and the common rewrites that it uses, each written once for all widths. */
import { Extension, Way } from "../../backend/target/legalization.ts";
import { isConversion, Op } from "../../backend/target/operations.ts";
import { bitsOf, isFloat, NO_TYPE, type Type } from "../../backend/target/types.ts";
import { Identifiers } from "../emit/identifiers.ts";
import { cite, commentText, type GeneratedModule } from "../emit/module.ts";
import { functionOf } from "../emit/structures.ts";
import { childrenOf, nodesOf, operationType, signedValue, type Expression } from "../language/tree.ts";
import type { Model } from "../model/model.ts";
import { conditionOf, follows } from "./conditions.ts";
import { importsFor, rowCode, textOf, typeCode, type Names } from "./names.ts";
import type { Choice, Entry, Planner } from "./plan.ts";
import type { Rewrite } from "./rewrites.ts";
import type { Rule } from "./rules.ts";
import { keyOf, type Task } from "./ways.ts";

export function legalizationModule(
  model: Model,
  rules: readonly Rule[],
  planner: Planner,
  names: Names,
): GeneratedModule {
  const identifiers = new Identifiers("camel", ["plan"]);
  const used = new Map<Rewrite, string>();
  const actionOf = ({ method: { way, wider, rewrite, routine }, cost }: Choice, task: Task): string => {
    const rounded = Number(cost.toFixed(1));
    if (wider !== undefined) return `byWidening(${rounded}, ${typeCode(wider)})`;
    if (routine)
      return `byCall(${rounded}, ${JSON.stringify(routine.name)}${routine.test === undefined ? "" : `, Op.${Op[routine.test]}`})`;
    if (rewrite) {
      used.set(
        rewrite,
        used.get(rewrite) ??
          identifiers.fresh(`${rewrite.on === "split" ? "split" : "rewrite"} ${Op[rewrite.op]}`),
      );
      return `byRewrite(${rounded}, ${used.get(rewrite)})`;
    }
    return way === Way.Rule
      ? `byRule(${[rounded, ...ruleDetails(task, rules)].join(", ")})`
      : `by(Way.${Way[way]}, ${rounded})`;
  };
  const lines = planner.all().flatMap((entry) => {
    const { op, type, source } = entry.task;
    const choices = distinctChoices(entry);
    if (choices.length === 0) return [];
    const action = choices.reduceRight((otherwise, choice) => {
      const test = names.checks(conditionOf(choice.mask, model.features), "has").join(" && ");
      return test === ""
        ? actionOf(choice, entry.task)
        : `${test} ? ${actionOf(choice, entry.task)} : ${otherwise}`;
    }, "NO_WAY");
    return `to.set(Op.${Op[op]}, ${rowCode(type)}, ${rowCode(source)}, ${action});`;
  });
  const statements = [
    functionOf("plan", ["to: Plan", "has: Uint8Array"], "void", lines),
    ...[...used].map(([rewrite, name]) => rewriteFunction(rewrite, name)),
  ];
  return {
    name: "legalization",
    description: `How ${model.name} carries out each generic operation at each type.`,
    entry: false,
    statements: [
      ...importsFor(textOf(statements), { "./features.ts": { values: ["Feature"] } }),
      ...statements,
    ],
  };
}

/** Drops a choice when the next takes the same way under fewer features, at a cost that is not far off. */
export function distinctChoices({ choices }: Entry, tolerance = 2): Choice[] {
  return choices.reduceRight<Choice[]>((later, choice) => {
    const [next] = later;
    const repeats =
      next?.method === choice.method &&
      follows(next.mask, choice.mask) &&
      next.cost <= tolerance * choice.cost;
    return repeats ? later : [choice, ...later];
  }, []);
}

/** What every rule for a task leaves above its result. */
export function sharedExtension(task: Task, rules: readonly Rule[]): Extension {
  const extensions = new Set(
    rules.filter(({ shape }) => keyOf(shape) === keyOf(task)).map(({ extension }) => extension),
  );
  return extensions.size === 1 ? [...extensions][0] : Extension.Any;
}

function ruleDetails(task: Task, all: readonly Rule[]): string[] {
  const rules = all.filter(({ shape }) => shape.op === task.op && keyOf(shape) === keyOf(task));
  const extension = sharedExtension(task, rules);
  const keeps = rules.flatMap(({ shape }) => {
    const [, right] = shape.inputs;
    return task.op >= Op.Sub && task.op <= Op.SRem && right.kind === "literal" ? right.value : [];
  });
  if (keeps.length > 0) return [`Extension.${Extension[extension]}`, `[${keeps.join(", ")}]`];
  return extension === Extension.Any ? [] : [`Extension.${Extension[extension]}`];
}

function rewriteFunction(rewrite: Rewrite, name: string): GeneratedModule["statements"][number] {
  const { probe } = rewrite;
  const { match, into } = rewrite.at(probe.type, probe.source);
  const width = bitsOf(probe.type);
  const typeOf = (type: Type): string => {
    if (type === probe.type) return "type";
    if (type === probe.source && type !== NO_TYPE) return "source";
    const scaled = {
      [width]: "asInteger(type)",
      [width / 2]: "halfOf(type)",
      [width * 2]: "integerType(2 * type)",
    };
    return (!isFloat(type) && scaled[type]) || typeCode(type);
  };
  const parameters: Record<string, string> = {
    width: "bitsOf(type)",
    half: "halfOf(type)",
    source: "source",
  };
  const codes = new Map<Expression, string>();
  const codeOf = (node: Expression): string => {
    const inputs = childrenOf(node)
      .map((child) => codes.get(child))
      .join(", ");
    if (node.kind === "variable") return node.name;
    if (node.kind === "constant")
      return `to.constant(${typeOf(node.type)}, ${node.parameter ? `BigInt(${parameters[node.parameter]})` : `${signedValue(node)}n`})`;
    if (node.kind === "slice")
      return `to.${node.low === 0 ? "low" : "high"}(${typeOf(node.value.type)}, ${inputs})`;
    if (node.kind !== "apply") throw new Error(`a rewrite cannot use ${node.kind}`);
    if (node.op === Op.Concat) return `to.concat(${typeOf(node.type)}, ${inputs})`;
    if (isConversion(node.op))
      return `to.convert(Op.${Op[node.op]}, ${typeOf(node.type)}, ${typeOf(node.inputs[0].type)}, ${inputs})`;
    return `to.${["unary", "binary", "ternary"][node.inputs.length - 1]}(Op.${Op[node.op]}, ${typeOf(operationType(node))}, ${inputs})`;
  };
  // Selections come last, side by side, so that those on one condition share a branch.
  const late = new Set<Expression>();
  for (const node of nodesOf(into)) {
    if ((node.kind === "apply" && node.op === Op.Select) || childrenOf(node).some((child) => late.has(child)))
      late.add(node);
  }
  const lines: string[] = [];
  for (const node of [...nodesOf(into).filter((each) => !late.has(each)), ...late]) {
    const code = codeOf(node);
    const isSimple = node.kind === "variable" || node.kind === "constant" || node === into;
    codes.set(node, isSimple ? code : `v${lines.length}`);
    if (!isSimple) lines.push(`const v${lines.length} = ${code};`);
  }
  const variables = match.inputs.map((_, index) => `${"abc"[index]}: Operand`);
  return functionOf(
    name,
    ["to: Rewriter", "type: Type", "source: Type", ...variables],
    "Operand",
    [...lines, `return ${codes.get(into)};`],
    {
      doc: commentText(`\`${rewrite.text}\` (${cite(rewrite.span)})`),
      isExported: false,
    },
  );
}
