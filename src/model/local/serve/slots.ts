import type { Sequence } from "./llama.ts";

const MAX_SLOTS = 2;

/** The evaluated prompts that are kept between requests. A second is made only when a second kind of prompt comes. */
export class Slots {
  /** The most recently used comes last. */
  readonly #sequences: Sequence[];
  readonly #another: () => Promise<Sequence | undefined>;

  constructor(first: Sequence, another: () => Promise<Sequence | undefined>) {
    this.#sequences = [first];
    this.#another = another;
  }

  /**
   * The slot that holds this prompt's `system` tokens or much of it already, else a new one, else the one unused for longest.
   * A short prompt passes over a far longer one, which would take long to read again.
   */
  async take(prompt: readonly number[], system: number): Promise<Sequence> {
    const slots = this.#sequences;
    const [best] = slots
      .map((sequence) => ({ sequence, shared: sharedLength(sequence.contextTokens, prompt) }))
      .filter(({ sequence, shared }) => shared >= (system || Math.min(prompt.length, sequence.nextTokenIndex) / 2))
      .sort((a, b) => b.shared - a.shared);
    const [spare] = [
      ...slots.filter(({ nextTokenIndex }) => nextTokenIndex <= prompt.length * 2),
      ...shortestFirst(slots),
    ];
    const chosen =
      best?.sequence ?? (slots.length < MAX_SLOTS ? await this.#another() : undefined) ?? (spare as Sequence);
    if (slots.includes(chosen)) slots.splice(slots.indexOf(chosen), 1);
    slots.push(chosen);
    return chosen;
  }
}

function shortestFirst(slots: readonly Sequence[]): Sequence[] {
  return slots.toSorted((a, b) => a.nextTokenIndex - b.nextTokenIndex);
}

export function sharedLength(held: readonly number[], prompt: readonly number[]): number {
  const differs = held.findIndex((token, at) => token !== prompt[at]);
  return differs < 0 ? held.length : differs;
}
