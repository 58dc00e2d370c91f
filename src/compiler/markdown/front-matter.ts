import matter from "gray-matter";
import { shorten } from "../../base/text.ts";
import { isRecord } from "../../core/schema.ts";
import type { FlowProblem } from "../../flows/flow.ts";
import { readYaml, type Yaml } from "./yaml.ts";

export interface FrontMatter {
  /** With keys in lower case. Absent when the file has no front matter. */
  fields?: Record<string, unknown>;
  lineOf: Yaml["lineOf"];
  /** The rest of the file. */
  body: string;
  /** The line that the body starts on. */
  bodyLine: number;
  problem?: FlowProblem;
}

const LANGUAGES = ["", "yaml", "yml", "json"];

export function splitFrontMatter(text: string): FrontMatter {
  const plain: FrontMatter = { lineOf: () => 1, body: text, bodyLine: 1 };
  const start = text.trimStart();
  if (!matter.test(start) || start.startsWith("----")) return plain;
  const language = matter.language(`${start}\n`).name;
  const line = linesIn(text.slice(0, text.length - start.length));
  const broken = (message: string): FrontMatter => ({ ...plain, body: "", problem: { message, line } });
  if (!LANGUAGES.includes(language.toLowerCase()))
    return broken(`front matter must be YAML, and ---${shorten(language, 20)} is never run`);
  if (!start.includes("\n---")) return broken("the front matter has no closing ---");

  const { yaml, body } = cut(start.slice(start.indexOf("\n") + 1));
  const { value, problem, lineOf } = readYaml(yaml, line);
  const rest = { lineOf, body, bodyLine: linesIn(text) - linesIn(body) + 1 };
  if (problem) return { ...rest, problem };
  if (value === null) return { ...rest, fields: {} };
  if (!isRecord(value)) return broken("the front matter must be lines of key: value, with a space after the colon");
  return { ...rest, fields: withExported(withLowerKeys(value)) };
}

/** The Agent Skills format has no room for our keys, so `ask skills export` keeps them as text under `metadata.ask`. */
function withExported(fields: Record<string, unknown>): Record<string, unknown> {
  const { ask, ...metadata } = isRecord(fields.metadata) ? fields.metadata : {};
  const own = typeof ask === "string" ? readYaml(ask, 1).value : undefined;
  return isRecord(own) ? { ...fields, metadata, ...own } : fields;
}

/**
 * Takes what follows the opening line. With no language named, gray-matter never reaches its engine for JavaScript.
 * Its own for YAML is left out too, as it gives no line for a key, and reads a version 1.10 as 1.1.
 */
function cut(text: string): { yaml: string; body: string } {
  // Its time grows with the square of a run of blank lines, so it measures a copy in which long ones are filled in.
  const filled = text.replace(/\s{100,}/g, (blank) => blank.slice(-1).padStart(blank.length, "_"));
  const file = matter(`---\n${filled}`, { engines: { yaml: () => ({}) } });
  return { yaml: `\n${text}`.slice(0, file.matter.length), body: text.slice(text.length - file.content.length) };
}

/** Of two keys that differ only in case, the one in lower case wins. */
function withLowerKeys(record: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(record).filter(
    ([key]) => key === key.toLowerCase() || !Object.hasOwn(record, key.toLowerCase()),
  );
  return Object.fromEntries(entries.map(([key, value]) => [key.toLowerCase(), value]));
}

export function linesIn(text: string): number {
  return text.split("\n").length;
}
