// Orders for files as wholes: to delete, move, copy, rename or pack them, and to make a folder for them.
import { basename, dirname, extname, join } from "node:path";
import { folderToMake, NAME } from "../../steps.ts";
import { word } from "../actions/commands.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { LEFTOVER } from "../look/bearing.ts";
import { bare } from "../look/clues.ts";
import { described, folderNamed } from "../look/described.ts";
import { reachesSubfolders } from "../meaning.ts";
import {
  type Asked,
  DELETE,
  exists,
  filesMeant,
  making,
  onFiles,
  operands,
  type Pending,
  type Recipe,
} from "./recipe.ts";

const REMOVE = new RegExp(`^(${DELETE}|clean (?:up|out)|clear out) (.+)`, "i");
const STANDS_ALONE = /^(?:(?:the|any|all(?: the)?) \S+ (?:files?|folders?|director(?:y|ies))|[\w./-]+)$/i;
const EMPTY =
  /^(?:empty|truncate|blank)(?: out)? (.+?)(?:,? \(?(?:but )?(?:keep\w*|(?:don'?t|do not|without) (?:delet|remov)\w+) (?:the files?|them|it)\)?)?$/i;
const TRANSFER =
  /^(move|put|copy|rename|back up) (.+?)(?: (?:to|into|as) (.+)| (?:in )?(there)(?: as well)?| in (?!.* (?:to|into) )(.+)| (in))$/i;
const COPY_OF = /^(?:make|save|create|keep) a (?:backup )?copy of /i;
const FOLDER_WITH =
  /^(?:(?:make|create) a (?:new )?|new )folder (?:called |named )?(\S+) with (?:a copy|copies) of (.+)/i;
const BESIDE = /,? (?:right )?(?:next to (?:it|the original)|beside it|in the same (?:folder|directory|place))$/i;
const HERE = /,? (?:here|in (?:this|the current) (?:folder|directory))$/i;
const NEW_FOLDER = new RegExp(
  `^(?:an? |the |my |their own )?(?:new )?(?:top[- ]level )?(?:(?:sub)?(?:folder|directory) (?:called |named )?)?(${NAME})(?: (?:sub)?(?:folder|directory))?$`,
  "iu",
);
const NEW_FILE = /^(?:an? )?(?:new )?(?:file )?(?:called |named )?("[^"]+\.\w+"|'[^']+\.\w+'|[\w./-]*\.\w+)$/i;
/** After "rename it to", these say how the name is to change. */
const NO_NAME = /^(?:md|txt|csv|json|ya?ml|html?|jpe?g|png|pdf|[jt]sx?|py|sh|bak)$|case$/i;
const PACK =
  /^(?:zip|tar|pack|archive|compress|bundle|put)(?: up)? (.+?)(?: up)? (?:into|to|as|in) (?:an? (?:\w+ ){0,2}(?:called|named) )?([\w./-]+\.(zip|tar\.gz|tgz|tar))$/i;
const MODE = /^make (.+) (executable|read[- ]only)$/i;

export const HANDLING: readonly Recipe[] = [
  makeFolder,
  removeEach,
  remove,
  empty,
  pack,
  toName,
  renameFolder,
  toFolder,
  toOthers,
  changeMode,
  gzip,
];

function makeFolder({ said, dialogue }: Asked): Pending | undefined {
  const made = folderToMake(said);
  const parent = made?.inside ? folderNamed(made.inside, dialogue.survey) : ".";
  return made && parent ? () => ({ change: `mkdir -p ${word(join(parent, made.name))}` }) : undefined;
}

/** Things of several sorts, such as some files and a folder, have a command each. */
function removeEach(asked: Asked): Pending | undefined {
  const [, verb, phrase = ""] = REMOVE.exec(asked.said) ?? [];
  const parts = phrase.split(/,? and /);
  const each = parts.flatMap((part) => remove({ ...asked, said: `${verb} ${part}` }) ?? []);
  // A condition or a place may be said of all parts.
  if (parts.length < 2 || each.length < parts.length || parts.some((part) => !STANDS_ALONE.test(part)))
    return undefined;
  return async (): Promise<Plan | undefined> => {
    const plans = await Promise.all(each.map((pending) => pending()));
    const changes = plans.flatMap((plan) => (plan && "change" in plan ? plan.change : []));
    return changes.length === parts.length ? { change: changes.join(" && ") } : undefined;
  };
}

function remove({ said, subject, dialogue }: Asked): Pending | undefined {
  const [, verb = "", phrase] = REMOVE.exec(said) ?? [];
  if (!phrase || subject === "git" || /\bfrom (?:\S+\.\w+|(?:the |this )?(?:repo\w*|git))$/i.test(phrase))
    return undefined;
  const isOnlyTidying = /^clea/i.test(verb);
  // "The backups" are the files in that folder.
  const isWhole = /\b(?:folder|directory|dir)\b/i.test(phrase) || (/^[\w./-]*[^s]$/.test(phrase) && subject !== "text");
  const folder = isWhole && !isOnlyTidying ? folderNamed(phrase, dialogue.survey) : undefined;
  if (folder) return () => ({ change: `rm -r ${word(folder)}` });
  const hollow = /\bempty\b/i.test(phrase)
    ? described(phrase.replace(/^any /i, ""), dialogue.survey, "")?.search
    : undefined;
  if (hollow?.includes(" -type d")) return () => ({ change: `${hollow} -delete` });
  const meant = filesMeant(phrase, dialogue, { destroys: true });
  // These verbs are for lines and names too.
  if (subject !== "files" && (!meant?.isExact || /\bfrom\b/i.test(phrase))) return undefined;
  return onFiles(meant, dialogue, (files, paths) =>
    isOnlyTidying && !paths.every((path) => LEFTOVER.test(path)) ? undefined : `rm ${files}`,
  );
}

function empty({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase] = EMPTY.exec(said) ?? [];
  // To empty a folder is to delete what is in it.
  const { survey } = dialogue;
  if (!phrase || /\beverything\b/i.test(phrase) || phrase.split(/,? and |, /).some((part) => folderNamed(part, survey)))
    return undefined;
  return onFiles(filesMeant(phrase, dialogue, { destroys: true }), dialogue, (files, paths) => {
    if (!paths.every((path) => survey.texts.has(path) || path.endsWith(".log"))) return undefined;
    return paths.length > 1 ? `for file in ${files}; do : > "$file"; done` : `: > ${files}`;
  });
}

/** One file gets a new name, or a copy with one. */
function toName({ said, subject, dialogue }: Asked): Pending | undefined {
  const [, verb = "", phrase = "", to = ""] =
    TRANSFER.exec(said.replace(BESIDE, "").replace(HERE, "").replace(COPY_OF, "copy ")) ?? [];
  // A file keeps its ending where the new name gives none.
  const isCalledSo = dialogue.survey.paths.some((path) => extname(path) && basename(path, extname(path)) === phrase);
  const isStem =
    /^rename .* to [\w-]+$/i.test(said) &&
    !NO_NAME.test(to) &&
    (/ (?:note|post|page)$/i.test(phrase) ||
      (isCalledSo && subject === "files" && !folderNamed(phrase, dialogue.survey)));
  const [, name = isStem ? to : undefined] = NEW_FILE.exec(to) ?? [];
  const meant = name && !/put/i.test(verb) ? filesMeant(phrase, dialogue) : undefined;
  if (!name || (!meant?.isExact && !isStem && subject === "text")) return undefined;
  const program = /copy|back/i.test(verb) ? "cp" : "mv";
  return onFiles(meant, dialogue, (file, [path = "", ...more]) => {
    const isBeside = /rename/i.test(verb) || BESIDE.test(said) || !(HERE.test(said) || phrase.includes("/"));
    const target = join(
      isBeside && !name.includes("/") ? dirname(path) : ".",
      bare(name) + (isStem ? extname(path) : ""),
    );
    const isConversion =
      program === "cp" &&
      extname(target) !== extname(path) &&
      !LEFTOVER.test(target) &&
      !path.includes(basename(target));
    if (more.length > 0 || isConversion || exists(target, dialogue)) return undefined;
    return `${making(dirname(target), dialogue)}${program} ${file} ${word(target)}`;
  });
}

function renameFolder({ said, subject, dialogue }: Asked): Pending | undefined {
  const [, phrase = "", to = ""] = /^rename (.+?) to ("[^"]+"|'[^']+'|[\p{L}\p{N}_ -]+)$/iu.exec(said) ?? [];
  const folder = subject === "files" || /\bfolder\b/i.test(phrase) ? folderNamed(phrase, dialogue.survey) : undefined;
  // Without quotes, further words may be a remark.
  const isName =
    /^["']|^\S+$/.test(to) ||
    (/^[\p{Lu}\p{N}]/u.test(to) && to.split(" ").length <= 3 && !/ (?:too|now|in|if|and|as)\b/.test(to));
  const target = folder && join(dirname(folder), bare(to));
  return folder && target && isName && !NO_NAME.test(to) && !exists(target, dialogue)
    ? () => ({ change: `mv ${word(folder)} ${word(target)}` })
    : undefined;
}

function toFolder({ said, subject, dialogue }: Asked): Pending | undefined {
  const [, verb = "", object = "", ...places] =
    TRANSFER.exec(said.replace(FOLDER_WITH, "copy $2 to the $1 folder").replace(HERE, "").replace(/ too$/, "")) ?? [];
  const phrase = object.replace(HERE, "");
  const target = /rename/i.test(verb) ? undefined : targetIn(places.find(Boolean) ?? "", dialogue);
  // A bare name is the folder's own, and not a word for its files.
  const isFolder = /\bfolders?$/i.test(phrase) || dialogue.survey.folders.includes(bare(phrase));
  const meant = target && !isFolder ? filesMeant(phrase, dialogue, { target }) : undefined;
  if (!target || (subject === "text" && !meant?.isExact && !exists(target, dialogue))) return undefined;
  const program = /copy|back/i.test(verb) ? "cp" : "mv";
  const isOfOneSort = !/ (?:and|or) |,/.test(phrase.replace(/(?<![\w-])\.\w+,? (?:and |or )?/g, ""));
  return (
    meant &&
    (async (): Promise<Plan | undefined> => {
      const all = (await meant.paths()) ?? [];
      // Where some lie loose, those that have been put away stay where they are.
      const loose = all.filter((path) => !path.includes("/"));
      const paths = program === "mv" && loose.length > 0 && isOfOneSort && !reachesSubfolders(said) ? loose : all;
      const targets = [...new Set(paths.map((path) => join(target, basename(path))))];
      if (paths.length === 0 || targets.length < paths.length || targets.some((path) => exists(path, dialogue)))
        return undefined;
      const change = `${making(target, dialogue)}${program} ${operands(paths, dialogue)} ${word(`${target}/`)}`;
      return { change, operands: paths };
    })
  );
}

/** Loose files join those like them, or those in a folder that is named. */
function toOthers({ said, subject, dialogue }: Asked): Pending | undefined {
  const [, verb, phrase = "", others = ""] =
    /^(move|put) (.+?) (?:in )?with (?:the |my )?(.+?)(?: stuff| documents| docs| files)?$/i.exec(said) ?? [];
  const named = folderNamed(others.replace(/^other /i, ""), dialogue.survey);
  if (named) return toFolder({ said: `${verb} ${phrase} into "${named}" folder`, subject, dialogue });
  const meant = /^(?:others|other ones|rest)$/i.test(others) ? filesMeant(`all ${phrase}`, dialogue) : undefined;
  return onFiles(meant, dialogue, (_, paths) => {
    const loose = paths.filter((path) => !path.includes("/"));
    const [target, ...more] = new Set(paths.filter((path) => path.includes("/")).map(dirname));
    if (!target || more.length > 0 || loose.length === 0 || loose.some((path) => exists(join(target, path), dialogue)))
      return undefined;
    return `mv ${operands(loose, dialogue)} ${word(`${target}/`)}`;
  });
}

/** The folder that files are to go to. One that is not there must be called a folder, as any word may follow "to". */
function targetIn(phrase: string, { survey, before }: Dialogue): string | undefined {
  if (/^(?:it|in|there|that|(?:that|the new) (?:folder|directory))$/i.test(phrase)) return before.folder;
  const [, name] = NEW_FOLDER.exec(phrase) ?? [];
  if (!name || /^(?:folder|directory|trash|root|top|main|home|parent|same|other|current|this)$|\.[a-z]\w*$/i.test(name))
    return undefined;
  const known = /\bnew\b/i.test(phrase) ? undefined : folderNamed(name, survey);
  return known ?? (/folder|directory|\//i.test(phrase) ? bare(name) : undefined);
}

function pack({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase, name = "", type] = PACK.exec(withArchiveNamed(said, dialogue)) ?? [];
  if (!phrase || exists(name, dialogue)) return undefined;
  const start = `${making(dirname(name), dialogue)}${type === "zip" ? "zip -r" : type === "tar" ? "tar -cf" : "tar -czf"} ${word(name)}`;
  const folder = folderNamed(phrase, dialogue.survey);
  if (folder && !name.startsWith(`${folder}/`)) {
    const inside = dialogue.survey.paths.filter((path) => path.startsWith(`${folder}/`));
    return () => ({ change: `${start} ${word(folder)}`, operands: inside });
  }
  return onFiles(filesMeant(phrase, dialogue), dialogue, (files) => `${start} ${files}`);
}

/** A folder's archive has its name, unless the goal gives another. */
function withArchiveNamed(said: string, { survey }: Dialogue): string {
  const [, phrase = ""] = /^zip(?: up)? (.+?)(?: up)?$/i.exec(said) ?? [];
  const folder = folderNamed(phrase, survey);
  return folder ? `zip ${phrase} as ${basename(folder).replace(/[^\w.-]+/g, "-")}.zip` : said;
}

function gzip({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase] = /^gzip (.+)/i.exec(said) ?? [];
  return onFiles(phrase ? filesMeant(phrase, dialogue) : undefined, dialogue, (_, paths) => {
    const plain = paths.filter((path) => !path.endsWith(".gz"));
    return plain.length > 0 ? `gzip ${operands(plain, dialogue)}` : undefined;
  });
}

function changeMode({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase, mode = ""] = MODE.exec(said) ?? [];
  const meant = phrase ? filesMeant(phrase, dialogue) : undefined;
  return onFiles(meant, dialogue, (files) => `chmod ${/^e/i.test(mode) ? "+x" : "a-w"} ${files}`);
}
