import { randomUUID } from "node:crypto";
import { Template } from "@huggingface/jinja";
import type { LlamaModel } from "./llama.ts";

interface ChatMessage {
  role: string;
  content: string;
}

export type PromptWriter = (messages: readonly ChatMessage[]) => number[];

const CHATML =
  "{% for m in messages %}{{ '<|im_start|>' + m.role + '\n' + m.content + '<|im_end|>\n' }}{% endfor %}" +
  "{{ '<|im_start|>assistant\n' }}";

/** Some templates open with today's date, which would make each saved prefix useless at midnight. It goes, with its label. */
const DATE = randomUUID();
const DATED = new RegExp(String.raw`[\w' ]{0,30}:? ?${DATE}\.?\n?`, "g");

/**
 * Turns messages into tokens with the model's own chat template. A last message from the assistant is the start of
 * the reply. Text that spells a control token stays text, so a file or a page cannot forge a turn.
 */
export function promptWriter(model: LlamaModel): PromptWriter {
  const source = model.fileInfo.metadata.tokenizer?.chat_template ?? CHATML;
  const template = new Template(source.replaceAll("strftime_now", "date_mark"));
  const { bos, bosString, eosString, shouldPrependBosToken } = model.tokens;
  const values = {
    add_generation_prompt: true,
    enable_thinking: false,
    date_mark: () => DATE,
    bos_token: bosString,
    eos_token: eosString,
  };
  const render = (messages: ChatMessage[]): string => {
    try {
      return template.render({ ...values, messages });
    } catch {
      return template.render({ ...values, messages: alternate(messages) });
    }
  };
  return (messages: readonly ChatMessage[]): number[] => {
    const fence = randomUUID();
    const turns = messages.map(({ role, content }) => ({ role, content: fenceControls(content, fence, model) }));
    const prefill = turns.at(-1)?.role === "assistant" ? turns.pop()?.content : "";
    const pieces = `${render(turns).replace(DATED, "")}${prefill}`.split(fence);
    const tokens = pieces.flatMap((piece, at) => model.tokenize(piece, at % 2 === 0));
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  };
}

function fenceControls(content: string, fence: string, model: LlamaModel): string {
  const controls = [...new Set(model.tokenize(content, true))].filter((token) => model.isSpecialToken(token));
  const spellings = controls.map((token) => model.detokenize([token], true).trim()).filter(Boolean);
  return spellings.reduce((text, spelling) => text.replaceAll(spelling, () => fence + spelling + fence), content);
}

/** For templates that know no system role, or insist that the user and the assistant take turns. */
function alternate(messages: readonly ChatMessage[]): ChatMessage[] {
  const turns: ChatMessage[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const last = turns.at(-1);
    if (last?.role === role) last.content += `\n\n${message.content}`;
    else turns.push({ role, content: message.content });
  }
  return turns;
}
