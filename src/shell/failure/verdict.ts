// Whether a command failed, from its exit status and from what its bash reported.

import { shorten } from "../../base/text.ts";
import type { CommandResult } from "../../core/shell.ts";
import type { Report } from "../bash.ts";
import { outline } from "../calls.ts";
import { harmlessEnds } from "./checks.ts";
import { isAnswer } from "./harmless.ts";
import { closingSearch } from "./search.ts";

export interface Ending extends Pick<CommandResult, "exitCode" | "stopped"> {
  /** There is none when bash did not start. */
  report?: Report;
}

type Verdict = Pick<CommandResult, "ok" | "saidNo" | "failedPart" | "exitCode" | "stopped" | "notes">;

const NAMED_LENGTH = 120;

export function verdictOf(command: string, { exitCode, stopped, report }: Ending): Verdict {
  if (stopped) return { ok: false, exitCode, stopped, notes: [] };
  if (report?.failure) {
    const { from, to, status } = report.failure;
    const part = command.slice(from, to);
    if (part === command.trim()) return { ok: false, exitCode: status, notes: [] };
    const note = `This part failed: ${shorten(part.replace(/\s*\n\s*/g, " "), NAMED_LENGTH)}`;
    return { ok: false, exitCode: status, failedPart: part, notes: [note] };
  }
  if (exitCode === 0)
    return isCutShort(command, report) ? { ok: false, exitCode: 1, notes: [] } : { ok: true, exitCode, notes: [] };
  const saidNo = report?.finished === true && isAnswer(exitCode, harmlessEnds(command));
  // A count of 0 is a result like any other.
  if (saidNo && closingSearch(command) === "count") return { ok: true, exitCode: 0, notes: [] };
  return { ok: saidNo, ...(saidNo && { saidNo }), exitCode, notes: [] };
}

/**
 * With an EXIT trap, bash 3 exits with 0 after an error that ends the script, such as an unset variable under
 * `set -eu`. The trap itself sees 0 too, so the only sign is that the script left by none of the proper ways.
 */
function isCutShort(command: string, report: Report | undefined): boolean {
  if (!report?.isBash3 || report.left) return false;
  const leavesUnseen = outline(command).calls.some(
    ({ name, wrapper, args }) =>
      wrapper === "exec" ||
      (name.value === "exit" && wrapper) ||
      (name.value === "builtin" && args[0]?.value === "exit"),
  );
  return !leavesUnseen;
}
