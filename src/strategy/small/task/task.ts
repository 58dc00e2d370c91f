// How a small model does a task. It says what the request means and chooses an action, the action is tried before it is
// trusted, and when nothing holds up the task fails and says what was tried.
import { basename } from "node:path";
import { sections, shorten } from "../../../base/text.ts";
import type { AssistantMessage } from "../../../core/model.ts";
import type { Step, Turn } from "../../../core/request.ts";
import { calling, commandCall, givingUp } from "../../calls.ts";
import { missingDetails, pathsIn } from "../doubts.ts";
import { Runaway } from "../draw.ts";
import type { Coaching } from "../examples.ts";
import { reviseNudge } from "../prompt.ts";
import { askedOf, onlyAsks, partsOf } from "../steps.ts";
import { wantsWords } from "../wording.ts";
import { planFor } from "./actions/actions.ts";
import { likeOthers, renamedAlike } from "./actions/another.ts";
import { answerFrom } from "./actions/answer.ts";
import { word } from "./actions/commands.ts";
import { newFile } from "./actions/pipeline.ts";
import { asTyped, beforeEdit } from "./actions/typed.ts";
import { type Choice, type Kind, nameOf } from "./choice.ts";
import { Chooser, type Chosen, type Standing } from "./chooser.ts";
import { Dialogue, DOUBTFUL, GLIMPSE, GUESS, SURE, type Writer } from "./dialogue.ts";
import { after, afterListing, valueIn } from "./look/before.ts";
import { stepsPerFile } from "./look/listed.ts";
import { likelyFiles, subjectOf } from "./look/scope.ts";
import { hasWord } from "./look/words.ts";
import { removesText } from "./meaning.ts";
import { likelyText, nextText, requestText } from "./prompt.ts";
import { NOT_SAID } from "./trial/answers.ts";
import { passedOver } from "./trial/coverage.ts";
import { operandsOf } from "./trial/operands.ts";
import { agreedOn, type Trial, tryOut } from "./trial/trial.ts";

/** Yields each move for the loop to run, and gets the turn that follows it. */
type Moves<T> = AsyncGenerator<AssistantMessage, T, Turn>;

/** What came of one choice. */
type Progress =
  | { type: "end"; move: AssistantMessage }
  /** A part of the work is done, and more may be owed. */
  | { type: "part"; output: string }
  /** With a `writer`, the same kind of command is worth another try. */
  | { type: "problem"; problem: string; tried: string; writer?: Writer }
  | { type: "revise"; wish: string };

interface Changing {
  change: string;
  operands?: string[];
  /** Who has written the command. Code writes that of an edit, from the model's lines. */
  by: "model" | "edit" | "recipe";
}

/** A small model that has failed this often at one goal is guessing. */
const MOST_PROBLEMS = 3;
/** To read one more file is quick, and the model knows when it lacks the answer. */
const MOST_READINGS = 4;
const KNOWS_NOT =
  /^I(?:'m| am) not sure|^I (?:don't|do not) (?:know|have (?:access|enough|any))|I can(?:'t|not) answer/;
const ONLY_SAYS = /^(?:echo|printf|true|:)\b[^$`>|&;]*$/;

export async function* solve(turn: Turn, coaching: Coaching): Moves<AssistantMessage> {
  const work = new Work(new Dialogue(turn, coaching));
  let move = yield* work.run();
  // The loop comes back only when the answer does not fit the schema.
  for (;;) {
    const { messages, request } = yield move;
    const content = await work.dialogue.ask(messages.at(-1)?.content ?? "", { schema: request.schema, temperature: 0 });
    move = { role: "assistant", content };
  }
}

class Work {
  readonly dialogue: Dialogue;
  readonly #now: Standing = { steps: [], tried: new Map(), problems: 0, owesChange: false, revised: false };
  readonly #chooser: Chooser;
  /** The changes that have been made, and how many things they did for the present goal. */
  readonly #done: string[] = [];
  #parts = 0;
  /** The steps of the request that are still to come. */
  #later: string[] = [];
  #isSplit = false;
  #isTyped = false;
  /** The rest of a command, which waits for the file that it is to edit. */
  #rest: Chosen | undefined;

  constructor(dialogue: Dialogue) {
    this.dialogue = dialogue;
    this.#chooser = new Chooser(dialogue, this.#now);
  }

  async *run(): Moves<AssistantMessage> {
    const { dialogue } = this;
    const now = this.#now;
    const best = await this.#chooser.first();
    // Its steps would have a name that it has made up.
    const isOneStep = best.choice.action === "steps" && dialogue.coaching.levers.actions && renamedAlike(dialogue);
    const opening: Chosen = isOneStep ? { ...best, choice: { kind: "Change", action: "everywhere" } } : best;
    let chosen = opening;
    const [first, ...later] = dialogue.steps;
    // A reply with no kind is from a model that goes its own way, and is for the whole request.
    this.#isTyped = chosen.choice.kind !== undefined || ["steps", "call"].includes(chosen.choice.action);
    if (first && this.#isTyped) [this.#later, this.#isSplit] = [later, true];
    else if (first) dialogue.turnTo(dialogue.request, "whole");
    let output = "";
    for (;;) {
      const { choice, streamed } = chosen;
      if (choice.action === "steps") {
        // Asked for a step, it has only said again what is meant.
        if (chosen !== opening) return this.#unsure();
        [this.#later, this.#isSplit] = [choice.goals, choice.goals.length > 1];
      }
      if (choice.action === "steps" || choice.action === "finish") {
        if (this.#later.length === 0) return this.#say(output || "Done.");
        chosen = await this.#nextStep(output);
        continue;
      }
      if (choice.action === "answer") {
        // After a real step has failed, the loop knows that words are no success.
        const last = now.steps.at(-1);
        const isExcuse = now.problems > 0 && !last?.command?.saidNo && (last?.status ?? "done") === "done";
        if (isExcuse || this.#later.length > 0 || (dialogue.understood && KNOWS_NOT.test(choice.text)))
          return this.#unsure();
        return streamed ? { role: "assistant", content: choice.text } : this.#say(choice.text);
      }
      const mayType = dialogue.coaching.levers.actions && (now.problems === 0 || likeOthers(dialogue));
      const typed = mayType ? asTyped(choice, dialogue) : choice;
      const perFile = this.#stepsPerFile(typed);
      if (perFile) {
        [this.#later, this.#isSplit] = [[...perFile, ...this.#later], true];
        chosen = await this.#nextStep("");
        continue;
      }
      const progress = yield* this.#carryOut({ ...chosen, choice: typed });
      if (progress.type === "end") return progress.move;
      if (progress.type === "problem") {
        now.tried.set(progress.tried, progress.problem);
        if (++now.problems >= (progress.problem === NOT_SAID ? MOST_READINGS : MOST_PROBLEMS)) return this.#unsure();
        dialogue.show("Trying another way");
        const other = await this.#chooser.afterProblem(progress.problem, typed, progress.writer);
        if (!other) return this.#unsure();
        chosen = other;
      } else if (progress.type === "revise") {
        chosen = await this.#chooser.next(reviseNudge(progress.wish), false);
      } else {
        output = progress.output;
        chosen = await this.#goOn(output);
      }
    }
  }

  /** A replacement reaches all of its files at once. */
  #stepsPerFile({ kind, action }: Choice): string[] | undefined {
    const { dialogue } = this;
    const isEdit = action === "open" || action === "everywhere" || (action === "replace" && removesText(dialogue.goal));
    const isAsAsked = dialogue.coaching.levers.steps && !this.#now.revised;
    return kind === "Change" && isEdit && isAsAsked && !newFile(dialogue) ? stepsPerFile(dialogue) : undefined;
  }

  async #goOn(output: string): Promise<Chosen> {
    const rest = this.#rest;
    this.#rest = undefined;
    if (rest) return rest;
    return this.#later.length > 0
      ? this.#nextStep(output)
      : this.#chooser.next(nextText(output, this.dialogue.brief), true);
  }

  /** A command for an earlier step may have done this one too. */
  #nextStep(output: string): Promise<Chosen> {
    const { dialogue } = this;
    const mayBeDone = this.#parts > 1;
    const step = this.#later.shift() ?? "";
    const value = output && onlyAsks(dialogue.goal) && valueIn(output, dialogue.request, dialogue.survey);
    dialogue.turnTo(value ? askedOf(step, value) : step, this.#isSplit ? "step" : "whole");
    dialogue.found = value && onlyAsks(step) ? value : undefined;
    dialogue.show(dialogue.goal);
    this.#now.tried.clear();
    [this.#parts, this.#now.problems] = [0, 0];
    const { goal, survey } = dialogue;
    const subject = subjectOf(dialogue);
    const likely = subject ? word(subject) : likelyFiles(survey, goal);
    return this.#chooser.forStep(sections(value ? "" : output, requestText(goal, [likelyText(likely)])), mayBeDone);
  }

  async *#carryOut({ choice, writer }: Chosen): Moves<Progress> {
    const { dialogue } = this;
    const tried = nameOf(choice);
    this.#now.owesChange ||= choice.kind === "Change";
    if (choice.action === "command") {
      const [command = choice.command, rest] = (choice.kind && beforeEdit(choice.command)) || [];
      this.#rest = rest ? { choice: { ...choice, command: rest }, reply: "", writer } : undefined;
      return yield* this.#command(command, choice.kind, writer);
    }
    this.#rest = undefined;
    // It would only read the same, and say the same.
    if (this.#now.tried.has(tried)) return { type: "end", move: this.#unsure() };
    if (choice.action === "call") return this.#answer(yield* this.#step(calling(choice.call)), tried);
    const plan = await planFor(choice, dialogue).catch((error: unknown) => {
      if (!(error instanceof Runaway)) throw error;
      return { problem: error.message };
    });
    if ("problem" in plan) return { type: "problem", problem: plan.problem, tried };
    // A query's result ends the task, so one that a later step needs stays unseen.
    if ("call" in plan && this.#later.length > 0) return { type: "part", output: shorten(plan.output, GLIMPSE) };
    if ("call" in plan) return this.#answer(yield* this.#step(calling(plan.call)), tried);
    if ("written" in plan) return yield* this.#command(this.#chooser.mended(plan.written), choice.kind, plan.writer);
    if ("change" in plan && choice.action === "recipe") return yield* this.#change({ ...plan, by: "recipe" });
    if ("change" in plan) {
      const problem = passedOver(plan.change, dialogue);
      if (!problem) return yield* this.#change({ ...plan, by: "edit" });
      // Sent to the other place, it would change only that one.
      this.#now.tried.set(tried, problem);
      return / and /.test(dialogue.brief) ? { type: "end", move: this.#unsure() } : { type: "problem", problem, tried };
    }
    if ("show" in plan) return yield* this.#show(plan, tried);
    return this.#answer(yield* this.#step(calling(commandCall(plan.read))), tried, plan.path);
  }

  async *#command(command: string, kind: Kind | undefined, writer: Writer): Moves<Progress> {
    const { dialogue } = this;
    const { steps, tried, problems, revised } = this.#now;
    const problem = (text: string): Progress => ({ type: "problem", problem: text, tried: `$ ${command}`, writer });
    // Running it again could do harm, and the model has nothing to add.
    if (this.#done.some((done) => ` && ${done} && `.includes(` && ${command} && `))) {
      const output = steps.at(-1)?.output ?? "";
      return this.#later.length > 0 ? { type: "part", output } : { type: "end", move: this.#say(output) };
    }
    // Insisting is how a model overrules a mistaken check of its command.
    const insists = steps.at(-1)?.status === "rejected";
    if (tried.has(`$ ${command}`) && !insists) return { type: "end", move: this.#unsure() };
    if (problems > 0 && ONLY_SAYS.test(command)) return problem("That only prints words.");

    const { sureness } = dialogue;
    const first = await tryOut(command, kind, dialogue);
    if (first.objection && !revised) return problem(first.objection);
    // Second opinions on an unlikely command agree only in their mistakes. A long request has many right commands, each unlikely.
    if (sureness < DOUBTFUL && dialogue.isShort && !first.isMended && !revised) return problem(GUESS);
    const isSound = (first.plain && problems === 0) || (sureness >= SURE && sureness < 1);
    const isSettled = first.futile || isSound || insists || revised || !dialogue.coaching.levers.agreement;
    const trial = isSettled ? first : await agreedOn(first, kind, this.#chooser.mending(writer), dialogue);
    if (Array.isArray(trial)) {
      for (const one of trial) tried.set(`$ ${one.command}`, "No other attempt came to the same.");
      return { type: "end", move: this.#unsure() };
    }
    const isAnswer =
      trial.reads || (kind !== undefined && kind !== "Change" && dialogue.understood && onlyAsks(dialogue.goal));
    const progress = isAnswer
      ? yield* this.#read(trial, kind !== "Count" && wantsWords(dialogue.goal), `$ ${trial.command}`)
      : yield* this.#change({ change: trial.command, by: "model" });
    return progress.type === "problem" ? { ...progress, writer } : progress;
  }

  /** A final command that printed nothing would end the task in silence. Where it may not be tried unseen, `grep` then says no. */
  async *#show({ show, none }: { show: string; none?: string }, tried: string): Moves<Progress> {
    const isLast = this.#later.length === 0;
    const ran = isLast ? await this.dialogue.tryRead(show) : undefined;
    const isBlind = isLast && !ran;
    const step = yield* this.#step(
      calling(
        commandCall(
          isBlind ? `${show} | grep ''` : show,
          isBlind || Boolean(ran?.excerpt.trim() && !this.dialogue.found),
        ),
      ),
    );
    const output = step.command?.excerpt.trim();
    if (step.status !== "done" && !step.command?.saidNo) return this.#setback(step, tried);
    if (!output && !(none && isLast && step.status === "done"))
      return { type: "problem", problem: "That finds nothing.", tried };
    const isAnswer = isLast && !this.dialogue.turn.request.schema;
    return isAnswer
      ? { type: "end", move: this.#say(this.#withFound(output || (none ?? ""))) }
      : this.#answer(step, tried);
  }

  async *#read({ command, futile, prints }: Trial, isMaterial: boolean, tried: string): Moves<Progress> {
    const { owesChange } = this.#now;
    const final = !isMaterial && !futile && !owesChange && this.#later.length === 0;
    // One that has not been seen to print may print nothing, which would end the task in silence.
    const mayBeSilent = !prints && this.#now.problems > 0 && !this.dialogue.turn.request.schema;
    const step = yield* this.#step(calling(commandCall(command, final && !mayBeSilent)));
    const output = step.command?.excerpt.trim();
    if (step.status === "done" && !output) return { type: "problem", problem: "That finds nothing.", tried };
    if (step.status === "done" && final && mayBeSilent && output) return { type: "end", move: this.#say(output) };
    if (step.status === "done" && owesChange)
      return { type: "problem", problem: `${shorten(step.output, GLIMPSE)}\nThat has changed nothing yet.`, tried };
    return this.#answer(step, tried);
  }

  async *#change({ change: command, operands: given, by }: Changing): Moves<Progress> {
    const isByCode = by !== "model";
    const parts = isByCode ? 1 : command.replace(/^text=.*/, "").split(/&&|; (?!do|done|then|fi)/).length;
    const final = this.#now.revised || this.#isAllDone(command, parts, isByCode);
    const operands = given ?? (this.#later.length > 0 ? await operandsOf(command, this.dialogue) : []);
    this.#now.owesChange = true;
    const step = yield* this.#step(calling(commandCall(command, final)));
    const tried = `$ ${command}`;
    if (step.status !== "done") return this.#setback(step, tried);
    if (step.command?.saidNo && (isByCode || command.startsWith("text="))) {
      const problem = command.startsWith("text=") ? "That would leave the file empty." : "That finds nothing.";
      return { type: "problem", problem, tried };
    }
    if (step.details?.unchanged && by !== "recipe") return { type: "problem", problem: "That changed nothing.", tried };
    if (step.details?.unchanged && final) return { type: "end", move: this.#say("It was like that already.") };
    this.#now.owesChange = false;
    this.#done.push(command);
    this.#parts += parts;
    if (final) return this.#answer(step, tried);
    this.#takeNote(operands);
    return { type: "part", output: isByCode ? "" : shorten(step.command?.excerpt.trim() ?? "", GLIMPSE) };
  }

  /** The next step may speak of what this one has made or changed. */
  #takeNote(operands: readonly string[]): void {
    const { dialogue } = this;
    const { goal, survey, before } = dialogue;
    dialogue.lookAgain();
    dialogue.before = after(before, { goal, operands }, survey, dialogue.survey);
  }

  /** Whether, after this command, the model need not be asked what is still missing. */
  #isAllDone(command: string, parts: number, isByCode: boolean): boolean {
    const { goal, brief, understood } = this.dialogue;
    const least = understood && this.#isTyped ? 1 : Math.max(partsOf(goal), goal.split(/\s+/).length >= 9 ? 2 : 1);
    const isWhole = isByCode || missingDetails([...this.#done, command].join(" && "), brief).length === 0;
    return this.#later.length === 0 && !this.#rest && this.#parts + parts >= least && isWhole;
  }

  /** The answer in words, or what the next step has to go on. */
  async #answer(step: Step, tried: string, path?: string): Promise<Progress> {
    if (step.status !== "done") return this.#setback(step, tried);
    if (this.#later.length > 0 && !path) {
      const { dialogue } = this;
      if (step.command) dialogue.before = afterListing(dialogue.before, step.command.excerpt, dialogue.survey);
      else this.#takeNote(pathsIn(dialogue.goal));
      return { type: "part", output: shorten(step.output, GLIMPSE) };
    }
    const found = await answerFrom(step.output, path, this.dialogue);
    if ("problem" in found) return { type: "problem", problem: found.problem, tried };
    return this.#later.length > 0
      ? { type: "part", output: found.answer }
      : { type: "end", move: this.#say(this.#withFound(found.answer)) };
  }

  #withFound(answer: string): string {
    const { found, turn } = this.dialogue;
    return found && !answer.includes(found) && !turn.request.schema ? `${found}: ${answer}` : answer;
  }

  #setback({ status, reason, output, command }: Step, tried: string): Progress {
    if (status === "refused") {
      this.#now.revised = true;
      // Asked to go on after a plain no, it would try again, or report that the work is done.
      return reason
        ? { type: "revise", wish: reason }
        : { type: "end", move: this.#say("Stopped at the step that you refused.") };
    }
    const named = new Set(command?.command.split(/[\s"']+/));
    const real = this.dialogue.survey.paths.filter(
      (path) => !named.has(path) && [...named].some((one) => basename(one) === basename(path)),
    );
    const { survey, words } = this.dialogue;
    const byName = /No such file/.test(output) ? survey.paths.filter((path) => hasWord(basename(path), words)) : [];
    const offered = (real.length > 0 ? real : byName).slice(0, 3).map(word);
    const lead = offered.length > 0 ? `\nThere is ${offered.join(" and ")}.` : "";
    const problem = shorten(output, GLIMPSE, { mark: "\n[…]\n", tail: GLIMPSE * 0.3 }) + lead;
    return { type: "problem", problem, tried };
  }

  async *#step(move: AssistantMessage): Moves<Step> {
    this.#now.steps = (yield move).steps;
    return this.#now.steps.at(-1) as Step;
  }

  #say(text: string): AssistantMessage {
    this.dialogue.turn.context.emit({ type: "text", text });
    return { role: "assistant", content: text };
  }

  #unsure(): AssistantMessage {
    const { goal, request, understood } = this.dialogue;
    const lines = [...this.#now.tried].map(
      ([tried, problem]) => `  ${tried}\n    ${shorten(problem.split("\n")[0] ?? "", 200)}`,
    );
    const state =
      this.#done.length > 0
        ? "A part is done, but the model found no way for the rest."
        : "The model found no way that holds up.";
    const reading =
      understood && goal !== request ? ` It read the ${this.#done.length > 0 ? "rest" : "request"} as "${goal}"` : "";
    return givingUp(
      [`${state}${reading} It tried:`, ...lines, "Name the file or spell out the steps, or use a larger model."].join(
        "\n",
      ),
    );
  }
}
