// What a program's source has: its tests, functions, classes and references, and the variables that it reads from the environment.
// A small model writes no pattern that finds them all, and reading, it stops at the first few.
import { extname } from "node:path";
import { quoted } from "../../../../shell/quoting.ts";
import { grepSkips } from "../actions/commands.ts";
import type { Plan } from "../dialogue.ts";
import { described } from "../look/described.ts";
import { asksHowMany } from "../meaning.ts";
import { type Asked, operands, type Pending, pathsFrom } from "./recipe.ts";

type Thing = "test" | "function" | "class" | "reference";

const SCRIPT: Partial<Record<Thing, string>> = {
  test: String.raw`^\s*(it|test)(\.only|\.skip)?\(`,
  function: String.raw`^(export )?(default )?(async )?function|^(export )?const \w+ = (async )?(\(.*\)|\w+)(: .*)? =>`,
  class: "^(export )?(default )?(abstract )?class ",
};
/** The line that starts each, by the file's ending, as both JavaScript and `grep -E` read it. */
const STARTS: Record<string, Partial<Record<Thing, string>>> = {
  ...Object.fromEntries(["js", "jsx", "mjs", "ts", "tsx"].map((ending) => [ending, SCRIPT])),
  py: { test: String.raw`^\s*(async )?def test`, function: String.raw`^\s*(async )?def `, class: "^class " },
  go: { test: "^func Test", function: "^func " },
  rs: { test: String.raw`#\[(\w+::)?test\]`, function: String.raw`^\s*(pub\S* )?(async )?fn ` },
  java: { test: String.raw`@Test\b`, class: String.raw`^(\w+ )*class ` },
  bib: { reference: "^@" },
  rb: { function: String.raw`^\s*def `, class: String.raw`^\s*class ` },
};
export const READS_VARIABLE = String.raw`(\.env\.|([Gg]etenv|LookupEnv|environ\.get|env::var)\(.|(environ|ENV|\.env)\[.)[A-Z][A-Z0-9_]+`;
const THINGS =
  /\b(?:(?:unit )?(test)(?:s| cases| func(?:tion)?s)|(func)(?:tion)?s|(class)es|(ref)(?:erence)?s|(env)(?:ironment)? var(?:iable)?s)\b/i;
const ASKING =
  /\b(?:how many|count|number of|what|which|list|find|show|me|are|is|there|do|does|we|i|have|has|got|defined?|(?:reads?|uses?|used|needs?)|in total|(?:the|this|our) (?:app|project|repo|service)|code(?:base)?)\b/gi;

export function inSource({ said, dialogue }: Asked): Pending | undefined {
  const { survey } = dialogue;
  const [found, test, func, type, reference, variable] = THINGS.exec(said) ?? [];
  const isCount = asksHowMany(said);
  if (!found || !survey.complete || !(isCount || /^(?:what|which|list|find)\b/i.test(said))) return undefined;
  // The patterns find where a variable is read, and where anything else is defined.
  if (Boolean(variable) !== /\b(?:reads?|use[sd]?|needs?)\b/i.test(said)) return undefined;
  if (variable && [...survey.texts.values()].some(({ text }) => /\} *= *process\.env/.test(text))) return undefined;
  const rest = said.replace(found, " ").replace(ASKING, " ");
  const files = /^(?:\s|\b(?:the|this|our|all|in|of|here|by)\b)*$/i.test(rest) ? "all" : described(rest, survey);
  const thing = test ? "test" : func ? "function" : type ? "class" : reference && "reference";
  const patternOf = (path: string): string | undefined => {
    const ending = extname(path).slice(1);
    if (!Object.hasOwn(STARTS, ending)) return undefined;
    return thing ? STARTS[ending]?.[thing] : READS_VARIABLE;
  };
  if (!files) return undefined;
  return async (): Promise<Plan | undefined> => {
    const meant = files === "all" ? survey.paths : ((await pathsFrom(files.search, dialogue)) ?? []);
    const has = (path: string): boolean => {
      const pattern = patternOf(path);
      return pattern !== undefined && new RegExp(pattern, "m").test(survey.texts.get(path)?.text ?? "");
    };
    const paths = meant.filter(has).sort();
    const [pattern, ...others] = new Set(paths.map(patternOf));
    if (!pattern || others.length > 0) return undefined;
    const grep = `grep -h${variable ? "o" : ""}E ${quoted(pattern)} ${operands(paths, dialogue)}`;
    const show = variable ? `${grep} | grep -oE '[A-Z][A-Z0-9_]+$' | sort -u` : grep;
    // A mark such as @Test has no name in its line.
    return isCount ? { show: `${show} | wc -l` } : /^\^?[#@]/.test(pattern) ? undefined : { show };
  };
}

/** A search for the name alone would bury that line among its uses. */
export function definition({ said, dialogue: { survey, coaching } }: Asked): Pending | undefined {
  const [, name] =
    /^where(?:'?s| is) (?:the )?(?:function |class )?(\w+)(?:\(\)| function| class)? (?:defined|declared)$/i.exec(
      said,
    ) ?? [];
  const pattern = String.raw`\b(def|function|class|fn|func|const|let|var|type|interface|struct) (\(.*\) )?${name}\b`;
  const isThere = name && [...survey.texts.values()].some(({ text }) => new RegExp(pattern).test(text));
  return isThere
    ? () => ({ show: `grep -rnIE${grepSkips(survey.notOwn, coaching.tools)} ${quoted(pattern)} .` })
    : undefined;
}
