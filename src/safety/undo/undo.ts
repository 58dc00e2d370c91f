// Undo, in the order in which things happen:
//
//   before an effect   protect.ts says what is at stake (reach, survey, gaps), and recorder.ts takes the snapshot
//   while it runs      tracing.ts follows its writes, and guard.ts saves what the snapshot lacks, in the journal
//   after it           record.ts finds the changes, and authorship.ts tells which were the task's
//   ask undo           history.ts picks the task, and revert.ts has plan.ts decide and apply.ts write
import { messageOf } from "../../core/errors.ts";
import type { AskEvent } from "../../core/events.ts";
import type { Effect, Preview } from "../../core/gate.ts";
import type { Scope } from "../../core/task.ts";
import type { Settings } from "../../store/settings/settings.ts";
import type { Protection } from "../gate.ts";
import type { Analysis, Surroundings } from "../risk/classify.ts";
import type { Workplace, WorkplaceOptions } from "../workplace.ts";
import type { Proposal } from "./protect.ts";
import type { Recorder } from "./recorder.ts";

export interface UndoOptions
  extends Pick<WorkplaceOptions, "paths" | "persist" | "keys" | "env" | "host" | "sandbox" | "dryRun"> {
  settings: Settings;
  /** The schedule that this is a run of. */
  schedule?: string;
}

/** The gate's way in to undo. The rest of this folder loads at the first change, so a `read` pays nothing. */
export class Undo {
  readonly #workplace: Workplace;
  readonly #options: UndoOptions;
  #recorder: Recorder | undefined;
  #task: { task: string; session?: string } | undefined;
  #toldItIsOff = false;

  constructor(workplace: Workplace, options: UndoOptions) {
    this.#workplace = workplace;
    this.#options = options;
  }

  follow(event: AskEvent): void {
    if (event.type === "task_start") this.#task = event;
    if (event.type === "task_end") void this.settle();
  }

  async protect(effect: Effect, scope: Scope, unasked: boolean): Promise<Protection> {
    const { host, persist, settings, keys, dryRun, schedule } = this.#options;
    if (host !== undefined && effect.kind !== "tool") return this.#onHost(host, effect, scope);
    if (effect.writes?.length === 0) return { uncovered: ["this action"] };
    if (!persist || settings.undo?.enabled === false) return this.#off(scope, unasked);
    const { protect, Recorder } = await import("./protect.ts");
    this.#recorder ??= new Recorder();
    const proposal: Proposal = {
      ...{ effect, scope, unasked, hurried: !unasked && !dryRun, workdir: this.#workplace.workdir },
      owner: { task: keys.mask(this.#task?.task ?? effect.text), session: this.#task?.session, schedule },
      command: effect.kind === "command" ? await this.#command(effect, scope) : undefined,
      beyond: effect.commands?.omitted.length === 0 ? await this.#beyondSteps(effect) : undefined,
    };
    if (schedule === undefined) return protect(proposal, this.#options, this.#recorder);
    // The tracer stops a command at a program that gains rights, as `sendmail` does, and nobody is there to ask.
    const untraced = { ...this.#options, settings: { ...settings, undo: { ...settings.undo, trace: false } } };
    return neverStopping(protect(proposal, untraced, this.#recorder), scope);
  }

  /** Resolves once all that has changed so far is on record. */
  async settle(): Promise<void> {
    await this.#recorder?.settle();
  }

  /** Nothing is saved there, so what is deleted or overwritten is gone. */
  async #onHost(host: string, effect: Effect, { signal }: Scope): Promise<Protection> {
    const uncovered = [`anything on ${host}`];
    if (effect.kind !== "command") return { uncovered };
    const [{ analysis, where }, { remote }, { destroysOnHost }] = await Promise.all([
      this.#analyzed(effect),
      this.#workplace.runner(),
      import("./host.ts"),
    ]);
    const destroys = await destroysOnHost(
      analysis,
      where.workdir,
      async (paths) => remote?.holds(paths, signal) ?? paths,
    );
    return { uncovered, danger: destroys ? `${effect.risk.reason}, which cannot be undone on ${host}` : undefined };
  }

  async #analyzed({
    text,
    given,
  }: Pick<Effect, "text" | "given">): Promise<{ analysis: Analysis; where: Surroundings }> {
    const [{ analyze }, where] = await Promise.all([
      import("../risk/classify.ts"),
      this.#workplace.surroundings(given),
    ]);
    return { analysis: analyze(text, where), where };
  }

  async #beyondSteps(effect: Effect): Promise<Proposal["beyond"]> {
    const { scriptOf } = await import("../preview/steps.ts");
    const steps = await Promise.all(scriptOf(effect).parts.map((step) => this.#analyzed(step)));
    return [...new Set(steps.flatMap(({ analysis }) => analysis.beyond))];
  }

  #off({ emit }: Scope, unasked: boolean): Protection {
    const why = this.#options.persist ? "in the settings" : "under --no-persistence";
    if (unasked && !this.#toldItIsOff) {
      this.#toldItIsOff = true;
      emit({ type: "notice", level: "info", text: `Undo is off ${why}.` });
    }
    return { uncovered: [`anything: undo is off ${why}`] };
  }

  async #command(effect: Effect, { signal }: Scope): Promise<Proposal["command"]> {
    const workplace = this.#workplace;
    const rehearse = async (mayWait?: boolean): Promise<Preview | undefined> => {
      const over = new AbortController();
      // A schedule goes ahead whatever the rehearsal shows.
      const patient = mayWait && this.#options.schedule === undefined;
      const preview = await workplace
        .preview(effect, AbortSignal.any([signal, over.signal]), { patient })
        .catch(() => undefined);
      over.abort();
      return preview;
    };
    return { ...(await this.#analyzed(effect)), rehearse };
  }
}

/** A schedule was approved when it was added, so undo saves what it can, and says so where it cannot. */
async function neverStopping(protecting: Promise<Protection>, { emit, signal }: Scope): Promise<Protection> {
  const goWithout = (error: unknown): Record<string, never> => {
    signal.throwIfAborted();
    emit({ type: "notice", level: "warning", text: `Nothing could be saved for undo. ${messageOf(error)}` });
    return {};
  };
  const { uncovered = [], save }: Partial<Protection> = await protecting.catch(goWithout);
  return { uncovered, save: save && ((seen, questions) => save(seen, questions).catch(goWithout)) };
}
