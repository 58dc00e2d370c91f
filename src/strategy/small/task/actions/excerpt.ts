// The few lines that the model is given to write anew. It needs a second for each, so they are chosen with care.
import type { Dialogue } from "../dialogue.ts";
import { TABLE } from "../look/survey.ts";
import { hasWord, type Word, wordsIn, wordsOf, worthAmong } from "../look/words.ts";
import { FENCE } from "../prompt.ts";

export interface Line {
  /** Without its end. */
  text: string;
  /** It has a word of the request. */
  isAskedFor: boolean;
  /** No line has rarer ones. */
  isBest?: boolean;
  /** The line that opens its section or its block. */
  heading?: string;
  /** Of several files, a line that is in more than one is shown once. Numbers start at 1. */
  places: { path: string; number: number }[];
}

const [FEW_MATCHES, MOST_LINES] = [4, 12];
/** A file of no more lines and characters than these is shown whole. */
const [FEW_LINES, FEW_CHARACTERS] = [7, 300];
const LONGEST_LINE = 300;
const TIME = /time|interval|expir|ttl|delay|valid|wait|minute/i;
const HEADING = /^(?:\[[^\]]+\]$|#+ )/;

/** Undefined where the change is too large for that. */
export function excerptOf(paths: readonly string[], dialogue: Dialogue): Line[] | undefined {
  const { survey, request, words: own } = dialogue;
  const isCut = (path: string): boolean => !survey.texts.get(path)?.whole;
  const found = paths.filter((path) => hasWord(survey.texts.get(path)?.text ?? "", own));
  if ((paths.length === 1 ? paths : found).some(isCut)) return undefined;
  // A step such as "make the page match" has its words in the steps before.
  const beyondName = (some: readonly Word[]): Word[] =>
    some.filter(({ pattern }) => !paths.every((path) => pattern.test(path)));
  const hasOwn = found.some((path) => hasWord(survey.texts.get(path)?.text ?? "", beyondName(own)));
  const words = hasOwn || (found.length > 0 && !/\b(?:it|them)\b/.test(dialogue.goal)) ? own : wordsOf(request);
  const every = paths.flatMap((path) => linesOf(path, words, dialogue));
  const all = every.filter(({ text }) => isShown(text, dialogue));
  const telling = beyondName(words);
  const byWords = bestMatches(all, telling.length > 0 ? telling : words);
  const matches = byWords.length > 0 ? withJoined(byWords, all, dialogue) : withSameUnit(all, dialogue.brief);
  const best = matches.find(({ isBest }) => isBest)?.text ?? "";
  const shown = new Set(all);
  const unseen = every.filter((line) => !shown.has(line)).map(({ text }) => text);
  // An edit that passed over the very line that is meant would change another, or only some.
  if (unseen.some((text) => hasWord(text, telling) && wordsIn(text, words).length >= wordsIn(best, words).length))
    return undefined;
  const holders = [...new Set(matches.flatMap(({ places }) => places.map(({ path }) => path)))];
  if (holders.length <= 1 && (paths.length === 1 || holders.length === 1)) {
    const [path = ""] = holders.length > 0 ? holders : paths;
    const own = all.filter(({ places }) => places[0]?.path === path);
    if (matches.length > MOST_LINES) return undefined;
    const lines = around(matches, own, TABLE.test(path));
    return lines.map((line) => ({ ...line, heading: own[headingOf(own.indexOf(line), own)]?.text }));
  }
  const distinct = new Map<string, Line>();
  for (const line of matches)
    distinct.set(line.text, { ...line, places: [...(distinct.get(line.text)?.places ?? []), ...line.places] });
  return distinct.size > 0 && distinct.size <= MOST_LINES ? [...distinct.values()] : undefined;
}

/** All lines of a short file, any of which may change. */
export function wholeOf(path: string, dialogue: Dialogue): Line[] | undefined {
  const lines = linesOf(path, dialogue.words, dialogue).filter(({ text }) => isShown(text, dialogue));
  return lines.length <= MOST_LINES * 2 ? lines.map((line) => ({ ...line, isAskedFor: true })) : undefined;
}

function linesOf(path: string, words: readonly Word[], dialogue: Dialogue): Line[] {
  return (dialogue.survey.texts.get(path)?.text ?? "")
    .split("\n")
    .map((whole, at) => ({ text: whole.trimEnd(), places: [{ path, number: at + 1 }] }))
    .map((line) => ({ ...line, isAskedFor: hasWord(line.text, words) }));
}

/** Blank lines and secrets are left out, so the model can neither lose nor see them. */
function isShown(line: string, { coaching }: Dialogue): boolean {
  const isPlain =
    line.length <= LONGEST_LINE && !line.startsWith(FENCE[0] ?? "") && !/[\0-\x08\x0b\x0c\x0e-\x1f]|\r./.test(line);
  return line.trim() !== "" && isPlain && !coaching.place.holdsSecret(line);
}

/** The lines that have the rarest of the words, or nearly as much. */
function bestMatches(lines: readonly Line[], words: readonly Word[]): Line[] {
  const found = lines.map(({ text }) => wordsIn(text, words));
  const scores = found.map(worthAmong(found));
  const best = scores.reduce((one, other) => Math.max(one, other), 0);
  const within = (share: number): Line[] => lines.filter((_, at) => best > 0 && (scores[at] ?? 0) >= best * share);
  for (const line of within(1)) line.isBest = true;
  return within(0.3).length <= FEW_MATCHES ? within(0.3) : within(0.6);
}

/** Of two things that the request joins, one may have fewer words than the other, and is wanted as much. */
function withJoined(matches: readonly Line[], lines: readonly Line[], { brief }: Dialogue): Line[] {
  const [, first = "", second = ""] = /([\w.-]+) and (?:the )?([\w.-]+)/i.exec(brief) ?? [];
  const joined = [first, second].flatMap((name) => {
    const words = wordsOf(name).filter(({ text }) => /\p{L}/u.test(text));
    const found = words.length > 0 ? lines.filter(({ text }) => wordsIn(text, words).length === words.length) : [];
    return new Set(found.map(({ text }) => text)).size === 1 ? found : [];
  });
  return lines.filter((line) => matches.includes(line) || joined.includes(line));
}

/** A setting may have none of the user's words for it, but its value has the unit of the new one. */
function withSameUnit(lines: readonly Line[], request: string): Line[] {
  const [, unit] = /\bto \d+([a-z]{1,3})\b/i.exec(request) ?? [];
  const alike = unit ? lines.filter(({ text }) => new RegExp(`\\b\\d+${unit}\\b`, "i").test(text)) : [];
  // An "m" is for minutes or megabytes.
  const fitting = alike.filter(({ text }) => unit !== "m" || TIME.test(text) === TIME.test(request));
  for (const line of fitting) line.isAskedFor = true;
  return fitting;
}

/** The matches with what gives them their sense, and the end of the file, where a new line would go. */
function around(matches: readonly Line[], lines: readonly Line[], isTable: boolean): Line[] {
  const isShort = lines.length <= FEW_LINES && lines.map(({ text }) => text).join("").length <= FEW_CHARACTERS;
  if (isShort && !isTable) return [...lines];
  const places = matches.map((match) => lines.indexOf(match));
  const last = lines.length - 1;
  const headings = places.map((at) => headingOf(at, lines));
  const near = places.flatMap((at) => (opens(at, lines) ? blockOf(at, lines) : [at + 1]));
  // In a list of records, one line has the name and another the field, which every record has.
  const fields = places.flatMap((at) => siblingsOf(at, lines).filter((other) => lines[other]?.isAskedFor));
  const ends = matches.length > 0 ? [] : [0, 1, last - 2, last - 1, last];
  const wanted = isTable ? [0, last, ...places] : [...places, ...fields, ...headings, ...near, ...ends];
  const kept = new Set([...new Set(wanted)].filter((at) => lines[at]).slice(0, MOST_LINES + 2));
  return lines.filter((_, at) => kept.has(at));
}

/** The line that opens its section or its block. */
function headingOf(at: number, lines: readonly Line[]): number {
  const depth = indentOf(lines[at]);
  return lines
    .slice(0, at)
    .findLastIndex((line) => HEADING.test(line.text) || (indentOf(line) < depth && /\p{L}/u.test(line.text)));
}

/** The few lines that follow it at the same depth, inside a block. */
function siblingsOf(at: number, lines: readonly Line[]): number[] {
  const depth = lines[at]?.text.search(/[^\s-]/) ?? 0;
  const next = [1, 2, 3, 4, 5, 6].map((step) => at + step);
  const end = next.findIndex((other) => indentOf(lines[other]) !== depth);
  return depth > 0 ? next.slice(0, end < 0 ? undefined : end) : [];
}

function opens(at: number, lines: readonly Line[]): boolean {
  return HEADING.test(lines[at]?.text ?? "") || indentOf(lines[at + 1]) > indentOf(lines[at]);
}

/** The lines under a heading, and the bracket that closes them. Of many, the first two and the last. */
function blockOf(at: number, lines: readonly Line[]): number[] {
  const isSection = HEADING.test(lines[at]?.text ?? "");
  const ends = (line: Line): boolean => (isSection ? HEADING.test(line.text) : indentOf(line) <= indentOf(lines[at]));
  const next = lines.findIndex((line, index) => index > at && ends(line));
  const end = next < 0 ? lines.length - 1 : /^\s*[}\])]/.test(lines[next]?.text ?? "") ? next : next - 1;
  return [at + 1, at + 2, at + 3, end - 1, end].filter((index) => index > at && index <= end);
}

function indentOf(line: Line | undefined): number {
  return line?.text.search(/\S/) ?? 0;
}
