/** Inline assembly. Only an empty template is compiled: a barrier to the optimiser, which passes values through. */
import { payloadOf, ZERO, type Operand } from "../mir/operand.ts";
import type { Builder } from "./builder.ts";

/** The operands have been described to `to.calls`, as for a call. */
export function lowerAssembly(to: Builder, index: Operand): void {
  const { template, constraints } = to.fn.assemblies[payloadOf(index)];
  if (template.trim() !== "")
    to.context.unsupported("inline assembly with instructions in it is not supported");
  const { arguments: inputs, results } = to.calls;
  const items = constraints.split(",").filter((item) => item !== "" && !item.startsWith("~"));
  const outputs = items.flatMap((item, position) => (/^=[^*]/.test(item) ? [position] : []));
  const passed = items.filter((item) => !/^=[^*]/.test(item));
  if (outputs.length !== results.length || passed.length !== inputs.length) {
    to.context.unsupported("inline assembly with aggregate or vector operands is not supported");
  }
  for (const [result, position] of outputs.entries()) {
    const tied = passed.indexOf(String(position));
    const same = tied >= 0 && inputs.types.at(tied) === results.types.at(result);
    if (tied >= 0 && !same)
      to.context.unsupported("inline assembly that ties operands of different types is not supported");
    results.values.items[result] = same ? inputs.values.at(tied) : ZERO;
  }
}
