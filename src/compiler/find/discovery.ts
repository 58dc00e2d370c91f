import type { JsonSchema } from "../../core/model.ts";
import type { Offerable } from "../../core/offer.ts";
import type { Skill } from "../../core/skill.ts";
import type { SkillSource } from "../../core/skill-manager.ts";
import { parametersOf } from "../definition.ts";
import type { Entry } from "./catalogue.ts";
import { Catalogue, type CatalogueHost } from "./catalogue.ts";
import { type Place, placesOf } from "./places.ts";

/** An `Assistant` is one. */
export interface DiscoveryHost extends CatalogueHost {
  /** The project's folder, if the user trusts it. */
  readonly project: string | undefined;
}

export interface Found {
  entry: Entry;
  place: Place;
  /** The file of the same name that wins over this one. */
  hiddenBy?: string;
}

/** The skills on disk, for `SkillManager.addSource`. Each is loaded only when it runs. */
export function discoverSkills(host: DiscoveryHost): SkillSource {
  const catalogues = new Map<string, Catalogue>();
  const skills = new WeakMap<Entry, Skill>();
  return async () => {
    const found = await findSkills(host, catalogues);
    const usable: Skill[] = [];
    for (const { entry, place, hiddenBy } of found) {
      if (entry.problem) host.warn(`A skill is left out. ${entry.problem}`, entry.path);
      if (hiddenBy) continue;
      if (!skills.has(entry)) skills.set(entry, lazySkill(entry, place, host));
      usable.push(skills.get(entry) as Skill);
    }
    return usable;
  };
}

/** Every skill file, in order of precedence. A broken one keeps its name, so that no other runs in its stead. */
export async function findSkills(
  host: DiscoveryHost,
  catalogues: Map<string, Catalogue> = new Map(),
): Promise<Found[]> {
  const winners = new Map<string, Found>();
  const all: Found[] = [];
  for (const place of placesOf(host.paths, host.env, host.project)) {
    const catalogue = catalogues.get(place.folder) ?? new Catalogue(place, host);
    catalogues.set(place.folder, catalogue);
    for (const entry of await catalogue.entries()) {
      const winner = winners.get(entry.name);
      const found = { entry, place, hiddenBy: winner?.entry.path };
      if (winner?.place === place) host.warn(`${entry.path} is left out: ${found.hiddenBy} has the same name.`);
      if (!winner) winners.set(entry.name, found);
      all.push(found);
    }
  }
  return all;
}

function lazySkill(entry: Entry, place: Place, host: DiscoveryHost): Skill & Offerable {
  const { name, description, terms, pinned, path, kind, inputs } = entry;
  let loaded: Skill | undefined;
  let parameters: JsonSchema | undefined;
  return {
    name,
    description,
    terms,
    pinned,
    source: path,
    patterns: entry.problem ? undefined : entry.patterns,
    offer: entry.problem || entry.manual ? "never" : place.scope === "shipped" ? "matching" : undefined,
    get parameters(): JsonSchema | undefined {
      if (entry.problem) return undefined;
      const stored = inputs === undefined ? undefined : JSON.parse(inputs);
      parameters ??= kind === "module" ? stored : parametersOf(stored, kind === "prose");
      return parameters;
    },
    async execute(input, context) {
      if (kind !== "module")
        return (await (await import("../load.ts")).loadSkillFile(path, host)).execute(input, context);
      const { loadIfTrusted, runChecked } = await import("../modules/trust.ts");
      // A module keeps its state until its file changes, which makes a new entry.
      loaded ??= await loadIfTrusted(path, place, host, context);
      return runChecked(loaded, input, context);
    },
    reset: kind === "module" ? () => loaded?.reset?.() : undefined,
  };
}
