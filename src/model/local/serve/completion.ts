import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { AskError, messageOf } from "../../../core/errors.ts";
import type { Engine } from "./engine.ts";
import { generate, type Outcome } from "./generate.ts";
import type { Logprobs } from "./odds.ts";
import type { Listener } from "./read.ts";
import { BadRequest, type ChatRequest } from "./request.ts";

/** Answers one request as OpenAI's Chat Completions does, with llama-server's `timings` besides. */
export async function sendCompletion(
  engine: Engine,
  model: string,
  request: ChatRequest,
  response: ServerResponse,
  listener: Omit<Listener, "onText">,
): Promise<Outcome> {
  const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model };
  const sendChunk = (delta: object, choice: object, rest?: object): void => {
    const first = !response.headersSent;
    if (first) response.writeHead(200, { "content-type": "text/event-stream" });
    const choices = [{ index: 0, delta: first ? { role: "assistant", ...delta } : delta, ...choice }];
    response.write(event({ ...head, object: "chat.completion.chunk", choices, ...rest }));
  };
  let content = "";
  const logprobs: Logprobs[] = [];
  const onText = (text: string, logprob?: Logprobs): void => {
    content += text;
    if (logprob) logprobs.push(logprob);
    if (request.stream && (text || logprob))
      sendChunk({ content: text }, { logprobs: logprob && { content: [logprob] }, finish_reason: null });
  };
  const outcome = await generate(engine, request, { ...listener, onText });
  if (request.stream) {
    sendChunk({}, { finish_reason: outcome.finishReason }, figures(outcome));
    response.end("data: [DONE]\n\n");
    return outcome;
  }
  const choices = [
    {
      index: 0,
      message: { role: "assistant", content },
      logprobs: request.logprobs ? { content: logprobs } : undefined,
      finish_reason: outcome.finishReason,
    },
  ];
  sendJson(response, 200, { ...head, object: "chat.completion", choices, ...figures(outcome) });
  return outcome;
}

export function sendFailure(response: ServerResponse, cause: unknown): void {
  const code = cause instanceof BadRequest ? 400 : 500;
  const fields = cause instanceof BadRequest ? cause.fields : { type: "server_error" };
  const error = { code, message: messageOf(cause), fix: cause instanceof AskError ? cause.fix : undefined, ...fields };
  if (response.headersSent) response.end(event({ error }));
  else sendJson(response, code, { error });
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function event(data: object): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}

function figures({ promptTokens, cachedTokens, outputTokens, promptMs, outputMs }: Outcome): object {
  return {
    usage: {
      prompt_tokens: promptTokens,
      completion_tokens: outputTokens,
      total_tokens: promptTokens + outputTokens,
      prompt_tokens_details: { cached_tokens: cachedTokens },
    },
    timings: {
      cache_n: cachedTokens,
      prompt_n: promptTokens - cachedTokens,
      prompt_ms: promptMs,
      predicted_n: outputTokens,
      predicted_ms: outputMs,
    },
  };
}
