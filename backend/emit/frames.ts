/**
 * Sends call-frame information along with the code. The steps of prologues and epilogues carry marks, wherever
 * later passes have moved or copied them; what holds at the start of each block follows by data flow.
 */
import { IntList, withRoom } from "../columns.ts";
import type { Context, FrameChange } from "../context.ts";
import { Flag, framingOf } from "../mir/flags.ts";
import { blockOf, isBlock, NO_BLOCK, NO_INST, type Block, type Inst, type Register } from "../mir/operand.ts";
import type { Streamer } from "../object/streamer.ts";
import { Trait } from "../target/compiler.ts";
import type { FrameConventions } from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";

interface State {
  readonly base: Register;
  readonly offset: number;
  readonly saved: readonly FrameChange[];
}

export class FrameEmitter {
  /** By block, at its start. */
  private states: (State | undefined)[] = [];
  /** The blocks that have a state, and by block the one that is laid out after it. */
  private readonly reached = new IntList<Block>();
  private followers = new Int32Array(0);
  private told!: State;
  private state!: State;

  constructor(
    private readonly context: Context,
    private readonly streamer: Streamer,
    private readonly conventions: FrameConventions | undefined,
  ) {}

  start(): void {
    const { frame, subtarget } = this.context;
    this.streamer.frame("startproc");
    this.state = this.told = {
      base: subtarget.abi.stackPointer,
      offset: this.conventions?.pushed ?? 0,
      saved: [],
    };
    this.states = Array<State | undefined>(this.context.fn.blockCount).fill(undefined);
    if (frame.changes.length > 0) this.propagate();
  }

  enter(block: Block): void {
    this.state = this.states[block] ?? this.state;
    if (this.state !== this.told) this.tell();
  }

  /** To be called once a marked instruction has been sent; or, for one in a delay slot, where control never stops, before. */
  pass(inst: Inst): void {
    const { fn } = this.context;
    this.state = this.after(this.state, inst);
    // Within a run of saves or of restores, each value is both in its register and in its place.
    const following = fn.next(inst) === NO_INST ? undefined : this.changesOf(fn.next(inst));
    const kind = this.changesOf(inst)?.[0].kind;
    const canWait =
      kind !== "base" && following !== undefined && (kind === "restored" || following[0].kind === kind);
    if (!canWait || fn.flags(inst) & Flag.InSlot) this.tell();
  }

  private changesOf(inst: Inst): readonly FrameChange[] | undefined {
    const flags = this.context.fn.flags(inst);
    return flags & Flag.Framing ? this.context.frame.changes[framingOf(flags)] : undefined;
  }

  private after(state: State, inst: Inst): State {
    for (const change of this.changesOf(inst) ?? []) {
      const { kind, register, offset } = change;
      if (kind === "base") state = { base: register, offset, saved: state.saved };
      else {
        const saved =
          kind === "saved"
            ? [...state.saved, change]
            : state.saved.filter((each) => each.register !== register);
        state = { base: state.base, offset: state.offset, saved };
      }
    }
    return state;
  }

  private propagate(): void {
    const { layout, blockCount } = this.context.fn;
    this.followers = withRoom(this.followers, blockCount);
    for (let i = 0; i < layout.length; i++)
      this.followers[layout.at(i)] = i + 1 < layout.length ? layout.at(i + 1) : NO_BLOCK;
    this.reached.clear();
    this.reach(layout.at(0), this.state);
    for (let i = 0; i < this.reached.length; i++) this.flowThrough(this.reached.at(i));
  }

  private flowThrough(block: Block): void {
    const { fn, subtarget } = this.context;
    let state = this.states[block] as State;
    let goesOn = this.followers[block] !== NO_BLOCK;
    for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
      const flags = fn.flags(inst);
      if (flags & Flag.Framing) state = this.after(state, inst);
      const isGeneric = fn.opcode(inst) < FIRST_TARGET_OPCODE;
      if (!isGeneric && !(subtarget.info(fn.opcode(inst)).traits & Trait.Branches)) continue;
      const slot = fn.next(inst);
      const leaving = slot !== NO_INST && fn.flags(slot) & Flag.InSlot ? this.after(state, slot) : state;
      for (let i = 0; i < fn.operandCount(inst); i++)
        if (isBlock(fn.operand(inst, i))) this.reach(blockOf(fn.operand(inst, i)), leaving);
      goesOn &&= !isGeneric && !(flags & Flag.Jumping);
    }
    if (goesOn) this.reach(this.followers[block] as Block, state);
  }

  private reach(block: Block, state: State): void {
    if (this.states[block] !== undefined) return;
    this.states[block] = state;
    this.reached.push(block);
  }

  private tell(): void {
    const { streamer, state, told } = this;
    const numbers = this.conventions?.numbers ?? [];
    this.told = state;
    if (state.base !== told.base) streamer.frame("def_cfa", numbers[state.base], state.offset);
    else if (state.offset !== told.offset) streamer.frame("def_cfa_offset", state.offset);
    if (state.saved === told.saved) return;
    for (const { register, offset } of state.saved)
      if (numbers[register] >= 0 && !told.saved.some((each) => each.register === register))
        streamer.frame("offset", numbers[register], offset);
    for (const { register } of told.saved)
      if (numbers[register] >= 0 && !state.saved.some((each) => each.register === register))
        streamer.frame("restore", numbers[register]);
  }
}
