/** Relocations. Where one writes in an instruction is taken from the encodings that use its operand. */
import { fail } from "../../backend/diagnostics.ts";
import { VIAS } from "../../backend/target/machine-code.ts";
import { I1, I64, type Type } from "../../backend/target/types.ts";
import { parseExpression } from "../language/parser.ts";
import type { Expression } from "../language/tree.ts";
import { typeExpression, type Binding } from "../language/typer.ts";
import { choiceOf, flagOf, identifierOf, integerOf } from "../read/scalars.ts";
import type { Text } from "../read/values.ts";
import { requireConstant } from "./arguments.ts";
import type { Context } from "./context.ts";
import { byteOffsetOf } from "./encoding.ts";
import type { Patch, Relocation } from "./machine-code.ts";
import type { Encoding, Immediate, Named, Operand } from "./model.ts";
import { mapAll, together } from "./table.ts";
import { relocationNamed } from "./conventions.ts";

type User = Named & { readonly operands: readonly Operand[]; readonly encoding: Encoding };

/** `users` are the real instructions and the short forms. */
export function buildRelocations(users: readonly User[], context: Context): Relocation[] {
  const immediates = context.immediates.all();
  const numbers = new Map<number, Text>();
  const table = context.table("relocations", "relocation", (keys, { name }): Relocation => {
    const number = integerOf(keys.number, 0, context.word > 32 ? 0x7fff_ffff : 255);
    const twin = numbers.get(number);
    if (twin)
      fail(keys.number.span, `${twin.text} has the number ${number} too`, {
        notes: [{ span: twin.span, text: "it is here" }],
      });
    numbers.set(number, name);

    const known = keys.bits ? ["S", "P", "old"] : ["S", "P"];
    const read = (text: Text, type?: Type, variables = known): Expression => {
      const scope = context
        .scopeOf(text)
        .withWord(I64)
        .with(
          variables.map((each): [string, Binding] => [each, { kind: "variable", access: "in", type: I64 }]),
        );
      return requireConstant(typeExpression(parseExpression(text), scope, type), (each) =>
        variables.includes(each),
      );
    };
    const patchesOf = (kinds: readonly Immediate[], at: number, text: Text): Patch[] => {
      const [place, value] = [placeOf(kinds, name, users), read(text)];
      return place ? [{ ...place, at, value }] : [];
    };
    const kinds = immediates.filter(({ relocations }) => relocations.includes(name.text));
    if (keys.bits) requireWholeBytes(integerOf(keys.bits, 1, 64), name, users, context);
    if (!keys.bits && keys.value && inComposite(name, context))
      fail(name.span, `${name.text} fills a part of a composite, so it needs 'bits'`);
    const [check, own, also, data] = together(
      () => keys.check && read(keys.check, I1),
      () => (keys.value && !keys.bits ? patchesOf(kinds, 0, keys.value) : []),
      () =>
        mapAll(keys.also, ({ at, operand, value }) =>
          patchesOf([context.immediates.get(operand)], integerOf(at, 0, 255), value),
        ),
      () =>
        keys.bits && {
          bits: integerOf(keys.bits, 1, 64),
          value: read(keys.value ?? fail(name.span, `${name.text} has 'bits', so it needs a 'value'`)),
        },
    );
    return {
      name: identifierOf(name),
      span: name.span,
      number,
      operator: keys.operator?.text ?? "",
      via: keys.via ? choiceOf(keys.via, VIAS) : "symbol",
      check,
      patches: keys.value && own.length === 0 ? [] : [...own, ...also.flat()],
      data,
      padding: flagOf(keys.padding),
      addend: keys.addend && read(keys.addend, I64, ["old"]),
      pairedWith: keys.pairedWith && relocationNamed(keys.pairedWith, context),
    };
  });
  // One that fills an operand which no instruction has can never be applied, and must not pass for a hint.
  const hints = context.spec.named.relocations
    .filter(({ value }) => !value?.value && !value?.also)
    .map(({ name }) => name.text);
  return table.all().filter(({ name, patches, data }) => patches.length > 0 || data || hints.includes(name));
}

function inComposite({ text }: Text, { composites }: Context): boolean {
  const parts = composites.all().flatMap(({ forms }) => forms.flatMap(({ operands }) => operands));
  return parts.some((part) => part.kind === "immediate" && part.immediate.relocations.includes(text));
}

/** A relocation of data stands at the bytes of the operand that it fills. */
function requireWholeBytes(bits: number, name: Text, users: readonly User[], context: Context): void {
  for (const { operands, encoding, name: user } of users) {
    operands.forEach((operand, position) => {
      if (
        operand.kind !== "immediate" ||
        operand.partOf ||
        !operand.immediate.relocations.includes(name.text)
      )
        return;
      if (
        operand.immediate.bits === bits &&
        byteOffsetOf(encoding, position, context.bigEndian) !== undefined
      )
        return;
      fail(
        name.span,
        `${name.text} has 'bits', so it cannot fill '${operand.immediate.name}' in '${user}', which is not ${bits} bits in whole bytes`,
      );
    });
  }
}

/** The bits that hold an operand of these kinds, which must be the same in every instruction. */
function placeOf(
  kinds: readonly Immediate[],
  relocation: Text,
  users: readonly User[],
): Omit<Patch, "at" | "value"> | undefined {
  const places = users.flatMap((user) =>
    user.operands.flatMap((operand, position) => {
      if (
        operand.kind !== "immediate" ||
        operand.partOf ||
        !kinds.some(({ id }) => id === operand.immediate.id)
      )
        return [];
      const fields = user.encoding.fields
        .filter((field) => field.operand === position)
        .map((field) => ({ ...field, operand: 0 }));
      return [
        {
          user,
          place: {
            bytes: user.encoding.bytes,
            fields,
            immediate: kinds.find(({ id }) => id === operand.immediate.id) as Immediate,
          },
        },
      ];
    }),
  );
  const key = ({ place }: (typeof places)[number]): string => JSON.stringify([place.bytes, place.fields]);
  const odd = places.find((each) => key(each) !== key(places[0]));
  if (odd === undefined) return places[0]?.place;
  fail(
    odd.user.span,
    `'${odd.user.name}' holds its ${odd.place.immediate.name} in other bits than '${places[0].user.name}', so one relocation cannot fill both`,
    {
      notes: [{ span: relocation.span, text: "the relocation is here" }],
      fix: "give it a kind of operand of its own",
    },
  );
}
