import { isAbsolute } from "node:path";
import { type Assistant, createAssistant } from "../../../assistant.ts";
import { isFile, isMarkdown, nameOfFile, skillFileIn } from "../../../compiler/files.ts";
import { unknownSkill, usageError } from "../../../core/errors.ts";
import { checkAnswer } from "../../../core/schema.ts";
import type { Skill, TaskFlows } from "../../../core/skill.ts";
import type { TaskResult } from "../../../core/task.ts";
import { readInputs, splitWords, type Typed } from "../../../flows/inputs/command-line.ts";
import type { FailedRun } from "../../../flows/resume/failed-run.ts";
import type { FlowSkill } from "../../../flows/skill.ts";
import { gatherAttachments, offerProject } from "../../setup/front-end.ts";
import { hostsOf, type Invocation } from "../../setup/options.ts";
import { readPiped } from "../../setup/piped.ts";
import { columns, printResult } from "../output.ts";
import type { Subcommand } from "../subcommand.ts";
import { type CommandLine, withAssistant } from "../task.ts";

const FLOW_FILE = /\.(?:json|md|markdown|m?ts)$/i;

export const subcommands: Subcommand[] = [
  {
    name: "run",
    operands: "NAME|FILE [key=value…] [ARG…]",
    summary: "Run a skill or a flow, with no model call to select it",
    options: [
      { long: "from-failure", help: "Go on with its last failed run in this folder, at the failed step" },
      { long: "memory", value: "NAME", help: "Let its prompts see the earlier runs that had this name" },
      { long: "memory-kind", value: "KIND[:N]", help: "full, window or summary, with N runs sent whole" },
    ],
    ownHelp: true,
    fits: isMeant,
    run,
  },
];

function run(invocation: Invocation): Promise<number> {
  const { flags } = invocation;
  if (hostsOf(flags).length < 2) return withAssistant(invocation, (frame) => start(invocation, frame));
  for (const flag of ["continue", "resume", "from-failure", "sandbox", "memory"])
    if (flags.has(flag)) throw usageError(`--${flag} cannot be used with several hosts.`);
  // The frame's own assistant stays on this machine, where the skill and its inputs are checked once for all hosts.
  const local = ["host", "workdir", "dry-run", "diff"].reduce((rest, flag) => rest.without(flag), flags);
  return withAssistant({ ...invocation, flags: local }, (frame) => start(invocation, frame));
}

/** A mistyped name must never reach the model from cron, while `ask run the unit tests` is a task. */
async function isMeant({ operands: [target, ...words], flags, env }: Invocation): Promise<boolean> {
  if (target === undefined || flags.has("from-failure")) return true;
  const isWord = !/\s/.test(target);
  if (isWord && (words.length === 0 || FLOW_FILE.test(target) || splitWords(words.slice(0, 1)).pairs.length > 0))
    return true;
  if (namesFile(target)) return true;
  const workdir = flags.has("host") ? undefined : flags.value("workdir");
  const { skills } = createAssistant({ env, workdir, persist: !flags.has("no-persistence") });
  return named(target, await skills.list()) !== undefined;
}

async function start(invocation: Invocation, frame: CommandLine): Promise<TaskResult | undefined> {
  const { operands, literal, flags } = invocation;
  const { assistant, signal } = frame;
  const [target = "", ...words] = operands;
  if (flags.has("skill")) throw usageError("--skill does not work with ask run.", "For a task, put -- before it.");
  await offerProject(frame, flags);
  const skill = await frame.sayingOnce((drop) => find(target, assistant, drop));
  if (flags.has("help")) {
    const help = await helpOn(skill, target);
    return void printResult(flags, { help }, help);
  }

  const typed = splitWords(words, literal);
  const resume = flags.has("from-failure") ? await failedRun(skill, typed, assistant) : undefined;
  const input = await readInputs(skill, typed.pairs, resume?.values ?? {}, target);
  const schemaFile = flags.value("schema");
  const schema =
    schemaFile === undefined ? undefined : await (await import("../schema-file.ts")).readSchema(schemaFile);
  const stdin = await readPiped(flags, signal);
  // A flow passes piped input to its first step, and to a model only where a prompt asks for it.
  const attachments = await gatherAttachments(flags, "flow" in skill ? undefined : stdin, frame);
  const args = typed.args.length > 0 ? typed.args : resume?.args;
  const memory =
    flags.has("memory") || flags.has("memory-kind")
      ? await (await import("../../../memory/disk-driver.ts")).namedMemory(
          flags.value("memory"),
          flags.value("memory-kind"),
          assistant,
        )
      : undefined;
  const execute = (runner: Assistant, own: Skill): Promise<TaskResult> =>
    runner.skills.execute(launched(own, { typed: target, resume: resume?.token, schema }), input, {
      args,
      stdin,
      attachments,
      memory,
      signal,
    });
  const hosts = hostsOf(flags);
  if (hosts.length < 2) return execute(assistant, skill);
  const { onEachHost } = await import("../hosts.ts");
  return onEachHost(hosts, invocation, frame, async (remote) => execute(remote, await find(target, remote)));
}

function namesFile(target: string): boolean {
  return FLOW_FILE.test(target) ? isFile(target) : target.includes("/") && skillFileIn(target) !== undefined;
}

/** By its name, or else by its file's, as in `ask skills`: a title gives a skill another name than its file has. */
function named(target: string, skills: readonly Skill[]): Skill | undefined {
  const word = target.normalize();
  return (
    skills.find(({ name }) => name === word) ??
    skills.find(({ source = "" }) => isAbsolute(source) && nameOfFile(source) === word)
  );
}

async function find(target: string, assistant: Assistant, dropNotices?: (file: string) => void): Promise<Skill> {
  const load = async (path: string): Promise<Skill> =>
    /\.json$/i.test(path)
      ? (await import("../../../flows/json/file.ts")).loadFlowSkill(path, assistant)
      : (await import("../../../compiler/load.ts")).loadSkillFile(path, assistant);
  if (namesFile(target)) return load(target);

  const skills = await assistant.skills.list();
  const skill = named(target, skills);
  // A listed module loads itself, once it has checked that its content is trusted.
  const source = skill?.source;
  if (skill && !(source && isMarkdown(source))) return skill;
  if (source)
    return load(source).catch((error: unknown) => {
      // The listing has warned of this same broken file.
      dropNotices?.(source);
      throw error;
    });
  if (FLOW_FILE.test(target)) throw usageError(`There is no file ${target}.`);
  const asTask = `For a task, put it in quotes: ask "run ${target}"`;
  if (isFile(target)) throw usageError(`${target} is not a skill or a flow, which end in .md, .json or .ts.`, asTask);
  const names = skills.map(({ name }) => name);
  throw unknownSkill(target, names, asTask);
}

async function failedRun(skill: Skill, { pairs, args }: Typed, assistant: Assistant): Promise<FailedRun> {
  const { loadFailedRun } = await import("../../../flows/resume/failed-run.ts");
  const failed = loadFailedRun({ host: assistant, flow: skill.source ?? skill.name, workdir: assistant.workdir });
  if (!failed) {
    const fix = "A run is kept for a week, if one of its steps had finished. Run it without --from-failure.";
    throw usageError(`${skill.name} has no failed run to go on with in this folder.`, fix);
  }
  const given = new Set([...Object.keys(failed.values), ...pairs.map(([key]) => key.replaceAll("-", "_"))]);
  const withheld = Object.keys(failed.digests).find((key) => !given.has(key));
  if (withheld)
    throw usageError(`The input ${withheld} was not kept, as it looks like a secret.`, `Add ${withheld}=… again.`);
  if (!failed.args && args.length === 0)
    throw usageError("The arguments were not kept, as they held a secret.", "Give them again.");
  return failed;
}

function launched(skill: Skill, launch: NonNullable<TaskFlows["launch"]>): Skill {
  const execute: Skill["execute"] = async (input, context) => {
    context.flows.launch = launch;
    const result = await skill.execute(input, context);
    // A flow has checked its last step against the schema.
    if (!launch.schema || context.flows.started > 0) return result;
    if (typeof result !== "string" && !result.ok) return result;
    const answer = await checkAnswer(launch.schema, typeof result === "string" ? result : result.output);
    if (answer.problem === undefined) return JSON.stringify(answer.value, null, 2);
    return { ok: false, output: `The result does not fit the schema: ${answer.problem}.` };
  };
  return { ...skill, execute };
}

async function helpOn(skill: Skill, target: string): Promise<string> {
  const { usage, rows } = (await import("../../../flows/inputs/help.ts")).inputHelp(skill);
  const examples = skill.examples?.slice(0, 5).map((example) => `  ask ${example}`) ?? [];
  return [
    `Usage: ${["ask run", target, usage, (await mayTakeArguments(skill)) && "[ARG…]"].filter(Boolean).join(" ")}`,
    skill.description,
    rows.length > 0 && `Inputs:\n${columns(rows.map(([typed, about]) => [`  ${typed}`, about]))}`,
    examples.length > 0 && `Or in words:\n${examples.join("\n")}`,
    skill.source && `From: ${skill.source}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

async function mayTakeArguments(skill: Skill | FlowSkill): Promise<boolean> {
  if (!("flow" in skill)) return true;
  const { inspectFlow } = await import("../../../flows/check/check.ts");
  return (await import("../../../flows/check/unused-arguments.ts")).takesArguments(await inspectFlow(skill.flow));
}
