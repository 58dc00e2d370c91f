// The file to open after an action has failed. Free to choose anew, the model takes the same one again or wanders, and
// it reads better than it writes commands.
import { basename } from "node:path";
import type { Choice } from "./choice.ts";
import type { Dialogue } from "./dialogue.ts";
import { countIn, LOG, topicOf } from "./look/bearing.ts";
import { isRecords } from "./look/scope.ts";
import { groupOf, TABLE } from "./look/survey.ts";
import { hasWord, wordsIn, wordsOf } from "./look/words.ts";
import { aggregates, asksForSum, asksHowMany, isAboutFileFacts, SPAN } from "./meaning.ts";
import { NOT_SAID } from "./trial/answers.ts";

export interface Setback {
  failed: Choice;
  problem: string;
  /** It is the first for this goal. */
  isFirst: boolean;
  /** The model has written a command that it found unlikely, and would mend that into another. */
  isLost: boolean;
}

/** A `guess` is a file that the model did not choose, and which may well lack the answer. */
type Next = { choice: Choice; guess?: true };

type Rule = (setback: Setback, dialogue: Dialogue) => Next | false | undefined;

const RULES: readonly Rule[] = [
  fileOfCommand,
  nextLikely,
  afterGuess,
  afterQuery,
  rivalForEdit,
  countStated,
  countByCommand,
];

export function fileAfter(setback: Setback, dialogue: Dialogue): Choice | undefined {
  const next = dialogue.coaching.levers.actions && RULES.map((rule) => rule(setback, dialogue)).find(Boolean);
  if (!next) return undefined;
  dialogue.isGuessing ||= next.guess === true;
  return next.choice;
}

function reading(path: string): Choice {
  return { kind: "Question", action: "open", path, settled: true };
}

function fileOfCommand({ failed, isFirst }: Setback, { survey, goal }: Dialogue): Next | false {
  if (failed.kind !== "Question" || failed.action !== "command" || !isFirst || asksHowMany(goal)) return false;
  const path =
    !failed.command.startsWith("git") && [...survey.texts.keys()].find((one) => failed.command.includes(one));
  return !!path && { choice: reading(path) };
}

/** The file that it has read does not say. */
function nextLikely({ failed, problem }: Setback, { survey, seen, goal, understood }: Dialogue): Next | false {
  const hasRead = failed.kind === "Question" && failed.action !== "recipe" && problem === NOT_SAID;
  if (!hasRead || !understood || asksHowMany(goal)) return false;
  const path = [...survey.texts.keys()].find((one) => !seen.has(one) && (survey.scores.get(one) ?? 0) > 0);
  return !!path && { choice: { kind: "Question", action: "open", path }, guess: true };
}

function afterGuess({ failed, isLost }: Setback, dialogue: Dialogue): Next | false {
  const isOfGit = failed.action === "command" && failed.command.startsWith("git");
  const [path] = isLost && failed.kind !== "Change" && !isOfGit ? textsWith(0.5, dialogue) : [];
  return !!path && { choice: reading(path), guess: true };
}

/** It has taken a table for a question that a note answers. */
function afterQuery({ failed }: Setback, dialogue: Dialogue): Next | false {
  const isOfTable = failed.action === "open" && failed.kind === "Question" && TABLE.test(failed.path);
  const path = isOfTable && textsWith(1, dialogue).find((one) => !TABLE.test(one));
  return !!path && { choice: reading(path), guess: true };
}

/** Some text may state the answer, which need not be worked out. */
export function isLookedUp(goal: string): boolean {
  return !(aggregates(goal.replace(SPAN, "")) || asksForSum(goal) || isAboutFileFacts(goal));
}

/** The unread texts that have this share of the question's words. */
function textsWith(share: number, { survey, seen, goal, understood }: Dialogue): string[] {
  const words = wordsOf(goal);
  if (!understood || !isLookedUp(goal) || words.length === 0) return [];
  return [...survey.texts]
    .filter(([path, { text }]) => !seen.has(path) && wordsIn(`${path}\n${text}`, words).length >= words.length * share)
    .map(([path]) => path);
}

/** A file of another kind has as many of the goal's words as the one that it could not change, and one of them in its name. */
function rivalForEdit({ failed, isFirst }: Setback, { survey, seen, words, brief }: Dialogue): Next | false {
  const tried = failed.action === "open" && failed.kind === "Change" && isFirst ? [...seen] : [];
  const isNamed = (path: string): boolean => hasWord(`${basename(path)} ${topicOf(path)}`, wordsOf(brief));
  if (tried.length === 0 || tried.some((path) => isNamed(path) || TABLE.test(path))) return false;
  const countOf = (path: string): number => countIn(path, words, survey);
  const least = Math.max(1, ...tried.map(countOf));
  const path = survey.likely.find(
    (one) =>
      survey.texts.has(one) &&
      !tried.map(groupOf).includes(groupOf(one)) &&
      !LOG.test(one) &&
      hasWord(one, words) &&
      countOf(one) >= least,
  );
  return !!path && { choice: { kind: "Change", action: "open", path, settled: true } };
}

/** What it could not count may be a setting, which the file states. */
function countStated({ failed, isFirst, isLost }: Setback, dialogue: Dialogue): Next | false {
  if (failed.action !== "open" || failed.kind !== "Count" || !isFirst || !isLost) return false;
  const isProse =
    dialogue.survey.texts.has(failed.path) && !TABLE.test(failed.path) && !isRecords(failed.path, dialogue);
  return isProse && { choice: reading(failed.path), guess: true };
}

/** It has counted by eye, which it cannot. */
function countByCommand({ failed }: Setback, { goal }: Dialogue): Next | false {
  return (
    failed.action === "open" &&
    failed.kind === "Question" &&
    asksHowMany(goal) && { choice: { ...failed, kind: "Count" } }
  );
}
