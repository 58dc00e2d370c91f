import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { changesIn } from "../../../src/strategy/small/task/rewrite.ts";
import { wordsOf } from "../../../src/strategy/small/task/words.ts";
import { rewritten, solverIn } from "./stage.ts";

const files = {
  "tools.json": '{\n  "tools": {\n    "saw": 1\n  }\n}\n',
  "rota.txt": "Mon: Uma\r\n\r\nTue: Bo\r\nWed: Al\r\n",
  "loans.csv": "book,who,days\nEmma,Uma,3\nDune,Bo,12\nOdes,Bo,4\n",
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

  it("put a new row at a table's end", async () => {
    const { read } = await solve("add Ulysses for Uma, 9 days", [open("loans.csv"), rewritten("Ulysses,Uma,9")]);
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
      const { changes } = await changesIn(after, lines, { goal, request: goal, words: wordsOf(goal) });
      for (const change of changes.filter(({ line }) => !line.isAskedFor))
        expect(change.text).toContain(change.line.text);
    };
    const goal = fc.constantFrom("remove plum", "add plum 2", "set plum to 2");
    await fc.assert(fc.asyncProperty(fc.array(text, { minLength: 1 }), fc.array(text), goal, holds), { seed: 1 });
  });
});

it("a replacement keeps to the path that the request gives", async () => {
  const { read } = await solve("replace teal with grey in night/theme.ini", [open("day/theme.ini")]);
  expect([read("day/theme.ini"), read("night/theme.ini")]).toEqual(["ink = teal\n", "ink = grey\n"]);
});

it.each([
  [
    "save the loans of bo as bo.csv",
    "SELECT book FROM loans WHERE who = 'bo'",
    "bo.csv",
    "book,who,days\nDune,Bo,12\nOdes,Bo,4\n",
  ],
  [
    "write just the long loans' books to l.txt, sorted",
    "SELECT book FROM loans WHERE days > 3 ORDER BY book",
    "l.txt",
    "Dune\nOdes\n",
  ],
])("%j is done from a query", async (request, sql, path, text) => {
  expect((await solve(request, [open("loans.csv"), sql])).read(path)).toBe(text);
});
