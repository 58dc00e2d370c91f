// Stands in for node-llama-cpp. A token is a byte, and the reply is decided by the last order in the prompt:
// `say[TEXT]`, `repeat[]` (never ends), `crash[FILE]` (dies unless FILE exists, and makes it), `controls[]`, `prompt[]`.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";

const CONTROLS = ["<|im_start|>", "<|im_end|>"];
const END = 257;

export class LlamaGrammarEvaluationState {
  constructor({ grammar }) {
    this._state = { grammar: grammar.grammar };
  }

  clone() {
    return this;
  }
}

/** One serves a whole reply. */
class AddonSampler {
  static canBeNextTokenForGrammarEvaluationState = () => true;
  static acceptGrammarEvaluationStateToken() {}

  applyConfig(sampling) {
    this.sampling = sampling;
  }

  dispose() {}
}

export async function getLlama({ gpu }) {
  const onlyMetal = process.platform === "darwin" && process.arch === "arm64";
  if (onlyMetal && !gpu) throw new Error("NoBinaryFoundError");
  return {
    gpu: onlyMetal ? "metal" : gpu && process.env.GGML_TEST_GPU ? "vulkan" : false,
    cpuMathCores: 1,
    _bindings: { AddonSampler },
    dispose: async () => {},
    createGrammar: async ({ grammar }) => {
      if (!grammar.includes("::=")) throw new Error("Failed to parse grammar");
      return { grammar };
    },
    async loadModel({ modelPath, gpuLayers }) {
      const content = readFileSync(modelPath, "latin1");
      if (this.gpu && gpuLayers !== 0) throw new Error("Not enough VRAM");
      if (content.includes("ABORTS")) process.kill(process.pid, "SIGKILL");
      if (content.includes("BROKEN")) throw new Error("Failed to load model");
      if (content.includes("HUNGRY")) throw new Error("A context size of 8192 is too large for the available RAM");
      return model;
    },
  };
}

export const model = {
  trainContextSize: 2048,
  fileInfo: { metadata: {} },
  tokens: { bos: null, shouldPrependBosToken: false },
  isSpecialToken: (token) => token > 255,
  isEogToken: (token) => token === END,
  tokenize: (text, special) =>
    text
      .split(/(<\|im_\w+\|>)/)
      .flatMap((part) => (special && CONTROLS.includes(part) ? 256 + CONTROLS.indexOf(part) : [...Buffer.from(part)])),
  detokenize: (tokens) =>
    Buffer.from(tokens.flatMap((token) => (token > 255 ? [...Buffer.from(CONTROLS[token - 256])] : token))).toString(),
  createContext: async () => ({ memoryUsage: { ram: 0 }, getSequence: () => new Sequence() }),
};

class Sequence {
  contextTokens = [];
  context = { _ctx: { sampleToken: (position, sampler) => this.#next(position, sampler) } };
  /** How many times tokens were evaluated for a reply to be picked. */
  batches = 0;
  #batchStart = 0;

  get nextTokenIndex() {
    return this.contextTokens.length;
  }

  async adaptStateToTokens(tokens) {
    const differs = this.contextTokens.findIndex((token, at) => token !== tokens[at]);
    if (differs >= 0) this.contextTokens.length = differs;
  }

  async evaluateWithoutGeneratingNewTokens(tokens) {
    this.contextTokens.push(...tokens);
    await sleep(Number(process.env.GGML_TEST_BATCH_MS ?? 0));
  }

  async clearHistory() {
    this.contextTokens = [];
  }

  async saveStateToFile(path) {
    writeFileSync(path, JSON.stringify(this.contextTokens));
  }

  async loadStateFromFile(path) {
    this.contextTokens = JSON.parse(readFileSync(path, "utf8"));
  }

  async _decodeTokens(tokens, wanted, _priority, _meter, _whenFull, map) {
    this.batches++;
    this.#batchStart = this.contextTokens.length;
    this.contextTokens.push(...tokens);
    if (this.contextTokens.length >= model.trainContextSize) throw new Error("The window is full");
    return wanted.map((isWanted, at) => (isWanted ? map(at) : undefined));
  }

  async #next(position, sampler) {
    const seen = this.contextTokens.slice(0, this.#batchStart + position + 1);
    if (sampler.expected && String(sampler.expected) !== String(seen)) throw new Error("A wrong token was evaluated");
    sampler.reply ??= replyTo(seen, sampler.sampling);
    const { value } = await sampler.reply.next();
    sampler.expected = [...seen, value];
    return value;
  }
}

async function* replyTo(tokens, sampling) {
  const prompt = model.detokenize(tokens);
  const [, order, argument] = [...prompt.matchAll(/(\w+)\[(.*?)\]/gs)].at(-1) ?? [];
  if (order === "crash" && !existsSync(argument)) {
    if (argument) writeFileSync(argument, "");
    process.kill(process.pid, "SIGKILL");
  }
  while (order === "repeat") yield argument ? await sleep(Number(argument), 120) : 120;
  const replies = {
    say: argument,
    prompt,
    controls: String(tokens.filter(model.isSpecialToken).length),
    sampling: JSON.stringify(sampling),
  };
  for (const token of Buffer.from(replies[order] ?? "fine")) yield await setImmediate(token);
  yield END;
}
