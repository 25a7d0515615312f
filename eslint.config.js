import js from "@eslint/js";
import typescript from "typescript-eslint";

/** Forbids the files of one top-level folder to import from others. */
function layer(folder, forbidden) {
  const group = forbidden.map((name) => `**/${name}/**`);
  return {
    files: [`${folder}/**/*.ts`],
    ignores: ["**/*.test.ts"],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ group, message: `${folder}/ must not depend on ${forbidden.join(", ")}.` }] },
      ],
    },
  };
}

export default typescript.config(
  { ignores: ["dist", "generated", "coverage", "snapshots", ".cache", "**/.isaforge", "**/built"] },
  js.configs.recommended,
  typescript.configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: { process: "readonly", console: "readonly" } } },
  {
    files: ["**/*.ts"],
    ignores: ["**/*.test.ts", "tests/**"],
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
  layer("backend", ["generator", "generated", "oracle", "cli", "specs"]),
  layer("generator", ["generated", "oracle", "cli"]),
  layer("oracle", ["generated", "cli"]),
);
