// One text put in place of another, wherever it stands as a whole word in the files that are meant.
import { basename, dirname, extname, join } from "node:path";
import { escapeRegExp } from "../../../../base/text.ts";
import { quoted } from "../../../../shell/quoting.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { asWord } from "../look/words.ts";
import { isEverywhere, isForAll } from "../meaning.ts";
import { replaceCommand, replaceUnseenCommand, word } from "./commands.ts";
import { mendsSpelling, type Replacement } from "./replacement.ts";

const EXCEPT = /\b(?:except|excluding|other than|apart from|but not|leav\w+|without)\b/i;
const LANGUAGES: Record<string, string> = { python: "py", markdown: "md", javascript: "js", typescript: "ts" };
/** So many names still fit on a command line. */
const MOST_SEARCHED = 1000;

/** The files that have the old text and are meant, or what is wrong. */
export async function holdersMeant({ old, new: changed }: Replacement, dialogue: Dialogue): Promise<string[] | string> {
  const { survey } = dialogue;
  const forms = formsOf({ old, new: changed }, dialogue).map((one) => asWord(one.old));
  const seen = [...survey.texts].filter(([, { text }]) => forms.some((form) => form.test(text))).map(([path]) => path);
  const holders = survey.complete ? seen : await holdersOf(old, dialogue);
  if (!holders) return "There are too many files for that. Use a command.";
  const meant = filesNamed(holders, [old, changed], dialogue).sort();
  // What has happened stays as it was written down.
  const isRecord = (path: string): boolean => /\.log\b/.test(path) || (/^v?\d/.test(old) && /changelog/i.test(path));
  const paths = meant.every(isRecord) ? meant : meant.filter((path) => !isRecord(path));
  return paths.length > 0 ? paths : `No such file has ${old}.`;
}

/** Undefined where the model must see the lines: "set the version to 2" does not mean that the word itself is to go. */
export function replacing(texts: Replacement, paths: readonly string[], dialogue: Dialogue): Plan | undefined {
  const { survey, coaching, brief, goal } = dialogue;
  const { old, new: changed } = texts;
  const lines = paths.flatMap((path) => survey.texts.get(path)?.text.split("\n") ?? []);
  const forms = formsOf(texts, dialogue).filter(
    (form) => form === texts || lines.some((line) => asWord(form.old).test(line)),
  );
  const touchesSecret = lines.some(
    (line) => forms.some((form) => asWord(form.old).test(line)) && coaching.place.holdsSecret(line),
  );
  const formOf = (text: string): string => `${/^\d/.test(text)} ${/\w\.[a-z]/.test(text)}`;
  if (old === changed || formOf(old) !== formOf(changed) || touchesSecret) return undefined;
  const unread = isForAll(`${brief} ${goal}`) ? filesNamed(survey.envFiles, [old, changed], dialogue) : [];
  // A host or an address is no password, so it may go wherever it stands.
  const isAddress = /^[\w-]+(?:[.@][\w-]+){2,}$|^https?:/.test(old);
  const [file] = /(?:,|\band) (?:the|its) file\b|\bthe file too\b/i.test(brief)
    ? survey.paths.filter((path) => basename(path, extname(path)) === old)
    : [];
  const renaming = file ? ` && mv -n ${word(file)} ${word(join(dirname(file), changed + extname(file)))}` : "";
  const files = [...paths, ...(isAddress ? unread : [])];
  const commands = forms.map((form) => replaceCommand(form.old, form.new, files, coaching.tools));
  if (unread.length > 0 && !isAddress) {
    commands.push(replaceUnseenCommand(old, changed, unread, coaching.tools));
    dialogue.warn(
      `In ${unread.join(" and ")}, ${old} is replaced only in a name or as a whole value, since it may be a part of a password.`,
    );
  }
  return { change: commands.join(" && ") + renaming };
}

/** A misspelt word is just as wrong at the start of a sentence. */
function formsOf(texts: Replacement, { brief }: Dialogue): Replacement[] {
  const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
  const isSlip = /^[a-z]/.test(texts.old) && mendsSpelling(texts, brief);
  return isSlip ? [texts, { old: capital(texts.old), new: capital(texts.new) }] : [texts];
}

/** The files that have a word, where the survey has not read all. Undefined where it has not even listed all. */
async function holdersOf(text: string, dialogue: Dialogue): Promise<string[] | undefined> {
  const { listed, readable } = dialogue.survey;
  if (!listed || readable.length === 0 || readable.length > MOST_SEARCHED) return undefined;
  const found = await dialogue.tryRead(`grep -lIFw -e ${quoted(text)} ${readable.map(word).join(" ")}`);
  const lines = found && !found.stopped ? found.excerpt.split("\n").filter(Boolean) : undefined;
  return lines?.every((line) => readable.includes(line)) ? lines : undefined;
}

/** Those that the request names, or all where it names none, without those that it spares. */
function filesNamed(
  holders: readonly string[],
  texts: readonly string[],
  { brief, meant, survey }: Dialogue,
): string[] {
  const halves = [brief, meant].map((text) => texts.reduce((rest, one) => rest.replace(one, ""), text).split(EXCEPT));
  const said = halves.map(([wanted]) => wanted).join(" ");
  const spared = namedIn(halves.flatMap(([, ...rest]) => rest).join(" "), survey.paths);
  const named = isEverywhere(said) || /\btoo\b/.test(said) ? [] : namedIn(said, survey.paths);
  return holders.filter((path) => !spared.includes(path) && (named.length === 0 || named.includes(path)));
}

/** By their paths, or else by their type, or else by their own names or their folders'. */
function namedIn(said: string, paths: readonly string[]): string[] {
  const parts = said.split(/[\s,"'`]+/).map((part) => part.replace(/^\.\/|[./]$/g, ""));
  const types = [...said.matchAll(/(\w+) files\b/g)].map(([, type = ""]) => LANGUAGES[type.toLowerCase()] ?? type);
  const isTitle = (name: string): boolean =>
    new RegExp(`(?:^|\\bin) the ${escapeRegExp(name.replace(/(?<=.)\.\w+$/, ""))}\\b`, "i").test(said);
  const isInside = (path: string): boolean =>
    parts.some((part) => part && `/${path}`.includes(`/${part}/`)) ||
    parts.includes(basename(path)) ||
    isTitle(basename(path));
  const ways = [
    paths.filter((path) => parts.includes(path)),
    paths.filter((path) => types.some((type) => path.endsWith(`.${type}`))),
    paths.filter(isInside),
  ];
  return ways.find((some) => some.length > 0) ?? [];
}
