// Questions about files as wholes: how many, how large, which are the newest, and which have a word.
import { basename, extname } from "node:path";
import { escapeRegExp } from "../../../../base/text.ts";
import { quoted } from "../../../../shell/quoting.ts";
import { word } from "../actions/commands.ts";
import type { Plan } from "../dialogue.ts";
import { conditionsIn } from "../look/attributes.ts";
import { topicOf } from "../look/bearing.ts";
import { described, folderNamed } from "../look/described.ts";
import { TABLE } from "../look/survey.ts";
import { highest, wordsIn, wordsOf } from "../look/words.ts";
import { asksHowMany, asksToSee } from "../meaning.ts";
import { pickIn, SAME } from "./picks.ts";
import { type Asked, operands, type Pending, pathsFrom, type Recipe } from "./recipe.ts";

/** The words of a question that do not say which files it is about. */
const ASKING =
  /\b(?:how many|how much|(?:the )?(?:total )?number of|count(?! *$)|what'?s?|which|where'?s?|(?:look at|go through|check|compare) (?=.* and tell)|and (?=tell)|find|list|show|tell|give|me|is|are|was|were|there|do|does|did|i|we|have|has|got|exist|in total|altogether|right now|so far|lying around|written|write|make|made|take(?= (?:in|on|at)\b)|saved|located|stored|if so|twice|by content)\b|[?:]/gi;
const SIZE = /\b(?:how (?:big|large)|(?:total )?size|(?:disk )?space|room|tak(?:es?|ing)(?: up)?|us(?:es?|ing))\b/gi;
const LAST_DOWNLOAD =
  /\b(?:just|(?:last|latest|most recent)(?: thing| file)?(?: i)?) download(?:ed)?\b|\bdownload(?:ed)? (?:last|most recently)$/i;
const EDITED = String.raw`(?:edit|modif|chang|touch|sav|updat|work)\w*(?: on)?`;
const LAST_EDIT = new RegExp(`\\b(?:${EDITED} (?:last|most recently)|last ${EDITED})$`, "i");
const INSIDE = /^(?:what(?:'?s| is| files are) (?:in|inside)|(?:list|show)(?: me)? the contents of) (.+)/i;
const HAVING =
  /^(?:which|what|how many|(?:are there )?any|find|list)(?: of)? (.+?) (?:that )?(?:are|is|ha(?:ve|s)|(?:use|mention|contain|need|import|include|lack)s?|do(?:es)?(?: not|n'?t)|(?:are|is)n'?t|with(?:out)?)\b(.+)/i;
const NEGATION = /\b(?:no|not|without|lacks?|missing)\b|n'?t (?=\w)(?<=(?:do|does|are|is)n'?t )/i;
/** Each of these holds several things, so to count the things is not to count the files. */
const HOLDS_MANY = /\.(?:csv|tsv|json|log|xlsx|py|[jt]sx?|go|rs|java|rb|c|php)$/;
const MOST_LISTED = 40;
const NONE = "There are none.";

export const FACTS: readonly Recipe[] = [ofArchive, ofFolders, ofFiles, having, byName, ofFolder];

function ofArchive({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase] = INSIDE.exec(said) ?? [];
  const files = phrase ? described(phrase, dialogue.survey) : undefined;
  if (!files) return undefined;
  return async (): Promise<Plan | undefined> => {
    const [path = "", ...more] = (await pathsFrom(files.search, dialogue)) ?? [];
    const program = path.endsWith(".zip") ? "unzip -Z1" : /\.(?:tar(?:\.\w+)?|tgz)$/.test(path) && "tar -tf";
    return program && more.length === 0 ? { show: `${program} ${word(path)}` } : undefined;
  };
}

function ofFolders({ said, dialogue }: Asked): Pending | undefined {
  const [, what = "", rest = ""] = /^(.*\b(?:sub)?(?:folder|directory))\b(.*)/i.exec(said) ?? [];
  const words = `${what} ${rest}`
    .replace(ASKING, " ")
    .replace(/\b(?:the|here|sub|folder|directory|tak\w+|up|uses?)\b/gi, " ");
  const [found, measure] = /^\s*(?:largest|biggest|most (space|files))\s*$/i.exec(words) ?? [];
  if (!found || /\b(?:in|under)\b/.test(what)) return undefined;
  const counted = `for folder in */; do echo "$(find "$folder" -type f | wc -l) $folder"; done | sort -rn`;
  const show = measure === "files" ? counted : `${du(dialogue.coaching.tools)} -s -- */ | sort -rh`;
  return () => ({ show: `${show} | head -n 1` });
}

function ofFiles({ said, subject, dialogue }: Asked): Pending | undefined {
  const { survey, coaching } = dialogue;
  const pick = pickIn(said.replace(LAST_DOWNLOAD, "newest file").replace(LAST_EDIT, "newest"), dialogue);
  const isOfSize = !pick && /\bhow (?:big|large)\b|\b(?:size|space|room)\b/i.test(said);
  const phrase = (pick?.rest ?? (isOfSize ? said.replace(SIZE, " ") : said)).replace(ASKING, " ");
  const isOfCopies = SAME.test(said) && subject === "files";
  const files = described(phrase, survey) ?? (isOfCopies ? described("files", survey) : undefined);
  const counts = asksHowMany(said) && !isOfSize;
  const isOfWholes = pick || isOfSize || counts || conditionsIn(phrase).tests.length > 0;
  const isListing = /^(?:wh|find|list|any)/i.test(said) && !INSIDE.test(said);
  if (!files || subject === "git" || !(isOfWholes || isListing)) return undefined;
  return async (): Promise<Plan | undefined> => {
    const paths = await pathsFrom(files.search, dialogue);
    const mayBeInside = !files.isExact && (paths?.length === 1 || paths?.some((path) => HOLDS_MANY.test(path)));
    // Only of a file that cannot be read is the name all there is to tell.
    if (!isOfWholes && subject !== "files" && paths?.some((path) => survey.texts.has(path))) return undefined;
    if (mayBeInside && (counts || subject === "text") && !LAST_EDIT.test(said)) return undefined;
    // The largest of one file is something in it, and a text that is to be shown is more than its name.
    if (pick && subject === "text" && (paths?.length === 1 || asksToSee(said))) return undefined;
    if (isOfSize) return { show: `${files.search} -exec ${du(coaching.tools)} -c {} + | tail -n 1`, none: NONE };
    const show = pick ? pick.shown(files.search) : files.search;
    // With no test but names, finding nothing shows only that the words were misread.
    if (paths?.length === 0 && conditionsIn(phrase).tests.length === 0) return undefined;
    if (counts) return pick ? undefined : { show: `${show} | wc -l` };
    return pick || (paths && paths.length <= MOST_LISTED) ? { show, none: NONE } : undefined;
  };
}

/** Reading several files, the model names only the first that fits. */
function having({ said, dialogue }: Asked): Pending | undefined {
  const { survey } = dialogue;
  const [, phrase = "", predicate = ""] = HAVING.exec(said) ?? [];
  const files = described(phrase, survey);
  const words = wordsOf(predicate.replace(/\b(?:no|have|yet|marked|tagged|set)\b/gi, " "));
  if (
    !files ||
    words.length !== 1 ||
    /^ (?:in|there)\b/i.test(predicate) ||
    /\b(?:most|least|\w+est|than|over|under|before|after)\b/i.test(predicate)
  )
    return undefined;
  const [{ text, pattern }] = words as [(typeof words)[number]];
  return async (): Promise<Plan | undefined> => {
    const paths = (await pathsFrom(files.search, dialogue))?.filter((path) => survey.texts.has(path)) ?? [];
    const texts = paths.map((path) => survey.texts.get(path)?.text ?? "");
    const lines = texts.flatMap((one) => one.split("\n")).filter((line) => pattern.test(line));
    const areFlags = lines.every((line) => /[:=]\W*(?:true|false|yes|no)\W*$/i.test(line));
    const isTelling = areFlags || texts.some((one) => !pattern.test(one));
    if (!survey.complete || paths.length < 2 || lines.length === 0 || !isTelling) return undefined;
    if (!files.isExact && paths.some((path) => /\.(?:csv|tsv|json|log)$/.test(path))) return undefined;
    const sought = `\\b${escapeRegExp(text)}${areFlags ? ".*[:=]\\W*(true|yes)" : text.length <= 3 ? "(e|e?s|e?d|y|ies|ing)?\\b" : ""}`;
    const grep = `grep -${NEGATION.test(said) ? "L" : "l"}iE -e ${quoted(sought)} ${operands(paths, dialogue)}`;
    return asksHowMany(said) ? { show: `${grep} | wc -l` } : { show: grep, none: areFlags ? NONE : undefined };
  };
}

/** Most of the goal's words are in the names of files that cannot be read, so those names are all there is to show. */
function byName({ said, subject, dialogue }: Asked): Pending | undefined {
  const { survey } = dialogue;
  const words = wordsOf(said);
  const countOf = (path: string): number =>
    wordsIn(`${path} ${topicOf(path)}\n${survey.texts.get(path)?.text ?? ""}`, words).length;
  const paths = highest(survey.paths, countOf);
  const isListing =
    /^(?:where|find|(?:wh\w+ .*)?do (?:i|we) have)/i.test(said) &&
    !NEGATION.test(said) &&
    !/\binside\b|\bin \S+\.\w/i.test(said);
  const areNamed =
    countOf(paths[0] ?? "") * 2 >= words.length && paths.every((path) => !survey.texts.has(path) && !TABLE.test(path));
  if (!isListing || subject === "git" || words.length === 0 || !areNamed || paths.length > MOST_LISTED)
    return undefined;
  return () => ({ show: `ls -d ${paths.map(word).join(" ")}` });
}

/** The model reads a folder's files where it was only to list them. */
function ofFolder({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase = ""] = INSIDE.exec(said) ?? [];
  const folder = folderNamed(phrase, dialogue.survey);
  // "The notes" may be a file too.
  const isFile = dialogue.survey.paths.some((path) => folder && basename(path, extname(path)) === basename(folder));
  return folder && !isFile ? () => ({ show: `ls -A ${word(folder)}`, none: "It is empty." }) : undefined;
}

/** By the files' lengths, as `ls` gives them, and not by the blocks that they take. */
function du(tools: string): string {
  return { GNU: "du -h --apparent-size", BSD: "du -hA" }[tools] ?? "du -h";
}
