import type { Reading } from "../contracts.ts";
import type { Engine } from "./engine.ts";
import type { Sequence } from "./llama.ts";
import type { Logprobs } from "./odds.ts";
import type { ChatRequest } from "./request.ts";
import { sharedLength } from "./slots.ts";

/** Fewer tokens than this are evaluated again rather than kept on disk. */
const MIN_SAVED_TOKENS = 64;

export interface Listener {
  signal: AbortSignal;
  onReading(progress: Reading): void;
  /** `logprobs` are those of the token just written, if the request asks. The token's text may be held back a while. */
  onText(text: string, logprobs?: Logprobs): void;
}

/**
 * Brings `sequence` to hold all of the prompt but its last batch, from memory or disk where it can. The reply's first
 * token is drawn from the evaluation of that batch, so it is never empty. Gives the number of tokens that needed no reading.
 */
export async function readPrompt(
  engine: Engine,
  sequence: Sequence,
  { prompt, system, request }: { prompt: number[]; system: number[]; request: ChatRequest },
  { signal, onReading }: Listener,
): Promise<number> {
  const held = prompt.slice(0, -1);
  const { messages } = request;
  const cold = sharedLength(sequence.contextTokens, system) < system.length;
  // The first reading may have been interrupted, and is then saved by the request that finishes it.
  const unsaved = request.save_prefix && !engine.prefixes.has(system);
  // Worked examples are turns, so all that precedes the user's last message is kept.
  const lastAsked = messages.findLastIndex(({ role }) => role === "user");
  const opening = cold || unsaved ? tokensBefore(engine, messages, lastAsked, held) : [];
  const lacking = (): number => opening.length - sharedLength(sequence.contextTokens, opening);
  if (lacking() >= MIN_SAVED_TOKENS) await engine.prefixes.restore(sequence, system);
  await sequence.adaptStateToTokens(held, false);
  const cachedTokens = sequence.nextTokenIndex;

  // Going a batch at a time lets the request be cancelled and its progress be told.
  const batch = engine.device === "cpu" ? 64 : 512;
  const report = (): void => onReading({ done: sequence.nextTokenIndex, total: prompt.length });
  const readTo = async (end: number): Promise<void> => {
    for (let at = sequence.nextTokenIndex; at < end; at += batch) {
      report();
      await sequence.evaluateWithoutGeneratingNewTokens(prompt.slice(at, Math.min(end, at + batch)));
      signal.throwIfAborted();
    }
  };
  if (request.save_prefix && lacking() >= MIN_SAVED_TOKENS) {
    await readTo(opening.length);
    await engine.prefixes.save(sequence, system);
  }
  await readTo(held.length - ((held.length - sequence.nextTokenIndex) % batch));
  report();
  return cachedTokens;
}

/** The start of the prompt that holds its system message, by which one kind of prompt is told from another. */
export function systemTokens(engine: Engine, { messages }: ChatRequest, prompt: number[]): number[] {
  return tokensBefore(engine, messages, messages[0]?.role === "system" ? 1 : 0, prompt.slice(0, -1));
}

/** The start of the prompt, up to the words of the message at `index`. */
function tokensBefore(engine: Engine, messages: ChatRequest["messages"], index: number, prompt: number[]): number[] {
  if (index <= 0) return [];
  const earlier = messages.slice(0, index);
  const followedBy = (content: string): number[] => engine.writePrompt([...earlier, { role: "user", content }]);
  const opening = followedBy("a");
  return prompt.slice(0, Math.min(sharedLength(opening, followedBy("1")), sharedLength(opening, prompt)));
}
