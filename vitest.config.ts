import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.{ts,tsx}"],
    exclude: ["tests/{real-model,real-cron,packaging}/**"],
    // Most of them wait on other processes, so four run at once even on two cores.
    maxWorkers: Math.max(4, availableParallelism() - 1),
    // Tests start real processes and terminals; the limits only catch hangs.
    testTimeout: 90_000,
    hookTimeout: 120_000,
  },
});
