/** Turns an expansion, in which every output is assigned by name, into steps. */
import { fail, nearestMatch } from "../../backend/diagnostics.ts";
import { parseStatements, type Statement, type Syntax } from "../language/parser.ts";
import type { Text } from "../read/values.ts";
import {
  calleeOf,
  immediateArgument,
  namedRegister,
  pairInputs,
  type Call,
  type Names,
} from "./arguments.ts";
import type { Context } from "./context.ts";
import { describeImmediate } from "./immediates.ts";
import type { Argument, Immediate, Instruction, Operand, Step } from "./model.ts";
import { bindingsOf, isRead, isWritten } from "./operands.ts";
import { mapAll } from "./table.ts";

/** The expansion of a pseudo-instruction, which must write its outputs and nothing that it only reads. */
export function readExpansion(
  text: Text,
  operands: readonly Operand[],
  context: Context,
  isFar = false,
): Step[] {
  const steps = new Expansion(text, operands, context, isFar ? "far" : undefined).steps();
  for (const [index, { instruction, labels, span }] of steps.entries()) {
    const jumps = instruction.effects?.some(({ kind }) => kind === "jump");
    if (steps[index - 1]?.instruction.delayed && (jumps || instruction.expansion || labels.length > 0))
      fail(span, "this is in a delay slot, so it must be a real instruction without a jump or a label");
  }
  const written = new Set<string>();
  for (const { instruction, arguments: passed, span } of steps) {
    passed.forEach((argument, index) => {
      if (argument.kind !== "variable" || !isWritten(instruction.operands[index])) return;
      if (operands.some((operand) => operand.name === argument.name && !isWritten(operand))) {
        fail(span, `'${argument.name}' is an input`, { fix: "declare it 'out', 'inout' or 'temp'" });
      }
      written.add(argument.name);
    });
  }
  const unwritten = operands.find((operand) => isWritten(operand) && !written.has(operand.name));
  if (unwritten) fail(text.span, `this expansion never writes '${unwritten.name}'`);
  return steps;
}

/** A statement as a call and the register that its first output goes to. */
export function callOf(statement: Statement): { call: Call; target: Syntax | undefined } {
  if ((statement.kind === "assign" || statement.kind === "expression") && statement.value.kind === "call") {
    return { call: statement.value, target: statement.kind === "assign" ? statement.target : undefined };
  }
  fail(statement.span, "expected an instruction, as in 'rd = add(rs1, rs2)'");
}

/** What a call gives each operand: the first output is assigned; then come the inputs, and any other outputs. */
export function inputsOf(
  statement: Statement,
  { operands, inputs }: Pick<Instruction, "operands" | "inputs">,
): Map<number, Syntax | undefined> {
  const { call, target } = callOf(statement);
  const outputs = operands.flatMap((operand, position) =>
    position > 0 && !isRead(operand) ? [position] : [],
  );
  const passed = pairInputs(call, operands, [...inputs, ...outputs]);
  const writes = operands.length > 0 && isWritten(operands[0]);
  if (writes && !target)
    fail(call.span, `${call.name}() writes '${operands[0].name}', so assign it to a register`);
  if (!writes && target) fail(target.span, `${call.name}() has no output to assign`);
  const tied = passed.get(0);
  if (target && tied && (tied.kind !== "name" || target.kind !== "name" || tied.name !== target.name)) {
    fail(
      tied.span,
      `${call.name}() reads and writes '${operands[0].name}', so this must be the register that is assigned`,
    );
  }
  return target ? passed.set(0, target) : passed;
}

export class Expansion implements Names {
  readonly scope: Names["scope"];
  readonly statements: Statement[];
  private readonly labels = new Set(["end"]);

  constructor(
    private readonly text: Text,
    private readonly operands: readonly Operand[],
    private readonly context: Context,
    /**
     * In a far form the target is always a symbol, which an absolute operand can take too. A peephole applies only
     * where its registers suit, so their classes need not.
     */
    private readonly role?: "far" | "peephole",
  ) {
    this.scope = context.scopeOf(text).with(bindingsOf(operands, context));
    this.statements = parseStatements(text);
    for (const statement of this.statements) {
      if (statement.kind !== "label") continue;
      if (this.addressKind(statement.name) || this.operand(statement.name))
        fail(statement.span, `the name '${statement.name}' is taken`);
      this.labels.add(statement.name);
    }
  }

  steps(statements = this.statements): Step[] {
    let pending: string[] = [];
    const last = this.statements.at(-1) ?? fail(this.text.span, "expected an instruction, found nothing");
    if (last.kind === "label")
      fail(last.span, "a label needs an instruction after it", {
        fix: "the label 'end' follows the last one",
      });
    return mapAll(statements, (statement): Step[] => {
      if (statement.kind === "label") {
        pending.push(statement.name);
        return [];
      }
      const labels = pending;
      pending = [];
      const instruction = calleeOf(callOf(statement).call, this.context);
      return [
        { instruction, arguments: this.argumentsOf(statement, instruction), labels, span: statement.span },
      ];
    }).flat();
  }

  argumentsOf(statement: Statement, callee: Pick<Instruction, "operands" | "inputs">): Argument[] {
    const inputs = inputsOf(statement, callee);
    return mapAll(callee.operands, (operand, position) => {
      const syntax = inputs.get(position);
      const own = syntax?.kind === "name" ? this.operand(syntax.name) : undefined;
      const isTarget = this.role === "far" && own?.kind === "immediate" && own.immediate.relative;
      const isLoose = this.role === "peephole" && own?.kind === "register" && operand.kind === "register";
      const takesSymbol = operand.kind === "immediate" && operand.immediate.operators.includes("");
      if (syntax && own && !(isTarget && takesSymbol) && !isLoose) checkPassing(own, operand, syntax);
      if (operand.kind === "immediate") return immediateArgument(syntax, operand, this, statement.span);
      if (own) return { kind: "variable", name: own.name };
      const register = syntax && namedRegister(syntax, operand, this.scope, this.context);
      if (register) return register;
      if (syntax?.kind === "name")
        fail(
          syntax.span,
          `unknown register or operand '${syntax.name}'`,
          nearestMatch(syntax.name, this.scope.names()),
        );
      fail(syntax?.span ?? statement.span, `'${operand.name}' needs an operand or a register by name`, {
        fix: "an expansion has no temporaries of its own; declare a 'temp' operand",
      });
    });
  }

  addressKind(name: string): "label" | "variable" | undefined {
    if (this.labels.has(name)) return "label";
    return this.isConstant(name) ? "variable" : undefined;
  }

  isConstant(name: string): boolean {
    return this.operand(name)?.kind === "immediate";
  }

  private operand(name: string): Operand | undefined {
    return this.operands.find((operand) => operand.name === name);
  }
}

/** Whatever `own` may be must suit `wanted`. */
function checkPassing(own: Operand, wanted: Operand, { span }: Syntax): void {
  const notes = [{ span: own.span, text: `'${own.name}' is declared here` }];
  if (own.kind === "register" && wanted.kind === "register") {
    const outside = own.class.registers.find((register) => !wanted.class.registers.includes(register));
    if (outside)
      fail(
        span,
        `this needs the class ${wanted.class.name}, but '${own.name}' is in ${own.class.name} and may be ${outside.name}`,
        { notes },
      );
  } else if (own.kind === "immediate" && wanted.kind === "immediate") {
    if (!includes(wanted.immediate, own.immediate)) {
      fail(
        span,
        `this needs ${describeImmediate(wanted.immediate)}, but '${own.name}' is ${describeImmediate(own.immediate)}`,
        { notes },
      );
    }
  } else
    fail(
      span,
      `this needs ${wanted.kind === "register" ? "a register" : "an immediate"}, but '${own.name}' is not one`,
      { notes },
    );
}

function includes(wide: Immediate, narrow: Immediate): boolean {
  const [min, max] = narrow.extendsTo
    ? [0n, (1n << BigInt(narrow.extendsTo)) - 1n]
    : [narrow.min, narrow.max];
  const bias = BigInt(narrow.fromNext && narrow.bias === 0 ? wide.bias : 0);
  const inRange = min + bias >= wide.min && max + bias <= wide.max && narrow.align >= wide.align;
  return inRange && wide.relative === narrow.relative && (narrow.nonzero || !wide.nonzero);
}
