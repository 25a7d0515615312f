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
  stb: () => ({ name: "stb", sources: [inPrograms("stb-images.c")], flags: [`-I${tool("stb")}`] }),
  small: () => ({ name: "small", sources: [inPrograms("small.c")] }),
};
