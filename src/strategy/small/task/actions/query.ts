// A question on a table is answered by SQL, which a small model writes far better than awk.
import { basename, dirname } from "node:path";
import { tableNameOf } from "../../../../base/csv.ts";
import { nearest } from "../../../../base/near.ts";
import { shorten } from "../../../../base/text.ts";
import type { Table } from "../../../../core/skill.ts";
import { inventId } from "../../../../model/history.ts";
import { QUERY_TOOL } from "../../../calls.ts";
import { type Kind, oneOf } from "../choice.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { groupOf, TABLE } from "../look/survey.ts";
import { hasWord, wordsIn } from "../look/words.ts";
import { asksHowMany } from "../meaning.ts";
import { queryingText, retryText } from "../prompt.ts";

const MOST_VALUES = 6;
const MOST_RIVALS = 3;

/** The table that the model has chosen, and the others that the goal may need. */
interface Tables {
  path: string;
  sample: Table;
  /** With the same columns. */
  alike: string[];
  others: { path: string; sample: Table; link?: [string, string] }[];
}

/** SQL over the table, and over those beside it that bear on the goal. A query is tried before it is shown. */
export async function query(path: string, kind: Kind | undefined, dialogue: Dialogue): Promise<Plan> {
  dialogue.show(`Reading ${path}`);
  const tables = await tablesFor(path, dialogue);
  if (typeof tables === "string") return { problem: tables };
  const { sample, others } = tables;
  const unmatched = await unmatchedRows(tables, dialogue);
  if (unmatched) return unmatched;

  const names = [path, ...others.map((other) => other.path)].map(nameOf);
  // With no capital F before it, the first FROM is the one that names a real table.
  const grammar = String.raw`root ::= "SELECT " ([^F\n] | ${oneOf(["IF", ...sample.columns])})+ " FROM " (${oneOf(names)}) ([ ;] [^\n]*)?`;
  const outlines = others.flatMap((other) => [
    `${tableNameOf(other.path)}: ${other.sample.columns.join(", ")}`,
    ...(other.link ? [`Join on ${other.link.join(" = ")}`] : []),
  ]);
  let asked = queryingText([describe(path, sample, dialogue), ...outlines].join("\n"), dialogue.wording);
  let problem = "";
  for (let tries = 0; tries < 2; tries++) {
    const reply = await dialogue.ask(asked, { grammar, temperature: 0 });
    const written = /\bSELECT\b[^;`]*/i.exec(reply)?.[0].trim() ?? "";
    const used = others.find((other) => written.includes(`FROM ${nameOf(other.path)}`))?.sample ?? sample;
    const sql = shapedFor(dialogue.goal, forTables(written, used));
    const stray = strayIn(sql, sample, dialogue);
    const plan = await planOf(sql, tables, kind, dialogue);
    // A word of the request may stand for a text, so it may insist on one.
    problem = "problem" in plan ? plan.problem : tries === 0 || /\d/.test(stray) ? stray : "";
    if (!problem) return plan;
    asked = retryText([problem, ...categoriesOf(used, dialogue)].join("\n"), dialogue.wording);
  }
  return { problem };
}

async function tablesFor(path: string, dialogue: Dialogue): Promise<Tables | string> {
  const { survey, request } = dialogue;
  const sample = await sampleOf(path, dialogue);
  if (typeof sample === "string") return sample;
  const lacking = dialogue.words.filter(({ pattern }) => !pattern.test(`${path} ${sample.columns} ${sample.rows}`));
  const alike = tablesLike(path, dialogue);
  const beside = [...survey.texts].filter(([other]) => other !== path && !alike.includes(other) && TABLE.test(other));
  // With no word of the goal in it, the table was a guess, and the others' columns may tell more.
  const isGuess = lacking.length === dialogue.words.length && !request.includes(basename(path));
  const wanted = isGuess
    ? beside.slice(0, MOST_RIVALS)
    : beside
        .filter(
          ([other, { text }]) =>
            dirname(other) === dirname(path) && hasWord(`${other} ${text.split("\n")[0]}`, lacking),
        )
        .slice(0, 1);
  const others: Tables["others"] = [];
  for (const [other] of wanted) {
    const its = await sampleOf(other, dialogue);
    if (typeof its !== "string")
      others.push({ path: other, sample: its, link: isGuess ? undefined : linkBetween(path, sample, other, its) });
  }
  return { path, sample, alike, others };
}

/** The rows of one table that the other never names. The model knows no query for that. */
async function unmatchedRows(tables: Tables, dialogue: Dialogue): Promise<Plan | undefined> {
  const [{ link } = { link: undefined }] = tables.others;
  if (!link || !/\b(?:no|never|without|not|\w+n'?t)\b/i.test(dialogue.goal) || /\d/.test(dialogue.goal))
    return undefined;
  const plans: Plan[] = [];
  for (const [own, other] of [link, link.toReversed()] as [string, string][]) {
    const [table, otherTable] = [own, other].map((column) => column.split(".")[0]);
    const shown = asksHowMany(dialogue.goal) ? "COUNT(*)" : "*";
    const sql = `SELECT ${shown} FROM ${table} WHERE ${own} NOT IN (SELECT ${other} FROM ${otherTable})`;
    plans.push(await planOf(sql, tables, undefined, dialogue));
  }
  const [only, ...more] = plans.filter((plan) => "call" in plan);
  return more.length === 0 ? only : undefined;
}

/** The call for a query, if that finds what was asked for. */
async function planOf(
  query: string,
  { path, alike, others }: Tables,
  kind: Kind | undefined,
  dialogue: Dialogue,
): Promise<Plan> {
  const all = [path, ...alike].map((one) => `SELECT * FROM ${nameOf(one)}`).join(" UNION ALL ");
  const sql =
    alike.length > 0 ? query.replaceAll(`FROM ${nameOf(path)}`, () => `FROM (${all}) AS ${nameOf(path)}`) : query;
  const joined = [...alike, ...others.map((other) => other.path).filter((other) => sql.includes(tableNameOf(other)))];
  const input = { path, sql, ...(joined.length > 0 && { with: joined }) };
  const result = await runQuery(input, dialogue);
  if (typeof result === "string") return { problem: result };
  const problem = resultProblem(result, kind);
  const call = { id: inventId(), name: QUERY_TOOL.function, arguments: JSON.stringify(input) };
  return problem ? { problem } : { call, output: result.rows.map((row) => row.join(", ")).join("\n") };
}

function nameOf(path: string): string {
  const name = tableNameOf(path);
  return /^\d/.test(name) ? `"${name}"` : name;
}

/** Those with the same columns beside it are parts of one table, unless the request singles it out. */
function tablesLike(path: string, { survey: { texts }, words, request }: Dialogue): string[] {
  const headerOf = (one: string): string | undefined => texts.get(one)?.text.split("\n")[0];
  const isLike = (one: string): boolean =>
    one !== path && groupOf(one) === groupOf(path) && headerOf(one) === headerOf(path);
  const isSame = (one: string): boolean =>
    wordsIn(one, words).length >= wordsIn(path, words).length && !/copy|old|bak|orig/i.test(one);
  return request.includes(basename(path)) ? [] : [...texts.keys()].filter((one) => isLike(one) && isSame(one));
}

/** Where one figure is asked for, the model still groups it as its example did, or lists what it was to count. */
function shapedFor(goal: string, sql: string): string {
  // "The biggest order" is one row of the orders.
  const [, noun] = /\b(?:(?:bigg|larg|high)est|most expensive) (?:single )?(\w+)/i.exec(goal) ?? [];
  if (noun && (/\bsingle\b/i.test(goal) || sql.includes(`FROM ${noun}s `))) return sql.replaceAll("SUM(", "MAX(");
  if (/\b(?:each|per|by|which|who|most|least|top|breakdown|every|\w{3,}est)\b/i.test(goal)) return sql;
  const whole = sql.replace(
    /^SELECT (\w+), ((?:SUM|AVG|COUNT)\([^,]*? FROM .*?) GROUP BY \1(?: ORDER BY .*)?$/i,
    "SELECT $2",
  );
  const [, column] = /^SELECT (?:DISTINCT )?(\w+) FROM /i.exec(whole) ?? [];
  const isListed = column && (/DISTINCT|GROUP BY/i.test(whole) || /^(?:id|name)$/i.test(column));
  return asksHowMany(goal) && (isListed || whole.startsWith("SELECT * ")) ? `SELECT COUNT(*) FROM (${whole})` : whole;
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

/** A file's name is its table's, and a value is spelt as the table has it. An empty cell is an empty text. */
export function forTables(sql: string, { rows }: Table): string {
  const cells = rows.flat().filter((cell) => /^\D+$/.test(cell));
  const spelt = (value: string): string => {
    const starts = new Set(cells.filter((cell) => cell.toLowerCase().split(" ").includes(value.toLowerCase())));
    return (starts.size === 1 ? [...starts][0] : value.length > 3 && nearest(value, cells)[0]) || value;
  };
  return sql
    .replace(/(?<=\b(?:FROM|JOIN) )[\w./-]+\.(?:csv|tsv|xlsx)\b/gi, tableNameOf)
    .replace(/(?<== ?')[^'\d]+(?=')/g, (value) => spelt(value).replaceAll("'", "''"))
    .replace(/= *""/g, "= ''")
    .replace(
      /([\w."]+) IS (NOT )?NULL/gi,
      (_, column: string, not?: string) => `IFNULL(${column}, '') ${not ? "<>" : "="} ''`,
    );
}

/** A row shows the form of the values, and those that the request has a word of show how they are spelt. */
export function describe(path: string, table: Table, { coaching, words }: Dialogue): string {
  const named = valuesOf(table).flatMap(({ name, values }) => {
    const meant = values.filter((value) => hasWord(value, words));
    return meant.length > 0 && meant.length <= MOST_VALUES ? `${name} is one of: ${meant.join(", ")}` : [];
  });
  const lines = [(table.rows[0] ?? []).map((cell) => shorten(cell, 30)).join(", "), ...named.slice(0, 3)];
  return [
    `${tableNameOf(path)}: ${table.columns.map(columnName).join(", ")}`,
    ...lines.filter((line) => !coaching.place.holdsSecret(line)),
  ].join("\n");
}

/** The columns with few values. They are for a second try, as the model filters by whatever it is shown. */
function categoriesOf(table: Table, { coaching }: Dialogue): string[] {
  return valuesOf(table)
    .filter(({ values }) => values.length > 0 && values.length <= MOST_VALUES && values.length < table.rows.length)
    .toSorted((a, b) => a.values.join().length - b.values.join().length)
    .map(({ name, values }) => `${name} is one of: ${values.join(", ")}`)
    .filter((line) => !coaching.place.holdsSecret(line))
    .slice(0, 3);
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

/** It filters by the row that it was shown. */
function strayIn(sql: string, { rows }: Table, { words }: Dialogue): string {
  const stray = rows[0]?.find(
    (cell) => /^(?:\D{5,}|\d{4}-\d\d-\d\d)$/.test(cell) && sql.includes(`'${cell}'`) && !hasWord(cell, words),
  );
  const isMistyped = stray && words.some(({ text }) => nearest(text, [stray.toLowerCase()]).length > 0);
  return stray && !isMistyped ? `The request does not mention ${stray}.` : "";
}

function resultProblem({ rows }: Table, kind: Kind | undefined): string | undefined {
  const cells = rows.flat().filter((cell) => cell !== "" && cell !== "NULL");
  if (cells.length === 0 || cells.join() === "0") return "That finds nothing. Check how the values are written.";
  return kind === "Count" && rows.length > 1 ? "That gives several rows, and not one number." : undefined;
}

/** The rows, or what went wrong. */
export async function runQuery(input: Record<string, unknown>, { turn }: Dialogue): Promise<Table | string> {
  const { ok, output, table } = await turn.tryTool(QUERY_TOOL, input);
  // One value comes bare.
  return ok ? (table ?? { columns: [], rows: [[output]] }) : shorten(output, 300);
}
