import type { GrammarPlace } from "./grammar.ts";

export interface Guessing {
  /** The prompt and the reply so far. */
  history: readonly number[];
  /** How many of those are the reply. */
  written: number;
  /** How many tokens the batch has without guesses. */
  batch: number;
  /** The reply has room for this many guesses. */
  room: number;
  grammar?: GrammarPlace;
  isEnd(token: number): boolean;
}

const MOST_GUESSES = 7;
/** Once all the guesses so far are less likely than this to be right, no further one pays. */
const LEAST_CHANCE = 0.1;
/** In tokens. All turns open alike, so a match counts as longer than `plain` only as far as the reply itself is a copy. */
const LONGEST_MATCH = { plain: 6, copy: 14 };
/** A match must have occurred this often to count for as much as all the shorter ones. */
const DOUBT = 4;
/** A CPU multiplies four tokens at once. The times are in written tokens, measured with AVX2 on one thread. */
const COST = { four: 2.3, single: 0.87, check: 0.075 };

/**
 * The tokens that the reply will probably go on with, as far as they are worth adding to the batch. Replies repeat
 * much of their prompt, and each right guess saves a pass over the weights.
 */
export function guessAhead({ history, written, batch, room, grammar, isEnd }: Guessing): number[] {
  const tokens = [...history];
  const place = grammar?.fork();
  let [chance, expected] = [1, 1];
  let best = { count: 0, pace: 1 };
  for (let count = 1; count <= Math.min(room, MOST_GUESSES) && chance >= LEAST_CHANCE; count++) {
    const longest = Math.max(LONGEST_MATCH.plain, Math.min(written, LONGEST_MATCH.copy));
    const next = likeliestNext(tokens, longest, place);
    if (!next || isEnd(next.token)) break;
    tokens.push(next.token);
    place?.take(next.token);
    chance *= next.chance;
    expected += chance;
    const pace = expected / (1 + costOf(batch + count) - costOf(batch) + count * COST.check);
    if (pace > best.pace) best = { count, pace };
  }
  return tokens.slice(history.length, history.length + best.count);
}

function costOf(batch: number): number {
  return Math.floor(batch / 4) * COST.four + (batch % 4) * COST.single;
}

/** By what followed each earlier occurrence of the last tokens. Longer matches refine the odds from shorter ones. */
function likeliestNext(
  tokens: readonly number[],
  longest: number,
  grammar?: GrammarPlace,
): { token: number; chance: number } | undefined {
  const chances = new Map<number, number>();
  let places = [...tokens.keys()].filter((at) => tokens[at - 1] === tokens.at(-1));
  const followers = [...new Set(places.map((at) => tokens[at] as number))];
  const allowed = new Set(followers.filter((token) => grammar?.allows(token) ?? true));
  places = places.filter((at) => allowed.has(tokens[at] as number));
  for (let length = 1; length <= longest && places.length > 0; length++) {
    const share = 1 / (places.length + DOUBT);
    for (const [token, chance] of chances) chances.set(token, chance * DOUBT * share);
    for (const token of places.map((at) => tokens[at] as number)) chances.set(token, (chances.get(token) ?? 0) + share);
    places = places.filter((at) => tokens[at - length - 1] === tokens.at(-length - 1));
  }
  const [best] = [...chances].sort((a, b) => b[1] - a[1]);
  return best && { token: best[0], chance: best[1] };
}
