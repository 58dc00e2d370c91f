import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { setUp } from "../../support/cli.ts";
import { one, serve, stage, v3 } from "./stage.ts";

/** Keeps the text of a request with a JSON body. Node 20's own server refuses the method QUERY. */
async function bareServer() {
  let text = "";
  const server = createServer((socket) =>
    socket.on("data", (chunk) => {
      text += chunk;
      if (text.endsWith("}")) socket.end("HTTP/1.1 204 No Content\r\n\r\n");
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, received: () => text };
}

test("what OpenAPI 3.2 added becomes tools and inputs", async () => {
  const filter = { $ref: "#/components/mediaTypes/filter" };
  const form = { "application/x-www-form-urlencoded": filter };
  const pets = {
    query: { requestBody: { content: { "application/json": filter } } },
    get: {
      parameters: [
        { name: "filter", in: "querystring", content: form },
        { name: "seen", in: "cookie", style: "cookie", schema: { type: "string" } },
      ],
    },
    additionalOperations: {
      PURGE: { parameters: [{ name: "all", in: "querystring", content: { "application/json": filter } }] },
    },
  };
  const schema = { type: "object", properties: { kind: { type: "string" } } };
  const description = v3({ "/pets": pets }, { openapi: "3.2.0", components: { mediaTypes: { filter: { schema } } } });
  const bare = await bareServer();
  await (await stage(description, { source: { baseUrl: bare.url } })).call({ kind: "cat" }, "query_pets");
  expect(bare.received()).toMatch(/^QUERY \/pets HTTP.*\r\n\r\n\{"kind":"cat"\}$/s);

  const { call, risk, server } = await stage(description);
  await call({ filter: { kind: "a&b" }, seen: "a/b=;c" }, "get_pets");
  await call({ all: { kind: "a" } }, "purge_pets");
  expect(
    server.requests.map(({ method, url, headers, body }) => [method, url, headers.cookie ?? String(body)]),
  ).toEqual([
    ["GET", "/pets?kind=a%26b", "seen=a/b=%3Bc"],
    ["PURGE", "/pets?%7B%22kind%22%3A%22a%22%7D", ""],
  ]);
  expect([(await risk({}, "query_pets")).level, (await risk({}, "purge_pets")).level]).toEqual(["change", "danger"]);
});

test("a write that the server drops is not sent again, though a connection was kept", async () => {
  const { call, server } = await stage(v3({ "/pay": { get: {}, post: {} } }), {
    answer: ({ method }, response) => (method === "GET" ? response.end("{}") : response.destroy()),
  });
  await call({}, "get_pay");
  await new Promise((next) => setImmediate(next));
  await expect(call({}, "post_pay")).rejects.toThrow("may have taken effect");
  expect(server.requests.map(({ method }) => method)).toEqual(["GET", "POST"]);
});

test("the model and the user hear of a next page, and a pipe gets the body alone", async () => {
  const link = '</pets?page=9>; rel="last", </pets?page=2&key=secret-key>; rel="next"';
  const { url } = await serve((_, response) => response.writeHead(200, { link }).end("[1]"));
  const security = {
    security: [{ key: [] }],
    components: { securitySchemes: { key: { type: "apiKey", in: "query", name: "key" } } },
  };
  const api = await serve((_, response) => response.end(JSON.stringify(one("get", "/pets", {}, security))));
  const { ask, server } = await setUp(
    [{ call: "pipeline", input: { goal: "List the shop's pets with op", final: true } }, { call: "shop_op" }, "Done."],
    {
      home: { "config.json": JSON.stringify({ tools: { shop: { openapi: api.url, baseUrl: url } } }) },
      env: { SHOP_API_KEY: "secret-key" },
    },
  );
  const note = "This is one page of several. The next has page=2\n";
  expect(await ask(["tools", "call", "shop.op", "--auto"])).toMatchObject({
    stdout: "[1]\n",
    stderr: expect.stringContaining(note),
  });
  await ask(["--auto", "list the pets"]);
  expect(server.requests.at(-1).body.messages.at(-1).content).toBe(`${note}[1]`);
});
