/** The examples of a spec: an instruction's text, its bytes, and the state before and after it. */
import { fail, type Span } from "../../backend/diagnostics.ts";
import { bitsOf } from "../../backend/target/types.ts";
import { bigintOf, holds } from "../read/scalars.ts";
import { entriesOf, type Text } from "../read/values.ts";
import type { Context } from "./context.ts";
import type { Condition, Register } from "./model.ts";
import { buildAll, mapAll } from "./table.ts";

export type Place =
  | { readonly kind: "register"; readonly register: Register }
  | { readonly kind: "pc" }
  | { readonly kind: "memory"; readonly address: number; readonly bytes: number };

export interface Setting {
  readonly place: Place;
  readonly value: bigint;
  /** The place as written. */
  readonly name: Text;
}

export interface Example {
  readonly text: Text;
  readonly condition: Condition;
  readonly bytes: { readonly value: Uint8Array; readonly span: Span } | undefined;
  readonly before: readonly Setting[];
  /** Undefined if the example is not to be run. */
  readonly after: readonly Setting[] | undefined;
}

export function buildExamples(context: Context): Example[] {
  const { spec, diagnostics } = context;
  const beside = spec.named.instructions.flatMap((entry) =>
    (entry.value?.examples ?? []).map((value) => ({
      ...entry,
      value,
      requires: [...entry.requires, ...(entry.value?.requires ?? [])],
      unless: [...entry.unless, ...(entry.value?.unless ?? [])],
    })),
  );
  // An extension may change or remove what the examples of its base describe.
  const own = [...beside, ...spec.examples].filter(({ layer }) => layer === spec.folders.length - 1);
  const built = buildAll(own, diagnostics, (keys, entry): Example[] => {
    const { text, bytes, before, after } = keys;
    if (!holds(keys.when)) return [];
    if (!bytes && !after)
      fail(text.span, "this example checks nothing", { fix: "give 'bytes', 'after' or both" });
    if (bytes && !/^[\da-f]{2}( +[\da-f]{2})*$/i.test(bytes.text)) {
      fail(bytes.span, "expected bytes in memory order, as in 13 05 10 00");
    }
    const settings = (state: typeof before): Setting[] =>
      mapAll(entriesOf(state), ([name, value]) => readSetting(name, value, context));
    return [
      {
        text,
        condition: context.conditionOf(entry),
        bytes: bytes && { value: Buffer.from(bytes.text.replaceAll(" ", ""), "hex"), span: bytes.span },
        before: settings(before),
        after: after && settings(after),
      },
    ];
  });
  return built.flat();
}

function readSetting(name: Text, text: Text, context: Context): Setting {
  const memoryBits = /^mem(8|16|32|64|128)\[.+\]$/.exec(name.text)?.[1];
  let place: Place = { kind: "pc" };
  let bits = bitsOf(context.word);
  if (memoryBits !== undefined) {
    const address = bigintOf(name.slice(name.text.indexOf("[") + 1, name.text.length - 1));
    if (address < 0n || address >> BigInt(Math.min(bits, 31)) !== 0n)
      fail(name.span, "this address is out of range");
    bits = Number(memoryBits);
    place = { kind: "memory", address: Number(address) * context.addressUnit, bytes: bits / 8 };
  } else if (name.text !== "pc") {
    place = { kind: "register", register: context.registers.get(name) };
    bits = place.register.bits;
  }
  const value = bigintOf(text);
  if (BigInt.asUintN(bits, value) !== value && BigInt.asIntN(bits, value) !== value) {
    fail(text.span, `this does not fit in the ${bits} bits of ${name.text}`);
  }
  return {
    place,
    value: BigInt.asUintN(bits, value) * BigInt(place.kind === "pc" ? context.addressUnit : 1),
    name,
  };
}
