/**
 * Chooses where a function sets up its frame. The blocks that need it, and all that they lead to, are
 * framed. A prologue opens each framed block that is entered only from outside them; a small returning block
 * that both kinds of block lead to is first duplicated, so that an early return need not be framed.
 */
import { retarget } from "../analysis/graph.ts";
import { NO_FILE } from "../allocate/files.ts";
import type { Context } from "../context.ts";
import { Cursor } from "../mir/cursor.ts";
import {
  ENTRY,
  isRegister,
  isSlot,
  NO_INST,
  registerOf,
  type Block,
  type Inst,
  type Register,
} from "../mir/operand.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";

export interface Wrapping {
  /** The blocks that start with a prologue, and those that end with an epilogue. */
  readonly entries: Block[];
  readonly exits: Block[];
}

/** Each prologue costs code, so past this many one at the top is better. */
const MAX_PROLOGUES = 2;
const MAX_DUPLICATED = 6;

export function shrinkWrap(context: Context): Wrapping {
  const { fn } = context;
  const blocks = Array.from({ length: fn.layout.length }, (_, index) => fn.layout.at(index));
  const wrapped = context.optimise && !context.frame.usesFramePointer && !needsFrame(context, ENTRY);
  return (
    (wrapped && wrapNarrowly(context, blocks)) || {
      entries: [ENTRY],
      exits: blocks.filter((block) => leaves(context, block)),
    }
  );
}

function leaves({ fn }: Context, block: Block): boolean {
  const op: Op = fn.opcode(fn.last(block));
  return op === Op.Return || op === Op.TailCall;
}

function needsFrame(context: Context, block: Block): boolean {
  const { fn, subtarget } = context;
  const { files, abi } = subtarget;
  const isFramed = (register: Register): boolean =>
    register === abi.stackPointer ||
    register === abi.link ||
    (files.fileOfRegister[register] !== NO_FILE &&
      (files.preserved[files.fileOfRegister[register]] & files.maskOfRegister[register]) !== 0);
  for (let inst: Inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
    const opcode = fn.opcode(inst);
    if (
      opcode === Op.Call ||
      subtarget.isAssembly(opcode) ||
      (opcode >= FIRST_TARGET_OPCODE && subtarget.info(opcode).implicitWrites.some(isFramed))
    )
      return true;
    for (let i = 0; i < fn.operandCount(inst); i++) {
      const operand = fn.operand(inst, i);
      if (isSlot(operand) || (isRegister(operand) && isFramed(registerOf(operand)))) return true;
    }
  }
  return false;
}

function wrapNarrowly(context: Context, blocks: readonly Block[]): Wrapping | undefined {
  const { fn, flow } = context;
  const graph = flow.graph();
  const predecessorsOf = (block: Block): Block[] =>
    Array.from({ length: graph.predecessorCount(block) }, (_, index) => graph.predecessor(block, index));
  const isSmallExit = (block: Block): boolean => {
    let length = 0;
    for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst))
      length += context.subtarget.isAssembly(fn.opcode(inst)) ? Infinity : 1;
    return length <= MAX_DUPLICATED && leaves(context, block) && !needsFrame(context, block);
  };

  const framed = new Set(blocks.filter((block) => needsFrame(context, block)));
  const shared = new Set<Block>();
  // A set visits what is added to it on the way, so each loop runs until nothing more is reached.
  for (let size = 0; size !== framed.size;) {
    size = framed.size;
    for (const block of framed) {
      for (let edge = graph.firstOut(block); edge < graph.endOut(block); edge++)
        framed.add(graph.target(edge));
    }
    // A block that is entered both with and without a frame pulls the prologue up over its predecessors.
    for (const block of framed) {
      const predecessors = predecessorsOf(block);
      if (predecessors.every((each) => framed.has(each)) || !predecessors.some((each) => framed.has(each)))
        continue;
      if (isSmallExit(block)) shared.add(block);
      else if (
        flow.loops().loopOf(block) !== block ||
        predecessors.filter((each) => !framed.has(each)).length > 1
      ) {
        for (const predecessor of predecessors) framed.add(predecessor);
      } else shared.add(block);
    }
    if (framed.has(ENTRY)) return undefined;
  }

  const opened = [...framed].filter((block) => predecessorsOf(block).some((each) => !framed.has(each)));
  const prologues = opened.filter((block) => !shared.has(block) || !isSmallExit(block));
  if (prologues.length > (context.subtarget.optimiseForSize ? 1 : MAX_PROLOGUES)) return undefined;
  const outside = new Map(
    opened.map((block) => [block, predecessorsOf(block).filter((each) => !framed.has(each))]),
  );
  const entries = opened.flatMap((block) => {
    if (!shared.has(block)) return [block];
    const stand = standIn(context, block, outside.get(block) ?? [], !prologues.includes(block));
    return prologues.includes(block) ? [stand] : [];
  });
  if (shared.size > 0) flow.invalidate();
  return { entries, exits: [...framed].filter((block) => leaves(context, block)) };
}

/** Sends `predecessors` to a new block in place of `block`: a copy of it, or one that leads to it. */
function standIn({ fn }: Context, block: Block, predecessors: readonly Block[], copy: boolean): Block {
  const cursor = new Cursor(fn);
  const made = fn.newBlock();
  fn.layout.push(made);
  cursor.moveToEnd(made);
  if (!copy) cursor.jump(block);
  for (let inst = copy ? fn.first(block) : NO_INST; inst !== NO_INST; inst = fn.next(inst))
    cursor.repeat(inst);
  for (const predecessor of predecessors) retarget(fn, predecessor, block, made);
  return made;
}
