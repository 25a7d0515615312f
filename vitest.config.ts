import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: {
    alias: { "isaforge/target": fileURLToPath(new URL("backend/target/index.ts", import.meta.url)) },
  },
  test: {
    include: ["{backend,generator,oracle,cli,tests}/**/*.test.ts"],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    coverage: {
      provider: "v8",
      include: ["{backend,generator,oracle,cli}/**/*.ts"],
      exclude: ["**/*.d.ts"],
      reporter: ["text-summary", "html"],
      thresholds: { lines: 90 },
    },
  },
});
