// The typed actions. For each, the model is asked one small question, and code does the rest.
import { basename, dirname } from "node:path";
import { isRecord, parseJson, recordsIn } from "../../../../core/schema.ts";
import { wantsWords } from "../../wording.ts";
import type { Choice, Kind } from "../choice.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { LOG } from "../look/bearing.ts";
import { envFileFor, scopeOf } from "../look/scope.ts";
import { TABLE } from "../look/survey.ts";
import { asWord, hasWord, highest, wordsIn, worthAmong } from "../look/words.ts";
import {
  aggregates,
  asksForColumns,
  asksForFinds,
  asksForNotes,
  asksForSum,
  asksToSee,
  asksWhere,
  asksWhichHave,
  asksWhichLack,
  compares,
  isEverywhere,
  picksAmongFinds,
  picksRecords,
} from "../meaning.ts";
import { NOT_SAID } from "../trial/answers.ts";
import { alter } from "./alter.ts";
import { likeOthers } from "./another.ts";
import { grepSkips, namesSecret, readCommand, searchCommand, sieveCommand, word } from "./commands.ts";
import { edit } from "./edit.ts";
import { extract } from "./extract.ts";
import { askForAnyCommand, askForCommand, newFile } from "./pipeline.ts";
import { query } from "./query.ts";
import { readingOf } from "./reading.ts";
import { holdersMeant, replacing } from "./replace.ts";
import { tableWithColumn } from "./tables.ts";

/** More lines than these are no answer to where something is. */
const MOST_PLACES = 15;
const WITHOUT_PASSWORDS = "sed -E 's#(://[^:/]*):.*@#\\1:***@#'";
const SAYS_NO =
  /\b(?:no|not|never|false|none|pending|missing|waiting|tbd|todo|un(?:paid|confirmed|answered|decided|sent|read|done))\b|n't\b|\[ \]|\?/i;

export async function planFor(choice: Choice, dialogue: Dialogue): Promise<Plan> {
  if (choice.action === "recipe") return choice.plan;
  const { brief, goal, isShort } = dialogue;
  const readsText = choice.kind !== "Change" && !(choice.action === "open" && TABLE.test(choice.path));
  if (readsText && isShort && compares(`${brief} ${goal}`) && !wantsWords(goal))
    return { problem: "No one file says that. Compare them with a command." };
  const alike = choice.kind === "Change" && likeOthers(dialogue);
  if (alike) return alike();
  if (choice.action === "search") return searchFor(choice.text, choice.kind, dialogue);
  if (choice.action === "replace") {
    // Neither "set the log level to info" nor "remove Ben" puts a word in another's place.
    if (/^(?:set|remove|delete|drop)\b/i.test(goal)) return edit(unlogged(dialogue), dialogue);
    const paths = await holdersMeant(choice, dialogue);
    return typeof paths === "string"
      ? { problem: paths }
      : (replacing(choice, paths, dialogue) ?? edit(paths, dialogue));
  }
  if (choice.action === "everywhere")
    return newFile(dialogue) ? askForAnyCommand(dialogue) : edit(unlogged(dialogue), dialogue);
  return choice.action === "open" ? open(choice, dialogue) : { problem: "That is no action." };
}

async function open({ kind, path: chosen, settled }: Choice & { action: "open" }, dialogue: Dialogue): Promise<Plan> {
  const { survey, goal } = dialogue;
  const paths = settled ? [chosen] : scopeOf(chosen, kind, dialogue);
  for (const path of paths) dialogue.seen.add(path);
  const [path = chosen] = paths;
  const text = survey.texts.get(path)?.text;
  const isTable = TABLE.test(path) && survey.paths.includes(path);
  const headers = new Set(paths.map((one) => survey.texts.get(one)?.text.split("\n")[0]));
  if (kind !== "Change" && isTable && headers.size === 1)
    return text !== undefined && asksForColumns(goal)
      ? { show: `head -n 1 ${word(path)}` }
      : query(path, kind, dialogue);
  if (text === undefined) return { problem: `There is no text file ${path}.` };
  if (kind === "Change") return changeTo(paths, isTable && paths.length === 1, dialogue);
  const env = envFileFor(path, dialogue);
  if (env) return variablesIn(env, text, dialogue);
  if (paths.length === 1 && isListFor(path, dialogue)) return query(path, kind, dialogue);
  return (kind === "Question" && questionAbout(paths, dialogue)) || askForCommand(paths, kind, dialogue);
}

/** What has happened stays as it was written down. */
function unlogged({ survey }: Dialogue): string[] {
  return [...survey.texts.keys()].filter((path) => !LOG.test(path));
}

/** A JSON list of records, and a goal for which the model would have to go through all of them. */
function isListFor(path: string, { survey, goal, words }: Dialogue): boolean {
  const whole = path.endsWith(".json") ? parseJson(survey.texts.get(path)?.text ?? "") : undefined;
  const records = recordsIn(whole);
  // Beside the list, an object may have settings of its own.
  const settings = Object.entries(isRecord(whole) ? whole : {}).filter(([, value]) => value !== records);
  const isOfList = !hasWord(JSON.stringify(settings), words);
  return !!records?.length && isOfList && (aggregates(goal) || asksForSum(goal) || picksRecords(goal));
}

async function changeTo(paths: readonly string[], isTable: boolean, dialogue: Dialogue): Promise<Plan> {
  const { goal, brief } = dialogue;
  const [[path = ""], made] = [paths, newFile(dialogue)];
  if (made) return isTable ? extract(path, made, dialogue) : askForCommand(paths, "Change", dialogue);
  if (isEverywhere(`${brief} ${goal}`)) return edit(unlogged(dialogue), dialogue);
  return (isTable && (await alter(path, dialogue))) || edit(paths, dialogue);
}

/** The template has the names of the variables. Their values are for the user, and not for the model. */
function variablesIn(path: string, template: string, { words }: Dialogue): Plan {
  const shareOf = (name: string): number => wordsIn(name, words).length / name.split("_").length;
  const isAskedFor = (name: string): boolean => {
    const [isMost, hasAll] = [shareOf(name) > 0.5, words.length > 0 && wordsIn(name, words).length === words.length];
    // A secret is shown only to a question that is just its name.
    return namesSecret(name) ? isMost && hasAll : isMost || hasAll;
  };
  const meant = highest((template.match(/^\w+(?==)/gm) ?? []).filter(isAskedFor), shareOf);
  return meant.length > 0
    ? {
        show: `grep -E '^(export )?(${meant.join("|")})=' ${word(path)}${meant.some((name) => /UR[LI]/.test(name)) ? ` | ${WITHOUT_PASSWORDS}` : ""}`,
      }
    : { problem: NOT_SAID };
}

/** Undefined where only a command can go through the files. */
function questionAbout(paths: readonly string[], dialogue: Dialogue): Plan | undefined {
  const { goal, words, survey } = dialogue;
  const notes = asksForNotes(goal) && (notesIn(paths, dialogue) ?? notesIn([...survey.texts.keys()], dialogue));
  if (notes) return { show: notes };
  const isSearch = asksWhere(goal) || (paths.length > 1 && asksWhichHave(goal));
  // No search finds what is not there.
  const places = isSearch && !asksWhichLack(goal) && placesIn(dialogue);
  if (places) return { show: places };
  const text = paths.map((path) => survey.texts.get(path)?.text).join("\n");
  // The model does not see what is not there, unless the text says so.
  if (asksWhichLack(goal) && !SAYS_NO.test(text))
    return paths.length > 1 || /^[ \t]/m.test(text) ? { problem: "No line says that. Use a command." } : undefined;
  if (
    asksToSee(goal) &&
    paths.length === 1 &&
    !hasWord(
      text,
      words.filter(({ pattern }) => !pattern.test(paths.join())),
    ) &&
    hasWord(paths.join(), words)
  )
    return { show: readCommand(paths) };
  const isSoughtItself = /^where (?:is|are)/i.test(goal) && paths.every((path) => hasWord(basename(path), words));
  return isSoughtItself ? { show: `ls -d ${paths.map(word).join(" ")}` } : readingOf(paths, dialogue);
}

/** A search for the TODOs or FIXMEs of the file or the folder that the goal names, or else of all. */
function notesIn(paths: readonly string[], { goal, words, survey, coaching }: Dialogue): string | undefined {
  const marks = [...new Set(goal.toLowerCase().match(/todo|fixme/g))];
  const isMarked = (path: string): boolean =>
    marks.some((mark) => survey.texts.get(path)?.text.toLowerCase().includes(mark));
  const [path] = paths.filter(isMarked);
  if (!path) return undefined;
  const others = words.filter(({ text }) => !marks.includes(text));
  const place = [dirname(path), path].findLast((one) => hasWord(basename(one), others)) ?? ".";
  return searchCommand(marks, true, grepSkips(survey.notOwn, coaching.tools), place);
}

/** The lines found are the answer only where one of them has most of the goal's words. Others are for the model to read. */
async function searchFor(text: string, kind: Kind | undefined, dialogue: Dialogue): Promise<Plan> {
  const { goal, words, survey, seen } = dialogue;
  const notes = asksForNotes(goal) && notesIn([...survey.texts.keys()], dialogue);
  if (notes) return { show: notes };
  const table = !asksWhere(goal) && !asksForFinds(goal) && tableWithColumn(text, dialogue);
  if (table) return query(table, kind, dialogue);
  const command = placesIn(dialogue, text) ?? search(text, dialogue);
  const finds = [...survey.texts].flatMap(([path, file]) =>
    file.text.split("\n").flatMap((line) => (line.toLowerCase().includes(text.toLowerCase()) ? `${path} ${line}` : [])),
  );
  const fits = asksWhere(goal) || finds.some((line) => wordsIn(line, words).length * 2 >= words.length);
  dialogue.isGuessing ||= !fits;
  const isAnswer = fits && asksForFinds(goal) && !picksAmongFinds(goal) && !asksForSum(goal) && seen.size === 0;
  return isAnswer ? { show: command } : { read: command, path: "." };
}

function search(text: string, { survey, coaching }: Dialogue): string {
  const whole = [...survey.texts.values()].some((file) => asWord(text, "i").test(file.text));
  return searchCommand([text], whole, grepSkips(survey.notOwn, coaching.tools), ".");
}

/** A search for the words of the line that has the rarest of the goal's, if few lines anywhere have them all. */
function placesIn(dialogue: Dialogue, chosen?: string): string | undefined {
  const { survey, words } = dialogue;
  const found = [...survey.texts.values()].flatMap(({ text }) => text.split("\n")).map((line) => wordsIn(line, words));
  const [all = []] = highest(found, worthAmong(found));
  const sought = all.filter(
    (one) => !all.some((other) => other !== one && other.weight > 1 && hasWord(other.text, [one])),
  );
  const places = found.filter((some) => sought.every((one) => some.includes(one)));
  const [first, ...rest] = sought.map(({ text }) => text);
  // The model's own word stands, unless it is in far too many lines.
  const isChosenFine = chosen && found.filter((some) => hasWord(chosen, some)).length <= MOST_PLACES;
  return first && !isChosenFine && places.length <= MOST_PLACES
    ? sieveCommand(search(first, dialogue), rest)
    : undefined;
}
