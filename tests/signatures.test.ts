/** Calls between our code and another compiler's, in both directions. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withFolder } from "./support/cache.ts";
import { PLATFORMS } from "./support/platforms.ts";
import { signatureFiles } from "./support/signatures.ts";
import { emulate, programFrom, toIr, toObject } from "./support/toolchain.ts";
import { lacks, succeed, tool } from "./support/tools.ts";

for (const [seed, platform] of PLATFORMS.filter(
  ({ name }) => !/-(absolute|shared|base)$/.test(name),
).entries()) {
  const peers = platform.native ? (["clang", "x86-gcc"] as const) : (["clang"] as const);
  // PowerPC's long double is a pair of doubles, which is refused.
  const floats = ["float", "double", ...(platform.target === "ppc32" ? [] : ["long double"])];
  // There, clang's `va_arg` looks for the address of a struct as if it were as aligned as the struct itself.
  const anonymousStructs = platform.target !== "ppc32";

  describe.skipIf(lacks(...platform.tools))(platform.name, () => {
    test.each(peers)("calls to and from %s's code", async (peer) => {
      const files = signatureFiles(seed, 60, floats, anonymousStructs).map((text, side) =>
        programFrom(`side${side}.c`, text),
      );
      const [ours, theirs] = (await Promise.all(files)).map(({ sources }) => sources[0]);
      await withFolder(async (folder) => {
        const [mine, other, program] = ["ours.o", "theirs.o", "program"].map((name) => join(folder, name));
        await toObject(
          await toIr(ours, platform, "-O1", ["-w"]),
          { platform, level: "-O2", backend: "isaforge" },
          mine,
        );
        await succeed([tool(peer), ...platform.clangFlags(), "-O1", "-w", "-c", theirs, "-o", other]);
        await succeed([...(await platform.linkCommand([mine, other], "lld")), "-o", program]);
        expect(await emulate(platform, [program])).toMatchObject({ status: 0, stdout: "0" });
      });
    });
  });
}
