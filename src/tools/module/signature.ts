import { usageError } from "../../core/errors.ts";
import { RISK_LEVELS, type RiskLevel } from "../../core/gate.ts";
import type { JsonSchema } from "../../core/model.ts";
import type { Input } from "../../core/skill.ts";
import type { ToolContext } from "../../core/tool.ts";
import { inside, split } from "./brackets.ts";
import { type Member, memberOf, proseOf, schemaOfMember, schemaOfMembers } from "./types.ts";

/** What a function's declaration and its comment say of it. */
export interface Signature {
  description: string;
  risk?: RiskLevel;
  parameters: JsonSchema;
  argumentsOf(input: Input, context: ToolContext): unknown[];
}

/** Reads the declaration of `name` in `source`. Where there is none, the function's own text gives the parameters. */
export function signatureOf(name: string, compiled: string, source: string): Signature {
  const declared = new RegExp(
    `(?:(?:export\\s+)?(?:default\\s+)?(?:async\\s+)?function[\\s*]+${name.replaceAll("$", "\\$")}\\b|(?:export\\s+)?(?:const\\s+|let\\s+|(?:module\\.)?exports\\.)${name.replaceAll("$", "\\$")}\\s*=)`,
    "g",
  );
  // An indented declaration is one inside a function, unless it is exported.
  const found = [...source.matchAll(declared)].find(({ 0: text, index }) =>
    (text.startsWith("export") ? /(?:^|\n|\*\/|;)[ \t]*$/ : /(?:^|\n|\*\/|;) ?$/).test(source.slice(0, index)),
  );
  const [description = "", ...tags] = proseOf(commentEnding(source.slice(0, found?.index ?? 0))).split(
    /(?:^|\s)(?=@\w)/,
  );
  const list =
    (found && parameterList(source.slice(found.index + found[0].length))) ??
    parameterList(compiled.replace(/^(async\s+)?(function\b)?[\s*]*[\w$]*\s*(?=\()/, "")) ??
    "";
  const members = split(list, ",")
    .map(memberOf)
    .filter((member) => member.name && member.name !== "this")
    .map((member) => documented(member, tags));

  const isContext = ({ name, type }: Member): boolean =>
    type?.endsWith("ToolContext") === true || (!type && name === "context");
  const properties: Record<string, JsonSchema> = {};
  const required: string[] = [];
  const readers = members.map((member): ((input: Input, context: ToolContext) => unknown[]) => {
    if (isContext(member)) return (_input, context) => [context];
    const schema = schemaOfMember(member, source);
    if (member.name.startsWith("{")) {
      const pattern = schema.properties
        ? schema
        : schemaOfMembers(
            split(inside(member.name, 0), ",").map((text) => text.replace(/^(\w+)\s*:\s*\w+/, "$1")),
            source,
            0,
          );
      Object.assign(properties, pattern.properties);
      required.push(...(member.optional ? [] : (pattern.required ?? [])));
      return (input) => [input];
    }
    const key = member.name.replace(/^\.\.\./, "");
    const spread = key !== member.name;
    properties[key] = spread ? { items: {}, ...schema, type: "array" } : schema;
    if (!member.optional && !spread) required.push(key);
    if (member.type === "Date") return (input) => [input[key] === undefined ? undefined : dateOf(key, input[key])];
    return (input) => (spread ? ((input[key] ?? []) as unknown[]) : [input[key]]);
  });
  // A pattern is given the whole input, and may use more of it than its type tells.
  const takesAny = members.some(({ name }) => name.startsWith("{"));
  return {
    description: description.startsWith("@") ? "" : description,
    risk: RISK_LEVELS.find((level) => [description, ...tags].includes(`@risk ${level}`)),
    parameters: { type: "object", properties, required, ...(!takesAny && { additionalProperties: false }) },
    argumentsOf: (input, context) => readers.flatMap((read) => read(input, context)),
  };
}

function dateOf(key: string, value: unknown): Date {
  const date = new Date(/^\d{4}-\d\d-\d\d/.test(String(value)) ? String(value) : Number.NaN);
  if (Number.isNaN(date.getTime()))
    throw usageError(`${key} is no date.`, "Write it as 2030-12-31 or 2030-12-31T14:30.");
  return date;
}

/** The doc comment that the text ends with, or else its last `//` lines, if no blank line follows them. */
function commentEnding(text: string): string {
  const before = text.trimEnd();
  if (before.endsWith("*/") && before.includes("/**")) return before.slice(before.lastIndexOf("/**") + 3, -2);
  const lines = text.split("\n").slice(0, -1);
  const own = lines.slice(lines.findLastIndex((line) => !line.startsWith("//")) + 1);
  return own.map((line) => line.replace(/^\/+/, "")).join("\n");
}

/** From text that starts where a function's name ends. */
function parameterList(text: string): string | undefined {
  const start = /^\s*(?:async\b\s*)?(?:function\b[\s*]*[\w$]*\s*)?(?:<[^(]*>\s*)?(?:\(|([\w$]+)\s*=>)/.exec(text);
  return start ? (start[1] ?? inside(text, start[0].length - 1)) : undefined;
}

/** Adds what `@param {type} [name] text` says. */
function documented(member: Member, tags: readonly string[]): Member {
  for (const tag of tags.filter((text) => text.startsWith("@param "))) {
    const type = tag.startsWith("@param {") ? inside(tag, 7) : undefined;
    const [, bracket, name, text] =
      /^\s*(\[?)([\w$.]+)(?:=[^\]]*)?\]?\s*(?:- )?(.*)/.exec(tag.slice(type === undefined ? 7 : 9 + type.length)) ?? [];
    if (name !== member.name) continue;
    return {
      ...member,
      type: member.type ?? type,
      optional: member.optional || bracket === "[",
      comment: text || member.comment,
    };
  }
  return member;
}
