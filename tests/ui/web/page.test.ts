// One server and one Chromium serve all of these, each test in a new chat.
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { freshHome, listen, startHub } from "../../model/local/setting.ts";
import { scheduling, skill } from "../../schedule/stage.ts";
import { BIN, jsonLines, runs } from "../../support/cli.ts";
import { lacks } from "../../support/programs.ts";
import { writeFiles } from "../../support/scratch.ts";
import { chunk, httpError, type ScriptedServer, scriptedServer, sendEvents } from "../../support/scripted-server.ts";
import { openBrowser, send, startWeb, type Web } from "../../support/web.ts";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const REPORT = `---
description: Greet and count
inputs:
  who: { description: Whom to greet }
  times: { type: integer, default: 1, minimum: 1 }
---

\`\`\`sh step id=greet
echo "hello $who"
\`\`\`

\`\`\`sh step id=count
until [ -e go-on ]; do sleep 0.05; done; cat; echo "$times times"
\`\`\`
`;

const replies = [];
const crashes = [];
let root: string, cwd: string, env: Record<string, string | undefined>;
let model: ScriptedServer, web: Web, browser: Browser, page: Page;

const box = () => page.getByRole("textbox", { name: "Message" });
const button = (name, within = page) => within.getByRole("button", { name, exact: true });
const sees = (text, within = page) =>
  within.getByRole("main").getByText(text).filter({ visible: true }).first().waitFor();
const open = (screen) => page.getByRole("navigation", { name: "Screens" }).getByRole("link", { name: screen }).click();
const sent = () => JSON.stringify(model.requests.at(-1).body.messages);
const read = (name) => readFileSync(join(cwd, name), "utf8");
const ask = (...words) => execa(process.execPath, [BIN, ...words], { cwd, env, extendEnv: false, stdin: "ignore" });
const ended = (count) =>
  page
    .locator(".turn > footer")
    .nth(count - 1)
    .waitFor();
const eventually = (value) => expect.poll(value, { timeout: 30_000 });

async function expectAccessible(colorScheme = "light") {
  await page.emulateMedia({ colorScheme });
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(AXE);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
}

async function downloaded(link) {
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return readFileSync(await download.path(), "utf8");
}

/** For a test that needs another user than the shared one. */
async function visit(user) {
  const own = await startWeb(user);
  onTestFinished(async () => void (await own.stop()));
  await page.goto(own.url);
  return own;
}

describe.skipIf(lacks("chromium"))("the page", () => {
  beforeAll(async () => {
    root = realpathSync(mkdtempSync(join(tmpdir(), "ask-test-")));
    writeFiles(root, { "work/notes.txt": "one\ntwo\n", "home/custom-skills/report.md": REPORT });
    const next = (request, response) =>
      typeof replies[0] === "function" ? replies.shift()(request, response) : replies.shift();
    model = await scriptedServer(
      [(request, response) => (replies.length > 0 ? next : httpError(400))(request, response)],
      {
        repeat: true,
        models: ["gpt-4o", "other"],
      },
    );
    cwd = join(root, "work");
    env = { PATH: process.env.PATH, HOME: root, ASK_HOME: join(root, "home"), ASK_LOCAL_SERVERS: "" };
    Object.assign(env, { OPENAI_BASE_URL: model.url, ASK_MODEL: "gpt-4o" });
    [web, browser] = await Promise.all([startWeb({ cwd, env }), openBrowser()]);
    const context = await browser.newContext({ reducedMotion: "reduce" });
    context.on("weberror", (error) => crashes.push(error.error().message));
    page = await context.newPage();
  });
  beforeEach(async () => {
    const { chat } = await (await fetch(web.at("/api/newChat"), { method: "POST", body: "{}" })).json();
    const { origin } = new URL(web.url);
    await page.goto(`${page.url().startsWith(origin) ? `${origin}/` : web.url}#/chat/${chat}`);
    await sees("What should be done?");
  });
  afterEach(() => expect([crashes.splice(0), replies.splice(0)]).toEqual([[], []]));
  afterAll(async () => {
    await Promise.all([browser?.close(), web?.stop(), model?.close()]);
    rmSync(root, { recursive: true, force: true });
  });

  test("an answer streams in as markdown, its text stays text, and its table sorts", async () => {
    const fetched = [];
    const remote = await listen((request, response) => response.end(String(fetched.push(request.url))));
    const hostile = `<img src="${remote.url}/a" onerror="document.title='x'"> ![chart](${remote.url}/b) [go](javascript:0)`;
    const streams = [];
    replies.push((_, response) => {
      streams.push(response);
      sendEvents(response, [chunk({ content: "It is **pkg/__init__.py**" })], false);
    });
    await page.keyboard.type("which?");
    await page.keyboard.press("Enter");
    await page.locator("strong", { hasText: "pkg/__init__.py" }).waitFor();
    const rest = `\n\n${hostile}\n\n>= 3\n\n| File | Size |\n|--|--|\n| a | 1.2M |\n| b | 900K |\n| c | 3G |`;
    sendEvents(streams[0], [chunk({ content: rest }), chunk({}, "stop"), "[DONE]"]);
    await ended(1);
    await sees(`<img src="${remote.url}/a" onerror="document.title='x'"> chart [go](javascript:0)`);
    expect(await page.locator(".markdown p").last().textContent()).toBe(">= 3");
    await button("Size").click();
    expect(await page.locator("tbody td:first-child").allTextContents()).toEqual(["b", "a", "c"]);
    expect(fetched).toEqual([]);
    await expectAccessible();
  });

  test("the answer of a step with tools is shown once, below its table", async () => {
    writeFiles(cwd, { "sales.csv": "region,amount\nsouth,5\n" });
    replies.push(
      { call: "pipeline", input: { goal: "look", final: true } },
      { call: "sheets_read", input: { path: "sales.csv" } },
      "The south sold most.",
    );
    await send(page, "who sold most");
    await ended(1);
    await page.getByRole("cell", { name: "south" }).waitFor();
    expect(await page.getByText("The south sold most.").count()).toBe(1);
  });

  test("an approval shows the risk and the diff, outlasts a closed tab and a reload, and runs once", async () => {
    replies.push(
      runs("sed -i.bak s/two/three/ notes.txt; rm notes.txt.bak; echo x >> runs"),
      "It swaps a word.",
      "Swapped.",
    );
    const other = await page.context().newPage();
    await other.goto(page.url());
    await send(other, "swap it");
    await button("Run", other).waitFor();
    await other.close();
    await box().fill("half a thought");
    await page.reload();
    const approval = page.getByRole("region", { name: "Approval" });
    await approval.getByText("sed edits notes.txt").waitFor();
    if (!lacks("bwrap")) await approval.locator(".line.added", { hasText: "three" }).waitFor();
    expect(await box().inputValue()).toBe("half a thought");
    await button("Explain").click();
    await sees("It swaps a word.");
    await expectAccessible("dark");
    expect(read("notes.txt")).toBe("one\ntwo\n");
    await button("Run").dblclick();
    await sees("Swapped.");
    expect([read("notes.txt"), read("runs")]).toEqual(["one\nthree\n", "x\n"]);
  });

  test("a command can be refused, revised, edited and always allowed, by keyboard too", async () => {
    const asked = async (command) => {
      await page.getByRole("region", { name: "Approval" }).getByText(command, { exact: true }).first().waitFor();
      await button("Run").click({ trial: true });
    };
    replies.push(...["touch a", "touch b", "touch c", "mkdir e", "mkdir f"].map((command) => runs(command)), "Done.");
    await send(page, "make files");
    await asked("touch a");
    await page.keyboard.press("Enter");
    await page.keyboard.press("Escape");
    await asked("touch b");
    await button("Revise").click();
    await page.keyboard.type("name it c");
    await page.keyboard.press("Enter");
    await asked("touch c");
    expect(sent()).toContain("name it c");
    await button("Edit").click();
    await page.getByRole("textbox", { name: "Command" }).fill("touch d");
    await page.keyboard.press("Control+Enter");
    await asked("mkdir e");
    await page.getByRole("button", { name: "Always allow" }).click();
    await sees("Done.");
    expect([..."abcdef"].filter((name) => existsSync(join(cwd, name)))).toEqual([..."def"]);
  });

  test("a running task shows its output, and can be steered, answered and stopped", async () => {
    await page.getByRole("combobox", { name: "Mode" }).selectOption("auto");
    const question = { call: "ask_user", input: { question: "Which colour?", choices: ["Red", "Teal"] } };
    replies.push(
      runs("echo $((6 * 7))nd; until [ -e steered ]; do sleep 0.05; done"),
      question,
      runs("echo $((3 * 3))th; sleep 60"),
    );
    await send(page, "work");
    await sees("42nd");
    await send(page, "be quick");
    await button("Take it back").waitFor();
    writeFileSync(join(cwd, "steered"), "");
    await button("Teal").click();
    await sees("9th");
    expect(sent()).toMatch(/be quick.*The user answers: Teal/);
    await send(page, "then this");
    await button("Take it back").waitFor();
    await page.keyboard.press("Escape");
    await sees("Not sent");
    await page.keyboard.press("ArrowUp");
    await eventually(() => box().inputValue()).toBe("then this");
    await ended(1);
  });

  test("a plan changes nothing until it is accepted, and the model can be switched", async () => {
    await page.getByRole("combobox", { name: "Mode" }).selectOption("plan");
    await page.getByRole("button", { name: "Model:" }).click();
    await button("other").click();
    await button("Model: other").waitFor();
    replies.push(runs("touch planned"), "1. Touch it.", runs("touch planned", { final: true }));
    await send(page, "plan it");
    await button("Carry out the plan").click();
    expect(existsSync(join(cwd, "planned"))).toBe(false);
    await button("Run").click();
    await ended(2);
    expect([existsSync(join(cwd, "planned")), model.requests.at(-1).body.model]).toEqual([true, "other"]);
    await page.getByRole("button", { name: "Model:" }).click();
    await button("gpt-4o").click();
    await button("Model: gpt-4o").waitFor();
  });

  test("files come in by drop and paste, and go out as pictures and downloads", async () => {
    const hand = (type, name, bytes) =>
      box().evaluate(
        (target, { type, name, bytes }) => {
          const data = new DataTransfer();
          data.items.add(new File([typeof bytes === "number" ? new Uint8Array(bytes) : Uint8Array.from(bytes)], name));
          const init = { bubbles: true, dataTransfer: data, clipboardData: data };
          target.dispatchEvent(type === "drop" ? new DragEvent(type, init) : new ClipboardEvent(type, init));
        },
        { type, name, bytes },
      );
    await hand("drop", "huge.bin", 100_000_001);
    await sees("huge.bin is 100 MB, over the limit");
    await page.getByRole("combobox", { name: "Mode" }).selectOption("auto");
    await hand("drop", "list.txt", [...Buffer.from("walrus")]);
    await hand("paste", "shot.png", [...Buffer.from(PNG, "base64")]);
    const svg =
      '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>parent.document.title=1</script></svg>';
    replies.push(runs(`echo '${svg}' > plot.svg; echo a,b > out.csv; seq 100000`, { final: true }));
    await send(page, "look");
    await sees("100,000 lines");
    expect(sent()).toContain("walrus");
    expect(sent()).toContain(PNG);
    const plot = page.getByRole("img", { name: "plot.svg" });
    await plot.scrollIntoViewIfNeeded();
    await eventually(() => plot.evaluate((image) => image.naturalWidth)).toBe(9);
    expect(await page.title()).toBe("Chat · ask");
    expect(await downloaded(page.getByRole("link", { name: "out.csv" }))).toBe("a,b\n");
    expect(await page.locator(".lines").last().textContent()).toMatch(/^1\n2\n[\d\n]{588880,}\n100000\n$/);
  });

  test("a message whose reply is lost comes back, and sending it again does not run it again", async () => {
    await page.route("**/api/send*", (route) => route.fetch().then(() => route.abort()));
    await send(page, "!echo x >> once");
    await sees("The server does not answer");
    await page.unroute("**/api/send*");
    expect(await box().inputValue()).toBe("!echo x >> once");
    await box().press("Enter");
    await eventually(() => page.getByRole("alert").count()).toBe(0);
    await send(page, "hello");
    await button("Try again").waitFor();
    replies.push("Hello again.");
    await button("Try again").click();
    await sees("Hello again.");
    expect(read("once")).toBe("x\n");
  });

  test("sessions go from the terminal to the page and back, and are found, renamed, exported and deleted", async () => {
    replies.push(
      { text: "The word is quokka.", usage: { input: 100_000, output: 5 } },
      "On the page.",
      "In the terminal.",
      "Last.",
    );
    await ask("name an animal");
    await open("Sessions");
    await page.getByRole("searchbox").fill("quokka");
    await sees("1 session");
    const row = page.getByRole("main").getByRole("listitem");
    expect(await row.textContent()).toMatch(/name an animal.*quokka.*\$0\.25/);
    await expectAccessible();
    await row.getByRole("link").click();
    await send(page, "and another");
    await ended(2);
    expect(sent()).toContain("quokka");
    await ask("--resume", page.url().split("/").at(-1), "a third");
    expect(sent()).toContain("On the page.");
    await send(page, "a fourth");
    await sees("Last.");
    await sees("In the terminal.");
    expect(sent()).toContain("In the terminal.");

    await open("Sessions");
    await page.getByRole("searchbox").fill("quokka");
    await sees("1 session");
    await button("Rename").click();
    await page.keyboard.type("Animals");
    await page.keyboard.press("Enter");
    await row.getByText("Animals").waitFor();
    await button("Export").click();
    expect(await downloaded(button("Download"))).toMatch(/^# Animals[\s\S]*quokka[\s\S]*Last\./);
    await button("Delete").click();
    await button("Delete", page.getByRole("dialog")).click();
    await sees("No session matches");
    await open("Chat");
    await box().waitFor();
  });

  test("the sessions of the first release open whole, and so does one with a damaged record", async () => {
    const stored = fileURLToPath(new URL("../../fixtures/stored/0.1.0/home/sessions", import.meta.url));
    for (const name of readdirSync(stored).filter((file) => file.endsWith(".jsonl"))) {
      const text = readFileSync(join(stored, name), "utf8");
      writeFiles(root, { [`home/sessions/${name}`]: `${text}{"type":"message","message":null}\n{"type":"task_st` });
      await page.goto(page.url().replace(/[^/]+$/, name.replace(".jsonl", "")));
      const tasks = jsonLines(text).flatMap(({ type, task }) => (type === "task_start" ? task : []));
      await eventually(() => page.locator(".request .bubble").allTextContents()).toEqual(tasks);
      await sees("1 damaged record");
      expect(await page.getByText("cannot be shown").count()).toBe(0);
    }
  });

  test("a finished task is kept as a skill, and a job is seen and stopped", async () => {
    replies.push(runs("wc -l < notes.txt", { final: true }));
    await send(page, "count the notes");
    await button("Keep as a skill").click();
    replies.push("No skill.");
    await page.keyboard.type("count-notes");
    await page.keyboard.press("Enter");
    await button("Yes").click();
    await sees("Kept.");
    expect(read("../home/custom-skills/count-notes.md")).toContain("wc -l");

    replies.push(runs("echo $((40 + 2))nd; sleep 100", { background: true }), "It is up.");
    await send(page, "serve it");
    await button("Run").click();
    await button("1 job in the background").click();
    await page.getByRole("dialog").getByText("42nd").waitFor();
    await button("Stop it").click();
    await sees("Nothing is left there.");
    await page.keyboard.press("Escape");
    await sees("It is up.");
  });

  test("a change is shown as a diff, undone and redone, and the user's own edit is not overwritten unasked", async () => {
    writeFileSync(join(cwd, "port.txt"), "3000\n");
    await send(page, "!echo 8080 > port.txt");
    await page.getByRole("link", { name: "1 changed" }).click();
    await page.locator(".line.added", { hasText: "8080" }).waitFor();
    await button("Undo").click();
    await button("Redo").waitFor();
    expect(read("port.txt")).toBe("3000\n");
    await button("Redo").click();
    await button("Undo").waitFor();
    expect(read("port.txt")).toBe("8080\n");
    writeFileSync(join(cwd, "port.txt"), "mine\n");
    await button("Undo").click();
    await button("Overwrite them").waitFor();
    expect(read("port.txt")).toBe("mine\n");
    await expectAccessible("dark");
    await button("Overwrite them").click();
    await button("Redo").waitFor();
    expect(read("port.txt")).toBe("3000\n");
    await open("Chat");
    replies.push("I see.");
    await send(page, "and now?");
    await sees("I see.");
    expect(sent()).toContain("I ran ask's undo");
  });

  test("a skill starts from its form with its steps lit, and is edited with its problems by line", async () => {
    const step = (name) =>
      page.getByRole("list", { name: "Steps" }).locator("li", { has: page.getByText(name, { exact: true }) });
    await open("Skills");
    await page.getByRole("main").getByRole("link", { name: "report" }).first().click();
    await page.getByLabel("who").fill("a 'b' $(c)");
    await page.getByLabel("times").fill("0");
    await button("Start").click();
    await sees("The input times does not fit");
    await page.getByLabel("times").fill("3");
    await button("Start").click();
    await eventually(() => step("count").getAttribute("data-status")).toBe("running");
    expect(await step("greet").getAttribute("data-status")).toBe("done");
    await expectAccessible();
    writeFileSync(join(cwd, "go-on"), "");
    await ended(1);
    await sees("hello a 'b' $(c)\n3 times");

    const source = page.getByRole("textbox", { name: "Source" });
    await source.fill(REPORT.replace("id=count", "id=count needs=gret"));
    await page.getByRole("button", { name: /Line 12.*gret/ }).waitFor();
    await source.fill(REPORT.replace("hello", "hi"));
    await sees("No problems");
    await source.press("Control+s");
    await eventually(() => read("../home/custom-skills/report.md")).toContain("hi $who");
    await button("Discard").waitFor({ state: "detached" });
    await source.fill(REPORT.replace("hello", "ho"));
    writeFileSync(join(root, "home/custom-skills/report.md"), REPORT);
    await button("Save").click();
    await sees("was changed elsewhere");
    expect(read("../home/custom-skills/report.md")).toBe(REPORT);
  });

  test("a narrow window shows a skill's schedule with its last run, and says when the server has gone", async () => {
    const user = await scheduling({ "tick.md": skill("echo tock") });
    await user.add("tick", "mondays 9:00", "--with", "cron");
    await user.fire((await user.json("list"))[0].id);
    await page.setViewportSize({ width: 360, height: 700 });
    onTestFinished(() => page.setViewportSize({ width: 1280, height: 720 }));
    const own = await visit({ cwd: user.folder, env: user.env });
    await open("Skills");
    await button("New skill").click();
    await page.keyboard.type("mine");
    await page.keyboard.press("Enter");
    await sees("No problems");
    await page.getByRole("link", { name: "All skills" }).click();
    await page.getByRole("link", { name: "tick" }).first().click();
    await page.getByRole("list", { name: "Last runs" }).getByText("tock").waitFor();
    await sees("mondays 9:00");
    expect(await page.locator("html, .screen").evaluateAll((all) => all.map((one) => one.scrollWidth <= 360))).toEqual([
      true,
      true,
    ]);
    await own.stop();
    await sees("The connection to ask is lost");
  });

  test("the first run offers the download, shows its progress, and then answers", async () => {
    const hub = await startHub();
    let finish = () => {};
    hub.send = (response, content) => {
      finish = () => response.end(content.subarray(100_000));
      response.writeHead(200).write(content.subarray(0, 100_000));
      return true;
    };
    const { home, env: fresh } = freshHome({ HF_ENDPOINT: hub.url });
    await visit({ cwd: home, env: fresh });
    await button("Get the local model").waitFor();
    await expectAccessible("dark");
    await button("Get the local model").click();
    await sees(/Download the local model .* \(\d.*B\)\?/);
    expect(hub.downloads).toEqual([]);
    await button("Yes").click();
    await page.getByRole("progressbar").waitFor();
    finish();
    await sees("Using the local model");
    await send(page, "/direct say[It is here.]");
    await page.locator(".markdown", { hasText: "It is here." }).waitFor();
  });
});
