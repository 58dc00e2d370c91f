import { CutOff } from "../../core/errors.ts";
import type { ModelEvent } from "../../core/events.ts";
import type { AssistantMessage, Call, Message, ModelRequest, Usage } from "../../core/model.ts";
import { inventId } from "../history.ts";
import { ThinkingFilter } from "../thinking.ts";

/** How a reply ended. Only after `whole` is any of it used. */
export interface Ending {
  kind: "whole" | "length" | "context" | "filter" | "error";
  /** The server's own word for it. */
  said: string;
}

/** In characters. Reasoning that has said one passage over and over for this long will not come out of it. */
const LOOP = { length: 4000, rounds: 5, sample: 200, checkEvery: 1000 };

/** A reply as it arrives, in any protocol. */
export class ReplyDraft {
  ending: Ending | undefined;
  /** The protocol's last event has come, so nothing more is read. */
  closed = false;
  usage: Usage | undefined;
  reasoning = "";
  /** Why the model declined, if it did. */
  refusal = "";
  /** What the server calls its own build. */
  fingerprint = "";
  readonly calls: Call[] = [];
  onOdds: ModelRequest["onOdds"];
  readonly #emit: (event: ModelEvent) => void;
  readonly #filter: ThinkingFilter;
  /** Text waits for `flush`, so that one read from the network makes one event. */
  #waiting = "";
  #checked = 0;

  /** `continuing`: the text goes on from a start that the request gave. */
  constructor(emit: (event: ModelEvent) => void, continuing: boolean) {
    this.#emit = emit;
    this.#filter = new ThinkingFilter(
      (event) => (event.type === "reasoning" ? this.#reason(event.text) : emit(event)),
      continuing,
    );
  }

  get text(): string {
    return this.#filter.text;
  }

  get started(): boolean {
    return this.text !== "" || this.reasoning !== "" || this.calls.length > 0;
  }

  say(text: string): void {
    this.#waiting += text;
  }

  think(text: string): void {
    if (!text) return;
    this.flush();
    this.#reason(text);
  }

  /** A count that is missing, or nothing but zeros, is no count. */
  count(counts: { [Name in keyof Usage]?: unknown }): void {
    const { inputTokens, outputTokens, ...more } = counts;
    if (typeof inputTokens !== "number" || typeof outputTokens !== "number" || inputTokens + outputTokens <= 0) return;
    const given = Object.entries(more).filter(([, value]) => typeof value === "number" && value > 0);
    this.usage = { inputTokens, outputTokens, ...Object.fromEntries(given) };
  }

  flush(): void {
    const waiting = this.#waiting;
    this.#waiting = "";
    if (waiting) this.#filter.push(waiting);
  }

  /** Its calls have ids that `history` has not used. */
  message(history: readonly Message[]): AssistantMessage {
    this.flush();
    this.#filter.end();
    const taken = new Set(history.flatMap((earlier) => (earlier.role === "tool" ? [earlier.callId] : [])));
    const calls = this.calls.map((call): Call => {
      const id = call.id && !taken.has(call.id) ? call.id : inventId();
      taken.add(id);
      return { id, name: call.name, arguments: call.arguments.trim() || "{}" };
    });
    return { role: "assistant", content: this.text, ...(calls.length > 0 && { calls }) };
  }

  #reason(text: string): void {
    this.reasoning += text;
    this.#emit({ type: "reasoning", text });
    if (this.reasoning.length - this.#checked < LOOP.checkEvery) return;
    this.#checked = this.reasoning.length;
    if (!endsInLoop(this.reasoning)) return;
    throw new CutOff("The model kept repeating itself in its reasoning, so it was stopped.", {
      fix: "Try again, reword the request, or raise temperature in the profile.",
    });
  }
}

function endsInLoop(text: string): boolean {
  const last = text.length - LOOP.sample;
  const earlier = text.lastIndexOf(text.slice(last), last - 1);
  const period = last - earlier;
  const span = Math.max(LOOP.length, period * LOOP.rounds);
  return earlier >= 0 && span <= text.length && text.endsWith(text.slice(-span, -period));
}
