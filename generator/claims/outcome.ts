/** What some code does besides computing values, and the checks that two pieces of code do the same. */
import { Op } from "../../backend/target/operations.ts";
import { bytesOf, I8, integerType, type Type } from "../../backend/target/types.ts";
import type { Event, Expression } from "../language/tree.ts";
import type { Check, Formulas } from "./claim.ts";

interface Access {
  readonly guard: Expression;
  readonly address: Expression;
  readonly value: Expression;
}

/** A `load` node in a claim reads memory as it was at the start. */
export class Outcome {
  readonly loads: Access[] = [];
  readonly stores: Access[] = [];
  readonly events = new Map<Event, Expression>();

  constructor(
    private readonly formulas: Formulas,
    private readonly bigEndian: boolean,
    /** Where control goes afterwards. */
    public pc: Expression,
  ) {}

  load(guard: Expression, address: Expression, type: Type): Expression {
    const { formulas } = this;
    let value: Expression = { kind: "load", type, address, span: formulas.span };
    if (this.stores.length > 0) {
      const bytes = Array.from({ length: bytesOf(type) }, (_, index) =>
        this.byteAt(formulas.plus(address, index)),
      );
      if (!this.bigEndian) bytes.reverse();
      value = formulas.resize(
        bytes.reduce((high, low) => formulas.op(Op.Concat, integerType(high.type + 8), high, low)),
        type,
      );
    }
    this.loads.push({ guard, address, value });
    return value;
  }

  raise(event: Event, guard: Expression): void {
    this.events.set(event, this.formulas.any(this.events.get(event) ?? this.formulas.no, guard));
  }

  /** Checks that this is `expected`, except that it may load less, and fence more. */
  checksAgainst(expected: Outcome): Check[] {
    const { formulas } = this;
    const checks: Check[] = [{ what: "the next address", found: this.pc, expected: [expected.pc] }];
    for (const event of new Set([...this.events.keys(), ...expected.events.keys()])) {
      if (event === "fence" && !expected.events.has(event)) continue;
      const [found, wanted] = [this, expected].map(({ events }) => events.get(event) ?? formulas.no);
      checks.push({ what: `whether there is a ${event}`, found, expected: [wanted] });
    }
    const [first] = [expected, this].flatMap(({ loads, stores }) => [...stores, ...loads]);
    if (first === undefined) return checks;

    // One byte, anywhere, stands for all of memory.
    const { type } = first.address;
    const distance = formulas.unknown("byte", type, (sampler) => BigInt(sampler.below(12) - 2));
    const place = formulas.op(Op.Add, type, first.address, distance);
    const touches = (accesses: readonly Access[]): Expression =>
      formulas.any(...accesses.map((access) => this.covers(access, place)));
    const read = touches(expected.loads);
    return [
      ...checks,
      {
        what: "whether that byte of the access is written",
        found: touches(this.stores),
        expected: [touches(expected.stores)],
      },
      { what: "that byte of the access", found: this.byteAt(place), expected: [expected.byteAt(place)] },
      {
        what: "whether that byte of the access is read",
        found: formulas.any(touches(this.loads), read),
        expected: [read],
      },
    ];
  }

  private covers({ guard, address, value }: Access, place: Expression): Expression {
    const { formulas } = this;
    return formulas.all(
      guard,
      formulas.test(Op.Ult, formulas.op(Op.Sub, place.type, place, address), bytesOf(value.type)),
    );
  }

  /** A byte of memory, after the stores so far. */
  private byteAt(place: Expression): Expression {
    const { formulas } = this;
    let byte: Expression = { kind: "load", type: I8, address: place, span: formulas.span };
    for (const { guard, address, value } of this.stores) {
      for (let index = 0, count = bytesOf(value.type); index < count; index++) {
        const stored = formulas.slice(value, 8 * (this.bigEndian ? count - 1 - index : index), 8);
        byte = formulas.choose(
          formulas.all(guard, formulas.test(Op.Eq, place, formulas.plus(address, index))),
          stored,
          byte,
        );
      }
    }
    return byte;
  }
}
