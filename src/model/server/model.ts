// One request to one server, from the first attempt to a reply or an error for the user.
import { AskError, ContentRefused, type Fix, fixOf, modelOption } from "../../core/errors.ts";
import type { ModelEvent } from "../../core/events.ts";
import {
  type AssistantMessage,
  estimateTokens,
  type Model,
  type ModelRequest,
  type Replay,
  type Reply,
  type Usage,
} from "../../core/model.ts";
import type { Profile } from "../../store/settings/settings.ts";
import { ADAPTERS } from "../apis.ts";
import { portable, withoutEarlierPictures } from "../history.ts";
import { messageTokens, requestTokens } from "../tokens.ts";
import type { ApiName } from "./address.ts";
import type { Target } from "./api.ts";
import { affordableReply, explain, kindOf, planRetry } from "./diagnosis.ts";
import { ReplyDraft } from "./draft.ts";
import { exchange } from "./exchange.ts";
import type { ServerFacts } from "./facts.ts";
import { Fault } from "./fault.ts";
import { onlyModel } from "./listing.ts";
import { isRefusal, quirkFor, refusesFunctions, withoutRefused } from "./quirks.ts";
import { Described, FunctionsRefused, Recogniser } from "./recognise.ts";
import { refusesReplay, replaying } from "./replay.ts";
import type { Server } from "./server.ts";

const WANTS_RESPONSES = /v1\/responses|responses api|chatCompletion operation does not work/i;
const LACKS_RESPONSES = /api\.responses|responses api|responses operation|OperationNotSupported|model not supported/i;

/** What the attempts at one request have changed so far. */
interface Course {
  request: ModelRequest;
  api: ApiName;
  model: string | undefined;
  quirks: Set<string>;
  /** The protocols that have been left, which are not turned to again. */
  left: Set<ApiName>;
  /** The server's list of models has been looked at. */
  listed: boolean;
  /** The longest reply that the account's credit covers. */
  afforded?: number;
  failures: number;
}

/** An attempt that failed. */
interface Setback {
  fault: Fault;
  body: Record<string, unknown>;
  replays: readonly Replay[];
  /** Some of the answer has been shown. */
  spoken: boolean;
}

/** A server's model, with native functions. It changes a request that the server refuses, and retries what may pass. */
export class ServerModel implements Model {
  readonly #server: Server;
  readonly #profile: Profile;
  readonly #facts: ServerFacts;
  readonly #recogniser: Recogniser;
  readonly #refusedReplays = new WeakSet<Replay>();
  #keyHasWorked = false;
  #refusesEarlierPictures = false;

  constructor(server: Server, profile: Profile, facts: ServerFacts) {
    this.#server = server;
    this.#profile = profile;
    this.#facts = facts;
    this.#recogniser = new Recogniser(server, profile, facts);
  }

  get name(): string {
    return this.#server.address.model ?? this.#facts.known.model ?? this.#facts.known.file ?? "default";
  }

  /** The protocol that the next request goes by. */
  get api(): ApiName {
    return this.#profile.api ?? this.#facts.known.api ?? this.#server.address.api;
  }

  async complete(asked: ModelRequest): Promise<Reply> {
    const { known } = this.#facts;
    const model = this.#server.address.model ?? known.model;
    await this.#recogniser.byAddress(this.api, model, asked.signal);
    const course: Course = {
      request: this.#visible(asked),
      api: this.api,
      model,
      quirks: new Set(known.quirks),
      left: new Set(),
      listed: false,
      failures: 0,
    };
    for (;;) {
      const outcome = await this.#attempt(course);
      if ("message" in outcome) {
        this.#refusesEarlierPictures ||= course.request !== asked;
        return outcome;
      }
      await this.#recover(outcome, course);
    }
  }

  /** Ollama would leave a picture out with no error, and the model would answer all the same. */
  #visible(asked: ModelRequest): ModelRequest {
    const blind = (this.#profile.pictures ?? this.#facts.known.pictures) === false;
    const request = blind || this.#refusesEarlierPictures ? withoutEarlierPictures(asked) : asked;
    if (!blind || !hasPicture(request)) return request;
    const fix: Fix = (where) => `Choose one that can with ${modelOption(where)}.`;
    throw new ContentRefused(`${this.#server.address.model ?? "The model"} cannot see pictures.`, {
      kind: "usage",
      fix,
    });
  }

  async #attempt(course: Course): Promise<Reply | Setback> {
    const [server, profile, facts] = [this.#server, this.#profile, this.#facts];
    const { model, quirks, afforded } = course;
    const request = afforded ? { ...course.request, maxTokens: afforded } : course.request;
    const { address } = server;
    const api = await ADAPTERS[course.api]();
    const target: Target = { profile, address, model, quirks, known: facts.known };
    const lasting = [...quirks].filter((quirk) => !api.signs[quirk]?.passing);
    const { messages, sent, keep } = replaying(
      { ...request, messages: portable(request, quirks.has("short-ids") ? /^$/ : api.callIds) },
      [address.baseUrl, model, course.api !== "chat" && course.api].filter(Boolean).join(" "),
      lasting,
      (replay) => profile.replayReasoning !== false && !quirks.has("no-replay") && !this.#refusedReplays.has(replay),
    );
    const body = withoutRefused(api.body({ ...request, messages }, target), quirks);
    const draft = new ReplyDraft(request.onEvent ?? (() => {}), messages.at(-1)?.role === "assistant");
    draft.onOdds = request.onOdds;
    const reader = api.reader(draft);
    const recognise = (name: string): Promise<void> => this.#recogniser.byName(name, request, target);
    const window = (): number | undefined => facts.known.window;
    let message: AssistantMessage;
    try {
      message = await exchange({ server, api, target, request, body, draft, reader, recognise, window });
    } catch (error) {
      if (error instanceof Fault) return { fault: error, body, replays: sent, spoken: draft.text !== "" };
      throw error;
    }
    this.#keyHasWorked = true;
    // Only what led to a reply is a lesson.
    facts.learn({
      quirks: lasting,
      model: address.model ? undefined : model,
      api: course.api === address.api ? undefined : course.api,
      ...api.lesson?.(body, facts.known),
    });
    const usage = draft.usage ?? estimatedUsage(request, message, draft);
    const notice = course.api === "ollama" ? undefined : truncationNotice(request, usage);
    if (notice) request.onEvent?.(notice);
    const kept = reader.kept();
    return { message: kept ? { ...message, replay: keep(kept) } : message, usage };
  }

  /** Changes the course, or waits, so that another attempt may do better. Otherwise it throws the user's error. */
  async #recover({ fault, body, replays, spoken }: Setback, course: Course): Promise<void> {
    const { signal, onEvent: emit = () => {} } = course.request;
    const tell = (text: string | undefined): void => void (text && emit({ type: "notice", level: "info", text }));
    const api = await ADAPTERS[course.api]();
    const error = explain(fault, this.#server, course.api);
    // Text that has reached a pipe cannot be taken back, so a second attempt would print it twice.
    if (spoken) throw new AskError(error.message, { fix: fixOf(error) });
    const kind = kindOf(fault);
    const other = this.#otherApi(fault, course);
    const lesson = api.lesson?.(body, this.#facts.known, fault);
    const quirk = quirkFor(fault, body, api.signs, course.quirks);
    const plain = withoutEarlierPictures(course.request);
    const afforded = affordableReply(fault);
    if (other) {
      course.left.add(course.api);
      course.api = other;
      course.quirks.clear();
      // Turning back leads to the same refusal again, and to the notice of its own remedy.
      if (!course.left.has(other))
        tell(`The server refused ${api.label} for this model, so ask uses ${(await ADAPTERS[other]()).label}.`);
    } else if (replays.length > 0 && refusesReplay(fault)) {
      for (const replay of replays) this.#refusedReplays.add(replay);
    } else if (lesson) {
      this.#facts.learn(lesson);
      if (lesson.window) throw new Described();
    } else if (quirk) {
      course.quirks.add(quirk);
      tell(api.signs[quirk]?.notice);
    } else if (refusesFunctions(fault, body)) {
      throw new FunctionsRefused(error.message);
    } else if (isRefusal(fault) && course.request !== plain) {
      course.request = plain;
      tell("The server refuses an earlier picture, so it is left out.");
    } else if (afforded && !course.afforded) {
      course.afforded = afforded;
      tell(`The account's credit is low, so the reply is capped at ${afforded} tokens.`);
    } else if (kind === "model" && !course.listed) {
      course.listed = true;
      course.model = await onlyModel(this.#server, course.api, error, signal);
      await this.#recogniser.byAddress(course.api, course.model, signal);
    } else if (kind === "key" && this.#profile.apiKeyCommand && this.#keyHasWorked) {
      // The command may print a token that expires.
      this.#keyHasWorked = false;
      this.#server.signOut();
    } else {
      const retry = planRetry(fault, ++course.failures, this.#server.address.local);
      const forContent = isRefusal(fault) && (hasPicture(plain) || fault.facts.codes?.includes("content_filter"));
      if (!retry) throw forContent ? new ContentRefused(error.message, { fix: fixOf(error) }) : error;
      emit({ type: "retry", ...retry, reason: error.message });
      await process.getBuiltinModule("node:timers/promises").setTimeout(retry.delayMs, undefined, { signal });
    }
  }

  /** Where the profile names no protocol, a refusal may show that the server wants another. */
  #otherApi(fault: Fault, { api, left }: Course): ApiName | undefined {
    if (this.#profile.api || fault.facts.unreachable) return undefined;
    if (api === "chat") return !left.has("responses") && fault.says(WANTS_RESPONSES) ? "responses" : undefined;
    const missing =
      kindOf(fault) === "other" && [404, 405, 501].includes(fault.facts.status ?? 0) && !refusesReplay(fault);
    // The profile's own fields were written for Chat Completions.
    const foreign =
      fault.says(/(?:unknown|unsupported) parameter|extra inputs/i) &&
      Object.keys(this.#profile.body ?? {}).some((name) => fault.facts.text.includes(name));
    return missing || foreign || (api === "responses" && fault.says(LACKS_RESPONSES)) ? "chat" : undefined;
  }
}

function hasPicture({ messages }: ModelRequest): boolean {
  return messages.some((message) => message.role === "user" && message.pictures?.length);
}

function estimatedUsage(request: ModelRequest, message: AssistantMessage, { reasoning }: ReplyDraft): Usage {
  const outputTokens = messageTokens(message) + estimateTokens(reasoning);
  return { inputTokens: requestTokens(request), outputTokens, estimated: true };
}

/**
 * Behind a gateway, Ollama cannot be asked for a window, and drops what does not fit. The sign is a count far below the
 * estimate, or somewhat below it and at the very size of a usual window.
 */
function truncationNotice(request: ModelRequest, { inputTokens, estimated }: Usage): ModelEvent | undefined {
  if (estimated || inputTokens < 1000) return undefined;
  const sent = requestTokens(request);
  const atWindow = 2 ** Math.ceil(Math.log2(inputTokens)) - inputTokens <= 8;
  if (inputTokens > sent * (atWindow ? 0.75 : 0.35)) return undefined;
  return {
    type: "notice",
    level: "warning",
    text: `The server read ${inputTokens} tokens of about ${sent}, so it may have dropped a part of the request. Raise its context size (OLLAMA_CONTEXT_LENGTH for Ollama), or set contextWindow in the profile.`,
  };
}
