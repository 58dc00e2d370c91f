// One run of a flow, in order: `check/` finds its mistakes, `approval.ts` asks once, and `step.ts` runs each step by
// its kind (`kinds/`). After a failure `repair/` offers the model's help, and `resume/` keeps what is done.

import type { Bytes } from "../base/bytes.ts";
import { AskError, type Fix, messageOf } from "../core/errors.ts";
import type { JsonSchema } from "../core/model.ts";
import type { Input, Skill, SkillContext, StepResult } from "../core/skill.ts";
import { approveRun, type Foresight, foreseeRun } from "./approval.ts";
import { type Inspection, inspectFlow, problemsError } from "./check/check.ts";
import type { FlowNode } from "./check/graph.ts";
import { nodesOf, resultNode } from "./check/graph.ts";
import type { Flow } from "./flow.ts";
import { CommandFailure, quoted } from "./kinds/shell.ts";
import type { Output, Outputs } from "./output.ts";
import { dropFailedRun, keyOf } from "./resume/folder.ts";
import type { FlowOptions } from "./skill.ts";
import { runStep } from "./step.ts";

/** One run of a flow. */
export interface Run extends Omit<Inspection, "problems"> {
  flow: Flow;
  options: FlowOptions;
  context: SkillContext;
  /** The inputs, with their defaults. */
  values: Input;
  args: readonly string[];
  stdin: Bytes | undefined;
  /** Of the steps that have finished. */
  outputs: Outputs;
  /** The step whose output may be shown as it comes, since it is sure to be the task's result. */
  streamed: FlowNode | undefined;
  /** How a command names this flow. */
  target: string;
  /** It is a step of another flow. */
  nested: boolean;
  /** The skills that its steps may use. Listing them reads folders, so it is done once. */
  skills?: Promise<readonly Skill[]>;
  /** A step's id in the task's events. */
  idOf(node: FlowNode): string;
}

const DEFAULT_CONCURRENCY = 16;

/** Checks the flow, has it approved once, runs its steps, and on a failure offers repair and keeps what is done. */
export async function runFlow(
  flow: Flow,
  options: FlowOptions,
  input: Input,
  context: SkillContext,
): Promise<StepResult> {
  const { flows } = context;
  const nested = flows.running > 0;
  const final = context.canFinish && (context.direct || (input.final === true && !flow.inputs?.final));
  const schema = nested ? undefined : flows.launch?.schema;
  const run = await begin({ flow: withSchema(flow, schema), options, context, nested }, input, final);
  flows.running += 1;
  try {
    if (flows.launch?.resume) await (await import("./resume/resume.ts")).restore(run);
    const failure = await runSteps(run, context.direct && !nested);
    if (failure) return await fail(run, failure);
  } finally {
    flows.running -= 1;
  }
  const { host } = options;
  if (host?.persist && context.direct) dropFailedRun(keyOf(run, host));
  const { bytes, account, isText } = run.outputs.get(resultNode(run.nodes)) as Output;
  const output = account || (context.direct || nested ? "" : "[Succeeded with no output]");
  return { ok: true, final, output, ...(!isText && { bytes }) };
}

/** Checks and rates the flow as `runFlow` does, and runs no step. */
export async function foreseeFlow(
  flow: Flow,
  options: FlowOptions,
  input: Input,
  context: SkillContext,
): Promise<Foresight> {
  return foreseeRun(await begin({ flow, options, context, nested: false }, input, false));
}

async function begin(
  given: Pick<Run, "flow" | "options" | "context" | "nested">,
  input: Input,
  final: boolean,
): Promise<Run> {
  const { flow, options, context, nested } = given;
  const { flows } = context;
  const { nodes, templates, problems } = await inspectFlow(flow);
  if (problems.length > 0) throw problemsError(problems, options.source ?? flow.name);
  if (flow.programs) await (await import("./check/programs.ts")).requirePrograms(flow, options.host, context);
  const last = resultNode(nodes);
  const isSure =
    !last.step.retries && !last.step.schema && nodes.every((node) => node === last || node.children.length > 0);
  const prefix = ++flows.started === 1 ? flow.name : `${flow.name}#${flows.started}`;
  const run: Run = {
    ...{ ...given, nodes, templates, args: context.args, stdin: context.stdin, outputs: new Map() },
    values: Object.fromEntries(Object.entries(input).filter(([name]) => Object.hasOwn(flow.inputs ?? {}, name))),
    streamed: final && isSure ? last : undefined,
    target: quoted((!nested && flows.launch?.typed) || flow.name),
    idOf: ({ id }) => `${prefix}/${id}`,
  };
  // A run that is taken up again has the arguments that it began with.
  if (run.args.length > 0 && !flows.launch?.resume)
    (await import("./check/unused-arguments.ts")).refuseUnusedArguments(run);
  return run;
}

function withSchema(flow: Flow, schema: JsonSchema | undefined): Flow {
  const last = schema && resultNode(nodesOf(flow))?.step;
  return last ? { ...flow, steps: flow.steps.map((step) => (step === last ? { ...step, schema } : step)) } : flow;
}

async function runSteps(run: Run, mayRepair: boolean): Promise<Failure | undefined> {
  const { flow, nodes, outputs, context, idOf } = run;
  const approved = await approveRun(run);
  const open = nodes.filter((node) => !outputs.has(node));
  const steps = open.map((node) => ({
    id: idOf(node),
    name: node.id,
    needs: node.parents.filter((parent) => !outputs.has(parent)).map(idOf),
  }));
  context.emit({ type: "plan", steps });
  for (;;) {
    const failure = await schedule(nodes, outputs, flow.concurrency ?? DEFAULT_CONCURRENCY, async (node) => {
      context.signal.throwIfAborted();
      return runStep(node, run, approved.get(node));
    });
    if (!failure || !mayRepair || context.signal.aborted) return failure;
    const output = await (await import("./repair/repair.ts")).offerRepair(run, failure);
    if (!output) return failure;
    outputs.set(failure.node, output);
  }
}

/** The model that selected the skill gets a result to act on, and the user gets an error with the way on. */
async function fail(run: Run, { node, error }: Failure): Promise<StepResult> {
  const { flow, context, nodes, outputs, nested } = run;
  const known = error instanceof AskError ? error : undefined;
  const stopped = context.signal.aborted || known?.kind === "refused" || known?.kind === "interrupted";
  const message = `Step ${node.id} of ${flow.name} ${stopped ? "did not finish" : "failed"}: ${messageOf(error)}`;
  if (!context.direct) {
    if (stopped) throw error;
    const done = nodes.filter((one) => outputs.has(one)).map(({ id }) => id);
    const finished = done.length > 0 && `[These steps had finished: ${done.slice(-20).join(", ")}]`;
    return {
      ok: false,
      output: [message, error instanceof CommandFailure && error.excerpt, finished].filter(Boolean).join("\n"),
    };
  }
  // A dry run has not failed, and must not take the place of a run that has.
  if (known?.name === "DryRunStop") throw known;
  const wayOn = await (await import("./resume/resume.ts")).keep(run);
  const advice = nested ? undefined : wayOn;
  // An interrupted task reports only that, so the way on goes before it.
  if (advice && context.signal.aborted) context.emit({ type: "notice", level: "info", text: advice });
  const fix: Fix = (where) => [known?.fixFor(where), advice].filter(Boolean).join(" ") || undefined;
  throw new AskError(message, { kind: (stopped && known?.kind) || "failed", fix, cause: error });
}

export interface Failure {
  node: FlowNode;
  error: unknown;
}

/**
 * Runs each step that has no output yet as soon as its parents have, `limit` at a time. After a failure no more are
 * started, but those that are running finish, so that no effect is left half done. Resolves to the first failure.
 */
function schedule(
  nodes: readonly FlowNode[],
  outputs: Outputs,
  limit: number,
  work: (node: FlowNode) => Promise<Output>,
): Promise<Failure | undefined> {
  const open = nodes.filter((node) => !outputs.has(node));
  const waiting = new Map(open.map((node) => [node, node.parents.filter((parent) => !outputs.has(parent)).length]));
  const ready = open.filter((node) => waiting.get(node) === 0);
  let [next, running] = [0, 0];
  let failure: Failure | undefined;

  return new Promise((resolve) => {
    const start = async (node: FlowNode): Promise<void> => {
      running += 1;
      try {
        outputs.set(node, await work(node));
        for (const child of node.children) {
          waiting.set(child, (waiting.get(child) ?? 0) - 1);
          if (waiting.get(child) === 0) ready.push(child);
        }
      } catch (error) {
        failure ??= { node, error };
      }
      running -= 1;
      advance();
    };
    const advance = (): void => {
      while (!failure && running < limit && next < ready.length) void start(ready[next++] as FlowNode);
      if (running === 0) resolve(failure);
    };
    advance();
  });
}
