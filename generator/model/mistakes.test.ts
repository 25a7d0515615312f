import { expect, test } from "vitest";
import { mistakesIn } from "../../tests/support/spec.ts";
import { TOY } from "../../tests/support/toy.ts";

const added = (text) => ({ "a.yaml": TOY, "b.yaml": text });
const changed = (from, to) => TOY.replace(from, to);
const instruction = (keys) => added(`instructions:\n  x: { ${keys} }`);
const three = (keys) => instruction(`format: Three, fn: 3, ${keys}`);
const encoded = (operands, syntax, encoding) =>
  instruction(`operands: { ${operands} }, syntax: "${syntax}", encoding: "${encoding}"`);
const pseudo = (operands, expand) => instruction(`operands: { ${operands} }, expand: "${expand}"`);
const pattern = (keys) => added(`patterns:\n  - { ${keys} }`);
const alias = (keys) => added(`aliases:\n  - { ${keys} }`);
const timed = (name, classes, unit = "u") =>
  `  ${name}: { units: [u], classes: { ${classes.map((each) => `${each}: { stages: [{ cycles: 1, units: [${unit}] }], latency: 1 }`)} } }\n`;
const TIMED =
  "version: 1\npointerBits: 8\ninstructions:\n  x: { syntax: x, encoding: 00000000, itinerary: alu }\nitineraries:\n";
const ABI =
  "stackPointer: sp, framePointer: r6, link: r5, scratch: r4, stackAlignment: 2, arguments: [], results: []";

test("the toy CPU has no mistake", () => expect(mistakesIn(TOY)).toEqual([]));

test("encodings may cross where the number in a field names no register", () => {
  const crossing = (registers) =>
    mistakesIn(
      added(`classes: { S: { registers: [${registers}] } }
instructions:
  x: { operands: { a: S }, syntax: "x {a}", encoding: "1111111111 a 000" }
  y: { operands: { a: S }, syntax: "y {a}", encoding: "1111111111 000 a" }`),
    );
  expect(crossing("r1..r7")).toEqual([]);
  expect(crossing("r0..r6").join()).toContain("'y' and 'x' decode alike: 0xffc0 could be either");
});

// prettier-ignore
test.each([
  // Features and registers
  [three("requires: [mult]"), "[mult] unknown feature 'mult' (did you mean 'mul'?)"],
  [three("requires: [mul], unless: [mul]"), "[x] 'x' requires a feature that its 'unless' rules out"],
  [added("features: { a: { implies: [b] }, b: { implies: [a] } }"), "[a] the feature 'a' is defined in terms of itself"],
  [added("features: { size: {} }"), "[size] every target has the feature 'size' already"],
  [added("defaults: { cpu: fast }"), "[fast] unknown CPU 'fast'"],
  [changed("bits: 16, aliases", "bits: 0, aliases"), "[0] expected a number from 1 to 4096, found 0"],
  [changed("aliases: { sp: r7 }", "names: [a, b]"), "[[a, b]] there are 2 names here for 8 registers"],
  [added("registers: { sp: { bits: 16 } }"), "[sp] 'sp' names two registers"],
  [added("registers: { pc: { bits: 16 } }"), "[pc] 'pc' has a meaning of its own in expressions"],
  [added("subRegisters: { low: { offset: 0, bits: 8 } }\nregisters: { w: { bits: 32, parts: { low: [r0] } } }"), "[[r0]] r0 has 16 bits, but 'low' has 8"],
  [added("subRegisters: { top: { offset: 24, bits: 16 } }\nregisters: { w: { bits: 32, parts: { top: [r0] } } }"), "[top] 'top' is not a smaller part of the 32 bits of w"],
  [changed("[r0..r7]", "[r0..r8]"), "[r0..r8] unknown register 'r8'"],
  [changed("[r0..r7]", "[r0..r7, sp]"), "[sp] 'sp' is in this list twice"],
  [added("registers: { f: { bits: 1 } }\nclasses: { S: { registers: [r0, f] } }"), "f has 1 bits, but r0 has 16"],
  [added("classes: { S: { registers: [r0], types: [i32] } }"), "[i32] i32 does not fit in registers of 16 bits"],
  [added("classes: { S: { registers: [r0], types: [int] } }"), "[int] unknown type 'int'"],
  [added("banks: { r: { classes: [R] } }"), "[r] the bank 'r' is named like a class"],
  [added("banks: { Main: { classes: [R], copyCost: { Mian: 1 } } }"), "[Mian] unknown bank 'Mian' (did you mean 'Main'?)"],
  [added("classes: { S: { within: R, registers: [r0] } }\nbanks: { B: { classes: [S] } }"), "[S] S is 'within' another class"],
  // Operands, syntax and encodings
  [added("operands: { R: { bits: 2 } }"), "[R] 'R' is also the name of a class"],
  [added("operands: { i: { bits: 2, names: { five: 5 } } }"), "[5] 5 does not fit i, which takes a number from 0 to 3"],
  [added("operands: { i: { bits: 4, align: 3 } }"), "[3] 3 is not a power of two"],
  [added("operands: { i: { bits: 4, relocations: [ABZ] } }"), "[ABZ] unknown relocation 'ABZ' (did you mean 'ABS'?)"],
  [three("operands: { d: out smal, a: R, b: R }"), "[smal] unknown class or kind of immediate 'smal' (did you mean 'small'?)"],
  [three("operands: { d: out small, a: R, b: R }"), "[out small] 'small' is an immediate, which stands alone"],
  [three("operands: { d: out R f32, a: R, b: R }"), "[f32] R does not hold f32 (it holds i16)"],
  [three("operands: { d: early R, a: R, b: R }"), "only an output can be 'early'"],
  [instruction("format: Tree"), "[Tree] unknown format 'Tree' (did you mean 'Three'?)"],
  [added("formats: { A: { format: B }, B: { format: A } }"), "[A] the format 'A' is defined in terms of itself"],
  [instruction("format: Three"), "[x] 'x' gives no value for the field 'fn'"],
  [instruction("format: Three, nf: 3"), "[nf] 'nf' is neither a key of instructions nor a field of this encoding (did you mean 'fn'?)"],
  [instruction("format: Three, fn: 8"), "[8] 8 does not fit in the 3 bits of 'fn'"],
  [instruction("syntax: x"), "[x] 'x' needs an 'encoding', or an 'expand'"],
  [instruction("encoding: 11111111"), "[x] 'x' needs a 'syntax'"],
  [three('syntax: "x {d}, {a}"'), "the syntax leaves out the operand 'b'"],
  [three('syntax: "x {d}, {a}, {bb}"'), "[{bb}] unknown operand 'bb' (did you mean 'b'?)"],
  [three('syntax: "{d} = {a} + {b}"'), "the syntax must start with the mnemonic"],
  [encoded("a: R", "x {a}", "1111 a"), "this encoding has 7 bits, but it must fill from 1 to 16 whole bytes"],
  [encoded("a: R", "x {a}", "11111111"), "the encoding leaves out the operand 'a'"],
  [encoded("a: R", "x {a}", "111111 a[1:0]"), "the bits of 'a' in this encoding cannot tell r4 from r0"],
  [encoded("i: small", "x {i}", "1111 i[5:4] i[1:0]"), "the encoding leaves out i[3:2]"],
  [encoded("i: small", "x {i}", "1 i[5:2] i[2:0]"), "[i[2:0]] i[2] is in this encoding twice"],
  [encoded("imm: small", "x {imm}", "11 im"), "[im] unknown operand 'im' (did you mean 'imm'?)"],
  [encoded("", "x", "0x12"), "[0x12] expected bits, field:width or an operand"],
  [instruction("format: Three, fn: 1"), "[x] 'x' and 'add' decode alike: 0x0200 could be either"],
  [encoded("a: R, b: R, c: R", "x {a}, {b}, {c}", "0000 a 000 b c"), "[x] 'x' and 'add' decode alike"],
  // Meanings and expansions
  [three('does: "d = a + c"'), "[c] unknown name 'c'"],
  [three('does: "d = a[7:0]"'), "[a[7:0]] expected i16, but this is i8"],
  [three('does: "a = b"'), "[a] 'a' is an input"],
  [three('does: "mem16[a] = b"'), "this meaning never writes the output 'd'"],
  [three("means: x"), "[x] 'x' has 'means', which is for short forms"],
  [added("functions: { twice: x + x }"), "[twice] a function's key is its name and parameters"],
  [added("functions: { 'clz(x)': x }"), "clz() is built in"],
  [added("functions: { 'f(x)': x + }\ninstructions: { x: { format: Three, fn: 3, does: 'd = f(a)' } }"), "expected a value, found the end"],
  [pseudo("d: out R", "d = ad(d, d)"), "[ad] unknown instruction 'ad' (did you mean 'add'?)"],
  [pseudo("d: out R", "d = x()"), "[x] the instruction 'x' is defined in terms of itself"],
  [pseudo("d: out R", "d = add(d)"), "[add(d)] add() takes a, b, but is given 1"],
  [pseudo("d: out R", "add(d, d)"), "add() writes 'd', so assign it to a register"],
  [pseudo("d: out R", "d = add(add(d, d), d)"), "[add(d, d)] 'a' needs an operand or a register by name"],
  [pseudo("d: out R", "d = addi(d, 32)"), "[32] 32 does not fit small, which takes a number from -32 to 31"],
  [pseudo("d: out R, i: word", "d = addi(d, i)"), "[i] this needs a number from -32 to 31, but 'i' is a number from 0 to 65535"],
  [pseudo("d: out R, a: R", "a = add(a, a); d = add(a, a)"), "'a' is an input"],
  [pseudo("d: out R", "r0 = add(r0, r0)"), "this expansion never writes 'd'"],
  [pseudo("d: out R", "here: d = set(%hi(here))"), "[%hi(here)] 'i' is a word, which has no relocation for %hi"],
  [pseudo("a: R", "bz(a, out); out:"), "[out] a label needs an instruction after it"],
  [added('classes: { S: { registers: [r0..r3] } }\ninstructions:\n  y: { operands: { a: S }, syntax: "y {a}", encoding: "111111 a" }\n  x: { operands: { a: R }, expand: "y(a)" }'),
    "[a] this needs the class S, but 'a' is in R and may be r4"],
  [three('far: "d = add(a, b)"'), "'far' is for real instructions that have a relative operand"],
  // Patterns
  [pattern('match: "x + y", emit: "add(x, z)"'), "[z] unknown name 'z'"],
  [pattern('match: "x + c", emit: "addi(x, c)"'), "[c] 'c' is not a constant"],
  [pattern('match: "x + c", with: { c: constant }, if: "x == 0", emit: "addi(x, c)"'), "[x] 'x' is not a constant"],
  [pattern('match: "x + 1", with: { c: constant }, emit: x'), "[c] 'c' is not in the match"],
  [pattern("match: s, with: { s: absolut }, emit: set(s)"), "(did you mean 'absolute'?)"],
  [pattern('match: "mem16[x] = y; pc = x", emit: "big(0)"'), "a pattern matches one value, or one store, jump or event"],
  [pattern('match: "x + 1", emit: "big(0)"'), "[big(0)] big() has no output to give a value"],
  // Aliases, short forms, relocations and conventions
  [alias('syntax: "inc {d}, {n}", means: "d = addi(d, 1)"'), "[n] nothing tells what kind of operand 'n' is"],
  [alias('syntax: "two {d}", means: "d = addi(d, 1); d = addi(d, 1)", print: true'), "[true] only an alias for one real instruction"],
  [added('shortForms: { s: { syntax: s, encoding: "1111111111111111", means: "r0 = add(r0, r0)" } }'), "'s' is no shorter than 'add'"],
  [added('shortForms: { s: { operands: { i: small }, syntax: "s {i}", encoding: "11 i", means: "r0 = addi(r0, i + 1)" } }'), "a short form means one real instruction"],
  [added(`functions: { 'f(x)': x + x }\nrelocations: { X: { number: 9, bits: 8, value: "${"f(".repeat(40)}S${")".repeat(40)}" } }`), "more than 10000 parts"],
  [added("relocations: { X: { number: 1 } }"), "[1] ABS has the number 1 too"],
  [added("relocations: { X: { number: 9, bits: 8, value: A } }"), "[A] unknown name 'A'"],
  [encoded("i: word", "x {i}", "1111 i 1111"), "[x] 'x' holds its word in other bits than 'set'"],
  [added("memory: { a: { start: 0, size: 8 }, b: { start: 7, size: 1 } }"), "[b] the region 'b' overlaps 'a'"],
  [added("memory: { a: { start: 0, size: 8, holds: [cod] } }"), "(did you mean 'code'?)"],
  [changed('comment: ";"', "options: { fast: +mull }"), "[+mull] expected '+' or '-' and a feature, found '+mull' (did you mean 'mul'?)"],
  [added(`abis: { c: { ${ABI.replace("link: r5, ", "")} } }`), "[c] the ABI 'c' needs 'link'"],
  [added(`abis: { c: { ${ABI.replace("r5", "r7")} } }`), "gives r7 two of the roles"],
  [added(`abis: { c: { ${ABI.replace("results: []", "results: [{ registers: [r4] }]")} } }`), "passes values in r4, which has another role"],
  // Itineraries
  [TIMED + timed("a", ["aul"]), "[alu] unknown itinerary class 'alu' (did you mean 'aul'?)"],
  [TIMED + timed("a", ["alu"]) + timed("b", ["load"]), "[b] the itinerary 'b' lacks the class 'alu'"],
  [TIMED + timed("a", ["alu"], "v"), "[v] unknown unit 'v'"],
  [TIMED.replace(", itinerary: alu", "") + timed("a", ["alu"]), "[x] 'x' has no itinerary class"],
].map(([source, message]) => [message, source]))("reports only %s", (message, source) => {
  expect(mistakesIn(source)).toEqual([expect.stringContaining(message)]);
});

test("one run reports every mistake, and none that follows from another", () => {
  const source = changed("small: { bits: 6", "small: { bist: 6")
    .replace("d = a + b", "d = a + q")
    .replace("fn: 2", "fn: 9")
    .replace("d = a * b", "d = a * w");
  expect(mistakesIn(source).map((mistake) => /^\[(.*?)\]/.exec(mistake)[1])).toEqual(["bist", "q", "9", "w"]);
});

test("encodings may overlap if one is more specific, or if features keep them apart", () => {
  expect(mistakesIn(encoded("a: R", "x {a}", "0000 001 a 000 000"))).toEqual([]);
  expect(mistakesIn(instruction("format: Three, fn: 2, unless: [mul]"))).toEqual([]);
});
