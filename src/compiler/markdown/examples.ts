import { messageOf } from "../../core/errors.ts";
import { isRecord } from "../../core/schema.ts";
import type { Pattern } from "../../core/skill.ts";
import type { FlowProblem } from "../../flows/flow.ts";
import { anything, flag, list, type Of, record, type Shape, fields as shapeOf, value } from "../../store/shape.ts";
import type { FrontMatter } from "./front-matter.ts";

const scalar = value<unknown>("text", (given) => ["string", "number", "boolean"].includes(typeof given));
/** YAML reads `output: 3` as a number. */
const text: Shape<string> = { read: (...given) => String(scalar.read(...given)) };
const texts: Shape<string | string[]> = {
  read: (given, ...place) => (Array.isArray(given) ? list(text) : text).read(given, ...place),
};
const textOrFlag: Shape<string | boolean> = {
  read: (given, ...place) => (typeof given === "boolean" ? given : text.read(given, ...place)),
};

const EXAMPLE = shapeOf({
  /** What a user might ask. */
  request: text,
  inputs: record(anything),
  args: list(text),
  stdin: text,
  /** By path, in the temporary folder. */
  files: record(text),
  /** Names the files that saving kept for it in the data folder. */
  snapshot: value<string>(
    "the name that saving gave it",
    (given) => typeof given === "string" && /^[\w-]+$/.test(given),
  ),
  /** Bash that runs first. */
  setup: text,
  /** All of the output, white space at its ends aside. */
  output: text,
  contains: texts,
  /** A regular expression. */
  matches: text,
  /** By path, the text of a file after the run, or whether it is there. */
  leaves: record(textOrFlag),
  /** The run must fail, and the expectations are of its message. */
  fails: flag,
});

export type Example = Of<typeof EXAMPLE> & { line: number };

/** Each of `examples` is a request in words, or a run with what it should give. */
export function readExamples({ fields, lineOf }: FrontMatter, problems: FlowProblem[]): Example[] {
  return [fields?.examples ?? []].flat().flatMap((item: unknown, at): Example[] => {
    const line = lineOf("examples", at);
    if (!isRecord(item)) return [{ request: String(item), line }];
    const [first, second] = Object.entries(item);
    // To YAML, a request with a colon in it is a key and its value.
    if (first && !second && !EXAMPLE.field?.(first[0]) && typeof first[1] !== "object")
      return [{ request: first.join(": "), line }];
    const report = (problem: string): [] => {
      problems.push({ message: `example ${at + 1}: ${problem}`, line });
      return [];
    };
    const unknown = Object.keys(item).find((key) => !EXAMPLE.field?.(key));
    if (unknown) return report(`${unknown} is not known: use ${EXAMPLE.keys?.join(", ")}`);
    try {
      return [{ ...EXAMPLE.read(item, [], []), line }];
    } catch (error) {
      return report(messageOf(error).replace(/\.$/, ""));
    }
  });
}

export function isTestable({ output, contains, matches, leaves, fails }: Example): boolean {
  return [output, contains, matches, leaves, fails].some((expectation) => expectation !== undefined);
}

export function patternsOf(examples: readonly Example[]): Pattern[] {
  return examples.flatMap(({ request, inputs, args, stdin, fails }) =>
    request && inputs && !args && !fails ? { request, inputs, ...(stdin !== undefined && { piped: true }) } : [],
  );
}
