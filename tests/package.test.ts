/** isaforge as its users get it: from a fresh clone, a git URL or a packed file, outside the checkout. */
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { folderWith } from "./support/spec.ts";
import { HOME, lacks, succeed } from "./support/tools.ts";

const npm = (cwd: string, ...args: string[]) =>
  succeed(["npm", ...args, "--prefer-offline", "--no-audit", "--no-fund"], { cwd });
const EXAMPLE = /```ts\n([^]*?)```/.exec(readFileSync(join(HOME, "docs/library.md"), "utf8"))![1];
const HELLO = "Hello from a 32-bit CPU!\nfibonacci(20) = 6765, and 22 / 7 = 3.1429\n";

/** A repository of the files as they are now, so that nothing has to be committed before it is tested. */
const clone = folderWith({});

beforeAll(async () => {
  const listed = await succeed(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: HOME,
  });
  for (const name of listed.split("\0"))
    if (name !== "" && existsSync(join(HOME, name))) cpSync(join(HOME, name), join(clone, name));
  const git = [
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "-c",
    "commit.gpgsign=false",
  ];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "all"]])
    await succeed([...git, ...args], { cwd: clone });
});

async function installAndUse(source: string): Promise<string> {
  const cwd = folderWith({ "package.json": "{}", "example.mts": EXAMPLE });
  await npm(cwd, "install", source);
  const isaforge = (...args: string[]) =>
    succeed([join(cwd, "node_modules/.bin/isaforge"), ...args], { cwd });
  await isaforge("init", "mycpu");
  await isaforge("cc", "mycpu/hello.c", "--target", "./mycpu", "-o", "hello");
  expect(await isaforge("run", "hello", "--target", "./mycpu")).toBe(HELLO);
  await isaforge("cc", "mycpu/hello.c", "--target", "riscv32", "-o", "hello");
  expect(await isaforge("run", "hello")).toBe(HELLO);
  expect(existsSync(join(cwd, "node_modules/isaforge/dist/types/cli/library.d.ts"))).toBe(true);
  return cwd;
}

/** The clone is built once, for both of the tests that use it. */
let started: Promise<string> | undefined;
const start = () => (started ??= npm(clone, "start"));

describe.concurrent("the package", () => {
  test.skipIf(lacks("clang"))("works from a git URL", async () => {
    await installAndUse(`git+${pathToFileURL(clone)}`);
  });

  test("runs a program from a fresh clone with npm start", async () => {
    expect(await start()).toMatch(/a moment ago!\nfibonacci\(20\) = 6765\n$/);
  });

  test.skipIf(lacks("clang"))("works from npm pack, and as a library with types", async () => {
    await start();
    const folder = folderWith({});
    const packed = await npm(clone, "pack", "--ignore-scripts", "--pack-destination", folder);
    const cwd = await installAndUse(join(folder, packed.trim().split("\n").at(-1)!));
    const tsc = [join(HOME, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--types", "node"];
    await succeed([...tsc, "example.mts"], { cwd });
    expect(await succeed([process.execPath, "example.mjs"], { cwd })).toBe(
      `lui 4\n${HELLO}{ reason: 'exit', status: 0 }\ncannot read missing.c: no such file or directory\n`,
    );
  });
});
