/** Flattens a pattern's `emit` into steps. Nested calls and `let` make temporaries. */
import { fail } from "../../backend/diagnostics.ts";
import { BUILTINS, SPECIAL_FORMS } from "../language/builtins.ts";
import { parseStatements, type Syntax } from "../language/parser.ts";
import { typeExpression, type Scope } from "../language/typer.ts";
import { Text } from "../read/values.ts";
import {
  calleeOf,
  immediateArgument,
  namedRegister,
  pairInputs,
  requireConstant,
  type Call,
  type Names,
} from "./arguments.ts";
import type { Context } from "./context.ts";
import type { Argument, Mode, Pattern, RegisterOperand, Step } from "./model.ts";
import { needsMode } from "./modes.ts";
import { callOf } from "./steps.ts";
import { mapAll } from "./table.ts";

const RESULT: Argument = { kind: "result" };

export class Emitter implements Names {
  private readonly steps: Step[] = [];
  private readonly named = new Map<string, Argument>();
  private temporaries = 0;
  private mode: Mode | undefined = undefined;

  constructor(
    private readonly variables: Pattern["variables"],
    readonly scope: Scope,
    private readonly context: Context,
  ) {}

  /** `givesValue` is false if the pattern matches an effect. */
  emit(text: Text, givesValue: boolean): Pick<Pattern, "steps" | "value"> {
    const statements = parseStatements(text);
    const last = statements.at(-1) ?? fail(text.span, "expected an instruction or a value, found nothing");
    for (const statement of givesValue ? statements.slice(0, -1) : statements) {
      if (statement.kind === "label") {
        this.mode = this.context.modes.get(new Text(statement.name, statement.span));
        continue;
      }
      if (statement.kind === "let") {
        this.named.set(statement.name, this.value(statement.value, undefined));
        continue;
      }
      const { call, target } = callOf(statement);
      const output =
        target &&
        (namedRegister(target, undefined, this.scope, this.context) ??
          fail(target.span, "only a register can be assigned here", { fix: "name a temporary with 'let'" }));
      this.call(call, output);
    }
    if (!givesValue) return { steps: this.steps, value: undefined };
    if (last.kind !== "expression")
      fail(
        last.span,
        "the last statement gives the pattern's value, so it must be an instruction or a value",
      );
    if (this.isInstruction(last.value)) {
      this.call(last.value, RESULT);
      return { steps: this.steps, value: undefined };
    }
    const value = this.value(last.value, undefined);
    if (value.kind !== "temporary") return { steps: this.steps, value };
    const rename = (argument: Argument): Argument =>
      argument.kind === "tied"
        ? { kind: "tied", input: rename(argument.input), output: rename(argument.output) }
        : argument === value
          ? RESULT
          : argument;
    return {
      steps: this.steps.map((step) => ({ ...step, arguments: step.arguments.map(rename) })),
      value: undefined,
    };
  }

  addressKind(name: string): "symbol" | "variable" | undefined {
    if (this.isPart(name)) return "variable";
    const kind = this.variables.get(name)?.kind;
    return kind === "block" ? "variable" : kind === "symbol" ? kind : undefined;
  }

  isConstant(name: string): boolean {
    return this.variables.get(name)?.kind === "constant";
  }

  private isPart(name: string): boolean {
    const [, whole, part] = /^(.*)\.(\w+)$/.exec(name) ?? [];
    const variable = this.variables.get(whole);
    return (
      variable?.kind === "register" && (variable.composite?.parts.some((each) => each.name === part) ?? false)
    );
  }

  /** Adds a step whose first output is `output`, or a temporary that nothing reads. */
  private call(call: Call, output: Argument | undefined): void {
    const instruction = calleeOf(call, this.context);
    const { operands } = instruction;
    const inputs = pairInputs(call, operands, instruction.inputs);
    const main = operands.findIndex(
      (operand) => operand.kind === "register" && (operand.access === "out" || operand.access === "inout"),
    );
    if (output !== undefined && main < 0) fail(call.span, `${call.name}() has no output to give a value`);
    const passed = mapAll(operands, (operand, position): Argument => {
      const syntax = inputs.get(position);
      if (operand.kind === "immediate") return immediateArgument(syntax, operand, this, call.span);
      const input = syntax && this.value(syntax, operand);
      if (input && operand.access === "in") return input;
      const written = (position === main && output) || this.temporary();
      return input ? { kind: "tied", input, output: written } : written;
    });
    const modes = this.context.modes.all();
    const mode = needsMode(instruction, modes)
      ? (this.mode ??
        fail(call.span, `${call.name}() needs a mode`, {
          fix: `name one ahead of it, as in '${modes[0].name}:'`,
        }))
      : undefined;
    this.steps.push({ instruction, arguments: passed, labels: [], mode, span: call.span });
  }

  /** What stands for a register. */
  private value(syntax: Syntax, operand: RegisterOperand | undefined): Argument {
    if (this.isInstruction(syntax)) {
      const temporary = this.temporary();
      this.call(syntax, temporary);
      return temporary;
    }
    if (syntax.kind === "name") {
      const local = this.named.get(syntax.name);
      if (local) return local;
      if (this.variables.get(syntax.name)?.kind === "register" || this.isPart(syntax.name))
        return { kind: "variable", name: syntax.name };
    }
    return (
      namedRegister(syntax, operand, this.scope, this.context) ?? {
        kind: "constant",
        value: requireConstant(typeExpression(syntax, this.scope), (name) => this.isConstant(name)),
      }
    );
  }

  /** Where a register is wanted, an instruction hides a function of the same name. */
  private isInstruction(syntax: Syntax): syntax is Call {
    if (syntax.kind !== "call") return false;
    const { name } = syntax;
    const isFunction =
      BUILTINS.has(name) || SPECIAL_FORMS.includes(name) || this.scope.find(name)?.kind === "function";
    return this.context.instructions.has(name) || !isFunction;
  }

  private temporary(): Argument {
    return { kind: "temporary", index: this.temporaries++ };
  }
}
