/** Intrinsics that the target's spec binds by name. They stay as they are until a pattern selects them. */
import { Flag } from "../../mir/flags.ts";
import { isConstant, small } from "../../mir/operand.ts";
import { Op } from "../../target/operations.ts";
import { NO_TYPE } from "../../target/types.ts";
import { Form, type IrType } from "../types.ts";
import type { ValueReader } from "../values.ts";
import { refuse, type Intrinsic } from "./intrinsic.ts";

export function boundIntrinsic({ abilities }: ValueReader, name: string): Intrinsic | undefined {
  const info = abilities.intrinsics.size === 0 ? undefined : abilities.intrinsics.get(name);
  if (info === undefined) return undefined;
  return {
    shape: "?".repeat(1 + info.parameters.length),
    lower(call) {
      const { reader, emit, result, types } = call;
      const { fn } = emit;
      const machineType = (type: IrType): number =>
        reader.vectors.keeps(type)
          ? type.vector
          : type.form <= Form.Float || type.form === Form.Unsized
            ? type.scalar
            : -1;
      const wanted = [info.result, ...info.parameters.map(({ type }) => type)];
      if ([result, ...types].some((type, index) => machineType(type) !== wanted[index]))
        refuse(call, `${name} does not have these types`);
      let at = 0;
      const inputs = types.map((type, index) => {
        const first = (at += type.length) - type.length;
        if (type.length > 1) return reader.vectors.pack(type, first);
        const [value, { range }] = [reader.stack.at(first), info.parameters[index]];
        const number = isConstant(value) ? fn.literals.numberOf(value) : NaN;
        if (range !== undefined && !(number >= range[0] && number <= range[1]))
          refuse(call, `argument ${index + 1} of ${name} must be a constant from ${range[0]} to ${range[1]}`);
        return value;
      });
      const results = info.result === NO_TYPE ? 0 : 1;
      const op = results === 0 ? Op.Perform : Op.Intrinsic;
      const inst = emit.instruction(op, emit.pointer, results, results + 1 + inputs.length, Flag.None);
      [small(info.id), ...inputs].forEach((input, index) => fn.setOperand(inst, results + index, input));
      if (result.length > 1) reader.vectors.unpack(result, emit.define(inst));
      else if (results > 0) reader.stack.push(emit.define(inst));
    },
  };
}
