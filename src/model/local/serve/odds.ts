import type { Engine } from "./engine.ts";
import type { GrammarState, Sequence } from "./llama.ts";

/** Tokens with their probabilities, the likeliest first. */
export type Odds = [token: number, probability: number][];

/** Beyond these, the tokens together have next to no probability. */
const CANDIDATES = 100;
/** Where the grammar leaves less of the candidates' probability than this, the tokens beyond them may count. */
const LEAST_ALLOWED = 0.05;

/**
 * The odds of the token that follows the last evaluation, at temperature 1 and among those that `grammar` allows.
 * The runtime's own `confidence` holds the grammar against the whole vocabulary and sorts it, for each token.
 */
export async function oddsOfNext(engine: Engine, sequence: Sequence, grammar: GrammarState | undefined): Promise<Odds> {
  const { AddonSampler } = engine.llama._bindings;
  const likeliest = async (among?: GrammarState): Promise<Odds> => {
    const sampler = new AddonSampler(engine.model._model);
    sampler.applyConfig({ temperature: 1, topK: CANDIDATES, ...(among && { grammarEvaluationState: among._state }) });
    const [, flat] = await sequence.context._ctx.sampleToken(-1, sampler, true).finally(() => sampler.dispose());
    return flat.flatMap((token, at): Odds => (at % 2 === 0 && flat[at + 1] ? [[token, flat[at + 1] as number]] : []));
  };
  const odds = await likeliest();
  if (!grammar) return odds;
  const allowed = odds.filter(([token]) => AddonSampler.canBeNextTokenForGrammarEvaluationState(grammar._state, token));
  const share = allowed.reduce((sum, [, probability]) => sum + probability, 0);
  if (share < LEAST_ALLOWED) return likeliest(grammar.clone());
  return allowed.map(([token, probability]) => [token, probability / share]);
}
