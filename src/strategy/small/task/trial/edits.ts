// What can be said against the lines that the model has written anew, worded for the model.
import { escapeRegExp } from "../../../../base/text.ts";
import { parseJson } from "../../../../core/schema.ts";
import type { Line } from "../actions/excerpt.ts";
import { BLANK, type Change, editsOf } from "../actions/rewrite.ts";
import type { Dialogue } from "../dialogue.ts";
import { type Survey, TABLE } from "../look/survey.ts";
import { hasWord, wordsOf } from "../look/words.ts";
import { altersOnly } from "../meaning.ts";

type Check = (changes: readonly Change[], dialogue: Dialogue) => string | false | undefined;

const CHECKS: readonly Check[] = [wrongKind, strayLine, brokenFormat, unwrittenValue];

export function flawOfEdit(changes: readonly Change[], dialogue: Dialogue): string | undefined {
  if (changes.length === 0) return "That changes nothing.";
  return CHECKS.map((check) => check(changes, dialogue)).find(Boolean) || undefined;
}

/** What is to be added is named first, and so is whom it is for. The model may insist on leaving such a word out. */
export function lackIn(changes: readonly Change[], { goal, survey }: Dialogue): string | undefined {
  if (!/^add\b/i.test(goal)) return undefined;
  const [first] = wordsOf(goal);
  if (first && !first.pattern.test(knownAfter(changes, survey))) return `Add a new line for ${first.text}.`;
  const [, owner = ""] = /\bfor (\p{L}+)/u.exec(goal) ?? [];
  const added = changes.flatMap(({ line, text }) => text.filter((one) => one !== line.text)).join("\n");
  const entries = knownBefore(changes, survey).match(/^\s*[-*] .*/gm) ?? [];
  const isLeftOut = hasWord(entries.join("\n"), wordsOf(owner)) && !hasWord(added, wordsOf(owner));
  return isLeftOut ? `The new line must have ${owner}.` : undefined;
}

/** The copy of a form still has a blank. */
export function blankLeft(lines: readonly Line[], changes: readonly Change[]): string | undefined {
  const after = lines.flatMap((line) => changes.find((change) => change.line === line)?.text ?? line.text);
  const [blank] = BLANK.exec(after.join("\n")) ?? [];
  const isForm = changes.some(({ line }) => BLANK.test(line.text));
  return isForm && blank ? `${blank} is not filled in.` : undefined;
}

function wrongKind(changes: readonly Change[], { wording, goal }: Dialogue): string | false {
  const isShorter = changes.some(({ line, text }) => text.join().length < line.text.length);
  if (/^(?:delete|remove|drop)\b/i.test(goal) && !isShorter) return "That removes nothing.";
  const alters = altersOnly(goal) || altersOnly(wording) || /^move\b/i.test(goal);
  return (
    alters &&
    changes.every(({ line, text }) => text.includes(line.text)) &&
    "That adds a line. Change the one that is there."
  );
}

/** Shown lines of several files as one text, it may give them back in another order. */
function strayLine(changes: readonly Change[], { survey }: Dialogue): string | false {
  const paths = [...editsOf(changes).keys()];
  const has = (path: string, line: string): boolean => !!survey.texts.get(path)?.text.split(/\r?\n/).includes(line);
  const isStray = ({ line, text }: Change): boolean =>
    text.some(
      (one) =>
        !hasWord(one, wordsOf(line.text)) &&
        !has(line.places[0]?.path ?? "", one) &&
        paths.some((path) => has(path, one)),
    );
  return paths.length > 1 && changes.some(isStray) && "That puts one file's line into another.";
}

function brokenFormat(changes: readonly Change[], { survey }: Dialogue): string | undefined {
  for (const [path, edits] of editsOf(changes)) {
    const before = survey.texts.get(path)?.text ?? "";
    const lines: (string | undefined)[] = before.split("\n");
    for (const edit of edits) lines[edit.line - 1] = edit.new;
    const after = lines.filter((line) => line !== undefined).join("\n");
    if (parseJson(before) !== undefined && parseJson(after) === undefined) return "That is no valid JSON.";
    const cells = (row: string): number => row.replace(/"[^"]*"/g, "").split(/[,;\t]/).length;
    const rows = edits.flatMap((edit) => edit.new?.split("\n") ?? []);
    if (TABLE.test(path) && rows.some((row) => cells(row) !== cells(before.split("\n")[0] ?? "")))
      return "That row has other columns.";
  }
  return undefined;
}

function unwrittenValue(changes: readonly Change[], { survey, wording }: Dialogue): string | undefined {
  const known = `${knownAfter(changes, survey)}\n${survey.paths.join("\n")}`;
  // It may run a new name together with its neighbour's.
  const isWritten = (value: string): boolean => new RegExp(`(?<!\\w\\.)${escapeRegExp(value)}`).test(known);
  const lacking = wording
    .match(/\S+@\S+\w|\b\d+(?:\.\d+){2,}\b|(?<![\w./-])[a-z][\w-]*(?:\.[a-z][\w-]*){2,}/g)
    ?.find((value) => !isWritten(value) && !wording.includes(`from ${value}`));
  // Only a program and its subcommand are sure to be meant as they are written.
  const [, run = ""] = /\b(?:that|which) runs (?!the |an? |all |every)([\w-]+(?: [\w-]+)?)\.?$/.exec(wording) ?? [];
  const unwritten = lacking ?? (known.includes(run) ? undefined : run);
  return unwritten && `The new text must have ${unwritten}.`;
}

/** The names and the texts of the files that are to change. */
function knownBefore(changes: readonly Change[], { texts }: Survey): string {
  return [...editsOf(changes).keys()].map((path) => `${path}\n${texts.get(path)?.text}`).join("\n");
}

function knownAfter(changes: readonly Change[], survey: Survey): string {
  return [knownBefore(changes, survey), ...changes.flatMap(({ text }) => text)].join("\n");
}
