// What the model's new text for some lines comes to. It may give only the lines that it has changed, write a new line in
// place of its neighbour, or alter what nobody asked about, so the text is never taken as it stands.
import type { Dialogue } from "../dialogue.ts";
import { TABLE } from "../look/survey.ts";
import { hasWord, highest, wordsIn } from "../look/words.ts";
import { altersOnly, isForAll, onlyAdds, removesText } from "../meaning.ts";
import type { LineEdit } from "./commands.ts";
import type { Line } from "./excerpt.ts";

/** What has become of a line that was shown: other lines, itself with more, or none. */
export interface Change {
  line: Line;
  text: string[];
}

type Asked = Pick<Dialogue, "goal" | "request" | "words" | "wording">;

/** A place in a form, which waits to be filled in. */
export const BLANK =
  /\[[A-Z][A-Z_ ]+\](?!\()|<[A-Z][A-Z_ ]+>|\{\{ ?\w+ ?\}\}|(?<![$\w}\\]|["'].*)\{[a-z_]+\}|\b(?:TB[ACD]|XXX+)\b|___+/;

/** The changes that the request accounts for, and how many others there are. */
export async function changesIn(
  given: readonly string[],
  lines: readonly Line[],
  asked: Asked,
): Promise<{ changes: Change[]; others: number }> {
  const written = withoutClosers(given, lines);
  const fresh = written.filter((text) => !lines.some((line) => isSame(line.text, text)));
  const last = lines.at(-1);
  // Rows go at a table's end, and so do lines that come with none to place them by.
  const isUnplaced = fresh.length === written.length && !/^\s/.test(last?.text ?? "");
  // "Add" in the model's English may be its word for a change to a line that is there.
  const adds =
    onlyAdds(asked.goal) &&
    !altersOnly(asked.wording) &&
    (onlyAdds(asked.wording) || !lines.some(({ isBest }) => isBest) || written.length !== lines.length);
  const goesLast = adds && (isUnplaced || TABLE.test(last?.places[0]?.path ?? ""));
  if (last && goesLast && fresh.length > 0 && fresh.length < Math.max(2, lines.length))
    return { changes: [{ line: last, text: [last.text, ...fresh] }], others: 0 };

  const found = (await aligned(written, lines, adds)).map((change) => finished(change, asked));
  // Having added the new line, it has no reason to reword one that was there.
  const isGrown = ({ text }: Change): boolean => text.length > 1;
  const all = adds && found.some(isGrown) ? found.filter((change) => isGrown(change) || !isSlight(change)) : found;
  const isPartial = fresh.length > 0 && all.some(({ line, text }) => text.length === 0 && !line.isAskedFor);
  const mayRemove = removesText(asked.goal) && !isPartial;
  const isMoved = (line: Line): boolean => all.some(({ text }) => text.some((one) => isSame(one, line.text)));
  const meant = all.filter(({ line, text }) => text.length > 0 || ((mayRemove || isMoved(line)) && line.isAskedFor));
  // Where no line has a word of the request, nothing speaks against one change.
  const isUnjudged = meant.length === 1 && !lines.some((line) => line.isAskedFor);
  // Having changed the line that was asked for, it goes on to do the same to those that were only shown beside it.
  const isMet = meant.some(({ line, text }) => line.isAskedFor && !text.includes(line.text));
  const own = meant.filter(({ line, text }) => !isMet || line.isAskedFor || text.includes(line.text));
  const changes = own.filter((change) => isAccountedFor(change, asked) || (isUnjudged && isSlight(change)));
  const others = meant.length - (isMet && !isForAll(asked.goal) ? meant.length : changes.length);
  return { changes: adds ? withoutSequel(changes, last, asked) : inSectionMeant(changes, asked), others };
}

/** The edits to each file. */
export function editsOf(changes: readonly Change[]): Map<string, LineEdit[]> {
  const edits = new Map<string, LineEdit[]>();
  for (const { line, text } of changes) {
    for (const { path, number } of line.places) {
      const edit = { line: number, old: line.text, new: text.length > 0 ? text.join("\n") : undefined };
      edits.set(path, [...(edits.get(path) ?? []), edit]);
    }
  }
  return edits;
}

/** Having added the new line in its place, it may run on past the last line with how the file might continue. */
function withoutSequel(changes: Change[], last: Line | undefined, { words }: Asked): Change[] {
  const worthOf = ({ line, text }: Change): number =>
    wordsIn(text.filter((one) => one !== line.text).join("\n"), words).length;
  const best = Math.max(...changes.map(worthOf));
  return changes.filter((change) => change.line !== last || worthOf(change) === best);
}

/** Where several sections have the same setting it changes them all, though the request names one. */
function inSectionMeant(changes: Change[], { words, goal, wording }: Asked): Change[] {
  const keys = new Set(changes.map(({ line }) => partsOf(line.text)[0]));
  if (keys.size > 1 || isForAll(`${wording} ${goal}`)) return changes;
  return highest(changes, ({ line }) =>
    Number(
      hasWord(
        line.heading ?? "",
        words.filter(({ pattern }) => !pattern.test(line.text)),
      ),
    ),
  );
}

/** It closes the brackets that the lines leave open, though the file does that further down. */
function withoutClosers(written: readonly string[], lines: readonly Line[]): readonly string[] {
  const openIn = (texts: readonly string[]): number =>
    texts.join().split(/[[{]/).length - texts.join().split(/[\]}]/).length;
  const isSurplus =
    /^\s*[\]}],?$/.test(written.at(-1) ?? "") && openIn(written) < openIn(lines.map(({ text }) => text));
  return isSurplus ? withoutClosers(written.slice(0, -1), lines) : written;
}

/** Within a run of lines that differ, each new one takes the place of the old one that it is most like. */
async function aligned(written: readonly string[], lines: readonly Line[], onlyAdding: boolean): Promise<Change[]> {
  const { diffArrays } = await import("diff");
  const result = lines.map((line): Change => ({ line, text: [] }));
  const runs = diffArrays(
    lines.map(({ text }) => text),
    [...written],
    { comparator: isSame },
  );
  let at = 0;
  let gone: Change[] = [];
  for (const { added, removed, value } of runs) {
    if (!added) {
      const run = result.slice(at, at + value.length);
      if (!removed) for (const one of run) one.text.push(one.line.text);
      [at, gone] = [at + value.length, removed ? run : []];
      continue;
    }
    for (const [index, text] of value.entries()) {
      const free = gone.filter((one) => one.text.length === 0);
      const likest = free.toSorted((a, b) => shared(b.line.text, text) - shared(a.line.text, text));
      const twin = gone.length === value.length ? gone[index] : likest[0];
      if (
        twin &&
        onlyAdding &&
        !BLANK.test(twin.line.text) &&
        shared(twin.line.text, text) < partsOf(twin.line.text).length
      )
        twin.text.push(twin.line.text);
      (twin ?? result[Math.max(0, at - 1)])?.text.push(text);
    }
  }
  return result.filter(({ line, text }) => text.join("\n") !== line.text);
}

/** Told to alter a line, it may give both the old one and the new. Told to remove one, it may leave its name. */
function finished({ line, text }: Change, { goal, words }: Asked): Change {
  const [rest = ""] = text;
  // It writes a setting as the request has it, with nothing between the name and the value.
  const [start, name] = /^\s*([\w.-]+) ?[:=] */.exec(line.text) ?? [];
  const [, same, value] = /^\s*([\w.-]+) ([^\s:=].*)/.exec(rest) ?? [];
  if (start && name === same && text.length === 1 && !/[:=]/.test(rest)) return { line, text: [start + value] };
  if (
    removesText(goal) &&
    !/\b(?:clear|values?|blank|empty)\b/i.test(goal) &&
    text.length === 1 &&
    /[:=]\s*$/.test(rest) &&
    line.text.startsWith(rest.trimEnd()) &&
    rest !== line.text &&
    hasWord(rest, words)
  )
    return { line, text: [] };
  // Told to take out the lines with a word, it may take out only the word.
  const [, mark] =
    /^(?:remove|delete|strip|drop)(?: out)? (?:all )?(?:the )?(\S+) (?:lines|statements)\b/i.exec(goal) ?? [];
  if (mark && line.text.trimStart().startsWith(mark) && !rest.includes(mark) && !/[{[(,]$/.test(line.text))
    return { line, text: [] };
  // Told to take a line out, it may put a remark in its place.
  const isUnrelated =
    text.length > 0 && text.every((one) => /^\s*(?:\/\/|#|<!--|\/\*)/.test(one) && !one.includes(line.text.trim()));
  if (
    /^(?:remove|delete|strip|drop|get rid)/i.test(goal) &&
    line.isAskedFor &&
    isUnrelated &&
    !/^\s*(?:\/|#|<)/.test(line.text)
  )
    return { line, text: [] };
  const [changed = "", ...more] = text.filter((one) => one !== line.text);
  const isAltered = more.length === 0 && shared(line.text, changed) * 4 >= partsOf(line.text).length * 3;
  const alters =
    /^(?:mark|set|change|update|fix|correct|raise|lower)\b(?!.*\b(?:also|too|add|another|new|well)\b)/i.test(goal);
  return { line, text: alters && isAltered && line.isAskedFor ? [changed] : text };
}

/** A line may go only if it has a word of the request. Any other must stay in part, and gain such a word. */
function isAccountedFor({ line, text }: Change, { words, request }: Asked): boolean {
  if ((line.isAskedFor || BLANK.test(line.text)) && !text.includes(line.text)) return true;
  const stays = text.some((one) => one.includes(line.text) || shared(line.text, one) > 0);
  return stays && text.some((one) => one !== line.text && (hasWord(one, words) || shared(one, request) > 0));
}

/** The line stays in part, and changes in more than its signs, as all lines would. */
function isSlight({ line, text }: Change): boolean {
  const written = text.join("\n");
  return shared(line.text, written) > 0 && String(partsOf(written)) !== String(partsOf(line.text));
}

function isSame(one: string, other: string): boolean {
  return one.trim() === other.trim();
}

/** How many of the line's words and numbers the other text has. */
function shared(line: string, other: string): number {
  const parts = partsOf(other);
  return partsOf(line).filter((part) => parts.includes(part)).length;
}

function partsOf(line: string): string[] {
  return line.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}
