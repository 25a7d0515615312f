/** A spec's changes to the pipeline of passes. */
import { fail } from "../../backend/diagnostics.ts";
import { Registry } from "../../backend/pipeline.ts";
import { POINTS, type PipelineEdit } from "../../backend/target/pipeline.ts";
import { choiceOf, flagOf, integerOf, nameOf } from "../read/scalars.ts";
import { entriesOf, spanOf } from "../read/values.ts";
import type { Context } from "./context.ts";
import { buildAll } from "./table.ts";

export function buildPasses({ spec, diagnostics }: Context): PipelineEdit[] {
  const edits = buildAll(spec.passes, diagnostics, (keys): PipelineEdit => {
    const { add, remove, replace, configure, at, with: other } = keys;
    const [name, extra] = [add, remove, replace && other, configure].filter((each) => each !== undefined);
    if (name === undefined || extra !== undefined || !add !== !at || !replace !== !other) {
      fail(spanOf(keys), "expected one of: 'add' and 'at'; 'replace' and 'with'; 'remove'; 'configure'");
    }
    const common = {
      name: nameOf(name),
      span: name.span,
      plugIn: flagOf(keys.plugin),
      options: entriesOf(keys.options).map(([key, value]) => [key.text, integerOf(value)] as const),
    };
    if (at) return { ...common, action: "add", at: choiceOf(at, POINTS) };
    if (replace) return { ...common, action: "replace", old: nameOf(replace) };
    return { ...common, action: remove ? "remove" : "configure" };
  });
  // What a plug-in needs is known only once it is loaded, so here it has no constraints and any options.
  const plugIns = edits.filter(({ plugIn }) => plugIn).map(({ name }) => name);
  const standIns = [...new Set(plugIns)].map((name) => ({
    name,
    description: "",
    level: "s" as const,
    create: () => () => {},
  }));
  const known = edits.map((edit) => (plugIns.includes(edit.name) ? { ...edit, options: [] } : edit));
  diagnostics.attempt(() => new Registry(standIns).pipeline(known));
  return edits;
}
