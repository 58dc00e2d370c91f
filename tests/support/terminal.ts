import { closeSync, constants, openSync } from "node:fs";
import { createRequire } from "node:module";
import type { IPty } from "@lydell/node-pty";
import { onTestFinished } from "vitest";

export interface TerminalOptions {
  cwd?: string;
  /** Added to `PATH` and `TERM`; nothing else is inherited. */
  env?: Record<string, string | undefined>;
  columns?: number;
  rows?: number;
}

export const KEYS = {
  enter: "\r",
  tab: "\t",
  escape: "\x1b",
  backspace: "\x7f",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  ctrl: (letter: string) => String.fromCharCode(letter.toUpperCase().charCodeAt(0) - 64),
  paste: (text: string) => `\x1b[200~${text}\x1b[201~`,
};

/** Most files that import this one open no terminal, and would each pay a tenth of a second for its packages. */
const require = createRequire(import.meta.url);

const [BEGIN_FRAME, END_FRAME] = ["\x1b[?2026h", "\x1b[?2026l"];

/** Runs a program in a real pseudo-terminal with an emulated screen. It is killed when the test ends. */
export function openTerminal(program: string, args: string[], options: TerminalOptions = {}) {
  const terminal = startTerminal(program, args, options);
  onTestFinished(terminal.close);
  return terminal;
}

/** The same outside a test: the caller closes it. */
export function startTerminal(program: string, args: string[], options: TerminalOptions = {}) {
  const { columns: cols = 80, rows = 24, cwd } = options;
  const entries = Object.entries({ PATH: process.env.PATH, TERM: "xterm-256color", LANG: "C.UTF-8", ...options.env });
  const env = Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
  const { Terminal }: typeof import("@xterm/headless") = require("@xterm/headless");
  const { spawn }: typeof import("@lydell/node-pty") = require("@lydell/node-pty");
  const emulator = new Terminal({ cols, rows, scrollback: 50_000, allowProposedApi: true });
  const child = spawn(program, args, { name: env.TERM, cols, rows, cwd, env });
  const watchers = new Set<() => void>();
  const notify = () => {
    for (const watcher of watchers) watcher();
  };
  let raw = "";
  let ended = false;
  let unfinished = "";
  // With no one at this end, a hang-up can overtake the program's last bytes.
  const farEnd = openSync((child as IPty & { ptsName: string }).ptsName, constants.O_RDONLY | constants.O_NOCTTY);
  child.onData((data) => {
    raw += data;
    // As in a real terminal, a frame shows only once it is whole.
    unfinished += data;
    if (unfinished.lastIndexOf(BEGIN_FRAME) > unfinished.lastIndexOf(END_FRAME)) return;
    emulator.write(unfinished);
    unfinished = "";
  });
  emulator.onWriteParsed(notify);
  emulator.onData((reply) => ended || child.write(reply));
  /** The exit status, which is 128 plus the number of a fatal signal. */
  const exited = new Promise<number>((resolve) => {
    child.onExit(({ exitCode, signal }) =>
      emulator.write(unfinished, () => {
        closeSync(farEnd);
        ended = true;
        notify();
        resolve(signal ? 128 + signal : exitCode);
      }),
    );
  });

  const read = (from: number) => {
    const buffer = emulator.buffer.active;
    let text = "";
    for (let row = from; row < buffer.length; row++) {
      const wraps = buffer.getLine(row + 1)?.isWrapped;
      text += (buffer.getLine(row)?.translateToString(!wraps) ?? "") + (wraps ? "" : "\n");
    }
    return text.replace(/ +$/gm, "").trimEnd();
  };
  const text = () => read(0);

  /** Resolves once `text()` matches. Rejects with that text if the program ends first or the time runs out. */
  const waitFor = (wanted: string | RegExp | ((text: string) => boolean), timeoutMs = 45_000) =>
    new Promise<void>((resolve, reject) => {
      const settle = (problem?: string) => {
        watchers.delete(check);
        clearTimeout(timer);
        if (problem) reject(new Error(`${problem} before ${wanted} appeared. The terminal shows:\n${text()}`));
        else resolve();
      };
      const check = () => {
        const shown = text();
        if (
          typeof wanted === "function"
            ? wanted(shown)
            : typeof wanted === "string"
              ? shown.includes(wanted)
              : wanted.test(shown)
        )
          settle();
        else if (ended) settle("The program ended");
      };
      const timer = setTimeout(() => settle("Time ran out"), timeoutMs);
      watchers.add(check);
      check();
    });

  return {
    pid: child.pid,
    emulator,
    exited,
    waitFor,
    /** Scrollback and screen as a user would copy them: rows that the terminal wrapped are joined. */
    text,
    /** The visible rows alone. */
    screen: () => read(emulator.buffer.active.baseY),
    /** Every byte that the program wrote. */
    raw: () => raw,
    cursor: () => ({ row: emulator.buffer.active.cursorY, column: emulator.buffer.active.cursorX }),
    type: (keys: string) => child.write(keys),
    resize(newColumns: number, newRows: number) {
      emulator.resize(newColumns, newRows);
      child.resize(newColumns, newRows);
    },
    /** `SIGHUP` is what closing the window sends. */
    kill: (signal: NodeJS.Signals) => child.kill(signal),
    async close() {
      if (!ended) child.kill("SIGKILL");
      await exited;
    },
  };
}

export type TestTerminal = ReturnType<typeof startTerminal>;
