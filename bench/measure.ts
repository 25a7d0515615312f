/** What every section of the benchmark shares: its options, timing whole processes, and tables. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withFolder } from "../tests/support/cache.ts";
import type { Platform } from "../tests/support/platforms.ts";
import type { Backend, Level } from "../tests/support/toolchain.ts";
import { succeed, tool, type RunOptions } from "../tests/support/tools.ts";

export interface Options {
  readonly programs: readonly string[];
  readonly targets: readonly Platform[];
  readonly backends: readonly Backend[];
  readonly level: Level;
  readonly runs: number;
  /** How many functions to list where the compilers differ most. */
  readonly functions: number;
}

/** Prints one table or more. */
export type Section = (options: Options) => Promise<void>;

export interface Cost {
  /** The median of the runs. */
  readonly seconds: number;
  readonly megabytes: number;
}

export function measure(command: readonly string[], runs: number, options?: RunOptions): Promise<Cost> {
  return withFolder(async (folder) => {
    const report = join(folder, "memory");
    const times: number[] = [];
    let kilobytes = 0;
    while (times.length < runs) {
      const start = performance.now();
      await succeed([tool("time"), "-f", "%M", "-o", report, ...command], options);
      times.push((performance.now() - start) / 1000);
      kilobytes = Math.max(kilobytes, Number(readFileSync(report, "utf8")));
    }
    return { seconds: median(times), megabytes: kilobytes / 1024 };
  });
}

export function median(values: readonly number[]): number {
  return [...values].sort((a, b) => a - b)[values.length >> 1];
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

export function formatNumber(value: number, decimals = 0): string {
  return value.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

/** Prints a Markdown table. The first row holds the headings; the first column is aligned left. */
export function printTable(title: string, rows: readonly (readonly string[])[]): void {
  const widths = rows[0].map((_, column) => Math.max(3, ...rows.map((row) => row[column].length)));
  const rule = widths.map((width, column) => (column === 0 ? "-".repeat(width) : ":".padStart(width, "-")));
  console.log(`\n${title}\n`);
  for (const row of [rows[0], rule, ...rows.slice(1)]) {
    const cells = row.map((cell, column) =>
      column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]),
    );
    console.log(`| ${cells.join(" | ")} |`);
  }
}
