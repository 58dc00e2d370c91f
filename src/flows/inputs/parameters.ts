import type { JsonSchema } from "../../core/model.ts";
import type { Flow, FlowInput } from "../flow.ts";

export const INPUT_TYPES = ["string", "integer", "number", "boolean", "array", "object"];

/** As the command skill has it, so that a skill which is the whole task costs one model call. */
export const FINAL: JsonSchema = { type: "boolean", description: "True if its output completes the request" };

/** The function's parameters: the flow's inputs, and `final` unless an input has that name. */
export function flowParameters({ inputs = {} }: Pick<Flow, "inputs">): JsonSchema {
  const declared = Object.entries(inputs);
  const required = declared.filter(([, input]) => input.required ?? input.default === undefined).map(([name]) => name);
  const properties = Object.fromEntries(declared.map(([name, input]) => [name, inputSchema(input)]));
  return {
    type: "object",
    properties: { ...properties, final: properties.final ?? FINAL },
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

export function inputSchema({ required: _required, line: _line, ...schema }: FlowInput): JsonSchema {
  return { ...schema, type: schema.type ?? typeOf(schema.default ?? schema.enum?.[0]) };
}

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return "array";
  return value === undefined || value === null ? "string" : typeof value;
}
