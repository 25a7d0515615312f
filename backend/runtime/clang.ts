/** Runs clang's front end for a triple. */
import { execFile } from "node:child_process";
import { realpathSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fail } from "../diagnostics.ts";
import type { FrontEnd } from "../target/platform.ts";
import { keyOf, recall, remember, sharedCache } from "./cache.ts";

/** The newest version that we know comes first. */
const NAMES = ["clang-22", "clang", ...[21, 20, 19, 18, 17, 16, 15].map((version) => `clang-${version}`)];

export interface ClangOutcome {
  /** Undefined if it failed. */
  readonly output: Buffer | undefined;
  readonly messages: string;
}

export class Clang {
  /** Changes with the program and with the flags that every run has. */
  readonly key: string;
  private readonly path: string;
  private readonly flags: readonly string[];

  /** `command` is a path or a name on PATH. `headers` is the folder of the C library's. */
  constructor(
    command: string | undefined,
    private readonly frontEnd: FrontEnd,
    headers: string,
  ) {
    this.path = find(command);
    this.flags = [
      `--target=${frontEnd.triple}`,
      ...frontEnd.flags,
      ...["-fno-pic", "-fno-stack-protector", "-fno-math-errno", "-nostdlibinc", `-isystem${headers}`],
      ...["-mllvm", "-scalable-vectorization=off"],
    ];
    const { size, mtimeMs } = statSync(this.path);
    this.key = keyOf(realpathSync(this.path), size, mtimeMs, frontEnd);
  }

  /** `input` stands for the file `-`. */
  attempt(file: string, flags: readonly string[], input = ""): Promise<ClangOutcome> {
    const source = /^[-@]./.test(file) ? `./${file}` : file;
    return new Promise((resolve) => {
      const child = execFile(
        this.path,
        [...this.flags, ...flags, "-o", "-", source],
        { encoding: "buffer", maxBuffer: Infinity },
        (error, output, messages) =>
          resolve({
            output: error ? undefined : flags.includes("-emit-llvm") ? this.withoutMarkers(output) : output,
            messages: messages.toString().trimEnd() || (error?.message ?? ""),
          }),
      );
      // Clang may fail before it reads anything.
      child.stdin?.on("error", () => {}).end(input, "latin1");
    });
  }

  async run(file: string, flags: readonly string[]): Promise<Buffer> {
    return outputOf(await this.attempt(file, flags), file);
  }

  /** The flags that hide the predefined macros which name the front end's real CPU. */
  async hidingFlags(): Promise<string[]> {
    const path = sharedCache(`macros-${this.key}.h`);
    const macros = recall(path) ?? remember(path, await this.run("-", ["-dM", "-E", "-xc"]));
    const own = new RegExp(this.frontEnd.macros);
    return [...macros.toString().matchAll(/^#define (\w+)/gm)].flatMap(([, name]) =>
      own.test(name) ? `-U${name}` : [],
    );
  }

  private withoutMarkers(ir: Buffer): Buffer {
    const { markers } = this.frontEnd;
    if (markers.length === 0) return ir;
    const stringOrMarker = new RegExp(`("[^"]*")| (?:${markers.join("|")})\\b`, "g");
    return Buffer.from(ir.toString("latin1").replace(stringOrMarker, "$1"), "latin1");
  }
}

export function outputOf({ output, messages }: ClangOutcome, file: string): Buffer {
  return output ?? fail(undefined, `clang could not compile ${file}\n${messages}`);
}

function find(command: string | undefined): string {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const suffix = process.platform === "win32" ? ".exe" : "";
  const candidates = (command === undefined ? NAMES : [command]).flatMap((name) =>
    /[\\/]/.test(name) ? name : folders.map((folder) => join(folder, name + suffix)),
  );
  return (
    candidates.find((path) => statSync(path, { throwIfNoEntry: false })?.isFile()) ??
    fail(undefined, `cannot find ${command ?? "clang"}, whose front end reads C`, {
      fix: "install clang (apt install clang, brew install llvm, or winget install LLVM.LLVM), or name it with --clang or ISAFORGE_CLANG",
    })
  );
}
