import { describe, expect, it } from "vitest";
import { solverIn } from "./stage.ts";

const solve = solverIn({
  "refs.bib": "@book{ames,\n}\n@book{bell,\n}\n@book{cole,\n}\n",
  "paper/one.tex": "\\cite{ames}\n",
  "paper/two.tex": "\\cite{bell} and colewort\n",
  "paper.log": "cole\n",
  "package.json":
    '{\n  "dependencies": {\n    "oar": "1",\n    "keel": "2"\n  },\n  "devDependencies": {\n    "lint": "3"\n  }\n}\n',
  "src/a.js": 'import "oar";\n',
  "src/b.js": "",
  "crew.csv": "name,seat,photo\r\nAda,1,ada.png\r\nBen,2,ben.png\r\nCy,3,cy.png\r\n",
  "forms/ada_form.pdf": "\0",
  "forms/cy_form.pdf": "\0",
  "img/ben.png": "\0",
  "img/old-ada.png": "\0",
  "img/cy.png": "\0",
  "race_2020.csv": "boat,time\nArk,1\nBee,2\nCod,3\n",
  "race_2021.csv": "boat,time\nBee,\nCod,5\nDab,6\n",
  "stage.env": "A_HOST=1\n",
  "live.env": "A_HOST=1\nB_HOST=2\n",
});
const asked = Array(4).fill("Question about the files: $ false");

describe("what one place has and another lacks", () => {
  it.each([
    ["which bib entries do i never cite", "cole"],
    ["which dependencies are not imported in src", "keel"],
    ["who hasn't handed in a form", "Ben,2,ben.png"],
    ["which photo of the crew is missing", "Ada,1,ada.png"],
    ["which boats are in 2021 but not in 2020", "Dab,6"],
    ["which boats are in 2020 but not in 2021", "Ark,1"],
    ["which vars are in the live env but missing from stage", "B_HOST"],
    ["which vars are in the stage env but missing from live", "None is missing."],
  ])("%j is %j", async (request, expected) => {
    expect((await solve(request, asked)).answer).toBe(expected);
  });

  it.each([
    "which boats of 2020 have no time in 2021",
    "who is in seat 2, by name and not photo",
    "which photo of the crew is missing a caption",
    "who said no in the forms",
  ])("is not what %j asks", async (request) => {
    expect((await solve(request, asked)).status).toBe("failed");
  });
});

it.each([
  [
    "semicolons, a byte-order mark, spaces and empty rows",
    "\ufeffname;seat\n\n Ada ;1\nBen;2\n\nCy;3\n",
    "done",
    "Ben;2",
  ],
  ["a total below its rows", "name,seat\nAda,1\nBen,2\nCy,3\nTotal,6\n", "failed", ""],
  ["a title above its header", "Crew,\nname,seat\nAda,1\nBen,2\nCy,3\n", "failed", ""],
])("does not misread a table with %s", async (_, table, ...expected) => {
  const inFolder = solverIn({ "crew.csv": table, "forms/ada.pdf": "\0", "forms/cy.pdf": "\0" });
  const { status, answer } = await inFolder("who hasn't handed in a form", asked);
  expect([status, answer]).toEqual(expected);
});
