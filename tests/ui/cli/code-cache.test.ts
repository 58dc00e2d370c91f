import { cpSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { BIN, runs, setUp } from "../../support/cli.ts";
import { scratch } from "../../support/scratch.ts";
import type { Script } from "../../support/scripted-server.ts";

/** A user with a copy of the build, whose code cache no other test fills. */
async function newlyInstalled(script: Script) {
  const { folder, env } = await setUp(script);
  const [from, root] = [join(BIN, "..", ".."), scratch()];
  const built = join(root, "dist", "cli");
  for (const part of ["bin", "dist/cli"])
    cpSync(join(from, part), join(root, part), { recursive: true, filter: (path) => !path.endsWith("/cli/cache") });
  for (const part of ["package.json", "src", "node_modules"]) symlinkSync(join(from, part), join(root, part));
  return {
    async ask(...args: string[]) {
      const options = { cwd: folder, env, extendEnv: false, stdin: "ignore", detached: true, reject: false } as const;
      return (await execa(process.execPath, [join(root, "bin", "ask.cjs"), ...args], options)).exitCode;
    },
    /** The size of the largest cache that a question reads. */
    cached() {
      const path = readdirSync(built, { recursive: true, encoding: "utf8" }).find((one) =>
        one.endsWith("task/main.cjs"),
      );
      return path ? statSync(join(built, path)).size : 0;
    },
  };
}

test("what a question loads does not grow with the subcommands and the rarer tasks that have been run", async () => {
  const read = { call: "read_file", input: { path: "missing" } };
  const { ask, cached } = await newlyInstalled([runs("ls"), "Empty.", read, runs("ls", { final: true })]);
  expect(await ask("what is here")).toBe(0);
  const fresh = cached();
  expect(fresh).toBeGreaterThan(0);
  for (const args of [["sessions"], ["--version"], ["remember that I like tea"], ["read a file"]])
    expect(await ask(...args)).toBe(0);
  expect(cached()).toBe(fresh);
});

test("a first task that fails or stops short leaves no poor cache behind", async () => {
  const { ask, cached } = await newlyInstalled(["Paris."]);
  expect(await ask("a question", "--no-such-option")).toBe(2);
  expect(cached()).toBe(0);
  expect(await ask("help")).toBe(0);
  const poor = cached();
  expect(await ask("a question")).toBe(0);
  expect(cached()).toBeGreaterThan(1.5 * poor);
});
