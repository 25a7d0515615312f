/** Replaces `$name` and `${name}` in keys and scalars, keeping the way back to the file. */
import { fail, type Span } from "../../backend/diagnostics.ts";
import { entriesOf, isList, makeList, makeMapping, spanOf, Text, type Value } from "./values.ts";
import { MAX_VALUES, weightOf } from "./yaml.ts";

const REFERENCE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;
const NUMBER = /^-?(0|[1-9]\d*|0x[\da-f]+|0o[0-7]+|0b[01]+)$/i;

export class Substitution {
  private readonly constants = new Map<string, bigint>();

  /** `size` counts the values that the spec has come to. */
  constructor(
    private readonly values: ReadonlyMap<string, string>,
    public size = 0,
  ) {
    for (const [name, value] of values) {
      const digits = value.replace(/(?<=\w)_/g, "");
      if (NUMBER.test(digits))
        this.constants.set(name, digits[0] === "-" ? -BigInt(digits.slice(1)) : BigInt(digits));
    }
  }

  apply(value: Value): Value {
    if (value instanceof Text) return this.text(value);
    this.grow(1, spanOf(value));
    if (isList(value))
      return makeList(
        value.map((item) => this.apply(item)),
        spanOf(value),
      );
    return makeMapping(
      entriesOf(value).map(([key, inner]) => [this.text(key), this.apply(inner)]),
      spanOf(value),
    );
  }

  private grow(values: number, span: Span): void {
    this.size += values;
    if (this.size > MAX_VALUES) fail(span, `this spec expands to more than ${MAX_VALUES} values`);
  }

  text(original: Text): Text {
    this.grow(weightOf(original.text.length), original.span);
    const edits: { at: number; removed: number; inserted: number }[] = [];
    const text = original.text.replace(REFERENCE, (whole, bare?: string, braced?: string, at = 0) => {
      const value = this.values.get(bare ?? braced ?? "");
      if (value !== undefined) edits.push({ at, removed: whole.length, inserted: value.length });
      this.grow(weightOf(value?.length ?? 0) - 1, original.span);
      return value ?? whole;
    });
    /** An offset within a replacement goes to the start of the reference, or to its end. */
    const back = (offset: number, isEnd: boolean): number => {
      let shift = 0;
      for (const { at, removed, inserted } of edits) {
        if (offset + shift <= at) break;
        if (offset + shift < at + inserted) return isEnd ? at + removed : at;
        shift += removed - inserted;
      }
      return offset + shift;
    };
    const within = (start: number, end: number): Span => original.spanOf(back(start, false), back(end, true));
    return new Text(text, original.span, edits.length === 0 ? original.spanOf : within, this.constants);
  }
}
