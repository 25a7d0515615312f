/**
 * Follows the tutorials. A block whose first line is a comment with a path is saved there. In a `console` block
 * each command is run, and must print the lines after it, in which `...` stands for anything.
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith } from "./support/spec.ts";
import { execute, HOME, ISAFORGE, lacks } from "./support/tools.ts";

function patternFor(output: string): RegExp {
  const pieces = output.split(/\.\.\.(?:\n$)?/).map((piece) => piece.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return new RegExp(`^${pieces.join("[^]*")}$`);
}

describe.skipIf(lacks("clang"))("the tutorial", () => {
  test.each(["tutorial-cpu.md", "tutorial-extension.md"])("%s works as it says", async (name) => {
    const cwd = folderWith({});
    let commands = 0;
    const page = readFileSync(join(HOME, "docs", name), "utf8");
    for (const [, language, text] of page.matchAll(/^```(\w+)\n([^]*?)^```$/gm)) {
      if (language !== "console") {
        const path = join(cwd, /^(?:#|\/\/) (\S+)\n/.exec(text)![1]);
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, text);
        continue;
      }
      for (const [, command, output] of text.matchAll(/^\$ (.*)\n((?:[^$].*\n)*)/gm)) {
        const script = `node=$1 main=$2; isaforge() { "$node" "$main" "$@"; }; ${command}`;
        const { status, stdout, stderr } = await execute(["sh", "-c", script, "sh", ...ISAFORGE], { cwd });
        expect({ command, status, stderr }).toEqual({ command, status: 0, stderr: "" });
        expect.soft(stdout, command).toMatch(patternFor(output));
        commands++;
      }
    }
    expect(commands).toBe(page.match(/^\$ /gm)?.length);
  });
});
