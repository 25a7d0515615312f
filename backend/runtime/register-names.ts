/**
 * Lets C name a CPU's own registers in clobbers and register variables, although a stand-in's front end checks
 * those names. Each is swapped for one of the stand-in's in the preprocessed text, and back in the IR.
 */
import { fail } from "../diagnostics.ts";
import type { RegisterInfo } from "../target/compiler.ts";

const TOKEN = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|^#.*|\w+|[(){};:]/gm;
const ASSEMBLY = /( asm [^"\n]*"[^"]*", ")([^"]*)/g;
const CLOBBERS = 3;

/** Whether IR has inline assembly that names a register. */
export function namesRegisters(ir: string): boolean {
  return [...ir.matchAll(ASSEMBLY)].some(([, , constraints]) => /\{(?!memory\}|cc\})/.test(constraints));
}

export class RegisterNames {
  /** Those in use. Each goes by the spare name of the same position. */
  private readonly used: RegisterInfo[] = [];

  constructor(
    private readonly registers: readonly RegisterInfo[],
    private readonly spare: readonly string[],
  ) {}

  disguise(source: string, path: string): string {
    let [line, file] = [0, path];
    let declaresRegister = false;
    /** Within `asm(...)`: how deep in parentheses, and after how many colons. */
    let [depth, colons] = [-1, 0];
    let marked = 0;
    return source.replace(TOKEN, (token: string, at: number) => {
      const marker = token[0] === "#" ? /^# (\d+) "(.*)"/.exec(token) : null;
      if (marker) [line, file, marked] = [Number(marker[1]), marker[2], at];
      if (/^(asm|__asm|__asm__)$/.test(token)) [depth, colons] = [0, 0];
      else if (depth < 0)
        declaresRegister = token === "register" || (declaresRegister && !"{};".includes(token));
      else if (token === "(") depth++;
      else if (token === ")") depth = depth === 1 ? -1 : depth - 1;
      else if (token === ":" && depth === 1) colons++;
      else if (token[0] === '"' && depth === 1 && colons === (declaresRegister ? 0 : CLOBBERS)) {
        const place = (): string => `${file}:${line + source.slice(marked, at).split("\n").length - 2}`;
        return `"${this.spareFor(token.slice(1, -1), place)}"`;
      }
      return token;
    });
  }

  restore(ir: string): string {
    const original = (braced: string, name: string): string => {
      const register = this.used[this.spare.indexOf(name)];
      // The front end adds clobbers of its own.
      return register ? `{${register.names[0]}}` : name === "memory" ? braced : "{cc}";
    };
    return ir.replace(
      ASSEMBLY,
      (_, head: string, constraints: string) => head + constraints.replace(/\{(.*?)\}/g, original),
    );
  }

  private spareFor(name: string, place: () => string): string {
    if (name === "memory" || name === "cc") return name;
    const register =
      this.registers.find(({ names }) => names.includes(name)) ??
      fail(undefined, `${place()}: the spec has no register '${name}'`);
    if (!this.used.includes(register)) this.used.push(register);
    return (
      this.spare[this.used.indexOf(register)] ??
      fail(
        undefined,
        `${place()}: inline assembly may name at most ${this.spare.length} registers in one file`,
      )
    );
  }
}
