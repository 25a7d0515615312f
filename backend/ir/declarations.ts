/** What a function's first line says, and the placement that functions and variables have in common. */
import { Binding } from "../object/symbols.ts";
import { Passing, readAttributes, readPassing, skipConvention } from "./attributes.ts";
import type { Scanner } from "./scanner.ts";
import { UNNAMED, type Entity, type ModuleScope, type Parameter, type Signature } from "./scope.ts";
import { Token } from "./tokens.ts";

/** Reads the signature, attributes and placement of a function, unless that was done. Moves the scanner. */
export function signatureOf(scope: ModuleScope, entity: Entity): Signature {
  if (entity.signature !== undefined) return entity.signature;
  const { scanner, types } = scope;
  scanner.seek(entity.detailsStart);
  skipConvention(scanner);
  const result = { passing: new Passing(), key: UNNAMED, start: scanner.start, type: types.void };
  readPassing(scanner, types, result.passing);
  result.type = types.read();
  scanner.expect(Token.Global);
  scanner.expect(Token.OpenParen);
  const parameters: Parameter[] = [];
  let variadic = false;
  while (!variadic && !scanner.is(Token.CloseParen)) {
    if (parameters.length > 0) scanner.expect(Token.Comma);
    variadic = scanner.accept(Token.Ellipsis);
    if (!variadic) parameters.push(readParameter(scope));
  }
  scanner.expect(Token.CloseParen);

  if (!scanner.accept(Token.unnamed_addr)) scanner.accept(Token.local_unnamed_addr);
  if (scanner.is(Token.addrspace)) types.skipAddressSpace();
  entity.attributes = readAttributes(scanner, scope.attributeGroups);
  while (readPlacement(scope, entity));
  if (entity.defined) {
    // Rust names a personality even where panics abort. Code that would unwind is refused where it stands.
    if (scanner.accept(Token.personality)) {
      scanner.expect(Token.ptr);
      scanner.expect(Token.Global);
    }
    entity.attributes.requireSupported();
    while (scanner.accept(Token.NamedMetadata)) scanner.expect(Token.Metadata);
    if (scanner.start !== entity.bodyStart) scanner.unexpected("the function's body");
  }
  return (entity.signature = { result, parameters, variadic });
}

function readParameter({ scanner, types }: ModuleScope): Parameter {
  const { start } = scanner;
  const type = types.read();
  const passing = new Passing();
  readPassing(scanner, types, passing);
  return { passing, key: scanner.is(Token.Local) ? scanner.expect(Token.Local) : UNNAMED, start, type };
}

/** Reads a section, a COMDAT group or an alignment, if one is at hand. */
export function readPlacement({ scanner, entities, symbols }: ModuleScope, entity: Entity): boolean {
  if (scanner.accept(Token.align)) entity.alignment = scanner.readAlignment();
  else if (scanner.accept(Token.section)) entity.section = scanner.readString();
  else if (!scanner.accept(Token.comdat)) return false;
  else if (!scanner.accept(Token.OpenParen)) entity.comdat = entity.symbol;
  else {
    const key = scanner.expect(Token.Comdat);
    entity.comdat = entities.get(key)?.symbol ?? symbols.intern(scanner.nameOf(key), Binding.Local);
    scanner.expect(Token.CloseParen);
  }
  return true;
}

export function refuseExceptions(scanner: Scanner): never {
  return scanner.fail("exception handling is not supported", {
    fix: "compile C++ with -fno-exceptions, and Rust with -C panic=abort",
  });
}
