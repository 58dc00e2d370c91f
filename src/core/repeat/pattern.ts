// An example's request with gaps where its values stand, and another request read by it.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { escapeRegExp, expandHome } from "../../base/text.ts";
import { checkInput } from "../schema.ts";
import type { Input, Pattern, Skill } from "../skill.ts";
import { isLike } from "./likeness.ts";

interface Gap {
  name: string;
  /** What the example has there. */
  was: string;
  start: number;
  end: number;
  /** It is a part of a word, as in `week-12.log` or `100MB`. */
  inWord: boolean;
}

const QUOTED = `"[^"]+"|'[^']+'|“[^”]+”|‘[^’]+’|\`[^\`]+\``;
const IS_QUOTED = new RegExp(`^(?:${QUOTED})$`);
const QUESTION = /^(?:who|what|which|when|where|why|how|is|are|does|do|did|has|have)\b/i;
/** Beyond ASCII, the scripts that put spaces between words. */
const LETTER = /[a-z\u00c0-\u0dff]/i;

/** The skill's input, if the request is the pattern's but for its values. */
export async function inputFor(
  request: string,
  pattern: Pattern,
  skill: Skill,
  cwd: string,
): Promise<Input | undefined> {
  const example = plainly(pattern.request);
  const gaps = gapsIn(example, pattern.inputs);
  const words = [0, ...gaps.map(({ end }) => end)].map((from, at) => example.slice(from, gaps[at]?.start));
  const filled = read(plainly(request), words, gaps);
  if (!filled) return undefined;

  const values = new Map<string, string>();
  const plainWords: { name: string; was: string; word: string }[] = [];
  for (const [at, { name, was, inWord }] of gaps.entries()) {
    const typed = filled[at] ?? "";
    const quoted = IS_QUOTED.test(typed);
    const value = quoted ? typed.slice(1, -1) : typed;
    if ((values.get(name) ?? value) !== value) return undefined;
    if (value !== was && !isLike(value, { name, was, quoted, inWord, sentence: words.join(" "), cwd }))
      return undefined;
    if (value !== was && !quoted && !inWord && /^[a-z]+$/.test(value) && !existsSync(resolve(cwd, value)))
      plainWords.push({ name, was, word: value });
    values.set(name, value);
  }
  // An input that was made from a value, as `week-12.log` is from 12, would stay behind.
  const changed = gaps.filter(({ name, was }) => values.get(name) !== was);
  const others = Object.entries(pattern.inputs).filter(([name]) => !values.has(name));
  if (others.some(([, value]) => changed.some(({ was }) => JSON.stringify(value).includes(was)))) return undefined;

  const given = [...values].map(([name, value]) => [name, expandHome(value, homedir())]);
  const input = { ...pattern.inputs, ...Object.fromEntries(given) };
  const checked = await checkInput(skill.parameters, input);
  if (checked.problem !== undefined) return undefined;
  for (const { word, ...gap } of plainWords)
    if (!(await (await import("./plain-word.ts")).isValue(word, { ...gap, skill, input: checked.value, cwd })))
      return undefined;
  return Object.fromEntries(Object.keys(input).map((name) => [name, checked.value[name]]));
}

/** Without a "please" and the closing mark. A question mark after an order is a doubt, and stays. */
function plainly(request: string): string {
  const text = request.trim().replace(/^please,? +/i, "");
  const closed = text.replace(QUESTION.test(text) ? /(?<![\s./])[.!?]$/ : /(?<![\s./])[.!]$/, "");
  return closed.replace(/, please$/i, "");
}

/** A value that two inputs share, or that stands twice as a word of its own, has no sure place, and stays as it is. */
function gapsIn(example: string, inputs: Input): Gap[] {
  const values = Object.entries(inputs).flatMap(([name, value]) =>
    typeof value === "number" || (typeof value === "string" && value !== "") ? { name, was: String(value) } : [],
  );
  const gaps: Gap[] = [];
  for (const { name, was } of values.toSorted((a, b) => b.was.length - a.was.length)) {
    const own = placesOf(was, example).filter(
      ({ start, end }) => !gaps.some((gap) => start < gap.end && gap.start < end),
    );
    const isSure = values.filter((other) => other.was === was).length === 1;
    if (isSure && own.filter(({ isInPath }) => !isInPath).length <= 1)
      gaps.push(...own.map(({ start, end, inWord }) => ({ name, was, start, end, inWord })));
  }
  return gaps.sort((a, b) => a.start - b.start);
}

function placesOf(value: string, example: string): (Omit<Gap, "name" | "was"> & { isInPath: boolean })[] {
  const isNumber = /^\d+$/.test(value);
  return [...example.matchAll(new RegExp(escapeRegExp(value), "g"))].flatMap(({ index: start }) => {
    const end = start + value.length;
    const before = /\S*$/.exec(example.slice(0, start))?.[0] ?? "";
    const after = /^\S*/.exec(example.slice(end))?.[0] ?? "";
    const edges = before.slice(-1) + after.slice(0, 1);
    if (/\d/.test(edges) || (isNumber ? /\d[.,]$/.test(before) || /^[.,]\d/.test(after) : LETTER.test(edges)))
      return [];
    if (IS_QUOTED.test(example.slice(Math.max(start - 1, 0), end + 1)))
      return { start: start - 1, end: end + 1, inWord: false, isInPath: false };
    const inWord = before !== "" || !/^[,:;]?$/.test(after);
    // The dot of `notes.txt` is no place for the folder `.`.
    if (inWord && !/[\w\u00c0-\uffff]/.test(value)) return [];
    return { start, end, inWord, isInPath: /\/|\.[a-z]/i.test(before + after) };
  });
}

/** What the request has in each gap. Undefined when its other words differ, or when it can be read in two ways. */
function read(request: string, words: readonly string[], gaps: readonly Gap[]): string[] | undefined {
  if (!/[a-z\u00c0-\uffff]/i.test(words.join("")) || request.includes("\n")) return undefined;
  const [greedily, lazily] = ["", "?"].map((lazy) => {
    const gapOf = ({ was, inWord }: Gap): string =>
      inWord ? `(\\S+${lazy})` : `(${QUOTED}|\\S+(?: \\S+){0,${was.split(" ").length - 1}}${lazy})`;
    const source = words.map(
      (text, at) => escapeRegExp(text).replace(/\s+/g, "\\s+") + (gaps[at] ? gapOf(gaps[at]) : ""),
    );
    return new RegExp(`^${source.join("")}$`, "i").exec(request);
  });
  if (!greedily || greedily.join("\0") !== lazily?.join("\0")) return undefined;
  // Upper and lower case tell files apart, so only the sentence's own words may differ in it.
  const names = words.flatMap((text) => text.match(/\S*(?:[/_\d]|\.\w|\S[A-Z])\S*/g) ?? []);
  return names.every((name) => request.includes(name)) ? greedily.slice(1) : undefined;
}
