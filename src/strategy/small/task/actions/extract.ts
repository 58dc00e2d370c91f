// Some rows or columns of a table, saved as another file. The model says which in SQL, and code says the same in awk, so
// that the step is a command that can be previewed and run again.
import { tableNameOf } from "../../../../base/csv.ts";
import { quoted } from "../../../../shell/quoting.ts";
import { oneOf } from "../choice.ts";
import { type Dialogue, DOUBTFUL, type Plan } from "../dialogue.ts";
import { TABLE } from "../look/survey.ts";
import { mayReshape } from "../meaning.ts";
import { queryingText } from "../prompt.ts";
import { word } from "./commands.ts";
import { askForCommand } from "./pipeline.ts";
import { columnName, describe, forTables, runQuery, sampleOf } from "./query.ts";

const SELECT = /^SELECT (.+?) FROM \S+(?: WHERE (.+?))?( ORDER BY .+?)?;?$/;
const TEST = /("[^"]+"|\w+) (=|!=|<>|[<>]=?|LIKE) ('(?:[^']|'')*'|-?[\d.]+|"[^"]+"|\w+)| (AND|OR) /g;
const SIGNS: Record<string, string> = { "=": "==", "<>": "!=", AND: " && ", OR: " || " };

export async function extract(path: string, target: string, dialogue: Dialogue): Promise<Plan> {
  const table = await sampleOf(path, dialogue);
  const text = dialogue.survey.texts.get(path)?.text ?? "";
  const [header = ""] = text.split(/\r?\n/);
  const separator = typeof table !== "string" && [",", ";", "\t"].find((sign) => table.columns.join(sign) === header);
  if (!separator) return askForCommand([path], "Change", dialogue);

  const names = table.columns.map(columnName);
  const grammar = String.raw`root ::= "SELECT " ("*" | column (", " column)*) ${oneOf([` FROM ${tableNameOf(path)}`])} (" WHERE " test ((" AND " | " OR ") test){0,3})? (" ORDER BY " column " ASC"?)? ";"?
column ::= ${oneOf(names)}
test ::= column " " ("=" | "!=" | "<" | ">" | "<=" | ">=" | "LIKE") " " ("'" [^'\n]* "'" | "-"? [0-9.]+ | column)`;
  const asked = queryingText(describe(path, table, dialogue), dialogue.wording);
  const sql = forTables(await dialogue.ask(asked, { grammar, temperature: 0 }), table);
  if (dialogue.sureness < DOUBTFUL / 10) return { problem: "That is no plain choice of rows. Use a command." };
  const [, listed = "*", where = "", order] = SELECT.exec(sql) ?? [];
  const field = (name = ""): string => `$${names.indexOf(name) + 1}`;
  const test = where.replace(TEST, (_, name?: string, sign = "", value = "", joint = "") =>
    name ? comparison(field(name), sign, names.includes(value) ? field(value) : value) : (SIGNS[joint] ?? ""),
  );
  const fields = listed === "*" || !mayReshape(dialogue.wording) ? [] : listed.split(", ").map(field);
  const hasHeader = TABLE.test(target) || /header/i.test(dialogue.goal);
  const rows = hasHeader
    ? test && `NR == 1 || (${test})`
    : ["NR > 1", test && `(${test})`].filter(Boolean).join(" && ");
  const program = [rows || (fields.length === 0 && "1"), fields.length > 0 && `{ print ${fields.join(", ")} }`];
  const sign = quoted(separator.replace("\t", "\\t"));
  const awk = `awk -F ${sign}${fields.length > 1 ? ` -v OFS=${sign}` : ""} ${quoted(program.filter(Boolean).join(" "))}`;

  const isSorted = order !== undefined && /\b(?:sort|order\b|alphabet)/i.test(dialogue.wording);
  if (isSorted && (hasHeader || fields.length !== 1)) return { problem: "Save the rows first, and then sort them." };

  // Awk knows nothing of quoted cells, so it must find as many rows as the query does.
  const counted = await runQuery({ path, sql: `SELECT COUNT(*) FROM (${sql.replace(/;$/, "")})` }, dialogue);
  const found = await dialogue.tryRead(`${awk} ${word(path)} | wc -l`);
  const count = typeof counted === "string" ? 0 : Number(counted.rows[0]?.[0]);
  if (count === 0) return { problem: "That finds no rows." };
  if (Number(found?.excerpt) !== count + Number(hasHeader) || (fields.length > 0 && text.includes('"')))
    return { problem: "That table has cells that awk cannot part." };
  return { change: `${awk} ${word(path)}${isSorted ? " | sort" : ""} > ${word(target)}` };
}

function comparison(field: string, sign: string, value: string): string {
  const text = value.startsWith("'") ? value.slice(1, -1).replaceAll("''", "'") : undefined;
  if (sign !== "LIKE") return `${field} ${SIGNS[sign] ?? sign} ${text === undefined ? value : JSON.stringify(text)}`;
  const pattern = (text ?? value).toLowerCase().replace(/[\\/.*+?^$()[\]{}|]/g, "\\$&");
  return `tolower(${field}) ~ /^${pattern.replaceAll("%", ".*").replaceAll("_", ".")}$/`;
}
