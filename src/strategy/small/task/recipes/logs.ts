// Questions about one field of a log or a diary, such as the busiest address. A small model cannot count fields, and ends every
// pipeline as its last example ended.
import { quoted } from "../../../../shell/quoting.ts";
import { statusPattern, word } from "../actions/commands.ts";
import { topicOf } from "../look/bearing.ts";
import { datesOf } from "../look/clues.ts";
import { groupOf } from "../look/survey.ts";
import { highest, wordsIn, wordsOf } from "../look/words.ts";
import { asksHowMany } from "../meaning.ts";
import { type Asked, exists, operands, type Pending } from "./recipe.ts";

/** What people call a field, and the form of its values. */
const FIELDS: readonly [name: RegExp, form: RegExp][] = [
  [/\b(?:ip address(?:es)?|ips?|visitors?|clients?)\b/i, /^\d+(?:\.\d+){3}$/],
  [/\b(?:urls?|pages?|paths?|endpoints?|routes?|posts?)\b/i, /^\/\S*$/],
  [/\b(?:status|response|http) codes?\b/i, /^[1-5]\d\d$/],
];
const ADDRESSES = String.raw`grep -oE '([0-9]{1,3}\.){3}[0-9]{1,3}'`;
const SAVING = /^(?:save|write|put|export|extract) (.+?) (?:to|into|in) ([\w./-]+\.\w+)(?:,? one per line)?$/i;
const TOP = /\b(?:most|top|busiest|(?:hammer|flood|spamm)\w*|(?<=who'?s the )worst)\b(?: (\d+)\b)?/i;
const BEYOND =
  /\b(?:not?|never|except|without|each|per|last|first|least|day|week|month|year|today|yesterday|when|average)\b/i;
const RUNS = /\br[au]n/i;
const DISTINCT = /\b(?:different|distinct|unique)\b/i;
/** Any log is about these. */
const VOCABULARY =
  /^(?:log+|hit+|request|visit|access|sit|server|popular|frequent|frequentl?i?|common|often|got|gav|giv|gett|return|respons|respond|statu|cod|mad|sent|send|com|cam|appear|traffic|login|attempt|tri|ssh|error|one|ones|whats|whos?|been|caus|result|view|http|keep)$/;

export function logQuestion({ said, subject, dialogue }: Asked): Pending | undefined {
  const show = subject === "git" ? undefined : pipelineFor(said, dialogue);
  return show ? () => ({ show }) : undefined;
}

export function logOrder({ said, dialogue }: Asked): Pending | undefined {
  const [, phrase, target = ""] = SAVING.exec(said) ?? [];
  const pipeline = phrase && !exists(target, dialogue) && pipelineFor(phrase, dialogue);
  return pipeline ? () => ({ change: `${pipeline} > ${word(target)}` }) : undefined;
}

/** The message that a log has most often. Its lines differ in their times, which stand before their level. */
export function commonestMessage({ said, dialogue }: Asked): Pending | undefined {
  const [found = "", kind = ""] = /\bmost (?:common|frequent) (error|warn)(?:ing)?(?: message)?s?\b/i.exec(said) ?? [];
  if (!found) return undefined;
  const level = kind.toUpperCase();
  const words = wordsOf(said.replace(found, " ").replace(/\bwhats\b/i, " "));
  const logs = [...dialogue.survey.texts].filter(([path, { text }]) => path.endsWith(".log") && text.includes(level));
  const [[path] = [], ...rivals] = logs.filter(([one]) => wordsIn(one, words).length === words.length);
  if (!path || rivals.length > 0 || BEYOND.test(said)) return undefined;
  // Where a time or an id follows the level, like messages would count as different ones.
  const messages: string[] = dialogue.survey.texts.get(path)?.text.match(new RegExp(`${level}.*`, "g")) ?? [];
  if (new Set(messages.map((one) => one.replace(/\w*\d\w*/g, ""))).size < new Set(messages).size) return undefined;
  return () => ({
    show: `grep -o '${level}.*' ${word(path)} | sort | uniq -c | sort -rn | head -n ${found.endsWith("s") ? 5 : 1}`,
  });
}

/** The line of a log with the longest or the shortest time. */
export function byDuration({ said, dialogue: { survey } }: Asked): Pending | undefined {
  const [found = "", pick] = /\b(slow|fast|quick)est\b/i.exec(said) ?? [];
  const logs = [...survey.texts].filter(([path, { text }]) => path.endsWith(".log") && /\d ?ms\b/.test(text));
  const words = wordsOf(said.replace(found, " ").replace(FIELDS[1]?.[0] ?? "", " "));
  const [[path] = [], ...rivals] = highest(logs, ([one]) => wordsIn(one, words).length);
  const isWhole = words.every(
    ({ text, pattern }) => /^(?:request|log|whats|respons)$/.test(text) || pattern.test(path ?? ""),
  );
  if (/\d ?s\b/.test(survey.texts.get(path ?? "")?.text ?? "")) return undefined;
  if (!pick || !path || rivals.length > 0 || !isWhole || BEYOND.test(said)) return undefined;
  const timed = `awk 'match($0, /[0-9.]+ ?ms/) { print substr($0, RSTART) + 0, $0 }' ${word(path)}`;
  return () => ({ show: `${timed} | sort -${/slow/i.test(pick) ? "r" : ""}n | head -n 1 | cut -d ' ' -f 2-` });
}

/** The figures that stand before a unit, added up. */
export function sumOfUnit({ said, dialogue }: Asked): Pending | undefined {
  const [found = "", unit] =
    /\b(?:how many|add up the|total) (km|miles|hours|minutes|kg|pages|steps)\b/i.exec(said) ?? [];
  if (!unit || BEYOND.test(said)) return undefined;
  const form = new RegExp(`[0-9][0-9.]* ?${unit}`, "i");
  const holders = [...dialogue.survey.texts].filter(([, { text, whole }]) => whole && form.test(text));
  const lines = holders.flatMap(([path, { text }]) =>
    text
      .split("\n")
      .filter((line) => form.test(line))
      .map((line) => `${path}:${line}`),
  );
  // The common words leave out "run", which here tells a run from a ride.
  const stems = wordsOf(said.replace(found, " ").replace(/\b(?:ran|altogether|so far)\b/gi, " ")).map(
    ({ text }) => text,
  );
  const forms = [...stems.map((stem) => [stem, ...datesOf(stem)]), ...(RUNS.test(said) ? [[RUNS.source]] : [])];
  const filters = forms.map((some) => some.find((one) => lines.some((line) => new RegExp(one, "i").test(line))));
  const isOfOneKind = new Set(holders.map(([path]) => groupOf(path))).size === 1;
  if (lines.length < 2 || !isOfOneKind || filters.includes(undefined) || lines.some((line) => /\d,\d/.test(line)))
    return undefined;
  const greps = filters.map((text = "") => `grep -iE -e ${quoted(text)}`);
  const files = operands(holders.map(([path]) => path).sort(), dialogue);
  const sum = [
    `grep -H . ${files}`,
    ...greps,
    `grep -oiE ${quoted(form.source)}`,
    "awk '{ sum += $1 } END { print sum }'",
  ];
  return () => ({ show: sum.join(" | ") });
}

function pipelineFor(whole: string, { survey }: Asked["dialogue"]): string | undefined {
  const [[name, form] = [], ...more] = FIELDS.filter(([pattern]) => pattern.test(whole));
  const said = whole.replace(new RegExp(`\\b(?:per|by|(?:for|from) each) (?=${name?.source})`, "i"), "");
  const isForEach = said !== whole && !/\d/.test(TOP.exec(said)?.[0] ?? "") && asksHowMany(said);
  const [top, count = "1"] = TOP.exec(said) ?? [];
  if (!name || !form || more.length > 0 || BEYOND.test(said)) return undefined;
  const words = wordsOf(said.replace(name, " ").replace(TOP, " ").replace(DISTINCT, " "));
  const logs = [...survey.texts]
    .filter(([path]) => path.endsWith(".log"))
    .map(([path, { text }]) => ({
      path,
      text,
      rows: text
        .trim()
        .split("\n")
        .map((line) => line.trim().split(/\s+/)),
    }))
    .filter(({ rows }) => rows.filter((row) => row.some((field) => form.test(field))).length > 1);
  const [log, ...rivals] = highest(
    logs,
    ({ path, text }) => wordsIn(`${path} ${topicOf(path)}\n${text}`, words).length,
  );
  if (!log || rivals.length > 0) return undefined;

  const isPage = (text: string): boolean => text.length > 3 && log.text.includes(`/${text}`);
  const filters = words.filter(
    ({ text, pattern }) => (!VOCABULARY.test(text) || isPage(text)) && !pattern.test(log.path),
  );
  const isAsked = top !== undefined || isForEach || filters.length > 0 || DISTINCT.test(said);
  if (!isAsked || (/error/i.test(said) && filters.length === 0)) return undefined;
  const patterns = filters.map(
    ({ text }) => statusPattern(text, log.text) ?? (/^\d+$/.test(text) ? `\\b${text}\\b` : text),
  );
  const rows = log.rows.filter((row) => patterns.every((pattern) => new RegExp(pattern, "i").test(row.join(" "))));
  const places = new Set(rows.map((row) => row.findIndex((field) => form.test(field)) + 1).filter(Boolean));
  const cut =
    places.size === 1 && rows.every((row) => row.some((field) => form.test(field)))
      ? `awk '{ print $${[...places][0]} }'`
      : name === FIELDS[0]?.[0] && ADDRESSES;
  if (!cut || places.size === 0) return undefined;
  const greps = patterns.map((pattern) => `grep -i -e ${quoted(pattern)}`);
  const ranked = `sort | uniq -c | sort -rn${isForEach ? "" : ` | head -n ${count}`}`;
  const end = top || isForEach ? ranked : `sort -u${asksHowMany(said) ? " | wc -l" : ""}`;
  return [`cat ${word(log.path)}`, ...greps, cut, end].join(" | ");
}
