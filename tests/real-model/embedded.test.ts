import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import type { TokenOdds } from "../../src/core/model.ts";
import { stopDaemons } from "../../src/model/local/control.ts";
import { embeddedModel } from "../../src/model/local/embedded.ts";
import { callDaemon, listSockets, socketFolder } from "../../src/model/local/socket.ts";
import { grammarOf, KINDS } from "../../src/strategy/small/task/choice.ts";
import { survey } from "../../src/strategy/small/task/look/survey.ts";
import { scratch } from "../support/scratch.ts";
import { hubRefuses, pullOptions, realGguf } from "./gguf.ts";

// One thread keeps its pace on a busy machine, where several wait for each other.
const options = { ...pullOptions("smollm2-135m"), settings: { threads: 1, contextWindow: 1024 } };
const question = { role: "user", content: "What is the capital of France?" };
const prefixes = join(options.paths.cache, "prefixes");
let model: Awaited<ReturnType<typeof embeddedModel>>;

const reply = async (request) => (await model.complete({ messages: [question], ...request })).message.content;
const status = async () => (await callDaemon(listSockets(socketFolder(options.paths))[0], "GET /ready")).body;

describe.skipIf(await hubRefuses(options.name))("SmolLM2-135M, embedded", () => {
  beforeAll(async () => {
    rmSync(prefixes, { recursive: true, force: true });
    model = await embeddedModel(options);
  });
  afterAll(() => stopDaemons(options.paths));

  test("a downloaded and converted model answers a question", async () => {
    expect(await reply({ stop: ["."] })).toBe("The capital of France is Paris");
  });

  test("it goes on from the start of a reply", async () => {
    const messages = [question, { role: "assistant", content: "The capital of France is" }];
    expect(await reply({ messages, stop: ["."] })).toMatch(/ Paris$/);
  });

  test("a grammar and a schema bind the reply", async () => {
    expect(await reply({ grammar: 'root ::= ("oui" | "non") " 🙂"' })).toMatch(/^(oui|non) 🙂$/);
    const properties = { city: { enum: ["Paris", "Rome"] }, sure: { anyOf: [{ type: "boolean" }, { type: "null" }] } };
    const answer = JSON.parse(await reply({ schema: { type: "object", properties } }));
    expect(["Paris", "Rome"]).toContain(answer.city);
    expect([true, false, null]).toContain(answer.sure);
  });

  test("it tells how sure it was of each token, among those that the grammar allows", async () => {
    const oddsOf = async (request) => {
      const odds: TokenOdds[] = [];
      const text = await reply({ ...request, onOdds: (token) => odds.push(token) });
      expect([odds.map((token) => token.text).join(""), await reply(request)]).toEqual([text, text]);
      return odds;
    };
    const free = await oddsOf({ stop: ["!"] });
    expect(free.find(({ text }) => text === " Paris")?.probability).toBeGreaterThan(0.5);
    expect(free.at(-1)?.text).toBe("");

    const [digit, forced, end] = await oddsOf({ grammar: 'root ::= [12] "~"' });
    // Of two, the likelier has at least half.
    expect(digit.probability).toBeGreaterThanOrEqual(0.5);
    expect(digit.probability).toBeLessThan(1);
    expect([forced, end.text]).toEqual([{ text: "~", probability: 1 }, ""]);
  });

  test("a reply that repeats its prompt, and so is guessed ahead, is whole and keeps to its grammar", async () => {
    const line = "red, green, blue, black and white";
    const turns = [1, 2, 3].flatMap(() => [
      { role: "user", content: "Name the colours." },
      { role: "assistant", content: line },
    ]);
    const messages = turns.slice(0, -1);
    expect(await reply({ messages })).toBe(line);
    expect(await reply({ messages, grammar: 'root ::= "red, green, blue, " ("pink" | "grey")' })).toMatch(
      /(pink|grey)$/,
    );
  });

  test("the runtime takes a small model's grammar for a folder, whatever its files are called", async () => {
    const cwd = scratch({ 'a "b".txt': "tea", "c\\d é.txt": "rice" });
    const request = "where is the tea";
    const seen = survey(request, { cwd, home: cwd, isSecretFile: () => false, holdsSecret: () => false });
    const choices = { kinds: KINDS, survey: seen, request, git: false, skills: [], answer: false, finish: false };
    expect(await reply({ grammar: grammarOf({ ...choices, meaning: true }), stop: [" "] })).toBe("Meaning:");
    expect(await reply({ grammar: grammarOf(choices), stop: [" "] })).toMatch(/^(Question|Count|Change)$/);
  });

  test("two prompts stay evaluated side by side", async () => {
    const cachedBy = async (system, content) => {
      const before = (await status()).served.cachedTokens;
      const messages = [
        { role: "system", content: system.repeat(15) },
        { role: "user", content },
      ];
      await reply({ messages, grammar: 'root ::= "ok"' });
      return (await status()).served.cachedTokens - before;
    };
    expect(await cachedBy("Answer in one word. ", "One?")).toBeLessThan(10);
    expect(await cachedBy("You write shell commands. ", "Two?")).toBeLessThan(10);
    expect(await cachedBy("Answer in one word. ", "Three?")).toBeGreaterThan(70);
    expect(await cachedBy("You write shell commands. ", "Four?")).toBeGreaterThan(70);
  });

  test("a request larger than the window is refused with the way out", async () => {
    const messages = [{ role: "user", content: "1 2 3 ".repeat(300) }];
    await expect(reply({ messages })).rejects.toMatchObject({ name: "ContextOverflow", fix: expect.any(String) });
  });

  test("a killed daemon is replaced, and finds the system prompt on disk", async () => {
    rmSync(prefixes, { recursive: true, force: true });
    const system = `${"Be brief and kind. ".repeat(15)}The password is walrus.`;
    const messages = [
      { role: "system", content: system },
      { role: "user", content: "What is the password?" },
      { role: "assistant", content: "The password is" },
    ];
    const before = await reply({ messages, stop: ["."] });
    expect(before).toMatch(/walrus/i);
    await vi.waitFor(() => expect(readdirSync(prefixes)).toEqual([expect.stringMatching(/^\w+$/)]), {
      timeout: 30_000,
    });
    process.kill((await status()).pid, "SIGKILL");
    expect(await reply({ messages, stop: ["."] })).toBe(before);
    expect((await status()).served.cachedTokens).toBeGreaterThan(70);
  });

  test.each([100_000, 5_000_000])("a model file cut after %i bytes is called damaged", async (length) => {
    const folder = scratch({ "cut.gguf": readFileSync(await realGguf()).subarray(0, length) });
    await expect(embeddedModel({ ...options, name: join(folder, "cut.gguf") })).rejects.toThrow(/cut\.gguf.*damaged/);
  });
});
