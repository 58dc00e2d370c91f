// Follows the writes of a process and its descendants, so that undo can save each file in time, wherever it lies, and
// can tell the task's changes from anyone else's. It needs Linux 5.9 and Perl. `tracer.pl` is the other end.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import type { TracedWrite, WriteListener } from "../../core/gate.ts";
import { type Environment, packageRoot } from "../../store/paths.ts";
import type { Through } from "../launch.ts";
import { findTool } from "../programs.ts";
import { callNumbers, tracerFilter } from "../sandbox/seccomp.ts";
import { kernelIsAtLeast } from "../system.ts";

const TRIAL_MS = 10_000;

/** The kernel takes a filter from anyone but root only if no program under it can gain rights, as `sudo` does. */
export const tracingBarsRights: boolean = process.getuid?.() !== 0;

let trial: Promise<boolean> | undefined;

/** Whether this system lets a process be traced. It is tried once. */
export function canTrace(): Promise<boolean> {
  trial ??= tryOut().catch(() => false);
  return trial;
}

/** Starts a command's bash under a tracer, and within that through `inner`, if there is one. */
export function tracedThrough(inner: Through | undefined, env: Environment, listener: WriteListener): Through {
  const feeds = [...(inner?.feeds ?? []), undefined];
  return {
    command: [...Tracer.command(3 + feeds.length), ...(inner?.command ?? [])],
    env: {},
    feeds,
    started: (sockets) => new Tracer(sockets.at(-1) as Duplex, inner?.env ?? env).reportTo(listener),
  };
}

/** This end of one tracer, which may outlast many listeners. While it has none, all writes go through unseen. */
export class Tracer {
  readonly #channel: Duplex;
  /** Sent with the first order, so that the program cannot start before it. */
  readonly #opening: Buffer[];
  #listener: WriteListener | undefined;
  #onEnded: (() => void) | undefined;
  #closed = false;

  /** What to start, with no variables, in front of the program. `descriptor` is its end of the channel. */
  static command(descriptor: number): [string, ...string[]] {
    return [findTool("perl") ?? "perl", join(packageRoot(), "src", "shell", "trace", "tracer.pl"), String(descriptor)];
  }

  /** `env` is the program's. */
  constructor(channel: Duplex, env: Environment) {
    this.#channel = channel.on("error", () => {});
    const variables = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [name, value]));
    this.#opening = [
      message([tracerFilter(tracingBarsRights)?.toString("hex") ?? ""]),
      message([...callNumbers()].flat()),
      message(variables, "utf8"),
    ];
    void this.#read();
  }

  /** The program starts at the first call. The listener hears of writes until it says that it has finished. */
  reportTo(listener: WriteListener | undefined): void {
    this.#listener = listener;
    const savedAt = Math.floor((listener?.savedAt ?? 0) / 1000);
    const { folder = "", fileBytes = 0, folderBytes = 0 } = listener?.rescue ?? {};
    const terms = [savedAt, folder, fileBytes, folderBytes];
    const order = listener ? [message(["begin", listener.folder.replace(/\/$/, ""), ...terms])] : [];
    this.#channel.write(Buffer.concat([...this.#opening.splice(0), ...order]));
    listener?.attach(async () => {
      if (this.#closed) return;
      this.#channel.write(message(["end"]));
      await new Promise<void>((resolve) => {
        this.#onEnded = resolve;
      });
    });
  }

  async #read(): Promise<void> {
    let unread = Buffer.alloc(0);
    let heard = Promise.resolve();
    this.#channel.on("data", (chunk: Buffer) => {
      unread = Buffer.concat([unread, chunk]);
      while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32BE()) {
        const end = 4 + unread.readUInt32BE();
        const fields = unread.toString("latin1", 4, end - 1).split("\0");
        unread = unread.subarray(end);
        heard = heard.then(() => this.#hear(fields));
      }
    });
    await new Promise((resolve) => this.#channel.once("end", resolve).once("close", resolve));
    await heard;
    this.#closed = true;
    this.#onEnded?.();
  }

  async #hear([act, path = "", detail]: string[]): Promise<void> {
    if (act === "ended") return this.#onEnded?.();
    const write = { act, path, time: act === "done" ? Number(detail) : undefined } as TracedWrite;
    const held = detail === "waiting";
    const verdict = (await this.#listener?.hear(write, held).catch(() => undefined)) ?? "refuse";
    if (held) this.#channel.write(message(typeof verdict === "string" ? [verdict] : ["ignore", verdict.ignore]));
  }
}

/** Its length in four bytes, then each field with a NUL after it. */
function message(fields: readonly (string | number)[], encoding: BufferEncoding = "latin1"): Buffer {
  const body = Buffer.from(fields.map((field) => `${field}\0`).join(""), encoding);
  const length = Buffer.alloc(4);
  length.writeUInt32BE(body.length);
  return Buffer.concat([length, body]);
}

/** Nothing stands in a tracer's way, so the trial and its ten milliseconds can be spared. */
function isUnrestricted(): boolean {
  const read = (path: string): string => (existsSync(path) ? readFileSync(path, "utf8") : "");
  return (
    /^Seccomp:\s*0$/m.test(read("/proc/self/status")) &&
    read("/proc/sys/kernel/seccomp/actions_avail").includes("user_notif") &&
    Number(read("/proc/sys/kernel/yama/ptrace_scope")) <= 1 &&
    read("/sys/fs/selinux/enforce") !== "1"
  );
}

/** Has a shell begin to make a file, and refuses it. A container may bar any of the steps that lead there. */
async function tryOut(): Promise<boolean> {
  if (process.platform !== "linux" || !findTool("perl") || !tracerFilter(false)) return false;
  // Before 5.9, a tracer is not told when the last process under it has ended.
  if (!kernelIsAtLeast(5, 9)) return false;
  if (isUnrestricted()) return true;
  // No file can be made there, whatever becomes of the refusal.
  const [perl, ...words] = [...Tracer.command(3), "/bin/sh", "-c", ": >/bin/sh/trial"];
  // Not by execa, which takes longer to load than this takes to run.
  const child = spawn(perl, words, {
    env: {},
    stdio: ["ignore", "ignore", "ignore", "pipe"],
    timeout: TRIAL_MS,
    killSignal: "SIGKILL",
  });
  let wasHeard = false;
  new Tracer(child.stdio[3] as Duplex, {}).reportTo({
    folder: "/",
    signal: new AbortController().signal,
    attach: () => {},
    hear: async () => {
      wasHeard = true;
      return "refuse";
    },
  });
  await new Promise((resolve, reject) => child.once("close", resolve).once("error", reject));
  return wasHeard;
}
