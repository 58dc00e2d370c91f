// The items of one list that another place lacks, such as the references that no chapter cites. A small model cannot
// compare two sets. Code tries the lists and the places that the goal's words point to, and the pair that is meant shows
// itself: most of its items do match.
import { basename } from "node:path";
import { word } from "../actions/commands.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { isNamedIn } from "../look/bearing.ts";
import { type Survey, TABLE } from "../look/survey.ts";
import { hasWord, highest, wordsIn, wordsOf, worthAmong } from "../look/words.ts";
import { asksHowMany, isAboutGit } from "../meaning.ts";
import {
  filesIn,
  type Holder,
  LINKS,
  type List,
  listsIn,
  namesIn,
  type Side,
  sidesOf,
  textBeside,
  textIn,
  textsOf,
} from "./lists.ts";
import { type Asked, type Pending, pathsFrom } from "./recipe.ts";

interface Comparison {
  list: List;
  place: Holder;
  /** Of the items, which the place has. */
  share: number;
}

const DENIES =
  /\b(?:no(?! (?:in|to|on|for)\b|$)|never|without|missing|lack\w*|unused|broken|dead|dangling|non-?existent)\b|\b(?:not|\w*(?:s|re|d|o|ve)n'?t) (?:\w+ ){0,2}(?:in|on|among|exists?|have|use|cite|\w+ed)\b/i;
/** Where the goal names no place, its verb tells whether an item should be in some text or be some file. */
const OF_TEXTS = /\b(?:(?:un)?use[sd]?|cite[sd]?|import(?:ed)?|required?|referenced|mentioned)\b/i;
const OF_FILES =
  /\b(?:exists?|non-?existent|missing|broken|dead|dangling|no (?:\w+ )?file|(?:not|n'?t) (?:\w+ )?have$)/i;
/** In "is A missing anything that is in B", the list comes second. */
const PLACE_FIRST = /\b(?:missing|lack\w*) (?:any\w*|some\w*|an?) /i;
/** It asks about some of the rows only. */
const TIME = /\b(?:today|yesterday|(?:this|last) (?:week|month|year))\b/i;
/** After the denial, these words say nothing of what is compared. */
const VERBS =
  /^(?:miss|lack|unus|broken|dead|dangl|exist|non|cit|import|requir|referenc|hand|submit|sent|got|list|actual|anywher|yet|ever|even|one|mor|anymor)/;
/** Each costs a command. */
const MOST_LISTS = 24;

export function lacking({ said, dialogue }: Asked): Pending | undefined {
  if (!DENIES.test(said) || isAboutGit(said.replace(/^who\b/i, "")) || TIME.test(said) || !dialogue.survey.complete)
    return undefined;
  const words = wordsOf(said);
  const sides = sidesOf(dialogue);
  const worth = worthAmong(sides.map(({ name }) => wordsIn(name, words)));
  // A file that only its folder's name points to is meant together with the others there.
  const named = sides
    .filter(({ name }) => hasWord(basename(name), words) || (hasWord(name, words) && !name.includes(".")))
    .sort((a, b) => worth(wordsIn(b.name, words)) - worth(wordsIn(a.name, words)));
  // "Who has not handed in a report" names only the place.
  const tables = /^who\b/i.test(said) ? sides.filter(({ paths }) => TABLE.test(paths[0] ?? "")) : [];
  const lists = [...named, ...tables, { paths: textsOf(dialogue), name: "" }]
    .flatMap((side) => listsIn(side, words, dialogue))
    .slice(0, MOST_LISTS);
  const folders = dialogue.survey.folders.filter((folder) => hasWord(folder, words));
  const texts = named.map((side) => textIn(side, dialogue));
  const roots = [...folders, ...(OF_FILES.test(said) ? ["."] : [])];
  if (lists.length === 0 || (texts.length + roots.length === 0 && !OF_TEXTS.test(said))) return undefined;

  return async (): Promise<Plan | undefined> => {
    const pairs: Comparison[] = [];
    for (const list of lists) {
      const items = [...new Set((await pathsFrom(list.command, dialogue))?.map((item) => item.trim()))];
      const areNames = items.some((item) => /\.[a-z]\w+$/.test(item) && !item.includes("/")) || list.kind === LINKS;
      const names = roots.map((root) => (areNames ? filesIn : namesIn)(root, dialogue));
      for (const place of [...texts, ...names, ...(OF_TEXTS.test(said) ? textBeside(list, dialogue) : [])])
        pairs.push({ list, place, share: items.filter(place.has).length / items.length });
    }
    const fitting = pairs.filter((pair) => fits(pair, said, dialogue));
    const ofNamed = highest(fitting, ({ list }) => Number(list.name !== ""));
    const fullest = highest(ofNamed, (pair) => wordsIn(labelOf(pair), words).length);
    const ordered = fullest.filter((pair) => isInOrder(pair, said));
    // Of several columns, the key is the one that matches best. A place that is named goes before one that is not.
    const [best] = highest(ordered, ({ share, place }) => share + Number(place.name !== ""));
    return best && planOf(best, said);
  };
}

function labelOf({ list, place }: Comparison): string {
  return `${list.name} ${list.kind} ${place.name}`;
}

function fits(pair: Comparison, said: string, { survey }: Dialogue): boolean {
  const { list, place, share } = pair;
  const given = survey.paths.filter((path) => isNamedIn(said, path) && survey.texts.has(path));
  if (place.paths.some((path) => list.paths.includes(path))) return false;
  if (!given.every((path) => labelOf(pair).includes(basename(path)))) return false;
  // Another word of the goal that a table has is a condition on its rows, which is for a query.
  const tables = [...list.paths, ...(place.name ? place.paths : [])].filter((path) => TABLE.test(path));
  const rest = wordsOf(said).filter(({ pattern }) => !pattern.test(labelOf(pair)));
  if (tables.some((path) => hasWord(survey.texts.get(path)?.text ?? "", rest))) return false;
  if (!isWhatIsDenied(pair, said, survey)) return false;
  return given.length > 1 ? share > 0 : share >= 0.5;
}

/** What follows the denial says what is lacking, so it must be the place. "A broken picture" only tells how it shows. */
function isWhatIsDenied(pair: Comparison, said: string, survey: Survey): boolean {
  const { place } = pair;
  const denied =
    said
      .split(/[.,?] |\(/)
      .flatMap((clause) => (DENIES.test(clause) ? clause.slice(clause.search(DENIES)) : []))
      .find((one) => !/^broken/.test(one)) ?? "";
  const inside = survey.paths.filter((path) => place.name && path.startsWith(`${place.name}/`)).join(" ");
  const headings = place.name ? place.paths.map((path) => survey.texts.get(path)?.text.match(/\w+:/g)).join() : "";
  const known = /^(?:no|without) (?!.*\bfile)/i.test(denied) ? place.name : `${labelOf(pair)} ${inside} ${headings}`;
  const object = denied.replace(/^(?:no|never|without|not|\w+n'?t)\b/i, "");
  return wordsOf(object).every(({ text, pattern }) => VERBS.test(text) || pattern.test(known));
}

/** By where the goal first has a word that only one of them has. */
function isInOrder({ list, place }: Comparison, said: string): boolean {
  const startsOf = (own: Side, other: Side): number[] =>
    wordsIn(own.name, wordsOf(said))
      .filter(({ pattern }) => !pattern.test(`${other.name} ${list.kind}`))
      .map(({ pattern }) => said.search(pattern));
  const [ofList, ofPlace] = [startsOf(list, place), startsOf(place, list)];
  if (ofList.length === 0 || ofPlace.length === 0) return true;
  const isListFirst = Math.min(...ofList) < Math.min(...ofPlace);
  return PLACE_FIRST.test(said) ? !isListFirst : isListFirst;
}

function planOf({ list: { command, whole }, place: { test } }: Comparison, said: string): Plan {
  const shown = whole ? `grep -m 1 -wF -e "$name" ${word(whole)}` : 'echo "$name"';
  const show = `${command} | sort -u | while read -r name; do ${test} || ${shown}; done`;
  return asksHowMany(said) ? { show: `${show} | wc -l` } : { show, none: "There are none." };
}
