// A JSON list of records, as a table with a column for each key.
import type { Cell } from "../../base/csv.ts";
import { usageError } from "../../core/errors.ts";
import { parseJson } from "../../core/schema.ts";
import { Grid, type Reading, type Table } from "./grid.ts";

export function readJson(bytes: Buffer, name: string, reading: Reading): Table {
  const list = parseJson(new TextDecoder().decode(bytes));
  if (!Array.isArray(list) || !list.every(isRecord))
    throw usageError(`${name} is no JSON list of records.`, "Pick the list out with jq, or read it with files.read.");
  const keys = [...new Set(list.flatMap(Object.keys))];
  const grid = new Grid({ ...reading, header: keys.length > 0 ? 1 : undefined });
  grid.add(1, keys);
  for (const [at, record] of list.entries())
    grid.add(
      at + 2,
      keys.map((key) => (Object.hasOwn(record, key) ? cellOf(record[key]) : null)),
    );
  return grid.table();
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** What is nested stays JSON, which SQLite can look into. */
function cellOf(value: unknown): Cell {
  return typeof value === "object" && value !== null ? JSON.stringify(value) : (value as Cell);
}
