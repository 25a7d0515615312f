/** Real programs through `as`, `dis` and `link`, beside LLVM's tools and under QEMU. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ElfFile } from "../backend/object/elf-reader.ts";
import { hexOf, instructionsIn, loadedContents } from "./support/assembly.ts";
import { withFolder } from "./support/cache.ts";
import { librariesOf, llcAssembly, llvmMcCommand } from "./support/machine-code.ts";
import { MAIN_PLATFORMS, platformNamed } from "./support/platforms.ts";
import { PROGRAMS } from "./support/programs.ts";
import { buildAndRun, emulate, toIr } from "./support/toolchain.ts";
import { ISAFORGE, lacks, succeed, tool } from "./support/tools.ts";

const open = (path) => new ElfFile(readFileSync(path), path);
const mnemonics = (listing) =>
  instructionsIn(listing)
    .map((line) => line.split("\t")[0])
    .join();
const [riscv32, riscv64] = MAIN_PLATFORMS;

describe.skipIf(lacks(...riscv32.tools, ...riscv64.tools, "llvm-objdump", "duktape", "stb"))(
  "real programs",
  () => {
    test.each(
      [
        ["duktape", riscv64],
        ["duktape", riscv32],
        ["stb", riscv64],
        ["stb", platformNamed("riscv32-single")],
      ].map(([name, platform]) => [name, platform.name, platform]),
    )("llc's assembly for %s on %s assembles, lists, links and runs", (name, _, platform) =>
      withFolder(async (folder) => {
        const program = PROGRAMS[name]();
        const objects = [];
        for (const source of program.sources) {
          const ir = await toIr(source, platform, "-O2", program.flags);
          const [assembly, ours, theirs] = [
            await llcAssembly(ir),
            join(folder, `${objects.length}.o`),
            join(folder, "llvm.o"),
          ];
          await Promise.all([
            succeed([...ISAFORGE, "as", assembly, "-o", ours]),
            succeed(llvmMcCommand(platform, ir, assembly, theirs)),
          ]);
          expect(hexOf(open(ours)).length).toBeGreaterThan(0);
          expect(hexOf(open(ours)) === hexOf(open(theirs))).toBe(true);
          const listings = await Promise.all([
            succeed([...ISAFORGE, "dis", theirs]),
            succeed([tool("llvm-objdump"), "-d", theirs]),
          ]);
          expect(mnemonics(listings[0]) === mnemonics(listings[1])).toBe(true);
          objects.push(ours);
        }
        const executable = join(folder, "program");
        await succeed([...ISAFORGE, "link", ...objects, ...(await librariesOf(platform)), "-o", executable]);
        const expected = await buildAndRun(program, { platform, level: "-O2", backend: "llc" });
        expect(expected.status).toBe(0);
        expect(await emulate(platform, [executable], program)).toEqual(expected);
      }),
    );

    test.each([
      ["GCC", "riscv-gcc"],
      ["clang", "clang"],
    ])("%s's assembly with debugging data and thread-local variables links and runs", (_, compiler) =>
      withFolder(async (folder) => {
        const [source, assembly, object, executable] = ["a.c", "a.s", "a.o", "a"].map((name) =>
          join(folder, name),
        );
        writeFileSync(
          source,
          `int printf(const char *, ...);
        __thread int counter = 40; static __thread long zero; static int ready;
        __attribute__((constructor)) static void prepare(void) { ready = 1; }
        __attribute__((noinline)) long pick(int n) {
          switch (n) { case 0: return 0x123456789abcdef; case 1: return -zero; case 2: return counter++; case 3: return n * ready; case 4: return counter; case 5: return 7; }
          return 0;
        }
        int main(int argc, char **argv) { for (int i = 0; i < 5 * argc; i++) printf("%lx ", pick(i)); zero++; printf("%g\\n", argc * 1.5); }`,
        );
        for (const model of ["-fno-pic", "-fPIC"]) {
          const machine = compiler === "clang" ? riscv64.clangFlags() : ["-march=rv64gc", "-mabi=lp64d"];
          await succeed([tool(compiler), ...machine, "-O2", "-g", model, "-S", source, "-o", assembly]);
          await succeed([...ISAFORGE, "as", assembly, "-o", object]);
          await succeed([...ISAFORGE, "link", object, ...(await librariesOf(riscv64)), "-o", executable]);
          expect(await emulate(riscv64, [executable])).toMatchObject({
            status: 0,
            stdout: "123456789abcdef 0 28 3 29 1.5\n",
          });
        }
      }),
    );

    test.each(MAIN_PLATFORMS)("compile -S and then as give what compile gives on $name", (platform) =>
      withFolder(async (folder) => {
        const { sources, flags } = PROGRAMS.stb();
        const compile = [...ISAFORGE, "compile", await toIr(sources[0], platform, "-O2", flags), "-o"];
        const [direct, assembly, assembled] = ["a.o", "b.s", "b.o"].map((name) => join(folder, name));
        await Promise.all([succeed([...compile, direct]), succeed([...compile, assembly, "-S"])]);
        await succeed([...ISAFORGE, "as", assembly, "-o", assembled]);
        expect(hexOf(open(direct)).length).toBeGreaterThan(10_000);
        expect(loadedContents(open(assembled))).toEqual(loadedContents(open(direct)));
      }),
    );

    test.each(MAIN_PLATFORMS)("li of a 32-bit constant gives llvm-mc's bytes on $name", ({ target }) =>
      withFolder(async (folder) => {
        const values = Array.from({ length: 32 }, (_, bit) =>
          [-0x801, -0x800, -1, 0, 0x7ff, 0x800].flatMap((near) => [
            (2 ** bit + near) | 0,
            (near - 2 ** bit) | 0,
          ]),
        );
        const input = values
          .flat()
          .map((value) => `li a0, ${value}\n`)
          .join("");
        const [ours, theirs] = [join(folder, "ours.o"), join(folder, "llvm.o")];
        await succeed([...ISAFORGE, "as", "-", "--target", target, "--features", "-c", "-o", ours], {
          input,
        });
        await succeed([tool("llvm-mc"), `-triple=${target}`, "-filetype=obj", "-o", theirs], { input });
        expect(hexOf(open(ours))).toBe(hexOf(open(theirs)));
      }),
    );

    test.each(MAIN_PLATFORMS)("li loads any constant on $name", (platform) =>
      withFolder(async (folder) => {
        const bits = platform === riscv32 ? 32 : 64;
        const edges = Array.from({ length: bits }, (_, bit) =>
          [-0x801n, -0x800n, -1n, 0n, 0x7ffn, 0x800n].flatMap((near) =>
            [1n, -1n].map((sign) => sign * (1n << BigInt(bit)) + near),
          ),
        );
        const values = [
          ...edges.flat(),
          ...fc.sample(fc.bigInt(0n, (1n << BigInt(bits)) - 1n), { seed: 1, numRuns: 300 }),
        ].map((value) => BigInt.asUintN(bits, value));
        const checks = values.map(
          (value) =>
            `li a1, ${value}; ${bits === 32 ? "lw" : "ld"} a2, 1f; bne a1, a2, done\n.data; 1: .${bits / 8}byte ${value}; .text`,
        );
        const [object, executable] = [join(folder, "li.o"), join(folder, "li")];
        const input = `.globl _start; _start: li a0, 1\n${checks.join("\n")}\nli a0, 42; done: li a7, 93; ecall`;
        await succeed(
          [...ISAFORGE, "as", "-", "--target", platform.target, "--features", "+c", "-o", object],
          { input },
        );
        await succeed([...ISAFORGE, "link", object, "-o", executable]);
        expect((await emulate(platform, [executable])).status).toBe(42);
      }),
    );
  },
);
