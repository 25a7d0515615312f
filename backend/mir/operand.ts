/** An operand is one small integer: a three-bit kind below a payload. */

export type Operand = number & { readonly brand: "Operand" };
export type Inst = number & { readonly brand: "Inst" };
export type Block = number & { readonly brand: "Block" };
/** A virtual register. */
export type Value = number & { readonly brand: "Value" };
/** A physical register, by its position in the spec. */
export type Register = number & { readonly brand: "Register" };
/** An object in the stack frame. */
export type Slot = number & { readonly brand: "Slot" };

export const NO_OPERAND = -1 as Operand;
export const NO_INST = -1 as Inst;
export const NO_BLOCK = -1 as Block;
export const ENTRY = 0 as Block;
export const NO_REGISTER = -1 as Register;

export enum Kind {
  Value,
  Register,
  /** A constant held in the payload. */
  Small,
  /** Any other constant; the payload indexes the function's `Literals`, as for the next two kinds. */
  Large,
  /** The address of a symbol plus an offset, perhaps under a relocation operator. */
  Symbol,
  /** The address of a stack slot plus an offset. */
  Slot,
  Block,
  None,
}

export const MAX_SMALL = (1 << 26) - 1;
export const MIN_SMALL = -(1 << 26);

export function makeOperand(kind: Kind, payload: number): Operand {
  return ((payload << 3) | kind) as Operand;
}

export function kindOf(operand: Operand): Kind {
  return operand & 7;
}

export function payloadOf(operand: Operand): number {
  return operand >> 3;
}

export function isValue(operand: Operand): boolean {
  return (operand & 7) === Kind.Value;
}

export function isRegister(operand: Operand): boolean {
  return (operand & 7) === Kind.Register;
}

export function isSmall(operand: Operand): boolean {
  return (operand & 7) === Kind.Small;
}

export function isConstant(operand: Operand): boolean {
  return (operand & 6) === Kind.Small;
}

export function isSymbol(operand: Operand): boolean {
  return (operand & 7) === Kind.Symbol;
}

export function isSlot(operand: Operand): boolean {
  return (operand & 7) === Kind.Slot;
}

export function isBlock(operand: Operand): boolean {
  return (operand & 7) === Kind.Block;
}

export function valueOperand(value: Value): Operand {
  return (value << 3) as Operand;
}

export function registerOperand(register: Register): Operand {
  return ((register << 3) | Kind.Register) as Operand;
}

export function blockOperand(block: Block): Operand {
  return ((block << 3) | Kind.Block) as Operand;
}

/** A constant between `MIN_SMALL` and `MAX_SMALL`. */
export function small(value: number): Operand {
  return ((value << 3) | Kind.Small) as Operand;
}

export function valueOf(operand: Operand): Value {
  return (operand >> 3) as Value;
}

export function registerOf(operand: Operand): Register {
  return (operand >> 3) as Register;
}

export function blockOf(operand: Operand): Block {
  return (operand >> 3) as Block;
}

export const ZERO = small(0);
export const ONE = small(1);
export const ALL_ONES = small(-1);
