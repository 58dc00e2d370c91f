import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { runs, setUp } from "../support/cli.ts";
import { isAlive, processes } from "../support/running.ts";
import { scratch } from "../support/scratch.ts";

test("when ask is killed outright its command ends, and the next run removes its files", async () => {
  const TMPDIR = scratch();
  const script = [runs("trap '' TERM; sleep 60 & echo $! > pid; wait"), runs("echo again", { final: true })];
  const { start, ask, read } = await setUp(script, { env: { TMPDIR } });
  const running = start(["--auto", "wait"], { input: Buffer.alloc(100) });
  const guarded = () =>
    processes().some(({ parent, command }) => parent === running.pid && command.endsWith(" ask-guardian"));
  await expect.poll(() => guarded() && read("pid"), { timeout: 20_000 }).toMatch(/\d\n/);
  running.kill("SIGKILL");
  await running;
  await expect.poll(() => isAlive(read("pid")), { timeout: 10_000 }).toBe(false);

  expect(readdirSync(TMPDIR)).toHaveLength(1);
  expect((await ask(["again"])).stdout).toBe("again\n");
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test.each([
  ["ask", ["--no-persistence"]],
  ["undo's tracer", []],
])("a command ends too when %s is killed in its first moment", async (_parent, flags) => {
  const { ask, read } = await setUp([runs("echo $$ > pid; kill -s KILL $PPID; sleep 60"), "It was killed."]);
  await ask(["--auto", ...flags, "wait"]);
  await expect.poll(() => isAlive(read("pid")), { timeout: 10_000 }).toBe(false);
});
