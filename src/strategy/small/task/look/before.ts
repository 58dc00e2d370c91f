// What the steps so far have done to files, which is what "it", "them" and "there" stand for in the next. A small model
// takes such a word for whichever file it thinks of first.
import { basename, dirname, extname } from "node:path";
import type { Survey } from "./survey.ts";

export interface Before {
  /** Of the last step that changed a file. */
  goal?: string;
  /** The file that "it" is, and those that "them" are. */
  it?: string;
  them: string[];
  /** Those that the last step was given, and that are still there. */
  originals: string[];
  /** The one that was made last. */
  folder?: string;
  /** The files and the topmost folders that the last step has removed. A folder ends in a slash. */
  removed?: string[];
  renamed: [old: string, changed: string][];
  /** By all steps, with those that are gone. */
  changed: string[];
}

export const NOTHING_BEFORE: Before = { them: [], originals: [], renamed: [], changed: [] };

interface Done {
  goal: string;
  operands: readonly string[];
}

/** After these the original is what matters still. */
const KEEPS_ORIGINAL = /\bback(?:s|ed)? ?(?:\w+ )?up|[._-](?:bak|orig\w*|old)\b/i;

const ARCHIVE = /\.(?:zip|t?gz|tar|xz|7z)$/;

export function after(before: Before, { goal, operands }: Done, old: Survey, now: Survey): Before {
  const [were, are] = [new Set(old.paths), new Set(now.paths)];
  const made = now.paths.filter((path) => !were.has(path));
  const gone = old.paths.filter((path) => !are.has(path));
  const edited = [...now.texts].flatMap(([path, { text }]) =>
    old.texts.has(path) && old.texts.get(path)?.text !== text ? path : [],
  );
  const folder = now.folders.findLast((path) => !old.folders.includes(path)) ?? before.folder;
  // A change of mode, or of a file that is no text, shows only in the operands.
  if (made.length + gone.length + edited.length === 0) edited.push(...operands.filter((path) => are.has(path)));
  const lost = old.folders.filter((path) => !now.folders.includes(path));
  const removed = [...lost.map((path) => `${path}/`), ...(made.length === 0 ? gone : [])].filter(
    (path) => !lost.includes(dirname(path)),
  );
  if (made.length + gone.length + edited.length === 0) return { ...before, folder, removed };

  const left = operands.filter((path) => are.has(path));
  const results = made.length > 0 ? made : edited;
  const isUnpacked = left.some((path) => ARCHIVE.test(path));
  const [it, ...more] = (KEEPS_ORIGINAL.test(goal) || isUnpacked) && left.length > 0 ? left : results;
  return {
    goal,
    it: more.length === 0 ? it : undefined,
    them: results.length === 1 && left.length > 1 ? left : results,
    originals: left,
    folder,
    removed,
    renamed: pairsOf(gone, made),
    changed: [...new Set([...before.changed, ...made, ...gone, ...edited])],
  };
}

/** A step that has only listed some files leaves those for the next to speak of. */
export function afterListing(before: Before, output: string, { paths }: Survey): Before {
  const them = output
    .trim()
    .split("\n")
    .map((line) => line.replace(/^\.\//, ""));
  const known = new Set(paths);
  if (!them.every((path) => known.has(path))) return before;
  return { ...before, them, originals: them, it: them.length === 1 ? them[0] : undefined };
}

function pairsOf(gone: readonly string[], made: readonly string[]): [string, string][] {
  const stem = (path: string): string => path.slice(0, path.length - extname(path).length);
  const byStem = new Map(made.map((path) => [stem(path), path]));
  const byName = new Map(made.map((path) => [basename(path), path]));
  return gone.flatMap((old): [string, string][] => {
    const changed =
      gone.length === 1 && made.length === 1 ? made[0] : (byStem.get(stem(old)) ?? byName.get(basename(old)));
    return changed ? [[old, changed]] : [];
  });
}

/**
 * The files that a phrase such as "them" or "the originals" stands for. Nobody deletes what they have only just made, and
 * after an edit such a word may stand for lines, so a deletion is only ever of the originals.
 */
export function referredTo(phrase: string, { it, them, originals }: Before, deletes = false): string[] | undefined {
  const some = (paths: readonly (string | undefined)[]): string[] | undefined => {
    const given = paths.filter((path) => path !== undefined);
    return given.length > 0 ? given : undefined;
  };
  const [, noun = "files"] = /^(?:(?:all )?(?:those|these)|the original) (\w+)$/i.exec(phrase) ?? [];
  const areFiles = noun === "files" || originals.some((path) => path.toLowerCase().includes(noun.replace(/s$/, "")));
  if (/^the (?:zip|archive|tarball)$/i.test(phrase))
    return some([[...originals, ...(deletes ? [] : [it])].find((path) => ARCHIVE.test(path ?? ""))]);
  if (/^the (?:original|loose (?:ones|files)$)/i.test(phrase))
    return areFiles && phrase.split(" ").length <= 3 ? some(originals) : undefined;
  if (/^(?:it|that|the (?:copy|result)|(?:that|the new) (?:file|one))$/i.test(phrase))
    return some(deletes ? (/^it$/i.test(phrase) ? originals : []) : [it]);
  const isOfSeveral = /^(?:them(?: all)?|both|(?:all )?(?:those|these)(?: \w+)?)$/i.test(phrase);
  return isOfSeveral && areFiles ? some(deletes ? originals : them) : undefined;
}

/** The one value that a first question has found, for a second that asks on about it. */
export function valueIn(output: string, request: string, { paths }: Survey): string | undefined {
  const [line = "", ...more] = output.trim().split("\n");
  if (more.length > 0) return undefined;
  const path = paths.find((one) => ` ${line.replace(" ./", " ").replace(/^\.\//, "")}`.endsWith(` ${one}`));
  const cells = line.replace(/^\d+\s+(?=\S+$)/, "").split(", ");
  const found = cells.filter((one) => !request.toLowerCase().includes(one.toLowerCase()));
  const cell = (/\bwho\b/i.test(request) && found.find((one) => /^\p{Lu}\p{Ll}/u.test(one))) || (found[0] ?? "");
  const fresh = (cell.match(/[\p{L}\p{N}](?:\S*[\p{L}\p{N}])?/gu) ?? []).filter((part) => !request.includes(part));
  if (path || fresh.length <= 2) return path ?? (fresh.join(" ") || undefined);
  return fresh.findLast((part) => /[\d\p{Lu}]/u.test(part));
}
