/** Finds the sections that a program uses: those that its roots reach through relocations. */
import { SectionFlag, SectionType } from "../object/streamer.ts";
import { State, type InputSection, type LinkSymbol } from "./program.ts";
import { UNWIND_TABLES } from "../object/call-frames.ts";

const ALWAYS_RUN = /^\.(init|fini|ctors|dtors|(preinit|init|fini)_array)(\.|$)/;

/** `named` tells whether the memory map places a section by name, which also keeps it. */
export function keepUsed(
  sections: readonly InputSection[],
  roots: readonly LinkSymbol[],
  named: (section: InputSection) => boolean,
): void {
  const byName = new Map<string, InputSection[]>();
  for (const section of sections) {
    // Code finds such sections through `__start_NAME`, and unwind tables through their first.
    if (section.name.startsWith(".") && section.name !== UNWIND_TABLES) continue;
    if (!byName.get(section.name)?.push(section)) byName.set(section.name, [section]);
  }
  const pending: InputSection[] = [];
  const keep = (section: InputSection | undefined): void => {
    if (section === undefined || section.kept) return;
    section.kept = true;
    pending.push(section);
  };
  const keepAll = (name: string): void => {
    byName.get(name)?.forEach(keep);
    byName.delete(name);
  };
  for (const { section } of roots) keep(section);
  for (const section of sections) {
    if (
      ALWAYS_RUN.test(section.name) ||
      section.type === SectionType.Note ||
      section.flags & SectionFlag.Retain ||
      named(section)
    )
      keep(section);
  }
  for (const section of pending) {
    const { object, table } = section;
    const describesCode = section.name === UNWIND_TABLES;
    if (describesCode) keepAll(UNWIND_TABLES);
    if (object === undefined || table === undefined) continue;
    section.relocations = object.file.relocations(table);
    for (const relocation of section.relocations) {
      const {
        section: target,
        state,
        name,
      } = object.symbols[relocation.symbol] ?? object.file.damaged("a relocation names no symbol");
      if (state < State.Common && /^__(start|stop)_/.test(name)) keepAll(name.replace(/^__[a-z]+_/, ""));
      // To describe a function is not to use it.
      else if (!describesCode || ((target?.flags ?? 0) & SectionFlag.Execute) === 0) keep(target);
    }
  }
}
