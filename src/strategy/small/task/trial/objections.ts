// What can be said against a command from its text alone, worded for the model.
import { basename } from "node:path";
import { ageAsked, conditionProblems } from "../../conditions.ts";
import { missingPaths, pathsIn, strayDetails } from "../../doubts.ts";
import type { Kind } from "../choice.ts";
import type { Dialogue } from "../dialogue.ts";
import { allowsDeletion, isEnglish, wanted } from "../meaning.ts";
import { callsIn, targetOf } from "./calls.ts";
import { passedOver } from "./coverage.ts";

interface Candidate {
  command: string;
  kind: Kind | undefined;
  reads: boolean;
}

type Check = (candidate: Candidate, dialogue: Dialogue) => string | false | undefined;

const CHECKS: readonly Check[] = [
  wrongKind,
  borrowedName,
  madeUpHost,
  unaskedDeletion,
  translatedDeletion,
  unaskedCommit,
  ignoredCondition,
  bareLineCount,
  otherFile,
  unusedPlace,
  unconverted,
  unaskedOverwriting,
  farDeletion,
  clobberedInput,
];
const DELETES = /\b(?:rm|rmdir|shred|truncate)\b|-delete\b/;

export function objectionTo(candidate: Candidate, dialogue: Dialogue): string | undefined {
  if (!dialogue.coaching.levers.details) return undefined;
  return CHECKS.map((check) => check(candidate, dialogue)).find(Boolean) || undefined;
}

function wrongKind({ command, kind, reads }: Candidate): string | false | undefined {
  if (kind === "Change") return reads && "That only prints, and changes nothing.";
  return kind && (DELETES.test(command) || / -i\b.* s[/|#]/.test(command)) && "The request asks for no change.";
}

function borrowedName({ command }: Candidate, dialogue: Dialogue): string | undefined {
  const stray = strayDetails(command, dialogue.request, dialogue.examples).find((name) => !isReal(name, dialogue));
  return stray && `The request does not mention ${stray}.`;
}

const LOCAL_ADDRESS = /\b(?:curl|wget) .*?https?:\/\/((?:localhost|127\.|example\.|api\.example)[^\s"'/]*)/;

function madeUpHost(
  { command, kind, reads }: Candidate,
  { request, understood }: Dialogue,
): string | false | undefined {
  const [, host] = (reads || kind === "Question") && understood ? (LOCAL_ADDRESS.exec(command) ?? []) : [];
  return host && !/\d{2}|local/.test(request) && `The request does not mention ${host}. Look in the files.`;
}

function unaskedDeletion({ command, kind }: Candidate, dialogue: Dialogue): string | undefined {
  const { request, goal, wording, understood } = dialogue;
  // The model may sharpen the user's verb, so its English counts only for a terse request.
  const isAsked = allowsDeletion(wording) || (!/\bthe\b/i.test(request) && allowsDeletion(goal));
  if (
    kind &&
    /^(?:empty|truncate|blank)\b(?!.*(?:folder|director|trash))/i.test(goal) &&
    /^(?:rm|touch) /.test(command)
  )
    return "That does not empty the file. Use truncate -s 0.";
  if (!kind || !understood || isAsked || !/(?:^|&& |; )rm |-delete\b/.test(command)) return undefined;
  return "That deletes a file, which the request does not ask for.";
}

/** The request spares something, and only the model's English says what. That may be the very file. */
function translatedDeletion({ command, kind }: Candidate, { request, goal }: Dialogue): string | false {
  const isDoubtful = kind !== undefined && /\b(?:but|without|except)\b/i.test(goal) && !isEnglish(request, goal);
  return isDoubtful && /(?:^|&& |; )rm |-delete\b/.test(command) && "That may delete what the request wants to keep.";
}

function unaskedCommit(
  { command, kind }: Candidate,
  { request, goal, understood }: Dialogue,
): string | false | undefined {
  const isAsked = /\bcommit|check.* in\b|save|amend|merge|push|repo|snapshot/i.test(wanted(`${request}, ${goal}`));
  return kind && understood && !isAsked && /\bgit commit\b/.test(command) && "The request asks for no commit.";
}

function ignoredCondition({ command, kind }: Candidate, { goal, understood }: Dialogue): string | false | undefined {
  if (!kind || !understood) return undefined;
  const isOfAnyAge = kind === "Change" && command.includes("*") && !/ -(?:[mac](?:time|min)|newer)/.test(command);
  return (
    conditionProblems(command, goal)[0] ?? (isOfAnyAge && ageAsked(goal) && "That takes files of any age. Use find.")
  );
}

const COUNTS_ALL_LINES = /^(?:cat (?=\S+ \| wc -l$)|wc -l <? ?(?=\S+$))(\S+)/;

/** In a file with headings, blank or indented lines, a line is not one of the things to count. */
function bareLineCount({ command, kind }: Candidate, { brief, goal, survey }: Dialogue): string | undefined {
  const [, path = ""] = COUNTS_ALL_LINES.exec(command) ?? [];
  const isUneven = /^(?:\s|#)/m.test(survey.texts.get(path)?.text.trimEnd() ?? "");
  if (kind !== "Count" || !isUneven || /\blines?\b/i.test(`${brief} ${goal}`)) return undefined;
  return "That counts every line. Count with grep only the lines that start one.";
}

function otherFile({ command, reads }: Candidate, dialogue: Dialogue): string | false {
  const named = missingPaths(command, dialogue.brief).filter((name) => isReal(name, dialogue));
  const isOnlyOne = named.length === 1 && pathsIn(dialogue.brief).length === 1;
  return reads && isOnlyOne && pathsIn(command).length > 0 && `The command must use ${named[0]}.`;
}

/** Each format by its endings. */
const FORMATS = [/\.csv$/, /\.tsv$/, /\.json$/, /\.ya?ml$/, /\.xlsx$/, /\.png$/, /\.jpe?g$/, /\.pdf$/];

function unconverted({ command, kind }: Candidate, { goal }: Dialogue): string | false {
  const [, source = "", target = ""] = /^cp (\S+) (\S+)$/.exec(command) ?? [];
  if (kind && source && /^fill\b/i.test(goal)) return "That copies it, and fills nothing in.";
  const [from, to] = [source, target].map((path) => FORMATS.find((format) => format.test(path)));
  return !!(kind && from && to) && from !== to && !/^copy\b/i.test(goal) && "That copies it, and converts nothing.";
}

function unaskedOverwriting(
  { command, kind }: Candidate,
  { request, goal, survey, understood }: Dialogue,
): string | false | undefined {
  if (
    !kind ||
    !understood ||
    /\b(?:over(?:writ|\b)|replac|restor|reset|revert|back\b(?! up)|swap|updat|refresh|sync)/i.test(`${request} ${goal}`)
  )
    return false;
  // After a filter, `mv` is how a file gets its new text.
  const lost = callsIn(command)
    .filter(({ words }) => words[0] === "cp" || !command.includes(">"))
    .map(targetOf)
    .find((path) => path && survey.paths.includes(path) && !request.includes(basename(path)));
  return lost && `That overwrites ${lost}, which the request does not ask for.`;
}

function unusedPlace({ command, kind }: Candidate, dialogue: Dialogue): string | false | undefined {
  return (
    kind === "Change" &&
    /(?:^|&& |; do )(?:(?:mv|cp|cat|sed|sort|awk) |text=)/.test(command) &&
    passedOver(command, dialogue)
  );
}

const ELSEWHERE = /(?<=[ ='"])(?:~|\$HOME|\/(?!dev\/))[\w./-]*/g;
/** A pattern of sed or awk starts with a slash too. */
const FOLDER = /^(?:~|\$HOME|\/$|\/(?:tmp|var|home|root|etc|usr|opt|srv|mnt|Users|private)\b)/;

function farDeletion({ command }: Candidate, { request }: Dialogue): string | undefined {
  const paths = DELETES.test(command) ? (command.match(ELSEWHERE) ?? []) : [];
  const far = paths.find((path) => FOLDER.test(path) && !request.includes(path.replace(/\/$/, "")));
  return far && `The request does not mention ${far}. Stay in this folder.`;
}

function clobberedInput({ command }: Candidate): string | undefined {
  const [, target] = /(?<![>\d])> ?([\w./-]+)\s*$/.exec(command) ?? [];
  const words =
    command
      .split(/&&|;/)
      .at(-1)
      ?.split(/[\s<>]+/) ?? [];
  if (!target || words.filter((one) => one === target).length !== 2) return undefined;
  return `That empties ${target} before it is read. Write to another file, then move it back.`;
}

function isReal(name: string, { survey }: Dialogue): boolean {
  return survey.paths.some((path) => `/${path}/`.includes(`/${name}/`));
}
