import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createAssistant } from "../../../src/assistant.ts";
import { setUp } from "../../support/cli.ts";
import { setUpSmall } from "./stage.ts";

const files = { "a.txt": "alpha\n", "b.txt": "beta\n" };

const allowsWords = ({ server }) => server.requests.map(({ body }) => body.grammar.includes("general knowledge"));

describe("a task with a small model", () => {
  it("takes one call for one command, whose output is the result", async () => {
    const user = await setUpSmall(["$ ls | wc -l\n17"], { files });
    const { stdout, status } = await user.ask(["how many files are in this folder"]);
    expect([stdout.trim(), status, user.server.requests.length]).toEqual(["2", 0, 1]);
    expect(user.server.requests[0].body.tools).toBeUndefined();
    expect(user.sent(0)).toContain("Files in this folder:\na.txt b.txt");
  });

  it("runs a command as it was written", async () => {
    const user = await setUpSmall(["$ cat big.log | tail -n 1"], { files: { "big.log": "first\nlast\n" } });
    expect((await user.ask(["show the end of big.log"])).stdout).toBe("last\n");
  });

  it.each(["Failed: 0", "Not run. The user refused.", "[Exit status 2]"])(
    "takes an output of %j for output",
    async (line) => {
      const user = await setUpSmall(["$ cat report.txt", "All is well."], { files: { "report.txt": `${line}\n` } });
      expect(await user.ask(["summarize report.txt"])).toMatchObject({ status: 0, stdout: "All is well.\n" });
      expect(user.sent(1)).toContain(`Output:\n${line}`);
    },
  );

  it("answers a question in words, and runs no code that the answer shows", async () => {
    const user = await setUpSmall(["Use this:\n```sh\ntouch made\n```"]);
    const { stdout, status } = await user.ask(["--auto", "tell me about empty files"]);
    expect([stdout.trim(), status]).toEqual(["Use this:\n```sh\ntouch made\n```", 0]);
    expect(existsSync(join(user.folder, "made"))).toBe(false);
  });

  it.each([
    ["who painted the ceiling of the Sistine Chapel", true],
    ["what is in a.txt", false],
    ["wo steht beta", true],
    ["where is beta", false],
  ])("may answer %j from what it knows: %s", async (task, inWords) => {
    const user = await setUpSmall(["$ ls"], { files });
    await user.ask([task]);
    expect(allowsWords(user)[0]).toBe(inWords);
  });

  it("carries nothing out when asked how to do it", async () => {
    const user = await setUpSmall(["$ rm a.txt"], { files }, {});
    expect((await user.ask(["--auto", "how do I delete a.txt"])).stdout.trim()).toBe("$ rm a.txt");
    expect(user.read("a.txt")).toBe("alpha\n");
  });

  it("passes the same gate", async () => {
    const user = await setUpSmall(["$ rm a.txt"], { files });
    expect((await user.ask(["delete a.txt"])).status).toBe(3);
    expect(user.read("a.txt")).toBe("alpha\n");
  });

  it("goes on until each step of the request is done", async () => {
    const user = await setUpSmall(["$ mkdir old", "$ mv a.txt old/"], { files });
    expect((await user.ask(["--auto", "make a folder old, then move a.txt into it"])).status).toBe(0);
    expect([user.read("old/a.txt"), user.server.requests.length]).toEqual(["alpha\n", 2]);
  });

  it("never runs a successful command twice", async () => {
    const user = await setUpSmall(["$ echo x >> a.txt", "$ echo x >> a.txt"], { files });
    await user.ask(["--auto", "append x to a.txt, then copy it to b.txt"]);
    expect(user.read("a.txt")).toBe("alpha\nx\n");
  });

  it("asks again when the command has an example's path", async () => {
    const user = await setUpSmall(["$ find /srv/data -name '*.log' -delete", "$ rm *.log"], { files: { "x.log": "" } });
    expect((await user.ask(["--auto", "delete the log files"])).status).toBe(0);
    expect(existsSync(join(user.folder, "x.log"))).toBe(false);
    expect(user.sent(1)).toContain("The request does not mention /srv/data");
  });

  it("calls tools in a skill's own loop, and is made to answer when it repeats a call", async () => {
    const call = '@calculator_evaluate {"expression": "2^70"}';
    const user = await setUpSmall([call, call, "1180591620717411303424"]);
    expect((await user.ask(["--skill", "pipeline", "calculate 2^70"])).stdout).toContain("1180591620717411303424");
    expect(user.sent(1)).toMatch(/Output:\n.*1180591620717411303424/);
    expect(user.server.requests[2].body.grammar).not.toContain("calculator");
  });

  it("may not answer in the pipeline before a tool has given a result", async () => {
    const call = (expression) => `@calculator_evaluate {"expression": "${expression}"}`;
    const user = await setUpSmall([call("2^^"), call("2^10"), "1024"]);
    await user.ask(["--skill", "pipeline", "calculate 2^10"]);
    const inWords = user.server.requests.map(({ body }) => / object \| /.test(body.grammar.split("\n")[0]));
    expect(inWords).toEqual([false, false, true]);
  });

  it("may not answer in the pipeline before it has made a call for each step", async () => {
    const call = (expression) => `@calculator_evaluate {"expression": "${expression}"}`;
    const user = await setUpSmall([call("2^10"), call("1024/4"), "256"]);
    await user.ask(["--skill", "pipeline", "calculate 2^10, then divide it by 4"]);
    const inWords = user.server.requests.map(({ body }) => / object \| /.test(body.grammar.split("\n")[0]));
    expect(inWords).toEqual([false, false, true]);
  });

  it("is asked again, with no worked turns, when it copies their answer", async () => {
    const user = await setUpSmall(['@calculator_evaluate {"expression": "2^10"}', "Booked for 18:00.", "It is 1024."]);
    expect((await user.ask(["--skill", "pipeline", "calculate 2^10"])).stdout.trim()).toBe("It is 1024.");
    expect(user.sent(2)).not.toContain("18:00");
  });

  it.each(["|| true", "2>/dev/null", "2>/dev/null || :", "; echo done"])(
    "cannot pass off a failure with %s",
    async (tail) => {
      const copy = "$ cp a.txt none/";
      const user = await setUpSmall([copy, `${copy} ${tail}`, `${copy} ${tail}`], { files });
      expect((await user.ask(["--auto", "copy a.txt into none/"])).status).toBe(1);
    },
  );

  it("reads the output when the request wants words", async () => {
    const user = await setUpSmall(["$ cat a.txt", "A Greek letter."], { files });
    expect((await user.ask(["summarize a.txt"])).stdout.trim()).toBe("A Greek letter.");
    expect(user.sent(1)).toContain("Output:\nalpha");
    expect(user.server.requests[1].body.grammar).not.toContain('"$ "');
  });

  it("shows the model a failure, and gives up when it only repeats itself", async () => {
    const user = await setUpSmall(["$ cat c.txt", "$ cat c.txt", "$ cat c.txt"], { files });
    const { stderr, status } = await user.ask(["show c.txt"]);
    expect(status).toBe(1);
    expect(user.sent(1)).toMatch(/Failed:\ncat: .*c\.txt'?: No such file/);
    expect(stderr).toContain("found no way");
  });

  it("must mend its errors, and fails if it only explains them", async () => {
    const user = await setUpSmall(["$ ls first", "$ ls second", "Neither is there."]);
    expect((await user.ask(["run a listing"])).status).toBe(1);
    expect(allowsWords(user).slice(1)).toEqual([false, false]);
  });

  it("must act on a revision, and is not asked again after a plain no", async () => {
    const user = await setUpSmall(["$ touch a", "$ touch b", "It is done."]);
    const decisions = [{ type: "refuse", reason: "call it b" }, { type: "refuse" }];
    const approver = { approve: async () => decisions.shift(), confirm: async () => false };
    const assistant = createAssistant({ env: user.env, workdir: user.folder, persist: false, approver });
    const { status, answer } = await assistant.skills.run("run touch");
    await assistant.close();
    expect({ status, answer }).toEqual({ status: "refused", answer: "Stopped at the step that you refused." });
    expect(allowsWords(user).slice(1)).toEqual([false]);
    expect(user.server.requests[1].body.messages.at(-1).content).toMatch(/this change: call it b$/);
  });

  it("may take a silent failure for the answer", async () => {
    const user = await setUpSmall(["$ grep gamma a.txt", "It has none."], { files });
    expect(await user.ask(["is gamma in a.txt"])).toMatchObject({ status: 0, stdout: "It has none.\n" });
  });

  it("loses a sudo that nothing called for", async () => {
    const user = await setUpSmall(["$ sudo cat a.txt"], { files });
    expect(await user.ask(["show a.txt"])).toMatchObject({ status: 0, stdout: "alpha\n" });
  });

  it("is asked again when a command misses the request's file, or does not end", async () => {
    for (const first of ["$ cat b.txt", { text: "$ cat a.txt | cat | cat | c", finish: "length" }]) {
      const user = await setUpSmall([first, "$ cat a.txt"], { files });
      expect((await user.ask(["show a.txt"])).stdout).toBe("alpha\n");
    }
  });

  it("is stopped when a command goes round in circles", async () => {
    const circling = `$ touch made${" -a -m".repeat(9)} `;
    const user = await setUpSmall([circling, circling]);
    const { status, stderr } = await user.ask(["--auto", "give me a new file"]);
    expect([status, existsSync(join(user.folder, "made"))]).toEqual([1, false]);
    expect(stderr).toContain("kept repeating itself");
  });

  it("does not have a sentence run as a command", async () => {
    const user = await setUpSmall(["$ frob a.txt", "$ frob is not installed here."], { files });
    expect((await user.ask(["--auto", "frob a.txt"])).stdout.trim()).toBe("frob is not installed here.");
  });

  it("is made to answer when it alternates two calls", async () => {
    const [one, two] = ["1+1", "2+2"].map((expression) => `@calculator_evaluate {"expression": "${expression}"}`);
    const user = await setUpSmall([one, two, one, two, one, "2 and 4"]);
    expect((await user.ask(["--skill", "pipeline", "calculate 1+1"])).stdout.trim()).toBe("2 and 4");
  });

  it("takes a fenced command from a server with no grammar, and a call in tags", async () => {
    for (const reply of ["Run:\n```bash\ncat a.txt\n```", "<tool><command>cat a.txt</command></tool>"]) {
      const user = await setUpSmall([reply], { files }, {});
      expect((await user.ask(["show a.txt"])).stdout).toBe("alpha\n");
      expect(user.server.requests[0].body.grammar).toBeUndefined();
    }
  });

  it("keeps the user's hints and drops the shipped advice", async () => {
    const home = { "hints/mine.md": "Prefer du to ls." };
    const task = "find the biggest files in this folder sorted by size";
    const [small, large] = [await setUpSmall(["$ true"], { home }), await setUp(["No."], { home })];
    await Promise.all([small.ask([task]), large.ask([task])]);
    const advice = /<hints>\n(.*)/.exec(large.sent(0))[1];
    expect(advice).not.toContain("Prefer du");
    expect(small.sent(0)).toContain("Prefer du to ls.");
    expect(small.sent(0)).not.toContain(advice);
    expect(large.sent(0)).not.toContain("Kilimanjaro");
  });

  it("answers from piped text with --llm", async () => {
    const user = await setUpSmall(["$ 4"]);
    expect((await user.ask(["--llm", "what does it cost"], { input: "tea: $4" })).stdout.trim()).toBe("$ 4");
    expect(user.sent(0)).toContain("tea: $4");
  });

  it("gives JSON for --schema after a command", async () => {
    const schema = JSON.stringify({ type: "object", properties: { word: { type: "string" } }, required: ["word"] });
    const user = await setUpSmall(["$ cat a.txt", "alpha", '{"word":"alpha"}'], { files: { ...files, s: schema } });
    const { stdout } = await user.ask(["--schema", "s", "the word in a.txt"]);
    expect(JSON.parse(stdout)).toEqual({ word: "alpha" });
    expect(user.server.requests[2].body.response_format).toBeDefined();
  });

  it("uses functions when the profile insists on them", async () => {
    const user = await setUpSmall(["Hello."], {}, { protocol: "functions" });
    await user.ask(["hello"]);
    expect(user.server.requests[0].body.tools.map((tool) => tool.function.name)).toContain("command");
  });

  it.each([
    ["a request that is plainly for it", "high tide times at Hull", [], [false]],
    ["a command that names it", "when does the tide turn", ["$ tide_times Hull"], [true, false]],
  ])("must call a skill for %s", async (_, task, first, allowsCommand) => {
    const user = await setUpSmall([...first, '$ @tide_times {"port": "Hull"}', "At four."]);
    const assistant = createAssistant({ env: user.env, workdir: user.folder, persist: false });
    const parameters = { type: "object", properties: { port: { type: "string" } }, required: ["port"] };
    assistant.skills.register({ name: "tide_times", description: "High water", parameters, execute: () => "4:00" });
    expect((await assistant.skills.run(task)).answer).toBe("At four.");
    await assistant.close();
    const grammars = user.server.requests.slice(0, -1).map(({ body }) => body.grammar);
    expect(grammars.map((grammar) => grammar.includes('"$ "'))).toEqual(allowsCommand);
  });

  it.each([
    ["find the price on https://shop.example/kettle", false],
    ["what does www.example.com say about returns", false],
    ["sign up with ada@example.com on http://shop.example/form", false],
    ["download https://shop.example/list.csv", true],
    ["show the headers of https://shop.example", true],
    ["is https://shop.example up", true],
    ["find https://shop.example in notes.txt", true],
  ])("for '%s', a command may stand in for the browser: %s", async (task, allowsCommand) => {
    const user = await setUpSmall(['@browser {"goal": "look"}', "Done."]);
    const assistant = createAssistant({ env: user.env, workdir: user.folder, persist: false });
    await assistant.skills.select(task);
    await assistant.close();
    expect(user.server.requests[0].body.grammar.includes('"$ "')).toBe(allowsCommand);
  });

  it("can call a custom skill, and sees only those that the request points to", async () => {
    const user = await setUpSmall(['@weather {"city": "Oslo"}', "It rains."]);
    const assistant = createAssistant({ env: user.env, workdir: user.folder, persist: false });
    const parameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
    assistant.skills
      .register({ name: "weather", description: "Forecast", parameters, execute: ({ city }) => `rain in ${city}` })
      .register({ name: "payroll", description: "Pay the staff", execute: () => "paid" });
    expect((await assistant.skills.run("what is the weather in Oslo")).answer).toBe("It rains.");
    await assistant.close();
    expect(user.sent(0)).toContain('@weather {"city": string} - Forecast');
    expect(user.sent(0)).not.toContain("payroll");
    expect(user.sent(1)).toContain("rain in Oslo");
  });
});
