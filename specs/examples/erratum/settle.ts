/** A plug-in pass. It is written against the types that `isaforge gen` makes from the spec beside it. */
import { Queries, type Pass } from "isaforge/pass";
import { FIRST_TARGET_OPCODE, NO_INST, small } from "isaforge/target";
import { addi } from "./.isaforge/erratum/builders.ts";
import { properties } from "./.isaforge/erratum/properties.ts";
import { physical, type Simm12 } from "./.isaforge/erratum/registers.ts";

export const settle: Pass = {
  name: "settle",
  description: "wait after each instruction for as long as its 'settles' says",
  level: "0",
  after: ["expand-pseudos"],
  before: ["relax"],
  create(context) {
    const { fn } = context;
    const cursor = new Queries(context);
    return () => {
      for (let i = 0; i < fn.layout.length; i++) {
        for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST; inst = fn.next(inst)) {
          const waits = properties[fn.opcode(inst) - FIRST_TARGET_OPCODE]?.settles ?? 0;
          cursor.moveAfter(inst);
          for (let left = waits; left > 0; left--) addi(cursor, physical.x0, physical.x0, small(0) as Simm12);
        }
      }
    };
  },
};
