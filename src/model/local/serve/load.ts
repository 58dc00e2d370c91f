import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { AskError, messageOf } from "../../../core/errors.ts";
import type { DaemonConfig } from "../contracts.ts";
import { isDownloaded, sizeOf } from "../installed.ts";
import { memoryShortage, spareMemory } from "../memory.ts";
import { isDamaged } from "../receipt.ts";
import type { Engine } from "./engine.ts";
import type { Llama, Runtime, Sequence } from "./llama.ts";
import { SavedPrefixes } from "./prefixes.ts";
import { promptWriter } from "./prompt.ts";
import { Slots } from "./slots.ts";

const DEFAULT_WINDOW = 8192;
/**
 * On a CPU, flash attention is slow for batches of under 64 tokens, and most are. Without it, memory is set aside for
 * the batch times the window, so the batch is kept small.
 */
const CPU_CONTEXT = { flashAttention: false, batchSize: 128 } as const;

/** Loads the model on the GPU if there is one that takes it, else on the CPU. */
export async function loadEngine(config: DaemonConfig): Promise<Engine> {
  const { model, settings } = config;
  if (isDownloaded(model) && (await isDamaged(model.path, false))) {
    throw new AskError(`${model.path} is damaged: it is not the file that was installed.`, { fix: repair(config) });
  }
  const window = settings.contextWindow ?? model.entry?.contextWindow ?? DEFAULT_WINDOW;
  const needed = sizeOf(model.path) + window * (model.entry?.tokenBytes ?? 0);
  // Apple silicon's only binary is the one for Metal. It keeps to the CPU when no layer is put on the GPU.
  const onlyMetal = process.platform === "darwin" && process.arch === "arm64";
  let llama = await openRuntime(config, onlyMetal || settings.gpu !== false);
  if (llama.llama.gpu && settings.gpu !== false) {
    try {
      return await loadOn(llama, config, window, llama.llama.gpu);
    } catch (error) {
      console.error(`Falling back to the CPU: ${messageOf(error)}`);
      await llama.llama.dispose();
      llama = await openRuntime(config, onlyMetal);
    }
  }
  const shortage = memoryShortage(model.name, needed);
  if (shortage) throw shortage;
  try {
    return await loadOn(llama, config, window, "cpu");
  } catch (error) {
    throw explain(error, llama.complaints, config);
  }
}

interface OpenRuntime {
  runtime: Runtime;
  llama: Llama;
  /** llama.cpp logs why it failed, and throws only that it did. */
  complaints: string[];
}

async function openRuntime(config: DaemonConfig, gpu: boolean): Promise<OpenRuntime> {
  const complaints: string[] = [];
  try {
    const runtime = (await import(pathToFileURL(config.runtime).href)) as Runtime;
    const llama = await runtime.getLlama({
      gpu: gpu && "auto",
      build: "never",
      progressLogs: false,
      maxThreads: 0,
      logLevel: "error",
      logger(_level: string, message: string): void {
        if (complaints.length < 10) complaints.push(message.trim());
        console.error(message.trim());
      },
    });
    return { runtime, llama, complaints };
  } catch (error) {
    throw new AskError(`The local model's runtime does not start here: ${messageOf(error).split("\n")[0]}`, {
      fix: `Delete ${resolve(config.runtime, "../../../..")} to have it installed again, or run Ollama, which ask will find.`,
    });
  }
}

async function loadOn(
  { runtime, llama }: OpenRuntime,
  config: DaemonConfig,
  window: number,
  device: string,
): Promise<Engine> {
  const model = await llama.loadModel({ modelPath: config.model.path, ...(device === "cpu" && { gpuLayers: 0 }) });
  const contextSize = Math.min(window, model.trainContextSize || window);
  // More threads than cores to run on would spend their time waiting for each other.
  const threads = config.settings.threads ?? Math.max(1, Math.min(llama.cpuMathCores, availableParallelism()));
  const options = { contextSize, threads, ...(device === "cpu" && CPU_CONTEXT) };
  const first = await model.createContext(options);
  const another = async (): Promise<Sequence | undefined> => {
    if (spareMemory() < 3 * first.memoryUsage.ram) return undefined;
    return (await model.createContext(options).catch(() => undefined))?.getSequence();
  };
  const slots = new Slots(first.getSequence(), another);
  const prefixes = new SavedPrefixes(config.prefixes, `${config.socket} ${device}`);
  return {
    runtime,
    llama,
    device,
    model,
    slots,
    prefixes,
    writePrompt: promptWriter(model),
    contextWindow: contextSize,
    threads,
  };
}

function explain(error: unknown, complaints: string[], config: DaemonConfig): AskError {
  const reason = (complaints[0] ?? messageOf(error)).split("\n")[0];
  if (/\bV?RAM\b|memory|alloc/i.test(`${messageOf(error)} ${reason}`)) {
    return new AskError(`There is not enough free memory for ${config.model.name}: ${reason}`, {
      fix: "Close other programs, lower the setting local.contextWindow, or choose a smaller model from `ask models list`.",
    });
  }
  return new AskError(`Cannot load ${config.model.path}, which is damaged or not a chat model: ${reason}`, {
    fix: repair(config),
  });
}

function repair({ model }: DaemonConfig): string {
  return isDownloaded(model)
    ? `\`ask models pull ${model.name}\` checks the file and replaces a damaged one.`
    : "Download it again, or choose a model from `ask models list`.";
}
