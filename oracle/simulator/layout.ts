/** Where things lie in the one WebAssembly memory that holds a simulated machine. */

/** Memory is protected in granules of `1 << GRANULE_SHIFT` bytes. */
export const GRANULE_SHIFT = 8;
export const HISTORY_LENGTH = 128;
export const RECORD_COUNT = 1 << 18;

export enum At {
  /** The instruction being interpreted, or where to go on once the host has been returned to. */
  Pc = 0,
  /** How many instructions the interpreter runs before it next tells the host where it is. */
  Fuel = 4,
  HistoryCount = 8,
  /** How many more instructions may run, in 64 bits. */
  Budget = 16,
  /** Takes writes to constant registers. */
  Sink = 24,
  /** A ring of the addresses last interpreted, with -1 where translated code ran. */
  History = 64,
  Registers = 1024,
  /** Decoded instructions, found by the low bits of their addresses. */
  Records = 8 << 20,
  /** A byte for each granule: 1 if it and both its neighbours are plain memory that allows the access. */
  Readable = 48 << 20,
  Writable = 64 << 20,
  /** A byte for each granule: its `Access`. */
  Access = 80 << 20,
  /** The guest's address zero. */
  Guest = 96 << 20,
}

/** The guest has memory only below this address. */
export const GUEST_LIMIT = 2 ** 32 - At.Guest - 0x10000;

export enum Access {
  None = 0,
  Read = 1,
  Write = 2,
  Execute = 4,
  All = Read | Write | Execute,
  /** Instructions have been decoded from it, so a write must be looked at. */
  Code = 8,
  Port = 16,
  /** Allowed, and with no further effect. */
  PlainRead = 32,
  PlainWrite = 64,
  Mapped = 128,
}

/** The fields of a decoded instruction's record. */
export enum Field {
  /** The complement of its address. */
  Tag = 0,
  /** The table slot of translated code that can start here, or zero. */
  Entry = 4,
  /** How often it was interpreted, in 64 bits. */
  Count = 8,
  /** Where it last jumped to. */
  LastTarget = 16,
  /** The table slot of the function that executes it, in 16 bits. */
  Handler = 20,
  /** A byte, set once it has touched memory that `At.Readable` or `At.Writable` does not vouch for. */
  Careful = 22,
  /** A byte. */
  Size = 23,
  /** Eight bytes each: an immediate, or where to read a register and where to write it. */
  Operands = 24,
}

/** How an address finds its record: by its bits from `addressShift` up, times a size of `1 << sizeShift`. */
export interface RecordLayout {
  readonly addressShift: number;
  readonly sizeShift: number;
}

export function recordAt(address: number, { addressShift, sizeShift }: RecordLayout): number {
  return At.Records + (((address >>> addressShift) & (RECORD_COUNT - 1)) << sizeShift);
}

/** How far from a checked address an access of up to eight bytes is sure to be safe as well. */
export const SLACK = (1 << GRANULE_SHIFT) - 8;
/** Nothing below is vouched for, so that a base register may be used with an offset up to this without wrapping. */
export const LOW_MEMORY = 4096;
