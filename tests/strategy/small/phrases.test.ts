import { describe, expect, it } from "vitest";
import { solverIn } from "./stage.ts";

const ordered = Array(4).fill("Change to the files: $ false");

describe("a name with a space", () => {
  const inAlbums = solverIn({ "pics/2019 Oslo/a.jpg": "\0", "old stuff/b.jpg": "\0", "c.jpg": "\0" });

  it.each([
    ["rename old stuff to Kept 2020", "Kept 2020/b.jpg"],
    ["zip the oslo folder so i can send it", "2019-Oslo.zip"],
    ["move the jpgs in old stuff to a new folder out", "out/b.jpg"],
  ])("is one name in %j", async (request, made) => {
    const { has } = await inAlbums(request, ordered);
    expect([has(made), has("c.jpg")]).toEqual([true, true]);
  });
});

describe("an order for files", () => {
  const inFolder = solverIn({
    "build/a.o": "\0",
    "a.c.orig": "",
    "slip_may.pdf": "\0",
    "pay/slip_april.pdf": "\0",
    "scan3.pdf": "\0",
    "a.log": "",
    "a.log.1": "",
    "~$draft.docx": "\0",
  });

  it.each([
    ["delete the .o files", ["a.c.orig"], ["build/a.o"]],
    ["delete the .or files", ["a.c.orig", "build/a.o"], []],
    ["delete the files that start with ~$", ["scan3.pdf"], ["~$draft.docx"]],
    ["move the slips in with the others", ["pay/slip_may.pdf", "scan3.pdf"], ["slip_may.pdf"]],
    ["get rid of the rotated logs, keep the current one", ["a.log"], ["a.log.1"]],
    ["make scan3.pdf ignored by git", [".gitignore", "scan3.pdf"], []],
    ["rename scan3 to lease", ["lease.pdf"], ["scan3.pdf"]],
  ])("%j leaves %j and not %j", async (request, there, gone) => {
    const { has } = await inFolder(request, ordered);
    expect([...there, ...gone].filter(has)).toEqual(there);
  });
});

describe("a phrase for files that are to go", () => {
  const names =
    `logo.png tax_2020.pdf taxi.pdf bill_2020.pdf bill_2021.pdf week1.md week10.md a.txt docs/a.txt docs/b.txt docs/keep/c.txt
    data/x.csv src/data/load.py src/__init__.py shot_1.png shots/kept.png`.split(/\s+/);
  const inFolder = solverIn(Object.fromEntries(names.map((name) => [name, name.includes("init") ? "" : "x"])));

  it.each([
    ["the log files", []],
    ["the tax files", []],
    ["the week1 notes", []],
    ["the 2020 and 2021 bills", ["bill_2020.pdf", "bill_2021.pdf"]],
    ["a.txt and b.txt from docs", []],
    ["the txt files in docs except the ones in docs/keep", []],
    ["everything in the data folder", ["data/x.csv"]],
    ["all *.txt", ["a.txt"]],
    ["the shots", []],
    ["the weird files in docs", []],
    ["the empty files", []],
  ])("%j takes %j", async (phrase, gone) => {
    const { has } = await inFolder(`delete ${phrase}`, ordered);
    expect(names.filter((name) => !has(name))).toEqual(gone);
  });
});

it("deletes each file of a name, and then ignores that name", async () => {
  const solve = solverIn({ "Thumbs.db": "\0", "pics/Thumbs.db": "\0", ".gitignore": "" });
  const { has, read } = await solve("delete all the Thumbs.db files and have git ignore them", ordered);
  expect([has("Thumbs.db"), has("pics/Thumbs.db"), read(".gitignore")]).toEqual([false, false, "Thumbs.db\n"]);
});
