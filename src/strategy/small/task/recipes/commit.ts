// Orders for git: to commit the files that are meant, to throw their edits away, or to delete merged branches. Left to itself, a small model takes none or all.
import { quoted } from "../../../../shell/quoting.ts";
import { word } from "../actions/commands.ts";
import type { Plan } from "../dialogue.ts";
import { type Asked, exists, filesMeant, type Pending } from "./recipe.ts";

const COMMIT =
  /^(?:stage and )?commit\b(.*?)(?:,? (?:(?:with |using )?(?:the |a )?(?:commit )?(?:message|msg):?|as|saying|with) (?:"([^"]+)"|'([^']+)'|(?<=(?<!\ba )(?:message|msg):? )([^"']+)))?$/i;
const DISCARD =
  /^(?:discard|undo|revert|throw away|drop) (?:my|the) (?:uncommitted |local )?(?:(.+) (?:changes?|edits?)|(?:changes?|edits?) (?:to|in) (.+))$/i;
/** Only the files that are named are touched in any case. */
const SPARES_REST = /(?:,| but|, but| and) (?:keep|leave) (.+)/i;
const MERGED =
  /^(?:delete|remove|prune|clean up|get rid of) (?:all )?(?:the |my )?(?:local )?(?:(?:already )?merged (?:local )?branches|branches (?:that|which) (?:are|have been|were) (?:already )?merged)(?: (?:into|to) (\S+))?$/i;
const LASTING = ["main", "master", "develop"];
const ASIDES =
  /\b(?:there|on (?:it|that branch|the (?:new )?branch)|just|only|(?:the |my |those |these |both )?(?:changes?|edits?|fix)(?: (?:to|in))?)\b/gi;

export function commit({ said, dialogue }: Asked): Pending | undefined {
  const [, object, ...texts] = COMMIT.exec(said) ?? [];
  if (object === undefined) return undefined;
  // With no message given, the step before says what was done.
  const message = texts.find(Boolean) ?? dialogue.before.goal?.replace(/\.$/, "");
  if (!message) return undefined;
  const committing = `git commit -m ${quoted(message)}`;
  const phrase = object.replace(ASIDES, " ").replace(/\s+/g, " ").trim();
  if (
    /^(?:everything|what i(?: have|'?ve got)|(?:it )?all(?: (?:of )?(?:it|its files|(?:the |my )?files))?)$/i.test(
      phrase,
    )
  )
    return () => ({ change: `git add -A && ${committing}` });
  const { before } = dialogue;
  const isOfEarlier =
    /^(?:|it|that|this|them|both|(?:that|this|the) file|the (?:result|rename|removal|deletion))$/i.test(phrase);
  const meant = isOfEarlier ? undefined : filesMeant(`all ${phrase}`, dialogue);
  if (isOfEarlier ? before.changed.length === 0 : !meant) return undefined;
  return async (): Promise<Plan | undefined> => {
    const paths = meant ? await meant.paths() : before.changed;
    if (!paths) return undefined;
    const there = paths.filter((path) => exists(path, dialogue)).map(word);
    const gone = paths.filter((path) => !exists(path, dialogue)).map(word);
    // What was staged beforehand stays out of a commit of certain files.
    const isAlone = meant || /\b(?:just|only)\b/i.test(object);
    const steps = [
      there.length > 0 && `git add -- ${there.join(" ")}`,
      gone.length > 0 && `git rm -q --cached --ignore-unmatch -- ${gone.join(" ")}`,
      isAlone ? `${committing} -- ${paths.map(word).join(" ")}` : committing,
    ];
    return { change: steps.filter(Boolean).join(" && ") };
  };
}

export function discard({ said, dialogue }: Asked): Pending | undefined {
  const [, before, after] = DISCARD.exec(said.replace(SPARES_REST, "")) ?? [];
  const [, spared = "the rest"] = SPARES_REST.exec(said) ?? [];
  const isRest = /^(?:the |my )?(?:rest|others|other (?:files|ones|stuff|changes|edits)|everything else)$/i.test(
    spared,
  );
  const others = isRest ? undefined : filesMeant(spared.replace(ASIDES, " "), dialogue);
  // What is to stay may be a part of the same file.
  if (!isRest && !others) return undefined;
  const phrase = before ?? after;
  const meant =
    phrase && dialogue.survey.branches.length > 0 ? filesMeant(phrase, dialogue, { destroys: true }) : undefined;
  if (!meant) return undefined;
  return async (): Promise<Plan | undefined> => {
    const paths = await meant.paths();
    const kept = (await others?.paths()) ?? [];
    if (!paths || paths.some((path) => kept.includes(path))) return undefined;
    return { change: `git checkout HEAD -- ${paths.map(word).join(" ")}` };
  };
}

/** Git itself refuses to delete a branch whose commits would be lost. */
export function deleteMerged({ said, dialogue: { survey } }: Asked): Pending | undefined {
  const [found, base = survey.branches.find((name) => LASTING.includes(name))] = MERGED.exec(said) ?? [];
  if (!found || !base || !survey.branches.includes(base)) return undefined;
  const spared = [...new Set([base, survey.branches[0] ?? base, ...LASTING])].map((name) => `-e ${word(name)}`);
  const merged = `git branch --merged ${word(base)} --format='%(refname:short)' | grep -vxF ${spared.join(" ")}`;
  return () => ({ change: `${merged} | xargs git branch -d` });
}

/** After a step on a file, the model takes "it" for that file. */
export function tag({ said, dialogue: { survey } }: Asked): Pending | undefined {
  const [, name] =
    /^tag (?:(?:it|that|this|(?:the|that|this) commit) )?(?:as )?(v?\d[\w.-]*|(?<=(?:commit|as) )\w+[.-][\w.-]+)$/i.exec(
      said,
    ) ?? [];
  return name && survey.branches.length > 0 ? () => ({ change: `git tag ${name}` }) : undefined;
}
