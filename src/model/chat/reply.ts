import type { Call, TokenOdds } from "../../core/model.ts";
import { isRecord, parseJson } from "../../core/schema.ts";
import { type Fields, fieldsOf, listOf, numberOf, stringOf } from "../json.ts";
import type { Kept, Reader } from "../server/api.ts";
import type { Ending, ReplyDraft } from "../server/draft.ts";
import { faultInStream } from "../server/exchange.ts";

interface StreamedCall extends Call {
  index: unknown;
  /** What the server wants back with the call. */
  extra?: unknown;
}

/** Servers have many words of their own, and any that is not here means a whole reply. */
const ENDINGS: [RegExp, Ending["kind"]][] = [
  [/context|model_length/i, "context"],
  [/length|max_tokens/i, "length"],
  [/filter|safety|recitation|prohibited|blocklist|refusal/i, "filter"],
  [/error|abort|cancel|malformed|insufficient/i, "error"],
];

/** The blocks of reasoning that routers stream in fragments, and the field of each that grows. */
const GROWING = new Map([
  ["reasoning.text", "text"],
  ["reasoning.summary", "summary"],
  ["thinking", "thinking"],
]);

export class ChatReader implements Reader {
  readonly #draft: ReplyDraft;
  readonly #calls: StreamedCall[] = [];
  /** OpenRouter's `reasoning_details`, and LiteLLM's `thinking_blocks`. */
  readonly #details: Fields[] = [];
  readonly #blocks: Fields[] = [];
  #reasoningField: string | undefined;

  constructor(draft: ReplyDraft) {
    this.#draft = draft;
  }

  add(chunk: Fields): void {
    const draft = this.#draft;
    const choice = fieldsOf(listOf(chunk.choices)[0]);
    if (choice.error) throw faultInStream(choice.error);
    draft.fingerprint ||= stringOf(chunk.system_fingerprint);
    const usage = chunk.usage ?? choice.usage;
    if (usage) this.#count(fieldsOf(usage));
    const said = stringOf(choice.finish_reason);
    if (/malformed.function.call/i.test(said)) throw faultInStream(said);
    if (said) draft.ending = { kind: ENDINGS.find(([pattern]) => pattern.test(said))?.[1] ?? "whole", said };
    const delta = fieldsOf(choice.delta ?? choice.message);
    if (delta.reasoning_content != null || delta.reasoning != null) this.#reasonFrom(delta);
    if (choice.logprobs) for (const token of listOf(fieldsOf(choice.logprobs).content)) draft.onOdds?.(oddsOf(token));
    if (typeof delta.content === "string") draft.say(delta.content);
    else for (const part of listOf(delta.content)) this.#addPart(fieldsOf(part));
    if (delta.tool_calls) for (const call of listOf(delta.tool_calls)) this.#addCall(fieldsOf(call));
    if (delta.reasoning_details)
      for (const part of listOf(delta.reasoning_details)) join(this.#details, fieldsOf(part));
    if (delta.thinking_blocks) for (const part of listOf(delta.thinking_blocks)) join(this.#blocks, fieldsOf(part));
    if (delta.refusal) draft.refusal += stringOf(delta.refusal);
  }

  addWhole(body: Fields): boolean {
    if (!body.choices) return false;
    this.add(body);
    this.#draft.ending ??= { kind: "whole", said: "" };
    return true;
  }

  kept(): Kept | undefined {
    const field = this.#reasoningField;
    const reasoning = field ? { [field]: this.#draft.reasoning } : {};
    // DeepSeek alone wants the reasoning of an answer back as well.
    if (this.#calls.length === 0) return reasoning.reasoning_content ? { data: reasoning } : undefined;
    // Claude refuses thinking that has no signature.
    const details = this.#details.filter((one) => !isClaudes(one) || one.signature || one.data);
    const blocks = this.#blocks.filter((one) => one.signature || one.data);
    const extras = this.#calls.map((call) => call.extra ?? null);
    const data = {
      ...(details.length === this.#details.length && reasoning),
      ...(details.length > 0 && { reasoning_details: details }),
      ...(blocks.length > 0 && { thinking_blocks: blocks }),
      ...(extras.some(Boolean) && { extras }),
    };
    return Object.keys(data).length > 0 ? { data, signed: blocks.length > 0 || details.some(isClaudes) } : undefined;
  }

  #count(usage: Fields): void {
    const { prompt_tokens: inputTokens, completion_tokens: written, total_tokens: total } = usage;
    const details = fieldsOf(usage.prompt_tokens_details);
    this.#draft.count({
      inputTokens,
      // Gemini counts its thinking in the total alone.
      outputTokens: typeof written === "number" && Math.max(written, numberOf(total) - numberOf(inputTokens)),
      cacheReadTokens: details.cached_tokens ?? usage.prompt_cache_hit_tokens,
      cacheWriteTokens: details.cache_write_tokens ?? usage.cache_creation_input_tokens,
      // With the user's own key for the provider, OpenRouter's cost is only its fee.
      cost: usage.is_byok ? undefined : usage.cost,
    });
  }

  /** Some servers send the same text under both names. */
  #reasonFrom(delta: Fields): void {
    const field = !delta.reasoning_content && delta.reasoning ? "reasoning" : "reasoning_content";
    if (typeof delta[field] === "string" && !this.#draft.reasoning) this.#reasoningField = field;
    this.#draft.think(stringOf(delta[field]));
  }

  #addPart({ type, text, thinking }: Fields): void {
    if (type !== "thinking") this.#draft.say(stringOf(text));
    else for (const part of [thinking].flat()) this.#draft.think(stringOf(isRecord(part) ? part.text : part));
  }

  /** Indexes and ids may be missing, repeated or empty. */
  #addCall({ id: givenId, index, function: part, extra_content }: Fields): void {
    const { name: givenName, arguments: input } = fieldsOf(part);
    const id = givenId === "null" ? "" : stringOf(givenId);
    const name = stringOf(givenName);
    const text = typeof input === "string" ? input : input == null ? "" : JSON.stringify(input);
    let call = this.#continued(id, index, name, text);
    if (!call) {
      call = { id, index, name: "", arguments: "" };
      this.#calls.push(call);
      this.#draft.calls.push(call);
    }
    call.id ||= id;
    if (name !== call.name) call.name += name;
    // Some servers open a call with an empty object, and then stream the real one.
    call.arguments = call.arguments === "{}" && text.trim() ? text : call.arguments + text;
    call.extra = extra_content ?? call.extra;
  }

  #continued(id: string, index: unknown, name: string, text: string): StreamedCall | undefined {
    const placed = this.#calls.filter((call) => typeof index !== "number" || call.index === index);
    const call = (id ? placed.findLast((call) => call.id === id) : undefined) ?? placed.at(-1);
    if (!call) return name ? undefined : id ? this.#calls.findLast((call) => call.id === id) : this.#unplaced(text);
    if (!name || !call.name) return call;
    if (id && call.id && id !== call.id) return undefined;
    const startsAnother = name !== call.name || text.trimStart().startsWith("{") || (!text && !id);
    const placeholder = call.arguments === "{}" && id !== "" && id === call.id;
    return startsAnother && !placeholder && isRecord(parseJson(call.arguments)) ? undefined : call;
  }

  /** A delta under a new index that brings neither a name nor arguments adds a signature to the last call. */
  #unplaced(text: string): StreamedCall | undefined {
    return text ? undefined : this.#calls.at(-1);
  }
}

function oddsOf(written: unknown): TokenOdds {
  const { token, logprob } = fieldsOf(written);
  return { text: stringOf(token), probability: typeof logprob === "number" ? Math.exp(logprob) : 0 };
}

/** A signature closes its block, and may come late. All blocks of a reply may have one index, or none. */
function join(blocks: Fields[], fragment: Fields): void {
  const field = GROWING.get(stringOf(fragment.type)) ?? "";
  const text = stringOf(fragment[field]);
  const isSame = (block: Fields): boolean =>
    block.type === fragment.type && (block.index ?? fragment.index) === (fragment.index ?? block.index);
  const open = blocks.findLast(isSame);
  const closes = fragment.signature && open?.signature === fragment.signature;
  if (
    !field ||
    !open ||
    (text && open !== blocks.at(-1)) ||
    (open.signature && !closes && (text || fragment.signature))
  ) {
    blocks.push({ ...fragment });
    return;
  }
  // LiteLLM may repeat all of the text beside the signature.
  const whole = fragment.signature && text === open[field] ? text : stringOf(open[field]) + text;
  const given = Object.entries(fragment).filter(([, value]) => value != null && value !== "");
  Object.assign(open, Object.fromEntries(given), { [field]: whole });
}

/** OpenRouter takes a signed block of no stated format for Claude's. */
function isClaudes({ format, signature }: Fields): boolean {
  return format ? stringOf(format).startsWith("anthropic") : Boolean(signature);
}
