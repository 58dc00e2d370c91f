// Orders for files as wholes: to delete, move, copy, rename or pack them, and to make a folder for them.
import { basename, dirname, extname, join } from "node:path";
import { folderToMake, NAME } from "../../steps.ts";
import { word } from "../actions/commands.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { bare, folderNamed } from "../look/described.ts";
import { endingsIn, reachesSubfolders } from "../meaning.ts";
import { type Asked, filesMeant, type Meant, making, operands, type Pending, type Recipe } from "./recipe.ts";

const DELETE = /^(?:delete|remove|erase|get rid of|clean (?:up|out)|clear out|wipe|nuke|trash|purge|rm) (.+)/i;
const EMPTY = /^(?:empty|truncate|blank)(?: out)? (.+?)(?:,? \(?(?:but )?keep\w* (?:the files?|them|it)\)?)?$/i;
const TRANSFER = /^(move|put|copy|rename|back up) (.+?)(?: (?:to|into|as) (.+)| (?:in )?(there)| in (.+))$/i;
const BESIDE = /,? (?:right )?(?:next to (?:it|the original)|beside it|in the same (?:folder|directory|place))$/i;
const HERE = /,? (?:here|in (?:this|the current) (?:folder|directory))$/i;
const NEW_FOLDER = new RegExp(
  `^(?:an? |the |my |their own )?(?:new )?(?:(?:sub)?(?:folder|directory) (?:called |named )?)?(${NAME})(?: (?:sub)?(?:folder|directory))?$`,
  "iu",
);
const NEW_FILE = /^(?:an? )?(?:new )?(?:file )?(?:called |named )?("[^"]+\.\w+"|'[^']+\.\w+'|[\w./-]*\.\w+)$/i;
const PACK =
  /^(?:zip|tar|pack|archive|compress|bundle|put)(?: up)? (.+?)(?: up)? (?:into|to|as|in) (?:an? (?:\w+ ){0,2}(?:called|named) )?([\w./-]+\.(zip|tar\.gz|tgz|tar))$/i;
const MODE = /^make (.+) (executable|read[- ]only)$/i;
const BY_ENDING =
  /^(?:sort|organi[sz]e|group|move) (.+?) (?:into (?:sub)?folders (?:of it )?)?(?:by|per|named after)(?: their)? (?:file )?(?:extension|ending)s?(?:, such as \S+)?$/i;

export const HANDLING: readonly Recipe[] = [
  makeFolder,
  remove,
  empty,
  pack,
  changeEndings,
  respell,
  changePrefix,
  byEnding,
  transfer,
  changeMode,
  gzip,
];

function makeFolder({ said, dialogue }: Asked): Pending | undefined {
  const made = folderToMake(said);
  const parent = made?.inside ? folderNamed(made.inside, dialogue.survey) : ".";
  return made && parent ? () => ({ change: `mkdir -p ${word(join(parent, made.name))}` }) : undefined;
}

function remove({ said, subject, dialogue }: Asked): Pending | undefined {
  const [, phrase] = DELETE.exec(said) ?? [];
  if (!phrase) return undefined;
  // "The backups" are the files in that folder.
  const isWhole = /\b(?:folder|directory|dir)$/i.test(phrase) && !/^clea|\b(?:in|from|under|this)\b/i.test(said);
  const isBare =
    /^[\w./-]*[^s]$/.test(phrase) &&
    subject !== "text" &&
    subject !== "git" &&
    dialogue.survey.folders.includes(bare(phrase));
  const folder = isWhole || isBare ? folderNamed(phrase, dialogue.survey) : undefined;
  if (folder) return () => ({ change: `rm -r ${word(folder)}` });
  const meant = filesMeant(phrase, dialogue);
  const areFolders = /\b(?:folders|directories)\b/i.test(phrase) && !/\bfiles\b/i.test(phrase);
  // These verbs are for lines and names too, and with no test they would take every file.
  const isOfAll = /^(?:(?:all|the|every|my|this|files?|everything|in|here|folder|directory) ?)+$/i.test(phrase);
  if (isOfAll || areFolders || !(subject === "files" || meant?.isExact) || /\bfrom \S+\.\w+$/.test(phrase))
    return undefined;
  return onFiles(meant, dialogue, (files) => `rm ${files}`);
}

function empty({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase] = EMPTY.exec(said) ?? [];
  const meant = phrase ? filesMeant(phrase, dialogue) : undefined;
  return onFiles(meant, dialogue, (files, paths) => {
    // To empty a folder is to delete what is in it.
    if (!meant?.isExact && paths.length > 1) return undefined;
    return paths.length > 1 ? `for file in ${files}; do : > "$file"; done` : `: > ${files}`;
  });
}

function transfer({ said, subject, dialogue }: Asked): Pending | undefined {
  const order = said.replace(BESIDE, "").replace(HERE, "");
  const [, verb = "", phrase = "", to, there, inside] = TRANSFER.exec(order) ?? [];
  const [, name] = NEW_FILE.exec(to ?? "") ?? [];
  const program = /copy|back/i.test(verb) ? "cp" : "mv";
  if (name && !/put/i.test(verb)) {
    const meant = filesMeant(phrase, dialogue);
    if (!meant?.isExact && subject === "text") return undefined;
    return onFiles(meant, dialogue, (file, [path = "", ...more]) => {
      const isBeside = /rename/i.test(verb) || BESIDE.test(said) || !(HERE.test(said) || phrase.includes("/"));
      const target = join(isBeside && !name.includes("/") ? dirname(path) : ".", bare(name));
      // Lines of one file are meant where the other is there already, and a conversion where it has another type.
      const isOther =
        program === "cp" &&
        ![extname(path), ".bak", ".orig", ".old"].includes(extname(target)) &&
        !path.includes(basename(target));
      if (more.length > 0 || isOther || dialogue.survey.paths.includes(target)) return undefined;
      return `${making(dirname(target), dialogue)}${program} ${file} ${word(target)}`;
    });
  }
  const folder = /rename/i.test(verb) ? undefined : targetIn(to ?? there ?? inside ?? "", dialogue);
  const meant = folder ? filesMeant(phrase.replace(HERE, ""), dialogue, folder) : undefined;
  const isNew = !dialogue.survey.folders.includes(folder ?? "") && !/folder|directory|\/$/i.test(to ?? inside ?? "");
  if (
    !folder ||
    !meant ||
    (isNew && subject === "text" && !meant.isExact) ||
    /\bfolders?$/i.test(phrase.replace(HERE, ""))
  )
    return undefined;
  return async (): Promise<Plan | undefined> => {
    const all = (await meant.paths()) ?? [];
    // Where some lie loose, those that have been put away stay where they are.
    const loose = all.filter((path) => !path.includes("/"));
    const isOfLoose =
      program === "mv" &&
      loose.length > 0 &&
      !reachesSubfolders(said) &&
      !/ (?:and|or) |,/.test(phrase.replace(/\.\w+,? (?:and |or )?/g, ""));
    const paths = isOfLoose ? loose : all;
    const targets = new Set(paths.map((path) => join(folder, basename(path))));
    if (paths.length === 0 || targets.size < paths.length || dialogue.survey.paths.some((path) => targets.has(path)))
      return undefined;
    return {
      change: `${making(folder, dialogue)}${program} ${operands(paths, dialogue)} ${word(`${folder}/`)}`,
      operands: paths,
    };
  };
}

/** The folder that files are to go to, which may be a new one. */
function targetIn(phrase: string, { survey, before }: Dialogue): string | undefined {
  if (/^(?:it|there|that|(?:that|the new) (?:folder|directory))$/i.test(phrase)) return before.folder;
  const [, name] = NEW_FOLDER.exec(phrase) ?? [];
  if (!name || /^(?:folder|directory|trash|bin|root|top|desktop|home|git|place)$|\.[a-z]\w*$/i.test(name))
    return undefined;
  return (!/\bnew\b/i.test(phrase) && folderNamed(name, survey)) || bare(name);
}

function pack({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase, name = "", type] = PACK.exec(said) ?? [];
  if (!phrase || dialogue.survey.paths.includes(name)) return undefined;
  const start = `${making(dirname(name), dialogue)}${type === "zip" ? "zip -r" : type === "tar" ? "tar -cf" : "tar -czf"} ${word(name)}`;
  const folder = folderNamed(phrase, dialogue.survey);
  if (folder && !name.startsWith(`${folder}/`)) {
    const inside = dialogue.survey.paths.filter((path) => path.startsWith(`${folder}/`));
    return () => ({ change: `${start} ${word(folder)}`, operands: inside });
  }
  return onFiles(filesMeant(phrase, dialogue), dialogue, (files) => `${start} ${files}`);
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
    return new Set(targets).size === paths.length ? moves.join(" && ") : undefined;
  });
}

function byEnding({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase] = BY_ENDING.exec(said) ?? [];
  const folder =
    phrase &&
    (folderNamed(phrase, dialogue.survey) ??
      (/^(?:(?:the|all|files|everything|here|in|this|folder) ?)+$/i.test(phrase) && "."));
  if (!folder) return undefined;
  const target = `${folder === "." ? "" : `${word(folder)}/`}"\${file##*.}"`;
  const all = `${folder === "." ? "." : word(folder)}/*.*`;
  return () => ({
    change: `for file in ${all}; do if [ -f "$file" ]; then mkdir -p ${target} && mv -n "$file" ${target}/; fi; done`,
  });
}

/** `commandFor` gets the files as operands, and as paths. */
function onFiles(
  meant: Meant | undefined,
  dialogue: Dialogue,
  commandFor: (files: string, paths: string[]) => string | undefined,
): Pending | undefined {
  if (!meant) return undefined;
  return async (): Promise<Plan | undefined> => {
    const paths = await meant.paths();
    const change = paths && commandFor(operands(paths, dialogue), paths);
    return change ? { change, operands: paths } : undefined;
  };
}
