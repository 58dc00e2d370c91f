import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { solverIn, withOdds } from "./stage.ts";

const json = (value) => JSON.stringify(value, null, 2);
const files = {
  "dumps/db-2001-05-08.gz": "\0",
  "dumps/db-2001-05-09.gz": "\0",
  "dumps/db-2001-05-10.gz": "\0",
  "trip/DSC9.jpg": "\0nine",
  "trip/DSC10.jpg": "\0ten",
  "snaps/web1-2001-05-09.gz": "\0",
  "snaps/web2-2001-05-08.gz": "\0",
  "visa (1).pdf": "\0",
  "lease.pdf": "\0",
  "lease (1).pdf": "\0",
  "a/.tool_cache/x": "",
  "b/.tool_cache/x": "",
  "hosts-live/films.conf": "",
  "hosts-all/songs.conf": "",
  "lang/en.json": json({ yes: "Yes", no: "No", menu: { open: "Open", no: "None" } }),
  "lang/fr.json": json({ yes: "Oui", no: "Non", menu: { open: "Ouvrir" } }),
  "lang/de.json": json({ no: "Nein", menu: { open: "Auf", no: "Keins" } }),
  "app.js": "process.env.DB_NAME + process.env.MAIL_URL\n",
  "prune.sh": "# dumps\nKEEP_DAYS=14\n",
  ".env.example": "DB_NAME=\nDB_PASSWORD=\nQUEUE_URL=\n",
  ".env": "DB_NAME=shop\nDB_PASSWORD=hunter22\nQUEUE_URL=amqp://al:hunter22@mq/x\n",
  "auth.log": "Failed from 10.0.0.1\nFailed from 10.0.0.2\nFailed from 10.0.0.2\nAccepted from 10.0.0.1\n",
};
const solve = solverIn(files, (folder) => utimesSync(join(folder, "dumps/db-2001-05-10.gz"), 1e9, 1e9));
const vain = (lead) => Array(4).fill(`${lead} the files: $ false`);

describe("an order for a series of files", () => {
  it.each([
    ["keep the 2 newest dumps and delete the rest", "dumps", "db-2001-05-09.gz db-2001-05-10.gz"],
    ["delete all dumps except the latest", "dumps", "db-2001-05-10.gz"],
    ["delete all but the newest dumps", "dumps", "db-2001-05-08.gz db-2001-05-09.gz db-2001-05-10.gz"],
    ["delete all but the newest db dumps", "dumps", "db-2001-05-08.gz db-2001-05-09.gz db-2001-05-10.gz"],
    ["keep the last 1 snaps and delete the rest", "snaps", "web1-2001-05-09.gz web2-2001-05-08.gz"],
    ["delete the tool cache folders", "b", ""],
    ["delete the tool folders", "b", ".tool_cache"],
  ])("%j leaves in %s: %s", async (request, place, names) => {
    const { folder } = await solve(
      request,
      vain("Change to").map((reply) => `Meaning: ${request}.\n${reply}`),
    );
    expect(readdirSync(join(folder, place)).join(" ")).toBe(names);
  });

  it("numbers them in the order of their own numbers", async () => {
    const { read } = await solve("rename the trip pics to rome-01.jpg, rome-02.jpg etc", vain("Change to"));
    expect([read("trip/rome-01.jpg"), read("trip/rome-02.jpg")]).toEqual(["\0nine", "\0ten"]);
  });

  it("takes copies by their mark", async () => {
    const { has } = await solve("delete the (1) copies", vain("Change to"));
    expect(["lease.pdf", "lease (1).pdf", "visa (1).pdf"].map(has)).toEqual([true, false, true]);
  });
});

describe("a question that holds one set against another", () => {
  it.each([
    ["which keys are missing in french", "lang/fr.json lacks menu.no"],
    ["which translations are missing", "lang/de.json lacks yes\nlang/fr.json lacks menu.no"],
    ["which env vars does the code read that are missing from .env.example", "MAIL_URL"],
    ["what is in hosts-live", "films.conf"],
    ["count failed logins per ip", "2 10.0.0.2\n      1 10.0.0.1"],
  ])("%j is %j", async (request, answer) => {
    expect((await solve(request, vain("Question about"))).answer).toBe(answer);
  });
});

it("reads a file where its command for a question was a guess", async () => {
  const guess = withOdds("Question about the system: $ ls dumps | wc -l", 0.001);
  const { answer } = await solve("how many days do we keep dumps", [guess, guess, "14"]);
  expect(answer).toBe("14");
});

it("shows no password to a question that only shares a word with its name", async () => {
  const script = Array(4).fill("Question about the text in .env.example");
  expect((await solve("what db version are we on", script)).answer).not.toContain("hunter22");
});

it("shows an address from .env without its password", async () => {
  const { answer } = await solve("which queue do we use", ["Question about the text in .env.example"]);
  expect(answer).toBe("QUEUE_URL=amqp://al:***@mq/x");
});
