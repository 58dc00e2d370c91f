import { execFileSync, spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import type { Preview } from "../../../src/core/gate.ts";
import { previewCommand } from "../../../src/safety/preview/preview.ts";
import { lacks } from "../../support/programs.ts";
import { scratch } from "../../support/scratch.ts";
import { remember } from "../undo/stage.ts";

const FILES = {
  "a.log": "a\n",
  "b c.log": "bc\n",
  ".hidden.log": "h\n",
  "notes.txt": "two\none\ntwo\n",
  "plan.txt": "é plan\n",
  "logs/old.log": "old\n",
  "logs/deep/older.log": "older\n",
  "logs/keep.md": "keep\n",
};

/** Debian builds BusyBox's find without -delete, so there the rehearsal spells out what it does. */
const DELETE = /BusyBox(?![\s\S]*-delete)/.test(spawnSync("find", ["--help"]).output.join(""))
  ? `-depth -exec sh -c 'rmdir "$0" 2>/dev/null || rm "$0"' {} ';'`
  : "-delete";

function stage() {
  const workdir = scratch(FILES);
  symlinkSync("logs", join(workdir, "way"));
  execFileSync("bash", ["-c", "mkdir -p hollow/inner; echo x >$'\\xff.log' || :"], { cwd: workdir });
  const env = { PATH: process.env.PATH, HOME: scratch(), LANG: "C.UTF-8" };
  const where = {
    workdir,
    cwd: workdir,
    home: env.HOME,
    protectedPaths: [],
    env,
    launchEnv: env,
    isTrusted: () => false,
  };
  const preview = (text: string, launchEnv: typeof env) =>
    previewCommand(text, { workdir, env, launchEnv, parts: [{ text, where }], mask: (all) => all, limitMs: 60_000 });
  return {
    workdir,
    rehearsed: (text: string) => preview(text, env),
    workedOut: (text: string) => preview(text, { ...env, PATH: scratch() }),
    rows: ({ changes }: Preview) => changes.map(({ type, path }) => `${type} ${relative(workdir, path)}`),
  };
}

describe.skipIf(lacks("bwrap"))("with no sandbox, what is worked out equals a rehearsal", () => {
  test.each([
    "rm *.log",
    "rm -f *.none missing",
    "rm -r logs way && ls",
    "cd logs && rm -- deep/*.log && rmdir deep",
    "rm way/old.log $(ls | grep plan)",
    "find . -name '*.log' -size -2 -not -path './logs/deep/*' -delete",
    "find logs -delete",
    "find . -name '*.log' -exec rm -f {} +",
    "find . -name '*.log' -print0 | xargs -0 rm",
    'find logs -type f | while read -r f; do rm "$f"; done',
    "mkdir -p old/logs && mv *.log old/logs/",
    "mv logs archive; mv notes.txt plan.txt",
    "mv -n notes.txt plan.txt || true; cp -R logs copy; cp a.log notes.txt",
    'for f in *.txt; do mv "$f" "${f%.txt}.md"; done',
    "sed -i.bak -e 's/two/2/' -e 's/é/e/' *.txt",
    "find . -name '*.log' -exec sed -i -E 's/(old)/\\1\\1/' {} \\;",
    "sort -u notes.txt >tmp && mv tmp notes.txt",
    'for f in *.txt; do tr a-z A-Z <"$f" >"$f.up"; done',
    "echo three >>notes.txt; printf '%s\\n' x y | tee -a notes.txt new >/dev/null; touch a.log empty",
    "cat >plan.txt <<'END'\n$HOME `x`\nEND",
    "mv notes.txt n.txt && cat n.txt",
  ])("%s", async (command) => {
    const { workdir, rehearsed, workedOut } = stage();
    const differences = remember(workdir);
    const [real, worked] = [await rehearsed(command.replace("-delete", () => DELETE)), await workedOut(command)];
    expect([real.rehearsed, real.failure]).toEqual([true, undefined]);
    expect(worked).toMatchObject({ rehearsed: false, resolved: true, changes: real.changes });
    expect(await worked.diff?.()).toBe(await real.diff?.());
    expect(differences()).toEqual({});
  });
});

test.each([
  "rm $(touch ran)",
  "echo x >$(touch ran)",
  "sed -i 's/one/1/w ran' notes.txt",
  "sed -i '1e touch ran' notes.txt",
  "awk 'BEGIN { system(\"touch ran\") }' >out",
  "sort -o ran notes.txt >out",
  "find . -name a.log -delete -fprint ran",
  "echo touch | xargs -I printf rm printf",
  "rm() { touch ran; }; rm a.log",
  "cat <>ran >out",
])("%s is not worked out, and nothing of it runs", async (command) => {
  const { workdir, workedOut } = stage();
  const differences = remember(workdir);
  expect((await workedOut(command)).resolved).toBeFalsy();
  expect(differences()).toEqual({});
});

test.each([
  "mv notes.txt notes.log; rm *.log",
  "sort notes.txt >notes.txt",
  "sed -i.bak s/one/1/ notes.txt; cat notes.txt >copy",
  "mkdir new && cd new && touch a.log",
  "rm missing && rm a.log",
  "find hollow -type d -empty -delete",
  "cp -u a.log plan.txt",
  "rm -v a.log >removed",
])("%s depends on more than the files as they are, so it is not said to be worked out", async (command) => {
  expect((await stage().workedOut(command)).resolved).toBeFalsy();
});

test("the beginning of a command is worked out, and the rest goes by its text", async () => {
  const { workedOut, rows } = stage();
  const preview = await workedOut("rm logs/*.log && gzip *.txt");
  expect([preview.resolved, rows(preview)]).toEqual([false, ["deleted logs/old.log", "changed *.txt"]]);
});
