// What a command lacks of its request. A doubt is put to the model, which may mend it. Code never acts on one.
import type { Example } from "../../core/skill.ts";
import { conditionProblems } from "./conditions.ts";
import { placesIn } from "./cookbook.ts";

/** A path from the root or the home folder, or a file's name with its folders. */
export const PATH =
  /(?<![\w*/:.~$@-])(?:(?:~|\.{1,2})?\/[\w.+@/-]*\w|[\w./-]*(?:\w\w|\w(?!\.[a-z]\b))\.[a-z][a-z\d]{0,4}(?![\w(]|\.\w))/g;
const QUOTED = /(?<!\w)(?:"([^"\n]*)"|'([^'\n]*)')(?!\w)/g;
/** Other text may be escaped in the command, or be a pattern. */
const PLAIN_WORDS = /^\w[\w -]*$/;
/** The request is short, or else it is data. */
const LONGEST = 2000;

/** What the request names and the command lacks, and what the command took from an example, worded for the model. */
export function doubtsAbout(command: string, task: string, shown: readonly Example[]): string[] {
  return [
    ...missingDetails(command, task).map((detail) => `The command must use ${detail}.`),
    ...conditionProblems(command, task.slice(0, LONGEST)),
    ...strayDetails(command, task, shown).map((detail) => `The request does not mention ${detail}.`),
  ];
}

/** The request's paths, numbers and quoted words that the command lacks. They look the same in any language. */
export function missingDetails(command: string, task: string): string[] {
  const quoted = [...task.slice(0, LONGEST).matchAll(QUOTED)].map(([, double, single]) => double ?? single ?? "");
  return [
    ...missingPaths(command, task),
    ...missingExtensions(command, task),
    ...missingNumbers(command, task),
    ...quoted.filter((text) => PLAIN_WORDS.test(text) && !command.includes(text)),
  ];
}

/** A command may reach a path by way of its folder, as `cd` and `find -name` do. */
export function missingPaths(command: string, task: string): string[] {
  return pathsIn(task).filter((path) => {
    const cut = path.lastIndexOf("/");
    const parts = cut > 0 ? [path.slice(0, cut), path.slice(cut + 1)] : [path];
    return !parts.every((part) => command.includes(part.replace(/^(?:~|\.)\//, "")));
  });
}

function missingExtensions(command: string, task: string): string[] {
  const extensions = task.slice(0, LONGEST).match(/(?<=(?:^|[\s"'])\*?\.)[a-z]\w{0,3}(?=["']? files?\b)/g) ?? [];
  return extensions.filter((extension) => !command.includes(extension)).map((extension) => `*.${extension}`);
}

/** A number may be there in another unit, or be one off, as with a header line. Below 3 it is often implied. */
export function missingNumbers(command: string, task: string): string[] {
  const written = new Set(command.match(/\d+/g)?.map(Number));
  const forms = (n: number): number[] => [
    n - 1,
    n + 1,
    ...[1 / 60, 1 / 24, 1, 7, 24, 30, 60, 1000, 1024, 2 ** 20].map((by) => n * by),
  ];
  const numbers = task.slice(0, LONGEST).match(/(?<=\s)\d+(?=[\s,]|\.?$)/g) ?? [];
  return numbers.filter(
    (text) => Number(text) > 2 && !command.includes(text) && !forms(Number(text)).some((form) => written.has(form)),
  );
}

/** The paths, folders, long numbers and quoted words that the command has from an example, and not from the request. */
export function strayDetails(command: string, task: string, shown: readonly Example[]): string[] {
  const values = new Set(shown.flatMap(({ request }) => request.match(/\b\d{4,}\b|(?<=")\w{4,}(?=")/g) ?? []));
  const words = new Set(command.match(/\w+/g));
  const borrowed = [...values].filter((value) => words.has(value) && !task.toLowerCase().includes(value.toLowerCase()));
  // As an operand, or as the first folder of one.
  const starts = new Set(command.match(/(?<= (?:\.\/)?)[\w-]+(?=[ /;]|$)/g));
  const places = shown
    .flatMap((example) => [...placesIn(example), ...operandOf(example)])
    .filter((place) => starts.has(place) && !task.toLowerCase().includes(place));
  return [...strayPaths(command, task, shown), ...borrowed, ...new Set(places)];
}

/** The name that an example's request gives and that its command ends with. */
function operandOf({ request, command }: Example): string[] {
  const [, name = ""] = /^(?:mkdir|git \w+)(?: -\S+)* ([a-z][\w-]+)$/.exec(command) ?? [];
  return name && request.split(" ").includes(name) ? [name] : [];
}

/** Paths that come from an example or are stand-ins, and that the request does not mention. */
export function strayPaths(command: string, task: string, shown: readonly Example[]): string[] {
  const borrowed = new Set(shown.flatMap(({ request }) => pathsIn(request)));
  return pathsIn(command).filter(
    (path) => (borrowed.has(path) || path.startsWith("/path/to/")) && !task.includes(path),
  );
}

export function pathsIn(text: string): string[] {
  return [...new Set(text.slice(0, LONGEST).match(PATH))];
}
