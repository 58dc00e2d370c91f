// The typed actions. For each, the model is asked one small question, and code does the rest.
import { basename } from "node:path";
import { escapeRegExp } from "../../../base/text.ts";
import { quoted } from "../../../shell/quoting.ts";
import type { Choice } from "./choice.ts";
import { replaceCommand, searchCommand, sieveCommand, word } from "./commands.ts";
import type { Dialogue, Plan } from "./dialogue.ts";
import { edit } from "./edit.ts";
import { extract } from "./extract.ts";
import {
  asksForColumns,
  asksWhere,
  asksWhichHave,
  isEverywhere,
  isForAll,
  onlyAdds,
  picksAmongFinds,
  replacementIn,
} from "./meaning.ts";
import { NOT_OWN } from "./operands.ts";
import { askForCommand, newFile } from "./pipeline.ts";
import { query } from "./query.ts";
import { readingOf } from "./reading.ts";
import { scopeOf } from "./scope.ts";
import { TABLE } from "./survey.ts";
import { hasWord, highest, wordsIn } from "./words.ts";

/** So many names still fit on a command line. */
const MOST_SEARCHED = 1000;
/** More lines than these are no answer to where something is. */
const MOST_PLACES = 15;

export async function planFor(choice: Choice, dialogue: Dialogue): Promise<Plan> {
  if (choice.action === "search") {
    const command = search(choice.text, dialogue);
    return picksAmongFinds(dialogue.goal) ? { read: command, path: "." } : { show: command };
  }
  if (choice.action === "replace") return replace(choice.old, choice.new, dialogue);
  if (choice.action === "everywhere") return edit([...dialogue.survey.texts.keys()], dialogue);
  if (choice.action !== "open") return { problem: "That is no action." };
  const { survey, goal, brief } = dialogue;
  const { kind } = choice;
  const paths = choice.settled ? [choice.path] : scopeOf(choice.path, kind, dialogue);
  const [path = choice.path] = paths;
  for (const one of paths) dialogue.seen.add(one);
  const isTable = paths.length === 1 && TABLE.test(path) && survey.paths.includes(path);
  if (isTable && kind !== "Change")
    return survey.texts.has(path) && asksForColumns(goal)
      ? { show: `head -n 1 ${word(path)}` }
      : query(path, kind, dialogue);
  if (!survey.texts.has(path)) return { problem: `There is no text file ${path}.` };
  if (kind === "Change") {
    const made = newFile(dialogue);
    if (made) return isTable ? extract(path, made, dialogue) : askForCommand(paths, kind, dialogue);
    return edit(isEverywhere(`${brief} ${goal}`) ? [...survey.texts.keys()] : paths, dialogue);
  }
  const places =
    kind === "Question" && (asksWhere(goal) || (paths.length > 1 && asksWhichHave(goal))) && placesIn(paths, dialogue);
  if (places) return { show: places };
  // The file itself is what is sought.
  if (
    kind === "Question" &&
    /^where (?:is|are)/i.test(goal) &&
    paths.every((one) => hasWord(basename(one), dialogue.words))
  )
    return { show: `ls -d ${paths.map(word).join(" ")}` };
  return (kind === "Question" && readingOf(paths, dialogue)) || askForCommand(paths, kind, dialogue);
}

/** A command up to the `sed` with which it would edit a file unseen, and the rest. */
export function beforeEdit(command: string): [before: string, rest: string] | undefined {
  const at = command.indexOf(" && sed -i");
  const before = command.slice(0, at);
  return at > 0 && !/\b(?:cd|do|then)\b|[$(]/.test(before) ? [before, command.slice(at + " && ".length)] : undefined;
}

/** The typed action that does better what a command sets out to do. The model has not seen the text that it works on. */
export function asTyped(choice: Choice, dialogue: Dialogue): Choice {
  const { survey, goal, request, understood } = dialogue;
  if (!understood || !choice.kind) return choice;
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
  const found = replacementIn(goal);
  const isLiteral = found && request.includes(found.old) && request.includes(found.new);
  const isThere = isLiteral && [...survey.texts.values()].some(({ text }) => text.includes(found.old));
  const isOfText = /^(?!.*&&).*\bsed\b/.test(command) || ["open", "everywhere", "replace"].includes(choice.action);
  if (isThere && isOfText && (isForAll(goal) || (found.isOutright && /\p{L}/u.test(found.old))))
    return { kind, action: "replace", old: found.old, new: found.new };
  const isBlind =
    /^(?!.*&&)(?:sed|awk|cut|jq|echo|printf) /.test(command) || /^(?:cat|grep) .*\.[ct]sv.* > /.test(command);
  if (opened && isBlind) return { ...opened, settled: true };
  // Told to add a line to a list of packages or of files to ignore, it runs the program that reads the list.
  const named = [...survey.texts.keys()].find((path) =>
    path === ".gitignore" ? /\b(?:git)?ignor/i.test(goal) : goal.includes(` to ${basename(path)}`),
  );
  const isPassedOver = named && command && onlyAdds(goal) && !command.includes(basename(named));
  return isPassedOver ? { kind, action: "open", path: named, settled: true } : choice;
}

function search(text: string, { survey, coaching }: Dialogue): string {
  const asWord = new RegExp(`(?<!\\w)${escapeRegExp(text)}(?!\\w)`, "i");
  const whole = [...survey.texts.values()].some((file) => asWord.test(file.text));
  return searchCommand(text, whole, coaching.tools === "BusyBox" ? [] : NOT_OWN);
}

/** A search for the words of the line that has most of the goal's, if few lines anywhere have them all. */
function placesIn(paths: readonly string[], dialogue: Dialogue): string | undefined {
  const { survey, words } = dialogue;
  const linesOf = (some: Iterable<string>): string[] =>
    [...some].flatMap((path) => survey.texts.get(path)?.text.split("\n") ?? []);
  const [line = ""] = highest(linesOf(paths), (one) => wordsIn(one, words).length);
  const all = wordsIn(line, words);
  const sought = all.filter(
    (one) => !all.some((other) => other !== one && other.weight > 1 && hasWord(other.text, [one])),
  );
  const places = linesOf(survey.texts.keys()).filter((one) => wordsIn(one, sought).length === sought.length);
  const [first, ...rest] = sought.map(({ text }) => text);
  return first && places.length <= MOST_PLACES ? sieveCommand(search(first, dialogue), rest) : undefined;
}

async function replace(old: string, changed: string, dialogue: Dialogue): Promise<Plan> {
  const { survey, brief, goal, coaching } = dialogue;
  const asWord = new RegExp(`(?<!\\w)${escapeRegExp(old)}(?!\\w)`);
  const seen = [...survey.texts].filter(([, { text }]) => asWord.test(text)).map(([path]) => path);
  const holders = survey.complete ? seen : await holdersOf(old, dialogue);
  if (!holders) return { problem: "There are too many files for that. Use a command." };
  if (holders.length === 0) return { problem: `No file has ${old}.` };
  const paths = withinNamed(holders, `${brief} ${goal}`).sort();
  // "Set the version to 2" does not mean that the word itself is to go, so the model must see those lines.
  const formOf = (text: string): string => `${/^\d/.test(text)} ${/\w\.[a-z]/.test(text)}`;
  if (old === changed || formOf(old) !== formOf(changed)) return edit(paths, dialogue);
  return { change: replaceCommand(old, changed, paths, coaching.tools) };
}

/** The files that have a word, where the survey has not read all. Undefined where it has not even listed all. */
async function holdersOf(text: string, dialogue: Dialogue): Promise<string[] | undefined> {
  const { survey } = dialogue;
  const paths = survey.listed && survey.readable.length <= MOST_SEARCHED ? survey.readable : [];
  const found =
    paths.length > 0 && (await dialogue.tryRead(`grep -lIFw -e ${quoted(text)} ${paths.map(word).join(" ")}`));
  const lines = found && !found.stopped ? found.excerpt.split("\n").filter(Boolean) : undefined;
  return lines?.every((line) => paths.includes(line)) ? lines : undefined;
}

const LANGUAGES: Record<string, string> = { python: "py", markdown: "md", javascript: "js", typescript: "ts" };

/** Those in the folder, of the name or of the type that the words give. All, where they give none. */
function withinNamed(paths: string[], said: string): string[] {
  const parts = said.split(/[\s,/]+/).map((part) => part.replace(/\.$/, ""));
  const types = [...said.matchAll(/(\w+) files\b/g)].map(([, type = ""]) => LANGUAGES[type.toLowerCase()] ?? type);
  const exact = paths.filter((path) => said.split(/[\s,"'`]+/).some((part) => [path, `${path}.`].includes(part)));
  if (exact.length > 0 && !isEverywhere(said)) return exact;
  const ofType = paths.filter((path) => types.some((type) => path.endsWith(`.${type}`)));
  if (ofType.length > 0) return ofType;
  const isSaid = (name: string): boolean =>
    parts.includes(name) || said.toLowerCase().includes(` in the ${name.toLowerCase().replace(/\.\w+$/, "")}`);
  const named = paths.filter((path) => path.split("/").some(isSaid));
  return named.length > 0 && !isEverywhere(said) && !/\btoo\b/.test(said) ? named : paths;
}
