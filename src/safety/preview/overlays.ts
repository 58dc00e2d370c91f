// The copy-on-write view that a rehearsal runs on.
import { chmodSync, chownSync, mkdirSync, statfsSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Mounts } from "../../shell/sandbox/mounts.ts";
import type { Overlay, Overlaying } from "../../shell/sandbox/preparation.ts";
import { NoSandbox } from "../../shell/sandbox/refusals.ts";
import { kernelIsAtLeast } from "../../shell/system.ts";
import { causeOf, realPath } from "../../store/files.ts";
import { type Environment, isWithin } from "../../store/paths.ts";
import { closeWorkspace, openWorkspace } from "../../store/temporary.ts";

const MOST_BYTES = 1024 ** 3;
const AMPLE_BYTES = 512 * 1024 ** 2;

export type Layer = Required<Overlay>;

export class Overlays implements Overlaying {
  /** Outermost first. */
  readonly list: Layer[] = [];
  readonly stage: string;
  readonly inside: Layer;
  readonly outside: Layer[];
  /** How many bytes the rehearsal may write. */
  readonly room: number;
  readonly #workspace: string;
  readonly #freeAtStart: number;

  /** Throws `NoSandbox` when this folder can have no overlay. */
  constructor(workdir: string, env: Environment) {
    const mounts = new Mounts();
    const mounted = mounts.below(workdir);
    if (mounted) throw new NoSandbox(`another file system is mounted in the working folder, at ${mounted}`);
    this.#workspace = chooseWorkspace(workdir, mounts);
    try {
      this.#freeAtStart = freeBytes(this.#workspace);
      this.room = Math.min(MOST_BYTES, Math.floor(this.#freeAtStart / 2));
      this.stage = join(this.#workspace, "stage");
      mkdirSync(this.stage);
      this.outside = mounts.surrounding(workdir, env).map((folder) => this.#overlay(folder));
      this.inside = this.#overlay(workdir);
    } catch (error) {
      this.close();
      throw new NoSandbox(`its view cannot be set up: ${causeOf(error)}`, { cause: error });
    }
  }

  get overfull(): boolean {
    return this.#freeAtStart - freeBytes(this.#workspace) >= this.room;
  }

  close(): void {
    closeWorkspace(this.#workspace);
  }

  #overlay(folder: string): Layer {
    const upper = join(this.#workspace, String(this.list.length));
    mkdirSync(upper);
    mkdirSync(`${upper}.work`);
    // The top of an overlay shows the upper folder's own mode and owner.
    const { mode, uid, gid } = statSync(folder);
    chmodSync(upper, mode);
    try {
      if (process.getuid?.() === 0) chownSync(upper, uid, gid);
    } catch {
      // The root of a container cannot give files to everyone.
    }
    this.list.push({ folder, upper });
    return { folder, upper };
  }
}

/** Memory is best: on a disk, an overlay syncs each file that it copies. */
function chooseWorkspace(workdir: string, mounts: Mounts): string {
  // An overlay marks a folder that was made anew with an attribute, which tmpfs has had since Linux 6.6.
  const fits = kernelIsAtLeast(6, 6) ? /^(?!overlay|nfs|fuse)/ : /^(?!overlay|nfs|fuse|tmpfs)/;
  const candidates = ["/dev/shm", tmpdir(), "/var/tmp"]
    .map(realPath)
    .filter((folder) => !isWithin(folder, workdir) && fits.test(mounts.typeAt(folder)));
  for (const parent of [...candidates.filter((folder) => freeBytes(folder) >= AMPLE_BYTES), ...candidates]) {
    try {
      return openWorkspace(parent);
    } catch {
      // The next one may do.
    }
  }
  throw new NoSandbox("no temporary folder can hold its changes", { fix: "Set TMPDIR to a folder on a local disk." });
}

function freeBytes(folder: string): number {
  try {
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize;
  } catch {
    return 0;
  }
}
