// The part of node-llama-cpp that the daemon uses. The package is installed on demand, so its own types are absent.
// A name that begins with `_` is outside its public API. The version is pinned, and tests/real-model covers each of them.

export interface Runtime {
  getLlama(options: {
    gpu: "auto" | false;
    build: "never";
    progressLogs: false;
    maxThreads: number;
    logLevel: "error";
    logger(level: string, message: string): void;
  }): Promise<Llama>;
  LlamaGrammarEvaluationState: new (options: { model: LlamaModel; grammar: Grammar }) => GrammarState;
}

export interface Llama {
  readonly gpu: string | false;
  /** Physical cores, without the slow ones of a hybrid processor. */
  readonly cpuMathCores: number;
  loadModel(options: { modelPath: string; gpuLayers?: 0 }): Promise<LlamaModel>;
  createGrammar(options: { grammar: string }): Promise<Grammar>;
  createGrammarForJsonSchema(schema: unknown): Promise<Grammar>;
  getGrammarFor(kind: "json"): Promise<Grammar>;
  dispose(): Promise<void>;
  readonly _bindings: {
    AddonSampler: {
      new (model: object): Sampler;
      canBeNextTokenForGrammarEvaluationState(state: object, token: number): boolean;
      acceptGrammarEvaluationStateToken(state: object, token: number): void;
    };
  };
}

interface Sampler {
  applyConfig(config: Sampling): void;
  dispose(): void;
}

export interface GrammarState {
  readonly _state: object;
  clone(): GrammarState;
}

export interface Grammar {
  readonly grammar: string;
}

interface Vocabulary {
  /** `gpt2` for a byte-level one. */
  model: string;
  tokens: readonly string[];
  token_type?: readonly number[];
}

export interface LlamaModel {
  readonly trainContextSize: number;
  readonly fileInfo: { metadata: { tokenizer?: { chat_template?: string; ggml?: Vocabulary } } };
  readonly tokens: {
    bos: number | null;
    bosString: string | null;
    eosString: string | null;
    shouldPrependBosToken: boolean;
  };
  tokenize(text: string, specialTokens: boolean): number[];
  detokenize(tokens: readonly number[], specialTokens: boolean, lastTokens?: readonly number[]): string;
  isSpecialToken(token: number): boolean;
  /** It ends the model's turn. */
  isEogToken(token: number): boolean;
  readonly _model: object;
  createContext(options: {
    contextSize: number;
    threads: number;
    flashAttention?: false;
    batchSize?: number;
  }): Promise<LlamaContext>;
}

interface LlamaContext {
  readonly memoryUsage: { ram: number; vram: number };
  getSequence(): Sequence;
  readonly _ctx: {
    /** Picks what follows the token at `position` of the last batch, or gives -1. */
    sampleToken(position: number, sampler: Sampler): Promise<number>;
    /** The list has tokens and their probabilities by turns. */
    sampleToken(position: number, sampler: Sampler, probabilities: true): Promise<[number, number[]]>;
  };
}

export interface Sampling {
  temperature: number;
  topK: number;
  topP?: number;
  seed?: number;
  grammarEvaluationState?: object;
}

export interface Sequence {
  readonly context: LlamaContext;
  readonly contextTokens: number[];
  readonly nextTokenIndex: number;
  readonly needsCheckpoints: boolean;
  readonly tokenMeter: object;
  /** Forgets all from the first token that differs. */
  adaptStateToTokens(tokens: number[], allowShift: false): Promise<void>;
  clearHistory(): Promise<void>;
  saveStateToFile(path: string): Promise<unknown>;
  loadStateFromFile(path: string, consent: { acceptRisk: true }): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  /** Evaluates `tokens`. For each that is `wanted`, the result has what `map` made of its position in the batch. */
  _decodeTokens(
    tokens: number[],
    wanted: boolean[],
    priority: number,
    meter: object,
    whenFull: object,
    map: (position: number) => number,
  ): Promise<number[]>;
}
