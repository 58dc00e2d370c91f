// Sets up the loop for each of its three uses: selecting skills, suggesting a command, and a skill's own goal.

import { AskError, messageOf } from "./errors.ts";
import { type Action, type Loop, offered } from "./loop.ts";
import type { Memory, Recollection } from "./memory.ts";
import { backgroundSection } from "./messages.ts";
import type { FunctionSpec, Message, Model } from "./model.ts";
import { Offer } from "./offer.ts";
import { Pager } from "./pager.ts";
import type { NamedTool, Purpose, Request, Strategy } from "./request.ts";
import type { Handover, Input, Skill, SkillContext, StepResult, SubLoop } from "./skill.ts";
import type { RunOptions, Services, Task } from "./task.ts";
import type { Tool } from "./tool.ts";
import { toolRisk } from "./tool-call.ts";

/** Where a loop is to run. */
export interface Setting {
  services: Services;
  task: Task;
  context: SkillContext;
  unseen: SkillContext;
  model: Model;
  /** Nothing may change, and no model may be called. */
  preview?: boolean;
}

export type SkillRunner = (skill: Skill, input: Input, handover: Handover) => Promise<StepResult>;

interface Plan extends Pick<Request, "words" | "purpose" | "schema"> {
  /** The skills whose hints apply. */
  hintsOf: readonly string[];
  memory: Pick<Memory, "recollect"> | undefined;
  actions(): Promise<readonly Action[]> | readonly Action[];
}

/** The skill whose answer is a reply in plain text, so it needs no function. */
export const DIRECT = "direct";
export const COMMAND = "command";

const SUGGESTION: FunctionSpec = {
  name: COMMAND,
  description: "Suggest a command.",
  parameters: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
};

/** The main loop. Each skill is a function, so one call both selects it and carries its input. */
export async function taskLoop(
  setting: Setting,
  skills: readonly Skill[],
  options: RunOptions,
  run: SkillRunner,
): Promise<Loop> {
  const { services, task, context, model } = setting;
  const { allowance, tools } = await services.strategy(model);
  const offer = new Offer("skills", task.text, { ...allowance.skills, sparing: allowance.sparing });
  const open = skills
    .filter(({ name }) => name !== DIRECT && name === (options.skill ?? name))
    .map((skill) => ({ skill, offered: options.skill ? { ...skill, pinned: true, optional: false } : skill }));
  const originals = new Map(open.map(({ skill, offered }) => [offered, skill]));
  const remembering = options.skill || context.planning ? [] : (services.memory?.actions(context, options) ?? []);
  const lookUps = options.skill ? [] : (services.memory?.lookUps(context) ?? []);
  const acts = options.skill !== DIRECT;
  await services.memory?.ready();
  return openLoop(setting, {
    words: task.text,
    purpose: acts
      ? { type: "task", skill: options.skill, plan: context.planning && !allowance.sparing }
      : { type: "question" },
    schema: options.schema,
    hintsOf: acts ? [COMMAND, DIRECT] : [DIRECT],
    memory: services.memory,
    async actions(): Promise<Action[]> {
      // A server may tell its model's size and window only with its first reply.
      const caller = (await services.strategy(model)).allowance;
      const suitable: Skill[] = [];
      for (const skill of originals.keys())
        if (options.skill || !skill.isOffered || (await skill.isOffered(caller))) suitable.push(skill);
      return [
        ...offer.actions(suitable, (skill) => ({
          run: (input, canFinish) => run(originals.get(skill) ?? skill, input, { canFinish, caller }),
        })),
        ...tools.map((tool) => toolAction(tool, context)),
        ...[...remembering, ...(caller.sparing ? [] : lookUps)].filter(
          ({ spec }) => !open.some(({ skill }) => skill.name === spec.name),
        ),
      ];
    },
  });
}

/** Its one action takes a command for the answer. As in a task, the first that would not work here is sent back. */
export async function suggestionLoop(setting: Setting, shell: string): Promise<Loop> {
  const { task, context, services } = setting;
  let checked = shell !== "bash";
  const run = async ({ command }: Input): Promise<StepResult> => {
    const problems = checked ? [] : await context.shell.check(String(command));
    checked = true;
    if (problems.length > 0) return { ok: false, rejected: true, output: problems.join("\n") };
    return { ok: true, final: true, output: String(command) };
  };
  const loop = await openLoop(setting, {
    words: task.text,
    purpose: { type: "suggestion", shell },
    hintsOf: [COMMAND],
    memory: services.memory,
    actions: () => [{ spec: SUGGESTION, run }],
  });
  // The conversation keeps only the command that was suggested.
  return { ...loop, onMessage: () => {} };
}

/** A skill's own loop, over its tools and the `skills` that it may call. Its messages stay out of the conversation. */
export async function goalLoop(
  setting: Setting,
  owner: readonly string[],
  skills: readonly Skill[],
  { prompt, schema, tools, inOrder, system, present, temperature, needsTools }: SubLoop,
): Promise<Loop> {
  const { services, task, context, model } = setting;
  const { allowance } = await services.strategy(model);
  const offer = new Offer("tools", prompt, { ...allowance.tools, sparing: allowance.sparing });
  const pager = new Pager(allowance.page);
  const pinned = skills.map((skill) => ({ ...skill, pinned: true, optional: false }));
  const background = backgroundSection(context, prompt);
  const purpose: Purpose = { type: "goal", background, system, present, temperature, needsTools };
  return openLoop(setting, {
    words: prompt,
    purpose,
    schema,
    hintsOf: owner,
    memory: task.options.memory,
    actions: async () => [
      ...offer.actions([...pinned, ...((await tools?.()) ?? [])], (item) =>
        "execute" in item
          ? { run: (input) => context.runSkill(item.name, input) }
          : {
              concurrent: !inOrder,
              instructions: item.instructions,
              run: async (input) => pager.firstPage(await context.runTool(item, input)),
            },
      ),
      ...pager.actions(),
    ],
  });
}

/** Gathers the request: the words, the hints that match them, and as much history as the window has room for. */
async function openLoop({ services, task, context, unseen, model, preview }: Setting, plan: Plan): Promise<Loop> {
  const { words, purpose, schema } = plan;
  const strategy = (): Promise<Strategy> => services.strategy(model);
  const { allowance, tokensOf } = await strategy();
  const reader = { sparing: allowance.sparing, contextWindow: model.traits?.contextWindow };
  const looks = !allowance.sparing && (purpose.type === "task" || purpose.type === "suggestion");
  const findings = looks ? await services.lookAround?.(words) : undefined;
  const alone: Request = {
    ...{ words, purpose, schema, attachments: context.attachments, history: [] },
    surroundings: { system: services.system(), cwd: context.shell.cwd, remote: services.remote, ...findings },
    hints: services.hints(plan.hintsOf, task.text, reader),
  };
  // The first step takes these too, since choosing among a thousand skills is a tenth of a start.
  let opening = plan.memory ? await plan.actions() : undefined;
  const functions = offered(opening ?? []);
  const earlier: Recollection | undefined = await plan.memory?.recollect({
    ...{ model, allowance, preview, request: words, emit: context.emit },
    get spent(): number {
      return tokensOf(alone, functions);
    },
  });
  return {
    request: { ...alone, history: earlier?.messages ?? [], hints: [...alone.hints, ...(earlier?.hints ?? [])] },
    model,
    strategy,
    async actions(messages: readonly Message[]): Promise<readonly Action[]> {
      const actions = opening ?? (await plan.actions());
      opening = undefined;
      // A model that has nothing else to call is only to answer, so it gets no look-up either.
      return actions.length > 0 && earlier ? [...actions, ...earlier.actions(messages)] : actions;
    },
    onMessage: (message) => context.emit({ type: "message", message }),
    context,
    unseen,
    async tryTool(named: NamedTool, input: Input): Promise<StepResult> {
      try {
        const tool = await toolNamed(named, context);
        const { level, reason } = await toolRisk(tool, input);
        return level === "read" ? await unseen.runTool(tool, input) : { ok: false, output: `That ${reason}.` };
      } catch (error) {
        context.signal.throwIfAborted();
        return { ok: false, output: messageOf(error) };
      }
    },
    steering: services.steering,
    maxSteps: task.meter.budget.steps,
  };
}

function toolAction(tool: NamedTool, context: SkillContext): Action {
  return {
    spec: { name: tool.function, description: "", parameters: { type: "object" } },
    hidden: true,
    lasting: true,
    run: async (input) => ({ ...(await context.runTool(await toolNamed(tool, context), input)), final: true }),
  };
}

async function toolNamed({ group, name }: NamedTool, { tools, signal }: SkillContext): Promise<Tool> {
  const tool = (await tools.open(group, signal)).tools.find((one) => one.name === name);
  if (!tool) throw new AskError(`There is no tool named ${group}.${name}.`);
  return { ...tool, name: `${group}.${name}` };
}
