/** What ten times the input costs, in time and in memory. Each figure is of a whole process. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { assemble } from "../backend/assembler/assemble.ts";
import { Diagnostics } from "../backend/diagnostics.ts";
import { resolveFeatures } from "../backend/target/features.ts";
import { machineCodeOf, targetForTriple } from "../cli/targets.ts";
import { withFolder } from "../tests/support/cache.ts";
import { LARGE_SHAPES } from "../tests/support/large-ir.ts";
import { ISAFORGE } from "../tests/support/tools.ts";
import { LARGE_ASSEMBLY, LARGE_LINKS, LARGE_SPECS } from "./large-inputs.ts";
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

const GENERATING = Object.entries(LARGE_SPECS).map(([name, make]): Workload => ({
  name: `gen, ${name}`,
  size: 400,
  prepare(size, folder) {
    writeFileSync(join(folder, "cpu.yaml"), make(size));
    return ["gen", folder];
  },
}));

const ASSEMBLING = Object.entries(LARGE_ASSEMBLY).map(([name, make]): Workload => ({
  name: `as, ${name}`,
  size: 20_000,
  prepare(size, folder) {
    writeFileSync(join(folder, "in.s"), make(size));
    return ["as", join(folder, "in.s"), "--target", "riscv64", "-o", join(folder, "out.o")];
  },
}));

const LINKING = Object.entries(LARGE_LINKS).map(([name, make]): Workload => ({
  name: `link, ${name}`,
  size: 10_000,
  prepare(size, folder) {
    const code = machineCodeOf(targetForTriple("riscv64"));
    const features = resolveFeatures(code.features, {}, {});
    const objects = make(size).map((source, index) => {
      const path = join(folder, `${index}.o`);
      writeFileSync(path, assemble(code, path, Buffer.from(source), { features }, new Diagnostics()));
      return path;
    });
    return ["link", ...objects, "-o", join(folder, "out")];
  },
}));

export async function scaling(options: Options): Promise<void> {
  const rows = [["", "size", "seconds", "at ten times", "ratio", "MiB", "at ten times", "ratio"]];
  for (const { name, size, prepare } of [...compiling(options), ...GENERATING, ...ASSEMBLING, ...LINKING]) {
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
