import { spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bufferOf } from "../../src/base/bytes.ts";
import { standalone } from "../../src/shell/bash.ts";
import { openRunner } from "../../src/shell/open.ts";
import type { Runner, RunOptions } from "../../src/shell/runner.ts";
import { lacks } from "../support/programs.ts";
import { scratch, writeFiles } from "../support/scratch.ts";
import { FAILING, FILES, HARMLESS, SAYING_NO } from "./failure-cases.ts";
import { runnerIn } from "./runners.ts";

async function run(command: string, options: RunOptions = {}, runner: Runner = runnerIn(scratch(FILES))) {
  const result = await runner.run(command, { capture: true, ...options });
  return { ...result, printed: result.stdout ? String(await bufferOf(result.stdout)).trim() : "" };
}

describe("a command stops at its first failure", () => {
  test.each(FAILING)("%j", async (command, part, status) => {
    const { ok, failedPart, exitCode, printed } = await run(command);
    expect([ok, failedPart, exitCode]).toEqual([false, part, status]);
    expect(printed).not.toContain("reached");
  });

  test("and keeps the folder and exports that it had by then, and bash's line numbers", async () => {
    const runner = runnerIn(scratch(FILES));
    const { excerpt, notes } = await runner.run("cd sub\nexport A=1\ncd build\nexport B=1");
    expect([excerpt, notes]).toEqual([expect.stringContaining("line 3: cd"), ["This part failed: cd build"]]);
    expect((await runner.run('echo "${PWD##*/} $A ${B-none}"')).excerpt).toBe("sub 1 none\n");
  });

  test("and one that ends in exec keeps them too", async () => {
    const runner = runnerIn(scratch(FILES));
    await runner.run("cd sub; export A=1; exec true");
    expect((await runner.run('echo "${PWD##*/} $A"')).excerpt).toBe("sub 1\n");
  });

  test("unless the user typed it", async () => {
    const result = await run("cd build; cat nosuch | wc -l", { asTyped: true });
    expect(result).toMatchObject({ ok: true, exitCode: 0, printed: "0" });
  });

  test("and its own traps are called, and its trace shows no check", async () => {
    const { excerpt } = await run(
      "trap 'echo \"on $BASH_COMMAND\"' ERR; trap 'echo bye' EXIT; set -x; ls | cat; false",
    );
    expect(excerpt).toMatch(/^on false$.*^bye$/ms);
    expect(excerpt).not.toContain("__ask");
  });

  test("and a syntax error shows no check either", async () => {
    expect((await run("echo a; echo @(b)")).excerpt).toMatch(/^bash: eval: line 1: syntax error[^_]*$/);
  });
});

describe("what is no failure", () => {
  test.each(HARMLESS)("%j", async (command, printed) => {
    const result = await run(command);
    expect(result).toMatchObject({ ok: true, exitCode: 0, printed });
    expect(result.excerpt).not.toContain("__ask");
  });

  test.each(SAYING_NO)("%j says no", async (command) => {
    const [checked, typed] = [await run(command), await run(command, { asTyped: true })];
    expect(checked).toMatchObject({ ok: true, saidNo: true, exitCode: typed.exitCode });
  });

  test.each([
    ["grep -c zzz a.log", 0],
    ["cd . && grep one a.log | grep -ic zzz", 0],
    ["grep -c zzz a.log >/dev/null", 1],
    ["test -f nosuch && grep -c zzz a.log", 1],
    ["[[ $(grep -c zzz a.log) -gt 0 ]]", 1],
    ["! grep -c one a.log", 1],
  ])("a count of 0 is a result, and a test is still a test: %j exits with %i", async (command, exitCode) => {
    expect(await run(command)).toMatchObject({ ok: true, exitCode });
  });

  test.each([
    ["find . -name '*.txt' | wc -l", 0, "2"],
    ["find . -name '*.txt' 2>/dev/null | head -n 5 | wc -l", 0, "2"],
    ["du -k -d 1 . | grep -vc locked; du -s * >/dev/null; ls -R >/dev/null; echo on", 0, "2\non"],
    ["grep -rl fig . | wc -l", 0, "2"],
    ["f() { grep -rq absent .; }; if f; then echo yes; else echo no; fi", 0, "no"],
    ["find locked | wc -l", 1, "1"],
    ["find . -nonsense | wc -l", 1, "0"],
    ["find . -name nothing -delete; echo reached", 1, ""],
  ])("with one folder that cannot be read, %j exits with %i", (command, status, printed) => {
    const cwd = scratch({ ...FILES, "locked/c.txt": "fig\n" });
    chmodSync(cwd, 0o755);
    chmodSync(join(cwd, "locked"), 0);
    const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
    const ran = spawnSync("bash", ["-c", standalone(command, false)], { cwd, ...user, encoding: "utf8" });
    chmodSync(join(cwd, "locked"), 0o700);
    expect([ran.status, ran.stdout.trim()]).toEqual([status, printed]);
  });
});

describe("under bash 3, where an error that ends the script can leave status 0", () => {
  // As bash 3.2 does after such an error, this leaves with 0 by none of the proper ways.
  const ERROR = "leave='builtin exit 0'; $leave";
  const asBash3 = () => {
    const cwd = scratch({ version: "BASH_VERSION=3.2.57" });
    return runnerIn(cwd, { env: { PATH: process.env.PATH, BASH_ENV: join(cwd, "version") } });
  };

  test.each([
    [ERROR, 1],
    [`trap 'rm -f temporary' EXIT; ${ERROR}`, 1],
    ["true", 0],
    ["exit 0", 0],
    ["builtin exit 0", 0],
    ["exec true", 0],
  ])("%j exits with %i", async (command, exitCode) => {
    expect(await asBash3().run(command)).toMatchObject({ exitCode, ok: exitCode === 0 });
  });
});

test("any script prints what bash would, up to the command that fails", async () => {
  const { script } = fc.letrec<{ script: string; part: string }>((tie) => ({
    script: fc
      .tuple(fc.array(tie("part"), { minLength: 1, maxLength: 3 }), fc.constantFrom("; ", "\n", " # note\n"))
      .map(([parts, joint]) => parts.join(joint)),
    part: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(
        "echo 'a;b'",
        "grep x /dev/null",
        "echo c | grep d",
        "((0))",
        "FAIL",
        "FAIL | cat",
        "[ a = b ] && echo e",
      ),
      fc
        .tuple(
          fc.constantFrom(
            "{ %; }",
            "( % )",
            "for i in 1 2; do %; done",
            "if true; then %; fi",
            "case a in (a) %;; esac",
            "true && { %; }",
            "false || { %; }",
            "{ %; } </dev/null",
            "{ %; } | cat",
            "{ %; } | head -n 999",
            "x=$( % )",
            ': "$( % )"',
            "f() { %; }; f",
          ),
          tie("script"),
        )
        .map(([form, body]) =>
          form
            .replace(
              /\bf\b/g,
              `f${body.length}_${[...body].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) % 9973, 0)}`,
            )
            .replace("%", () => body),
        ),
    ),
  }));
  const runner = runnerIn();
  await fc.assert(
    fc.asyncProperty(script, async (text) => {
      const command = `exec 9>&1; ${text.replace(/echo ('a;b'|e)/g, "$& >&9").replaceAll("FAIL", "sh -c 'echo FAILED >&9; exit 1'")}; echo end`;
      const [checked, typed] = [await run(command, {}, runner), await run(command, { asTyped: true }, runner)];
      expect([checked.ok, checked.printed]).toEqual([
        !text.includes("FAIL"),
        typed.printed.replace(/(?<=FAILED).*/s, ""),
      ]);
    }),
    { seed: 7, numRuns: 60 },
  );
}, 120_000);

test.skipIf(lacks("bwrap"))(
  "the shipped examples keep their results",
  async () => {
    const folder = fileURLToPath(new URL("../../hints/command/examples", import.meta.url));
    const commands = readdirSync(folder)
      .filter((name) => /^(?:text|filters|find.*|files|folders|builtins|shell)\.md$/.test(name))
      .flatMap((name) => readFileSync(join(folder, name), "utf8").match(/(?<=: `)[^`]+(?=`$)/gm) ?? [])
      .filter(
        (command) =>
          /\| |; |\$\(/.test(command) &&
          !/ [/~]\w|~\/|RANDOM|^env|\b(?:mv|cp|tee|tar|mkdir|touch|delete)\b/.test(command),
      );
    const cwd = scratch();
    const named = (pattern: RegExp) => commands.flatMap((command) => command.match(pattern) ?? []);
    const folders = named(/(?<=^(?:find|ls -\w+) )[a-z]+(?= )/g).map((name) => `${name}/a.txt`);
    writeFiles(
      cwd,
      Object.fromEntries(
        [...named(/(?<= )\w+\.(?:txt|csv|log|bin)\b/g), ...folders].map((path) => [path, "b,2\na,1\n"]),
      ),
    );
    const home = scratch();
    const paths = { config: home, data: home, cache: home };
    const runner = await openRunner({
      sandbox: true,
      cwd,
      env: { PATH: process.env.PATH },
      mask: String,
      paths,
      interactive: false,
    });
    const changed: string[] = [];
    let compared = 0;
    for (const command of commands) {
      const checked = await run(command, { isolated: true }, runner);
      if (checked.exitCode === 0) {
        compared++;
        continue;
      }
      // One that complains has missed a file or a program here, and is right to fail.
      const typed = await run(command, { isolated: true, asTyped: true }, runner);
      if (typed.exitCode === 0 && typed.excerpt.trim() === typed.printed) changed.push(command);
    }
    await runner.close();
    expect([changed, compared > 100]).toEqual([[], true]);
  },
  120_000,
);
