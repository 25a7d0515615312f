/** The guest's memory: what is mapped, and checked access to it. Translated code reads the same tables. */
import { fail } from "../../backend/diagnostics.ts";
import { Access, At, GRANULE_SHIFT, GUEST_LIMIT, LOW_MEMORY } from "./layout.ts";
import { fault, hex, Signal } from "./stop.ts";

const WASM_PAGE = 0x10000;
/** Growing is slow, and pages cost nothing until they are touched. */
const INITIAL_SIZE = 320 << 20;
const GRANULE = 1 << GRANULE_SHIFT;

export interface Port {
  read?(): bigint;
  write(value: bigint): void;
}

export class Memory {
  readonly wasm = new WebAssembly.Memory({ initial: (At.Guest + INITIAL_SIZE) / WASM_PAGE });
  /** All of `wasm`. Both are replaced when it grows. */
  bytes = new Uint8Array(this.wasm.buffer);
  view = new DataView(this.wasm.buffer);
  /** Told before bytes change in a granule that is marked `Access.Code`. */
  onCodeChange: (address: number, size: number) => void = () => {};
  private readonly ports = new Map<number, Port>();

  constructor(readonly bigEndian: boolean) {}

  /** Allows `access` besides what is allowed already. */
  map(address: number, size: number, access: Access): void {
    if (address < 0 || address + size > GUEST_LIMIT) {
      fail(
        undefined,
        `memory at ${hex(BigInt.asUintN(64, BigInt(address)))} cannot be simulated: it must end below ${hex(GUEST_LIMIT)}`,
      );
    }
    const missing = At.Guest + address + size - this.bytes.length;
    if (missing > 0) {
      const room = (2 ** 32 - this.bytes.length) / WASM_PAGE;
      this.wasm.grow(Math.min(room, Math.ceil(missing / WASM_PAGE) + 1024));
      this.bytes = new Uint8Array(this.wasm.buffer);
      this.view = new DataView(this.wasm.buffer);
    }
    this.change(address, size, 0, access | Access.Mapped);
  }

  unmap(address: number, size: number): void {
    this.willChange(address, size);
    this.change(address, size, Access.All | Access.Mapped | Access.Code, Access.None);
  }

  /** Allows exactly `access` to memory that is mapped. */
  protect(address: number, size: number, access: Access): void {
    this.willChange(address, size);
    this.change(address, size, Access.All, access);
  }

  markCode(address: number, size: number): void {
    if (!this.allows(address, size, Access.Code)) this.change(address, size, 0, Access.Code);
  }

  addPort(address: number, port: Port): void {
    this.ports.set(address, port);
    this.change(address, 1, 0, Access.Port);
  }

  allows(address: number, size: number, access: Access): boolean {
    if (address < 0 || address + size > GUEST_LIMIT) return false;
    for (let granule = address >>> GRANULE_SHIFT; granule * GRANULE < address + size; granule++) {
      if ((this.bytes[At.Access + granule] & access) === 0) return false;
    }
    return true;
  }

  isFree(address: number, size: number): boolean {
    return address + size <= GUEST_LIMIT && this.lastTaken(address, size) < 0;
  }

  /** The address of the last granule in the range that is mapped or has a port, or -1. */
  lastTaken(address: number, size: number): number {
    const granules = this.granules(address, size);
    if (granules[0] === Access.None && isUniform(granules)) return -1;
    const index = granules.findLastIndex((granule) => granule & (Access.Mapped | Access.Port));
    return index < 0 ? -1 : ((address >>> GRANULE_SHIFT) + index) * GRANULE;
  }

  /** Mapped bytes, whatever access they allow. The view lasts until more is mapped. */
  at(address: number, size: number): Uint8Array {
    return this.bytes.subarray(At.Guest + address, At.Guest + address + size);
  }

  /** As `at`, for bytes that are about to be written. */
  toChange(address: number, size: number): Uint8Array {
    this.willChange(address, size);
    return this.at(address, size);
  }

  load(address: bigint, size: number): bigint {
    const start = Number(address);
    const port = this.ports.get(start);
    if (port?.read !== undefined) return BigInt.asUintN(8 * size, port.read());
    if (!this.allows(start, size, Access.Read)) this.refuse("load from", address, size);
    let value = 0n;
    for (let i = 0; i < size; i++) {
      value = (value << 8n) | BigInt(this.bytes[At.Guest + start + (this.bigEndian ? i : size - 1 - i)]);
    }
    return value;
  }

  store(address: bigint, size: number, value: bigint): void {
    const start = Number(address);
    const port = this.ports.get(start);
    if (port !== undefined) return port.write(value);
    if (!this.allows(start, size, Access.Write)) this.refuse("store to", address, size);
    const bytes = this.toChange(start, size);
    for (let i = 0; i < size; i++) {
      bytes[this.bigEndian ? size - 1 - i : i] = Number(BigInt.asUintN(8, value >> BigInt(8 * i)));
    }
  }

  private refuse(verb: string, address: bigint, size: number): never {
    const kind = this.allows(Number(address), size, Access.Mapped) ? "protected" : "unmapped";
    fault(Signal.BadAccess, `${size}-byte ${verb} ${kind} address ${hex(address)}`);
  }

  private willChange(address: number, size: number): void {
    if (this.granules(address, size).some((granule) => granule & Access.Code))
      this.onCodeChange(address, size);
  }

  private granules(address: number, size: number): Uint8Array {
    const first = At.Access + (address >>> GRANULE_SHIFT);
    return this.bytes.subarray(
      first,
      size === 0 ? first : At.Access + ((address + size - 1) >>> GRANULE_SHIFT) + 1,
    );
  }

  private change(address: number, size: number, cleared: number, added: number): void {
    const { bytes } = this;
    const granules = this.granules(address, size);
    // A large range is usually all alike, and then only its ends need to be looked at one by one.
    const alike = isUniform(granules);
    if (alike) granules.fill(changed(granules[0], cleared, added));
    else granules.forEach((access, index) => (granules[index] = changed(access, cleared, added)));
    const first = address >>> GRANULE_SHIFT;
    const last = Math.min(first + granules.length, GUEST_LIMIT >>> GRANULE_SHIFT);
    for (
      let granule = Math.max(first - 1, LOW_MEMORY >> GRANULE_SHIFT), end;
      granule <= last;
      granule = end
    ) {
      end = alike && granule > first ? Math.max(granule + 1, last - 1) : granule + 1;
      const around =
        bytes[At.Access + granule - 1] & bytes[At.Access + granule] & bytes[At.Access + granule + 1];
      bytes.fill(around & Access.PlainRead ? 1 : 0, At.Readable + granule, At.Readable + end);
      bytes.fill(around & Access.PlainWrite ? 1 : 0, At.Writable + granule, At.Writable + end);
    }
  }
}

function changed(old: number, cleared: number, added: number): number {
  const access = (old & ~(cleared | Access.PlainRead | Access.PlainWrite)) | added;
  const reads = (access & (Access.Read | Access.Port)) === Access.Read;
  const writes = (access & (Access.Write | Access.Port | Access.Code)) === Access.Write;
  return access | (reads ? Access.PlainRead : 0) | (writes ? Access.PlainWrite : 0);
}

function isUniform(bytes: Uint8Array): boolean {
  return Buffer.compare(bytes.subarray(1), bytes.subarray(0, -1)) === 0;
}
