/** What an operation of machine IR on vectors gives, with every vector as the integer of its bits. */
import { isComparison, isConversion, leavesVector, Op } from "../../backend/target/operations.ts";
import {
  asInteger,
  bitsOf,
  isVector,
  laneCount,
  laneOf,
  withIntegerLanes,
  type Type,
} from "../../backend/target/types.ts";
import type { Operation } from "../compiler/rules.ts";
import { Scalariser } from "../language/lanes.ts";
import { apply, type Expression } from "../language/tree.ts";
import type { Formulas } from "./claim.ts";

/** The type that a claim has for one of machine IR. */
export function claimed(type: Type): Type {
  return isVector(type) ? asInteger(type) : type;
}

/** Also assumes that the result is defined in every lane. `input` gives the low bits of each input. */
export function vectorValue(
  formulas: Formulas,
  { op, type, source, inputs }: Operation,
  word: Type,
  input: (index: number, as: Type) => Expression,
): Expression {
  const types = inputs.map((_, index) => {
    if (op === Op.Splat || (op === Op.SetLane && index === 1)) return laneOf(type);
    if (index > 0 && [Op.Lane, Op.SetLane, Op.SlideDown, Op.SlideUp].includes(op)) return word;
    if (op === (index === 0 ? Op.Select : Op.Permute)) return withIntegerLanes(type);
    return isConversion(op) ? source : type;
  });
  const values = types.map((each, index) => input(index, claimed(each)));
  for (let index = 0; index < laneCount(type); index++) {
    const lanes = values.map((value, at) => {
      const lane = laneOf(types[at]);
      return isVector(types[at])
        ? formulas.resize(formulas.slice(value, index * bitsOf(lane), bitsOf(lane)), lane)
        : value;
    });
    if (op === Op.Select)
      formulas.assume(formulas.any(formulas.test(Op.Eq, lanes[0], 0), formulas.test(Op.Eq, lanes[0], -1)));
    else if (op === Op.Permute) formulas.assume(formulas.test(Op.Ult, lanes[1], laneCount(type)));
    else formulas.assume(formulas.isDefined(op, laneOf(type), lanes));
  }
  const result =
    op === Op.Signs
      ? word
      : leavesVector(op)
        ? laneOf(type)
        : isComparison(op)
          ? withIntegerLanes(type)
          : type;
  const typed = values.map((value, index) =>
    isVector(types[index]) ? apply(Op.Bitcast, types[index], [value], formulas.span) : value,
  );
  return new Scalariser().whole(apply(op, result, typed, formulas.span));
}
