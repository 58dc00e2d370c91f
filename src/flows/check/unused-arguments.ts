// `ask run big-files src` looks as if it set the folder, so words that no step reads are refused.
import { parse } from "unbash";
import { type AskError, usageError } from "../../core/errors.ts";
import type { Skill } from "../../core/skill.ts";
import { outline } from "../../shell/calls.ts";
import { descendants } from "../../shell/failure/endings.ts";
import { declaredInputs } from "../inputs/command-line.ts";
import { flowParameters } from "../inputs/parameters.ts";
import { quoted } from "../kinds/shell.ts";
import type { Run } from "../run.ts";

const POSITIONAL = /\$\{?[1-9@*]|\$#|\$\{(?:!|#[1-9@*}])|\bBASH_ARG[CV]\b|\bfor \w+\s*(?:;|do\b)/;
/** These read the arguments, or run text that may. */
const BUILTINS = ["getopts", "shift", "eval", "source", "."];

export function refuseUnusedArguments(run: Run): void {
  const { flow, args } = run;
  if (!takesArguments(run)) throw takesNoArguments({ name: flow.name, parameters: flowParameters(flow) }, args);
}

export function takesArguments({ nodes, templates }: Pick<Run, "nodes" | "templates">): boolean {
  const inTemplates = [...templates.values()].some(({ condition, values }) =>
    [condition, ...values.values()].some((template) => template?.reads.has("args")),
  );
  return inTemplates || nodes.some(({ step }) => step.kind === "shell" && readsArguments(step.script));
}

export function takesNoArguments(skill: Pick<Skill, "name" | "parameters">, args: readonly string[]): AskError {
  const input = skill.parameters?.required?.[0] ?? declaredInputs(skill)[0]?.[0];
  return usageError(
    `${skill.name} takes no arguments, and was given: ${args.map(quoted).join(" ")}`,
    input
      ? `Give an input by its name, as in ${input}=${quoted(args[0] ?? "")}, with quotes around a value that has spaces.`
      : "Run it with its name alone.",
  );
}

/** The `$1` of an awk program in single quotes is not the script's, and neither is that of a function. */
export function readsArguments(script: string): boolean {
  let bare = script;
  for (const node of descendants(parse(script))) {
    if (node.type === "Function") bare = bare.replace(script.slice(node.pos, node.end), ":");
    if (node.type === "SingleQuoted") bare = bare.replace(node.text, "");
  }
  return POSITIONAL.test(bare) || outline(script).calls.some(({ name }) => BUILTINS.includes(name.value));
}
