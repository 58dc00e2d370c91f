// A table that awk can part into its cells. The model says in SQL which rows are meant, and code says the same in awk, so
// that the step is a command that can be previewed and run again.

import type { Table } from "../../../../core/skill.ts";
import { quoted } from "../../../../shell/quoting.ts";
import { oneOf } from "../choice.ts";
import type { Dialogue } from "../dialogue.ts";
import { word } from "./commands.ts";
import { columnName, nameOf, runQuery, sampleOf } from "./tables.ts";

export interface PlainTable extends Table {
  path: string;
  text: string;
  separator: string;
}

const TEST = /("[^"]+"|\w+) (=|!=|<>|[<>]=?|LIKE) ('(?:[^']|'')*'|-?[\d.]+|"[^"]+"|\w+)| (AND|OR) /g;
const SIGNS: Record<string, string> = { "=": "==", "<>": "!=", AND: " && ", OR: " || " };

/** Undefined unless its first line is its header. */
export async function plainTable(path: string, dialogue: Dialogue): Promise<PlainTable | undefined> {
  const table = await sampleOf(path, dialogue);
  if (typeof table === "string") return undefined;
  const text = dialogue.survey.texts.get(path)?.text ?? "";
  const separator = [",", ";", "\t"].find((sign) => table.columns.join(sign) === text.split(/\r?\n/)[0]);
  return separator ? { ...table, path, text, separator } : undefined;
}

/** GBNF for `table`, `column`, `value`, `where` and `order`, as far as awk can say the same. */
export function rulesFor({ path, columns }: PlainTable): string {
  return String.raw`table ::= ${oneOf([nameOf(path)])}
column ::= ${oneOf(columns.map(columnName))}
value ::= "'" [^'\n]* "'" | "-"? [0-9.]+
test ::= column " " ("=" | "!=" | "<" | ">" | "<=" | ">=" | "LIKE") " " (value | column)
where ::= " WHERE " test ((" AND " | " OR ") test){0,3}
order ::= " ORDER BY " column (" ASC" | " DESC")?`;
}

/** From 1, and 0 where there is no such column. */
export function placeOf(name: string, { columns }: Table): number {
  return columns.indexOf(name.replaceAll('"', "")) + 1;
}

/** The awk test for a `WHERE` clause, which may be empty. Undefined where it finds no rows, or not the same as SQL. */
export async function testFor(where: string, table: PlainTable, dialogue: Dialogue): Promise<string | undefined> {
  const { path, separator } = table;
  const test = where.replace(TEST, (_, name?: string, sign = "", value = "", joint = "") =>
    name ? comparison(name, sign, value, table) : (SIGNS[joint] ?? ""),
  );
  // Awk knows nothing of quoted or blank cells.
  const sql = `SELECT COUNT(*) FROM ${nameOf(path)}${where && ` WHERE ${where}`}`;
  const counted = await runQuery({ path, sql }, dialogue);
  const count = typeof counted === "string" ? 0 : Number(counted.rows[0]?.[0]);
  const found = await dialogue.tryRead(`awk -F ${signOf(separator)} ${quoted(rowsOf(test))} ${word(path)} | wc -l`);
  return count > 0 && Number(found?.excerpt) === count ? test : undefined;
}

/** The rows below the header that pass a test. */
export function rowsOf(test: string): string {
  return test ? `NR > 1 && (${test})` : "NR > 1";
}

/** A program that joins cells gets the separator for its output too. */
export function awkCommand(program: string, { path, separator }: PlainTable): string {
  const sign = signOf(separator);
  return `awk -F ${sign}${/print \$\d+,| = /.test(program) ? ` -v OFS=${sign}` : ""} ${quoted(program)} ${word(path)}`;
}

/** A separator as awk and tr read it. */
export function signOf(separator: string): string {
  return quoted(separator.replace("\t", "\\t"));
}

/** The text of a value in quotes. */
export function textOf(value: string): string | undefined {
  return value.startsWith("'") ? value.slice(1, -1).replaceAll("''", "'") : undefined;
}

function comparison(name: string, sign: string, value: string, table: Table): string {
  const [field, text] = [`$${placeOf(name, table)}`, textOf(value)];
  const other = text !== undefined ? JSON.stringify(text) : placeOf(value, table) ? `$${placeOf(value, table)}` : value;
  if (sign !== "LIKE") return `${field} ${SIGNS[sign] ?? sign} ${other}`;
  const pattern = (text ?? value).toLowerCase().replace(/[\\/.*+?^$()[\]{}|]/g, "\\$&");
  return `tolower(${field}) ~ /^${pattern.replaceAll("%", ".*").replaceAll("_", ".")}$/`;
}
