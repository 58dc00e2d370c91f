import { describe, expect, it } from "vitest";
import { rewritten, solverIn } from "./stage.ts";

const files = {
  "goods.csv": "sku,good,price,maker\nG1,Oats,2.00,Mill\nG2,Rye,3.00,Farm\n",
  "makers.csv": "maker,phone\nMill,555-11\nFarm,555-22\n",
  "till/01.csv": "day,good,total\n1,Oats,2.00\n2,Oats,4.00\n",
  "till/02.csv": "day,good,total\n1,Rye,3.00\n",
  "old/shelf.csv": "sku,count\nG1,20\n",
  "rooms.csv": "class,room\nLatin,A1\nGreek,A2\n",
  "latin/words.txt": "amo\n",
  "people.md": "- Roofer: 555-33\n",
  "chores.md": "# Chores\n- [ ] ring the roofer\n- [ ] sweep\n",
};
const solve = solverIn(files);
const [change, question] = ["Change to", "Question about"].map((lead) => (path) => `${lead} the text in ${path}`);

describe("where the model has chosen the wrong file", () => {
  it("an item is ticked off in the list that has it", async () => {
    const { read } = await solve("tick off the roofer", [change("people.md")]);
    expect(read("chores.md")).toBe(files["chores.md"].replace("[ ]", "[x]"));
  });

  it("a cell changes in the table that has the request's words", async () => {
    const script = [change("till/01.csv"), "UPDATE goods SET price = 2.50 WHERE good = 'Oats'"];
    const { read } = await solve("raise the price of oats to 2.50", script);
    expect([read("goods.csv"), read("till/01.csv")]).toEqual([
      files["goods.csv"].replace("2.00", "2.50"),
      files["till/01.csv"],
    ]);
  });

  it("news of a move is written down, and no file moves", async () => {
    const script = [
      "Meaning: Move the latin files to room B4.\nChange to the files: $ mv latin/* B4/",
      "UPDATE rooms SET room = 'B4' WHERE class = 'Latin'",
    ];
    const { read, has } = await solve("latin moved to room B4", script);
    expect([read("rooms.csv"), has("latin/words.txt")]).toEqual([files["rooms.csv"].replace("A1", "B4"), true]);
  });

  it("things are counted in the table of their name", async () => {
    const { answer } = await solve("how many makers do we have", [
      question("people.md"),
      "SELECT COUNT(*) FROM makers",
    ]);
    expect(answer).toBe("2");
  });

  it("the line that the request quotes is changed", async () => {
    const inSite = solverIn({ "page.html": "<h1>Tea and Cake</h1>\n", "list.txt": "cake\n" });
    const { read } = await inSite("change tea and cake to Buns", [change("list.txt"), rewritten("<h1>Buns</h1>")]);
    expect([read("page.html"), read("list.txt")]).toEqual(["<h1>Buns</h1>\n", "cake\n"]);
  });

  it("no row changes by a key that the model was only shown", async () => {
    const script = [change("goods.csv"), "UPDATE goods SET price = 9 WHERE sku = 'G2'", rewritten("")];
    const { read } = await solve("set the price of spelt to 9", Array(3).fill(script).flat());
    expect(read("goods.csv")).toBe(files["goods.csv"]);
  });
});

it("offers a table in an old folder only to a request for old things", async () => {
  const isOffered = async (request) =>
    JSON.parse((await solve(request, ["Question about the files: $ ls"])).server.requests[0].raw).grammar.includes(
      "old/shelf.csv",
    );
  expect([await isOffered("what count is left"), await isOffered("what was the old count")]).toEqual([false, true]);
});

it("shows the table whose cell leads to the one that is asked about", async () => {
  const sql = "SELECT phone FROM makers JOIN goods ON makers.maker = goods.maker WHERE good = 'Rye'";
  const { answer, server } = await solve("what is the phone of the rye maker", [question("makers.csv"), sql]);
  expect([answer, server.requests[1].raw]).toEqual(["555-22", expect.stringContaining("good is one of: Rye")]);
});

it("adds up what was paid, where the query only lists it", async () => {
  const script = [question("till/01.csv"), `SELECT total FROM "01" WHERE good = 'Oats'`];
  expect((await solve("how much did we pay for oats in till/01.csv", script)).answer).toBe("6");
});
