/**
 * The interpreter, in WebAssembly: a loop over the records of decoded instructions, and a handler for each
 * instruction of the spec that reads its operands from a record.
 *
 * The loop and all translated functions take `(pc, until, depth)`. They run until control reaches `until`, the
 * return address of the innermost translated call, and then give `ARRIVED`; they pass control to each other by
 * tail calls. To go back to the host they store `pc` and give `UNWIND`, which every caller passes on. That is
 * always allowed, because all of the guest's state is in memory between functions.
 */
import type { Behaviour } from "./behaviour.ts";
import type { Cpu } from "./cpu.ts";
import { At, Field, HISTORY_LENGTH, RECORD_COUNT, type RecordLayout } from "./layout.ts";
import { integerContainer } from "./translate/integers.ts";
import {
  addressOf,
  isDoubtful,
  isRefused,
  lowerInstruction,
  type Cell,
  type Site,
} from "./translate/lowering.ts";
import { Body, constantOf, type Input, type Value } from "./wasm/body.ts";
import { Control, ValueType, Wasm } from "./wasm/opcodes.ts";

const { I32, I64 } = ValueType;

export const ARRIVED = 0;
export const UNWIND = 1;

/** The table holds a handler that declines, then the loop, then a handler for each instruction, and then the units. */
export const RESUME_SLOT = 1;
export const FIRST_HANDLER_SLOT = 2;

/** The functions that every module can call, by index. */
export enum Callee {
  /** `(pc)`: fills the record of an instruction. */
  Decode,
  /** `(pc)`: executes an instruction by the reference, and gives the next pc. */
  Execute,
  /** `()`: lets the host see where time is spent, and gives `UNWIND` if it wants control. */
  Sample,
  /** `(pc, target)`: tells the host of a computed jump. */
  Jumped,
  /** The loop. It enters translated code wherever it can. */
  Resume,
  /** The loop, but it interprets at least one instruction. */
  Interpret,
}

export function loopBody({ addressShift, sizeShift }: RecordLayout, entersAtOnce: boolean): Body {
  const body = new Body(3);
  const [pc, until] = body.parameters;
  const enters = body.newLocal(I32);
  const unwind = (): void => {
    body.store(4, 0, At.Pc, pc);
    body.return(UNWIND);
  };
  const add = (type: ValueType, address: Input, offset: number, amount: number): Value => {
    const bytes = type === I32 ? 4 : 8;
    const sum = body.op(Wasm.Add, body.load(type, bytes, address, offset), amount);
    body.store(bytes, address, offset, sum);
    return sum;
  };
  const remember = (address: Value): void => {
    const place = body.op(Wasm.And, add(I32, 0, At.HistoryCount, 1), HISTORY_LENGTH - 1);
    body.store(4, body.op(Wasm.Shl, place, 2), At.History, address);
  };

  body.set(enters, entersAtOnce ? -1 : 0);
  const loop = body.open(Control.Loop);
  body.when(body.op(Wasm.LeS, body.load(I32, 4, 0, At.Fuel), 0), () => {
    body.when(body.call(Control.Call, Callee.Sample, []), unwind);
    // Starting afresh picks up the optimised code of this function.
    body.call(Control.TailCall, Callee.Resume, body.parameters);
  });
  body.when(body.op(Wasm.Eq, pc, until), () => body.return(ARRIVED));
  const record = body.op(
    Wasm.Shl,
    body.op(Wasm.And, body.op(Wasm.ShrU, pc, addressShift), RECORD_COUNT - 1),
    sizeShift,
  );
  const field = (which: Field): Value => body.load(I32, 4, record, At.Records + which);
  const entry = body.op(Wasm.And, field(Field.Entry), enters);
  const isAbsent = body.op(Wasm.Ne, field(Field.Tag), body.op(Wasm.Xor, pc, -1));
  body.when(body.op(Wasm.And, body.op(Wasm.Ne, entry, 0), body.op(Wasm.Eqz, isAbsent)), () => {
    remember(constantOf(I32, -1));
    body.call(Control.TailCallIndirect, entry, body.parameters);
  });
  body.when(body.op(Wasm.Eqz, body.load(I64, 8, 0, At.Budget)), unwind);
  body.store(4, 0, At.Pc, pc);
  remember(pc);
  body.when(isAbsent, () => body.call(Control.Call, Callee.Decode, [pc]));
  add(I32, 0, At.Fuel, -1);
  add(I64, 0, At.Budget, -1);
  add(I64, record, At.Records + Field.Count, 1);
  body.set(
    pc,
    body.call(Control.CallIndirect, body.load(I32, 2, record, At.Records + Field.Handler), [pc, record]),
  );
  body.set(enters, -1);
  body.branch(loop);
  body.close();
  return body;
}

/** A handler takes `(pc, record)` and gives the next pc. This one leaves everything to the reference. */
export function decliningHandler(): Body {
  const body = new Body(2);
  body.return(body.call(Control.Call, Callee.Execute, [body.parameters[0]]));
  return body;
}

export function handlerBody(cpu: Cpu, behaviour: Behaviour): Body {
  const body = new Body(2);
  const [pc, record] = body.parameters;
  const field = (offset: number, type = I32): Value =>
    body.load(type, type === I32 ? 4 : 8, record, At.Records + offset);
  const next = (): Value => body.op(Wasm.Add, pc, body.load(I32, 1, record, At.Records + Field.Size));
  const declined = body.open();
  const cellAt = (bits: number, from: () => Input, to: () => Input): Cell => ({
    read: () => Object.assign(body.load(integerContainer(bits), bits > 32 ? 8 : 4, from(), 0), { bits }),
    write: (value) => body.store(bits > 32 ? 8 : 4, to(), 0, value),
  });
  const site: Site = {
    body,
    testsExactness: true,
    register(position) {
      const operand = behaviour.operands[position];
      const at = Field.Operands + 8 * position;
      return cellAt(
        operand.kind === "register" ? operand.bits : 0,
        () => field(at),
        () => field(at + 4),
      );
    },
    cell(whole) {
      const address = (): number => cpu.registers.cells[whole];
      return cellAt(cpu.registers.all[whole].bits, address, address);
    },
    wideRegister: (position) => field(Field.Operands + 8 * position),
    immediate: (position) => field(Field.Operands + 8 * position, I64),
    counter: (which) => (which === "pc" ? pc : next()),
    check(reach) {
      body.when(isDoubtful(body, addressOf(body, reach), reach.writes), () => {
        body.store(1, record, At.Records + Field.Careful, constantOf(I32, 1));
        body.branchIf(isRefused(body, reach), declined);
      });
    },
    declineIf: (condition) => body.branchIf(condition, declined),
  };
  const jump = lowerInstruction(cpu, behaviour, site);
  if (jump !== undefined) {
    body.when(jump.taken, () => {
      body.when(body.op(Wasm.Ne, jump.target, field(Field.LastTarget)), () => {
        body.store(4, record, At.Records + Field.LastTarget, jump.target);
        body.call(Control.Call, Callee.Jumped, [pc, jump.target]);
      });
      body.return(jump.target);
    });
  }
  body.return(next());
  body.close();
  body.return(body.call(Control.Call, Callee.Execute, [pc]));
  return body;
}
