/**
 * The part of the C runtime that depends on the spec, as LLVM IR: the entry, and the functions that
 * backend/runtime/source/runtime.h declares. The compiler makes it code, so a spec writes no assembly.
 */
import { ARCH_SET_FS, type SystemCall } from "../../backend/target/simulation.ts";
import { Op } from "../../backend/target/operations.ts";
import { bitsOf, I8, typeName } from "../../backend/target/types.ts";
import { knownRulesOf } from "../compiler/rules.ts";
import type { Model } from "../model/model.ts";

export class SystemCode {
  private readonly word: string;
  /** The assembly of the instruction that makes a system call. */
  private readonly trap: string | undefined;

  constructor(private readonly model: Model) {
    this.word = typeName(model.word);
    const instruction = model.instructions.find(
      ({ syntax, operands, effects }) =>
        syntax !== undefined &&
        operands.every(({ kind }) => kind === "immediate") &&
        effects?.some((effect) => effect.kind === "event" && effect.event === "syscall" && !effect.guard),
    );
    this.trap =
      model.execution.systemCalls?.sequence ??
      instruction?.syntax?.map((part) => (typeof part === "string" ? part : "0")).join("");
  }

  get exits(): boolean {
    return this.exit() !== undefined;
  }

  bare(): string {
    return this.module(
      [...this.stackBelow("@__stack"), "call void @__start_bare()"],
      "call ptr @__heap_end_below_stack(ptr %end)",
    );
  }

  hosted(): string | undefined {
    if (this.model.execution.systemCalls === undefined) return undefined;
    return this.module(
      [
        "%stack = call ptr @llvm.stacksave()",
        ...(this.linkage > 0 ? this.stackBelow("%stack") : []),
        "call void @__start_hosted(ptr %stack)",
      ],
      this.systemCall("brk", "ptr", "ptr %end") ?? "inttoptr i1 0 to ptr",
    );
  }

  /** A constructor that runs first, and makes the linked image of thread-local storage that of the one thread. */
  threads(): string | undefined {
    const { word, model } = this;
    const register = model.execution.systemCalls?.threadPointer;
    if (register === undefined) return undefined;
    const pointer = "ptr @__thread_pointer";
    const byRequest = this.systemCall("arch_prctl", word, `${word} ${ARCH_SET_FS}`, pointer);
    const call =
      byRequest ??
      this.systemCall("set_thread_area", word, pointer) ??
      `call void asm sideeffect "", "{${model.registers[register].name}}"(${pointer})`;
    return [
      "@__thread_pointer = extern_weak global i8",
      "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 0, ptr @start, ptr null }]",
      ...definition("internal void @start()", [
        `%unused = icmp eq ${pointer}, null`,
        "br i1 %unused, label %done, label %set",
        "set:",
        ...(byRequest ? [`store ${pointer}, ${pointer}`] : []),
        call,
        "br label %done",
        "done:",
        "ret void",
      ]),
    ].join("\n");
  }

  /** The bytes above the stack pointer that a callee may overwrite. */
  private get linkage(): number {
    return Math.max(
      0,
      ...this.model.abis.map((abi) => Math.ceil(abi.linkageBytes / abi.stackAlignment) * abi.stackAlignment),
    );
  }

  private stackBelow(top: string): string[] {
    return [
      `%below = getelementptr i8, ptr ${top}, i32 ${-this.linkage}`,
      "call void @llvm.stackrestore(ptr %below)",
    ];
  }

  private module(start: readonly string[], heapEnd: string): string {
    const { word } = this;
    const { console } = this.model.execution.ports;
    const transfers = (["write", "read"] as const).flatMap((name) => {
      const span = ["ptr %bytes", `${word} %count`];
      const call =
        console === undefined
          ? this.systemCall(name, word, `${word} %descriptor`, ...span)
          : `call ${word} @__${name}_port(${this.address(console)}, ${span.join(", ")})`;
      const head = `${word} @__${name}(${word} %descriptor, ${span.join(", ")})`;
      return call === undefined ? [] : definition(head, [`%done = ${call}`, `ret ${word} %done`]);
    });
    return [
      "@__stack = external global i8",
      "declare void @llvm.stackrestore(ptr)",
      "declare ptr @llvm.stacksave()",
      "declare void @__start_bare()",
      "declare void @__start_hosted(ptr)",
      "declare ptr @__heap_end_below_stack(ptr)",
      `declare ${word} @__write_port(ptr, ptr, ${word})`,
      `declare ${word} @__read_port(ptr, ptr, ${word})`,
      ...definition("void @_start() naked", [...start, "unreachable"]),
      ...definition(`void @__exit(${word} %status)`, [
        ...(this.exit() ?? []),
        "br label %ended",
        "ended:",
        "br label %ended",
      ]),
      ...definition("ptr @__heap_end(ptr %end)", [`%now = ${heapEnd}`, "ret ptr %now"]),
      ...definition(`void @__store_port(ptr %port, ${word} %value)`, [
        ...this.storeToPort("%value", "ptr %port"),
        "ret void",
      ]),
      ...transfers,
    ].join("\n");
  }

  private exit(): string[] | undefined {
    const { word } = this;
    const port = this.model.execution.ports.exit;
    if (port !== undefined) return this.storeToPort("%status", this.address(port));
    const call =
      this.systemCall("exit", word, `${word} %status`) ??
      this.systemCall("exit_group", word, `${word} %status`);
    return call === undefined ? undefined : [`%ignored = ${call}`];
  }

  /** Where there are no byte stores, one would read the port first. */
  private storeToPort(value: string, port: string): string[] {
    const storesBytes = knownRulesOf(this.model).some(
      (rule) =>
        rule.shape.op === Op.Store &&
        rule.shape.type === I8 &&
        !rule.guard &&
        rule.shape.inputs[1].kind === "register",
    );
    if (!storesBytes)
      return [`store volatile ${this.word} ${value}, ${port}, align ${bitsOf(this.model.word) / 8}`];
    return [`%byte = trunc ${this.word} ${value} to i8`, `store volatile i8 %byte, ${port}`];
  }

  private address(port: number): string {
    return `ptr inttoptr (${this.word} ${BigInt.asIntN(bitsOf(this.model.word), BigInt(port / this.model.addressUnit))} to ptr)`;
  }

  private systemCall(name: SystemCall, result: string, ...values: readonly string[]): string | undefined {
    const { execution, registers } = this.model;
    const convention = execution.systemCalls;
    const number = convention?.calls.find(([, call]) => call === name)?.[0];
    if (!convention || number === undefined || !this.trap || convention.arguments.length < values.length)
      return undefined;
    const places = [convention.result, convention.number, ...convention.arguments.slice(0, values.length)];
    const spoilt = convention.spoils.flatMap((id) =>
      places.includes(id) ? [] : `,~{${registers[id].name}}`,
    );
    const constraints = `=${places.map((id) => `{${registers[id].name}}`).join()}${spoilt.join("")},~{memory}`;
    const inputs = [`${this.word} ${number}`, ...values].join(", ");
    return `call ${result} asm sideeffect ${quoted(this.trap.replaceAll("$", "$$$$"))}, ${quoted(constraints)}(${inputs})`;
  }
}

function definition(head: string, body: readonly string[]): string[] {
  return [`define ${head} {`, ...body.map((line) => `  ${line}`), "}"];
}

function quoted(text: string): string {
  return `"${text.replace(/["\\\t]/g, (character) => `\\${Buffer.from(character).toString("hex")}`)}"`;
}
