// Calls of tools and skills, whose inputs become templates.
import { isDeepStrictEqual } from "node:util";
import type { JsonSchema } from "../../core/model.ts";
import { parseJson } from "../../core/schema.ts";
import type { Input } from "../../core/skill.ts";
import { type Expressions, NUMBER, templated } from "../../flows/template/from-values.ts";
import { inPython } from "./python.ts";
import { inSql } from "./sql.ts";

export interface KeptCall {
  /**
   * The input of `browser` is its `actions`, and that of `python` its `code`. A `prompt` gives the output before it the
   * shape of `schema`.
   */
  kind: "tool" | "skill" | "browser" | "prompt" | "python";
  use: string;
  input: Input;
  output: string;
  schema?: JsonSchema;
  /** It passed the gate as more than a `read`. */
  changes?: boolean;
  /** Of a query: how its database marks the place of a value. */
  placeholder?: "?" | "$";
}

/** Inputs that hold a program, where text from the user must not be spliced in. */
const CODE = /^(?:sql|code|script|command)$/i;
const PROGRAM_FILE = /\.(?:py|sh|bash|[cm]?js|ts|rb|pl|awk|sql)$/;

/** Its input with these expressions for values. A program gets text as data, or not at all. */
export function boundInput({ kind, input, placeholder }: KeptCall, expressions: Expressions): Input {
  if (kind === "python") return { code: inPython(String(input.code), expressions) };
  const numbers = new Map([...expressions].filter(([value]) => NUMBER.test(value)));
  const isCode = (key: string): boolean => CODE.test(key) || (key !== "path" && PROGRAM_FILE.test(String(input.path)));
  const entries = Object.entries(input).map(([key, value]) => {
    const [, whole] = [...expressions].find(([text]) => isDataOf(text, value)) ?? [];
    return whole
      ? { [key]: `{{ ${whole} | fromjson }}` }
      : templated({ [key]: value }, isCode(key) ? numbers : expressions);
  });
  return Object.assign({}, ...entries, placeholder && inSql(input, placeholder, expressions));
}

export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** The value is a list or an object, and this output is its JSON. */
export function isDataOf(output: string, value: unknown): boolean {
  return value instanceof Object && isDeepStrictEqual(parseJson(output), value);
}
