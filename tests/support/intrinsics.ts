/** A C program that calls every function of clang's emmintrin.h, and of the headers that it includes, and prints what each gives. */
import { succeed, tool } from "./tools.ts";

/** What the headers define as macros, because an argument must be a constant. */
const MACROS = [
  [
    "__m128i",
    "_mm_shuffle_epi32(I0, 0x1b)",
    "_mm_shufflelo_epi16(I0, 0x93)",
    "_mm_shufflehi_epi16(I0, 0x4e)",
    "_mm_slli_si128(I0, 5)",
  ],
  [
    "__m128i",
    "_mm_srli_si128(I0, 11)",
    "_mm_insert_epi16(I0, *(int *)in, 6)",
    "_mm_srai_epi16(I0, 3)",
    "_mm_slli_epi64(I0, 70)",
  ],
  ["__m128", "_mm_shuffle_ps(F0, F1, 0x72)"],
  ["__m128d", "_mm_shuffle_pd(D0, D1, 1)"],
  [
    "int",
    "_mm_extract_epi16(I0, 5)",
    "(_mm_setcsr(_mm_getcsr()), _mm_clflush(in), _mm_lfence(), _mm_sfence(), _mm_mfence(), _mm_pause(), _MM_GET_ROUNDING_MODE())",
  ],
];

const PRELUDE = `#include <emmintrin.h>
#include <stdio.h>
#include <string.h>
static _Alignas(16) unsigned char in[256], out[32];
static _Alignas(16) float floats[64];
static _Alignas(16) double doubles[32];
#define I0 *(__m128i *)in
#define F0 *(__m128 *)floats
#define F1 *(__m128 *)(floats + 4)
#define D0 *(__m128d *)doubles
#define D1 *(__m128d *)(doubles + 2)
static void fill(unsigned seed) {
  for (int i = 0; i < 256; i++) in[i] = (seed = seed * 69069 + 1) >> 24;
  /* Some rounds have shift counts in range, equal lanes, or a NaN. */
  if (seed & 1) memset(in + 17, 0, 7), in[16] &= 15;
  for (int i = 0; i < 64; i++) floats[i] = (signed char)in[i] % (seed & 2 ? 3 : 200) * (seed & 4 ? 0.25f : 3e7f) + 0.5f;
  for (int i = 0; i < 32; i++) doubles[i] = floats[i + 9];
  if (seed % 5 == 0) doubles[2] = floats[4] = __builtin_nanf("");
}
static void show(const char *name, void (*call)(void)) {
  unsigned long sum = 0;
  for (unsigned round = 0; round < 24; round++) {
    fill(round);
    memset(out, 0, sizeof out);
    call();
    for (int i = 0; i < 32; i++) sum = sum * 31 + out[i];
  }
  printf("%s %lx\\n", name, sum);
}
`;

export async function intrinsicsProgram(): Promise<string> {
  const header = await succeed([tool("clang"), "-E", "-P", "-ffreestanding", "-xc", "-"], {
    input: "#include <emmintrin.h>",
  });
  const definitions = header
    .replace(/__attribute__\(\(.*?\)\)(?=\s)/gs, "")
    .matchAll(/static __inline__\s+([\w\s]+?)\s+(_mm_\w+)\(([^)]*)\)\s*\{/g);
  const calls = [...definitions]
    .filter(([, , name]) => !/undefined|_mm_free|_mm_malloc|_mm_castps|_mm_castpd/.test(name))
    .map(([, result, name, parameters]) => {
      const inputs =
        parameters === "void"
          ? []
          : parameters.split(",").map((parameter, at) => argumentFor(parameter, at, result));
      return [result, `${name}(${inputs.join(", ")})`];
    });
  calls.push(...MACROS.flatMap(([result, ...texts]) => texts.map((text) => [result, text])));
  return [
    PRELUDE,
    ...calls.map(
      ([result, call], index) =>
        `static void f${index}(void) { ${result === "void" ? "" : `*(${result} *)out = `}${call}; }`,
    ),
    "int main(void) {",
    ...calls.map(([, call], index) => `  show("${/\w+/.exec(call)?.[0]}", f${index});`),
    "}\n",
  ].join("\n");
}

function argumentFor(parameter: string, position: number, result: string): string {
  const type = parameter.replace(/\w+\s*$/, "").trim();
  const source = /float|__m128\b/.test(type) ? "floats" : /double|__m128d/.test(type) ? "doubles" : "in";
  if (type.includes("*")) return `(${type})${result === "void" ? "out" : source}`;
  return `((${type} *)${source})[${position}]`;
}
