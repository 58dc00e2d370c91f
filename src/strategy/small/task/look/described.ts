// The files that a phrase describes, such as "the empty csvs in raw", as a search. Asked to list them, a small model
// stops too early or too late. A phrase is taken only if the folder accounts for each of its words.
import { basename } from "node:path";
import { quoted } from "../../../../shell/quoting.ts";
import { findSkips, word } from "../actions/commands.ts";
import { conditionsIn, FLAT } from "./attributes.ts";
import { bare, type Clue, cluesIn, endingsOf, foldersWith, literal, TOKEN } from "./clues.ts";
import type { Survey } from "./survey.ts";
import { hasWord, wordsOf } from "./words.ts";

export interface Described {
  /** A `find` command with no action. */
  search: string;
  /** The phrase speaks of one file. */
  isOne: boolean;
  /** It gives paths or endings, so no text can be meant. */
  isExact: boolean;
  /** Nothing in it tells some files from others. */
  isAll: boolean;
}

const SPARING = /,? \(?(?:but not|but keep|except(?: for)?|excluding|other than|apart from|not counting|without) /i;
const CUT_SHORT =
  /\b(?:(?:half|partially|partly)[- ](?:finished|done|downloaded)|(?:aborted|failed|broken|interrupted)(?= downloads))/i;
/** In "the 2021 bills and receipts", the year is said of both. */
const SHARED_YEAR = /\b((?:19|20)\d\d) ([a-z]+) and (?=[a-z]+(?: files)?$)/i;

/** For a change, `target` is the folder that the files are to go to, or else empty. Its name says nothing of where they are. */
export function described(phrase: string, survey: Survey, target?: string): Described | undefined {
  const { tests, rest } = conditionsIn(
    phrase
      .replace(/\b(?:(?:this|the|my|our) (?:project|repo|repository)|on (?:this|the|my|our) (?:web)?site)\s*$/i, "here")
      .replace(CUT_SHORT, "unfinished")
      .replace(/^(?:those|these|the) (?:weird|odd|strange) (?=.* (?:start|begin|end)\w* )/i, "")
      .replace(/(\w+) album\b/i, (whole, name: string) =>
        hasWord(survey.folders.join(" "), wordsOf(name)) ? name : whole,
      )
      .replace(/["']?\((\d)\)["']? (?:copies|files|ones)\b/i, '"*($1).*" files')
      .replace(/\brotated ((?:\w+ )?)logs?\b/i, "$1*.log.*"),
  );
  const [wanted = "", spared, ...more] = rest.split(SPARING);
  const known = { ...survey, folders: survey.folders.filter((folder) => folder !== target) };
  // An empty file has nothing to lose.
  const isChange = target !== undefined && !tests.includes("-empty");
  const cluesOf = (part: string): Clue[] | undefined => cluesIn(part, isChange, known);
  const texts = wanted.replace(SHARED_YEAR, "$1 $2 and $1 ").split(/,? (?:and|or) |, /);
  const parts = target === undefined ? texts.map(cluesOf) : evenedOut(texts, texts.map(cluesOf));
  const others = spared === undefined ? [] : spared.split(/,? (?:and|or) |, /).map(cluesOf);
  // A condition on what is spared would be taken for one on the rest.
  if (conditionsIn(phrase.split(SPARING)[1] ?? "").tests.length > 0) return undefined;
  if (more.length > 0 || others.some((clues) => !clues?.length) || parts.some((clues) => !clues)) return undefined;
  const lists = (parts as Clue[][]).filter((clues) => clues.length > 0);
  const isAll = /\b(?:files?|folders|directories|everything|anything)\b/i.test(wanted);
  if (lists.length === 0 && (!isAll || /\b(?:this|that) file\b/i.test(wanted))) return undefined;
  // In "the empty files and the pdfs in inbox and shots", nothing says how far a word reaches.
  const isPlaceAlone = (clues: Clue[]): boolean => clues.every((clue) => "folder" in clue);
  const hasPlace = (clues: Clue[]): boolean => clues.some((clue) => "folder" in clue) && !isPlaceAlone(clues);
  if (parts.length > 1 && (tests.length > 0 || (lists.some(hasPlace) && lists.some(isPlaceAlone)))) return undefined;

  const roots = rootsOf(lists, known, target !== undefined);
  // A path is tested from the working folder.
  const hasPath = [...lists, ...(others as Clue[][])]
    .flat()
    .some((clue) => "names" in clue && clue.names[0]?.includes("/"));
  const sparesPath = others.flat().some((clue) => clue && "folder" in clue && clue.folder.includes("/"));
  if (!roots || (roots[0] !== "." && (hasPath || sparesPath))) return undefined;
  const own = lists.map((clues) => testsOf(clues.filter((clue) => roots[0] === "." || !("folder" in clue))));
  const areFolders = /\b(?:folders|directories)\b/i.test(wanted) && !/\bfiles\b/i.test(wanted);
  const skipped = roots[0] === "." ? survey.notOwn : [];
  const words = [
    `find ${roots.map(word).join(" ")}`,
    ...tests.filter((test) => test === FLAT),
    `${areFolders ? "-mindepth 1 -type d" : "-type f"}${findSkips(skipped)}`,
    areFolders && tests.includes("-empty") ? "! -path '*/.git/*'" : "",
    ...(areFolders ? skipped.map((name) => `! -path ./${name}`) : []),
    own.includes("") ? "" : anyOf(own),
    ...tests.filter((test) => test !== FLAT),
    ...(others as Clue[][]).map((clues) => `! \\( ${testsOf(clues)} \\)`),
  ];
  const tokens = wanted.toLowerCase().match(TOKEN) ?? [];
  return {
    search: words.filter(Boolean).join(" "),
    isOne:
      parts.length === 1 &&
      !tokens.some((token) => /^(?:all|every\w*|each|any\w*|(?!this$)[\w-]+[^s]s|\*.*)$/.test(token)),
    isExact: isAll || tokens.some((token) => /\.\w/.test(token) || endingsOf(token, survey).length > 0),
    isAll: lists.length === 0 && tests.every((test) => test === FLAT),
  };
}

/**
 * In "the 2020 and 2021 bills in post", the last part's words are said of each. Where nothing tells how far a word
 * reaches, as in "the draft pdfs and docs", no part has clues.
 */
function evenedOut(texts: readonly string[], parts: (Clue[] | undefined)[]): (Clue[] | undefined)[] {
  const [last, earlier] = [parts.at(-1), parts.slice(0, -1)];
  if (!last || earlier.length === 0 || earlier.includes(undefined)) return parts;
  const [places, rest] = [last.filter((clue) => "folder" in clue), last.filter((clue) => !("folder" in clue))];
  const isPlaced = /\b(?:in|from|under|inside) /i.test(texts.at(-1) ?? "") && rest.length > 0;
  const areApart = texts.slice(1).every((text) => /^(?:the|my|our|all|any) |\w\.\w/i.test(text));
  if (areApart && !isPlaced) return parts;
  // `rootsOf` shares the place of mere endings.
  if (rest.length === 1 && earlier.every((clues) => clues?.length === 1 && clues.every((clue) => "endings" in clue)))
    return parts;
  if (earlier.every((clues) => clues?.length === last.length)) return parts;
  const [head, ...shared] = isPlaced ? [...rest, ...places] : last;
  const isLikeHead = (clues?: Clue[]): boolean =>
    clues?.length === 1 && String(Object.keys(clues[0] ?? {})) === String(Object.keys(head ?? {}));
  const mayShare = earlier.every(isLikeHead) && !/\w\.\w/.test(texts.join());
  return mayShare ? [...earlier.map((clues = []) => [...clues, ...shared]), last] : [undefined];
}

/** The one folder that a phrase names, such as "the build folder". */
export function folderNamed(phrase: string, { folders }: Survey): string | undefined {
  const [, given = ""] =
    /^(?:the |my )?(?:whole |entire )?(?:(?:folder|directory) )?(.+?)(?: (?:folder|directory|dir))?$/i.exec(phrase) ??
    [];
  const name = bare(given);
  const same = folders.filter((folder) => basename(folder).toLowerCase() === name.toLowerCase());
  // People call "2019 Oslo" the Oslo folder.
  const alike =
    same.length > 0 || !/^(?:the|my) .* folder$/i.test(phrase)
      ? same
      : folders.filter(
          (folder) =>
            basename(folder)
              .replace(/^\d{4}[ _-]|[ _-]\d{4}$/, "")
              .toLowerCase() === name.toLowerCase(),
        );
  return folders.includes(name) ? name : alike.length === 1 ? alike[0] : undefined;
}

/** Where to search. A folder that is named last, as in "the pdfs and images in docs", holds for each part. */
function rootsOf(lists: readonly Clue[][], survey: Survey, isChange: boolean): string[] | undefined {
  const places = lists.map((clues) => clues.flatMap((clue) => ("folder" in clue ? clue.folder : [])));
  const last = places.at(-1) ?? [];
  const isShared = lists.slice(0, -1).every((clues) => clues.every((clue) => "endings" in clue));
  if (last.length === 0 || !isShared) return ["."];
  const roots = foldersWith(last, survey);
  // A change is for one folder: that at the top, where several have the name.
  const meant = isChange && roots.length > 1 ? roots.filter((root) => last.includes(root)) : roots;
  return meant.length > 0 ? meant : undefined;
}

function testsOf(clues: readonly Clue[]): string {
  const testOf = (clue: Clue): string => {
    if ("folder" in clue) return anyOf(formsOf(clue.folder).map((name) => `-ipath ${quoted(`*/${literal(name)}/*`)}`));
    const globs = "names" in clue ? clue.names : clue.endings.map((ending) => `*.${ending}`);
    return anyOf(globs.map((glob) => `${glob.includes("/") ? "-path" : "-iname"} ${quoted(glob)}`));
  };
  return clues.map(testOf).join(" ");
}

/** The names of which this one is the `singular`. */
function formsOf(name: string): string[] {
  return [name, `${name}s`, ...(name.endsWith("y") ? [name.replace(/y$/, "ies")] : [])];
}

function anyOf(tests: readonly string[]): string {
  return tests.length > 1 ? `\\( ${tests.join(" -o ")} \\)` : tests.join("");
}
