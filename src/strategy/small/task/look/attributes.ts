// What a phrase says of files beside the words of their names, as tests of `find`: their age, size and mode, and how their names start or end.
import { quoted } from "../../../../shell/quoting.ts";
import { minutesIn } from "../../conditions.ts";

const TOUCHED = "(?:(?:last )?(?:modif|chang|edit|touch|updat|download|creat|add)\\w* )?";
const AGE = new RegExp(
  `${TOUCHED}(older than|more than|over|newer than|less than|(?:in|within|from) the (?:last|past)|within) ` +
    `(?:(\\d+|an?|one) )?(minute|hour|day|week|month|year)s?(?: old| ago)?`,
  "i",
);
const SIZE =
  /(?:(smaller than|less than|under|below)|bigger than|larger than|more than|over|above) (\d+) ?([kmg])i?b?\b/i;

/** It must come before the other tests. */
export const FLAT = "-maxdepth 1";

const ATTRIBUTES: readonly [RegExp, (found: RegExpExecArray) => string][] = [
  [AGE, ([, how = "", amount, unit]) => age(/older|more|over/i.test(how), minutesIn(amount, unit))],
  [
    new RegExp(`${TOUCHED}(?:today|this (week|month|year))`, "i"),
    ([, unit]) => `-mmin -${minutesSince(startOf(unit))}`,
  ],
  [/\b(?:loose|directly|top[- ]level|(?:just|only) here|(?<=folder )only|only(?= in this folder))\b/i, () => FLAT],
  [SIZE, ([, smaller, amount, unit = ""]) => size(Boolean(smaller), Number(amount), unit)],
  [/\b(?:empty|(?:zero|0)[- ]bytes?)\b/i, () => "-empty"],
  [/\b(?:not|non|isn'?t|aren'?t)[- ]executable\b/i, () => "! -perm -u+x"],
  [/\bexecutable\b/i, () => "-perm -u+x"],
  [
    /\b(?:(?:that|which|whose names?) )?(start|begin|end(?=\w* \w+ ["']?[^\w"' ]))(?:s|n?ing)? (?:with|in) ["']?([^\s"'\\*?[]+)["']?$/i,
    ([, where = "", text = ""]) => `-name ${quoted(/end/i.test(where) ? `*${text}` : `${text}*`)}`,
  ],
  [/\bhidden\b/i, () => "-name '.*'"],
];

/** The tests, and the phrase without the words for them. */
export function conditionsIn(phrase: string): { tests: string[]; rest: string } {
  const tests: string[] = [];
  let rest = phrase;
  for (const [pattern, testOf] of ATTRIBUTES) {
    const found = pattern.exec(rest);
    if (!found) continue;
    tests.push(testOf(found));
    rest = rest.replace(pattern, " ");
  }
  return { tests, rest };
}

/** Of today, or of this week, month or year. */
export function startOf(unit = "day"): Date {
  const now = new Date();
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  const first = { day, week: day - ((now.getDay() + 6) % 7) }[unit.toLowerCase()] ?? 1;
  return new Date(year, /year/i.test(unit) ? 0 : month, first);
}

function minutesSince(time: Date): number {
  return Math.ceil((Date.now() - time.getTime()) / 60_000) + 1;
}

function age(isOlder: boolean, minutes: number): string {
  const sign = isOlder ? "+" : "-";
  return minutes >= 2 * 1440 && minutes % 1440 === 0 ? `-mtime ${sign}${minutes / 1440}` : `-mmin ${sign}${minutes}`;
}

/** `find` rounds a size up to its unit, so that nothing but an empty file is smaller than 1M. */
function size(isSmaller: boolean, amount: number, unit: string): string {
  const kilobytes = amount * 1024 ** "kmg".indexOf(unit.toLowerCase());
  return isSmaller ? `-size -${kilobytes * 1024}c` : `-size +${kilobytes}k`;
}
