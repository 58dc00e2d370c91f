import type { Engine } from "./engine.ts";
import type { GrammarPlace } from "./grammar.ts";
import { guessAhead } from "./guess.ts";
import type { Sampling, Sequence } from "./llama.ts";
import { type Odds, oddsOfNext } from "./odds.ts";
import type { ChatRequest } from "./request.ts";

export interface Writing {
  /** The sequence holds all of it but a last batch. */
  prompt: readonly number[];
  request: ChatRequest;
  grammar?: GrammarPlace;
  /** In tokens. */
  limit: number;
}

/** The runtime's default. With one sequence to a context, it decides nothing. */
const PRIORITY = 5;

/**
 * The reply's tokens, with the one that ends the turn. On a CPU each batch is filled up with guesses at what follows.
 * The model still picks every token, so they change only the time. The runtime's own predictors keep at most one
 * guess of a batch.
 */
export async function* writeTokens(
  engine: Engine,
  sequence: Sequence,
  { prompt, request, grammar, limit }: Writing,
): AsyncIterable<{ token: number; odds?: Odds }> {
  const { llama, model, device } = engine;
  // A recurrent model, or one with a sliding window, cannot cheaply forget a wrong guess.
  const mayGuess = device === "cpu" && !sequence.needsCheckpoints;
  const isEnd = (token: number): boolean => model.isEogToken(token);
  const history = [...prompt];
  const sampler = new llama._bindings.AddonSampler(model._model);
  try {
    sampler.applyConfig({ ...samplingFor(request), ...grammar?.sampling });
    for (let written = 0; written < limit; written = history.length - prompt.length) {
      const unread = history.slice(sequence.nextTokenIndex);
      const guesses = mayGuess
        ? guessAhead({ history, written, batch: unread.length, room: limit - written - 1, grammar, isEnd })
        : [];
      for (const position of await evaluate(sequence, unread, guesses)) {
        const odds = request.logprobs ? await oddsOfNext(engine, { sequence, position }, grammar) : undefined;
        const token = await sequence.context._ctx.sampleToken(position, sampler);
        if (token < 0) throw new Error("The model has no token to go on with.");
        yield { token, odds };
        if (isEnd(token)) return;
        history.push(token);
        if (token !== guesses.shift()) break;
      }
      await sequence.adaptStateToTokens(history.slice(0, -1), false);
    }
  } finally {
    sampler.dispose();
  }
}

/** Gives the positions in the batch from which a next token can be picked: the last unread token's, and each guess's. */
async function evaluate(sequence: Sequence, unread: number[], guesses: number[]): Promise<number[]> {
  const tokens = [...unread, ...guesses];
  const wanted = tokens.map((_token, at) => at >= unread.length - 1);
  const positions = await sequence._decodeTokens(tokens, wanted, PRIORITY, sequence.tokenMeter, {}, (at) => at);
  return positions.slice(unread.length - 1);
}

function samplingFor({ temperature, top_p, seed }: ChatRequest): Sampling {
  return {
    temperature: temperature ?? 0,
    topK: 40,
    topP: top_p ?? 0.95,
    // The runtime's own default is the time in seconds, which would give candidates drawn together one seed.
    seed: (seed ?? Math.random() * 2 ** 32) >>> 0,
  };
}
