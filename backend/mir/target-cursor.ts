/** A cursor that a target's generated builders can add instructions at. */
import type { Context } from "../context.ts";
import type { Emitter } from "../target/compiler.ts";
import type { Opcode } from "../target/operations.ts";
import { NO_TYPE } from "../target/types.ts";
import { Cursor } from "./cursor.ts";
import { NO_INST, type Inst, type Operand } from "./operand.ts";

export class TargetCursor extends Cursor implements Emitter {
  private building = NO_INST;
  private position = 0;

  constructor(protected readonly context: Context) {
    super(context.fn);
  }

  start(opcode: Opcode, operandCount: number): Emitter {
    this.building = this.add(opcode, NO_TYPE, this.context.subtarget.info(opcode).resultCount, operandCount);
    this.position = 0;
    return this;
  }

  operand(operand: Operand): Emitter {
    const { fn, building } = this;
    if (this.position < fn.resultCount(building)) fn.setResult(building, this.position++, operand);
    else fn.setOperand(building, this.position++, operand);
    return this;
  }

  end(): Inst {
    return this.building;
  }
}
