import { describe, expect, it } from "vitest";
import { solverWithoutRecipesIn, withOdds } from "./stage.ts";

const files = {
  "trips/alps.txt": "Driver: Uma\nFuel: 40.5 EUR\nState: open\n",
  "trips/coast.txt": "Driver: Bo\nFuel: 17 EUR\nState: settled\n",
  "trips/lakes.txt": "Driver: Uma\nFuel: 23 EUR\nState: settled\n",
  ".github/nightly.yml": "hour: 4\n",
  "poems.txt": "# Dawn\n  light\n\n# Dusk\n  dark\n",
};
const solve = solverWithoutRecipesIn(files);
const open = (path) => `Question about the text in ${path}`;

describe("a question about files", () => {
  it("is answered from all that bear on it as much as the chosen one", async () => {
    const { sent } = await solve("which trips are settled", [open("trips/coast.txt"), "coast and lakes"]);
    expect(sent(1)).toMatch(/coast.txt[^$]*lakes.txt[^$]*Answer from this: which trips/);
    expect(sent(1)).not.toContain("40.5");
  });

  it.each([[["40.5 + 23 = 70"]], [["70 EUR", "40.5 + 23"]]])(
    "has its sum worked out by code, after %j",
    async (replies) => {
      const { answer } = await solve("how much fuel did uma need", [open("trips/alps.txt"), ...replies]);
      expect(answer).toBe("63.5");
    },
  );

  it("does not count all lines for things that have several", async () => {
    const script = ["Count of the text in poems.txt", "$ cat poems.txt | wc -l"];
    const again = withOdds("Count of the files: $ grep -c '#' poems.txt", 0.5);
    expect((await solve("how many poems are there", [...script, again])).answer).toBe("2");
  });
});

describe("a command to which the model gives low odds", () => {
  it("gives way to reading a file that has the request's words", async () => {
    const guess = withOdds("Question about the system: $ date +%H", 0.001);
    const { answer, server } = await solve("what hour is the nightly", [guess, open(".github/nightly.yml"), "At 4."]);
    expect(answer).toBe("At 4.");
    expect(server.requests[1].body.grammar).not.toContain('": " command');
  });

  it("is written again after examples", async () => {
    const script = [withOdds("Question about git: $ git last", 0.001), withOdds("Question about git: $ ls trips", 0.5)];
    const { sent } = await solve("which files did the last commit touch", script);
    expect(sent(1)).toContain("git show --name-only");
  });

  it("fails the task, and is not run, however often the model would repeat it", async () => {
    const guesses = Array(4).fill(withOdds("Change to the files: $ touch zork", 0.001));
    const { status, has } = await solve("make it zork", guesses);
    expect([status, has("zork")]).toEqual(["failed", false]);
  });
});

it("a command with high odds needs no second opinion, even for a long request", async () => {
  const script = [withOdds("Count of the files: $ ls trips | wc -l", 0.5)];
  const { answer } = await solve(`how many trips, ${"and do take your time over it, ".repeat(4)}please`, script);
  expect(answer).toBe("3");
});
