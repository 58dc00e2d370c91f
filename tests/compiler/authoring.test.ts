import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bufferOf } from "../../src/base/bytes.ts";
import { editSkill } from "../../src/compiler/author/edit.ts";
import { newSkill } from "../../src/compiler/author/propose.ts";
import { saveLastTask } from "../../src/compiler/save/save.ts";
import { createAssistant } from "../../src/index.ts";
import { site } from "../browser/shop.ts";
import { noSandbox } from "../eval/sandboxed.ts";
import { runs, setUp } from "../support/cli.ts";
import { lacks } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";

const final = (command) => runs(command, { final: true });
const fence = (info, body) => `\`\`\`${info}\n${body}\n\`\`\`\n`;
const LOGS = { "logs/week-41.log": "ERROR a\nINFO b\nERROR c\n", "logs/week-42.log": "ERROR d\n" };
const weekly = (script, kind = "sh") =>
  `---\ndescription: Count a week's errors\ninputs:\n  week: { default: "41" }\n---\n\n${fence(`${kind} step`, script)}`;

async function author(script, stage = { files: LOGS }) {
  const user = await setUp(script, stage);
  const host = createAssistant({ env: user.env, workdir: user.folder, auto: true });
  onTestFinished(() => host.close());
  const told = [];
  const shown = [];
  const confirm = async ({ detail }) => shown.push(detail.text) > 0;
  const self = { host, confirm, tell: (text) => told.push(text), model: () => host.model() };
  return {
    ...{ ...user, self, shown },
    told: () => told.join("\n"),
    async save(request) {
      await host.run(request);
      await host.close();
      return readFileSync((await saveLastTask("kept", self, host.session)).path, "utf8");
    },
    async again(request) {
      const other = createAssistant({ env: user.env, workdir: user.folder, auto: true });
      onTestFinished(() => other.close());
      const { bytes, answer, modelCalls } = await other.run(request);
      expect(modelCalls).toBe(0);
      return bytes ? String(await bufferOf(bytes)) : answer;
    },
  };
}

describe.skipIf(noSandbox || lacks("python3"))("saving", () => {
  test("a draft that would overwrite another week's report is sent back, and the mended one repeats", async () => {
    const user = await author([
      final("grep -c ERROR logs/week-41.log > report-41.txt"),
      weekly('grep -c ERROR "logs/week-$week.log" > report-41.txt'),
      `Here it is:\n\n\`\`\`\`markdown\n${weekly('grep -c ERROR "logs/week-$week.log" > "report-$week.txt"')}\`\`\`\`\nEnjoy.`,
    ]);
    const text = await user.save("report on week 41");
    expect(user.sent(2)).toContain("with week=42 it overwrites report-41.txt");
    expect(user.told()).toMatch(/Proven.* week=42/);
    expect(text).toMatch(/request: report on week 41[\s\S]*leaves:\n +report-41.txt: \|\n +2\n/);
    expect(readdirSync(user.folder).sort()).toEqual(["logs", "report-41.txt"]);
    await user.again("report on week 42");
    expect([user.read("report-41.txt"), user.read("report-42.txt")]).toEqual(["2\n", "1\n"]);
  });

  test("a replay sends a site the task's own values, and none that was made up", async () => {
    const shop = await site({ "/stock": "7 left" });
    onTestFinished(shop.close);
    const module = `/** @risk read */
      export const left = async (item: string) => item + (await (await fetch("${shop.url}/stock?item=" + item)).text());`;
    const tools = { stock: { module: join(scratch({ "stock.ts": module }), "stock.ts") } };
    const examples = "examples:\n  - inputs: { item: kettle }\n  - inputs: { item: lamp }";
    const user = await author(
      [
        { call: "pipeline", input: { goal: "read the stock", final: true } },
        { call: "stock_left", input: { item: "kettle" } },
        "7 left",
        `---\ninputs:\n  item: { default: kettle }\n${examples}\n---\n${fence("tool step use=stock.left", 'item: "{{ item }}"')}`,
      ],
      { home: { "config.json": JSON.stringify({ tools }) } },
    );
    await user.save("how many are left of kettle");
    expect(user.told()).toContain("Proven");
    expect(shop.hits).toEqual(["GET /stock?item=kettle", "GET /stock?item=kettle"]);
  });

  test("what the model added up in words must come out of the skill", async () => {
    const files = { "a.csv": "north,120\nsouth,75\nnorth,1000\n" };
    const skill = (kind, body) => `---\ninputs:\n  region: { default: north }\n---\n${fence(`${kind} step`, body)}`;
    const user = await author(
      [
        runs("cat a.csv"),
        "North sold 1,120.",
        skill("sh", 'grep "$region" a.csv'),
        skill("python", "print(sum(int(l.split(',')[1]) for l in open('a.csv') if l.startswith(region + ',')))"),
      ],
      { files },
    );
    expect(await user.save("total the region north")).not.toContain("unproven");
    expect(user.sent(3)).toContain("it does not give 1,120");
    expect(await user.again("total the region south")).toBe("75\n");
  });

  test("a replay starts from the folder as it was, and touches nothing real", async () => {
    const outside = join(scratch(), "marker");
    const user = await author([
      final("rm logs/week-41.log && echo x >> logs/week-42.log"),
      weekly(`rm "logs/week-$week.log"; echo x >> logs/week-42.log; touch ${outside}`),
      "I cannot do better.",
    ]);
    const text = await user.save("drop week 41");
    expect(user.told()).toMatch(/no skill that can be used, as its replay failed.*Read-only[\s\S]*Proven/);
    expect(text).not.toContain("touch");
    expect([existsSync(outside), user.read("logs/week-42.log")]).toEqual([false, "ERROR d\nx\n"]);
  });

  test("larger data is kept apart for the example, which outlasts the folder's changes", async () => {
    const user = await author([final("wc -l < big.txt"), "No."], { files: { "big.txt": "private\n".repeat(500) } });
    expect(await user.save("count big.txt")).toMatch(/^(?![\s\S]*private)[\s\S]*snapshot: \w+\n +output: "500"/);
    rmSync(join(user.folder, "big.txt"));
    expect((await user.ask(["skills", "test", "kept"])).status).toBe(0);
  });

  test("skills test confines a stranger's skill, its Python too", async () => {
    const outside = join(scratch(), "marker");
    const files = {
      "a.md": `---\nexamples: [{ contains: "" }]\n---\n${fence("tool step use=python.run", `code: open("${outside}", "w")`)}`,
    };
    const { ask } = await setUp(null, { files });
    expect(await ask(["skills", "test", "a.md"])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("Read-only"),
    });
    expect(existsSync(outside)).toBe(false);
  });
});

test("a figure that the model copied into a file gives no inputs, no pattern, and a warning", async () => {
  const user = await author([runs("grep -c ERROR logs/week-41.log"), final("echo 'Errors: 2' > week-41.txt"), "No."]);
  const text = await user.save("note the errors of week 41");
  expect(text).toContain("unproven: a step writes out the figure 2");
  expect(text).not.toContain("inputs");
});

test.skipIf(noSandbox)("a sum that happens to equal one of its parts is no proof", async () => {
  const user = await author([runs("echo 8"), runs("echo 0"), "That makes 8.", "No."]);
  expect(await user.save("add them up")).toContain("unproven: it prints 0 as well");
});

test("a file that the model picked from a listing makes the skill unproven, and no pattern", async () => {
  const user = await author([runs("ls -S logs"), final("rm logs/week-41.log"), "No."]);
  const text = await user.save("delete the largest log");
  expect(text).toContain("unproven: it acts on week-41.log, which the model picked");
  expect(text).not.toContain("request:");
});

test("a task on piped input is saved unproven, and says why", async () => {
  const user = await setUp([({ body }) => final(`wc -l < ${/path="(.*?)"/.exec(body.messages.at(-1).content)[1]}`)]);
  await user.ask(["count them"], { input: "\0\n" });
  const { stderr } = await user.ask(["skills", "save", "n", "--literal", "--auto", "--project"]);
  expect(stderr).toMatch(/Unproven: the task's piped input was not kept[\s\S]*ask trust/);
  expect(user.read(".ask/custom-skills/n.md")).toContain("unproven:");
});

test("new looks at the user's files, and can change none", async () => {
  const user = await author([runs("touch made"), runs("cat logs/week-41.log"), weekly('cat "logs/week-$week.log"')]);
  await newSkill("show", "show a week from logs", user.self);
  expect(user.sent(0)).toContain("week-42.log");
  expect(user.sent(2)).toContain("INFO b");
  expect([user.shown[0], existsSync(join(user.folder, "made"))]).toEqual([
    expect.stringContaining("name: show"),
    false,
  ]);
});

test("an edit in words is a diff, and one that would splice a value into SQL is sent back", async () => {
  const home = { "custom-skills/a.md": `---\nname: count\n---\n\n${fence("sh step", "echo 41")}` };
  const user = await author([weekly(`sqlite3 :memory: "select '$week'"`), weekly('echo "$week"')], { home });
  await editSkill("count", { change: "take the week" }, user.self);
  expect(user.sent(1)).toContain("pass it as data");
  expect(user.shown[0]).toMatch(/\n name: count\n[\s\S]*\n-echo 41\n\+echo "\$week"/);
});

test("an edit by hand is checked, and a shipped skill is edited as a copy", async () => {
  const { ask, home } = await setUp(null, { home: { "custom-skills/a.md": weekly('echo "$week"') } });
  const edit = (name, editor) => ask(["skills", "edit", name], { env: { EDITOR: editor } });
  expect(await edit("a", "perl -pi -e s/\\\\\\$week/\\\\\\$wek/")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("did you mean $week"),
  });
  expect((await edit("big-files", "true")).stderr).toContain("Nothing was changed");
  expect(readdirSync(join(home, "custom-skills"))).toEqual(["a.md"]);
  expect((await edit("big-files", "perl -pi -e s/description:/description:\\ Mine./")).status).toBe(0);
  expect(readFileSync(join(home, "custom-skills", "big-files.md"), "utf8")).toContain("description: Mine.");
});

test("a task looks up the manual and edits a skill, though ask is not on PATH and commands get no key", async () => {
  const key = "sk-test-4f9a8b7c6d5e4f3a2b1c";
  const home = { "custom-skills/count.md": `---\ndescription: Count\n---\n${fence("sh step", "echo 41")}` };
  const script = [
    { call: "ask_manual", input: { query: "edit a skill" } },
    runs('ask skills edit count "take the week" --auto'),
    weekly('echo "$week"'),
    final('ask run count week=7; echo "${OPENAI_API_KEY:-no key}"'),
  ];
  const { ask, server, sent } = await setUp(script, { home, env: { OPENAI_API_KEY: key } });
  const { stdout, stderr } = await ask(["--auto", "--allow-danger", "make that take the week"]);
  expect(stdout, stderr).toBe("7\nno key\n");
  expect(sent(1)).toMatch(/# Saving and sharing skills > Editing a skill[\s\S]*- count: Count/);
  expect(server.requests[2].headers.authorization).toBe(`Bearer ${key}`);
  const offered = server.requests[0].body.tools.find((tool) => tool.function.name === "ask_manual");
  expect(JSON.stringify(offered).length).toBeLessThanOrEqual(300);
});
