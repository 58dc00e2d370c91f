// The largest, newest or longest of some files. The model can say which files are meant, but it seldom gets the sorting
// right, and often prints a size with no name.
import type { Dialogue } from "../dialogue.ts";
import { hasWord, wordsOf } from "../look/words.ts";
import { ranking } from "../recipes/picks.ts";

const OF_OTHER_THINGS =
  /\b(?:folders?|director(?:y|ies)|lines? (?:in|of)|words?|names?|commits?|process\w*|size of|how)\b/i;
/** The part of a command that says which files. */
const FINDS = /^find .*?(?= -exec| -print| -ls| \||$)/;
const LISTS = /^(?:ls|du|wc)(?: -\w+)* ?([^|;&]*?)(?: \||$)/;

export function ranked(command: string, { goal, coaching, isShort }: Dialogue): string | undefined {
  const pick = ranking(goal, coaching.tools);
  const [, places] = LISTS.exec(command) ?? [];
  const search =
    FINDS.exec(command)?.[0] ?? (places === undefined ? undefined : `find ${places.replace(/^\*$/, "") || "."}`);
  if (
    !pick ||
    !search ||
    !isShort ||
    OF_OTHER_THINGS.test(goal.replace(/\b(?:in|under) (?:this|the)( \S+)? (?:folder|directory)/i, ""))
  )
    return undefined;
  // In "the newest signed form", a word picks among the files by what they say.
  const [, qualifier = ""] = /\w{3,}est (\w+ed) \w/i.exec(goal) ?? [];
  if (!hasWord(search, wordsOf(qualifier)) && !/^(?:|modified|changed|edited|downloaded|saved)$/i.test(qualifier))
    return undefined;
  return pick.shown(/ -type /.test(search) ? search : `${search} -type f`);
}
