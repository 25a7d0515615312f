/**
 * Seeded random small CPUs. They vary in width, byte order, registers, address forms, immediates, how they compare
 * and call, and in which instructions they lack; so some cannot compile C.
 */
import { Sampler } from "../../generator/semantics/samples.ts";

const ORDERS = ["<s", "<u", ">=s", ">=u", ">s", ">u", "<=s", "<=u"];
const FLAG_TESTS = {
  "==": "z",
  "!=": "!z",
  "<s": "n != v",
  "<u": "c",
  ">=s": "n == v",
  ">=u": "!c",
  ">s": "!z && n == v",
  ">u": "!z && !c",
  "<=s": "z || n != v",
  "<=u": "z || c",
};

class CpuWriter {
  readonly word: number;
  readonly bigEndian: boolean;
  readonly registerCount: number;
  readonly twoAddress: boolean;
  readonly hasZero: boolean;
  readonly hasFlags: boolean;
  readonly pushesLink: boolean;
  readonly bits: Record<string, number>;
  readonly instructions: string[] = [];

  constructor(private readonly sampler: Sampler) {
    this.word = sampler.pick([16, 32, 32]);
    this.bigEndian = this.word === 32 && sampler.oneIn(2);
    this.registerCount = sampler.pick([7, 8, 8, 10, 16]);
    [this.twoAddress, this.hasZero, this.hasFlags, this.pushesLink] = [2, 3, 2, 3].map((odds) =>
      sampler.oneIn(odds),
    );
    const { word } = this;
    this.bits = {
      small: 3 + sampler.below(10),
      mask: 3 + sampler.below(10),
      offset: 4 + sampler.below(12),
      near: 6 + sampler.below(10),
      amount: Math.log2(word),
      word,
      far: word,
    };
    this.arithmetic();
    this.memory();
    this.branches();
    this.calls();
  }

  /** Adds an instruction, but for `lacks` times in twenty. `operands` has at most one immediate. */
  private add(
    lacks: number,
    operands: Record<string, string>,
    does: string,
    name = `i${this.instructions.length}`,
  ): void {
    if (this.sampler.below(20) < lacks) return;
    const names = Object.keys(operands);
    const registers = names.filter((each) => operands[each].endsWith("GPR")).map((each) => `${each}:4`);
    const immediate = names.find((each) => !operands[each].endsWith("GPR"));
    const padded = (items: string, bits: number) => `${items} ${"0".repeat(-bits & 15)}`.trim();
    const opcode = (this.instructions.length + 1).toString(2).padStart(8, "0");
    const units = [
      padded([opcode, ...registers.slice(0, 2)].join(" "), 8 + 4 * Math.min(registers.length, 2)),
    ];
    if (registers.length > 2) units.push(padded(registers.slice(2).join(" "), 4 * (registers.length - 2)));
    if (immediate) units.push(padded(immediate, this.bits[operands[immediate]]));
    const syntax = `${name} ${names.map((each) => `{${each}}`).join(", ")}`.trim();
    this.instructions.push(
      `  ${name}: ${JSON.stringify({ operands, syntax, encoding: units.join("; "), does })}`,
    );
  }

  /** `value` is in terms of `a` and `b`. */
  private compute(lacks: number, value: string, second?: string): void {
    const text = this.twoAddress ? value.replace(/\ba\b/g, "d") : value;
    const first = this.twoAddress ? { d: "inout GPR" } : { d: "out GPR", a: "GPR" };
    const flags = this.hasFlags && this.sampler.oneIn(2) ? "; z = r == 0; n = r <s 0" : "";
    this.add(lacks, { ...first, ...(second && { b: second }) }, `let r = ${text}; d = r${flags}`);
  }

  private arithmetic(): void {
    const { sampler, word } = this;
    this.add(0, { d: "out GPR", k: "word" }, "d = k", "li");
    this.add(12, { d: "out GPR", k: "small" }, "d = k");
    this.add(1, { d: "out GPR", a: "GPR" }, "d = a");
    this.compute(0, "a + b", "GPR");
    this.compute(5, "a + b", "small");
    this.compute(6, sampler.pick(["a - b", "a - b", "b - a"]), "GPR");
    for (const operator of ["&", "|", "^"]) {
      this.compute(2, `a ${operator} b`, "GPR");
      this.compute(10, `a ${operator} b`, sampler.pick(["small", "mask"]));
    }
    for (const operator of ["<<", ">>u", ">>s"]) {
      this.compute(7, `a ${operator} ${sampler.pick(["b", `(b & ${word - 1})`, "(b & 63)"])}`, "GPR");
      if (sampler.oneIn(2)) this.compute(3, `a ${operator} b`, "amount");
      else this.compute(3, `a ${operator} 1`);
    }
    this.compute(8, "a * b", "GPR");
    for (const value of [
      "a & ~b",
      "~(a | b)",
      "a + (b << 1)",
      "b == 0 ? 0 : a /u b",
      "a /s b",
      "a %u b",
      "a <s b ? a : b",
      "b == 0 ? a : 0",
      `zext(a ${sampler.pick(ORDERS)} b)`,
      "zext(a == b)",
    ])
      this.compute(14, value, "GPR");
    for (const value of ["~a", "-a", "sext(a[7:0])", "zext(a[7:0])"]) this.compute(12, value);
  }

  private memory(): void {
    const modes = this.sampler.pick([["offset"], ["offset"], ["offset", "GPR"], [""], ["", "word"]]);
    for (const mode of modes) {
      const [operands, address] = mode ? [{ a: "GPR", b: mode }, "a + b"] : [{ a: "GPR" }, "a"];
      for (let bits = 8; bits <= this.word; bits *= 2) {
        const lacks = bits === this.word ? 0 : bits === 8 ? 2 : 6;
        for (const widen of bits === this.word ? [""] : ["zext", "sext"])
          this.add(2 * lacks, { d: "out GPR", ...operands }, `d = ${widen}(mem${bits}[${address}])`);
        this.add(lacks, { s: "GPR", ...operands }, `mem${bits}[${address}] = s[${bits - 1}:0]`);
      }
    }
  }

  private branches(): void {
    const { hasFlags } = this;
    const compare = "z = a == b; n = a - b <s 0; c = a <u b; v = ((a ^ b) & (a ^ (a - b))) <s 0";
    if (hasFlags) this.add(0, { a: "GPR", b: "GPR" }, compare);
    if (hasFlags) this.add(10, { a: "GPR", b: "small" }, compare);
    for (const [operator, flags] of Object.entries(FLAG_TESTS)) {
      const lacks = ORDERS.includes(operator) ? 12 : 5;
      if (!hasFlags) this.add(lacks, { a: "GPR", b: "GPR", to: "near" }, `if a ${operator} b { pc = to }`);
      else this.add(lacks, { to: "near" }, `if ${flags} { pc = to }`);
      if (hasFlags) this.add(17, { d: "inout GPR", a: "GPR" }, `d = ${flags} ? a : d`);
    }
    for (const operator of ["==", "!=", "<s"])
      this.add(14, { a: "GPR", to: "near" }, `if a ${operator} 0 { pc = to }`);
    this.add(0, { to: "far" }, "pc = to");
  }

  private calls(): void {
    const bytes = this.word / 8;
    const link = this.pushesLink ? `mem[sp - ${bytes}] = next; sp = sp - ${bytes}` : "lr = next";
    this.add(0, { a: "GPR" }, "pc = a");
    this.add(0, { a: "GPR" }, `${link}; pc = a`);
    this.add(6, { to: "far" }, `${link}; pc = to`);
    if (this.pushesLink) this.add(0, {}, `pc = mem[sp]; sp = sp + ${bytes}`);
    this.add(14, { s: "GPR" }, `mem[sp - ${bytes}] = s; sp = sp - ${bytes}`);
    this.add(14, { d: "out GPR" }, `d = mem[sp]; sp = sp + ${bytes}`);
  }
}

export interface RandomCpu {
  readonly spec: string;
  readonly word: number;
}

export function randomCpu(seed: number): RandomCpu {
  const sampler = new Sampler(`cpu ${seed}`);
  const cpu = new CpuWriter(sampler);
  const { word, bits, hasZero } = cpu;
  const last = cpu.registerCount - 1;
  // From the top: the stack pointer, the link, the scratch register and the frame pointer.
  const free = Array.from(
    { length: last - 3 - Number(hasZero) },
    (_, index) => `r${index + Number(hasZero)}`,
  );
  const passing = free.slice(0, Math.min(free.length, sampler.pick([2, 2, 4])));
  const kept = [...free.slice(passing.length + sampler.below(3)), `r${last - 3}`];
  const convention =
    word === 16
      ? `arguments: [{ registers: [${passing}] }], variadic: stack, byValue: stack, indirectAbove: 4096, intBits: 16`
      : `arguments: [{ registers: [${passing}], evenPairs: ${cpu.bigEndian ? "always" : "anonymous"}, straddle: ${!cpu.bigEndian} }], variadic: ${cpu.pushesLink ? "stack" : "contiguous"}`;
  const spec = `version: 1
pointerBits: ${word}
byteOrder: ${cpu.bigEndian ? "big" : "little"}
triples: [${word === 16 ? "msp430" : cpu.bigEndian ? "mips" : "riscv32"}]
standIn: true
registers:
  r0..r${last}: { bits: ${word}, aliases: { sp: r${last}, lr: r${last - 1} }${hasZero ? ", constant: { r0: 0 }" : ""} }
  z, n, c, v: { bits: 1 }
classes:
  GPR: { registers: [r1..r${last}, r0] }
operands:
  small: { bits: ${bits.small}, signed: true }
  mask: { bits: ${bits.mask} }
  amount: { bits: ${bits.amount} }
  offset: { bits: ${bits.offset}, signed: ${!sampler.oneIn(3)} }
  word: { bits: ${word}, signed: true, relocations: [R_WORD] }
  near: { bits: ${bits.near}, signed: true, relative: true }
  far: { bits: ${word}, signed: true, relative: true, relocations: [R_FAR] }
relocations:
  R_DATA: { number: 1, bits: ${word}, value: S }
  R_WORD: { number: 2, value: "sext(S[${word - 1}:0])" }
  R_FAR: { number: 3, value: "sext((S - P)[${word - 1}:0])" }
instructions:
${cpu.instructions.join("\n")}
patterns:
  - { match: s, with: { s: absolute }, emit: li(s) }
abis:
  plain: { stackPointer: sp, framePointer: r${last - 3}, link: ${cpu.pushesLink ? "stack" : "lr"}, scratch: r${last - 2}, preserved: [{ registers: [${kept}] }], stackAlignment: ${word === 16 ? 2 : 8}, results: [{ registers: [${passing.slice(0, 2)}] }], ${convention} }
memory:
  ram: { start: 0, size: ${word === 16 ? "0xff00" : "0x100000"} }
ports: { exit: ${word === 16 ? "0xfffe" : "0x200000"} }
`;
  return { spec, word };
}
