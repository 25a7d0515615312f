/**
 * Seeded random LLVM IR without undefined behaviour: odd and wide integers, floats, memory, branches, loops,
 * switches and calls, with many values live at once. Each function `fN` maps two `i64` to one.
 */

export interface Flavour {
  readonly widths: readonly number[];
  /** Whether to use operations for which a small CPU needs a runtime. */
  readonly runtime: boolean;
  /** Whether to read memory only as it was written, so that results do not depend on byte order. */
  readonly anyByteOrder?: boolean;
}

export const EVERYTHING: Flavour = {
  widths: [1, 3, 8, 8, 13, 16, 16, 24, 32, 32, 32, 33, 48, 64, 64, 64, 65, 100, 128, 200],
  runtime: true,
};

interface Value {
  readonly name: string;
  readonly bits: number;
}

const PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const FLOAT_PREDICATES = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split(" ");
const CELLS = 64;

class FunctionWriter {
  readonly lines: string[] = [];
  private pool: Value[] = [
    { name: "%a", bits: 64 },
    { name: "%b", bits: 64 },
  ];
  private names = 0;
  private block = "entry";

  constructor(
    private readonly below: (limit: number) => number,
    private readonly flavour: Flavour,
    private readonly declarations: Set<string>,
  ) {}

  write(): void {
    this.lines.push("entry:", `  %cells = alloca [${CELLS} x i8], align 16`);
    for (let at = 0; at < CELLS; at += 8)
      this.lines.push(`  store i64 ${at % 16 ? "%a" : "%b"}, ptr ${this.cell(at)}, align 8`);
    this.statements(24, 0);
    this.lines.push(`  ret i64 ${this.digest(this.pool).name}`);
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  private emit(bits: number, text: string): Value {
    const name = `%v${this.names++}`;
    this.lines.push(`  ${name} = ${text}`);
    return { name, bits };
  }

  private cell(at: number): string {
    return this.emit(0, `getelementptr i8, ptr %cells, i32 ${at}`).name;
  }

  private resize(value: Value, bits: number): Value {
    if (value.bits === bits) return value;
    const op = value.bits > bits ? "trunc" : this.pick(["sext", "zext"]);
    return this.emit(bits, `${op} i${value.bits} ${value.name} to i${bits}`);
  }

  private constant(bits: number): bigint {
    const power = 1n << BigInt(this.below(bits));
    const dense = Array.from({ length: 8 }).reduce<bigint>(
      (sum) => (sum << 30n) | BigInt(this.below(1 << 30)),
      0n,
    );
    const small = BigInt(this.below(20));
    return BigInt.asIntN(
      bits,
      this.pick([small, -small, power, power - 1n, -power, power + 1n, dense, dense % 5000n]),
    );
  }

  private variable(bits: number): string {
    const alike = this.pool.filter((value) => value.bits === bits);
    return this.resize(this.pick(alike.length > 0 && this.below(3) > 0 ? alike : this.pool), bits).name;
  }

  private operand(bits: number): string {
    return this.below(4) === 0 ? String(this.constant(bits)) : this.variable(bits);
  }

  /** Folds values into one `i64`, so that every bit of each counts. */
  private digest(values: readonly Value[]): Value {
    return values.reduce((sum, value) => {
      for (let rest = value, left = value.bits; left > 0; left -= 64) {
        const turned = this.intrinsic("fshl", 64, [sum.name, sum.name, "5"]);
        sum = this.emit(64, `add i64 ${turned.name}, ${this.resize(rest, 64).name}`);
        if (left > 64) rest = this.emit(rest.bits, `lshr i${rest.bits} ${rest.name}, 64`);
      }
      return sum;
    }, this.pool[0]);
  }

  private intrinsic(
    name: string,
    bits: number,
    inputs: readonly string[],
    flag = false,
    result = `i${bits}`,
  ): Value {
    const types = [...inputs.map(() => `i${bits}`), ...(flag ? ["i1"] : [])];
    const callee = `${result} @llvm.${name}.i${bits}`;
    this.declarations.add(`declare ${callee}(${types.join(", ")})`);
    return this.emit(
      bits,
      `call ${callee}(${types.map((type, index) => `${type} ${inputs[index] ?? "false"}`).join(", ")})`,
    );
  }

  private condition(): string {
    const bits = this.pick(this.flavour.widths);
    const test = this.emit(
      1,
      `icmp ${this.pick(PREDICATES)} i${bits} ${this.variable(bits)}, ${this.operand(bits)}`,
    ).name;
    const joined = this.below(8);
    if (joined === 0)
      return this.emit(1, `${this.pick(["and", "or", "xor"])} i1 ${test}, ${this.condition()}`).name;
    if (joined > 1) return test;
    const arms = [`i1 ${this.condition()}`, `i1 ${this.pick(["true", "false"])}`];
    return this.emit(1, `select i1 ${test}, ${(this.below(2) ? arms : arms.reverse()).join(", ")}`).name;
  }

  private statements(count: number, depth: number): void {
    for (let i = 0; i < count; i++) {
      const kind = depth < 2 ? this.below(14) : 13;
      if (kind === 0) this.loop(depth);
      else if (kind <= 2) this.fork(depth, kind === 1);
      else this.pool.push(this.expression(this.pick(this.flavour.widths)));
    }
  }

  private expression(bits: number): Value {
    const type = `i${bits}`;
    const binary = (op: string, right: string): Value =>
      this.emit(bits, `${op} ${type} ${this.variable(bits)}, ${right}`);
    const inputs = (count: number): string[] =>
      Array.from({ length: count }, (_, index) => (index ? this.operand(bits) : this.variable(bits)));
    const { runtime } = this.flavour;
    switch (bits < 3 ? this.below(4) : this.below(runtime ? 16 : 13)) {
      case 0:
        return { name: this.condition(), bits: 1 };
      case 1:
        return this.emit(
          bits,
          `select i1 ${this.condition()}, ${type} ${this.operand(bits)}, ${type} ${this.operand(bits)}`,
        );
      case 2:
        return this.memory(bits);
      case 4:
      case 5: {
        const masked = (): string => binary("and", String((1 << Math.floor(Math.log2(bits))) - 1)).name;
        return binary(
          this.pick(["shl", "lshr", "ashr"]),
          this.below(2) ? String(this.below(bits)) : masked(),
        );
      }
      case 6:
        return this.intrinsic(
          this.pick(["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"]),
          bits,
          inputs(2),
        );
      case 7: {
        const name = this.pick([
          "abs",
          "ctlz",
          "cttz",
          "ctpop",
          "bitreverse",
          ...(bits % 16 === 0 ? ["bswap"] : []),
        ]);
        return this.intrinsic(name, bits, inputs(1), ["abs", "ctlz", "cttz"].includes(name));
      }
      case 8: {
        const [high, low, amount] = inputs(3);
        // llc cannot take a remainder by an odd width above 128.
        const by = (runtime && bits <= 128) || (bits & (bits - 1)) === 0 ? amount : String(this.below(bits));
        return this.intrinsic(this.pick(["fshl", "fshr"]), bits, [high, this.below(2) ? high : low, by]);
      }
      case 9: {
        const op = this.pick([
          "sadd",
          "uadd",
          "ssub",
          "usub",
          ...(bits <= (runtime ? 64 : 8) ? ["smul", "umul"] : []),
        ]);
        const pair = this.intrinsic(`${op}.with.overflow`, bits, inputs(2), false, `{${type}, i1}`);
        return this.emit(1, `extractvalue {${type}, i1} ${pair.name}, 1`);
      }
      case 10:
        return this.call();
      case 13:
      case 14: {
        // An even divisor other than zero is safe for both signednesses.
        const constant = BigInt.asIntN(bits, this.constant(bits));
        const even = (): string => this.emit(bits, `or ${type} ${binary("shl", "2").name}, 2`).name;
        return binary(
          this.pick(["udiv", "sdiv", "urem", "srem"]),
          this.below(2) && constant !== 0n && constant !== -1n ? String(constant) : even(),
        );
      }
      case 15:
        return this.floats();
      default:
        return binary(
          this.pick(["add", "sub", "and", "or", "xor", runtime || bits <= 16 ? "mul" : "add"]),
          this.operand(bits),
        );
    }
  }

  /** Bytes that an odd width leaves over are unspecified, so only whole bytes go through memory. */
  private memory(width: number): Value {
    const bits = Math.ceil(width / 8) * 8;
    const place = (): string => {
      const at = this.below(CELLS - bits / 8 + 1) & -this.pick([1, 4, 8, 16]);
      return `ptr ${this.cell(at)}, align ${Math.min(16, at & -at || 16)}`;
    };
    const [value, written] = [this.operand(bits), place()];
    this.lines.push(`  store i${bits} ${value}, ${written}`);
    return this.emit(bits, `load i${bits}, ${this.flavour.anyByteOrder ? written : place()}`);
  }

  private call(): Value {
    const widths = Array.from({ length: 1 + this.below(11) }, () => this.pick(this.flavour.widths));
    const extensions = widths.map((bits) => (bits < 32 ? this.pick(["", " signext", " zeroext"]) : ""));
    const parameters = widths.map((bits, index) => `i${bits}${extensions[index]}`);
    const chosen = this.below(widths.length);
    const name = `@pass.${chosen}.${parameters.join(".").replaceAll(" ", "")}`;
    const type = `i${widths[chosen]}`;
    const list = parameters.map((parameter, index) => `${parameter} %p${index}`).join(", ");
    this.declarations.add(
      `define internal ${type} ${name}(${list}) noinline #0 {\n  ret ${type} %p${chosen}\n}`,
    );
    const values = widths.map((bits, index) => `${parameters[index]} ${this.operand(bits)}`);
    return this.emit(widths[chosen], `call ${type} ${name}(${values.join(", ")})`);
  }

  private floats(): Value {
    const type = this.pick(["float", "double"]);
    const number = (): string => {
      const bits = this.pick([8, 16, 24, 32, 64]);
      return this.emit(0, `${this.pick(["sitofp", "uitofp"])} i${bits} ${this.variable(bits)} to ${type}`)
        .name;
    };
    const [a, b] = [number(), number()];
    const result = this.emit(
      0,
      `${this.pick(["fadd", "fsub", "fmul", "fdiv"])} ${type} ${a}, ${this.pick([b, "2.5", "-0.0"])}`,
    ).name;
    const test = this.emit(1, `fcmp ${this.pick(FLOAT_PREDICATES)} ${type} ${result}, ${b}`).name;
    const isNumber = this.emit(1, `fcmp ord ${type} ${result}, 0.0`).name;
    const other = this.emit(
      0,
      `select i1 ${test}, ${type} ${a}, ${type} ${this.emit(0, `fneg ${type} ${b}`).name}`,
    ).name;
    const chosen = this.emit(
      0,
      `select i1 ${isNumber}, ${type} ${this.pick([result, other])}, ${type} ${other}`,
    ).name;
    if (this.below(2))
      return this.emit(
        type === "float" ? 32 : 64,
        `bitcast ${type} ${chosen} to i${type === "float" ? 32 : 64}`,
      );
    const bits = this.pick([8, 32, 64]);
    const callee = `i${bits} @llvm.${this.pick(["fptosi", "fptoui"])}.sat.i${bits}.${type === "float" ? "f32" : "f64"}`;
    this.declarations.add(`declare ${callee}(${type})`);
    return this.emit(bits, `call ${callee}(${type} ${chosen})`);
  }

  private label(): string {
    return `b${this.names++}`;
  }

  private start(label: string): void {
    this.lines.push(`${(this.block = label)}:`);
  }

  private fork(depth: number, asSwitch: boolean): void {
    const arms = Array.from({ length: asSwitch ? 2 + this.below(5) : 2 }, () => this.label());
    const join = this.label();
    if (!asSwitch) this.lines.push(`  br i1 ${this.condition()}, label %${arms[0]}, label %${arms[1]}`);
    else {
      const bits = this.pick(this.flavour.widths.filter((width) => width >= 8));
      const base = this.constant(bits);
      const stride = BigInt(this.pick([1, 1, 2, 9]));
      const low = this.emit(bits, `and i${bits} ${this.variable(bits)}, 15`).name;
      const key = this.emit(bits, `add i${bits} ${low}, ${base}`).name;
      const cases = Array.from(
        { length: this.below(12) },
        (_, index) =>
          `i${bits} ${BigInt.asIntN(bits, base + stride * BigInt(index))}, label %${this.pick(arms)}`,
      );
      this.lines.push(`  switch i${bits} ${key}, label %${arms[0]} [ ${cases.join(" ")} ]`);
    }
    const outer = this.pool;
    const widths = Array.from({ length: 1 + this.below(4) }, () => this.pick(this.flavour.widths));
    const incoming = arms.map((arm) => {
      this.pool = [...outer];
      this.start(arm);
      this.statements(this.below(4), depth + 1);
      const values = widths.map((bits) => this.operand(bits));
      this.lines.push(`  br label %${join}`);
      return values.map((value) => `[ ${value}, %${this.block} ]`);
    });
    this.start(join);
    this.pool = [
      ...outer,
      ...widths.map((bits, index) =>
        this.emit(bits, `phi i${bits} ${incoming.map((arm) => arm[index]).join(", ")}`),
      ),
    ];
  }

  /** The carried values are taken at random, so they swap and rotate. */
  private loop(depth: number): void {
    const width = this.pick(this.flavour.widths);
    const widths = Array.from({ length: 1 + this.below(5) }, () =>
      this.below(2) ? width : this.pick(this.flavour.widths),
    );
    const initial = ["0", ...widths.map((bits) => this.operand(bits))];
    const [before, header, after] = [this.block, this.label(), this.label()];
    this.lines.push(`  br label %${header}`);
    this.start(header);
    const firstPhi = this.lines.length;
    const [count, ...carried] = [16, ...widths].map((bits) => this.emit(bits, `phi i${bits}`));
    this.pool.push(...carried);
    this.statements(1 + this.below(5), depth + 1);
    const swapped = ({ bits }: Value): string =>
      this.pick(carried.filter((value) => value.bits === bits)).name;
    const next = [
      this.emit(16, `add i16 ${count.name}, 1`).name,
      ...carried.map((value) => (this.below(2) ? swapped(value) : this.variable(value.bits))),
    ];
    const again = this.emit(1, `icmp ult i16 ${next[0]}, ${2 + this.below(4)}`).name;
    this.lines.push(`  br i1 ${again}, label %${header}, label %${after}`);
    next.forEach(
      (value, index) =>
        (this.lines[firstPhi + index] += ` [ ${initial[index]}, %${before} ], [ ${value}, %${this.block} ]`),
    );
    this.start(after);
  }
}

/** Functions `f0` and so on, which have the attributes `#0`. */
/** Gives numbers from zero up to a limit. */
export function seededBelow(seed: number): (limit: number) => number {
  let state = seed;
  return (limit) => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const remixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((remixed ^ (remixed >>> 15)) >>> 0) % limit;
  };
}

export function randomFunctions(seed: number, count: number, flavour: Flavour): string {
  const below = seededBelow(seed);
  const declarations = new Set<string>();
  const functions = Array.from({ length: count }, (_, index) => {
    const writer = new FunctionWriter(below, flavour, declarations);
    writer.write();
    return `define i64 @f${index}(i64 %a, i64 %b) #0 {\n${writer.lines.join("\n")}\n}`;
  });
  return `${[...functions, ...declarations].join("\n")}\n`;
}

export const INPUTS: readonly (readonly [bigint, bigint])[] = [
  [0n, -1n],
  [0x1234_5678_9abc_def1n, 7n],
  [-0x7fff_ffff_8000_0080n, 0x0f0f_00ff_7fff_8001n],
];

function calls(count: number): string[] {
  return Array.from({ length: count }, (_, index) =>
    INPUTS.map(([a, b]) => `call i64 @f${index}(i64 ${a}, i64 ${b})`),
  ).flat();
}

/** A `main` that prints every function's result on every input, one a line. */
export function printingMain(count: number): string {
  const body = calls(count).map(
    (call, at) => `  %r${at} = ${call}\n  call i32 (ptr, ...) @printf(ptr @format, i64 %r${at})`,
  );
  return `@format = private constant [6 x i8] c"%lld\\0A\\00"
declare i32 @printf(ptr, ...)
define i32 @main() #0 {\n${body.join("\n")}\n  ret i32 0\n}\n`;
}

/** A `main` that needs no library. It returns 0, or one more than the number of the first function that is wrong. */
export function checkingMain(expected: readonly string[]): string {
  const body = calls(expected.length / INPUTS.length).map(
    (call, at) => `  %r${at} = ${call}
  %ok${at} = icmp eq i64 %r${at}, ${expected[at]}
  br i1 %ok${at}, label %next${at}, label %wrong${at}
wrong${at}:
  ret i16 ${1 + Math.floor(at / INPUTS.length)}
next${at}:`,
  );
  return `define signext i16 @main() #0 {\n${body.join("\n")}\n  ret i16 0\n}\n`;
}
