/** Every form that a target's machine code has, and the identifiers that its modules share. */
import type { Span } from "../../backend/diagnostics.ts";
import { FIRST_TARGET_OPCODE } from "../../backend/target/operations.ts";
import { featureCodes } from "../emit/features.ts";
import { Identifiers, identifiersOf } from "../emit/identifiers.ts";
import type { GeneratedModule } from "../emit/module.ts";
import { enumOf, importOf } from "../emit/structures.ts";
import type { Alias, ShortForm } from "../model/machine-code.ts";
import type {
  Composite,
  Condition,
  Encoding,
  Instruction,
  Model,
  Operand,
  Register,
} from "../model/model.ts";

export type Source = Instruction | ShortForm | Alias;

export interface FormEntry {
  readonly source: Source;
  readonly name: string;
  readonly span: Span;
  /** Its member of the `FormId` enum. */
  readonly identifier: string;
  readonly operands: readonly Operand[];
  readonly encoding: Encoding | undefined;
}

export class Catalogue {
  /** In the order of their opcodes. */
  readonly forms: readonly FormEntry[];
  private readonly bySource: ReadonlyMap<Source, FormEntry>;
  private readonly registerNames: readonly string[];
  private readonly featureCodes: readonly string[];
  private readonly kindNames = new Identifiers("pascal");

  constructor(readonly model: Model) {
    const identifiers = new Identifiers("pascal");
    this.forms = [...model.instructions, ...model.shortForms, ...model.aliases].map((source) => ({
      source,
      name: "name" in source ? source.name : source.mnemonic,
      span: source.span,
      identifier: identifiers.fresh("name" in source ? source.name : `${source.mnemonic} alias`),
      operands: source.operands,
      encoding: "encoding" in source ? source.encoding : undefined,
    }));
    this.bySource = new Map(this.forms.map((form) => [form.source, form]));
    this.registerNames = identifiersOf(model.registers, "pascal");
    this.featureCodes = featureCodes(model);
  }

  opcode(source: Source): string {
    return `FormId.${this.bySource.get(source)?.identifier}`;
  }

  register({ id }: Register): string {
    return `RegisterId.${this.registerNames[id]}`;
  }

  /** The export of the `code-kinds` module that describes an operand. */
  kind(operand: Operand): string {
    if (operand.kind === "register") return this.kindNames.of(operand.class.name);
    const { name, bias } = operand.immediate;
    return this.kindNames.of(bias === 0 ? name : `${name} in ${bias}`);
  }

  /** The export of the `code-composites` module that describes it. */
  composite({ name }: Composite): string {
    return this.kindNames.of(name);
  }

  feature(id: number): string {
    return this.featureCodes[id];
  }

  /** A `FeatureTest`. */
  test({ requires, unless }: Condition): string {
    const [on, off] = [requires, unless].map((features) =>
      features.map(({ id }) => this.feature(id)).join(", "),
    );
    return `{ requires: [${on}], unless: [${off}] }`;
  }

  operator(operator: string | undefined): number {
    return this.model.operators.indexOf(operator ?? "");
  }

  namesModule(): GeneratedModule {
    return {
      name: "code-names",
      description: "The opcodes of instructions, short forms and aliases, and the ids of registers.",
      entry: false,
      statements: [
        enumOf(
          "FormId",
          this.forms.map(({ identifier }, index) => ({
            name: identifier,
            value: index === 0 ? FIRST_TARGET_OPCODE : undefined,
          })),
        ),
        enumOf(
          "RegisterId",
          this.registerNames.map((name) => ({ name })),
        ),
      ],
    };
  }
}

// prettier-ignore
const IMPORTS: Readonly<Record<string, readonly string[]>> = {
  "isaforge/target": [
    "compositeKind", "copyOperand", "exactValue", "fitsOperand", "foldInteger", "form", "immediateKind", "NO_RELOCATION", "Op",
    "PASSED_ON", "registerKind", "setExact", "type Decoding", "type ExpansionSink", "type Form", "type MachineCode",
    "type MachineInstruction", "type RelocationKind",
  ],
  "./features.ts": ["Feature"],
  "./code-names.ts": ["FormId", "RegisterId"],
};
const NAMESPACES = ["kinds", "composites", "encoders", "expansions", "spellings"];

/** A module that imports whichever of the shared names its statements mention. */
export function codeModule(
  name: string,
  description: string,
  statements: GeneratedModule["statements"],
  entry = false,
): GeneratedModule {
  const text = JSON.stringify(statements);
  const mentions = (word: string, next = "\\b"): boolean =>
    new RegExp(`(\\\\n|\\b)${word.replace("type ", "")}${next}`).test(text);
  const named = Object.entries(IMPORTS).map(
    ([from, names]) => [from, names.filter((each) => mentions(each))] as const,
  );
  const imports = [
    ...named.filter(([, names]) => names.length > 0).map(([from, names]) => importOf(from, names)),
    ...NAMESPACES.filter((each) => name !== `code-${each}` && mentions(each, "\\.\\w")).map(
      (each) => `import * as ${each} from "./code-${each}.ts";`,
    ),
  ];
  return { name, description, entry, statements: [...imports, ...statements] };
}

export function hex(value: number | bigint): string {
  return value > 9 ? `0x${value.toString(16)}` : String(value);
}

/** Bits as words of 32, the least significant first. */
export function wordsOf(bits: bigint, bytes: number): string {
  return `[${Array.from({ length: Math.ceil(bytes / 4) }, (_, word) => hex(BigInt.asUintN(32, bits >> BigInt(32 * word)))).join(", ")}]`;
}

type User = Pick<FormEntry, "name" | "span" | "identifier">;

/** Gives functions with the same body one name, so that they are written, compiled and warmed up once. */
export class SharedFunctions {
  readonly all: { name: string; body: readonly string[]; users: User[] }[] = [];
  private readonly byBody = new Map<string, number>();

  constructor(private readonly prefix: string) {}

  nameOf(user: User, body: readonly string[]): string {
    const key = body.join("\n");
    const index =
      this.byBody.get(key) ??
      this.all.push({ name: `${this.prefix}${user.identifier}`, body, users: [] }) - 1;
    this.byBody.set(key, index);
    this.all[index].users.push(user);
    return this.all[index].name;
  }
}
