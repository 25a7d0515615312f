/** What is known of a module as a whole while its parts are read. */
import type { Span } from "../diagnostics.ts";
import { NO_SYMBOL, SymbolTable, type SymbolId } from "../object/symbols.ts";
import { NO_ATTRIBUTES, type AttributeSet, type Passing } from "./attributes.ts";
import type { DataLayout } from "./header.ts";
import type { Intrinsic } from "./intrinsics/intrinsic.ts";
import { Metadata } from "./metadata.ts";
import { ThreadModel, type Global } from "./module.ts";
import type { Scanner } from "./scanner.ts";
import { Token } from "./tokens.ts";
import { TypeReader, type IrType } from "./types.ts";

export const UNNAMED = -1;

export interface Parameter {
  readonly type: IrType;
  readonly passing: Passing;
  /** The key of its name, or `UNNAMED`. */
  readonly key: number;
  readonly start: number;
}

export interface Signature {
  readonly result: Parameter;
  readonly parameters: readonly Parameter[];
  readonly variadic: boolean;
}

/** The label of a block that a `blockaddress` names. */
export interface BlockLabel {
  readonly symbol: SymbolId;
  /** Where it is used; -1 while only a search of the text, which also sees comments, has come across it. */
  usedAt: number;
  missing: boolean;
}

/** A function, variable or alias. */
export class Entity implements Global {
  /** `NO_SYMBOL` for the names that LLVM reserves. */
  symbol = NO_SYMBOL;
  defined = false;
  local = false;
  threadModel = ThreadModel.None;
  alignment = 1;
  section: string | undefined = undefined;
  comdat: SymbolId | undefined = undefined;

  /** The word that says what it is: `define`, `declare`, `global`, `constant` or `alias`. */
  keyword = Token.declare;
  common = false;
  unnamedAddress = false;
  /** Where the text after its linkage starts. */
  detailsStart = 0;
  /** The offsets of a body's braces. */
  bodyStart = 0;
  bodyEnd = 0;
  signature: Signature | undefined = undefined;
  attributes = NO_ATTRIBUTES;
  intrinsic: Intrinsic | undefined = undefined;
  /** By the key of the block's name. */
  blockLabels: Map<number, BlockLabel> | undefined = undefined;

  constructor(
    readonly name: string,
    readonly span: Span,
  ) {}

  get isFunction(): boolean {
    return this.keyword === Token.define || this.keyword === Token.declare;
  }
}

export class ModuleScope {
  readonly symbols = new SymbolTable();
  readonly types: TypeReader;
  readonly metadata: Metadata;
  /** By the key of their names, in the order of the file. */
  readonly entities = new Map<number, Entity>();
  readonly bySymbol = new Map<SymbolId, Entity>();
  readonly attributeGroups = new Map<number, AttributeSet>();

  constructor(
    readonly scanner: Scanner,
    readonly layout: DataLayout,
  ) {
    this.types = new TypeReader(scanner, layout);
    this.metadata = new Metadata(scanner);
  }

  /** The entity that the global name at hand refers to. */
  entityAtHand(): Entity {
    const { scanner } = this;
    if (scanner.token !== Token.Global) scanner.unexpected("a global name");
    return (
      this.entities.get(scanner.value) ?? scanner.fail(`@${scanner.nameOf(scanner.value)} is not declared`)
    );
  }

  /** Reads `blockaddress(@function, %block)`. */
  readBlockAddress(): BlockLabel {
    const { scanner } = this;
    scanner.expect(Token.blockaddress);
    scanner.expect(Token.OpenParen);
    const owner = this.entityAtHand();
    if (!owner.isFunction || !owner.defined) scanner.fail(`@${owner.name} is not a function with a body`);
    scanner.next();
    scanner.expect(Token.Comma);
    const key = scanner.expect(Token.Local);
    scanner.expect(Token.CloseParen);
    let label = (owner.blockLabels ??= new Map()).get(key);
    if (label === undefined) {
      owner.blockLabels.set(key, (label = { symbol: this.symbols.newLabel(), usedAt: -1, missing: false }));
    }
    return label;
  }
}
