// Another way to a goal, for when the model has no good command. Asked again, it would write much the same, so it is
// either sent to the files or shown how such a thing is done.
import type { Example } from "../../../core/skill.ts";
import type { Kind } from "./choice.ts";
import type { Dialogue } from "./dialogue.ts";
import { hasWord, wordsIn, wordsOf } from "./look/words.ts";
import { aggregates, asksForSum, handlesFiles, isAboutFileFacts, isAboutGit, picksOne } from "./meaning.ts";

export type Detour = { to: "files" } | { to: "examples"; examples: Example[] };

/** A setting states how long, where other things must be counted. */
const SPAN = /^how many (?:seconds|minutes|hours|days|weeks|months)\b/i;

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
      ? handlesFiles(goal) ||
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

/** Where to look when a command for a question was only a guess: a text that has most of its words. */
export function otherSource(command: string, { survey, seen, goal }: Dialogue): string | undefined {
  const words = wordsOf(goal);
  const isReckoned = aggregates(goal.replace(SPAN, "")) || asksForSum(goal);
  if (command.startsWith("git") || isAboutFileFacts(goal) || isReckoned || words.length === 0) return undefined;
  return [...survey.texts].find(
    ([path, { text }]) => !seen.has(path) && wordsIn(`${path}\n${text}`, words).length * 2 >= words.length,
  )?.[0];
}
