// The tables that a goal needs, and the little that the model is told of them.
import { basename } from "node:path";
import { tableNameOf } from "../../../../base/csv.ts";
import { shorten } from "../../../../base/text.ts";
import { parseJson, recordsIn } from "../../../../core/schema.ts";
import type { Table } from "../../../../core/skill.ts";
import { QUERY_TOOL } from "../../../calls.ts";
import type { Dialogue } from "../dialogue.ts";
import { isSpareCopy, titleOf } from "../look/bearing.ts";
import { groupOf, TABLE } from "../look/survey.ts";
import { hasWord, wordsIn, wordsOf } from "../look/words.ts";

/** The table that the model has chosen, and the others that the goal may need. */
export interface Tables {
  path: string;
  sample: Table;
  /** With the same columns. */
  alike: string[];
  others: { path: string; sample: Table; alike: string[]; link?: [string, string]; hasValue: boolean }[];
}

export type Query = { path: string; sql: string; with?: string[]; limit?: number };

/** Its rows are in the other tables too. */
const NO_PART = /(?<![a-z])(?:copy|old|bak|backup|orig\w*|all)(?![a-z])|\(\d\)/i;
const MOST_VALUES = 6;
const MOST_RIVALS = 3;
const MOST_ROWS_NAMED = 2;

export async function tablesFor(path: string, dialogue: Dialogue): Promise<Tables | string> {
  const { survey, request } = dialogue;
  const sample = await sampleOf(path, dialogue);
  if (typeof sample === "string") return sample;
  const lacking = dialogue.words.filter(
    ({ pattern }) => !pattern.test(`${titleOf(path)} ${sample.columns} ${sample.rows}`),
  );
  const alike = tablesLike(path, dialogue);
  const beside = [...survey.texts].filter(
    ([other, { text }]) => other !== path && !alike.includes(other) && isTable(other, text),
  );
  // With no word of the goal in it, the table was a guess, and the others' columns may tell more.
  const isGuess = lacking.length === dialogue.words.length && !request.includes(basename(path));
  // A word that names another table asks for it, even where a cell of this one has that word too.
  const unmet = dialogue.words.filter(({ pattern }) => !pattern.test(`${path} ${sample.columns}`));
  const isWanted = ([other, { text }]: (typeof beside)[number]): boolean =>
    hasWord(basename(other), unmet) || hasWord(headOf(other, text), lacking);
  const originals = beside.filter(([other]) => !isSpareCopy(other, survey.paths, request));
  // In "the phone of whoever sells the oats", only a cell of another table leads to it.
  const hasCell = ([, { text }]: (typeof beside)[number]): boolean =>
    text.split(/[,;\t\r\n]/).some((cell) => /^\p{L}+$/u.test(cell) && hasWord(cell, lacking));
  const byName = originals.filter(isWanted);
  const byCell = (): typeof beside => originals.filter(hasCell).toSorted(([a], [b]) => a.length - b.length);
  const wanted = (isGuess ? originals : byName.length > 0 ? byName.slice(0, 1) : byCell()).slice(0, MOST_RIVALS);
  const others: Tables["others"] = [];
  for (const [other] of wanted) {
    const its = await sampleOf(other, dialogue);
    if (typeof its === "string") continue;
    const link = isGuess ? undefined : linkBetween(path, sample, other, its);
    if (!link && !isGuess && !hasWord(basename(other), unmet)) continue;
    others.push({
      path: other,
      sample: its,
      alike: isGuess ? [] : tablesLike(other, dialogue),
      link,
      hasValue: byName.length === 0,
    });
    if (!isGuess) break;
  }
  return { path, sample, alike, others };
}

function isTable(path: string, text: string): boolean {
  return TABLE.test(path) || headOf(path, text) !== "";
}

/** The names of its columns. */
function headOf(path: string, text: string): string {
  if (TABLE.test(path)) return text.split("\n")[0] ?? "";
  return Object.keys((path.endsWith(".json") && recordsIn(parseJson(text))?.[0]) || {}).join();
}

/** Those with the same columns beside it are parts of one table, unless the request singles it out. */
function tablesLike(path: string, { survey: { texts }, words, request }: Dialogue): string[] {
  const headerOf = (one: string): string | undefined => texts.get(one)?.text.split("\n")[0];
  const isLike = (one: string): boolean =>
    one !== path && groupOf(one) === groupOf(path) && headerOf(one) === headerOf(path);
  const rowOf = (one: string): string | undefined => texts.get(one)?.text.split("\n")[1];
  const isCopy = (one: string): boolean => rowOf(one) === rowOf(path) || NO_PART.test(basename(one));
  const isSame = (one: string): boolean =>
    wordsIn(titleOf(one), words).length >= wordsIn(titleOf(path), words).length && !isCopy(one);
  return request.includes(basename(path)) ? [] : [...texts.keys()].filter((one) => isLike(one) && isSame(one));
}

/** Another table whose first column has each of the keys in a result's first column, and its column of names. */
export async function namesFor(
  column: string,
  { rows }: Table,
  own: string,
  dialogue: Dialogue,
): Promise<{ path: string; key: string; name: string } | undefined> {
  const keys = rows.map(([key = ""]) => key);
  const noun = column.toLowerCase().replace(/[_ ]?id$/, "");
  if (!keys.every((key) => /^[A-Za-z_-]*\d+$/.test(key))) return undefined;
  // Any table has a row 3, so a bare number leads only to the table that its column names.
  const path = [...dialogue.survey.texts].find(
    ([other, { text }]) =>
      other !== own &&
      isTable(other, text) &&
      ((noun !== "" && basename(other).toLowerCase().startsWith(noun)) || keys.every((key) => /\D/.test(key))) &&
      keys.every((key) => new RegExp(`^${key}[,;\t]|"${key}"`, "m").test(text)),
  )?.[0];
  const table = path && (await sampleOf(path, dialogue));
  const [key, ...rest] = typeof table === "object" ? table.columns : [];
  const name = rest.find((one) => /name|title/i.test(one));
  return path && key && name ? { path, key, name } : undefined;
}

/** A search for a column's name would find only the header. */
export function tableWithColumn(name: string, { survey }: Dialogue): string | undefined {
  const hasColumn = (text: string): boolean =>
    (text.split(/\r?\n/)[0] ?? "")
      .toLowerCase()
      .split(/[,;\t]/)
      .includes(name.toLowerCase());
  return [...survey.texts].find(([path, { text }]) => TABLE.test(path) && hasColumn(text))?.[0];
}

export function sampleOf(path: string, dialogue: Dialogue): Promise<Table | string> {
  return runQuery({ path, sql: "SELECT * FROM t LIMIT 200", limit: 200 }, dialogue);
}

/** The columns that have most values in common, by which the two tables join. Names count for more than small numbers. */
function linkBetween(path: string, table: Table, otherPath: string, other: Table): [string, string] | undefined {
  const links = table.columns.flatMap((column, at) =>
    other.columns.map((otherColumn, otherAt) => {
      const values = new Set(other.rows.map((row) => row[otherAt]));
      const shared = table.rows.map((row) => row[at] ?? "").filter((value) => value && values.has(value));
      const worth = shared.length * (/id$/i.test(column) || /\D/.test(shared[0] ?? "") ? 2 : 1);
      const link: [string, string] = [
        `${nameOf(path)}.${columnName(column)}`,
        `${nameOf(otherPath)}.${columnName(otherColumn)}`,
      ];
      return { link, worth };
    }),
  );
  const [best] = links.sort((a, b) => b.worth - a.worth);
  return best?.worth ? best.link : undefined;
}

/** A row shows the form of the values, and those that the request has a word of show how they are spelt. */
export function describe(path: string, table: Table, dialogue: Dialogue, shown = table.rows.slice(0, 1)): string {
  const { coaching, words } = dialogue;
  const named = valuesMeant(table, dialogue);
  const gaps = table.columns.filter((_, at) => table.rows.some((row) => row[at] === "" || row[at] === "NULL"));
  // Told of gaps in a column that the goal passes over, it filters by them.
  const isAskedFor = (name: string): boolean => hasWord(name, words) || !hasWord(table.columns.join(), words);
  const notes = named.length > 0 ? named : gaps.filter(isAskedFor).map((name) => `${columnName(name)} may be ''`);
  const lines = [
    ...shown
      .filter((row) => !coaching.place.holdsSecret(row.join(", ")))
      .map((row) => row.map((cell) => shorten(cell, 30)).join(", ")),
    ...notes.slice(0, 3),
  ];
  return [
    `${tableNameOf(path)}: ${table.columns.map(columnName).join(", ")}`,
    ...lines.filter((line) => !coaching.place.holdsSecret(line)),
  ].join("\n");
}

/** The row of a table that alone has a name which the request gives, under its header. A form may be filled in from it. */
export function rowsNamed({ survey, request, coaching }: Dialogue): string {
  const words = wordsOf(request);
  const rows = [...survey.texts].flatMap(([path, { text }]) => {
    const [header, ...lines] = TABLE.test(path) && !isSpareCopy(path, survey.paths) ? text.split(/\r?\n/) : [];
    const named = lines.filter((line) => hasWord(String(line.match(/\p{Lu}\p{Ll}+/gu)), words));
    return named.length === 1 && !coaching.place.holdsSecret(String(named)) ? `${path}:\n${header}\n${named[0]}` : [];
  });
  return rows.slice(0, MOST_ROWS_NAMED).join("\n");
}

/** A line for each column that has values with a word of the request. */
export function valuesMeant(table: Table, { coaching, words }: Dialogue): string[] {
  return valuesOf(table)
    .flatMap(({ name, values }) => {
      const meant = values.filter((value) => hasWord(value, words));
      return meant.length > 0 && meant.length <= MOST_VALUES ? `${name} is one of: ${meant.join(", ")}` : [];
    })
    .filter((line) => !coaching.place.holdsSecret(line));
}

/** The columns with few values. One is shown only where the model has got its value wrong, as it filters by whatever it sees. */
export function categoriesOf(table: Table, { coaching }: Dialogue): string[] {
  return valuesOf(table)
    .filter(({ values }) => values.length > 0 && values.length <= MOST_VALUES && values.length < table.rows.length)
    .map(({ name, values }) => `${name} is one of: ${values.join(", ")}`)
    .filter((line) => !coaching.place.holdsSecret(line));
}

/** The short texts in each column. */
function valuesOf({ columns, rows }: Table): { name: string; values: string[] }[] {
  return columns.map((name, at) => ({
    name: columnName(name),
    values: [...new Set(rows.map((row) => row[at] ?? ""))].filter((value) => /^\D{1,40}$/.test(value)),
  }));
}

export function columnName(name: string): string {
  return /^\w+$/.test(name) ? name : `"${name}"`;
}

export function nameOf(path: string): string {
  const name = tableNameOf(path);
  return /^\d/.test(name) ? `"${name}"` : name;
}

/** The rows, or what went wrong. */
export async function runQuery(input: Query, { turn }: Dialogue): Promise<Table | string> {
  const { ok, output, table } = await turn.tryTool(QUERY_TOOL, input);
  // One value comes bare.
  return ok ? (table ?? { columns: [], rows: [[output]] }) : shorten(output, 300);
}
