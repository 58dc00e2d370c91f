// What happened in a task, in order. A step folds around all that happened in it.
import { type ReactNode, useState } from "react";
import { describeInput, formatDuration } from "../../../view/format.ts";
import { oneLine, sanitize } from "../../../view/sanitize.ts";
import type { Entry, Command as Ran, Step, TaskView } from "../../../view/task.ts";
import { KEPT_OUTPUT } from "../../protocol.ts";
import { Command } from "../parts/code.tsx";
import { Edit } from "../parts/diff.tsx";
import { SharedFile } from "../parts/file.tsx";
import { Graph } from "../parts/graph.tsx";
import { Icon } from "../parts/icon.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Output } from "../parts/output.tsx";
import { StatusMark, statusWord } from "../parts/status.tsx";
import { DataTable } from "../parts/table.tsx";

interface EntriesProps {
  view: TaskView;
  entries: readonly Entry[];
  running: boolean;
  /** A question is open. */
  asking: boolean;
  /** This step stays open after it has ended. */
  unfolded?: Step;
}

interface Setting extends Omit<EntriesProps, "entries"> {
  within: Map<Step | undefined, Entry[]>;
}

interface StepProps {
  step: Step;
  setting: Setting;
}

/** Their effect shows elsewhere: as the answer, and as the checklist. */
const SILENT = new Set(["direct", "show_checklist"]);
const TITLES = new Map(Object.entries({ read_file: "Read", edit_file: "Edit", manage_job: "Job" }));

export function Entries({ entries, ...rest }: EntriesProps): ReactNode {
  const within: Setting["within"] = new Map();
  for (const entry of entries) {
    const parent = parentOf(entry, rest.view);
    if (!within.has(parent)) within.set(parent, []);
    within.get(parent)?.push(entry);
  }
  return <Level setting={{ ...rest, within }} />;
}

/** A file, a warning and the user's own words are never folded away. */
function parentOf(entry: Entry, view: TaskView): Step | undefined {
  if (entry.type === "file" || entry.type === "steering" || entry.type === "notice") return undefined;
  return "parent" in entry ? entry.parent : view.step((entry as { step?: string }).step);
}

function Level({ parent, setting }: { parent?: Step; setting: Setting }): ReactNode {
  return setting.within.get(parent)?.map((entry, at) => <EntryView key={at} entry={entry} setting={setting} />);
}

function EntryView({ entry, setting }: { entry: Entry; setting: Setting }): ReactNode {
  switch (entry.type) {
    case "text":
      return entry.text.trim() && <Markdown text={entry.text} />;
    case "reasoning":
      return (
        <Fold className="reasoning" wanted={false} summary={<span className="title">Reasoning</span>}>
          <Markdown text={entry.text} />
        </Fold>
      );
    case "step":
      if (SILENT.has(entry.name) && !entry.planned) return <Level parent={entry} setting={setting} />;
      if (entry.name === "ask_user" && !entry.planned) return <Exchange step={entry} />;
      return <StepView step={entry} setting={setting} />;
    case "steering":
      return <p className="bubble">{sanitize(entry.text)}</p>;
    case "file":
      return (
        <div className="files">
          <SharedFile path={entry.path} />
        </div>
      );
    case "plan":
      return (
        entry.steps.length > 1 && <Graph steps={entry.steps} statusOf={({ id }) => setting.view.step(id)?.status} />
      );
    case "retry":
      return <Remark isWarning text={`Retry ${entry.attempt} of ${entry.attempts}: ${oneLine(entry.reason)}`} />;
    case "notice":
    case "progress":
      return <Remark isWarning={"level" in entry && entry.level === "warning"} text={sanitize(entry.text)} />;
  }
}

function Remark({ text, isWarning }: { text: string; isWarning?: boolean }): ReactNode {
  return (
    <p className={isWarning ? "remark warning" : "remark"}>
      {isWarning && <Icon name="warning" label="Warning" />}
      {text}
    </p>
  );
}

function StepView({ step, setting }: StepProps): ReactNode {
  const { name, input, commands, end, job } = step;
  const { view, running, asking, unfolded, within } = setting;
  const status = statusOf(step, running);
  // The question says all that there is to say of it so far.
  if (status === "running" && asking && !step.planned && commands.length === 0 && !within.has(step)) return null;
  const proposed = name === "command" && typeof input.command === "string" ? input.command : undefined;
  const why = typeof input.why === "string" ? oneLine(input.why) : "";
  const table = view.end?.table && step === view.lastStep ? undefined : end?.table;
  const hasParts = commands.length > 0 || within.has(step) || end?.diff || end?.table || job;
  const hasNews = end?.diff || (commands.length > 0 && end?.details?.printed !== false);
  const hasTable = table || within.get(step)?.some((entry) => entry.type === "step" && entry.end?.table);
  const wanted = status === "running" || status === "failed" || hasTable || (step === unfolded && hasNews);
  const problem = commands.length === 0 && status !== "done" ? (end?.reason ?? end?.problem ?? end?.output) : undefined;
  const summary = (
    <>
      <StatusMark status={status} />
      <span className={proposed === undefined || why ? "title" : "title when-open"}>
        {proposed === undefined ? (TITLES.get(name) ?? oneLine(name)) : why || "Command"}
      </span>
      <code className={proposed && "when-folded"}>
        {proposed === undefined ? describeInput(step) : oneLine(commands[0]?.command ?? proposed)}
      </code>
      <small>{outcomeOf(step, status)}</small>
    </>
  );
  return (
    <Fold className="step" wanted={Boolean(wanted)} summary={summary}>
      {commands.length === 0 && proposed !== undefined && <Command command={proposed} />}
      {commands.map((command, at) => (
        <CommandView key={at} command={command} step={step} running={running} />
      ))}
      <Level parent={step} setting={setting} />
      {end?.diff && <Edit name={String(input.path ?? name)} lines={end.diff} />}
      {table && <DataTable table={table} />}
      {job?.output.trim() && <Output text={job.output} />}
      {end && !hasParts && status === "done" && <Output text={end.output} />}
      {problem !== undefined && problem !== view.end?.error?.message && <Remark text={sanitize(problem)} />}
    </Fold>
  );
}

/** A question of the model's reads as part of the conversation. While it is open, it is drawn with its choices. */
function Exchange({ step: { input, end } }: Pick<StepProps, "step">): ReactNode {
  const answer = end?.details?.answer;
  if (!end) return null;
  return (
    <>
      <Markdown text={String(input.question)} />
      {typeof answer === "string" ? <p className="bubble">{sanitize(answer)}</p> : <Remark text="Not answered" />}
    </>
  );
}

function statusOf({ status, commands }: Step, running: boolean): Step["status"] {
  const wasStopped = (status === "running" && !running) || commands.at(-1)?.end?.stopped === "interrupt";
  return wasStopped ? "interrupted" : status;
}

function outcomeOf({ end, commands }: Step, status: Step["status"]): string {
  const { exitCode, stopped } = commands.at(-1)?.end ?? {};
  if (status === "running") return "";
  if (status === "done") return end?.summary ? oneLine(end.summary, 50) : formatDuration(end?.durationMs ?? 0);
  if (stopped === "timeout") return "timed out";
  return status === "failed" && exitCode ? `exit status ${exitCode}` : statusWord(status);
}

function CommandView({
  command: { command, start, output, end },
  step,
  running,
}: {
  command: Ran;
  step: Step;
  running: boolean;
}): ReactNode {
  // A stored session has only what the model was told.
  const isTold = !start && step.commands.at(-1)?.end === end && step.end?.details?.printed !== false;
  const text = isTold ? (step.end?.output ?? "") : output;
  const part = isTold ? end?.log && "a part" : output.length >= KEPT_OUTPUT ? "the end" : undefined;
  return (
    <>
      <Command command={command} />
      {text.trim() && <Output text={text} live={running && !end} part={part} path={end?.log} />}
      {start && end?.notes.map((note) => <Remark key={note} text={sanitize(note)} />)}
    </>
  );
}

/** Open as `wanted` says, until the user decides. What is folded away is not drawn. */
function Fold({
  className,
  wanted,
  summary,
  children,
}: {
  className: string;
  wanted: boolean;
  summary: ReactNode;
  children: ReactNode;
}): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? wanted;
  return (
    <details
      className={className}
      open={open}
      onToggle={({ currentTarget }) => currentTarget.open !== open && setChosen(currentTarget.open)}
    >
      <summary>
        {summary}
        <Icon name="right" />
      </summary>
      {open && <div className="inside">{children}</div>}
    </details>
  );
}
