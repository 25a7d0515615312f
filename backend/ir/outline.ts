/**
 * The first look at a module: finds every type, attribute group, metadata node, variable and function, and
 * gives each global its symbol. Types, initial values and bodies are stepped over, since they may refer to
 * what comes later.
 */
import { UserError } from "../diagnostics.ts";
import { Binding, SymbolKind, Visibility } from "../object/symbols.ts";
import { AttributeSet } from "./attributes.ts";
import { readQuoted, type Quoted } from "./header.ts";
import { ThreadModel } from "./module.ts";
import type { Scanner } from "./scanner.ts";
import { Entity, type ModuleScope } from "./scope.ts";
import { Token } from "./tokens.ts";

/** Fills `scope` from where its scanner stands, and returns the `module asm` lines. */
export function readOutline(scope: ModuleScope): Quoted[] {
  const { scanner } = scope;
  const assembly: Quoted[] = [];
  while (!scanner.is(Token.End)) {
    const { start, token, value } = scanner;
    if (token === Token.Metadata || token === Token.NamedMetadata) scope.metadata.index();
    else if (token === Token.define || token === Token.declare) outlineFunction(scope);
    else if (token === Token.Global) outlineVariable(scope);
    else if (scanner.accept(Token.attributes)) readAttributeGroup(scope);
    else if (scanner.accept(Token.module)) {
      scanner.expect(Token.asm);
      assembly.push(readQuoted(scanner));
    } else if (scanner.accept(Token.Local)) {
      scanner.expect(Token.Equals);
      scanner.expect(Token.type);
      scope.types.declare(value, start);
      scanner.skipStatement();
    } else if (
      token === Token.Comdat ||
      token === Token.Summary ||
      token === Token.uselistorder ||
      token === Token.uselistorder_bb
    ) {
      scanner.skipStatement();
    } else {
      scanner.unexpected("a function, a variable or another part of an LLVM module");
    }
  }
  findBlockAddresses(scope);
  return assembly;
}

function readAttributeGroup({ scanner, attributeGroups }: ModuleScope): void {
  if (!scanner.is(Token.AttributeGroup)) scanner.unexpected("a group's number");
  const set = new AttributeSet();
  attributeGroups.set(scanner.expect(Token.AttributeGroup), set);
  scanner.expect(Token.Equals);
  scanner.expect(Token.OpenBrace);
  while (!scanner.accept(Token.CloseBrace)) set.read(scanner);
}

function outlineFunction(scope: ModuleScope): void {
  const { scanner } = scope;
  const keyword = scanner.token;
  scanner.next();
  while (scanner.accept(Token.NamedMetadata)) scanner.expect(Token.Metadata);
  const linkage = readLinkage(scanner);
  const detailsStart = scanner.start;
  skipTo(scanner, Token.Global, "the function's name");
  const entity = declare(scope, scanner.value, scanner.start, keyword, linkage);
  entity.detailsStart = detailsStart;
  if (keyword === Token.declare) return scanner.skipStatement();
  skipTo(scanner, Token.OpenBrace, "the function's body");
  entity.bodyStart = scanner.start;
  entity.bodyEnd = scanner.skipBody();
}

function skipTo(scanner: Scanner, token: Token, wanted: string): void {
  while (!scanner.is(token)) {
    if (scanner.is(Token.End) || scanner.is(Token.define) || scanner.is(Token.declare))
      scanner.unexpected(wanted);
    scanner.skipBracketed();
  }
}

function outlineVariable(scope: ModuleScope): void {
  const { scanner } = scope;
  const { start } = scanner;
  const key = scanner.expect(Token.Global);
  scanner.expect(Token.Equals);
  const linkage = readLinkage(scanner);
  if (scanner.is(Token.addrspace)) scope.types.skipAddressSpace();
  const keyword = scanner.token;
  if (keyword === Token.ifunc) scanner.fail("ifunc is not supported");
  if (keyword < Token.global || keyword > Token.alias) scanner.unexpected("'global', 'constant' or 'alias'");
  declare(scope, key, start, keyword, linkage).detailsStart = scanner.end;
  scanner.skipStatement();
}

interface Linkage {
  /** `Token.End` where none is written. */
  kind: Token;
  visibility: Visibility;
  local: boolean;
  unnamedAddress: boolean;
  threadModel: ThreadModel;
}

const THREAD_MODELS = new Map([
  ["localdynamic", ThreadModel.Dynamic],
  ["initialexec", ThreadModel.InitialExec],
  ["localexec", ThreadModel.LocalExec],
]);

function readLinkage(scanner: Scanner): Linkage {
  const linkage: Linkage = {
    kind: Token.End,
    visibility: Visibility.Default,
    local: false,
    unnamedAddress: false,
    threadModel: ThreadModel.None,
  };
  while (scanner.token >= Token.private && scanner.token <= Token.externally_initialized) {
    const { token } = scanner;
    scanner.next();
    if (token <= Token.available_externally) linkage.kind = token;
    else if (token === Token.dso_local) linkage.local = true;
    else if (token === Token.hidden) linkage.visibility = Visibility.Hidden;
    else if (token === Token.protected) linkage.visibility = Visibility.Protected;
    else if (token === Token.unnamed_addr) linkage.unnamedAddress = true;
    else if (token === Token.thread_local) {
      linkage.threadModel = ThreadModel.Dynamic;
      if (!scanner.accept(Token.OpenParen)) continue;
      linkage.threadModel =
        THREAD_MODELS.get(scanner.spelling()) ?? scanner.unexpected("a thread-local model");
      scanner.next();
      scanner.expect(Token.CloseParen);
    }
  }
  return linkage;
}

function declare(scope: ModuleScope, key: number, start: number, keyword: Token, linkage: Linkage): Entity {
  const { scanner, symbols } = scope;
  const { kind, visibility } = linkage;
  const entity = new Entity(scanner.nameOf(key), scanner.spanAt(start));
  if (scope.entities.has(key)) scanner.failAt(start, `@${entity.name} is declared twice`);
  scope.entities.set(key, entity);
  entity.keyword = keyword;
  const elsewhere = !entity.isFunction && keyword !== Token.alias && kind === Token.external;
  entity.defined =
    keyword !== Token.declare &&
    !elsewhere &&
    kind !== Token.extern_weak &&
    kind !== Token.available_externally;
  if (entity.name.startsWith("llvm.")) return entity;
  if (kind === Token.appending) scanner.failAt(start, "only LLVM's own arrays can have appending linkage");

  const binding = bindingOf(kind);
  if (!entity.defined && binding < Binding.Global) scanner.failAt(start, "a declaration must be external");
  entity.local =
    linkage.local ||
    binding < Binding.Global ||
    (visibility !== Visibility.Default && kind !== Token.extern_weak);
  entity.common = kind === Token.common;
  entity.unnamedAddress = linkage.unnamedAddress;
  entity.threadModel = linkage.threadModel;

  // A leading \01 asks that the rest be taken as it is.
  const plain = key & 1 ? entity.name : `__unnamed_${entity.name}`;
  const name = plain.startsWith("\x01") ? plain.slice(1) : kind === Token.private ? `.L${plain}` : plain;
  if (name === "" || name.includes("\0")) scanner.failAt(start, "a symbol cannot have this name");
  entity.symbol = symbols.intern(name, binding);
  const namesake = scope.bySymbol.get(entity.symbol);
  if (namesake?.defined) {
    if (entity.defined) scanner.failAt(start, `the symbol ${name} is defined twice`);
    return entity;
  }
  scope.bySymbol.set(entity.symbol, entity);
  const info = symbols.info(entity.symbol);
  info.binding = binding;
  info.visibility = visibility;
  if (entity.threadModel !== ThreadModel.None) info.kind = SymbolKind.ThreadLocal;
  else if (entity.defined) info.kind = entity.isFunction ? SymbolKind.Function : SymbolKind.Object;
  return entity;
}

function bindingOf(linkage: Token): Binding {
  if (linkage === Token.private) return Binding.Temporary;
  if (linkage === Token.internal) return Binding.Local;
  return linkage >= Token.extern_weak && linkage <= Token.linkonce_odr ? Binding.Weak : Binding.Global;
}

/** A function must know which of its blocks need labels, though the code that names them may come after it. */
function findBlockAddresses(scope: ModuleScope): void {
  const { scanner } = scope;
  const find = (from: number): number => scanner.text.indexOf("kaddress", from, "latin1");
  for (let at = find(4); at >= 0; at = find(at + 1)) {
    if (scanner.text.toString("latin1", at - 4, at) !== "bloc") continue;
    try {
      scanner.seek(at - 4);
      if (scanner.is(Token.blockaddress)) scope.readBlockAddress();
    } catch (error) {
      // This is part of a comment or a string, or else it is reported when it is read in earnest.
      if (!(error instanceof UserError)) throw error;
    }
  }
}
