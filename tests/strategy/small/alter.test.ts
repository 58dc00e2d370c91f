import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { solverIn, withOdds } from "./stage.ts";

const HEADER = "book,who,fee\n";
const LOANS = `${HEADER}Emma,Uma,3.50\nDune,Bo,12.00\nOdes,Uma,\n`;
const solve = solverIn({ "loans.csv": LOANS });
const open = "Change to the text in loans.csv";

describe("a change to a table", () => {
  it.each([
    ["dune is with al now", "UPDATE loans SET who = 'Al' WHERE book = 'dune'", LOANS.replace("Bo", "Al")],
    ["set the fee of emma to 4", "UPDATE loans SET fee = 4 WHERE book = 'Emma'", LOANS.replace("3.50", "4.00")],
    [
      "raise the fees by 10%",
      "UPDATE loans SET fee = fee * 1.1",
      LOANS.replace("3.50", "3.85").replace("12.00", "13.20"),
    ],
    ["add Ivy, Oak for Al at 2", "INSERT INTO loans VALUES ('Ivy, Oak', 'Al', 2)", `${LOANS}"Ivy, Oak",Al,2.00\n`],
    ["add 007 for +44 20", "INSERT INTO loans VALUES (007, '+44 20', '')", `${LOANS}007,+44 20,\n`],
    ["drop the loans of uma", "DELETE FROM loans WHERE who = 'Uma'", `${HEADER}Dune,Bo,12.00\n`],
    ["drop the fee column", "ALTER TABLE loans DROP COLUMN fee", "book,who\nEmma,Uma\nDune,Bo\nOdes,Uma\n"],
    [
      "put the dearest loan on top",
      "SELECT * FROM loans ORDER BY fee DESC",
      `${HEADER}Dune,Bo,12.00\nEmma,Uma,3.50\nOdes,Uma,\n`,
    ],
  ])("%j is made from %j", async (request, sql, text) => {
    const { status, read } = await solve(request, [open, sql]);
    expect([status, read("loans.csv")]).toEqual(["done", text]);
  });

  it.each([
    ["sets every row for one", "dune is with al now", "UPDATE loans SET who = 'Al'"],
    ["makes up a figure", "add Ivy for Al", "INSERT INTO loans VALUES ('Ivy', 'Al', 7)"],
    ["deletes what was to change", "set emma aside", "DELETE FROM loans WHERE book = 'Emma'"],
    ["takes a blank cell for a small figure", "drop the loans with a fee under 5", "DELETE FROM loans WHERE fee < 5"],
    ["takes one name for another", "drop the loans of umma", "DELETE FROM loans WHERE who = 'Umma'"],
    ["deletes a row for a cell", "clear the fee of dune", "DELETE FROM loans WHERE book = 'Dune'"],
    ["deletes both of a pair", "uma is there twice, drop one", "DELETE FROM loans WHERE who = 'Uma'"],
    ["reckons with every row for one", "raise the fee of dune by 10%", "UPDATE loans SET fee = fee * 1.1"],
    ["drops another column", "drop the fee column", "ALTER TABLE loans DROP COLUMN who"],
    ["is a guess", "drop the loans of uma", withOdds("DELETE FROM loans WHERE who = 'Uma'", 0.001)],
  ])("is not made where it %s", async (_, request, sql) => {
    const { status, read } = await solve(request, [open, sql, ...Array(6).fill(open)]);
    expect([status, read("loans.csv")]).toEqual(["failed", LOANS]);
  });

  it("writes any text into its cell as it is", async () => {
    const text = fc.string({ unit: fc.constantFrom(..."a'\\/&$;%`é {}="), minLength: 1 });
    const holds = async (cell) => {
      const sql = `UPDATE loans SET who = '${cell.replaceAll("'", "''")}' WHERE book = 'Dune'`;
      const { read } = await solve("change who has dune", [open, sql, sql]);
      expect(read("loans.csv")).toBe(LOANS.replace("Bo", () => cell));
    };
    await fc.assert(fc.asyncProperty(text, holds), { seed: 1, numRuns: 6 });
  });

  it("takes the rows that it moves out of the table", async () => {
    const script = [open, "SELECT * FROM loans WHERE who = 'Bo'"];
    const { read } = await solve("move the rows of bo into out.csv", script);
    expect([read("out.csv"), read("loans.csv")]).toEqual([`${HEADER}Dune,Bo,12.00\n`, LOANS.replace(/Dune.*\n/, "")]);
  });
});

describe("a conversion", () => {
  const files = {
    "crew.csv": 'name,job\n"Lee, Al",cook\n',
    "huts.json": '[{"name": "Élm, low", "beds": 2, "open": "yes"}]',
  };
  const change = "Change to the files: $ false";

  it("makes JSON of a table with quoted cells", async () => {
    const { read } = await solverIn(files)("convert the crew to json", [change]);
    expect(JSON.parse(read("crew.json"))).toEqual([{ name: "Lee, Al", job: "cook" }]);
  });

  it("makes a table of the fields that are named", async () => {
    const { read } = await solverIn(files)("make beds.csv from the huts, just beds and name", [change]);
    expect(read("beds.csv")).toBe('beds,name\n2,"Élm, low"\n');
  });

  it("is left to the model where only some records are meant", async () => {
    const { has } = await solverIn(files)("make big.csv from the roomy huts", Array(6).fill(change));
    expect(has("big.csv")).toBe(false);
  });
});
