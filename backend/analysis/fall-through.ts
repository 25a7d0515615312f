/** How control passes between blocks once they fall through, which is after `settle-jumps`. */
import { filled, withRoom } from "../columns.ts";
import type { Context } from "../context.ts";
import { Flag } from "../mir/flags.ts";
import { NO_LABEL } from "../mir/function.ts";
import { blockOf, isBlock, NO_BLOCK, NO_INST, type Block } from "../mir/operand.ts";
import { Trait } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";

export class FallThrough {
  /** By block: the one that it falls through to, or `NO_BLOCK`; and how many ways lead into it. */
  following = new Int32Array(0);
  entrances = new Int32Array(0);

  compute({ fn, subtarget }: Context): void {
    const { layout } = fn;
    this.following = filled(this.following, fn.blockCount, NO_BLOCK);
    this.entrances = filled(this.entrances, fn.blockCount, 0);
    this.entrances[layout.at(0)]++;
    for (let b = 0; b < layout.length; b++) {
      const block = layout.at(b);
      let falls = b + 1 < layout.length;
      if (fn.label(block) !== NO_LABEL) this.entrances[block]++;
      for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
        const isGeneric = fn.opcode(inst) < FIRST_TARGET_OPCODE;
        if (!isGeneric && !(subtarget.info(fn.opcode(inst)).traits & Trait.Branches)) continue;
        for (let i = 0; i < fn.operandCount(inst); i++)
          if (isBlock(fn.operand(inst, i))) this.entrances[blockOf(fn.operand(inst, i))]++;
        if (isGeneric || fn.flags(inst) & Flag.Jumping) falls = false;
      }
      if (falls) this.entrances[(this.following[block] = layout.at(b + 1))]++;
    }
  }

  /** Notes that the end of `block` has become `rest`. */
  split(block: Block, rest: Block): void {
    this.following = withRoom(this.following, rest + 1);
    this.entrances = withRoom(this.entrances, rest + 1);
    this.following[rest] = this.following[block];
    this.following[block] = rest;
    this.entrances[rest] = 1;
  }
}
