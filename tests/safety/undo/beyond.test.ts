// What a script does outside the working folder, or in one too large to save, is undone or is asked about first.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { ApprovalRequest } from "../../../src/core/gate.ts";
import { runs, setUp } from "../../support/cli.ts";
import { lacks } from "../../support/programs.ts";
import { scratch } from "../../support/scratch.ts";
import { bashIn, GIT, remember, stage } from "./stage.ts";

const NO_TRACER = lacks("perl") || process.platform !== "linux";
const AROUND = `mkdir -p ../other/deep; echo precious | tee ../other/a ../other/deep/b; echo "$PWD/../other/a" > list
  echo 'rm "$(cat list)"' > clean.sh; echo 'sleep 1.5; rm ../other/a' > late.sh`;
const REPOSITORY = `cd ..; echo one | tee top work/own; ${GIT} init -q --template= .; ${GIT} add -A; ${GIT} commit -qm first
  echo edited | tee top work/own`;
const UNNAMED = [
  "xargs rm < list",
  'rm "$(cat list)"',
  "bash clean.sh",
  `python3 -c 'import os; os.remove(open("list").read().strip())'`,
];
/** The parser sees nothing of what is in it. */
const script = (text: string) => `bash ${scratch({ script: text })}/script`;

describe.skipIf(NO_TRACER)("under the tracer", () => {
  test.for([
    ...UNNAMED,
    "bash late.sh",
    "echo new > ../other/a; echo more >> ../other/deep/b; chmod 600 ../other/a",
    "mv ../other ../moved; rm ../moved/deep/b; mkdir ../other",
    "mv ../other/a mine; mv list ../other/deep",
    "ln -s ../other door; rm -r door/deep; mkdir -p ../new/inner; echo x > ../new/inner/x",
    "ln ../other/a twin; sleep 0.1; echo through > twin; rm twin",
    "cd ..; rm -r work other",
  ])("what is done outside is undone and redone with no question: %s", async (text) => {
    const { task, undo, redo, around } = stage(AROUND);
    const command = UNNAMED.includes(text) ? text : script(text);
    const sinceStart = remember(around);
    expect((await task(command)).error).toBeUndefined();
    const sinceEnd = remember(around);
    expect(sinceStart()).not.toEqual({});
    expect(await undo()).toMatchObject({ left: [], lost: [], failed: [] });
    expect(sinceStart()).toEqual({});
    await redo();
    expect(sinceEnd()).toEqual({});
  });

  test.for([
    [["echo 1 > ../a", "echo 2 > ../b"]],
    [["echo 1 > ../b", "echo 2 >> ../a", "echo 3 > ../b"]],
    [["echo 1 > ../a; echo 2 > ../b"]],
    [["echo 1 > ../b; echo 2 > ../a"]],
  ])("a file outside that is written by two of its names comes back whole: %j", async ([steps]) => {
    const { task, undo, redo, read } = stage("echo old > ../a; ln ../a ../b");
    await task(...steps.map(script));
    const last = read("../a");
    expect(await undo()).toMatchObject({ left: [], lost: [], failed: [] });
    expect([read("../a"), read("../b")]).toEqual(["old\n", "old\n"]);
    await redo();
    expect([read("../a"), read("../b")]).toEqual([last, last]);
  });

  test("so does one whose other name the task has moved, and a third name that it never used", async () => {
    const { task, undo, redo, read, has } = stage("echo old > ../a; ln ../a ../b; ln ../a ../c");
    await task(script("mv ../a ../moved"), script("echo new > ../b"));
    expect(await undo()).toMatchObject({ left: [], lost: [], failed: [] });
    expect([read("../a"), read("../b"), read("../c"), has("../moved")]).toEqual(["old\n", "old\n", "old\n", false]);
    await redo();
    expect([read("../moved"), read("../b"), read("../c")]).toEqual(["new\n", "new\n", "new\n"]);
  });

  test("a command's result names what it changed, and a rehearsal what it would", async () => {
    const { perform } = stage(AROUND);
    const seen: unknown[] = [];
    await perform(async ({ shell }) => {
      if (!lacks("bwrap")) expect((await shell.rehearse("sed -i s/absent/x/ list"))?.changes).toEqual([]);
      for (const command of ["sed -i s/absent/x/ list", "bash clean.sh; touch new", "ls"])
        seen.push((await shell.run(command)).changed?.sort());
    });
    expect(seen).toEqual([[], ["../other/a", "new"], undefined]);
  });

  test("what a background process deletes after the command has ended comes back too", async () => {
    const { task, undo, has, read } = stage(`${AROUND}; echo old > log`);
    const signals = scratch();
    const late = `until [ -e ${signals}/go ]; do sleep 0.02; done; rm -r ../other list; echo new > log; touch ${signals}/done`;
    await task(`${script(late)} >/dev/null 2>&1 &`);
    writeFileSync(join(signals, "go"), "");
    await expect.poll(() => existsSync(join(signals, "done")), { timeout: 30_000 }).toBe(true);
    expect(has("../other")).toBe(false);
    expect((await undo()).left).toMatchObject([{ path: "log" }]);
    await undo("force");
    expect([read("../other/deep/b"), has("list"), read("log")]).toEqual(["precious\n", true, "old\n"]);
  });

  test("the user is told of it", async () => {
    const { task, notices } = stage(AROUND);
    await task("bash clean.sh");
    expect(notices).toEqual([expect.stringContaining("changed ../other/a, outside the working folder")]);
  });

  test.for(["git reset -q --hard", `${GIT} commit -qam next`, `${GIT} stash -q`])(
    "in a repository's subfolder, all of this is undone: %s",
    async (command) => {
      const { task, undo, around } = stage(REPOSITORY);
      const changes = remember(around);
      expect((await task(command)).error).toBeUndefined();
      expect(changes()).not.toEqual({});
      expect(await undo()).toMatchObject({ left: [], finished: true });
      expect(changes()).toEqual({});
    },
  );

  test("caches and new temporary files make no task of their own", async () => {
    const { task, place, notices } = stage("");
    const temporary = scratch();
    await task(script(`mkdir -p ~/.cache/tool ~/.npm; echo x > ~/.cache/tool/a; echo y > ${temporary}/new`));
    expect([place.store.records(), notices, existsSync(join(temporary, "new"))]).toEqual([[], [], true]);
  });

  test("what is put together in a temporary folder and moved here is removed, and not moved back", async () => {
    const { task, undo } = stage("");
    await task(script(`cd ${scratch()}; mkdir -p new/lib; touch new/lib/a; mv new/lib "$OLDPWD"; rmdir new`));
    expect((await undo()).lines.map(({ type, path }) => `${type} ${path}`)).toEqual(["deleted lib", "deleted lib/a"]);
  });

  test("in a folder too large to save whole, a file that is deleted late comes back, and earlier work stays", async () => {
    const { task, undo, read } = stage("mkdir -p x/y; touch {1..30}; echo small > x/y/s", { folderEntries: 10 });
    await task("echo earlier > first");
    await task(script("sleep 1.5; rm x/y/s"));
    await undo();
    expect([read("x/y/s"), read("first")]).toEqual(["small\n", "earlier\n"]);
  });

  describe("what cannot be saved is asked about at that moment", () => {
    const BIG = "seq 9000 > ../big; echo old > a";
    const SMALL_FILES = { fileMegabytes: 0.01 };

    test.for(["rm -f ../big 2>/dev/null", ": > ../big", "mv ../big ../b2; rm ../b2", "mv a ../big"])(
      "with nobody to ask, the command is stopped and fails: %s",
      async (harm) => {
        const { task, undo, around } = stage(BIG, SMALL_FILES);
        const changes = remember(around);
        const { error } = await task(script(`echo new > a; ${harm}; sleep 5; true`));
        expect(error).toMatchObject({
          kind: "refused",
          message: expect.stringMatching(/danger: .*cannot save: \/.*\/b/),
        });
        await undo();
        expect(changes()).toEqual({});
      },
    );

    test("once approved, it goes on from there", async () => {
      const asked: string[] = [];
      const approve = async ({ effect }: ApprovalRequest) => {
        asked.push(effect.risk.level);
        return { type: "approve" } as const;
      };
      const { task, has, read, notices } = stage(BIG, SMALL_FILES, { approver: { approve } });
      await task(script("echo once >> a; rm ../big; echo end >> a"));
      expect([asked, has("../big"), read("a")]).toEqual([["danger"], false, "old\nonce\nend\n"]);
      expect(notices.at(-1)).toMatch(/not saved.*\.\.\/big/);
    });

    test("unless a build makes it again", async () => {
      const { task, has } = stage(
        "mkdir ../target; touch ../target/CACHEDIR.TAG; seq 9000 > ../target/app",
        SMALL_FILES,
      );
      expect((await task(script("rm ../target/app"))).error).toBeUndefined();
      expect(has("../target/app")).toBe(false);
    });
  });

  test.each([
    ["a skill's step", ["run", "s", "-a"], null],
    [
      "python.run",
      ["tools", "call", "python.run", JSON.stringify({ code: "import os; os.remove(open('list').read())" }), "-a"],
      null,
    ],
    ["a task", ["-a", "tidy up"], [runs("xargs rm < list", { final: true })]],
  ])("the built command undoes it after %s", async (_, words, replies) => {
    const skill = "---\nname: s\ndescription: d\n---\n```sh step\nxargs rm < list\n```\n";
    const { ask, folder, env } = await setUp(replies, { home: { "custom-skills/s.md": skill } });
    const notes = join(env.HOME, "notes");
    writeFileSync(notes, "precious");
    writeFileSync(join(folder, "list"), notes);
    expect(await ask(words)).toMatchObject({ status: 0 });
    expect(existsSync(notes)).toBe(false);
    expect(await ask(["undo"])).toMatchObject({ status: 0 });
    expect(bashIn(folder, 'cat "$(cat list)"')).toBe("precious");
  });
});

test("a file's other name, outside the folder, gets its contents back too", async () => {
  const { task, undo, read } = stage("echo old > a; ln a ../twin");
  await task("echo new > a");
  await undo();
  expect([read("a"), read("../twin")]).toEqual(["old\n", "old\n"]);
});

describe("with no tracer", () => {
  const UNTRACED = { trace: false };
  /** Bubblewrap is looked for on this `PATH`, which has all else that the commands need. */
  function withoutBubblewrap() {
    const bin = scratch();
    bashIn(bin, "for name in bash xargs rm cat git; do ln -s $(command -v $name); done");
    return { env: { PATH: bin, HOME: scratch(), ASK_HOME: scratch({ "config.json": '{"undo":{"trace":false}}' }) } };
  }

  // The last takes longer than a question's rehearsal may, as any command can on a busy machine.
  test.skipIf(lacks("bwrap")).for([...UNNAMED, "bash late.sh"])(
    "a rehearsal that changes a file outside makes a danger: %s",
    async (command) => {
      const { task, has } = stage(AROUND, UNTRACED);
      expect((await task(command)).error?.message).toMatch(
        /danger: it changes \/.*other\/a, outside the working folder/,
      );
      expect(has("../other/a")).toBe(true);
    },
  );

  test.for(UNNAMED.slice(0, 2))("and so does one that is worked out with no rehearsal: %s", async (command) => {
    const { task, has } = stage(AROUND, UNTRACED, withoutBubblewrap());
    expect((await task(command)).error?.message).toMatch(/danger: it changes \/.*other\/a, outside the working folder/);
    expect(has("../other/a")).toBe(true);
  });

  test.for(["xargs -P2 rm < list", 'rm -I "$(cat list)"'])(
    "and with neither, an unknown target: %s",
    async (command) => {
      const { task, has } = stage(AROUND, UNTRACED, withoutBubblewrap());
      expect((await task(command)).error?.message).toContain("danger: rm deletes a path that is not known in advance");
      expect(has("../other/a")).toBe(true);
    },
  );

  test("git asks before it discards work above the folder, and commits freely", async () => {
    const { task, read } = stage(REPOSITORY, UNTRACED, withoutBubblewrap());
    expect((await task("git reset --hard")).error?.message).toContain("danger: git reset discards work");
    expect((await task(`${GIT} commit -qam next`)).error).toBeUndefined();
    expect(read("../top")).toBe("edited\n");
  });

  test("a script in a folder too large to save is a danger, and undo then stops at its task", async () => {
    const files = "touch {1..30}; echo s > small; echo 'rm small' > clean; echo true > idle";
    const { task, open, place, read, undo } = stage(files, UNTRACED);
    const options = withoutBubblewrap();
    const settings = { undo: { trace: false, folderEntries: 10 } };
    writeFileSync(join(place.paths.config, "config.json"), JSON.stringify(settings));
    const env = { ...options.env, ASK_HOME: place.paths.config };
    await task("echo earlier > first");
    expect((await open({ env }).task("bash clean")).error?.message).toContain("danger: it runs code in a folder too");
    await open({ env, allowDanger: true }).task("bash clean");
    await open({ env, allowDanger: true }).task("bash idle");
    expect((await undo()).record.blind).toBe(true);
    expect((await undo()).lost).toEqual(["small"]);
    expect(read("first")).toBe("earlier\n");
  });
});

describe.skipIf(lacks("bwrap"))("the preview", () => {
  async function previewOf(files: string, command: string) {
    let shown: Awaited<ApprovalRequest["preview"]>;
    const approve = async (request: ApprovalRequest) => {
      shown = await request.preview;
      return { type: "refuse" } as const;
    };
    const { task, around } = stage(files, {}, { auto: false, approver: { approve } });
    await task(command);
    return { ...shown, around };
  }

  test("lists what changes above the working folder", async () => {
    const { outside, around } = await previewOf(REPOSITORY, "git reset --hard");
    expect(outside).toContainEqual({ type: "changed", path: join(around, "top") });
  });

  test.for([`kill -CONT ${process.pid}`, "echo >/dev/tcp/127.0.0.1/9"])(
    "does not call it a failure when only its own isolation stopped %s",
    async (command) => {
      expect(await previewOf("", command)).toMatchObject({ failure: undefined, incomplete: [expect.any(String)] });
    },
  );

  test("still tells of a failure of the command's own", async () => {
    expect((await previewOf("", "rm nothing")).failure).toMatch(/^exit 1: rm: /);
  });
});
