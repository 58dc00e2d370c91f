// Which files a goal is about. The model chooses one by its name. Code has read them, and knows which others bear on
// the goal as much, and which of a pattern's files do not.
import { basename, dirname, extname, join } from "node:path";
import { escapeRegExp } from "../../../../base/text.ts";
import { glob, word } from "../actions/commands.ts";
import type { Kind } from "../choice.ts";
import type { Dialogue } from "../dialogue.ts";
import { aggregates, endPicked, isForAll, picksOne } from "../meaning.ts";
import { countIn, ENV_TEMPLATE, isSpareCopy, LOG } from "./bearing.ts";
import { insteadOf } from "./mistaken.ts";
import { groupOf, type Survey, TABLE } from "./survey.ts";
import { hasWord, highest, wordsIn } from "./words.ts";

const MOST_NAMED = 3;
/** Of the best score. Above this, the model's choice is as often right as the best file. */
const FAR_LESS = 0.7;
/** So many lines of one shape are records, which are for a command to go through. */
const MANY_LINES = 15;
/** It cannot count by eye, so for a count fewer lines that start with a figure or a date are records too. */
const SOME_LINES = 5;

/** For the model, the files that bear most on the request. Shown only one of several, it thinks of no other. */
export function likelyFiles({ likely, scores }: Survey, request: string): string {
  // A request that gives an ending is exact, and a list would only distract from it.
  if (/[ *]\.\w+ (?:and|files?)\b/.test(request)) return "";
  const best = likely.filter((path) => (scores.get(path) ?? 0) >= (scores.get(likely[0] ?? "") ?? 0) * 0.9);
  const groups = [...new Set(best.map(groupOf))];
  if (best.length > MOST_NAMED && groups.length < MOST_NAMED)
    return groups.map((group) => patternOf(best.filter((path) => groupOf(path) === group))).join(" ");
  const unnamed = best.filter((path) => !request.includes(path));
  return unnamed.slice(0, MOST_NAMED).map(word).join(" ");
}

/** For files of one folder and one ending. */
function patternOf([first = "", ...others]: readonly string[]): string {
  if (others.length === 0) return word(first);
  const starts = [...basename(first).matchAll(/[-_ ]/g)].map(({ index }) => basename(first).slice(0, index + 1));
  const start = starts.findLast((text) => others.every((path) => basename(path).startsWith(text))) ?? "";
  return glob(join(dirname(first), `${start}*${extname(first)}`));
}

/** The file that a step goes on with: it says "its" or "in it", or no other file has more of its words. */
export function subjectOf({ before: { it }, survey, goal, words }: Dialogue): string | undefined {
  const isNamed = (path: string): boolean =>
    goal.includes(basename(path)) ||
    new RegExp(`\\b(?:of|in|to|from) the ${escapeRegExp(basename(path, extname(path)))}(?![\\w ])`, "i").test(goal);
  if (!it || survey.paths.some((path) => path !== it && isNamed(path))) return undefined;
  const countOf = (path: string): number => countIn(path, words, survey);
  const isBest =
    survey.texts.has(it) &&
    countOf(it) > 0 &&
    highest([...survey.texts.keys()], countOf).includes(it) &&
    !isForAll(goal);
  return isBest || /\b(?:its|(?:in|from) (?:it|there|the (?:copy|new \w+)))\b/i.test(goal) ? it : undefined;
}

/** `chosen` is a file or a pattern. */
export function scopeOf(chosen: string, kind: Kind | undefined, dialogue: Dialogue): string[] {
  const { survey, words, goal, brief, seen } = dialogue;
  const { texts, groups, scores } = survey;
  const scoreOf = (path: string): number => scores.get(path) ?? 0;
  const best = survey.likely.find((path) => texts.has(path));
  const isGroup = groups.has(chosen);
  const subject = kind === "Change" && subjectOf(dialogue);
  if (subject) return [subject];
  const other = insteadOf(chosen, kind, dialogue);
  if (other) return [other];
  if (!isGroup && (!texts.has(chosen) || dialogue.request.includes(basename(chosen)))) return [chosen];
  if (best && !seen.has(best) && isOutdone(chosen, best, kind, dialogue)) return scopeOf(best, kind, dialogue);
  if (
    !isGroup &&
    (TABLE.test(chosen) || (kind === "Change" && !isForAll(`${brief} ${goal}`) && !/^(?:bump|upgrade)\b/i.test(goal)))
  )
    return [chosen];

  const group = groups.get(isGroup ? chosen : groupOf(chosen)) ?? [chosen];
  const members = highest(group, (path) => Number(!isSpareCopy(path, survey.paths, brief)));
  const named = members.filter((path) => brief.includes(basename(path)));
  if (named.length > 0) return named;
  const nameOf = (path: string): string => String(wordsIn(path, words).map(({ text }) => text));
  const countOf = (path: string): number => wordsIn(path, words).length;
  const [leader = chosen] = isGroup ? highest(members, countOf) : [chosen];
  // A word in one file's name does not single it out for a count, if the others have it in their text.
  const isCounted = (path: string): boolean =>
    kind === "Count" &&
    (!dialogue.isShort ||
      wordsIn(leader, words).every(({ pattern }) => pattern.test(`${path}\n${texts.get(path)?.text}`)));
  const alike = members.filter((path) =>
    isGroup ? countOf(path) === countOf(leader) || isCounted(path) : nameOf(path) === nameOf(chosen),
  );
  const end = kind === "Question" && alike.every((path) => /\d/.test(basename(path))) && endPicked(goal);
  // To pick one of them, the model must see them all.
  const bearing =
    kind === "Question" && (end || !picksOne(goal)) ? bearingMost(isGroup ? members : alike, chosen, dialogue) : alike;
  if (end) {
    const row = bearing.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }));
    return end === "last" ? row.slice(-1) : row.slice(0, 1);
  }
  if (kind !== "Question" || isForAll(`${brief} ${goal}`)) return bearing;
  // Records of different shapes cannot go through one pipeline.
  const [lead = chosen] = isGroup ? highest(bearing, scoreOf) : [chosen];
  const shapeOf = (path: string): string =>
    path.endsWith(".log") || isRecords(path, dialogue) ? startOf(texts.get(path)?.text ?? "") : "";
  return bearing.filter((path) => !shapeOf(path) || !shapeOf(lead) || shapeOf(path) === shapeOf(lead));
}

/** The model goes by names. Where the chosen one has no word of the goal, a text that bears far more on it is likelier. */
function isOutdone(
  chosen: string,
  best: string,
  kind: Kind | undefined,
  { survey, goal, brief, words, isShort }: Dialogue,
): boolean {
  const { groups, scores, paths } = survey;
  const own = Math.max(...(groups.get(chosen) ?? [chosen]).map((path) => scores.get(path) ?? 0));
  if (own === 0 && isSpareCopy(chosen, paths, brief)) return true;
  // What is to be counted or picked may be called anything in its file.
  if (kind === "Count" || picksOne(goal) || (TABLE.test(chosen) && !TABLE.test(best))) return false;
  if (own === 0 && !TABLE.test(chosen)) return true;
  const isNamed =
    hasWord(chosen, words) || brief.toLowerCase().includes(basename(chosen, extname(chosen)).toLowerCase());
  const countOf = (path: string): number => countIn(path, words, survey);
  // The same words score higher in a name, which the model has seen for itself.
  if (hasWord(best, words) && countOf(best) <= countOf(chosen)) return false;
  return isShort && !isNamed && !groups.has(chosen) && !LOG.test(best) && own <= (scores.get(best) ?? 0) * FAR_LESS;
}

/** The file of secrets for which a template stands, as the model can see only the template. */
export function envFileFor(path: string, { survey, brief, goal }: Dialogue): string | undefined {
  const isMeant =
    !ENV_TEMPLATE.test(path) || /example|sample|template|\.dist\b/i.test(`${brief} ${goal.replace(path, "")}`);
  return isMeant ? undefined : survey.envFiles.find((one) => one === join(dirname(path), ".env"));
}

/** Of the files that could answer a question, those that have most of its words. */
function bearingMost(paths: readonly string[], chosen: string, { survey, words }: Dialogue): string[] {
  const countOf = (path: string): number => countIn(path, words, survey);
  const best = highest(paths, countOf);
  if (!paths.includes(chosen)) return best;
  return countOf(best[0] ?? chosen) === 0 ? [chosen] : paths.filter((path) => path === chosen || best.includes(path));
}

/** The pattern that stands for just these files, if there is one. */
export function patternFor(paths: readonly string[], { groups }: Survey): string | undefined {
  const [first = ""] = paths;
  return [groupOf(first), join(dirname(first), "*")].find((group) => groups.get(group)?.length === paths.length);
}

export function isRecords(path: string, { survey: { texts }, goal }: Dialogue): boolean {
  const lines = (texts.get(path)?.text ?? "").trimEnd().split("\n");
  const shapes = new Set(lines.map((line) => line.slice(0, 6).replace(/\d.*/, "0")));
  return (
    lines.length >= (aggregates(goal) && /^\W?\d|^[A-Z][a-z]{2} +\d/.test(lines[0] ?? "") ? SOME_LINES : MANY_LINES) &&
    (shapes.size === 1 || path.endsWith(".log"))
  );
}

/** How a text starts, with its digits and letters evened out. */
function startOf(text: string): string {
  return text
    .replace(/\d+/g, "0")
    .replace(/\p{L}+/gu, "a")
    .slice(0, 4);
}
