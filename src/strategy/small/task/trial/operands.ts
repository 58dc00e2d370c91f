// A command's operands, held against the files that exist. The model knows which program to use. It is careless about
// quotes and folders, and when it lists files it stops too early or too late.
import { basename, dirname, extname, join, relative } from "node:path";
import { escapeRegExp } from "../../../../base/text.ts";
import { ageAsked } from "../../conditions.ts";
import { findSkips, grepSkips, word } from "../actions/commands.ts";
import type { Dialogue } from "../dialogue.ts";
import type { Survey } from "../look/survey.ts";
import { exists } from "../recipes/recipe.ts";
import { type Call, callsIn, merged, sourcesOf, targetOf, textOf, unquoted, withSources } from "./calls.ts";
import { meantAmong } from "./selection.ts";

/** Its words are not known until it runs, or are for another folder. */
const UNREADABLE = /\$[({\w]|[`{\n]|\b(?:cd|for|while|if|xargs|find)\b/;
const FINDS_HERE = /(?<=^|&& )find \.(?: -depth| -mindepth \d+)*(?= )(?!.* -maxdepth)(?![^(]* -o )/;
const GREPS_HERE = /^grep -\w*[rR]\w*(?= [^|]* \.(?: \||$))/;
const MAKES_FILES = ["touch", "mkdir", "echo", "printf", "tee", "ln"];

export function withRealOperands(command: string, dialogue: Dialogue): string {
  const { survey } = dialogue;
  if (dialogue.turn.request.surroundings.remote) return command;
  if (UNREADABLE.test(command.replace(/'[^']*'/g, "")) || GREPS_HERE.test(command))
    return withinOwnFiles(/[`\n]|\$\(/.test(command) ? command : withQuotes(command, survey), dialogue);
  const before = callsIn(command);
  const calls = merged(callsIn(withQuotes(command, survey)).map((call) => located(call, dialogue)));
  // What a later call acts on may be made by an earlier one, so only calls after mere `mkdir`s are judged.
  const after = calls.flatMap((call, at) => {
    const earlier = calls.slice(0, at);
    const isFirst = earlier.every(({ words }) => words[0] === "mkdir");
    return withFolder(isFirst ? withMeantFiles(call, dialogue) : call, earlier, dialogue);
  });
  return textOf(after) === textOf(before) ? command : textOf(after);
}

/** The files that a command is about to move, copy, pack or delete. */
export async function operandsOf(command: string, dialogue: Dialogue): Promise<string[]> {
  const [, search] = /^(find [^|;&]*?) (?:-exec|-print0|\|)/.exec(command) ?? [];
  const found = search && (await dialogue.tryRead(search));
  if (found) return found.excerpt.split("\n").filter(Boolean).map(unquoted);
  return callsIn(command).flatMap((call) => sourcesOf(call)?.flatMap((one) => matching(one, dialogue.survey)) ?? []);
}

function withinOwnFiles(command: string, dialogue: Dialogue): string {
  const { request, coaching, isShort, survey } = dialogue;
  const skipped = survey.notOwn.filter((name) => !request.includes(name) && !command.includes(name));
  if (skipped.length === 0 || !isShort || /hidden/i.test(request)) return command;
  return command
    .replace(FINDS_HERE, `$&${findSkips(skipped)}`)
    .replace(GREPS_HERE, `$&${grepSkips(skipped, coaching.tools)}`);
}

/** A real name that has a space or a bracket in it, and was written bare. */
function withQuotes(command: string, { paths, folders }: Survey): string {
  const names = [...paths, ...folders].flatMap((path) => [path, basename(path)]).filter((name) => word(name) !== name);
  return names
    .filter((name) => command.includes(name))
    .reduce((text, name) => {
      const bare = new RegExp(`'[^']*'|"[^"]*"|(?<= )${escapeRegExp(name)}(?=[ /]|$)`, "g");
      return text.replace(bare, (found) => (found === name ? word(name) : found));
    }, command);
}

/** Puts each file where it really is. A new name keeps its file's folder. */
function located({ joint, words }: Call, dialogue: Dialogue): Call {
  const [program = ""] = words;
  const moves = /^(?:git )?(?:mv|cp) /.test(words.join(" "));
  const isToBeMade = (at: number): boolean =>
    MAKES_FILES.includes(program) ||
    (moves && at === words.length - 1) ||
    (program === "zip" && /\.zip$/.test(words[at] ?? "")) ||
    /^(?:\d?>|-\w*[mefo]$)/.test(words[at - 1] ?? "");
  const isPattern = (at: number): boolean =>
    program === "grep" && words.slice(1, at).every((one) => one.startsWith("-"));
  const isOfBranch = (at: number): boolean =>
    /^git (?:branch -[mdD]|checkout|switch|merge)$/.test(words.slice(0, at).join(" ")) &&
    !/\bnew\b/.test(dialogue.goal);
  const placed = words.map((text, at) => {
    if (isOfBranch(at) && (words[2] !== "-m" || words.length > 4)) return branchMeant(text, dialogue.survey);
    const real = isToBeMade(at) || isPattern(at) ? undefined : placeOf(unquoted(text), dialogue);
    if (at === 0 && real && text.endsWith(".sh")) return word(`./${real}`);
    return at > 0 && real && real !== unquoted(text) ? word(real) : text;
  });
  const [source = "", target = ""] = placed.slice(-2).map(unquoted);
  if (
    program === "ln" &&
    words[1] === "-s" &&
    words.length === 4 &&
    isThere(source, dialogue) &&
    ![source, target].some((path) => /^(?:[/~]|\.\.)/.test(path))
  )
    return { joint, words: ["ln", "-s", word(fromLink(source, target, dialogue.survey)), placed[3] ?? ""] };
  const isRenamed = moves && placed.length <= 4 && /^rename|next to|beside/i.test(dialogue.goal);
  if (!isRenamed || target.includes("/") || !extname(target) || !dialogue.survey.paths.includes(source))
    return { joint, words: placed };
  return { joint, words: [...placed.slice(0, -1), word(join(dirname(source), target))] };
}

/** A link is followed from its own folder, and the model writes it from the working one. */
function fromLink(source: string, link: string, { folders }: Survey): string {
  return relative(folders.includes(link.replace(/\/$/, "")) ? link : dirname(link), source);
}

/** People call a branch by a part of its name. */
function branchMeant(name: string, { branches }: Survey): string {
  const [only, ...more] = branches.filter((branch) => branch.split(/[/_-]/).includes(name));
  return only && more.length === 0 && !branches.includes(name) ? word(only) : name;
}

/** The one file of that name. Where the user has given its folder, no other will do. */
function placeOf(name: string, dialogue: Dialogue): string | undefined {
  if (!/^[^-/~].*\.\w+$/.test(name)) return undefined;
  if (isThere(name, dialogue)) return name;
  const [only, ...more] = dialogue.survey.paths.filter((path) => basename(path) === basename(name));
  return more.length > 0 || (name.includes("/") && dialogue.request.includes(name)) ? undefined : only;
}

function matching(source: string, { paths }: Survey): string[] {
  const name = unquoted(source);
  if (!name.includes("*")) return paths.includes(name) ? [name] : [];
  const pattern = new RegExp(`^${escapeRegExp(name).replaceAll("\\*", "(?!(?<![^/])\\.)[^/]*")}$`);
  return paths.filter((path) => pattern.test(path));
}

function withMeantFiles(call: Call, dialogue: Dialogue): Call {
  const { survey } = dialogue;
  const sources = sourcesOf(call) ?? [];
  const target = targetOf(call)?.replace(/\/$/, "");
  // A pattern that ends in a star may match folders too, which the survey does not list.
  const isKnown = (source: string): boolean =>
    matching(source, survey).length > 0
      ? !source.endsWith("*") || /^rm(?: -f)? [^-]/.test(call.words.join(" "))
      : /\*.*\.\w+$/.test(source);
  if (!survey.listed || !sources.every(isKnown)) return call;
  const given = sources.flatMap((source) => matching(source, survey));
  const use = { target, deletes: call.words[0] === "rm" };
  const meant = meantAmong([...new Set(given)], use, dialogue).filter((path) => dirname(path) !== target);
  if (meant.length === 0) return call;
  const live = sources.filter((source) => matching(source, survey).length > 0);
  return withSources(call, String(meant) === String(given) && !ageAsked(dialogue.goal) ? live : meant.map(word));
}

/** It moves files into a folder that the request names, and that nothing has made. */
function withFolder(call: Call, earlier: readonly Call[], dialogue: Dialogue): Call[] {
  const target = targetOf(call) ?? "";
  const isFolder = target.endsWith("/") || (sourcesOf(call)?.length ?? 0) > 1;
  const folder = isFolder ? target.replace(/\/$/, "") : dirname(target);
  const isMade = earlier.some(
    ({ words }) => words[0] === "mkdir" && words.some((one) => `${unquoted(one)}/`.startsWith(`${folder}/`)),
  );
  if (
    !target ||
    isMade ||
    (isFolder && /^rename\b/i.test(dialogue.goal)) ||
    isThere(folder, dialogue) ||
    !dialogue.request.includes(basename(folder))
  )
    return [call];
  return [
    { joint: call.joint, words: ["mkdir", "-p", word(folder)] },
    { ...call, joint: "&&" },
  ];
}

function isThere(path: string, dialogue: Dialogue): boolean {
  return path.startsWith("~") || exists(path, dialogue);
}
