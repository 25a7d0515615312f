/** Seeded random LLVM IR that passes bits back and forth between integers and floats. Each function `fN` maps two `i64` to one. */
import { seededBelow } from "./random-ir.ts";

const TYPES = ["i32", "i64", "float", "double"] as const;
type Name = (typeof TYPES)[number];
const TWINS: Record<Name, Name> = { i32: "float", float: "i32", i64: "double", double: "i64" };

const HELPERS = TYPES.map(
  (type) => `define internal ${type} @keep.${type}(${type} %x) #0 { ret ${type} %x }`,
).join("\n");

function body(below: (limit: number) => number): string {
  const lines = ["entry:", "  %cell = alloca i64", "  store i64 %b, ptr %cell"];
  const pools: Record<Name, string[]> = { i32: [], i64: ["%a", "%b"], float: [], double: [] };
  const pick = <T>(choices: readonly T[]): T => choices[below(choices.length)];
  const emit = (text: string): string => `%v${lines.push(`  %v${lines.length + 1} = ${text}`)}`;
  const recent = (type: Name): string => pick(pools[type].slice(-3));
  const step = (type: Name): string => {
    const [a, b, twin] = [recent(type), recent(type), TWINS[type]];
    const kind = below(9);
    if (kind === 0) return emit(`call ${type} @keep.${type}(${type} ${a})`);
    if (kind === 1) return emit(`load ${type}, ptr %cell`);
    if (kind === 2) lines.push(`  store ${type} ${a}, ptr %cell`);
    if (kind === 3)
      return emit(`select i1 ${emit(`icmp slt i32 ${recent("i32")}, 0`)}, ${type} ${a}, ${type} ${b}`);
    if (kind < 6 || type[0] !== "i") return emit(`bitcast ${twin} ${recent(twin)} to ${type}`);
    if (kind === 6 && type === "i64") return emit(`${pick(["sext", "zext"])} i32 ${recent("i32")} to i64`);
    return emit(`${pick(["and", "or", "xor", "xor"])} ${type} ${a}, ${pick([b, b, "2147483647", "-65536"])}`);
  };
  const steps = (count: number): void => {
    for (let type = pick(TYPES); count > 0; count--, type = below(3) ? TWINS[type] : pick(TYPES))
      pools[type].push(step(type));
  };
  pools.i32.push(emit("trunc i64 %a to i32"));
  pools.float.push(emit(`bitcast i32 ${emit("trunc i64 %b to i32")} to float`));
  pools.double.push(emit("bitcast i64 %a to double"));
  steps(6);
  const starts = TYPES.map(recent);
  lines.push("  br label %loop", "loop:", "  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]");
  const phis = lines.length;
  TYPES.forEach((type, at) => pools[type].push(emit(`phi ${type} [ ${starts[at]}, %entry ], `)));
  steps(8);
  TYPES.forEach((type, at) => (lines[phis + at] += `[ ${recent(type)}, %loop ]`));
  lines.push(
    "  %next = add i32 %trip, 1",
    "  %more = icmp ult i32 %next, 3",
    "  br i1 %more, label %loop, label %done",
    "done:",
  );
  steps(3);
  const narrow = emit(`bitcast float ${emit(`call float @keep.float(float ${recent("float")})`)} to i32`);
  const wide = emit(`bitcast double ${emit(`call double @keep.double(double ${recent("double")})`)} to i64`);
  const parts = [wide, emit(`zext i32 ${narrow} to i64`), emit("load i64, ptr %cell"), recent("i64")];
  const sum = parts.reduce((total, part) => emit(`add i64 ${emit(`mul i64 ${total}, 31`)}, ${part}`));
  return [...lines, `  ret i64 ${sum}`].join("\n");
}

export function randomBitFunctions(seed: number, count: number): string {
  const below = seededBelow(seed);
  const functions = Array.from(
    { length: count },
    (_, index) => `define i64 @f${index}(i64 %a, i64 %b) #0 {\n${body(below)}\n}`,
  );
  return [HELPERS, ...functions, ""].join("\n");
}
