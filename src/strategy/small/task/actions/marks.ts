// Edits that only put a mark on a line, take it off or throw a switch. Asked to write the line anew, a small model puts
// the mark in the wrong place or on its neighbours too, and deletes a setting that it was to turn off.
import { extname } from "node:path";
import { ticksOff } from "../meaning.ts";
import type { Line } from "./excerpt.ts";
import type { Change } from "./rewrite.ts";

const SWITCHES = /^(?:(?:en|dis)able|(?:turn|switch) (?:on|off) |(?:turn|switch) .* (?:on|off)\.?$)/i;
/** Each setting as it is off and on. */
const STATES = ["false true", "False True", "off on", "no yes"].map((pair) => pair.split(" "));
const SLASHES = /^\.(?:[jt]sx?|mjs|go|rs|java|c|cpp|h|cs|kt|swift|php)$/;
const OTHER_SIGNS: Record<string, string> = { ".tex": "%", ".sql": "--", ".lua": "--" };
/** Their comments need a closing mark, or there are none. */
const UNFIT = /^\.(?:json|html?|xml|css|md|csv|tsv)$/;

/** Undefined where the wordings ask for none of these, or the line is not plain to see. */
export function marking(wordings: readonly string[], lines: readonly Line[]): Change[] | undefined {
  const says = (pattern: RegExp): boolean => wordings.some((wording) => pattern.test(wording));
  const marked = (text: string, ending: string): string => {
    const sign = SLASHES.test(ending) ? "//" : (OTHER_SIGNS[ending] ?? "#");
    if (wordings.some(ticksOff)) return text.replace(/^(\s*(?:[-*] )?)\[ \]/, "$1[x]");
    if (says(SWITCHES)) return switched(text, !says(/^disable|\boff\b/i));
    if (UNFIT.test(ending)) return text;
    // Prose stays a comment.
    if (says(/^uncomment\b/i) && /[=:;(*/]/.test(text.replace(sign, "")))
      return text.replace(new RegExp(`^(\\s*)${sign} ?`), "$1");
    const isPlain = says(/^comment\b.*\bout\b/i) && !text.trimStart().startsWith(sign) && !/[{[(,:\\]$/.test(text);
    return isPlain ? text.replace(/^\s*/, `$&${sign} `) : text;
  };
  const changes = lines
    .filter(({ isBest }) => isBest)
    .map((line) => ({ line, text: [marked(line.text, extname(line.places[0]?.path ?? ""))] }))
    .filter(({ line, text }) => text[0] !== line.text);
  const isPlural = says(/\b(?:all|both|every|and|lines)\b/i);
  const isOnly = !says(SWITCHES) || lines.filter(({ isBest }) => isBest).length === 1;
  return changes.length === 1 && isOnly && !isPlural ? changes : undefined;
}

/** A setting whose name denies something is left to the model. */
function switched(line: string, on: boolean): string {
  if (/\bno[A-Z]/.test(line)) return line;
  return line.replace(
    /^(?!.*(?:disable|\bno[_-]|skip|hide))(\W*[\w.-]+["']?(?: *[:=] *| +))(\w+)(?=[,;]?$)/i,
    (whole, name: string, value: string) => {
      const state = /^\s*(?:#|\/\/|;)/.test(name) ? undefined : STATES.find((pair) => pair.includes(value));
      return state ? name + state[Number(on)] : whole;
    },
  );
}
