// Decides what a snapshot will hold. It only looks, so the question to the user can say what will be left out.
import { accessSync, constants } from "node:fs";
import { uptime } from "node:os";
import { formatSize } from "../../base/bytes.ts";
import type { Pace } from "../../base/pace.ts";
import type { Entry, Tree } from "./entry.ts";
import { refreshed, takeListing, WORTH_A_LISTING } from "./listing.ts";
import { lineage, locate, parentOf } from "./names.ts";
import { DAY_MS, type Place } from "./place.ts";
import { matcher, type Reach } from "./reach.ts";
import { Scan } from "./scan.ts";
import { hasListing, readTree } from "./tree-file.ts";

/** In a folder too large to save, this many paths are still watched, nearest first. */
const WATCHED = 20_000;

export interface Survey {
  tree: Tree;
  /** The whole folder is within the limits. Otherwise only what is named is saved. */
  whole: boolean;
  /** The files to save that the store does not hold yet. */
  wanted: string[];
  /** The files that will not be saved, and the folders that were not looked into. */
  gaps: Map<string, Gap>;
  /** Paths that were looked for one by one. */
  probes: string[];
  /** Since when the folder is known to be too large. */
  tooLarge?: { at: number; limits: string };
}

export type Gap = "over the limit" | "unreadable" | "no room";

type Seen = Pick<Scan, "tree" | "unreadable">;

/** The last snapshot, less what the store has lost. */
function statCache({ store }: Place): Tree | undefined {
  const cached = readTree(store.treePath);
  if (!cached || cached.written > Date.now() - uptime() * 1000) return cached?.tree;
  cached.tree.listing = undefined;
  // Objects are not flushed one by one, so the machine may have gone down before they reached the disk.
  for (const [path, { kind, content, size }] of cached.tree)
    if (kind === "file" && content && !store.objects.has(content, size)) cached.tree.delete(path);
  return cached.tree;
}

/** With no `earlier` tree, the last snapshot is the stat cache. */
export async function survey(place: Place, reach: Reach, earlier: Tree | undefined, pace: Pace): Promise<Survey> {
  const { store, limits, excluded } = place;
  // The listing is taken while the stat cache loads. The pause lets a rehearsal start, and run meanwhile too.
  const isListed = !reach.only && (earlier ? earlier.listing !== undefined : hasListing(store.treePath));
  const taking = isListed ? takeListing(place, pace) : undefined;
  if (taking && !earlier) await pace.rest();
  const known = earlier ?? statCache(place);
  const start = (): Scan => new Scan({ root: store.root, excluded, known, pace });
  const current = [limits.fileBytes, limits.folderBytes, limits.folderEntries].join();
  let tooLarge = store.about?.tooLarge;
  if (reach.only) return { ...(await surveyNamed(start(), place, reach)), tooLarge };
  if (tooLarge?.limits !== current || Date.now() - tooLarge.at > DAY_MS) {
    const quick = known && taking && (await refreshed(place, known, pace, taking));
    if (quick && fits(quick, place)) return whole({ tree: quick, unreadable: new Set() }, place);
    const scan = start();
    const room = new Room(place);
    scan.probe("");
    if (await scan.walk("", limits.folderEntries, (_, entry) => room.take(entry))) {
      const isWorthIt = scan.unreadable.size === 0 && scan.tree.size >= WORTH_A_LISTING;
      const listed = isWorthIt ? await refreshed(place, scan.tree, pace) : undefined;
      return whole({ tree: listed ?? scan.tree, unreadable: scan.unreadable }, place);
    }
    // What is quick to find out again is not remembered, so that a folder that shrinks is covered at once.
    tooLarge = scan.tree.size > WATCHED ? { at: Date.now(), limits: current } : undefined;
  }
  return { ...(await surveyNamed(start(), place, reach)), tooLarge };
}

function fits(tree: Tree, place: Place): boolean {
  const room = new Room(place);
  return tree.size - 1 <= place.limits.folderEntries && [...tree.values()].every((entry) => room.take(entry));
}

function whole(scan: Seen, place: Place): Survey {
  return { ...sort(scan, place, () => true), whole: true, probes: [] };
}

async function surveyNamed(scan: Scan, place: Place, { named, only, start }: Reach): Promise<Survey> {
  const { folderEntries } = place.limits;
  const probes = [...new Set(["", start, ...named.map(({ path }) => path)].flatMap(lineage))];
  for (const path of probes) scan.probe(path);
  const patterns = named.filter(({ pattern }) => pattern);
  const watched = only ? [] : [start, ...patterns.map(({ path }) => path), ""];
  for (const folder of new Set(watched)) {
    await scan.list(folder, Math.max(folderEntries, WATCHED));
    await scan.walk(folder, WATCHED);
  }
  if (!only) for (const folder of new Set(named.map(({ path }) => parentOf(path)))) await scan.list(folder, WATCHED);

  const isNamed = matcher(named, false);
  const found = [...scan.tree].filter(([path]) => isNamed(path) && (path !== "" || only));
  const room = new Room(place);
  const taken = new Set<string>();
  const isTaken = (path: string): boolean => lineage(path).some((at) => taken.has(at));
  for (const [path, entry] of found) if (entry.kind !== "folder" && room.take(entry)) taken.add(path);
  // Folders share a second allowance, so that a file named along with its folder is not counted twice.
  const forFolders = new Room(place);
  const most = scan.tree.size + folderEntries;
  for (const [path, { kind }] of found) {
    if (kind !== "folder" || isTaken(path)) continue;
    const left = forFolders.left;
    if (await scan.walk(path, Math.max(0, most - scan.tree.size), (_, entry) => forFolders.take(entry)))
      taken.add(path);
    else forFolders.left = left;
  }
  return { ...sort(scan, place, isTaken), whole: false, probes };
}

function sort(scan: Seen, place: Place, isTaken: (path: string) => boolean): Pick<Survey, "tree" | "wanted" | "gaps"> {
  const wanted: string[] = [];
  const gaps = new Map<string, Gap>();
  scan.tree.forEach((entry, path) => {
    if (entry.unlisted) gaps.set(path, scan.unreadable.has(path) ? "unreadable" : "no room");
    if (entry.kind !== "file" || entry.content !== undefined) return;
    if (entry.size > place.limits.fileBytes) gaps.set(path, "over the limit");
    else if (!isTaken(path)) gaps.set(path, "no room");
    else if (isReadable(place, path, entry)) wanted.push(path);
    else gaps.set(path, "unreadable");
  });
  return { tree: scan.tree, wanted, gaps };
}

function isReadable({ store }: Place, path: string, { uid, mode }: Entry): boolean {
  if (uid === process.getuid?.() && mode & 0o400) return true;
  try {
    accessSync(locate(store.root, path), constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

export function describeGap(gap: Gap, entry: Entry | undefined, { limits }: Place): string {
  if (gap === "over the limit")
    return `${formatSize(entry?.size ?? 0)}, over the limit of ${formatSize(limits.fileBytes)}`;
  return gap === "unreadable" ? gap : "too much to save";
}

/** What is left of the bytes that one snapshot may hold. */
export class Room {
  left: number;
  readonly #fileBytes: number;

  constructor({ limits }: Place) {
    this.left = limits.folderBytes;
    this.#fileBytes = limits.fileBytes;
  }

  /** A file over the limit is not saved anyway, and takes none. */
  take({ size }: Entry): boolean {
    if (size > this.#fileBytes) return true;
    if (size > this.left) return false;
    this.left -= size;
    return true;
  }
}
