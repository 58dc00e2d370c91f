import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUpSmall } from "../strategy/small/stage.ts";
import { setUp } from "../support/cli.ts";
import { openRepl } from "../support/repl.ts";
import { writeFiles } from "../support/scratch.ts";
import { filesWith } from "./stage.ts";

const TASK = "rename files with spaces in their names";
const home = { "memory/facts.md": "- I like underscores.", "hints/a.md": "Answer in French." };
const textsOf = (report, name) => report.parts.find((part) => part.name === name).items.map(({ text }) => text);

test("ask context shows what the next request holds, and itself sends and saves nothing", async () => {
  const { ask, server, sent, sessionFiles } = await setUp(["Earlier answer.", "ok"], { home });
  await ask(["earlier question"]);
  const report = JSON.parse((await ask(["context", TASK, "-c", "--json"])).stdout);
  expect((await ask(["context", TASK])).stdout).toMatch(
    /\d+ Facts \d+ bytes\n.*facts\.md\n +\d+ +- I like underscores/,
  );
  expect([
    server.requests.length,
    sessionFiles().filter((name) => name.endsWith(".jsonl") && !name.includes("index")).length,
  ]).toEqual([1, 1]);

  await ask(["-c", TASK]);
  const notes = ["hints", "facts"].flatMap((name) => textsOf(report, name));
  expect(/<hints>\n([\s\S]*)\n<\/hints>/.exec(sent(1))[1].replace(/^# What the user.*\n/m, "")).toBe(notes.join("\n"));
  expect(textsOf(report, "history")).toEqual(["earlier question", "Earlier answer."]);
  expect(textsOf(report, "skills").map((text) => JSON.parse(text).name)).toEqual(
    server.requests[1].body.tools.map((tool) => tool.function.name),
  );
});

test("for a small model it shows the examples that take the place of shipped hints", async () => {
  const { ask, server, home: folder } = await setUpSmall(["$ true"]);
  writeFiles(folder, home);
  const report = JSON.parse((await ask(["context", TASK, "--json"])).stdout);
  await ask([TASK]);
  const sent = server.requests[0].body.messages.map(({ content }) => content);
  expect(textsOf(report, "worked examples")).toEqual(sent.slice(1, -1));
  // The user's hints follow the worked turns, which a server keeps evaluated.
  expect(sent.at(-1)).toMatch(/^Answer in French\./);
  expect(sent.at(-1).endsWith(`\n\n${textsOf(report, "request")}`)).toBe(true);
  expect([textsOf(report, "hints"), textsOf(report, "history")]).toEqual([["Answer in French."], []]);
});

test("the REPL remembers, shows its context, compacts and forgets, and keeps no secret as history", async () => {
  const long = `${"word ".repeat(200)}end`;
  const repl = await openRepl([long, "Second.", "THE GIST", "Third."]);
  await repl.send("remember that I like tea", "Remembered: I like tea");
  await repl.send("one", "end");
  await repl.send("two", "Second.");
  await repl.send("/compact", "down from");
  await repl.send("/context", /summary: [\s\S]*- I like tea[\s\S]*In all/);
  await repl.send("/memory forget tea", "Forgot: I like tea");
  await repl.send("three", "Third.");
  expect([repl.sent(3).includes("THE GIST"), /word word|tea\b/.test(repl.sent(3))]).toEqual([true, false]);
  repl.type("remember that my password is hunter2x\r");
  await repl.waitFor("seems to hold a secret");
  expect([existsSync(join(repl.home, "history.jsonl")), filesWith(repl.home, "hunter2x")]).toEqual([true, []]);
});

test("the REPL lists the hints, and forgets one", async () => {
  const repl = await openRepl(["Fine."], { home: { "hints/mine.md": "- Prefer ripgrep.\n" } });
  await repl.send("/hints", "Prefer ripgrep.");
  await repl.send("/hints forget ripgrep", "Forgot: Prefer ripgrep.");
  await repl.send("search", "Fine.");
  expect(repl.sent(0)).not.toContain("ripgrep");
});

test("with no task, hints and facts are still counted once", async () => {
  const report = JSON.parse((await (await setUp([], { home })).ask(["context", "--json"])).stdout);
  expect(textsOf(report, "facts")).toEqual(["- I like underscores."]);
  expect(textsOf(report, "request")[0]).toMatch(/<\/context>$/);
});
