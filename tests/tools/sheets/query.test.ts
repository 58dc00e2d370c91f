import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { withTools } from "../../support/tools.ts";

const files = {
  "sales-2024.csv": "Town,zip,unit price,n,note\nKöln,01067,5.00,3,\nGraz,08010,19.90,N/A,late\ngraz,08010,0.10,,\n",
  "towns.csv": "Towns\n\nzip;people\n01067;1.234,5\n08010;2\n",
  "versions.csv": "v\n2.1\n2.10\n",
  "costs.csv": "what,sum\na,1.10\nb,2\nSubtotal,3.10\nTotal,7\nc,1\nGrand total,11.10\n",
  "guests.csv": "name,n\nZo\u00eb,1\nZoe\u0308,2\n",
  ".env": "KEY=1",
};

test.each([
  ['SELECT sum("unit price") * 1.1 FROM t', "27.5"],
  ["SELECT \"unit price\" / 2 FROM sales_2024 WHERE zip = '01067'", "2.5"],
  ['SELECT "unit price" FROM t ORDER BY 1 DESC LIMIT 1', "19.90"],
  ["SELECT count(*) FROM t WHERE town = 'GRAZ' AND note = ''", "1"],
  ["SELECT sum(sum) FROM costs", "11.1"],
  ["SELECT avg(n) FROM t", "3"],
  ["SELECT sum(n) FROM guests WHERE name = 'Zoe\u0308'", "3"],
  ["SELECT people FROM t JOIN towns USING (zip) WHERE n = 3", "1234.5"],
  ["SELECT count(*) FROM versions WHERE v = '2.10'", "1"],
  [
    "SELECT zip, count(*) AS n FROM t GROUP BY 1",
    "| zip | n |\n| --- | --- |\n| 01067 | 1 |\n| 08010 | 2 |\n\n2 rows.",
  ],
])("%s gives %j", async (sql, expected) => {
  const { call, asked } = withTools({ files });
  const others = ["towns.csv", "versions.csv", "costs.csv", "guests.csv"].filter((name) =>
    sql.includes(name.slice(0, -4)),
  );
  const output = await call("sheets.query", { path: "sales-2024.csv", with: others, sql });
  expect(output.slice(0, expected.length + 1).trimEnd()).toBe(expected);
  expect(asked).toEqual([]);
});

test("a wrong name is answered with the right ones, nothing is written, and a secret file asks", async () => {
  const { call, asked, folder } = withTools({ files });
  const query = (sql, more = {}) => call("sheets.query", { path: "sales-2024.csv", sql, ...more });
  expect(await query("SELECT price FROM t")).toContain('sales_2024(Town, zip, "unit price", n, note)');
  for (const sql of ["DELETE FROM t", "ATTACH 'x.db' AS x", "WITH a AS (SELECT 1) DELETE FROM sales_2024"])
    expect(await query(sql)).toMatch(/^FAILED/);
  expect(readdirSync(folder).sort()).toEqual(Object.keys(files).sort());
  await query("SELECT 1", { with: [".env"] });
  expect(asked).toHaveLength(1);
});

test("amounts count as numbers when they have a currency sign, or are stored as text in a workbook", async () => {
  const { call } = withTools({ files: { "a.csv": 'what,price\na,"$1,200.50"\nb,$9\nc,-$0.50\n' } });
  await call("sheets.write", { path: "b.xlsx", rows: [["price"], ["1.200,5"], [1.234], ["(0,234)"]] });
  const sum = (path) => call("sheets.query", { path, sql: "SELECT sum(price) FROM t" });
  expect([await sum("a.csv"), await sum("b.xlsx")]).toEqual(["1209", "1201.5"]);
});
