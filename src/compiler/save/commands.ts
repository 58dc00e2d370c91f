// Turns a run of commands, which shared one shell, into steps, which do not.
import { relative } from "node:path";
import { parse } from "unbash";
import { quoted } from "../../flows/kinds/shell.ts";
import { closingSearch } from "../../shell/failure/search.ts";
import type { TakenStep } from "./task.ts";
import { commandsOf, programsOf } from "./words.ts";

export interface Circumstances {
  workdir: string;
  /** The result is the last command's output alone. */
  endedInOutput: boolean;
  /** Steps of another kind come after these. */
  more: boolean;
  /** The model's answer has something of this step's output that the later ones lack. */
  isDrawnOn(step: Printed, later: readonly Printed[]): boolean;
  leaveOut(command: string, why: string): void;
}

type Printed = Pick<TakenStep, "output">;

interface Line {
  text: string;
  changes: boolean;
  printed: boolean;
}

const MOVES = new Set(["cd", "pushd", "popd"]);
const LASTING = new Set([...MOVES, "export", "unset", "source", "."]);
/** Programs for finding one's way, whose output the model read and no later command did. */
const LOOKS = new Set(
  "ls pwd cat head tail file stat which type command whereis man tree find grep rg wc sort less test [".split(" "),
);

/** A step that ends in a "no" fails, and `|| true` would hide real failures too. */
const NOTHING_IS_FINE = "printf '' # To find nothing is no failure.";

/** A search that found something in the task may find nothing next time, which is then its result. */
export function mayFindNothing(script: string): string {
  return closingSearch(script) === "matches" ? `${script.trimEnd()}\n${NOTHING_IS_FINE}` : script;
}

/** The scripts that do again what these commands did. */
export function scriptsOf(steps: readonly TakenStep[], circumstances: Circumstances): string[] {
  const lines = linesOf(steps, circumstances);
  const lasting = lines.findIndex(({ text }) => programsOf(text).some((program) => LASTING.has(program)));
  // With the model's summary gone, the result is all that it was drawn from.
  const reports =
    circumstances.endedInOutput || circumstances.more ? lines.length : lines.findLastIndex((line) => line.changes) + 1;
  const shared = Math.min(lasting < 0 ? lines.length : lasting, reports);
  const groups = [
    ...lines.slice(0, shared).map((line) => [line]),
    ...(shared < lines.length ? [lines.slice(shared)] : []),
  ];
  return groups.map((group, at) => {
    // The commands had empty input, and a step gets the output of the one before.
    const opening = groups[at - 1]?.[0]?.printed ? ["exec </dev/null"] : [];
    const guarded = group.slice(0, -1).map((line) => guard(line, circumstances.endedInOutput));
    return [...opening, ...guarded, group.at(-1)?.text].join("\n");
  });
}

function linesOf(steps: readonly TakenStep[], circumstances: Circumstances): Line[] {
  const { workdir, endedInOutput, more, leaveOut, isDrawnOn } = circumstances;
  const last = steps.findLast(({ ok, ran }) => ok && ran);
  const lines: Line[] = [];
  const say = (text: string): number => lines.push({ text, changes: false, printed: false });
  let [before, kept] = [workdir, workdir];
  for (const [at, step] of steps.entries()) {
    const { ran, changes, details } = step;
    if (!ran) continue;
    const text = ran.command.trim();
    const programs = programsOf(text);
    const start = programs.some((program) => MOVES.has(program)) ? before : ran.cwd;
    before = ran.cwd;
    // No later step gets the output of a read, so one that is no part of the result only told the model something.
    const leadsOn = more || (step !== last && (endedInOutput || steps.slice(at).some((later) => later.changes)));
    const glances = programs.every((program) => LOOKS.has(program)) || / --help\b/.test(text);
    const looks =
      (!changes || / --help\b/.test(text)) &&
      !programs.some((program) => LASTING.has(program)) &&
      (leadsOn || (glances && step !== last && !isDrawnOn(step, steps.slice(at + 1))));
    if (!step.ok || (ran.exitCode !== 0 && step !== last)) {
      leaveOut(text, "failed");
      for (const statement of exportsOf(text)) say(statement);
    } else if (looks) leaveOut(text, "only looked around");
    else {
      if (start !== kept) say(`cd ${quoted(pathFrom(kept, start, workdir))}`);
      kept = ran.cwd;
      // A search that comes before a change may be there to hold it back.
      const isResult = !more && !steps.slice(at + 1).some((later) => later.changes);
      const tolerant = ran.exitCode !== 0 ? `${text}\n${NOTHING_IS_FINE}` : isResult ? mayFindNothing(text) : text;
      lines.push({ text: tolerant, changes, printed: details?.printed !== false });
    }
  }
  return lines;
}

/** Relative within the working folder, so that the skill works in another one. */
function pathFrom(here: string, there: string, workdir: string): string {
  const inside = [here, there].every((folder) => !relative(workdir, folder).startsWith(".."));
  return inside ? relative(here, there).replace(/^-/, "./-") : there;
}

/** The exports that a command starts with, which last even though it goes on to fail. */
function exportsOf(script: string): string[] {
  const commands = commandsOf(script).filter(({ pos }) => !/[(`]/.test(script.slice(0, pos)));
  const other = commands.findIndex(({ name }) => name?.value !== "export" && name?.value !== "cd");
  const leading = commands.slice(0, Math.max(other, 0)).filter(({ name }) => name?.value === "export");
  return leading.map(({ pos, end }) => script.slice(pos, end));
}

/** Stops the script if the command ends in a "no" too, as a step of its own would. With `quiet`, its output is progress and no part of the result. */
function guard({ text, printed }: Line, quiet: boolean): string {
  const [first, second] = parse(text).commands;
  const simple = !second && !first?.background && first?.command.end === text.length && !text.includes("\n");
  if (quiet && printed) return simple ? `{ ${text}; } >&2 || exit` : `{\n${text}\n} >&2 || exit`;
  return simple ? `${text} || exit` : `{\n${text}\n} || exit`;
}
