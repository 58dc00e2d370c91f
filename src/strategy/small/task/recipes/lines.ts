// Orders for the lines of a file that need no judgement: to sort them, drop repeats, join files, or add a given text.
// A small model does these by eye, or with a filter that spoils a header.
import { basename, dirname, extname } from "node:path";
import { quoted } from "../../../../shell/quoting.ts";
import { signOf } from "../actions/awk.ts";
import { appendCommand, belowHeader, joinCommand, sortCommand, word, writeBackCommand } from "../actions/commands.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { referredTo } from "../look/before.ts";
import { bare } from "../look/clues.ts";
import { folderNamed } from "../look/described.ts";
import { TABLE } from "../look/survey.ts";
import { type Asked, exists, filesMeant, making, operands, type Pending, type Recipe } from "./recipe.ts";

const SORT =
  /^(?:sort|alphabeti[sz]e) (?:the (?:lines|rows|entries) (?:of|in) )?(.+?)(?: by (?:the )?(\w+)(?: column)?)?((?:,? (?:alphabetically|a[- ](?:to )?z|numerically|in place|ascending|descending|in reverse|in alphabetical order|(?:high|larg|bigg|new|low|small|old)est first|and save(?: it)?))*)$/i;
const FALLING = /descending|reverse|(?:high|larg|bigg|new|lat)est/i;
const DEDUPE =
  /^(?:de-?dup(?:e|licate)|(?:remove|delete|drop) (?:the |all |any )?(?:duplicates?|dupes|repeated)(?: \w+)? (?:from|in)) (.+)/i;
const DEDUPE_IT =
  /^(?:remove|delete|drop) (?:the |all |any )?(?:duplicates|dupes|repeats|duplicate (?:lines|rows|entries))$/i;
const BLANKS =
  /^(?:remove|delete|drop|strip|get rid of) (?:the |all |any )*(?:blank|empty) lines (?:from|in|out of) (.+)/i;
const MERGE =
  /^(?:merge|combine|concatenate|join) (.+?) into (?:an? |one )?(?:single |new )?(?:file )?(?:called |named )?([\w./-]+\.\w+)(.*)/i;
const MERGE_WORDS =
  /\b(?:\w+ first|originals|here|with|just|only|one|a|single|the|header|row|line|lines|and|keep|keeping|once|sorted|without|no|duplicates?|dupes|in|order)\b|,/gi;
/** A column that tells which file each row is from. */
const ORIGIN =
  /\b(?:and |with |add(?:ing)? )+an? (?:new |extra )?(first |last )?(?:(\w+) )?column((?: added| at the \w+| first| last)*)(?: (?:saying|for|with|that says) (?:which|the) (\w+)(?: (?:it|each row|they) (?:is|are|came) from)?)?(?: (?:taken )?from the file ?names?)?/i;
const SAVE =
  /^(?:save|copy|write|put|extract|export|pull) (?:all )?(?:the )?(.+) (?:to|into|in) ([\w./-]+\.\w+)(?: here)?$/i;
const LINES_WITH = /^lines (?:of|in|from) (.+) (?:that (?:contain|have|mention)|containing|with) ("[^"]+"|\S+)$/i;
const LEVEL = /^(error|warning)s?(?: lines)? (?:of|in|from|out of) (.+)$/i;
const TEXT = `("[^"]+"|'[^']+')`;
const CREATE = new RegExp(
  `^(?:create|make|add) (?:an? )?(?:new )?(?:file )?(?:called |named )?([\\w./-]+)(?: file)? (?:with|containing|that says|saying)(?: just| only)?(?: the)?(?: line| text| heading| content)? ${TEXT}(?: in it)?$`,
  "i",
);
const APPEND = new RegExp(
  `^(?:append|add) (?:the |a )?(?:line )?${TEXT} (?:(?:to|at) the (?:end|bottom) of|as (?:a|the) last line (?:of|in)|(?<=^append.*)to) (.+)`,
  "i",
);
const IGNORE =
  /^(?:(?:git ?)ignore (.+)|(?:add|put) (.+) (?:to|in) (?:the |my )?\.?gitignore(?: file)?|(?:make (?:sure )?|have |tell )git (?:to )?ignores? (.+?)(?: from now on)?|make (.+) ignored by git)$/i;

export const LINES: readonly Recipe[] = [sort, dedupe, dropBlanks, merge, saveFinds, create, append, ignore];

function sort({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase, column, manner = ""] = SORT.exec(said) ?? [];
  return onText(phrase, dialogue, (path, text) => {
    const lines = text.trimEnd().split(/\r?\n/);
    const isTable = TABLE.test(path) && /[,;\t]/.test(lines[0] ?? "");
    const start = isTable ? 1 : /^#/.test(lines[0] ?? "") ? (lines[1] ? 1 : 2) : 0;
    const rows = lines.slice(start);
    const isNumeric = /numeric/i.test(manner) || rows.every((row) => /^-?\d+(?:\.\d+)?$/.test(row));
    const sorting = column
      ? isTable && rowSorting([path], column, manner, dialogue)
      : `sort -${isNumeric ? "n" : "f"}${FALLING.test(manner) ? "r" : ""}`;
    // Sections and nested lines would be torn apart.
    if (!sorting || rows.some((row) => /^(?:\s|#|$)/.test(row))) return undefined;
    const file = word(path);
    return start === 0
      ? `${sorting} -o ${file} ${file}`
      : writeBackCommand(`head -n ${start} ${file} && tail -n +${start + 1} ${file} | ${sorting}`, path);
  });
}

function dedupe({ said, dialogue }: Asked): Pending | undefined {
  const order = said.replace(
    /,? (?:but |and |while )?(?:keep|preserv)\w* (?:the |their |its )?(?:original )?order$/i,
    "",
  );
  const phrase = DEDUPE.exec(order)?.[1] ?? (DEDUPE_IT.test(order) ? "it" : undefined);
  return onText(phrase, dialogue, (path, text) => {
    const lines = text.split("\n").filter((line) => line.trim());
    // In code, equal lines are no repeats. Where none are equal, something else is meant.
    if ((new Set(lines).size === lines.length && path !== dialogue.before.it) || lines.some((line) => /^\s/.test(line)))
      return undefined;
    return writeBackCommand(`awk '!NF || !seen[$0]++' ${word(path)}`, path);
  });
}

function dropBlanks({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase] = BLANKS.exec(said) ?? [];
  return onText(phrase, dialogue, (path) => writeBackCommand(`grep '[^[:space:]]' ${word(path)}`, path));
}

function merge({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase = "", target = "", whole = ""] = MERGE.exec(said) ?? [];
  const origin = ORIGIN.exec(whole);
  const manner = whole.replace(ORIGIN, "");
  const { survey } = dialogue;
  const meant = phrase
    ? filesMeant(
        phrase
          .replace(/\b(?:both|two|three|four|monthly|daily|weekly|yearly|(?:year|month|week)s(?= of)) /gi, "")
          .replace(/^/, "all "),
        dialogue,
      )
    : undefined;
  const [byColumn = "", by, column = by] = /\b(?:sorted|ordered) by (\w+)|\bin (\w+) order\b/i.exec(manner) ?? [];
  if (!meant || manner.replace(byColumn, "").replace(MERGE_WORDS, "").trim() || exists(target, dialogue))
    return undefined;
  return async (): Promise<Plan | undefined> => {
    const found = (await meant.paths())?.filter((path) => extname(path) === extname(target)) ?? [];
    const lineOf = (path: string, at: number): string => survey.texts.get(path)?.text.split("\n")[at] ?? "";
    const isTable = TABLE.test(target);
    if (
      found.length < 2 ||
      found.some((path) => !survey.texts.has(path) || (isTable && lineOf(path, 0) !== lineOf(found[0] ?? "", 0)))
    )
      return undefined;
    // In the order in which they are named, or else in that of their first dates.
    const placeOf = (path: string): number => phrase.indexOf(basename(path, extname(path)).split(/[-_]/).at(-1) ?? "");
    const dateOf = (path: string): string => /\d{4}-\d\d-\d\d/.exec(lineOf(path, 1))?.[0] ?? "";
    const paths = found.toSorted((a, b) => placeOf(a) - placeOf(b) || dateOf(a).localeCompare(dateOf(b)));
    const [isSorted, isUnique] = [/sorted/i.test(manner), /dup/i.test(manner)];
    const sorting =
      isTable && column ? rowSorting(paths, column, manner, dialogue) : isSorted && !isTable && !column && "sort";
    if (!sorting && (isSorted || column)) return undefined;
    const test = isUnique ? "!seen[$0]++" : "";
    const files = String(paths) === String(found) ? operands(paths, dialogue) : paths.map(word).join(" ");
    const plain = isTable ? joinCommand(files, test) : `awk ${quoted(test || "1")} ${files}`;
    const joined = origin ? isTable && !sorting && !test && withOrigin(paths, origin, dialogue) : plain;
    if (!joined) return undefined;
    return {
      change: `${making(dirname(target), dialogue)}${joined}${sorting ? ` | ${isTable ? belowHeader(sorting) : sorting}` : ""} > ${word(target)}`,
      operands: paths,
    };
  };
}

/** Each row gets the part of its file's name that the other names do not share. */
function withOrigin(paths: readonly string[], origin: RegExpExecArray, { survey }: Dialogue): string | undefined {
  const [, order = "", called, place = "", named] = origin;
  const texts = paths.map((path) => survey.texts.get(path)?.text ?? "");
  const [sign = ","] = /[,;\t]/.exec(texts[0] ?? "") ?? [];
  const stems = paths.map((path) => basename(path, extname(path)));
  const shared = stems[0]?.split("_").filter((part) => stems.every((stem) => stem.split("_").includes(part))) ?? [];
  const labels = stems.map((stem) =>
    stem
      .split("_")
      .filter((part) => !shared.includes(part))
      .join("_"),
  );
  const name = called ?? named;
  // Any other column must be worked out from the rows.
  const isOfName =
    /file/i.test(origin[0]) ||
    /^(?:source|origin)$/i.test(name ?? "") ||
    labels.every((label) => (name === "year" ? /^\d{4}$/.test(label) : name && label.startsWith(name)));
  if (!name || !isOfName || texts.join().includes("\r") || !labels.every((label) => /^\w[\w -]*$/.test(label)))
    return undefined;
  const cells = /last|end/i.test(order + place) ? "$0, cell" : "cell, $0";
  const program = `{ cell = FNR == 1 ? "${name}" : label } NF && (FNR > 1 || NR == 1) { print ${cells} }`;
  const files = paths.map((path, at) => `${word(`label=${labels[at]}`)} ${word(path)}`);
  return `awk -v OFS=${signOf(sign)} ${quoted(program)} ${files.join(" ")}`;
}

/** A filter that sorts the rows of these tables by a column. It can part no quoted cells, and order no dates that start with the day. */
function rowSorting(
  paths: readonly string[],
  column: string,
  manner: string,
  { survey }: Dialogue,
): string | undefined {
  const tables = paths.map((path) => survey.texts.get(path)?.text.trimEnd().split(/\r?\n/) ?? []);
  const [header = ""] = tables[0] ?? [];
  const sign = /[,;\t]/.exec(header)?.[0] ?? ",";
  const at = header.toLowerCase().split(sign).indexOf(column.toLowerCase());
  const cells = tables.flatMap((lines) => lines.slice(1)).map((row) => row.split(sign)[at] ?? "");
  const isSafe = !tables.flat().join().includes('"') && !cells.some((cell) => /^\d\d?[./]\d\d?[./]\d/.test(cell));
  return at >= 0 && isSafe ? sortCommand(sign, at + 1, cells, FALLING.test(manner)) : undefined;
}

function saveFinds({ said, dialogue }: Asked): Pending | undefined {
  const [, object = "", target = ""] = SAVE.exec(said) ?? [];
  const [, source, sought] = LINES_WITH.exec(object) ?? [];
  const [, level, log] = LEVEL.exec(object) ?? [];
  if (!target || exists(target, dialogue)) return undefined;
  return onText(source ?? log, dialogue, (path, text) => {
    const wanted = bare(sought ?? level?.toUpperCase().replace("WARNING", "WARN") ?? "");
    return text.includes(wanted) && !TABLE.test(path)
      ? `grep -F -e ${quoted(wanted)} ${word(path)} > ${word(target)}`
      : undefined;
  });
}

function create({ said, dialogue }: Asked): Pending | undefined {
  const [, name, text = ""] = CREATE.exec(said) ?? [];
  if (!name || !/\.|^[A-Z]+$/.test(name) || exists(name, dialogue)) return undefined;
  return () => ({
    change: `${making(dirname(name), dialogue)}printf '%s\\n' ${quoted(text.slice(1, -1))} > ${word(name)}`,
  });
}

function append({ said, dialogue }: Asked): Pending | undefined {
  const [, line = "", phrase] = APPEND.exec(said) ?? [];
  return onText(phrase, dialogue, (path, text) =>
    /\.json$/.test(path) ? undefined : appendCommand(path, text, [line.slice(1, -1)]),
  );
}

function ignore({ said, dialogue }: Asked): Pending | undefined {
  const { survey, before } = dialogue;
  const [, ...phrases] = IGNORE.exec(said) ?? [];
  const entryFor = (phrase: string): string | undefined => {
    const [, name = ""] = /^(?:the |all )?(\S+)(?: (?:files?|folder|directory))?$/i.exec(phrase) ?? [];
    const [earlier] = /^it$/i.test(name) ? (referredTo(name, before) ?? before.originals) : [];
    const removed = /^(?:it|them|those|that)$/i.test(name)
      ? [...new Set(before.removed?.map((one) => one.replace(/^.*\/(?=.)/, "")))]
      : [];
    const filled =
      /^(?:it|them)$/i.test(name) && !earlier && before.them.every((one) => dirname(one) === before.folder)
        ? before.folder
        : undefined;
    const folder = filled ?? folderNamed(phrase, survey);
    if (removed.length === 1) return removed[0];
    if (earlier || folder) return earlier ?? `${folder}/`;
    if (/^\.?\w+$/.test(name) && /files$/i.test(phrase) && !survey.paths.some((path) => basename(path) === name))
      return `*.${name.replace(".", "")}`;
    return /[.*/]/.test(name) ? bare(name) : undefined;
  };
  const entries = (phrases.find(Boolean)?.split(/,? and |, /) ?? []).map(entryFor);
  const text = survey.texts.get(".gitignore")?.text ?? (survey.paths.includes(".gitignore") ? undefined : "");
  if (entries.length === 0 || entries.includes(undefined) || text === undefined) return undefined;
  return () => ({ change: appendCommand(".gitignore", text, entries as string[]) });
}

/** For an order about one file, which has been read to its end. */
function onText(
  phrase: string | undefined,
  dialogue: Dialogue,
  commandFor: (path: string, text: string) => string | undefined,
): Pending | undefined {
  const meant = phrase ? filesMeant(phrase.replace(/^them$/i, "it"), dialogue) : undefined;
  if (!meant) return undefined;
  return async (): Promise<Plan | undefined> => {
    const [path = "", ...more] = (await meant.paths()) ?? [];
    const file = dialogue.survey.texts.get(path);
    const change = file?.whole && more.length === 0 && commandFor(path, file.text);
    return change ? { change } : undefined;
  };
}
