import type { Engine } from "./engine.ts";
import { grammarFor } from "./grammar.ts";
import type { GrammarState, Sampling } from "./llama.ts";
import { type Odds, oddsOfNext } from "./odds.ts";
import { type Listener, type Logprob, readPrompt } from "./read.ts";
import { BadRequest, type ChatRequest } from "./request.ts";
import { spellerFor } from "./spelling.ts";
import { StopFilter } from "./stops.ts";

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
/** OpenAI's figure for a token that is too unlikely to have one. */
const LEAST_LOGPROB = -9999;

export async function generate(engine: Engine, request: ChatRequest, listener: Listener): Promise<Outcome> {
  const { onText, signal } = listener;
  const prompt = fittingPrompt(engine, request);
  const sampling = await samplingFor(engine, request);
  const wanted = request.max_tokens ?? request.max_completion_tokens ?? DEFAULT_MAX_TOKENS;
  const limit = Math.min(wanted, engine.contextWindow - prompt.length - 1);
  const sequence = await engine.slots.take(prompt);
  const started = performance.now();
  const { cachedTokens, remainder } = await readPrompt(engine, sequence, { prompt, request }, listener);

  const stops = new StopFilter([request.stop ?? []].flat());
  const spell = spellerFor(engine.model, prompt);
  let [outputTokens, firstAt] = [0, 0];
  const grammarNow = (): GrammarState | undefined =>
    request.logprobs ? sampling.grammarEvaluationState?.clone() : undefined;
  let grammar = grammarNow();
  for await (const token of sequence.evaluate(remainder, { ...sampling, yieldEogToken: true })) {
    signal.throwIfAborted();
    firstAt ||= performance.now();
    const ends = engine.model.isEogToken(token);
    const text = ends ? "" : spell(token);
    const odds = request.logprobs ? await oddsOfNext(engine, sequence, grammar) : undefined;
    grammar = grammarNow();
    onText(stops.push(text), odds && logprobsOf(engine, odds, { token, text }, request.top_logprobs ?? 0));
    if (ends) break;
    outputTokens++;
    if (stops.stopped || outputTokens >= limit) break;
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

function logprobsOf(
  { model }: Engine,
  odds: Odds,
  written: { token: number; text: string },
  count: number,
): Logprob & { top_logprobs: Logprob[] } {
  const entry = ([token, probability]: Odds[number]): Logprob => ({
    token: token === written.token ? written.text : spellerFor(model, [written.token])(token),
    logprob: Math.max(Math.log(probability), LEAST_LOGPROB),
  });
  const own = odds.find(([token]) => token === written.token) ?? [written.token, 0];
  return { ...entry(own), top_logprobs: odds.slice(0, count).map(entry) };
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

async function samplingFor({ runtime, llama, model }: Engine, request: ChatRequest): Promise<Sampling> {
  const grammar = await grammarFor(request, llama);
  return {
    temperature: request.temperature ?? 0,
    topP: request.top_p ?? undefined,
    // The runtime's own default is the time in seconds, which would give candidates drawn together one seed.
    seed: (request.seed ?? Math.random() * 2 ** 32) >>> 0,
    grammarEvaluationState: grammar && new runtime.LlamaGrammarEvaluationState({ model, grammar }),
  };
}
