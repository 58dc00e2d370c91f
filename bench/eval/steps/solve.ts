import { spawnSync } from "node:child_process";
import type { AskEvent } from "../../../src/core/events.ts";
import { GIVE_UP } from "../../../src/core/messages.ts";
import type { AssistantMessage, Model } from "../../../src/core/model.ts";
import { parseJson } from "../../../src/core/schema.ts";
import type { Attempt } from "../runs.ts";
import { attemptTask } from "./attempt.ts";
import { runAsk } from "./cli.ts";
import type { StepTask } from "./tasks.ts";

export interface Solving {
  seconds: number;
  steps?: number;
  /** The `state` of an earlier solution, to start from. */
  state?: string;
}

export interface Solution extends Attempt {
  /** How many calls the model made. */
  steps: number;
  /** All of `ASK_HOME` afterwards. */
  state: string;
}

const STATE = "/root/.ask";

/** Runs the real `ask --auto` on a task, and checks what it leaves. */
export async function solveWithAsk(
  task: Pick<StepTask, "request" | "fixture" | "check">,
  model: Model,
  stage: string,
  { seconds, steps, state }: Solving,
): Promise<Solution> {
  const fixture = `${task.fixture}
    mkdir ${STATE}
    ${state ? `echo ${state} | base64 -d | tar xz -C ${STATE}` : ""}`;
  const { outcome, exchanges } = await runAsk(task.request, { model, stage, home: STATE, steps }, (solver, binds) =>
    attemptTask({ ...task, fixture }, solver, { seconds, binds, keep: STATE }),
  );
  const text = [
    ...exchanges.flatMap(({ reply }) => accountOf(reply)),
    outcome.objection && `check: ${outcome.objection}`,
  ];
  const error = outcome.exitCode === 0 ? undefined : `exit status ${outcome.exitCode}: ${outcome.log.slice(-300)}`;
  const calls = callsIn(outcome.kept) - callsIn(state);
  const account = text.filter(Boolean).join("\n");
  return { passed: outcome.passed, text: account, error, steps: calls, state: outcome.kept };
}

/** The sessions are counted, since the embedded model's replies become calls only inside the sandbox. */
function callsIn(state = ""): number {
  const sessions = archived(state, "sessions/*.jsonl");
  return sessions
    .split("\n")
    .map((line) => parseJson(line) as AskEvent | undefined)
    .flatMap((event) => (event?.type === "message" && event.message.role === "assistant" && event.message.calls) || [])
    .filter(({ name }) => name !== GIVE_UP.name).length;
}

/** The text of the files of a `state` that match `pattern`. The archive is the sandbox's, so it is only read. */
export function archived(state: string, pattern: string): string {
  const input = Buffer.from(state, "base64");
  // The system's own tar, which made the archive.
  const options = { input, encoding: "utf8", maxBuffer: 64 << 20, env: { PATH: "/usr/bin:/bin" } } as const;
  return spawnSync("tar", ["xzO", "--wildcards", `./${pattern}`], options).stdout;
}

export function accountOf({ content, calls = [] }: AssistantMessage): string[] {
  return [content, ...calls.map((call) => `${call.name} ${call.arguments}`)];
}
