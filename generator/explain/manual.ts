/** The manual of an ISA, as one HTML page that needs no other file. */
import { bitsOf, typeName } from "../../backend/target/types.ts";
import { describeOperand } from "../compiler/describe.ts";
import { showCondition, showSteps } from "../compiler/rules.ts";
import type { Condition, Encoding, Model, Operand, Register } from "../model/model.ts";
import { element, Html, table, type Content } from "./html.ts";
import { opcodeMaps, type Cell, type OpcodeMap } from "./opcode-map.ts";

const STYLE = `
:root { color-scheme: light dark; --line: #8886; --fixed: #8882; --register: #3b82f633; --number: #f59e0b33; --free: #22c55e2b }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 66rem; margin: 2rem auto; padding: 0 1rem }
nav a { margin-right: 1em }
h2 { border-bottom: 1px solid var(--line); margin-top: 2em }
section { overflow-x: auto }
code, pre, h4, .bits, .map { font-family: ui-monospace, monospace; font-size: 13px }
table { border-collapse: collapse; margin: .8em 0 }
th, td { text-align: left; vertical-align: top; padding: .2em 1.2em .2em 0; border-bottom: 1px solid var(--fixed) }
article { margin: 1.6em 0; break-inside: avoid }
h4 { font-size: 15px; margin: 0 }
pre { margin: .3em 0; white-space: pre-wrap }
small { opacity: .75 }
.bits { display: grid; margin: .3em 1px; text-align: center; min-width: 40rem }
.bits small { display: flex; justify-content: space-between; padding: 0 3px; font-size: 10px }
.bits span span { display: block; border: 1px solid var(--line); margin-right: -1px; overflow: hidden; white-space: nowrap }
.fixed { background: var(--fixed) } .register { background: var(--register) } .immediate { background: var(--number) }
.map { width: 100%; table-layout: fixed; font-size: 11px; min-width: 50rem }
.map td, .map th { border: 1px solid var(--line); padding: 2px 3px; overflow-wrap: anywhere }
.map small { display: block }
.free { background: var(--free) } .partly { background: var(--number) }`;

export function manualOf(model: Model): string {
  const sections = Object.entries({
    Registers: registers(model),
    "Calling conventions": conventions(model),
    Immediates: immediates(model),
    Instructions: instructions(model),
    Timing: timing(model),
    Opcodes: opcodeMaps(model).map(opcodeTable),
  }).filter(([, content]) => content.flat().some(Boolean));
  const idOf = (title: string): string => title.toLowerCase().replace(" ", "-");
  const title = `The ${model.name} instruction set`;
  const body = [
    element("h1", title),
    element(
      "p",
      `Addresses have ${bitsOf(model.word)} bits and count bytes. Memory is ${model.bigEndian ? "big" : "little"}-endian.`,
    ),
    element(
      "nav",
      sections.map(([name]) => element("a", name, { href: `#${idOf(name)}` })),
    ),
    table(
      ["Feature", "Description"],
      model.features.slice(0, -1).map(({ name, description }) => [code(name), description]),
    ),
    sections.map(([name, content]) => [
      element("section", [element("h2", name), content], { id: idOf(name) }),
      "\n",
    ]),
  ];
  const head = [
    new Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width">'),
    element("title", title),
    element("style", new Html(STYLE)),
  ];
  return `<!doctype html>\n${element("html", [element("head", head), element("body", body)], { lang: "en" }).markup}\n`;
}

function code(text: Content): Html {
  return element("code", text);
}

function listOf(members: readonly Register[]): Html {
  return code(members.map(({ printed }) => printed).join(" "));
}

function linkTo(name: string): Content {
  return [element("a", name, { href: `#is-${name}` }), " "];
}

function needs(condition: Condition): string {
  return showCondition(condition) && `needs ${showCondition(condition)}`;
}

function registers(model: Model): Content[] {
  const notes = ({ constant, parts }: Register): string =>
    [
      ...(constant === undefined ? [] : [`always ${constant}`]),
      ...parts.map(({ index, register }) => `${index.name} is ${register.name}`),
    ].join(", ");
  return [
    table(
      ["Names", "Bits", "Number", "Notes"],
      model.registers.map((each) => [
        code([...new Set([each.name, each.printed, ...each.aliases])].join(" ")),
        each.bits,
        each.number,
        notes(each),
      ]),
    ),
    table(
      ["Class", "Holds", "Registers"],
      model.classes.map(({ name, types, registers: members }) => [
        name,
        types.map(({ type }) => typeName(type)).join(", "),
        listOf(members),
      ]),
    ),
    table(
      ["Bank", "Classes", "Cost of a copy"],
      model.banks.map(({ name, classes, copyCosts }) => [
        name,
        classes.map((each) => each.name).join(", "),
        [...copyCosts].map(([to, cost]) => `${cost} to ${to}`).join(", "),
      ]),
    ),
  ];
}

function conventions({ abis }: Model): Content[] {
  return abis.map((abi) => [
    element("h3", [abi.name, " ", element("small", needs(abi.condition))]),
    table(
      ["Role", "Registers"],
      [
        [`Stack pointer, aligned to ${abi.stackAlignment} bytes`, listOf([abi.stackPointer])],
        ["Frame pointer", listOf([abi.framePointer])],
        ["Return address", abi.link ? listOf([abi.link]) : "on the stack"],
        ...(["arguments", "results"] as const).flatMap((role) =>
          abi[role].map(({ types, registers: used }) => [
            `${types.map(typeName).join(", ") || "Word"} ${role}`,
            listOf(used),
          ]),
        ),
        ["Preserved by a callee", listOf(abi.preserved.map(({ register }) => register))],
        ["Never allocated", listOf([...(abi.scratch ? [abi.scratch] : []), ...abi.reserved])],
      ],
    ),
  ]);
}

function immediates(model: Model): Content[] {
  const rows = model.immediates.map(({ name, bits, min, max, align, relative, nonzero, names, numbers }) => {
    const range = [
      `${min} to ${max}`,
      align > 1 && `a multiple of ${align}`,
      nonzero && "not zero",
      relative && "from the instruction",
    ];
    const values = [
      ...(names.size > 0 && !numbers ? [] : range),
      ...[...names].map(([word, value]) => `${word} = ${value}`),
    ];
    return [code(name), bits, values.filter(Boolean).join(", ")];
  });
  return [table(["Kind", "Bits", "Values"], rows)];
}

function instructions(model: Model): Content[] {
  const written = (syntax: readonly (string | number)[], operands: readonly Operand[]): string =>
    syntax.map((part) => (typeof part === "string" ? part : operands[part].name)).join("");
  const entries = [
    ...model.instructions.map((each) => ({
      ...each,
      meaning: [each.does?.trim(), each.expansion && `expands to ${showSteps(each.expansion)}`],
    })),
    ...model.shortForms.map((each) => ({
      ...each,
      itinerary: undefined,
      meaning: [`short for ${showSteps(each.meanings.slice(0, 1))}`],
    })),
  ].flatMap(({ syntax, ...rest }) => (syntax ? { ...rest, syntax } : []));
  return [
    element(
      "p",
      entries.map(({ name }) => linkTo(name)),
    ),
    ...entries.map(({ name, syntax, operands, encoding, meaning, condition, itinerary }) => {
      const facts = [
        operands.map(describeOperand).join(", "),
        needs(condition),
        itinerary && `timed as ${itinerary}`,
      ];
      const parts = [
        element("h4", written(syntax, operands)),
        encoding && diagram(encoding, operands),
        element("pre", meaning.filter(Boolean).join("\n")),
        element("small", facts.filter(Boolean).join(" · ")),
      ];
      return [element("article", parts, { id: `is-${name}` }), "\n"];
    }),
    table(
      ["Alias", "Stands for"],
      model.aliases.map(({ syntax, operands, steps }) => [
        code(written(syntax, operands)),
        code(showSteps(steps)),
      ]),
    ),
  ];
}

function diagram({ bytes, mask, value, fields }: Encoding, operands: readonly Operand[]): Html {
  const boxes: Html[] = [];
  for (let top = 8 * bytes - 1, low = top; top >= 0; top = --low) {
    const field = fields.find(({ at, bits }) => at + bits - 1 === top);
    if (field) low = field.at;
    else while (low > 0 && (mask >> BigInt(low - 1)) & 1n) low--;
    const width = top - low + 1;
    let label = BigInt.asUintN(width, value >> BigInt(low))
      .toString(2)
      .padStart(width, "0");
    if (field) {
      const isWhole =
        field.from === 0 && fields.filter(({ operand }) => operand === field.operand).length === 1;
      const range = width === 1 ? field.from : `${field.from + width - 1}:${field.from}`;
      label = operands[field.operand].name + (isWhole ? "" : `[${range}]`);
    }
    const shown = width <= 2 && field && label.includes("[") ? label.slice(label.indexOf("[")) : label;
    const ends = element(
      "small",
      [...new Set([top, low])].map((bit) => element("b", bit)),
    );
    const box = element("span", shown, {
      class: field ? operands[field.operand].kind : "fixed",
      title: label,
    });
    boxes.push(element("span", [ends, box], { style: `grid-column: span ${width}` }));
  }
  return element("div", boxes, {
    class: "bits",
    style: `grid-template-columns: repeat(${8 * bytes}, minmax(0, 1fr))`,
  });
}

function timing({ itineraries }: Model): Content[] {
  return itineraries.map(({ name, issueWidth, classes }) => [
    element("h3", [name, " ", element("small", `issues ${issueWidth} a cycle`)]),
    table(
      ["Class", "Latency", "Cycles on each unit"],
      [...classes.values()].map(({ name: kind, latency, stages }) => [
        kind,
        latency,
        stages.map(({ cycles, units }) => `${cycles} on ${units.join(" or ")}`).join(", then "),
      ]),
    ),
  ]);
}

function opcodeTable({ bytes, bits, cells }: OpcodeMap): Content {
  const columnBits = Math.min(bits.length, bits.length > 7 ? 4 : 3);
  const [down, across] = [bits.slice(0, bits.length - columnBits), bits.slice(bits.length - columnBits)];
  const headings = (count: number): Html[] =>
    Array.from({ length: 1 << count }, (_, index) =>
      element("th", count > 0 && index.toString(2).padStart(count, "0")),
    );
  const dashes = cells.some(({ otherLength }) => otherLength) ? " A dash marks another length." : "";
  const rows = headings(down.length).map((heading, row) =>
    element("tr", [heading, cells.slice(row << columnBits, (row + 1) << columnBits).map(opcodeCell)]),
  );
  return [
    element("h3", `Instructions of ${8 * bytes} bits`),
    element(
      "p",
      `${down.length > 0 ? `Rows are bits ${down.join(" ")}. ` : ""}Columns are bits ${across.join(" ")}.${dashes}`,
    ),
    element("table", [element("tr", [element("th", ""), headings(columnBits)]), rows], { class: "map" }),
  ];
}

function opcodeCell({ names, used, otherLength }: Cell): Html {
  if (names.length === 0) return otherLength ? element("td", "–") : element("td", "free", { class: "free" });
  const room =
    used < 1 && !otherLength && element("small", `${Math.min(99, Math.floor(100 - 100 * used))}% free`);
  return element("td", [names.map(linkTo), room], { class: room ? "partly" : "" });
}
