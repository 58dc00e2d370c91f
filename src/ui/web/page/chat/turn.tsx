// One task: the request, what happened, and the result.
import { memo, type ReactNode, useEffect, useReducer, useState } from "react";
import { describeActivity, formatDuration, usageParts } from "../../../view/format.ts";
import { sanitize } from "../../../view/sanitize.ts";
import type { Activity, Entry, TaskView } from "../../../view/task.ts";
import { type ChatState, PICTURE } from "../../protocol.ts";
import type { Turn } from "../feed.ts";
import { useAttempt } from "../hooks.ts";
import { CopyButton, FormDialog, SkillNameField } from "../parts/controls.tsx";
import { nameOf, SharedFile } from "../parts/file.tsx";
import { Icon, Spinner } from "../parts/icon.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Problem } from "../parts/notes.tsx";
import { Output } from "../parts/output.tsx";
import { StatusMark } from "../parts/status.tsx";
import { DataTable } from "../parts/table.tsx";
import { linkTo } from "../route.ts";
import { act } from "../server.ts";
import { Entries } from "./entries.tsx";

interface TurnProps {
  turn: Turn;
  isLast: boolean;
  /** Given to the newest turns alone, so that the others are not drawn again. */
  chat?: ChatState;
}

export const TurnView = memo(function TurnView({ turn, isLast, chat }: TurnProps): ReactNode {
  if (isBlank(turn)) return null;
  return (
    <article className="turn">
      <Request turn={turn} />
      <Work turn={turn} isLast={isLast} chat={chat} />
    </article>
  );
});

export function isBlank({ view, request, running, failure }: Turn): boolean {
  return !(view.start || request || running || failure || view.entries.length > 0);
}

function Request({ turn: { view, request } }: { turn: Turn }): ReactNode {
  const text = request?.text ?? view.start?.task;
  if (text === undefined) return null;
  const { names, pictures } = view.attached;
  const files = request?.files ?? [];
  // A stored session holds the pictures themselves, and the names of all else.
  const others = names.filter(
    (name) => !files.some((path) => nameOf(path) === name) && !(pictures.length > 0 && PICTURE.test(name)),
  );
  return (
    <div className="request">
      <div className="files">
        {files.map((path) => (
          <SharedFile key={path} path={path} />
        ))}
        {files.length === 0 &&
          pictures.map(({ mediaType, base64 }, at) => (
            <img key={at} src={`data:${mediaType};base64,${base64}`} alt="Attached" />
          ))}
        {others.map((name) => (
          <span key={name} className="chip">
            <Icon name="file" />
            <span>{nameOf(name)}</span>
          </span>
        ))}
      </div>
      <p className="bubble">{sanitize(text)}</p>
    </div>
  );
}

/** `isBare` leaves out the graph of a flow, for a screen that has one already. */
export function Work({ turn, isLast, chat, isBare }: TurnProps & { isBare?: boolean }): ReactNode {
  const { view, running, made } = turn;
  const { end, entries } = view;
  // A skill that ran alone is recorded as a reply too, but what it gave is the result.
  const echo = end?.status === "done" && (end.source === "output" || end.table) ? view.reply : undefined;
  const announced = new Set(entries.map((entry) => entry.type === "file" && entry.path));
  const files = made?.files.filter(({ path }) => !announced.has(path)) ?? [];
  // The last words of a step that finished the task are shown once, as the answer.
  const isAnswer = (entry: Entry): boolean =>
    entry.type === "text" && entry.parent !== undefined && entry.text.trim() === end?.answer.trim();
  const shown = entries.filter((entry) => entry !== echo && !isAnswer(entry) && !(isBare && entry.type === "plan"));
  const unfolded =
    view.start?.command !== undefined || (isLast && (!end || end.source === "text")) ? view.lastStep : undefined;
  // It is in sight while the work goes on, and then gives way to the answer.
  const checklist = view.checklist.length > 0 && <Checklist items={view.checklist} running={running} />;
  return (
    <>
      {!running && checklist}
      <Entries
        view={view}
        entries={shown}
        running={running}
        asking={chat?.question !== undefined}
        unfolded={unfolded}
      />
      {running && checklist}
      {running ? !chat?.question && <Busy activity={view.activity} /> : <Result turn={turn} isLast={isLast} />}
      {files.length > 0 && (
        <div className="files">
          {files.map((file) => (
            <SharedFile key={file.path} {...file} />
          ))}
        </div>
      )}
      {!running && <Ending turn={turn} chat={isLast && !chat?.busy ? chat : undefined} />}
    </>
  );
}

function Checklist({ items, running }: { items: TaskView["checklist"]; running: boolean }): ReactNode {
  return (
    <ul className="checklist" aria-label="Checklist">
      {items.map(({ text, state }, at) => (
        <li key={at} className={state}>
          <StatusMark status={state === "doing" ? (running ? "running" : "waiting") : state} />
          {sanitize(text)}
        </li>
      ))}
    </ul>
  );
}

function Busy({ activity }: { activity: Activity }): ReactNode {
  const [, tick] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, 1000);
    return () => clearInterval(timer);
  }, []);
  const { progress } = activity;
  return (
    <div className="busy">
      <Spinner />
      <span>{describeActivity(activity, Date.now(), 0)}</span>
      {progress?.total ? <progress aria-label={progress.text} value={progress.done} max={progress.total} /> : null}
    </div>
  );
}

function Result({ turn: { view, output }, isLast }: Omit<TurnProps, "chat">): ReactNode {
  const { end } = view;
  if (!end) return null;
  if (end.table) return <DataTable table={end.table} />;
  if (output?.size === 0) return null;
  if (output?.text !== undefined)
    return (
      <Output text={output.text} part={output.isCut ? "the start" : undefined} path={output.path} eager={isLast} />
    );
  if (output) return <SharedFile {...output} />;
  const form = end.source === "output" && end.status === "done" ? "verbatim" : view.unseen(end);
  if (!form || !end.answer || (form === "verbatim" && view.lastStep?.end?.details?.printed === false)) return null;
  if (form === "markdown") return <Markdown text={end.answer} />;
  // A stored session has only the start and the end of a long output.
  const log = view.lastStep?.end?.output === end.answer ? view.lastStep.commands.at(-1)?.end?.log : undefined;
  return <Output text={end.answer} part={log && "a part"} path={log} />;
}

/** `chat` is given when the task can be followed up. */
function Ending({ turn: { view, request, made, ...turn }, chat }: { turn: Turn; chat?: ChatState }): ReactNode {
  const { start, end } = view;
  const attempt = useAttempt();
  const [isKeeping, setKeeping] = useState(false);
  const wasStopped = end?.status === "interrupted";
  const wasDeclined = end?.status === "refused" && view.lastStep?.approval?.asked === true;
  // The output of a command that the user typed says all that its error would.
  const isExplained = wasStopped || wasDeclined || (start?.command && view.lastCommand);
  // A stored error's advice is worded for the command line.
  const failure = isExplained ? undefined : (turn.failure ?? (end?.error && { message: end.error.message }));
  const isDone = end?.status === "done";
  const facts = [
    wasStopped ? "Stopped" : wasDeclined ? "Not done" : [],
    start && !end ? "The record ends before this task did" : [],
    end ? formatDuration(end.durationMs) : [],
    end?.usage?.inputTokens ? usageParts(end.usage) : [],
  ].flat();
  return (
    <>
      <Problem failure={failure}>
        {chat && request && !request.skill && !view.acted && (
          <button type="button" onClick={() => attempt.run(() => act("send", { chat: chat.id, ...request }))}>
            Try again
          </button>
        )}
      </Problem>
      {chat && isDone && start?.plan && (
        <div className="buttons">
          <button
            type="button"
            className="primary"
            disabled={attempt.pending}
            onClick={() => attempt.run(() => act("acceptPlan", { chat: chat.id }))}
          >
            Carry out the plan
          </button>
          <span className="soft">or say what should change.</span>
        </div>
      )}
      <Problem failure={attempt.failure} />
      {start && (
        <footer>
          {isDone && end.source === "text" && <CopyButton text={end.answer} label="Copy the answer" />}
          {made?.change && (
            <a className="button plain" href={linkTo("changes", made.change.id)} title="See the diff, or undo it">
              <Icon name="changes" />
              {made.change.tally}
            </a>
          )}
          {chat?.saved && isDone && view.lastStep && !start.plan && !request?.text.startsWith("/") && (
            <button type="button" className="plain" onClick={() => setKeeping(true)}>
              <Icon name="skills" />
              Keep as a skill
            </button>
          )}
          <span>{facts.join(" · ")}</span>
        </footer>
      )}
      {isKeeping && chat && (
        <FormDialog
          title="Keep this task as a skill"
          verb="Make a draft"
          onSubmit={(values) => act("keepAsSkill", { chat: chat.id, name: String(values.get("name")).trim() })}
          onClose={() => setKeeping(false)}
        >
          <p className="soft">A skill does the same work again with no model call. You see it before it is saved.</p>
          <SkillNameField />
        </FormDialog>
      )}
    </>
  );
}
