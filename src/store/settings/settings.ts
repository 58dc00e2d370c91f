// Every setting that config.json may hold, and reading it. Their comments are the manual's table of settings, which
// `npx tsx scripts/reference.ts` renews.
import { join } from "node:path";
import { messageOf, usageError } from "../../core/errors.ts";
import { readTextIfPresent } from "../files.ts";
import { parseJsonFile } from "../json.ts";
import type { Paths } from "../paths.ts";
import {
  amount,
  anyText,
  anything,
  count,
  fields,
  flag,
  list,
  nonNegative,
  number,
  type Of,
  oneOf,
  record,
  type Shape,
  text,
  whole,
} from "../shape.ts";

export const SETTINGS_VERSION = 1;

const seconds = number("a number of seconds, up to a day", (given) => given > 0 && given <= 86_400);

/** The wire protocols: OpenAI's Chat Completions and Responses, Anthropic's Messages, and Ollama's own. */
export const APIS = ["chat", "responses", "messages", "ollama"] as const;

/** One model on one server. */
export const profileShape = fields({
  /** The API's address, which usually ends in `/v1`. @default OpenAI's */
  baseUrl: text,
  /** The model's name on that server. @default its only chat model */
  model: text,
  /** The wire protocol: `chat`, `responses`, `messages` or `ollama`. @default by the address */
  api: oneOf(...APIS),
  /** The key itself, or `$NAME` or `${NAME}` for an environment variable. */
  apiKey: anyText,
  /** A shell command whose first line is the key. It runs at first use, and again if the key stops working. */
  apiKeyCommand: text,
  /** Marks `baseUrl` as Azure OpenAI, with a `deployment` and an `apiVersion`. @default `model`, 2024-10-21 */
  azure: fields({ deployment: text, apiVersion: text }),
  /** Headers for each request. Values may refer to variables. */
  headers: record(anyText),
  /** Query parameters for each request. Values may refer to variables. */
  query: record(anyText),
  /** How the model calls skills: `functions`, `text`, or `auto` to try them in that order. @default `auto` */
  protocol: oneOf("auto", "functions", "text"),
  /** The window in tokens. For Ollama, the most that it is asked for. @default from the server or the catalogue */
  contextWindow: count,
  /** Treats it as a small model. @default true if its name says 4B or less */
  small: flag,
  /** `false` refuses pictures, for a server that would silently drop them. @default learned from Ollama */
  pictures: flag,
  /** The server takes llama.cpp's `grammar` field. @default true for llama.cpp */
  grammar: flag,
  /** US dollars for a million tokens: `input`, `output`, and if they differ from `input`, `cacheRead` and `cacheWrite`. */
  price: fields(
    { input: nonNegative, output: nonNegative, cacheRead: nonNegative, cacheWrite: nonNegative },
    "input",
    "output",
  ),
  /** For sampling. Claude is sent no other temperature, since its newer models refuse any. */
  temperature: nonNegative,
  /** The cap on a reply. @default 32,000 on Messages; 4,096 on Ollama, or 8,192 if it thinks */
  maxTokens: count,
  /** On Chat Completions, `max_tokens` or `max_completion_tokens`. @default the second for OpenAI and Azure */
  maxTokensField: oneOf("max_tokens", "max_completion_tokens"),
  /** More request fields, such as `reasoning_effort`, or `thinking` on Messages. `null` removes a field. */
  body: record(anything),
  /** Seconds of silence to bear: `firstToken` before the reply, and `idle` within it. @default 600, 300 */
  timeouts: fields({ firstToken: seconds, idle: seconds }),
  /** `false` for a server that never says how a reply ended. A cut reply may then pass for a whole one. @default true */
  requireFinishReason: flag,
  /** `false` never sends a model its own reasoning back with its calls. @default true */
  replayReasoning: flag,
});

export type Profile = Of<typeof profileShape>;

export const MEMORY_KINDS = ["summary", "window", "full"] as const;

const memoryShape = fields({
  /** How earlier turns are sent: `summary`, `window` or `full`. @default `summary` */
  kind: oneOf(...MEMORY_KINDS),
  /** How many turns are sent whole. @default 10 for `window`, or all that fit */
  turns: whole,
  /** The most tokens that a `summary` memory sends. @default 50000 */
  tokens: count,
  /** `model` has the model write the summary, at one more call for each fold. @default `digest` */
  summarizer: oneOf("digest", "model"),
  /** Tokens of facts in one request. @default 400 */
  factTokens: whole,
  /** `false` learns no hints and records no solved tasks. @default true */
  learn: flag,
  /** `false` shows the model no solved task, and suggests no skill. @default true */
  recall: flag,
});

export type MemorySettings = Of<typeof memoryShape>;

const texts = record(anyText);
/** A port or a switch may be written without quotes. */
const scalar: Shape<string> = {
  read: (given, path, unknown) =>
    anyText.read(typeof given === "number" || typeof given === "boolean" ? String(given) : given, path, unknown),
};

/** Where a group's tools come from: one of `module`, `openapi`, `sql`, `command` and `url`, or none for a standard group. Paths are absolute. */
const groupSourceShape = fields({
  /** What the model is told of the group. */
  description: text,
  /** Turns the group off. */
  disabled: flag,
  /** Seconds for the group's start, and for one call. */
  timeout: amount,
  /** A JavaScript or TypeScript file whose exports are the tools. */
  module: text,
  /** An OpenAPI description: a file, its URL, or the base URL of a service that publishes one. */
  openapi: text,
  /** Where that API is, in place of every server in its description. */
  baseUrl: text,
  /** By security scheme, `$NAME` references to the variables that hold the credentials. */
  auth: texts,
  /** A SQLite file, or a database server's URL. It may refer to variables. */
  sql: text,
  /** An MCP server to start. */
  command: text,
  /** Its arguments. No shell reads them, but a leading `~` is your home. */
  args: list(anyText),
  /** Variables to add to its environment. */
  env: texts,
  /** Where it starts. @default the working folder */
  cwd: text,
  /** An MCP server to reach. */
  url: text,
  /** Its transport: `stdio`, `http` or `sse`. @default for a `url`, `http` and then `sse` */
  type: text,
  /** Your own `clientId`, `clientSecret` and `callbackPort`, for an MCP server that does not let programs register. */
  oauth: fields({
    clientId: text,
    clientSecret: text,
    callbackPort: number("a port, from 1 to 65535", (given) => Number.isInteger(given) && given > 0 && given < 65_536),
  }),
  /** Believes an MCP server when it says that a tool only reads. */
  trust: flag,
  /** Headers for each request to `openapi` or `url`. Values may refer to variables. */
  headers: texts,
  /** The settings of a standard group. Values may refer to variables. */
  settings: record(scalar),
});

export type GroupSource = Of<typeof groupSourceShape>;

const patterns = list(text);

export const settingsShape = fields({
  /** The version of the file's format. @default 1 */
  version: count,
  /** A profile, a provider, a local model or a GGUF file, or a model of the profile `default`. */
  model: text,
  /** Models on servers, by name. */
  profiles: record(profileShape),
  rules: fields({
    /** Commands and tools that run with no question. */
    allow: patterns,
    /** Commands and tools that never run. */
    deny: patterns,
  }),
  limits: fields({
    /** Calls that the model may make in a task, like `--max-steps`. @default 30 */
    steps: count,
    /** The time for a task, not counting waits for you. @default 3600 */
    seconds: amount,
    /** The input and output tokens of a task. @default 2000000 */
    tokens: count,
    /** What a task may cost before it stops to ask. @default 2 */
    dollars: amount,
    /** The time for one command, unless the model asks for more. @default 300 */
    commandSeconds: amount,
    /** Tokens of hints in one request. @default 1000 */
    hintTokens: whole,
  }),
  memory: memoryShape,
  local: fields({
    /** The embedded model's window in tokens. More takes more memory. @default 8192, or 4096 for SmolLM2 */
    contextWindow: count,
    /** How long it stays loaded. @default 15 */
    idleMinutes: amount,
    /** Its threads. On a busy machine, fewer can be much faster. @default the physical cores */
    threads: count,
    /** `false` keeps it on the CPU. @default true */
    gpu: flag,
  }),
  browser: fields({
    /** The browser's program, like `ASK_BROWSER`. @default found on `PATH` or in `/Applications` */
    path: text,
    /** Shows its window, like `--headed`. @default false */
    headed: flag,
    /** A profile that keeps logins, like `--browser-profile`. */
    profile: text,
    /** The time for a page. Raising it also raises the 5 s for an element and the 30 s for starting. @default 15 */
    seconds: amount,
  }),
  undo: fields({
    /** `false` saves nothing for undo. @default true */
    enabled: flag,
    /** Follows each command's writes, on Linux. @default true */
    trace: flag,
    /** The largest file that is saved. @default 256 */
    fileMegabytes: amount,
    /** The most that one snapshot holds. @default 1000 */
    folderMegabytes: amount,
    /** The most paths in a folder that is saved whole. @default 150000 */
    folderEntries: count,
    /** Beyond this the oldest tasks are dropped, but never this folder's last. @default 4000 */
    storeMegabytes: amount,
    /** How long a task can be undone. @default 14 */
    days: amount,
  }),
  /** Tool groups, by name. */
  tools: record(groupSourceShape),
  /** More tool groups, as other MCP clients write them. */
  mcpServers: record(groupSourceShape),
  /** `false` skips the check of a command's programs and flags. @default true */
  grounding: flag,
});

export type Settings = Of<typeof settingsShape>;

export interface LoadedSettings {
  settings: Settings;
  /** Dotted names that mean nothing to this version. They stay in the file. */
  unknown: string[];
}

export function settingsPath(paths: Paths): string {
  return join(paths.config, "config.json");
}

export function loadSettings(paths: Paths): LoadedSettings {
  const path = settingsPath(paths);
  return parseSettings(readTextIfPresent(path) ?? "", path);
}

export function parseSettings(content: string, path: string): LoadedSettings {
  const fix = "Correct it with: ask config edit";
  const unknown: string[] = [];
  const given = parseJsonFile(content, path, fix) ?? {};
  let settings: Settings;
  try {
    settings = settingsShape.read(given, [], unknown);
  } catch (error) {
    throw usageError(`${path}: ${messageOf(error)}`, fix);
  }
  if ((settings.version ?? 1) > SETTINGS_VERSION) {
    throw usageError(`${path} was written by a newer version of ask.`, "Upgrade askshell.");
  }
  return { settings, unknown: unknown.filter((key) => key !== "$schema") };
}
