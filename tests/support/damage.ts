/** Seeded damage to the project's own inputs, and what counts as a bad answer to it. */
import { runInNewContext } from "node:vm";
import { UserError } from "../../backend/diagnostics.ts";
import type { Sampler } from "../../generator/semantics/samples.ts";

const TOKEN = /[%@$#!]?-?[\w.]+|\s+|[^]/g;
const NUMBERS = [
  0,
  1,
  3,
  7,
  33,
  65,
  255,
  4097,
  65536,
  2 ** 31,
  2 ** 32,
  2n ** 53n + 1n,
  2n ** 64n,
  10n ** 40n,
];

/** Tokens of one kind can stand for each other, which takes damage past the syntax. */
function kindOf(token: string): string {
  return (
    /^(-?\d|[a-z]\d|[%@$#!])/.exec(token)?.[0].replace(/-?\d/, "0") ?? (/^\w/.test(token) ? "word" : "mark")
  );
}

function damageToken(text: string, sampler: Sampler): string {
  const tokens: string[] = text.match(TOKEN) ?? [""];
  const visible = [...tokens.keys()].filter((index) => /\S/.test(tokens[index]));
  const at = sampler.pick(visible) ?? 0;
  const token = tokens[at];
  const alike = () => sampler.pick(tokens.filter((other) => kindOf(other) === kindOf(token)));
  tokens[at] = sampler.pick([
    alike,
    alike,
    alike,
    () => token.replace(/\d+/, `${sampler.pick(NUMBERS)}`),
    () => token.replace(/\d+/, (digits) => `${Number(digits) + sampler.below(5) - 2}`),
    () => "",
    () => sampler.pick(tokens),
    () => `${token} ${sampler.pick(tokens)}`,
    () => token + String.fromCharCode(sampler.below(256)),
  ])();
  return tokens.join("");
}

function damageLine(text: string, sampler: Sampler): string {
  const lines = text.split("\n");
  const at = sampler.below(lines.length);
  const [line] = sampler.oneIn(4) ? [lines[at]] : lines.splice(at, 1);
  if (!sampler.oneIn(3)) lines.splice(Math.max(0, at + sampler.below(13) - 6), 0, line);
  return lines.join("\n");
}

export function damagedText(original: string, sampler: Sampler): string {
  let text = original;
  for (let left = sampler.pick([1, 1, 1, 2, 3]); left > 0; left--)
    text = (sampler.oneIn(4) ? damageLine : damageToken)(text, sampler);
  return sampler.oneIn(40) ? text.slice(0, sampler.below(text.length)) : text;
}

export function damagedBytes(original: Uint8Array, sampler: Sampler): Buffer {
  const bytes = Buffer.from(original);
  for (let left = 1 + sampler.below(4); left > 0; left--) {
    const at = sampler.below(bytes.length);
    const byte = sampler.pick([
      0,
      1,
      2,
      4,
      8,
      0x2d,
      0x39,
      0x7f,
      0x80,
      0xff,
      bytes[at] + 1,
      sampler.below(256),
    ]);
    bytes.fill(byte, at, Math.min(at + sampler.pick([1, 1, 1, 4]), bytes.length));
  }
  return sampler.oneIn(20) ? bytes.subarray(0, sampler.below(bytes.length)) : bytes;
}

/** Long enough for any machine, so that only a hang reaches it. */
const HANG_MILLISECONDS = 60_000;

/**
 * Whether `use` accepts its input. It throws if `use` crashes or hangs, or refuses without saying where: at a line,
 * or for a file that has none, by its name.
 */
export async function accepts(use: () => unknown, binaryName?: RegExp): Promise<boolean> {
  try {
    await runInNewContext("use()", { use }, { timeout: HANG_MILLISECONDS });
    return true;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (error.diagnostics.some(({ span }) => span) || binaryName?.test(error.message)) return false;
    throw new Error(`no place is given: ${error.message}`, { cause: error });
  }
}
