/** Checks a spec's examples: that each text assembles to its bytes, and takes the state before to the state after. */
import { assemble } from "../backend/assembler/assemble.ts";
import { Diagnostics, fail, UserError } from "../backend/diagnostics.ts";
import { ElfFile } from "../backend/object/elf-reader.ts";
import { holdsRelocations } from "../backend/object/elf.ts";
import { changedFeatures, resolveFeatures } from "../backend/target/features.ts";
import type { MachineCode } from "../backend/target/machine-code.ts";
import type { Example, Place, Setting } from "../generator/model/examples.ts";
import { Cpu, type SimulatedTarget } from "./simulator/cpu.ts";
import { decodeAt } from "./simulator/decode.ts";
import { Access } from "./simulator/layout.ts";
import { Changes, execute } from "./simulator/reference.ts";
import { hex, Stopped } from "./simulator/stop.ts";

/** Where an example's instruction is, unless it gives `pc`. */
const USUAL_PC = 0x80;
/** An expansion may loop. */
const MAX_STEPS = 10_000;

/** Each failure is an error in `diagnostics`. Returns how many examples hold. */
export function checkExamples(
  examples: readonly Example[],
  target: SimulatedTarget,
  diagnostics: Diagnostics,
): number {
  const cpu = new Cpu(target, new Uint8Array(target.machineCode.features.names.length));
  cpu.memory.map(0, 2 ** Math.min(cpu.wordBits, 31), Access.All);
  return examples.filter((example) => diagnostics.attempt(() => checkExample(example, cpu))).length;
}

function checkExample(example: Example, cpu: Cpu): true {
  const { machineCode } = cpu.target;
  cpu.features.set(featuresFor(example, machineCode));
  const bytes = bytesOf(example, machineCode, cpu.features);
  if (example.bytes !== undefined && Buffer.compare(bytes, example.bytes.value) !== 0) {
    fail(
      example.bytes.span,
      `'${example.text.text}' assembles to ${Buffer.from(bytes).toString("hex").replace(/..\B/g, "$& ")}`,
    );
  }
  if (example.after !== undefined) checkEffects(example, example.after, bytes, cpu);
  return true;
}

/** The spec's defaults, with what the example's document and its mnemonic need. */
function featuresFor({ text, condition }: Example, { features: table, forms }: MachineCode): Uint8Array {
  const [mnemonic] = text.text.trim().toLowerCase().split(/\s/);
  const form = forms.find(({ syntax }) => String(syntax?.[0]).split(" ")[0].toLowerCase() === mnemonic);
  const changes = (sign: string, key: "requires" | "unless"): string[] =>
    [...(form?.test[key] ?? []), ...condition[key].map(({ id }) => id)].map((id) => sign + table.names[id]);
  return changedFeatures(
    table,
    resolveFeatures(table, {}, {}),
    [...changes("-", "unless"), ...changes("+", "requires")].join(),
  );
}

function bytesOf({ text }: Example, code: MachineCode, features: Uint8Array): Uint8Array {
  let object: ElfFile;
  try {
    object = new ElfFile(
      assemble(code, "example", Buffer.from(`${text.text}\n`), { features }, new Diagnostics()),
      "example",
    );
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const [{ message, fix }] = error.diagnostics;
    fail(text.span, message, { fix });
  }
  if (object.sections.some(holdsRelocations)) {
    fail(text.span, "an example is not linked, so it cannot use a symbol", {
      fix: "write a branch's target as in .+8",
    });
  }
  const bytes = object.sections.find(({ name }) => name === ".text")?.data;
  return bytes?.length ? bytes : fail(text.span, "this assembles to nothing");
}

function checkEffects(
  { text, before }: Example,
  after: readonly Setting[],
  bytes: Uint8Array,
  cpu: Cpu,
): void {
  const { registers, memory } = cpu;
  const start = Number(before.find(({ place }) => place.kind === "pc")?.value ?? USUAL_PC);
  if (!memory.allows(start, bytes.length, Access.Execute))
    fail(text.span, `there is no memory at ${hex(start)}`);
  const changes = new Changes();
  const read = (place: Place): bigint =>
    place.kind === "pc"
      ? BigInt(cpu.pc)
      : place.kind === "register"
        ? registers.read(place.register.id)
        : memory.load(BigInt(place.address), place.bytes);
  const write = ({ place, value }: Setting): void => {
    if (place.kind === "register") registers.write(place.register.id, value);
    else if (place.kind === "memory") memory.store(BigInt(place.address), place.bytes, value);
  };
  /** Puts the machine in the state before, with `more` on top. */
  const reset = (more: readonly Setting[]): void => {
    for (const { address, bytes: size } of changes.stores) memory.store(address, size, 0n);
    registers.all.forEach((_, id) => registers.write(id, 0n));
    memory.at(start, bytes.length).set(bytes);
    [...before, ...more].forEach(write);
  };
  const snapshot = (): Map<string, bigint> =>
    new Map([
      ...registers.all.flatMap(({ whole }, id) =>
        whole === id && id < cpu.target.simulation.registers.length
          ? [[cpu.target.machineCode.registers[id][0], registers.read(id)] as const]
          : [],
      ),
      ...changes.stores.map(
        ({ address, bytes: size }) =>
          [`mem${8 * size}[${hex(address)}]`, memory.load(address, size)] as const,
      ),
    ]);

  try {
    reset([]);
    run(cpu, start, start + bytes.length, changes);
    for (const { place, value, name } of after) {
      if (read(place) !== value)
        fail(name.span, `after '${text.text}', ${name.text} is ${hex(read(place))}, not ${hex(value)}`);
    }
    const found = snapshot().set(
      "pc",
      BigInt(after.some(({ place }) => place.kind === "pc") ? start + bytes.length : cpu.pc),
    );
    reset(after);
    for (const [name, value] of snapshot().set("pc", BigInt(start + bytes.length))) {
      if (found.get(name) === value) continue;
      fail(text.span, `this also sets ${name} to ${hex(found.get(name) ?? 0n)}`, {
        fix: "if it should, say so under 'after'",
      });
    }
  } catch (error) {
    if (error instanceof Stopped) fail(text.span, `this stops the machine: ${error.message}`);
    throw error;
  } finally {
    reset(after);
    for (const setting of [...before, ...after]) write({ ...setting, value: 0n });
    memory.at(start, bytes.length).fill(0);
  }
}

/** Runs until control leaves the example's own instructions. */
function run(cpu: Cpu, start: number, end: number, changes: Changes): void {
  cpu.pc = start;
  for (let left = MAX_STEPS; left > 0; left--) {
    const own = new Changes();
    const address = cpu.pc;
    cpu.pc = execute(decodeAt(cpu, address), own);
    changes.stores.push(...own.stores);
    if (cpu.pc < start || cpu.pc >= end || cpu.pc === address) return;
  }
}
