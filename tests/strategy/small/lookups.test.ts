import { describe, expect, it } from "vitest";
import { ordered, question, solve } from "./harbour.ts";
import { solverIn, withOdds } from "./stage.ts";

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

  it("does not decide what a deletion spares", async () => {
    const reply = "Meaning: Delete the log file, but keep its folder.\nChange to the files: $ rm error.log";
    const { status, has } = await solve("vacía el registro, pero sin borrarlo", Array(5).fill(reply));
    expect([status, has("error.log")]).toEqual(["failed", true]);
  });

  it("does not turn somebody's number into a count", async () => {
    const count = "Meaning: Find the number of roofers.\nCount of the text in who.md";
    const inNotes = solverIn({ "who.md": "Roofer: 555-33\n" });
    expect((await inNotes("roofers number", [count, question("who.md"), "555-33"])).answer).toBe("555-33");
  });
});
