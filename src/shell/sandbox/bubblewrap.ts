// What a rehearsal and `--sandbox` have in common: a read-only system with no way out.
import { spawnSync } from "node:child_process";
import { readQuietly } from "../../store/files.ts";
import type { Environment } from "../../store/paths.ts";
import type { Through } from "../launch.ts";
import { findBash, findProgram, searchFolders } from "../programs.ts";
import { type Bubblewrap, type Overlaying, prepare } from "./preparation.ts";
import { NoSandbox } from "./refusals.ts";
import { sandboxFilter } from "./seccomp.ts";

export interface Confinement {
  /** The variables at launch. Programs are looked up in its `PATH`, which no command can have changed. */
  launchEnv: Environment;
  cwd: string;
  env: Environment;
  overlays: Overlaying;
  /** Bubblewrap's arguments for what else differs from a read-only system. */
  layout: readonly string[];
  /** Bash for the sandbox's first process to run before the command, while it still has descriptors above 3. */
  prologue?: string;
}

const SHARED_MEMORY_BYTES = 256 * 1024 * 1024;
/** Most of `/run` is the sockets, FIFOs and secrets of services. These hold programs and disks. */
const KEPT_OF_RUN = ["/run/current-system", "/run/media"];

/** A descriptor that `ask` was started with, such as that of `exec 9>file`, would be a way out. */
const CLOSE_INHERITED =
  'for __ask in /proc/self/fd/*; do case ${__ask##*/} in [0-3]) ;; *) eval "exec ${__ask##*/}>&-";; esac; done';

/** The last line on standard error when the command left processes behind. They end with the sandbox. */
export const LEFT_RUNNING = "ask: background processes were ended, as they cannot outlive the sandbox.";
const RUN = `"$@"; __ask=$?; kill -0 -1 2>/dev/null && echo '${LEFT_RUNNING}' >&2; exit $__ask`;

/** The working folder is a mount of its own, and git would not look for its repository above that. */
export const SEAMLESS = { GIT_DISCOVERY_ACROSS_FILESYSTEM: "1" };

/** By `PATH`. It is looked up once, so that a confined command cannot put another in its place. */
const found = new Map<string | undefined, Bubblewrap | undefined>();

/** Throws `NoSandbox` when it is plain that there can be none. */
export function confine({ launchEnv, cwd, env, overlays, layout, prologue = ":" }: Confinement): Through {
  const bubblewrap = findBubblewrap(launchEnv);
  const filter = sandboxFilter();
  if (!filter) throw new NoSandbox(`the sandbox does not know the system calls of ${process.arch}`);
  const prepared = prepare(bubblewrap, overlays);
  const kept = [...KEPT_OF_RUN, ...searchFolders(launchEnv).filter((folder) => folder.startsWith("/run/"))];
  const options = [
    ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
    ["--die-with-parent", "--as-pid-1", "--seccomp", "5", "--cap-drop", "ALL"],
    ["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/run"],
    ["--size", String(SHARED_MEMORY_BYTES), "--tmpfs", "/dev/shm"],
    kept.flatMap((folder) => ["--ro-bind-try", folder, folder]),
    prepared.options,
    layout,
    ["/proc", "/dev", "/run"].flatMap((folder) => ["--remount-ro", folder]),
    ["--chdir", cwd, "--clearenv"],
    Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : ["--setenv", name, value])),
  ].flat();
  const init = `${prologue}; ${CLOSE_INHERITED}; ${RUN}`;
  // With -p, the first process heeds none of the variables that are meant for the command's own bash.
  const command = [bubblewrap.path, "--args", "4", findBash(launchEnv), "--norc", "-p", "-c", init, "ask"];
  return {
    command: [...prepared.through, ...command] as [string, ...string[]],
    env: {},
    feeds: [Buffer.from(`${options.join("\0")}\0`), filter],
  };
}

export function findBubblewrap(launchEnv: Environment): Bubblewrap {
  if (process.platform !== "linux") throw new NoSandbox("the sandbox needs Linux", { obstacle: "linux" });
  if (!found.has(launchEnv.PATH)) {
    const path = findProgram("bwrap", launchEnv);
    found.set(launchEnv.PATH, path === undefined ? undefined : { path, hasOverlays: hasOverlays(path) });
  }
  const bubblewrap = found.get(launchEnv.PATH);
  if (!bubblewrap) throw new NoSandbox("bubblewrap is not installed", { obstacle: "bubblewrap" });
  return bubblewrap;
}

/** Its help is read from the program itself, which spares a preview a process. A wrapper around it has to be asked. */
function hasOverlays(path: string): boolean {
  const program = readQuietly(path);
  const isItself = program?.startsWith("\x7fELF") && program.includes("--as-pid-1");
  const help = isItself ? program : spawnSync(path, ["--help"], { env: {}, encoding: "utf8" }).stdout;
  return help?.includes("--overlay-src") === true;
}
