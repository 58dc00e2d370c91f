// Chat Completions: OpenAI's older API, which nearly every server and router offers.
import type { AssistantMessage, Message, ModelRequest, Picture } from "../../core/model.ts";
import { alternating } from "../alternating.ts";
import { type Fields, listOf } from "../json.ts";
import type { Address } from "../server/address.ts";
import type { Api, Target } from "../server/api.ts";
import { COMMON_SIGNS, THINKING_EXPECTED } from "../server/quirks.ts";
import { offeredFunctions } from "../server/schemas.ts";
import { ChatReader } from "./reply.ts";

/** What Gemini takes in place of a signature, on a call that another model made. */
const NO_SIGNATURE = { google: { thought_signature: "skip_thought_signature_validator" } };

export const chat: Api = {
  label: "Chat Completions",
  callIds: /^.{1,40}$/s,
  signs: {
    "no-effort": {
      field: "tools",
      pattern: /^(?=.*\btools\b).*reasoning.effort/is,
      notice: "This model takes functions only with its reasoning turned off, so reasoning_effort is set to none.",
    },
    "no-reasoning": { field: "reasoning", pattern: THINKING_EXPECTED, passing: true },
    "no-reasoning_effort": { field: "reasoning_effort", pattern: THINKING_EXPECTED, passing: true },
    "needs-signature": { field: "tools", pattern: /thought.signature/i },
    "needs-reasoning": { field: "tools", pattern: /^(?=.*(?:missing|passed back|required)).*reasoning_content/is },
    "no-replay": {
      field: "tools",
      pattern: /reasoning_content|reasoning_details|thinking_blocks|extra_content|["'`.]reasoning\b/i,
    },
    "short-ids": {
      field: "tools",
      pattern: /tool.call.id.*(?:length|a-z|too long|pattern)|tool_(?:use|calls).*\.id\b/is,
    },
    alternate: { field: "messages", pattern: /role \W?user\W? after (?:role )?\W?tool|roles must alternate/i },
    "no-system": {
      field: "messages",
      pattern: /(?:system (?:role|message)s?|developer instruction).{0,20}not (?:supp|enab)|not support \W?system/i,
    },
    "no-stream_options": { field: "stream_options", pattern: /stream_options|include_usage/i },
    "no-cache_control": { field: "cache_control", pattern: /cache.control|automatic caching/i },
    ...COMMON_SIGNS,
    "no-response_format": {
      field: "response_format",
      pattern: /response.format|json.schema|structured output|output_(?:config|format)/i,
      passing: true,
    },
    "no-max_tokens": { field: "max_tokens", pattern: /max_completion_tokens/ },
    "no-max_completion_tokens": {
      field: "max_completion_tokens",
      pattern: /^(?=.*(?:unsupported|unrecognized|unknown|not (?:permitted|supported))).*max_completion_tokens/is,
    },
    "no-stop": { field: "stop", pattern: /["'`.:] ?stop\b|\bstop (?:param|seq|is not)/i },
  },
  modelsUrl: (address) => versioned("/models", address),
  body: requestBody,
  post(client, body, options, address) {
    const deployment = address.azure ? `/deployments/${encodeURIComponent(address.azure.deployment)}` : "";
    const path = versioned(`${deployment}/chat/completions`, address);
    return client.post(path, { ...options, body });
  },
  reader: (draft) => new ChatReader(draft),
};

function versioned(path: string, { azure }: Address): string {
  return azure ? `${path}?api-version=${encodeURIComponent(azure.version)}` : path;
}

/** Sends nothing optional unless it was asked for: some server refuses each such field. */
function requestBody(request: ModelRequest, target: Target): Fields {
  const { profile, address, model, quirks } = target;
  const tools = offeredFunctions(request, quirks)?.map((spec) => ({ type: "function", function: spec }));
  // The router's other models cache a prompt unasked.
  const cached = address.hostname === "openrouter.ai" && /^~?anthropic\//.test(model ?? "");
  return {
    model,
    tools,
    messages: wireMessages(request, target),
    stream: true,
    stream_options: quirks.has("no-stream") ? undefined : { include_usage: true },
    temperature: request.temperature ?? profile.temperature,
    [capField(target)]: request.maxTokens ?? profile.maxTokens,
    stop: request.stop?.length ? request.stop : undefined,
    cache_control: cached && tools ? { type: "ephemeral" } : undefined,
    ...outputShape(request),
    // llama.cpp refuses them in a stream that has functions.
    ...(request.onOdds && !tools && { logprobs: true }),
    ...profile.body,
    ...(tools && quirks.has("no-effort") && { reasoning_effort: "none" }),
  };
}

function capField({ profile, address, quirks }: Target): string {
  if (quirks.has("no-max_tokens")) return "max_completion_tokens";
  if (quirks.has("no-max_completion_tokens")) return "max_tokens";
  return profile.maxTokensField ?? (address.vendor ? "max_completion_tokens" : "max_tokens");
}

/** llama.cpp takes a grammar or a schema but not both, and no grammar beside functions. */
function outputShape({ grammar, schema, functions }: ModelRequest): Fields {
  if (grammar && !functions?.length) return { grammar };
  return schema ? { response_format: { type: "json_schema", json_schema: { name: "answer", schema } } } : {};
}

/** Built from a fixed list of keys. */
function wireMessages({ messages: history, functions }: ModelRequest, target: Target): Fields[] {
  const { quirks } = target;
  let messages = history;
  if (quirks.has("no-system"))
    messages = messages.map((one): Message => (one.role === "system" ? { ...one, role: "user" } : one));
  if (quirks.has("no-system") || quirks.has("alternate")) messages = alternating(messages);
  return messages.map((message) => {
    const { role, content } = message;
    if (message.role === "assistant")
      return functions?.length || message.calls?.length ? wireAssistant(message, target) : { role, content };
    if (message.role === "tool") return { role, tool_call_id: message.callId, content };
    const pictures = message.role === "user" ? (message.pictures ?? []) : [];
    const parts = pictures.length > 0 && [{ type: "text", text: content }, ...pictures.map(wirePicture)];
    return { role, content: parts || content };
  });
}

function wireAssistant({ content, calls, replay }: AssistantMessage, { quirks, address }: Target): Fields {
  const needed = quirks.has("needs-reasoning") || address.hostname === "api.deepseek.com" ? "" : undefined;
  const { reasoning_content = needed, reasoning, reasoning_details, thinking_blocks, extras } = replay?.data ?? {};
  if (!calls?.length) return { role: "assistant", content, reasoning_content };
  const tool_calls = calls.map((call, index) => ({
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: call.arguments },
    extra_content: listOf(extras)[index] ?? (index === 0 && quirks.has("needs-signature") ? NO_SIGNATURE : undefined),
  }));
  const reasoned = { reasoning_content, reasoning, reasoning_details, thinking_blocks };
  return { role: "assistant", content: content || null, tool_calls, ...reasoned };
}

function wirePicture({ mediaType, base64 }: Picture): Fields {
  return { type: "image_url", image_url: { url: `data:${mediaType};base64,${base64}` } };
}
