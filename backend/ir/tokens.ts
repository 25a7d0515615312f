/** The tokens of LLVM IR. A keyword is named as it is spelt, and the scanner's table is built from that. */
// prettier-ignore
export enum Token {
  End, Equals, Comma, Ellipsis, Bar, Bang,
  OpenParen, CloseParen, OpenBracket, CloseBracket, OpenBrace, CloseBrace, OpenAngle, CloseAngle,
  /** The scanner's `value` is a name's key. */
  Local, Global, Comdat, Label,
  /** The scanner's `value` is the number. */
  Integer, IntegerType, Metadata, AttributeGroup,
  /** An integer of more than nine digits. */
  LongInteger,
  /** An integer that starts `u0x` or `s0x`. */
  Hexadecimal,
  Float, String, Bytes, NamedMetadata, Summary,
  /** All the `, !name !0` that end a line. */
  Attachments,
  /** A word that is no keyword. */
  Word,

  add, sub, mul, udiv, sdiv, urem, srem, and, or, xor, shl, lshr, ashr,
  fadd, fsub, fmul, fdiv, frem, fneg,
  trunc, zext, sext, fptrunc, fpext, fptoui, fptosi, uitofp, sitofp, ptrtoint, ptrtoaddr, inttoptr, bitcast,
  icmp, fcmp, select, freeze, getelementptr,
  extractelement, insertelement, shufflevector, extractvalue, insertvalue,
  alloca, load, store, fence, cmpxchg, atomicrmw, va_arg, phi, call, tail, musttail, notail,
  ret, br, switch, indirectbr, unreachable, resume, callbr,
  invoke, landingpad, catchswitch, catchpad, catchret, cleanuppad, cleanupret, personality,

  // The flags of operations
  nsw, nuw, exact, disjoint, nneg, samesign, inbounds, nusw, nnan, fast, ninf, nsz, arcp, contract, afn, reassoc,

  eq, ne, slt, sle, sgt, sge, ult, ule, ugt, uge, ueq, une, oeq, one, olt, ole, ogt, oge, ord, uno,
  unordered, monotonic, acquire, release, acq_rel, seq_cst,

  void, ptr, float, double, fp128, half, bfloat, x86_fp80, ppc_fp128, label, metadata, token,
  x, vscale, opaque, addrspace,
  true, false, null, undef, poison, zeroinitializer, splat, blockaddress, dso_local_equivalent, no_cfi,

  source_filename, target, triple, datalayout, module, asm, type, attributes, declare, define,
  global, constant, alias, ifunc, section, comdat, uselistorder, uselistorder_bb,
  private, internal, external, extern_weak, weak, weak_odr, linkonce, linkonce_odr, common, appending,
  available_externally, dso_local, dso_preemptable, default, hidden, protected, thread_local,
  unnamed_addr, local_unnamed_addr, externally_initialized,
  to, atomic, volatile, syncscope, inrange, sideeffect, ccc, fastcc, coldcc,

  // Attributes of parameters and results: first those that say how to pass them, then mere promises.
  align, signext, zeroext, byval, sret, inreg,
  noundef, nonnull, noalias, nocapture, captures, dereferenceable, dereferenceable_or_null, range, returned,
  immarg, nofpclass, writable, initializes, dead_on_unwind, dead_on_return, allocalign, allocptr, elementtype,
  noext, nofree, readonly, readnone, writeonly,
}

export const FIRST_KEYWORD = Token.add;
export const LAST_KEYWORD = Token.writeonly;

const PUNCTUATION = "=,…|!()[]{}<>";

/** The token that one character is by itself, or `Token.End`. */
export function punctuation(character: string): Token {
  return PUNCTUATION.indexOf(character) + 1;
}

export function describeToken(token: Token): string {
  if (token >= FIRST_KEYWORD) return `'${Token[token]}'`;
  if (token <= Token.CloseAngle) return `'${PUNCTUATION[token - 1]}'`;
  if (token === Token.Local || token === Token.Global) return `a ${Token[token].toLowerCase()} name`;
  return token === Token.Integer ? "a number" : `a ${Token[token].toLowerCase()}`;
}
