/** What ten times the input costs, in time and in memory. Each figure is of a whole process. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withFolder } from "../tests/support/cache.ts";
import { LARGE_SHAPES } from "../tests/support/large-ir.ts";
import { ISAFORGE } from "../tests/support/tools.ts";
import { formatNumber, measure, printTable, type Cost, type Options } from "./measure.ts";

interface Workload {
  readonly name: string;
  /** The smaller of the two sizes. */
  readonly size: number;
  /** Writes the input into `folder`, and gives isaforge's arguments. */
  prepare(size: number, folder: string): string[];
}

function compiling({ targets, level }: Options): Workload[] {
  return targets.flatMap(({ target }) =>
    Object.entries(LARGE_SHAPES).map(([name, make]) => ({
      name: `compile ${name}, ${target}`,
      size: 10_000,
      prepare(size: number, folder: string) {
        writeFileSync(join(folder, "in.ll"), make(size));
        return ["compile", join(folder, "in.ll"), level, "--target", target, "-o", join(folder, "out.o")];
      },
    })),
  );
}

export async function scaling(options: Options): Promise<void> {
  const rows = [["", "size", "seconds", "at ten times", "ratio", "MiB", "at ten times", "ratio"]];
  for (const { name, size, prepare } of compiling(options)) {
    const costAt = (count: number): Promise<Cost> =>
      withFolder((folder) =>
        measure([...ISAFORGE, ...prepare(count, folder)], options.runs, { seconds: 120 }),
      );
    const [small, large] = [await costAt(size), await costAt(10 * size)];
    const growth = (key: keyof Cost, decimals: number): string[] => [
      formatNumber(small[key], decimals),
      formatNumber(large[key], decimals),
      formatNumber(large[key] / small[key], 1),
    ];
    rows.push([name, formatNumber(size), ...growth("seconds", 2), ...growth("megabytes", 0)]);
  }
  printTable(`Ten times the input (median of ${options.runs})`, rows);
}
