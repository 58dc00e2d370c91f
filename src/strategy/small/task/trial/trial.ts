// Run before you trust: a read is run unseen and a change is rehearsed, and the result is held against the request.
import { basename, extname, relative } from "node:path";
import { shorten } from "../../../../base/text.ts";
import { AskError } from "../../../../core/errors.ts";
import type { Preview } from "../../../../core/gate.ts";
import { outline } from "../../../../shell/calls.ts";
import { missingDetails } from "../../doubts.ts";
import { Runaway } from "../../draw.ts";
import { onlyAsks } from "../../steps.ts";
import type { Kind } from "../choice.ts";
import { type Dialogue, DOUBTFUL, type Writer } from "../dialogue.ts";
import { hasWord, wordsIn } from "../look/words.ts";
import { isEnglish, mayBeNumber, namesSought } from "../meaning.ts";
import { closerTo } from "./candidates.ts";
import { objectionTo } from "./objections.ts";
import { withRealOperands } from "./operands.ts";
import { unaskedAmong } from "./selection.ts";

export interface Trial {
  command: string;
  reads: boolean;
  /** It fails or finds nothing, and does no harm in that. Running it for real shows the user and the model why. */
  futile: boolean;
  /** It has been run unseen, and has printed something. */
  prints?: boolean;
  /** Why it cannot be what was asked, for the model. */
  objection?: string;
  /** Equal for two commands that come to the same. */
  result: string;
  /** It is so simple that a second opinion would only cost time. */
  plain: boolean;
  /** Code has replaced a part of it, so the odds that the model gave to its own no longer count. */
  isMended?: boolean;
}

const MOST_PLAIN_CALLS = 7;
const MOST_MENDINGS = 8;
const WILD = DOUBTFUL / 40;
/** Beside the first. */
const MOST_OPINIONS = 3;
/** At a lower temperature a second opinion only repeats the first, and at a higher one it is mostly noise. */
const SECOND_OPINION = 0.7;
/** What they do lasts in the shell, or is only to wait, so they have neither output nor changes to show. */
const SILENT = /^(?:cd|export|unset|source|\.|sleep|pushd|popd) [^|;&]*$/;
const SAVES_FINDINGS = /^((?:cat|grep|awk|find) [^;&]*?) (?:>|\| tee) [^\s|]+$/;
const NUMBER = /-?\d+(?:\.\d+)?/;

export async function tryOut(
  command: string,
  kind: Kind | undefined,
  dialogue: Dialogue,
  mendings = 0,
): Promise<Trial> {
  const { shell } = dialogue.turn.unseen;
  const { levers } = dialogue.coaching;
  const { level, untrusted } = await shell.assess(command);
  // Git in a repository that is not trusted must be approved, but a question is still all that it answers.
  const reads = level === "read" || (untrusted !== undefined && kind !== undefined && kind !== "Change");
  const untried: Trial = {
    command,
    reads,
    futile: false,
    result: spellingOf(command),
    plain: isPlain(command, reads, dialogue),
  };
  // What is forbidden goes straight to the gate, so that no one helps the model to get it right.
  if (level === "forbidden") return { ...untried, plain: true };
  if (SILENT.test(command)) return { ...untried, reads: false, plain: true };
  // A command that comes with no kind runs as it was written.
  const mayMend = mendings < MOST_MENDINGS;
  const real = kind && mayMend && levers.operands ? withRealOperands(command, dialogue) : command;
  if (real !== command) return tryOut(real, kind, dialogue, mendings + 1);
  const closer =
    kind &&
    mayMend &&
    levers.closer &&
    dialogue.understood &&
    (reads || kind === "Change") &&
    closerTo(command, kind, dialogue);
  const better = closer && (await tryOut(closer, kind, dialogue, mendings + 1));
  // What is left of a wild guess, once its end is cut off, is still one.
  const isRest = closer && command.startsWith(closer) && dialogue.sureness < WILD;
  if (better && !better.futile && !better.objection) return { ...better, isMended: !isRest };
  const objection = objectionTo({ command, kind, reads }, dialogue);
  if (objection) return { ...untried, objection };
  if ((await shell.check(command)).length > 0) return { ...untried, futile: true };
  const [, source] = kind === "Change" ? (SAVES_FINDINGS.exec(command) ?? []) : [];
  if (source && (await dialogue.tryRead(source))?.stdout?.size === 0)
    return { ...untried, objection: "That finds nothing to save." };
  if (!reads) return { ...untried, ...(await judgeChange(await shell.rehearse(command), command, dialogue)) };
  return level === "read" ? judgeRead(untried, kind, dialogue) : untried;
}

async function judgeRead(untried: Trial, kind: Kind | undefined, dialogue: Dialogue): Promise<Trial> {
  const { command } = untried;
  const ran = await dialogue.tryRead(command);
  if (!ran || ran.stopped) return { ...untried, plain: true };
  const output = ran.excerpt.trim();
  if (!ran.ok || output === "") return { ...untried, futile: true };
  if (ran.stdout?.size === 0) return { ...untried, objection: `That finds nothing: ${output.split("\n")[0]}` };
  const lacks = dialogue.understood && kind === "Question" ? nameLacking(output, dialogue) : undefined;
  if (lacks) return { ...untried, objection: `That prints ${shorten(output, 40)}, and no ${lacks}'s name.` };
  if (kind !== "Count") return { ...untried, prints: true, result: spellingOf(output) };
  const [number] = output.includes("\n") ? [] : (NUMBER.exec(output) ?? []);
  if (number === undefined) return { ...untried, objection: "That does not print one number." };
  // A mistake in a pattern counts nothing too, and any two mistakes agree on that.
  const isSimple = !/\b(?:awk|sed|cut)\b|[[\\^]|grep.*grep/.test(command) && hasWord(command, dialogue.words);
  const sought = wordsIn(command.replace(/^cat [^|]*/, ""), dialogue.words);
  const isElsewhere =
    dialogue.isShort &&
    [...dialogue.survey.texts].some(
      ([path, { text }]) => command.startsWith("cat ") && !dialogue.seen.has(path) && hasWord(text, sought),
    );
  // It may be only the model's English that asks for a count.
  const isOwnIdea =
    dialogue.isShort &&
    isEnglish(dialogue.brief, dialogue.goal) &&
    !mayBeNumber(dialogue.brief.replace(/number$/i, ""));
  if (Number(number) === 0 && (!isSimple || isElsewhere || isOwnIdea))
    return { ...untried, objection: "That counts nothing." };
  return { ...untried, prints: true, result: String(Number(number)), plain: untried.plain && Number(number) !== 0 };
}

/**
 * The first of two commands that come to the same, or all that were tried when none do. The prompt has been read
 * already, so each opinion costs only its own words.
 */
export async function agreedOn(
  first: Trial,
  kind: Kind | undefined,
  writer: Writer,
  dialogue: Dialogue,
): Promise<Trial | Trial[]> {
  const trials = [first];
  const reply = dialogue.takeBack();
  try {
    for (let opinions = 0; opinions < MOST_OPINIONS; opinions++) {
      dialogue.show("Checking the command against another");
      const drawn = await dialogue
        .draw({ grammar: writer.grammar, temperature: SECOND_OPINION })
        .catch((error: unknown) => {
          if (!(error instanceof AskError) || error.kind === "interrupted") throw error;
          return error;
        });
      if (drawn instanceof Runaway) continue;
      // The first has passed its checks, so it need not fall with a server that will not give another.
      const command = drawn instanceof AskError ? undefined : writer.commandIn(drawn.message.content);
      if (!command) return first;
      const trial = trials.find((other) => other.command === command) ?? (await tryOut(command, kind, dialogue));
      if (trial.objection || trial.futile) continue;
      const same = trials.find(({ result }) => result === trial.result);
      // Two wild guesses that agree do not outweigh its best one. A long request has many right commands, each unlikely.
      if (same === first || (same && (dialogue.sureness >= DOUBTFUL || !dialogue.isShort))) return same;
      if (!same) trials.push(trial);
    }
    return trials;
  } finally {
    dialogue.keep(reply);
  }
}

function nameLacking(output: string, { goal, survey }: Dialogue): string | undefined {
  const sought = namesSought(goal);
  const hasFile = /[./]\w/.test(output) || survey.paths.some((path) => output.includes(basename(path)));
  return (sought === "person" ? /\p{L}/u.test(output) : hasFile) ? undefined : sought;
}

async function judgeChange(preview: Preview | undefined, command: string, dialogue: Dialogue): Promise<Partial<Trial>> {
  const { request, goal, understood, turn, coaching } = dialogue;
  if (understood && onlyAsks(goal) && preview?.changes.some(({ path }) => !/\/(?:\.git|__pycache__)\b/.test(path)))
    return { objection: "That changes files, and the request only asks. Use an option that only lists." };
  if (!preview?.rehearsed || preview.incomplete.length > 0) return {};
  const { changes, failure } = preview;
  if (failure)
    return changes.length === 0 ? { futile: true } : { objection: "That would fail halfway. Use the real paths." };
  // A script or a build tool may be run for what it prints.
  if (changes.length === 0)
    return /^(?:text=|(?:sed|perl|find|rm|rename|grep|cat|awk|sort|tr)\b)/.test(command)
      ? { objection: "That would change nothing." }
      : {};
  const files = changes.filter(({ path }) => !path.includes("/.git/"));
  const doomed = files.flatMap(({ type, path }) => (type === "deleted" ? relative(turn.context.shell.cwd, path) : []));
  const unasked = coaching.levers.details && /\brm |-delete\b/.test(command) && unaskedAmong(doomed, dialogue);
  if (unasked) return { objection: `That deletes ${unasked}, which the request does not speak of.` };
  const [renamed] = files.filter(({ from, path, folder }) => from && !folder && extname(from) && !extname(path));
  if (renamed && !/\b(?:renam|extension)/i.test(request))
    return { objection: `There is no folder ${basename(renamed.path)}. Make it first.` };
  // Two commits differ in their times, so only their words can agree.
  if (files.length < changes.length) return {};
  const places = files.map(({ type, path, from, detail }) => `${type} ${from ?? ""} ${path} ${detail ?? ""}`).sort();
  return { result: [...places, await preview.diff?.()].join("\n") };
}

/** For a short request, a second opinion nearly always repeats the first, right or wrong. A long one has details to drop. */
function isPlain(command: string, reads: boolean, { isShort, brief }: Dialogue): boolean {
  // What a change lacks may be for its next step.
  const isWhole = !reads || missingDetails(command, brief).length === 0;
  return isShort && isWhole && outline(command).calls.length <= MOST_PLAIN_CALLS;
}

/** Without what two spellings of one command, or two forms of one list, differ in. */
function spellingOf(text: string): string {
  const words = text.split(/[\s;&]+/).map((part) => part.replace(/["']/g, "").replace(/^\.\/|\/$/g, ""));
  return [...new Set(words.filter((part) => part && !/^-[fpv]+$/.test(part)))].sort().join(" ");
}
