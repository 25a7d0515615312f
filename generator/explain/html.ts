/** HTML in which anything that is not itself `Html` stays text. */

export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | bigint | undefined | false | readonly Content[];

/** An HTML element. Its name and the names of its attributes must be our own. */
export function element(name: string, content: Content, attributes: Record<string, Content> = {}): Html {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${markupOf(value)}"`);
  return new Html(`<${name}${written.join("")}>${markupOf(content)}</${name}>`);
}

/** Nothing if there are no rows. */
export function table(headings: readonly string[], rows: readonly (readonly Content[])[]): Content {
  const row = (tag: string, cells: readonly Content[]): Content => [
    element(
      "tr",
      cells.map((cell) => element(tag, cell)),
    ),
    "\n",
  ];
  return rows.length > 0 && element("table", [row("th", headings), rows.map((cells) => row("td", cells))]);
}

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join("");
  if (content === undefined || content === false) return "";
  return String(content).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
