// The answer in words from what a step has printed. From a file, it must be in the text.
import { shorten } from "../../../../base/text.ts";
import { parseJson } from "../../../../core/schema.ts";
import { Runaway } from "../../draw.ts";
import { answerNudge, outputText } from "../../prompt.ts";
import { wantsWords } from "../../wording.ts";
import { oneOf, wordsStart } from "../choice.ts";
import { type Dialogue, DOUBTFUL, SURE } from "../dialogue.ts";
import { hasWord, type Word, wordsIn, wordsOf } from "../look/words.ts";
import { asksForList, asksForSum, asksHowMany, asksWhy, SPAN } from "../meaning.ts";
import { addingText, EXPLAINER, READER, readingText } from "../roles.ts";
import { denial, flawOf, NOT_SAID } from "../trial/answers.ts";

export type Found = { answer: string } | { problem: string };

/** In characters. */
const READING = 4000;
const MOST_FITTING_LINES = 5;
const WORDS = String.raw`root ::= [^$@\x60 \n] [^\x00]*`;
/** A number that is no part of a name or a date. */
const FIGURE = /(?<![\w./-])-?\d+(?:\.\d+)?(?![\w/-]|\.\w)/g;
const SUM = /^[\d.]+(?: \+ [\d.]+)+(?: = .*)?$/;
const CRON_TIME = /(?<=^|\w:)(\d\d?) +(\d\d?) +(\*|\d\d?) +\* +(\*|[0-7](?:[-,][0-7])*)(?= )/gm;
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

/** A file has a `path`. */
export async function answerFrom(output: string, path: string | undefined, dialogue: Dialogue): Promise<Found> {
  const { goal } = dialogue;
  const whole = readable(output);
  if (whole.length > READING) dialogue.warn("The small model reads only the start and the end of that output.");
  const text = shorten(whole, READING, { mark: "\n[…]\n", tail: READING * 0.3 });
  dialogue.show("Reading the output");
  if (path && (asksWhy(goal) || !wantsWords(goal))) {
    return lookUp(text, path, dialogue).catch((error: unknown) => {
      if (!(error instanceof Runaway)) throw error;
      return { problem: NOT_SAID };
    });
  }
  if (path) return explain(text, path, dialogue);
  const asked = `${outputText(text)}\n\n${answerNudge(goal)}`;
  const reply = await dialogue.ask(asked, { grammar: WORDS, temperature: 0, wordy: true });
  return { answer: reply.slice(wordsStart(reply) ?? 0).replace(/^Meaning: .*\n(?:Answer: )?/, "") };
}

async function explain(text: string, path: string, dialogue: Dialogue): Promise<Found> {
  const answer = await dialogue.consult(EXPLAINER, [readingText(`${path}:\n${text}`, dialogue.wording)], WORDS, true);
  // A summary may well remark on what a file lacks, after it has said what it has.
  const problem = denial({ answer: answer.split(". ")[0] ?? "", text, path });
  return problem ? { problem } : { answer };
}

async function lookUp(text: string, path: string, dialogue: Dialogue): Promise<Found> {
  const { request, goal, words, wording, isGuessing } = dialogue;
  const material = `${path}:\n${text}`;
  // A word or two make no question.
  const question = wording.split(" ").length > 3 ? wording : goal;
  const answer = await dialogue.consult(READER, [readingText(material, question)], WORDS);
  const problem = flawOf({ answer, text, path }, dialogue);
  if (problem) return { problem };
  // A count is stated beside what it counts, or else the model has counted by eye.
  const [, unit = "\n"] = SPAN.exec(goal) ?? [];
  const beside = text.split("\n").filter((line) => hasWord(line, words) || line.toLowerCase().includes(unit));
  const stated = asksHowMany(goal) ? (beside.join("\n").match(FIGURE) ?? []) : [material];
  const known = new Set(`${stated.join(" ")} ${request}`.match(/\d+/g)?.map(Number));
  const figures = answer.replace(/^\s*\d+\. /gm, "").match(/\d+/g) ?? [];
  const figure = figures.find((digits) => !known.has(Number(digits)));
  if ((SUM.test(answer) && !text.includes(answer)) || (figure && asksForSum(goal)))
    return sumFrom(answer, material, dialogue);
  if (figure) return { problem: asksHowMany(goal) ? `${figure} is not in it. Work it out with a command.` : NOT_SAID };
  // A longer answer has more wordings to share its odds with.
  const least = (isGuessing ? SURE : DOUBTFUL) / answer.split(" ").length ** 2;
  if (dialogue.sureness < least) return { problem: NOT_SAID };
  return { answer: withDate(allOf(wholeValue(answer, text), text, path, dialogue), path, goal) };
}

/** Of a pair such as `8080:80`, it gives either half. */
function wholeValue(answer: string, text: string): string {
  const [pair, ...rivals] =
    text.match(/(?<![\w.:])\d+:\d+(?![\w.:])/g)?.filter((one) => one.split(":").includes(answer)) ?? [];
  return pair && rivals.length === 0 && answer.length > 2 ? pair : answer;
}

/** In a diary or in minutes, only the file's name says which day it was. */
function withDate(answer: string, path: string, goal: string): string {
  const [date] = /\d{4}-\d\d-\d\d/.exec(path) ?? [];
  return date && !answer.includes(date) && /\b(?:when|which|what (?:day|date))\b/i.test(goal)
    ? `${answer} (${path})`
    : answer;
}

/** Where several lines fit the question alike, it gives one of them and stops. */
function allOf(answer: string, text: string, path: string, { goal, words }: Dialogue): string {
  const lines = text.split("\n").filter((line) => line.trim() && !/^(?:#|==>)/.test(line));
  const telling = wordsIn(lines.join("\n"), words).filter(({ pattern }) => !pattern.test(path));
  const fitting = lines.filter((line) => telling.length > 0 && wordsIn(line, telling).length === telling.length);
  const ownWords = (line: string): Word[] =>
    wordsOf(line).filter(
      (one) => /\D/.test(one.text) && fitting.filter((other) => one.pattern.test(other)).length === 1,
    );
  const given = fitting.filter((line) => hasWord(answer, ownWords(line)));
  const isCutShort = given.length > 0 && given.length < fitting.length && fitting.length < lines.length;
  return asksForList(goal) && isCutShort && fitting.length <= MOST_FITTING_LINES ? fitting.join("\n") : answer;
}

/** It can pick the figures to add, but it cannot add them. */
async function sumFrom(answer: string, material: string, dialogue: Dialogue): Promise<Found> {
  const failure = { problem: "That sum is not in it. Work it out with a command." };
  const figures = material.match(FIGURE) ?? [];
  if (figures.length < 2 || /\d,\d/.test(material)) return failure;
  const grammar = `root ::= figure (" + " figure){1,40}\nfigure ::= ${oneOf(figures)}`;
  const asked = addingText(material, dialogue.wording);
  const written = SUM.test(answer) ? answer : await dialogue.consult(READER, [asked], grammar);
  const parts = written.split("=")[0]?.match(FIGURE) ?? [];
  const count = (list: readonly string[], one: string): number => list.filter((other) => other === one).length;
  if (parts.length < 2 || parts.some((part) => count(parts, part) > count(figures, part))) return failure;
  dialogue.show(`Adding up ${parts.join(" + ")}`);
  return { answer: String(Number(parts.reduce((sum, part) => sum + Number(part), 0).toFixed(6))) };
}

/** JSON records get a line each, which halves their tokens. It misreads the marks of check boxes and of cron, so they become words. */
function readable(output: string): string {
  const list = parseJson(output);
  if (!Array.isArray(list)) {
    return output
      .replace(/(?<=^[ \t]*(?:[-*] )?)\[([ xX])\](?= )/gm, (_, mark: string) => (mark === " " ? "OPEN:" : "DONE:"))
      .replace(CRON_TIME, (_, minute: string, hour: string, day: string, weekdays: string) => {
        const days = [day !== "*" && `day ${day} of the month`, weekdays !== "*" && namesOf(weekdays)].filter(Boolean);
        return `at ${hour.padStart(2, "0")}:${minute.padStart(2, "0")} every ${days.join(" and ") || "day"}:`;
      });
  }
  return list
    .map((record) =>
      JSON.stringify(record)
        .replace(/"(\w+)":/g, " $1: ")
        .replace(/^\{ |\}$|"/g, ""),
    )
    .join("\n");
}

function namesOf(weekdays: string): string {
  return weekdays.replace(/./g, (sign) => WEEKDAYS[Number(sign)] ?? (sign === "-" ? " to " : ", "));
}
