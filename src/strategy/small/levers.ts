import { usageError } from "../../core/errors.ts";
import type { Environment } from "../../store/paths.ts";

/** What `ask` does for a small model. docs/development/small-models.md describes each. */
const LEVERS = [
  "prompt",
  "fixed",
  "retrieval",
  "grammar",
  "twin",
  "repair",
  "details",
  "correction",
  "candidates",
  "meaning",
  "steps",
  "look",
  "recipes",
  "operands",
  "closer",
  "odds",
  "detours",
  "actions",
  "agreement",
] as const;

export type Levers = Record<(typeof LEVERS)[number], boolean>;

/** All are on, but for those that `ASK_LEVERS_OFF` lists. */
export function leversIn(env: Environment): Levers {
  const off = (env.ASK_LEVERS_OFF ?? "")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const unknown = off.find((name) => !LEVERS.some((lever) => lever === name));
  if (unknown) throw usageError(`ASK_LEVERS_OFF names ${unknown}, which is no lever.`, `Use: ${LEVERS.join(", ")}.`);
  return Object.fromEntries(LEVERS.map((lever) => [lever, !off.includes(lever)])) as Levers;
}
