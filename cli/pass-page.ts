/** One HTML page that shows a function after every pass, side by side. */
import { diffArrays } from "diff";
import { element, Html, type Content } from "../generator/explain/html.ts";

export interface Stage {
  readonly pass: string;
  readonly text: string;
}

const STYLE = `
body { font: 14px system-ui, sans-serif; margin: 1em; }
main { display: flex; align-items: flex-start; gap: 4px; }
details { border: 1px solid #bbb; border-radius: 4px; flex: none; }
summary { cursor: pointer; padding: 4px 8px; background: #eef; font-weight: 600; }
details:not([open]) summary { writing-mode: vertical-lr; padding: 8px 3px; }
details.same summary { background: #f4f4f4; font-weight: 400; color: #666; }
pre { margin: 0; padding: 6px 8px; font-size: 12px; }
ins { text-decoration: none; background: #dfd; }
span { cursor: pointer; }
.chosen { background: #fd6; }`;

/** A click on a value, a register, a block or a slot marks it in every column. */
const SCRIPT = `
addEventListener("click", ({ target }) => {
  if (target.tagName !== "SPAN") return;
  const on = !target.classList.contains("chosen");
  for (const each of document.querySelectorAll("span"))
    if (each.textContent === target.textContent) each.classList.toggle("chosen", on);
});`;

export function passPage(name: string, stages: readonly Stage[]): string {
  const title = `${name} after each pass`;
  const page = element("html", [
    element("head", [
      new Html('<meta charset="utf-8">'),
      element("title", title),
      element("style", new Html(STYLE)),
    ]),
    element("body", [
      element("h1", title),
      element(
        "p",
        "Green lines are new in that pass. Click a heading to fold it, or a name to mark it everywhere.",
      ),
      element(
        "main",
        stages.map((stage, index) => column(stage, stages[index - 1]?.text)),
      ),
      element("script", new Html(SCRIPT)),
    ]),
  ]);
  return `<!doctype html>\n${page.markup}\n`;
}

function column({ pass, text }: Stage, before = text): Html {
  const same = before === text && pass !== "read";
  const lines = text.trimEnd().split("\n");
  const changes = diffArrays(before.trimEnd().split("\n"), lines, { maxEditLength: 2000 }) ?? [
    { added: true, removed: false, value: lines },
  ];
  const shown = changes.map(({ added, removed, value }) =>
    removed ? [] : value.map((line) => [added ? element("ins", marked(line)) : marked(line), "\n"]),
  );
  return element(
    "details",
    [element("summary", same ? `${pass} (no change)` : pass), element("pre", shown)],
    same ? { class: "same" } : { open: "" },
  );
}

function marked(line: string): Content {
  return line
    .split(/(%\d+|\$[\w.]+|\bb\d+\b|\bslot\d+)/)
    .map((part, index) => (index % 2 ? element("span", part) : part));
}
