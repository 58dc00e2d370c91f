// Orders that give many files a new name or place by a rule. A small model cannot write the loop.
import { basename, dirname, extname, join } from "node:path";
import { word } from "../actions/commands.ts";
import type { Dialogue } from "../dialogue.ts";
import { bare, folderNamed } from "../look/described.ts";
import { endingsIn } from "../meaning.ts";
import { type Asked, exists, filesMeant, onFiles, operands, type Pending, type Recipe } from "./recipe.ts";

const BY_ENDING =
  /^(?:sort|organi[sz]e|group|move) (.+?) (?:into (?:sub)?folders (?:of it )?)?(?:by|per|named after)(?: their)? (?:file )?(?:extension|ending)s?(?:, such as \S+)?$/i;

export const NAMES: readonly Recipe[] = [changeEndings, respell, changePrefix, byEnding];

/** `find` cannot take an ending off a name, so the model puts the new one after the old. */
function changeEndings({ said, dialogue }: Asked): Pending | undefined {
  const [old = "", changed = ""] = endingsIn(said) ?? [];
  const [, phrase] = /^(?:rename|change) (.+) to \*?\.\w+(?: files)?$/i.exec(said) ?? [];
  const meant =
    old && phrase ? filesMeant(`all ${phrase.replace(/\b(?:extensions?|endings?)\b/gi, "")}`, dialogue) : undefined;
  return onFiles(meant, dialogue, (_, all) => {
    const paths = all.filter((path) => extname(path) !== changed);
    return paths.length > 0
      ? `for file in ${operands(paths, dialogue)}; do mv -n -- "$file" "\${file%.*}${changed}"; done`
      : undefined;
  });
}

/** Names in lower case, or without spaces. */
function respell({ said, dialogue }: Asked): Pending | undefined {
  const sign = /underscore/i.test(said) ? "_" : /dash|hyphen/i.test(said) ? "-" : "";
  const [lowers, parts] = [/\blower[- ]?case/i.test(said), /\bspaces\b/i.test(said)];
  const isOfNames =
    /\b(?:file ?)?names\b|^rename\b/i.test(said) || (/\bthem\b/i.test(said) && dialogue.before.changed.length > 0);
  if (!isOfNames || !(lowers || parts) || parts !== (sign !== "")) return undefined;
  const phrase = said
    .replace(
      /\b(?:rename|replace|change|convert|make|use|lower[- ]?case|(?:the )?spaces|underscores?|dash(?:es)?|hyphens?|instead of|with|to|and|by)\b|,/gi,
      " ",
    )
    .replace(/\s+/g, " ")
    .trim();
  const respelt = (name: string): string => (lowers ? name.toLowerCase() : name).replaceAll(" ", sign || " ");
  return renaming(phrase.replace(/(?<=.) them$/, ""), respelt, dialogue);
}

function changePrefix({ said, dialogue }: Asked): Pending | undefined {
  const [, old = "", from] = /^(?:drop|remove|strip) the (\S+) prefix from (.+)/i.exec(said) ?? [];
  const [, to, added = ""] = /^prefix (.+) with (\S+)$/i.exec(said) ?? [];
  const phrase = (from ?? to)?.replace(/^their (?:file ?)?names$/i, "them");
  const renamed = (name: string): string =>
    bare(added) + (name.startsWith(bare(old)) ? name.slice(bare(old).length) : name);
  return phrase ? renaming(phrase, renamed, dialogue) : undefined;
}

function renaming(phrase: string, renamed: (name: string) => string, dialogue: Dialogue): Pending | undefined {
  return onFiles(filesMeant(phrase, dialogue), dialogue, (_, paths) => {
    const targets = paths.map((path) => join(dirname(path), renamed(basename(path))));
    const moves = paths.flatMap((path, at) =>
      path === targets[at] ? [] : `mv -n ${word(path)} ${word(targets[at] ?? "")}`,
    );
    const isTaken = targets.some(
      (path, at) => path.toLowerCase() !== paths[at]?.toLowerCase() && exists(path, dialogue),
    );
    return new Set(targets).size === paths.length && !isTaken ? moves.join(" && ") : undefined;
  });
}

function byEnding({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase] = BY_ENDING.exec(said) ?? [];
  const folder =
    phrase &&
    (folderNamed(phrase.replace(/^(?:all )?(?:the )?(?:files|everything) in /i, ""), dialogue.survey) ??
      (/^(?:(?:the|all|files|everything|here|in|this|folder) ?)+$/i.test(phrase) && "."));
  if (!folder) return undefined;
  const target = `${folder === "." ? "" : `${word(folder)}/`}"\${file##*.}"`;
  const all = `${folder === "." ? "." : word(folder)}/*.*`;
  return () => ({
    change: `for file in ${all}; do if [ -f "$file" ]; then mkdir -p ${target} && mv -n "$file" ${target}/; fi; done`,
  });
}
