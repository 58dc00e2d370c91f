import { execSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { flawOfEdit } from "../../../src/strategy/small/task/trial/edits.ts";
import { change, files, ordered, solve } from "./harbour.ts";
import { rewritten, solverIn } from "./stage.ts";

const git = (script) => (cwd) =>
  execSync(
    `git init -qb main && git config user.name A && git config user.email a@example.test && git add -A && git commit -qm one && ${script}`,
    { cwd },
  );

describe("an order that reaches several files", () => {
  it("edits each that it lists", async () => {
    const script = [
      change("hosts.ini"),
      change("hosts.ini"),
      rewritten("ark"),
      change("proxy/pool.conf"),
      rewritten("server ark;"),
    ];
    const { read } = await solve("remove bee from the hosts and the proxy", script);
    expect([read("hosts.ini"), read("proxy/pool.conf")]).toEqual(["ark\n", "server ark;\n"]);
  });

  it("mends the imports of a file that has moved, and those that lead to it", async () => {
    const { read } = await solve("move net.js into app/lib and update the imports", ordered);
    expect([read("app/main.js"), read("app/lib/net.js")]).toEqual([
      'import "./lib/net";\nimport "./lib/net.js";\nimport "boats/net";\n',
      'import "../wire";\n',
    ]);
  });

  it("mends Python's too", async () => {
    const { read } = await solve("move sail.py into a new folder rig and fix the import", ordered);
    expect(read("tool.py")).toBe("from rig.sail import hoist\n");
  });

  it("joins tables with a column for each one's name", async () => {
    const { read } = await solve("combine the csvs in runs into all.csv with a side column from the filename", ordered);
    expect(read("all.csv")).toBe("side,t,v\neast,1,2\nwest,3,4\n");
  });

  it("ignores the folder that it has deleted", async () => {
    const { read, has } = await solve("delete the cache folder and make git ignore it", ordered);
    expect([has("cache"), read(".gitignore")]).toEqual([false, "cache/\n"]);
  });

  it("deletes things of two sorts", async () => {
    const { has } = await solve("delete the .log files and the cache folder", ordered);
    expect(["error.log", "cache", "conf.yml"].map(has)).toEqual([false, false, true]);
  });

  it("deletes the merged branches, but for the lasting ones", async () => {
    const prepare = git(
      "git branch done && git branch develop && git switch -qc open && git commit -qm two --allow-empty && git switch -q main",
    );
    const { folder } = await solverIn(files, prepare)("delete the branches that are already merged", ordered);
    expect(execSync("git branch", { cwd: folder, encoding: "utf8" }).match(/\w+/g)).toEqual([
      "develop",
      "main",
      "open",
    ]);
  });

  it("throws away one file's edits, and none where a part of them is to stay", async () => {
    const edited = solverIn(files, git("echo x >> hosts.ini && echo x >> conf.yml"));
    const whole = await edited("discard my changes to hosts.ini but keep the conf edit", ordered);
    expect([whole.read("hosts.ini"), whole.read("conf.yml")]).toEqual([files["hosts.ini"], "learn_rate: 0.1\nx\n"]);
    const part = await edited("discard my changes to hosts.ini but keep the other line", ordered);
    expect(part.read("hosts.ini")).toBe("ark\nbee\nx\n");
  });
});

describe("a value", () => {
  it("changes where it is set, and not where it is used", async () => {
    const { read } = await solve("set the rate of the fit to 0.5", [change("fit.py"), rewritten("fit(rate=0.5)")]);
    expect([read("conf.yml"), read("fit.py")]).toEqual(["learn_rate: 0.5\n", files["fit.py"]]);
  });

  it("is one of its column's, where the user has given none", async () => {
    const update = (state) => `UPDATE docks SET state = '${state}' WHERE dock = 'West'`;
    const { read, sent } = await solve("update west, it works again", [
      change("docks.csv"),
      update("open"),
      update("ok"),
    ]);
    expect([read("docks.csv"), sent(2)]).toEqual([
      files["docks.csv"].replace("shut", "ok"),
      expect.stringContaining("one of: ok, shut"),
    ]);
  });

  it("may be an address, which is then no page to visit", async () => {
    const script = [change("hosts.ini"), rewritten("ark", "bee", "http://localhost:81")];
    expect((await solve("add http://localhost:81 to the hosts", script)).read("hosts.ini")).toBe(
      "ark\nbee\nhttp://localhost:81\n",
    );
  });
});

it("renames a name in all files, where the model has done so in one", async () => {
  const script = [
    "Meaning: Change the name from getRow to readRow.\nChange to the text in app/use.js",
    rewritten("readRow();", 'rm("./wire");'),
  ];
  expect((await solve("getRow => readRow", script)).read("app/def.js")).toBe("function readRow() {}\n");
});

it("takes only an import for a path that starts at its file", async () => {
  const { read } = await solve("move wire.js into app/lib and update the imports", ordered);
  expect([read("app/net.js"), read("app/use.js")]).toEqual(['import "./lib/wire";\n', files["app/use.js"]]);
});

it("carries a version from the first file that is listed to the next", async () => {
  const script = [change("go.mod"), change("go.mod"), rewritten("go 1.9"), change("Dockerfile")];
  const { read } = await solverIn({ "go.mod": "go 1.8\n", Dockerfile: "FROM golang:1.8\n" })(
    "change the version to 1.9 in go.mod and the dockerfile",
    script,
  );
  expect([read("go.mod"), read("Dockerfile")]).toEqual(["go 1.9\n", "FROM golang:1.9\n"]);
});

it("keeps the links to a file that is to be renamed without breaking anything", async () => {
  const { read } = await solverIn({ "a.md": "", "b.md": "[A](a.md)\n" })(
    "rename a.md to c.md without breaking anything",
    ordered,
  );
  expect(read("b.md")).toBe("[A](c.md)\n");
});

it("finds the host that has moved", async () => {
  const script = [`Meaning: Update the wiki links.\n${change("a.md")}`];
  const { read } = await solverIn({ "a.md": "wiki.example.test\n", "b.md": "http://wiki.example.test/x\n" })(
    "wiki moved to help.example.test, fix the links",
    script,
  );
  expect(read("b.md")).toBe("http://help.example.test/x\n");
});

it("moves no line from one file into another", () => {
  const texts = new Map(Object.entries({ "a.md": "rope", "b.md": "tar" }).map(([path, text]) => [path, { text }]));
  const flawOf = (a, b) =>
    flawOfEdit(
      [
        ["a.md", "rope", a],
        ["b.md", "tar", b],
      ].map(([path, text, changed]) => ({ line: { text, places: [{ path, number: 1 }] }, text: [changed] })),
      { survey: { texts, paths: [] }, goal: "", wording: "" },
    );
  expect([flawOf("long rope", "hot tar"), flawOf("long rope", "rope")]).toEqual([
    undefined,
    "That puts one file's line into another.",
  ]);
});
