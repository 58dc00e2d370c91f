// How much each file bears on a request, by the rarity of the words that its path and its text have.
import { basename, extname } from "node:path";
import { setsValue } from "../meaning.ts";
import type { FileText, Survey } from "./survey.ts";
import { type Word, wordsIn, wordsOf, worthAmong } from "./words.ts";

interface Files {
  paths: readonly string[];
  /** Those that the request gives from the root or the home folder. */
  outside: readonly string[];
  texts: ReadonlyMap<string, FileText>;
}

/** A longer request has words in common with any file. */
export const LONGEST_SEARCH = 200;
/** What a program or an editor has left beside the real file. */
export const LEFTOVER =
  /(?:\.(?:te?mp|bak|orig|rej|old|swp|part|crdownload|aux|bbl|blg|toc|fls|DS_Store)|~|Thumbs\.db)$/;
/** With those that have been rotated. */
export const LOG = /\.log\b/;
export const ENV_TEMPLATE = /\.env\.(?:example|sample|template|dist)$/;
/** The name of what is to be made, which says nothing of where to look. */
export const TARGET = /(?<=\b(?:to|into|in|as) )[\w/-]+\.[a-z][\w.]*\w/g;
export const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
const OLD_TABLE = /^(?:old|archive)\/.*\.[ct]sv$/i;
/** Files with a conventional name, and the words in which people speak of what they hold. */
const TOPICS: readonly [name: RegExp, words: string][] = [
  [/^\.(?:nvmrc|node-version)$/, "node version"],
  [/^\.python-version$/, "python version"],
  [/^\.ruby-version$/, "ruby version"],
  [/^(?:docker-)?compose\.ya?ml$/, "docker containers"],
  [/^Dockerfile/, "image"],
  [/^go\.mod$/, "version dependencies packages libraries"],
  [/^(?:requirements.*\.txt|Gemfile)$/, "dependencies packages libraries"],
  [/^crontab|\.cron$/, "time schedule"],
  [/^smb\.conf$/, "samba shares"],
  [/^access\.log$/, "visitors hits hitting traffic"],
  [/^auth\.log$/, "ssh logins"],
  [/\.bib$/, "references bibliography"],
  [/(?:^|[^a-z])cv[^a-z]/i, "resume"],
  [/resume/i, "cv"],
];

export function bearingOn(
  request: string,
  { paths, outside, texts }: Files,
): Pick<Survey, "scores" | "likely" | "isAboutFiles"> {
  const words = wordsOf(request.replace(TARGET, (name) => (paths.some((path) => path.endsWith(name)) ? name : "")));
  const searched = request.length <= LONGEST_SEARCH ? words : [];
  const found = paths.map((path) => {
    const [columns = ""] =
      /\.[ct]sv$/i.test(path) && searched.length > 0 ? (texts.get(path)?.text.split("\n", 1) ?? []) : [];
    const ofName = wordsIn(`${titleOf(path)} ${columns}`, words);
    const ofText = wordsIn(texts.get(path)?.text ?? "", searched).filter((one) => !ofName.includes(one));
    return { path, ofName, ofText, quoted: quotedFrom(texts.get(path)?.text ?? "", ofText, request) };
  });
  const worth = worthAmong(found.map(({ ofName, ofText }) => [...ofName, ...ofText]));
  const ranked = found
    .map(({ path, ofName, ofText, quoted }): [string, number] => {
      const isGiven = isNamedIn(request, path) || outside.includes(path);
      const isBeside =
        LEFTOVER.test(path) || isSpareCopy(path, paths, request) || (LOG.test(path) && setsValue(request));
      const score = 1.5 * worth(ofName) + worth(ofText) + 2 * worth(quoted) + (isGiven ? 9 : 0);
      return [path, !isGiven && isBeside ? 0 : score];
    })
    .sort((a, b) => b[1] - a[1]);
  const least = (ranked[0]?.[1] ?? 0) * 0.6;

  const spoken = new Set(request.toLowerCase().match(/\p{L}{6,}/gu));
  const isTitled = (path: string): boolean =>
    /\.(?:md|txt)$/.test(path) && spoken.has(basename(path, extname(path)).toLowerCase());
  const isCalledSo = (path: string): boolean => {
    const own = wordsOf(basename(path, extname(path)).replace(/[_-]/g, " "));
    return own.length > 1 && searched.length > 0 && wordsIn(request, own).length === own.length;
  };
  const hasMost = found.some(
    ({ path, ofName, ofText }) =>
      texts.has(path) &&
      (ofName.length + ofText.length === words.length || ofName.length * 2 > words.length || isCalledSo(path)),
  );
  return {
    scores: new Map(ranked),
    likely: ranked.filter(([, score]) => score > 0 && score >= least).map(([path]) => path),
    isAboutFiles: paths.some((path) => isNamedIn(request, path) || isTitled(path)) || (words.length > 0 && hasMost),
  };
}

/** The words of a few that the request has in a row, where the text has them just so. */
function quotedFrom(text: string, words: readonly Word[], request: string): Word[] {
  const parts = words.length > 1 ? request.toLowerCase().split(/[ ,]+/) : [];
  const runs = parts.slice(2).map((_, at) => parts.slice(at, at + 3).join(" "));
  const lower = runs.length > 0 ? text.toLowerCase() : "";
  return wordsIn(runs.find((run) => wordsIn(run, words).length > 1 && lower.includes(run)) ?? "", words);
}

/** The file of which this one is a copy, by a name such as "lease (1).pdf". */
export function originalOf(path: string): string | undefined {
  const original = path.replace(/(?: ?\(\d+\)|[ _-]+copy(?: \d+)?)(?=\.\w+$)/i, "");
  return original === path ? undefined : original;
}

/** Its name or its folder's marks it as a copy or an earlier state of another of the files, and the request does not speak of such. */
export function isSpareCopy(path: string, paths: readonly string[], request = ""): boolean {
  const original =
    originalOf(path) ?? path.replace(/(?:[ _.-]| ?\()(?:copy|old|bak|backup|orig(?:inal)?)\)?(?=\.\w+$)/i, "");
  const isOutdated =
    OLD_TABLE.test(path) &&
    !/\b(?:19|20)\d\d\b|archiv|last year|\bever\b/i.test(request) &&
    !request.includes(basename(path, extname(path))) &&
    paths.some((other) => extname(other) === extname(path) && !OLD_TABLE.test(other));
  const isSpare = isOutdated || (original !== path && paths.includes(original));
  return isSpare && !/\b(?:cop[yi]|old|bak|back ?up|orig|dup)|\(\d/i.test(request);
}

export function isNamedIn(request: string, path: string): boolean {
  return basename(path).includes(".") && request.includes(basename(path));
}

/** How many of the words a file has, in its path or its text. */
export function countIn(path: string, words: readonly Word[], { texts }: Survey): number {
  return wordsIn(`${path}\n${texts.get(path)?.text}`, words).length;
}

/** Without logs, leftovers and spare copies, which mention what is long gone. */
export function liveTexts({ texts, paths }: Survey, request: string): string[] {
  return [...texts.keys()].filter(
    (path) => !LOG.test(path) && !LEFTOVER.test(path) && !isSpareCopy(path, paths, request),
  );
}

/** All that a request may call a file by. */
export function titleOf(path: string): string {
  return `${path} ${topicOf(path)}`;
}

/** The words for a file that its name does not spell out. */
export function topicOf(path: string): string {
  const [, month] = /(?<!\d)(?:19|20)\d\d[-_](0[1-9]|1[0-2])(?!\d)/.exec(path) ?? [];
  return TOPICS.find(([name]) => name.test(basename(path)))?.[1] ?? MONTHS[Number(month) - 1] ?? "";
}
