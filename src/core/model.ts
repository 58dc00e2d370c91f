import type { ModelEvent } from "./events.ts";

export interface JsonSchema {
  type?: string | string[];
  description?: string;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  enum?: unknown[];
  default?: unknown;
  [keyword: string]: unknown;
}

/** Something the model may call: a skill or a tool. */
export interface FunctionSpec {
  name: string;
  description: string;
  parameters: JsonSchema;
}

export interface Call {
  /** Unique in the conversation. */
  id: string;
  name: string;
  /** JSON text as the model wrote it, so it may be malformed. */
  arguments: string;
}

export interface Picture {
  mediaType: string;
  base64: string;
}

/** Fields that a server wants back with its own message, such as reasoning. No other server gets them. */
export interface Replay {
  origin: string;
  data: Record<string, unknown>;
  /** For data that the server has signed: a digest of the conversation that it may follow. */
  after?: string;
}

export interface AssistantMessage {
  role: "assistant";
  content: string;
  calls?: Call[];
  replay?: Replay;
}

export interface UserMessage {
  role: "user";
  content: string;
  pictures?: Picture[];
  /** The user's own words, with which `content` ends, where it holds more than those. Empty in a report on what they did. */
  words?: string;
  /** The names of the attachments that `content` starts with. */
  attachments?: string[];
  /** What to send in place of `content` when the model's window is too small for it. */
  withoutHints?: string;
  /** It came in the middle of a task, as a correction does, and is no new request. */
  followUp?: true;
  /** It stands for earlier turns. */
  summary?: true;
}

export type Message =
  | { role: "system"; content: string }
  | UserMessage
  | AssistantMessage
  /** `failed` marks a step that was not done, whatever the reason. */
  | { role: "tool"; callId: string; content: string; failed?: true };

export interface Usage {
  /** All that the model was sent, whether or not it came from the provider's cache. */
  inputTokens: number;
  /** Reasoning included. */
  outputTokens: number;
  /** The part of `inputTokens` that was read from the provider's cache. */
  cacheReadTokens?: number;
  /** The part of `inputTokens` that was written to that cache, where this has a price of its own. */
  cacheWriteTokens?: number;
  /** In US dollars; present when the server states it or the price is known. */
  cost?: number;
  /** Some of the calls had no price, so `cost` is only what the others came to. */
  costIsPartial?: true;
  /** The server gave no count, so these come from the text's length. */
  estimated?: boolean;
}

/** How sure the model was of one token. The end of the reply is a token too, and has no text. */
export interface TokenOdds {
  text: string;
  /** At temperature 1. The embedded model counts only what the grammar allows; llama-server counts every token. */
  probability: number;
}

export interface ModelRequest {
  messages: readonly Message[];
  functions?: readonly FunctionSpec[];
  /** The reply's text should be JSON of this shape. Servers may ignore it, so the caller validates. */
  schema?: JsonSchema;
  /** A GBNF grammar for the reply's text, for models whose traits include `grammar`. */
  grammar?: string;
  /** The caller can put the request afresh, so it wants a `ModelChanged` if the traits turn out otherwise. */
  adaptable?: boolean;
  temperature?: number;
  maxTokens?: number;
  stop?: readonly string[];
  signal?: AbortSignal;
  onEvent?: (event: ModelEvent) => void;
  /** Told of each token before its text comes, by models whose traits include `grammar`. Others never call it. */
  onOdds?: (odds: TokenOdds) => void;
}

/** A whole reply. Its text holds no reasoning. */
export interface Reply {
  message: AssistantMessage;
  usage: Usage;
}

export interface ModelTraits {
  /** In tokens, when known. */
  contextWindow?: number;
  /** It has a few billion parameters at most. */
  small?: boolean;
  /** Its profile insists on the server's own function calling. */
  nativeCalls?: boolean;
  /** Honours `ModelRequest.grammar`. */
  grammar?: boolean;
}

export interface Model {
  readonly name: string;
  readonly traits?: ModelTraits;
  /** Rejects when the reply is cut, empty or an error, so that half a call never runs. */
  complete(request: ModelRequest): Promise<Reply>;
}

/** The same model with another way to complete. Its name and traits stay live, as a server may tell them late. */
export function completing(model: Omit<Model, "complete">, complete: Model["complete"]): Model {
  return {
    get name(): string {
      return model.name;
    },
    get traits(): ModelTraits | undefined {
      return model.traits;
    },
    complete,
  };
}

/** Errs high for English and code, and counts each character of other scripts as a token. */
export function estimateTokens(text: string): number {
  const extraBytes = Buffer.byteLength(text) - text.length;
  return Math.ceil(text.length / 3.3 + extraBytes / 2);
}
