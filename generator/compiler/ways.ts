/** Every generic operation and type that a plan covers, and the candidate ways down from each. */
import { BY_ONE, HUGE, ODD, Way } from "../../backend/target/legalization.ts";
import {
  branchOn,
  comparisonOf,
  isComparingBranch,
  isConversion,
  isIntegerComparison,
  keepsLowBits,
  Op,
  oppositeSwapped,
} from "../../backend/target/operations.ts";
import {
  asInteger,
  bitsOf,
  F128,
  F32,
  F64,
  F80,
  halfOf,
  I1,
  I128,
  I16,
  I32,
  I64,
  I8,
  isFloat,
  NO_TYPE,
  type Type,
} from "../../backend/target/types.ts";
import { evaluate } from "../language/evaluate.ts";
import { childrenOf, nodesOf, operationType, type Expression } from "../language/tree.ts";
import type { Model } from "../model/model.ts";
import { homeOf } from "./classes.ts";
import { commonRewrites, routineFor, type Rewrite, type Routine } from "./rewrites.ts";

export interface Task {
  readonly op: Op;
  readonly type: Type;
  readonly source: Type;
}

/** How a task is done, other than by a rule. */
export interface Method {
  readonly way: Way;
  readonly wider?: Type;
  readonly rewrite?: Rewrite;
  readonly routine?: Routine;
}

export interface Candidate extends Method {
  /** Its own cost, above zero. Each of `needs` adds the cost of doing that. */
  readonly cost: number;
  readonly needs: readonly Task[];
  /** Set if it is open only where this task has a rule. */
  readonly ruleFor?: Task;
}

export const INTEGERS = [I1, I8, I16, I32, I64, I128, HUGE];
export const FLOATS = [F32, F64, F128];

/** The widest is C's `long double`, unless the target has `f80`, which then comes last. */
export function floatsOf(model: Model): Type[] {
  return homeOf(model, F80) ? [...FLOATS, F80] : FLOATS;
}

export function task(op: Op, type: Type, source = NO_TYPE): Task {
  return { op, type, source };
}

export function keyOf({ op, type, source }: Task): number {
  return (op * 65536 + type) * 65536 + source;
}

function range(first: Op, last: Op): Op[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** The tasks that a complete target can do. Narrower and odd types, and floats' moves, follow from these. */
export function tasksFor(word: Type, floats: readonly Type[] = FLOATS): Task[] {
  const narrow = INTEGERS.filter((type) => type < word);
  const accessed = [...narrow.slice(1), word];
  const converted = INTEGERS.filter((type) => type !== HUGE);
  const each = (ops: readonly Op[], types: readonly Type[], sources: readonly Type[] = [NO_TYPE]): Task[] =>
    ops.flatMap((op) =>
      types.flatMap((type) => sources.flatMap((source) => (source === type ? [] : task(op, type, source)))),
    );
  return [
    ...each(range(Op.Add, Op.Sle), INTEGERS),
    ...each([...range(Op.FEq, Op.FUnordered), ...range(Op.FAdd, Op.FMulAdd)], floats),
    ...each([Op.Select], [word]),
    ...each([Op.SExt, Op.ZExt], [word], [...narrow, ODD]),
    ...each([Op.FConvert], floats, floats),
    ...each([Op.FToSigned, Op.FToUnsigned], converted, floats),
    ...each([Op.SignedToF, Op.UnsignedToF], floats, converted),
    ...each([Op.Load, Op.Store], accessed),
    ...each([Op.SExtLoad, Op.ZExtLoad], [word], narrow.slice(1)),
    ...each(range(Op.BranchEq, Op.BranchSle), [...narrow, word]),
  ];
}

export function candidatesFor(goal: Task, word: Type, floats: readonly Type[]): Candidate[] {
  const { op, type, source } = goal;
  const routine = routineFor(op, type, source, word, floats.at(-1) as Type);
  const rewrites = commonRewrites().filter((rewrite) => rewrite.op === op && rewrite.appliesTo(type, word));
  return [
    ...widenings(goal, word),
    ...rewrites.map((rewrite) => rewritten(rewrite, goal, word)),
    ...(routine
      ? [
          {
            way: Way.Call,
            routine,
            cost: routine.cost,
            needs: routine.test === undefined ? [] : [task(routine.test, word)],
          },
        ]
      : []),
    ...signedWays(goal, word),
    ...biasedWays(goal, word),
    ...controlWays(goal, word),
    ...memoryWays(goal, word),
  ];
}

function widenings({ op, type, source }: Task, word: Type): Candidate[] {
  const widen = (narrow: Type, limit: number, cost: number, at: (wider: Type) => Task): Candidate[] =>
    INTEGERS.filter((wider) => wider > narrow && wider <= limit).map((wider) => ({
      way: Way.Widen,
      wider,
      // Of equals, the whole register is best: nothing is left to extend.
      cost: cost + (wider === word ? 0.01 : 0.02),
      needs: [at(wider)],
    }));
  if (op === Op.FToSigned || op === Op.FToUnsigned)
    return widen(type, Math.max(word, 32), 0, (wider) => task(op, wider, source));
  if (op === Op.SignedToF || op === Op.UnsignedToF)
    return widen(source, Math.max(word, 32), 1, (wider) => task(op, type, wider));
  if (op > Op.Sle && !isComparingBranch(op)) return [];
  if ((op === Op.Rotl || op === Op.Rotr) && type !== I1) return [];
  const extra = keepsLowBits(op)
    ? 0
    : op >= Op.Clz && op <= Op.BitReverse
      ? 2
      : op === Op.MulHU || op === Op.MulHS
        ? 3
        : 1;
  return widen(type, word, extra, (wider) => task(op, wider));
}

/** An unsigned conversion through a signed one: of a wider type, or of the same with the top bit seen to apart. */
function signedWays({ op, type, source }: Task, word: Type): Candidate[] {
  if (source === F80 && type === I64 && word === I64)
    return [
      {
        way: Way.Fields,
        cost: 4,
        needs: [Op.LShr, Op.Select, Op.Xor, Op.Sub].map((each) => task(each, word)),
      },
    ];
  if (op !== Op.FToUnsigned && op !== Op.UnsignedToF) return [];
  const [integer, float] = op === Op.FToUnsigned ? [type, source] : [source, type];
  if (integer > word) return [];
  const signed = (at: Type): Task =>
    op === Op.FToUnsigned ? task(Op.FToSigned, at, float) : task(Op.SignedToF, float, at);
  if (integer < word) return [{ way: Way.Signed, cost: 1.5, needs: [signed(word)] }];
  const rest = op === Op.FToUnsigned ? [task(Op.FLe, float), task(Op.FSub, float)] : [task(Op.FAdd, float)];
  return [{ way: Way.Signed, cost: 6, needs: [signed(word), ...rest] }];
}

function biasedWays({ op, type, source }: Task, word: Type): Candidate[] {
  const suits =
    (op === Op.SignedToF || op === Op.UnsignedToF) &&
    source === I32 &&
    word === I32 &&
    (type === F32 || type === F64);
  const needs = type === F64 ? [] : [task(Op.FConvert, type, F64)];
  return suits ? [{ way: Way.Biased, cost: 6, needs, ruleFor: task(Op.FSub, F64) }] : [];
}

/** The bits of an 80-bit float are worked on as a wider integer. */
function rounded(type: Type): Type {
  return type === asInteger(F80) ? I128 : type;
}

function rewritten(rewrite: Rewrite, { type, source }: Task, word: Type): Candidate {
  const { into } = rewrite.at(type, source);
  const nodes = nodesOf(into);
  const variable = new Set<Expression>();
  for (const node of nodes) {
    if (node.kind === "variable" || childrenOf(node).some((child) => variable.has(child))) variable.add(node);
  }
  const needs: Task[] = [];
  let cost = 0.05;
  for (const node of variable) {
    if (node.kind === "slice" && node.low > 0 && node.value.type <= word)
      needs.push(task(Op.LShr, node.value.type));
    if (node.kind !== "apply" || node.op === Op.Concat) continue;
    if (node.op === Op.Select)
      needs.push(
        ...Array.from({ length: Math.max(1, bitsOf(node.type) / word) }, () => task(Op.Select, word)),
      );
    else if (isConversion(node.op))
      cost += node.type <= word || isFloat(node.type) || node.op === Op.Bitcast ? 1 : 0;
    else needs.push(task(node.op, rounded(operationType(node))));
    cost += node.inputs.filter((input) => !variable.has(input) && isLarge(input, word)).length;
  }
  return { way: Way.Rewrite, rewrite, cost, needs };
}

/** Whether a constant is likely to need an instruction of its own. */
function isLarge(constant: Expression, word: Type): boolean {
  const value = BigInt.asIntN(
    Math.min(word, bitsOf(constant.type)),
    evaluate(constant, () => 0n),
  );
  return value < -256n || value > 255n;
}

function controlWays({ op, type }: Task, word: Type): Candidate[] {
  const onValue = task(Op.BranchNe, word);
  if (op === Op.Select) return [{ way: Way.Branch, cost: 1.5, needs: [onValue] }];
  if (isIntegerComparison(op) && type <= word)
    return [{ way: Way.Branch, cost: 4, needs: [task(branchOn(op), type)] }];
  if ((op === Op.UDiv || op === Op.URem) && type > word) {
    const body = [Op.Shl, Op.LShr, Op.Or, Op.And, Op.Sub, Op.Ule].map((each) => task(each, type));
    return [{ way: Way.Branch, cost: 100 * type, needs: [...body, onValue] }];
  }
  if (op >= Op.Shl && op <= Op.AShr && type === word) {
    const loop = [task(Op.Add, word), task(Op.And, word), onValue];
    const steps = { way: Way.Steps, cost: word / 2, needs: loop };
    return [
      { ...steps, ruleFor: task(op, word, BY_ONE) },
      ...(op === Op.Shl ? [{ ...steps, cost: word }] : []),
    ];
  }
  if (!isComparingBranch(op)) return [];
  const opposite = task(branchOn(oppositeSwapped(comparisonOf(op))), type);
  return [
    { way: Way.Opposite, cost: 0.01, needs: [], ruleFor: opposite },
    { way: Way.Branch, cost: 0.01, needs: [task(comparisonOf(op), type), onValue] },
  ];
}

function memoryWays({ op, type, source }: Task, word: Type): Candidate[] {
  const extending = (kind: Op, from: Type): Task => task(kind, word, from);
  if (op === Op.SExtLoad || op === Op.ZExtLoad) {
    return [
      {
        way: Way.PlainLoad,
        cost: 0.01,
        needs: [task(Op.Load, source), extending(op === Op.SExtLoad ? Op.SExt : Op.ZExt, source)],
      },
    ];
  }
  if (op !== Op.Load && op !== Op.Store) return [];
  const half = halfOf(type);
  const pieces =
    op === Op.Store
      ? [task(op, half), task(op, half), task(Op.LShr, word)]
      : [extending(Op.ZExtLoad, half), task(op, half), task(Op.Shl, word), task(Op.Or, word)];
  // Registers are saved and reloaded whole, with no register to spare.
  const halves: Candidate[] =
    type > I8 && type < word ? [{ way: Way.Halves, cost: 0.01, needs: pieces }] : [];
  if (type === I8 && word > I8) {
    const merging =
      op === Op.Store ? [task(op, word), task(Op.Shl, word), task(Op.Xor, word)] : [task(Op.LShr, word)];
    halves.push({ way: Way.InWord, cost: 50, needs: [task(Op.Load, word), task(Op.And, word), ...merging] });
  }
  if (op === Op.Store || type === word) return halves;
  // Load with the extension that would cost least to add later, since comparisons choose that one.
  const viaExtension = (way: Way, load: Op, extension: Op): Candidate => ({
    way,
    cost: 0.01,
    needs: [extending(extension, type)],
    ruleFor: extending(load, type),
  });
  return [
    viaExtension(Way.UnsignedLoad, Op.ZExtLoad, Op.ZExt),
    viaExtension(Way.SignedLoad, Op.SExtLoad, Op.SExt),
    ...halves,
  ];
}
