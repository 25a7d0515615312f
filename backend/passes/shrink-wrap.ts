/**
 * Chooses where a function sets up its frame. The blocks that need it, and all that they lead to, are
 * framed. A prologue opens each framed block that is entered only from outside them; a small returning block
 * that both kinds of block lead to is first duplicated, so that an early return need not be framed.
 */
import { Detours, type Graph } from "../analysis/graph.ts";
import { NO_FILE } from "../allocate/files.ts";
import type { Context } from "../context.ts";
import { Cursor } from "../mir/cursor.ts";
import { ENTRY, isRegister, isSlot, NO_INST, registerOf, type Block, type Register } from "../mir/operand.ts";
import type { Subtarget } from "../subtarget.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";

export interface Wrapping {
  /** The blocks that start with a prologue, and those that end with an epilogue. */
  readonly entries: Block[];
  readonly exits: Block[];
}

/** Each prologue costs code, so past this many one at the top is better. */
const MAX_PROLOGUES = 2;
const MAX_DUPLICATED = 6;

enum Mark {
  Outside,
  Framed,
  /** Framed, though also entered from outside: those ways in get a block of their own. */
  Shared,
}

export function shrinkWrap(context: Context): Wrapping {
  const { layout } = context.fn;
  const wraps = context.optimise && !context.frame.usesFramePointer && !needsFrame(context, ENTRY);
  const narrow = wraps ? new Wrapper(context).run() : undefined;
  if (narrow !== undefined) return narrow;
  const exits: Block[] = [];
  for (let i = 0; i < layout.length; i++) if (leaves(context, layout.at(i))) exits.push(layout.at(i));
  return { entries: [ENTRY], exits };
}

class Wrapper {
  private readonly graph: Graph;
  private readonly marks: Uint8Array;
  private readonly framed: Block[] = [];

  constructor(private readonly context: Context) {
    this.graph = context.flow.graph();
    this.marks = new Uint8Array(context.fn.blockCount);
  }

  run(): Wrapping | undefined {
    const { context, framed, marks } = this;
    const { layout } = context.fn;
    for (let i = 0; i < layout.length; i++) if (needsFrame(context, layout.at(i))) this.add(layout.at(i));
    for (let count = 0; count !== framed.length && marks[ENTRY] === Mark.Outside;) {
      let next = count;
      for (count = framed.length; next < framed.length; next++) this.addSuccessors(framed[next]);
      for (let i = 0; i < framed.length && marks[ENTRY] === Mark.Outside; i++)
        this.settleEntrances(framed[i]);
    }
    return marks[ENTRY] === Mark.Outside ? this.open() : undefined;
  }

  private add(block: Block): void {
    if (this.marks[block] !== Mark.Outside) return;
    this.marks[block] = Mark.Framed;
    this.framed.push(block);
  }

  private addSuccessors(block: Block): void {
    const { graph } = this;
    for (let edge = graph.firstOut(block); edge < graph.endOut(block); edge++) this.add(graph.target(edge));
  }

  private countOutside(block: Block): number {
    let count = 0;
    for (let i = 0; i < this.graph.predecessorCount(block); i++)
      if (this.marks[this.graph.predecessor(block, i)] === Mark.Outside) count++;
    return count;
  }

  /** A block that is entered both with and without a frame pulls the prologue up over its predecessors. */
  private settleEntrances(block: Block): void {
    const { graph, context } = this;
    const outside = this.countOutside(block);
    if (outside === 0 || outside === graph.predecessorCount(block)) return;
    if (isSmallExit(context, block) || (outside === 1 && context.flow.loops().loopOf(block) === block))
      this.marks[block] = Mark.Shared;
    else for (let i = 0; i < graph.predecessorCount(block); i++) this.add(graph.predecessor(block, i));
  }

  private open(): Wrapping | undefined {
    const { context, framed, marks } = this;
    const opened = framed.filter((block) => this.countOutside(block) > 0);
    const prologues = opened.filter((block) => marks[block] !== Mark.Shared || !isSmallExit(context, block));
    if (prologues.length > (context.subtarget.optimiseForSize ? 1 : MAX_PROLOGUES)) return undefined;
    const entries: Block[] = [];
    const detours = new Detours(context.fn);
    for (const block of opened) {
      const needsPrologue = prologues.includes(block);
      const entry = marks[block] === Mark.Shared ? this.standIn(block, !needsPrologue, detours) : block;
      if (needsPrologue) entries.push(entry);
    }
    detours.apply();
    if (marks.includes(Mark.Shared)) context.flow.invalidate();
    return { entries, exits: framed.filter((block) => leaves(context, block)) };
  }

  /** Sends the ways in from outside to a new block in place of `block`: a copy of it, or one that leads to it. */
  private standIn(block: Block, copy: boolean, detours: Detours): Block {
    const { graph } = this;
    const { fn } = this.context;
    const cursor = new Cursor(fn);
    const made = fn.newBlock();
    fn.layout.push(made);
    cursor.moveToEnd(made);
    if (!copy) cursor.jump(block);
    for (let inst = copy ? fn.first(block) : NO_INST; inst !== NO_INST; inst = fn.next(inst))
      cursor.repeat(inst);
    for (let i = 0; i < graph.predecessorCount(block); i++) {
      const from = graph.predecessor(block, i);
      if (this.marks[from] === Mark.Outside) detours.add(from, block, made);
    }
    return made;
  }
}

function leaves({ fn }: Context, block: Block): boolean {
  const op: Op = fn.opcode(fn.last(block));
  return op === Op.Return || op === Op.TailCall;
}

function isSmallExit(context: Context, block: Block): boolean {
  const { fn } = context;
  let length = 0;
  for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) length++;
  return length <= MAX_DUPLICATED && leaves(context, block) && !needsFrame(context, block);
}

function needsFrame({ fn, subtarget }: Context, block: Block): boolean {
  for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
    const opcode = fn.opcode(inst);
    if (opcode === Op.Call || subtarget.isAssembly(opcode)) return true;
    for (let i = 0; i < fn.operandCount(inst); i++) {
      const operand = fn.operand(inst, i);
      if (isSlot(operand) || (isRegister(operand) && isFramed(subtarget, registerOf(operand)))) return true;
    }
    if (opcode < FIRST_TARGET_OPCODE) continue;
    const { implicitWrites } = subtarget.info(opcode);
    for (let i = 0; i < implicitWrites.length; i++) if (isFramed(subtarget, implicitWrites[i])) return true;
  }
  return false;
}

function isFramed({ abi, files }: Subtarget, register: Register): boolean {
  if (register === abi.stackPointer || register === abi.link) return true;
  const file = files.fileOfRegister[register];
  return file !== NO_FILE && (files.preserved[file] & files.maskOfRegister[register]) !== 0;
}
