/** Seeded random LLVM IR on vectors of many shapes, without undefined behaviour. Each function `fN` maps two `i64` to one. */
import { seededBelow } from "./random-ir.ts";

export interface VectorFlavour {
  readonly steps: number;
  readonly floatsToIntegers: boolean;
}

interface Shape {
  readonly count: number;
  readonly lane: string;
}

interface Vector extends Shape {
  readonly name: string;
}

const INTEGERS = ["i8", "i16", "i32", "i32", "i64"];
const FLOATS = ["float", "double"];
const COUNTS = [2, 2, 3, 4, 4, 4, 8, 8, 16, 16, 32, 64];
const BYTES = 1024;

const bitsIn = (lane: string): number =>
  lane === "float" ? 32 : lane === "double" ? 64 : Number(lane.slice(1));
const isFloat = ({ lane }: Shape): boolean => FLOATS.includes(lane);
const typeOf = ({ count, lane }: Shape): string => `<${count} x ${lane}>`;
const typed = (vector: Vector): string => `${typeOf(vector)} ${vector.name}`;
const suffixOf = (shape: Shape): string =>
  `v${shape.count}${isFloat(shape) ? "f" : "i"}${bitsIn(shape.lane)}`;

const HELPERS = `
define internal i64 @digest(i64 %start, ptr %from, i32 %count) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ %start, %entry ], [ %mixed, %loop ]
  %at = getelementptr i8, ptr %from, i32 %i
  %byte = load i8, ptr %at
  %wide = zext i8 %byte to i64
  %added = add i64 %sum, %wide
  %mixed = mul i64 %added, 6364136223846793005
  %high = lshr i64 %mixed, 56
  %new = trunc i64 %high to i8
  store i8 %new, ptr %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret i64 %mixed
}
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
`;

class FunctionWriter {
  readonly lines: string[] = [];
  private pool: Vector[] = [];
  private names = 0;
  private block = "entry";

  constructor(
    private readonly below: (limit: number) => number,
    private readonly declarations: Set<string>,
    private readonly flavour: VectorFlavour,
  ) {}

  write(): void {
    this.lines.push(
      "entry:",
      `  %cells = alloca [${BYTES} x i8], align 64`,
      `  %out = alloca [512 x i8], align 64`,
    );
    this.lines.push(`  call void @llvm.memset.p0.i32(ptr %cells, i8 1, i32 ${BYTES}, i1 false)`);
    let sum = this.scalar(`call i64 @digest(i64 ${this.scalar("xor i64 %a, %b")}, ptr %cells, i32 ${BYTES})`);
    for (let step = 0; step < this.flavour.steps; step++)
      this.pool.push(this.below(8) === 0 ? this.loop() : this.value());
    for (const vector of this.pool.slice(-8)) {
      this.lines.push(`  store ${typed(this.withoutNans(vector))}, ptr %out, align 64`);
      sum = this.scalar(
        `call i64 @digest(i64 ${sum}, ptr %out, i32 ${(vector.count * bitsIn(vector.lane)) / 8})`,
      );
    }
    this.lines.push(`  ret i64 ${this.scalar(`call i64 @digest(i64 ${sum}, ptr %cells, i32 ${BYTES})`)}`);
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  private scalar(text: string): string {
    const name = `%v${this.names++}`;
    this.lines.push(`  ${name} = ${text}`);
    return name;
  }

  private emit({ count, lane }: Shape, text: string): Vector {
    return { count, lane, name: this.scalar(text) };
  }

  private intrinsic(name: string, result: string, inputs: readonly string[]): string {
    this.declarations.add(
      `declare ${result} @llvm.${name}(${inputs.map((input) => /^(<.*?>|\S+)/.exec(input)?.[1]).join(", ")})`,
    );
    return this.scalar(`call ${result} @llvm.${name}(${inputs.join(", ")})`);
  }

  private laneWise(name: string, inputs: readonly Vector[], ...more: string[]): Vector {
    const [first] = inputs;
    return {
      ...first,
      name: this.intrinsic(`${name}.${suffixOf(first)}`, typeOf(first), [...inputs.map(typed), ...more]),
    };
  }

  private constant(shape: Shape, valueAt: (index: number) => number): Vector {
    const lanes = Array.from(
      { length: shape.count },
      (_, index) => `${shape.lane} ${valueAt(index)}${isFloat(shape) ? ".0" : ""}`,
    );
    return { ...shape, name: `<${lanes.join(", ")}>` };
  }

  private binary(op: string, a: Vector, b: Vector | number): Vector {
    return this.emit(a, `${op} ${typed(a)}, ${(typeof b === "number" ? this.constant(a, () => b) : b).name}`);
  }

  private convert(op: string, a: Vector, lane: string, count = a.count): Vector {
    return this.emit({ count, lane }, `${op} ${typed(a)} to ${typeOf({ count, lane })}`);
  }

  private place(shape: Shape): string {
    const alignment = this.pick([1, bitsIn(shape.lane) / 8, 16, 16]);
    return `ptr ${this.scalar(`getelementptr i8, ptr %cells, i32 ${alignment * this.below(32)}`)}, align ${alignment}`;
  }

  private fresh(shape: Shape): Vector {
    const kind = this.below(8);
    if (kind === 0) return this.constant(shape, () => this.below(200) - 100);
    if (kind === 1)
      return this.constant(
        shape,
        (
          (value) => () =>
            value
        )(this.pick([0, -1, 1, 7, -100])),
      );
    if (kind === 2) return this.splat(shape);
    if (kind === 3) {
      this.lines.push(`  store ${typed(this.withoutNans(this.of(shape)))}, ptr %out, align 64`);
      return this.emit(shape, `load ${typeOf(shape)}, ptr %out, align 64`);
    }
    if (isFloat(shape))
      return this.convert(
        this.pick(["sitofp", "uitofp"]),
        this.of({ ...shape, lane: this.pick(INTEGERS) }),
        shape.lane,
      );
    return this.emit(shape, `load ${typeOf(shape)}, ${this.place(shape)}`);
  }

  private of(shape: Shape): Vector {
    const like = this.pool.filter(({ count, lane }) => count === shape.count && lane === shape.lane);
    return like.length > 0 && this.below(4) > 0 ? this.pick(like) : this.fresh(shape);
  }

  private element(lane: string): string {
    const input = this.pick(["%a", "%b"]);
    return lane === "i64"
      ? input
      : this.scalar(`${FLOATS.includes(lane) ? "sitofp" : "trunc"} i64 ${input} to ${lane}`);
  }

  private splat(shape: Shape, element = this.element(shape.lane)): Vector {
    const first = this.emit(shape, `insertelement ${typeOf(shape)} poison, ${shape.lane} ${element}, i32 0`);
    return this.emit(
      shape,
      `shufflevector ${typed(first)}, ${typeOf(shape)} poison, <${shape.count} x i32> zeroinitializer`,
    );
  }

  private mask(count: number): Vector {
    const a = this.of({ count, lane: this.pick([...INTEGERS, ...FLOATS]) });
    const test = isFloat(a)
      ? `fcmp ${this.pick("oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split(" "))}`
      : `icmp ${this.pick("eq ne ult ule ugt uge slt sle sgt sge".split(" "))}`;
    const mask = this.emit({ count, lane: "i1" }, `${test} ${typed(a)}, ${this.of(a).name}`);
    return this.below(4) === 0 ? this.binary(this.pick(["and", "or", "xor"]), mask, this.mask(count)) : mask;
  }

  /** The sign and payload of a NaN differ between machines. */
  private withoutNans(a: Vector): Vector {
    if (!isFloat(a)) return a;
    const ordered = this.emit({ ...a, lane: "i1" }, `fcmp ord ${typed(a)}, ${a.name}`);
    return this.emit(a, `select ${typed(ordered)}, ${typed(a)}, ${typeOf(a)} zeroinitializer`);
  }

  private value(): Vector {
    const isNew = this.pool.length === 0 || this.below(4) === 0;
    const a = isNew
      ? this.of({ count: this.pick(COUNTS), lane: this.pick([...INTEGERS, ...FLOATS]) })
      : this.pick(this.pool.slice(-4));
    const kind = this.below(10);
    return kind < 2 ? this.rearranged(a) : kind < 4 ? this.converted(a) : this.changed(a);
  }

  /** A value of the same shape. */
  private changed(a: Vector): Vector {
    const kind = this.below(12);
    if (kind < 2)
      return this.emit(a, `select ${typed(this.mask(a.count))}, ${typed(a)}, ${typed(this.of(a))}`);
    if (kind === 2) {
      const picked = this.scalar(`extractelement ${typed(this.of(a))}, i32 ${this.below(a.count)}`);
      const lane = this.below(2) ? picked : this.element(a.lane);
      const position = this.below(4) ? this.below(a.count) : this.scalar(`urem i64 %b, ${a.count}`);
      return this.emit(a, `insertelement ${typed(a)}, ${a.lane} ${lane}, i64 ${position}`);
    }
    if (kind === 3) {
      const name = `@pass.${suffixOf(a)}`;
      this.declarations
        .add(`define internal ${typeOf(a)} ${name}(${typeOf(a)} %x, i32 %n, ${typeOf(a)} %y) #0 {
  %r = ${isFloat(a) ? "fsub" : "sub"} ${typeOf(a)} %x, %y\n  ret ${typeOf(a)} %r\n}`);
      return this.emit(a, `call ${typeOf(a)} ${name}(${typed(a)}, i32 1, ${typed(this.of(a))})`);
    }
    if (kind === 4) this.lines.push(`  store ${typed(this.withoutNans(a))}, ${this.place(a)}`);
    return isFloat(a) ? this.floatOperation(a) : this.integerOperation(a);
  }

  private floatOperation(a: Vector): Vector {
    const kind = this.below(10);
    if (kind === 0) return this.emit(a, `fneg ${typed(a)}`);
    if (kind === 1) return this.laneWise(this.pick(["fabs", "sqrt"]), [a]);
    if (kind === 2) return this.laneWise("copysign", [a, this.withoutNans(this.of(a))]);
    if (kind === 3)
      return this.binary("fadd", this.laneWise(this.pick(["minnum", "maxnum"]), [a, this.of(a)]), 0);
    return this.binary(this.pick(["fadd", "fsub", "fmul", "fdiv"]), a, this.of(a));
  }

  private integerOperation(a: Vector): Vector {
    const bits = bitsIn(a.lane);
    const kind = this.below(16);
    if (kind < 3) {
      const amounts = [
        () => this.below(bits),
        () => this.binary("and", this.of(a), bits - 1),
        () => this.splat(a, this.scalar(`and ${a.lane} ${this.element(a.lane)}, ${bits - 1}`)),
      ];
      return this.binary(this.pick(["shl", "lshr", "ashr"]), a, amounts[kind]());
    }
    if (kind === 3) {
      const divisor = this.below(2)
        ? 1 + this.below(20)
        : this.binary("or", this.binary("lshr", this.of(a), 2), 1);
      return this.binary(this.pick(["udiv", "sdiv", "urem", "srem"]), a, divisor);
    }
    if (kind < 6)
      return this.laneWise(this.pick("smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat".split(" ")), [
        a,
        this.of(a),
      ]);
    if (kind === 6)
      return this.below(2)
        ? this.laneWise(this.pick(["abs", "ctlz", "cttz"]), [a], "i1 false")
        : this.laneWise(this.pick(["ctpop", bits > 8 ? "bswap" : "bitreverse"]), [a]);
    if (kind === 7)
      return this.laneWise(this.pick(["fshl", "fshr"]), [a, this.pick([a, this.of(a)]), this.of(a)]);
    if (kind === 8) {
      const name = `vector.reduce.${this.pick("add and or xor smin smax umin umax mul".split(" "))}.${suffixOf(a)}`;
      return this.binary("add", a, this.splat(a, this.intrinsic(name, a.lane, [typed(a)])));
    }
    if (kind === 9)
      return this.binary("add", a, this.convert(this.pick(["sext", "zext"]), this.mask(a.count), a.lane));
    if (kind === 10 && a.count <= bits) {
      const signs = this.scalar(`bitcast ${typed(this.mask(a.count))} to i${a.count}`);
      return this.binary(
        "xor",
        a,
        this.splat(a, a.count === bits ? signs : this.scalar(`zext i${a.count} ${signs} to ${a.lane}`)),
      );
    }
    return this.binary(this.pick(["add", "sub", "mul", "and", "or", "xor"]), a, this.of(a));
  }

  private converted(a: Vector): Vector {
    const lane = this.pick(INTEGERS);
    const count = (a.count * bitsIn(a.lane)) / bitsIn(lane);
    if (this.below(4) === 0 && COUNTS.includes(count))
      return this.convert("bitcast", this.withoutNans(a), lane, count);
    if (!isFloat(a)) {
      if (lane === a.lane) return this.convert(this.pick(["sitofp", "uitofp"]), a, this.pick(FLOATS));
      return this.convert(bitsIn(lane) < bitsIn(a.lane) ? "trunc" : this.pick(["sext", "zext"]), a, lane);
    }
    if (this.below(2) || !this.flavour.floatsToIntegers)
      return a.lane === "float" ? this.convert("fpext", a, "double") : this.convert("fptrunc", a, "float");
    const signed = this.below(2) === 0;
    const floor = this.laneWise("maxnum", [a, this.constant(a, () => (signed ? -100 : 0))]);
    return this.convert(
      signed ? "fptosi" : "fptoui",
      this.laneWise("minnum", [floor, this.constant(a, () => 100)]),
      lane,
    );
  }

  private rearranged(a: Vector): Vector {
    const count = this.below(2) ? a.count : this.pick(COUNTS);
    const [first, step] = [this.below(a.count), this.pick([0, 1, 1, 2, 3])];
    const order = this.pick([
      () => this.below(2 * a.count),
      (index: number) => first + step * index,
      (index: number) => (index >> 1) + (index & 1) * a.count,
      (index: number) => index ^ 1,
      (index: number) => count - 1 - index,
      (index: number) => index + this.below(2) * a.count,
    ]);
    const positions = this.constant({ count, lane: "i32" }, (index) => order(index) % (2 * a.count));
    return this.emit({ ...a, count }, `shufflevector ${typed(a)}, ${typed(this.of(a))}, ${typed(positions)}`);
  }

  private loop(): Vector {
    const start = this.value();
    const [from, id] = [this.block, this.names++];
    this.block = `loop${id}`;
    this.lines.push(
      `  br label %loop${id}`,
      `loop${id}:`,
      `  %trip${id} = phi i32 [ 0, %${from} ], [ %next${id}, %loop${id} ]`,
    );
    const at = this.lines.length;
    const carried = this.emit(start, `phi ${typeOf(start)} [ ${start.name}, %${from} ], `);
    const end = this.changed(this.changed(carried));
    this.lines[at] += `[ ${end.name}, %loop${id} ]`;
    this.lines.push(`  %next${id} = add i32 %trip${id}, 1`, `  %more${id} = icmp ult i32 %next${id}, 3`);
    this.lines.push(`  br i1 %more${id}, label %loop${id}, label %after${id}`, `after${id}:`);
    this.block = `after${id}`;
    return this.below(2) ? end : carried;
  }
}

export function randomVectorFunctions(seed: number, count: number, flavour: VectorFlavour): string {
  const [below, declarations] = [seededBelow(seed), new Set<string>()];
  const functions = Array.from({ length: count }, (_, index) => {
    const writer = new FunctionWriter(below, declarations, flavour);
    writer.write();
    return `define i64 @f${index}(i64 %a, i64 %b) #0 {\n${writer.lines.join("\n")}\n}\n`;
  });
  return [HELPERS, ...functions, ...declarations, ""].join("\n");
}
