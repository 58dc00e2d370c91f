// What can be said against a query that runs and finds something, worded for the model. Where the model cannot write a
// part of a question, it leaves that part out or makes a value up.
import { nearest } from "../../../../base/near.ts";
import type { Tables } from "../actions/tables.ts";
import type { Dialogue } from "../dialogue.ts";
import { hasWord, wordsOf } from "../look/words.ts";

interface Written {
  sql: string;
  tables: Tables;
  isFirst: boolean;
}

type Check = (written: Written, dialogue: Dialogue) => string | false | undefined;

const CHECKS: readonly Check[] = [strayValue, unusedColumn, lostNegation];

export function flawOfQuery(written: Written, dialogue: Dialogue): string | undefined {
  return CHECKS.map((check) => check(written, dialogue)).find(Boolean) || undefined;
}

/** It filters by the row that it was shown. A word of the request may stand for a text, so it may insist on one. */
function strayValue({ sql, tables, isFirst }: Written, { words }: Dialogue): string | false | undefined {
  const form = isFirst ? /^(?:\D{5,}|\d{4}-\d\d-\d\d)$/ : /^\d{4}-\d\d-\d\d$/;
  const stray = tables.sample.rows[0]?.find(
    (cell) => form.test(cell) && sql.includes(`'${cell}'`) && !hasWord(cell, words),
  );
  const isMistyped = stray && words.some(({ text }) => nearest(text, [stray.toLowerCase()]).length > 0);
  return stray && !isMistyped && `The request does not mention ${stray}.`;
}

/** A word of the request is the very name of a column, and no table's. */
function unusedColumn(
  { sql, tables: { path, sample, others } }: Written,
  { words }: Dialogue,
): string | false | undefined {
  const paths = [path, ...others.map((other) => other.path)].join(" ");
  const isNamed = (column: string): boolean =>
    words.some(({ text, pattern }) => text === wordsOf(column).at(-1)?.text && !pattern.test(`${paths} ${sql}`));
  const whole = /(?:SELECT |, )\*|COUNT\(\*\) FROM/.test(sql);
  const columns = [
    ...(whole ? [] : sample.columns),
    ...others.flatMap((other) => (other.link ? other.sample.columns : [])),
  ];
  const unused = columns.find((column) => isNamed(column) && !(whole && sample.columns.includes(column)));
  return unused && `The query must use ${unused}.`;
}

/** A value such as `unpaid` says no by itself, so only a join is held to this. */
function lostNegation({ sql }: Written, { wording }: Dialogue): string | false {
  const denies = /\b(?:not?|never|without|\w+n'?t(?<=(?:has|have|did|do|does|is|are)n'?t))\b/i.test(
    wording.replace(/\b\w+,? not \w+$/i, ""),
  );
  return (
    denies &&
    /\bJOIN\b/.test(sql) &&
    !/\bNOT\b|!=|<>|= ''|= 0\b|'(?:no|un|false)/i.test(sql) &&
    "That finds the opposite. Use NOT IN."
  );
}
