import { execSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { rewritten, solverIn, withOdds } from "./stage.ts";

const files = {
  "hosts.ini": "ark\nbee\n",
  "proxy/pool.conf": "server ark;\nserver bee;\n",
  "app/main.js": 'import "./net";\nimport "./net.js";\nimport "boats/net";\n',
  "app/net.js": 'import "./wire";\n',
  "app/wire.js": "",
  "tool.py": "from sail import hoist\n",
  "sail.py": "",
  "fit.py": 'fit(rate=conf["learn_rate"])\n',
  "conf.yml": "learn_rate: 0.1\n",
  "runs/log_east.csv": "t,v\n1,2\n",
  "runs/log_west.csv": "t,v\n3,4\n",
  "docks.csv": "dock,berths,state,keeper\nNorth,12,ok,Uma\nSouth,4,ok,Bo\nWest,7,shut,Cy\n",
  "error.log": "08:00 ERROR no route\n09:00 ERROR no route\n10:00 ERROR disk full\n  at a.js\n11:00 INFO up\n",
  "cache/x.json": "",
  "app/use.js": 'getRow();\nrm("./wire");\n',
  "app/def.js": "function getRow() {}\n",
  ".gitignore": "",
  "notes/plum jam.txt": "Boil at 104 C.\n",
};
const solve = solverIn(files);
const [change, question] = ["Change to", "Question about"].map((lead) => (path) => `${lead} the text in ${path}`);
const ordered = Array(4).fill("Change to the files: $ false");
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

describe("an answer", () => {
  it.each([
    ["what was the last error", "10:00 ERROR disk full"],
    ["what is the most common error", "2 ERROR no route"],
  ])("to %j is %j", async (request, expected) => {
    expect((await solve(request, [question("error.log")])).answer).toBe(expected);
  });

  it("to a second question has what the first has found, and a column's own figure", async () => {
    const script = [
      question("docks.csv"),
      "SELECT dock FROM docks WHERE state = 'shut'",
      question("docks.csv"),
      "SELECT COUNT(berths) FROM docks WHERE dock = 'West'",
    ];
    expect((await solve("find which dock is shut and tell me how many berths it has", script)).answer).toBe("West: 7");
  });

  it("does not come from memory where a file is called as the thing is", async () => {
    const { server } = await solve("what heat and pan for plum jam", [question("notes/plum jam.txt"), "104 C"]);
    expect(server.requests[0].body.grammar).not.toContain("general knowledge");
  });
});

describe("a query", () => {
  const select = (keeper) => `SELECT berths FROM docks WHERE state = 'ok' AND keeper = '${keeper}'`;

  it.each([
    ["loses a filter that follows the row that is shown", "Bo", "16"],
    ["keeps one that does not", "Uma", "12"],
  ])("%s", async (_, second, expected) => {
    const script = [question("docks.csv"), select("Uma"), select(second)];
    expect((await solve("how many berths of the boss are ok", script)).answer).toBe(expected);
  });

  it("is for the one month that is named, and for the column that is", async () => {
    const byMonth = solverIn({ "2020-04.csv": "bags,fee\n1,10\n", "2020-05.csv": "bags,fee\n2,30\n" });
    const script = [question("2020-05.csv"), 'SELECT SUM(bags) FROM "2020_05"'];
    expect((await byMonth("what is the total fee in may", script)).answer).toBe("30");
  });

  it.each([
    ["what had 3 in 2020", "year = 2020 AND stock = 3", "tar"],
    ["what is out of stock", "stock < 0", "rope"],
  ])("for %j is mended from %j", async (request, where, expected) => {
    const script = [question("store_2020.csv"), `SELECT item FROM store_2020 WHERE ${where}`];
    expect((await solverIn({ "store_2020.csv": "item,stock\nrope,0\ntar,3\n" })(request, script)).answer).toBe(
      expected,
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

it("has the model pick a file when its command was a guess and no file has the question's words", async () => {
  const guess = withOdds("Question about the system: $ ulimit -f", 0.001);
  const script = [guess, question("conf.yml"), "0.1"];
  expect((await solve("what is the step width", script)).answer).toBe("0.1");
});

it("shows the TODOs of all files where the chosen one has none", async () => {
  const inCode = solverIn({ "a.py": "code = 1\n", "b.py": "# TODO: moor\n" });
  expect((await inCode("any todos left in the code", [question("a.py")])).answer).toBe("./b.py:1:# TODO: moor");
});

it("counts in all files of a folder that is named, whichever ending the model has chosen", async () => {
  const inCode = solverIn({ "src/a.jsx": "alert(1)\n", "src/b.jsx": "", "src/c.js": "alert(2)\n" });
  const script = ["Count of the text in src/*.jsx", "$ cat src/*.jsx | grep alert | wc -l"];
  expect((await inCode("how many alerts are in src", script)).answer).toBe("2");
});

describe("the model's English", () => {
  it("does not turn a move into a deletion", async () => {
    const script = [
      "Meaning: Remove sail.py and merge it with the others.\nChange to the files: $ rm sail.py",
      ...ordered,
    ];
    expect((await solve("old now, move that sail file in among the runs", script)).has("sail.py")).toBe(true);
  });

  it("does not turn somebody's number into a count", async () => {
    const count = "Meaning: Find the number of roofers.\nCount of the text in who.md";
    const inNotes = solverIn({ "who.md": "Roofer: 555-33\n" });
    expect((await inNotes("roofers number", [count, question("who.md"), "555-33"])).answer).toBe("555-33");
  });
});
