import { findProgram } from "../src/shell/programs.ts";
import { type Script, type ScriptedServer, scriptedServer } from "../tests/support/scripted-server.ts";
import { openaiChat } from "../tests/support/services/chat.ts";
import { claude } from "../tests/support/services/claude.ts";
import { ollama } from "../tests/support/services/ollama.ts";
import { openaiResponses } from "../tests/support/services/openai.ts";
import { standIn } from "../tests/support/services/service.ts";
import { BARE, configureAichat, QUESTION } from "./contenders.ts";
import { longAnswer } from "./long-answer.ts";
import { type Bench, BIN, type Figure, type Program, peakMegabytes, race, ratio, run, workspace } from "./measure.ts";

/** Requests that draw hints and skills into the prompt. */
const TASKS = [
  QUESTION,
  "find the largest files and delete old logs",
  "undo my last git commit",
  "what is using port 3000",
];

interface Field {
  server: ScriptedServer;
  ask(task: string): Program;
  contenders: { bare: Program; ask: Program; aichat?: Program };
}

export const bench: Bench = async () => [
  ...(await against(["Paris."], async (field) => [
    ...(await compare("One-shot question", field, 2, 31)),
    { name: "One-shot question, peak memory", value: await peakMegabytes(field.contenders.ask), unit: "MB", most: 50 },
    ...(await firstRequests(field)),
  ])),
  ...(await protocols()),
  ...(await against([longAnswer()], (field) => compare("20,000-chunk answer, piped", field, 2.5, 11))),
  ...(await against(
    [{ call: "command", input: { command: "ls -a", final: true } }],
    async ({ contenders: { ask, bare } }) => {
      const times = await race({ ask, bare });
      return [ratio("One final command, against the bare request", times.ask, times.bare)];
    },
  )),
];

async function compare(name: string, { contenders }: Field, most: number, rounds: number): Promise<Figure[]> {
  const { bare = 0, ask = 0, aichat } = await race<string>(contenders, rounds);
  return [
    ratio(`${name}, against the bare request`, ask, bare, most),
    ...(aichat ? [ratio(`${name}: aichat`, aichat, bare)] : []),
  ];
}

/** The same question by each wire protocol. */
async function protocols(): Promise<Figure[]> {
  const services = [openaiChat, openaiResponses, claude, ollama];
  const servers = await Promise.all(
    services.map((service) => standIn(service, [{ text: "Paris." }], { repeat: true })),
  );
  const programs = servers.map((server): [string, Program] => {
    const { cwd, env } = workspace();
    return [server.env.ASK_API, { argv: [process.execPath, BIN, QUESTION], cwd, env: { ...env, ...server.env } }];
  });
  try {
    const { chat = 0, ...others } = await race<string>(Object.fromEntries(programs), 31);
    return Object.entries(others).map(([api, ms]) => ratio(`One-shot question by ${api}, against chat`, ms, chat, 1.1));
  } finally {
    await Promise.all(servers.map((server) => server.close()));
  }
}

async function firstRequests({ server, ask }: Field): Promise<Figure[]> {
  for (const task of TASKS) await run(ask(task));
  const requests = server.requests.slice(-TASKS.length);
  const [first = "", ...others] = requests.map(({ raw }) => raw);
  const shared = [...first].findIndex((letter, at) => others.some((other) => other[at] !== letter));
  return [
    {
      name: "First request, largest of four tasks",
      value: Math.max(...requests.map(({ size }) => size)),
      unit: "bytes",
      most: 6000,
    },
    { name: "First request, prefix that they share", value: shared, unit: "bytes" },
  ];
}

async function against(script: Script, measure: (field: Field) => Promise<Figure[]>): Promise<Figure[]> {
  const server = await scriptedServer(script, { repeat: true });
  const { cwd, home, env: base } = workspace();
  const env = { ...base, OPENAI_BASE_URL: server.url, ASK_MODEL: "scripted", AICHAT_CONFIG_DIR: home };
  configureAichat(home, server.url);
  const aichat = findProgram("aichat", process.env);
  const ask = (task: string): Program => ({ argv: [process.execPath, BIN, task], cwd, env });
  const bare: Program = { argv: [process.execPath, BARE, QUESTION], cwd, env };
  try {
    return await measure({
      server,
      ask,
      contenders: { bare, ask: ask(QUESTION), ...(aichat && { aichat: { argv: [aichat, QUESTION], cwd, env } }) },
    });
  } finally {
    await server.close();
  }
}
