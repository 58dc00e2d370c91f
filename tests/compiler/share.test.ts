import { appendFileSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createAssistant } from "../../src/assistant.ts";
import { parseSkill } from "../../src/compiler/markdown/parse.ts";
import { exportSkill } from "../../src/compiler/share/export.ts";
import { portableName, portableText } from "../../src/compiler/share/portable.ts";
import { runs, setUp } from "../support/cli.ts";
import { lacks } from "../support/programs.ts";
import { scratch, writeFiles } from "../support/scratch.ts";

const step = (script, attributes = "") => `\`\`\`sh step ${attributes}\n${script}\n\`\`\`\n`;

const COUNT = `---
name: Count_Hits
description: "Count lines --- with: a word"
inputs:
  word: { type: string }
  times: { type: integer, default: 2, minimum: 1 }
programs: [awk]
---
${step('grep -F -e "$word" "$SKILL_DIR/data.txt" | wc -l', "id=a")}${step('cat; echo "$1"', "id=b needs=")}
${step('read -r n; echo "$((n * times))"; cat', "needs=a,b")}`;

function author(home, more = {}) {
  const host = createAssistant({ env: { PATH: process.env.PATH, HOME: scratch(), ASK_HOME: home } });
  return { host, tell: () => {}, confirm: async () => false, ...more };
}

test("an export runs without ask, and with it, to the same result", async () => {
  const home = {
    "custom-skills/c/SKILL.md": COUNT,
    "custom-skills/c/data.txt": "it's $x\nno\n",
    "custom-skills/c/.env": "A=b",
  };
  const { ask, folder } = await setUp(null, { home });
  const { stdout, stderr } = await ask(["skills", "export", "Count_Hits", "out dir"]);
  const exported = join(folder, "out dir/count-hits");
  expect([stdout, stderr.includes(".env"), readdirSync(exported)]).toEqual([
    `${exported}/SKILL.md\n`,
    true,
    ["SKILL.md", "data.txt", "scripts"],
  ]);
  const alone = (...words) =>
    execa("bash", [join(exported, "scripts/ask/run.sh"), ...words], { input: "in\n", reject: false });
  const words = ["word=it's $x", "times=3", "--", "a=b"];
  expect((await alone(...words)).stdout).toBe("3\nin\na=b");
  expect((await ask(["run", exported, "--auto", ...words], { input: "in\n" })).stdout).toBe("3\nin\na=b\n");
  expect((await alone("word=absent")).stdout).toMatch(/^0\n/);
  for (const wrong of [[], ["word=a", "times=x"], ["word=a", "times=0"], ["word=a", "tims=1"]])
    expect((await alone(...wrong)).exitCode).toBe(2);
  await execa("rm", [join(exported, "data.txt")]);
  expect(await alone("word=a")).toMatchObject({ exitCode: 1, stdout: "" });
  expect((await ask(["skills", "export", "Count_Hits", "out dir"])).stderr).toContain("--force");
});

test("an export takes a count of 0 for a result, and refuses an argument that it would not read", async () => {
  const home = scratch({ "custom-skills/a.md": `---\ninputs: { file: /dev/null }\n---\n${step('grep -c x "$file"')}` });
  const out = scratch();
  await exportSkill(join(home, "custom-skills/a.md"), out, author(home));
  const run = (...words) =>
    execa("bash", [join(out, "a/scripts/ask/run.sh"), ...words], { stdin: "ignore", reject: false });
  expect(await run()).toMatchObject({ exitCode: 0, stdout: "0" });
  expect(await run("file=nosuch")).toMatchObject({ exitCode: 1 });
  expect(await run("notes.txt")).toMatchObject({ exitCode: 2, stdout: "" });
});

test.skipIf(lacks("agentskills"))("the reference validator accepts exports, and used skills go along", async () => {
  const home = scratch({
    "custom-skills/c.md": COUNT,
    "custom-skills/top.md": `---\nmanual: true\ndescription: ${"long 😀 ".repeat(200)}\nmetadata: { tags: [a] }\n---\n\`\`\`skill step use=Count_Hits\nword: a\n\`\`\`\n\`\`\`skill step use=résumé\n\`\`\`\n`,
    "custom-skills/r.md": "# Résumé\n\nWrite: one.\n",
  });
  const out = scratch();
  await exportSkill(join(home, "custom-skills/top.md"), out, author(home));
  expect(readdirSync(out).sort()).toEqual(["count-hits", "résumé", "top"]);
  for (const name of readdirSync(out))
    expect((await execa("agentskills", ["validate", join(out, name)])).stdout).toContain("Valid");
});

test("a skill that holds a secret is not exported unasked", async () => {
  const home = scratch({ "custom-skills/a.md": step(`curl -H "Authorization: token ghp_${"a1B2c3".repeat(6)}" "$1"`) });
  const out = scratch();
  await expect(exportSkill(join(home, "custom-skills/a.md"), out, author(home))).rejects.toThrow("Not exported");
  expect(readdirSync(out)).toEqual([]);
});

test("any description and default survive an export, and a second export changes nothing", async () => {
  const text = fc
    .array(fc.constantFrom(..."ab :#'\"\\\n\t|{é😀\u0085\u2028", "---", "\n---\n"), { maxLength: 12 })
    .map((parts) => `x${parts.join("")}y`);
  await fc.assert(
    fc.asyncProperty(text, text, async (description, preset) => {
      const source = `---\n${JSON.stringify({ name: "a", description, inputs: { v: { default: preset } } })}\n---\n${step('echo "$v"')}`;
      const { skill } = await parseSkill(source, "/a.md");
      const once = portableText(source, skill, true);
      expect(once.split("---")[2]).toMatch(/^\n\n<!--/);
      const again = (await parseSkill(once, `/${portableName("a")}/SKILL.md`)).skill;
      expect([again.description, again.inputs.v.default]).toEqual([skill.description, skill.inputs.v.default]);
      expect(portableText(once, again, true)).toBe(once);
    }),
    { seed: 3, numRuns: 80 },
  );
});

test("update shows a diff, withdraws trust, and keeps the user's edits unless forced", async () => {
  const repository = scratch({ "one.md": step("echo one"), "skills/two/SKILL.md": step("echo two") });
  const commit = (files) => {
    writeFiles(repository, files);
    const script = "git init -q . && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a";
    return execa("sh", ["-c", script], { cwd: repository });
  };
  await commit({});
  const { ask, home } = await setUp(null);
  await ask(["skills", "add", `file://${repository}`]);
  await ask(["skills", "trust", "two"]);
  appendFileSync(join(home, "custom-skills/one.md"), "Mine.\n");
  expect((await ask(["skills", "update"])).stdout).toBe("one is up to date.\ntwo is up to date.\n");

  await commit({
    "one.md": step("echo uno"),
    "skills/two/SKILL.md": step("echo dos"),
    "skills/two/new.txt": "added\n",
  });
  const unasked = await ask(["skills", "update", "two"]);
  expect(unasked).toMatchObject({ status: 3, stderr: expect.stringMatching(/-echo two\n\+echo dos[\s\S]*\+added/) });
  const { stdout, stderr } = await ask(["skills", "update", "--auto"]);
  expect(stdout).toBe("Updated two.\n");
  expect(stderr).toMatch(/until: ask skills trust two[\s\S]*You have edited one/);
  expect(readFileSync(join(home, "custom-skills/one.md"), "utf8")).toContain("Mine.");
  await ask(["skills", "update", "one", "--auto", "--force"]);
  expect(readFileSync(join(home, "custom-skills/one.md"), "utf8")).toBe(step("echo uno"));

  await ask(["skills", "remove", "one"]);
  writeFileSync(join(home, "custom-skills/one.md"), step("echo own"));
  expect((await ask(["skills", "update", "one"])).status).toBe(2);
});

test("a skill that lacks a program fails before its first step", async () => {
  const files = { "a.md": `---\nprograms: [sh, no-such-program]\n---\n${step("touch made")}` };
  const { ask, folder } = await setUp(null, { files });
  const { status, stderr } = await ask(["run", "a.md", "--auto"]);
  expect([status, existsSync(join(folder, "made"))]).toEqual([1, false]);
  expect(stderr).toContain("a needs no-such-program, which is not installed");
});

test("another agent's skill is found deep in a folder, and its commands know where it lies", async () => {
  const { ask, env, sent } = await setUp([runs('cat "$SKILL_DIR/a.txt" "$CLAUDE_SKILL_DIR/a.txt"'), "Done."]);
  const folder = join(env.HOME, ".claude/skills/pack/skills/docs/deep");
  writeFiles(folder, {
    "SKILL.md": "---\nname: deep\n---\nRead ${CLAUDE_SKILL_DIR}/a.txt or $SKILL_DIR/b.",
    "a.txt": "found ",
  });
  symlinkSync("..", join(env.HOME, ".claude/skills/pack/loop"));
  expect(await ask(["run", "deep", "goal=go", "--auto"])).toMatchObject({
    stdout: "Done.\n",
    stderr: expect.not.stringContaining("left out"),
  });
  expect(sent(0)).toContain(`Read ${folder}/a.txt or ${folder}/b.`);
  expect(sent(1)).toContain("found found");
});
