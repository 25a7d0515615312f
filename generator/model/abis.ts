/** Calling conventions. */
import { fail } from "../../backend/diagnostics.ts";
import { bitsOf, bytesOf, integerType } from "../../backend/target/types.ts";
import { bigintOf, choiceOf, flagOf, integerOf, nameOf, powerOfTwoOf } from "../read/scalars.ts";
import type { EntryOf } from "../read/spec.ts";
import { entriesOf, overlay, type Text } from "../read/values.ts";
import type { Context } from "./context.ts";
import type { Abi, PassingRule, Register } from "./model.ts";
import { mapAll, numbered, together, type Table } from "./table.ts";

type Keys = EntryOf<"abis">;

export function buildAbis(context: Context): Abi[] {
  const table: Table<Keys, { keys: Keys; abi: Abi }> = context.table("abis", "ABI", (own, { name }) => {
    const keys = own.extend ? overlay(table.get(own.extend).keys, own) : own;
    return { keys, abi: readAbi(name, keys, context) };
  });
  return numbered(table.all().map(({ abi }) => abi));
}

function readAbi(name: Text, keys: Keys, context: Context): Abi {
  const { registers, word } = context;
  const needed = <K extends keyof Keys & string>(key: K): NonNullable<Keys[K]> =>
    keys[key] ?? fail(name.span, `the ABI '${name.text}' needs '${key}'`);
  const linkageBytes = keys.linkageBytes ? integerOf(keys.linkageBytes, 0, 1024) : 0;
  if (flagOf(keys.backChain) && linkageBytes < bytesOf(word))
    fail(name.span, `the ABI '${name.text}' needs 'linkageBytes' to hold its back chain`);
  const typesOf = (list: readonly Text[] | undefined): PassingRule["types"] =>
    mapAll(list, (type) => context.typeOf(type));
  const rulesOf = (key: "arguments" | "results"): PassingRule[] =>
    mapAll(needed(key), (rule) => ({
      types: typesOf(rule.types),
      registers: registers.list(rule.registers),
      evenPairs: choiceOf(rule.evenPairs, ["never", "anonymous", "always"]),
      straddle: flagOf(rule.straddle),
      final: flagOf(rule.final),
      leading: flagOf(rule.leading),
      savedBytes: rule.savedBytes ? powerOfTwoOf(rule.savedBytes) : bytesOf(word),
    }));
  const [
    condition,
    [stackPointer, framePointer],
    scratch,
    link,
    reserved,
    preserved,
    passed,
    results,
    assumes,
    rest,
  ] = together(
    () => context.conditionOf(keys),
    () => mapAll(["stackPointer", "framePointer"] as const, (key): Register => registers.get(needed(key))),
    () => (needed("scratch").text === "nothing" ? undefined : registers.get(needed("scratch"))),
    () => (needed("link").text === "stack" ? undefined : registers.get(needed("link"))),
    () => registers.list(keys.reserved),
    () =>
      mapAll(keys.preserved, ({ registers: names, bits }) =>
        registers
          .list(names)
          .map((register) => ({ register, bits: bits ? integerOf(bits, 1, register.bits) : register.bits })),
      ).flat(),
    () => rulesOf("arguments"),
    () => rulesOf("results"),
    () =>
      mapAll(entriesOf(keys.assumes), ([register, value]): [Register, bigint] => [
        registers.get(register),
        bigintOf(value),
      ]),
    () => ({
      stackAlignment: powerOfTwoOf(needed("stackAlignment")),
      indirectAbove: keys.indirectAbove ? integerOf(keys.indirectAbove, 1) : 2 * bitsOf(word),
      variadic: choiceOf(keys.variadic, ["contiguous", "stack", "split"]),
      list: mapAll(keys.list, ({ type, holds, rule }) => ({
        type: context.typeOf(type),
        holds: choiceOf(holds, ["offset", "count", "stack", "saved"]),
        rule: rule ? integerOf(rule, 0, needed("arguments").length - 1) : 0,
      })),
      floatCount: keys.floatCount && registers.get(keys.floatCount),
      byValue: choiceOf(keys.byValue, ["address", "stack"]),
      callee: keys.callee && registers.get(keys.callee),
      returnColumn: keys.returnColumn && integerOf(keys.returnColumn, 0, 255),
      linkageBytes,
      linkAt: keys.linkAt ? integerOf(keys.linkAt, bytesOf(word), linkageBytes - bytesOf(word)) : 0,
      backChain: flagOf(keys.backChain),
      piecesHigh: flagOf(keys.piecesHigh),
      floatSignals: mapAll(keys.floatSignals, (each) => {
        const instruction = context.instructions.get(each);
        const suits = instruction.operands.length === 0 && keys.floatSignals?.length === 2;
        return suits
          ? instruction
          : fail(each.span, "'floatSignals' takes two instructions without operands");
      }),
      returnsAddress: flagOf(keys.returnsAddress),
      int: integerType(
        keys.intBits ? integerOf(keys.intBits, 16, 64) : Math.max(16, Math.min(32, bitsOf(word))),
      ),
      alwaysSigned: typesOf(keys.alwaysSigned),
    }),
  );
  if ((rest.variadic === "split") !== rest.list.length > 0)
    fail(name.span, `the ABI '${name.text}' needs both or neither of 'list' and 'variadic: split'`);
  if (
    link === undefined &&
    rest.variadic === "contiguous" &&
    passed.some((rule) => rule.registers.length > 0)
  )
    fail(
      name.span,
      `the ABI '${name.text}' has the return address where 'variadic: contiguous' would store registers`,
      {
        fix: "write 'variadic: stack'",
      },
    );
  const special = [stackPointer, framePointer, link, scratch].filter((register) => register !== undefined);
  const twice = special.find((register, index) => special.indexOf(register) < index);
  if (twice)
    fail(
      name.span,
      `the ABI '${name.text}' gives ${twice.name} two of the roles stackPointer, framePointer, link and scratch`,
    );
  const carrier = [...passed, ...results]
    .flatMap((rule) => rule.registers)
    .find((register) => [...special, ...reserved].includes(register));
  if (carrier)
    fail(name.span, `the ABI '${name.text}' passes values in ${carrier.name}, which has another role`);
  return {
    name: nameOf(name),
    span: name.span,
    id: -1,
    condition,
    stackPointer,
    framePointer,
    link,
    scratch,
    reserved,
    preserved,
    arguments: passed,
    results,
    assumes: new Map(assumes),
    ...rest,
  };
}
