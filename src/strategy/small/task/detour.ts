import type { Example } from "../../../core/skill.ts";
import type { Kind } from "./choice.ts";
import type { Dialogue } from "./dialogue.ts";
import { hasWord, wordsOf } from "./look/words.ts";
import { handlesFiles, isAboutFileFacts, isAboutGit, picksOne } from "./meaning.ts";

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
