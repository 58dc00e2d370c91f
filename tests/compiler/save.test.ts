import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bufferOf } from "../../src/base/bytes.ts";
import { saveLastTask } from "../../src/compiler/save/save.ts";
import { createAssistant } from "../../src/index.ts";
import { runs, setUp } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";

const NO_MODEL = { env: { OPENAI_BASE_URL: undefined, ASK_MODEL: undefined } };
const final = (command) => runs(command, { final: true });

/** Solves a task and saves it as `kept`. `rerun` runs that in a new folder. */
async function solved(request, script, stage = {}, withModel = false) {
  const { env, folder } = await setUp(script, stage);
  const open = (workdir, more) => {
    const assistant = createAssistant({ env: { ...env, ...more }, workdir, auto: true });
    onTestFinished(() => assistant.close());
    return assistant;
  };
  const host = open(folder);
  await host.run(request);
  const told = [];
  const author = {
    host,
    confirm: async () => true,
    tell: (text) => told.push(text),
    model: withModel ? () => host.model() : undefined,
  };
  const text = readFileSync((await saveLastTask("kept", author, host.session)).path, "utf8");
  const rerun = async (input = {}, more = {}) => {
    const { bytes, error, answer } = await open(scratch(stage.files), more).skills.execute("kept", input);
    return error?.message ?? (bytes ? String(await bufferOf(bytes)) : answer);
  };
  return { text, told, rerun };
}

test("solve, save, and rerun with another input and no model", async () => {
  const script = [
    runs("ls"),
    runs("head -n 2 nots.txt"),
    final("head -n 2 notes.txt"),
    '{"2":"count","notes.txt":"File Name"}',
  ];
  const { ask, server } = await setUp(script, { files: { "notes.txt": "a\nb\nc\n", "o ther.txt": "x\ny\n" } });
  await ask(["show the first 2 lines of notes.txt"]);
  const saved = await ask(["skills", "save", "first", "--auto"]);
  expect(readFileSync(saved.stdout.trim(), "utf8")).toBe(`---
name: first
description: Show the first COUNT lines of FILE_NAME
inputs:
  count: { type: integer, default: 2 }
  file_name: { default: notes.txt }
examples:
  - request: show the first 2 lines of notes.txt
    inputs: { count: 2, file_name: notes.txt }
    files:
      notes.txt: |
        a
        b
        c
    output: |-
      a
      b
---

\`\`\`sh step
head -n "$count" "$file_name"
\`\`\`
`);
  expect(saved.stderr).toMatch(/only looked around: ls\n.*failed: head -n 2 nots.txt/);
  expect(await ask(["run", "first", "count=1", "file_name=o ther.txt"], NO_MODEL)).toMatchObject({
    stdout: "x\n",
    status: 0,
  });
  expect(server.requests).toHaveLength(4);
});

test("the draft is shown first, needs no model, and replaces nothing unasked", async () => {
  const { ask, terminal, home, server } = await setUp([final("echo Ada")]);
  expect(await ask(["skills", "save", "x"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no task to keep"),
  });
  await ask(["greet Ada"]);
  expect(await ask(["skills", "save", "x", "--literal"])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining("echo Ada"),
  });
  const screen = terminal(["skills", "save", "x", "--literal"]);
  await screen.waitFor("[y] yes");
  screen.type("n");
  expect(await screen.exited).toBe(3);
  expect(existsSync(join(home, "custom-skills"))).toBe(false);

  expect(await ask(["skills", "save", "x", "--auto"], NO_MODEL)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("stay literal"),
  });
  expect((await ask(["skills", "save", "x", "--auto", "--literal"])).status).toBe(2);
  expect((await ask(["skills", "save", "x", "--auto", "--literal", "--force"])).status).toBe(0);
  expect(readdirSync(join(home, "removed"))).toHaveLength(1);
  expect(server.requests).toHaveLength(1);
});

test("cd and exports carry over, also from a command that failed", async () => {
  const script = [
    runs("mkdir -p a/b; echo made"),
    runs("export WHO=Ada; cd a && false"),
    runs("cd b; echo moved # note"),
    final('echo "$WHO in ${PWD##*/a/}"'),
  ];
  expect(await (await solved("go", script)).rerun()).toBe("Ada in b\n");
});

test("a step does not read the one before, and fences in a command survive", async () => {
  const script = [runs("cat > n.md <<'E'\n```sh step\nx\n```\nE\necho written"), final("cat - n.md")];
  expect(await (await solved("write", script)).rerun()).toBe("```sh step\nx\n```\n");
});

test("when the model summed up several commands, all their output is the result", async () => {
  const { rerun } = await solved("report", [
    runs("echo one"),
    runs("echo two"),
    runs("grep x /dev/null"),
    "One and two.",
  ]);
  expect(await rerun()).toBe("one\ntwo\n");
});

test("a search that found nothing may do so again, but not fail", async () => {
  const script = [runs("cat notes.txt | grep absent"), "It is not there."];
  const { rerun } = await solved(
    "search notes.txt",
    [...script, '{"notes.txt":"file"}'],
    { files: { "notes.txt": "a" } },
    true,
  );
  expect(await rerun()).toBe("");
  expect(await rerun({ file: "nosuch.txt" })).toMatch(/failed/);
});

test("a secret is read from the environment, and never saved", async () => {
  const key = "sk-test-4f9a8b7c6d5e4f3a2b1c";
  const { text, rerun } = await solved("measure", [final(`printf %s 'key ${key}' | wc -c | tr -d ' '`)], {
    env: { OPENAI_API_KEY: key },
  });
  expect(text).not.toMatch(/sk-test|masked/);
  expect(await rerun({}, { SECRET: "abc" })).toBe("7\n");
  expect(await rerun()).toMatch(/Exit status|SECRET/);
});

test("another skill is called again with the same text", async () => {
  const home = { "custom-skills/say.md": '---\ninputs: [text]\n---\n```sh step\necho "$text"\n```' };
  const { rerun } = await solved("say", [{ call: "say", input: { text: "{{ a }} {%", final: true } }], { home });
  expect(await rerun()).toBe("{{ a }} {%\n");
});

test("a pipeline run is kept as tool steps that hand their outputs on", async () => {
  const evaluate = (expression) => ({ call: "calculator_evaluate", input: { expression } });
  const calls = [evaluate("2^10"), evaluate("1 +"), evaluate("7 * 3"), evaluate("1024 + 21 + 0.21")];
  const script = [
    { call: "pipeline", input: { goal: "work it out", final: true } },
    ...calls,
    "Done.",
    '{"2":"","10":"power"}',
  ];
  const { text, rerun } = await solved("add 2^10 to a product", script, {}, true);
  expect(text.match(/tool step/g)).toHaveLength(3);
  expect(await rerun({}, NO_MODEL.env)).toBe("1045.21");
  expect(await rerun({ power: 3 }, NO_MODEL.env)).toBe("29.21");
});

test("rows that a plan handed from a query to a sheet are queried anew, and typed ones are said to be fixed", async () => {
  const files = { "sales.csv": "region,amount\nnorth,426\n" };
  const save = (rows) => {
    const steps = [
      { id: "sum", tool: "sheets_query", input: { path: "sales.csv", sql: "SELECT * FROM t", format: "json" } },
      { id: "put", tool: "sheets_write", needs: ["sum"], input: { path: "totals.xlsx", rows } },
    ];
    const pipeline = { call: "pipeline", input: { goal: "total", final: true } };
    return solved("total the sales", [pipeline, { call: "plan", input: { steps } }, "Done."], { files });
  };
  const handed = await save("{{ inputs.sum | fromjson }}");
  expect(handed.text).toContain('rows: "{{ inputs.step1 | fromjson }}"');
  expect(handed.told.join()).not.toMatch(/otherwise|writes out/);
  expect((await save([["total"], [426]])).text).toContain("unproven: a step writes out the figure 426");
});

test("a pipeline run that called no tool is kept as a call of the pipeline", async () => {
  const { text } = await solved("think", [{ call: "pipeline", input: { goal: "think", final: true } }, "Done."]);
  expect(text).toContain("use=pipeline\ngoal: think\n");
});

test.each([
  ['{"Ada":"PATH","Bo":"path"}', '"$path" "$path2"'],
  ['{"Ada":"Ada","Bo":"x; rm"}', '"$text" "$x_rm"'],
  ['{"Ada":"","Bo":"input"}', 'Ada "$input2"'],
  ["I cannot say.", "Ada Bo"],
])("the model's answer %s cannot break the draft", async (answer, words) => {
  const { text, rerun } = await solved("greet Ada and Bo", [final("echo Ada Bo"), answer], {}, true);
  expect(text).toContain(`echo ${words}\n`);
  expect(await rerun()).toBe("Ada Bo\n");
});

test("a small model chooses among names that suit each value", async () => {
  const home = { "config.json": JSON.stringify({ profiles: { default: { small: true } } }) };
  const script = [final("echo 3 a.txt"), '{"3":"a_txt","a.txt":"file"}'];
  expect((await solved("say 3 and a.txt", script, { home }, true)).text).toContain('echo "$count" "$file"');
});

test("a task that failed, or ran nothing, is not kept", async () => {
  await expect(solved("try", [runs("false"), "It failed."])).rejects.toThrow(/did not succeed/);
  await expect(solved("why", ["Because."])).rejects.toThrow(/ran no step/);
});

test("talk after the work does not hide it from save", async () => {
  const { ask } = await setUp([final("echo done"), "You are welcome."]);
  await ask(["say done"]);
  await ask(["-c", "thanks"]);
  const { stdout, stderr } = await ask(["skills", "save", "my skill", "--literal", "--auto"]);
  expect(readFileSync(stdout.trim(), "utf8")).toMatch(/- say done\n---\n\n```sh step\necho done\n/);
  expect(stderr).toContain("ask run 'my skill'");
});

test("a file that the model named by a longer path can be any other path", async () => {
  const [files, other] = [{ "notes.txt": "mine\n" }, join(scratch({ "b.txt": "other\n" }), "b.txt")];
  const byFolder = ({ body }) => final(`cat ${/Folder: (.*)/.exec(body.messages.at(-1).content)[1]}/notes.txt`);
  for (const reply of [final("cat ./notes.txt"), byFolder]) {
    const { text, rerun } = await solved("show notes.txt", [reply, '{"notes.txt":"file"}'], { files }, true);
    expect(text).toMatch(/description: Show FILE\n[\s\S]*\ncat "\$file"\n/);
    expect([await rerun(), await rerun({ file: other })]).toEqual(["mine\n", "other\n"]);
  }
});

test.each([
  ["grep -c ERROR app.log", "0\n"],
  ["grep -n ERROR app.log", ""],
])("a skill saved from %s has a result when nothing matches, and fails without its file", async (command, result) => {
  const script = [final(command), '{"ERROR":"text","app.log":"file"}'];
  const { rerun } = await solved("look for ERROR in app.log", script, { files: { "app.log": "ERROR a\n" } }, true);
  expect(await rerun({ text: "FATAL" })).toBe(result);
  expect(await rerun({ file: "nosuch.log" })).toMatch(/failed/);
});
