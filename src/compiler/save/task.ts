import { shorten } from "../../base/text.ts";
import { usageError } from "../../core/errors.ts";
import type { AskEvent, EventOf } from "../../core/events.ts";
import type { Input } from "../../core/skill.ts";
import type { Paths } from "../../store/paths.ts";
import { findSession, lastSession, listSessions, readSession } from "../../store/sessions/sessions.ts";

/** A step that the model took, with what happened inside it. */
export interface TakenStep {
  name: string;
  input: Input;
  ok: boolean;
  output: string;
  details?: Input;
  /** As it really ran, which the user may have edited. */
  ran?: EventOf<"command_end">;
  /** It passed the gate as more than a `read`. */
  changes: boolean;
  inner: TakenStep[];
}

export interface SolvedTask {
  request: string;
  workdir: string;
  steps: TakenStep[];
  /** The model's closing words, or the last command's output. */
  answer: string;
  /** The result was the last command's output, and not the model's words. */
  endedInOutput: boolean;
  /** The temporary file that commands read piped input from. */
  piped?: string;
  /** The names of the files, and of the piped input, that came with the request. */
  attached: string[];
  /** Its commands ran on another machine. */
  remote: boolean;
  session?: string;
  /** In milliseconds. */
  began: number;
  ended: number;
  /** The turns of the conversation that led up to it, which it may build on. */
  earlier: Pick<SolvedTask, "request" | "steps" | "answer">[];
}

const EARLIER_TURNS = 3;

/** The last task of a session: the given one, or else this folder's last, or else the last of all. */
export function lastTask(paths: Paths, workdir: string, session?: string): SolvedTask {
  const entry = session ? findSession(paths, session) : (lastSession(paths, workdir) ?? listSessions(paths)[0]);
  const tasks = tasksIn(entry ? readSession(entry).events : []);
  // A "thanks" or a `/compact` after the work is not what the user means to keep.
  const events = tasks.findLast((task) => !isOnlyTalk(task)) ?? tasks.at(-1) ?? [];
  const [start] = events;
  if (start?.type !== "task_start") throw usageError("There is no task to keep yet.", "Solve one with ask first.");
  const end = events.find((event) => event.type === "task_end");
  if (end?.status !== "done") {
    throw usageError(
      `The last task, ${JSON.stringify(shorten(start.task, 80))}, did not succeed.`,
      (where) =>
        `Solve it first, or ${where === "shell" ? "name another session with --resume ID" : "open another session"}.`,
    );
  }
  return {
    request: start.task,
    workdir: start.remote?.workdir ?? start.workdir,
    steps: stepsOf(events),
    endedInOutput: end.source === "output",
    piped: start.piped,
    attached: events.flatMap((event) =>
      event.type === "message" && event.message.role === "user" ? (event.message.attachments ?? []) : [],
    ),
    ...{ answer: end.answer, remote: start.remote !== undefined, session: entry?.id },
    ...{ began: timeOf(start) ?? 0, ended: timeOf(end) ?? Date.now() },
    earlier: tasks.slice(0, tasks.indexOf(events)).slice(-EARLIER_TURNS).map(turnOf),
  };
}

/** The steps that did something themselves, in order: a pipeline's calls in place of the pipeline. */
export function leavesOf(steps: readonly TakenStep[], isInner: boolean = false): TakenStep[] {
  return steps.flatMap((step) => {
    // Each step of a pipeline's plan has a name of the model's choice, and holds the call.
    const isPlanned = isInner && !step.name.includes(".") && !step.ran;
    const holdsCalls = step.name === "pipeline" || step.name === "browser" || isPlanned;
    return step.inner.length > 0 && holdsCalls ? leavesOf(step.inner, true) : step;
  });
}

/** The session's record of an event has the time, which the event itself has not. */
function timeOf(event: AskEvent): number | undefined {
  return "at" in event ? Date.parse(String(event.at)) : undefined;
}

function turnOf(events: readonly AskEvent[]): SolvedTask["earlier"][number] {
  return {
    request: events.find((event) => event.type === "task_start")?.task ?? "",
    steps: stepsOf(events),
    answer: events.find((event) => event.type === "task_end")?.answer ?? "",
  };
}

function tasksIn(events: readonly AskEvent[]): AskEvent[][] {
  const tasks: AskEvent[][] = [];
  for (const event of events) {
    if (event.type === "task_start") tasks.push([]);
    tasks.at(-1)?.push(event);
  }
  return tasks;
}

function isOnlyTalk(task: readonly AskEvent[]): boolean {
  return (
    task.some((event) => event.type === "task_end" && event.status === "done") &&
    task.every((event) => event.type !== "step_start" || event.name === "direct")
  );
}

function stepsOf(events: readonly AskEvent[]): TakenStep[] {
  const outermost: TakenStep[] = [];
  const steps = new Map<string | undefined, TakenStep>();
  for (const event of events) {
    const step = steps.get(event.type === "step_end" ? event.id : event.step);
    if (event.type === "step_start") {
      const started = { name: event.name, input: event.input, ok: false, output: "", changes: false, inner: [] };
      steps.set(event.id, started);
      (step?.inner ?? outermost).push(started);
    }
    if (!step) continue;
    if (event.type === "step_end") Object.assign(step, { ok: event.ok, output: event.output, details: event.details });
    if (event.type === "command_end") step.ran = event;
    if (event.type === "approval") step.changes = true;
  }
  return outermost;
}
