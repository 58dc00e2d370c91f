// Candidates that code derives from the model's command, by holding it against the goal. Each rule mends one habit that
// small models have. A candidate stands only if it passes its own trial.
import { quoted } from "../../../../shell/quoting.ts";
import { joinCommand, statusPattern } from "../actions/commands.ts";
import { newFile, writtenBack } from "../actions/pipeline.ts";
import type { Kind } from "../choice.ts";
import type { Dialogue } from "../dialogue.ts";
import { TABLE } from "../look/survey.ts";
import { hasWord } from "../look/words.ts";
import { allowsDeletion, countsFiles, mayBeNumber, savesApart, wanted } from "../meaning.ts";
import { ranked } from "./ranking.ts";

/** Gives the command as it is, or nothing, where it does not apply. */
type Rule = (command: string, dialogue: Dialogue) => string | undefined;

const FOR_CHANGES: readonly Rule[] = [withoutUnaskedEnd, joiningTables, writingBack, rightField];
const FOR_READS: readonly Rule[] = [
  ranked,
  inGrepsDialect,
  readingFound,
  countingWhatIsAsked,
  rightField,
  onlyAsStatus,
  withoutUnaskedFilter,
  inAnyCase,
];

export function closerTo(command: string, kind: Kind, dialogue: Dialogue): string | undefined {
  for (const rule of kind === "Change" ? FOR_CHANGES : FOR_READS) {
    const closer = rule(command, dialogue);
    if (closer && closer !== command) return closer;
  }
  return undefined;
}

/** Having done what was asked, it goes on to what often follows. */
function withoutUnaskedEnd(command: string, { goal, wording }: Dialogue): string | undefined {
  const said = `${wording}, ${goal}`;
  const parts = command.split(" && ");
  const at = parts.findIndex(
    (part, index) =>
      index > 0 &&
      ((/^rm /.test(part) && !allowsDeletion(said)) ||
        (/^git push/.test(part) && !/push|publish/i.test(wanted(said))) ||
        (/^git (?:commit|add)/.test(part) && !/\bcommit|check in|save|stage|track|git add/i.test(wanted(said)))),
  );
  return at > 0 ? parts.slice(0, at).join(" && ") : undefined;
}

/** Tables that are joined keep one header. */
function joiningTables(command: string, { goal, survey }: Dialogue): string | undefined {
  const [, sources = "", filters, target = ""] = /^cat ([^|>]+?)( \|[^>]*)? > (\S+)$/.exec(command) ?? [];
  const headers = sources.split(" ").map((path) => TABLE.test(path) && survey.texts.get(path)?.text.split("\n")[0]);
  const areAlike = headers.length > 1 && headers.every((header) => header && header === headers[0]);
  if (
    !areAlike ||
    !TABLE.test(target) ||
    (filters && (/sort|duplic|uniq/i.test(goal) || !/^(?: \| (?:sort|uniq|tail -n \+2)[^|]*)+$/.test(filters)))
  )
    return undefined;
  return `${joinCommand(sources)} > ${target}`;
}

const FILTER = /^(?:cat \S+ \| )?(?:sort|uniq|sed(?! -i)|awk|tr|jq|cut|grep -v|tac|python3? -m json.tool)\b[^;&>]*$/;

/** It has worked out a file's new text, and then prints it, or empties the file before reading it. */
function writingBack(command: string, dialogue: Dialogue): string | undefined {
  const filter = command.replace(/(?: \| cat -?)? ?(?:>|\| tee) ?\S+$/, "");
  const [path, ...more] = [...dialogue.survey.texts.keys()].filter((one) => filter.split(/[\s<"']+/).includes(one));
  const isBack = filter === command ? !newFile(dialogue) && !savesApart(dialogue.goal) : command.endsWith(` ${path}`);
  return path && more.length === 0 && isBack && FILTER.test(filter) ? writtenBack(filter, path) : undefined;
}

const GREP_PATTERN = /\bgrep((?: -[A-Za-z]+)*) ('[^']*'|"[^"]*")/g;

/** It writes its patterns as Python does, and plain `grep` takes those signs for themselves. */
function inGrepsDialect(command: string): string {
  return command.replace(GREP_PATTERN, (whole, flags: string, pattern: string) => {
    if (/[FP]/.test(flags)) return whole;
    const mended = pattern.replace(/\[(?!:)[^\]]*\]|\\./g, (part) =>
      part.replace("\\d", part[0] === "[" ? "0-9" : "[0-9]"),
    );
    const isExtended = !flags.includes("E") && /(?<!\\)\](?:\+|\{\d)/.test(mended) && !/\\[(|]/.test(mended);
    return `grep${flags}${isExtended ? " -E" : ""} ${mended}`;
  });
}

/** It searches the names that `find` prints, where the goal is about their lines. */
function readingFound(command: string, { goal }: Dialogue): string {
  const isOfLines = /\b(?:lines|occurrences|times)\b/i.test(goal) && !/\bnames?\b/i.test(goal) && !countsFiles(goal);
  return isOfLines
    ? command.replace(
        /^find (?![^|]* -(?:exec|print|o ))[^|]*? -type f[^|]*?(?= \| (?:grep (?!-\w*v)|wc -l$))/,
        "$& -exec cat {} +",
      )
    : command;
}

/** A heading or a remark, and then an entry on each line. */
const HEADED_LIST = /^(?:#.*\n)+\n?(?:[^#\s].*(?:\n|$))+$/;
const COUNTS_LINES = / \| wc -l$/;
const COUNTS_COUNTS = /\bgrep (?:-\w+ )*-\w*c\w* [^|]*(?:\| (?:sort|uniq)[^|]*)*\| wc -l/;
const COUNT_FLAG = /(?<=\bgrep(?: -\w+)*) -(\w*)c(\w*)(?= )/;
/** A `grep` that reads files, and prints their lines and not their names. */
const PRINTS_LINES = /((?:^|-exec |xargs (?:-0 )?)grep)(?!(?: -\w+)* -\w*[lLqc])(?=[^|]*\| wc -l$)/;

/** It ends anything in `wc -l`, whether the goal is to count lines, files or nothing. */
function countingWhatIsAsked(command: string, { request, goal, survey }: Dialogue): string {
  const [, files = ""] = /\blines?\b/i.test(`${request} ${goal}`) ? [] : (/^cat ([^|]*) \| wc -l$/.exec(command) ?? []);
  if (files.includes("*")) return `ls -d ${files} | wc -l`;
  if (HEADED_LIST.test(survey.texts.get(files)?.text ?? "")) return `grep -c '^[^#]' ${files}`;
  if (!mayBeNumber(goal)) return command.replace(COUNTS_LINES, "");
  if (countsFiles(goal)) return command.replace(PRINTS_LINES, "$1 -l");
  const withoutCount = (_: string, before: string, after: string): string =>
    before + after ? ` -${before}${after}` : "";
  return COUNTS_COUNTS.test(command) ? command.replace(COUNT_FLAG, withoutCount) : command;
}

const FIELD_TEST = /(?<=\bawk (?:-F ?' ' )?')\$(\d+)(?= ?== ?"?([^\s"'{]+))/;
const ONE_FIELD =
  /(\bgrep [^|]*?(?: \| (?:tail|head) [^|]*?)?) \| (?:awk (?:-F ?\S+ )?'\{ ?print \$\d+ ?\}'|cut [^|]*)$/;
const COUNT_FIELD = /(?<=uniq -c \| sort -\w+(?: \| head [^|]*)? \| awk '\{ ?print )\$1(?= ?\}')/;

/** It cannot count fields. Code can see which one has a value, and a few whole lines have the right one too. */
function rightField(command: string, { survey, seen, goal, isShort }: Dialogue): string {
  const [, field, value] = FIELD_TEST.exec(command) ?? [];
  const lines = [...seen].flatMap((path) => survey.texts.get(path)?.text.split("\n") ?? []);
  const places = new Set(
    lines
      .map(
        (line) =>
          line
            .trim()
            .split(/\s+/)
            .indexOf(value ?? "\n") + 1,
      )
      .filter(Boolean),
  );
  if (places.size === 1 && !places.has(Number(field))) return command.replace(FIELD_TEST, () => `$${[...places][0]}`);
  if (mayBeNumber(goal)) return command;
  return (isShort ? command.replace(ONE_FIELD, "$1") : command).replace(COUNT_FIELD, () => "$2");
}

const STATUS_SOUGHT = /\bgrep((?: -[civ]+)*)(?: -w)? ["']?(\d\w\w)["']?(?= |$)/;

function onlyAsStatus(command: string, { survey, seen }: Dialogue): string {
  const logs = [...survey.texts].filter(([path]) => seen.has(path) || command.includes(path));
  return command.replace(STATUS_SOUGHT, (found, flags: string, status: string) => {
    const pattern = statusPattern(status, logs[0]?.[1].text ?? "");
    return pattern ? `grep${flags} ${quoted(pattern)}` : found;
  });
}

const NUMBER_SOUGHT = /\bgrep((?: -[a-vx-zA-Z]+)*) (["']?\d+["']?)(?= |$)/;
const WORD_FILTER = / \| grep((?: -[ivE]+)*) ["']?([A-Za-z_][\w ./:-]*?)["']?(?= \||$)/g;
/** It takes the last line and then looks for the word in it. */
const PICKS_FIRST = /( \| (?:tail|head) -(?:n ?)?1)( \| grep [^|]*?)$/;

/** It runs on, with one more filter for a word that nobody has said. A long request may well have asked for it. */
function withoutUnaskedFilter(command: string, { words, isShort }: Dialogue): string | undefined {
  if (!isShort) return undefined;
  const unasked = [...command.matchAll(WORD_FILTER)].find(
    ([, flags = "", text = ""], at) => (at > 0 || flags.includes("v")) && !hasWord(text, words),
  );
  return unasked
    ? command.replace(unasked[0], "")
    : command.replace(PICKS_FIRST, "$2$1").replace(NUMBER_SOUGHT, "grep$1 -w $2");
}

/** People type names in lower case. */
function inAnyCase(command: string, { isShort, request }: Dialogue): string | undefined {
  if (!isShort) return undefined;
  const isTyped = (name: string): boolean => request.toLowerCase().includes(name.toLowerCase());
  return command
    .replace(/^git log(?= .*--(?:author|grep)=)(?!.* -i\b)/, "git log -i")
    .replace(/ -name(?= ["']?\*?([A-Za-z]+)[-_]?\*)/g, (test, name: string) => (isTyped(name) ? " -iname" : test));
}
