// A question that some lines of text answer. Code picks the lines, since the model reads only a few words a second.
import { dirname } from "node:path";
import { wantsWords } from "../../wording.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { LOG } from "../look/bearing.ts";
import { isRecords } from "../look/scope.ts";
import { hasWord, linesWith, type Word, wordsIn } from "../look/words.ts";
import { aggregates, asksForError, asksWhy, asksWhyFailed, endPicked } from "../meaning.ts";
import { linesCommand, readCommand, sieveCommand } from "./commands.ts";

/** In characters: what is read whole in any case, and the most that is picked to be read. */
const SHORT_TEXT = 900;
const LONGEST_TEXT = 2400;
const MOST_WHOLE_FILES = 2;
const MOST_OTHER_LINES = 5;
const MOST_TROUBLES = 3;
/** The words with which a log says that something went wrong. */
const TROUBLE = ["error", "fatal", "fail", "panic", "crit", "exception", "killed"];

/** What to read of the files. Undefined for records. */
export function readingOf(paths: readonly string[], dialogue: Dialogue): Plan | undefined {
  const { survey, words, goal } = dialogue;
  const trouble = paths.length === 1 && troubleIn(paths[0] ?? "", dialogue);
  if (trouble) return { show: trouble };
  const entry = paths.length === 1 && entryPicked(paths[0] ?? "", dialogue);
  if (entry)
    return asksWhy(goal) || /^(?:wh[eo]|which|how)/i.test(goal) ? { read: entry, path: paths[0] } : { show: entry };
  if (paths.some((path) => isRecords(path, dialogue))) return undefined;
  const text = paths.map((path) => survey.texts.get(path)?.text ?? "").join("\n");
  if (!text.trim()) return { problem: "That file is empty." };
  const lines = text.split("\n");
  const path = paths.length > 1 ? dirname(paths[0] ?? "") : paths[0];
  const telling = words.filter(({ pattern }) => !paths.every((one) => pattern.test(one)));
  const wanted = telling.filter((one) => linesWith([one], lines).length <= lines.length / 2 && one.pattern.test(text));
  const size = linesWith(wanted, lines).join("\n").length;
  // A log's lines stand each by itself, as do those of many files.
  const areApart = paths.length > MOST_WHOLE_FILES || paths.every((one) => one.endsWith(".log"));
  const isShort = text.length <= (areApart ? SHORT_TEXT / 3 : SHORT_TEXT) && paths.length <= MOST_WHOLE_FILES;
  const isWhole = isShort || size === 0 || size > LONGEST_TEXT || wantsWords(goal);
  const context = areApart || size * 5 > SHORT_TEXT ? 0 : 2;
  const own = isWhole
    ? readCommand(paths)
    : linesCommand(
        paths,
        wanted.map((one) => one.text),
        context,
      );
  const lacking = telling.filter(({ pattern }) => !pattern.test(`${paths.join(" ")}\n${text}`));
  const more = wanted.length === 0 && text.length <= SHORT_TEXT / 2 ? linesElsewhere(lacking, paths, dialogue) : "";
  return { read: [own, more].filter(Boolean).join(" && "), path };
}

/** The command for the first or the last line of a log that has the goal's words. The model takes any for the last. */
function entryPicked(path: string, { survey, words, goal }: Dialogue): string | undefined {
  const end = path.endsWith(".log") && !aggregates(goal) && !/\d/.test(goal) && endPicked(goal);
  if (!end) return undefined;
  const text = survey.texts.get(path)?.text ?? "";
  // A word of the log's name may mark some of its lines too, as in error.log.
  const wanted = words.filter(
    ({ pattern }) => !pattern.test(path) || TROUBLE.some((sign) => pattern.test(sign) && pattern.test(text)),
  );
  const isThere = wanted.length > 0 && text.split("\n").some((line) => wordsIn(line, wanted).length === wanted.length);
  if (!isThere) return undefined;
  const lines = sieveCommand(
    readCommand([path]),
    wanted.map((one) => one.text),
  );
  return `${lines} | ${end === "last" ? "tail" : "head"} -n 1`;
}

/** A log gives the reason for a failure in its own words, and the model does not see that they answer the user's. */
function troubleIn(path: string, { survey, goal }: Dialogue): string | undefined {
  const text =
    LOG.test(path) && (asksWhyFailed(goal) || asksForError(goal)) && survey.scores.get(path)
      ? survey.texts.get(path)?.text.toLowerCase()
      : undefined;
  const signs = TROUBLE.filter((sign) => text?.includes(sign));
  return signs.length > 0 ? `${linesCommand([path], signs)} | tail -n ${MOST_TROUBLES}` : undefined;
}

/** The few lines of other files that have the words which these files lack. */
function linesElsewhere(lacking: readonly Word[], read: readonly string[], { survey }: Dialogue): string {
  const others = [...survey.texts].filter(([path, { text }]) => !read.includes(path) && hasWord(text, lacking));
  const lines = others.flatMap(([, { text }]) => linesWith(lacking, text.split("\n")));
  const isFew = lines.length > 0 && lines.length <= MOST_OTHER_LINES && lines.join("").length <= SHORT_TEXT / 2;
  const wanted = wordsIn(lines.join("\n"), lacking).map(({ text }) => text);
  return isFew
    ? linesCommand(
        others.map(([path]) => path),
        wanted,
      )
    : "";
}
