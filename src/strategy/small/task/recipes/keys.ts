// The keys that one JSON file has and a like one lacks, as with translations. The model cannot compare two sets.
import { basename } from "node:path";
import { isRecord, parseJson } from "../../../../core/schema.ts";
import { quoted } from "../../../../shell/quoting.ts";
import { word } from "../actions/commands.ts";
import { groupOf } from "../look/survey.ts";
import { hasWord, highest, wordsIn, wordsOf } from "../look/words.ts";
import type { Asked, Pending } from "./recipe.ts";

const THINGS = /\b(?:keys?|strings?|(?:un)?translat\w+)\b/gi;
const LACKING = /\b(?:missing|lack\w*|needs? translating|untranslated|not (?:\w+ )?(?:in|translated))\b/gi;
const ASIDES = /\b(?:compare\w*|against|locales?|languages?|json|versions?|whats|yet|but)\b/gi;
/** The program below takes a key from each line. An empty text counts as missing. */
const NOT_BY_LINES = /\{ *"|\[\s*\{|", *"[^"]*" *:/;
const PROGRAM = [
  String.raw`/^[ \t]*".*" *:/ { key = above[depth + 0] $2; all[key]; if ($0 !~ /: *"",?[ \r]*$/) has[FILENAME, key]; if ($0 ~ /[{][ \r]*$/) above[++depth] = key "." }`,
  String.raw`/^[ \t]*[}]/ && depth { depth-- }`,
  '{ files[FILENAME] } END { for (file in files) for (key in all) if (!((file, key) in has)) print file, "lacks", key }',
].join(" ");

export function missingKeys({ said, dialogue }: Asked): Pending | undefined {
  if (said.search(THINGS) < 0 || said.search(LACKING) < 0 || /^how\b/i.test(said)) return undefined;
  const objects = [...dialogue.survey.texts].flatMap(([path, { text }]) => {
    const value = path.endsWith(".json") && !NOT_BY_LINES.test(text) && parseJson(text);
    return isRecord(value) ? { path, keys: Object.keys(value) } : [];
  });
  const words = wordsOf(said.replace(LACKING, " ").replace(THINGS, " ").replace(ASIDES, " "));
  const [first] = highest(objects, ({ path }) => wordsIn(withLanguage(path), words).length);
  const like = dialogue.survey.paths.filter((path) => first && groupOf(path) === groupOf(first.path));
  const isLike = (path: string): boolean => {
    const [own, others] = [objects.find((one) => one.path === path)?.keys, first?.keys ?? []];
    return !!own && own.filter((key) => others.includes(key)).length * 2 >= Math.min(own.length, others.length);
  };
  const isWhole = wordsIn(like.map(withLanguage).join(" "), words).length === words.length;
  if (like.length < 2 || !like.every(isLike) || !isWhole) return undefined;
  const named = like.filter((path) => hasWord(withLanguage(basename(path, ".json")), words));
  const compared = `awk -F '"' ${quoted(PROGRAM)} ${(named.length > 1 ? named : like).sort().map(word).join(" ")}`;
  const only = named.length === 1 ? ` | grep -F -e ${quoted(`${named[0]} lacks`)}` : "";
  return () => ({ show: `${compared}${only} | sort`, none: "None is missing." });
}

/** People say "French" for `fr.json`. */
function withLanguage(path: string): string {
  const [code] = /^[a-z]{2}(?![a-z])/.exec(basename(path)) ?? [];
  return code ? `${path} ${new Intl.DisplayNames("en", { type: "language" }).of(code)}` : path;
}
