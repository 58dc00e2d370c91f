// The commands that carry out the model's typed actions. Being commands, they are shown, rated, previewed, undone and
// saved as any other is. Code writes them, so their quoting is right.
import { basename, dirname } from "node:path";
import { quoted } from "../../../../shell/quoting.ts";

/** Whose `sed` there is. */
export type Tools = "GNU" | "BSD" | "BusyBox";

export interface LineEdit {
  /** From 1. */
  line: number;
  old: string;
  /** Absent when the line is to go. */
  new?: string;
}

/** Parts of the names of variables that hold secrets, as both JavaScript and `sed` read them. */
const SECRET_NAMES = ["[Pp][Aa][Ss][Ss]", "PW", "SECRET", "TOKEN", "KEY", "AUTH", "DSN", "CRED", "SALT", "PRIVATE"];

export function namesSecret(variable: string): boolean {
  return SECRET_NAMES.some((part) => new RegExp(part).test(variable));
}

/** The text as one word of bash, which no program takes for an option if it is a path. */
export function word(text: string): string {
  if (text.startsWith("-")) return word(`./${text}`);
  return /^[\p{L}\p{N}_@%+=:,./-][\p{L}\p{N}_@%+=:,./~-]*$/u.test(text) ? text : quoted(text);
}

/** A pattern such as `my notes/*.md`, with its folder quoted and its star not. */
export function glob(pattern: string): string {
  const [folder = "", ending = ""] = pattern.split(/\*(?=[^*]*$)/);
  return `${folder && word(folder)}*${ending && word(ending)}`;
}

/** Whole files, each under its name where there are several. */
export function readCommand(paths: readonly string[]): string {
  return `${paths.length > 1 ? "tail -n +1" : "cat"} ${paths.map(word).join(" ")}`;
}

export function linesCommand(paths: readonly string[], wanted: readonly string[], context = 0): string {
  const patterns = wanted.map((text) => `-e ${quoted(text)}`).join(" ");
  return `grep -iFH${context > 0 ? ` -C ${context}` : ""} ${patterns} ${paths.map(word).join(" ")}`;
}

/** In a web server's log a status, such as 404 or 5xx, follows the quoted request. Elsewhere the same figure is a size. */
export function statusPattern(status: string, log: string): string | undefined {
  const isOfWeb = /^[1-5](?:\d\d|xx)$/i.test(status) && /HTTP\/[\d.]+" \d{3} /.test(log);
  return isOfWeb ? `" ${status.replace(/x/gi, "[0-9]")} ` : undefined;
}

/** The text of a pattern's files, and of those in the folders below. */
export function treeCommand(pattern: string): string {
  return `find ${word(dirname(pattern))} -type f -name ${quoted(basename(pattern))} -exec cat {} +`;
}

/** The file is written only once the whole pipeline has worked and has printed something, and keeps its mode and its links. */
export function writeBackCommand(pipeline: string, path: string): string {
  return `text=$(${pipeline}) && [ -n "$text" ] && printf '%s\\n' "$text" > ${word(path)}`;
}

/** The tests with which `find .` passes over what these folders hold, each after a space. */
export function findSkips(folders: readonly string[]): string {
  return folders.map((folder) => ` ! -path ${quoted(`./${folder}/*`)}`).join("");
}

/** The same for `grep -r`. BusyBox has no such option. */
export function grepSkips(folders: readonly string[], tools: Tools): string {
  return tools === "BusyBox" ? "" : folders.map((folder) => ` --exclude-dir=${word(folder)}`).join("");
}

/** `skips` come from `grepSkips`. */
export function searchCommand(texts: readonly string[], whole: boolean, skips: string, place: string): string {
  return `grep -rniIF${whole ? "w" : ""}${skips} ${texts.map((text) => `-e ${quoted(text)}`).join(" ")} ${word(place)}`;
}

/** The lines, in all files, that have each of the texts. */
export function sieveCommand(search: string, texts: readonly string[]): string {
  return [search, ...texts.map((text) => `grep -iF -e ${quoted(text)}`)].join(" | ");
}

/** Each line is found by its text where that is the only such line, so that the command can be saved and run again. */
export function editCommand(path: string, text: string, edits: readonly LineEdit[], tools: Tools): string {
  const scripts = edits.map(({ line, old, new: changed }) => {
    const isOnly = text.split(old).length === 2 && edits.length === 1;
    if (changed === undefined) return isOnly ? `/${pattern(old)}/d` : `${line}d`;
    const lines = text.includes("\r\n") ? changed.replaceAll("\n", "\r\n") : changed;
    return `${isOnly ? "" : line}s/${pattern(old)}/${replacement(lines)}/`;
  });
  return `${sed(tools)} ${quoted(scripts.join("; "))} ${word(path)}`;
}

export function replaceCommand(old: string, changed: string, paths: readonly string[], tools: Tools): string {
  return `${sed(tools)} ${quoted(`s/${wholly(old, tools)}/${replacement(changed)}/g`)} ${paths.map(word).join(" ")}`;
}

/**
 * The same in files such as `.env`, which nobody has read. A password may have the word in it, so only a variable's
 * name or its whole value is replaced, and never the value of one that is named as a secret.
 */
export function replaceUnseenCommand(old: string, changed: string, paths: readonly string[], tools: Tools): string {
  const scripts = [
    String.raw`s/^\([^=]*\)${wholly(old, tools)}/\1${replacement(changed)}/`,
    ...SECRET_NAMES.map((name) => `/^[^=]*${name}/b`),
    String.raw`s/^\([^=]*=[ "']*\)${pattern(old)}\(["'[:space:]]*\)$/\1${replacement(changed)}\2/`,
  ];
  return `${sed(tools)} ${scripts.map((script) => `-e ${quoted(script)}`).join(" ")} ${paths.map(word).join(" ")}`;
}

function wholly(text: string, tools: Tools): string {
  const [before, after] = tools === "BSD" ? ["[[:<:]]", "[[:>:]]"] : ["\\b", "\\b"];
  return `${/^\w/.test(text) ? before : ""}${pattern(text)}${/\w$/.test(text) ? after : ""}`;
}

/** Gives the lines that start so a new end, without showing their old one. It fails where there is no such line. */
export function lineCommand(path: string, start: string, end: string, tools: Tools): string {
  const script = `s/^${pattern(start)}[^[:cntrl:]]*/${replacement(start + end)}/`;
  return `grep -q -e ${quoted(`^${pattern(start)}`)} ${word(path)} && ${sed(tools)} ${quoted(script)} ${word(path)}`;
}

/** Tables with the same columns as one, under the first one's header. */
export function joinCommand(files: string, test = ""): string {
  return `awk ${quoted(test ? `(FNR > 1 || NR == 1) && ${test}` : "FNR > 1 || NR == 1")} ${files}`;
}

/** A filter that sorts rows by their values in one column, counted from 1. Rows that tie keep their order. */
export function sortCommand(separator: string, column: number, values: readonly string[], falling: boolean): string {
  // A cell such as "n/a" does not turn a column of figures into text.
  const isNumeric = values.filter((value) => Number.isNaN(Number(value))).length * 2 < values.length;
  return `sort -s -t ${quoted(separator)} -k ${column},${column}${isNumeric ? "n" : "f"}${falling ? "r" : ""}`;
}

export function belowHeader(filter: string): string {
  return `{ IFS= read -r header; printf '%s\\n' "$header"; ${filter}; }`;
}

/** It keeps the file's line ends, and ends a last line that was left open. */
export function appendCommand(path: string, text: string, lines: readonly string[]): string {
  const end = text.includes("\r\n") ? "\\r\\n" : "\\n";
  const added = text === "" || text.endsWith("\n") ? lines : ["", ...lines];
  return `printf '%s${end}' ${added.map(quoted).join(" ")} >> ${word(path)}`;
}

function sed(tools: Tools): string {
  return tools === "BSD" ? "sed -i ''" : "sed -i";
}

function pattern(text: string): string {
  return text.replace(/[\\/.*[^$]/g, "\\$&");
}

function replacement(text: string): string {
  return text.replace(/[\\/&\n]/g, "\\$&");
}
