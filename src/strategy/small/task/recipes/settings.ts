// Settings that the model cannot read: those in a file such as `.env`, which it is never shown, and those that are absent.
import { basename, dirname } from "node:path";
import { quoted } from "../../../../shell/quoting.ts";
import { lineCommand, word } from "../actions/commands.ts";
import type { Dialogue } from "../dialogue.ts";
import { ENV_TEMPLATE } from "../look/bearing.ts";
import { hasWord, wordsIn, wordsOf } from "../look/words.ts";
import type { Asked, Pending, Recipe } from "./recipe.ts";

const IN_ENV = /,? ?\b(?:in|from) (?:the |my |our )?(\S*\.env\S*|env)(?: file)?(?= |,|$)/i;
const STAGE = / (?:on|in|for|of) (?:the )?([a-z]{3,})( env(?:ironment)?(?: file)?)?(?= to |$)/i;
const SET = /^(?:set|change|update|switch|raise|lower|bump) (?:the |my |our )?([\w -]+?) to ("[^"]*"|'[^']*'|\S+)$/i;
const GET = /^(?:what'?s?|which)(?: is)?(?: the| my| our)? ([\w -]+?)(?: (?:is )?(?:set|used)(?: to)?)?$/i;
const IS_MISSING =
  /^(?!.*\b(?:code|source|reads?|use[sd]?)\b)(?=.*\benv\b).*\b(?:missing|lack|not (?:set )?in|n'?t in)/i;
const LACKER =
  /\b(?:missing (?:from|in)|(?:not|n'?t) (?:set )?in) (?:the |my )?(\S+)|\bis (?:the |my )?(\S+)(?: env)? missing/i;
const LACKS =
  /^(?:which|what|(?:is there |are there )?any) .*\b(?:missing|without|lacks?|(?:has|have|with) no|(?:not|n'?t) have)(?: an?| any| the)? (.+)/i;

export const SETTING_QUESTIONS: readonly Recipe[] = [missingVariables, getVariable, blocksLacking, unpinned];

/** Unless the file is named, it is meant only where no other has the setting. */
export function setVariable({ said: typed, dialogue }: Asked): Pending | undefined {
  const said = withStageNamed(typed, dialogue);
  const { survey, coaching, request } = dialogue;
  const [, name = "", value] = SET.exec(said.replace(IN_ENV, "")) ?? [];
  const path = envFileIn(said, dialogue);
  // A sign at the end of the request may be a part of the value.
  if (!path || !value || !request.includes(value) || /[!?]$/.test(request)) return undefined;
  const key = keyFor(name, dialogue);
  const words = wordsOf(name);
  const texts = [...survey.texts].filter(([one]) => !/\.(?:log|md)\b/.test(one));
  const setting = new RegExp(`${key.split("_").at(-1)}\\W{0,2}[:=]`, "i");
  const isKnown = texts.some(([, { text }]) => text.includes(key));
  const isElsewhere = texts.some(
    ([one, { text }]) => !ENV_TEMPLATE.test(one) && (isKnown ? setting.test(text) : hasWord(`${one}\n${text}`, words)),
  );
  if (!IN_ENV.test(said) && (isElsewhere || (!isKnown && words.length < 2))) return undefined;
  return () => ({ change: lineCommand(path, `${key}=`, value, coaching.tools) });
}

function getVariable({ said: typed, dialogue }: Asked): Pending | undefined {
  const said = withStageNamed(typed, dialogue);
  const [, name] = GET.exec(said.replace(IN_ENV, "")) ?? [];
  const path = IN_ENV.test(said) && envFileIn(said, dialogue);
  if (!path || !name || wordsOf(name).length === 0) return undefined;
  if (/^(?:env(?:ironment)? )?(?:var(?:iable)?s|keys|settings)(?: are)?$/i.test(name))
    return () => ({ show: `grep -oE '^[A-Za-z0-9_ ]+=' ${word(path)} | tr -d =` });
  return () => ({
    show: `grep -E -e ${quoted(`^(export )?([A-Z0-9_]+_)?${keyFor(name, dialogue)}(_[A-Z0-9_]+)? ?=`)} ${word(path)}`,
  });
}

/** Only names are printed. */
function missingVariables({ said, dialogue }: Asked): Pending | undefined {
  const files = IS_MISSING.test(said) && comparedIn(said, dialogue)?.map(word).join(" ");
  if (!files) return undefined;
  const program = [
    '!/^[A-Za-z_].*=/ { next } { key = $1; gsub(/^export | /, "", key) }',
    "FILENAME == ARGV[1] { has[key]; next } !(key in has) { print key }",
  ].join(" ");
  return () => ({ show: `awk -F = ${quoted(program)} ${files}`, none: "None is missing." });
}

/** The file of variables that may lack some, and the one that it is held against. */
function comparedIn(said: string, dialogue: Dialogue): string[] | undefined {
  const { envFiles, paths } = dialogue.survey;
  const all = [...envFiles, ...paths.filter((path) => ENV_TEMPLATE.test(path))];
  const [given] = said.split(/[ ,]+/).filter((part) => envFiles.includes(part));
  const isNamed = (path: string, text: string): boolean =>
    hasWord(
      basename(path).replace(ENV_TEMPLATE, "example"),
      wordsOf(text.replace(/\benv\b|\S*\//gi, " ").replace(/sample|template/i, "example")),
    );
  const named = all.filter((path) => isNamed(path, said) && (!given || dirname(path) === dirname(given)));
  const [first, second, ...more] = new Set(named.length === 1 ? [given ?? envFileIn("", dialogue), ...named] : named);
  if (!first || !second || more.length > 0 || dirname(first) !== dirname(second)) return undefined;
  const lacker = LACKER.exec(said)?.slice(1).find(Boolean) ?? "";
  const template = [first, second].find((path) => ENV_TEMPLATE.test(path));
  // Unless the goal says otherwise, a template is what the other is held against.
  const lacking =
    [first, second].find((path) => isNamed(path, lacker)) ?? (template && (template === first ? second : first));
  return lacking ? [lacking, lacking === first ? second : first] : undefined;
}

/** Of the entries under one key of a YAML file, those without a key that others have. */
function blocksLacking({ said, dialogue }: Asked): Pending | undefined {
  const words = wordsOf(
    LACKS.exec(said)?.[1]?.replace(/ (?:policy|setting|section|key|defined|configured)$/i, "") ?? "",
  );
  const keys = [...dialogue.survey.texts].flatMap(([path, { text }]) =>
    [...(/\.ya?ml$/.test(path) ? text.matchAll(/^ {4}([\w-]+):/gm) : [])]
      .filter(([, key = ""]) => wordsIn(key, words).length > 0)
      .map(({ 1: key = "", index }) => ({
        path,
        key,
        section:
          text
            .slice(0, index)
            .match(/^[\w-]+(?=:)/gm)
            ?.at(-1) ?? "",
      })),
  );
  const [first, ...others] = new Map(keys.map((one) => [JSON.stringify(one), one])).values();
  const isNamed = first && said.toLowerCase().includes(first.section.toLowerCase().replace(/s$/, ""));
  if (!isNamed || others.length > 0 || wordsIn(first.key, words).length < words.length) return undefined;
  const program = [
    `/^[^ #]/ { inside = /^${first.section}:/ }`,
    "inside && /^  [^ #]/ { name = $1; lacking[name] }",
    `inside && /^    ${first.key}:/ { delete lacking[name] }`,
    "END { for (name in lacking) print name }",
  ];
  return () => ({ show: `awk ${quoted(program.join(" "))} ${word(first.path)} | tr -d :`, none: "There are none." });
}

function unpinned({ said, dialogue }: Asked): Pending | undefined {
  const [path, ...more] = dialogue.survey.paths.filter((one) => /requirements[^/]*\.txt$/.test(one));
  const isAsked = /^(?:which|what|any|list) (?:\w+ ){0,4}(?:un|not |\w+n'?t )pinned(?: in \S+)?$/i.test(said);
  if (!path || more.length > 0 || !isAsked) return undefined;
  return () => ({ show: `grep -vE '==|^[[:space:]]*([#-]|$)' ${word(path)}`, none: "All are pinned." });
}

/** "On prod" is in `production.env` or `.env.production`, unless a file that can be read has that name too. */
function withStageNamed(said: string, { survey }: Dialogue): string {
  const [found = "", stage = "", isOfEnv] = STAGE.exec(said) ?? [];
  const named = (isOfEnv ? survey.envFiles : survey.paths).filter((path) => hasWord(basename(path), wordsOf(stage)));
  const [only = "", ...more] = stage === "env" ? [] : named;
  return more.length === 0 && survey.envFiles.includes(only) ? `${said.replace(found, "")} in ${only}` : said;
}

/** The one that is named, or else the only one or the plain one. */
function envFileIn(said: string, { survey: { envFiles } }: Dialogue): string | undefined {
  const [, name = "env"] = IN_ENV.exec(said) ?? [];
  const fitting = envFiles.filter((path) => name === "env" || path === name || basename(path) === name);
  return fitting.length === 1 ? fitting[0] : fitting.find((path) => path === ".env");
}

/** As a template spells it, where that has just one name with these words. A name in capitals is as it was meant. */
function keyFor(name: string, { survey }: Dialogue): string {
  const plain = name.toUpperCase().replace(/[ -]/g, "_");
  const known = [...survey.texts].flatMap(
    ([path, { text }]) => (ENV_TEMPLATE.test(path) && text.match(/^\w+(?==)/gm)) || [],
  );
  const [only, ...more] = known.filter((key) => plain.split("_").every((part) => key.split("_").includes(part)));
  return only && more.length === 0 && name !== plain && plain.includes("_") ? only : plain;
}
