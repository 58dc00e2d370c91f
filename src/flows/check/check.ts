import { type AskError, messageOf, usageError } from "../../core/errors.ts";
import type { JsonSchema } from "../../core/model.ts";
import { isRecord, mismatch } from "../../core/schema.ts";
import type { Flow, FlowProblem } from "../flow.ts";
import { INPUT_TYPES, inputSchema } from "../inputs/parameters.ts";
import { KINDS, kindOf } from "../kinds/index.ts";
import { type Templates, templatesOf, variableProblems } from "../template/variables.ts";
import { type FlowNode, graphProblems, nodesOf } from "./graph.ts";

const FLOW_LIMITS = { steps: 10_000, concurrency: 256, retries: 100, timeout: 2_000_000 };

export interface Inspection {
  nodes: FlowNode[];
  templates: Map<FlowNode, Templates>;
  problems: FlowProblem[];
}

const SHOWN_PROBLEMS = 10;

/** Every problem that can be found without running anything, in the order of their lines. */
export async function checkFlow(flow: Flow): Promise<FlowProblem[]> {
  return (await inspectFlow(flow)).problems;
}

export async function inspectFlow(flow: Flow): Promise<Inspection> {
  const templates = new Map<FlowNode, Templates>();
  const { length } = flow.steps;
  if (length === 0 || length > FLOW_LIMITS.steps) {
    const message = length ? `it has ${length} steps, over the limit of ${FLOW_LIMITS.steps}` : "it has no steps";
    return { nodes: [], templates, problems: [{ message }] };
  }
  const nodes = nodesOf(flow);
  const problems: FlowProblem[] = [
    ...rangeProblem("concurrency", flow.concurrency, 1).map((message) => ({ message })),
    ...(await inputProblems(flow)),
    ...graphProblems(nodes),
  ];
  for (const node of nodes) {
    const messages = await stepProblems(flow, node, templates).catch((error) => [messageOf(error)]);
    for (const message of new Set(messages)) problems.push({ message, step: node.id, line: node.step.line });
  }
  return { nodes, templates, problems: problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)) };
}

/** One line for each, as `FILE:LINE: step ID: what`. */
export function problemsError(problems: readonly FlowProblem[], where: string): AskError {
  const lines = problems
    .slice(0, SHOWN_PROBLEMS)
    .map(({ message, step, line }) => `${where}${line ? `:${line}` : ""}: ${step ? `step ${step}: ` : ""}${message}.`);
  if (problems.length > lines.length) lines.push(`There are ${problems.length - lines.length} more problems.`);
  return usageError(lines.join("\n"));
}

async function inputProblems({ inputs = {}, steps }: Flow): Promise<FlowProblem[]> {
  const problems: FlowProblem[] = [];
  const inShell = steps.some(({ kind }) => kind === "shell");
  for (const [name, input] of Object.entries(inputs)) {
    const schema = inputSchema(input);
    const report = (clause: string | undefined): unknown =>
      clause && problems.push({ message: `the input ${name} ${clause}`, line: input.line });
    report(await variableNameProblem(name, inShell));
    if (!INPUT_TYPES.includes(String(schema.type)))
      report(`has the type ${schema.type}, which is none of ${INPUT_TYPES.join(", ")}`);
    else if (input.default !== undefined) {
      const problem = await mismatch(schema, input.default).catch(messageOf);
      report(problem && `has a default that does not fit it (${problem})`);
    }
  }
  return problems;
}

async function stepProblems(flow: Flow, node: FlowNode, parsed: Map<FlowNode, Templates>): Promise<string[]> {
  const { step } = node;
  if (!Object.hasOwn(KINDS, step.kind)) return [`its kind must be one of ${Object.keys(KINDS).join(", ")}`];
  const { timeout = 1 } = step;
  const problems = [
    ...kindOf(step).problems(step),
    ...rangeProblem("retries", step.retries, 0),
    ...(timeout > 0 && timeout <= FLOW_LIMITS.timeout
      ? []
      : [`timeout must be from 0 to ${FLOW_LIMITS.timeout} seconds, and not 0`]),
    ...(step.schema === undefined ? [] : await schemaProblems(step.schema)),
  ];
  for (const name of Object.keys((step.kind === "shell" && step.env) || {})) {
    const problem = await variableNameProblem(name, true);
    if (problem) problems.push(`the variable ${name} ${problem}`);
  }
  try {
    const templates = await templatesOf(step);
    parsed.set(node, templates);
    for (const template of [templates.condition ?? [], ...templates.values.values()].flat()) {
      const { GLOBALS } = await import("../template/index.ts");
      problems.push(...variableProblems(template, flow, node, GLOBALS));
    }
  } catch (error) {
    problems.push(messageOf(error));
  }
  return problems;
}

function rangeProblem(name: "retries" | "concurrency", value: number | undefined, least: number): string[] {
  const fits = value === undefined || (Number.isInteger(value) && value >= least && value <= FLOW_LIMITS[name]);
  return fits ? [] : [`${name} must be a whole number from ${least} to ${FLOW_LIMITS[name]}`];
}

/** A sample of the wanted JSON, given in place of its schema, would accept any output. */
async function schemaProblems(schema: JsonSchema): Promise<string[]> {
  const keywords = ["type", "properties", "items", "enum", "const", "$ref", "anyOf", "oneOf", "allOf", "required"];
  const typed = isRecord(schema) && [schema.type ?? []].flat().every((type) => [...INPUT_TYPES, "null"].includes(type));
  if (!typed || !keywords.some((keyword) => keyword in schema)) return ["its schema is not a JSON Schema"];
  return mismatch(schema, {}).then(
    () => [],
    (error) => [`its schema is not valid (${messageOf(error).split("\n")[0]})`],
  );
}

/** Bash sets these itself, or reads them as settings. */
const BASH_OWN =
  /^(?:_|IFS|(?:OLD)?PWD|E?UID|PPID|S?RANDOM|SECONDS|LINENO|SHLVL|OPT(?:IND|ARG|ERR)|REPLY|GROUPS|FUNCNAME|PIPESTATUS|TMOUT|EPOCH\w+|HISTCMD|(?:CLAUDE_)?SKILL_DIR|__ask\w*)$/;

/** The rest of a sentence on why an input cannot have this name, if it cannot. */
export async function variableNameProblem(name: string, inShell: boolean): Promise<string | undefined> {
  if (!/^[A-Za-z_]\w*$/.test(name) || name in Object.prototype) {
    const plain = name.replace(/[-. ]/g, "_");
    const example = /^[A-Za-z]\w*$/.test(plain) && plain !== name ? `, such as ${plain}` : "";
    return `needs a name that a variable can have: ASCII letters, digits and _${example}`;
  }
  // Only names with a capital, and those of proxies and npm, can steer, which spares most runs the import.
  if (!inShell || !/[A-Z]|^_|_proxy$|^npm_config_/.test(name)) return undefined;
  const { steers } = await import("../../safety/risk/bash/variables.ts");
  return steers(name, "x") || BASH_OWN.test(name)
    ? "would steer the shell or the programs that it starts; rename it"
    : undefined;
}
