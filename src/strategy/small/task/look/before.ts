// What the steps so far have done to files, which is what "it", "them" and "there" stand for in the next. A small model
// takes such a word for whichever file it thinks of first.
import { extname } from "node:path";
import type { Survey } from "./survey.ts";

export interface Before {
  /** Of the last step that changed a file. */
  goal?: string;
  /** The file that "it" is, and those that "them" are. */
  it?: string;
  them: string[];
  /** Those that the last step was given. */
  originals: string[];
  /** The one that was made last. */
  folder?: string;
  renamed: [old: string, changed: string][];
  /** By all steps, with those that are gone. */
  changed: string[];
}

export const NOTHING_BEFORE: Before = { them: [], originals: [], renamed: [], changed: [] };

interface Done {
  goal: string;
  operands: readonly string[];
  changed: readonly string[];
}

/** After these the original is what matters still. */
const KEEPS_ORIGINAL = /\b(?:back(?:s|ed)? ?(?:\w+ )?up|extract|unzip|unpack|untar)|[._-](?:bak|orig\w*|old)\b/i;

export function after(before: Before, { goal, operands, changed }: Done, old: Survey, now: Survey): Before {
  const [were, are] = [new Set(old.paths), new Set(now.paths)];
  const made = now.paths.filter((path) => !were.has(path));
  const gone = old.paths.filter((path) => !are.has(path));
  const edited = changed.filter((path) => were.has(path) && are.has(path));
  const folder = now.folders.findLast((path) => !old.folders.includes(path)) ?? before.folder;
  if (made.length + gone.length + edited.length === 0) return { ...before, folder };

  const originals = operands.length > 0 ? [...operands] : gone;
  const left = originals.filter((path) => are.has(path));
  const results = made.length > 0 ? made : edited;
  const [it, ...more] = KEEPS_ORIGINAL.test(goal) && left.length > 0 ? left : results;
  return {
    goal,
    it: more.length === 0 ? it : undefined,
    them: results.length === 1 && left.length > 1 ? left : results,
    originals,
    folder,
    renamed: pairsOf(gone, made),
    changed: [...new Set([...before.changed, ...made, ...gone, ...edited])],
  };
}

function pairsOf(gone: readonly string[], made: readonly string[]): [string, string][] {
  const stem = (path: string): string => path.slice(0, path.length - extname(path).length);
  return gone.flatMap((old): [string, string][] => {
    const changed = gone.length === 1 && made.length === 1 ? made[0] : made.find((path) => stem(path) === stem(old));
    return changed ? [[old, changed]] : [];
  });
}

/** The files that a phrase such as "them" or "the originals" stands for. */
export function referredTo(phrase: string, { it, them, originals }: Before): string[] | undefined {
  const [, noun] =
    /^(?:just |only |all (?:of )?)?(?:the|that|those|these) (?:new |resulting )?(\w+)$/i.exec(phrase) ?? [];
  const isOfOriginals = /^the (?:originals?|original \w+)$/i.test(phrase);
  const archives = [it ?? "", ...originals].filter((path) => /\.(?:zip|t?gz|tar|xz|7z)$/.test(path));
  const found = isOfOriginals
    ? originals
    : /^(?:zip|archive|tarball)$/.test(noun ?? "")
      ? archives.slice(0, 1)
      : /^(?:it|that|the (?:copy|result|new \w+)|that \w+)$/i.test(phrase)
        ? [it ?? []].flat()
        : /^(?:them(?: all)?|both|(?:all )?(?:those|these)(?: \w+)?)$/i.test(phrase)
          ? them
          : [];
  return found.length > 0 ? found : undefined;
}

/** The one value that a first question has found, for a second that asks on about it. */
export function valueIn(output: string, request: string, { paths }: Survey): string | undefined {
  const [line = "", ...more] = output.trim().split("\n");
  if (more.length > 0) return undefined;
  const path = paths.find((one) => ` ${line.replace(" ./", " ").replace(/^\.\//, "")}`.endsWith(` ${one}`));
  const [cell = ""] = line.replace(/^\d+\s+(?=\S+$)/, "").split(", ");
  const fresh = (cell.match(/[\p{L}\p{N}](?:\S*[\p{L}\p{N}])?/gu) ?? []).filter((part) => !request.includes(part));
  if (path || fresh.length <= 2) return path ?? (fresh.join(" ") || undefined);
  return fresh.findLast((part) => /[\d\p{Lu}]/u.test(part));
}
