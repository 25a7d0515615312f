/**
 * Takes the runtime's own LLVM IR apart into a module for each function and variable, so that only what a program
 * uses is compiled. It relies on how clang lays out its output, and is not for other text.
 */

const NAME = /@([\w.]+)/g;
const DEFINITION = /^define [^@]*@([\w.]+)[^]*?^\}$|^@([\w.]+) = (?!external ).*$/gm;
const DECLARATION = /^declare [^@]*@([\w.]+).*$|^@([\w.]+) = external .*$/gm;
const LOCAL = /^(define|@[\w.]+ =) (internal|private) /;

/** For each symbol that `text` defines, a way to make its module. Local names get `unit` as a prefix. */
export function membersOf(unit: string, text: string): Map<string, () => string> {
  const entitiesOf = (pattern: RegExp): Map<string, string> =>
    new Map([...text.matchAll(pattern)].map(([whole, routine, variable]) => [routine ?? variable, whole]));
  const [definitions, declarations] = [entitiesOf(DEFINITION), entitiesOf(DECLARATION)];
  const linkName = (name: string): string =>
    LOCAL.test(definitions.get(name) ?? "") ? `__${unit}.${name}` : name;
  const declare = (name: string): string | undefined => {
    const definition = definitions.get(name);
    if (definition === undefined) return declarations.get(name);
    return definition[0] === "@" ? `@${name} = external global i8` : `declare void @${name}()`;
  };

  const moduleOf = (name: string, definition: string): string => {
    const used = new Set([...definition.matchAll(NAME)].map(([, other]) => other));
    used.delete(name);
    const body = [definition.replace(LOCAL, "$1 hidden "), ...[...used].map(declare)].join("\n");
    const shared = text.match(/^(target |%[\w.]+ = type |attributes |!).*$/gm) ?? [];
    return [...shared, body.replace(NAME, (_, other: string) => `@${linkName(other)}`), ""].join("\n");
  };
  return new Map(
    [...definitions].map(([name, definition]) => [linkName(name), () => moduleOf(name, definition)]),
  );
}
