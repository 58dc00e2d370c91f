import { appendFileSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { setUp } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";

const step = (script, attributes = "") => `\`\`\`sh step ${attributes}\n${script}\n\`\`\`\n`;

test("the shipped skills and the guide's examples pass their own tests", { timeout: 300_000 }, async () => {
  const guide = readFileSync(new URL("../../docs/reference/skills.md", import.meta.url), "utf8");
  const blocks = [...guide.matchAll(/^(````markdown|```ts)\n([\s\S]*?)^(?:````|(?<=Skill;\n)```)$/gm)];
  const home = Object.fromEntries(
    blocks.map(([, kind, text], at) => [`custom-skills/${at}.${kind === "```ts" ? "ts" : "md"}`, text]),
  );
  const { ask } = await setUp(null, { home, files: { a: "", b: "" } });
  expect(await ask(["skills", "check"])).toMatchObject({ status: 0, stderr: "14 skills checked: 0 problems.\n" });
  const results = JSON.parse((await ask(["skills", "test", "--json"])).stdout);
  expect(results.filter(({ ok }) => !ok)).toEqual([]);
  expect(new Set(results.map(({ skill }) => skill)).size).toBe(12);
  expect((await ask(["run", "entries"])).stdout).toMatch(/: 2\n$/);
  expect((await ask(["skills", "show", "release-notes"])).stdout).toContain("Group changes by what users will notice");
  expect((await ask(["skills", "show", "compare-sizes"])).stdout).toMatch(/step3 +← first, second +shell/);
});

test("shipped skills that only look run unasked, and commit-message shows the model the change", async () => {
  const { ask, folder, sent } = await setUp(["Add a"], { files: { "a.txt": "TODO: staged line\n" } });
  await execa("sh", ["-c", "git init -q . && git add a.txt"], { cwd: folder });
  await ask(["trust"]);
  for (const name of ["big-files", "duplicate-files", "todo-comments", "git-standup"])
    expect(await ask(["run", name])).toMatchObject({ status: 0 });
  expect((await ask(["run", "commit-message"])).stdout).toBe("Add a\n");
  expect(sent(0)).toContain("+TODO: staged line");
});

test("check gives file and line, and test what differed", async () => {
  const files = {
    "bad.md": `Text\n\n${step("echo ok\nif then")}\n\`\`\`skill step use=ghost\n\`\`\`\n`,
    "wrong.md": `---\nexamples:\n  - output: two\n  - { files: { ../out: x }, output: one }\n---\n${step("touch made; echo one")}`,
  };
  const { ask, folder } = await setUp(null, { files });
  const checked = await ask(["skills", "check", "bad.md"]);
  expect(checked.status).toBe(2);
  expect(checked.stdout).toMatch(/bad.md:5: not valid bash.*\n.*bad.md:8: there is no skill named ghost/);
  const tested = await ask(["skills", "test", "wrong.md"]);
  expect(tested.status).toBe(1);
  expect(tested.stdout).toMatch(/wrong.md:3\s+Expected:\s+two\s+but it gave:\s+one[\s\S]*outside the example's folder/);
  expect(existsSync(join(folder, "made"))).toBe(false);
});

test("new scaffolds a skill that passes, and remove keeps a copy", async () => {
  const { ask } = await setUp(null);
  const path = (await ask(["skills", "new", "hello"])).stdout.trim();
  expect((await ask(["skills", "test", "hello"])).status).toBe(0);
  for (const name of ["hello", "command", "../x"]) expect((await ask(["skills", "new", name])).status).toBe(2);
  expect((await ask(["skills", "remove", "helo"])).stderr).toContain("Did you mean hello?");
  expect((await ask(["skills", "remove", "big-files"])).status).toBe(2);
  const copy = (await ask(["skills", "remove", "hello"])).stdout.trim().split(" ").at(-1);
  expect([existsSync(path), existsSync(copy)]).toEqual([false, true]);
});

test("the model drafts a skill, and steps for a prose one as a diff", async () => {
  const steps = (script) => JSON.stringify({ inputs: [{ name: "who", default: "you" }], steps: [script] });
  const home = { "custom-skills/a.md": "# Wave\n\nWave at someone.\n" };
  const { ask, sent } = await setUp(
    [steps("echo 'oops"), steps('echo "Hi $who"'), steps("echo no"), steps('echo "o/ $who"')],
    { home },
  );
  expect((await ask(["skills", "new", "hi", "greet someone", "--auto"])).status).toBe(0);
  expect(sent(1)).toContain("not valid bash");
  expect((await ask(["run", "hi"])).stdout).toBe("Hi you\n");
  expect(await ask(["skills", "compile", "--steps", "wave"])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining("+echo no"),
  });
  expect((await ask(["skills", "compile", "--steps", "wave", "--auto"])).status).toBe(0);
  expect((await ask(["run", "wave", "who=Bo"])).stdout).toBe("o/ Bo\n");
});

test("add installs from a git URL and a path, without links or unapproved code", async () => {
  const repository = scratch({
    "README.md": "# Skills",
    "notes.md": "Not a skill",
    "one.md": step("echo one"),
    "broken.md": step("ls", "needs=ghost"),
    "skills/two/SKILL.md": `---\nname: two\n---\n${step('cat "$SKILL_DIR/data.txt"')}`,
    "skills/two/data.txt": "two\n",
    "custom-skills/code.ts": 'export default { name: "code", description: "x", execute: () => "ran" };',
  });
  symlinkSync("../../notes.md", join(repository, "skills/two/link"));
  await execa(
    "sh",
    ["-c", "git init -q . && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a"],
    { cwd: repository },
  );
  const { ask, home } = await setUp(null);
  const { stdout, stderr } = await ask(["skills", "add", `file://${repository}`]);
  expect(stdout.match(/(?<=Added )\w+/g)).toEqual(["one", "two"]);
  expect(stderr).toMatch(/Not added: .*ghost[\s\S]*Not added: .*approval/);
  expect((await ask(["run", "two", "--auto"])).stdout).toBe("two\n");
  expect(existsSync(join(home, "custom-skills/two/link"))).toBe(false);
  expect((await ask(["skills", "add", join(repository, "one.md")])).stderr).toContain("--force");
  expect((await ask(["skills", "add", join(repository, "custom-skills/code.ts")])).stdout).toContain("Added code");
  expect(await ask(["skills", "add", `file://${repository}/none`])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Cannot clone"),
  });
});

test("trust lets a skill run unattended until one of its files changes", async () => {
  const home = {
    "custom-skills/make/SKILL.md": step('sh "$SKILL_DIR/make.sh"'),
    "custom-skills/make/make.sh": "touch made\n",
  };
  const stage = await setUp(null, { home });
  expect((await stage.ask(["run", "make"])).status).toBe(3);
  await stage.ask(["skills", "trust", "make"]);
  expect((await stage.ask(["run", "make"])).status).toBe(0);
  appendFileSync(join(stage.home, "custom-skills/make/make.sh"), "touch more\n");
  expect((await stage.ask(["run", "make"])).status).toBe(3);
  expect((await stage.ask(["skills", "show", "make"])).stdout).toContain("Edited since it was trusted");
});

test("a sentence that starts with skills is a task", async () => {
  const { ask } = await setUp(["A.", "B."]);
  expect((await ask("skills new hires need".split(" "))).stdout).toBe("A.\n");
  expect((await ask("skills list for a resume".split(" "))).stdout).toBe("B.\n");
});

test("check finds what would go wrong in a run, and says each thing once", async () => {
  const fence = (info, body) => `\`\`\`${info}\n${body}\n\`\`\`\n`;
  const home = {
    "custom-skills/a.md": `---\ninput:\n  who: me\n---\n${fence("tool step use=calculator.evaluate", 'expr: "{{ input }}"')}`,
    "custom-skills/b.md": `---\ninputs:\n  who: me\n---\n${step("echo {{ who }} {{.Name}}")}${fence("skill step use=big-files", "count: few")}`,
    "custom-skills/c.md": fence("prompt step tools=calculater", "Add"),
    "custom-skills/d.md": fence("perl step", "1"),
    "custom-skills/fine.md": fence("skill step use=big-files", 'count: "{{ input }}"'),
  };
  const { stdout, stderr } = await (await setUp(null, { home })).ask(["skills", "check"]);
  expect(stdout.replace(/^.*custom-skills\//gm, "").split("\n")).toEqual([
    "a.md:2: input is ignored: did you mean inputs?",
    'a.md:5: wrong input for calculator.evaluate: does not have required property "expression"',
    'b.md:6: {{ who }} stays as it is in a shell step: use "$who"',
    expect.stringMatching(/^b.md:8: wrong input for big-files: count/),
    expect.stringMatching(/^c.md:1: .*calculater/),
    expect.stringMatching(/^d.md:1: perl is no kind of step/),
    "",
  ]);
  expect(stderr).toBe("14 skills checked: 6 problems.\n");
});

test("a wrong name in a later step's input stops the run before it starts, though the value is not known yet", async () => {
  const files = { "a.md": `${step("touch made")}\`\`\`skill step use=big-files\nfolder: "{{ input }}"\n\`\`\`\n` };
  const { ask, folder } = await setUp(null, { files });
  const { status, stderr } = await ask(["run", "a.md", "--auto"]);
  expect([status, existsSync(join(folder, "made"))]).toEqual([2, false]);
  expect(stderr).toContain("folder: not expected");
});

test("arguments that no step reads are refused before anything runs, and a skill runs by its file's name too", async () => {
  const home = {
    "custom-skills/Echo.md": `---\nname: say\n---\n${step(`echo "it's $1, isn't it"`)}`,
    "custom-skills/note.md": `---\ninputs: { text: hi }\n---\n${step(`put() { echo "$1" | awk '{ print $1 }'; }; put "$text" source > note.txt`)}`,
    "custom-skills/hi.ts": 'export default { name: "hi", description: "Greet", execute: () => "hi" };',
  };
  const { ask, folder } = await setUp(null, { home });
  expect(await ask(["run", "note", "text=buy", "milk", "--auto"])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/note takes no arguments, and was given: milk.*as in text=milk/),
  });
  expect(existsSync(join(folder, "note.txt"))).toBe(false);
  expect((await ask(["run", "note", "--help"])).stdout).toContain("ask run note [text=TEXT]\n");
  expect(await ask(["run", "hi", "there"])).toMatchObject({ status: 2, stdout: "" });
  expect((await ask(["run", "Echo", "late"])).stdout).toBe("it's late, isn't it\n");
});
