/** `npm run mutations`: makes single slips in the RISC-V spec, and shows which check catches each. */
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Command } from "commander";
import { SPECS } from "../../generator/home.ts";
import { specFiles } from "../../generator/manifest.ts";
import { Sampler } from "../../generator/semantics/samples.ts";
import type { Verdicts } from "../../oracle/prover/verify.ts";
import { installTools } from "../../scripts/tools.js";
import { withFolder } from "../support/cache.ts";
import { detect, failsMachineCodeTests, generated, isEquivalent, type Generated } from "./detect.ts";
import { chooseMutations, type Mutation } from "./mutate.ts";

const options = new Command("npm run mutations --")
  .option("--count <n>", "how many mutations", Number, 200)
  .option("--seed <text>", "chooses them", "1")
  .option("--only <numbers>", "only these, as in 3,17", (text) => text.split(",").map(Number))
  .parse()
  .opts();

const [EQUIVALENT, MISSED] = ["harmless", "MISSED"];
const files = new Map(
  specFiles(join(SPECS, "riscv")).map((path) => [basename(path), readFileSync(path, "utf8")]),
);
const verdicts: Verdicts = new Map();

function withSpec<T>(mutation: Mutation | undefined, work: (folder: string) => Promise<T>): Promise<T> {
  return withFolder((folder) => {
    for (const [name, text] of files) {
      writeFileSync(
        join(folder, name),
        name === mutation?.file ? text.split("\n").with(mutation.line, mutation.text).join("\n") : text,
      );
    }
    return work(folder);
  });
}

installTools("test");
const originals: Generated[] = [];
await withSpec(undefined, async (folder) => {
  for (const name of ["riscv64", "riscv32"]) {
    originals.push(await generated(`${folder}:${name}`));
    // A check that failed anyway would seem to catch everything.
    const check = await detect(`${folder}:${name}`, undefined, verdicts);
    if (typeof check === "string") throw new Error(`${check} fails for ${name} without any mutation`);
  }
  if (await failsMachineCodeTests(folder))
    throw new Error("the machine-code tests fail without any mutation");
});

async function judge(folder: string): Promise<string> {
  let equivalent = true;
  for (const original of originals) {
    const outcome = await detect(`${folder}:${original.model.name}`, original, verdicts);
    if (typeof outcome === "string") return outcome;
    equivalent &&= await isEquivalent(outcome, original);
  }
  return equivalent ? EQUIVALENT : (await failsMachineCodeTests(folder)) ? "machine-code tests" : MISSED;
}

const mutable = new Map([...files].filter(([name]) => name !== "examples.yaml"));
const counts = new Map<string, number>();
for (const [index, mutation] of chooseMutations(
  mutable,
  options.count,
  new Sampler(options.seed),
).entries()) {
  if (options.only?.includes(index + 1) === false) continue;
  const outcome = await withSpec(mutation, judge);
  counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  const shown = outcome === EQUIVALENT || outcome === MISSED ? `\n    ${mutation.text.trim()}` : "";
  console.log(`${index + 1}. ${mutation.file}:${mutation.line + 1}, ${mutation.kind}: ${outcome}${shown}`);
}
console.log([...counts].map(([outcome, count]) => `${outcome}: ${count}`).join("; "));
process.exitCode = counts.has(MISSED) ? 1 : 0;
