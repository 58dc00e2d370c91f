// What can be said against an answer that the model has read from a file, worded for the model.
import type { Dialogue } from "../dialogue.ts";
import { hasWord, wordsOf } from "../look/words.ts";
import { namesSought } from "../meaning.ts";
import { NOT_THERE } from "../roles.ts";

interface Reading {
  answer: string;
  /** What it was shown of the file at `path`. */
  text: string;
  path: string;
}

type Check = (reading: Reading, dialogue: Dialogue) => string | false | undefined;

const CHECKS: readonly Check[] = [denial, reference, madeUp, otherKind, byEye];
export const NOT_SAID = "That does not say.";
/** A model that passes over the word that it was given for this. */
const DENIAL =
  /\b(?:not|n't) (?:\w+ )?(?:specif|mention|provid|contain|includ|stat|say|found|listed|availab|defin|given|shown|explicit)|\bno (?:information|mention)\b|\bno (?:\w+ ){1,3}(?:is|are|was) (?:provid|mention|given|specif|listed)|\byou would need to\b/i;
const TIME =
  /\d|\b(?:on|at|if|whenever)\b|\b(?:\w+day|(?:dai|week|night|month|year|hour)ly|every|after|before|when|once|until|noon|midnight|morning|evening|night|tomorrow|week|month|year|spring|summer|autumn|winter|christmas|easter|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)/i;

export function flawOf(reading: Reading, dialogue: Dialogue): string | undefined {
  return CHECKS.map((check) => check(reading, dialogue)).find(Boolean) || undefined;
}

export function denial({ answer, text }: Reading): string | false {
  return (answer.toUpperCase().startsWith(NOT_THERE) || (DENIAL.test(answer) && !text.includes(answer))) && NOT_SAID;
}

/** The code says only which variable has the value. */
function reference({ answer }: Reading, { goal }: Dialogue): string | false {
  return (
    /^(?:process\.env|import\.meta\.env|os\.(?:environ|getenv))\S*$/.test(answer) &&
    !/\b(?:var|env|where|how)/i.test(goal) &&
    NOT_SAID
  );
}

/** A sentence must have some word of the text, and so must each item of a list. A host or an address must be there whole. */
function madeUp({ answer, text, path }: Reading, { request, goal }: Dialogue): string | false {
  if (/^[\w-]+(?:[.@][a-z][\w-]*)+$/.test(answer))
    return !`${path} ${text}`.toLowerCase().includes(answer.toLowerCase()) && NOT_SAID;
  if (/^(?:yes|no)\b|\d/i.test(answer)) return false;
  const items = answer.split(/\n|, (?:and )?/);
  const isList = items.every((item) => item.trim().split(" ").length <= 2);
  const isStray = (part: string): boolean => {
    const claims = wordsOf(part).filter(({ pattern }) => !pattern.test(`${request} ${goal} ${path}`));
    return claims.length > 0 && !hasWord(text, claims);
  };
  return (isList ? items : [answer]).some(isStray) && NOT_SAID;
}

function otherKind({ answer }: Reading, { goal }: Dialogue): string | false {
  if (namesSought(goal) === "person") return !/\p{L}/u.test(answer.replace(" and ", "")) && "That gives no name.";
  return /^(?:when|what (?:time|date|day))\b/i.test(goal) && !TIME.test(answer) && "That gives no time.";
}

function byEye({ text }: Reading, { goal }: Dialogue): string | false {
  const [, table] = /^(?:\.\/)?(\S+\.[ct]sv):\d+:/m.exec(text) ?? [];
  if (table && /\b(?:cheap|dear|high|low|bigg|larg|small|heavi)est\b|\bmost (?!recent)/i.test(goal))
    return `Those are only some rows. Look in ${table}.`;
  return /\baverage\b/i.test(goal) && !/\b(?:average|avg|mean)/i.test(text) && "Work the average out with a command.";
}
