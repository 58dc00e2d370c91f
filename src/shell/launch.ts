import { closeSync, constants, mkdirSync, openSync, rmdirSync, rmSync, unlinkSync } from "node:fs";
import { Socket } from "node:net";
import { constants as system, tmpdir } from "node:os";
import { join } from "node:path";
import { type Duplex, pipeline, type Readable } from "node:stream";
import { isatty } from "node:tty";
import type { Bytes } from "../base/bytes.ts";
import { bytesOf } from "../base/bytes.ts";
import { AskError, codeOf } from "../core/errors.ts";
import { causeOf } from "../store/files.ts";
import type { Environment } from "../store/paths.ts";

import { fileOf } from "../store/temporary.ts";
import { transientPath } from "../store/transient.ts";

import { inputFor, LOCAL_SCRIPT } from "./bash.ts";

import { findTool } from "./programs.ts";
import type { RunOptions, StreamName } from "./runner.ts";
import { loadExeca, runAtOnce, type StartOptions, startAtOnce, startDetached } from "./start.ts";

/** A program that bash is started through, such as a sandbox. It passes on descriptors 0 to 3. */
export interface Through {
  /** Bash and its arguments are added. */
  command: readonly [string, ...string[]];
  /** Its own variables. Bash's could steer it from within (`LD_PRELOAD`), so it gets those some other way. */
  env: Environment;
  /** What it reads on descriptors 4 and up. One that is undefined stays open, for the caller to talk over. */
  feeds: readonly (Uint8Array | undefined)[];
  /** Gets the sockets of `feeds` once the program has started. */
  started?(feeds: Duplex[]): void;
}

export interface Launch extends Pick<RunOptions, "args" | "stdin" | "capture" | "isolated" | "asTyped"> {
  bash: string;
  through?: Through;
  command: string;
  cwd: string;
  env: Environment;
  /** The terminal to run on. Without one the command gets a session of its own. */
  tty?: number;
}

export interface Launched {
  pid: number;
  /** It runs on the user's terminal. */
  foreground: boolean;
  outputs: [StreamName, Readable][];
  /** Where bash reports. */
  channel: Duplex;
  /** One for each of `Through.feeds`. */
  feeds: Duplex[];
  /** Hands bash the command. Until then it runs nothing, and exits if this process dies. */
  begin(): void;
  /** Resolves when the shell exits, whatever it leaves behind. */
  exitCode: Promise<number>;
}

/** Starts bash for one command. */
export async function launch(request: Launch): Promise<Launched> {
  const { tty, through } = request;
  const input = typeof request.stdin === "string" ? bytesOf(request.stdin) : request.stdin;
  const readsStdout = tty === undefined || (request.capture === true && !isatty(1));
  const [inputFile, start] = await Promise.all([
    // A file lets the command open /dev/stdin. With nowhere to put one, a socket has to do.
    input?.size ? fileOf(input).catch(() => undefined) : undefined,
    request.isolated || through ? startAtOnce : loadExeca(),
  ]);
  const stdout = readsStdout ? openPipe() : undefined;
  const stderr = tty === undefined ? openPipe() : undefined;
  const stdio = [
    input?.size ? (inputFile ?? "pipe") : (tty ?? "ignore"),
    readsStdout ? (stdout?.writer ?? "pipe") : tty,
    tty ?? stderr?.writer ?? "pipe",
    "pipe",
    ...(through?.feeds ?? []).map(() => "pipe"),
  ] as StartOptions["stdio"];
  const [program, ...first] = through ? [...through.command, request.bash] : [request.bash];
  const args = [...first, "--norc", "-c", LOCAL_SCRIPT, "bash", ...(request.args ?? [])];
  const env = through?.env ?? request.env;
  const child = start(program, args, { cwd: request.cwd, env, detached: tty === undefined, stdio });
  for (const fd of [inputFile, stdout?.writer, stderr?.writer]) if (fd !== undefined) closeSync(fd);
  if ("cause" in child) {
    for (const pipe of [stdout, stderr]) pipe?.reader.destroy();
    throw startError(await child.cause, request.cwd);
  }
  const channel = child.stdio[3] as Duplex;
  channel.on("error", () => {});
  const feeds = child.stdio.slice(4) as Duplex[];
  for (const [at, socket] of feeds.entries()) {
    const bytes = through?.feeds[at];
    socket.on("error", () => {});
    if (bytes) socket.end(bytes).resume();
  }
  through?.started?.(feeds);
  if (input && child.stdin) feed(input, child.stdin);
  const streams = { stdout: stdout?.reader ?? child.stdout, stderr: stderr?.reader ?? child.stderr };
  return {
    pid: child.pid as number,
    foreground: tty !== undefined,
    outputs: Object.entries(streams).filter(([, stream]) => stream) as Launched["outputs"],
    channel,
    feeds,
    begin: () => void channel.write(inputFor(request.command, request.asTyped)),
    exitCode: new Promise((resolve) => {
      child.once("exit", (code, signal) => resolve(signal ? 128 + system.signals[signal] : (code ?? 1)));
    }),
  };
}

/** A command need not read all of its input. */
function feed(input: Bytes, stdin: NodeJS.WritableStream): void {
  pipeline(input.chunks(), stdin, () => {});
}

function startError(cause: unknown, cwd: string): AskError {
  return codeOf(cause) === "E2BIG"
    ? new AskError("The command's arguments and variables are together more than the system allows.", {
        fix: "Pass the large ones in a file or on standard input.",
        cause,
      })
    : new AskError(`Cannot start bash in ${cwd}: ${causeOf(cause)}.`, { cause });
}

/** A command takes two, and so does its rehearsal. Most runs of `ask` start only one. */
const BATCHES = { first: 4, later: 16 };

interface Pipe {
  reader: Readable;
  /** The caller closes it once the child has its copy. */
  writer: number;
}

/** Read ends of pipes that no command has used yet. */
const spare: number[] = [];
let batch = BATCHES.first;

/**
 * What Node calls a pipe is a socket, and Linux cannot open a socket by name: `echo oops >/dev/stderr` would fail.
 * So real pipes are made, a batch at a time. Undefined where sockets will do, or must.
 */
function openPipe(): Pipe | undefined {
  if (process.platform !== "linux") return undefined;
  if (spare.length === 0) refill();
  const fd = spare.pop();
  if (fd === undefined) return undefined;
  try {
    const writer = openSync(`/proc/self/fd/${fd}`, constants.O_WRONLY);
    return { writer, reader: new Socket({ fd, readable: true, writable: false }) };
  } catch {
    closeSync(fd);
    return undefined;
  }
}

/** Gives a pipe to a reader that outlives this process, so that a server writing to it never gets SIGPIPE. */
export function abandon(reader: Readable): void {
  if (!reader.destroyed && !reader.readableEnded)
    startDetached(findTool("cat") ?? "cat", [], [reader, "ignore", "ignore"]);
  reader.destroy();
}

/** It blocks for the millisecond that `mkfifo` takes, so that other work cannot come between a command and its start. */
function refill(): void {
  const folder = transientPath(tmpdir());
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch {
    return;
  }
  try {
    const paths = Array.from({ length: batch }, (_, index) => join(folder, String(index)));
    runAtOnce(findTool("mkfifo") ?? "mkfifo", paths);
    batch = BATCHES.later;
    for (const path of paths) {
      spare.push(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
      unlinkSync(path);
    }
    rmdirSync(folder);
  } catch {
    rmSync(folder, { recursive: true, force: true });
  }
}
