// Questions about a repository. A small model knows few of git's options, and invents the rest.
import { basename, dirname, extname } from "node:path";
import { quoted } from "../../../../shell/quoting.ts";
import { namesSecret, word } from "../actions/commands.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { startOf } from "../look/attributes.ts";
import { hasWord, highest, wordsIn, wordsOf } from "../look/words.ts";
import { asksHowMany } from "../meaning.ts";
import type { Asked, Pending, Recipe } from "./recipe.ts";

/** A topic by its words, the command for it, and the answer when that prints nothing. `MAIN` is the branch to compare with. */
const STATES: readonly [RegExp, string, string][] = [
  [/\bstash/, "git stash list", "Nothing is stashed."],
  [/^where\b.*\bpush/, "git remote -v", "There is no remote."],
  [/\b(?:un)?push/, "git log --branches --not --remotes --oneline", "All is pushed."],
  [/\b(?:remotes?|origin)\b(?!.*branch)/, "git remote -v", "There is no remote."],
  [/\b(?:untracked|not tracked)/, "git ls-files --others --exclude-standard", "Nothing is untracked."],
  [/\b(?:unstaged|not staged)/, "git diff --name-only", "Nothing is unstaged."],
  [/since (?:the|my) (?:last|latest) commit/, "git diff --name-only HEAD", "No tracked file is changed."],
  [/^(?!.*(?:commit|chang|modif)).*\bfiles\b.*\btrack/, "git ls-files", "Nothing is tracked."],
  [/\bstaged/, "git diff --cached --name-only", "Nothing is staged."],
  [
    /^(?=.*(?:un|not (?:\w+ )?)commit)(?=.*\b(?:changed?|modif|edit|tracked))/,
    "git diff --name-only HEAD",
    "No tracked file is changed.",
  ],
  [/(?:un|not (?:\w+ ){0,2})commit|\b(?:dirty|status|clean)\b/, "git status --short", "All is committed."],
  [/branch.*(?:un|not (?:\w+ ){0,2})merged|unmerged/, "git branch --no-merged MAIN", "All are merged."],
  [/\bmerged.*branch|branch.*\bmerged/, "git branch --merged MAIN | grep -vx '..MAIN'", "None is merged."],
  [
    /current branch|branch (?:\w+ ){0,2}on\b|branch is (?:this|checked)/,
    "git branch --show-current",
    "No branch is checked out.",
  ],
  [/^(?!.*commit).*\bbranches\b/, "git branch", "There is no branch."],
  [
    /^(?!.*(?:commit|since|when|who)).*\b(?:last|latest|newest|recent|current) (?:git )?(?:tag|release)/,
    "git describe --tags --abbrev=0",
    "There is no tag.",
  ],
  [/^(?!.*commit).*\b(?:tags|releases)\b/, "git tag", "There is no tag."],
];
/** The words in which people ask about git. Any other is a name, or what a commit was about. */
const VOCABULARY =
  /^(?:git|\w*commit+|branch|tag+|releas|repo\w*|project|histori|whats|been|had|so|far|sinc|ago|between|until|yet|ever|right|mad|made|wrot|written|writ|author|contribut\w*|peopl|person|recent|recentli|newest|oldest|earliest|initial|start|touch|modifi|introduc|messag|sai|say|said|work|done|date|time|\w*merg|\w*track|\w*stag|stash|\w*push|remot|origin|point|url|dirti|statu|clean|anyth|thing|stuff|check|local|ahead|but|no|on|one|onli|different|exist|went|cam|came|come|after|top|activ|forget|forgot|main|master|head|here|chang|edit|cod|got|that|thi|them|itself|alreadi|tree|copi|often|subject|happen|m|s|t|ve)$/;
/** The history has answers to these, but not by the options that are used here. */
const BEYOND =
  /\b(?:not|never|un\w+ed|stash|merged?|lines|diff|push\w*|deleted|removed|renamed|behind|first tag|yesterday|tracked|ignored|(?:commits|have|did) i)\b/;
const SPAN = /\b(?:(?:in )?(this|last|the (?:last|past)) (?:(\d+) )?(day|week|month|year)s?|today)\b/;
const WHO_CHANGED = /^who (?:last )?(?:changed|bumped|raised|lowered|edited|modified|touched|introduced)\b/;
const LINE = "--format='%h %as %an: %s'";
const MOST_COMMITS = 15;

export const GIT_QUESTIONS: readonly Recipe[] = [state, history];

function state({ said, subject, dialogue }: Asked): Pending | undefined {
  const text = plain(said);
  const [, command, none] = STATES.find(([pattern]) => pattern.test(text)) ?? [];
  if (!command || !isOfGit(text, subject, dialogue) || /\b(?:who|when|lines|remote branch\w*)\b/.test(text))
    return undefined;
  const { branches } = dialogue.survey;
  const [main = mainOf(branches)] = named(branches, said);
  if (othersIn(said.replace(main, "")).length > 0) return undefined;
  const show = command.replace("'..MAIN'", () => quoted(`..${main}`)).replace("MAIN", () => word(main));
  return () => (asksHowMany(said) ? { show: `${show} | wc -l` } : { show, none });
}

function history({ said, subject, dialogue }: Asked): Pending | undefined {
  const text = plain(said);
  if (!isOfGit(text, subject, dialogue) || BEYOND.test(text)) return undefined;
  const { range, rest } = rangeIn(said, dialogue);
  const [span = "", which = "this", amount = "1", unit] = SPAN.exec(text) ?? [];
  const since =
    span && `--since=${which === "this" ? `${startOf(unit).toLocaleDateString("sv")}T00:00` : `${amount}.${unit}s`}`;
  const { path, others } = fileIn(rest.replace(new RegExp(span, "i"), ""), dialogue);
  const [other, ...more] = others;
  const intent = text.replace(span, "").replace(/(?:last|latest|newest|most recent) (?:tag|release)/g, "");
  const author = other && more.length === 0 && isAuthor(other, text) && `-i --author=${word(other)}`;
  if (other && !author) return asksHowMany(said) ? undefined : () => about(others, path, intent, dialogue);
  const commits = [range, since, author, path && `-- ${word(path)}`].filter(Boolean).join(" ");
  const show = reportOn(intent, (options) => `git log ${options} ${commits}`.trim(), commits !== "");
  // A word may be no author's name after all.
  return show ? () => ({ show, none: author ? undefined : "There is no such commit." }) : undefined;
}

/** The command for what is asked of some commits. */
function reportOn(text: string, log: (options: string) => string, isNarrowed: boolean): string | undefined {
  const isOfPeople = /\b(?:who|authors?|people|contribut\w+)\b/.test(text);
  const top = " | sort | uniq -c | sort -rn | head -n 1";
  const [, some] = /\b(?:last|latest|recent) (\d+) commits/.exec(text) ?? [];
  const isLast = /\b(?:last|latest|newest|recent(?:ly)?)\b(?! commits)/.test(text);
  const isFirst = /\b(?:first|initial|oldest|earliest|start(?:ed)?|created?|add(?:ed)?|introduced)\b/.test(text);
  if (/\bfiles?\b/.test(text) && !isOfPeople && !/\bwhen\b/.test(text)) {
    const files = `${log(`${isLast ? `-${some ?? 1} ` : ""}--name-only --format=`)} | grep .`;
    if (isFirst) return undefined;
    return /\bmost\b(?! recent)/.test(text) ? files + top : `${files} | sort -u${asksHowMany(text) ? " | wc -l" : ""}`;
  }
  if (isOfPeople && /\b(?:most(?! recent)|top)\b/.test(text)) return log("--format=%an") + top;
  if (/\b(?:each|per)\b/.test(text))
    return isOfPeople ? `${log("--format=%an")} | sort | uniq -c | sort -rn` : undefined;
  if (/\bmost\b(?! recent)/.test(text)) return undefined;
  if (asksHowMany(text) || /\bhow (?:often|many)\b/.test(text))
    return isOfPeople ? `${log("--format=%an")} | sort -u | wc -l` : `${log("--oneline")} | wc -l`;
  if (isLast || some) return log(`-${some ?? 1} ${LINE}`);
  if (isFirst) return `${log(LINE)} | tail -n 1`;
  if (isOfPeople) return `${log("--format=%an")} | sort -u`;
  if (/^when\b/.test(text)) return isNarrowed ? log(`-1 ${LINE}`) : undefined;
  return isNarrowed || /\b(?:commits|history|log)\b/.test(text) ? log(`-${MOST_COMMITS} ${LINE}`) : undefined;
}

/** The commit that made a line as it is, or else those whose messages have the words. */
function about(
  others: readonly string[],
  path: string | undefined,
  text: string,
  { survey }: Dialogue,
): Plan | undefined {
  const words = wordsOf(others.join(" "));
  const lines = [...survey.texts]
    .filter(([one]) => (path ? one === path : !/\.(?:md|log)$/.test(one)))
    .flatMap(([one, file]) => file.text.split("\n").map((line, at) => ({ one, line, number: at + 1 })));
  const [best, ...rivals] = lines.filter(({ line }) => wordsIn(line, words).length === words.length);
  if (!/^(?:who|when|(?:in )?(?:which|what) commit)\b/.test(text)) return undefined;
  if (best && rivals.length === 0 && /\b(?:chang|set|rais|lower|bump|wrote|touch|edit)/.test(text))
    return { show: `git log -1 -s ${LINE} -L ${word(`${best.number},${best.number}:${best.one}`)}` };
  // A variable that no text has may be in a file of secrets, so of its values only small figures are shown.
  const name = words.find(({ text: one, weight }) => weight > 1 && /^\w+$/.test(one))?.text.toUpperCase();
  if (name && WHO_CHANGED.test(text) && !namesSecret(name))
    return {
      show: `git log -1 -p -U0 -G '${name} *[:=]' --format='@ %h %as %an: %s' | sed -n -e 's/^@ //p' -e '/^[-+] *${name} *[:=] *[0-9.]\\{1,3\\}$/p'`,
    };
  const sought = words.map((one) => `--grep=${word(one.text)}`).join(" ");
  return { read: `git log -5 -i -F ${sought} ${LINE}`, path: "git log" };
}

/** The commits that the goal's tags and branches mark out, and the goal without their names. */
function rangeIn(said: string, { survey: { branches, tags } }: Dialogue): { range: string; rest: string } {
  const [main, [tag, later]] = [mainOf(branches), named(tags, said)];
  const [branch, base = main] = named(branches, said);
  const rest = [tag, later, branch, base].reduce(
    (text: string, name) => text.replace(name?.replace(/^v/, "") ?? "", "").replace(/\bv\b/, ""),
    said,
  );
  const isAfter = /\b(?:since|after)\b/i.test(said);
  if (tag && later) return { range: word(`${tag}..${later}`), rest };
  if (tag) return { range: word(isAfter ? `${tag}..` : tag), rest };
  if (/\b(?:tag|release)\b/i.test(said))
    return { range: `"$(git describe --tags --abbrev=0)${isAfter ? ".." : ""}"`, rest };
  if (branch === base && /\bahead\b/i.test(said)) return { range: word(`${base}..`), rest };
  const isWhole = asksHowMany(said) && !/\bahead\b/i.test(said);
  return { range: branch ? word(isWhole || branch === base ? branch : `${base}..${branch}`) : "", rest };
}

/** The file that the goal names or plainly describes, and the words that are left. */
function fileIn(said: string, { survey }: Dialogue): { path?: string; others: string[] } {
  const tokens = said.split(/[\s,?]+/);
  const given = survey.paths.find((path) => tokens.includes(path) || tokens.includes(basename(path)));
  if (given) return { path: given, others: othersIn(said.replace(given, "").replace(basename(given), "")) };
  const others = othersIn(said);
  const words = wordsOf(others.join(" "));
  const hasAll = (text: string): boolean => words.length > 0 && wordsIn(text, words).length === words.length;
  const byName = highest(survey.paths.filter(hasAll), (one) => -basename(one, extname(one)).length);
  // "The Lisbon post" has one word in its folder's name and one in its text.
  const byText = survey.paths.filter(
    (one) => hasWord(dirname(one), words) && hasAll(`${one}\n${survey.texts.get(one)?.text}`),
  );
  const [path, ...rivals] = byName.length > 0 ? byName : byText;
  const mayBeName = others.length === 1 && isAuthor(others[0] ?? "", plain(said));
  return path && rivals.length === 0 && !mayBeName ? { path, others: [] } : { others };
}

function othersIn(said: string): string[] {
  const tokens = plain(said).match(/[\p{L}\p{N}_](?:[\p{L}\p{N}_.-]*[\p{L}\p{N}_])?/gu) ?? [];
  const counted = tokens.filter((token, at) => !(/^\d+$/.test(token) && tokens[at + 1] === "commits"));
  return counted.filter((token) =>
    wordsOf(token).some(({ text }) => !VOCABULARY.test(text) && !VOCABULARY.test(`${text}i`)),
  );
}

function isAuthor(name: string, text: string): boolean {
  const [before = "", after = ""] = text.split(name);
  return (
    /\b(?:by|from|did|does|has) $/.test(before) || /^(?:'?s (?:\w+ )?commit| (?:made|committed|wrote))/.test(after)
  );
}

function isOfGit(text: string, subject: Asked["subject"], { survey }: Dialogue): boolean {
  return (
    survey.branches.length > 0 &&
    (subject === "git" || WHO_CHANGED.test(text) || /commit|\bbranch|\bstaged|\bstash|untracked|\bgit\b/.test(text))
  );
}

/** In the goal's order. A tag's `v` may be left off. */
function named(names: readonly string[], said: string): string[] {
  const tokens = said.split(/[\s,?]+/);
  return tokens.flatMap((token) => names.find((name) => name === token || name === `v${token}`) ?? []);
}

function mainOf(branches: readonly string[]): string {
  return ["main", "master"].find((name) => branches.includes(name)) ?? "HEAD";
}

function plain(said: string): string {
  return said.toLowerCase().replace(/\b(is|are|have|has|did|was|were|do|does)n'?t\b/g, "$1 not");
}
