/** CPUs that hold words in several banks, as with separate address and data registers. */
import type { Diagnostics } from "../../backend/diagnostics.ts";
import { Op } from "../../backend/target/operations.ts";
import { NO_BANK } from "../../backend/target/banks.ts";
import { homeOf } from "../compiler/classes.ts";
import { partsOf, type Rule } from "../compiler/rules.ts";
import { memoised } from "../memo.ts";
import type { Model, Register, RegisterClass } from "../model/model.ts";
import { banksOf } from "./banks.ts";
import { bankOf, mappingsOf } from "./mappings.ts";

const found = memoised((_: Model["classes"], model: Model) => {
  const home = homeOf(model, model.word);
  const others = model.banks.flatMap((bank) =>
    bank.classes.filter(
      ({ types, registers }) => registers.length > 1 && types.some(({ type }) => type === model.word),
    ),
  );
  const smallestFirst = others.sort((a, b) => a.registers.length - b.registers.length);
  return new Map(
    [...smallestFirst, ...(home ? [home] : [])].map((each) => [banksOf(model).idOf(each), each]),
  );
});

/** By bank, the class in which it holds words. Beside the usual bank, only those that the spec declares count. */
export function wordClassesOf(model: Model): ReadonlyMap<number, RegisterClass> {
  return found(model.classes, model);
}

/** Tells apart rules that differ only in the banks of their words. */
export function banksIn(rule: Rule, model: Model): string {
  if (wordClassesOf(model).size < 2) return "";
  const inputs = partsOf(rule.shape).flatMap((part) =>
    part.kind === "register" ? bankOf({ kind: "variable", name: part.name }, rule, model) : [],
  );
  return [bankOf({ kind: "result" }, rule, model), ...inputs].join();
}

/** What spills, frames and literals need of each bank once registers are allocated. */
export function checkWordBanks(model: Model, rules: readonly Rule[], diagnostics: Diagnostics): void {
  const classes = wordClassesOf(model);
  if (classes.size < 2) return;
  const mappings = mappingsOf(model, rules).filter(({ rule }) => rule.shape.type === model.word);
  const bankHolding = (register: Register | undefined): number =>
    [...classes].find(([, { registers }]) => register && registers.includes(register))?.[0] ?? NO_BANK;
  for (const { stackPointer, scratch, span } of model.abis) {
    const stack = bankHolding(stackPointer);
    if (bankHolding(scratch) !== stack)
      diagnostics.error(
        span,
        "with several banks for words, an ABI needs a scratch register in that of the stack pointer",
      );
    for (const [bank, { name, span: place }] of classes) {
      const need = (ability: string, ops: readonly Op[], ...wanted: number[]): void => {
        if (
          !mappings.some(
            ({ rule, banks }) =>
              ops.includes(rule.shape.op) && wanted.every((each, index) => each === banks[index]),
          )
        )
          diagnostics.error(place, `compiled code has no way to ${ability}`, {
            fix: `add an instruction for that, or take ${name} out of 'banks'`,
          });
      };
      need(`copy a word within ${name}`, [Op.Copy], bank, bank);
      need(`load a word from the stack into ${name}`, [Op.Load], bank, stack);
      need(`store a word from ${name} on the stack`, [Op.Store], bank, stack);
      if (bank !== stack) continue;
      need(`add within ${name}`, [Op.Add], bank, bank, bank);
      need(`load any constant into ${name}`, [Op.Constant], bank);
      need(`form the address of a symbol in ${name}`, [Op.AbsoluteAddress, Op.RelativeAddress], bank);
    }
    if (diagnostics.all.length > 0) return;
  }
}
