import { describe, expect, it } from "vitest";
import { solverIn, withOdds } from "./stage.ts";

const files = {
  "pump.conf": "rate = 4\n",
  "pump.log": `${"09:00 INFO ok\n".repeat(20)}09:30 FATAL tank is dry\n`,
  "hook.js": "const hook = process.env.HOOK;\n",
  "jobs.cron": "20 7 * * 1-5 sweep\n",
  "stack.yml": "wiki:\n  ports: 8123:3000\n",
  ".env.example": "GATE_PORT=\nGATE_OPEN=\n",
  ".env": "GATE_PORT=7011\nGATE_OPEN=false\n",
  "crates.csv": "id,item,kg,owner\n1,nails,9.5,Uma\n2,wool,2,Bo\n",
  "owners.json":
    '[{"name": "Uma", "phone": "555-11"}, {"name": "Bo", "phone": "555-22"}, {"name": "Al", "phone": "555-33"}]',
};
const solve = solverIn(files);
const open = (path) => `Question about the text in ${path}`;

describe("an answer from a file", () => {
  it("is asked for apart from the model's choice of that file", async () => {
    const { answer, server } = await solve("what is the pump rate", [open("pump.conf"), "4"]);
    expect([answer, server.requests[1].raw]).toEqual(["4", expect.not.stringContaining("Question about")]);
  });

  it("is sought in the next file where the first lacks it", async () => {
    const script = [open("a.md"), "NONE", "Uma"];
    expect(
      (await solverIn({ "a.md": "The pump is red.\n", "b.txt": "Uma oils the pump.\n" })("who tends the pump", script))
        .answer,
    ).toBe("Uma");
  });

  it("is the errors of a log, for why something has stopped", async () => {
    expect((await solve("why did the pump stop", [open("pump.conf")])).answer).toBe("pump.log:09:30 FATAL tank is dry");
  });

  it("is not given where the model is guessing", async () => {
    const script = [open("pump.conf"), withOdds("4", 0.001), ...Array(4).fill("NONE")];
    expect((await solve("what is the pump limit", script)).status).toBe("failed");
  });

  it("has the times of cron in words", async () => {
    const { answer, sent } = await solve("when does the sweep run", [open("jobs.cron"), "At 07:20"]);
    expect([answer, sent(1)]).toEqual(["At 07:20", expect.stringContaining("at 07:20 every Monday to Friday: sweep")]);
  });

  it("has both halves of a pair of ports", async () => {
    expect((await solve("what port is the wiki on", [open("stack.yml"), "3000"])).answer).toBe("8123:3000");
  });

  it.each([
    ["what is the hook", "process.env.HOOK"],
    ["what is the hook", "env.hook.example"],
    ["what does the hook do", "Meaning: What does it do?\nAnswer: It is not defined in that file."],
  ])("to %j is not %j", async (request, reply) => {
    const { status } = await solve(
      request,
      Array(4)
        .fill([open("hook.js"), reply])
        .flat(),
    );
    expect(status).toBe("failed");
  });

  it("comes from .env where the model has chosen its template", async () => {
    expect((await solve("what port is the gate on", [open(".env.example")])).answer).toBe("GATE_PORT=7011");
  });
});

describe("a query", () => {
  it("says which row has the highest figure", async () => {
    const { answer } = await solve("what is the heaviest crate", [open("crates.csv"), "SELECT MAX(kg) FROM crates"]);
    expect(answer).toBe("nails, Uma: 9.5");
  });

  it.each([
    ["what is the phone for the wool", "SELECT owner FROM crates WHERE item = 'wool'", "The query must use phone."],
    ["which phones do not go with nails", "SELECT phone FROM crates JOIN owners ON owner = name", "the opposite"],
  ])("for %j is sent back when it is %j", async (request, sql, objection) => {
    const { status, sent } = await solve(
      request,
      Array(3)
        .fill([open("crates.csv"), sql, sql])
        .flat(),
    );
    expect([status, sent(2)]).toEqual(["failed", expect.stringContaining(objection)]);
  });

  it("is not run where the model is guessing", async () => {
    const script = [open("crates.csv"), withOdds("SELECT item FROM crates WHERE kg > 5", 0.001)];
    expect((await solve("which crates are urgent", script)).status).toBe("failed");
  });
});
