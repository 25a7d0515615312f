/**
 * Keeps allocation linear. Following an interval costs its length, so many long ones at once would cost the square
 * of the function's size. Once the budget is spent, long intervals are no longer followed: each is taken to last
 * to the end of the function, and its value rests in memory between its uses.
 */

/** In positions. */
const LONG = 256;
/** Each block takes at least four positions, so an interval that enters more blocks than this is long. */
export const MANY_BLOCKS = LONG / 4;
/** About as many steps as following an interval through one block takes. */
export const STEPS_PER_BLOCK = 8;
/** Added to each function's size, so that small ones need not count their steps closely. */
const SMALLEST = 20_000;

export class Budget {
  private left = 0;

  constructor(private readonly stepsPerInstruction: number) {}

  reset(instructions: number): void {
    // Larger numbers would make V8 box this one.
    this.left = Math.min(this.stepsPerInstruction * (instructions + SMALLEST), 2 ** 30 - 1) | 0;
  }

  spend(steps: number): void {
    this.left = this.left > steps ? this.left - steps : 0;
  }

  get isSpent(): boolean {
    return this.left === 0;
  }

  /** Whether so many positions may still be followed. */
  allows(positions: number): boolean {
    return this.left > 0 || positions <= LONG;
  }
}
