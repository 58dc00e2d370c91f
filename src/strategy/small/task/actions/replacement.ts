// The two texts of a request that is for one in place of another, however it is worded.
import { nearest } from "../../../../base/near.ts";
import type { Dialogue } from "../dialogue.ts";
import { asWord, hasSameLetters } from "../look/words.ts";
import { isForAll, maySpare, onlyAdds } from "../meaning.ts";
import type { Change } from "./rewrite.ts";

export interface Replacement {
  old: string;
  new: string;
}

const VERB = String.raw`^(replace|rename|change|correct|fix|update)\b`;
const SAID = String.raw`(?:"([^"]+)"|'([^']+)'|\x60([^\x60]+)\x60|([^\s"'\x60,]*[^\s"'\x60,.]))`;
const KIND =
  "(?:method|function|variable|class|component|constant|helper|hook|type|struct|typo|word|name|of|the|all|every)";
const REPLACEMENT = new RegExp(`${VERB}(.*?) ${SAID}(?: ${KIND})? (?:with|to|->|→) ${SAID}(.*)`, "i");
/** Anything else after the new text may be more of it. */
const ENDS = /^(?:$|[,.;:]| (?:in|inside|under|across|throughout|everywhere|wherever|and|but|except|too)\b)/i;
const NAME = /@\w+|\w+(?:[._@-]\w+)+|\w*_\w+|\b[A-Za-z][a-z]+[A-Z]\w*/g;
const REPLACES = /\b(?:replace|rename|instead|now|call(?:ed)? it|moved|changed?|update|switch\w*)\b/i;
const CONDITION = /\b(?:for|of|where|when|if|only|first|last|line)\b/i;
const VALUE = /[\w.+-]+@[\w.-]+\w|\d+(?:[.-]\d+){2,}|\+?\d{2,}(?:[ -]\d{2,})*[ -]\d{3,}|\w+(?:\.[a-z]\w+){2,}/g;
export const VERSION = /\d+(?:\.\d+)+/g;
const CORRECTS = /\b(?:fix|correct|typo|mis+pel|spel)/i;

/** The two texts, where the user has spelt both out and means every place. */
export function replacementFor(dialogue: Dialogue): Replacement | undefined {
  return (
    speltOut(dialogue) ??
    oneForAnother(dialogue) ??
    movedHost(dialogue) ??
    misspelt(dialogue) ??
    oneNotAnother(dialogue)
  );
}

/** The two texts of an edit that is meant for every place: of a misspelling, a name in code, or an address that has changed. */
export function replacementShown(changes: readonly Change[], { brief, goal }: Dialogue): Replacement | undefined {
  const values = valueSwapped(changes, brief, /spel/i.test(brief) ? /\p{L}+/gu : VALUE);
  const texts = values ?? wordSwapped(changes, brief);
  if (!texts || maySpare(brief)) return undefined;
  const isUnplaced = !/\b(?:in|on|instead|call|use)\b/i.test(brief);
  // A word that the user has typed may be right elsewhere, as a person's name is.
  const isSlip = mendsSpelling(texts, brief) && !brief.includes(texts.old);
  const isRenaming = [texts.old, texts.new].every(
    (text) => /^\w+(?:[a-z][A-Z]|_)\w+$/.test(text) && brief.includes(text),
  );
  // "Too" and "both" may be said of a common word in one place.
  const isEverywhere = values
    ? isForAll(`${brief} ${goal}`)
    : /\b(?:all|everywhere|wherever|throughout)\b/i.test(brief);
  return isEverywhere || (isUnplaced && (isSlip || isRenaming)) ? texts : undefined;
}

export function versionSwapped(changes: readonly Change[], brief: string): Replacement | undefined {
  return valueSwapped(changes, brief, VERSION);
}

/** The request need give only the new one. */
function valueSwapped(changes: readonly Change[], brief: string, form: RegExp): Replacement | undefined {
  const valuesIn = (text: string): string[] => text.match(form) ?? [];
  const before = valuesIn(changes.map(({ line }) => line.text).join("\n"));
  const after = valuesIn(changes.flatMap(({ text }) => text).join("\n"));
  const [old, ...others] = new Set(before.filter((value) => !after.includes(value)));
  const changed = after.find((value) => brief.includes(value) && !before.includes(value));
  return old && changed && others.length === 0 ? { old, new: changed } : undefined;
}

/** One word of the request for one or two others of it, and no other change. */
function wordSwapped(changes: readonly Change[], brief: string): Replacement | undefined {
  const words: string[] = brief.match(/\w+/g) ?? [];
  const phrases = [...words, ...words.slice(1).map((second, at) => `${words[at]} ${second}`)];
  const explains = (texts: Replacement): boolean =>
    changes.every(
      ({ line, text }) => line.text.trim().replace(asWord(texts.old, "g"), () => texts.new) === text.join("\n").trim(),
    );
  return words
    .filter((old) => /\p{L}{4}/u.test(old) && changes[0]?.line.text.includes(old))
    .flatMap((old) => phrases.map((changed) => ({ old, new: changed })))
    .find(explains);
}

/** In any wording, the request has just two names, such as `get_rows` or an address, and the files have only the first. */
function oneForAnother({ brief, goal, survey }: Dialogue): Replacement | undefined {
  const names = [...new Set(brief.match(NAME))].filter((name) => !survey.paths.some((path) => path.includes(name)));
  const isThere = (name: string): boolean => [...survey.texts.values()].some(({ text }) => text.includes(name));
  const [[old, ...others], [changed, ...more]] = [names.filter(isThere), names.filter((name) => !isThere(name))];
  const isMeant =
    isForAll(`${brief} ${goal}`) &&
    REPLACES.test(brief) &&
    !REPLACEMENT.test(brief) &&
    !onlyAdds(goal) &&
    others.length + more.length === 0;
  const isInOrder = !/\binstead of\b/i.test(brief) === brief.indexOf(old ?? "") < brief.indexOf(changed ?? "");
  return old && changed && isMeant && isInOrder ? { old, new: changed } : undefined;
}

/** The request gives only the new host. The old one is of the same domain, and is called as the request calls it. */
function movedHost({ brief, survey }: Dialogue): Replacement | undefined {
  const [, name = "", changed = "", domain = ""] =
    /\b(\w+) (?:has )?moved to ([\w-]+((?:\.[\w-]+){2,}))/i.exec(brief) ?? [];
  const old = name.toLowerCase() + domain;
  return name && [...survey.texts.values()].some(({ text }) => asWord(old).test(text))
    ? { old, new: changed }
    : undefined;
}

/** The request has a word as the files have it, and the model's English has the same letters in their right order. */
function misspelt({ brief, goal, survey }: Dialogue): Replacement | undefined {
  if (!CORRECTS.test(brief)) return undefined;
  const longWords = (text: string): string[] => text.match(/\b[a-z]{5,}\b/g) ?? [];
  const [typed, meant] = [longWords(brief), longWords(goal)];
  const pairs = typed
    .filter((old) => !meant.includes(old) && [...survey.texts.values()].some(({ text }) => asWord(old).test(text)))
    .flatMap((old) => nearest(old, meant).flatMap((one) => (hasSameLetters(one, old) ? { old, new: one } : [])));
  return pairs.length === 1 ? pairs[0] : undefined;
}

/** As in "it's Grey, not Gray", which the model's English may turn round. */
function oneNotAnother({ brief, survey }: Dialogue): Replacement | undefined {
  const [, changed = "", old = ""] = /(\p{L}{4,}),? not (\p{L}{4,})\b/u.exec(brief) ?? [];
  const isThere = old && [...survey.texts.values()].some(({ text }) => asWord(old).test(text));
  return isThere && mendsSpelling({ old, new: changed }, brief) ? { old, new: changed } : undefined;
}

function speltOut({ goal, request, survey }: Dialogue): Replacement | undefined {
  const [, verb = "", before = "", ...groups] = REPLACEMENT.exec(goal) ?? [];
  const [old, changed, rest = ""] = [groups.slice(0, 4).find(Boolean), groups.slice(4, 8).find(Boolean), groups[8]];
  if (!old || !changed || !request.includes(old) || !request.includes(changed) || !ENDS.test(rest)) return undefined;
  const isThere = (text: string): boolean => [...survey.texts.values()].some((file) => file.text.includes(text));
  const last = before.split(" ").at(-1) ?? "";
  const isEndOfPhrase = last !== "" && !new RegExp(`^${KIND}$`, "i").test(last) && isThere(`${last} ${old}`);
  const isOutright = !/change|update/i.test(verb) && !CONDITION.test(rest) && /\p{L}/u.test(old);
  const isSlip =
    mendsSpelling({ old, new: changed }, request) && !before && !/\b(?:only|first|last|line)\b/i.test(rest);
  return isThere(old) && !isEndOfPhrase && (isOutright || isSlip || isForAll(goal)) ? { old, new: changed } : undefined;
}

/** One word is the other with a slip, and the request says so. "Thursday" for "Tuesday" is a change of one entry. */
export function mendsSpelling({ old, new: changed }: Replacement, request: string): boolean {
  const hasOneSlip =
    /spel/i.test(request) || old.length < 8 || hasSameLetters(old, changed) || differingLetters(old, changed) === 1;
  return CORRECTS.test(request) && /^\p{L}{4,}$/u.test(old) && nearest(old, [changed]).length > 0 && hasOneSlip;
}

/** How many letters the longer has between the start and the end that they share. */
function differingLetters(one: string, other: string): number {
  const shared = (a: string[], b: string[]): number => [...a, ""].findIndex((letter, at) => letter !== b[at]);
  const [a, b] = [[...one], [...other]];
  return Math.max(1, Math.max(a.length, b.length) - shared(a, b) - shared(a.toReversed(), b.toReversed()));
}
