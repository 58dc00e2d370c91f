import { sections } from "../../base/text.ts";
import type { AssistantMessage, FunctionSpec, Message } from "../../core/model.ts";
import type { Turn } from "../../core/request.ts";
import { COMMAND } from "../../core/selection.ts";
import { alternating } from "../../model/alternating.ts";
import { calling, commandCall } from "../calls.ts";
import { promptFor } from "../capable.ts";
import { extractCommand } from "../command-in-reply.ts";
import { drawText } from "./draw.ts";
import type { Coaching } from "./examples.ts";
import type { Levers } from "./levers.ts";
import { type Allowed, grammarOf, mayBeCall, readCall, writeCall, written } from "./notation.ts";
import * as prompt from "./prompt.ts";
import { stepsAsked } from "./steps.ts";

interface Question extends Allowed {
  messages: Message[];
  /** All that may be run. A model with no grammar can name one that it was not shown. */
  offered: readonly FunctionSpec[];
  temperature: number;
}

/** Where the answer must come from tools, it is held to a call so often while its calls fail. */
const MOST_FORCED_CALLS = 3;

/** One step of a skill's own loop. Its prompt and its choice of tools stand; only the notation changes. */
export async function pursueGoal(turn: Turn, { levers }: Coaching): Promise<AssistantMessage> {
  const { request, steps, functions } = turn;
  const { purpose, words: goal } = request;
  const { needsTools, temperature = 0 } = purpose.type === "goal" ? purpose : {};
  const all = promptFor(turn).messages;
  const at = 1 + request.history.length;
  const tools = functions.filter(({ name }) => name !== COMMAND);
  const list = [prompt.toolsSection(tools, true), tools.length < functions.length && prompt.SHELL_TOOL];
  const own = written(all.slice(1)).map((message, index) =>
    index === at - 1 ? { ...message, content: sections(list.filter(Boolean).join("\n"), message.content) } : message,
  );
  const system = all.slice(0, 1);
  const messages = alternating([...system, ...prompt.TOOL_TURNS, ...prompt.TOOL_RESULT_TURNS, ...own]);
  const draw = (question: Omit<Question, "temperature">): Promise<AssistantMessage> =>
    drawReply(turn, { ...question, temperature }, levers);

  const last = steps.at(-1);
  // Left to itself, it makes up the result of each step after the first. A goal of many lines holds data, not steps.
  const unfinished = last?.status === "done" && !goal.includes("\n") && steps.length < stepsAsked(goal);
  const nudge = last?.reason ? prompt.reviseNudge(last.reason) : unfinished && prompt.nextCallNudge(goal);
  const hasFailed = last?.status === "failed" || last?.status === "rejected";
  const mustCall = needsTools && (!last || (hasFailed && steps.length < MOST_FORCED_CALLS));
  const words = !(mustCall || nudge);
  const shown = nudge ? alternating([...messages, ...prompt.turns(nudge)]) : messages;
  let reply = await draw({ messages: shown, offered: functions, functions, words });

  const [call] = reply.calls ?? [];
  const answer = { offered: [], functions: [], words: true };
  // Looking again after another call can be right, so an earlier call counts only once it has been made twice.
  const same = call ? steps.filter((step) => step.status === "done" && writeCall(step.call) === writeCall(call)) : [];
  if (call && last?.status === "done" && (same.includes(last) || same.length > 1)) {
    const others = functions.filter(({ name }) => name !== call.name);
    const goesOn = unfinished && others.length > 0;
    reply = await draw(
      goesOn ? { messages: shown, offered: functions, functions: others, words } : { ...answer, messages },
    );
  }
  const hasDetail = ({ content }: Message): boolean => content.includes(prompt.WORKED_DETAIL);
  if (!hasDetail(reply) || own.some(hasDetail)) return reply;
  turn.context.emit({ type: "retract" });
  return draw({ ...answer, messages: alternating([...system, ...own]) });
}

/** The model's reply in the short form: words, which stream, or a call. */
async function drawReply(turn: Turn, question: Question, levers: Levers): Promise<AssistantMessage> {
  const { messages, temperature, offered, words } = question;
  const schema = turn.correcting ? turn.request.schema : undefined;
  const streams = words ? (start: string): number | undefined => (mayBeCall(start) ? undefined : 0) : undefined;
  const drawing = { messages, temperature, schema, streams, grammar: grammarOf(question) };
  const { message, streamed } = await drawText(turn, drawing, levers);
  if (streamed || message.calls) return message;
  // Where only a call will do, a command that is wrapped in prose or a fence counts too.
  const mayBeFenced = !words && message.content.includes("`") && offered.some(({ name }) => name === COMMAND);
  const fenced = mayBeFenced ? extractCommand(message.content) : undefined;
  const call = readCall(message.content, offered) ?? (fenced && commandCall(fenced));
  if (call) return calling(call);
  turn.context.emit({ type: "text", text: message.content });
  return message;
}
