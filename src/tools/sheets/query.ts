// SQL on spreadsheets. Their rows go into a private database for the one statement, which may only read it.
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { type Cell, tableNameOf } from "../../base/csv.ts";
import { plural } from "../../base/text.ts";
import { AskError, usageError } from "../../core/errors.ts";
import type { ToolResult } from "../../core/tool.ts";
import { closeWorkspace, openWorkspace } from "../../store/temporary.ts";
import { type Place, pathFrom } from "../path-risk.ts";
import { DatabaseError, type Outcome } from "../sql/driver.ts";
import { sqliteDriver } from "../sql/sqlite.ts";
import { readStatement } from "../sql/statement.ts";
import { distinct, PAGE_ROWS, type Paging, renderPage } from "../table.ts";
import { MISSING } from "./csv/numbers.ts";
import { readFile } from "./file.ts";
import { isLabelledTotal, type Table } from "./grid.ts";

export type QueryInput = Paging & {
  path: string;
  sql: string;
  params?: Cell[];
  with?: string[];
  sheet?: string;
  encoding?: string;
};

interface Column {
  name: string;
  type: "INTEGER" | "REAL" | "TEXT";
  /** How the file writes the numbers that end in zeros, such as `2.10`. */
  spellings: Map<Cell, Cell>;
}

interface Source {
  name: string;
  columns: Column[];
  table: Table;
}

const SECONDS = 30;
const ROWS_A_TURN = 5000;
/** Beyond these digits a computed number has only the noise of binary fractions. */
const DIGITS = 12;

export async function query(place: Place, input: QueryInput, signal: AbortSignal): Promise<ToolResult> {
  const { verb, writes, places } = readStatement(input.sql, "SQLite");
  const given = input.params?.length ?? 0;
  if (places > given) throw usageError(`The statement takes ${plural(places, "value")} in params, and got ${given}.`);
  if (writes) throw usageError(`${verb} would change nothing in the file.`, "Use SELECT, and sheets.write to write.");
  const paths = [input.path, ...(input.with ?? [])];
  const names = distinct(
    paths.map((path) => tableNameOf(path.normalize())),
    lowerCase,
  );
  const sources: Source[] = [];
  for (const [at, path] of paths.entries()) {
    const own = at === 0 ? { sheet: input.sheet, encoding: input.encoding } : {};
    const reading = { ...own, path, limit: Infinity, amounts: true, withoutTotals: true };
    const table = withoutTotals(await readFile(pathFrom(place, path), reading, signal));
    if (table.columns.length === 0) throw usageError(`${path} is empty.`);
    const headings = table.columns.map((name) => name.normalize());
    const columns = distinct(headings, lowerCase).map((name, column) => columnOf(table, name, column));
    sources.push({ name: names[at] ?? "", columns, table });
  }
  const outcome = await run(sources, input, signal);
  const notes = sources.flatMap(({ name, table }) =>
    table.notes.map((note) => (sources.length > 1 ? `${name}: ${note}` : note)),
  );
  const known = outcome.columns.map((name) => sources.flatMap(({ columns }) => columns).find((it) => it.name === name));
  const rows = outcome.rows.map((row) => row.map((cell, at) => (known[at] ? cell : rounded(cell))));
  const shown = rows.map((row) => row.map((cell, at) => known[at]?.spellings.get(cell) ?? cell));
  const isOneValue = shown.length === 1 && known.length === 1 && !outcome.more && !input.offset;
  if (isOneValue && (input.format ?? "table") === "table")
    return { ok: true, output: String(shown[0]?.[0] ?? "NULL"), note: notes.join("\n") || undefined };
  return renderPage({ ...outcome, rows, shown }, input, notes);
}

/** A sum would count them twice. A row that is only named so, as a company may be, does not add up and stays. */
function withoutTotals(table: Table): Table {
  const totals = new Set<number>();
  const [overall, lately] = [table.columns.map(() => 0), table.columns.map(() => 0)];
  const addsUp = (cell: Cell, column: number): boolean =>
    typeof cell === "number" &&
    cell !== 0 &&
    [overall, lately].some((sums) => Math.abs((sums[column] ?? 0) - cell) < 0.011);
  const notes = [...table.notes];
  for (const [at, row] of table.rows.entries()) {
    if (isLabelledTotal(row) && row.some(addsUp)) {
      if (totals.add(at).size === 1) notes.push(`Totals such as row ${table.rowNumbers[at]} are left out.`);
      lately.fill(0);
      continue;
    }
    if (isLabelledTotal(row) && notes.length === table.notes.length)
      notes.push(`Row ${table.rowNumbers[at]} is named as a total, but is no sum of the rows above, so it counts.`);
    for (const [column, cell] of row.entries())
      for (const sums of [overall, lately]) sums[column] = (sums[column] ?? 0) + (typeof cell === "number" ? cell : 0);
  }
  const isData = (_row: unknown, at: number): boolean => !totals.has(at);
  return { ...table, rows: table.rows.filter(isData), shown: table.shown?.filter(isData), notes };
}

function columnOf({ rows, shown = rows, notes }: Table, name: string, column: number): Column {
  const spellings = new Map<Cell, Cell>();
  let [numbers, texts, fractions] = [0, 0, false];
  for (const [at, row] of rows.entries()) {
    const [cell = null, spelling = null] = [row[column], shown[at]?.[column]];
    if (cell === null || isMissing(cell)) continue;
    if (typeof cell === "string") texts++;
    else numbers++;
    if (typeof cell !== "number" || (Number.isInteger(cell) && spelling === cell)) continue;
    const other = spellings.get(cell) ?? spelling;
    if (other !== spelling && !Number.isInteger(cell)) {
      notes.push(`"${name}" has both ${other} and ${spelling}, so it is text. To compare it as numbers, CAST it.`);
      return { name, type: "TEXT", spellings: new Map() };
    }
    fractions = true;
    spellings.set(cell, spelling);
  }
  // In a column of whole numbers SQLite divides without a remainder, so a price of 5.00 must not be one.
  return { name, type: numbers === 0 || texts > numbers ? "TEXT" : fractions ? "REAL" : "INTEGER", spellings };
}

async function run(sources: readonly Source[], input: QueryInput, signal: AbortSignal): Promise<Outcome> {
  const { sql, params = [], offset = 0, limit = PAGE_ROWS } = input;
  const folder = openWorkspace();
  const path = join(folder, "sheets.sqlite");
  let timeout: AbortSignal | undefined;
  try {
    await fill(path, sources, signal);
    timeout = AbortSignal.timeout(SECONDS * 1000);
    // An é may be stored as one character or as two, and the tables have the first form.
    const values = params.map((value) => (typeof value === "string" ? value.normalize() : value));
    const statement = { sql: sql.normalize(), params: values, write: false, offset, limit, seconds: SECONDS };
    return await sqliteDriver(path).run(statement, AbortSignal.any([signal, timeout]));
  } catch (error) {
    if (timeout?.aborted) throw new AskError(`The statement was stopped after ${SECONDS} s.`);
    if (!(error instanceof DatabaseError)) throw error;
    const outline = sources.map(({ name, columns }) => `${name}(${columns.map((it) => written(it.name)).join(", ")})`);
    throw new AskError(`SQLite says: ${error.message}.\nTables: ${outline.join("; ")}`);
  } finally {
    closeWorkspace(folder);
  }
}

async function fill(path: string, sources: readonly Source[], signal: AbortSignal): Promise<void> {
  const database = new DatabaseSync(path);
  try {
    database.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
    for (const { name, columns, table } of sources) {
      const typed = columns.map((column) => `${quoted(column.name)} ${column.type} COLLATE NOCASE`);
      database.exec(`CREATE TABLE ${quoted(name)} (${typed.join(", ")})`);
      const insert = database.prepare(`INSERT INTO ${quoted(name)} VALUES (${columns.map(() => "?").join(", ")})`);
      for (const [at, row] of table.rows.entries()) {
        const values = columns.map(({ type }, column) => {
          const cell = row[column] ?? null;
          if (type === "TEXT")
            return String(table.shown?.[at]?.[column] ?? cell ?? "")
              .trim()
              .normalize();
          return isMissing(cell) ? null : typeof cell === "boolean" ? Number(cell) : cell;
        });
        insert.run(...values);
        if (at % ROWS_A_TURN === 0) await nextTurn(undefined, { signal });
      }
    }
    if (!sources.some(({ name }) => name.toLowerCase() === "t"))
      database.exec(`CREATE VIEW t AS SELECT * FROM ${quoted(sources[0]?.name ?? "")}`);
    database.exec("COMMIT");
  } finally {
    database.close();
  }
}

function isMissing(cell: Cell): boolean {
  return typeof cell === "string" && MISSING.test(cell.trim());
}

/** A large sum keeps its cents. */
function rounded(cell: Cell): Cell {
  if (typeof cell !== "number" || Number.isInteger(cell)) return cell;
  return Number(Math.abs(cell) < 10 ** (DIGITS - 2) ? cell.toPrecision(DIGITS) : cell.toFixed(2));
}

function lowerCase(name: string): string {
  return name.toLowerCase();
}

function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

function written(name: string): string {
  return /^[a-z_]\w*$/i.test(name) ? name : quoted(name);
}
