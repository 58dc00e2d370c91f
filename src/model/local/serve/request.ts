import * as z from "zod/mini";
import { messageOf } from "../../../core/errors.ts";

/** A request that cannot be served as it stands. `fields` go into the error's body. */
export class BadRequest extends Error {
  readonly fields: Record<string, unknown>;

  constructor(message: string, fields: Record<string, unknown> = { type: "invalid_request_error" }) {
    super(message);
    this.fields = fields;
  }
}

const parts = z.array(z.object({ type: z.string(), text: z.optional(z.string()) }));
const limit = z.nullish(z.int().check(z.positive()));

const requestSchema = z.object({
  messages: z
    .array(z.object({ role: z.string(), content: z.nullish(z.union([z.string(), parts])) }))
    .check(z.minLength(1)),
  stream: z.nullish(z.boolean()),
  stop: z.nullish(z.union([z.string(), z.array(z.string())])),
  temperature: z.nullish(z.number().check(z.nonnegative())),
  top_p: z.nullish(z.number()),
  seed: z.nullish(z.int()),
  max_tokens: limit,
  max_completion_tokens: limit,
  logprobs: z.nullish(z.boolean()),
  grammar: z.nullish(z.string()),
  response_format: z.nullish(
    z.object({ type: z.string(), json_schema: z.optional(z.object({ schema: z.optional(z.unknown()) })) }),
  ),
  /** Lets the evaluated opening of the prompt be kept on disk. */
  save_prefix: z.nullish(z.boolean()),
  tools: z.nullish(z.array(z.unknown())),
});

export type ChatRequest = Omit<z.infer<typeof requestSchema>, "messages"> & {
  messages: { role: string; content: string }[];
};

export function parseRequest(body: string): ChatRequest {
  let json: unknown;
  try {
    json = JSON.parse(body);
  } catch (error) {
    throw new BadRequest(`The request is not JSON: ${messageOf(error)}`);
  }
  const { data, error } = requestSchema.safeParse(json);
  if (!data) throw new BadRequest(`The request has no valid ${error.issues[0]?.path.join(".") || "body"}.`);
  if (data.tools?.length) throw new BadRequest("This model does not support tools.");
  return { ...data, messages: data.messages.map(({ role, content }) => ({ role, content: textOf(content ?? "") })) };
}

function textOf(content: string | z.infer<typeof parts>): string {
  if (typeof content === "string") return content;
  if (content.some((part) => part.type !== "text")) throw new BadRequest("This model does not support image input.");
  return content.map((part) => part.text ?? "").join("\n");
}
