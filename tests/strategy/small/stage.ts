import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAssistant } from "../../../src/assistant.ts";
import { type Stage, setUp } from "../../support/cli.ts";
import { events, type Script } from "../../support/scripted-server.ts";

/** The built command, with a scripted model that its name marks as small. */
export async function setUpSmall(script: Script, stage: Stage = {}, profile: object = { grammar: true }) {
  const user = await setUp(script, { ...stage, env: { ASK_MODEL: "scripted-1b", ...stage.env } });
  writeFileSync(join(user.home, "config.json"), JSON.stringify({ profiles: { default: profile } }));
  return user;
}

/** Runs one task through the library, in a folder of these files. */
export function solverIn(files: Stage["files"], prepare = (_folder: string) => {}, env = {}) {
  return async (request: string, script: Script) => {
    const user = await setUpSmall(script, { files, env });
    prepare(user.folder);
    const assistant = createAssistant({ env: user.env, workdir: user.folder, persist: false, auto: true });
    const { status, answer } = await assistant.skills.run(request);
    await assistant.close();
    return { ...user, status, answer: answer.trim(), has: (path) => existsSync(join(user.folder, path)) };
  };
}

/** The same, for what is done with the model's own command where no recipe fits. */
export const solverWithoutRecipesIn = (files, prepare?) => solverIn(files, prepare, { ASK_LEVERS_OFF: "recipes" });

/** Lines as the model gives them back. */
export const rewritten = (...lines: string[]) => ["```", ...lines, "```"].join("\n");

/** A reply to which, or to whose command, the model gives these odds. */
export function withOdds(reply: string, probability: number) {
  const at = reply.indexOf("$") + 1;
  const token = (content, logprob) => ({
    choices: [{ index: 0, delta: { content }, logprobs: { content: [{ token: content, logprob }] } }],
  });
  const end = { choices: [{ index: 0, delta: {}, finish_reason: "stop" }] };
  return events(token(reply.slice(0, at), 0), token(reply.slice(at), Math.log(probability)), end, "[DONE]");
}
