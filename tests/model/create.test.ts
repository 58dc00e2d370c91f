import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createModel, listModels } from "../../src/model/create.ts";
import { profileShape } from "../../src/store/settings/settings.ts";
import { keyVariables } from "../../src/store/settings/variables.ts";
import { scratch } from "../support/scratch.ts";
import { httpError } from "../support/scripted-server.ts";
import { command, serve, setUp } from "./harness.ts";

test("a question is one request with nothing optional in it, and its answer streams", async () => {
  const { ask, server, body, texts } = await setUp([{ chunks: ["Hel", "lo"] }]);
  expect(await ask({ functions: [] })).toEqual({
    message: { role: "assistant", content: "Hello" },
    usage: { inputTokens: 10, outputTokens: 5 },
  });
  expect(texts("text").join("")).toBe("Hello");
  expect(body()).toEqual({
    model: "m",
    messages: [{ role: "user", content: "hi" }],
    stream: true,
    stream_options: { include_usage: true },
  });
  expect([server.requests.length, server.listings.length]).toEqual([1, 0]);
  expect(server.requests[0].headers.authorization).toBeUndefined();
});

test("a call comes back whole", async () => {
  const { ask, body } = await setUp([{ call: "command", input: { command: "ls" }, id: "a" }]);
  expect((await ask()).message.calls).toEqual([{ id: "a", name: "command", arguments: '{"command":"ls"}' }]);
  expect(body().tools).toEqual([{ type: "function", function: command }]);
});

describe("keys", () => {
  test("a key from a variable is sent, and told once for masking", async () => {
    const secrets = [];
    const options = { env: { DEMO_KEY: "sk-demo\n" }, onSecret: (value) => secrets.push(value) };
    const { ask, server } = await setUp(["a", "b"], { apiKey: "${DEMO_KEY}" }, options);
    await ask();
    await ask();
    expect(server.requests[1].headers.authorization).toBe("Bearer sk-demo");
    expect(secrets).toEqual(["sk-demo"]);
  });

  test("a variable that is not set is named, and nothing is sent", async () => {
    const { fail, server } = await setUp(["a"], { apiKey: "$DEMO_KEY" });
    expect(await fail()).toMatchObject({ kind: "usage", message: expect.stringContaining("DEMO_KEY") });
    expect(server.requests).toEqual([]);
  });

  test("the OPENAI_ variables of the process never reach a profile's server", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const name of ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"]) vi.stubEnv(`OPENAI_${name}`, "leaked");
    vi.stubEnv("OPENAI_CUSTOM_HEADERS", "X-Extra: leaked");
    const { ask, server } = await setUp(["a"]);
    await ask();
    expect(JSON.stringify(server.requests[0].headers)).not.toContain("leaked");
  });

  test("the key's command runs on first use, once, and its first line is the key", async () => {
    const env = { LOG: join(scratch(), "log") };
    const apiKeyCommand = `echo ran >> "$LOG"; printf 'from-vault\\nuser: me\\n'`;
    const { ask, server } = await setUp(["a", "b"], { apiKeyCommand }, { env });
    expect(existsSync(env.LOG)).toBe(false);
    await Promise.all([ask(), ask()]);
    expect(readFileSync(env.LOG, "utf8")).toBe("ran\n");
    expect(server.requests[1].headers.authorization).toBe("Bearer from-vault");
  });

  test("a token that has expired is fetched again", async () => {
    const { ask, server } = await setUp(["a", httpError(401), "b"], { apiKeyCommand: "echo token-$$" });
    await ask();
    expect((await ask()).message.content).toBe("b");
    expect(server.requests[2].headers.authorization).not.toBe(server.requests[1].headers.authorization);
  });

  test.each([
    [{ apiKeyCommand: "echo vault is locked >&2; exit 3" }, "apiKeyCommand failed (3): vault is locked"],
    [{ apiKeyCommand: "true" }, "printed no key"],
    [{ apiKey: "“sk-pasted”" }, "The API key holds a character"],
    [{ headers: { "X-Team": "a\r\nX-Other: b" } }, "X-Team"],
  ])("%j is explained", async (profile, words) => {
    const { fail } = await setUp([], profile);
    expect(await fail()).toMatchObject({ kind: "usage", message: expect.stringContaining(words) });
  });

  test("OpenAI with no key is a usage error before anything is sent", async () => {
    const { fail, server } = await setUp(
      [],
      { baseUrl: "http://api.openai.com/v1" },
      { socketPath: join(scratch(), "s") },
    );
    expect(await fail()).toMatchObject({ kind: "usage", fix: expect.stringContaining("OPENAI_API_KEY") });
    expect(server.requests).toEqual([]);
  });

  test("a wrong key fails at once, and the error does not repeat it", async () => {
    const { fail, server } = await setUp([httpError(401, "Incorrect key: sk-0123456789")], { apiKey: "sk-0123456789" });
    const error = await fail();
    expect(error.message).toMatch(/refused the API key \(401\): Incorrect key: \*\*\*$/);
    expect(error.fix).toContain("apiKey");
    expect(server.requests).toHaveLength(1);
  });

  test("keyVariables names what the key and headers refer to, and not a dollar sign within a key", () => {
    expect(keyVariables({ apiKey: "$A", headers: { x: "Bearer ${B}", y: "Token $C", z: "$A" } })).toEqual([
      "A",
      "B",
      "C",
    ]);
    expect(keyVariables({ apiKey: "abc$def" })).toEqual([]);
  });
});

describe("profiles", () => {
  test("headers, query, sampling and extra fields are sent", async () => {
    const profile = {
      headers: { "X-Team": "ops" },
      query: { tenant: "a&b" },
      temperature: 0.2,
      maxTokens: 99,
      body: { top_k: 3, stream_options: null },
    };
    const { ask, server, body } = await setUp(["a"], profile);
    await ask({ functions: [] });
    expect(server.requests[0]).toMatchObject({
      path: "/v1/chat/completions?tenant=a%26b",
      headers: { "x-team": "ops" },
    });
    expect(body()).toMatchObject({ temperature: 0.2, max_tokens: 99, top_k: 3 });
    expect(body()).not.toHaveProperty("stream_options");
  });

  test.each([
    [
      "",
      { deployment: "prod", apiVersion: "2025-01-01" },
      "/openai/deployments/prod/chat/completions?api-version=2025-01-01",
    ],
    [
      "/openai/deployments/d/chat/completions?api-version=7",
      {},
      "/openai/deployments/d/chat/completions?api-version=7",
    ],
    ["/openai/v1/", { deployment: "prod" }, "/openai/v1/chat/completions"],
  ])("an Azure endpoint ending in %j", async (ending, azure, path) => {
    const server = await serve(["a"]);
    const model = createModel({ baseUrl: server.url.replace("/v1", ending), azure, apiKey: "k" }, { env: {} });
    await model.complete({ messages: [{ role: "user", content: "hi" }], maxTokens: 5 });
    expect(server.requests[0]).toMatchObject({ path, headers: { "api-key": "k" }, body: { max_completion_tokens: 5 } });
    expect(server.requests[0].headers.authorization).toBeUndefined();
  });

  test("a base URL with no scheme is a usage error that shows the form", () => {
    expect(() => createModel({ baseUrl: "localhost:11434" }, { env: {} })).toThrow(/not an http or https address/);
  });

  test("OpenAI has a default model", () => {
    expect(createModel({}, { env: {} }).name).toMatch(/^gpt-/);
  });

  test("a grammar is sent only to a server that takes one; a schema becomes response_format", async () => {
    const request = { functions: [], grammar: 'root ::= "a"', schema: { type: "object" } };
    const [plain, llama] = [await setUp(["a"]), await setUp(["a"], { grammar: true })];
    await plain.ask(request);
    await llama.ask(request);
    expect([plain.body().grammar, plain.body().response_format.json_schema.schema]).toEqual([
      undefined,
      request.schema,
    ]);
    expect([llama.body().grammar, llama.body().response_format]).toEqual([request.grammar, undefined]);
  });

  test("probabilities are asked for only when they are wanted, and only of a server that takes a grammar", async () => {
    const asked = async (profile, request) => {
      const { ask, body } = await setUp(["a"], profile);
      await ask({ functions: [], ...request });
      return body().logprobs;
    };
    expect(await asked({ grammar: true }, { onOdds() {} })).toBe(true);
    expect([await asked({ grammar: true }, {}), await asked({}, { onOdds() {} })]).toEqual([undefined, undefined]);
  });

  test.each([
    ["qwen2.5-coder:1.5b", true],
    ["SmolLM2-360M-Instruct.gguf", true],
    ["Qwen3-4B-Instruct-2507-Q4_K_M", true],
    ["gemma3n:e2b", true],
    ["stablelm-2-1_6b", true],
    ["llama3.1:8b", false],
    ["Qwen3-30B-A3B", false],
    ["Qwen2.5-14B-Instruct-1M", false],
    ["glm-4-chat-1m", false],
    ["mixtral-8x3b", false],
    ["mistral-4bit", false],
    ["gpt-4o-mini", false],
  ])("%s is small: %s", (model, small) => {
    expect(createModel({ model }, { env: {} }).traits.small).toBe(small);
    expect(createModel({ model, small: !small }, { env: {} }).traits.small).toBe(!small);
  });

  test("the schema refuses values that make no sense", () => {
    expect(profileShape.read({}, [], [])).toEqual({});
    for (const bad of [
      { protocol: "xml" },
      { contextWindow: 0 },
      { price: { input: 1 } },
      { timeouts: { idle: -1 } },
    ]) {
      expect(() => profileShape.read(bad, [], [])).toThrow(/must be|is missing/);
    }
  });
});

describe("with no model name", () => {
  const unnamed = { model: undefined };

  test("a server that needs none is never asked for its list", async () => {
    const { ask, server } = await setUp(["a"], unnamed);
    await ask();
    expect(server.listings).toEqual([]);
  });

  test.each(["model is required", "you must provide a model parameter", "The model `` does not exist."])(
    "after %j the only chat model is taken",
    async (message) => {
      const { ask, body, model } = await setUp([httpError(400, message), "a"], unnamed, {
        models: ["tiny:1b", "embed-x"],
      });
      await ask();
      expect([body().model, model.name, model.traits.small]).toEqual(["tiny:1b", "tiny:1b", true]);
    },
  );

  test("several models are named in the error", async () => {
    const { fail } = await setUp([httpError(400, "model is required")], unnamed, { models: ["one", "two"] });
    expect(await fail()).toMatchObject({ kind: "usage", fix: expect.stringContaining("one, two") });
  });
});

test("a misspelt model is not replaced, and the real names are offered", async () => {
  const { fail, server } = await setUp(
    [httpError(404, 'model "m" not found, try pulling it first')],
    {},
    { models: ["one"] },
  );
  expect(await fail()).toMatchObject({
    message: expect.stringContaining('"m" not found'),
    fix: expect.stringContaining("one"),
  });
  expect(server.requests).toHaveLength(1);
});

test("listModels gives the names, with the profile's key", async () => {
  const server = await serve([], { models: ["one", "two"] });
  expect(await listModels({ baseUrl: `${server.url}/`, apiKey: "k" }, { env: {} })).toEqual(["one", "two"]);
  expect(server.listings[0]).toMatchObject({ path: "/v1/models", headers: { authorization: "Bearer k" } });
});

test("a model can be reached on a Unix socket", async () => {
  const { ask } = await setUp(["a"], { baseUrl: undefined }, { socketPath: join(scratch(), "s") });
  expect((await ask()).message.content).toBe("a");
});
