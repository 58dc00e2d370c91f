// A change to a table where it is. Given some of its lines to write anew, the model changes only those, and it cannot
// reckon. In SQL it says which rows and cells it means.
import { csvLine } from "../../../../base/csv.ts";
import { type Dialogue, DOUBTFUL, type Plan } from "../dialogue.ts";
import { hasWord, highest, wordsIn, wordsOf } from "../look/words.ts";
import { isForAll, removesText } from "../meaning.ts";
import { ALTERER, alteringText } from "../roles.ts";
import { awkCommand, type PlainTable, placeOf, plainTable, rowsOf, rulesFor, signOf, testFor, textOf } from "./awk.ts";
import { appendCommand, belowHeader, sortCommand, word, writeBackCommand } from "./commands.ts";
import { forTables } from "./sql.ts";
import { categoriesOf, describe } from "./tables.ts";

/** Gives the command for one kind of statement, where that is what the request asks for. */
type Statement = (
  sql: string,
  table: PlainTable,
  dialogue: Dialogue,
) => Promise<string | undefined> | string | undefined;

const STATEMENTS: readonly Statement[] = [update, insert, deleteRows, dropColumn, sort];
const SEPARATORS: Record<string, string> = { comma: ",", semicolon: ";", tab: "\t" };
const VALUE = /'(?:[^']|'')*'|-?[\d.]+/g;
const MOST_ROWS_SHOWN = 2;

/** Undefined where the change is none of these, or awk would spoil the table. Its lines may still be written anew. */
export async function alter(path: string, dialogue: Dialogue): Promise<Plan | undefined> {
  const table = await plainTable(path, dialogue);
  if (!table || !dialogue.survey.texts.get(path)?.whole || table.text.includes('"')) return undefined;
  const separated = withOtherSeparator(table, dialogue.goal);
  if (separated) return { change: separated };
  if (table.text.includes("\r")) return undefined;
  dialogue.show(`Working out the change to ${path}`);
  const write = async (...notes: string[]): Promise<string> => {
    const shown = [describe(path, table, dialogue, rowsMeant(table, dialogue)), ...notes].join("\n");
    return (await dialogue.consult(ALTERER, [alteringText(shown, dialogue.wording)], grammarFor(table))).replace(
      /;$/,
      "",
    );
  };
  const first = await write();
  const choices = choicesPassedOver(first, table, dialogue);
  const sql = choices ? await write(choices) : first;
  if (dialogue.sureness < DOUBTFUL) return undefined;
  for (const statement of STATEMENTS) {
    const change = await statement(sql, table, dialogue);
    if (change) return { change };
  }
  return undefined;
}

/** The few values that a column has, where the model has made up another that the user did not say. */
function choicesPassedOver(sql: string, table: PlainTable, dialogue: Dialogue): string | undefined {
  const [, name = "", value = ""] = /^UPDATE \S+ SET (\w+|"[^"]+") = '([^']+)'/.exec(sql) ?? [];
  const isKnown = table.rows.some((row) => row[placeOf(name, table) - 1] === value);
  if (!name || isKnown || dialogue.request.includes(value) || hasWord(value, wordsOf(dialogue.request)))
    return undefined;
  return categoriesOf(table, dialogue).find((line) => line.startsWith(`${name} is `));
}

function grammarFor(table: PlainTable): string {
  return `root ::= (update | insert | "DELETE FROM " table where | "ALTER TABLE " table " DROP COLUMN " column | "SELECT * FROM " table order) ";"?
update ::= "UPDATE " table " SET " set (", " set)? where?
set ::= column " = " (value | column " " [*+/-] " " [0-9.]+)
insert ::= "INSERT INTO " table " VALUES (" value (", " value){${table.columns.length - 1}} ")"
${rulesFor(table)}`;
}

/** The last row, which a new one follows, after those with most of the request's words. */
function rowsMeant({ rows }: PlainTable, { words }: Dialogue): string[][] {
  const best = highest(rows, (row) => wordsIn(row.join(" "), words).length).filter((row) =>
    hasWord(row.join(" "), words),
  );
  return [...new Set([...best.slice(-MOST_ROWS_SHOWN), ...rows.slice(-1)])];
}

async function update(sql: string, table: PlainTable, dialogue: Dialogue): Promise<string | undefined> {
  const [, sets, where = ""] = /^UPDATE \S+ SET (.+?)(?: WHERE (.+))?$/.exec(sql) ?? [];
  const actions = sets?.split(/, (?=(?:\w+|"[^"]+") = )/).map((set) => assignment(set, table, dialogue));
  const isOfRow = table.rows
    .flat()
    .some((cell) => /\p{L}/u.test(cell) && hasWord(cell, dialogue.words) && !sets?.includes(cell));
  const isForEach = !isOfRow && (isForAll(dialogue.wording) || /\w [*+/-] \d/.test(sets ?? ""));
  if (!actions || actions.includes(undefined) || !(where || isForEach)) return undefined;
  const test = await testAsked(where, table, dialogue);
  if (test === undefined) return undefined;
  const awk = awkCommand(`${rowsOf(test)} { ${actions.join("; ")} } 1`, table);
  const after = (await dialogue.tryRead(`${awk} | cmp -s - ${word(table.path)} || echo differs`))?.excerpt.trim();
  return after ? writeBackCommand(awk, table.path) : undefined;
}

/** A figure keeps as many decimals as its column has, and a cell that is no figure stays. */
function assignment(set: string, table: PlainTable, dialogue: Dialogue): string | undefined {
  const [, name = "", value = ""] = /^(\w+|"[^"]+") = (.+)/.exec(set) ?? [];
  const place = placeOf(name, table);
  const [, source, step] = /^(\w+|"[^"]+") ([*+/-] [\d.]+)$/.exec(value) ?? [];
  if (!step) {
    const cell = cellFor(value, place, table, dialogue);
    return place && cell !== undefined && !cell.includes(table.separator)
      ? `$${place} = ${JSON.stringify(cell)}`
      : undefined;
  }
  const decimals = decimalsOf(place, table);
  const format = decimals > 0 ? `%.${decimals}f` : "%.12g";
  const reckoned = `if ($${place} ~ /^-?[0-9.]+$/) $${place} = sprintf("${format}", $${place} ${step})`;
  return place && source === name ? reckoned : undefined;
}

function insert(sql: string, table: PlainTable, dialogue: Dialogue): string | undefined {
  const values = /^INSERT INTO \S+ VALUES \((.+)\)$/.exec(sql)?.[1]?.match(VALUE) ?? [];
  // The first cell may be the next key of a series.
  const isKey = (cell: string): boolean => /^\D*\d+$/.test(cell) && !table.rows.some(([key]) => key === cell);
  const cells = values.map((value, at) =>
    at === 0 && isKey(textOf(value) ?? value) ? (textOf(value) ?? value) : cellFor(value, at + 1, table, dialogue),
  );
  if (cells.length !== table.columns.length || cells.includes(undefined)) return undefined;
  // What the user has typed, such as +44 20, is no formula that was smuggled in.
  const isAsTyped = (cell: string): boolean => /^(?:[+@][\w .-]*)?$/.test(cell) && dialogue.request.includes(cell);
  const line = cells
    .map((cell = "") => (isAsTyped(cell) ? cell : csvLine([cell], { delimiter: table.separator })))
    .join(table.separator);
  return table.text.split("\n").includes(line) ? undefined : appendCommand(table.path, table.text, [line]);
}

/** As the column writes it. Undefined for a figure that the model has made up. */
function cellFor(value: string, place: number, table: PlainTable, { request, wording }: Dialogue): string | undefined {
  const cell = textOf(value) ?? value;
  const given = new Set(`${request} ${wording}`.match(/\d+/g)?.map(Number));
  const figures = cell.match(/\d+/g)?.map(Number).filter(Boolean) ?? [];
  // A date may be given with its month in words, or without its year.
  const isDate = /^\d{4}-\d\d-\d\d$/.test(cell);
  if (!(isDate ? figures.slice(-1) : figures).every((figure) => given.has(figure))) return undefined;
  const missing = /^-?\d+(?:\.\d+)?$/.test(value) ? decimalsOf(place, table) - decimalsIn(value) : 0;
  return missing > 0 ? `${cell}${cell.includes(".") ? "" : "."}${"0".repeat(missing)}` : cell;
}

/** Those that all of the column's figures have. */
function decimalsOf(place: number, { text, separator }: PlainTable): number {
  const cells = text
    .split("\n")
    .slice(1)
    .map((line) => line.split(separator)[place - 1] ?? "");
  const [only = 0, ...others] = new Set(cells.filter((cell) => /^-?[\d.]+$/.test(cell)).map(decimalsIn));
  return others.length === 0 ? only : 0;
}

function decimalsIn(figure: string): number {
  return figure.split(".")[1]?.length ?? 0;
}

async function deleteRows(sql: string, table: PlainTable, dialogue: Dialogue): Promise<string | undefined> {
  const [, where] = /^DELETE FROM \S+ WHERE (.+)/.exec(sql) ?? [];
  const { goal, wording, words } = dialogue;
  // "Clear Bo's phone" is for a cell, and of a row that is there twice one is to stay.
  const isOfCell = table.columns.some(
    (column) => hasWord(column, words) && !hasWord(table.path, wordsOf(column)) && !where?.includes(column),
  );
  const isOfRepeats = /\b(?:dup\w*|twice|repeat\w*|one)\b/i.test(`${wording} ${goal}`);
  const isAsked = (removesText(goal) || /^keep\b/i.test(goal)) && !isOfCell && !isOfRepeats;
  const test = where && isAsked && (await testAsked(where, table, dialogue));
  const awk = awkCommand(`NR == 1 || !(${test})`, table);
  const left = test ? Number((await dialogue.tryRead(`${awk} | wc -l`))?.excerpt) : 0;
  return left > 1 ? writeBackCommand(awk, table.path) : undefined;
}

/** Where no row fits the request, the model takes the key of the one that it was shown. */
async function testAsked(where: string, table: PlainTable, dialogue: Dialogue): Promise<string | undefined> {
  const [, key = ""] = /^\S+ = '([^']*\d[^']*)'$/.exec(where) ?? [];
  const rows = table.rows.filter((row) => key && row.includes(key));
  const isStray = key && !hasWord(rows.join(" "), dialogue.words) && !/\b(?:last|latest)\b/i.test(dialogue.goal);
  return isStray ? undefined : testFor(forTables(where, table, false), table, dialogue);
}

function dropColumn(sql: string, table: PlainTable, { words }: Dialogue): string | undefined {
  const [, name = ""] = /^ALTER TABLE \S+ DROP COLUMN (.+)/.exec(sql) ?? [];
  const kept = table.columns.flatMap((_, at) => (at + 1 === placeOf(name, table) ? [] : `$${at + 1}`));
  const isOnly = String(table.columns.filter((column) => hasWord(column, words))) === name.replaceAll('"', "");
  return name && isOnly && kept.length > 0
    ? writeBackCommand(awkCommand(`NF { print ${kept.join(", ")} }`, table), table.path)
    : undefined;
}

function sort(sql: string, table: PlainTable, { wording }: Dialogue): string | undefined {
  const [, name = "", falling] = /^SELECT \* FROM \S+ ORDER BY (.+?)(?: ASC|( DESC))?$/.exec(sql) ?? [];
  const place = placeOf(name, table);
  const cells = table.rows.map((row) => row[place - 1] ?? "");
  // A date that starts with its day does not sort as text.
  if (
    !place ||
    removesText(wording) ||
    !/\b(?:sort|(?:re)?order|alphabeti\w+|first|top)\b(?!\.\w)/i.test(wording) ||
    /^\d\d?[./]\d\d?[./]\d/.test(cells[0] ?? "")
  )
    return undefined;
  const sorting = belowHeader(sortCommand(table.separator, place, cells, Boolean(falling)));
  return writeBackCommand(`${sorting} < ${word(table.path)}`, table.path);
}

/** The model guesses which separator a table has now. */
function withOtherSeparator({ path, text, separator }: PlainTable, goal: string): string | undefined {
  const named = goal.toLowerCase().match(/\b(?:comma|semicolon|tab)(?=s?\b)/g) ?? [];
  const changed = named.map((name) => SEPARATORS[name]).findLast((sign) => sign !== separator);
  const isAsked = named.length > 1 || /sep[ae]rat|delimit|\b(?:commas|semicolons|tabs)\b/i.test(goal);
  if (!isAsked || removesText(goal) || !changed || text.includes(changed)) return undefined;
  return writeBackCommand(`tr ${[separator, changed].map(signOf).join(" ")} < ${word(path)}`, path);
}
