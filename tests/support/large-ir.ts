/** IR of any size, in shapes that would show a pass to be worse than linear, or to recurse. `n` counts blocks or the like. */

const lines = (count: number, line: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

function inFunction(body: string): string {
  return `@cell = global i32 0\ndeclare i32 @outside(i32)\ndefine i32 @large(i32 %x, ptr %p) uwtable {\nentry:\n${body}\n}\n`;
}

const load = (name: string): string => `  ${name} = load volatile i32, ptr @cell`;
const store = (value: string): string => `  store volatile i32 ${value}, ptr @cell`;

/** `n` values of `%x` lead to blocks that meet again. */
function switchOver(n: number, valueOf: (i: number) => number): string {
  return inFunction(
    `  switch i32 %x, label %end [\n${lines(n, (i) => `    i32 ${valueOf(i)}, label %c${i}`)}\n  ]\n` +
      `${lines(n, (i) => `c${i}:\n${store(`${i}`)}\n  br label %end`)}\n` +
      `end:\n  %r = phi i32 [ -1, %entry ], ${lines(n, (i) => `[ ${i}, %c${i} ]`).replaceAll("\n", ", ")}\n  ret i32 %r`,
  );
}

export const LARGE_SHAPES: Readonly<Record<string, (n: number) => string>> = {
  "one block": (n) =>
    inFunction(
      `  %v0 = add i32 %x, 1\n` +
        lines(n, (i) => {
          const address = `  %a${i} = getelementptr i32, ptr %p, i32 ${i % 500}`;
          const sum = `  %l${i} = load i32, ptr %a${i}\n  %v${i + 1} = xor i32 %v${i}, %l${i}`;
          return `${address}\n${sum}\n  store i32 %v${i + 1}, ptr %a${i}`;
        }) +
        `\n  ret i32 %v${n}`,
    ),
  "values live at once": (n) =>
    inFunction(
      `${lines(n, (i) => load(`%v${i}`))}\n  call i32 @outside(i32 0)\n${lines(n, (i) => store(`%v${i}`))}\n  ret i32 0`,
    ),
  "values live across calls": (n) =>
    inFunction(
      `${lines(n, (i) => `  %v${i} = call i32 @outside(i32 %x)`)}\n${lines(n, (i) => store(`%v${i}`))}\n  ret i32 0`,
    ),
  "stack objects": (n) =>
    inFunction(
      `${lines(n, (i) => `  %s${i} = alloca i32`)}\n${lines(n, (i) => `  store volatile i32 %x, ptr %s${i}`)}\n  ret i32 0`,
    ),
  "branches in a row": (n) =>
    inFunction(
      `  %v0 = add i32 %x, 1\n  br label %b0\n` +
        lines(n >> 1, (i) => {
          const merge =
            i === 0 ? "" : `  %v${i} = phi i32 [ %v${i - 1}, %b${i - 1} ], [ %w${i - 1}, %t${i - 1} ]\n`;
          const test = `  %c${i} = icmp ult i32 %v${i}, ${i}\n  br i1 %c${i}, label %t${i}, label %b${i + 1}`;
          return `b${i}:\n${merge}${test}\nt${i}:\n  %w${i} = call i32 @outside(i32 %x)\n  br label %b${i + 1}`;
        }) +
        `\nb${n >> 1}:\n  ret i32 %x`,
    ),
  "early exits": (n) =>
    inFunction(
      `  br label %b0\n` +
        lines(
          n,
          (i) =>
            `b${i}:\n${load(`%v${i}`)}\n  %c${i} = icmp eq i32 %v${i}, %x\n  br i1 %c${i}, label %end, label %b${i + 1}`,
        ) +
        `\nb${n}:\n  br label %end\nend:\n  %r = phi i32 ${lines(n + 1, (i) => `[ ${i}, %b${i} ]`).replaceAll("\n", ", ")}\n  ret i32 %r`,
    ),
  "loops in a row": (n) =>
    inFunction(
      `  br label %b0\n` +
        lines(n, (i) => {
          const counter = `  %i${i} = phi i32 [ 0, %${i === 0 ? "entry" : `b${i - 1}`} ], [ %n${i}, %b${i} ]`;
          const work = `  %a${i} = getelementptr i32, ptr %p, i32 %i${i}\n  store i32 ${i}, ptr %a${i}`;
          const test = `  %n${i} = add nuw nsw i32 %i${i}, 1\n  %c${i} = icmp eq i32 %n${i}, %x`;
          return `b${i}:\n${counter}\n${work}\n${test}\n  br i1 %c${i}, label %b${i + 1}, label %b${i}`;
        }) +
        `\nb${n}:\n  ret i32 0`,
    ),
  "nested loops": (n) =>
    inFunction(
      `  br label %h0\n${lines(n >> 1, (i) => `h${i}:\n${store(`${i}`)}\n  br label %h${i + 1}`)}\n` +
        `h${n >> 1}:\n  br label %e${(n >> 1) - 1}\n` +
        lines(n >> 1, (i) => {
          const test = `${load(`%v${i}`)}\n  %c${i} = icmp eq i32 %v${i}, %x`;
          return `e${i}:\n${test}\n  br i1 %c${i}, label %h${i}, label %${i === 0 ? "end" : `e${i - 1}`}`;
        }) +
        `\nend:\n  ret i32 0`,
    ),
  "a dense switch": (n) => switchOver(n, (i) => i),
  "a sparse switch": (n) => switchOver(n, (i) => i * 1009),
  "a switch whose cases fall through": (n) =>
    inFunction(
      `  switch i32 %x, label %c${n} [\n${lines(n, (i) => `    i32 ${i}, label %c${i}`)}\n  ]\n` +
        lines(n + 1, (i) => {
          const merge = `  %v${i} = phi i32 [ ${i}, %entry ]${i === 0 ? "" : `, [ %w${i - 1}, %c${i - 1} ]`}`;
          const end = i === n ? `  ret i32 %w${i}` : `  br label %c${i + 1}`;
          return `c${i}:\n${merge}\n  %w${i} = xor i32 %v${i}, %x\n${store(`%w${i}`)}\n${end}`;
        }),
    ),
  "values live through many blocks": (n) =>
    inFunction(
      `  br label %b0\n` +
        lines(n, (i) => {
          const test = `  %c${i} = icmp eq i32 %v${i}, %x\n  br i1 %c${i}, label %out, label %b${i + 1}`;
          return `b${i}:\n${load(`%v${i}`)}\n${test}`;
        }) +
        `\nb${n}:\n${lines(n, (i) => store(`%v${i}`))}\n  br label %out\nout:\n  ret i32 0`,
    ),
  "selections in a row": (n) =>
    inFunction(
      `  %v0 = add i32 %x, 1\n` +
        lines(n, (i) => {
          const test = `${load(`%l${i}`)}\n  %c${i} = icmp ult i32 %l${i}, %x`;
          return `${test}\n  %v${i + 1} = select i1 %c${i}, i32 %v${i}, i32 %l${i}`;
        }) +
        `\n  ret i32 %v${n}`,
    ),
  "values that a loop rotates": (n) =>
    inFunction(
      `  br label %loop\nloop:\n${lines(n, (i) => `  %v${i} = phi i32 [ ${i}, %entry ], [ %v${(i + 1) % n}, %loop ]`)}\n` +
        `  %c = icmp eq i32 %v0, %x\n  br i1 %c, label %end, label %loop\nend:\n  ret i32 %v1`,
    ),
  "one loop of many blocks": (n) =>
    inFunction(
      `  br label %loop\nloop:\n  %i = phi i32 [ 0, %entry ], [ %next, %b${n} ]\n  br label %b0\n` +
        lines(n, (i) => {
          const address = `  %k${i} = add i32 %i, ${i * 77}\n  %a${i} = getelementptr i32, ptr %p, i32 %k${i}`;
          const test = `  %v${i} = load i32, ptr %a${i}\n  %c${i} = icmp eq i32 %v${i}, ${i * 10_007}`;
          return `b${i}:\n${address}\n${test}\n  br i1 %c${i}, label %b${n}, label %b${i + 1}`;
        }).replace(`label %b${n}, label %b${n}`, `label %end, label %b${n}`) +
        `\nb${n}:\n  %next = add i32 %i, 1\n  br label %loop\nend:\n  ret i32 %i`,
    ),
  "functions and variables": (n) =>
    lines(n, (i) => {
      const body = `  %v = load i32, ptr @g${i}\n  %r = call i32 @f${(i + 1) % n}(i32 %v)\n  %s = add i32 %r, %x\n  ret i32 %s`;
      return `@g${i} = global i32 ${i}\ndefine i32 @f${i}(i32 %x) uwtable {\n${body}\n}`;
    }),
};
