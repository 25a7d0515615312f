/** Specs, assembly and programs of any size, each large in one way. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { HOME } from "../tests/support/tools.ts";

const lines = (count: number, line: (index: number) => string): string =>
  `${Array.from({ length: count }, (_, index) => line(index)).join("\n")}\n`;

const tiny = (): string => `${readFileSync(join(HOME, "snapshots/tiny/tiny.yaml"), "utf8")}---\n`;
/** An encoding that the tiny CPU leaves free, with `rest` as its last six bits. */
const numbered = (index: number, rest: string): string =>
  `encoding: "${index.toString(2).padStart(16, "0")} 1110000000 ${rest}"`;

export const LARGE_SPECS: Readonly<Record<string, (size: number) => string>> = {
  instructions: (size) =>
    `${tiny()}instructions:\n${lines(size, (n) => {
      const does = `d = ${["(d + s)", "(d ^ s)", "(d & s)", "d * s"][n % 4]} ${["+", "^", "|"][n % 3]} ${n + 2}`;
      return `  op${n}: { format: Two, ${numbered(n, "d s")}, does: "${does}" }`;
    })}`,
  registers: (size) =>
    `${tiny()}registers:\n${lines(size, (n) => `  c${n}: { bits: 16 }`)}classes:\n${lines(
      size / 8,
      (n) => `  C${n}: { registers: [c${8 * n}..c${8 * n + 7}], types: [] }`,
    )}`,
  patterns: (size) =>
    `${tiny()}patterns:\n${lines(size, (n) => `  - { match: "(x + y) ^ ${n + 2}", emit: "xor(add(x, y), li(${n + 2}))" }`)}`,
};

/** For RISC-V. */
export const LARGE_ASSEMBLY: Readonly<Record<string, (size: number) => string>> = {
  instructions: (size) =>
    lines(size, (n) => `addi a${n % 8}, s${n % 11}, ${n % 2047}; la a0, data${n % 999}`),
  // Each branch is in reach only until the next one grows.
  "branches that grow in turn": (size) =>
    `${lines(size, (n) => `l${n}: beq a0, a1, l${n + 1023}`)}${lines(1023, (n) => `l${size + n}: .word 0`).replace("\n", "; .word 0\n")}`,
  "branches among alignments": (size) =>
    lines(size, (n) => `l${n}: beqz a0, l${((n * 7) % 1000) + n - (n % 1000)}; .p2align 3`),
  "sections and symbols": (size) =>
    lines(size, (n) => `.section .text.f${n}, "ax"; .globl f${n}; f${n}: tail f${n + 1}`),
  "macros and numeric labels": (size) =>
    `.macro wait r\n1: addi \\r, \\r, -1\nbnez \\r, 1b\n.endm\n${lines(size, (n) => `wait a${n % 8}`)}`,
  "a chain of .set": (size) =>
    `.set s0_, 0\n${lines(size, (n) => `.set s${n + 1}_, s${n}_ + 1; .word s${n}_`)}`,
};

function functions(count: number, from: number, size: number): string {
  return lines(count, (index) => {
    const n = from + index;
    const name = n === 0 ? "_start" : `f${n}`;
    return `.section .text.${name}, "ax"; .globl ${name}; ${name}: la a0, d${n}; ${n + 1 < size ? `tail f${n + 1}` : "ret"}
.section .data.d${n}, "aw"; d${n}: .quad ${name}`;
  });
}

/** The assembly of each object of a RISC-V program with so many functions. */
export const LARGE_LINKS: Readonly<Record<string, (size: number) => string[]>> = {
  "one object": (size) => [functions(size, 0, size)],
  "an object for 100 functions": (size) =>
    Array.from({ length: size / 100 }, (_, n) => functions(100, 100 * n, size)),
};
