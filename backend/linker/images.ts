/** The contents of each region of memory, in the formats that programmers, simulators and FPGA tools read. */
import { fail } from "../diagnostics.ts";
import { alignUp } from "../object/bytes.ts";
import { MAX_OBJECT_BYTES } from "../object/limits.ts";
import type { Program } from "./link.ts";

export const IMAGE_FORMATS = ["bin", "ihex", "readmemh", "mif", "coe", "logisim"] as const;
export type ImageFormat = (typeof IMAGE_FORMATS)[number];

/** What is stored in a region, from its start up to the last byte that is used. */
export interface Image {
  readonly region: string;
  readonly address: number;
  readonly bytes: Uint8Array;
  /** The size of the memory, if a map gives it. */
  readonly capacity: number | undefined;
}

/** Regions that store nothing have no image. */
export function imagesOf({ regions, sections, mapped }: Program): Image[] {
  return regions.flatMap(({ name, start, size }) => {
    const stored = sections.filter(({ loadRegion, bytes }) => loadRegion === name && bytes.length > 0);
    if (stored.length === 0) return [];
    const length = stored.reduce(
      (end, section) => Math.max(end, section.loadAddress + section.size - start),
      0,
    );
    if (length > MAX_OBJECT_BYTES)
      fail(undefined, `the image of '${name}' would have more than ${MAX_OBJECT_BYTES >> 20} MB`);
    const bytes = new Uint8Array(length);
    for (const section of stored) bytes.set(section.bytes, section.loadAddress - start);
    return [{ region: name, address: start, bytes, capacity: mapped ? size : undefined }];
  });
}

const MAX_TEXT_IMAGE_BYTES = 16 << 20;

/** Words are read in the target's byte order, and numbered from the start of the region. */
export function writeImage(
  image: Image,
  format: ImageFormat,
  wordBytes: number,
  bigEndian: boolean,
): Uint8Array | string {
  const padded = Buffer.alloc(alignUp(image.bytes.length, wordBytes));
  padded.set(image.bytes);
  if (format === "bin") return padded;
  if (padded.length > MAX_TEXT_IMAGE_BYTES)
    fail(undefined, `an image in text may hold at most ${MAX_TEXT_IMAGE_BYTES >> 20} MB`, {
      fix: "use --format bin",
    });
  if (format === "ihex") return intelHex(padded, image.address);
  const words = Array.from({ length: padded.length / wordBytes }, (_, index) => {
    const word = padded.subarray(index * wordBytes, (index + 1) * wordBytes);
    return (bigEndian ? word : word.reverse()).toString("hex");
  });
  switch (format) {
    case "readmemh":
      return `${words.join("\n")}\n`;
    case "logisim":
      return `v2.0 raw\n${words.join("\n")}\n`;
    case "coe":
      return `memory_initialization_radix=16;\nmemory_initialization_vector=\n${words.join(",\n")};\n`;
    case "mif": {
      const depth = Math.max(words.length, Math.floor((image.capacity ?? 0) / wordBytes));
      const lines = words.map((word, index) => `  ${index.toString(16)} : ${word};\n`);
      if (depth > words.length)
        lines.push(`  [${words.length.toString(16)}..${(depth - 1).toString(16)}] : 0;\n`);
      return `WIDTH=${8 * wordBytes};\nDEPTH=${depth};\nADDRESS_RADIX=HEX;\nDATA_RADIX=HEX;\nCONTENT BEGIN\n${lines.join("")}END;\n`;
    }
  }
}

enum RecordType {
  Data = 0,
  End = 1,
  UpperAddress = 4,
}

const RECORD_BYTES = 16;

function intelHex(bytes: Buffer, start: number): string {
  if (start < 0 || start + bytes.length > 2 ** 32)
    fail(undefined, "Intel HEX cannot hold addresses of more than 32 bits");
  const records: string[] = [];
  const record = (type: RecordType, address: number, data: Iterable<number>): void => {
    const fields = Buffer.of(0, address >> 8, address, type, ...data, 0);
    fields[0] = fields.length - 5;
    fields[fields.length - 1] = -fields.reduce((sum, byte) => sum + byte, 0);
    records.push(`:${fields.toString("hex").toUpperCase()}\n`);
  };
  for (let at = 0, upper = 0; at < bytes.length;) {
    const address = start + at;
    if (address >>> 16 !== upper) record(RecordType.UpperAddress, 0, [(upper = address >>> 16) >> 8, upper]);
    const count = Math.min(RECORD_BYTES, bytes.length - at, 0x10000 - (address & 0xffff));
    record(RecordType.Data, address & 0xffff, bytes.subarray(at, (at += count)));
  }
  record(RecordType.End, 0, []);
  return records.join("");
}
