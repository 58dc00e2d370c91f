// The words of a request that can tell where to look.
import { nearest } from "../../../../base/near.ts";
import { terms } from "../../../../base/rank.ts";
import { escapeRegExp } from "../../../../base/text.ts";

/** They are too common to say where to look. In other languages, a word's rarity among the files does that alone. */
const COMMON = new RegExp(
  `(?<![\\p{L}\\d_.-])(?:${(
    "many much there here have has was were did who where when why our we us all any not now then into its out off up " +
      "them they file folder should use using am get set make put new than about just again still what tell give show list " +
      "first last latest day week month year open edit move create change add remove delete rename run count find save " +
      "contain mention number total line word text directory directories name call update most current every each under recursively everywhere"
  ).replaceAll(" ", "|")})(?:s|e?d|ing)?(?![\\p{L}\\d_-]|\\.\\w)`,
  "giu",
);

export interface Word {
  text: string;
  pattern: RegExp;
  weight: number;
}

/** Stems match at the start of a word or of a hump in camel case. A name such as `old-api` or `2.4.0` counts whole too. */
export function wordsOf(request: string): Word[] {
  const start = request.slice(0, 1000);
  // "500s" and "404ing" are about the number.
  const telling = start
    .replace(/(?<=\b\d{3})(?:s|ing|'?e?d)\b/g, "")
    .replace(/\b\d+(?:\.\d+){2,}\b/g, " ")
    .replace(COMMON, " ");
  const stems = terms(telling).filter((term) => term.length > 1 || /[^\0-\x7f]/.test(term));
  const names = start.match(/\w+(?:[._-]\w+)+|[a-z]+[A-Z]\w+/g) ?? [];
  const ofStem = (stem: string): Word => {
    const text = stem.length > 3 ? stem.replace(/i$/, "") : stem;
    const [first = "", ...rest] = [...text];
    const tail = rest.map((letter) => `[${letter}${letter.toUpperCase()}]`).join("");
    const end = /^\d+$/.test(text)
      ? "(?!\\d)"
      : text.length <= 3 && /^[a-z]+$/.test(text)
        ? `${text === stem ? "(?:e?s|e?d|e|ing|(?<=[A-Z]{2})(?:ING|E?[SD]?))?" : "(?:y|i|ie[sd])s?"}(?![a-z])(?!(?<=[A-Z]{2})[A-Z])`
        : "";
    const head = /[a-z\d]/.test(first)
      ? `(?:(?<![A-Za-z\\d]|\\d\\.(?=\\d))${first}|(?<![A-Z\\d]|\\d\\.(?=\\d))${first.toUpperCase()})`
      : `[${first}${first.toUpperCase()}]`;
    return { text, pattern: new RegExp(head + tail + end), weight: 1 };
  };
  return [
    ...[...new Set(stems)].map(ofStem),
    ...[...new Set(names)].map((text) => ({ text, pattern: new RegExp(escapeRegExp(text), "i"), weight: 2 })),
  ].slice(0, 24);
}

/** The request, with each word that is nowhere in a text respelt as the one there that is a slip away. */
export function respelt(request: string, text: string): string {
  let known: string[] | undefined;
  // "Week 6" is week6 in a file's name.
  const joined = request.replace(
    /(?<=^| )([a-z]{3,}) (\d{1,2})(?=[ ,?]|\.?$)/gi,
    (typed, name: string, number: string) =>
      asWord(typed, "i").test(text)
        ? typed
        : (new RegExp(`(?<![a-z])${name}0?${number}(?!\\d)`, "i").exec(text)?.[0] ?? typed),
  );
  return joined.replace(/(?<=^| )[a-z]{6,}(?=[ ,?]|\.?$)/g, (typed) => {
    const words = wordsOf(typed);
    if (words.length === 0 || hasWord(text, words)) return typed;
    // "Timezone" is TIME_ZONE in a file of settings.
    const [parted] = new RegExp(`\\b${[...typed].join("[_-]?")}\\b`, "i").exec(text) ?? [];
    if (parted) return parted;
    known ??= [...new Set(text.toLowerCase().match(/[a-z]{5,}/g))];
    // A letter is mostly dropped, doubled or swapped. With another in its place, it is often another word.
    const hasItsLetters = (one: string): boolean => [...typed].every((letter) => one.includes(letter));
    return (
      nearest(
        typed,
        known.filter((one) => one[0] === typed[0] && hasItsLetters(one)),
      )[0] ?? typed
    );
  });
}

/** One may be the other with a letter doubled or two swapped. */
export function hasSameLetters(one: string, other: string): boolean {
  return String([...new Set(one)].sort()) === String([...new Set(other)].sort());
}

/** Finds the text where it is no part of a longer word. */
export function asWord(text: string, flags = ""): RegExp {
  return new RegExp(`(?<!\\w)${escapeRegExp(text)}(?!\\w)`, flags);
}

/** Those of the words that the text has. */
export function wordsIn(text: string, words: readonly Word[]): Word[] {
  return words.filter(({ pattern }) => pattern.test(text));
}

export function hasWord(text: string, words: readonly Word[]): boolean {
  return words.some(({ pattern }) => pattern.test(text));
}

export function linesWith(words: readonly Word[], lines: readonly string[]): string[] {
  return lines.filter((line) => hasWord(line, words));
}

/** What some words are worth, by how few of the things have them. `found` has the words of each thing. */
export function worthAmong(found: readonly (readonly Word[])[]): (words: readonly Word[]) => number {
  const holders = new Map<Word, number>();
  for (const one of found.flat()) holders.set(one, (holders.get(one) ?? 0) + 1);
  return (words) =>
    words.reduce((sum, one) => sum + one.weight * Math.log(1 + found.length / (holders.get(one) ?? 1)), 0);
}

/** The items that score highest, in their order. */
export function highest<T>(items: readonly T[], scoreOf: (item: T) => number): T[] {
  const scores = items.map(scoreOf);
  const most = scores.reduce((one, other) => Math.max(one, other), Number.NEGATIVE_INFINITY);
  return items.filter((_, at) => scores[at] === most);
}
