// A change to the text of files. The model writes a few of their lines anew, as it would for a person, and code makes a
// command of the difference. Asked to name the line first, it takes the first that has a word of the request.
import { basename, extname } from "node:path";
import { sections } from "../../../../base/text.ts";
import { type Dialogue, DOUBTFUL, GUESS, type Plan } from "../dialogue.ts";
import { envFileFor } from "../look/scope.ts";
import type { Survey } from "../look/survey.ts";
import { hasWord, wordsOf } from "../look/words.ts";
import { onlyAdds } from "../meaning.ts";
import { editingText, FENCE, retryText } from "../prompt.ts";
import { blankLeft, flawOfEdit, lackIn } from "../trial/edits.ts";
import { appendCommand, editCommand, type LineEdit, lineCommand, word } from "./commands.ts";
import { excerptOf, type Line, wholeOf } from "./excerpt.ts";
import { marking } from "./marks.ts";
import { askForCommand, pipelineFrom } from "./pipeline.ts";
import { holdersMeant, replacing } from "./replace.ts";
import { replacementShown, VERSION, versionSwapped } from "./replacement.ts";
import { type Change, changesIn, editsOf } from "./rewrite.ts";
import { rowsNamed } from "./tables.ts";

const REWRITE = /^```.*\n([\s\S]*?)^```/m;
const TRIES = 2;
const SPARE_LINES = 6;
const FIGURE_SET = /^\s*(?:(?:export|const|let|var) )*["']?(\w+)["']? *[:=] *[\d.]+[,;]?$/;
const OWN_VERSION = /^\W*(?:(?:export|const|var) )*_*version_*\W*[:=]\W*(\d+(?:\.\d+)+)\W*$/i;

/** With `copy`, the one file stays as it is, and a copy of that name gets the change. */
export async function edit(paths: readonly string[], dialogue: Dialogue, copy?: string): Promise<Plan> {
  const again = !copy && swappedAgain(paths, dialogue);
  if (again) return again;
  const lines = copy ? wholeOf(paths[0] ?? "", dialogue) : excerptOf(paths, dialogue);
  if (copy && !lines?.length) return { problem: "That is too long to write anew. Copy it to a new name first." };
  if (!lines) return askForCommand(paths, "Change", dialogue);
  const files = [...new Set(lines.flatMap(({ places }) => places.map(({ path }) => path)))];
  const [path = paths[0] ?? ""] = files;
  if (lines.length === 0) return askForCommand([path], "Change", dialogue);
  const marked = !copy && marking([dialogue.brief, dialogue.goal], lines);
  if (marked) return { change: commandFor(marked, dialogue) };
  const name = files.length > 1 ? "Lines of several files" : (copy ?? path);
  dialogue.show(`Working out the change to ${files.join(", ")}`);
  const filter = files.length > 1 || copy ? undefined : pipelineFrom([path], "Change", dialogue);
  const rewrite = String.raw`"${FENCE}\n" ([^\n\x60] [^\n]* "\n"){0,${lines.length + SPARE_LINES}} "${FENCE}"`;
  let grammar = filter ? `${filter.grammar} | ${rewrite}` : `root ::= ${rewrite}`;
  let asked = sections(
    copy ? rowsNamed(dialogue) : "",
    editingText(name, lines.map(({ text }) => text).join("\n"), dialogue.wording),
  );
  // It is the copy that is added, and its lines are to change.
  const ofLines = copy ? { request: dialogue.request, words: dialogue.words, goal: "", wording: "" } : dialogue;
  for (let tries = 1; ; tries++) {
    const reply = await dialogue.ask(asked, { grammar, temperature: 0, wordy: true });
    const written = reply.startsWith("$ ") && filter?.commandIn(reply);
    if (written && filter) return { written, writer: filter };
    const [, text] = REWRITE.exec(reply) ?? [];
    const rewritten = text?.split("\n").filter((line) => line.trim()) ?? lines.map((line) => line.text);
    const { changes: given, others } = await changesIn(rewritten, lines, ofLines);
    const changes = whereItIs(given, dialogue) ?? atDefinition(given, dialogue) ?? given;
    // It has set out to sort or reshape the whole file, which it cannot do by eye.
    const isOfAll = others > (changes.length > 0 ? 1 : 0);
    const problem = isOfAll
      ? "Use a command for that."
      : (flawOfEdit(changes, dialogue) ??
        (copy && blankLeft(lines, changes)) ??
        (tries === 1 ? lackIn(changes, dialogue) : undefined));
    if (!problem && dialogue.sureness < DOUBTFUL) return { problem: GUESS };
    const env = !problem && !copy && [...editsOf(changes).keys()].map((one) => envFileFor(one, dialogue)).find(Boolean);
    if (env) return inVariables(env, changes, dialogue);
    if (!problem && copy) return { change: `cp ${word(path)} ${word(copy)} && ${commandFor(changes, dialogue, copy)}` };
    if (!problem) dialogue.swapped = versionSwapped(changes, dialogue.brief);
    if (!problem)
      return (await elsewhereToo(changes, dialogue)) ?? { change: commandFor(withTwins(changes, dialogue), dialogue) };
    if (tries === TRIES) return { problem };
    if (isOfAll && filter) grammar = filter.grammar;
    asked = retryText(problem, dialogue.wording);
  }
}

/** An earlier step has shown which version the new one replaces, and this file has that too. */
function swappedAgain(paths: readonly string[], dialogue: Dialogue): Plan | undefined {
  const { swapped, brief, survey } = dialogue;
  const [path = "", ...more] = paths;
  const versions = survey.texts
    .get(path)
    ?.text.match(VERSION)
    ?.filter((one) => swapped && one.includes(swapped.old));
  const isOnce = versions?.length === 1 && versions[0] === swapped?.old && more.length === 0;
  return swapped &&
    isOnce &&
    brief.includes(swapped.new) &&
    !onlyAdds(brief) &&
    !/changelog/i.test(path) &&
    /^(?:update|bump|upgrade|change|set)\b|\. update\b/i.test(brief)
    ? replacing(swapped, paths, dialogue)
    : undefined;
}

/** The lines were the template's. Nobody has seen the real value, so only one that the user has given whole takes its place. */
function inVariables(path: string, changes: readonly Change[], dialogue: Dialogue): Plan {
  const { request, coaching } = dialogue;
  const placed = (isTemplate: boolean): Change[] =>
    changes.flatMap(({ line, text }) => {
      const places = line.places.filter((place) => Boolean(envFileFor(place.path, dialogue)) === isTemplate);
      return places.length > 0 ? { line: { ...line, places }, text } : [];
    });
  const commands = placed(true).map(({ line, text }) => {
    const [, start = "", value = ""] = /^(\w+=)(.+)$/.exec(text.join("\n")) ?? [];
    const isGiven = request.split(/[\s,=]+/).includes(value) || /^(?:true|false)$/.test(value);
    return start && line.text.startsWith(start) && isGiven && lineCommand(path, start, value, coaching.tools);
  });
  return commands.every(Boolean)
    ? { change: [...commands, commandFor(placed(false), dialogue)].filter(Boolean).join(" && ") }
    : { problem: `Give the variable in ${path}, and its whole value.` };
}

/** What the model has replaced in the lines that it saw may be in others too. */
async function elsewhereToo(changes: readonly Change[], dialogue: Dialogue): Promise<Plan | undefined> {
  const texts = replacementShown(changes, dialogue);
  const paths = texts && (await holdersMeant(texts, dialogue));
  return texts && Array.isArray(paths) ? replacing(texts, paths, dialogue) : undefined;
}

/** A project that states its version in several files means one version, unless the request names a file. */
function withTwins(changes: readonly Change[], { survey, brief }: Dialogue): readonly Change[] {
  const [{ line, text } = { line: undefined, text: [] }, ...more] = changes;
  const [old, changed] = [line?.text, text.join()].map((one) => OWN_VERSION.exec(one ?? "")?.[1]);
  const path = line?.places[0]?.path ?? "";
  if (!old || !changed || more.length > 0 || hasWord(path.replace(/version/gi, ""), wordsOf(brief))) return changes;
  const twins = linesBeside(path, survey).filter(
    // Another file of the same name is another package's, and a deeper line is a dependency's.
    ({ text, places }) =>
      OWN_VERSION.exec(text)?.[1] === old &&
      !/^ {3}|^ *-/.test(text) &&
      basename(places[0]?.path ?? "") !== basename(path),
  );
  return [...changes, ...twins.map((one) => ({ line: one, text: [one.text.replace(old, changed)] }))];
}

/** Those of all files but this one. */
function linesBeside(shown: string, { texts }: Survey): Line[] {
  return [...texts]
    .filter(([path]) => path !== shown)
    .flatMap(([path, { text }]) =>
      text
        .split("\n")
        .map((one, at) => ({ text: one.trimEnd(), isAskedFor: true, places: [{ path, number: at + 1 }] })),
    );
}

/** Shown the wrong file, the model adds the setting that it was to change. That gives its name, by which code finds it. */
function whereItIs(changes: readonly Change[], dialogue: Dialogue): Change[] | undefined {
  const { survey, wording, goal, coaching, words } = dialogue;
  const [added, ...more] = changes.flatMap(({ line, text }) => text.filter((one) => one !== line.text));
  const shown = changes[0]?.line.places[0]?.path ?? "";
  const key = keyOf(added ?? "");
  const isAdded = more.length === 0 && changes.every(({ line, text }) => text.includes(line.text));
  const isAsked = onlyAdds(wording) || onlyAdds(goal) || hasWord(basename(shown, extname(shown)), words);
  if (!added || !key || !isAdded || isAsked) return undefined;
  const [found, ...rivals] = linesBeside(shown, survey).filter(
    ({ text, places }) => keyOf(text) === key && extname(places[0]?.path ?? "") === extname(shown),
  );
  const isOnly = found && rivals.length === 0 && !coaching.place.holdsSecret(found.text);
  return isOnly ? [{ line: found, text: [added] }] : undefined;
}

/** Shown a line that uses a setting, the model writes the new value in place of the setting's name. */
function atDefinition(changes: readonly Change[], { survey, wording, coaching }: Dialogue): Change[] | undefined {
  const [{ line, text } = { line: undefined, text: [] }, ...more] = changes;
  if (!line || more.length > 0 || text.length !== 1 || /hard.?cod|inline|instead/i.test(wording)) return undefined;
  const tokensOf = (one: string): string[] => one.match(/[A-Za-z_]\w*|\d+(?:\.\d+)?/g) ?? [];
  const [before, after] = [tokensOf(line.text), tokensOf(text.join())];
  const countIn = (tokens: readonly string[], one: string): number => tokens.filter((other) => other === one).length;
  const gone = before.filter((token) => countIn(before, token) > countIn(after, token));
  const [value = "", ...others] = after.filter((token) => !before.includes(token));
  if (!/^\d/.test(value) || others.length > 0) return undefined;
  const [found, ...rivals] = linesBeside("", survey).filter(
    ({ text: one, places }) =>
      gone.includes(FIGURE_SET.exec(one)?.[1] ?? "") && !/\.(?:md|log)$/.test(places[0]?.path ?? ""),
  );
  const isOnly = found && rivals.length === 0 && found.text !== line.text && !coaching.place.holdsSecret(found.text);
  if (!isOnly) return undefined;
  return [{ line: found, text: [found.text.replace(/[\d.]+(?=[,;]?$)/, value)] }];
}

/** The name to which a line gives one value, where that has several parts and so is not likely to mean two things. */
function keyOf(line: string): string | undefined {
  return /^\s*["']?([a-z]+[A-Z]\w+|\w+[_.][\w.-]+)["']?(?: *[:=] *| +)[^\s(]+$/.exec(line)?.[1];
}

function commandFor(changes: readonly Change[], dialogue: Dialogue, copy?: string): string {
  const { survey, coaching } = dialogue;
  const commands = [...editsOf(changes)].flatMap(([path, edits]) => {
    const text = survey.texts.get(path)?.text ?? "";
    const end = text.trimEnd().split("\n").length;
    const atEnd = edits.find(({ line, old, new: changed }) => line === end && changed?.startsWith(`${old}\n`));
    const within = edits.filter((edit) => edit !== atEnd).map(withoutIndent);
    return [
      within.length > 0 && editCommand(copy ?? path, text, within, coaching.tools),
      atEnd?.new && appendCommand(copy ?? path, text, atEnd.new.split("\n").slice(1)),
    ];
  });
  return commands.filter(Boolean).join(" && ");
}

/** The line keeps the indentation that it has, whatever the model made of it. */
function withoutIndent(edit: LineEdit): LineEdit {
  return { ...edit, old: edit.old.trimStart(), new: edit.new?.trimStart() };
}
