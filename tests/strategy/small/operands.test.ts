import { mkdirSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { callsIn, textOf } from "../../../src/strategy/small/task/trial/calls.ts";
import { solverWithoutRecipesIn } from "./stage.ts";

const files = {
  "scans/1998-a.txt": "a",
  "scans/1998-b.txt": "bb",
  "scans/1998-c.txt": "c\nc\n",
  "scans/2003-d.txt": "ddddddddd",
  "post/tax bill.txt": "e",
  "cover.gif": "f",
  "about.md": "g",
  "old-about.md": "g",
  "node_modules/big.txt": "h".repeat(99),
};
const solve = solverWithoutRecipesIn(files, (folder) => {
  utimesSync(join(folder, "scans/1998-a.txt"), 1e9, 1e9);
  mkdirSync(join(folder, "post/none"));
});
const change = (command) => `Change to the files: $ ${command}`;
const listed = ({ folder }, path) => readdirSync(join(folder, path)).sort();

describe("a command's operands", () => {
  it.each([
    [
      "too many",
      "mkdir old && mv scans/1998-a.txt old && mv scans/1998-b.txt scans/1998-c.txt old && mv scans/2003-d.txt old",
    ],
    ["a pattern that is too wide", "mv scans/*.txt old/"],
  ])("are the files that the request describes, though the model gives %s", async (_, command) => {
    const user = await solve("move the 1998 scans to old", [change(command)]);
    expect(listed(user, "old")).toEqual(["1998-a.txt", "1998-b.txt", "1998-c.txt"]);
  });

  it.each([
    "delete the 1998 scans 1 and 2",
    "delete the first two scans",
    "delete the blurred scans",
    "delete the scans but keep two",
  ])("do not grow for %j, which names do not settle", async (request) => {
    const user = await solve(request, [change("rm scans/1998-a.txt scans/1998-b.txt")]);
    expect(listed(user, "scans")).toEqual(["1998-c.txt", "2003-d.txt"]);
  });

  it("keep a file that the request spells out, though another has more of its words", async () => {
    const user = await solve("delete about.md and old-about.md", [change("rm about.md old-about.md")]);
    expect([user.has("about.md"), user.has("old-about.md")]).toEqual([false, false]);
  });

  it("are not those of the step before when the step picks among them", async () => {
    const script = [change("cp scans/*.txt copies/"), change("rm scans/2003-d.txt")];
    const user = await solve("copy the scans to copies, then delete those from 2003", script);
    expect([listed(user, "copies").length, listed(user, "scans").length]).toEqual([4, 3]);
  });

  it("get their folder once, whatever its name", async () => {
    const user = await solve("move the cover into Bo's", [change(`mv cover.gif "Bo's/"`)]);
    expect(listed(user, "Bo's")).toEqual(["cover.gif"]);
  });

  it("have the ending that the request gives", async () => {
    const user = await solve("move the .gif files to art", [change("mv cover.gif about.md *.bmp art/")]);
    expect([listed(user, "art"), user.has("about.md")]).toEqual([["cover.gif"], true]);
  });

  it("have the age that the request gives", async () => {
    const user = await solve("delete the scans older than 2 years", [change("rm scans/*.txt")]);
    expect(listed(user, "scans")).toEqual(["1998-b.txt", "1998-c.txt", "2003-d.txt"]);
  });

  it("are not all files when none has that age", async () => {
    const all = change("rm scans/*.txt");
    const user = await solve("delete the scans older than 90 years", [all, all, all]);
    expect([user.status, listed(user, "scans").length]).toEqual(["failed", 4]);
  });

  it("are quoted and found in their folder, where a new name stays", async () => {
    const user = await solve("rename the tax bill to paid.txt", [change("mv tax bill.txt paid.txt")]);
    expect(listed(user, "post")).toEqual(["none", "paid.txt"]);
  });

  it("are quoted when they are folders, and a renamed one does not move into its new name", async () => {
    const spaced = solverWithoutRecipesIn({ "my scans/a.txt": "a" });
    const user = await spaced("rename my scans to pics", [change("mv my scans/ pics/")]);
    expect(listed(user, "pics")).toEqual(["a.txt"]);
  });

  it("are not looked for elsewhere when the user has given the folder", async () => {
    const remove = change("rm post/about.md");
    const user = await solve("delete post/about.md", [remove, remove, remove]);
    expect([user.status, user.has("about.md")]).toEqual(["failed", true]);
  });

  it.each([
    ["which is the biggest file", "find . -type f -exec ls -l {} + | awk '{print $5}' | sort | tail -1", "2003-d.txt"],
    ["which scan is the longest", "ls scans | head -1", "1998-c.txt"],
    ["which scan is the oldest", "ls -t scans/*.txt | head -1", "1998-a.txt"],
  ])("are ranked by code for %j, without installed packages", async (request, command, name) => {
    const { answer } = await solve(request, [`Question about the files: $ ${command}`]);
    expect(answer.split("\n")).toEqual([expect.stringContaining(name)]);
  });

  it("are read and written back without loss", () => {
    const word = fc.constantFrom("mv", "a.txt", "'x && y'", '"p | q"', "a\\ b", "*.c", ">", "2>&1", "&&", "|", ";");
    const holds = (words) => textOf(callsIn(`ls ${words.join(" ")}`)) === ["ls", ...words].join(" ");
    fc.assert(fc.property(fc.array(word), holds), { seed: 1 });
  });
});
