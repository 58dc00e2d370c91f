// A question on a table is answered by SQL, which a small model writes far better than awk.
import { tableNameOf } from "../../../../base/csv.ts";
import type { Table } from "../../../../core/skill.ts";
import { inventId } from "../../../../model/history.ts";
import { QUERY_TOOL } from "../../../calls.ts";
import { type Kind, oneOf } from "../choice.ts";
import { type Dialogue, DOUBTFUL, GUESS, type Plan, SURE } from "../dialogue.ts";
import { asksHowMany } from "../meaning.ts";
import { retryText } from "../prompt.ts";
import { QUERIER, queryingText } from "../roles.ts";
import { flawOfQuery } from "../trial/queries.ts";
import { mendedQuery, withoutCopies } from "./sql.ts";
import {
  categoriesOf,
  columnName,
  describe,
  nameOf,
  namesFor,
  type Query,
  runQuery,
  type Tables,
  tablesFor,
  valuesMeant,
} from "./tables.ts";

const ALL_PARTS =
  / (?:across|in|over|for|from) (?:all|both)(?: the)?(?: \w+)? (?:months|years|quarters|weeks|files|csvs)\b/i;
const TRIES = 2;
/** A query has many spellings to share its odds with, and one that is guessed seldom finds anything. */
const DOUBTFUL_QUERY = DOUBTFUL / 4;

/** SQL over the table, and over others that bear on the goal. A query is tried before it is shown. */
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
    ...(other.link && other.hasValue ? valuesMeant(other.sample, dialogue) : []),
    ...(other.link ? [`Join on ${other.link.join(" = ")}`] : []),
  ]);
  // Its one table stands for all the like ones, and told of them it would join them.
  const question = tables.alike.length > 0 ? dialogue.wording.replace(ALL_PARTS, "") : dialogue.wording;
  const asking = (shown: readonly string[], rows?: string[][]): string[] => [
    queryingText([describe(path, sample, dialogue, rows), ...shown].join("\n"), question),
  ];
  let [said, least] = [asking(outlines), DOUBTFUL_QUERY];
  for (let tries = 1; ; tries++) {
    const reply = await dialogue.consult(QUERIER, said, grammar);
    const isGuess = dialogue.sureness < least;
    const written = await withoutCopies(/\bSELECT\b[^;`]*/i.exec(reply)?.[0].trim() ?? "", sample, dialogue, (row) =>
      dialogue.consult(QUERIER, asking(outlines, [row]), grammar),
    );
    const used = others.find((other) => written.includes(`FROM ${nameOf(other.path)}`)) ?? tables;
    const sql = mendedQuery(written, used.path, used.sample, dialogue);
    const plan = await planOf(sql, tables, kind, dialogue);
    const problem = "problem" in plan ? plan.problem : flawOfQuery({ sql, tables, isFirst: tries === 1 }, dialogue);
    if (!problem && !isGuess) return plan;
    // Tables that were shown only in case this one is wrong may have led it astray.
    const isAstray = !problem && others.some(({ link }) => !link);
    if (tries === TRIES || !(problem || isAstray)) return { problem: problem ?? GUESS };
    const filtered = categoriesOf(used.sample, dialogue).filter((line) =>
      sql.includes(` ${line.split(" is ")[0]} = '`),
    );
    const told = retryText([problem, ...filtered].join("\n"), dialogue.wording);
    // A mended guess seems likely only because most of it is a copy.
    [said, least] = isAstray ? [asking([]), DOUBTFUL] : [[...said, reply, told], isGuess ? SURE : DOUBTFUL];
  }
}

/** The rows of one table that the other never names. The model knows no query for that. */
async function unmatchedRows(tables: Tables, dialogue: Dialogue): Promise<Plan | undefined> {
  const [{ link } = { link: undefined }] = tables.others;
  // In "orders that are not paid" the other table is not what is lacking.
  const isLacking =
    /\b(?:no|never(?: \w+){0,2}|without(?: any)?|(?:not|(?:have|has|did)n'?t) \w+ (?:any|an?)) \w+(?: yet)?\W*$/i;
  if (!link || !isLacking.test(dialogue.goal) || /\d/.test(dialogue.goal)) return undefined;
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
async function planOf(query: string, tables: Tables, kind: Kind | undefined, dialogue: Dialogue): Promise<Plan> {
  const input = inputFor(query, tables);
  const result = await runQuery(input, dialogue);
  if (typeof result === "string") return { problem: result };
  const problem = resultProblem(result, kind);
  if (problem) return { problem };
  const named = kind === "Count" ? undefined : await withNames(input, result, dialogue);
  const { found } = dialogue;
  if (found && !named && result.columns.length === 0 && !String(result.rows).includes(found))
    input.sql = `SELECT '${found.replaceAll("'", "''")}: ' || (${input.sql})`;
  const call = { id: inventId(), name: QUERY_TOOL.function, arguments: JSON.stringify(named?.input ?? input) };
  return { call, output: (named?.result ?? result).rows.map((row) => row.join(", ")).join("\n") };
}

/** Each table stands for all that have its columns. */
function inputFor(query: string, { path, alike, others }: Tables): Query {
  const used = [{ path, alike }, ...others.filter((other) => query.includes(tableNameOf(other.path)))];
  const sql = used.reduce((text, one) => {
    const all = [one.path, ...one.alike].map((part) => `SELECT * FROM ${nameOf(part)}`).join(" UNION ALL ");
    const source = new RegExp(`(?<=\\b(?:FROM|JOIN) )${nameOf(one.path)}(?!\\w)( (?:AS )?[a-z]\\w*)?`, "g");
    const united = (_: string, alias = ` AS ${nameOf(one.path)}`): string => `(${all})${alias}`;
    return one.alike.length > 0 ? text.replace(source, united) : text;
  }, query);
  const [, ...joined] = used.flatMap((one) => [one.path, ...one.alike]);
  return { path, sql, ...(joined.length > 0 && { with: joined }) };
}

/** A key such as C05 tells the user little. Where another table has a name for it, that is shown too. */
async function withNames(
  input: Query,
  result: Table,
  dialogue: Dialogue,
): Promise<{ input: Query; result: Table } | undefined> {
  const column = result.columns[0] ?? /^SELECT (?:DISTINCT )?(?:\w+\.)?(\w+) FROM/.exec(input.sql)?.[1];
  const lookup = column && (await namesFor(column, result, input.path, dialogue));
  if (!column || !lookup) return undefined;
  const { path, key, name } = lookup;
  const names = `SELECT ${columnName(name)} FROM ${nameOf(path)} WHERE ${columnName(key)} = found.${columnName(column)}`;
  const sql = `SELECT (${names}) AS ${columnName(name)}, * FROM (${input.sql}) AS found`;
  const named = { ...input, sql, with: [...new Set([...(input.with ?? []), path])] };
  const found = await runQuery(named, dialogue);
  return typeof found === "string" ? undefined : { input: named, result: found };
}

function resultProblem({ columns, rows }: Table, kind: Kind | undefined): string | undefined {
  const cells = rows.flat().filter((cell) => cell !== "" && cell !== "NULL");
  if (cells.length === 0 || cells.join() === "0") return "That finds nothing. Check how the values are written.";
  // Figures with nothing to say what each is of answer no question.
  if (rows.length > 1 && columns.length === 1 && /[*]/.test(columns[0] ?? ""))
    return "That gives several figures. Use SUM.";
  return kind === "Count" && rows.length > 1 ? "That gives several rows, and not one number." : undefined;
}
