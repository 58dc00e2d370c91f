// Works out what one effect puts at stake, for the gate to ask about, and saves it once the effect may go ahead.
import type { Effect, Preview } from "../../core/gate.ts";
import type { Scope } from "../../core/task.ts";
import type { Protection } from "../gate.ts";
import type { Analysis, Surroundings } from "../risk/classify.ts";
import { asListed } from "../spelling.ts";
import { Disposable } from "./disposable.ts";
import { statOf } from "./entry.ts";
import {
  commandIntent,
  describeGaps,
  doomed,
  gapsBeyond,
  gapsWithin,
  type Intent,
  toolIntent,
  unguarded,
} from "./gaps.ts";
import { type Place, placeOf } from "./place.ts";
import { isComplete, type Reach, withPreview } from "./reach.ts";
import { paced, type Recorder } from "./recorder.ts";
import type { Owner } from "./snapshot.ts";
import type { Store } from "./store.ts";
import { type Survey, survey } from "./survey.ts";
import { isTraceable, runTraced } from "./tracing.ts";
import type { UndoOptions } from "./undo.ts";
import { watchFolders } from "./watch.ts";

export { Recorder } from "./recorder.ts";

/** An effect that is about to be put to the gate. */
export interface Proposal {
  effect: Effect;
  scope: Scope;
  /** The request that it is part of. */
  owner: Omit<Owner, "id">;
  workdir: string;
  /** Of a command. */
  command?: { analysis: Analysis; where: Surroundings; rehearse(patient?: boolean): Promise<Preview | undefined> };
  /** Of a run whose steps are all commands: what they act on besides files. */
  beyond?: Intent["beyond"];
  /** It would run without the user seeing it, so there is time to wait for a rehearsal. */
  unasked: boolean;
  /** A question is waiting for it. */
  hurried: boolean;
}

/** How long a look at the folder may stand in for the snapshot's own. */
const FRESH_MS = 50;
/** How long a question waits for that look. */
const PATIENCE_MS = 1000;
const CHECKING = "Checking what undo covers";
const UNMEASURED = "whatever here is over its limits (the folder is large, and is measured once you approve)";

export async function protect(proposal: Proposal, options: UndoOptions, recorder: Recorder): Promise<Protection> {
  const { effect, scope, owner, command, unasked, hurried } = proposal;
  const { paths, settings, env, sandbox = false } = options;
  const place = placeOf(paths, proposal.workdir, settings.undo);
  const { workdir } = place.store;
  const intent = command
    ? commandIntent(command.analysis, workdir, asListed(command.where.cwd))
    : toolIntent(effect, workdir);
  intent.beyond = proposal.beyond ?? intent.beyond;
  const parsed = intent.reach;
  if (parsed.only && parsed.named.length === 0) return { uncovered: gapsBeyond(intent) };

  const disposable = new Disposable(workdir, env);
  const look = (reach: Reach, known?: Survey): Promise<Survey> =>
    survey(place, reach, known?.tree, paced(scope, CHECKING, scope.signal));
  const stamp = stampOf(place.store);
  const looked = Date.now();
  const [traceable, first] = await Promise.all([
    !parsed.only && settings.undo?.trace !== false && isTraceable(effect, command, sandbox),
    hurried ? surveyInTime(place, parsed, scope) : look(parsed),
  ]);
  // Of the tools, only one that runs a process of its own takes up the offer.
  const traced = traceable && effect.kind !== "tool";
  const beyond = gapsBeyond(intent, traced ? disposable : undefined);
  if (!first) return { uncovered: [UNMEASURED, ...beyond], unmeasured: true };

  let found = first;
  let rehearsal: Preview | undefined;
  const learnFrom = (preview: Preview | undefined): void => {
    rehearsal = preview;
    const named = withPreview(parsed.named, preview, workdir);
    intent.reach = { ...parsed, named };
  };
  const isExposed = command !== undefined && !traced && !sandbox;
  const mayReachOut = isExposed && (command.analysis.unplaced !== undefined || command.analysis.runsCode);
  const mayHitGap = found.gaps.size > 0 && !(intent.contained && found.whole && doomed(found, parsed).length === 0);
  const isRehearsed = command !== undefined && unasked && (mayHitGap || mayReachOut);
  if (isRehearsed) {
    // With no tracer nothing else shows a change outside the folder, and a busy machine must not hide one.
    learnFrom(await command.rehearse(mayReachOut));
    found = await look(intent.reach, found);
  }
  const lost = effect.kind === "steps" ? [] : doomed(found, intent.reach);
  const surveyed = Date.now();
  const isWatched = hurried && traced && found.whole && found.tree.listing !== undefined;
  const stayedQuiet = isWatched ? watchFolders(place.store.root, found.tree) : undefined;

  const save: Protection["save"] = async (seen, questions) => {
    // With no tracer, a rehearsal is all that tells what to save in a large folder, and whose a change is.
    const learns = command && !isRehearsed && !traced && (seen !== undefined || !found.whole);
    if (learns) learnFrom(seen ?? (await command.rehearse()));
    let isAsSeen = false;
    const { done, snapshot, at } = await recorder.begin(place, scope, owner, intent.reach, async (pace) => {
      // Hashes are only good while the stat cache that they came from stands, since pruning goes by it.
      const isCurrent = stamp === stampOf(place.store);
      isAsSeen = (await stayedQuiet?.()) === true && isCurrent;
      const isFresh = isCurrent && unasked && !learns && Date.now() - surveyed <= FRESH_MS;
      if (!isAsSeen && !isFresh) found = await survey(place, intent.reach, isCurrent ? found.tree : undefined, pace);
      return found;
    });
    if (!traceable) return { done };
    const isAllSaved = snapshot.whole && found.gaps.size === 0;
    const savedAt = !isAllSaved ? undefined : isAsSeen ? Math.min(looked, snapshot.began) : snapshot.began;
    const rehearsed = isComplete(rehearsal ?? seen);
    const tracing = { place, snapshot, at, scope, disposable, questions, savedAt, rehearsed, sandbox };
    return { done, traced: (run) => runTraced(run, tracing) };
  };
  const destroys =
    lost.length > 0 ? `it destroys what undo cannot save: ${describeGaps(lost, found, place)}` : undefined;
  return {
    uncovered: [...gapsWithin(found, intent, place, traced), ...beyond],
    danger: destroys ?? (isExposed ? unguarded(command.analysis, rehearsal, found, disposable) : undefined),
    save: effect.kind === "steps" ? undefined : save,
  };
}

/** Undefined when it takes too long. */
async function surveyInTime(place: Place, reach: Reach, scope: Scope): Promise<Survey | undefined> {
  const late = AbortSignal.timeout(PATIENCE_MS);
  try {
    return await survey(place, reach, undefined, paced(scope, CHECKING, AbortSignal.any([scope.signal, late])));
  } catch (error) {
    if (error !== late.reason) throw error;
    return undefined;
  }
}

function stampOf({ treePath }: Store): string {
  try {
    const stats = statOf(treePath);
    return `${stats?.ino} ${stats?.mtimeMs}`;
  } catch {
    return "";
  }
}
