// The items of one list that another place lacks, such as the references that no chapter cites. A small model cannot
// compare two sets. Code tries the lists and the places that the goal's words point to, and the pair that is meant shows
// itself: most of its items do match.
import { basename } from "node:path";
import { quoted } from "../../../../shell/quoting.ts";
import { signOf } from "../actions/awk.ts";
import { findSkips, grepSkips, word } from "../actions/commands.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { isNamedIn, isSpareCopy, LEFTOVER, LOG, topicOf } from "../look/bearing.ts";
import { TABLE } from "../look/survey.ts";
import { asWord, hasWord, highest, type Word, wordsIn, wordsOf, worthAmong } from "../look/words.ts";
import { asksHowMany, isAboutGit } from "../meaning.ts";
import { READS_VARIABLE } from "./code.ts";
import { type Asked, operands, type Pending, pathsFrom } from "./recipe.ts";

/** Some files, and the words by which a goal may name them. All files have no name. */
interface Side {
  paths: readonly string[];
  name: string;
}

interface List extends Side {
  /** The words for its items. */
  kind: string;
  /** Prints them. */
  command: string;
  /** An item that says little by itself is shown with its line of this file. */
  whole?: string;
}

interface Holder extends Side {
  /** A command that succeeds where the place has `$name`. */
  test: string;
  /** Nearly the same, for choosing the pair. */
  has(item: string): boolean;
}

interface Comparison {
  list: List;
  place: Holder;
  /** Of the items, which the place has. */
  share: number;
}

/** A way in which texts have items. */
interface Format {
  kind: string;
  /** Finds each, as both JavaScript and `grep -E` read it. */
  pattern: string;
  /** Cuts the item from what the pattern has found. */
  cut?: string;
  /** Gives the lines to search, where not all will do. */
  lines?: string;
  /** A file of such a name is this list, though the goal has no word for its items. */
  file?: RegExp;
  showsLine?: true;
}

const LINKS = "links references scripts images pictures";
const FORMATS: readonly Format[] = [
  { kind: "entries", file: /\.bib$/, pattern: "^@[A-Za-z]+[{][^,]+", cut: "cut -d '{' -f 2" },
  {
    kind: "dependencies deps packages",
    file: /package\.json$/,
    lines: `sed -n '/"dependencies"/,/}/p'`,
    pattern: '"[^"]+": *"',
    cut: `cut -d '"' -f 2`,
  },
  { kind: "", file: /\.env\.\w+$/, pattern: "^[A-Za-z][A-Za-z0-9_-]*" },
  { kind: "imports", pattern: "^(import|from) [a-z][a-z0-9_]*", cut: "cut -d ' ' -f 2" },
  { kind: "env environment variables vars", pattern: READS_VARIABLE, cut: "grep -oE '[A-Z][A-Z0-9_]+$'" },
  {
    kind: LINKS,
    lines: "grep -hv ://",
    pattern: String.raw`[A-Za-z0-9_-]{1,80}\.(md|png|jpe?g|gif|svg|pdf|sh|html|css)\b|\[\[[A-Za-z0-9 _-]{1,80}\]\]`,
    cut: "tr -d '[]'",
  },
  { kind: "hosts servers ips", pattern: String.raw`([0-9]{1,3}\.){3}[0-9]{1,3}`, showsLine: true },
];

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
      const items = [...new Set(await pathsFrom(list.command, dialogue))];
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
  // What follows the denial says what is lacking, so it must be the place.
  const denied =
    said
      .split(/[.,?] |\(/)
      .flatMap((clause) => (DENIES.test(clause) ? clause.slice(clause.search(DENIES)) : []))
      .find((one) => !/^broken/.test(one)) ?? "";
  const inside = survey.paths.filter((path) => place.name && path.startsWith(`${place.name}/`)).join(" ");
  const headings = place.name ? place.paths.map((path) => survey.texts.get(path)?.text.match(/\w+:/g)).join() : "";
  const known = /^(?:no|without) (?!.*\bfile)/i.test(denied) ? place.name : `${labelOf(pair)} ${inside} ${headings}`;
  const object = denied.replace(/^(?:no|never|without|not|\w+n'?t)\b/i, "");
  if (wordsOf(object).some(({ text, pattern }) => !VERBS.test(text) && !pattern.test(known))) return false;
  return given.length > 1 ? share > 0 : share >= 0.5;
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
  const show = `${command} | sort -u | while IFS= read -r name; do ${test} || ${shown}; done`;
  return asksHowMany(said) ? { show: `${show} | wc -l` } : { show, none: "There are none." };
}

/** Logs and leftovers mention what is long gone. */
function textsOf({ survey, request }: Dialogue): string[] {
  const isLive = (path: string): boolean =>
    !LOG.test(path) && !LEFTOVER.test(path) && !isSpareCopy(path, survey.paths, request);
  return [...survey.texts.keys()].filter(isLive).sort();
}

/** Each text, and the texts below each folder. */
function sidesOf(dialogue: Dialogue): Side[] {
  const texts = textsOf(dialogue);
  const below = (name: string): Side => ({ paths: texts.filter((path) => path.startsWith(`${name}/`)), name });
  const files = texts.map((path) => ({ paths: [path], name: `${path} ${topicOf(path)}` }));
  return [...dialogue.survey.folders.map(below).filter(({ paths }) => paths.length > 1), ...files];
}

function listsIn({ paths, name }: Side, words: readonly Word[], dialogue: Dialogue): List[] {
  const [path = "", ...more] = paths;
  if (more.length === 0 && TABLE.test(path)) return columnsOf(path, dialogue);
  return FORMATS.flatMap(({ kind, pattern, cut, lines, file, showsLine }) => {
    const isMeant = hasWord(kind, words) || (more.length === 0 && file);
    const hasItems = (one: string): boolean =>
      (file?.test(one) ?? !TABLE.test(one)) &&
      new RegExp(pattern, "m").test(dialogue.survey.texts.get(one)?.text ?? "");
    const holders = isMeant ? paths.filter(hasItems) : [];
    if (holders.length === 0) return [];
    const [files, grep] = [operands(holders, dialogue), `grep -hoE ${quoted(pattern)}`];
    const command = [lines ? `${lines} ${files} | ${grep}` : `${grep} ${files}`, cut].filter(Boolean).join(" | ");
    return { paths: holders, name, kind, command, whole: showsLine && holders.length === 1 ? holders[0] : undefined };
  });
}

/** Those whose cells all differ. Awk cannot part quoted cells. */
function columnsOf(path: string, { survey }: Dialogue): List[] {
  const text = survey.texts.get(path)?.text.trimEnd() ?? "";
  const [sign] = /[,;\t]/.exec(text) ?? [","];
  const [header = [], ...rows] = text.includes('"') ? [] : text.split(/\r?\n/).map((line) => line.split(sign));
  return header.flatMap((kind, at) => {
    const cells = new Set(rows.map((row) => row[at] ?? ""));
    // Any text has a small number somewhere.
    const areKeys =
      rows.length > 2 && cells.size === rows.length && ![...cells].some((cell) => /^[\d.]{0,3}$/.test(cell));
    const command = `awk -F ${signOf(sign)} 'NR > 1 { print $${at + 1} }' ${word(path)} | tr -d '\\r'`;
    // Elsewhere, people go by their first names.
    const arePeople = [...cells].every((cell) => /^\p{Lu}\p{Ll}+ \p{Lu}/u.test(cell));
    const commands = areKeys ? [command, ...(arePeople ? [`${command} | cut -d ' ' -f 1`] : [])] : [];
    return commands.map((one) => ({ paths: [path], name: path, kind, command: one, whole: path }));
  });
}

function textIn(side: Side, dialogue: Dialogue): Holder {
  const text = side.paths.map((path) => dialogue.survey.texts.get(path)?.text).join("\n");
  let known: Set<string> | undefined;
  return {
    ...side,
    test: `grep -qiwF -e "$name" ${operands(side.paths, dialogue)}`,
    has(item: string): boolean {
      known ??= new Set(text.toLowerCase().match(/\w+/g));
      return (item.toLowerCase().match(/\w+/g) ?? []).every((part) => known?.has(part));
    },
  };
}

/** All other texts but those that only record what there is. BusyBox's grep can leave none out. */
function textBeside({ paths: [own = "", ...more] }: List, dialogue: Dialogue): Holder[] {
  const { survey, coaching } = dialogue;
  if (more.length > 0 || coaching.tools === "BusyBox") return [];
  const isOfCode = own.endsWith("package.json");
  const records = [
    "*.log",
    "*.lock",
    "*-lock.*",
    "*.aux",
    "*.bbl",
    "*.bak",
    ...(isOfCode ? ["*.md"] : []),
    basename(own),
  ];
  const skips = grepSkips(survey.notOwn, coaching.tools) + records.map((one) => ` --exclude=${quoted(one)}`).join("");
  const paths = textsOf(dialogue).filter((path) => path !== own && !(isOfCode && path.endsWith(".md")));
  return [{ ...textIn({ paths, name: "" }, dialogue), test: `grep -rqiwIF${skips} -e "$name" .` }];
}

/** For items that are whole names of files. A note's may lack its ending. */
function filesIn(folder: string, dialogue: Dialogue): Holder {
  const inside = dialogue.survey.paths.filter((path) => folder === "." || path.startsWith(`${folder}/`));
  const names = new Set(inside.map((path) => basename(path).toLowerCase()));
  return {
    ...namesIn(folder, dialogue),
    test: `find ${word(folder)} -iname "$name" -o -iname "$name.md" | grep -q .`,
    has: (item) => names.has(item.toLowerCase()) || names.has(`${item.toLowerCase()}.md`),
  };
}

/** For items that are parts of names, where an underscore parts words too. */
function namesIn(folder: string, { survey }: Dialogue): Holder {
  const isHere = folder === ".";
  const names = survey.paths.filter((path) => isHere || path.startsWith(`${folder}/`));
  const text = names.join("\n").replaceAll("_", "-");
  return {
    paths: [],
    name: isHere ? "" : folder,
    test: `find ${word(folder)}${isHere ? findSkips(survey.notOwn) : ""} | tr _ - | grep -qiwF -e "\${name//_/-}"`,
    has: (item) => asWord(item.replaceAll("_", "-"), "i").test(text),
  };
}
