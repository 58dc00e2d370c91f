// The file that is meant, where the model has plainly chosen another. It goes by names, and code has read the texts.
import { basename, extname } from "node:path";
import type { Kind } from "../choice.ts";
import type { Dialogue } from "../dialogue.ts";
import { asksHowMany, asksWhyFailed, savesApart, setsValue, ticksOff } from "../meaning.ts";
import { isNamedIn, isSpareCopy, LOG } from "./bearing.ts";
import { datesOf } from "./clues.ts";
import { groupOf, TABLE } from "./survey.ts";
import { hasWord, highest, wordsIn, wordsOf } from "./words.ts";

/** `chosen` is a file or a pattern. */
type Rule = (chosen: string, dialogue: Dialogue) => string | false | undefined;

const FOR_CHANGES: readonly Rule[] = [scriptList, checklist, whereSet, fullerTable];
const FOR_QUESTIONS: readonly Rule[] = [logOfFailure, listOfThings, whereCounted, fullerTable];

export function insteadOf(chosen: string, kind: Kind | undefined, dialogue: Dialogue): string | undefined {
  const rules = kind !== "Change" ? FOR_QUESTIONS : savesApart(dialogue.goal) ? [] : FOR_CHANGES;
  return rules.map((rule) => rule(chosen, dialogue)).find(Boolean) || undefined;
}

/** A script that is added to a Node project is a line of its package.json. */
function scriptList(_chosen: string, { survey, goal }: Dialogue): string | false {
  const isAsked = /^add (?:an? )?(?:new )?(?:\S+ ){0,2}script\b(?! tag)(?!.*\b(?:to|in) (?!package))/i.test(goal);
  return isAsked && survey.texts.has("package.json") && "package.json";
}

function checklist(chosen: string, { survey, goal, words }: Dialogue): string | false | undefined {
  const hasItem = (path: string): boolean =>
    hasWord(String(survey.texts.get(path)?.text.match(/^\s*(?:[-*] )?\[ \].*/gm) ?? ""), words);
  return ticksOff(goal) && !hasItem(chosen) && !hasWord(chosen, words) && [...survey.texts.keys()].find(hasItem);
}

/** Nobody edits a log, or a file that has only a figure of the request where another has its words. */
function whereSet(chosen: string, { survey, words, goal, brief }: Dialogue): string | false | undefined {
  const names = words.filter(({ text }) => /\p{L}/u.test(text));
  const isLog = (path: string): boolean =>
    LOG.test(path) && (setsValue(goal) || !/\blogs?\b|errors?\b/i.test(`${brief} ${goal}`));
  const bears = (path: string): boolean => !isLog(path) && hasWord(`${path}\n${survey.texts.get(path)?.text}`, names);
  const isMistaken = (survey.groups.get(chosen) ?? [chosen]).every(
    (path) => !isNamedIn(brief, path) && (isLog(path) || (setsValue(goal) && !bears(path))),
  );
  return isMistaken && [...survey.texts.keys()].find(bears);
}

/** The goal does not name the chosen table, and one other has all of the goal's words that it has, and more. */
function fullerTable(chosen: string, { survey, words, brief, isShort, seen }: Dialogue): string | false | undefined {
  const saidIn = (path: string): string[] =>
    words
      .filter(
        ({ text, pattern }) =>
          /\p{L}/u.test(text) &&
          (pattern.test(`${path}\n${survey.texts.get(path)?.text}`) ||
            datesOf(text).some((date) => path.replace(".", "-").includes(date))),
      )
      .map(({ text }) => text);
  if (!isShort || !TABLE.test(chosen) || !survey.texts.has(chosen) || hasWord(chosen, wordsOf(brief))) return false;
  const own = saidIn(chosen);
  const others = [...survey.texts.keys()].filter(
    (path) => TABLE.test(path) && !seen.has(path) && !isSpareCopy(path, survey.paths, brief),
  );
  const [best, ...rivals] = highest(others, (path) => saidIn(path).length);
  const its = best && rivals.length === 0 && groupOf(best) !== groupOf(chosen) ? saidIn(best) : [];
  return its.length > own.length && own.every((one) => its.includes(one)) && best;
}

function logOfFailure(chosen: string, { survey, goal, seen }: Dialogue): string | false | undefined {
  return asksWhyFailed(goal) && !LOG.test(chosen) && survey.likely.find((path) => LOG.test(path) && !seen.has(path));
}

/** A table is called as the things that are to be counted, and the chosen text is not. */
function listOfThings(chosen: string, { survey, goal, request, seen }: Dialogue): string | false | undefined {
  const [, things = ""] = /^how many (\w+)/i.exec(goal) ?? [];
  const isCalled = (path: string): boolean => basename(path, extname(path)).toLowerCase() === things.toLowerCase();
  const isOneText = survey.texts.has(chosen) && !TABLE.test(chosen) && !LOG.test(chosen) && !isCalled(chosen);
  const isNamed = hasWord(basename(chosen), wordsOf(`${request} ${goal}`));
  return isOneText && !isNamed && survey.paths.find((path) => TABLE.test(path) && isCalled(path) && !seen.has(path));
}

/** What is counted recurs. Where the chosen file has no such word on two lines, a log or a table that has is meant. */
function whereCounted(chosen: string, { survey, words, request, goal, isShort }: Dialogue): string | undefined {
  const recurringIn = (path: string): number => {
    const lines = survey.texts.get(path)?.text.split("\n") ?? [];
    return words.filter(({ pattern }) => lines.filter((line) => pattern.test(line)).length > 1).length;
  };
  const isNamed = request.includes(basename(chosen)) || wordsIn(chosen, words).length === words.length;
  const isOneText = !survey.groups.has(chosen) && !TABLE.test(chosen);
  if (!asksHowMany(goal) || !isShort || !isOneText || isNamed || recurringIn(chosen) > 0) return undefined;
  const records = [...survey.texts.keys()].filter(
    (path) => (TABLE.test(path) || path.endsWith(".log")) && recurringIn(path) > 0,
  );
  return highest(records, recurringIn)[0];
}
