// Some rows or columns of a table, saved as another file.
import { type Dialogue, DOUBTFUL, type Plan } from "../dialogue.ts";
import { TABLE } from "../look/survey.ts";
import { mayReshape, wantsNoRepeats } from "../meaning.ts";
import { QUERIER, queryingText } from "../roles.ts";
import { awkCommand, type PlainTable, placeOf, plainTable, rowsOf, rulesFor, testFor } from "./awk.ts";
import { belowHeader, sortCommand, word, writeBackCommand } from "./commands.ts";
import { askForCommand } from "./pipeline.ts";
import { forTables, withoutCopies } from "./sql.ts";
import { columnName, describe } from "./tables.ts";

const GRAMMAR = 'root ::= "SELECT " ("*" | column (", " column)*) " FROM " table where? order? ";"?';
const SELECT = /^SELECT (.+?) FROM \S+(?: WHERE (.+?))?(?: ORDER BY (.+?)(?: ASC|( DESC))?)?;?$/;

export async function extract(path: string, target: string, dialogue: Dialogue): Promise<Plan> {
  const { goal, wording } = dialogue;
  const table = await plainTable(path, dialogue);
  if (!table) return askForCommand([path], "Change", dialogue);
  const write = (rows?: string[][]): Promise<string> =>
    dialogue.consult(
      QUERIER,
      [queryingText(describe(path, table, dialogue, rows), wording)],
      `${GRAMMAR}\n${rulesFor(table)}`,
    );
  const written = forTables(await write(), table, false);
  if (dialogue.sureness < DOUBTFUL / 10) return { problem: "That is no plain choice of rows. Use a command." };
  const sql = await withoutCopies(written, table, dialogue, (row) => write([row]));
  const [, listed = "*", where = "", key, falling] = SELECT.exec(sql) ?? [];
  const test = await testFor(where, table, dialogue);
  const moves = test && /^move\b/i.test(goal) && dialogue.survey.texts.get(path)?.whole;
  const places = columnsKept(moves ? "*" : listed, table, target, wording).map((name) => placeOf(name, table));
  const sorts = key && /\b(?:sort|order(?:ed)?\b|alphabet|first\b)/i.test(wording);
  const hasLongCells = table.text.split("\n").some((line) => line.split('"').length % 2 === 0);
  if (test === undefined || hasLongCells || ((places.length > 0 || sorts) && table.text.includes('"')))
    return { problem: "That finds no rows, or has cells that awk cannot part." };

  const hasHeader = (TABLE.test(target) || /header/i.test(goal)) && !/(?:no|without(?: the| a)?) header/i.test(goal);
  const rows = hasHeader ? test && `NR == 1 || (${test})` : rowsOf(test);
  const print = places.length > 0 && `{ print ${places.map((place) => `$${place}`).join(", ")} }`;
  const stages = [awkCommand([rows, print].filter(Boolean).join(" ") || "1", table)];
  if (sorts) {
    const place = places.length > 0 ? places.indexOf(placeOf(key, table)) + 1 : placeOf(key, table);
    if (place === 0) return { problem: "Save the rows first, and then sort them." };
    const cells = table.rows.map((row) => row[placeOf(key, table) - 1] ?? "");
    const sort = sortCommand(table.separator, place, cells, Boolean(falling));
    stages.push(hasHeader ? belowHeader(sort) : sort);
  }
  if (wantsNoRepeats(wording)) stages.push("awk '!seen[$0]++'");
  const rest = moves ? ` && ${writeBackCommand(awkCommand(`NR == 1 || !(${test})`, table), path)}` : "";
  return { change: `${stages.join(" | ")} > ${word(target)}${rest}` };
}

/** None where the rows are to stay whole. The model lists some columns whether or not that was asked. */
function columnsKept(listed: string, { columns }: PlainTable, target: string, wording: string): string[] {
  const names = columns.map(columnName);
  const [, spared = ""] = /\bwithout the (\S+) column/i.exec(wording) ?? [];
  if (names.includes(spared)) return names.filter((name) => name !== spared);
  const isAsked = mayReshape(wording) || /\b(?:unique|distinct) (?!rows)/i.test(wording) || !TABLE.test(target);
  return listed !== "*" && isAsked ? listed.split(", ") : [];
}
