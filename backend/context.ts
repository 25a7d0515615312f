/** What every pass works on. One context serves a whole module, so that passes can reuse their storage. */
import { Flow } from "./analysis/flow.ts";
import { fail, type Advice } from "./diagnostics.ts";
import type { ModuleData } from "./emit/data.ts";
import { ThreadModel, type Module } from "./ir/module.ts";
import { MachineFunction } from "./mir/function.ts";
import { Binding, type SymbolId } from "./object/symbols.ts";
import type { Subtarget } from "./subtarget.ts";
import { Op } from "./target/operations.ts";
import type { Register } from "./mir/operand.ts";

/**
 * One change to how a frame is unwound. Its top, the stack pointer before the call, is `offset` above the `base`
 * register; a register is `saved` at `offset` from the top; or it is `restored`.
 */
export interface FrameChange {
  readonly kind: "base" | "saved" | "restored";
  readonly register: Register;
  readonly offset: number;
}

export const PROBE_BYTES = 4096;

/** What the passes learn about the current function's stack frame. */
export class Frame {
  makesCalls = false;
  /** Whether any instruction needs a mode. */
  usesModes = false;
  /** Whether the stack pointer moves within the body. */
  dynamic = false;
  usesFramePointer = false;
  /** Bytes at the bottom of the frame, for arguments passed on the stack. */
  outgoingBytes = 0;
  /** Bytes at the top of the frame, where a variadic function stores its argument registers. */
  variadicBytes = 0;
  /** Whether the function saves nothing and takes no stack, as one that runs before there is any must. */
  naked = false;
  /** Whether new stack is touched from the top, every `PROBE_BYTES`, so that it cannot jump a guard page. */
  probed = false;
  /** The distance from the stack pointer at entry down to where the body has it. */
  size = 0;
  /** The same, down to the frame pointer. */
  framePointerDepth = 0;
  /** Whether it is to have call-frame information; and for that, what each marked instruction changes. */
  described = false;
  changes: (readonly FrameChange[])[] = [];
}

export class Context {
  readonly fn = new MachineFunction();
  readonly flow = new Flow(this.fn);
  frame = new Frame();
  optimise = true;
  /** Whether a switch may become a table of addresses. */
  jumpTables = true;
  /** Whether passes should check their own work, at some cost in time. */
  verify = false;
  readonly positionIndependent: boolean;
  private readonly prefersRelative: boolean;

  constructor(
    readonly module: Module,
    readonly data: ModuleData,
    public subtarget: Subtarget,
  ) {
    this.positionIndependent = module.flags.has("PIC Level");
    // The medium and large code models let an image lie anywhere.
    this.prefersRelative = this.positionIndependent || Number(module.flags.get("Code Model")) >= 3;
  }

  /** The operation that forms the address of a symbol that is not thread-local. */
  addressing(symbol: SymbolId): Op {
    const { subtarget, module } = this;
    const global = module.global(symbol);
    const { binding } = module.symbols.info(symbol);
    const mayBeNull = global?.defined === false && binding === Binding.Weak;
    const elsewhere = this.positionIndependent && !(global?.local ?? binding === Binding.Temporary);
    const throughTable = this.prefersRelative && (elsewhere || mayBeNull);
    if (throughTable && subtarget.hasRule(Op.GotAddress, subtarget.word)) return Op.GotAddress;
    const first = this.prefersRelative && !mayBeNull ? Op.RelativeAddress : Op.AbsoluteAddress;
    if (subtarget.hasRule(first, subtarget.word)) return first;
    return first === Op.AbsoluteAddress ? Op.RelativeAddress : Op.AbsoluteAddress;
  }

  /** The operation that starts on the address of a thread-local symbol, if the target has one that suits. */
  threadAddressing(symbol: SymbolId): Op | undefined {
    const global = this.module.global(symbol);
    const executable = !this.positionIndependent || this.module.flags.has("PIE Level");
    const implied = !executable
      ? ThreadModel.Dynamic
      : global?.local
        ? ThreadModel.LocalExec
        : ThreadModel.InitialExec;
    // A more general way always serves.
    const ways = [Op.LocalExecAddress, Op.InitialExecAddress, Op.DynamicTlsAddress];
    const model = Math.max(implied, global?.threadModel ?? ThreadModel.Dynamic);
    const suited = ways.slice(ThreadModel.LocalExec - model);
    // A target that can reach no table links every variable into the executable.
    return this.subtarget.firstWithRule(...suited, ...(executable ? [Op.LocalExecAddress] : []));
  }

  /** A function that the runtime or the C library defines. */
  routine(name: string): SymbolId {
    return this.module.symbols.intern(name, Binding.Global);
  }

  /** Refuses the IR instruction under way. */
  unsupported(message: string, advice: Advice = {}): never {
    const start = this.fn.currentOrigin;
    fail({ file: this.module.file, start, end: start + 1 }, message, advice);
  }
}
