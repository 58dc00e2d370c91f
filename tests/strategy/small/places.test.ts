import { readlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ageAsked } from "../../../src/strategy/small/conditions.ts";
import { stepsIn } from "../../../src/strategy/small/steps.ts";
import { rewritten, solverIn, solverWithoutRecipesIn } from "./stage.ts";

const files = {
  "mill.conf": "[logging]\nlevel = debug\n",
  "logs/mill.log": "INFO log level low\n",
  "logs/mill.log.1": "INFO a\n",
  "logs/mill.log.2": "INFO b\n",
  "hosts/films.conf": "name films\nto :8001\n",
  "hosts-live/README": "Links go here.\n",
  ".env.example": "GATE_OPEN=\n",
  ".env": "GATE_OPEN=false\n",
  "mill.toml": 'version = "0.2.0"\nneeds = "0.2.0"\n',
  "about.py": '__version__ = "0.2.0"\n',
  "books.md": "## Next\n- Emma\n- Dune\n## Read\n- Odes\n",
  "Alps trip/a b.jpg": "",
};
const solve = solverIn(files);
const open = (path) => `Change to the text in ${path}`;

describe("a change goes to the place that is meant", () => {
  it.each([open("logs/mill.log"), "Change to the text in all files: replace log with info"])(
    "and to no log, after %j",
    async (choice) => {
      const { read } = await solve("set log level to info", [choice, rewritten("[logging]", "level = info")]);
      expect([read("mill.conf"), read("logs/mill.log")]).toEqual(["[logging]\nlevel = info\n", files["logs/mill.log"]]);
    },
  );

  it("in .env, for which the model sees the template", async () => {
    const { read, server } = await solve("turn on gate open", [open(".env.example"), rewritten("GATE_OPEN=true")]);
    expect([read(".env"), read(".env.example")]).toEqual(["GATE_OPEN=true\n", "GATE_OPEN=\n"]);
    expect(server.requests[1].raw).not.toContain("GATE_OPEN=false");
  });

  it("and not to .env where only a part of a value is given", async () => {
    const env = { ".env": "DB_URL=pg://al:pw@old/app\n", ".env.example": "DB_URL=pg://host/app\n" };
    const script = Array(3)
      .fill([open(".env.example"), rewritten("DB_URL=pg://db2/app")])
      .flat();
    const { status, read } = await solverIn(env)("point the db url at db2", script);
    expect([status, read(".env"), read(".env.example")]).toEqual(["failed", ...Object.values(env)]);
  });

  it("in a copy, where a file is to be like another", async () => {
    const script = [open("hosts/films.conf"), rewritten("name songs", "to :8002")];
    const { read } = await solve("make a songs host like the films one but on 8002", script);
    expect([read("hosts/songs.conf"), read("hosts/films.conf")]).toEqual([
      "name songs\nto :8002\n",
      files["hosts/films.conf"],
    ]);
  });

  it("in each file that states the project's version", async () => {
    const { read } = await solve("set the version to 0.3.0", [open("about.py"), rewritten('__version__ = "0.3.0"')]);
    expect(read("mill.toml")).toBe('version = "0.3.0"\nneeds = "0.2.0"\n');
  });

  it("under another heading, and no longer under the first", async () => {
    const text = rewritten("## Next", "- Dune", "## Read", "- Odes", "- Emma");
    const { read } = await solve("move emma to the read books", [open("books.md"), text]);
    expect(read("books.md")).toBe("## Next\n- Dune\n## Read\n- Odes\n- Emma\n");
  });

  it("for a link, as seen from its own folder", async () => {
    const script = ["Change to the files: $ ln -s hosts/films.conf hosts-live/"];
    const { folder } = await solve("make films live with a link", script);
    expect(readlinkSync(join(folder, "hosts-live/films.conf"))).toBe("../hosts/films.conf");
  });

  it("which for rotated logs is all of them but the present one", async () => {
    const { has } = await solve("delete the rotated logs", ["Change to the files: $ rm logs/mill.log.1"]);
    expect(["", ".1", ".2"].map((end) => has(`logs/mill.log${end}`))).toEqual([true, false, false]);
  });
});

it.each([
  ["fix the odd names in the alps folder", `Change to the files: $ for f in *' '*; do mv "$f" x; done`],
  ["add a new poems.md with a heading", open("books.md")],
])("%j is not done by %j, which leaves out a place that it names", async (request, reply) => {
  const { status, has, read } = await solve(
    request,
    Array(4).fill([reply, "$ cat books.md | sort -o books.md"]).flat(),
  );
  expect([status, has("x"), read("books.md")]).toEqual(["failed", false, files["books.md"]]);
});

it.each([
  ["delete logs older then a month", 1],
  ["delete notes.txt, unless it has a todo", 1],
  ["copy a.conf to b.conf and point its url at c", 2],
  ["keep a copy of a.csv as b.csv then put all prices up", 2],
  ["copy a.conf and call it b.conf", 1],
  ["it is paid so take that off my list, and copy a.conf to b.conf", 2],
  ["new job. in these files change the email to a@b.c and drop the old host", 2],
  ["rename the Bar class to Top, the file too, and fix wherever its used", 1],
])("%j has %d steps", (request, count) => expect(stepsIn(request)).toHaveLength(count));
describe("an edit", () => {
  const solve = solverIn({
    "job.yaml": "run:\n  depth: 6\n",
    "web/a.conf": "body_cap 8m;\nidle 65;\n",
    "web/b.conf": "allow all;\n",
    "run.js": "start();\ndbg.say(1);\n",
    "forms/a.txt": "1 Elm Row\nan ocasion\n",
    "forms/b.txt": "1 Elm Row\n",
    "forms/c.txt": "1 Elm Row\nThe ocasion.\n",
    "sent/a.txt": "1 Elm Row\n",
  });

  it("keeps the sign between a name and its value", async () => {
    const { read } = await solve("set depth 3", [open("job.yaml"), rewritten("run:", "  depth 3")]);
    expect(read("job.yaml")).toBe("run:\n  depth: 3\n");
  });

  it("takes out the whole of a line that is to go", async () => {
    const { read } = await solve("strip out the dbg.say lines", [open("run.js"), rewritten("start();", "1;")]);
    expect(read("run.js")).toBe("start();\n");
  });

  it("finds a setting by the unit of its value", async () => {
    const { read } = await solve("raise the upload size to 32m", [open("web/*.conf"), rewritten("body_cap 32m;")]);
    expect(read("web/a.conf")).toBe("body_cap 32m;\nidle 65;\n");
  });

  it("mends a misspelling wherever it is", async () => {
    const script = [open("forms/a.txt"), rewritten("1 Elm Row", "an occasion")];
    const { read } = await solve("fix how i spell occasion", script);
    expect(read("forms/a.txt") + read("forms/c.txt")).toBe("1 Elm Row\nan occasion\n1 Elm Row\nThe occasion.\n");
  });

  it("reaches the file of a folder that the model has left off its list", async () => {
    const script = ["Change to the files: $ sed -i 's/1 Elm Row/2 Oak Way/' forms/a.txt forms/c.txt"];
    const { read } = await solve("change 1 Elm Row to 2 Oak Way in the forms", script);
    expect([read("forms/b.txt"), read("sent/a.txt")]).toEqual(["2 Oak Way\n", "1 Elm Row\n"]);
  });
});

describe("a later step", () => {
  const solve = solverIn({
    "art/sea.png": "\0",
    "art/sky.png": "\0",
    "index.md": "![](art/sea.png)\n",
    "job.yaml": `max_run_depth: 6\n${"a: 1\n".repeat(8)}dpi: 200\nlast: 1\n`,
  });

  it("moves just the files that the first has found", async () => {
    const request = "find the pictures that nothing uses and move them to a folder called spare";
    const { has } = await solve(request, ["Question about the files: $ false", "Change to the files: $ mv art spare"]);
    expect(["art/sea.png", "spare/sky.png"].map(has)).toEqual([true, true]);
  });

  it("is shown both settings that it is to change in the copy", async () => {
    const script = ["Change to the files: $ false", open("b.yaml"), rewritten("max_run_depth: 3", "a: 1", "dpi: 72")];
    const { read } = await solve("copy job.yaml to b.yaml and in the copy make max_run_depth 3 and dpi 72", script);
    expect(read("b.yaml")).toBe(read("job.yaml").replace("6", "3").replace("200", "72"));
  });
});

it.each([
  ["count the dates in the logs", String.raw`grep -ohE '\d\d-\d\d' *.log | wc -l`, "2"],
  ["count the words in the logs", "grep -oh '[a-z]+' *.log | wc -l", "3"],
  ["count the lines with down in the logs", "find . -type f -name '*.log' | grep down | wc -l", "1"],
  [
    "count the lines in the logs, excluding those changed more than 7 days ago",
    "find . -name '*.log' -mtime -7 -exec cat {} + | wc -l",
    "2",
  ],
])("%j is answered from %j", async (request, command, count) => {
  const solve = solverWithoutRecipesIn({ "a.log": "01-02 pump down\n", "b.log": "01-03 up\n" });
  expect((await solve(request, [`Count of the text in all files: $ ${command}`])).answer).toBe(count);
});

it("takes no bare copy for a form that is filled in", async () => {
  const script = Array(4).fill("Change to the files: $ cp books.md mine.md");
  const { status, has } = await solve("fill in books.md for me and save as mine.md", script);
  expect([status, has("mine.md")]).toEqual(["failed", false]);
});

it.each([
  ["delete everything except the readme older than 7 days", true],
  ["delete everything except those older than 7 days", false],
])("in %j, the older files are meant: %s", (request, older) => {
  expect(ageAsked(request)?.older).toBe(older);
});
