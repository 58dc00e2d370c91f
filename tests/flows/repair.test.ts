import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { step } from "../../src/flows/flow.ts";
import { flowToJson, loadFlowSkill } from "../../src/flows/json/file.ts";
import { flowOf, stage } from "./harness.ts";

const BROKEN = `tr "$from" ''`;
const MENDED = 'tr "$from" X';
const SOURCE = flowToJson(
  flowOf([step.shell("echo abc"), step.shell(BROKEN), step.shell("sed s/c/C/")], {
    inputs: { from: { default: "b" } },
  }),
);
const standIn = (command: string) => [{ call: "command", input: { command, final: true } }, "It lacked a set."];
const edit = (find: string, replace: string) => JSON.stringify({ find, replace });

async function failing(scene: Parameters<typeof stage>[0], source = SOURCE) {
  const made = await stage({ ...scene, files: { "demo.json": source } });
  const path = join(made.folder, "demo.json");
  chmodSync(path, 0o664);
  const again = () => {
    const { flow, options } = loadFlowSkill(path, made.assistant);
    return made.run(flow, {}, options);
  };
  return { ...made, path, again, result: await again() };
}

test("the model stands in for the step, the run goes on, and the patched skill needs no model", async () => {
  const crlf = SOURCE.replaceAll("\n", "\r\n");
  const { result, questions, again, read, path, sent } = await failing(
    { script: standIn(MENDED), answers: [true, true] },
    crlf,
  );
  expect(result.text).toBe("aXC\n");
  expect(sent(0)).toMatch(/from=b[\s\S]*<error>\n.*tr/);
  expect(questions[1]?.detail?.text).toMatch(/^--- demo.json[\s\S]*\n-.*tr \\"\$from\\" ''"\n\+.*tr \\"\$from\\" X"/);
  expect([read("demo.json"), statSync(path).mode & 0o777]).toEqual([crlf.replace("''", "X"), 0o664]);
  expect(await again()).toMatchObject({ text: "aXC\n", modelCalls: 0 });
});

test("the file stays as it is when the user declines the diff", async () => {
  const { result, read } = await failing({ script: standIn(MENDED), answers: [true, false] });
  expect([result.text, read("demo.json")]).toEqual(["aXC\n", SOURCE]);
});

test("a patch that would break the skill is never shown", async () => {
  const script = [edit('"echo abc"', '"echo abc", "needs": ["step3"]'), edit("no such text", "x")];
  const { result, questions, read, sent } = await failing({ script, answers: [false, true, true] });
  expect(sent(1)).toContain("there is a cycle");
  expect([result.status, questions.length, read("demo.json")]).toEqual(["failed", 2, SOURCE]);
});

test("the model's own patch is offered after the user declined the finishing", async () => {
  const { result, again } = await failing({ script: [edit("''", "Y")], answers: [false, true, true] });
  expect([result.status, (await again()).text]).toEqual(["failed", "aYC\n"]);
});

test("the model's commands need their own approval, and its word alone finishes nothing", async () => {
  const refused = await failing({ script: standIn("touch made"), answers: [true, false, false] });
  expect([refused.result.status, refused.asked.map(({ text }) => text)]).toEqual(["failed", ["touch made"]]);
  expect((await failing({ script: ["All fixed."], answers: [true, false] })).result.status).toBe("failed");
});

test.each([
  ["under auto", { script: [], auto: true, answers: [true, true] }],
  ["with no terminal", { script: [] }],
  ["with no model", { answers: [true, true] }],
])("nothing is offered %s", async (_, scene) => {
  const { result, questions, server } = await failing(scene);
  expect([result.status, questions, server.requests]).toEqual(["failed", [], []]);
});
