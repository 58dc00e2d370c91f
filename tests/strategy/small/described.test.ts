import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, it } from "vitest";
import { described } from "../../../src/strategy/small/task/look/described.ts";
import { survey } from "../../../src/strategy/small/task/look/survey.ts";
import { setUpSmall } from "./stage.ts";

const names = ["a b.txt", "it's.txt", "$(touch x).md", "-rf.md", "[1].txt", "logs/ssh.log", "my pics/cat.png"];

it("any phrase gives a search that runs and finds only real files, or else none", async () => {
  const { folder } = await setUpSmall([], { files: Object.fromEntries(names.map((name) => [name, "x"])) });
  const seen = survey("", { cwd: folder, home: folder, isSecretFile: () => false, holdsSecret: () => false });
  const words = ["the", "files", "txt", "*.md", "logs", "in", "and", "except", "empty", "cat", "pictures", "over 2 kb"];
  const token = fc.constantFrom(...words, ...names, ...names.map((name) => `"${name}"`));
  let searches = 0;
  const holds = (tokens) => {
    const { search } = described(tokens.join(" "), seen) ?? {};
    if (!search) return;
    searches++;
    const found = execFileSync("bash", ["-c", search], { cwd: folder, encoding: "utf8" }).split("\n").filter(Boolean);
    expect(names).toEqual(expect.arrayContaining(found.map((path) => path.replace(/^\.\//, ""))));
  };
  fc.assert(fc.property(fc.array(token, { minLength: 1, maxLength: 4 }), holds), { seed: 1, numRuns: 150 });
  expect(searches).toBeGreaterThan(30);
});

it("a file that starts with a line of text and goes on in binary is no text", async () => {
  const { folder } = await setUpSmall([], { files: { "clip.mp4": "title\n".padEnd(70_000, "\0") } });
  const seen = survey("", { cwd: folder, home: folder, isSecretFile: () => false, holdsSecret: () => false });
  expect([seen.paths, seen.texts.size]).toEqual([["clip.mp4"], 0]);
});
