/** Call-frame information, as GDB and LLVM's tools read it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compileText, shipped } from "./support/in-process.ts";
import { platformNamed } from "./support/platforms.ts";
import { folderWith } from "./support/spec.ts";
import { emulate, toIr } from "./support/toolchain.ts";
import { ISAFORGE, lacks, succeed, tool } from "./support/tools.ts";

const SOURCE = join(import.meta.dirname, "features", "frames.c");

/** The rule at each distance into each function, as LLVM works it out. */
async function rowsOf(object: string): Promise<string[]> {
  const dump = await succeed([tool("llvm-dwarfdump"), "--eh-frame", object]);
  return dump.split(" FDE ").flatMap((entry) => {
    const rows = [...entry.matchAll(/^ {2}(0x\w+): (CFA=.*)/gm)];
    return rows.map(([, address, rule]) => `${Number(address) - Number(rows[0][1])}: ${rule}`);
  });
}

describe.each(["riscv64", "x86-64", "mips32", "ppc32"].map(platformNamed))("$name", (platform) => {
  const triple =
    platform
      .clangFlags()
      .find((flag) => flag.startsWith("--target="))
      ?.slice(9) ?? "x86_64-linux-gnu";
  const compiled = async (level: "-O0" | "-O2", assembly = false) =>
    compileText(
      readFileSync(await toIr(SOURCE, platform, level, ["-fasynchronous-unwind-tables"])),
      await shipped(platform.target),
      {
        assembly,
        features: platform.name === "riscv64" ? "-relax,-c" : undefined,
      },
    );

  test.skipIf(lacks("llvm-dwarfdump", ...platform.tools))(
    "the object, our assembler and llvm-mc agree",
    async () => {
      const folder = folderWith({ "direct.o": await compiled("-O2"), "f.s": await compiled("-O2", true) });
      const [direct, source, ours, theirs] = ["direct.o", "f.s", "ours.o", "theirs.o"].map((name) =>
        join(folder, name),
      );
      await succeed([...ISAFORGE, "as", source, "--target", platform.target, "-o", ours]);
      await succeed([tool("llvm-mc"), `-triple=${triple}`, "-filetype=obj", source, "-o", theirs]);
      const expected = await rowsOf(theirs);
      expect(expected.length).toBeGreaterThan(8);
      expect(await rowsOf(direct)).toEqual(expected);
      expect(await rowsOf(ours)).toEqual(expected);
    },
  );

  test.skipIf(lacks(...platform.tools)).each(["-O0", "-O2"] as const)(
    "libgcc unwinds through every frame at %s",
    async (level) => {
      const folder = folderWith({ "f.o": await compiled(level) });
      const program = join(folder, "f");
      await succeed([...(await platform.linkCommand([join(folder, "f.o")], "lld")), "-o", program]);
      expect(await emulate(platform, [program])).toMatchObject({
        status: 0,
        stdout: "leaf large sized early main\n",
      });
    },
  );
});

test.skipIf(lacks("gdb", ...platformNamed("x86-64").tools))(
  "GDB finds main from every instruction",
  async () => {
    const platform = platformNamed("x86-64");
    const ir = readFileSync(await toIr(SOURCE, platform, "-O2", ["-DQUIET"]));
    const script = `break *early
run
while !$_caller_is("main", 0)
  printf "found %d\\n", $_any_caller_is("main", 4)
  stepi
end
`;
    const folder = folderWith({ "f.o": compileText(ir, await shipped("x86-64")), script });
    const program = join(folder, "f");
    await succeed([...(await platform.linkCommand([join(folder, "f.o")], "lld")), "-o", program]);
    const output = await succeed([tool("gdb"), "-q", "-nx", "-batch", "-x", join(folder, "script"), program]);
    expect(output.match(/found 1/g)?.length).toBeGreaterThan(40);
    expect(output).not.toContain("found 0");
  },
);
