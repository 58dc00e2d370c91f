import { expect, it } from "vitest";
import { rewritten, solverIn } from "./stage.ts";

const files = {
  "loans.csv": "book,who,days\nEmma,Uma,3\nDune,Bo,12\nOdes,Uma,10\n",
  "readers.csv": "name,phone\nUma,11\nBo,22\nAl,33\n",
  "rain/may.csv": "day;mm\n1;4\n",
  "rain/may backup.csv": "day;mm\n1;4\n",
  "rain/june.csv": "day;mm\n1;5\n",
  "crates.json": '[{"kg": 2.5, "state": "sent"}, {"kg": 4, "state": "sent", "to": {"city": "Oslo"}}, {"kg": 9}]',
  "huts.json": '{"huts": [{"pk": 1, "has": {"name": "Elm", "beds": 2}}, {"pk": 2, "has": {"name": "Oak", "beds": 7}}]}',
  "walks/walks.csv": "guide,km\nG1,4\nG2,9\n",
  "seats.csv": "table,from\n1,Ulm\n2,Linz\n",
  "trips.csv": "day,to\n2020-05-01,Ulm\n2020-05-09,Linz\n2021-05-02,Ulm\n",
  "staff.csv": "code,name\nG1,Ida\nG2,Per\n",
  "birthdays.txt": "Uma: 3 March\nBo: 9 May\nAl: 20 March\n",
  "jobs.cron": "0 1 * * * sweep\n0 2 * * * polish\n",
  "todo.md": "- [ ] sweep\n- [ ] dust\n",
};
const solve = solverIn(files);
const open = (path) => `Question about the text in ${path}`;

it.each([
  ["how much rain in total", "rain/may.csv", "SELECT SUM(mm) FROM may", /^9$/],
  ["how much rain in may", "rain/may.csv", "SELECT SUM(mm) FROM may", /^4$/],
  [
    "how many days has uma had",
    "loans.csv",
    "SELECT book, SUM(days) FROM loans WHERE who = 'Uma' GROUP BY book",
    /^13$/,
  ],
  ["how many different books", "loans.csv", "SELECT DISTINCT book FROM loans", /^3$/],
  [
    "who has the biggest loan",
    "loans.csv",
    "SELECT who, SUM(days) FROM loans GROUP BY who ORDER BY 2 DESC LIMIT 1",
    /Bo/,
  ],
  ["which readers have no loans", "readers.csv", "never asked", /^(?!.*(?:Uma|Bo)).*Al/s],
  ["what is the amount of loans per phone", "readers.csv", "SELECT COUNT(*) FROM loans", /^3$/],
  ["how many days for uma and bo", "loans.csv", "SELECT who, SUM(days) FROM loans GROUP BY who", /12[^$]*13/],
  ["which hut has the most beds", "huts.json", "SELECT name FROM huts ORDER BY beds DESC LIMIT 1", /^Oak$/],
  ["who led the longest walk", "walks/walks.csv", "SELECT guide FROM walks ORDER BY km DESC LIMIT 1", /Per \| G2/],
  ["what has under 5 days", "loans.csv", "SELECT book, SUM(days) FROM loans WHERE days < 5 GROUP BY book", /Emma/],
  ["where is seat table 2 from", "seats.csv", "SELECT from FROM seats WHERE table = 2", /^Linz$/],
  ["how much rain in all", "rain/may.csv", "SELECT SUM(r.mm) FROM may r", /^9$/],
  [
    "how many trips in may 2020",
    "trips.csv",
    "SELECT COUNT(*) FROM trips WHERE YEAR(day) = 2020 AND MONTH(day) = 5",
    /^2$/,
  ],
  ["what is the total kg sent", "crates.json", "SELECT SUM(kg) FROM crates WHERE state = 'sent'", /^6.5$/],
])("%j of %s comes out right after %j", async (request, path, sql, expected) => {
  expect((await solve(request, [open(path), sql])).answer).toMatch(expected);
});

it("a second question is asked of what the first has found", async () => {
  const first = [open("loans.csv"), "SELECT who FROM loans WHERE book = 'Dune'"];
  const script = [...first, open("readers.csv"), "SELECT phone FROM readers WHERE name = 'Bo'"];
  const { answer, sent } = await solve("find who has Dune and tell me their phone", script);
  expect([answer, sent(2)]).toEqual(["Bo: 22", expect.stringContaining("Request: Tell me Bo's phone.")]);
});

it("an answer that names one of several fitting lines is finished", async () => {
  const { answer } = await solve("whose birthday is in march", [open("birthdays.txt"), "Al"]);
  expect(answer).toBe("Uma: 3 March\nAl: 20 March");
});

it("an answer with no word of the text is not given", async () => {
  const { status } = await solve(
    "when does polish run",
    Array(4)
      .fill([open("jobs.cron"), "At midnight."])
      .flat(),
  );
  expect(status).toBe("failed");
});

it.each([
  ["comment out the polish job", "jobs.cron", [], "0 1 * * * sweep\n# 0 2 * * * polish\n"],
  ["tick off the dust", "todo.md", [], "- [ ] sweep\n- [x] dust\n"],
  ["make the june rain use commas", "rain/june.csv", [], "day,mm\n1,5\n"],
  [
    "remove bo from the birthdays",
    "birthdays.txt",
    [rewritten("Uma: 3 March", "Bo:", "Al: 20 March")],
    "Uma: 3 March\nAl: 20 March\n",
  ],
])("%j changes %s and no more", async (request, path, replies, text) => {
  const { status, read } = await solve(request, [`Change to the text in ${path}`, ...replies]);
  expect([status, read(path)]).toEqual(["done", text]);
});

it("a filter that prints nothing does not empty the file", async () => {
  const script = Array(4).fill(["Change to the text in birthdays.txt", "$ cat birthdays.txt | grep -v :"]).flat();
  const { status, read } = await solve("remove the stale birthdays", script);
  expect([status, read("birthdays.txt")]).toEqual(["failed", files["birthdays.txt"]]);
});

it.each([
  ["replace old_rows with get_rows everywhere", "get_rows()\n"],
  ["wrap every call to get_rows in with_retry", "get_rows()\n"],
  ["get_rows is a poor name, call it read_rows in all files", "read_rows()\n"],
])("after %j the code is %j", async (request, text) => {
  const script = Array(6).fill("Meaning: Change the code.\nChange to the text in all files");
  expect((await solverIn({ "a.py": "get_rows()\n" })(request, script)).read("a.py")).toBe(text);
});

it("a replacement leaves a line with a secret alone, and the model does not see it", async () => {
  const line = `db_url = ghp_${"a1B2".repeat(9)}\n`;
  const script = Array(6).fill("Change to the text in all files");
  const { read, server, status } = await solverIn({ "a.ini": line })("rename db_url to db_link everywhere", script);
  expect([status, read("a.ini")]).toEqual(["failed", line]);
  expect(JSON.stringify(server.requests)).not.toContain("a1B2");
});
