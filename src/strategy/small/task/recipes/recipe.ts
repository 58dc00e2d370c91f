// What the recipes share. A recipe is a command that code writes for a common kind of goal, and it applies only where it
// accounts for every word. Any other goal is left to the model.
import { basename, dirname, extname, resolve } from "node:path";
import { inspect } from "../../../../store/files.ts";
import { glob, word } from "../actions/commands.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { LEFTOVER, originalOf } from "../look/bearing.ts";
import { referredTo } from "../look/before.ts";
import { described } from "../look/described.ts";
import { groupOf } from "../look/survey.ts";
import { hasWord, wordsOf } from "../look/words.ts";
import { reachesSubfolders } from "../meaning.ts";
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

export const DELETE = "(?:delete|remove|erase|get rid of|wipe|nuke|trash|bin|purge|rm)";
/** These are only ever in a folder of built things. */
const COMPILED = /\.(?:o|class|pyc)$/;
const INSTALLED = /(?:^|\/)(?:node_modules|vendor|\.?venv|site-packages)\//;
const FLATLY = /(?:^| )\*\.\w+$|\bin (?:this|the current) (?:folder|directory)$/i;
/** So many names still fit on a command line. */
const MOST_FILES = 1000;

interface Use {
  /** The folder that they are to go to. */
  target?: string;
  /** What they hold is to be lost, so the phrase must single them out. */
  destroys?: boolean;
}

/** The files that the object of an order stands for. */
export function filesMeant(phrase: string, dialogue: Dialogue, { target = "", destroys }: Use = {}): Meant | undefined {
  const { survey, before } = dialogue;
  const earlier = referredTo(phrase, before, destroys);
  if (earlier) return { isExact: true, paths: async () => earlier };
  const pick = pickIn(phrase, dialogue);
  const files = survey.listed ? described(pick?.rest ?? phrase, survey, target) : undefined;
  // In "the menu and the newest draft", the pick is for one part alone.
  if (!files || (destroys && files.isAll) || (pick && /,| and /.test(phrase))) return undefined;
  // What the survey has passed over is installed or built, and a hidden file is meant only where it is named.
  const own = new Set(survey.paths);
  const isMeant = (path: string): boolean =>
    own.has(path) &&
    dirname(path) !== target &&
    (basename(path) !== "__init__.py" || phrase.includes("init") || !destroys) &&
    (!/\bcopies\b/i.test(phrase) || own.has(originalOf(path) ?? path)) &&
    (!basename(path).startsWith(".") || /hidden/i.test(phrase) || isSpelt(basename(path).slice(1), phrase));
  return {
    isExact: files.isExact,
    async paths(): Promise<string[] | undefined> {
      const found = (await pathsFrom(pick ? pick.names(files.search) : files.search, dialogue)) ?? [];
      const areCompiled = found.every((path) => COMPILED.test(path) && phrase.includes(extname(path)));
      const fitting = found.filter(areCompiled ? (path) => !INSTALLED.test(path) : isMeant);
      // As in a shell, "*.txt" and "in this folder" are for the files that lie here. What a program has left is meant anywhere.
      const loose = fitting.filter((path) => !path.includes("/"));
      const isFlat =
        destroys && FLATLY.test(phrase) && !reachesSubfolders(phrase) && !fitting.every((path) => LEFTOVER.test(path));
      const all = isFlat && loose.length > 0 ? loose : fitting;
      const paths =
        pick || all.length < 2 ? all : files.isOne ? titled(all, phrase, dialogue.request) : withoutLists(all, phrase);
      return paths.length > 0 && paths.length <= MOST_FILES ? paths.sort() : undefined;
    },
  };
}

function isSpelt(name: string, phrase: string): boolean {
  return phrase.toLowerCase().includes(name.toLowerCase());
}

/** The survey does not list all that there is. */
export function exists(path: string, { turn }: Dialogue): boolean {
  return inspect(resolve(turn.context.shell.cwd, path)) !== undefined;
}

/** `commandFor` gets the files as operands, and as paths. */
export function onFiles(
  meant: Meant | undefined,
  dialogue: Dialogue,
  commandFor: (files: string, paths: string[]) => string | undefined,
): Pending | undefined {
  if (!meant) return undefined;
  return async (): Promise<Plan | undefined> => {
    const paths = await meant.paths();
    const change = paths && commandFor(operands(paths, dialogue), paths);
    return change ? { change, operands: paths } : undefined;
  };
}

/** What a search prints, if all of it could be read. */
export async function pathsFrom(search: string, dialogue: Dialogue): Promise<string[] | undefined> {
  const ran = await dialogue.tryRead(search);
  if (!ran?.ok || Buffer.byteLength(ran.excerpt) + 1 < (ran.stdout?.size ?? 0)) return undefined;
  return ran.excerpt.split("\n").flatMap((line) => line.replace(/^\.\//, "") || []);
}

/** Of several, the one that is called just so or that the request names elsewhere, if there is one. */
function titled(paths: readonly string[], phrase: string, request: string): string[] {
  const spelt = request.split(/[\s,]+/);
  const named = paths.filter(
    (path) => isCalled(path, phrase) || spelt.includes(path) || spelt.includes(basename(path)),
  );
  return named.length === 1 ? named : [];
}

/** Beside the invoices, `invoices.csv` is only about them. */
function withoutLists(paths: readonly string[], phrase: string): string[] {
  const isAbout = (path: string): boolean =>
    /s\.(?:csv|md|txt|json)$/.test(path) &&
    isCalled(path, phrase) &&
    paths.some((other) => other !== path && hasWord(other, wordsOf(basename(path, extname(path)))));
  return paths.filter((path) => !isAbout(path));
}

function isCalled(path: string, phrase: string): boolean {
  return phrase
    .toLowerCase()
    .split(" ")
    .includes(basename(path, extname(path)).toLowerCase());
}

/** As operands. A pattern stands for files where it matches just them, so that a saved task takes later ones too. */
export function operands(paths: readonly string[], { survey }: Dialogue): string {
  const [given, listed] = [new Set(paths), new Set([...survey.paths, ...survey.folders])];
  const sizes = new Map<string, number>();
  for (const path of paths) sizes.set(groupOf(path), (sizes.get(groupOf(path)) ?? 0) + 1);
  const whole = new Set([...sizes].flatMap(([group, size]) => (size > 2 && extname(group) ? group : [])));
  for (const path of [...listed, ...paths]) {
    if (!given.has(path) || !listed.has(path) || /^[.-]/.test(basename(path))) whole.delete(groupOf(path));
  }
  return [...new Set(paths.map((path) => (whole.has(groupOf(path)) ? glob(groupOf(path)) : word(path))))].join(" ");
}

/** The start of a command that needs this folder. */
export function making(folder: string, dialogue: Dialogue): string {
  return exists(folder, dialogue) ? "" : `mkdir -p ${word(folder)} && `;
}
