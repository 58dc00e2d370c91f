import { bufferOf } from "../base/bytes.ts";
import { sections, shorten } from "../base/text.ts";
import { contextAt, type Position, runSkill, settingAt } from "./context.ts";
import { AskError, unknownSkill, usageError } from "./errors.ts";
import { deciderOf, firstTurn, type Outcome, runLoop } from "./loop.ts";
import { requestMessage } from "./messages.ts";
import type { Message, Model } from "./model.ts";
import { findRepeat, type Repeat } from "./repeat/repeat.ts";
import type { Prompt } from "./request.ts";
import { isRecord, parseJson } from "./schema.ts";
import { DIRECT, type Setting, type SkillRunner, suggestionLoop, taskLoop } from "./selection.ts";
import type { Input, Skill, SkillContext, StepResult } from "./skill.ts";
import { type RunOptions, runTask, type Services, type Task, type TaskOptions, type TaskResult } from "./task.ts";

export type { RunOptions };

/** Skills that live outside the program. It is asked before each task, so an edit needs no restart. */
export type SkillSource = () => Promise<readonly Skill[]> | readonly Skill[];

export interface Selection {
  skill: string;
  input: Input;
}

/** In bytes: how much of a run's piped input its memory keeps. */
const LONGEST_REMEMBERED_INPUT = 20_000;

/** Holds the skills, lets the model select among them at each step, and runs them. */
export class SkillManager {
  readonly #services: Services;
  readonly #registered = new Map<string, Skill>();
  readonly #sources: SkillSource[] = [];
  #known = new Map<string, Skill>();

  constructor(services: Services) {
    this.#services = services;
  }

  /** Replaces any skill of the same name, and wins over those from a source. */
  register<I extends Input>(skill: Skill<I>): this {
    if (!skill?.name || typeof skill.description !== "string" || typeof skill.execute !== "function") {
      throw usageError("A skill needs a name, a description and an execute function.");
    }
    this.#registered.set(skill.name, skill as Skill);
    return this;
  }

  unregister(name: string): boolean {
    return this.#registered.delete(name);
  }

  addSource(source: SkillSource): this {
    this.#sources.push(source);
    return this;
  }

  async list(): Promise<Skill[]> {
    const known = new Map(this.#registered);
    for (const source of this.#sources) {
      for (const skill of await source()) if (!known.has(skill.name)) known.set(skill.name, skill);
    }
    this.#known = known;
    return [...known.values()];
  }

  /** Does a task: the model selects a skill at each step, sees its result, and stops when done. */
  run(text: string, given: RunOptions = {}): Promise<TaskResult> {
    const { memory, steering, planning } = this.#services;
    // A task that began as a plan stays one, whatever mode the user goes on to.
    const options = planning ? { ...given, plan: true } : given;
    const isPlain = !(options.skill || options.schema || options.plan);
    const dictated = isPlain ? memory?.dictation(text, options) : undefined;
    if (dictated) return this.perform(dictated.text, dictated.work, options);
    return runTask(this.#services, text, options, async (task) => {
      const skills = await this.list();
      const forced = options.skill === undefined || options.skill === DIRECT ? undefined : this.#named(options.skill);
      const input = forced && !options.schema ? inputFromTask(forced, text) : undefined;
      if (forced && input) return this.#runAlone(task, forced, input);
      const repeat = isPlain ? await this.#repeatIn(task, skills) : undefined;
      if (repeat) return this.#runAgain(task, repeat);
      const run: SkillRunner = (skill, chosen, handover) =>
        runSkill(this.#position(task), skill, chosen, { ...handover, stdin: options.stdin });
      return steering.during(async () => {
        const loop = await taskLoop(await this.#setting(task), skills, options, run);
        task.emit({ type: "message", message: requestMessage(text, options.attachments ?? []) });
        return runLoop(loop);
      });
    });
  }

  /** The result's answer is one command for the task, in the syntax of `shell`. Nothing runs. */
  suggest(text: string, { shell = "bash", ...options }: TaskOptions & { shell?: string } = {}): Promise<TaskResult> {
    return runTask(this.#services, text, options, async (task) => {
      const outcome = await runLoop(await suggestionLoop(await this.#setting(task), shell));
      const content = `\`\`\`${shell}\n${outcome.answer}\n\`\`\``;
      task.emit({ type: "message", message: requestMessage(text, options.attachments ?? []) });
      task.emit({ type: "message", message: { role: "assistant", content } });
      return outcome;
    });
  }

  /** The skill that the model would take first, and its input. Nothing runs, and the conversation stays as it is. */
  async select(text: string, options: RunOptions = {}): Promise<Selection> {
    let selection: Selection | undefined;
    const note: SkillRunner = async (skill, input) => {
      selection = { skill: skill.name, input };
      return { ok: true, output: "" };
    };
    const { error } = await runTask(this.#services, text, options, async (task) => {
      const loop = await taskLoop(await this.#setting(task), await this.list(), options, note);
      const actions = await loop.actions([]);
      const [call] = (await (await deciderOf(loop))(firstTurn(loop, actions))).calls ?? [];
      const given = parseJson(call?.arguments ?? "");
      const input = isRecord(given) ? given : {};
      // A function's name may be a stand-in, which only its action can turn back into the skill's.
      const action = actions.find(({ spec, lasting }) => spec.name === call?.name && !lasting);
      await action?.run(input, false);
      selection ??= { skill: call?.name ?? DIRECT, input };
      return { answer: selection.skill, source: "value" };
    });
    if (!selection) throw error;
    return selection;
  }

  /** What `model` would first be sent for this task. Nothing is sent, reported or changed. */
  async preview(text: string, model: Model, options: RunOptions = {}): Promise<Prompt> {
    const services: Services = Object.create(this.#services, { emit: { value: () => {} } });
    let prompt: Prompt | undefined;
    const { error } = await runTask(services, text, options, async (task) => {
      const skills = await this.list();
      if (options.skill) this.#named(options.skill);
      const setting = { ...settingAt(this.#position(task)), model, preview: true };
      const loop = await taskLoop(setting, skills, options, async () => ({ ok: false, output: "" }));
      prompt = await (await loop.strategy()).prompt(firstTurn(loop, await loop.actions([])));
      return { answer: "", source: "value" };
    });
    if (!prompt) throw error;
    return prompt;
  }

  /** Runs one skill with no selection call. */
  execute(skill: string | Skill, input: Input = {}, options: TaskOptions = {}): Promise<TaskResult> {
    const text = ["run", typeof skill === "string" ? skill : skill.name, ...wordsOf(input, options)].join(" ");
    return runTask(this.#services, text, options, async (task) => {
      await this.list();
      return this.#runAlone(task, typeof skill === "string" ? this.#named(skill) : skill, input);
    });
  }

  /** Runs `work` as a task, with the context that a skill gets. It adds nothing to the conversation by itself. */
  perform(
    text: string,
    work: (context: SkillContext) => Promise<StepResult>,
    options: TaskOptions = {},
  ): Promise<TaskResult> {
    return runTask(this.#services, text, options, async (task) =>
      outcomeOf(await work(contextAt(this.#position(task))), text),
    );
  }

  /** Has each skill drop what it keeps between tasks. */
  async reset(): Promise<void> {
    const keeping = [...this.#registered.values(), ...this.#known.values()].filter((skill) => skill.reset);
    await Promise.all([...new Set(keeping)].map((skill) => skill.reset?.()));
  }

  /** A file that is attached makes it another request. */
  async #repeatIn(task: Task, skills: readonly Skill[]): Promise<Repeat | undefined> {
    const { stdin, attachments = [] } = task.options;
    if (attachments.length > (stdin ? 1 : 0)) return undefined;
    return findRepeat(task.text, skills, { cwd: contextAt(this.#position(task)).shell.cwd, piped: !!stdin });
  }

  #runAgain(task: Task, { skill, input }: Repeat): Promise<Outcome> {
    const run = [skill.name, ...wordsOf(input, {})].join(" ");
    task.emit({ type: "notice", level: "info", text: `This repeats a skill's example, so no model is asked: ${run}` });
    // The user's trust in a skill covers only a run that they started.
    return task.options.relayed
      ? this.#runAlone(task, skill, { ...input, final: true }, false)
      : this.#runAlone(task, skill, input);
  }

  async #runAlone(task: Task, skill: Skill, input: Input, direct: boolean = true): Promise<Outcome> {
    const { stdin, args, attachments = [], memory } = task.options;
    task.emit({ type: "message", message: requestMessage(task.text, attachments) });
    const result = await runSkill(this.#position(task), skill, input, { direct, canFinish: true, stdin, args });
    const answer: Message = { role: "assistant", content: result.output || "(no output)" };
    task.emit({ type: "message", message: answer });
    if (memory && result.ok) await memory.add([await questionOf(task, input), answer]);
    return outcomeOf(result, skill.name);
  }

  async #setting(task: Task): Promise<Setting> {
    const setting = settingAt(this.#position(task));
    return { ...setting, model: await setting.context.model() };
  }

  #position(task: Task): Position {
    return {
      services: this.#services,
      task,
      skillNamed: (name) => this.#named(name),
      skills: [],
      signal: task.signal,
      handover: {},
    };
  }

  #named(name: string): Skill {
    const skill = this.#registered.get(name) ?? this.#known.get(name);
    if (skill) return skill;
    throw unknownSkill(name, this.#known.keys());
  }
}

/** A skill that takes nothing, or just a goal in words, needs no model call to fill in its input. */
function inputFromTask({ parameters }: Skill, text: string): Input | undefined {
  const names = Object.keys(parameters?.properties ?? {}).filter((name) => name !== "final");
  const goal = names.find((name) => ["goal", "task"].includes(name));
  if (names.length === 0) return {};
  return goal && (parameters?.required ?? []).every((name) => name === goal) ? { [goal]: text } : undefined;
}

function wordsOf(input: Input, { args = [] }: TaskOptions): string[] {
  const written = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  return [...Object.entries(input).map(([key, value]) => `${key}=${written(value)}`), ...args];
}

/** What a run was given, as its memory keeps it. */
async function questionOf({ text, options }: Task, input: Input): Promise<Message> {
  const { stdin, attachments = [] } = options;
  const unattached = stdin && attachments.length === 0 && stdin.size <= 50 * LONGEST_REMEMBERED_INPUT;
  const piped = unattached ? (await bufferOf(stdin)).toString() : "";
  const given = sections(
    wordsOf(input, options).join(" "),
    piped.includes("\0") ? "" : shorten(piped.trim(), LONGEST_REMEMBERED_INPUT),
  );
  return requestMessage(given || text, attachments);
}

function outcomeOf({ ok, output, bytes, table }: StepResult, name: string): Outcome {
  if (!ok) return { answer: "", source: "value", failure: new AskError(output || `${name} failed.`) };
  return { answer: output, source: bytes ? "output" : "value", bytes, table };
}
