import type { Engine } from "./engine.ts";
import { grammarFor } from "./grammar.ts";
import { logprobsOf } from "./odds.ts";
import { type Listener, readPrompt, systemTokens } from "./read.ts";
import { BadRequest, type ChatRequest } from "./request.ts";
import { spellerFor } from "./spelling.ts";
import { StopFilter } from "./stops.ts";
import { writeTokens } from "./write.ts";

export interface Outcome {
  finishReason: "stop" | "length";
  promptTokens: number;
  /** Of the prompt's tokens, those that were evaluated already. */
  cachedTokens: number;
  outputTokens: number;
  /** Up to the first token of the reply. */
  promptMs: number;
  outputMs: number;
}

const DEFAULT_MAX_TOKENS = 1024;
/** No token is this long on average, so a longer prompt is refused without the wait for tokenizing it. */
const MAX_CHARACTERS_PER_TOKEN = 64;

export async function generate(engine: Engine, request: ChatRequest, listener: Listener): Promise<Outcome> {
  const { onText, signal } = listener;
  const prompt = fittingPrompt(engine, request);
  const grammar = await grammarFor(request, engine);
  const wanted = request.max_tokens ?? request.max_completion_tokens ?? DEFAULT_MAX_TOKENS;
  const limit = Math.min(wanted, engine.contextWindow - prompt.length - 1);
  const system = systemTokens(engine, request, prompt);
  const sequence = await engine.slots.take(prompt, system.length);
  const started = performance.now();
  const cachedTokens = await readPrompt(engine, sequence, { prompt, system, request }, listener);

  const stops = new StopFilter([request.stop ?? []].flat());
  const spell = spellerFor(engine.model, prompt);
  let [outputTokens, firstAt] = [0, 0];
  for await (const { token, odds } of writeTokens(engine, sequence, { prompt, request, grammar, limit })) {
    signal.throwIfAborted();
    firstAt ||= performance.now();
    const ends = engine.model.isEogToken(token);
    const text = ends ? "" : spell(token);
    onText(stops.push(text), odds && logprobsOf(odds, token, text));
    if (ends) break;
    outputTokens++;
    if (stops.stopped) break;
  }
  onText(stops.rest());
  const ended = performance.now();
  return {
    finishReason: !stops.stopped && outputTokens >= limit ? "length" : "stop",
    promptTokens: prompt.length,
    cachedTokens,
    outputTokens,
    promptMs: (firstAt || ended) - started,
    outputMs: ended - (firstAt || ended),
  };
}

function fittingPrompt({ writePrompt, contextWindow }: Engine, { messages }: ChatRequest): number[] {
  const characters = messages.reduce((sum, message) => sum + message.content.length, 0);
  const prompt = characters > contextWindow * MAX_CHARACTERS_PER_TOKEN ? undefined : writePrompt(messages);
  if (prompt && prompt.length + 1 < contextWindow) return prompt;
  const size = prompt?.length ?? Math.round(characters / 4);
  throw new BadRequest(`request (${size} tokens) exceeds the available context size (${contextWindow} tokens)`, {
    type: "exceed_context_size_error",
    n_prompt_tokens: size,
    n_ctx: contextWindow,
  });
}
