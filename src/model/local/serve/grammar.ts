import { messageOf } from "../../../core/errors.ts";
import type { Engine } from "./engine.ts";
import type { Grammar, GrammarState, Llama, Sampling } from "./llama.ts";
import { BadRequest, type ChatRequest } from "./request.ts";

/** The runtime's JSON grammars end in blank lines, which its chat sessions stop at. Here they would be wasted tokens. */
const BLANK_LINES = / ?"(?:\\n){4}" \[\\n\]\*/;

/** How far a reply has come in its grammar. */
export class GrammarPlace {
  readonly #llama: Llama;
  readonly #state: GrammarState;

  constructor(llama: Llama, state: GrammarState) {
    this.#llama = llama;
    this.#state = state;
  }

  /** A sampler that is given this keeps to the grammar, and takes each token that it picks. */
  get sampling(): Pick<Sampling, "grammarEvaluationState"> {
    return { grammarEvaluationState: this.#state._state };
  }

  allows(token: number): boolean {
    return this.#llama._bindings.AddonSampler.canBeNextTokenForGrammarEvaluationState(this.#state._state, token);
  }

  take(token: number): void {
    this.#llama._bindings.AddonSampler.acceptGrammarEvaluationStateToken(this.#state._state, token);
  }

  fork(): GrammarPlace {
    return new GrammarPlace(this.#llama, this.#state.clone());
  }
}

/** The start of what the reply must match, if the request says. */
export async function grammarFor(
  request: ChatRequest,
  { runtime, llama, model }: Engine,
): Promise<GrammarPlace | undefined> {
  const format = request.response_format;
  const wantsJson = format?.type === "json_schema" || format?.type === "json_object";
  const source = request.grammar || (wantsJson && (await jsonGrammar(format.json_schema?.schema, llama)));
  if (!source) return undefined;
  const grammar = await llama.createGrammar({ grammar: source }).catch((error: unknown) => {
    throw new BadRequest(`The grammar is not valid GBNF: ${messageOf(error)}`);
  });
  return new GrammarPlace(llama, new runtime.LlamaGrammarEvaluationState({ model, grammar }));
}

/** The runtime knows only a part of JSON Schema. Beyond it any JSON value will do, since the caller validates. */
async function jsonGrammar(schema: unknown, llama: Llama): Promise<string> {
  const exact = schema && (await llama.createGrammarForJsonSchema(withOneOf(schema)).catch(() => undefined));
  return (exact ? (exact as Grammar) : await llama.getGrammarFor("json")).grammar.replace(BLANK_LINES, "");
}

/** In a grammar `anyOf` and `oneOf` are both a choice, and the runtime reads only the second. */
function withOneOf(schema: unknown): unknown {
  return JSON.parse(JSON.stringify(schema), (_key, value) =>
    Array.isArray(value?.anyOf) ? { ...value, anyOf: undefined, oneOf: value.anyOf } : value,
  );
}
