// A simple command line as its calls and their words, in a form that can be changed and written back.
import { extname } from "node:path";

/** One program and its words, as they were written, and the operator before it. */
export interface Call {
  joint: string;
  words: string[];
}

const TOKEN = /\d?[<>]+&?\d?|[|&;]+|(?:'[^']*'|"[^"]*"|\\.|[^\s'"|&;<>])+/g;
/** Programs that do one thing to each of some files, and where among their words those files start. */
const ON_FILES = /^(?:(?:mv|cp|rm|gzip)(?: -[a-su-z]+)*|(?:tar -?\w*c\w*f|zip(?: -\w+)*|chmod) \S+) /;

export function callsIn(command: string): Call[] {
  const calls: Call[] = [{ joint: "", words: [] }];
  for (const token of command.match(TOKEN) ?? []) {
    if (/^[|&;]+$/.test(token)) calls.push({ joint: token, words: [] });
    else calls.at(-1)?.words.push(token);
  }
  return calls;
}

export function textOf(calls: readonly Call[]): string {
  return calls.flatMap(({ joint, words }, at) => [...(at > 0 ? [joint] : []), ...words]).join(" ");
}

export function unquoted(text: string): string {
  const bare = text.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, (_, a?: string, b?: string, c?: string) => a ?? b ?? c ?? "");
  return bare.replace(/^\.\/(?=.)/, "");
}

/** Where it moves or copies to. */
export function targetOf({ words }: Call): string | undefined {
  return ["mv", "cp"].includes(words[0] ?? "") && words.length > 2 ? unquoted(words.at(-1) ?? "") : undefined;
}

export function sourcesOf(call: Call): string[] | undefined {
  const [start] = ON_FILES.exec(call.words.join(" ")) ?? [];
  const sources = start && call.words.slice(start.trim().split(" ").length, targetOf(call) ? -1 : undefined);
  return sources && !sources.some((source) => /^[-<>\d]+$|^-/.test(source)) ? sources : undefined;
}

export function withSources(call: Call, sources: readonly string[]): Call {
  const end = targetOf(call) ? call.words.slice(-1) : [];
  const start = call.words.slice(0, call.words.length - end.length - (sourcesOf(call)?.length ?? 0));
  return { ...call, words: [...start, ...sources, ...end] };
}

/** Calls in a row that do the same to one file after another become one. */
export function merged(calls: readonly Call[]): Call[] {
  const result: Call[] = [];
  for (const call of calls) {
    const last = result.at(-1);
    const frameOf = (one: Call): string => withSources(one, []).words.join(" ");
    const isSame = last && call.joint === "&&" && sourcesOf(last) && sourcesOf(call) && frameOf(last) === frameOf(call);
    if (isSame && (call.words[0] === "rm" || (targetOf(call) && !extname(targetOf(call) ?? ""))))
      result[result.length - 1] = withSources(last, [...(sourcesOf(last) ?? []), ...(sourcesOf(call) ?? [])]);
    else result.push(call);
  }
  return result;
}
