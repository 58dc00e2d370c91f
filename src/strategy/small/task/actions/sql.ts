// The model's SQL, mended where code can see from the table and the goal what it meant. Told of such a mistake, it mostly
// writes the same query with more filters.
import { tableNameOf } from "../../../../base/csv.ts";
import { nearest } from "../../../../base/near.ts";
import { escapeRegExp } from "../../../../base/text.ts";
import type { Table } from "../../../../core/skill.ts";
import type { Dialogue } from "../dialogue.ts";
import { hasWord, type Word } from "../look/words.ts";
import { asksHowMany, mayBeNumber } from "../meaning.ts";
import { columnName } from "./tables.ts";

/** Names of columns that SQL has its own use for. The model writes those uses in capitals. */
const KEYWORD =
  /^(?:[Ff]rom|[Tt]o|[Oo]rder|[Tt]able|[Gg]roup|[Ii]ndex|[Ww]hen|[Ww]here|[Cc]heck|[Ll]imit|[Cc]ase|[Dd]efault|[Ss]et|[Ii]n|[Oo]n|[Vv]alues|[Tt]ransaction|[Rr]eferences)$/;

const MOST_STATES = 3;
const MOST_LABELS = 2;
/** The model takes these functions from other dialects. */
const DATE_PARTS: Record<string, string> = { YEAR: "%Y", MONTH: "%m", DAY: "%d" };
/** A test of one column for one value, which stands by itself in a `WHERE` clause. */
const EQUALITY = /(?<= (?:WHERE|AND) )(\w+) = (?:'((?:[^']|'')*)'|(\d+))(?= AND | GROUP | ORDER | LIMIT |;|$)/g;

export function mendedQuery(written: string, path: string, table: Table, { goal, words }: Dialogue): string {
  const sql = withNone(withoutFilesName(forTables(ofNamedColumn(written, table, words), table), path, table), goal);
  return withLabels(shapedFor(goal, summed(sql, table, goal)), table, goal);
}

/**
 * The model may add a cell of the row that it was shown to its filters, or the request may mean that value in other words.
 * So it is shown another row, through `writeFor`, and a filter that it then gives up was a copy.
 */
export async function withoutCopies(
  sql: string,
  { columns, rows }: Table,
  { words, wording }: Dialogue,
  writeFor: (row: string[]) => Promise<string>,
): Promise<string> {
  const [shown = []] = rows;
  const suspects = testsIn(sql).filter(({ column, value }) => {
    const cells = rows.map((row) => row[columns.indexOf(column)]);
    const isState = new Set(cells).size <= MOST_STATES && cells.lastIndexOf(value) > 0;
    return value === cells[0] && !isState && !hasWord(value, words) && !wording.includes(value);
  });
  const differs = (row: readonly string[], { column }: Test): boolean =>
    row[columns.indexOf(column)] !== shown[columns.indexOf(column)];
  const other = rows.find((row) => suspects.every((test) => differs(row, test)));
  // With no filter left, the query would be for all rows.
  if (suspects.length === 0 || !other || sql.split(" AND ").length <= suspects.length) return sql;
  const second = await writeFor(other);
  const isCopy = ({ column }: Test): boolean =>
    !new RegExp(`(?:WHERE|AND) .*\\b${column}\\b`).test(second) ||
    second.includes(`${column} = '${other[columns.indexOf(column)]}'`);
  return suspects.filter(isCopy).reduce(without, sql);
}

interface Test {
  text: string;
  column: string;
  value: string;
}

/** None where leaving one out could change what the others mean. */
function testsIn(sql: string): Test[] {
  const found = /\b(?:JOIN|OR)\b|\(SELECT/.test(sql) ? [] : [...sql.matchAll(EQUALITY)];
  return found.map(([text, column = "", quoted, figure]) => ({ text, column, value: quoted ?? figure ?? "" }));
}

function without(sql: string, { text }: Test): string {
  const [part = ""] = [` AND ${text}`, `${text} AND `, ` WHERE ${text}`].filter((one) => sql.includes(one));
  return sql.replace(part, "");
}

/** In `sales_2021.csv`, the model tests for the year though no column has it. */
function withoutFilesName(sql: string, path: string, { columns }: Table): string {
  const figures: string[] = path.match(/\d+/g) ?? [];
  return testsIn(sql)
    .filter(({ column, value }) => !columns.includes(column) && figures.includes(value))
    .reduce(without, sql);
}

/** It reckons with the first column of figures, though the goal names another. */
function ofNamedColumn(sql: string, { columns, rows }: Table, words: readonly Word[]): string {
  const [, used = ""] = /^SELECT (?:AVG|SUM)\((\w+)\) FROM/.exec(sql) ?? [];
  const isFigure = (name: string): boolean => /^-?[\d.]+$/.test(rows[0]?.[columns.indexOf(name)] ?? "");
  const [named, ...more] = columns.filter(
    (name) => isFigure(name) && hasWord(name, words) && !/(?:^|_)(?:id|no|year|month)$/i.test(name),
  );
  const isFilter = named && new RegExp(`\\b${escapeRegExp(named)}\\b(?! IS NOT NULL)`).test(sql);
  return used && named && more.length === 0 && !isFilter
    ? sql.replace(`(${used})`, () => `(${columnName(named)})`)
    : sql;
}

/** Of what has run out, the model asks for less than none. */
function withNone(sql: string, goal: string): string {
  return /\b(?:out of|sold out|run out|none|no)\b/i.test(goal) ? sql.replace(/ < 0$/, " <= 0") : sql;
}

/** Where one figure is asked for, the model still groups it as its example did, or lists what it was to count. */
function shapedFor(goal: string, sql: string): string {
  // "The biggest order" is one row of the orders.
  const [, noun] = /\b(?:(?:bigg|larg|high)est|most expensive) (?:single )?(\w+)/i.exec(goal) ?? [];
  if (noun && (/\bsingle\b/i.test(goal) || (sql.includes(`FROM ${noun}s `) && !/\bJOIN\b/i.test(sql))))
    return sql.replaceAll("SUM(", "MAX(");
  if (
    !(
      mayBeNumber(goal) ||
      /^what\b.*\b(?:spen[dt]|earn(?:ed)?|costs?|owed?|pay|make)\b(?!.*\b(?:on|for)\W*$)/i.test(goal)
    ) ||
    /\b(?:each|per|by|which|who|most|least|top|breakdown|every|and|vs|versus|\w+ly|\w{3,}est)\b/i.test(goal)
  )
    return sql;
  const whole = sql.replace(
    /^SELECT (\w+), ((?:SUM|AVG|COUNT)\([^,]*? FROM .*?) GROUP BY \1(?: ORDER BY .*)?$/i,
    "SELECT $2",
  );
  const [, column] = /^SELECT (?:DISTINCT )?(\w+) FROM /i.exec(whole) ?? [];
  if (column && /^how much\b.*\b(?:spen[dt]|pa(?:y|id)|earn)/i.test(goal) && !/ (?:LIMIT|GROUP|DISTINCT) /.test(whole))
    return whole.replace(column, `SUM(${column})`);
  const isListed = column && (/DISTINCT|GROUP BY/i.test(whole) || /^(?:id|name)$/i.test(column));
  return asksHowMany(goal) && (isListed || whole.startsWith("SELECT * ")) ? `SELECT COUNT(*) FROM (${whole})` : whole;
}

/** In "how many seats has the van", a column has the number, and the model counts or lists its cells. */
function summed(sql: string, { columns, rows }: Table, goal: string): string {
  const [, noun = ""] = /\bhow many (\w+)/i.exec(goal) ?? [];
  const at = columns.findIndex((name) => name.toLowerCase() === noun.toLowerCase());
  const isFigure = at >= 0 && noun.endsWith("s") && rows.every((row) => /^[\d.]*$/.test(row[at] ?? ""));
  const counted = new RegExp(`^SELECT (?:COUNT\\((?:\\*|${noun})\\)|${noun})(?= FROM (?!.* (?:GROUP|LIMIT) ))`, "i");
  return isFigure ? sql.replace(counted, `SELECT SUM(${noun})`) : sql;
}

/** "The heaviest crate" is a row, of which the model gives only the figure. SQLite takes the other cells from that row. */
function withLabels(sql: string, { columns, rows }: Table, goal: string): string {
  const [, extreme, column] = /^SELECT ((?:MAX|MIN)\(([\w"]+)\)) FROM /.exec(sql) ?? [];
  const isText = (name: string): boolean => /\p{L}{3}/u.test(rows[0]?.[columns.indexOf(name)] ?? "");
  const labels = columns.filter(isText).slice(0, MOST_LABELS).map(columnName);
  if (!extreme || labels.length === 0 || /^how\b/i.test(goal) || isText(column ?? "")) return sql;
  return sql.replace(extreme, () => `${labels.join(" || ', ' || ")} || ': ' || ${extreme}`);
}

/** A file's name is its table's, and a value is spelt as the table has it. An empty cell is an empty text. */
export function forTables(sql: string, { columns, rows }: Table, mendsSlips = true): string {
  const cells = rows.flat().filter((cell) => /^\D+$/.test(cell));
  const spelt = (value: string): string => {
    const starts = new Set(cells.filter((cell) => cell.toLowerCase().split(" ").includes(value.toLowerCase())));
    return (
      (starts.size === 1
        ? [...starts][0]
        : mendsSlips && nearest(value, cells).find((cell) => isSlipFor(value, cell))) || value
    );
  };
  return sql
    .replace(/(?<=\b(?:FROM|JOIN) )[\w./-]+\.(?:csv|tsv|xlsx)\b/gi, tableNameOf)
    .replace(/(?<== ?')[^'\d]+(?=')/g, (value) => spelt(value).replaceAll("'", "''"))
    .replace(/'[^']*'|"[^"]*"|\b\w+/g, (name) => (KEYWORD.test(name) && columns.includes(name) ? `"${name}"` : name))
    .replace(
      /\b(?:EXTRACT\()?(YEAR|MONTH|DAY)(?:\(| FROM )([\w."]+)\)/gi,
      (_, part: string, column: string) => `CAST(strftime('${DATE_PARTS[part.toUpperCase()]}', ${column}) AS INT)`,
    )
    .replace(/= *""/g, "= ''")
    .replace(
      /([\w."]+) IS (NOT )?NULL/gi,
      (_, column: string, not?: string) => `IFNULL(${column}, '') ${not ? "<>" : "="} ''`,
    );
}

/** "Dana" is no slip for "Dina", nor "inactive" for "active". */
function isSlipFor(value: string, cell: string): boolean {
  const [typed, known] = [value.toLowerCase(), cell.toLowerCase()];
  return typed.length > 4 && typed[0] === known[0] && !typed.endsWith(known) && !known.endsWith(typed);
}
