import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { type Script, scriptedServer } from "../tests/support/scripted-server.ts";
import { startTerminal } from "../tests/support/terminal.ts";
import { longAnswer } from "./long-answer.ts";
import { type Bench, BIN, type Figure, median, type Program, race, ratio, workspace } from "./measure.ts";
import { connect, type Wire } from "./wire.ts";

const BARE = fileURLToPath(new URL("bare-request.cjs", import.meta.url));
const IDLE = "Describe a task";
const TURNS = 500;
const IDLE_MS = 4000;

export const bench: Bench = async () => [
  ...(await against(["Hello"], ready)),
  ...(await against([longAnswer()], long)),
  ...(await against(["An **answer** of a few words, with `code`.\n\n- one\n- two\n\nOver."], keystrokes)),
];

async function ready(repl: Program): Promise<Figure[]> {
  const starts: number[] = [];
  const start = async (): Promise<void> => {
    const started = performance.now();
    const wire = connect(repl);
    await wire.until(IDLE);
    wire.type("Z");
    await wire.until("Z");
    starts.push(performance.now() - started);
    wire.type("\x15\x04");
    await wire.exited;
  };
  const { node } = await race({ node: () => connect({ ...repl, argv: [process.execPath, "-e", "0"] }).exited, start });
  return [ratio("REPL shows a first key, against node -e 0", median(starts.slice(2)), node, 3.5)];
}

/** From the start of the process to its end, as for the bare script. */
async function long(repl: Program): Promise<Figure[]> {
  const answer = async (): Promise<void> => {
    const wire = connect(repl);
    await wire.until(IDLE);
    wire.type("go\r");
    await wire.until("Part 1", IDLE);
    wire.type("\x04");
    await wire.exited;
  };
  const times = await race(
    {
      answer,
      oneShot: () => connect({ ...repl, argv: [...repl.argv, "go"] }).exited,
      bare: () => connect({ ...repl, argv: [process.execPath, BARE, "go"] }).exited,
    },
    9,
  );

  const terminal = startTerminal(process.execPath, [BIN, "-i", "go"], repl);
  await terminal.waitFor(/Part 1\n[\s\S]*Describe a task/);
  await terminal.close();
  const parts = [...terminal.text().matchAll(/^Part (\d+)$/gm)].map((match) => Number(match[1]));
  const clears = terminal.raw().match(/\x1b\[[23]J|\x1bc/g) ?? [];
  const misplaced = parts.filter((number, index) => number !== index).length;
  return [
    ratio("20,000-chunk answer in the REPL, against the bare request", times.answer, times.bare, 5),
    ratio("20,000-chunk answer on a terminal, one-shot", times.oneShot, times.bare),
    { name: "Full-screen clears in that answer", value: clears.length, unit: "", most: 0 },
    {
      name: "Its headings that are repeated or out of place",
      value: misplaced,
      unit: "",
      most: 0,
      detail: `of ${parts.length}`,
    },
  ];
}

/** Two REPLs take keys in turn, so that a busy machine slows both alike. */
async function keystrokes(repl: Program): Promise<Figure[]> {
  const converse = async (turns: number): Promise<Wire> => {
    const wire = connect(repl);
    await wire.until(IDLE);
    for (let turn = 0; turn < turns; turn++) {
      wire.type(`question ${turn}\r`);
      await wire.until("Over.", IDLE);
    }
    return wire;
  };
  const key = (wire: Wire) => async (): Promise<void> => {
    wire.type("Z");
    await wire.until("Z");
    wire.type("\x7f");
    await wire.until(IDLE);
  };
  const [young, old] = [await converse(1), await converse(TURNS)];
  const busy = residentMegabytes(old);
  const times = await race({ young: key(young), old: key(old) }, 201);
  await sleep(IDLE_MS);
  const memory = [residentMegabytes(young), residentMegabytes(old)] as const;
  for (const wire of [young, old]) wire.type("\x04");
  await Promise.all([young.exited, old.exited]);
  const detail = `${(times.old / 2).toFixed(1)} ms against ${(times.young / 2).toFixed(1)} ms`;
  return [
    { ...ratio(`A keystroke after ${TURNS} turns, against after one`, times.old, times.young, 1.25), detail },
    { name: "REPL's memory when idle, after one turn", value: memory[0], unit: "MB", most: 120 },
    {
      name: `REPL's memory when idle, after ${TURNS} turns`,
      value: memory[1],
      unit: "MB",
      most: 120,
      detail: `${busy.toFixed(0)} MB as the last one ended`,
    },
  ];
}

function residentMegabytes({ pid }: Wire): number {
  return (Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) * 1024) / 1e6;
}

async function against(script: Script, measure: (repl: Program) => Promise<Figure[]>): Promise<Figure[]> {
  const server = await scriptedServer(script, { repeat: true });
  const { cwd, env } = workspace();
  try {
    return await measure({
      argv: [process.execPath, BIN],
      cwd,
      env: { ...env, OPENAI_BASE_URL: server.url, ASK_MODEL: "scripted" },
    });
  } finally {
    await server.close();
  }
}
