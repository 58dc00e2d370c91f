import type { Engine } from "./engine.ts";
import type { GrammarPlace } from "./grammar.ts";
import type { Sequence } from "./llama.ts";

/** Tokens with their probabilities, the likeliest first. */
export type Odds = [token: number, probability: number][];

/** The odds of one written token, in OpenAI's shape. */
export interface Logprobs {
  token: string;
  logprob: number;
}

/** Beyond these, the tokens together have next to no probability. */
const CANDIDATES = 100;
/** Where the grammar leaves less of the candidates' probability than this, the tokens beyond them may count. */
const LEAST_ALLOWED = 0.05;
/** OpenAI's figure for a token that is too unlikely to have one. */
const LEAST_LOGPROB = -9999;

/**
 * The odds of the token that follows `position` in the last batch, at temperature 1 and among those that `grammar`
 * allows. The runtime's own `confidence` holds the grammar against the whole vocabulary and sorts it, for each token.
 */
export async function oddsOfNext(
  { llama, model }: Engine,
  { sequence, position }: { sequence: Sequence; position: number },
  grammar: GrammarPlace | undefined,
): Promise<Odds> {
  const likeliest = async (among?: GrammarPlace): Promise<Odds> => {
    const sampler = new llama._bindings.AddonSampler(model._model);
    sampler.applyConfig({ temperature: 1, topK: CANDIDATES, ...among?.sampling });
    const [, flat] = await sequence.context._ctx.sampleToken(position, sampler, true).finally(() => sampler.dispose());
    return flat.flatMap((token, at): Odds => (at % 2 === 0 && flat[at + 1] ? [[token, flat[at + 1] as number]] : []));
  };
  const odds = await likeliest();
  if (!grammar) return odds;
  const allowed = odds.filter(([token]) => grammar.allows(token));
  const share = allowed.reduce((sum, [, probability]) => sum + probability, 0);
  if (share < LEAST_ALLOWED) return likeliest(grammar.fork());
  return allowed.map(([token, probability]) => [token, probability / share]);
}

export function logprobsOf(odds: Odds, written: number, text: string): Logprobs {
  const [, probability = 0] = odds.find(([token]) => token === written) ?? [];
  return { token: text, logprob: Math.max(Math.log(probability), LEAST_LOGPROB) };
}
