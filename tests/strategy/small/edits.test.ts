import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { changesIn } from "../../../src/strategy/small/task/actions/rewrite.ts";
import { wordsOf } from "../../../src/strategy/small/task/look/words.ts";
import { rewritten, solverIn } from "./stage.ts";

const files = {
  "tools.json": '{\n  "tools": {\n    "saw": 1\n  }\n}\n',
  "rota.txt": "Mon: Uma\r\n\r\nTue: Bo\r\nWed: Al\r\n",
  "loans.csv": "book,who,days\nEmma,Uma,3\nDune,Bo,12\nOdes,Bo,4\n",
  SERIAL: "A-7\n",
  "more.csv": "book,who,days\nIliad,Uma,1\n",
  "signs/door.txt": "Ring 4 Elm Row\nand wait\n",
  "signs/gate.txt": "Post for 4 Elm Row\n",
  "day/theme.ini": "ink = teal\n",
  "night/theme.ini": "ink = teal\n",
};
const solve = solverIn(files);
const open = (path) => `Change to the text in ${path}`;

describe("the lines that the model writes anew", () => {
  it("may add one with its comma", async () => {
    const text = rewritten('  "tools": {', '    "saw": 1,', '    "drill": 1', "  }");
    const { read } = await solve("add a drill to the tools", [open("tools.json"), text]);
    expect(read("tools.json")).toBe('{\n  "tools": {\n    "saw": 1,\n    "drill": 1\n  }\n}\n');
  });

  it("may not break JSON", async () => {
    const text = rewritten('  "tools": {', '    "saw": 1', '    "drill": 1', "  }");
    const script = [open("tools.json"), text, text, open("tools.json"), open("tools.json")];
    const { status, read } = await solve("add a drill to the tools", script);
    expect([status, read("tools.json")]).toEqual(["failed", files["tools.json"]]);
  });

  it.each([
    ["set tue to Cy", ["Tue: Cy"], "Mon: Uma\r\n\r\nTue: Cy\r\nWed: Al\r\n"],
    ["set tue to Cy", ["Mon: Uma!", "Tue: Cy", "Wed: Al"], "Mon: Uma\r\n\r\nTue: Cy\r\nWed: Al\r\n"],
    ["remove Bo from the rota", ["Mon: Uma"], "Mon: Uma\r\n\r\nWed: Al\r\n"],
    ["add Cy for thu", ["Mon: Uma", "Tue: Bo", "Thu: Cy"], "Mon: Uma\r\n\r\nTue: Bo\r\nWed: Al\r\nThu: Cy\r\n"],
  ])("for %j, %j change only what was asked", async (request, lines, text) => {
    expect((await solve(request, [open("rota.txt"), rewritten(...lines)])).read("rota.txt")).toBe(text);
  });

  it("may change the one line of a file that has no word of the request", async () => {
    const { read } = await solve("raise the serial by one", [open("SERIAL"), rewritten("A-8")]);
    expect(read("SERIAL")).toBe("A-8\n");
  });

  it("put a new row at a table's end", async () => {
    const script = [open("loans.csv"), "No statement.", rewritten("Ulysses,Uma,9")];
    const { read } = await solve("add Ulysses for Uma, 9 days", script);
    expect(read("loans.csv")).toBe(`${files["loans.csv"]}Ulysses,Uma,9\n`);
  });

  it("come from several files when all are meant", async () => {
    const text = rewritten("Ring 9 Ash Way", "Post for 9 Ash Way");
    const { read } = await solve("update all signs, Elm Row is now 9 Ash Way", [open("signs/door.txt"), text]);
    expect([read("signs/door.txt"), read("signs/gate.txt")]).toEqual([
      "Ring 9 Ash Way\nand wait\n",
      "Post for 9 Ash Way\n",
    ]);
  });

  it("are not taken from a reply in words", async () => {
    const words = "Sure, Tue: Cy it is.";
    const script = [open("rota.txt"), words, words, open("rota.txt"), open("rota.txt")];
    const { status, read } = await solve("set tue to Cy", script);
    expect([status, read("rota.txt")]).toEqual(["failed", files["rota.txt"]]);
  });

  it("never lose a line that the request has no word of", async () => {
    const text = fc.constantFrom("red", "green", "blue", "plum 1", "plum 2", "grey");
    const holds = async (before, after, goal) => {
      const lines = before.map((one) => ({ text: one, isAskedFor: one.includes("plum"), places: [] }));
      const { changes } = await changesIn(after, lines, { goal, request: goal, wording: goal, words: wordsOf(goal) });
      for (const change of changes.filter(({ line }) => !line.isAskedFor))
        expect(change.text).toContain(change.line.text);
    };
    const goal = fc.constantFrom("remove plum", "add plum 2", "set plum to 2");
    await fc.assert(fc.asyncProperty(fc.array(text, { minLength: 1 }), fc.array(text), goal, holds), { seed: 1 });
  });
});

describe("a replacement", () => {
  const inks = ({ read }) => ["day", "night"].map((folder) => read(`${folder}/theme.ini`).trim().split(" = ")[1]);

  it.each([
    ["replace teal with grey in night/theme.ini", ["teal", "grey"]],
    ["replace teal with grey in all files except night/theme.ini", ["grey", "teal"]],
    ["replace teal with grey in rota.txt", ["teal", "teal"]],
  ])("for %j keeps to the files that are meant", async (request, wanted) => {
    const choice = open("day/theme.ini");
    expect(inks(await solve(request, [choice, "No.", "No."]))).toEqual(wanted);
  });

  it("takes a text in quotes whole", async () => {
    const { read } = await solve('replace "Elm Row" with "Ash Way" in signs/gate.txt', [open("signs/gate.txt")]);
    expect(read("signs/gate.txt")).toBe("Post for 4 Ash Way\n");
  });

  it("leaves a phrase without quotes to the model", async () => {
    const script = [open("signs/gate.txt"), rewritten("Post for 4 Ashby")];
    expect((await solve("replace Elm Row with Ashby in gate.txt", script)).read("signs/gate.txt")).toBe(
      "Post for 4 Ashby\n",
    );
  });
});

it("what is saved apart is not written over its source", async () => {
  const script = [open("rota.txt"), "$ cat rota.txt | cut -d: -f1 > weekdays.txt"];
  const { read, has } = await solve("save the rota's first column to a separate file", script);
  expect([read("rota.txt"), has("weekdays.txt")]).toEqual([files["rota.txt"], true]);
});

it.each([
  ["", "book,who,days\nEmma,Uma,3\nDune,Bo,12\nOdes,Bo,4\nIliad,Uma,1\n"],
  [" | grep Uma", "Emma,Uma,3\nIliad,Uma,1\n"],
])("tables that are joined by cat%s keep one header at most, and their filter", async (filter, text) => {
  const script = [`Change to the files: $ cat loans.csv more.csv${filter} > all.csv`];
  expect((await solve("make one all.csv of loans.csv and more.csv", script)).read("all.csv")).toBe(text);
});

it.each([
  [
    "save the loans of bo as bo.csv",
    "SELECT book FROM loans WHERE who = 'bo'",
    "bo.csv",
    "book,who,days\nDune,Bo,12\nOdes,Bo,4\n",
  ],
  ["save who has loans to w.txt, no dupes", "SELECT who FROM loans", "w.txt", "Uma\nBo\n"],
  [
    "write just the long loans' books to l.txt, sorted",
    "SELECT book FROM loans WHERE days > 3 ORDER BY book",
    "l.txt",
    "Dune\nOdes\n",
  ],
])("%j is done from a query", async (request, sql, path, text) => {
  expect((await solve(request, [open("loans.csv"), sql])).read(path)).toBe(text);
});
