// Only the parts that must change are rewritten, so a workbook's other sheets, styles and charts stay as they are.
import { posix } from "node:path";
import { strToU8, zipSync } from "fflate";
import type { Cell } from "../../../base/csv.ts";
import { plural } from "../../../base/text.ts";
import { usageError } from "../../../core/errors.ts";
import { type Comparison, compare, tableToReplace } from "../compare.ts";
import type { Target, Written } from "../file.ts";
import type { Reading, Table } from "../grid.ts";
import { type Rows, rowsToAppend, sheetNamed } from "../rows.ts";
import { escaped, Worksheet } from "./cells.ts";
import { cellFormats, readXlsx } from "./read.ts";
import { appendRows, cannotKeep, type Revising, refuseStaleReferences, replaceRows } from "./revise.ts";
import { linksOf, linksPath, openWorkbook, type Sheet, unpack, type Workbook } from "./workbook.ts";

const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `${SCHEMAS}/spreadsheetml/2006/main`;
const LINK = `${SCHEMAS}/officeDocument/2006/relationships`;
const TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";
const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const TYPES_PATH = "[Content_Types].xml";
const WIDEST_COLUMN = 60;

export async function writeXlsx(
  old: Uint8Array | undefined,
  target: Target,
  rows: Rows,
  signal: AbortSignal,
): Promise<Written & { bytes: Uint8Array }> {
  const book = await openWorkbook(old ?? emptyWorkbook(), target.path);
  const parts = new Parts(book);
  const found = sheetNamed(book.sheets, target.sheet || undefined);
  const written: Written = { rows: rows.cells.length, sheet: found?.name ?? (target.sheet || "Sheet1") };
  if (!found) {
    addSheet(parts, book, target.sheet || "Sheet1", rows.cells);
    return { ...written, bytes: parts.pack() };
  }
  const read = (reading: Reading): Promise<Table> => readXlsx(book, { ...reading, sheet: found.name }, signal);
  const table = await (target.append ? read({ limit: 1 }) : tableToReplace(read, rows.cells));
  const sheet = new Worksheet(parts.get(found.path), book.name);
  const revising = { sheet, table, formats: await cellFormats(book) };
  const links = await linksOf(book, found.path);
  const lists = links.flatMap(({ type, path }) => (type === "table" ? path : []));
  if (target.append) {
    const [added, last] = [rowsToAppend(rows, table), sheet.lastFilled];
    const withoutTotals = lists.filter((path) => !/totalsRowCount="[1-9]/.test(parts.get(path)));
    resizeLists(parts, withoutTotals, last, appendRows(revising, added));
    parts.set(found.path, sheet.xml());
    written.rows = added.length;
  } else {
    const comparison = compare(table, rows.cells, false);
    if (comparison) written.note = reviseSheet(parts, book, { ...found, lists }, revising, comparison);
    else if (table.columns.length > 0) startAfresh(parts, found, rows.cells);
    else {
      appendRows(revising, rows.cells);
      parts.set(found.path, sheet.xml());
    }
    dropFormulaList(parts, book);
  }
  askToRecalculate(parts, book);
  return { ...written, bytes: parts.pack() };
}

/** It has no sheet yet. */
function emptyWorkbook(): Uint8Array {
  const links = (inner: string): string =>
    `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${inner}</Relationships>`;
  const parts = {
    [TYPES_PATH]: `<Types xmlns="${SCHEMAS}/package/2006/content-types">\
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>\
<Default Extension="xml" ContentType="application/xml"/>\
<Override PartName="/xl/workbook.xml" ContentType="${TYPE}.sheet.main+xml"/></Types>`,
    "_rels/.rels": links(`<Relationship Id="rId1" Type="${LINK}/officeDocument" Target="xl/workbook.xml"/>`),
    "xl/workbook.xml": `<workbook xmlns="${MAIN}"><sheets></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": links(""),
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(DECLARATION + xml)])));
}

function addSheet(parts: Parts, book: Workbook, name: string, rows: readonly Cell[][]): void {
  if (
    !/^(?!')[^\\/?*:[\]\0-\x1f]{1,31}(?<!')$/.test(name) ||
    book.taken.some((other) => other.name.toLowerCase() === name.toLowerCase())
  )
    throw usageError(`${name} cannot be a new sheet's name.`, "Use up to 31 characters, without \\ / ? * : [ ].");
  let id = Math.max(0, ...book.taken.map((sheet) => sheet.id || 0)) + 1;
  const pathOf = (): string => posix.join(posix.dirname(book.path), `worksheets/sheet${id}.xml`);
  while (parts.has(pathOf())) id++;
  parts.set(pathOf(), sheetXml(rows));
  parts.insert(
    book.path,
    "sheets",
    `sheet name="${escaped(name)}" sheetId="${id}" xmlns:r="${LINK}" r:id="sheet${id}"`,
  );
  parts.insert(
    linksPath(book.path),
    "Relationships",
    `Relationship Id="sheet${id}" Type="${LINK}/worksheet" Target="worksheets/sheet${id}.xml"`,
  );
  parts.insert(TYPES_PATH, "Types", `Override PartName="/${pathOf()}" ContentType="${TYPE}.worksheet+xml"`);
}

/** Returns a remark on formulas that were overwritten, if any were. */
function reviseSheet(
  parts: Parts,
  book: Workbook,
  { path, name, lists }: Sheet & { lists: string[] },
  revising: Revising,
  comparison: Comparison,
): string | undefined {
  const { sheet, table } = revising;
  const { columns, rows } = comparison;
  const keepsHeader = table.places.every((place, at) => columns[at]?.from === place && rows[0]?.unchanged[at]);
  if (lists.length > 0 && !keepsHeader) throw cannotKeep("the Excel table that names its columns");
  const titles = sheet.rowsWithFormulas
    .filter((row) => row < (table.headerRow ?? 1))
    .flatMap((row) => [...sheet.cellsOf(row).values()].map(({ inner }) => inner));
  const revised = replaceRows(revising, comparison);
  const names = [name, name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")];
  refuseStaleReferences(titles.join(""), [undefined, ...names], revised);
  for (const other of book.sheets)
    if (other.path !== path) refuseStaleReferences(parts.get(other.path), names, revised);
  resizeLists(parts, lists, table.rowNumbers.at(-1) ?? 0, Math.max(revised.lastRow, (table.headerRow ?? 1) + 1));
  parts.set(path, sheet.xml());
  const { overwritten } = revised;
  if (overwritten.length === 0) return undefined;
  return `New values took the place of ${plural(overwritten.length, "formula")}, first in ${overwritten[0]}.`;
}

/** The old table's formats and charts would not suit another one. */
function startAfresh(parts: Parts, { path }: Sheet, rows: readonly Cell[][]): void {
  parts.set(path, sheetXml(rows));
  parts.remove(linksPath(path));
}

/** A range that Excel knows as a table, and that ended with the rows, still does. */
function resizeLists(parts: Parts, paths: readonly string[], oldLast: number, newLast: number): void {
  const end = /( ref="[A-Z]+\d+:[A-Z]+)(\d+)/g;
  for (const path of paths) {
    const xml = parts.get(path);
    if (Number([...xml.matchAll(end)][0]?.[2]) !== oldLast) continue;
    parts.set(
      path,
      xml.replace(end, (_all, start: string, row: string) => start + (Number(row) + newLast - oldLast)),
    );
  }
}

/** It lists the cells that have formulas, and Excel calls a file with a stale one damaged. */
function dropFormulaList(parts: Parts, book: Workbook): void {
  parts.remove(posix.join(posix.dirname(book.path), "calcChain.xml"));
  for (const path of [TYPES_PATH, linksPath(book.path)])
    parts.set(path, parts.get(path).replace(/<[^<>]*calcChain\.xml[^<>]*\/>/, ""));
}

class Parts {
  readonly #parts: Record<string, Uint8Array>;
  readonly #name: string;

  constructor(book: Workbook) {
    this.#parts = unpack(book);
    this.#name = book.name;
  }

  has(path: string): boolean {
    return Object.hasOwn(this.#parts, path);
  }

  get(path: string): string {
    return new TextDecoder().decode(this.#parts[path]);
  }

  set(path: string, xml: string): void {
    this.#parts[path] = Buffer.from(xml);
  }

  remove(path: string): void {
    delete this.#parts[path];
  }

  /** As the last child of `parent`, with the prefix that it has. */
  insert(path: string, parent: string, element: string): void {
    const [xml, closing] = [this.get(path), new RegExp(`</(\\w+:)?${parent}>`)];
    if (!closing.test(xml)) throw usageError(`Cannot add to ${this.#name}: it is damaged.`, "Save it again.");
    this.set(
      path,
      xml.replace(closing, (tag, prefix: string = "") => `<${prefix}${element}/>${tag}`),
    );
  }

  pack(): Uint8Array {
    // With a fixed time for the parts, the same rows give the same bytes, as a saved skill's replay must.
    return zipSync(this.#parts, { mtime: new Date(1980, 0, 2) });
  }
}

/** Formulas elsewhere may rest on the new cells. */
function askToRecalculate(parts: Parts, { path }: Workbook): void {
  const xml = parts.get(path).replace(/ fullCalcOnLoad="\w+"/, "");
  // The format fixes the order of a workbook's elements.
  const lastBefore =
    /^.*<\/(\w+:)?(?:sheets|functionGroups|externalReferences|definedNames)>(?:<(?:\w+:)?definedNames ?\/>)?/s;
  const withSettings = /<(?:\w+:)?calcPr\b/.test(xml) ? xml : xml.replace(lastBefore, "$&<$1calcPr/>");
  parts.set(path, withSettings.replace(/<(?:\w+:)?calcPr\b/, '$& fullCalcOnLoad="1"'));
}

function sheetXml(rows: readonly Cell[][]): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 8, String(cell ?? "").length + 2);
  const columns = widths.map(
    (width, at) => `<col min="${at + 1}" max="${at + 1}" width="${Math.min(width, WIDEST_COLUMN)}" customWidth="1"/>`,
  );
  const sizes = columns.length > 0 ? `<cols>${columns.join("")}</cols>` : "";
  const sheet = new Worksheet(`${DECLARATION}<worksheet xmlns="${MAIN}">${sizes}<sheetData/></worksheet>`, "");
  for (const [at, row] of rows.entries())
    for (const [place, cell] of row.entries()) sheet.cellsOf(at + 1).set(place, sheet.cellOf(cell, undefined));
  return sheet.xml();
}
