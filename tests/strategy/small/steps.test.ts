import { execSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { onlyAsks, stepsIn } from "../../../src/strategy/small/steps.ts";
import { solverIn } from "./stage.ts";

const solve = solverIn({ "run.out": "a\nb\n" });

describe("the steps of a request", () => {
  it.each([
    ["Create folders a and b, then zip them.", ["Create folders a and b.", "Zip them."]],
    ["Make a folder old and move the drafts there", ["Make a folder old.", "Move the drafts there."]],
    ["find who ordered the kettle and tell me their phone", ["Who ordered the kettle.", "Tell me their phone."]],
    ["add a target for go vet ./... and commit it", ["Add a target for go vet ./...", "Commit it."]],
    [
      "make a folder called Old Maps and move the maps there",
      ["Make a folder called Old Maps.", "Move the maps there."],
    ],
    ["Tag it, then push it.", ["Tag it.", "Push it."]],
    ["sort ids.txt and tell me its last line", ["Sort ids.txt.", "Tell me its last line."]],
    ["make a branch tmp and commit this", ["Make a branch tmp and switch to it.", "Commit this."]],
  ])("%j has %j", (goal, steps) => {
    expect(stepsIn(goal)).toEqual(steps);
  });

  it.each([
    "Move the cats and dogs into pets.",
    'Commit with the message "Copy and move".',
    "Find the order, then show its price.",
    "Delete the tar and zip files.",
    "Bo has paid, mark him as done",
    "Run the tally and save the output as t.txt",
    "Create a file notes.txt and write the date into it",
    "How many rows are there and how many columns are there?",
  ])("%j is one step", (goal) => {
    expect(stepsIn(goal)).toEqual([goal]);
  });

  it("lose no word but a joining one", () => {
    const word = fc.constantFrom("copy", "a.txt", "and", "then", "move", "it,", '"x and add y"', "it's", "b.", "save");
    const kept = (text) => text.toLowerCase().match(/\b(?!and\b|then\b)\w+/g) ?? [];
    const holds = (words) => {
      expect(kept(stepsIn(words.join(" ")).join(" "))).toEqual(kept(words.join(" ")));
    };
    fc.assert(fc.property(fc.array(word, { minLength: 1 }), holds), { seed: 1 });
  });

  it("are put to the model one at a time, in the user's words", async () => {
    const script = ["Change to the files: $ cp run.out run.old", "Change to the files: $ touch run.new"];
    const { status, read, sent, server } = await solve("copy run.out to run.old, then create run.new", script);
    expect([status, read("run.old"), read("run.new")]).toEqual(["done", "a\nb\n", ""]);
    expect(sent(0)).not.toMatch(/run.new/i);
    expect(sent(1)).toContain("Request: Create run.new.");
    expect(server.requests[0].body.grammar).not.toMatch(/Meaning|Count of/);
  });

  it("are each carried out, though one's command is the start of another's", async () => {
    const script = ["Change to the files: $ touch a.txt.bak", "Change to the files: $ touch a.txt"];
    expect((await solve("create a.txt.bak, then create a.txt", script)).has("a.txt")).toBe(true);
  });

  it("go on after one that a skill has done", async () => {
    const inFolder = solverIn({ "run.out": "a" }, (cwd) => execSync("tar -czf run.tgz run.out", { cwd }));
    const script = ['@extract-archive {"file": "run.tgz"}', "Change to the files: $ rm run.tgz"];
    const user = await inFolder("extract the archive run.tgz, then delete run.tgz", script);
    expect([user.status, user.has("run/run.out"), user.has("run.tgz")]).toEqual(["done", true, false]);
  });

  it("end when the model only ever says what is meant", async () => {
    const { status, server } = await solve("weg damit", Array(5).fill("Meaning: Delete the logs."));
    expect([status, server.requests.length]).toEqual(["failed", 2]);
  });

  it("do not go on to a deletion that nobody asked for", async () => {
    const script = ["Change to the files: $ cp run.out run.old && rm run.out"];
    const { status, has } = await solve("copy run.out to run.old", script);
    expect([status, has("run.old"), has("run.out")]).toEqual(["done", true, true]);
  });
});

it("a question with an order on its answer is more than a question", () => {
  const goals = ["check if a and b are the same", "check if a and b are the same and if so delete b"];
  expect(goals.map(onlyAsks)).toEqual([true, false]);
});

it("a number to show per page is a setting", () => {
  expect(["show 12 posts per page", "show 12 posts"].map(onlyAsks)).toEqual([false, true]);
});
