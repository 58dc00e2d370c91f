// What each word of a phrase says of the files that are meant: their folder, their ending, or a part of their names.
import { basename, extname } from "node:path";
import { MONTHS, originalOf } from "./bearing.ts";
import type { Survey } from "./survey.ts";

/** One way to narrow the search. */
export type Clue = { folder: string } | { endings: readonly string[] } | { names: readonly string[] };

/** How a word stands: as the only telling one, after "in", in an order, and for each file of that name. */
type Use = Record<"isAlone" | "isPlace" | "isChange" | "isForEach", boolean>;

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
  /^(?:the|a|an|all|every|each|any|my|our|of|in|inside|under|from|for|by|too|this|that|which|are|is|whole|entire|current|here|just|only|files?|filenames?|names?|ones?|folders?|director(?:y|ies)|dir|everywhere|recursively|everything|anything|subfolders|including)$/;
export const TOKEN = /"[^"]+"|'[^']+'|[^\s,()]+/g;

/** A name as the user wrote it, without its quotes or the slashes around it. */
export function bare(token: string): string {
  return token.replace(/^(["'`])(.*)\1$/, "$2").replace(/^\.\/|\/$/g, "");
}

/** Undefined if a word is none that the folder knows. */
export function cluesIn(part: string, isChange: boolean, survey: Survey): Clue[] | undefined {
  const tokens = (part.match(TOKEN) ?? []).map(bare).filter((token) => token && !FILLER.test(token.toLowerCase()));
  const clues: Clue[] = [];
  for (const token of tokens) {
    const isPlace = /\b(?:in|under|inside) (?:the |my )?\W*$/.test(part.slice(0, part.lastIndexOf(token)));
    const clue = clueFor(
      token,
      { isAlone: tokens.length === 1, isPlace, isChange, isForEach: /\b(?:all|every|files)\b/i.test(part) },
      survey,
    );
    if (!clue) return undefined;
    clues.push(clue);
  }
  // In "the project notes", the folder of notes is not meant if that of projects is not in it.
  const places = clues.flatMap((clue) => ("folder" in clue ? clue.folder : []));
  if (places.length < 2 || foldersWith(places, survey).length > 0) return clues;
  return clues.map((clue) => ("folder" in clue && looseType(clue.folder, survey)) || clue);
}

function clueFor(token: string, { isAlone, isPlace, isChange, isForEach }: Use, survey: Survey): Clue | undefined {
  const { paths, folders } = survey;
  const lower = token.toLowerCase();
  if (paths.includes(token) && ((isAlone && !isForEach) || token.includes("/")))
    return { names: [`./${literal(token)}`] };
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
  if (isFolder && (isPlace || endings.length === 0 || (one !== lower && !Object.hasOwn(TYPES, one)))) {
    // With such files outside it too, nothing says which are meant.
    const outside = paths.filter((path) => !path.toLowerCase().split("/").slice(0, -1).map(singular).includes(one));
    const isSuch = (path: string): boolean =>
      singular(stemOf(path).toLowerCase()) !== one &&
      (isPartOfNames(one, [path], true) || endings.includes(extname(path).slice(1)));
    return isChange && isAlone && !isPlace && outside.some(isSuch) ? undefined : { folder: one };
  }
  if (endings.length > 0) return { endings };
  if (spaced && rivals.length === 0 && !isPartOfNames(one, paths, false)) return { folder: spaced };
  const loose = looseType(one, survey);
  if (loose && !isAlone) return loose;
  const names = [one, ...datesOf(lower)].filter((name) => isPartOfNames(name, paths, isChange));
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

/** Some names have it, and none only in the middle of a word, as "receive" has "cei". With `isWhole`, it also ends a word in each, unlike "log" in "logo". */
function isPartOfNames(part: string, paths: readonly string[], isWhole: boolean): boolean {
  const names = paths.map((path) => basename(path)).filter((name) => name.toLowerCase().includes(part));
  const startsWord = (name: string): boolean => {
    const at = name.toLowerCase().indexOf(part);
    const joint = name.slice(Math.max(0, at - 1), at + 1);
    return at === 0 || !/^(?:[a-z]{2}|[A-Z][A-Za-z]|\d\d)$/.test(joint);
  };
  const endsWord = (name: string): boolean => {
    const rest = name.slice(name.toLowerCase().indexOf(part) + part.length);
    if (/\.[a-z]/.test(part)) return rest === "";
    // A year or a day may start a longer stamp.
    if (/\d$/.test(part)) return /^\d{4,}$/.test(part) || !/^\d/.test(rest);
    return part.endsWith("-") || /^(?:e?s)?(?![a-z])/.test(rest);
  };
  return part.length > 1 && names.length > 0 && names.every((name) => startsWord(name) && (!isWhole || endsWord(name)));
}

/** The topmost folders whose paths have all of these names. */
export function foldersWith(names: readonly string[], { folders }: Survey): string[] {
  const fits = (folder: string): boolean =>
    names.every(
      (name) => `${folder}/`.startsWith(`${name}/`) || folder.toLowerCase().split("/").map(singular).includes(name),
    );
  const all = folders.filter(fits);
  return all.filter((folder) => !all.some((other) => folder.startsWith(`${other}/`)));
}

export function literal(name: string): string {
  return name.replace(/[\\*?[]/g, "\\$&");
}

function singular(name: string): string {
  return name.replace(/ies$/, "y").replace(/(?<=..[^s])s$/, "");
}
