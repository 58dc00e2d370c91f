import { rank, terms } from "../../base/rank.ts";
import type { FunctionSpec } from "../../core/model.ts";
import type { Turn } from "../../core/request.ts";
import { COMMAND } from "../../core/selection.ts";
import { gist, VAGUE } from "../../memory/gist.ts";
import type { Retrieved } from "./examples.ts";
import { ADDRESS, aboutKnowledge, aboutPage, needsMachine, ordersAction } from "./wording.ts";

const MOST_TOOLS = 3;
const BROWSER = "browser";
const GENERAL = [BROWSER, "pipeline"];
const SEARCH = "search_skills";

/**
 * The skills to show beside the shell. Each costs seconds and invites a wrong call, so only those that the request
 * points to are shown. Where a command is likely to do, that takes more than a word or two in common.
 * `isLocal` says that files here have the words of the request.
 */
export function toolsFor({ request, functions }: Turn, { near, twin }: Retrieved, isLocal: boolean): FunctionSpec[] {
  const { words: task, purpose, attachments } = request;
  const tools = functions.filter(({ name }) => name !== COMMAND && name !== SEARCH);
  if (purpose.type === "task" && purpose.skill) return tools;
  const query = task.replace(ADDRESS, isLocal && !aboutPage(task) ? "" : "browser web page");
  const wanted = new Set(tellingTerms(query));
  const hasRival = near.length > 0 || attachments.length > 0 || aboutKnowledge(task);
  const least = twin || isLocal || needsMachine(task) ? 3 : hasRival ? 2 : 1;
  const isMeant = ({ name, description, parameters }: FunctionSpec): boolean => {
    // A text in quotes is there to be used, and this skill takes none.
    const takesNothing = Object.keys(parameters.properties ?? {}).every((key) => key === "final");
    if (takesNothing && /(?<!\w)["'].+["']/.test(task) && !task.includes(name)) return false;
    // Their descriptions are full of words such as `log` and `add`, which the folder's files answer to better.
    if (isLocal && GENERAL.includes(name) && !aboutPage(task)) return wanted.has(name);
    const named = tellingTerms(name);
    const inName = named.filter((term) => wanted.has(term)).length;
    if (inName > 0 && inName * (least < 3 ? 2 : 1) >= named.length) return true;
    return tellingTerms(`${name} ${description}`).filter((term) => wanted.has(term)).length >= least;
  };
  const matches = rank(query, tools, ({ name, description }) => `${name} ${name} ${description}`);
  return matches
    .filter(({ item, score }) => score * 2 >= (matches[0]?.score ?? 0) && isMeant(item))
    .slice(0, MOST_TOOLS)
    .map(({ item }) => item);
}

/** Left to itself, a small model takes `curl` to every page, and to every form. */
export function isForBrowser({ request, functions }: Turn): boolean {
  return request.attachments.length === 0 && aboutPage(request.words) && functions.some(({ name }) => name === BROWSER);
}

/** The request is so plainly one for this skill that words would be made up, and a command would be a detour. */
export function isPlainlyFor({ name, description }: FunctionSpec, turn: Turn): boolean {
  const { words: task, attachments } = turn.request;
  if (name === BROWSER && isForBrowser(turn)) return true;
  if (attachments.length > 0 || aboutKnowledge(task) || needsMachine(task) || ordersAction(task)) return false;
  const wanted = new Set(tellingTerms(task.replace(ADDRESS, "")));
  const shared = (text: string): number => tellingTerms(text).filter((term) => wanted.has(term)).length;
  return shared(name) > 0 && shared(`${name} ${description}`) > 1;
}

function tellingTerms(text: string): string[] {
  return [...new Set(terms(gist(text.replace(/([a-z])([A-Z])/g, "$1 $2"))))].filter((term) => !VAGUE.has(term));
}
