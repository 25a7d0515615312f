/** Directives that change features and attributes, that print messages, and that are passed over. */
import { fail, nearestMatch } from "../../diagnostics.ts";
import { readable } from "../../object/bytes.ts";
import { architectureOf, featuresInAttribute } from "../../object/conventions.ts";
import { changedFeatures } from "../../target/features.ts";
import type { Attribute } from "../../target/machine-code.ts";
import type { Assembler, Directives } from "../assembler.ts";
import { Char } from "../scanner.ts";
import { readString } from "../strings.ts";

/** These carry only debugging data, profiles or hints. */
// prettier-ignore
const DROPPED = [
  ".file", ".ident", ".loc", ".loc_label", ".addrsig", ".addrsig_sym", ".cg_profile", ".func", ".endfunc", ".list", ".nolist",
  ".title", ".stabs", ".stabn", ".stabd",
];

/** `others` are the directives that those of the spec may take over, for some words. */
export function settingDirectives(assembler: Assembler, others: Directives): Directives {
  const { scanner, object, code, expressions } = assembler;
  const saved: Uint8Array[] = [];
  // Compilers repeat one change for every function.
  let last: { from: Uint8Array; changes: string; to: Uint8Array } | undefined;
  const change = (changes: string): void => {
    const from = object.enabled;
    object.features(
      last?.from === from && last.changes === changes
        ? last.to
        : changedFeatures(code.features, from, changes, scanner.statement()),
    );
    last = { from, changes, to: object.enabled };
  };
  const setArchitecture = (attribute: Attribute, text: string): void => {
    if (architectureOf(text) !== architectureOf(String(attribute.value)))
      fail(scanner.statement(), `this is for another machine than ${code.name}`);
    change(`${featuresInAttribute(code, attribute, text)},${assembler.options.overrides ?? ""}`);
  };
  const attributes = code.elf.attributes?.tags ?? [];
  const message = (): string =>
    scanner.atEnd() ? "the source asks for an error here" : readable(readString(scanner));
  const pop = (directive: string): void =>
    object.features(saved.pop() ?? fail(scanner.statement(), `no '${directive} push' comes before this`));
  const ofSpec = (name: string) => (): void => {
    const start = scanner.at;
    const word = scanner.match(/[\w=]+(?![\w$.]|[ \t]*,)/y)?.toLowerCase();
    const effect = code.dialect.directives.get(`${name} ${word}`) ?? code.dialect.directives.get(name);
    if (effect === undefined) {
      const isSetting = word !== undefined && scanner.atEnd();
      scanner.at = start;
      if (Object.hasOwn(others, name) && !isSetting) return others[name]();
      const known = [...code.dialect.directives.keys()];
      fail(
        scanner.statement(),
        `'${name} ${word ?? ""}' is not supported`,
        nearestMatch(`${name} ${word}`, known),
      );
    }
    if (effect === "push") saved.push(object.enabled);
    else if (effect === "pop") pop(name);
    else if (effect !== "") change(effect);
    scanner.skipStatement();
  };
  const own: Directives = {
    ...Object.fromEntries(DROPPED.map((name) => [name, () => scanner.skipStatement()])),
    ".option": () => {
      const word = scanner.match(/\w+/y) ?? scanner.unexpected("an option");
      if (word === "push") return void saved.push(object.enabled);
      if (word === "pop") return pop(".option");
      if (word !== "arch") {
        const { options } = code.dialect;
        return change(
          options.get(word) ??
            fail(
              scanner.statement(),
              `unknown option '${word}'`,
              nearestMatch(word, [...options.keys(), "push", "pop", "arch"]),
            ),
        );
      }
      scanner.expect(Char.Comma);
      const changes = scanner.rest();
      const whole = attributes.find(({ features }) => features.length > 0);
      if (whole !== undefined && !/^[+-]/.test(changes)) setArchitecture(whole, changes);
      else change(changes);
    },
    ".attribute": () => {
      const name = scanner.match(/[A-Za-z_]\w*/y);
      const names = attributes.map((each) => each.name);
      if (name !== undefined && !names.includes(name))
        fail(scanner.statement(), `unknown attribute '${name}'`, nearestMatch(name, names));
      const tag = name === undefined ? expressions.within(0, 2 ** 31) : attributes[names.indexOf(name)].tag;
      scanner.expect(Char.Comma);
      const value = scanner.peek() === Char.Quote ? readString(scanner) : expressions.within(0, 2 ** 32);
      const attribute = attributes.find((each) => each.tag === tag);
      if (attribute === undefined || attribute.features.length === 0)
        return void object.attributes.set(tag, value);
      // The attribute is written from the features in the end, so that it is whole and has versions.
      setArchitecture(attribute, String(value));
      object.restartFeatures();
    },
    ".end": () => {
      while (scanner.pop());
      scanner.at = scanner.text.length - 1;
    },
    ".err": () => fail(scanner.statement(), message()),
    ".error": () => {
      const text = message();
      fail(scanner.statement(), text);
    },
    ".warning": () =>
      assembler.report({ severity: "warning", message: message(), span: scanner.statement() }),
  };
  const names = [...code.dialect.directives.keys()].map((words) => words.split(" ")[0]);
  return { ...own, ...Object.fromEntries(names.map((name) => [name, ofSpec(name)])) };
}
