/** What running a program needs beyond meanings: the details of floats, system calls, ports and traces. */
import { fail } from "../../backend/diagnostics.ts";
import { FLOAT_EXCEPTIONS, SYSTEM_CALLS, SYSTEM_CONSTANTS } from "../../backend/target/simulation.ts";
import type {
  Execution,
  FloatRules,
  SystemCall,
  SystemCallConvention,
} from "../../backend/target/simulation.ts";
import { isFloat } from "../../backend/target/types.ts";
import { choiceOf, flagOf, integerOf, wordOf } from "../read/scalars.ts";
import { entriesOf, spanOf } from "../read/values.ts";
import type { Context } from "./context.ts";
import { attemptEntry, buildAll, mapAll } from "./table.ts";

const PLAIN_FLOATS: FloatRules = {
  propagatesNans: false,
  negativeNan: false,
  clearsQuietBit: false,
  tinyBeforeRounding: false,
  flags: undefined,
  boxed: false,
  transfers: [],
};

export function buildExecution(context: Context): Execution {
  const { spec, diagnostics, registers } = context;
  const lastAddress = 2 ** Math.min(context.word, 32) - 1;
  const ports =
    spec.ports &&
    attemptEntry(spec.ports, diagnostics, (keys) => {
      const [console, exit] = [keys.console, keys.exit].map(
        (text) => text && integerOf(text, 0, lastAddress) * context.addressUnit,
      );
      if (console !== undefined && console === exit)
        fail(spanOf(keys), "the two ports have the same address");
      return { console, exit };
    });
  const trace =
    spec.trace &&
    attemptEntry(spec.trace, diagnostics, (keys) => ({
      prefix: keys.prefix?.text ?? "",
      names: mapAll(
        entriesOf(keys.names),
        ([register, name]) => [registers.get(register).id, wordOf(name)] as const,
      ),
      hidden: registers.list(keys.hidden).map(({ id }) => id),
    }));
  const floatClasses = context.classes.all().filter(({ types }) => types.every(({ type }) => isFloat(type)));
  return {
    floats: buildFloats(context) ?? PLAIN_FLOATS,
    floatRegisters: [...new Set(floatClasses.flatMap((each) => each.registers.map(({ id }) => id)))],
    systemCalls: buildSystemCalls(context),
    ports: ports ?? {},
    trace: trace ?? { prefix: "", names: [], hidden: [] },
  };
}

function buildFloats({ spec, diagnostics, registers, instructions }: Context): FloatRules | undefined {
  if (spec.floats === undefined) return undefined;
  return attemptEntry(spec.floats, diagnostics, (keys, entry): FloatRules => {
    const flags = keys.flags && registers.get(keys.flags);
    const bits = FLOAT_EXCEPTIONS.map(() => -1);
    mapAll(entriesOf(keys.exceptions), ([name, bit]) => {
      if (flags === undefined) fail(name.span, "exceptions need a 'flags' register to accrue in");
      bits[FLOAT_EXCEPTIONS.indexOf(choiceOf(name, FLOAT_EXCEPTIONS))] = integerOf(bit, 0, flags.bits - 1);
    });
    const transfers = (keys.transfers ?? []).map((value) => ({ ...entry, value }));
    return {
      propagatesNans: choiceOf(keys.nans, ["default", "propagates"]) === "propagates",
      negativeNan: flagOf(keys.negativeNan),
      clearsQuietBit: choiceOf(keys.quietBit, ["1", "0"]) === "0",
      tinyBeforeRounding: choiceOf(keys.tininess, ["after", "before"]) === "before",
      flags: flags && { register: flags.id, bits },
      boxed: flagOf(keys.boxed),
      transfers: buildAll(transfers, diagnostics, (name) => instructions.get(name).name),
    };
  });
}

function buildSystemCalls({ spec, diagnostics, registers }: Context): SystemCallConvention | undefined {
  if (spec.systemCalls === undefined) return undefined;
  return attemptEntry(spec.systemCalls, diagnostics, (keys) => {
    const calls = new Map<number, SystemCall>();
    mapAll(entriesOf(keys.calls), ([name, text]) => {
      const number = integerOf(text);
      if (calls.has(number)) fail(text.span, `${number} is already the number of '${calls.get(number)}'`);
      calls.set(number, choiceOf(name, SYSTEM_CALLS));
    });
    return {
      number: registers.get(keys.number).id,
      arguments: registers.list(keys.arguments).map(({ id }) => id),
      result: registers.get(keys.result).id,
      failure: keys.failure && registers.get(keys.failure).id,
      moreArguments: keys.moreArguments && integerOf(keys.moreArguments),
      threadPointer: keys.threadPointer && registers.get(keys.threadPointer).id,
      constants: mapAll(
        entriesOf(keys.constants),
        ([name, value]) => [choiceOf(name, SYSTEM_CONSTANTS), integerOf(value)] as const,
      ),
      sequence: keys.sequence?.text,
      spoils: registers.list(keys.spoils).map(({ id }) => id),
      calls: [...calls],
    };
  });
}
