// A capable model writes the skill from the whole task, and mends it from what its replay shows.
import { sections } from "../../base/text.ts";
import { messageOf } from "../../core/errors.ts";
import type { Model } from "../../core/model.ts";
import { checkInput } from "../../core/schema.ts";
import { flowParameters } from "../../flows/inputs/parameters.ts";
import type { Author } from "../author/draft.ts";
import { correction, SAVING_PROMPT } from "../author/format.ts";
import { skillIn } from "../author/reply.ts";
import { readDraft } from "../author/review.ts";
import type { Difference } from "../prove/compare.ts";
import type { Candidate, Proof, Prover } from "../prove/prove.ts";
import { mayFindNothing } from "./commands.ts";
import { storyOf } from "./story.ts";
import type { SolvedTask } from "./task.ts";

export interface Writing {
  name: string;
  task: SolvedTask;
  model: Model;
  prover: Prover;
  author: Author;
  /** Takes the task's secrets out of a text. */
  mask(text: string): string;
  /** How the task's own steps fare in a replay, which shows what no draft could do better. */
  control(): Promise<Proof | undefined>;
}

export interface Tested {
  candidate: Candidate;
  proof: Proof;
  /** The request of its first example. */
  request?: string;
}

/** `problem` is a clause on why there is no skill. */
export type Outcome = Tested | { problem: string; reply: string };

const ATTEMPTS = 3;

export async function writeSkill(writing: Writing): Promise<Outcome> {
  const { name, task, model, prover, author, mask } = writing;
  const story = storyOf(name, task, prover, author.host);
  let best: Outcome = { problem: "its reply was not one", reply: "" };
  let again = "";
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    let reply: string;
    try {
      const content = mask(sections(story, again));
      const messages = [{ role: "system", content: SAVING_PROMPT } as const, { role: "user", content } as const];
      reply = (await model.complete({ messages, signal: author.signal })).message.content;
    } catch (error) {
      author.signal?.throwIfAborted();
      return attempt > 1
        ? best
        : { problem: `it gave no reply (${messageOf(error).split("\n", 1)[0]?.replace(/\.$/, "")})`, reply: "" };
    }
    const text = await skillIn(reply);
    if (text === undefined) return attempt > 1 ? best : { ...best, reply };

    const tested = await test(text, writing);
    if (Array.isArray(tested)) {
      if ("problem" in best) best = { problem: tested[0] ?? "", reply };
      again = correction(text, tested);
    } else {
      const { differences } = tested.proof;
      const inherent = differences.length > 0 ? ((await writing.control())?.differences ?? []) : [];
      const isShared = ({ about }: Difference): boolean => inherent.some((other) => other.about === about);
      // What the model worked out in words is never in the task's own steps, and is just what is to be added.
      const mendable = differences.filter((difference) => difference.about === "answer" || !isShared(difference));
      if (mendable.length === 0) return tested;
      if (differences.every(isShared)) best = tested;
      else if ("problem" in best) best = { problem: mendable[0]?.text ?? "", reply };
      again = correction(
        text,
        mendable.map(({ text, detail = "" }) => `${text}\n${detail}`),
      );
    }
    if (attempt < ATTEMPTS) author.tell("The draft is not right yet, so the model is asked to mend it.");
  }
  return best;
}

/** Resolves to its mistakes, if it cannot be run at all. */
async function test(text: string, { name, task, prover, author, mask }: Writing): Promise<Tested | string[]> {
  const written = await readDraft(text, { name, description: task.request }, author);
  if (Array.isArray(written)) return written;
  const { examples, fields } = written;
  const fences = written.draft.fences.map((fence, at, { length }) =>
    at === length - 1 && /^(?:ba)?sh /.test(fence.info) ? { ...fence, body: mayFindNothing(fence.body) } : fence,
  );
  const draft = { ...written.draft, fences };
  if (mask(text) !== text) return ["it holds a secret: read it from a variable"];
  const [first, ...others] = examples.filter(({ inputs }) => inputs);
  const { final: _final, ...given } = first?.inputs ?? {};
  const checked = await checkInput(flowParameters(draft), given);
  if (checked.problem !== undefined)
    return [`the inputs of its first example, with the defaults, must be this task's: ${checked.problem}`];
  const candidate = {
    ...{ draft, inputs: checked.value, others: others.map(({ inputs = {} }) => inputs) },
    scratch: [fields.scratch ?? []].flat().map(String),
  };
  return { candidate, proof: await prover.prove(candidate), request: first?.request };
}
