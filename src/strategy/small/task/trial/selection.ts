// The files that a goal means, given those that the model has named. When it lists files, it stops too early or too late.
import { basename, dirname, extname, resolve } from "node:path";
import { inspect } from "../../../../store/files.ts";
import { ageAsked } from "../../conditions.ts";
import type { Dialogue } from "../dialogue.ts";
import { groupOf, TARGET } from "../look/survey.ts";
import { type Word, wordsIn, wordsOf } from "../look/words.ts";
import { isAboutThose, maySpare, picksOne, reachesSubfolders } from "../meaning.ts";

interface Naming {
  /** It has named them one by one, and not by a pattern. */
  isListed: boolean;
  /** Where they are to go. */
  target?: string;
  deletes: boolean;
}

/** More come from a pattern, which the model does not get wrong in this way. */
const MOST_JUDGED = 200;

export function meantAmong(given: readonly string[], naming: Naming, dialogue: Dialogue): string[] {
  const { goal, brief, operands, understood, turn } = dialogue;
  if (!understood) return [...given];
  if (isAboutThose(goal) && operands.some((path) => given.includes(path))) return [...operands];
  const isJudged = given.length <= MOST_JUDGED && !maySpare(`${brief} ${goal}`);
  // The words for where they are to go say nothing of which they are.
  const wordsFor = (text: string): Word[] =>
    wordsOf(text.replace(TARGET, "")).filter(({ pattern }) => !pattern.test(naming.target ?? ""));
  const kept = isJudged ? withoutStrays(given, wordsFor(`${brief} ${goal}`), `${brief} ${goal}`) : given;
  const all = isJudged ? [...kept, ...theirLike(kept, wordsFor(goal.replace(/^\S+/, "")), naming, dialogue)] : kept;
  const age = ageAsked(goal);
  const minutesOld = (path: string): number =>
    (Date.now() - (inspect(resolve(turn.context.shell.cwd, path))?.mtimeMs ?? 0)) / 60_000;
  return [...new Set(all)].filter((path) => !age || minutesOld(path) > age.minutes === age.older);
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

/**
 * The others that the goal describes just as well. It must say nothing of them that their names do not show. A deletion
 * grows only to the files of an ending, and only an ending reaches into other folders.
 */
function theirLike(kept: readonly string[], words: readonly Word[], naming: Naming, dialogue: Dialogue): string[] {
  const { goal, brief, survey } = dialogue;
  const said = `${brief} ${goal}`;
  const isOpen = reachesSubfolders(goal) || (naming.isListed && kept.length > 1);
  const isExact = picksOne(said) || /\b\d\b/.test(said) || kept.some((path) => brief.includes(basename(path)));
  const fits = (text: string): boolean => wordsIn(text, words).length === words.length;
  const isEnding = kept.every((path) => fits(extname(path)));
  if (!isOpen || isExact || words.length === 0 || !kept.every(fits) || (naming.deletes && !isEnding)) return [];
  const isDeep = isEnding && (reachesSubfolders(goal) || new Set(kept.map(dirname)).size > 1);
  const kindOf = isDeep ? extname : groupOf;
  return survey.paths.filter((path) => fits(path) && kept.some((one) => kindOf(one) === kindOf(path)));
}

function endingsNamed(goal: string): string[] {
  return goal.match(/(?<=[ *])\.\w+/g) ?? [];
}
