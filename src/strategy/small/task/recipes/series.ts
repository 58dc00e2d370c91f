// Old members of a series of files, such as backups, and folders that recur under one name. The model lists only some.
import { basename, resolve } from "node:path";
import { inspect } from "../../../../store/files.ts";
import { word } from "../actions/commands.ts";
import type { Dialogue } from "../dialogue.ts";
import { type Asked, DELETE, filesMeant, onFiles, type Pending, type Recipe } from "./recipe.ts";

const NEWEST = String.raw`(?:only |just )?the (?:(?<before>\d+) )?(?:newest|latest|last|most recent)(?: (?<after>\d+))?`;
const KEEPING = [
  `^(?:only |just )?keep ${NEWEST} (?<kept>.+?),? (?:and )?${DELETE} (?:all )?the (?:rest|others|older ones)$`,
  `^${DELETE} all (?:but|except) ${NEWEST} (?<kept>.+)`,
  `^${DELETE} (?:all )?(?:the )?(?:old(?:er)? )?(?<all>.+?),? (?:(?:but |and )?keep(?:ing)?|except|but) ${NEWEST}(?: one)?$`,
].map((wording) => new RegExp(wording, "i"));
const FOLDERS = new RegExp(`^${DELETE} (?:all )?(?:the )?(.+) (?:folders|directories|dirs)$`, "i");
/** With the time that may follow it. */
const DATE = /(?<!\d[-_.]?)20\d\d[-_]?[01]\d[\d_T:-]*/;
/** Files that were written within so short a time were copied together, and their times say nothing. */
const AT_ONCE_MS = 60_000;

export const SERIES: readonly Recipe[] = [keepNewest, removeFolders];

function keepNewest({ said, dialogue }: Asked): Pending | undefined {
  const { before, after, kept, all } = KEEPING.map((wording) => wording.exec(said)?.groups).find(Boolean) ?? {};
  // How many "the newest backups" are is anyone's guess.
  const count = Number(before ?? after ?? (/\ws\b/.test(kept ?? "") ? 0 : 1));
  if (!(kept ?? all) || count === 0 || /\b(?:each|every)\b/i.test(said)) return undefined;
  return onFiles(filesMeant(`all ${kept ?? all}`, dialogue, { destroys: true }), dialogue, (_, paths) => {
    const older = oldestFirst(paths, dialogue)?.slice(0, -count) ?? [];
    return older.length > 0 ? `rm ${older.map(word).join(" ")}` : undefined;
  });
}

/** Undefined where they are not one series. A date in the names counts for more than the files' own, which a copy renews. */
function oldestFirst(paths: readonly string[], { turn }: Dialogue): string[] | undefined {
  const differOnlyIn = (part: RegExp): boolean => new Set(paths.map((path) => path.replace(part, "0"))).size === 1;
  if (paths.some((path) => DATE.test(basename(path))))
    return differOnlyIn(DATE) ? paths.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true })) : undefined;
  const timed = paths
    .map((path) => ({ path, time: inspect(resolve(turn.context.shell.cwd, path))?.mtimeMs ?? 0 }))
    .sort((a, b) => a.time - b.time);
  const areApart = timed.every(({ time }, at) => time - (timed[at - 1]?.time ?? 0) > AT_ONCE_MS);
  return areApart && differOnlyIn(/\d+(?!.*\d)/) ? timed.map(({ path }) => path) : undefined;
}

function removeFolders({ said, dialogue }: Asked): Pending | undefined {
  const plain = (name: string): string => name.toLowerCase().replace(/[\s._-]|s$/g, "");
  const [, name] = FOLDERS.exec(said) ?? [];
  const same = name ? dialogue.survey.folders.filter((one) => plain(basename(one)) === plain(name)) : [];
  return same.length > 1 ? () => ({ change: `rm -rf ${same.map(word).join(" ")}` }) : undefined;
}
