import { sections } from "../../../base/text.ts";
import { AskError } from "../../../core/errors.ts";
import { hintLines, requestMessage } from "../../../core/messages.ts";
import type { Call, FunctionSpec, Message, TokenOdds } from "../../../core/model.ts";
import type { Prompt, Turn } from "../../../core/request.ts";
import { COMMAND } from "../../../core/selection.ts";
import type { CommandResult } from "../../../core/shell.ts";
import type { Example } from "../../../core/skill.ts";
import { alternating } from "../../../model/alternating.ts";
import { demands } from "../../prompt.ts";
import { missingDetails } from "../doubts.ts";
import { type Drawing, drawText } from "../draw.ts";
import { adviceOf, type Coaching, ownHints, recalledIn } from "../examples.ts";
import { written } from "../notation.ts";
import { toolsSection, turns } from "../prompt.ts";
import { isForBrowser, isPlainlyFor, toolsFor } from "../skills.ts";
import { isPlain, stepsIn } from "../steps.ts";
import { asksHowTo } from "../wording.ts";
import type { Replacement } from "./actions/replacement.ts";
import { NOTHING_BEFORE } from "./look/before.ts";
import { likelyFiles } from "./look/scope.ts";
import { NO_SURVEY, type Survey, survey } from "./look/survey.ts";
import { type Word, wordsOf } from "./look/words.ts";
import { isEnglish, turnsOnToday } from "./meaning.ts";
import { folderText, likelyText, requestText, taskPrompt, WORKED_NAMES, WORKED_TURNS } from "./prompt.ts";
import type { Role } from "./roles.ts";

/** What carries a typed action out, or why it cannot be done. */
export type Plan =
  /** Commands that code wrote: one whose output is the result, one for the model to answer from, and a change. `none` is the answer when nothing is printed. */
  | { show: string; none?: string }
  | { read: string; path?: string }
  | { change: string; operands?: string[] }
  /** A command that the model wrote, which is yet to be tried, and the way to have it write another. */
  | { written: string; writer: Writer }
  | { call: Call; output: string }
  | { problem: string };

export interface Writer {
  grammar: string;
  /** The command that a reply under that grammar comes to. */
  commandIn(reply: string): string | undefined;
}

/** A command as far as its third filter in a row. From there on it would add one after another until nothing is left. */
const RUNS_ON = /^[\s\S]*?\$ .*?(?: \| grep [^|]*?){3}(?= \| grep )/;
/** In characters. A longer request says much beside its point. */
const LONGEST_SHORT_REQUEST = 120;
/** A command with lower odds is mostly wrong, and a second opinion on one with higher odds only repeats it. */
export const [DOUBTFUL, SURE] = [0.02, 0.3];
export const GUESS = "The model was only guessing.";
/** It is writing noise, which is not worth the wait. */
const HOPELESS = 1e-6;
const TRIAL_MS = 3000;
const LONGEST_WORDING = 200;
/** In characters: enough to tell how a step went. */
export const GLIMPSE = 500;

/**
 * What the model is told about one request, and what it has said. The fixed text comes first, then the folder, then
 * the request, so that a server reads as little as possible for each call.
 */
export class Dialogue {
  readonly turn: Turn;
  readonly coaching: Coaching;
  readonly request: string;
  /** What is being worked on: the model's plain English for the request or for one step of it, or else the request. */
  goal: string;
  /** The goal is plain English: the request was, or the model has said what it means. */
  understood: boolean;
  /** The steps that a plain request has, if it has several. */
  readonly steps: string[];
  /** The files that it has been shown for this goal. */
  readonly seen = new Set<string>();
  before = NOTHING_BEFORE;
  /** What a first question has found, which is a part of the answer to the second. */
  found: string | undefined;
  /** The version that the last edit has replaced. */
  swapped: Replacement | undefined;
  /** All that was said of the goal. Its names and numbers are the ones to use. */
  brief: string;
  survey: Survey;
  /** What to look for in files. */
  words: Word[];
  /** The odds that it gave to its last command, rewrite or consulted reply, or to what it has written of it so far. 1 where a server does not tell. */
  sureness = 1;
  /** It has had no good command for this goal, and has been sent another way. */
  isDiverted = false;
  /** It has been sent to a file that it did not choose, and which may well lack the answer. */
  isGuessing = false;
  /** The skills that the request points to, and whether it is plainly for one of them. */
  readonly skills: readonly FunctionSpec[];
  readonly needsSkill: boolean;
  /** What it has seen that is not the user's, and might copy from. */
  readonly examples: Example[];
  readonly prompt: Prompt;
  readonly #said: Message[] = [];
  /** What a question that is asked apart may need to know: the conversation so far, and the user's hints. */
  readonly #background: Message[];

  constructor(turn: Turn, coaching: Coaching) {
    const seen = Dialogue.#look(turn.request.words, turn, coaching);
    const { words, attachments, history, hints, purpose } = turn.request;
    [this.turn, this.coaching, this.request, this.survey] = [turn, coaching, words, seen];
    [this.goal, this.brief, this.words] = [words, words, wordsOf(seen.sought || words)];
    const usesShell =
      turn.functions.some(({ name }) => name === COMMAND) && attachments.length === 0 && !isForBrowser(turn);
    const recalled = recalledIn(hints);
    const found = usesShell ? coaching.examplesFor(words, [], recalled) : { near: [] };
    this.skills = toolsFor(turn, found, seen.likely.length > 0);
    const named = purpose.type === "task" && purpose.skill !== undefined && purpose.skill !== COMMAND;
    this.needsSkill = named || (!found.twin && this.skills.some((skill) => isPlainlyFor(skill, turn)));
    // It copies whatever it is shown, so of the cookbook it gets only an example that asks nearly the same.
    const isWanted = (example: Example): boolean =>
      recalled.includes(example) ||
      (example === found.twin && (seen.likely.length === 0 || (found.opening !== undefined && !seen.isAboutFiles)));
    const advice = (found.twin ? [found.twin] : found.near).filter(isWanted).slice(-1);
    this.examples = [WORKED_NAMES, ...advice];

    this.understood = isPlain(words);
    const steps = this.understood && usesShell && !this.needsSkill && !asksHowTo(words) ? stepsIn(words) : [];
    this.steps = coaching.levers.steps && steps.length > 1 ? steps : [];
    // Shown the later steps, it does them all in the first, and without a look.
    const [first = words] = this.steps;
    if (first !== words) this.turnTo(first, "step");

    const system = taskPrompt(coaching.os);
    const own = ownHints(hints);
    const worked = coaching.levers.fixed ? WORKED_TURNS : [];
    const folder = folderText(seen.listing, seen.branches);
    const clues = [...seen.clues, likelyText(likelyFiles(this.survey, first)), ...advice.map(adviceOf)];
    const asked = requestMessage(requestText(first, clues), attachments);
    const request = sections(asked.content, ...demands(turn.request));
    const earlier = written(history, GLIMPSE);
    this.#background = [...earlier, ...(own.length > 0 ? turns(hintLines(own)) : [])];
    const messages = alternating([
      { role: "system", content: system },
      ...worked,
      ...(folder ? [{ role: "user", content: folder } as const] : []),
      ...earlier,
      { role: "user", content: sections(hintLines(own), toolsSection(this.skills), request), pictures: asked.pictures },
    ]);
    this.prompt = {
      messages,
      parts: {
        system,
        skills: this.skills.map((skill) => ({ name: skill.name, text: toolsSection([skill]) })),
        examples: worked,
        history: earlier,
        hints: [...own, ...hints.filter(({ example }) => example && advice.includes(example))],
        request: sections(folder, request),
      },
    };
  }

  static #look(words: string, { request, context }: Turn, { levers, place }: Coaching): Survey {
    const isBlind = !levers.look || request.surroundings.remote || request.attachments.length > 0;
    return isBlind ? NO_SURVEY : survey(words, { ...place, cwd: context.shell.cwd });
  }

  get isShort(): boolean {
    return this.brief.length <= LONGEST_SHORT_REQUEST;
  }

  /** How the goal is put to it again. Its own English may have lost a name, so the user's is better where there is one. */
  get wording(): string {
    const isBetter = isEnglish(this.brief, this.goal) || missingDetails(this.goal, this.brief).length > 0;
    const text = this.brief.length <= LONGEST_WORDING && isBetter ? this.brief : this.goal;
    return turnsOnToday(this.goal) ? `${text} (today is ${new Date().toLocaleDateString("sv")})` : text;
  }

  /** The goal without the files that only the model's English names, which are its guesses. */
  get meant(): string {
    return this.goal.replace(/\S+\.[a-z]\w{0,4}\b/g, (name) => (this.request.includes(name) ? name : ""));
  }

  get #sought(): string {
    const { meant } = this;
    return this.brief.length <= LONGEST_WORDING && this.brief !== this.goal ? `${this.brief} ${meant}` : meant;
  }

  /** Takes the plain English for the whole request, or for one step. Its words may lead to other files. */
  turnTo(goal: string, part: "whole" | "step"): void {
    [this.goal, this.brief, this.understood] = [goal, part === "step" ? goal : this.request, true];
    if (part === "step") [this.isDiverted, this.isGuessing] = [false, false];
    this.seen.clear();
    this.lookAgain();
    this.words = wordsOf(this.survey.sought.split("\n")[0] || this.#sought);
  }

  /** After a change, what was read may be out of date. */
  lookAgain(): void {
    const named = this.request.match(/(?<![\w.:/])~?\/\S+/g) ?? [];
    const unsaid = named.filter((path) => !this.#sought.includes(path));
    this.survey = Dialogue.#look([this.#sought.replaceAll("\n", " "), ...unsaid].join("\n"), this.turn, this.coaching);
  }

  /** One possible reply, which does not join the dialogue until it is `kept`. */
  draw(drawing: Omit<Drawing, "messages">): ReturnType<typeof drawText> {
    const messages = alternating([...this.prompt.messages, ...this.#said]);
    const enough = (start: string): string | undefined =>
      drawing.enough?.(start) ??
      (start.startsWith("$") && this.#said.length === 0 ? undefined : RUNS_ON.exec(start)?.[0]);
    let written = "";
    this.sureness = 1;
    const onOdds = ({ text, probability }: TokenOdds): void => {
      // Any wording will do for a commit's message.
      if (/\$|^`/.test(written) && !/ -\w*m ["'][^"']*$/.test(written)) this.sureness *= probability;
      written += text;
    };
    const { turn, coaching } = this;
    const watched = {
      ...drawing,
      messages,
      onOdds,
      enough: drawing.wordy ? undefined : enough,
      isHopeless: () => !drawing.wordy && this.sureness < (this.isShort ? HOPELESS : HOPELESS ** 2),
    };
    return drawText(turn, coaching.levers.odds ? watched : { ...watched, onOdds: undefined }, coaching.levers);
  }

  keep(reply: string): void {
    this.#said.push({ role: "assistant", content: reply });
  }

  /** Its last reply, so that it can be asked the same again. */
  takeBack(): string {
    return this.#said.pop()?.content ?? "";
  }

  tell(text: string): void {
    this.#said.push({ role: "user", content: text });
  }

  /** Tells it something, and keeps its reply. */
  async ask(text: string, drawing: Omit<Drawing, "messages">): Promise<string> {
    this.tell(text);
    const { content } = (await this.draw(drawing)).message;
    this.keep(content);
    return content.trim();
  }

  /** Asks it one thing apart from the dialogue. `said` is the question, and any replies and objections since. */
  async consult(role: Role, said: readonly string[], grammar: string, wordy = false): Promise<string> {
    const { turn, coaching } = this;
    const messages = alternating([...role, ...this.#background, ...turns(...said)]);
    this.sureness = 1;
    const onOdds = ({ probability }: TokenOdds): void => {
      this.sureness *= probability;
    };
    const watched = coaching.levers.odds && !wordy ? { onOdds, isHopeless: () => this.sureness < HOPELESS } : {};
    const drawing = { messages, grammar, wordy, temperature: 0, ...watched };
    const { message } = await drawText(turn, drawing, coaching.levers);
    return message.content.trim();
  }

  /** Runs a read unseen. Undefined where that would need the user's leave. */
  async tryRead(command: string): Promise<CommandResult | undefined> {
    const { shell } = this.turn.unseen;
    if ((await shell.assess(command)).level !== "read") return undefined;
    return shell.run(command, { isolated: true, capture: true, timeoutMs: TRIAL_MS }).catch((error: unknown) => {
      if (error instanceof AskError && error.kind === "refused") return undefined;
      throw error;
    });
  }

  warn(text: string): void {
    this.turn.context.emit({ type: "notice", level: "warning", text });
  }

  /** The user waits for seconds, so they see what for. */
  show(text: string): void {
    this.turn.context.emit({ type: "progress", text });
  }
}
