// Says what became of each path that may differ.

import { type BigIntStats, closeSync, constants, openSync, readlinkSync, readSync } from "node:fs";
import { posix } from "node:path";
import type { Pace } from "../../base/pace.ts";
import type { FileChange } from "../../core/gate.ts";
import { toText } from "../undo/names.ts";
import type { Sides, Suspect } from "./survey.ts";

const BLOCK = 256 * 1024;

/** With the paths of `Tree`. A moved path's `before` is that of `from`. */
export interface Change extends Suspect, Pick<FileChange, "type" | "from" | "detail"> {
  /** Its bytes are the same as before. */
  sameContent?: boolean;
  timeOnly?: boolean;
}

/** Once time is up, files of one size are told apart by their times alone. */
export async function findChanges(suspects: readonly Suspect[], trees: Sides, pace: Pace): Promise<Change[]> {
  const changes: Change[] = [];
  for (const suspect of suspects) {
    const { path, before, after } = suspect;
    if (pace.due) await pace.rest();
    if (before && after) changes.push(...compare({ path, before, after }, trees, pace));
    else if (before || after) changes.push({ ...suspect, type: before ? "deleted" : "created" });
  }
  return pairFolders(await pairFiles(changes, trees, pace)).sort((a, b) => (a.path < b.path ? -1 : 1));
}

function compare(suspect: Required<Suspect>, trees: Sides, pace: Pace): Change[] {
  const { path, before, after } = suspect;
  if (kindOf(before) !== kindOf(after))
    return [{ ...suspect, type: "changed", detail: `${kindOf(before)} → ${kindOf(after)}` }];
  const sameContent = haveSameContent({ path, before }, { path, after }, trees, pace);
  const mode = (stats: BigIntStats): string => (stats.mode & 0o7777n).toString(8).padStart(3, "0");
  const details = [
    mode(before) !== mode(after) && `mode ${mode(before)} → ${mode(after)}`,
    path !== "" && (before.uid !== after.uid || before.gid !== after.gid) && "owner",
  ].filter(Boolean);
  if (sameContent && details.length === 0) {
    // Opening a file for writing copies it up, whether or not anything is then written.
    if (before.isDirectory() || before.mtimeNs === after.mtimeNs) return [];
    return [{ ...suspect, type: "changed", sameContent, timeOnly: true, detail: "time only" }];
  }
  const detail = [...(sameContent || details.length === 0 ? [] : ["content"]), ...details].join(", ");
  return [{ ...suspect, type: "changed", sameContent, ...(detail && { detail }) }];
}

/** An overlay shows a rename as a deletion and a creation, of files that are alike to the nanosecond. */
async function pairFiles(changes: Change[], trees: Sides, pace: Pace): Promise<Change[]> {
  const gone = new Map<string, Change[]>();
  const keys = (path: string, { mode, size }: BigIntStats, mtimeNs: bigint): string[] => {
    const [folder = "", name = ""] = path.split("/").slice(-2);
    // Files that were unpacked together are all alike, so those that kept their names are tried first.
    return [`${folder}/${name}`, name, ""].map((part) => `${mode} ${size} ${mtimeNs} ${part}`);
  };
  for (const change of changes.toReversed()) {
    if (change.type !== "deleted" || !change.before || change.before.isDirectory()) continue;
    const { path, before } = change;
    // BusyBox's mv, which has to copy a folder here, keeps whole seconds only.
    const times = new Set([before.mtimeNs, before.mtimeNs - (before.mtimeNs % 1_000_000_000n)]);
    for (const key of [...times].flatMap((time) => keys(path, before, time)))
      gone
        .set(key, gone.get(key) ?? [])
        .get(key)
        ?.push(change);
  }
  const taken = new Set<Change>();
  for (const level of gone.size > 0 ? [0, 1, 2] : []) {
    for (const change of changes) {
      const { type, path, after } = change;
      if (type !== "created" || !after || after.isDirectory()) continue;
      if (pace.due) await pace.rest();
      const alike = gone.get(keys(path, after, after.mtimeNs)[level] as string) ?? [];
      while (taken.has(alike.at(-1) as Change)) alike.pop();
      const source = alike
        .slice(-8)
        .findLast((one) => !taken.has(one) && haveSameContent(one, { path, after }, trees, pace));
      if (!source) continue;
      taken.add(source);
      Object.assign(change, { type: "moved", from: source.path, before: source.before, sameContent: true });
    }
  }
  return changes.filter((change) => !taken.has(change));
}

/** A folder has moved when it is gone, and something in it has moved under its own name to a new one. */
function pairFolders(changes: Change[]): Change[] {
  const folders = (type: Change["type"]): Map<string, Change> =>
    new Map(
      changes
        .filter((change) => change.type === type && (change.before ?? change.after)?.isDirectory())
        .map((change) => [change.path, change]),
    );
  const [gone, made] = [folders("deleted"), folders("created")];
  const moves = new Map<string, string>();
  const pair = (from: string, to: string): boolean => {
    const [source, target] = [gone.get(from), made.get(to)];
    if (!source || !target) return false;
    gone.delete(from);
    made.delete(to);
    moves.set(from, to);
    Object.assign(target, { type: "moved", from, before: source.before, sameContent: true });
    return true;
  };
  for (const change of changes.filter(({ type }) => type === "moved")) {
    let [from, to] = [change.from as string, change.path];
    while (posix.basename(from) === posix.basename(to) && pair(posix.dirname(from), posix.dirname(to)))
      [from, to] = [posix.dirname(from), posix.dirname(to)];
  }
  // Empty folders go where their parents went. The outermost come first.
  for (const from of [...gone.keys()]) {
    const parent = moves.get(posix.dirname(from));
    if (parent) pair(from, `${parent}/${posix.basename(from)}`);
  }
  return changes.filter(({ type, path }) => type !== "deleted" || !moves.has(path));
}

function haveSameContent(old: Suspect, now: Suspect, { real, view }: Sides, pace: Pace): boolean {
  const [before, after] = [old.before, now.after] as [BigIntStats, BigIntStats];
  const [one, other] = [real.at(old.path), view.at(now.path)];
  try {
    if (before.isSymbolicLink()) return readlinkSync(one, "latin1") === readlinkSync(other, "latin1");
    if (!before.isFile()) return true;
    if (before.size !== after.size) return false;
    return before.size === 0n || (haveSameBytes(one, other, pace) ?? before.mtimeNs === after.mtimeNs);
  } catch {
    return before.mtimeNs === after.mtimeNs;
  }
}

const blocks: Buffer[] = [];

/** Undefined when the time ran out. */
function haveSameBytes(one: Buffer, other: Buffer, pace: Pace): boolean | undefined {
  const files: number[] = [];
  try {
    for (const path of pace.late ? [] : [one, other]) files.push(openSync(path, READ_FLAGS));
    while (files.length > 0 && !pace.late) {
      const [first, second] = files.map((fd, at) => {
        blocks[at] ??= Buffer.allocUnsafe(BLOCK);
        return blocks[at].subarray(0, readSync(fd, blocks[at]));
      }) as [Buffer, Buffer];
      if (!first.equals(second)) return false;
      if (first.length === 0) return true;
    }
    return undefined;
  } finally {
    for (const fd of files) closeSync(fd);
  }
}

/** The real folder may change meanwhile, and a FIFO in a file's place must not block. */
export const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

function kindOf(stats: BigIntStats): string {
  if (stats.isDirectory()) return "folder";
  if (stats.isSymbolicLink()) return "link";
  return stats.isFile() ? "file" : stats.isFIFO() ? "FIFO" : "special file";
}

export function toFileChange({ type, path, from, detail, before, after }: Change, workdir: string): FileChange {
  return {
    type,
    path: workdir + toText(path),
    ...(from !== undefined && { from: workdir + toText(from) }),
    ...((after ?? before)?.isDirectory() && { folder: true }),
    ...(detail && { detail }),
  };
}
