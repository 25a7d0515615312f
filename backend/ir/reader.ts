/**
 * Reads textual LLVM IR. A first look (`outline.ts`) finds the parts of the module; variables are then read
 * into bytes (`data.ts`); and each function's body goes straight into machine IR when it is asked for
 * (`body.ts`). What is malformed, ill-typed or not supported is a `UserError`.
 */
import { fail, type SourceFile } from "../diagnostics.ts";
import { readBody } from "./body.ts";
import { readData } from "./data.ts";
import { signatureOf } from "./declarations.ts";
import { DataLayout, scanHeader, type TargetShape } from "./header.ts";
import { Locals } from "./locals.ts";
import { NO_ABILITIES, type FunctionDefinition, type Module, type ModuleHeader } from "./module.ts";
import { readOutline } from "./outline.ts";
import { Scanner } from "./scanner.ts";
import { ModuleScope } from "./scope.ts";
import { ValueReader } from "./values.ts";

export function readHeader(file: SourceFile): ModuleHeader {
  const { triple, layout } = scanHeader(new Scanner(file));
  if (!layout?.text) return { triple, layout: undefined };
  const { bigEndian, pointerBits } = new DataLayout(layout.text, layout.span);
  return { triple, layout: { bigEndian, pointerBits, span: layout.span } };
}

export function readModule(file: SourceFile, target: TargetShape): Module {
  const scanner = new Scanner(file);
  const stated = scanHeader(scanner).layout;
  const layout = stated?.text ? new DataLayout(stated.text, stated.span) : DataLayout.natural(target);
  if (describeShape(layout) !== describeShape(target)) {
    fail(stated?.span, `this module is ${describeShape(layout)}, but the target is ${describeShape(target)}`);
  }
  const scope = new ModuleScope(scanner, layout);
  const assembly = readOutline(scope);
  const reader = new ValueReader(scope, new Locals(scanner, scope.types));
  const functions: FunctionDefinition[] = [];
  for (const entity of scope.entities.values()) {
    if (!entity.isFunction || !entity.defined) continue;
    if (entity.name.startsWith("llvm.")) fail(entity.span, "an intrinsic cannot have a body");
    signatureOf(scope, entity);
    functions.push({
      global: entity,
      attributes: entity.attributes,
      read: (fn, abilities = NO_ABILITIES) => readBody(reader, entity, fn, abilities),
    });
  }
  return {
    file,
    symbols: scope.symbols,
    flags: scope.metadata.readFlags(),
    assembly,
    functions,
    ...readData(reader),
    global: (symbol) => scope.bySymbol.get(symbol),
  };
}

function describeShape({ bigEndian, pointerBits }: TargetShape): string {
  return `${bigEndian ? "big" : "little"}-endian with ${pointerBits}-bit pointers`;
}
