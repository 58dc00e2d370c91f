import { describe, expect, it } from "vitest";
import { rewritten, solverIn, withOdds } from "./stage.ts";

const files = {
  "talks/template.md": "# Talk N: Title\n",
  "talks/talk01-knots.md": "# Talk 1: Knots\n",
  "talks/talk02-tides.md": "# Talk 2: Tides\n",
  "bills/2020-01-gas.pdf": "\0",
  "bills/2020-02-rent.pdf": "\0",
  "bills/scan9.pdf": "\0",
};
const solve = solverIn(files);

describe("a file that is to be like the others", () => {
  it("is made from a template, which stays as it is", async () => {
    const script = ["Change to the text in talks/template.md", "talk03-gulls.md", rewritten("# Talk 3: Gulls")];
    const { read, sent } = await solve("start talk 3 from the template, on gulls", script);
    expect([read("talks/talk03-gulls.md"), read("talks/template.md")]).toEqual([
      "# Talk 3: Gulls\n",
      "# Talk N: Title\n",
    ]);
    expect(sent(1)).toContain("talk01-knots.md\ntalk02-tides.md\n\n");
  });

  const request = "scan9 is the water bill of march 2020, name it like the others";
  const guess = "Meaning: Rename scan9.pdf to water.pdf.\nChange to the files: $ mv bills/scan9.pdf bills/water.pdf";

  it("is named after a look at them", async () => {
    expect((await solve(request, [guess, "2020-03-water.pdf"])).has("bills/2020-03-water.pdf")).toBe(true);
  });

  it("is not one in which something is to be renamed", async () => {
    const script = [
      "Meaning: Rename the title.\nChange to the text in talks/talk01-knots.md",
      rewritten("# Talk 1: KNOTS"),
    ];
    const { read } = await solve("in talk01-knots.md rename the knots to match the others", script);
    expect(read("talks/talk01-knots.md")).toBe("# Talk 1: KNOTS\n");
  });

  it.each([
    ["a guess", withOdds("x.pdf", 0.001)],
    ["taken", "2020-01-gas.pdf"],
    ["a path", "../out.pdf"],
  ])("keeps its name where the new one is %s", async (_, name) => {
    const { status, has } = await solve(request, Array(3).fill([guess, name]).flat());
    expect([status, has("bills/scan9.pdf")]).toEqual(["failed", true]);
  });
});

describe("a form", () => {
  const inOffice = solverIn({
    "template.txt": "Dear [NAME],\nYou owe [SUM].\n",
    "dues.csv": "who,sum\nUma,12\nBo,7\n",
  });
  const request = "write a letter to Uma from the template as uma.txt";
  const open = "Change to the text in template.txt";

  it("is filled in with the row of whom it is for", async () => {
    const { read, sent } = await inOffice(request, [open, rewritten("Dear Uma,", "You owe 12.")]);
    expect([read("uma.txt"), sent(1)]).toEqual([
      "Dear Uma,\nYou owe 12.\n",
      expect.stringContaining("who,sum\nUma,12\n\n"),
    ]);
  });

  it("is not saved with a blank left", async () => {
    const half = rewritten("Dear Uma,", "You owe [SUM].");
    const { status, has } = await inOffice(request, [open, half, half, open, open]);
    expect([status, has("uma.txt")]).toEqual(["failed", false]);
  });
});
