import { expect, test } from "vitest";
import { shipped } from "../../tests/support/in-process.ts";
import { Context } from "../context.ts";
import { readModule } from "../ir/reader.ts";
import { isRegister, NO_INST, registerOperand } from "../mir/operand.ts";
import { Registry } from "../pipeline.ts";
import { Subtarget } from "../subtarget.ts";
import { resolveFeatures } from "../target/features.ts";
import { Op } from "../target/operations.ts";
import { AllocationChecker } from "./checker.ts";

// Three values rotate around a loop, and all live across a call.
const IR = `declare i32 @g(i32)
define i32 @f(i32 %x, i32 %y, i32 %z) {
entry:
  br label %loop
loop:
  %a = phi i32 [ %x, %entry ], [ %b, %loop ]
  %b = phi i32 [ %y, %entry ], [ %c, %loop ]
  %c = phi i32 [ %z, %entry ], [ %a, %loop ]
  %more = call i32 @g(i32 %a)
  %again = icmp ne i32 %more, 0
  br i1 %again, label %loop, label %done
done:
  %sum = sub i32 %b, %c
  ret i32 %sum
}`;

const { compiler, machineCode } = await shipped("riscv32");

/** Allocates the function, and lists its instructions. */
function allocated() {
  const module = readModule(
    { path: "test.ll", text: Buffer.from(IR) },
    { bigEndian: false, pointerBits: 32 },
  );
  const context = new Context(
    module,
    undefined,
    new Subtarget(compiler, resolveFeatures(machineCode.features, {}, {}), compiler.abis[0]),
  );
  const { fn } = context;
  module.functions[0].read(fn);
  const steps = new Registry().pipeline();
  const position = steps.findIndex(({ pass }) => pass.name === "allocate");
  for (const { pass, options } of steps.slice(0, position)) pass.create(context, options)();
  const checker = new AllocationChecker(context);
  const originalCount = fn.instCount;
  steps[position].pass.create(context, {})();
  const insts = [];
  for (let i = 0; i < fn.layout.length; i++) {
    for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST; inst = fn.next(inst)) insts.push(inst);
  }
  return {
    fn,
    checker,
    insts,
    moves: insts.filter((inst) => inst >= originalCount && fn.opcode(inst) === Op.Copy),
  };
}

test("accepts the allocator's work", () => {
  expect(() => allocated().checker.check()).not.toThrow();
});

test("notices any one move left out", () => {
  expect(allocated().moves.length).toBeGreaterThanOrEqual(3);
  for (const index of allocated().moves.keys()) {
    const { fn, checker, moves } = allocated();
    fn.remove(moves[index]);
    expect(() => checker.check()).toThrow(/does not hold its value/);
  }
});

test("notices a value kept in a register that a call overwrites", () => {
  const { fn, checker, insts } = allocated();
  const named = (name) => registerOperand(compiler.registers.findIndex(({ names }) => names[0] === name));
  for (const inst of insts) {
    for (let i = 0; i < fn.operandCount(inst); i++) {
      if (isRegister(fn.operand(inst, i)) && fn.operand(inst, i) === named("s1"))
        fn.setOperand(inst, i, named("t3"));
    }
  }
  expect(() => checker.check()).toThrow(/does not hold its value/);
});
