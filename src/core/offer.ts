import { prepare, type Ranked, rankPrepared, terms } from "../base/rank.ts";
import { abridge } from "../base/text.ts";
import type { Action } from "./loop.ts";
import type { FunctionSpec, JsonSchema } from "./model.ts";

/** A skill or a tool, as far as choosing among them goes. */
export interface Offerable {
  name: string;
  description: string;
  parameters?: JsonSchema;
  examples?: readonly unknown[];
  pinned?: boolean;
  /** Its pin holds only where functions are cheap. */
  optional?: boolean;
  /** Offered only when the request matches it clearly, or not at all. */
  offer?: "matching" | "never";
  /** What `termsOf` gives, where that is known already. */
  terms?: string;
}

export interface OfferLimits {
  count: number;
  /** Of the functions' JSON. */
  bytes: number;
  /** Each function costs dearly: matches alone, and no search. */
  sparing?: boolean;
}

interface Entry {
  item: Offerable;
  /** As the model calls it. */
  name: string;
}

type Specs = Map<Entry, FunctionSpec>;

const SEARCH_RESULTS = 5;
const LONGEST_DESCRIPTION = 1024;
/** Providers take 128 functions at most. */
const MOST_FOUND = 40;
/** For what is offered only when it matches clearly. */
const MATCHING_LIMITS: OfferLimits = { count: 2, bytes: 800 };
/** A match is clear with so many terms in common, if they are that share of the request's. */
const CLEAR = [
  { terms: 2, share: 0.7 },
  { terms: 3, share: 0.5 },
  { terms: 4, share: 0.3 },
];
/** Nor is it clear with less than this share of the best score. */
const RUNNER_UP = 0.6;
const FEW_SKILLS = 10;
/** So many of the best matches keep all their words while others are shortened. */
const KEPT_WHOLE = 2;

const sizes = new WeakMap<FunctionSpec, number>();

/** Chooses which of many skills or tools the model sees: the pinned, the best matches, and those it searched for. */
export class Offer {
  readonly #noun: "skills" | "tools";
  readonly #query: string;
  readonly #asked: Set<string>;
  readonly #limits: OfferLimits;
  readonly #terms = new WeakMap<Offerable, string>();
  #found: string[] = [];

  constructor(noun: "skills" | "tools", query: string, limits: OfferLimits) {
    this.#noun = noun;
    this.#query = query;
    this.#asked = new Set(terms(query).filter((term) => !/^\d+$/.test(term)));
    this.#limits = limits;
  }

  /**
   * An action for each item. Those left out of the request are hidden, and a search function finds them. What does not
   * depend on the request comes first, so that providers can cache it.
   */
  actions<T extends Offerable>(items: readonly T[], runnerOf: (item: T) => Omit<Action, "spec">): Action[] {
    const taken = new Set(["give_up", `search_${this.#noun}`]);
    const all = items.flatMap((item) =>
      item.offer === "never" && !item.pinned ? [] : { item, name: nameOf(item, taken) },
    );
    const { fixed, matches } = this.#choose(all);
    const rest = all.filter((entry) => !fixed.has(entry) && !matches.has(entry));
    const show = (specs: Specs): Action[] => [...specs].map(([{ item }, spec]) => ({ ...runnerOf(item as T), spec }));
    const searchable = !this.#limits.sparing && all.some((entry) => !fixed.has(entry) && !entry.item.offer);
    return [
      ...show(fixed),
      ...(searchable ? [this.#search(all)] : []),
      ...show(matches),
      ...rest.map((entry) => new HiddenAction(entry, runnerOf(entry.item))),
    ];
  }

  #choose(all: readonly Entry[]): { fixed: Specs; matches: Specs } {
    const { count, bytes, sparing } = this.#limits;
    const isPinned = ({ item }: Entry): boolean => item.pinned === true && !(sparing && item.optional);
    const rest = all.filter((entry) => !isPinned(entry));
    const usual = sparing ? [] : rest.filter(({ item }) => !item.offer);
    const few = usual.length <= count && sizeOf(specsOf(usual)) <= bytes;
    const fixed = specsOf([...all.filter(isPinned), ...(few ? usual : [])]);
    const open = rest.filter((entry) => !fixed.has(entry));
    const ranked = this.#rank(this.#query, open);
    const contends = ({ score }: Ranked<Entry>): boolean => score >= (ranked[0]?.score ?? 0) * RUNNER_UP;
    // Among a few of the user's own, a word in common is seldom chance.
    const strict = sparing && (this.#noun === "tools" || rest.filter(({ item }) => !item.offer).length > FEW_SKILLS);
    const best = ranked
      .filter((match) => !(strict || match.item.item.offer) || (contends(match) && this.#isClear(match)))
      .map(({ item }) => item);
    // A skill's own loop can do nothing without a tool, so there the nearest stand in for a clear match.
    const needsOne = sparing && this.#noun === "tools";
    if (needsOne && best.length === 0) best.push(...ranked.filter(contends).map(({ item }) => item));
    const matches = fit(best, few && !needsOne ? MATCHING_LIMITS : this.#limits);
    for (const entry of open) if (this.#found.includes(entry.name)) matches.set(entry, specOf(entry));
    return { fixed, matches };
  }

  /** The request names the item, or many of its words are the item's. Scores say little among a few items. */
  #isClear({ item: { item }, shared }: Ranked<Entry>): boolean {
    const asked = this.#asked;
    const name = terms(item.name);
    const named = name.every((term) => asked.has(term)) && (name.length > 1 || asked.has("skill") || asked.size <= 2);
    return (
      (named && name.length > 0) || CLEAR.some((least) => shared >= Math.max(least.terms, asked.size * least.share))
    );
  }

  #rank(query: string, entries: readonly Entry[]): Ranked<Entry>[] {
    return rankPrepared(query, entries, ({ item }) => {
      if (item.terms === undefined && !this.#terms.has(item)) this.#terms.set(item, termsOf(item));
      return item.terms ?? this.#terms.get(item) ?? "";
    });
  }

  #search(all: readonly Entry[]): Action {
    return {
      spec: {
        name: `search_${this.#noun}`,
        description: `Find more ${this.#noun} by keywords. Those found can then be called.`,
        parameters: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
      },
      run: async ({ query }) => {
        const best = this.#rank(String(query), all).slice(0, SEARCH_RESULTS);
        this.#found = [...this.#found, ...best.map(({ item: entry }) => entry.name)].slice(-MOST_FOUND);
        const lines = best.map(({ item: { name, item } }) => `${name}: ${abridge(item.description, 200)}`);
        return { ok: true, output: lines.join("\n") || "Nothing matches." };
      },
    };
  }
}

/** There may be thousands, so one's parameters are looked at only if the model calls it. */
class HiddenAction implements Action {
  readonly hidden = true;
  readonly concurrent: boolean | undefined;
  readonly run: Action["run"];
  readonly #entry: Entry;

  constructor(entry: Entry, { run, concurrent }: Omit<Action, "spec">) {
    this.#entry = entry;
    this.run = run;
    this.concurrent = concurrent;
  }

  get spec(): FunctionSpec {
    return specOf(this.#entry);
  }
}

/** The words by which an item is found. Its name and description count twice, as they say most in fewest words. */
export function termsOf({ name, description, parameters, examples = [] }: Offerable): string {
  const inputs = Object.entries(parameters?.properties ?? {}).flatMap(([key, schema]) =>
    key === "final" ? [] : [key, schema.description ?? "", ...(schema.enum ?? []).slice(0, 20)],
  );
  const requests = examples.filter((example) => typeof example === "string");
  return prepare([name, name, description, description, ...requests, ...inputs].join(" "));
}

/** As many as the limits allow, best first. The weaker matches lose words before any is dropped. */
function fit(best: readonly Entry[], { count, bytes }: OfferLimits): Specs {
  const entries = best.slice(0, count);
  const specs = specsOf(entries);
  const over = (): boolean => sizeOf(specs) > bytes;
  const weakestFirst = entries.toReversed();
  for (const reduce of [shorterSpec, bareSpec]) {
    for (const entry of weakestFirst.slice(0, -KEPT_WHOLE)) if (over()) specs.set(entry, reduce(specOf(entry)));
  }
  for (const entry of weakestFirst.slice(0, -1)) if (over()) specs.delete(entry);
  for (const entry of entries.slice(0, 1)) if (over()) specs.set(entry, shorterSpec(specOf(entry)));
  return specs;
}

function shorterSpec(spec: FunctionSpec): FunctionSpec {
  return reworded(spec, 200, (text) => abridge(text, 48));
}

function bareSpec(spec: FunctionSpec): FunctionSpec {
  const { additionalProperties: _open, ...parameters } = spec.parameters;
  return reworded({ ...spec, parameters }, 120, () => undefined);
}

function reworded(spec: FunctionSpec, length: number, ofInput: (text: string) => string | undefined): FunctionSpec {
  const reword = (key: string, value: unknown): unknown =>
    key === "description" && typeof value === "string" ? ofInput(value) : value;
  const parameters = JSON.parse(JSON.stringify(spec.parameters, reword));
  return { name: spec.name, description: abridge(spec.description, length), parameters };
}

function specsOf(entries: readonly Entry[]): Specs {
  return new Map(entries.map((entry) => [entry, specOf(entry)]));
}

function specOf({ name, item }: Entry): FunctionSpec {
  const parameters = item.parameters ?? { type: "object", properties: {} };
  return { name, description: abridge(item.description, LONGEST_DESCRIPTION), parameters };
}

/** As a JSON list. `fit` asks after each cut, so each function is measured once. */
function sizeOf(specs: Specs): number {
  let bytes = 1;
  for (const spec of specs.values()) {
    if (!sizes.has(spec)) sizes.set(spec, Buffer.byteLength(JSON.stringify(spec)));
    bytes += (sizes.get(spec) ?? 0) + 1;
  }
  return bytes;
}

/** Providers take names of up to 64 letters, digits, `_` and `-`. */
function nameOf(item: Offerable, taken: Set<string>): string {
  const base = /^[\w-]{1,58}$/.test(item.name)
    ? item.name
    : item.name
        .replace(/[^\w-]+/g, "_")
        .replace(/^_?$/, "skill")
        .slice(0, 58);
  let name = base;
  // Starting from the number taken keeps this quick when many names share one stand-in.
  for (let serial = taken.has(`${base}_2`) ? taken.size : 2; taken.has(name); serial++) name = `${base}_${serial}`;
  taken.add(name);
  return name;
}
