// Which of the files that the model has named the goal means. When it lists files, it often stops too late.
import { basename, extname, resolve } from "node:path";
import { inspect } from "../../../../store/files.ts";
import { ageAsked } from "../../conditions.ts";
import type { Dialogue } from "../dialogue.ts";
import { conditionsIn } from "../look/attributes.ts";
import { LEFTOVER, originalOf, TARGET } from "../look/bearing.ts";
import { endingsOf } from "../look/clues.ts";
import { envFileFor } from "../look/scope.ts";
import { groupOf } from "../look/survey.ts";
import { hasWord, type Word, wordsIn, wordsOf } from "../look/words.ts";
import { maySpare } from "../meaning.ts";
import { pickIn } from "../recipes/picks.ts";

/** More come from a pattern, which the model does not get wrong in this way. */
const MOST_JUDGED = 200;
/** A program can make it again. */
const BUILT =
  /\.(?:o|a|so|class|pyc|out|log|fdb_latexmk|synctex\.gz)$|(?:^|\/)(?:~\$.*|(?:bin|out|dist|build|target|node_modules|__pycache__|coverage|te?mp)(?:\/.*)?)$/;

/** `target` is where they are to go. */
export function meantAmong(
  given: readonly string[],
  { target, deletes }: { target?: string; deletes: boolean },
  dialogue: Dialogue,
): string[] {
  const { goal, brief, meant, understood, turn } = dialogue;
  if (!understood) return [...given];
  const said = `${brief} ${meant}`;
  const words = wordsOf(said.replace(TARGET, "")).filter(({ pattern }) => !pattern.test(target ?? ""));
  const all = given.length <= MOST_JUDGED && !maySpare(said) ? withoutStrays(given, words, said) : given;
  const isOfCopies = deletes && /\b(?:(?:the|second|extra) cop(?:y|ies)|duplicates?|dupes)\b/i.test(said);
  const originals = isOfCopies ? all.flatMap((path) => originalOf(path) ?? []) : [];
  const age = ageAsked(goal);
  const minutesOld = (path: string): number =>
    (Date.now() - (inspect(resolve(turn.context.shell.cwd, path))?.mtimeMs ?? 0)) / 60_000;
  return [...new Set(all)]
    .filter((path) => !originals.includes(path) && !envFileFor(path, dialogue))
    .filter((path) => !age || minutesOld(path) > age.minutes === age.older);
}

/** One of the files that are to be deleted, if nothing in the request speaks of it: not its name, type, text or age. */
export function unaskedAmong(doomed: readonly string[], dialogue: Dialogue): string | undefined {
  const { request, brief, meant, wording, survey, before, isShort, understood } = dialogue;
  const said = `${request} ${meant}`;
  const words = wordsOf(wording === brief ? `${brief} ${request}` : said);
  const isByTest = conditionsIn(said).tests.length > 0 || pickIn(said, dialogue) !== undefined;
  if (!understood || !isShort || isByTest || maySpare(said) || /\beverything\b|\ball (?:the )?files\b/i.test(said))
    return undefined;
  const endings = (said.toLowerCase().match(/\.?\w+/g) ?? []).flatMap((token) => endingsOf(token, survey));
  return doomed.find(
    (path) =>
      (survey.paths.includes(path) || survey.folders.includes(path)) &&
      ![LEFTOVER, BUILT].some((pattern) => pattern.test(path)) &&
      !endings.includes(extname(path).slice(1).toLowerCase()) &&
      ![...before.originals, ...before.changed].includes(path) &&
      !said.includes(basename(path, extname(path))) &&
      !hasWord(`${path}\n${survey.texts.get(path)?.text ?? ""}`, words),
  );
}

/** Without those that lack the goal's ending, or a word of it that a file beside them has. */
function withoutStrays(given: readonly string[], words: readonly Word[], goal: string): string[] {
  const endings = endingsNamed(goal);
  const spelt = new Set(goal.split(/[\s,"'`]+/).map((part) => part.replace(/\.$/, "")));
  const files = given.map((path) => ({ path, group: groupOf(path), said: wordsIn(path, words) }));
  return files
    .filter(({ path, group, said }) => {
      if (spelt.has(path) || spelt.has(basename(path))) return true;
      const isOutdone = files.some(
        (other) =>
          other.group === group && other.said.length > said.length && said.every((one) => other.said.includes(one)),
      );
      const isNamedOtherwise = said.some(({ text }) => !endings.includes(`.${text}`));
      return !isOutdone && (endings.length === 0 || endings.includes(extname(path)) || isNamedOtherwise);
    })
    .map(({ path }) => path);
}

function endingsNamed(goal: string): string[] {
  return goal.match(/(?<=[ *])\.\w+/g) ?? [];
}
