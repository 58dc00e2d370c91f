// The typed action that does better what the model's command sets out to do. It has not seen the text that it works on.
import { basename } from "node:path";
import type { Choice, Kind } from "../choice.ts";
import type { Dialogue } from "../dialogue.ts";
import { TABLE } from "../look/survey.ts";
import { highest, wordsIn, wordsOf } from "../look/words.ts";
import { asksToSee, isAboutProject, onlyAdds } from "../meaning.ts";
import { likeOthers } from "./another.ts";
import { type Replacement, replacementFor } from "./replacement.ts";

/** Gives the file to open in place of the command, where it has one. */
type Rule = (command: string, dialogue: Dialogue) => string | undefined;

const READS = /^(?:cat|grep|jq|awk|cut) /;
const EDITS_BLIND = /^(?!.*&&)(?:sed|awk|cut|jq|tr|echo|printf) |^(?:cat|grep) .*\.[ct]sv.* > |^sort .*\.[ct]sv/;
const SED_IN_FOLDER = /^sed -i 's\/([\w -]+)\/([\w -]+)\/g?' ([\w-]+)\/[\w.-]+(?: \3\/[\w.-]+)+$/;
const ASKS_VERSION = /^[\w.-]+ (?:-[vV]|-?-?version)\b/;

const FOR_CHANGES: readonly Rule[] = [editedBlind, toldAsNews, listPassedOver];

export function asTyped(choice: Choice, dialogue: Dialogue): Choice {
  const { kind } = choice;
  if (!dialogue.understood || !kind || choice.action === "recipe" || choice.action === "call") return choice;
  if (kind === "Change" && likeOthers(dialogue)) return { kind, action: "everywhere" };
  const command = choice.action === "command" ? choice.command : undefined;
  const isOfText = command === undefined || /^(?!.*&&).*\bsed\b/.test(command);
  const replacement = kind === "Change" && isOfText && (replacementFor(dialogue) ?? spreadOver(command, dialogue));
  if (replacement) return { kind, action: "replace", ...replacement };
  if (command === undefined) return choice;
  const path =
    kind === "Change"
      ? FOR_CHANGES.map((rule) => rule(command, dialogue)).find(Boolean)
      : (lookedUp(command, kind, dialogue) ?? wantedByProject(command, dialogue));
  return path ? { kind, action: "open", path, ...(kind === "Change" && { settled: true }) } : choice;
}

/** A command up to the `sed` with which it would edit a file unseen, and the rest. */
export function beforeEdit(command: string): [before: string, rest: string] | undefined {
  const at = command.indexOf(" && sed -i");
  const before = command.slice(0, at);
  return at > 0 && !/\b(?:cd|do|then)\b|[$(]/.test(before) ? [before, command.slice(at + " && ".length)] : undefined;
}

/** It puts one of the request's texts for another in a folder that is named, and lists only some of the files there. */
function spreadOver(command: string | undefined, { brief }: Dialogue): Replacement | undefined {
  const [, old = "", changed = "", folder = ""] = SED_IN_FOLDER.exec(command ?? "") ?? [];
  const isAsked = old && [old, changed].every((text) => brief.includes(text)) && brief.split(" ").includes(folder);
  return isAsked ? { old, new: changed } : undefined;
}

function lookedUp(command: string, kind: Kind, dialogue: Dialogue): string | undefined {
  const path = READS.test(command) ? onlyTextIn(command, dialogue) : undefined;
  const isLookup = kind === "Question" && !asksToSee(dialogue.goal);
  return isLookup || TABLE.test(path ?? "") ? path : undefined;
}

/** Asked which version a project needs, it asks the machine which one it has. */
function wantedByProject(command: string, { survey, brief, goal }: Dialogue): string | undefined {
  const isMistaken = ASKS_VERSION.test(command) && isAboutProject(`${brief} ${goal}`);
  return isMistaken ? survey.likely.find((path) => survey.texts.has(path)) : undefined;
}

function editedBlind(command: string, dialogue: Dialogue): string | undefined {
  return EDITS_BLIND.test(command) ? onlyTextIn(command, dialogue) : undefined;
}

/** "The class moved to room 4" is to be written down, and no file is to move. */
function toldAsNews(command: string, { survey, brief }: Dialogue): string | undefined {
  const isMistaken = /^(?:mkdir .*&& )?mv /.test(command) && /^(?:\S+ ){1,4}moved to\b(?!.*\bmove\b)/i.test(brief);
  const words = wordsOf(brief);
  return isMistaken ? highest([...survey.texts], ([, { text }]) => wordsIn(text, words).length)[0]?.[0] : undefined;
}

/** Told to add a line to a list of packages or of files to ignore, it runs the program that reads the list. */
function listPassedOver(command: string, { survey, goal }: Dialogue): string | undefined {
  const list = [...survey.texts.keys()].find((path) =>
    path === ".gitignore" ? /\b(?:git)?ignor/i.test(goal) : goal.includes(` to ${basename(path)}`),
  );
  return list && onlyAdds(goal) && !command.includes(basename(list)) ? list : undefined;
}

function onlyTextIn(command: string, { survey }: Dialogue): string | undefined {
  const operands = new Set(command.split(/[\s"'<>]+/).map((part) => part.replace(/^\.\//, "")));
  const [only, ...more] = [...survey.texts.keys()].filter(
    (path) => operands.has(path) || (path.includes(" ") && command.includes(path)),
  );
  return more.length === 0 ? only : undefined;
}
