// The shapes of what a person writes: settings, a flow's JSON and a skill's examples. A key may be spelt loosely, and a
// mistake is put into words. zod/mini checks what programs write. It is not used here since settings are read at every
// start, where it took 4.2 ms of CPU time against 1.1 ms for these: about 5% of a whole run.
import { usageError } from "../core/errors.ts";
import { isRecord } from "../core/schema.ts";

export interface Shape<T> {
  /** The value, with its keys spelt as here. Throws when it does not fit, and never quotes it, as it may be a key. */
  read(value: unknown, path: readonly string[], unknown: string[]): T;
  /** What a key means inside it. `base_url` and `BaseURL` both mean `baseUrl`. */
  field?(key: string): [name: string, shape: Shape<unknown>] | undefined;
  keys?: string[];
}

export type Of<S> = S extends Shape<infer T> ? T : never;

export const anything = value<unknown>("anything", () => true);
export const flag = value<boolean>("true or false", (given) => typeof given === "boolean");
export const anyText = value<string>("a string", (given) => typeof given === "string");
export const text = value<string>("a string that is not empty", (given) => typeof given === "string" && given !== "");
export const whole = number("a whole number, 0 or more", (given) => Number.isInteger(given) && given >= 0);
export const count = number("a whole number above 0", (given) => Number.isInteger(given) && given > 0);
export const amount = number("a number above 0", (given) => given > 0);
export const nonNegative = number("a number, 0 or more", (given) => given >= 0);

export function number(wording: string, fits: (given: number) => boolean): Shape<number> {
  return value(wording, (given) => typeof given === "number" && fits(given));
}

export function oneOf<const T extends string>(...choices: T[]): Shape<T> {
  return value(`one of ${choices.join(", ")}`, (given) => choices.includes(given as T));
}

export function list<T>(item: Shape<T>): Shape<T[]> {
  const { read } = value<unknown[]>("a list", Array.isArray);
  return {
    read: (given, path, unknown) =>
      read(given, path, unknown).map((inner, at) => item.read(inner, [...path, String(at)], unknown)),
  };
}

export function record<T>(item: Shape<T>): Shape<Record<string, T>> {
  return keyed((key) => [key, item], []);
}

/** Only the `required` fields must be there. Others that are not known are added to `unknown`, and left out. */
export function fields<F extends Record<string, Shape<unknown>>, R extends keyof F & string = never>(
  shapes: F,
  ...required: R[]
): Shape<{ [K in keyof F]?: Of<F[K]> } & { [K in R]: Of<F[K]> }> {
  const plain = (name: string): string => name.replace(/[-_ ]/g, "").toLowerCase();
  const find = (key: string): [string, Shape<unknown>] | undefined =>
    Object.entries(shapes).find(([name]) => name === key || plain(name) === plain(key));
  return { ...keyed(find, required), keys: Object.keys(shapes) };
}

/** The setting of a dotted name, and that name as it is spelt here. Throws when there is none. */
export function shapeAt(root: Shape<unknown>, key: string): { path: string[]; shape: Shape<unknown> } {
  const path: string[] = [];
  let shape = root;
  for (const name of key.split(".")) {
    const field = shape === anything ? ([name, anything] as const) : shape.field?.(name);
    const where = path.length > 0 ? `Under ${path.join(".")} there` : "There";
    if (!field) throw usageError(`${key} is not a setting.`, shape.keys && `${where} are: ${shape.keys.join(", ")}`);
    path.push(field[0]);
    shape = field[1];
  }
  return { path, shape };
}

/** `wording` ends the sentence "It must be …". */
export function value<T>(wording: string, fits: (given: unknown) => boolean): Shape<T> {
  return {
    read(given, path): T {
      if (!fits(given)) throw usageError(`${path.join(".") || "the top level"} must be ${wording}.`);
      return given as T;
    },
  };
}

function keyed<T>(field: NonNullable<Shape<T>["field"]>, required: readonly string[]): Shape<T> {
  const object = value<Record<string, unknown>>("an object", isRecord);
  const read: Shape<T>["read"] = (given, path, unknown) => {
    const found = new Map<string, unknown>();
    for (const [key, inner] of Object.entries(object.read(given, path, unknown))) {
      if (inner === undefined) continue;
      const [name, shape] = field(key) ?? [];
      if (name === undefined || !shape) unknown.push([...path, key].join("."));
      else if (name === key || !found.has(name)) found.set(name, shape.read(inner, [...path, name], unknown));
    }
    const missing = required.find((name) => !found.has(name));
    if (missing) throw usageError(`${[...path, missing].join(".")} is missing.`);
    return Object.fromEntries(found) as T;
  };
  return { read, field };
}
