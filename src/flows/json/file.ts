import { statSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { formatSize } from "../../base/bytes.ts";
import { messageOf, usageError } from "../../core/errors.ts";
import { isRecord } from "../../core/schema.ts";
import { cannotWrite, readText } from "../../store/files.ts";
import { parseJsonFile } from "../../store/json.ts";
import { anything, fields, flag, list, number, oneOf, record, type Shape, anyText as text } from "../../store/shape.ts";
import { digestOf } from "../../store/trusted.ts";
import type { Flow, Step } from "../flow.ts";
import { INPUT_TYPES } from "../inputs/parameters.ts";
import type { FlowHost } from "../skill.ts";
import { type FlowSkill, flowSkill } from "../skill.ts";
import { fromSkatepark, isSkatepark } from "./skatepark.ts";

const LARGEST_FILE = 16e6;

/** Throws an `AskError` of kind `usage` when the file is no flow. */
export function loadFlow(path: string): Flow {
  return parseFlow(readFlowFile(path), path);
}

export function saveFlow(path: string, flow: Flow): void {
  try {
    writeFileSync(path, flowToJson(flow));
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** A JSON file as a skill that can be trusted, resumed and patched. Its digest is that of the text as `readText` gives it. */
export function loadFlowSkill(path: string, host: FlowHost): FlowSkill {
  const source = resolve(path);
  const text = readFlowFile(path);
  return flowSkill(parseFlow(text, path), {
    ...{ source, host, folder: dirname(source) },
    get digest(): string {
      return digestOf(text);
    },
    checkSource: async (edited) => (await import("../check/check.ts")).checkFlow(parseFlow(edited, path)),
  });
}

function readFlowFile(path: string): string {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size > LARGEST_FILE) throw usageError(`${path} is over the limit of ${formatSize(LARGEST_FILE)} for a flow.`);
  return readText(path);
}

function parseFlow(text: string, path: string): Flow {
  const value = parseJsonFile(text, path);
  if (value === undefined) throw usageError(`${path} is empty.`);
  return flowFromJson(value, basename(path).replace(/\.json$/i, ""), path);
}

const FLOW_VERSION = 1;

const figure = number("a number", Number.isFinite);
const data = record(anything);
const names = list(text);

const common = {
  ...{ kind: text, id: text, needs: names, when: text },
  ...{ retries: figure, timeout: figure, schema: data, context: data, line: figure },
};
const asking = { ...common, prompt: text, model: text, temperature: figure };
const using = fields({ ...common, use: text, input: data }, "use");

const STEPS: Record<Step["kind"], Shape<object>> = {
  shell: fields({ ...common, script: text, env: record(text) }, "script"),
  prompt: fields(asking, "prompt"),
  toolkit: fields({ ...asking, tools: names }, "prompt", "tools"),
  tool: using,
  skill: using,
  browser: fields({ ...common, actions: list(anything) }, "actions"),
};

/** An input may have any other key of JSON Schema too. */
const INPUT = fields({ type: oneOf(...INPUT_TYPES), description: text, enum: list(anything), required: flag });

const FLOW = fields(
  {
    ...{ $schema: text, version: figure, name: text, description: text, examples: names, instructions: text },
    ...{ inputs: data, programs: names, concurrency: figure, model: text, temperature: figure },
    steps: list(anything),
  },
  "steps",
);

/** The text of a JSON file. Lines in the flow's own source mean nothing there, and are left out. */
export function flowToJson(flow: Flow): string {
  const bare = <T extends { line?: number }>({ line: _line, ...rest }: T): Omit<T, "line"> => rest;
  const inputs =
    flow.inputs && Object.fromEntries(Object.entries(flow.inputs).map(([name, input]) => [name, bare(input)]));
  return `${JSON.stringify({ version: FLOW_VERSION, ...flow, inputs, steps: flow.steps.map(bare) }, null, 2)}\n`;
}

/**
 * A flow from parsed JSON, in this program's shape or Skatepark's. `name` is for a flow that has none, and `where`
 * for messages. Throws an `AskError` of kind `usage` for a wrong shape; `checkFlow` finds the other problems.
 */
export function flowFromJson(value: unknown, name: string = "flow", where: string = name): Flow {
  const refuse = (problem: string): never => {
    throw usageError(`${where}: ${problem}.`, 'A flow looks like {"steps": [{"kind": "shell", "script": "date"}]}.');
  };
  const read = <T>(shape: Shape<T>, given: unknown, path: string[]): T => {
    const unknown: string[] = [];
    const refuseUnknown = (): void => {
      if (unknown[0] && shape !== INPUT) refuse(`${unknown[0]} is not a field; there are ${shape.keys?.join(", ")}`);
    };
    let found: T;
    try {
      found = shape.read(given, path, unknown);
    } catch (error) {
      // A step that lacks a field has most likely misspelt it, whereas a file with no steps is no flow at all.
      if (path.length > 0) refuseUnknown();
      return refuse(messageOf(error).replace(/\.$/, ""));
    }
    refuseUnknown();
    return found;
  };

  if (isRecord(value) && typeof value.version === "number" && value.version > FLOW_VERSION)
    throw usageError(`${where} is of version ${value.version}, from a newer ask.`, "Update ask.");
  const given = isSkatepark(value) ? fromSkatepark(value, refuse) : value;
  const { $schema: _schema, version: _version, ...header } = read(FLOW, given, []);
  const steps = header.steps.map((step, at) => {
    const kind = isRecord(step) ? Object.entries(step).find(([key]) => key.toLowerCase() === "kind")?.[1] : undefined;
    const known = Object.keys(STEPS).find((one) => one === String(kind).toLowerCase()) as Step["kind"] | undefined;
    if (!known) return refuse(`steps.${at}.kind must be one of ${Object.keys(STEPS).join(", ")}`);
    return { ...read(STEPS[known], step, ["steps", String(at)]), kind: known } as unknown as Step;
  });
  for (const [key, input] of Object.entries(header.inputs ?? {})) read(INPUT, input, ["inputs", key]);
  return {
    ...header,
    name: header.name ?? name,
    description: header.description ?? header.name ?? name,
    steps,
  } as Flow;
}
