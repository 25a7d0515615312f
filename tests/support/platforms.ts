/** The machines that compiled programs are tried on: how clang is told of each, and what links and runs it. */
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cached, versionOf } from "./cache.ts";
import { execute, HOME, ISAFORGE, succeed, tool, type Tool } from "./tools.ts";
import { Archive } from "../../backend/linker/archive.ts";
import { SectionFlag } from "../../backend/object/streamer.ts";

export type Linker = "lld" | "gnu";

export interface Platform {
  readonly name: string;
  /** Its isaforge target. */
  readonly target: string;
  readonly emulator: Tool;
  /** Whether programs are linked with our runtime and run in our simulator instead. */
  readonly simulated?: boolean;
  readonly emulatorFlags?: readonly string[];
  /** Whether this machine runs its programs itself. */
  readonly native?: boolean;
  /** If LLVM lacks this CPU, the platform whose IR it takes, and on which llc's build says what a program does. */
  readonly standIn?: Platform;
  /** Every tool that building and running need. */
  readonly tools: readonly Tool[];
  clangFlags(): string[];
  /** The command that links `objects` with the C library, less its `-o`. */
  linkCommand(objects: readonly string[], linker: Linker): Promise<string[]>;
}

const COMMON_TOOLS: readonly Tool[] = ["clang", "llc", "llvm-mc", "lld", "riscv-ld"];

const linkerCommands = new Map<string, Promise<string[]>>();

/** What clang would run to link with these arguments. Asking once saves starting clang for each program. */
async function linkAsClang(before: string[], objects: readonly string[], after: string[]): Promise<string[]> {
  const question = [tool("clang"), "-###", ...before, "/dev/null", ...after];
  const ask = async (): Promise<string[]> => {
    const line = (await execute(question)).stderr.trim().split("\n").at(-1) ?? "";
    const words = [...line.matchAll(/"(.*?)"/g)].map(([, word]) => word);
    return words.toSpliced(words.indexOf("-o"), 2);
  };
  const command = linkerCommands.get(question.join()) ?? ask();
  linkerCommands.set(question.join(), command);
  return (await command).flatMap((word) => (word === "/dev/null" ? objects : word));
}

/** A static Linux program with glibc. */
function glibc(name: string, ...flags: string[]): Platform {
  const triple = "--target=riscv64-linux-gnu";
  return {
    name,
    target: "riscv64",
    emulator: "qemu-riscv64",
    tools: [...COMMON_TOOLS, "qemu-riscv64", "riscv64-glibc", "riscv64-libgcc"],
    clangFlags: () => [triple, "-march=rv64gc", "-mabi=lp64d", ...flags],
    linkCommand: (objects, linker) => {
      const path = tool(linker === "lld" ? "lld" : "riscv-ld");
      return linkAsClang([triple, "-static", `--ld-path=${path}`], objects, ["-lm"]);
    },
  };
}

/** A program with picolibc, whose start file makes Linux's system calls. */
function picolibc(name: string, march: string, mabi: string, ...flags: string[]): Platform {
  const bits = march.startsWith("rv32") ? 32 : 64;
  const emulator = `qemu-riscv${bits}` as const;
  const machine = [`-march=${march}`, `-mabi=${mabi}`];
  const baseFlags = (): string[] => [
    `--target=riscv${bits}-unknown-elf`,
    ...machine,
    `-isystem${tool("picolibc")}/include`,
  ];
  let libraries: Promise<string[]> | undefined;

  async function findLibraries(): Promise<string[]> {
    const ask = async (question: string): Promise<string> =>
      (await succeed([tool("riscv-gcc"), ...machine, question])).trim();
    const source = join(import.meta.dirname, "picolibc-start.c");
    const compile = [tool("clang"), ...baseFlags(), "-O2", "-ffreestanding", "-c", source];
    const key = [versionOf(tool("clang")), ...compile, readFileSync(source)];
    const start = await cached("start.o", key, (path) => succeed([...compile, "-o", path]));
    const libc = join(tool("picolibc"), "lib", await ask("-print-multi-directory"), "libc.a");
    return [start, "--start-group", libc, await ask("-print-libgcc-file-name"), "--end-group"];
  }

  return {
    name,
    target: `riscv${bits}`,
    emulator,
    tools: [...COMMON_TOOLS, emulator, "picolibc", "riscv-gcc"],
    clangFlags: () => [...baseFlags(), ...flags],
    linkCommand: async (objects, linker) => [
      ...[tool(linker === "lld" ? "lld" : "riscv-ld"), "-m", `elf${bits}lriscv`, "-static"],
      ...objects,
      ...(await (libraries ??= findLibraries())),
    ],
  };
}

/** A dynamically linked program on an x86-64 Linux machine. GNU ld is run as plain `cc` does; lld gives fixed addresses. */
function host(name: string, ...flags: string[]): Platform {
  return {
    name,
    target: "x86-64",
    emulator: "qemu-x86_64",
    native: true,
    tools: ["clang", "llc", "llvm-mc", "lld", "qemu-x86_64", "x86-gcc"],
    clangFlags: () => flags,
    linkCommand: async (objects, linker) =>
      linker === "lld"
        ? linkAsClang([`--ld-path=${tool("lld")}`, "-no-pie"], objects, ["-lm"])
        : [tool("x86-gcc"), ...(flags.includes("-fno-pic") ? ["-no-pie"] : []), ...objects, "-lm"],
  };
}

/** The same with the V extension, on a machine whose registers have so many bits. */
export function withVectors(platform: Platform, registerBits = 128): Platform {
  const cpu = platform.target.replace("riscv", "rv");
  return {
    ...platform,
    name: `${platform.target}-vector`,
    emulatorFlags: ["-cpu", `${cpu},v=true,vext_spec=v1.0,vlen=${registerBits}`],
    clangFlags: () => [...platform.clangFlags(), `-march=${cpu}gcv`, "-mllvm", "-scalable-vectorization=off"],
  };
}

/** A static big-endian Linux program with glibc, which lld links whatever is asked for. */
function bigEndian(name: string, cpu: "mips" | "powerpc", emulator: Tool, ...flags: string[]): Platform {
  const triple = `--target=${cpu}-linux-gnu`;
  return {
    name,
    target: name,
    emulator,
    tools: ["clang", "llc", "llvm-mc", "lld", emulator, `${cpu}-glibc`, `${cpu}-libgcc`],
    clangFlags: () => [triple, "-fno-pic", ...flags],
    // Some of the C library's objects ask for an executable stack.
    linkCommand: async (objects) =>
      linkAsClang([triple, "-static", `--ld-path=${tool("lld")}`, "-Wl,-z,execstack"], objects, [
        cpu === "powerpc" ? await plainPowerPcLibm() : "-lm",
      ]),
  };
}

/**
 * glibc uses later forms of `mffs`, relying on older CPUs to ignore the bits that set them apart. QEMU 7 traps on
 * them instead, so this copy of the library has those bits cleared.
 */
function plainPowerPcLibm(): Promise<string> {
  const original = join(dirname(tool("powerpc-glibc")), "libm.a");
  return cached("libm.a", [versionOf(original)], async (path) => {
    const bytes = readFileSync(original);
    const archive = new Archive(bytes, original);
    const members = new Set<number>();
    archive.index((_, offset) => members.add(offset));
    for (const { flags, data } of [...members].flatMap((offset) => archive.open(offset).sections)) {
      const words = new DataView(data.buffer, data.byteOffset, data.length);
      for (let at = 0; flags & SectionFlag.Execute && at < data.length; at += 4) {
        const plain = (words.getUint32(at) & 0xffe0_07ff) >>> 0;
        if ((plain & ~0x03e0_0000) >>> 0 === 0xfc00_048e) words.setUint32(at, plain);
      }
    }
    writeFileSync(path, bytes);
  });
}

/** A CPU of 16 bits. */
function simulated(name: string, standIn?: Platform): Platform {
  const headers = join(HOME, "backend/runtime/include");
  return {
    name,
    target: name,
    standIn,
    emulator: "mspdebug",
    simulated: true,
    tools: ["clang", "llc"],
    clangFlags: () => ["--target=msp430", "-fno-math-errno", "-nostdlibinc", `-isystem${headers}`],
    linkCommand: async (objects) => [...ISAFORGE, "cc", "--target", name, ...objects],
  };
}

/** The first two are the ones that every suite uses. */
export const PLATFORMS: readonly Platform[] = [
  picolibc("riscv32", "rv32im", "ilp32"),
  glibc("riscv64"),
  picolibc("riscv32-base", "rv32i", "ilp32"),
  picolibc("riscv32-single", "rv32imafc", "ilp32f"),
  picolibc("riscv32-double", "rv32imafdc", "ilp32d", "-fPIC"),
  picolibc("riscv64-soft", "rv64imac", "lp64", "-mcmodel=medany"),
  glibc("riscv64-absolute", "-fno-pic"),
  glibc("riscv64-shared", "-fPIC"),
  withVectors(glibc("riscv64")),
  host("x86-64"),
  host("x86-64-absolute", "-fno-pic"),
  bigEndian("mips32", "mips", "qemu-mips", "-mno-abicalls", "-DSTB_SPRINTF_NOUNALIGNED"),
  bigEndian("ppc32", "powerpc", "qemu-ppc"),
];

export const MAIN_PLATFORMS = PLATFORMS.slice(0, 2);

/** With those that only the outside suites and the benchmark use. */
export const ALL_PLATFORMS: readonly Platform[] = [
  ...PLATFORMS,
  picolibc("riscv32-compressed", "rv32imac", "ilp32"),
  simulated("msp430"),
  simulated("lc3", simulated("msp430")),
];

export function platformNamed(name: string): Platform {
  const found = ALL_PLATFORMS.find((platform) => platform.name === name);
  if (found === undefined)
    throw new Error(`no platform ${name}; there are ${ALL_PLATFORMS.map((each) => each.name).join(", ")}`);
  return found;
}
