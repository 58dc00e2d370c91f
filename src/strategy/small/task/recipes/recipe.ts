// What the recipes share. A recipe is a command that code writes for a common kind of goal, and it applies only where it
// accounts for every word. Any other goal is left to the model.
import { basename, dirname, extname, join } from "node:path";
import { glob, word } from "../actions/commands.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { referredTo } from "../look/before.ts";
import { described } from "../look/described.ts";
import { pickIn } from "./picks.ts";

/** What the model has said the goal is about. */
export type Subject = "files" | "git" | "text" | "system";

export interface Asked {
  /** The goal, without the sign that ends it. */
  said: string;
  /** Absent where the model has not been asked. */
  subject?: Subject;
  dialogue: Dialogue;
}

/** That the words fit is known at once, so the model can be broken off. The files may still turn out not to. */
export type Pending = () => Promise<Plan | undefined> | Plan | undefined;

export type Recipe = (asked: Asked) => Pending | undefined;

/** Some files, which have yet to be searched for. */
export interface Meant {
  /** No text can be meant by the words for them. */
  isExact: boolean;
  /** Undefined where there are none, or several where one is spoken of. */
  paths(): Promise<string[] | undefined>;
}

/** So many names still fit on a command line. */
const MOST_FILES = 1000;

/** The files that the object of an order stands for. `target` is the folder that they are to go to. */
export function filesMeant(phrase: string, dialogue: Dialogue, target = ""): Meant | undefined {
  const { survey, before } = dialogue;
  const earlier = referredTo(phrase, before);
  if (earlier) return { isExact: true, paths: async () => earlier };
  const pick = pickIn(phrase, dialogue);
  const files = survey.listed ? described(pick?.rest ?? phrase, survey, target) : undefined;
  if (!files) return undefined;
  const own = new Set([...survey.paths, ...survey.folders]);
  const isSeen = (path: string): boolean => (files.isByName ? own.has(path) : !/(?:^|\/)\./.test(path));
  return {
    isExact: files.isExact,
    async paths(): Promise<string[] | undefined> {
      const found = await pathsFrom(pick ? pick.names(files.search) : files.search, dialogue);
      const all = found?.filter((path) => (isSeen(path) || /hidden/i.test(phrase)) && dirname(path) !== target) ?? [];
      const paths = pick || all.length < 2 ? all : files.isOne ? titled(all, phrase) : withoutLists(all, phrase);
      return paths.length > 0 && paths.length <= MOST_FILES ? paths.sort() : undefined;
    },
  };
}

/** What a search prints, if all of it could be read. */
export async function pathsFrom(search: string, dialogue: Dialogue): Promise<string[] | undefined> {
  const ran = await dialogue.tryRead(search);
  if (!ran?.ok || Buffer.byteLength(ran.excerpt) + 1 < (ran.stdout?.size ?? 0)) return undefined;
  return ran.excerpt.split("\n").flatMap((line) => line.replace(/^\.\//, "") || []);
}

/** Of several, the one that is called just so, if there is one. */
function titled(paths: readonly string[], phrase: string): string[] {
  const named = paths.filter((path) => isCalled(path, phrase));
  return named.length === 1 ? named : [];
}

/** Beside the invoices, `invoices.csv` is only about them. */
function withoutLists(paths: readonly string[], phrase: string): string[] {
  return paths.filter((path) => !/s\.(?:csv|md|txt|json)$/.test(path) || !isCalled(path, phrase));
}

function isCalled(path: string, phrase: string): boolean {
  return phrase
    .toLowerCase()
    .split(" ")
    .includes(basename(path, extname(path)).toLowerCase());
}

/** As operands. A pattern stands for files where it matches just them, so that a saved task takes later ones too. */
export function operands(paths: readonly string[], { survey }: Dialogue): string {
  const groupOf = (path: string): string => join(dirname(path), `*${extname(path)}`);
  const given = new Set(paths);
  const isWhole = (group: string): boolean => {
    const members = [...survey.paths, ...survey.folders].filter((path) => groupOf(path) === group);
    const isPlain = (path: string): boolean => given.has(path) && !/^[.-]/.test(basename(path));
    const isKnown = paths.every((path) => groupOf(path) !== group || members.includes(path));
    return extname(group) !== "" && members.length > 2 && members.every(isPlain) && isKnown;
  };
  const whole = new Set([...new Set(paths.map(groupOf))].filter(isWhole));
  return [...new Set(paths.map((path) => (whole.has(groupOf(path)) ? glob(groupOf(path)) : word(path))))].join(" ");
}

/** The start of a command that needs this folder. */
export function making(folder: string, { survey }: Dialogue): string {
  return folder === "." || survey.folders.includes(folder) ? "" : `mkdir -p ${word(folder)} && `;
}
