// A task's own steps as a draft, with inputs where code can put them. It needs no model, and knows what it leaves out.

import { resolve } from "node:path";
import { MASK } from "../../base/mask.ts";
import { shorten } from "../../base/text.ts";
import { usageError } from "../../core/errors.ts";
import type { Input } from "../../core/skill.ts";
import type { FlowInput } from "../../flows/flow.ts";
import { NUMBER } from "../../flows/template/from-values.ts";
import { inspect } from "../../store/files.ts";
import { inputWith } from "../author/reply.ts";
import type { DiscoveryHost } from "../find/discovery.ts";
import { figuresOf } from "../prove/figures.ts";
import type { Candidate } from "../prove/prove.ts";
import { valuesOf, variablesIn } from "./browsing.ts";
import { isDataOf, type KeptCall, textsIn } from "./calls.ts";
import type { Surrounding } from "./naming.ts";
import { fencesOf, type Kept, keptSteps } from "./steps.ts";
import { patternOf, substitute, type Variables } from "./substitute.ts";
import { leavesOf, type SolvedTask, type TakenStep } from "./task.ts";
import { candidateValues, fixedValues, isInPath, staysTheSame } from "./values.ts";
import { commandsOf, isStatic, wordsOf } from "./words.ts";

const SECRET_MARK = "ASK0SECRET";
/** A text that is written out and is longer than this is no mere heading. */
const LONGEST_LABEL = 120;

export class Transcript {
  /** What the user is to be told if this is what is saved. */
  readonly notes: string[] = [];
  /** The values that could be inputs. */
  readonly values: string[];
  /** What the model composed from what it had read, and a step merely writes out. */
  readonly composed: string | undefined;
  readonly #task: SolvedTask;
  readonly #host: DiscoveryHost;
  readonly #steps: Kept[];

  /** Throws a usage error when the steps cannot be kept as they are. */
  constructor(task: SolvedTask, host: DiscoveryHost) {
    this.#task = task;
    this.#host = host;
    const leaveOut = (step: string, why: string): unknown =>
      this.notes.push(`Left out, as it ${why}: ${shorten(step.split("\n", 1)[0] ?? "", 200)}`);
    const literal = keptSteps(task, leaveOut, host);
    if (literal.length === 0) throw usageError(`The last task, ${JSON.stringify(task.request)}, ran no step to keep.`);
    if (scriptsIn(literal).some((script) => script.includes("\r")))
      throw usageError("A command has a carriage return in it, which a markdown file cannot keep.");
    this.#steps = withoutPiped(withoutSecrets(literal, this.notes), task);
    const actions = this.#steps.flatMap((step) => (step.kind === "browser" ? (step.input.actions as Input[]) : []));
    for (const variable of variablesIn(actions))
      this.notes.push(`The password is not saved. Export it as ${variable}, or the skill asks for it.`);
    this.composed = composedIn(task);
    // With other values, the rest would change and that text would not.
    this.values = this.composed ? [] : candidateValues(task.request, scriptsIn(this.#steps), this.#calls);
  }

  get surrounding(): Surrounding {
    const { request, workdir } = this.#task;
    const python = this.#steps.flatMap((step) => (step.kind === "python" ? String(step.input.code) : [])).join("\n");
    const fences = fencesOf(
      this.#steps.filter(({ kind }) => kind !== "python"),
      new Map(),
      request,
      this.#host,
    );
    const kindAt: Surrounding["kindAt"] = (path) => {
      const stats = inspect(resolve(workdir, path));
      return stats && (stats.isDirectory() ? "folder" : "file");
    };
    return { request, python, kindAt, steps: [...fences.map(({ body }) => body), python].join("\n").trim() };
  }

  /** Without variables, every value stays as it was. */
  candidate(name: string, named: Variables = new Map()): Candidate {
    const { request, workdir } = this.#task;
    const isSound = staysTheSame(scriptsIn(this.#steps), named);
    const variables = isSound ? withWholePaths(named, this.#steps, workdir) : new Map<string, string>();
    const { steps } = this.surrounding;
    const inputs = Object.fromEntries([...variables].map(([value, key]) => [key, inputFor(value, steps)]));
    const fences = fencesOf(this.#steps, variables, request, this.#host);
    // The request has a path as the user gave it, and not as the model lengthened it.
    const given = [...(isSound ? named : variables)].map(([value, key]) => [key, inputFor(value, steps).default]);
    return {
      draft: { name, description: describe(request, named), inputs, fences },
      inputs: Object.fromEntries(given),
    };
  }

  /** The values of the request that no input stands for. */
  fixed(variables: Variables): string[] {
    return fixedValues(this.#task.request, scriptsIn(this.#steps), this.#calls, variables);
  }

  get #calls(): KeptCall[] {
    return this.#steps
      .filter((step) => step.kind !== "shell")
      .map((call) => (call.kind === "browser" ? { ...call, input: valuesOf(call.input.actions as Input[]) } : call));
  }
}

/** In a file's name, 07 is not 7. Either way a number takes digits alone, since it may stand in a program. */
function inputFor(value: string, steps: string): FlowInput {
  const input = inputWith(value);
  if (!NUMBER.test(value) || (input.type === "integer" && !isInPath(value, steps))) return input;
  return { type: "string", default: value, pattern: value.includes(".") ? "^[0-9.]+$" : "^[0-9]+$" };
}

/** The first text that a step wrote out word for word after a read, if it has figures of its own or is long. */
function composedIn({ steps, request, attached }: SolvedTask): string | undefined {
  const done = leavesOf(steps).filter(({ ok }) => ok);
  const firstRead = done.findIndex(({ changes, name }) => !changes || name === "python.run");
  const informed = attached.length > 0 ? done : firstRead < 0 ? [] : done.slice(firstRead + 1);
  // Rows that a call gave are handed on anew in each run.
  const texts = informed
    .filter(({ input }) => !done.some(({ output }) => isDataOf(output, input.rows)))
    .flatMap(writtenBy);
  const figure = texts.flatMap((text) => figuresOf(text.replace(/\S*[%\\/]\S*/g, ""), request))[0]?.text;
  return figure ? `the figure ${figure}` : texts.some((text) => text.length > LONGEST_LABEL) ? "a text" : undefined;
}

function writtenBy({ name, input, ran, changes }: TakenStep): string[] {
  const isProgram = /\.(?:py|sh|[cm]?js|rb|pl|awk|sql)\b/.test(String(input.path ?? ran?.command.split("\n", 1)[0]));
  if (isProgram) return [];
  if (/^(?:edit_file|files\.(?:write|edit)|sheets\.write|email\.send)$/.test(name))
    return [
      textsIn([input.new, input.content, input.body]).join("\n") + (input.rows ? JSON.stringify(input.rows) : ""),
    ];
  if (!ran || !changes) return [];
  const echoes = commandsOf(ran.command).filter((command) => /^(?:echo|printf)$/.test(command.name?.value ?? ""));
  const echoed = wordsOf(ran.command).filter(
    ({ command, word }) => command && echoes.some(({ pos }) => pos === command.pos) && isStatic(word),
  );
  const [, , document] = /^(?:cat|tee)\b.*<<-? ?['"]?(\w+).*\n([\s\S]*?)\n\1$/m.exec(ran.command) ?? [];
  return [
    ...echoed.map(({ word }) => word.value).filter((text) => !NUMBER.test(text) || text.length > 1),
    document ?? "",
  ];
}

/** `./"$file"` would fail for an absolute path, and `/work/"$file"` in another folder, so the value takes that start in. */
function withWholePaths(variables: Variables, steps: readonly Kept[], workdir: string): Variables {
  const scripts = scriptsIn(steps);
  const whole = (value: string): string => {
    const uses = scripts.join("\n").match(new RegExp(patternOf([value]), "gu"))?.length ?? 0;
    const isAlways = (path: string): boolean =>
      scripts.flatMap(wordsOf).filter(({ word }) => `${word.value}/`.startsWith(`${path}/`)).length === uses;
    return (uses > 0 && [`./${value}`, `${workdir}/${value}`].find(isAlways)) || value;
  };
  const widened = new Map([...variables].map(([value, name]) => [whole(value), name]));
  const fits = scripts.length === steps.length && widened.size === variables.size;
  return fits && staysTheSame(scripts, widened) ? widened : variables;
}

/** The log has a mask where a secret was. The skill reads each from the environment, which keeps it out of files. */
function withoutSecrets(steps: readonly Kept[], notes: string[]): Kept[] {
  const secrets = new Map<string, string>();
  const mark = (): string => {
    const serial = secrets.size + 1;
    const variable = `SECRET${serial > 1 ? `_${serial}` : ""}`;
    secrets.set(`${SECRET_MARK}${serial}X`, variable);
    notes.push(`A secret is not saved. Export it as ${variable} before you run the skill.`);
    return `${SECRET_MARK}${serial}X`;
  };
  const result = rewrite(steps, (script) => {
    const known = secrets.size;
    const rewritten = substitute(script.replaceAll(MASK, mark), secrets, true);
    const guards = [...secrets.values()].slice(known).map((variable) => `: "\${${variable}:?must be exported}"`);
    return [...guards, rewritten].join("\n");
  });
  const texts = result.flatMap((step) => (step.kind === "shell" ? step.script : textsIn(step.input)));
  if (!texts.some((text) => text.includes(MASK) || text.includes(SECRET_MARK))) return result;
  throw usageError(
    "A step has a secret where no variable can stand for it, and secrets are never saved.",
    "Export the secret, and solve the task again with the variable.",
  );
}

/** The file that held piped input is gone. A first step gets the same on standard input. */
function withoutPiped(steps: Kept[], { piped }: SolvedTask): Kept[] {
  if (piped === undefined) return steps;
  const uses = (some: readonly Kept[]): number => JSON.stringify(some).split(piped).length - 1;
  if (uses(steps) === 0) return steps;
  if (uses(steps) === 1 && steps[0]?.kind === "shell" && uses(steps.slice(0, 1)) === 1)
    return rewrite(steps, (script) => script.replace(piped, "/dev/stdin"));
  throw usageError(
    "The task read its piped input more than once, or not at the start, and a skill can do neither.",
    "Put the input in a file, and solve the task again with that.",
  );
}

/** The request, with the names of the inputs for their values. */
function describe(request: string, variables: Variables): string {
  const named = [...variables.keys()].filter((value) => /\w/.test(value));
  const name = (value: string): string => variables.get(value)?.toUpperCase() ?? value;
  const phrases = named.filter((value) => !/^\d+$/.test(value));
  const general = phrases.length > 0 ? request.replace(new RegExp(patternOf(phrases), "gu"), name) : request;
  return general.replace(/\b\d+\b/g, name).replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
}

function scriptsIn(steps: readonly Kept[]): string[] {
  return steps.flatMap((step) => (step.kind === "shell" ? step.script : []));
}

function rewrite(steps: readonly Kept[], change: (script: string) => string): Kept[] {
  return steps.map((step) => (step.kind === "shell" ? { ...step, script: change(step.script) } : step));
}
