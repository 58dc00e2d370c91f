// Has the model choose what to do next, among what makes sense where the task stands.

import { shorten } from "../../../base/text.ts";
import type { Step } from "../../../core/request.ts";
import { COMMAND } from "../../../core/selection.ts";
import { missingNumbers } from "../doubts.ts";
import { Runaway } from "../draw.ts";
import { adviceOf } from "../examples.ts";
import { repair } from "../repair.ts";
import { onlyAsks, ordersChange } from "../steps.ts";
import { aboutKnowledge, asksHowTo } from "../wording.ts";
import { commandIn } from "./actions/pipeline.ts";
import {
  blindStart,
  type Choice,
  choiceIn,
  commandBegun,
  commandOfPlan,
  commandRule,
  grammarOf,
  KINDS,
  type Kind,
  LEADS,
  meaningIn,
  nameOf,
  type Options,
  oneOf,
  stepsSaid,
  subjectIn,
  wordsStart,
} from "./choice.ts";
import { type Detour, detourFrom } from "./detour.ts";
import { type Dialogue, DOUBTFUL, GUESS, type Plan, type Writer } from "./dialogue.ts";
import { wordsIn, wordsOf } from "./look/words.ts";
import { asksHowMany, countsText, isAboutOwnThings, marksText, mayBeNumber } from "./meaning.ts";
import { requestText, retryText } from "./prompt.ts";
import type { Pending } from "./recipes/recipe.ts";
import { recipeFor } from "./recipes/recipes.ts";
import { fileAfter, isLookedUp } from "./setback.ts";

/** Where a task stands. */
export interface Standing {
  steps: readonly Step[];
  /** What has not held up for the present goal, with the reason for each. */
  tried: Map<string, string>;
  problems: number;
  /** A change has been attempted and not yet made, so no read can be the result. */
  owesChange: boolean;
  /** The user has departed from the request, so nothing more is held against it. */
  revised: boolean;
}

export interface Chosen {
  choice: Choice;
  reply: string;
  /** For another command in place of the chosen one. */
  writer: Writer;
  streamed?: boolean;
}

/** The temperature for a choice other than the best. */
const OTHER_WAY = 0.8;
/** In characters. It reads what it is shown at a few words a second. */
const LONGEST_SHOWN = 80;
/** Silences a failure or turns it into exit status 0, and mends nothing. */
const HIDES_FAILURE = /(?:\s*2>\s*\/dev\/null)?(?:\s*(?:\|\||;)\s*(?:true|:|exit 0|echo\b[^|;&>]*))?\s*$/;
const DENIED = /permission denied|not permitted|\b(?:root|sudo|superuser|privileges?)\b/i;
/** These need root for nearly all that they change. */
const ADMINISTERS =
  /^sudo (?:-|apt|dnf|yum|pacman|apk|zypper|snap|dpkg|rpm|systemctl|service|u?mount|user|group|chown|ufw|ip)|[ =]\/(?:etc|usr|var|opt|boot|root)\b/;

export class Chooser {
  readonly #dialogue: Dialogue;
  readonly #now: Readonly<Standing>;

  constructor(dialogue: Dialogue, now: Readonly<Standing>) {
    [this.#dialogue, this.#now] = [dialogue, now];
  }

  async first(): Promise<Chosen> {
    const dialogue = this.#dialogue;
    const { request, survey, needsSkill, turn, coaching } = dialogue;
    const named = turn.request.purpose.type === "task" && turn.request.purpose.skill !== undefined;
    const explains = !named && asksHowTo(request);
    const usual = this.#options();
    const kinds = explains || needsSkill ? [] : usual.kinds;
    const options: Options = {
      ...usual,
      kinds,
      recipes: this.#isSelfContained,
      meaning: kinds.length > 0 && coaching.levers.meaning && !dialogue.understood,
      skills: explains ? [] : usual.skills,
      answer:
        explains ||
        (!named && !needsSkill && !survey.isAboutFiles && (kinds.includes("Question") || survey.likely.length === 0)),
    };
    let chosen = await this.#best(options);
    if (chosen.choice.action === "answer" && !chosen.streamed && this.#needsLook(chosen.reply))
      chosen = await this.#best({ ...options, answer: false });
    // A statement that gives a figure is an order, though the model may take it for a question about that figure.
    const asked = meaningIn(chosen.reply);
    if (asked?.endsWith("?") && dialogue.isShort && !/[?？]/.test(request) && missingNumbers(asked, request).length > 0)
      chosen = await this.#best({ ...options, kinds: ["Change"], answer: false });
    const meaning = meaningIn(chosen.reply);
    if (meaning) dialogue.turnTo(meaning, "whole");
    return this.#kept(chosen);
  }

  async next(told: string, mayFinish: boolean): Promise<Chosen> {
    this.#dialogue.tell(told);
    return this.#kept(await this.#best({ ...this.#options(), finish: mayFinish }));
  }

  /** For a later step, the model is asked only where no recipe fits. */
  async forStep(told: string, mayFinish: boolean): Promise<Chosen> {
    const dialogue = this.#dialogue;
    const kind = ordersChange(dialogue.goal) || !onlyAsks(dialogue.goal) ? "Change" : "Question";
    dialogue.tell(told);
    const plan = mayFinish ? undefined : await recipeFor(dialogue.goal, kind, undefined, dialogue)?.();
    const byRecipe = plan && chosenByRecipe(plan, kind, `${LEADS[kind]}the files`);
    return this.#kept(byRecipe || (await this.#best({ ...this.#options(), finish: mayFinish, recipes: true })));
  }

  /** Free to choose anew, the model wanders. So code picks what is next where it can, or the model mends its command. */
  async afterProblem(problem: string, failed: Choice, writer: Writer | undefined): Promise<Chosen | undefined> {
    const dialogue = this.#dialogue;
    const { goal, understood } = dialogue;
    const command = failed.action === "command" ? failed.command : undefined;
    const isFirst = this.#now.problems === 1;
    // The subject that the model gave may have ruled out a recipe. For a change that stands, as lines and files go by the same verbs.
    const mayFit =
      isFirst &&
      failed.kind !== "Change" &&
      failed.action !== "recipe" &&
      understood &&
      !this.#now.revised &&
      this.#isSelfContained;
    const plan = mayFit && failed.kind && (await recipeFor(goal, failed.kind, undefined, dialogue)?.());
    if (plan && failed.kind) return chosenByCode({ kind: failed.kind, action: "recipe", plan });
    const isLost = !!writer && failed.action !== "recipe" && dialogue.isShort && dialogue.sureness < DOUBTFUL;
    const file = fileAfter({ failed, problem, isFirst, isLost }, dialogue);
    if (file) return chosenByCode(file);
    dialogue.tell(retryText(problem, goal));
    const usual = this.#options();
    const detour =
      command && failed.kind && isFirst && !this.#now.revised && detourFrom(command, failed.kind, goal, dialogue);
    if (detour && failed.kind) return this.#kept(await this.#take(detour, failed.kind, usual));
    // No file has the question's words, but the model may know which one has the answer.
    const isUnread = dialogue.seen.size === 0 && dialogue.survey.texts.size > 0 && dialogue.coaching.levers.actions;
    if (problem === GUESS && failed.kind === "Question" && isUnread && isLookedUp(goal))
      return this.#kept(await this.#take({ to: "files" }, failed.kind, usual));
    // Told to mend a guess, it writes the same with better odds.
    if (problem === GUESS) return undefined;
    // Having failed to answer a question, it would start to change things.
    const asks = failed.kind !== undefined && failed.kind !== "Change" && !this.#now.owesChange;
    const options = asks
      ? { ...usual, kinds: usual.kinds.filter((kind) => kind !== "Change"), without: dialogue.seen }
      : usual;
    const mends = writer && dialogue.understood && isFirst && failed.action !== "recipe";
    const draw = async (temperature: number): Promise<Chosen> => {
      if (!mends) return this.#best(options, temperature);
      const { content: reply } = (await dialogue.draw({ grammar: writer.grammar, temperature })).message;
      const command = this.mended(writer.commandIn(reply) ?? "");
      return { choice: { kind: failed.kind, action: "command", command }, reply, writer };
    };
    const chosen = await draw(0).catch((error: unknown) => {
      if (!(error instanceof Runaway && mends)) throw error;
      return draw(OTHER_WAY);
    });
    const mayInsist = this.#now.steps.at(-1)?.status === "rejected";
    const isRepeat = this.#now.tried.has(nameOf(chosen.choice)) && !mayInsist && dialogue.coaching.levers.candidates;
    return this.#kept(isRepeat ? await draw(OTHER_WAY) : chosen);
  }

  mended(written: string): string {
    const { request, examples, coaching } = this.#dialogue;
    const { problems, revised, steps } = this.#now;
    const honest = problems > 0 ? written.replace(HIDES_FAILURE, "") : written;
    if (!coaching.levers.repair || revised) return honest;
    // A small model adds `sudo` from habit, which makes a plain command a danger.
    const wasDenied = steps.some(({ command }) => command && !command.ok && DENIED.test(command.excerpt));
    const needsRoot = wasDenied || DENIED.test(request) || ADMINISTERS.test(honest);
    return repair(needsRoot ? honest : honest.replace(/^sudo /, ""), request, examples.slice(1));
  }

  /** The same writer, with its commands mended. */
  mending({ grammar, commandIn }: Writer): Writer {
    return { grammar, commandIn: (reply) => this.mended(commandIn(reply) ?? "") };
  }

  /** Only the model knows what an earlier request was about. */
  get #isSelfContained(): boolean {
    const { turn, request } = this.#dialogue;
    return turn.request.history.length === 0 || !/\b(?:it|them|those|these|that|this|same|again)\b/i.test(request);
  }

  #options(): Options {
    const { request, goal, understood, survey, skills, turn, coaching } = this.#dialogue;
    const kinds = understood && onlyAsks(goal) ? KINDS.filter((kind) => kind !== "Change") : KINDS;
    const mustChange =
      this.#now.owesChange || (understood && turn.request.attachments.length === 0 && ordersChange(goal));
    const hasShell = turn.functions.some(({ name }) => name === COMMAND);
    return {
      request: goal === request ? request : `${goal} ${request}`,
      kinds: !hasShell ? [] : mustChange ? ["Change"] : kinds,
      survey: coaching.levers.actions ? survey : undefined,
      only:
        mustChange && marksText(goal) && coaching.levers.actions && survey.likely.some((path) => survey.texts.has(path))
          ? "texts"
          : undefined,
      isRetry: this.#now.problems > 0,
      git: survey.branches.length > 0 || survey.paths.length === 0 || /git|repo/i.test(request),
      attached: turn.request.attachments.length > 0,
      skills,
      answer: false,
      finish: false,
    };
  }

  #take(detour: Detour, kind: Kind, options: Options): Promise<Chosen> {
    const dialogue = this.#dialogue;
    const kinds = KINDS.filter((one) => (one === "Change") === (kind === "Change"));
    const narrowed = { ...options, kinds, skills: [], answer: false, finish: false, recipes: false };
    dialogue.isDiverted = true;
    if (detour.to === "files") {
      dialogue.isGuessing = true;
      return this.#best({ ...narrowed, only: "texts" });
    }
    dialogue.examples.push(...detour.examples);
    dialogue.tell(requestText(dialogue.wording, detour.examples.map(adviceOf)));
    return this.#best({ ...narrowed, only: "commands", meaning: false });
  }

  /** It is about to answer from what it knows, though its own words say that the user's things are meant. */
  #needsLook(reply: string): boolean {
    const { goal, understood, survey } = this.#dialogue;
    const meaning = meaningIn(reply) ?? (understood ? goal : "");
    // "How long can a key be" is asked of the project where one of its files speaks of keys.
    const telling = wordsOf(meaning).filter(
      ({ text }) => !/^(?:long|big|larg|high|far|often|max\w*|min\w*)$/.test(text),
    );
    const isInFiles =
      /^how (?:long|big|large|many|much|often)\b/i.test(meaning) &&
      telling.length > 0 &&
      [...survey.texts].some(
        ([path, { text }]) => wordsIn(`${path}\n${text}`, telling).length >= Math.min(2, telling.length),
      );
    return survey.paths.length > 0 && (isAboutOwnThings(meaning) || isInFiles) && !aboutKnowledge(meaning);
  }

  /** The model's best choice, or another if that does not end. */
  async #best(options: Options, temperature = 0): Promise<Chosen> {
    const chosen = await this.#draw(options, temperature).catch((error: unknown) => {
      if (!(error instanceof Runaway)) throw error;
      // It has set out to look, so words from memory will not do.
      return this.#draw({ ...options, answer: options.answer && options.kinds.length === 0 }, OTHER_WAY);
    });
    // A plain word may well be a program's name too.
    const [program = ""] = chosen.choice.action === "command" ? chosen.choice.command.split(" ") : [];
    const meant = options.skills.find(({ name }) => name === program && /[_-]/.test(name));
    const onlySkill = { kinds: [], meaning: false, answer: false, finish: false };
    return meant ? this.#draw({ ...options, ...onlySkill, skills: [meant] }, 0) : chosen;
  }

  async #draw(options: Options, temperature: number): Promise<Chosen> {
    const dialogue = this.#dialogue;
    const acts = options.kinds.length + options.skills.length > 0;
    const streams = (start: string): number | undefined => (this.#needsLook(start) ? undefined : wordsStart(start));
    let lost: { detour: Detour; kind: Kind } | undefined;
    let [isWeighed, isBrokenOff] = [false, false];
    let fitting: (ReturnType<typeof subjectIn> & { pending?: Pending }) | undefined;
    const enough = (start: string): string | undefined => {
      const steps = options.meaning ? stepsSaid(start, dialogue.request) : undefined;
      const said = options.recipes && !fitting && !steps ? subjectIn(start) : undefined;
      const goal = meaningIn(start) ?? (dialogue.understood ? dialogue.goal : undefined);
      if (said) fitting = { ...said, pending: goal ? recipeFor(goal, said.kind, said.subject, dialogue) : undefined };
      isBrokenOff ||= fitting?.pending !== undefined && commandBegun(start) !== undefined;
      if (isBrokenOff) return start;
      const begun = !isWeighed && dialogue.sureness < DOUBTFUL && commandBegun(start);
      if (begun) {
        isWeighed = true;
        const detour = detourFrom(begun.command, begun.kind, meaningIn(start) ?? dialogue.goal, dialogue);
        lost = detour && { detour, kind: begun.kind };
      }
      return lost ? start : (steps ?? blindStart(start, options));
    };
    const { message, streamed } = await dialogue.draw({
      grammar: grammarOf(options),
      temperature,
      enough,
      streams: options.answer ? streams : undefined,
    });
    const plan = await fitting?.pending?.();
    if (fitting && plan) return chosenByRecipe(plan, fitting.kind, fitting.lead);
    if (isBrokenOff) return this.#draw({ ...options, recipes: false }, temperature);
    if (lost) {
      const meaning = meaningIn(message.content);
      if (meaning) dialogue.turnTo(meaning, "whole");
      return this.#take(lost.detour, lost.kind, options);
    }
    const [call] = message.calls ?? [];
    const reply = message.content;
    const choice: Choice = call
      ? { action: "call", call }
      : choiceIn(reply, acts && !streamed ? dialogue.turn.functions : [], options);
    const writer = anyCommand(reply.slice(0, Math.max(0, reply.indexOf("$ "))), options.git);
    return {
      choice: choice.action === "command" ? { ...choice, command: this.mended(choice.command) } : choice,
      reply,
      writer,
      streamed,
    };
  }

  /** Its own sentence tells a count from another question better than its choice does. */
  #kept(chosen: Chosen): Chosen {
    const { choice, reply } = chosen;
    const { goal, understood } = this.#dialogue;
    this.#dialogue.keep(reply);
    if (!understood || !choice.kind || choice.kind === "Change") return chosen;
    const counts =
      choice.kind === "Count"
        ? mayBeNumber(goal)
        : countsText(goal) || (choice.action === "command" && asksHowMany(goal));
    return { ...chosen, choice: { ...choice, kind: counts && !/\b(?:each|per)\b/.test(goal) ? "Count" : "Question" } };
  }
}

function chosenByCode(choice: Choice): Chosen {
  return { choice, reply: "", writer: anyCommand("", true) };
}

/** The model is shown the command as its own, so that it knows what has been done. */
function chosenByRecipe(plan: Plan, kind: Kind, lead: string): Chosen {
  const reply = `${lead.replace(/the text$/, "the files")}: $ ${shorten(commandOfPlan(plan), LONGEST_SHOWN)}`;
  return { ...chosenByCode({ kind, action: "recipe", plan }), reply };
}

/** Any command, after the same opening words. */
function anyCommand(lead: string, git: boolean): Writer {
  const opening = lead.split("\n").at(-1) ?? "";
  return { grammar: `root ::= ${opening && oneOf([opening])} ${commandRule(git)}`, commandIn };
}
