/** The programs that tests and benchmarks compile. */
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Program } from "./toolchain.ts";
import { HOME, tool } from "./tools.ts";

const inPrograms = (name: string): string => join(HOME, "tests/programs", name);

/** Small programs that exit with 0 when compiled correctly. */
export function smallCases(): Program[] {
  const folder = join(HOME, "tests/cases");
  const files = readdirSync(folder).filter((file) => file.endsWith(".c"));
  return files.map((file) => ({ name: basename(file, ".c"), sources: [join(folder, file)] }));
}

/** Programs that print what they compute. The first source of each is its largest. */
export const PROGRAMS: Readonly<Record<string, () => Program>> = {
  duktape: () => ({
    name: "duktape",
    sources: [join(tool("duktape"), "duktape.c"), inPrograms("duktape-driver.c")],
    flags: [`-I${tool("duktape")}`],
    input: readFileSync(inPrograms("duktape-script.txt"), "utf8"),
  }),
  stb: withStb("stb", "stb-images.c"),
  resize: withStb("resize", "stb-resize.c"),
  texture: withStb("texture", "stb-texture.c"),
  text: withStb("text", "stb-text.c"),
  ...Object.fromEntries(
    ["hashing", "sorting", "floats", "pointers", "puzzles", "small"].map((name) => [
      name,
      () => ({ name, sources: [inPrograms(`${name}.c`)] }),
    ]),
  ),
};

function withStb(name: string, source: string): () => Program {
  return () => ({ name, sources: [inPrograms(source)], flags: [`-I${tool("stb")}`] });
}
