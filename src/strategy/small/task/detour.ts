// Another way to a goal, for when the model has no good command. Asked again, it would write much the same, so it is
// either sent to the files or shown how such a thing is done.
import { basename } from "node:path";
import type { Example } from "../../../core/skill.ts";
import type { Kind } from "./choice.ts";
import type { Dialogue } from "./dialogue.ts";
import { LOG } from "./look/bearing.ts";
import { TABLE } from "./look/survey.ts";
import { hasWord, wordsIn, wordsOf } from "./look/words.ts";
import { aggregates, asksForSum, handlesFiles, isAboutFileFacts, isAboutGit, picksOne, SPAN } from "./meaning.ts";

export type Detour = { to: "files" } | { to: "examples"; examples: Example[] };

/** There is one for each goal. `command` may be unfinished. */
export function detourFrom(command: string, kind: Kind, goal: string, dialogue: Dialogue): Detour | undefined {
  const { survey, coaching, isShort, isDiverted } = dialogue;
  if (isDiverted || !isShort || !coaching.levers.detours) return undefined;
  const words = wordsOf(goal);
  const isInText = survey.likely.some(
    (path) => survey.texts.has(path) && (kind !== "Change" || hasWord(survey.texts.get(path)?.text ?? "", words)),
  );
  const isOfWholes =
    kind === "Change"
      ? (handlesFiles(goal) && !command.startsWith("sed")) ||
        /^(?:mv|cp|rm|mkdir|tar|zip|chmod) /.test(command) ||
        (picksOne(goal) && /^(?:find|ls) /.test(command))
      : isAboutFileFacts(goal);
  const isOfGit = command.startsWith("git") && isAboutGit(goal);
  const isToIgnore = kind === "Change" && /ignor/i.test(goal) && survey.texts.has(".gitignore");
  if ((isInText || isToIgnore) && (!isOfWholes || isToIgnore) && !isOfGit && coaching.levers.actions)
    return { to: "files" };
  const { twin, near } = coaching.examplesFor(goal, []);
  const examples = twin ? [twin] : isOfGit ? coaching.examplesOf("git", goal) : near;
  return examples.length > 0 ? { to: "examples", examples } : undefined;
}

/** A file that may answer a question which a command or another file did not. The model reads better than it greps. */
export function fileToRead(command: string | undefined, { survey, seen }: Dialogue): string | undefined {
  const paths = [...survey.texts.keys()];
  if (command === undefined) return paths.find((path) => !seen.has(path) && (survey.scores.get(path) ?? 0) > 0);
  return command.startsWith("git") ? undefined : paths.find((path) => command.includes(path));
}

/** For an edit that came to nothing, another file that has the goal's words as much, and one of them in its name. */
export function rivalFile({ survey, seen, words, brief }: Dialogue): string | undefined {
  const countOf = (path: string): number => wordsIn(`${path}\n${survey.texts.get(path)?.text}`, words).length;
  const tried = [...seen];
  if (tried.length === 0 || tried.some((path) => hasWord(basename(path), wordsOf(brief)))) return undefined;
  const least = Math.max(1, ...tried.map(countOf));
  return survey.likely.find(
    (path) =>
      survey.texts.has(path) && !seen.has(path) && !LOG.test(path) && hasWord(path, words) && countOf(path) >= least,
  );
}

/** Where to look when a command was only a guess: a text that has most of the question's words. After a query, it must have all. */
export function otherSource(command: string | undefined, { survey, seen, goal }: Dialogue): string | undefined {
  const words = wordsOf(goal);
  const isReckoned = aggregates(goal.replace(SPAN, "")) || asksForSum(goal);
  if (command?.startsWith("git") || isAboutFileFacts(goal) || isReckoned || words.length === 0) return undefined;
  return [...survey.texts].find(
    ([path, { text }]) =>
      !seen.has(path) &&
      (command || !TABLE.test(path)) &&
      wordsIn(`${path}\n${text}`, words).length * (command ? 2 : 1) >= words.length,
  )?.[0];
}
