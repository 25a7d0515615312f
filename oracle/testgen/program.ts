/**
 * Writes cases as one assembly program. Each case sets its inputs from a table, runs its steps, and compares
 * every result with the table. The program exits with the number of the first case that fails, or with zero.
 */
import { fail } from "../../backend/diagnostics.ts";
import { Printer } from "../../backend/object/printer.ts";
import { ByteWriter } from "../../backend/object/bytes.ts";
import { underOperator } from "../../backend/object/printer.ts";
import { MachineInstruction } from "../../backend/object/streamer.ts";
import { fitsOperand, setExact } from "../../backend/target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../../backend/target/operations.ts";
import { evaluate } from "../../generator/language/evaluate.ts";
import { fixedValue } from "../../generator/model/arguments.ts";
import type { Argument, Model, Operand } from "../../generator/model/model.ts";
import { flatSyntax, isFixed } from "../../generator/model/operands.ts";
import type { Sampler } from "../../generator/semantics/samples.ts";
import { SCRATCH_BYTES, type Amount, type Anchor, type Case } from "./cases.ts";
import { fill, type Harness, type Mover, type Template, type Workers } from "./harness.ts";
import type { Probe, Step } from "./probe.ts";
import { Expansions, plainHost } from "../../backend/object/forms.ts";

/** The most padding that a program has for its jumps to cross, and the room left in a jump's reach for other code. */
const [MAX_PADDING, MARGIN] = [1 << 16, 32];

export class ProgramWriter {
  private readonly code: string[] = [];
  private readonly data: string[] = [];
  private readonly word: number;
  private readonly printer: StepPrinter;
  private readonly comment: string;
  /** How much padding is still allowed. */
  private padding: number;
  private number = 0;
  private labelCount = 0;
  private workers: Workers = [0, 0, 0];
  /** How long the current case's table is, and where in it the pointer points, if it does. */
  private tableSize = 0;
  private pointsAt: number | undefined = undefined;

  constructor(
    private readonly model: Model,
    private readonly probe: Probe,
    private readonly harness: Harness,
    private readonly sampler: Sampler,
  ) {
    this.word = harness.wordLoad.bytes;
    this.printer = new StepPrinter(probe.cpu.target.machineCode, new ByteWriter());
    const room = model.memory.find(({ holds }) => holds.includes("code"))?.size ?? 2 ** model.word;
    this.padding = Math.min(MAX_PADDING, room / 8);
    this.comment = probe.cpu.target.machineCode.dialect.comment;
  }

  /** `heading` goes in a comment. */
  write(heading: readonly string[], cases: readonly Case[]): string {
    for (const each of cases) this.writeCase(each);
    this.begin("all passed", new Set());
    this.exit(0);
    const head = [...heading, "Exits with 0, or with the number of the first case that fails."].map(
      (line) => `${this.comment} ${line}`,
    );
    return [
      ...head,
      ...this.probe.cpu.target.machineCode.dialect.preamble.map((line) => `\t${line}`),
      "\t.text",
      "\t.globl _start",
      "_start:",
      ...this.code,
      "",
      "\t.data",
      ...this.data,
      "",
    ].join("\n");
  }

  private begin(title: string, taken: Pick<ReadonlySet<number>, "has">): void {
    const calls = this.probe.cpu.target.simulation.execution.systemCalls;
    const free = this.harness.workers.filter((id) => !taken.has(id));
    const pointer = free.find((id) => id !== calls?.number && id !== calls?.arguments[0]) ?? free[0];
    const [value, other] = free.filter((id) => id !== pointer);
    this.workers = [pointer, value, other];
    this.number++;
    [this.tableSize, this.pointsAt] = [0, undefined];
    this.code.push("", `${this.comment} ${title}`);
    this.data.push(`\t.balign ${SCRATCH_BYTES}`, `${this.label("scratch")}:`);
  }

  private writeCase({ steps, inputs, scratch, outputs, memory, jumps }: Case): void {
    this.begin(`case ${this.number + 1}`, inputs);
    const [failed, passed] = [this.label("failed"), this.label("passed")];
    if (scratch !== undefined) this.entry({ offset: scratch }, SCRATCH_BYTES);
    for (const [id, amount] of inputs) this.set(id, amount);
    if (jumps === undefined) this.writeSteps(steps);
    else this.writeJump(steps, jumps ? [failed, this.label("check")] : [this.label("check"), failed]);
    // A relative operand of an instruction that does not jump needs a target too.
    this.code.push(`${this.label(jumps === undefined ? "target" : "check")}:`);
    const urgency = ([id]: [number, Amount]): number => Number(this.harness.isSpoiltByComparing(id));
    for (const [id, amount] of [...outputs].sort((a, b) => urgency(b) - urgency(a))) this.check(id, amount);
    memory.forEach((amount, index) => this.checkWord(index * this.word, amount));
    this.emit(this.harness.jump, passed);
    this.code.push(`${failed}:`);
    this.pointsAt = undefined;
    this.exit(1 + ((this.number - 1) % 255));
    this.code.push(`${passed}:`);
  }

  private writeSteps(steps: readonly Step[]): void {
    steps.forEach((step, index) =>
      this.code.push(`${this.label(index)}:`, this.text(step, this.label("target"))),
    );
    this.code.push(`${this.label(steps.length)}:`);
  }

  /** The last step jumps forward or back, over a gap of any size that it can reach across. */
  private writeJump(steps: readonly Step[], [ifNot, ifSo]: readonly string[]): void {
    const { sampler, harness, probe } = this;
    const reachOf = ({ form }: Step, backward: boolean): number => {
      const kind = probe.forms[form].operands[probe.forms[form].relative];
      return kind === undefined ? 4 * MARGIN : backward ? -kind.min : kind.max;
    };
    const last = steps[steps.length - 1];
    const backward = sampler.oneIn(2) && reachOf(last, true) > MARGIN + 16 * steps.length;
    const reach =
      Math.min(reachOf(last, backward), reachOf(harness.jump, false) / 2, this.padding / 2) -
      MARGIN -
      (backward ? 16 * steps.length : 0);
    const { codeAlignment } = probe.cpu.target.machineCode;
    const size =
      codeAlignment * sampler.below(Math.max(0, reach >> sampler.pick([0, 0, 4, 8])) / codeAlignment);
    const gap = `\t.space ${size}`;
    this.padding -= size;
    const landing = (): void => {
      this.code.push(`${this.label("target")}:`);
      this.emit(harness.jump, ifSo);
    };
    if (backward) {
      this.emit(harness.jump, this.label(0));
      landing();
      this.code.push(gap);
    }

    this.writeSteps(steps);

    this.emit(harness.jump, ifNot);
    if (backward) return;
    this.code.push(gap);
    landing();
  }

  // The harness

  private set(id: number, amount: Amount): void {
    const load = this.harness.mover(false, id);
    if (load !== undefined) return this.move(load, id, this.entry(amount, load.bytes));
    this.set(this.workers[1], amount);
    this.emit(this.harness.accessor(true, id) as Template);
  }

  private check(id: number, amount: Amount): void {
    const { harness, word } = this;
    const store = harness.mover(true, id);
    if (harness.workers.includes(id)) return this.compare(id, amount);
    if (store === undefined) {
      this.emit(harness.accessor(false, id) as Template);
      return this.compare(this.workers[1], amount);
    }
    // The register goes through memory, and is compared a word at a time.
    const bytes = Math.max(store.bytes, word);
    const at = this.entry({ offset: 0n }, bytes);
    const { bigEndian } = this.probe.cpu.memory;
    this.move(store, id, at + (bigEndian ? bytes - store.bytes : 0));
    for (let done = 0; done < bytes; done += word) {
      const part = {
        offset: BigInt.asUintN(
          8 * word,
          amount.offset >> BigInt(8 * (bigEndian ? bytes - word - done : done)),
        ),
      };
      this.checkWord(at + done, bytes === word ? amount : part);
    }
  }

  private checkWord(at: number, amount: Amount): void {
    this.move(this.harness.wordLoad, this.workers[1], at);
    this.compare(this.workers[1], amount);
  }

  private compare(id: number, amount: Amount): void {
    const { steps, jumpsIfEqual } = this.harness.comparison;
    const [pointer, , other] = this.workers;
    const near = `.Lequal${this.labelCount++}`;
    this.move(this.harness.wordLoad, other, this.entry(amount, this.word));
    for (const step of steps)
      this.code.push(this.text(fill(step, [pointer, id, other]), jumpsIfEqual ? near : this.label("failed")));
    if (!jumpsIfEqual) return;
    this.emit(this.harness.jump, this.label("failed"));
    this.code.push(`${near}:`);
  }

  private exit(status: number): void {
    const { harness, probe } = this;
    const { systemCalls, ports } = probe.cpu.target.simulation.execution;
    const number = systemCalls?.calls.find(([, name]) => name === "exit")?.[0];
    const [pointer, value] = this.workers;
    const [call, store] = [harness.systemCall(), harness.mover(true, value)];
    if (systemCalls !== undefined && number !== undefined && call !== undefined) {
      this.set(systemCalls.arguments[0], { offset: BigInt(status) });
      this.set(systemCalls.number, { offset: BigInt(number) });
      this.emit(call);
    } else if (ports.exit !== undefined && store !== undefined) {
      this.set(value, { offset: BigInt(status) });
      this.set(pointer, { offset: BigInt(ports.exit) });
      this.emit(store);
    } else {
      fail(undefined, "a self-checking program needs a way to exit", {
        fix: "give the spec 'ports: { exit: ADDRESS }', or 'systemCalls'",
      });
    }
  }

  /** Loads or stores a register at an offset in the table. */
  private move(mover: Mover, id: number, at: number): void {
    const kind = mover.offset === undefined ? undefined : this.probe.forms[mover.form].operands[mover.offset];
    const distance = at - (this.pointsAt ?? NaN);
    if (distance !== 0 && !(kind !== undefined && fitsOperand(kind, distance))) this.point(at);
    const { form, values } = fill(mover, [this.workers[0], id]);
    const offset = BigInt(at - (this.pointsAt ?? 0));
    this.code.push(
      this.text({
        form,
        values: values.map((value, position) => (position === mover.offset ? offset : value)),
      }),
    );
  }

  /** Puts an address in the pointer, as the spec's patterns do, or else by an instruction that takes a symbol whole. */
  private point(at: number): void {
    const { model, probe } = this;
    const symbol = `${this.label("scratch")}${at === 0 ? "" : `+${at}`}`;
    const { registers } = probe.cpu.target.machineCode;
    const pointer = registers[this.workers[0]][0];
    this.pointsAt = at;
    const spell = (argument: Argument): string => {
      if (argument.kind === "register") return registers[argument.register.id][0];
      if (argument.kind === "constant")
        return `${BigInt.asIntN(
          argument.value.type,
          evaluate(argument.value, () => 0n),
        )}`;
      return argument.kind !== "symbol"
        ? pointer
        : argument.operator
          ? underOperator(argument.operator, symbol, "")
          : symbol;
    };
    for (const { syntax, operands } of addressSteps(model, spell, pointer, symbol)) {
      this.code.push(
        `\t${syntax.map((part) => (typeof part === "string" ? part : operands[part])).join("")}`,
      );
    }
  }

  // Text

  /** Adds to the table, and returns where. */
  private entry({ anchor, offset }: Amount, bytes: number): number {
    const padding = -this.tableSize & (bytes - 1);
    if (padding > 0) this.data.push(`\t.space ${padding}`);
    const unit = Math.min(bytes, 8);
    const parts = Array.from(
      { length: bytes / unit },
      (_, index) => `0x${BigInt.asUintN(8 * unit, offset >> BigInt(64 * index)).toString(16)}`,
    );
    if (this.probe.cpu.memory.bigEndian) parts.reverse();
    const text =
      anchor === undefined ? parts.join(", ") : `${this.label(anchor)}${offset < 0n ? "" : "+"}${offset}`;
    this.data.push(`\t.${unit === 1 ? "" : unit}byte ${text}`);
    return (this.tableSize += padding + bytes) - bytes;
  }

  private label(name: Anchor | "check" | "failed" | "passed"): string {
    return name === "failed" ? `case${this.number}_failed` : `.Lcase${this.number}_${name}`;
  }

  private emit(template: Template, label?: string): void {
    this.code.push(this.text(fill(template, this.workers), label));
  }

  private text({ form, values }: Step, label = ""): string {
    const code = this.probe.cpu.target.machineCode;
    const lines = [this.printer.text(form, values, label)];
    const padding = plainHost(this.probe.cpu.features, (nop) =>
      lines.push(
        this.printer.text(
          nop.opcode - FIRST_TARGET_OPCODE,
          nop.values.slice(0, code.forms[nop.opcode - FIRST_TARGET_OPCODE].operands.length).map(BigInt),
          "",
        ),
      ),
    );
    if (code.forms[form].delayed) code.dialect.nop?.(new MachineInstruction(), new Expansions(code, padding));
    return lines.map((line) => `\t${line}`).join("\n");
  }
}

class StepPrinter extends Printer {
  private label = "";

  text(form: number, values: readonly bigint[], label: string): string {
    const instruction = new MachineInstruction();
    const { operands } = this.code.forms[form];
    instruction.opcode = FIRST_TARGET_OPCODE + form;
    values.forEach((value, at) =>
      setExact(instruction, at, value < 0n ? value + BigInt(operands[at].wrap) : value),
    );
    [this.label, this.out.length] = [label, 0];
    this.print(instruction, undefined);
    return Buffer.from(this.out.contents()).toString().replace("\t", " ");
  }

  protected printAddress(): void {
    this.out.text(this.label);
  }

  protected printNumber(value: number): void {
    this.out.text(`${value}`);
  }
}

/** Whether a composite's form takes what a pattern passes for one of its parts. */
function takes(part: Operand, argument: Argument): boolean {
  if (part.kind === "register")
    return argument.kind === "register" ? part.class.registers.includes(argument.register) : !isFixed(part);
  return (
    !isFixed(part) ||
    (argument.kind === "constant" && fixedValue(argument.value, part.immediate) === part.immediate.min)
  );
}

function addressSteps(
  model: Model,
  spell: (argument: Argument) => string,
  pointer: string,
  symbol: string,
): { syntax: (string | number)[]; operands: string[] }[] {
  for (const addressing of ["relative", "absolute"]) {
    const pattern = model.patterns.find(({ match, variables }) => {
      const variable = match.kind === "variable" ? variables.get(match.name) : undefined;
      return variable?.kind === "symbol" && variable.addressing === addressing;
    });
    if (pattern !== undefined)
      return pattern.steps.map((step) => ({
        syntax: flatSyntax(step.instruction, (part, at) => takes(part, step.arguments[at])),
        operands: step.arguments.map(spell),
      }));
  }
  const instruction = model.instructions.find(
    ({ operands: [, source, ...others], effects: [effect, ...more] = [] }) => {
      const takesSymbol =
        source?.kind === "immediate" &&
        (source.immediate.relative || source.immediate.operators.includes(""));
      return (
        takesSymbol &&
        others.length + more.length === 0 &&
        effect?.kind === "write" &&
        effect.value.kind === "variable" &&
        effect.value.name === source.name
      );
    },
  );
  if (instruction !== undefined) return [{ syntax: flatSyntax(instruction), operands: [pointer, symbol] }];
  fail(undefined, "a self-checking program needs the address of its data", {
    fix: "add a pattern that matches an 'absolute' or 'relative' symbol",
  });
}
