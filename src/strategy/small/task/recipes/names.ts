// Orders that give many files a new name or place by a rule. A small model cannot write the loop.
import { basename, dirname, extname, join } from "node:path";
import { word } from "../actions/commands.ts";
import type { Dialogue } from "../dialogue.ts";
import { bare } from "../look/clues.ts";
import { folderNamed } from "../look/described.ts";
import { groupOf, TABLE } from "../look/survey.ts";
import { endingsIn } from "../meaning.ts";
import { type Asked, exists, filesMeant, making, onFiles, operands, type Pending, type Recipe } from "./recipe.ts";

const GROUPING =
  /^(?:sort|organi[sz]e|group|move|put|split) (.+?) (?:(?:into|in) (?:an? |one )?(?:sub)?folders? (?:of it )?)?(?:by|per|for each|named after)(?: their)? (?:file )?(extension|ending|year|month)s?(?:, such as \S+|[,(:][\d ,/)-]*(?:and [\d/)-]+)?)?$/i;
const NUMBERING =
  /^rename (.+?) (?:to|as) ([\w-]*[^\d\s])(0*1)(\.\w+)?,? \2 ?0*2\4?(?:,? \2 ?0*3\4?)?,? ?(?:etc\.?|and so on|\.\.\.?|…)(?:,? in order)?$/i;
const DATE = /(?<!\d)(?<!(?:IMG|DSC)_?(?!\d{8}))((?:19|20)\d\d)(?:[-_]?(0[1-9]|1[0-2]))?/;

export const NAMES: readonly Recipe[] = [changeEndings, lowerEndings, respell, changePrefix, numbered, intoFolders];

/** `find` cannot take an ending off a name, so the model puts the new one after the old. */
function changeEndings({ said, dialogue }: Asked): Pending | undefined {
  const [old = "", changed = ""] = endingsIn(said) ?? [];
  const [, phrase] = /^(?:rename|change) (.+) to \*?\.\w+(?: files)?$/i.exec(said) ?? [];
  const meant =
    old && phrase ? filesMeant(`all ${phrase.replace(/\b(?:extensions?|endings?)\b/gi, "")}`, dialogue) : undefined;
  return onFiles(meant, dialogue, (_, all) => {
    const paths = all.filter((path) => extname(path) !== changed);
    // Files of several types are never meant to get one ending.
    const types = new Set(paths.map((path) => extname(path).toLowerCase()));
    return types.size === 1 || (paths.length > 0 && /jpe?g/.test(old))
      ? `for file in ${operands(paths, dialogue)}; do mv -n -- "$file" "\${file%.*}${changed}"; done`
      : undefined;
  });
}

/** Names in lower case, or without spaces. */
function respell({ said, dialogue }: Asked): Pending | undefined {
  const sign = /underscore/i.test(said) ? "_" : /dash|hyphen/i.test(said) ? "-" : "";
  const [lowers, parts] = [/\blower[- ]?case/i.test(said), /\bspaces\b/i.test(said)];
  const isOfNames =
    /\b(?:file ?)?names\b|^rename\b|\bfor the files\b/i.test(said) ||
    (/\bthem\b/i.test(said) && dialogue.before.changed.length > 0);
  if (!isOfNames || !(lowers || parts) || parts !== (sign !== "")) return undefined;
  const phrase = said
    .replace(
      /\b(?:(?:extension|ending)s? too|rename|replace|change|convert|make|use|lower[- ]?case|(?:the )?spaces|underscores?|dash(?:es)?|hyphens?|instead of|with|to|and|by)\b|,/gi,
      " ",
    )
    .replace(/\s+/g, " ")
    .trim();
  const respelt = (name: string): string => (lowers ? name.toLowerCase() : name).replaceAll(" ", sign || " ");
  return renaming(phrase.replace(/(?<=.) them$/, ""), respelt, dialogue);
}

function lowerEndings({ said, dialogue }: Asked): Pending | undefined {
  if (!/\blower[- ]?case/i.test(said) || !/\b(?:extension|ending)s?\b/i.test(said) || /names\b/i.test(said))
    return undefined;
  const phrase = said.replace(/\b(?:rename|change|convert|make|to|lower[- ]?case|(?:extension|ending)s?)\b/gi, " ");
  return renaming(`all ${phrase} files`, (name) => name.replace(/\.\w+$/, (ending) => ending.toLowerCase()), dialogue);
}

function changePrefix({ said, dialogue }: Asked): Pending | undefined {
  const [, old = "", from] = /^(?:drop|remove|strip) the (\S+) prefix from (.+)/i.exec(said) ?? [];
  const [, to, added = ""] = /^prefix (.+) with (\S+)$/i.exec(said) ?? [];
  const phrase = (from ?? to)?.replace(/^their (?:file ?)?names$/i, "them");
  const renamed = (name: string): string =>
    bare(added) + (name.startsWith(bare(old)) ? name.slice(bare(old).length) : name);
  return phrase ? renaming(phrase, renamed, dialogue) : undefined;
}

/** In the order of their present names, as the first new name shows. */
function numbered({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase, start, digits = "", ending = ""] = NUMBERING.exec(said) ?? [];
  const renamed = (name: string, at: number): string =>
    `${start}${String(at + 1).padStart(digits.length, "0")}${ending || extname(name)}`;
  const isSeries = (paths: readonly string[]): boolean =>
    new Set(paths.map((path) => groupOf(path).toLowerCase())).size === 1 &&
    paths.every((path) => path.toLowerCase().endsWith(ending.toLowerCase()));
  return phrase ? renaming(`all ${phrase}`, renamed, dialogue, isSeries) : undefined;
}

function renaming(
  phrase: string,
  renamed: (name: string, at: number) => string,
  dialogue: Dialogue,
  mayRename = (_paths: readonly string[]): boolean => true,
): Pending | undefined {
  return onFiles(filesMeant(phrase, dialogue), dialogue, (_, found) => {
    const paths = found.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }));
    const targets = paths.map((path, at) => join(dirname(path), renamed(basename(path), at)));
    const moves = paths.flatMap((path, at) =>
      path === targets[at]
        ? []
        : `mv ${isOtherCase(path, targets[at]) ? "" : "-n "}${word(path)} ${word(targets[at] ?? "")}`,
    );
    const isTaken = targets.some(
      (path, at) =>
        path !== paths[at] &&
        (isOtherCase(path, paths[at]) ? dialogue.survey.paths.includes(path) : exists(path, dialogue)),
    );
    return new Set(targets).size === paths.length && !isTaken && mayRename(paths) ? moves.join(" && ") : undefined;
  });
}

/** Where a file system ignores case, as macOS does, the new name seems to be there already. */
function isOtherCase(path: string, other = ""): boolean {
  return path.toLowerCase() === other.toLowerCase();
}

/** A year or a month must be in each file's name. */
function intoFolders({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase = "", unit = ""] = GROUPING.exec(said) ?? [];
  const isHere = /^(?:(?:the|all|files|everything|here|in|this|folder) ?)+$/i.test(phrase);
  const named = folderNamed(phrase.replace(/^(?:all )?(?:the )?(?:files|everything) in /i, ""), dialogue.survey);
  const folder = named ?? (isHere ? "." : undefined);
  if (/^e/i.test(unit)) return folder ? () => ({ change: byEnding(folder) }) : undefined;
  const meant = unit ? filesMeant(isHere ? "the loose files" : phrase, dialogue) : undefined;
  return onFiles(meant, dialogue, (_, paths) => {
    const targets = paths.map((path) => {
      const [, year, month] = DATE.exec(basename(path)) ?? [];
      const name = /year/i.test(unit) ? year : month && `${year}-${month}`;
      return name && basename(dirname(path)) !== name ? join(dirname(path), name) : undefined;
    });
    // Without a word of folders, it may be the rows of a table that are to be sorted.
    if (paths.length < 2 || (!/folder/i.test(said) && paths.some((path) => TABLE.test(path)))) return undefined;
    if (targets.some((target, at) => !target || exists(join(target, basename(paths[at] ?? "")), dialogue)))
      return undefined;
    const moveTo = (target = ""): string =>
      `${making(target, dialogue)}mv ${paths
        .filter((_, at) => targets[at] === target)
        .map(word)
        .join(" ")} ${word(`${target}/`)}`;
    return [...new Set(targets)].map(moveTo).join(" && ");
  });
}

function byEnding(folder: string): string {
  const target = `${folder === "." ? "" : `${word(folder)}/`}"\${file##*.}"`;
  const all = `${folder === "." ? "." : word(folder)}/*.*`;
  return `for file in ${all}; do if [ -f "$file" ]; then mkdir -p ${target} && mv -n "$file" ${target}/; fi; done`;
}
