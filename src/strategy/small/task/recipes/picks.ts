// Files that are picked by holding them against others: the largest or newest, those with the same content, and those
// that nothing mentions or goes with. A small model gets the sorting wrong, and cannot compare one set with another at all.
import { basename, dirname, extname } from "node:path";
import { findSkips, grepSkips, type Tools } from "../actions/commands.ts";
import type { Dialogue } from "../dialogue.ts";

export interface Picked {
  /** The phrase without the words for the pick. */
  rest: string;
  /** From a search for the files, the command that shows those picked, and one that prints only their paths. */
  shown(search: string): string;
  names(search: string): string;
}

const SUPERLATIVE =
  /\b(?:(?:top )?(\d+) )?(largest|biggest|heaviest|smallest|longest|wordiest|shortest|newest|latest|oldest|most recent(?:ly)?|(?:most|least) (?:space|room|lines|words))\b(?: (\d+)\b)?/i;
const MEASURE =
  /\b(?:by (?:size|date|lines|words|(?:word|line) count)|(?:tak|us|eat|hogg?)(?:e?s|e|ing)?(?: up)?|modified|changed|edited)\b/gi;
const ASCENDING = /small|short|old|least/i;
const SEVERAL = 5;
export const SAME =
  /\b(?:exact(?:ly the)? |byte[- ]identical )?(?:duplicates?d?|dupes|identical|(?:exact|identical) cop(?:y|ies)|same (?:content|file))(?: (?:by|in) content)?\b/i;
const UNUSED =
  /\b(?:unused|unreferenced|orphaned|(?:i|we)(?:'?re|'?m| are| am)? (?:do ?n.?t|never|not) (?:\w+ )?us(?:e|ing)(?: anywhere| in (?:the |my )?\w+)?|(?:no \w+|nothing) (?:uses|references|mentions|links to)|(?:not|never|aren'?t|isn'?t) (?:being |gets? )?(?:used|referenced|mentioned|linked|imported)(?: (?:anywhere|(?:in|by|from) (?:the |any |my )?\w+))?)\b/i;

const UNPAIRED =
  /\b(?:no|without|lacks?|missing)(?: (?:an?|any|matching|corresponding|own))* (?:\S+ files?|tests?|specs?|subtitles?)(?: of (?:their|its) own)?\b/i;

export function pickIn(phrase: string, dialogue: Dialogue): Picked | undefined {
  if (SAME.test(phrase)) return duplicates(phrase.replace(SAME, "files"));
  if (UNUSED.test(phrase)) return unused(phrase.replace(UNUSED, " "), dialogue);
  if (UNPAIRED.test(phrase)) return unpaired(phrase.replace(UNPAIRED, " ").replace(/\bwith\b/i, " "), dialogue);
  return ranking(phrase, dialogue.coaching.tools);
}

export function ranking(phrase: string, tools: Tools): Picked | undefined {
  const [found, before, pick = "", after] = SUPERLATIVE.exec(phrase) ?? [];
  if (!found) return undefined;
  const isByDate = /new|old|recent|late/i.test(pick);
  const unit = /\bword(?:s|iest)?\b/i.test(phrase) ? "w" : /long|short|lines/i.test(pick) ? "l" : "c";
  const dates = tools === "BSD" ? "stat -f '%Sm %N' -t '%F %T' {} +" : "stat -c '%.19y %n' {} +";
  const measured = isByDate ? dates : `wc -${unit} {} + | grep -v '^ *[0-9]* total$'`;
  const order = `${ASCENDING.test(pick) ? "" : "r"}${isByDate ? "" : "n"}`;
  const [, next = ""] = /^ (\w+)/.exec(phrase.slice(phrase.indexOf(found) + found.length)) ?? [];
  const isPlural = /^\w{2,}[^s]s$/.test(next) && !/^(?:was|has)$/.test(next) && !/ file\b/.test(phrase);
  const count = before ?? after ?? (isPlural ? SEVERAL : 1);
  const shown = (search: string): string =>
    `${search} -exec ${measured} | sort${order && ` -${order}`} | head -n ${count}`;
  return {
    rest: phrase.replace(found, " ").replace(MEASURE, " "),
    shown,
    // How many "the oldest backups" are is anyone's guess, so none is changed.
    names: (search) =>
      isPlural && !(before ?? after) ? "false" : `${shown(search)} | sed -E 's/^ *[0-9-]+ ([0-9:]{8} )?//'`,
  };
}

function duplicates(rest: string): Picked {
  const sums = (search: string): string => `${search} ! -empty -exec cksum {} +`;
  const sets = `awk '{ key = $1 " " $2; sub(/^[0-9]+ [0-9]+ /, ""); all[key] = all[key] (n[key]++ ? " = " : "") $0 } END { for (key in n) if (n[key] > 1) print all[key] }'`;
  // Which copy is to stay is for the user to say, so none is changed.
  return { rest, shown: (search) => `${sums(search)} | ${sets}`, names: () => "false" };
}

/** A test, a raw picture or a file of subtitles has the name of the file that it goes with. */
function unpaired(rest: string, { survey }: Dialogue): Picked {
  const test = `name=\${file##*/}; find . -type f${findSkips(survey.notOwn)} -name "*\${name%.*}[._-]*" ! -name "$name" | grep -q .`;
  const shown = (search: string): string =>
    `${search} ! -iname '*test*' ! -iname '*[._]spec.*' ! -name '__*' | while IFS= read -r file; do ${test} || echo "$file"; done`;
  return { rest, shown, names: () => "false" };
}

/** A page may name a picture with or without its ending. */
function unused(rest: string, { survey, coaching }: Dialogue): Picked | undefined {
  // With BusyBox's grep, which can exclude nothing, every name would seem unused.
  if (!survey.complete || coaching.tools === "BusyBox") return undefined;
  const texts = [...survey.texts].filter(([path]) => !path.endsWith(".log")).map(([, { text }]) => text);
  const others = survey.paths.filter((path) => !survey.texts.has(path) && extname(path));
  const hasEndings = others.some((path) => texts.some((text) => text.includes(basename(path))));
  const skips = grepSkips(survey.notOwn, coaching.tools);
  // Code is imported without it.
  const isOfCode = (search: string): boolean =>
    survey.paths.some((path) => /\.(?:[jt]sx?|py|vue)$/.test(path) && search.startsWith(`find ${dirname(path)} `));
  const test = (search: string): string =>
    `name=\${file##*/}; grep -rqIF${skips} --exclude='*.log' --exclude="$name" -e "${hasEndings && !isOfCode(search) ? "$name" : `\${name%.*}`}" .`;
  const shown = (search: string): string =>
    `${search} | while IFS= read -r file; do ${test(search)} || echo "$file"; done`;
  // Nothing mentions a program's entry point or a README either, so only pictures and the like are changed.
  const names = (search: string): string => `${shown(search)} | grep -iE '[.](png|jpe?g|gif|svg|webp)$'`;
  return { rest, shown, names };
}
