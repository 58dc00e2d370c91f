import { AskError, ModelChanged } from "../core/errors.ts";
import type { Model, ModelRequest, ModelTraits, Reply } from "../core/model.ts";
import type { Profile } from "../store/settings/settings.ts";
import { GRAMMAR_APIS } from "./apis.ts";
import { Window } from "./fit.ts";
import type { ServerOptions } from "./server/address.ts";
import { ServerFacts } from "./server/facts.ts";
import { modelsOf } from "./server/listing.ts";
import { ServerModel } from "./server/model.ts";
import { Described } from "./server/recognise.ts";
import { Server } from "./server/server.ts";
import { isSmallName } from "./small-name.ts";
import { completeByProtocol } from "./text-protocol/fallback.ts";

export interface ModelOptions extends ServerOptions {
  /** Where to remember what a server refuses, and its window. Without it they last as long as the model does. */
  cacheFolder?: string;
  /** The window that a catalogue gives, for when neither the profile nor the server does. Read before each request. */
  listedWindow?(): number | undefined;
}

/**
 * The model of a profile, on any server. A request is fitted to the context window, given its functions natively or in
 * text, and sent by the wire protocol that the server takes. Nothing is run or sent before the first one.
 */
export function createModel(profile: Profile, options: ModelOptions): Model {
  const server = new Server(profile, options);
  const { baseUrl, azure, model } = server.address;
  const key = [options.socketPath ?? baseUrl, azure?.deployment, model, profile.api, profile.contextWindow];
  const facts = new ServerFacts(key.filter(Boolean).join(" "), options.cacheFolder);
  const served = new ServerModel(server, profile, facts);
  const window = new Window(facts, profile, options.listedWindow);
  const traits = (): ModelTraits => {
    const {
      small = facts.known.small ?? (isSmallName(facts.known.file ?? "") || isSmallName(served.name)),
      // Only llama.cpp names its file.
      grammar = facts.known.file !== undefined,
    } = profile;
    return {
      contextWindow: window.size,
      small,
      grammar: grammar && GRAMMAR_APIS.includes(served.api),
      ...(profile.protocol === "functions" && { nativeCalls: true }),
    };
  };
  const complete = async (request: ModelRequest): Promise<Reply> => {
    const { small, grammar } = traits();
    try {
      return await window.fit(grammar ? request : { ...request, grammar: undefined, onOdds: undefined }, (fitted) =>
        completeByProtocol(served, fitted, profile, facts),
      );
    } catch (error) {
      if (!(error instanceof Described)) throw error;
      if (!request.adaptable || traits().small === small) return complete(request);
      throw new ModelChanged(`${served.name} is of another size than its name says.`);
    }
  };
  return {
    get name(): string {
      return served.name;
    },
    get traits(): ModelTraits {
      return traits();
    },
    complete: (request) => interruptible(complete(request), request.signal),
  };
}

/** The names of the models on the profile's server. */
export async function listModels(
  profile: Profile,
  options: ServerOptions & { signal?: AbortSignal },
): Promise<string[]> {
  const server = new Server(profile, options);
  const { api, mayBeOllama } = server.address;
  // Ollama's address is often given without the `/v1` that its list for Chat Completions is under.
  const bare = mayBeOllama && !profile.api && !server.address.baseUrl.endsWith("/v1");
  return interruptible(modelsOf(server, bare ? "ollama" : api, options.signal), options.signal);
}

/** An abort surfaces in many forms, depending on what it met. Callers get one, or their own reason. */
async function interruptible<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!signal?.aborted) throw error;
    throw signal.reason instanceof AskError
      ? signal.reason
      : new AskError("Interrupted.", { kind: "interrupted", cause: error });
  }
}
