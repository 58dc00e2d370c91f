import { expandHome } from "../../base/text.ts";
import type { Input } from "../../core/skill.ts";
import { quoted } from "../../flows/kinds/shell.ts";
import { renderActions, split, templatedActions } from "../../flows/template/from-values.ts";
import { homeFolder } from "../../store/paths.ts";
import { type Fence, renderInput } from "../author/render.ts";
import type { DiscoveryHost } from "../find/discovery.ts";
import { figuresOf, lacking, namesOf } from "../prove/figures.ts";
import { browserSteps } from "./browsing.ts";
import { boundInput, isDataOf, type KeptCall, textsIn } from "./calls.ts";
import { type Circumstances, scriptsOf } from "./commands.ts";
import { pythonStep } from "./python.ts";
import type { Variables } from "./substitute.ts";
import type { SolvedTask, TakenStep } from "./task.ts";
import { withVariables } from "./values.ts";
import { editCall, readCall, repeatable } from "./work.ts";

export type Kept = { kind: "shell"; script: string } | KeptCall;

type Host = Pick<DiscoveryHost, "settings" | "env">;

/** Says how to do again the steps of one kind that follow each other. */
type Keeper = (steps: readonly TakenStep[], circumstances: Circumstances, host: Host) => Kept[];

const SHAPING = "Give the data that the schema asks for, from this page's text alone:\n\n{{ input }}";

/** By the skill that took the step. Any other skill is called again, with the same input. */
const KEEPERS = new Map<string, Keeper>([
  ["command", (steps, circumstances) => scriptsOf(steps, circumstances).map((script) => ({ kind: "shell", script }))],
  ["pipeline", pipelineSteps],
  ["browser", browserSteps],
  ["read_file", (steps) => steps.map(readCall)],
  ["edit_file", (steps) => steps.map(editCall)],
  ["direct", () => []],
]);

/** The steps of a task that are worth doing again. */
export function keptSteps(task: SolvedTask, leaveOut: Circumstances["leaveOut"], host: Host): Kept[] {
  const { steps, workdir, endedInOutput } = task;
  const runs: TakenStep[][] = [];
  // A failed command may still have moved or exported, so its keeper sees it.
  for (const step of repeatable(steps.filter(({ ok, name }) => ok || name === "command"))) {
    if (runs.at(-1)?.[0]?.name === step.name) runs.at(-1)?.push(step);
    else runs.push([step]);
  }
  const isDrawnOn: Circumstances["isDrawnOn"] = ({ output }, later) => {
    const known = [task.request, ...later.map((step) => step.output)].join("\n");
    const figures = figuresOf(task.answer, known);
    return lacking(figures, output).length < figures.length || namesOf(task.answer, output, known).length > 0;
  };
  return runs.flatMap((run, at) => {
    const keeper = KEEPERS.get(run[0]?.name ?? "") ?? ((same) => same.map(callAgain));
    return keeper(run, { workdir, endedInOutput, leaveOut, isDrawnOn, more: at < runs.length - 1 }, host);
  });
}

/** With variables for values. Where a call was given an earlier call's whole output, it gets that call's new one. */
export function fencesOf(steps: readonly Kept[], variables: Variables, request: string, host: Host): Fence[] {
  const idOf = (at: number): string => `step${at + 1}`;
  const outputs = new Map<string, string>();
  const passedOn = new Set<string | undefined>();
  const fences = steps.map((step, at): Fence => {
    if (step.kind === "shell") return { info: "sh step", body: withVariables(step.script, variables) };
    if (step.kind === "python")
      return { info: `python step${programOf(host)}`, body: String(boundInput(step, variables).code) };
    if (step.kind === "browser") {
      const body = renderActions(templatedActions(step.input.actions as Input[], variables));
      return { info: `browser step id=${idOf(at)}`, body };
    }
    if (step.kind === "prompt") {
      const schema = JSON.stringify(step.schema).replace(/['`]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
      return { info: `prompt step id=${idOf(at)} schema='${schema}'`, body: SHAPING };
    }
    // Only an input is checked to be a number, so no output is put into a statement.
    const body = renderInput(boundInput(step, step.placeholder ? variables : new Map([...outputs, ...variables])));
    const read = [...body.matchAll(/\{\{ inputs\.(step\d+) /g)].map(([, id]) => id);
    for (const id of read) passedOn.add(id);
    const needs = read.length > 0 ? ` needs=${[...new Set([...read, idOf(at - 1)])].join(",")}` : "";
    const output = step.output.trimEnd();
    // What the user said too did not have to come from this call.
    if (split(request, [output]).length === 1) outputs.set(output, `inputs.${idOf(at)}`);
    const use = /\s/.test(step.use) ? `"${step.use}"` : step.use;
    return { info: `${step.kind} step id=${idOf(at)} use=${use}${needs}`, body };
  });
  // A read that is kept though no step takes its output is a part of the result.
  const shown = steps.flatMap((step, at) =>
    at === steps.length - 1 || (step.kind === "tool" && !step.changes && !passedOn.has(idOf(at))) ? idOf(at) : [],
  );
  if (shown.length < 2) return fences;
  const given = shown.map((id) => ` env.${id}="{{ inputs.${id} }}"`).join("");
  const body = `printf '%s\\n' ${shown.map((id) => `"$${id}"`).join(" ")}`;
  return [...fences, { info: `sh step needs=${shown.join(",")}${given}`, body }];
}

/** The attribute for the interpreter that the user has chosen for the `python` tool, if any. */
export function programOf({ settings, env }: Host): string {
  const program = settings.tools?.python?.settings?.program;
  return program ? ` program=${quoted(expandHome(program, homeFolder(env)))}` : "";
}

function callAgain({ name, input: { final: _final, ...input }, output }: TakenStep): KeptCall {
  return { kind: "skill", use: name, input, output };
}

/** The tools that the pipelines called, less those that only looked, and with their Python in one piece. */
function pipelineSteps(pipelines: readonly TakenStep[], circumstances: Circumstances, host: Host): KeptCall[] {
  const { more, isDrawnOn, leaveOut } = circumstances;
  const calls = pipelines.flatMap((pipeline) => toolCalls(pipeline, host));
  const needed = calls.filter((call, at) => {
    const later = calls.slice(at + 1);
    const isPassedOn = later.some(
      ({ input }) =>
        split(textsIn(input).join("\n"), [call.output.trimEnd()]).length > 1 ||
        Object.values(input).some((value) => isDataOf(call.output, value)),
    );
    const isResult = !more && (later.length === 0 || isDrawnOn(call, later));
    if (call.kind !== "tool" || call.changes || isPassedOn || isResult) return true;
    leaveOut(`${call.use} ${JSON.stringify(call.input)}`, "only looked around");
    return false;
  });
  const isPython = ({ use }: KeptCall): boolean => use === "python.run";
  const [first, last] = [needed.findIndex(isPython), needed.findLastIndex(isPython)];
  const cells = needed.slice(first, last + 1);
  // With another call between them, only the tool keeps the variables of one for the next.
  if (first < 0 || !cells.every(isPython)) return needed;
  return [...needed.slice(0, first), ...pythonStep(cells, circumstances), ...needed.slice(last + 1)];
}

/** If it called no tool, or ran commands of its own, only the model can do it again. */
function toolCalls(pipeline: TakenStep, host: Host): KeptCall[] {
  const leaves = (step: TakenStep): TakenStep[] =>
    step.name.includes(".") || step.ran ? [step] : step.inner.flatMap(leaves);
  const worked = leaves(pipeline).filter(({ ok, name }) => ok && !name.startsWith("toolbox."));
  if (worked.length === 0 || worked.some(({ name }) => !name.includes("."))) return [callAgain(pipeline)];
  return worked.map(({ name, input, output, changes }) => ({
    ...{ kind: "tool", use: name, input, output, changes },
    placeholder: placeholderOf(name, host),
  }));
}

export function placeholderOf(tool: string, { settings, env }: Host): KeptCall["placeholder"] {
  const [group = "", name] = tool.split(".");
  const written = settings.tools?.[group]?.sql;
  if (name !== "query" || (written === undefined && group !== "sheets")) return undefined;
  const address = written?.startsWith("$") ? env[written.replace(/\W/g, "")] : written;
  return /^(?:jdbc:)?postgres/i.test(address ?? "") ? "$" : "?";
}
