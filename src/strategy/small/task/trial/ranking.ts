// The largest, newest or longest of some files. The model can say which files are meant, but it seldom gets the sorting
// right, and often prints a size with no name.
import type { Dialogue } from "../dialogue.ts";

const SUPERLATIVE =
  /\b(?:(?:top )?(\d+) )?(largest|biggest|smallest|longest|shortest|newest|oldest|most recent|(?:most|least) (?:space|room))\b(?: (\d+)\b)?( \w+s\b)?/i;
const OF_OTHER_THINGS =
  /\b(?:folders?|director(?:y|ies)|lines? (?:in|of)|words?|names?|commits?|process\w*|size of|how)\b/i;
/** The part of a command that says which files. */
const FINDS = /^find .*?(?= -exec| -print| -ls| \||$)/;
const LISTS = /^(?:ls|du|wc)(?: -\w+)* ?([^|;&]*?)(?: \||$)/;
const ASCENDING = /small|short|old|least/i;
const SEVERAL = 5;

export function ranking(command: string, { goal, coaching, isShort }: Dialogue): string | undefined {
  const [found, before, pick = "", after, plural] = SUPERLATIVE.exec(goal) ?? [];
  const [, places] = LISTS.exec(command) ?? [];
  const search =
    FINDS.exec(command)?.[0] ?? (places === undefined ? undefined : `find ${places.replace(/^\*$/, "") || "."}`);
  if (
    !found ||
    !search ||
    !isShort ||
    OF_OTHER_THINGS.test(goal.replace(/\b(?:in|under) (?:this|the)( \S+)? (?:folder|directory)/i, ""))
  )
    return undefined;
  const files = / -type /.test(search) ? search : `${search} -type f`;
  const dates = coaching.tools === "BSD" ? "stat -f '%Sm %N' -t '%F %T' {} +" : "stat -c '%.19y %n' {} +";
  const amounts = `wc -${/long|short/i.test(pick) ? "l" : "c"} {} + | grep -v '^ *[0-9]* total$'`;
  const isByDate = /new|old|recent/i.test(pick);
  const order = `${ASCENDING.test(pick) ? "" : "r"}${isByDate ? "" : "n"}`;
  const count =
    before ?? after ?? (plural && !/^ (?:is|was|has|js)$/.test(plural) && !/ file\b/.test(goal) ? SEVERAL : 1);
  return `${files} -exec ${isByDate ? dates : amounts} | sort${order && ` -${order}`} | head -n ${count}`;
}
