// The lists that a folder has, such as the keys of a bibliography or a column of names, and the places that may have their items.
import { basename } from "node:path";
import { quoted } from "../../../../shell/quoting.ts";
import { signOf } from "../actions/awk.ts";
import { findSkips, grepSkips, word } from "../actions/commands.ts";
import type { Dialogue } from "../dialogue.ts";
import { liveTexts, titleOf } from "../look/bearing.ts";
import { TABLE } from "../look/survey.ts";
import { asWord, hasWord, type Word } from "../look/words.ts";
import { READS_VARIABLE } from "./code.ts";
import { operands } from "./recipe.ts";

/** Some files, and the words by which a goal may name them. All files have no name. */
export interface Side {
  paths: readonly string[];
  name: string;
}

export interface List extends Side {
  /** The words for its items. */
  kind: string;
  /** Prints them. */
  command: string;
  /** An item that says little by itself is shown with its line of this file. */
  whole?: string;
}

export interface Holder extends Side {
  /** A command that succeeds where the place has `$name`. */
  test: string;
  /** Nearly the same, for choosing the pair. */
  has(item: string): boolean;
}

/** A way in which texts have items. */
interface Format {
  kind: string;
  /** Finds each, as both JavaScript and `grep -E` read it. */
  pattern: string;
  /** Cuts the item from what the pattern has found. */
  cut?: string;
  /** Gives the lines to search, where not all will do. */
  lines?: string;
  /** A file of such a name is this list, though the goal has no word for its items. */
  file?: RegExp;
  showsLine?: true;
}

export const LINKS = "links references scripts images pictures";
const FORMATS: readonly Format[] = [
  { kind: "entries", file: /\.bib$/, pattern: "^@[A-Za-z]+[{][^,]+", cut: "cut -d '{' -f 2" },
  {
    kind: "dependencies deps packages",
    file: /package\.json$/,
    lines: `sed -n '/"dependencies"/,/}/p'`,
    pattern: '"[^"]+": *"',
    cut: `cut -d '"' -f 2`,
  },
  { kind: "", file: /\.env\.\w+$/, pattern: "^[A-Za-z][A-Za-z0-9_-]*" },
  { kind: "imports", pattern: "^(import|from) [a-z][a-z0-9_]*", cut: "cut -d ' ' -f 2" },
  { kind: "env environment variables vars", pattern: READS_VARIABLE, cut: "grep -oE '[A-Z][A-Z0-9_]+$'" },
  {
    kind: LINKS,
    lines: "grep -hv ://",
    pattern: String.raw`[A-Za-z0-9_-]{1,80}\.(md|png|jpe?g|gif|svg|pdf|sh|html|css)\b|\[\[[A-Za-z0-9 _-]{1,80}\]\]`,
    cut: "tr -d '[]'",
  },
  { kind: "hosts servers ips", pattern: String.raw`([0-9]{1,3}\.){3}[0-9]{1,3}`, showsLine: true },
];

export function textsOf({ survey, request }: Dialogue): string[] {
  return liveTexts(survey, request).sort();
}

/** Each text, and the texts below each folder. */
export function sidesOf(dialogue: Dialogue): Side[] {
  const texts = textsOf(dialogue);
  const below = (name: string): Side => ({ paths: texts.filter((path) => path.startsWith(`${name}/`)), name });
  const files = texts.map((path) => ({ paths: [path], name: titleOf(path) }));
  return [...dialogue.survey.folders.map(below).filter(({ paths }) => paths.length > 1), ...files];
}

export function listsIn({ paths, name }: Side, words: readonly Word[], dialogue: Dialogue): List[] {
  const [path = "", ...more] = paths;
  if (more.length === 0 && TABLE.test(path)) return columnsOf(path, dialogue);
  return FORMATS.flatMap(({ kind, pattern, cut, lines, file, showsLine }) => {
    const isMeant = hasWord(kind, words) || (more.length === 0 && file);
    const hasItems = (one: string): boolean =>
      (file?.test(one) ?? !TABLE.test(one)) &&
      new RegExp(pattern, "m").test(dialogue.survey.texts.get(one)?.text ?? "");
    const holders = isMeant ? paths.filter(hasItems) : [];
    if (holders.length === 0) return [];
    const [files, grep] = [operands(holders, dialogue), `grep -hoE ${quoted(pattern)}`];
    const command = [lines ? `${lines} ${files} | ${grep}` : `${grep} ${files}`, cut].filter(Boolean).join(" | ");
    return { paths: holders, name, kind, command, whole: showsLine && holders.length === 1 ? holders[0] : undefined };
  });
}

/** Those whose cells all differ. Awk cannot part quoted cells. */
function columnsOf(path: string, { survey }: Dialogue): List[] {
  const text = survey.texts.get(path)?.text.trimEnd() ?? "";
  const [sign] = /[,;\t]/.exec(text) ?? [","];
  const [header = [], ...rows] = text.includes('"')
    ? []
    : text
        .split(/\r?\n/)
        .filter(Boolean)
        .map((line) => line.split(sign));
  // A title above the header, or a total below the rows, would be taken for an item.
  if (
    !rows.every((row) => row.length === header.length) ||
    header.includes("") ||
    /^(?:total|sum)/i.test(rows.at(-1)?.[0] ?? "")
  )
    return [];
  return header.flatMap((kind, at) => {
    const cells = new Set(rows.map((row) => row[at] ?? ""));
    // Any text has a small number somewhere.
    const areKeys =
      rows.length > 2 && cells.size === rows.length && ![...cells].some((cell) => /^[\d.]{0,3}$/.test(cell));
    const command = `awk -F ${signOf(sign)} 'NF && n++ { print $${at + 1} }' ${word(path)} | tr -d '\\r'`;
    // Elsewhere, people go by their first names.
    const arePeople = [...cells].every((cell) => /^\p{Lu}\p{Ll}+ \p{Lu}/u.test(cell));
    const commands = areKeys ? [command, ...(arePeople ? [`${command} | cut -d ' ' -f 1`] : [])] : [];
    return commands.map((one) => ({ paths: [path], name: path, kind, command: one, whole: path }));
  });
}

export function textIn(side: Side, dialogue: Dialogue): Holder {
  const text = side.paths.map((path) => dialogue.survey.texts.get(path)?.text).join("\n");
  let known: Set<string> | undefined;
  return {
    ...side,
    test: `grep -qiwF -e "$name" ${operands(side.paths, dialogue)}`,
    has(item: string): boolean {
      known ??= new Set(text.toLowerCase().match(/\w+/g));
      return (item.toLowerCase().match(/\w+/g) ?? []).every((part) => known?.has(part));
    },
  };
}

/** All other texts but those that only record what there is. BusyBox's grep can leave none out. */
export function textBeside({ paths: [own = "", ...more] }: List, dialogue: Dialogue): Holder[] {
  const { survey, coaching } = dialogue;
  if (more.length > 0 || coaching.tools === "BusyBox") return [];
  const isOfCode = own.endsWith("package.json");
  const records = [
    "*.log",
    "*.lock",
    "*-lock.*",
    "*.aux",
    "*.bbl",
    "*.bak",
    ...(isOfCode ? ["*.md"] : []),
    basename(own),
  ];
  const skips = grepSkips(survey.notOwn, coaching.tools) + records.map((one) => ` --exclude=${quoted(one)}`).join("");
  const paths = textsOf(dialogue).filter((path) => path !== own && !(isOfCode && path.endsWith(".md")));
  return [{ ...textIn({ paths, name: "" }, dialogue), test: `grep -rqiwIF${skips} -e "$name" .` }];
}

/** For items that are whole names of files. A note's may lack its ending. */
export function filesIn(folder: string, dialogue: Dialogue): Holder {
  const inside = dialogue.survey.paths.filter((path) => folder === "." || path.startsWith(`${folder}/`));
  const names = new Set(inside.map((path) => basename(path).toLowerCase()));
  return {
    ...namesIn(folder, dialogue),
    test: `find ${word(folder)} -iname "$name" -o -iname "$name.md" | grep -q .`,
    has: (item) => names.has(item.toLowerCase()) || names.has(`${item.toLowerCase()}.md`),
  };
}

/** For items that are parts of names, where an underscore parts words too. */
export function namesIn(folder: string, { survey }: Dialogue): Holder {
  const isHere = folder === ".";
  const names = survey.paths.filter((path) => isHere || path.startsWith(`${folder}/`));
  const text = names.join("\n").replaceAll("_", "-");
  return {
    paths: [],
    name: isHere ? "" : folder,
    test: `find ${word(folder)}${isHere ? findSkips(survey.notOwn) : ""} | tr _ - | grep -qiwF -e "\${name//_/-}"`,
    has: (item) => asWord(item.replaceAll("_", "-"), "i").test(text),
  };
}
