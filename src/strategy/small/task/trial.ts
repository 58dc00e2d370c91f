// Run before you trust: a read is run unseen and a change is rehearsed, and the result is held against the request.
import { basename, extname } from "node:path";
import { shorten } from "../../../base/text.ts";
import { AskError } from "../../../core/errors.ts";
import type { Preview } from "../../../core/gate.ts";
import { outline } from "../../../shell/calls.ts";
import { ageAsked, conditionProblems } from "../conditions.ts";
import { missingDetails, missingPaths, pathsIn, strayDetails } from "../doubts.ts";
import { Runaway } from "../draw.ts";
import { onlyAsks } from "../steps.ts";
import { closerTo } from "./candidates.ts";
import type { Kind } from "./choice.ts";
import { type Dialogue, DOUBTFUL, type Writer } from "./dialogue.ts";
import { allowsDeletion, namesSought } from "./meaning.ts";
import { withRealOperands } from "./operands.ts";

export interface Trial {
  command: string;
  reads: boolean;
  /** It fails or finds nothing, and does no harm in that. Running it for real shows the user and the model why. */
  futile: boolean;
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
/** Beside the first. */
const MOST_OPINIONS = 3;
/** At a lower temperature a second opinion only repeats the first, and at a higher one it is mostly noise. */
const SECOND_OPINION = 0.7;
/** What they do lasts in the shell, or is only to wait, so they have neither output nor changes to show. */
const SILENT = /^(?:cd|export|unset|source|\.|sleep|pushd|popd) [^|;&]*$/;
const SAVES_FINDINGS = /^((?:cat|grep|awk|find) [^;&]*?) (?:>|\| tee) [^\s|]+$/;
const COUNTS_ALL_LINES = /^(?:cat (?=\S+ \| wc -l$)|wc -l <? ?(?=\S+$))(\S+)/;
const NUMBER = /-?\d+(?:\.\d+)?/;
const DELETES = /\b(?:rm|rmdir|shred|truncate)\b|-delete\b/;
const ADDRESS_IN = /\b(?:curl|wget) .*?https?:\/\/([^\s"'/]+)/;
const ELSEWHERE = /(?<=[ ='"])(?:~|\$HOME|\/(?!dev\/))[\w./-]*/g;

export async function tryOut(command: string, kind: Kind | undefined, dialogue: Dialogue): Promise<Trial> {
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
  const real = kind && levers.operands ? withRealOperands(command, dialogue) : command;
  if (real !== command) return tryOut(real, kind, dialogue);
  const closer =
    kind && levers.closer && dialogue.understood && (reads || kind === "Change") && closerTo(command, kind, dialogue);
  const better = closer && (await tryOut(closer, kind, dialogue));
  if (better && !better.futile && !better.objection) return { ...better, isMended: true };
  const objection = objectionTo(command, kind, reads, dialogue);
  if (objection) return { ...untried, objection };
  if ((await shell.check(command)).length > 0) return { ...untried, futile: true };
  const [, source] = kind === "Change" ? (SAVES_FINDINGS.exec(command) ?? []) : [];
  if (source && (await dialogue.tryRead(source))?.stdout?.size === 0)
    return { ...untried, objection: "That finds nothing to save." };
  if (!reads) return { ...untried, ...(await judgeChange(await shell.rehearse(command), command, dialogue)) };
  if (level !== "read") return untried;
  const ran = await dialogue.tryRead(command);
  if (!ran || ran.stopped) return { ...untried, plain: true };
  const output = ran.excerpt.trim();
  if (!ran.ok || output === "") return { ...untried, futile: true };
  if (ran.stdout?.size === 0) return { ...untried, objection: `That finds nothing: ${output.split("\n")[0]}` };
  const lacks = dialogue.understood && kind === "Question" ? nameLacking(output, dialogue) : undefined;
  if (lacks) return { ...untried, objection: `That prints ${shorten(output, 40)}, and no ${lacks}'s name.` };
  if (kind !== "Count") return { ...untried, result: spellingOf(output) };
  const [number] = output.includes("\n") ? [] : (NUMBER.exec(output) ?? []);
  if (number === undefined) return { ...untried, objection: "That does not print one number." };
  // A mistake in a pattern counts nothing too, and any two mistakes agree on that.
  const isSimple =
    !/\b(?:awk|sed|cut)\b|[[\\^]|grep.*grep/.test(command) &&
    dialogue.words.some(({ pattern }) => pattern.test(command));
  if (Number(number) === 0 && !isSimple) return { ...untried, objection: "That counts nothing." };
  return { ...untried, result: String(Number(number)), plain: untried.plain && Number(number) !== 0 };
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
      // Two wild guesses that agree do not outweigh its best one.
      if (same === first || (same && dialogue.sureness >= DOUBTFUL)) return same;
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

/** What can be told from the command's text alone. */
function objectionTo(command: string, kind: Kind | undefined, reads: boolean, dialogue: Dialogue): string | undefined {
  const { request, brief, goal, understood, examples, survey, coaching } = dialogue;
  if (!coaching.levers.details) return undefined;
  if (kind === "Change" && reads) return "That only prints, and changes nothing.";
  if (kind && kind !== "Change" && (DELETES.test(command) || / -i\b.* s[/|#]/.test(command)))
    return "The request asks for no change.";
  const isReal = (name: string): boolean => survey.paths.some((path) => `/${path}/`.includes(`/${name}/`));
  const [stray] = strayDetails(command, request, examples).filter((name) => !isReal(name));
  if (stray) return `The request does not mention ${stray}.`;
  const [, host] = (reads || kind === "Question") && understood ? (ADDRESS_IN.exec(command) ?? []) : [];
  if (host && /^(?:localhost|127\.|example\.|api\.example)/.test(host) && !/\d{2}|local/.test(request))
    return `The request does not mention ${host}. Look in the files.`;
  // The model may sharpen the user's verb, so its English counts only where theirs has none.
  const isTerse = !/\bthe\b/i.test(request) && allowsDeletion(goal);
  if (kind && understood && /(?:^|&& |; )rm |-delete\b/.test(command) && !allowsDeletion(dialogue.wording) && !isTerse)
    return "That deletes a file, which the request does not ask for.";
  const [ignored] = kind && understood ? conditionProblems(command, goal) : [];
  if (ignored) return ignored;
  if (
    kind === "Change" &&
    understood &&
    ageAsked(goal) &&
    /\*/.test(command) &&
    !/ -(?:[mac](?:time|min)|newer)/.test(command)
  )
    return "That takes files of any age. Use find.";
  const [, counted = ""] =
    kind === "Count" && !/\blines?\b/i.test(`${brief} ${goal}`) ? (COUNTS_ALL_LINES.exec(command) ?? []) : [];
  if (/^(?:\s|#)/m.test(survey.texts.get(counted)?.text.trimEnd() ?? ""))
    return "That counts every line. Count with grep only the lines that start one.";
  const named = missingPaths(command, brief).filter(isReal);
  if (reads && named.length === 1 && pathsIn(brief).length === 1 && pathsIn(command).length > 0)
    return `The command must use ${named[0]}.`;
  const [far] = DELETES.test(command)
    ? (command.match(ELSEWHERE) ?? []).filter((path) => isFolder(path) && !request.includes(path.replace(/\/$/, "")))
    : [];
  if (far) return `The request does not mention ${far}. Stay in this folder.`;
  const [, clobbered] = /(?<![>\d])> ?([\w./-]+)\s*$/.exec(command) ?? [];
  if (
    clobbered &&
    command
      .split(/&&|;/)
      .at(-1)
      ?.split(/[\s<>]+/)
      .filter((part) => part === clobbered).length === 2
  )
    return `That empties ${clobbered} before it is read. Write to another file, then move it back.`;
  return undefined;
}

/** A pattern of sed or awk starts with a slash too. */
function isFolder(path: string): boolean {
  return /^(?:~|\$HOME|\/$|\/(?:tmp|var|home|root|etc|usr|opt|srv|mnt|Users|private)\b)/.test(path);
}

async function judgeChange(
  preview: Preview | undefined,
  command: string,
  { request, goal, understood }: Dialogue,
): Promise<Partial<Trial>> {
  if (understood && onlyAsks(goal) && preview?.changes.some(({ path }) => !/\/(?:\.git|__pycache__)\b/.test(path)))
    return { objection: "That changes files, and the request only asks. Use an option that only lists." };
  if (!preview?.rehearsed || preview.incomplete.length > 0) return {};
  const { changes, failure } = preview;
  if (failure)
    return changes.length === 0 ? { futile: true } : { objection: "That would fail halfway. Use the real paths." };
  // A script or a build tool may be run for what it prints.
  if (changes.length === 0)
    return /^(?:text=|(?:sed|perl|find|rm|rename|grep|cat|awk|sort)\b)/.test(command)
      ? { objection: "That would change nothing." }
      : {};
  const files = changes.filter(({ path }) => !path.includes("/.git/"));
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
