/** Self-checking programs: QEMU checks the meanings with them, and they check the simulator's ways against each other. */
import { describe, expect, test } from "vitest";
import { Diagnostics } from "../backend/diagnostics.ts";
import { simulatedTarget, targetNamed } from "../cli/targets.ts";
import { generatePrograms } from "../cli/testgen.ts";
import { generateTests } from "../oracle/testgen/testgen.ts";
import { AWKWARD } from "./support/awkward.ts";
import {
  executableFrom,
  failuresUnderQemu,
  featuresOf,
  QEMU_FEATURES,
  qemuFaults,
  runEachWay,
  targetFrom,
} from "./support/simulation.ts";
import { platformNamed } from "./support/platforms.ts";
import { generateTarget } from "./support/spec.ts";
import { lacks } from "./support/tools.ts";

const PASSED = { reason: "exit", status: 0 };

async function programsFor(name, options) {
  const target = simulatedTarget(await targetNamed(name, new Diagnostics()));
  const features = featuresOf(target, options.features);
  const tests = await generatePrograms({ target: name, ...options }, new Diagnostics());
  const executables = [...tests.programs].map(([file, text]) => [
    file,
    executableFrom(target, features, text),
  ]);
  return { ...tests, target, features, executables };
}

function failuresInSimulator(target, features, executables) {
  return executables.flatMap(([file, elf]) => {
    const stops = runEachWay(target, features, elf);
    return stops.every(({ status }) => status === 0) ? [] : [`${file}: ${JSON.stringify(stops)}`];
  });
}

describe.each(["riscv32", "riscv64"])("%s", (name) => {
  test.skipIf(lacks(`qemu-${name}`))(
    "every program passes under QEMU, and they cover all that can be",
    async () => {
      const options = { features: QEMU_FEATURES, cases: 12, sequences: 6, except: await qemuFaults(name) };
      const { executables, covered, uncovered } = await programsFor(name, options);
      expect(await failuresUnderQemu(name, executables)).toEqual([]);
      expect(covered.length).toBeGreaterThan(200);
      expect(uncovered.map(([instruction]) => instruction).join(" ")).toBe(
        "ecall ebreak unimp sret mret wfi sfence.vma c.ebreak c.unimp",
      );
    },
  );

  test("mixed sequences pass in the reference, the interpreter and translated code", async () => {
    const options = { features: `${QEMU_FEATURES},+zicond`, cases: 10, sequences: 12, seed: 2 };
    const only = simulatedTarget(await targetNamed(name, new Diagnostics())).machineCode.forms.flatMap(
      (form) => (form.bytes > 0 && !/\.(aq|rl)|^c\.|^v/.test(form.name) ? form.name : []),
    );
    const { target, features, executables } = await programsFor(name, { ...options, only });
    const wanted = executables.filter(([file]) => /^(sequence|sc\.|jalr|csrr)/.test(file));
    expect(wanted.length).toBeGreaterThan(options.sequences);
    expect(failuresInSimulator(target, features, wanted)).toEqual([]);
  });
});

describe.each(["mips32", "ppc32"].map(platformNamed))("$name", ({ name, emulator }) => {
  test.skipIf(lacks(emulator))(
    "every program passes under QEMU, and the sequences in the simulator",
    async () => {
      // QEMU keeps the reserved bits and the string length in PowerPC's XER, of which the spec has only the flags.
      const options = { cases: 6, sequences: 3, except: name === "ppc32" ? ["mfxer"] : [] };
      const { target, features, executables, covered } = await programsFor(name, options);
      expect(await failuresUnderQemu(name, executables)).toEqual([]);
      expect(covered.length).toBeGreaterThan(150);
      const sequences = executables.filter(([file]) => file.startsWith("sequence"));
      expect(failuresInSimulator(target, features, sequences)).toEqual([]);
    },
  );
});

test("the fast float paths agree with the reference", async () => {
  const only =
    "fadd.d fsub.s fmul.d fmul.s fdiv.d fdiv.s fsqrt.d fmadd.d fnmsub.s fmin.s feq.d flt.s fcvt.s.d fcvt.d.s fcvt.lu.d fcvt.w.s fcvt.s.l fcvt.d.wu fsgnjx.s fclass.s".split(
      " ",
    );
  const { target, features, executables } = await programsFor("riscv64", { only, cases: 100, sequences: 0 });
  expect(failuresInSimulator(target, features, executables)).toEqual([]);
});

test("a CPU with flags, sub-registers and the other byte order is covered and simulated", async () => {
  const { model, load } = await generateTarget(AWKWARD);
  const target = targetFrom(load);
  const features = featuresOf(target);
  const tests = generateTests(model, target, {
    features,
    seed: 1,
    cases: 8,
    sequences: 2,
    wanted: () => true,
  });
  expect(tests.uncovered).toEqual([]);
  const executables = [...tests.programs].map(([file, text]) => [
    file,
    executableFrom(target, features, text),
  ]);
  expect(failuresInSimulator(target, features, executables)).toEqual([]);
});

test("a program fails, with the number of the case, on a core that is wrong", async () => {
  const { programs, target, features } = await programsFor("riscv32", { only: ["sra"], sequences: 0 });
  const text = programs.get("sra.s");
  expect(runEachWay(target, features, executableFrom(target, features, text))[0]).toEqual(PASSED);
  const [{ status }] = runEachWay(
    target,
    features,
    executableFrom(target, features, text.replaceAll("\tsra ", "\tsrl ")),
  );
  expect(status).toBeGreaterThan(0);
  expect(text).toContain(`case${status}_failed:`);
});

test("the same seed gives the same programs, and another gives others", async () => {
  const [first, again, other] = await Promise.all(
    [1, 1, 2].map((seed) =>
      generatePrograms({ target: "riscv32", only: ["add", "lw"], sequences: 1, seed }, new Diagnostics()),
    ),
  );
  expect(again.programs).toEqual(first.programs);
  expect(other.programs.get("add.s").replace("seed 2", "seed 1")).not.toBe(first.programs.get("add.s"));
});

test.each([
  ["ports:", "a way to exit"],
  ["  cmp:", "branches on whether two registers are equal"],
  ["  li:", "the address of its data"],
])("without '%s' it says what is needed", async (line, message) => {
  const spec = AWKWARD.split("\n").filter((each) => !each.startsWith(line) && !/^ {2}op\d/.test(each));
  const { model, load } = await generateTarget(spec.join("\n"));
  const options = {
    features: featuresOf(targetFrom(load)),
    seed: 1,
    cases: 1,
    sequences: 0,
    wanted: (name) => name === "add",
  };
  expect(() => generateTests(model, targetFrom(load), options)).toThrow(message);
});
