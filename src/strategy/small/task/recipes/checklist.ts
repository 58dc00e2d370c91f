// The open or the finished items of lists with check boxes. A small model overlooks the marks, and cannot write a
// pattern for them.
import { basename } from "node:path";
import { word, writeBackCommand } from "../actions/commands.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { LEFTOVER } from "../look/bearing.ts";
import { described } from "../look/described.ts";
import { asWord, wordsOf } from "../look/words.ts";
import { asksHowMany } from "../meaning.ts";
import { type Asked, operands, type Pending, pathsFrom } from "./recipe.ts";

const OPEN =
  /\b(?:left|still(?! *\w* (?:left|open))|open|un(?:checked|ticked|finished|done)|pending|remain\w*|outstanding|incomplete|not (?:yet )?(?:done|finished|checked))\b/i;
const DONE = /\b(?:done|finished|completed?|checked|ticked)(?: off)?\b(?!\.)/i;
const OTHER_WORDS =
  /\b(?:how many|count|what'?s?|which|show|list|tell|me|is|are|there|do|i|we|have|has|been|still|already|yet|to do|to-?dos?(?!\.)|tasks?|items?|things?|(?:check)?box(?:es)?|(?:check|(?<=to-?do ))list|stuff|lines|on|out|off|across|in total)\b|\?/gi;
const ORDER =
  /^(remove|delete|drop|clear|clean up|copy|move|save|put) (.+?)(?: (?:to|into|in) (?:an? )?(?:new )?(?:file )?(?:called |named )?(?<!(?:remove|delete|drop|clear|clean up) .*)([\w./-]+\.(?:md|txt)))?$/i;
const BOX = /^\s*(?:[-*] )?\[[ xX]\] /m;

export function checklistQuestion({ said, dialogue }: Asked): Pending | undefined {
  // A name that several items have says whose they are.
  const items = [...dialogue.survey.texts.values()].flatMap(({ text }) =>
    text.split("\n").filter((line) => BOX.test(line)),
  );
  const [, ...forms] = /\b(?:for (\p{L}+)|on (\p{L}+?)'?s|does (\p{L}+))\b/u.exec(said) ?? [];
  const name = forms.find(
    (one) => one && items.filter((line) => asWord(one, "i").test(line)).length > 1 && wordsOf(one).length > 0,
  );
  return onItems(
    name ? said.replace(new RegExp(`(?:for |does )?${name}(?:'?s)?`), " ") : said,
    dialogue,
    (pattern, paths) => {
      const all = `grep -${paths.length > 1 && !asksHowMany(said) ? "" : "h"}E ${pattern} ${operands(paths, dialogue)}`;
      const grep = name ? `${all} | grep -iw ${word(name)}` : all;
      return asksHowMany(said) ? { show: `${grep} | wc -l` } : { show: grep, none: "There are none." };
    },
  );
}

export function checklistOrder({ said, dialogue }: Asked): Pending | undefined {
  const [, verb = "", phrase = "", target] = ORDER.exec(said) ?? [];
  if (/copy|move|save|put/i.test(verb.replace(/remove/i, "")) !== (target !== undefined)) return undefined;
  // After a step that has copied them, "them" are the same items.
  const items = /^them\b/i.test(phrase)
    ? `${(OPEN.exec(dialogue.request) ?? DONE.exec(dialogue.request))?.[0]} ${phrase.slice(4)}`
    : phrase;
  return onItems(items, dialogue, (pattern, all) => {
    const [path, ...more] = all.filter((one) => one !== target && !(phrase !== items && one === dialogue.before.it));
    if (!path || more.length > 0) return undefined;
    const steps = [
      target && `grep -E ${pattern} ${word(path)} >> ${word(target)}`,
      !/copy|save/i.test(verb) && writeBackCommand(`grep -vE ${pattern} ${word(path)}`, path),
    ];
    return { change: steps.filter(Boolean).join(" && ") };
  });
}

function onItems(
  phrase: string,
  dialogue: Dialogue,
  planFor: (pattern: string, paths: string[]) => Plan | undefined,
): Pending | undefined {
  const { survey } = dialogue;
  const state = [OPEN, DONE].find((pattern) => pattern.test(phrase));
  const lists = [...survey.texts]
    .filter(([path, { text }]) => BOX.test(text) && !LEFTOVER.test(path))
    .map(([path]) => path);
  const rest = phrase.replace(state ?? "", " ").replace(OTHER_WORDS, " ");
  const isUnplaced = /^(?:\s|\b(?:the|my|our|all|of|in|from)\b)*$/i.test(rest);
  const files = isUnplaced ? undefined : described(rest, survey);
  if (!state || lists.length === 0 || !(isUnplaced || files)) return undefined;
  return async (): Promise<Plan | undefined> => {
    const titled = lists.filter((path) => /todo|task/i.test(basename(path)));
    const usual = titled.length > 0 && !/\b(?:all|across)\b/i.test(phrase) ? titled : lists;
    const paths = files
      ? ((await pathsFrom(files.search, dialogue)) ?? []).filter((path) => lists.includes(path))
      : usual;
    return paths.length > 0 ? planFor(`'^ *([-*] )?\\[${state === OPEN ? " " : "[xX]"}\\]'`, paths.sort()) : undefined;
  };
}
