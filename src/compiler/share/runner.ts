// A skill's shell steps as scripts that need only bash, for agents and people who do not have ask.
import { inOrder, nodesOf, resultNode } from "../../flows/check/graph.ts";
import { readsArguments } from "../../flows/check/unused-arguments.ts";
import type { Flow, FlowInput, ShellStep, Step } from "../../flows/flow.ts";
import { flowParameters, inputSchema } from "../../flows/inputs/parameters.ts";
import { assignments, quoted } from "../../flows/kinds/shell.ts";
import { textOf } from "../../flows/template/filters.ts";
import { standalone } from "../../shell/bash.ts";
import { closingSearch } from "../../shell/failure/search.ts";

export const RUNNER = "scripts/ask/run.sh";

const FORMS: Record<string, [pattern: string, wanted: string]> = {
  integer: ["^-?(0|[1-9][0-9]*)$", "a whole number"],
  number: ["^-?([0-9]+[.]?[0-9]*|[.][0-9]+)$", "a number"],
  boolean: ["^(true|false)$", "true or false"],
};

/** The scripts by their paths in the skill's folder. None when a step needs ask: a tool, a model or a template. */
export function runnerFiles(flow: Flow): Map<string, string> | undefined {
  if (flow.steps.length === 0 || !flow.steps.every(isPlainShell)) return undefined;
  const scripts = flow.steps.map(({ script }, at): [string, string] => [
    `scripts/ask/step-${at + 1}.sh`,
    `# Step ${at + 1} of SKILL.md, with a check after each command that stops it at the first failure.\n${standalone(withCount(script), false)}\n`,
  ]);
  return new Map([[RUNNER, runnerOf(flow)], ...scripts]);
}

/** As under ask, a count of 0 is a result. A `:` after it would excuse a real failure too. */
function withCount(script: string): string {
  return closingSearch(script) === "count" ? `${script.trimEnd()}\nprintf ''` : script;
}

function isPlainShell(step: Step): step is ShellStep {
  return step.kind === "shell" && step.when === undefined && !/\{[{%#]/.test(Object.values(step.env ?? {}).join());
}

function runnerOf(flow: Flow): string {
  const { inputs = {}, programs = [] } = flow;
  const { required = [] } = flowParameters(flow);
  const names = Object.keys(inputs);
  const nodes = nodesOf(flow);
  const outputOf = (node: (typeof nodes)[number]): string => `"$__work/${nodes.indexOf(node) + 1}"`;
  const shared = nodes.filter(({ parents }) => parents.length === 0).length > 1;
  const steps = inOrder(nodes).flatMap((node) => {
    const { step, parents } = node;
    const sources = parents.length > 0 ? parents.map(outputOf) : shared ? ['"$__work/0"'] : [];
    const variables = assignments((step as ShellStep).env ?? {}).map((assignment) => `${assignment} `);
    const call = `${variables.join("")}__step ${nodes.indexOf(node) + 1} ${(step.retries ?? 0) + 1}`;
    return sources.length > 0 ? [`cat ${sources.join(" ")} > "$__work/in"; ${call} "$__work/in"`] : [call];
  });
  const defaults = Object.fromEntries(Object.entries(inputs).map(([name, input]) => [name, input.default]));
  const takesArguments = flow.steps.some((step) => readsArguments((step as ShellStep).script));
  return `#!/usr/bin/env bash
# Runs the steps of SKILL.md in the current folder. Usage: run.sh [key=value…]${takesArguments ? " [--] [ARG…]" : ""}
__fail() { printf '%s\\n' "$1" >&2; exit "\${2:-2}"; }
SKILL_DIR=$(CDPATH= cd -- "$(dirname -- "$0")/../.." && pwd) || exit
export SKILL_DIR CLAUDE_SKILL_DIR=$SKILL_DIR
${lines(assignments(defaults).map((assignment) => `export ${assignment}`))}
__args=() __given=' '
while (($# > 0)); do
  case $1 in
    --) shift; __args+=("$@"); break ;;
${lines(names.map((name) => `    ${name}=*) ${name}=\${1#*=}; __given+='${name} ' ;;`))}    *) [[ $1 =~ ^[A-Za-z_][A-Za-z0-9_-]*= ]] && __fail "There is no input named \${1%%=*}."; __args+=("$1") ;;
  esac
  shift
done
${lines([
  ...(takesArguments
    ? []
    : [`((\${#__args[@]} == 0)) || __fail "It takes inputs as key=value, and not: \${__args[*]}"`]),
  ...required.map((name) => `[[ $__given == *' ${name} '* ]] || __fail 'The input ${name} is missing: add ${name}=…'`),
  ...Object.entries(inputs).flatMap(([name, input]) => checksOf(name, input)),
  ...programs.map(
    (name) => `command -v -- ${quoted(name)} >/dev/null || __fail ${quoted(`${name} is not installed.`)} 1`,
  ),
])}
__work=$(mktemp -d) || exit
trap 'rm -rf "$__work"' EXIT

# __step NUMBER ATTEMPTS [INPUT]
__step() {
  local __left __status
  for ((__left = $2; __left > 0; __left--)); do
    (if [[ $3 ]]; then exec < "$3"; fi; exec bash "$SKILL_DIR/scripts/ask/step-$1.sh" "\${__args[@]}") > "$__work/$1"
    __status=$?
    ((__status == 0 || __status == 141)) && return
  done
  __fail "Step $1 failed with status $__status." 1
}

${shared ? 'if [[ -p /dev/stdin || -f /dev/stdin || -S /dev/stdin ]]; then cat; fi > "$__work/0"\n' : ""}${lines(steps)}cat ${outputOf(resultNode(nodes))}
`;
}

function checksOf(name: string, input: FlowInput): string[] {
  const { type, enum: choices, minimum, maximum } = inputSchema(input);
  const check = (test: string, wanted: string): string =>
    `[[ $__given != *' ${name} '* ]] || ${test} || __fail ${quoted(`The input ${name} must be ${wanted}.`)}`;
  const bound = (limit: unknown, sign: string, words: string): string[] =>
    typeof limit === "number"
      ? [check(`awk -v n="$${name}" 'BEGIN { exit !(n ${sign} ${limit}) }'`, `${words} ${limit}`)]
      : [];
  const listed = choices?.map(textOf);
  if (listed)
    return [
      check(`[[ ${listed.map((one) => `$${name} == ${quoted(one)}`).join(" || ")} ]]`, `one of ${listed.join(", ")}`),
    ];
  const [pattern, wanted] = FORMS[String(type)] ?? [];
  if (!pattern || !wanted) return [];
  return [
    check(`[[ $${name} =~ ${pattern} ]]`, wanted),
    ...bound(minimum, ">=", "at least"),
    ...bound(maximum, "<=", "at most"),
  ];
}

function lines(texts: readonly string[]): string {
  return texts.map((text) => `${text}\n`).join("");
}
