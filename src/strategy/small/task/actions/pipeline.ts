// Work on many lines. Code supplies the first stage, which gives the text of real files, and the model writes the rest.
// Left to itself it names files that are not there, and counts the names that grep puts before its lines.
import { basename, dirname, extname, join } from "node:path";
import { escapeRegExp, shorten } from "../../../../base/text.ts";
import { extractCommand } from "../../../command-in-reply.ts";
import { pathsIn } from "../../doubts.ts";
import { COMMAND_RULE } from "../../notation.ts";
import { type Kind, oneOf } from "../choice.ts";
import type { Dialogue, Plan, Writer } from "../dialogue.ts";
import { LOG } from "../look/bearing.ts";
import { patternFor } from "../look/scope.ts";
import { hasWord, wordsIn } from "../look/words.ts";
import { isAboutFileFacts, savesApart, sparesSubfolders } from "../meaning.ts";
import { commandText } from "../prompt.ts";
import { glob, treeCommand, word, writeBackCommand } from "./commands.ts";

const LONGEST_LINE = 120;
const ANY_COMMAND: Writer = { grammar: `root ::= ${COMMAND_RULE}`, commandIn };
const SORTS_IN_PLACE = /\bsort\b[^|]* -\w*o/;
const REDIRECT = /\s*(?:>|\| *(?:tee|sponge)) *("[^"]+"|'[^']+'|[^\s>|'"]+)(?: *&& *mv [^&;|]+)?\s*$/;

/** Shows the model a line or two of the files, and has it write a command. */
export async function askForCommand(
  paths: readonly string[],
  kind: Kind | undefined,
  dialogue: Dialogue,
): Promise<Plan> {
  if (paths.length > 1 && kind !== "Change" && isAboutFileFacts(dialogue.goal)) {
    const writer = { grammar: String.raw`root ::= "$ " ("find " | "grep -") [^\n]+`, commandIn };
    return write(paths.slice(0, 3).map(word).join("\n"), writer, dialogue);
  }
  const made = kind === "Change" ? newFile(dialogue) : undefined;
  const isOpen = kind === "Change" && paths.length > 1 && !made;
  const writer = isOpen ? ANY_COMMAND : pipelineFrom(paths, kind, dialogue);
  return write(sampleOf(paths, dialogue), writer, dialogue);
}

/** For a file that is to be made from nothing. */
export function askForAnyCommand(dialogue: Dialogue): Promise<Plan> {
  return write("", ANY_COMMAND, dialogue);
}

async function write(sample: string, writer: Writer, dialogue: Dialogue): Promise<Plan> {
  const asked = commandText(sample, dialogue.isShort && dialogue.goal.endsWith("?") ? dialogue.goal : dialogue.wording);
  const written = writer.commandIn(await dialogue.ask(asked, { grammar: writer.grammar, temperature: 0 }));
  return written ? { written, writer } : { problem: "That is no command." };
}

export function pipelineFrom(paths: readonly string[], kind: Kind | undefined, dialogue: Dialogue): Writer {
  const pattern = patternFor(paths, dialogue.survey);
  const start = `cat ${pattern ? glob(pattern) : paths.map(word).join(" ")}`;
  return {
    grammar: String.raw`root ::= ${oneOf([`$ ${start} |`])} [^\n]+`,
    commandIn(reply: string): string | undefined {
      const command = commandIn(reply);
      if (!command?.startsWith(`${start} |`)) return command;
      if (kind === "Change") return intoFile(command, paths[0] ?? "", dialogue);
      const wider = pattern && widerThan(pattern, dialogue);
      return wider ? treeCommand(wider) + command.slice(start.length) : command;
    },
  };
}

/** A file that the request names and that is not there is to be made. A host's name has a dot too, so its ending counts. */
export function newFile({ brief, survey: { paths } }: Dialogue): string | undefined {
  const isTarget = (name: string): boolean =>
    /^(?:create|make|write|generate)\b/i.test(brief) ||
    /\b(?:to|into|in|as|called|named|(?:call|name) it|file|a new|one) $/i.test(brief.split(name)[0] ?? "");
  return pathsIn(brief).find(
    (name) =>
      isTarget(name) &&
      (/\.(?:txt|md|csv|json|bak)$/.test(name) ||
        paths.some((path) => extname(name) && path.endsWith(extname(name)))) &&
      !paths.some((path) => basename(path) === basename(name)),
  );
}

/** What a pipeline makes of a file's text goes to the new file that the request names, or else is the file's new text. */
function intoFile(pipeline: string, path: string, dialogue: Dialogue): string {
  const [redirect = "", target = ""] = REDIRECT.exec(pipeline) ?? [];
  const name = basename(target.replace(/["']/g, ""));
  const isAskedFor = name !== basename(path) && name && dialogue.request.includes(name.replace(/\.\w+$/, ""));
  const made = newFile(dialogue);
  const writesItself = />>|\bxargs\b/.test(pipeline) || SORTS_IN_PLACE.test(pipeline);
  if (isAskedFor || (!made && savesApart(dialogue.goal)) || writesItself) return pipeline;
  const filter = pipeline.slice(0, pipeline.length - redirect.length).replace(/\bsed -i\b/, "sed");
  return made ? `${filter} > ${word(made)}` : (writtenBack(filter, path) ?? pipeline);
}

/** A count is never a file's new text. */
export function writtenBack(filter: string, path: string): string | undefined {
  return /\bwc\b|\bgrep -\w*c/.test(filter) || SORTS_IN_PLACE.test(filter) ? undefined : writeBackCommand(filter, path);
}

/** The pattern for a search below the folder, where that has more of what the request is about and the request does not spare it. */
function widerThan(pattern: string, { survey, request, goal, words }: Dialogue): string | undefined {
  if (sparesSubfolders(`${request}. ${goal}`)) return undefined;
  const [top, ending] = [dirname(pattern), extname(pattern)];
  const below = survey.paths.filter((path) => top === "." || path.startsWith(join(top, "/")));
  const sought = words.filter((one) => !one.pattern.test(top));
  const hasAll = (path: string): boolean =>
    wordsIn(survey.texts.get(path)?.text ?? "", sought).length * 2 >= Math.max(1, sought.length);
  // The ending is the model's own choice, where the request names only the folder.
  const isOfFolder =
    new RegExp(`\\b(?:in|under) ${escapeRegExp(top)}(?![\\w.])`).test(request) && !hasWord(ending, words);
  if (
    isOfFolder &&
    below.every((path) => survey.texts.has(path) && !LOG.test(path)) &&
    below.some((path) => extname(path) !== ending && hasAll(path))
  )
    return join(top, "*");
  return below.some((path) => dirname(path) !== top && extname(path) === ending) ? pattern : undefined;
}

/** The first line, and the one with most of the request's words. */
function sampleOf(paths: readonly string[], { survey, words, coaching }: Dialogue): string {
  const texts = paths.map((path) => survey.texts.get(path)?.text ?? "");
  const [first = "", ...rest] = texts.flatMap((text) => text.split(/\r?\n/)).filter((line) => line.trim());
  const matches = (line: string): number => words.filter(({ pattern }) => pattern.test(line)).length;
  const best = rest.reduce((one, other) => (matches(other) > matches(one) ? other : one), rest[0] ?? "");
  // One long line shows the form as well as two do, and short ones cost little.
  const few = [...new Set([first, ...rest.slice(0, 2), best])];
  const lines = best.length > LONGEST_LINE / 2 ? [best] : few.join("").length <= LONGEST_LINE ? few : [first, best];
  return lines
    .filter((line) => line && !coaching.place.holdsSecret(line))
    .map((line) => shorten(line, LONGEST_LINE))
    .join("\n");
}

export function commandIn(reply: string): string | undefined {
  return /(?:^|: )\$ (.+)/m.exec(reply)?.[1]?.trim() ?? extractCommand(reply);
}
