// An edit that is wanted in several files, as in "take it out of the hosts, the proxy and the monitor". The model
// changes the first and stops, so each file gets a step of its own.
import { basename } from "node:path";
import { word } from "../actions/commands.ts";
import type { Dialogue } from "../dialogue.ts";
import { isNamedIn, liveTexts, titleOf } from "./bearing.ts";
import { hasWord, highest, wordsIn, wordsOf } from "./words.ts";

const PLACE = String.raw`(?:[\w./-]*\w ){0,3}?[\w./-]*\w`;
const PLACES = new RegExp(
  String.raw`^(.*\b(?:in|from|out of|off|to|update)) (?:both )?((?:${PLACE}, )*${PLACE},? and (?:in |from )?${PLACE})((?: to \S*\w)?)(?: too| as well)?([.,](?: .*)?)?$`,
  "i",
);

/** Undefined unless each part of the list stands for another file. */
export function stepsPerFile(dialogue: Dialogue): string[] | undefined {
  const [, start = "", list = "", value = "", rest = ""] = PLACES.exec(dialogue.wording) ?? [];
  if (!list) return undefined;
  const places = list.split(/,? and (?:in |from )?|, /);
  const paths = places.map((place) => fileCalled(place, dialogue));
  // Where the goal has named its file already, the list is of values.
  if (dialogue.survey.paths.some((path) => isNamedIn(start, path))) return undefined;
  if (paths.includes(undefined) || new Set(paths).size < paths.length) return undefined;
  return places.map((place, at) => {
    const path = paths[at] ?? "";
    return `${start} ${place}${isNamedIn(place, path) ? "" : ` (${word(path)})`}${value}${rest}`;
  });
}

/** Its path has a word of the phrase. Of several such, the one that has most, or else bears most on the goal. */
function fileCalled(phrase: string, { survey, request }: Dialogue): string | undefined {
  const words = wordsOf(phrase);
  const live = liveTexts(survey, request);
  const given = live.filter((path) => phrase.split(" ").some((part) => [path, basename(path)].includes(part)));
  const named = given.length > 0 ? given : live.filter((path) => hasWord(titleOf(path), words));
  const fullest = highest(
    named,
    (path) =>
      wordsIn(titleOf(path), words).length + wordsIn(`${titleOf(path)}\n${survey.texts.get(path)?.text}`, words).length,
  );
  const [best, ...rivals] = highest(fullest, (path) => survey.scores.get(path) ?? 0);
  return rivals.length === 0 ? best : undefined;
}
