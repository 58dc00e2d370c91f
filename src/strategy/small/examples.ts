import { join } from "node:path";
import { rank } from "../../base/rank.ts";
import type { Example, Hint } from "../../core/skill.ts";
import { likenessTo } from "../../memory/likeness.ts";
import { describeSystem } from "../../shell/system.ts";
import { type Environment, homeFolder, packageRoot } from "../../store/paths.ts";
import { harmlessTo, likeness, nearestExamples, readExamples } from "./cookbook.ts";
import { type Levers, leversIn } from "./levers.ts";
import type { Tools } from "./task/actions/commands.ts";
import type { Place } from "./task/look/survey.ts";

/** What a small model's prompts are made from. */
export interface Coaching {
  levers: Levers;
  /** Such as `Debian 12`. */
  os: string;
  tools: Tools;
  place: Omit<Place, "cwd">;
  /** The examples for a task, but for those in the prompt already. What worked for this user wins over the cookbook. */
  examplesFor(task: string, shown: readonly Example[], recalled?: readonly Example[]): Retrieved;
  /** Those of the cookbook for one program that share most words with a task, the best last. */
  examplesOf(program: string, task: string): Example[];
}

export interface Retrieved {
  /** To show as earlier turns, from which a model takes idioms. */
  near: Example[];
  /** One that asks nearly the same. It goes into the request, since a chat model shies from repeating a turn. */
  twin?: Example;
  /** When the twin differs only in names: how the command must start, such as `gzip -k`, and what may not follow. */
  opening?: string;
  stop?: string[];
}

/** Each costs about 40 tokens that no server has cached. */
const RETRIEVED = 2;
/** A long request has a word or two in common with any lesson, which would then push out a better example. */
const LEAST_SHARE = 0.2;
const OPENING = /^[a-z][\w-]+(?= |$)(?: -[A-Za-z]+(?= |$))*/;
const NAME = /[\w.-]*\w/g;
/** Without its folder. `find` is as often the English word. */
const PROGRAM = /(?:^|&& )(?:\w+=\S* |(?:ba)?sh |sudo )*(?:\S*\/)?(?!find )([\w.-]+)/g;

export function coachingFor(env: Environment, secrets: Pick<Place, "isSecretFile" | "holdsSecret">): Coaching {
  const levers = leversIn(env);
  const { os, tools } = describeSystem(env);
  const shipped = join(packageRoot(), "hints");
  let cookbook: Example[] | undefined;
  return {
    levers,
    os,
    tools,
    place: { home: homeFolder(env), ...secrets },
    examplesOf(program: string, task: string): Example[] {
      cookbook ??= readExamples(shipped, tools);
      const own = levers.retrieval
        ? harmlessTo(task, cookbook).filter(({ command }) => command.startsWith(`${program} `))
        : [];
      const best = rank(task, own, ({ request }) => request).slice(0, RETRIEVED + 1);
      return best.map(({ item }) => item).reverse();
    },
    examplesFor(task: string, shown: readonly Example[], recalled: readonly Example[] = []): Retrieved {
      const own = harmlessTo(task, recalled);
      const precedent = own.find((example) => likeness(task, example) || runsTheSame(task, example));
      if (precedent) return { near: [], twin: precedent };
      const related = own.filter(({ request }) => likenessTo(task)(request).share >= LEAST_SHARE).slice(0, 1);
      if (!levers.retrieval) return { near: related };
      cookbook ??= readExamples(shipped, tools);
      const nearest = nearestExamples(task, cookbook, RETRIEVED);
      const twin = levers.twin ? nearest.findLast((example) => likeness(task, example)) : undefined;
      const unseen = nearest.filter(({ command }) => !shown.some((one) => one.command === command));
      if (!twin) return { near: [...unseen, ...related].slice(-RETRIEVED) };
      if (likeness(task, twin) !== "same") return { near: [], twin };
      const stop = [" |", " >"].filter((stage) => !`${twin.command} ${task}`.includes(stage.trim()));
      return { near: [], twin, opening: OPENING.exec(twin.command)?.[0], stop };
    },
  };
}

/** The task names a program that the example runs, and has more than that one word in common with it. */
function runsTheSame(task: string, { request, command }: Example): boolean {
  const named = new Set(task.match(NAME));
  const programs = [...command.matchAll(PROGRAM)].map(([, program = ""]) => program);
  return programs.some((program) => named.has(program)) && likenessTo(task)(request, command).words > 1;
}

/** The request, after the example that it is to follow. */
export function withTwin(task: string, twin: Example | undefined): string {
  return twin ? `${adviceOf(twin)}\nNow ${task}` : task;
}

export function adviceOf({ request, command }: Example): string {
  return `To ${request}, use: ${command}`;
}

/** The user's and the project's advice, with the facts. Shipped advice gives way to worked examples. */
export function ownHints(hints: readonly Hint[]): Hint[] {
  return hints.filter(({ shipped, example }) => !shipped && !example);
}

/** The commands that lessons and solved tasks show, best first. */
export function recalledIn(hints: readonly Hint[]): Example[] {
  return hints.flatMap(({ example }) => example ?? []);
}
