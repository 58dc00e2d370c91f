// A small model's first reply: the request in plain English, its kind, and what it is about. Offered bash or a typed
// action, it takes bash and guesses. Asked where the answer is, it knows. So it says that, under a grammar of the files
// that exist, and code picks the action.
import type { Call, FunctionSpec } from "../../../core/model.ts";
import { COMMAND } from "../../../core/selection.ts";
import { commandOf } from "../../calls.ts";
import { extractCommand } from "../../command-in-reply.ts";
import { COMMAND_RULE, readCall, toolRules } from "../notation.ts";
import { onlyAsks, ordersChange, stepsIn } from "../steps.ts";
import type { Plan } from "./dialogue.ts";
import { isSpareCopy, LEFTOVER } from "./look/bearing.ts";
import { type Survey, TABLE } from "./look/survey.ts";
import { wordsOf } from "./look/words.ts";
import { removesText } from "./meaning.ts";
import type { Subject } from "./recipes/recipe.ts";

export const LEADS = { Question: "Question about ", Count: "Count of ", Change: "Change to " };

export type Kind = keyof typeof LEADS;

export const KINDS = Object.keys(LEADS) as Kind[];

/** A model that is held to no grammar may give no kind. */
export type Choice = { kind?: Kind } & (
  | { action: "command"; command: string }
  /** `settled` is for a file that a command has named, so that no other is put in its place. */
  | { action: "open"; path: string; settled?: true }
  /** A change to whichever files have the words of the goal. */
  | { action: "everywhere" }
  | { action: "search"; text: string }
  | { action: "replace"; old: string; new: string }
  /** Code has found what to do. */
  | { action: "recipe"; plan: Plan }
  | { action: "call"; call: Call }
  | { action: "answer"; text: string }
  | { action: "steps"; goals: string[] }
  | { action: "finish" }
);

/** What the model may reply. */
export interface Options {
  kinds: readonly Kind[];
  /** Where the typed actions may act. Without it, there are only commands. */
  survey?: Survey;
  /** The request, from which a search and a replacement take their words. */
  request: string;
  /** It first says what the request means. */
  meaning?: boolean;
  /** It must name files, or else must write a command. */
  only?: "texts" | "commands";
  isRetry?: boolean;
  /** Files that have not had the answer. */
  without?: ReadonlySet<string>;
  /** A recipe may take the place of its choice. */
  recipes?: boolean;
  git: boolean;
  attached: boolean;
  skills: readonly FunctionSpec[];
  answer: boolean;
  finish: boolean;
}

const MEANING = /^\s*Meaning: *(.*)\n?/;
const REPLY = /^\s*(Question|Count|Change) (?:about|of|to) (?:the text in )?(.+?)(?:: +([\s\S]*)|\s*$)/;
const ANSWER = /^\s*Question about (?:general knowledge|the attachment): /;
const BLIND = /^((?:Meaning: .*\n)?(?:Question about|Count of|Change to) )the files: \$ (?:awk|cut|jq) /;
const STARTS = [...Object.values(LEADS), "Finished", "Meaning:"];
const MOST_PATHS = 150;

export function grammarOf(options: Options): string {
  const { kinds, survey, request, meaning, only, git, skills, answer, finish } = options;
  const tables = (survey?.paths ?? []).filter((path) => TABLE.test(path));
  const files = [...new Set([...(survey?.texts.keys() ?? []), ...tables])]
    .filter(
      (path) =>
        !(LEFTOVER.test(path) || isSpareCopy(path, survey?.paths ?? [], request)) ||
        (survey?.scores.get(path) ?? 0) > 0,
    )
    .slice(0, MOST_PATHS);
  const isNew = (members: readonly string[]): boolean => members.some((path) => !options.without?.has(path));
  const groups = [...(survey?.groups ?? [])].flatMap(([group, members]) => (isNew(members) ? group : []));
  const paths = only === "commands" ? [] : [...files.filter((path) => isNew([path])), ...groups.slice(0, MOST_PATHS)];
  // Sent here against its will, it would search for any word, or replace it with any other.
  const everywhere = survey && !only && !options.isRetry ? textActions(survey, request) : {};
  const subjects = (kind: Kind): (string | false)[] => [
    only !== "texts" && `("the files" | ${git ? '"git" | ' : ""}"the system") ": " command`,
    kind === "Change" && only !== "commands" && survey?.listed && survey.texts.size > 0
      ? '"the text in all files"'
      : only !== "texts" && '"the text in all files: " command',
    !!everywhere[kind] && `"the text in all files: " ${everywhere[kind]}`,
    paths.length > 0 && '"the text in " path',
  ];
  const tools = toolRules(skills);
  const replies = (among: readonly Kind[]): string =>
    [
      ...among.map((kind) => `"${LEADS[kind]}" (${subjects(kind).filter(Boolean).join(" | ")})`),
      tools.call,
      answer &&
        String.raw`"Question about " ("general knowledge"${options.attached ? ' | "the attachment"' : ""}) ": " [^$\x00] [^\x00]*`,
      finish && '"Finished"',
    ]
      .filter(Boolean)
      .join(" | ");
  // What it has just put as a question is no order.
  const asking = replies(kinds.filter((kind) => kind !== "Change"));
  const explained = [
    String.raw`"Meaning: " line (${asking && String.raw`"?\n" (${asking}) | `}"." ("\n" (${replies(kinds)}))?)`,
    tools.call,
  ];
  return [
    `root ::= ${meaning ? explained.filter(Boolean).join(" | ") : replies(kinds)}`,
    // An order starts with no "How" or "What". It would write the first likely path into the meaning, and then think of no other file.
    meaning &&
      String.raw`line ::= ${asking ? "[A-Z]" : "[A-GI-VX-Z]"} [^\n${request.includes("/") ? "" : String.raw`/\\`}]+`,
    kinds.length > 0 && `command ::= ${commandRule(git)}`,
    kinds.length > 0 && paths.length > 0 && `path ::= ${oneOf(paths)}`,
    tools.rules,
  ]
    .filter(Boolean)
    .join("\n");
}

/** Outside a repository the model would still ask git about anything that has a date. */
export function commandRule(git: boolean): string {
  return git ? COMMAND_RULE : String.raw`"$ " ([^g\n #@\x60] | "g" [^i\n] | "gi" [^t\n]) [^\n]*`;
}

/** A search or a replacement in all files takes its words from the request, and they must be in some file. */
function textActions(survey: Survey, request: string): Partial<Record<Kind, string | false>> {
  const texts = [...survey.texts.values()].slice(0, MOST_PATHS).map(({ text }) => text);
  const words = request.slice(0, 300).match(/[\p{L}\p{N}_](?:[^\s"'`,;]*[\p{L}\p{N}_])?/gu) ?? [];
  const pairs = words.slice(1).map((second, at) => `${words[at]} ${second}`);
  const lower = texts.join("\n").toLowerCase();
  const stems = wordsOf(request).map(({ text }) => text);
  const findable = [...new Set([...words, ...pairs, ...stems])]
    .filter((text) => wordsOf(text).length > 0 && lower.includes(text.toLowerCase()))
    .flatMap((text) => [text, text.toUpperCase()]);
  // People type a name in lower case, and the name of a folder says where to replace.
  const present = words
    .filter((word) => wordsOf(word).length > 0 && !survey.folders.includes(word))
    .flatMap(
      (word) =>
        [word, word.charAt(0).toUpperCase() + word.slice(1)].find((one) => texts.some((text) => text.includes(one))) ??
        [],
    );
  return {
    Question: findable.length > 0 && `"search " (${oneOf(findable)})`,
    Change: present.length > 0 && `"replace " (${oneOf(present)}) " with " (${oneOf(words)})`,
  };
}

/** GBNF for exactly one of these texts. */
export function oneOf(texts: readonly string[]): string {
  return [...new Set(texts)].map((text) => `"${text.replace(/["\\]/g, "\\$&").replace(/\t/g, "\\t")}"`).join(" | ");
}

/** Where the words start in a reply that has begun so. Undefined while it may be an action. */
export function wordsStart(start: string): number | undefined {
  const [said = ""] = MEANING.exec(start) ?? [];
  const text = start.trimStart();
  const mayAct = /^[$@<`]/.test(text) || STARTS.some((lead) => lead.startsWith(text) || text.startsWith(lead));
  const [lead] = ANSWER.exec(start.slice(said.length)) ?? [];
  if (lead) return said.length + lead.length;
  return mayAct ? undefined : 0;
}

/** The sentence in which a reply says what the request means. */
export function meaningIn(reply: string): string | undefined {
  return MEANING.exec(reply)?.[1]?.trim() || undefined;
}

/** The meaning alone, once it is there and has several steps or a choice that belies it. Each step will get a choice anew. */
export function stepsSaid(start: string, request: string): string | undefined {
  const [line] = /^\s*Meaning: .*(?=\n)/.exec(start) ?? [];
  const meaning = meaningIn(line ?? "") ?? "";
  // A request that only names a thing asks for it.
  const [, thing = ""] = /^(?:Set|Change|Update|Reset|Schedule) ((?!.* to )[a-z' ]+)\.$/i.exec(meaning) ?? [];
  if (` ${thing.toLowerCase().replaceAll("'", "")}`.endsWith(` ${request.toLowerCase().replaceAll("'", "")}`))
    return `Meaning: What is ${thing}?`;
  // "The roofers number" is no number of roofers.
  if (/s number\W*$/i.test(request) && /\bnumber of\b|^how many/i.test(meaning))
    return `Meaning: What is ${request.replace(/\W+$/, "")}?`;
  // It may sharpen a move into a deletion, which would then seem to have been asked for.
  const isSharpened =
    /^(?:remove|delete)\b/i.test(meaning) &&
    /\b(?:move|put|copy|rename) (?:the|my|his|her|their|it|them|that)\b/i.test(request) &&
    !removesText(request) &&
    !/\b(?:trash|bin)\b/i.test(request);
  if (isSharpened) return `Meaning: ${request}`;
  const isMistaken = /\nChange/.test(start)
    ? onlyAsks(meaning)
    : /\n(?:Question|Count)/.test(start) && ordersChange(meaning);
  return stepsIn(meaning).length > 1 || isMistaken ? line : undefined;
}

/** The kind and the start of a command that is being written. */
export function commandBegun(start: string): { kind: Kind; command: string } | undefined {
  const [, name, , after = ""] = REPLY.exec(start.replace(MEANING, "")) ?? [];
  const kind = KINDS.find((one) => one === name);
  return kind && after.startsWith("$ ") ? { kind, command: after.slice(2) } : undefined;
}

/** What a reply that has begun so is about, once that is clear, and the reply as far as that. */
export function subjectIn(start: string): { kind: Kind; subject: Subject; lead: string } | undefined {
  const [lead, name, about] =
    /^\s*(?:Meaning: .*\n)?(Question|Count|Change) (?:about|of|to) (the files|git|the system|the text)/.exec(start) ??
    [];
  const kind = KINDS.find((one) => one === name);
  return lead && kind && about ? { kind, subject: about.replace("the ", "") as Subject, lead } : undefined;
}

/** It has begun to pick fields from a file that it has not seen. That would take long and be wrong, so it sees the file. */
export function blindStart(start: string, { survey }: Options): string | undefined {
  const [, lead] = BLIND.exec(start) ?? [];
  const path = survey?.likely.find((one) => survey.texts.has(one));
  return lead && path ? `${lead}the text in ${path}` : undefined;
}

/** `offered` is all that may be run: a model with no grammar can name a skill that it was not shown. */
export function choiceIn(whole: string, offered: readonly FunctionSpec[], options: Options): Choice {
  const reply = whole.replace(MEANING, "");
  const meaning = meaningIn(whole);
  if (meaning && !reply.trim()) return { action: "steps", goals: stepsIn(meaning) };
  if (ANSWER.test(reply)) return { action: "answer", text: reply.replace(ANSWER, "").trim() };
  if (options.finish && /^\s*Finished\W*$/.test(reply)) return { action: "finish" };
  const [, name, subject = "", after = ""] = REPLY.exec(reply) ?? [];
  const kind = KINDS.find((one) => one === name);
  const rest = (kind ? after : reply).trim();
  // It sometimes puts `$` before what it has to say about a failure.
  const [, sentence] = /^\$ ((?!echo |printf )\S+ (?:is|was|has|does) not? [^|;&<>]*\.)$/.exec(rest) ?? [];
  if (sentence) return { action: "answer", text: sentence };

  const call = readCall(rest, offered);
  const mayRun = offered.some((spec) => spec.name === COMMAND);
  // Where only a command will do, one that is wrapped in prose or a fence counts too.
  const fenced = mayRun && !options.answer && rest.includes("`") ? extractCommand(rest) : undefined;
  const command = call ? commandOf(call) : fenced;
  if (command) return { kind, action: "command", command };
  if (call) return { action: "call", call };
  if (!kind || !mayRun) return { action: "answer", text: reply.trim() };
  const [, text] = /^search (.+)/.exec(rest) ?? [];
  const [, old, changed] = /^replace (.+?) with (.+)/.exec(rest) ?? [];
  if (text) return { kind, action: "search", text };
  if (old && changed) return { kind, action: "replace", old, new: changed };
  if (kind === "Change" && subject === "all files") return { kind, action: "everywhere" };
  // A file's name may have a colon in it.
  const joined = `${subject}: ${rest}`;
  return { kind, action: "open", path: options.survey?.texts.has(joined) ? joined : subject };
}

export function nameOf(choice: Choice): string {
  if (choice.action === "command") return `$ ${choice.command}`;
  if (choice.action === "recipe") return `$ ${commandOfPlan(choice.plan)}`;
  if (choice.action === "call") return `@${choice.call.name} ${choice.call.arguments}`;
  if (choice.action === "open") return `${choice.kind === "Count" ? "count in" : "open"} ${choice.path}`;
  const { kind: _kind, ...rest } = choice;
  return Object.values(rest).join(" ");
}

export function commandOfPlan(plan: Plan): string {
  return "change" in plan ? plan.change : "show" in plan ? plan.show : "read" in plan ? plan.read : "";
}
