// A file's kind is told by its content, since exports are often misnamed.
import { usageError } from "../../core/errors.ts";
import { type Change, changeFile, readBytes } from "../../store/user-files.ts";
import { withNumbers } from "./csv/numbers.ts";
import { type CsvReading, readCsv } from "./csv/read.ts";
import { appendCsv, type CsvTarget, newCsv, replaceCsv } from "./csv/write.ts";
import type { Table } from "./grid.ts";
import { readJson } from "./json.ts";
import type { Rows } from "./rows.ts";
import { readXlsx } from "./xlsx/read.ts";
import { openWorkbook } from "./xlsx/workbook.ts";
import { writeXlsx } from "./xlsx/write.ts";

export type ReadInput = CsvReading & { path: string; sheet?: string };
export type Target = CsvTarget & { sheet?: string; append?: boolean };

export interface Written {
  rows: number;
  sheet?: string;
  note?: string;
}

export async function readFile(path: string, input: ReadInput, signal: AbortSignal): Promise<Table> {
  const name = input.path;
  const bytes = readBytes(path, name);
  if (isZip(bytes, name)) {
    const sheet = await readXlsx(await openWorkbook(bytes, name), input, signal);
    // Numbers are often stored as text.
    return input.amounts ? withNumbers(sheet, ",", input) : sheet;
  }
  if (/\.json$/i.test(name)) return readJson(bytes, name, input);
  const table = await readCsv(bytes, name, input, signal);
  if (input.sheet) table.notes.push(`A CSV file has no sheets, so this is all of it, and not a sheet ${input.sheet}.`);
  return table;
}

export function writeFile(path: string, target: Target, rows: Rows, signal: AbortSignal): Promise<Written> {
  const { path: name, sheet, append } = target;
  const plan = async (found: Buffer | undefined): Promise<Change & Written> => {
    const old = found?.length ? found : undefined;
    if (old ? isZip(old, name) : /\.xlsx$/i.test(name)) return writeXlsx(old, target, rows, signal);
    if (!/\.(?:csv|tsv|tab|txt)$/i.test(name) && !(old && append))
      throw usageError(`Cannot tell what to write to ${name}.`, "End its name in .csv, .tsv or .xlsx.");
    if (sheet) {
      throw usageError(
        `${name} is a CSV file, which has no sheets, so nothing was written.`,
        `Leave sheet out to ${append ? "add to" : "replace"} the file's one table, or write to an .xlsx file.`,
      );
    }
    if (!old) return { bytes: newCsv(rows, target), appends: append && found !== undefined, rows: rows.cells.length };
    if (!append) return { bytes: await replaceCsv(old, rows, target, signal), rows: rows.cells.length };
    const [bytes, count] = await appendCsv(old, rows, target, signal);
    return { bytes, appends: true, rows: count };
  };
  return changeFile(path, name, plan, signal);
}

/** Throws for the kinds that are neither a zip file nor text in rows. */
function isZip(bytes: Buffer, name: string): boolean {
  const start = bytes.toString("latin1", 0, 200);
  const fix = "Save it as xlsx or CSV.";
  if (start.startsWith("\xd0\xcf\x11\xe0"))
    throw usageError(`${name} is in Excel's old xls format, or has a password.`, fix);
  if (/^(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|table|\?xml)/i.test(start))
    throw usageError(`${name} is HTML or XML.`, fix);
  return start.startsWith("PK\x03\x04");
}
