// The typed actions. For each, the model is asked one small question, and code does the rest.
import { basename } from "node:path";
import { escapeRegExp } from "../../../../base/text.ts";
import { wantsWords } from "../../wording.ts";
import type { Choice } from "../choice.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { scopeOf } from "../look/scope.ts";
import { TABLE } from "../look/survey.ts";
import { hasWord, highest, wordsIn, worthAmong } from "../look/words.ts";
import {
  aggregates,
  asksForColumns,
  asksForFinds,
  asksForNotes,
  asksForSum,
  asksWhere,
  asksWhichHave,
  compares,
  isEverywhere,
  onlyAdds,
  picksAmongFinds,
} from "../meaning.ts";
import { searchCommand, sieveCommand, word } from "./commands.ts";
import { edit } from "./edit.ts";
import { extract, withOtherSeparator } from "./extract.ts";
import { askForAnyCommand, askForCommand, newFile } from "./pipeline.ts";
import { query } from "./query.ts";
import { readingOf } from "./reading.ts";
import { replace, replacementFor } from "./replace.ts";

/** More lines than these are no answer to where something is. */
const MOST_PLACES = 15;

export async function planFor(choice: Choice, dialogue: Dialogue): Promise<Plan> {
  if (choice.action === "recipe") return choice.plan;
  const { brief, goal, isShort } = dialogue;
  const readsText = choice.kind !== "Change" && !(choice.action === "open" && TABLE.test(choice.path));
  if (readsText && isShort && compares(`${brief} ${goal}`) && !wantsWords(goal))
    return { problem: "No one file says that. Compare them with a command." };
  if (choice.action === "search") {
    const command = placesIn(dialogue, choice.text) ?? search(choice.text, dialogue);
    return picksAmongFinds(goal) || asksForSum(goal) || !asksForFinds(goal) || dialogue.seen.size > 0
      ? { read: command, path: "." }
      : { show: command };
  }
  if (choice.action === "replace") return replace(choice.old, choice.new, dialogue);
  if (choice.action === "everywhere")
    return newFile(dialogue) ? askForAnyCommand(dialogue) : edit([...dialogue.survey.texts.keys()], dialogue);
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
  const isList = paths.length === 1 && path.endsWith(".json") && /^\[\s*\{/.test(text);
  if (isList && (aggregates(goal) || asksForSum(goal))) return query(path, kind, dialogue);
  return (kind === "Question" && questionAbout(paths, dialogue)) || askForCommand(paths, kind, dialogue);
}

function changeTo(paths: readonly string[], isTable: boolean, dialogue: Dialogue): Promise<Plan> {
  const { survey, goal, brief } = dialogue;
  const made = newFile(dialogue);
  const change = isTable && !made && withOtherSeparator(paths[0] ?? "", dialogue);
  if (change) return Promise.resolve({ change });
  if (made) return isTable ? extract(paths[0] ?? "", made, dialogue) : askForCommand(paths, "Change", dialogue);
  return edit(isEverywhere(`${brief} ${goal}`) ? [...survey.texts.keys()] : paths, dialogue);
}

/** Undefined where only a command can go through the files. */
function questionAbout(paths: readonly string[], dialogue: Dialogue): Plan | undefined {
  const { goal, words } = dialogue;
  const isSearch = asksWhere(goal) || (paths.length > 1 && asksWhichHave(goal)) || asksForNotes(goal);
  const places = isSearch && placesIn(dialogue);
  if (places) return { show: places };
  const isSoughtItself = /^where (?:is|are)/i.test(goal) && paths.every((path) => hasWord(basename(path), words));
  return isSoughtItself ? { show: `ls -d ${paths.map(word).join(" ")}` } : readingOf(paths, dialogue);
}

/** A command up to the `sed` with which it would edit a file unseen, and the rest. */
export function beforeEdit(command: string): [before: string, rest: string] | undefined {
  const at = command.indexOf(" && sed -i");
  const before = command.slice(0, at);
  return at > 0 && !/\b(?:cd|do|then)\b|[$(]/.test(before) ? [before, command.slice(at + " && ".length)] : undefined;
}

/** The typed action that does better what a command sets out to do. The model has not seen the text that it works on. */
export function asTyped(choice: Choice, dialogue: Dialogue): Choice {
  const { survey, goal, understood } = dialogue;
  if (!understood || !choice.kind || choice.action === "recipe") return choice;
  const { kind } = choice;
  const command = choice.action === "command" ? choice.command : "";
  const operands = new Set(command.split(/[\s"'<>]+/).map((part) => part.replace(/^\.\//, "")));
  const [only, ...more] = [...survey.texts.keys()].filter((path) => operands.has(path));
  const opened = only && more.length === 0 ? ({ kind, action: "open", path: only } as const) : undefined;
  if (kind !== "Change") {
    const isLookup = kind === "Question" && !/^(?:show|print|display)\b/i.test(goal);
    return opened && /^(?:cat|grep|jq|awk|cut) /.test(command) && (isLookup || TABLE.test(opened.path))
      ? opened
      : choice;
  }
  const isOfText = /^(?!.*&&).*\bsed\b/.test(command) || ["open", "everywhere", "replace"].includes(choice.action);
  const replacement = isOfText && replacementFor(dialogue);
  if (replacement) return { kind, action: "replace", ...replacement };
  const isBlind =
    /^(?!.*&&)(?:sed|awk|cut|jq|tr|echo|printf) /.test(command) || /^(?:cat|grep) .*\.[ct]sv.* > /.test(command);
  if (opened && isBlind) return { ...opened, settled: true };
  // Told to add a line to a list of packages or of files to ignore, it runs the program that reads the list.
  const named = [...survey.texts.keys()].find((path) =>
    path === ".gitignore" ? /\b(?:git)?ignor/i.test(goal) : goal.includes(` to ${basename(path)}`),
  );
  const updated = [...survey.texts.keys()].find((path) =>
    goal.toLowerCase().startsWith(`update ${path.toLowerCase()} `),
  );
  if (updated && command) return { kind, action: "open", path: updated, settled: true };
  const isPassedOver = named && command && onlyAdds(goal) && !command.includes(basename(named));
  return isPassedOver ? { kind, action: "open", path: named, settled: true } : choice;
}

function search(text: string, { survey, coaching }: Dialogue): string {
  const asWord = new RegExp(`(?<!\\w)${escapeRegExp(text)}(?!\\w)`, "i");
  const whole = [...survey.texts.values()].some((file) => asWord.test(file.text));
  return searchCommand(text, whole, coaching.tools === "BusyBox" ? [] : survey.notOwn);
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
