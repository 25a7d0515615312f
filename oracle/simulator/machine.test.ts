import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Diagnostics } from "../../backend/diagnostics.ts";
import { ElfFile } from "../../backend/object/elf-reader.ts";
import { simulatedTarget, targetNamed } from "../../cli/targets.ts";
import { Sampler } from "../../generator/semantics/samples.ts";
import { AWKWARD } from "../../tests/support/awkward.ts";
import { executableFrom, featuresOf, machineWith, targetFrom } from "../../tests/support/simulation.ts";
import { folderWith, generateTarget } from "../../tests/support/spec.ts";
import { describeStop, statisticsOf, traceFormatter } from "./report.ts";
import { Recording } from "./system/streams.ts";

const target = simulatedTarget(await targetNamed("riscv64", new Diagnostics()));
const features = featuresOf(target);

const WAYS = {
  reference: { samplePeriod: 997, translation: 0, module: Infinity, handlers: Infinity },
  interpreter: { samplePeriod: 997, translation: 0, module: Infinity, handlers: 1 },
  translator: { samplePeriod: 7, translation: 2, module: 30, handlers: 1 },
};
const EXIT = "li a7, 93\necall";

function load(code, options = {}) {
  const elf = executableFrom(target, features, `.globl _start\n_start:\n${code}\n`);
  return machineWith(target, elf, { features, ...options });
}

const registersOf = (machine) =>
  Array.from({ length: 32 }, (_, number) => machine.readRegister(`x${number}`));

describe.each(Object.entries(WAYS))("the %s", (_, tuning) => {
  test("stops after exactly so many steps, and goes on from there", () => {
    const machine = load("again: addi a0, a0, 1\nsd a0, -8(sp)\naddi a1, a1, 1\nj again", { tuning });
    expect(machine.run(4001)).toEqual({ reason: "limit" });
    expect([machine.readRegister("a0"), machine.readRegister("a1")]).toEqual([1001n, 1000n]);
    machine.run(0);
    machine.run(3 + 4 * 20000);
    expect([machine.readRegister("a0"), machine.readRegister("a1")]).toEqual([21001n, 21001n]);
    expect(machine.pc).toBe(machine.symbols.addressOf("again"));
  });

  test("faults at the first byte past a mapping, with exact registers and the instructions before", () => {
    const machine = load(
      "la a0, buffer\nwalk: addi a1, a1, 1\nslli a2, a1, 1\nsb a1, 0(a0)\naddi a0, a0, 1\nj walk\n.bss\n.balign 4096\nbuffer: .space 8192",
      { tuning },
    );
    const stop = machine.run();
    const end = machine.symbols.addressOf("buffer") + 8192;
    expect(stop).toEqual({
      reason: "fault",
      signal: 11,
      message: `1-byte store to unmapped address 0x${end.toString(16)}`,
    });
    expect([machine.readRegister("a1"), machine.readRegister("a2")]).toEqual([8193n, 16386n]);
    expect(describeStop(machine, stop.message)).toMatch(
      /<walk\+0x8>\n[^]*slli\ta2, a1, (0x)?1\n.*sb\ta1, (0x)?0\(a0\)$/,
    );
  });

  test("sees the high bits of an address", () => {
    const machine = load(
      "mv a0, sp\nli a1, 500\nagain: ld a2, -8(a0)\naddi a1, a1, -1\nseqz a3, a1\nslli a3, a3, 40\nadd a0, a0, a3\nj again",
      { tuning },
    );
    expect(machine.run().message).toMatch(/^8-byte load from unmapped address 0x100[\da-f]{8}$/);
  });

  test("runs code that the program has just written", () => {
    const code = `
      li a0, 0\nli a1, 4096\nli a2, 7\nli a3, 0x22\nli a7, 222\necall
      mv s0, a0\nli t0, 0x8067\nsw t0, 4(s0)\nli a0, 0\nli s1, 1
      rewrite: slli t0, s1, 20\nli t1, 0x50513\nor t0, t0, t1\nsw t0, 0(s0)\nli s2, 300
      again: jalr s0\naddi s2, s2, -1\nbnez s2, again
      addi s1, s1, 1\nli t0, 4\nbne s1, t0, rewrite\nmv s3, a0\n${EXIT}`;
    const machine = load(code, { tuning });
    expect(machine.run().reason).toBe("exit");
    expect(machine.readRegister("s3")).toBe(300n * (1n + 2n + 3n));
  });

  test("recurses far deeper than the host's stack, and jumps out of calls that never return", () => {
    const code = `
      li s1, 3\nround: mv s2, sp\nli a0, 30000\ncall sum\nadd s3, s3, a0\nli a0, 700\ncall dive
      out: mv sp, s2\naddi s1, s1, -1\nbnez s1, round\n${EXIT}
      sum: beqz a0, 1f\naddi sp, sp, -16\nsd ra, 0(sp)\nsd a0, 8(sp)\naddi a0, a0, -1\njal sum
      ld a1, 8(sp)\nld ra, 0(sp)\naddi sp, sp, 16\nadd a0, a0, a1\n1: ret
      dive: addi a0, a0, -1\nbeqz a0, out\njal dive\nunimp`;
    const machine = load(code, { tuning });
    expect(machine.run().reason).toBe("exit");
    expect(machine.readRegister("s3")).toBe(3n * 15000n * 30001n);
  });
});

/** Blocks that compute, call and jump to each other at random, so that loops overlap and have several ways in. */
function tangle(sampler) {
  const count = 4 + sampler.below(24);
  const register = () => sampler.pick(["a0", "a1", "a2", "a3", "t0", "t1"]);
  const label = () => `block${sampler.below(count)}`;
  const work = () =>
    sampler.pick([
      `${sampler.pick(["add", "xor", "mulw", "sub", "sllw", "divu"])} ${register()}, ${register()}, ${register()}`,
      `addiw ${register()}, ${register()}, ${sampler.below(99)}`,
      `${sampler.pick(["sd", "ld", "lw", "sb"])} ${register()}, -${8 * (1 + sampler.below(80))}(sp)`,
      sampler.oneIn(4) ? "jal helper" : `lui ${register()}, ${sampler.below(99)}`,
    ]);
  const blocks = Array.from({ length: count }, (_, index) => [
    `block${index}:`,
    ...Array.from({ length: sampler.below(5) }, work),
    "mul s0, s0, s1\naddi s0, s0, 1\nsrli t2, s0, 60",
    sampler.oneIn(6)
      ? "andi t2, t2, 3\nslli t2, t2, 3\nla t3, table\nadd t3, t3, t2\nld t3, 0(t3)\njr t3"
      : `sltiu t2, t2, ${1 + sampler.below(15)}\nbnez t2, ${label()}`,
  ]);
  const table = Array.from({ length: 4 }, label).join(", ");
  return [
    "li s1, 6364136223846793005",
    ...blocks.flat(),
    "j block0",
    "helper: add a0, a0, a1\nret",
    `.data\ntable: .dword ${table}`,
  ].join("\n");
}

test.each(Array.from({ length: 25 }, (_, seed) => seed))(
  "translated control flow matches the interpreter's, seed %i",
  (seed) => {
    const code = tangle(new Sampler(`${seed}`));
    const [expected, found] = [WAYS.interpreter, { ...WAYS.translator, translation: 20 }].map((tuning) => {
      const machine = load(code, { tuning });
      machine.run(150_000);
      return [machine.pc, ...registersOf(machine)];
    });
    expect(found).toEqual(expected);
  },
);

test.each([
  [".word 0xffffffff", 4, "illegal instruction"],
  ["mret", 4, "the spec gives 'mret' no meaning"],
  ["unimp", 4, "trap"],
  ["ebreak", 5, "breakpoint"],
  ["fsrmi 5\nfadd.d fa0, fa0, fa0", 4, "illegal rounding mode"],
  ["lw a0, 8(zero)", 11, "4-byte load from unmapped address 0x8"],
  ["la a0, _start\nsw a0, 0(a0)", 11, "4-byte store to protected address"],
  ["jr sp", 11, "which holds no code"],
  ["li a0, -2\njr a0", 11, "jump to unmapped address 0xfffffffffffffffe"],
  ["li a0, 0\nli a1, 6\nli a7, 129\necall", 6, "the program aborted"],
])("%j faults", (code, signal, message) => {
  expect(load(code).run()).toEqual({ reason: "fault", signal, message: expect.stringContaining(message) });
});

test("a damaged program is refused, or runs until it stops", () => {
  const sampler = new Sampler("damage");
  const { bytes } = executableFrom(target, features, `_start: lw a0, word\n${EXIT}\n.data\nword: .word 7\n`);
  const outcomes = new Set();
  for (let round = 0; round < 150; round++) {
    const damaged = Uint8Array.from(bytes);
    for (let left = 3; left > 0; left--)
      damaged[16 + sampler.below(260)] = sampler.pick([0xff, 0x80, sampler.below(256)]);
    const run = () => machineWith(target, new ElfFile(damaged, "program"), { features }).run(1000).reason;
    outcomes.add(new Diagnostics().attempt(run) ?? "refused");
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(["exit", "fault", "refused"]));
});

test("a test bench can step, and read and write state", () => {
  const machine = load(`ld a1, 0(a0)\nsh a1, 8(a0)\nfdiv.d fa0, fa1, fa2\nmv zero, a0\n${EXIT}`);
  const start = machine.pc;
  machine.writeMemory(0x7000, Uint8Array.of(1, 2, 3, 0, 0, 0, 0, 0));
  machine.writeRegister("a0", 0x7000n);
  const format = traceFormatter(machine);
  const lines = [0, 1, 2, 3].map(() => format(machine.step().retired));
  const pc = (offset) => `core   0: 0 0x${(start + offset).toString(16).padStart(16, "0")}`;
  expect(lines).toEqual([
    `${pc(0)} (0x00053583) x11 0x0000000000030201 mem 0x0000000000007000`,
    `${pc(4)} (0x00b51423) mem 0x0000000000007008 0x0201`,
    `${pc(8)} (0x1ac5f553) c1_fflags 0x0000000000000010 f10 0x7ff8000000000000`,
    `${pc(12)} (0x00050013)`,
  ]);
  expect([...machine.readMemory(0x7008, 3)]).toEqual([1, 2, 0]);
  machine.writeRegister("x10", 7n);
  machine.step();
  expect(machine.step()).toMatchObject({ stop: { reason: "exit", status: 7 }, retired: { name: "ecall" } });
  expect(() => machine.readRegister("a00")).toThrow("did you mean 'a0'");
});

test("statistics count by opcode and by function", () => {
  const machine = load(`li s0, 5000\nagain: jal leaf\naddi s0, s0, -1\nbnez s0, again\n${EXIT}\nleaf: ret`, {
    statistics: true,
  });
  machine.run();
  const { total, byInstruction, byFunction } = statisticsOf(machine);
  expect(total).toBe(2 + 4 * 5000 + 2);
  expect(Object.fromEntries(byInstruction)).toMatchObject({ jal: 5000, jalr: 5000, bne: 5000, ecall: 1 });
  expect(byFunction).toEqual([
    ["again", 15002],
    ["leaf", 5000],
    ["_start", 2],
  ]);
});

describe("system calls", () => {
  const NUMBERS = Object.fromEntries(
    target.simulation.execution.systemCalls.calls.map(([number, name]) => [name, number]),
  );
  const [BUFFER, HERE, CREATE] = [0x8000, -100, 0o101];

  /** Returns a function that makes one call. A string is passed by its address. */
  function caller(options) {
    const machine = load("ecall", options);
    const start = machine.pc;
    machine.writeMemory(BUFFER, new Uint8Array(8192));
    const call = (name, ...inputs) => {
      inputs.forEach((input, index) => {
        if (typeof input === "string") machine.writeMemory(BUFFER + 4096, Buffer.from(`${input}\0`));
        machine.writeRegister(`a${index}`, BigInt(typeof input === "string" ? BUFFER + 4096 : input));
      });
      machine.writeRegister("a7", BigInt(NUMBERS[name] ?? name));
      machine.pc = start;
      machine.step();
      return Number(BigInt.asIntN(64, machine.readRegister("a0")));
    };
    return { call, machine, text: (size) => Buffer.from(machine.readMemory(BUFFER, size)).toString() };
  }

  test("streams, bad addresses and unknown calls", () => {
    const streams = new Recording(Buffer.from("hello"));
    const { call, machine } = caller({ streams });
    expect([call("read", 0, BUFFER, 99), call("read", 0, BUFFER, 99)]).toEqual([5, 0]);
    machine.writeMemory(
      BUFFER + 16,
      new Uint8Array(BigUint64Array.from([BUFFER + 3, 2, BUFFER, 1], BigInt).buffer),
    );
    expect([call("write", 2, BUFFER, 4), call("writev", 1, BUFFER + 16, 2)]).toEqual([4, 3]);
    expect([streams.text(1), streams.text(2)]).toEqual(["loh", "hell"]);
    expect([
      call("write", 1, 16, 1),
      call("write", 1, BUFFER, -1),
      call("write", 9, BUFFER, 1),
      call(4000),
    ]).toEqual([-14, -14, -9, -38]);
  });

  test("memory is given zeroed, taken back, and refused when there is too little", () => {
    const { call, machine } = caller();
    const mapped = call("mmap", 0, 10000, 3, 0x22);
    machine.writeMemory(mapped + 9999, Uint8Array.of(1));
    expect(call("munmap", mapped, 10000)).toBe(0);
    expect(() => machine.readMemory(mapped, 1)).toThrow("no memory");
    expect([...machine.readMemory(call("mmap", 0, 10000, 3, 0x22) + 9999, 1)]).toEqual([0]);
    expect([
      call("mprotect", mapped, 1, 1),
      call("getrandom", mapped, 1),
      call("mmap", 0, 2 ** 40, 3, 0x22),
    ]).toEqual([0, -14, -12]);
    const start = call("brk", 0);
    expect([call("brk", start + 5000), call("brk", 2 ** 33), call("brk", start)]).toEqual([
      start + 5000,
      start + 5000,
      start,
    ]);
  });

  test("files are out of reach unless their folder is granted", () => {
    const folder = folderWith({ "granted/data.txt": "contents", "granted-not/other.txt": "other" });
    const [granted, other] = [join(folder, "granted"), join(folder, "granted-not/other.txt")];
    symlinkSync(other, join(granted, "link"));
    symlinkSync(`${other}.new`, join(granted, "dangling"));
    expect(caller().call("openat", HERE, join(granted, "data.txt"), 0)).toBe(-13);

    const { call, text } = caller({ folders: [granted] });
    const file = call("openat", HERE, join(granted, "data.txt"), 0);
    expect([
      call("lseek", file, -5, 2),
      call("read", file, BUFFER, 99),
      text(5),
      call("close", file),
    ]).toEqual([3, 5, "tents", 0]);
    expect(call("write", call("openat", HERE, join(granted, "new.txt"), CREATE, 0o644), BUFFER, 3)).toBe(3);
    expect(readFileSync(join(granted, "new.txt"), "utf8")).toBe("ten");
    expect([
      call("unlinkat", HERE, join(granted, "new.txt")),
      call("newfstatat", HERE, join(granted, "new.txt"), BUFFER),
    ]).toEqual([0, -2]);
    for (const path of [
      other,
      `${granted}/../granted-not/other.txt`,
      `${granted}/link`,
      `${granted}/dangling`,
      `${other}.new`,
    ]) {
      expect(call("openat", HERE, path, CREATE, 0o644), path).toBeLessThan(0);
    }
    expect(call("unlinkat", HERE, other)).toBe(-13);
  });
});

test("a program without an operating system uses its ports, also from a hot loop", async () => {
  const awkward = targetFrom((await generateTarget(AWKWARD)).load);
  const code =
    "li r1, 0xff00\nli r2, 0xffff\nagain: ld r0, 0(r1)\ncmp r0, r2\nbeq done\nst r0, 0(r1)\njmp again\ndone: li r0, 42\nst r0, 2(r1)";
  const input = "echo ".repeat(500);
  const streams = new Recording(Buffer.from(input));
  const options = { features: featuresOf(awkward), streams, tuning: WAYS.translator };
  expect(machineWith(awkward, executableFrom(awkward, options.features, `${code}\n`), options).run()).toEqual(
    { reason: "exit", status: 42 },
  );
  expect(streams.text()).toBe(input);
});
