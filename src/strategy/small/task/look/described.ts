// The files that a phrase describes, such as "the empty csvs in raw", as a search. Asked to list them, a small model
// stops too early or too late. A phrase is taken only if the folder accounts for each of its words.
import { basename, extname } from "node:path";
import { quoted } from "../../../../shell/quoting.ts";
import { findSkips, word } from "../actions/commands.ts";
import { conditionsIn, FLAT } from "./attributes.ts";
import { MONTHS, originalOf } from "./bearing.ts";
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

/** One way to narrow the search. */
type Clue = { folder: string } | { endings: readonly string[] } | { names: readonly string[] };

/** How a word stands: as the only telling one, after "in", and in an order. */
type Use = Record<"isAlone" | "isPlace" | "isChange", boolean>;

const IMAGES = ["jpg", "jpeg", "png", "gif", "webp", "heic", "svg", "bmp", "tiff"];
const AUDIO = ["mp3", "flac", "wav", "m4a", "ogg", "opus"];
const VIDEOS = ["mp4", "mov", "mkv", "avi", "webm"];
const PARTIAL = ["part", "crdownload", "partial"];
const PROSE = ["md", "txt", "rst", "org", "tex", "html"];
/** Words for a type of file. */
const TYPES: Record<string, readonly string[]> = {
  ...{ image: IMAGES, picture: IMAGES, pic: IMAGES, photo: IMAGES, song: AUDIO, audio: AUDIO, video: VIDEOS },
  ...{
    movie: VIDEOS,
    vid: VIDEOS,
    sound: AUDIO,
    jpg: ["jpg", "jpeg"],
    jpeg: ["jpg", "jpeg"],
    yaml: ["yaml", "yml"],
    yml: ["yaml", "yml"],
  },
  ...{ python: ["py"], markdown: ["md"], javascript: ["js"], typescript: ["ts"], rust: ["rs"], text: ["txt"] },
  ...{ shell: ["sh"], spreadsheet: ["xlsx", "xls", "ods", "csv"], temp: ["tmp", "temp"], temporary: ["tmp", "temp"] },
  ...{ unfinished: PARTIAL, partial: PARTIAL, incomplete: PARTIAL, gzipped: ["gz"] },
  installer: ["deb", "rpm", "dmg", "pkg", "exe", "msi", "appimage"],
};
/** These only narrow what other words pick, unless a folder or a file has the name. */
const LOOSE_TYPES: Record<string, readonly string[]> = {
  ...{ note: PROSE, entry: PROSE, post: PROSE, page: PROSE, list: PROSE, doc: [...PROSE, "pdf", "docx"] },
  ...{
    document: [...PROSE, "pdf", "docx"],
    script: ["sh", "py", "js", "rb", "r", "pl"],
    table: ["csv", "tsv", "xlsx"],
  },
  sheet: ["csv", "tsv", "xlsx"],
  ...{ data: ["csv", "tsv", "json", "xlsx"], archive: ["zip", "gz", "tgz", "tar", "xz", "7z"] },
  download: PARTIAL,
  config: ["conf", "cfg", "ini", "toml", "yaml", "yml", "json", "env"],
};
const FILLER =
  /^(?:the|a|an|all|every|each|any|my|our|of|in|inside|under|from|for|by|too|this|that|those|these|weird|odd|which|are|is|whole|entire|current|here|just|only|files?|filenames?|names?|ones?|folders?|director(?:y|ies)|dir|everywhere|recursively|everything|anything|subfolders|including)$/;
const SPARING = /,? \(?(?:but not|but keep|except(?: for)?|excluding|other than|apart from|not counting|without) /i;
const CUT_SHORT =
  /\b(?:(?:half|partially|partly)[- ](?:finished|done|downloaded)|(?:aborted|failed|broken|interrupted)(?= downloads))/i;
/** In "the 2021 bills and receipts", the year is said of both. */
const SHARED_YEAR = /\b((?:19|20)\d\d) ([a-z]+) and (?=[a-z]+(?: files)?$)/i;
const TOKEN = /"[^"]+"|'[^']+'|[^\s,()]+/g;

/** For a change, `target` is the folder that the files are to go to, or else empty. Its name says nothing of where they are. */
export function described(phrase: string, survey: Survey, target?: string): Described | undefined {
  const { tests, rest } = conditionsIn(
    phrase
      .replace(/\b(?:(?:this|the|my|our) (?:project|repo|repository)|on (?:this|the|my|our) (?:web)?site)\s*$/i, "here")
      .replace(CUT_SHORT, "unfinished")
      .replace(/(\w+) album\b/i, (whole, name: string) =>
        hasWord(survey.folders.join(" "), wordsOf(name)) ? name : whole,
      )
      .replace(/["']?\((\d)\)["']? (?:copies|files|ones)\b/i, '"*($1).*" files')
      .replace(/\brotated ((?:\w+ )?)logs?\b/i, "$1*.log.*"),
  );
  const [wanted = "", spared, ...more] = rest.split(SPARING);
  const known = { ...survey, folders: survey.folders.filter((folder) => folder !== target) };
  const cluesOf = (part: string): Clue[] | undefined => cluesIn(part, target !== undefined, known);
  const parts = wanted
    .replace(SHARED_YEAR, "$1 $2 and $1 ")
    .split(/,? (?:and|or) |, /)
    .map(cluesOf);
  const others = spared === undefined ? [] : spared.split(/,? (?:and|or) |, /).map(cluesOf);
  if (more.length > 0 || others.some((clues) => !clues?.length) || parts.some((clues) => !clues)) return undefined;
  const lists = (parts as Clue[][]).filter((clues) => clues.length > 0);
  const isAll = /\b(?:files?|folders|directories|everything|anything)\b/i.test(wanted);
  if (lists.length === 0 && (!isAll || /\b(?:this|that) file\b/i.test(wanted))) return undefined;
  // In "the empty files and the pdfs in inbox and shots", nothing says how far a word reaches.
  const isPlaceAlone = (clues: Clue[]): boolean => clues.every((clue) => "folder" in clue);
  const hasPlace = (clues: Clue[]): boolean => clues.some((clue) => "folder" in clue) && !isPlaceAlone(clues);
  if (parts.length > 1 && (tests.length > 0 || (lists.some(hasPlace) && lists.some(isPlaceAlone)))) return undefined;

  const roots = rootsOf(lists, known);
  // A path is tested from the working folder.
  if (!roots || (roots[0] !== "." && lists.flat().some((clue) => "names" in clue && clue.names[0]?.includes("/"))))
    return undefined;
  const own = lists.map((clues) => testsOf(clues.filter((clue) => roots[0] === "." || !("folder" in clue))));
  const areFolders = /\b(?:folders|directories)\b/i.test(wanted) && !/\bfiles\b/i.test(wanted);
  const skipped = roots[0] === "." ? survey.notOwn : [];
  const words = [
    `find ${roots.map(word).join(" ")}`,
    ...tests.filter((test) => test === FLAT),
    `${areFolders ? "-mindepth 1 -type d" : "-type f"}${findSkips(skipped)}`,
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

/** The one folder that a phrase names, such as "the build folder". */
export function folderNamed(phrase: string, { folders }: Survey): string | undefined {
  const [, given = ""] =
    /^(?:the |my )?(?:whole |entire )?(?:(?:folder|directory) )?(.+?)(?: (?:folder|directory|dir))?$/i.exec(phrase) ??
    [];
  const name = bare(given);
  const same = folders.filter((folder) => basename(folder).toLowerCase() === name.toLowerCase());
  // People call "2019 Oslo" by its word.
  const alike =
    same.length > 0
      ? same
      : folders.filter(
          (folder) =>
            basename(folder)
              .replace(/^\d{4}[ _-]|[ _-]\d{4}$/, "")
              .toLowerCase() === name.toLowerCase(),
        );
  return folders.includes(name) ? name : alike.length === 1 ? alike[0] : undefined;
}

/** A name as the user wrote it, without its quotes or the slashes around it. */
export function bare(token: string): string {
  return token.replace(/^(["'`])(.*)\1$/, "$2").replace(/^\.\/|\/$/g, "");
}

/** Undefined if a word is none that the folder knows. */
function cluesIn(part: string, isChange: boolean, survey: Survey): Clue[] | undefined {
  const tokens = (part.match(TOKEN) ?? []).map(bare).filter((token) => token && !FILLER.test(token.toLowerCase()));
  const clues: Clue[] = [];
  for (const token of tokens) {
    const isPlace = /\b(?:in|under|inside) (?:the |my )?\W*$/.test(part.slice(0, part.lastIndexOf(token)));
    const clue = clueFor(token, { isAlone: tokens.length === 1, isPlace, isChange }, survey);
    if (!clue) return undefined;
    clues.push(clue);
  }
  // In "the project notes", the folder of notes is not meant if that of projects is not in it.
  const places = clues.flatMap((clue) => ("folder" in clue ? clue.folder : []));
  if (places.length < 2 || foldersWith(places, survey).length > 0) return clues;
  return clues.map((clue) => ("folder" in clue && looseType(clue.folder, survey)) || clue);
}

function clueFor(token: string, { isAlone, isPlace, isChange }: Use, survey: Survey): Clue | undefined {
  const { paths, folders } = survey;
  const lower = token.toLowerCase();
  if (paths.includes(token) && (isAlone || token.includes("/"))) return { names: [`./${literal(token)}`] };
  if (folders.includes(token) && (isPlace || token.includes("/"))) return { folder: token };
  if (paths.some((path) => basename(path) === token)) return { names: [literal(token)] };
  // "Sales_may" is not the copy "sales_may (1).csv" too.
  const stemOf = (path: string): string => basename(path, extname(path));
  const alike = paths.filter((path) => stemOf(path).startsWith(token));
  if (
    /[_-]/.test(token) &&
    alike.some((path) => stemOf(path) === token) &&
    alike.every((path) => stemOf(originalOf(path) ?? path) === token)
  )
    return { names: [`${literal(token)}.*`] };
  if (/^[\w.-]*\*[\w.*()-]*$/.test(token)) return { names: [token] };
  // An ending is never a part of a longer one, as .o is of .orig.
  if (/^\.\w+$/.test(token) && !paths.some((path) => basename(path).toLowerCase() === lower))
    return { endings: [lower.slice(1)] };

  // These may be said of a file's age or size as well as be in its name.
  if (isChange && /^(?:old|new|big|large|small|recent)$/.test(lower) && !isPlace) return undefined;
  const one = singular(lower);
  const endings = endingsOf(lower, survey);
  const isFolder = folders.some((folder) => singular(basename(folder).toLowerCase()) === one);
  const [spaced, ...rivals] = folders.filter((folder) => basename(folder).toLowerCase().split(/[ _-]/).includes(lower));
  // "The logs" are what the folder of that name has, and "the photos" are all there are.
  if (isFolder && (isPlace || endings.length === 0 || (one !== lower && !Object.hasOwn(TYPES, one))))
    return { folder: one };
  if (endings.length > 0) return { endings };
  if (spaced && rivals.length === 0 && !isPartOfNames(one, paths)) return { folder: spaced };
  const loose = looseType(one, survey);
  if (loose && !isAlone) return loose;
  const names = [one, ...datesOf(lower)].filter((name) => isPartOfNames(name, paths));
  if (names.length > 0) return { names: names.map((name) => `*${literal(name)}*`) };
  return isChange || one === "download" ? undefined : loose;
}

function looseType(name: string, survey: Survey): Clue | undefined {
  const all = Object.hasOwn(LOOSE_TYPES, name) ? (LOOSE_TYPES[name] ?? []) : [];
  const endings = all.flatMap((ending) => endingsOf(`.${ending}`, survey));
  return endings.length > 0 ? { endings } : undefined;
}

/** Those that the word stands for, of the endings that the folder has. */
export function endingsOf(token: string, { paths }: Survey): string[] {
  const has = new Set(paths.map((path) => extname(path).slice(1).toLowerCase()));
  const [, dotted] = /^\*?\.(\w+)$/.exec(token) ?? [];
  const one = has.has(token) ? token : singular(token);
  const meant = dotted ? [dotted] : Object.hasOwn(TYPES, one) ? (TYPES[one] ?? []) : /^\d/.test(one) ? [] : [one];
  return meant.filter((ending) => has.has(ending));
}

/** How a month may be written in a name. */
export function datesOf(token: string): string[] {
  const month = MONTHS.findIndex((name) => name === token || name.slice(0, 3) === token);
  return month < 0 ? [] : [token.slice(0, 3), `-${String(month + 1).padStart(2, "0")}-`];
}

/** Some names have it, and none only in the middle of a word, as "receive" has "cei". */
function isPartOfNames(part: string, paths: readonly string[]): boolean {
  const names = paths.map((path) => basename(path)).filter((name) => name.toLowerCase().includes(part));
  const startsWord = (name: string): boolean => {
    const at = name.toLowerCase().indexOf(part);
    const joint = name.slice(Math.max(0, at - 1), at + 1);
    return at === 0 || !/^(?:[a-z]{2}|[A-Z][A-Za-z]|\d\d)$/.test(joint);
  };
  return part.length > 1 && names.length > 0 && names.every(startsWord);
}

/** Where to search. A folder that is named last, as in "the pdfs and images in docs", holds for each part. */
function rootsOf(lists: readonly Clue[][], survey: Survey): string[] | undefined {
  const places = lists.map((clues) => clues.flatMap((clue) => ("folder" in clue ? clue.folder : [])));
  const last = places.at(-1) ?? [];
  const isShared = lists.slice(0, -1).every((clues) => clues.every((clue) => "endings" in clue));
  if (last.length === 0 || !isShared) return ["."];
  const roots = foldersWith(last, survey);
  return roots.length > 0 ? roots : undefined;
}

/** The topmost folders whose paths have all of these names. */
function foldersWith(names: readonly string[], { folders }: Survey): string[] {
  const fits = (folder: string): boolean =>
    names.every(
      (name) => `${folder}/`.startsWith(`${name}/`) || folder.toLowerCase().split("/").map(singular).includes(name),
    );
  const all = folders.filter(fits);
  return all.filter((folder) => !all.some((other) => folder.startsWith(`${other}/`)));
}

function testsOf(clues: readonly Clue[]): string {
  const testOf = (clue: Clue): string => {
    if ("folder" in clue) return anyOf(["", "s"].map((end) => `-ipath ${quoted(`*/${literal(clue.folder)}${end}/*`)}`));
    const globs = "names" in clue ? clue.names : clue.endings.map((ending) => `*.${ending}`);
    return anyOf(globs.map((glob) => `${glob.includes("/") ? "-path" : "-iname"} ${quoted(glob)}`));
  };
  return clues.map(testOf).join(" ");
}

function anyOf(tests: readonly string[]): string {
  return tests.length > 1 ? `\\( ${tests.join(" -o ")} \\)` : tests.join("");
}

function literal(name: string): string {
  return name.replace(/[\\*?[]/g, "\\$&");
}

function singular(name: string): string {
  return name.replace(/ies$/, "y").replace(/(?<=..[^s])s$/, "");
}
