import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { usageError } from "../../core/errors.ts";
import { causeOf, namesIn } from "../../store/files.ts";
import { type Environment, homeFolder, type Paths } from "../../store/paths.ts";
import {
  CATALOGUE,
  type CatalogueEntry,
  findEntry,
  isGgufPath,
  isHubName,
  isLaterPart,
  PART,
  parseHubName,
} from "./catalogue.ts";

/** The daemon uses some of its internals (see serve/llama.ts), so run `npm run test:model` after changing this. */
export const RUNTIME_VERSION = "3.21.1";

export interface ModelFile {
  name: string;
  path: string;
  /** Absent for the user's own file, and for a model that is named by its repository. */
  entry?: CatalogueEntry;
}

/** The file of the named model, or with no name of the best that is installed. Undefined when it must be pulled. */
export function findModelFile(name: string | undefined, paths: Paths, env: Environment): ModelFile | undefined {
  if (name !== undefined && isGgufPath(name)) return ownFile(name, env);
  if (name !== undefined && isHubName(name)) {
    const folder = hubFolder(name, paths);
    const first = namesIn(folder).find(
      (file) => isGgufPath(file) && !isLaterPart(file) && existsSync(join(folder, file)),
    );
    return first === undefined ? undefined : { name: parseHubName(name).name, path: join(folder, first) };
  }
  const entries = name === undefined ? CATALOGUE : [requireEntry(name)];
  return entries.map((entry) => fileOf(entry, paths)).find((file) => existsSync(file.path));
}

export function requireEntry(name: string): CatalogueEntry {
  const entry = findEntry(name);
  if (entry) return entry;
  const names = CATALOGUE.map((known) => known.name).join(", ");
  throw usageError(
    `There is no local model named ${name}.`,
    `Choose one of ${names}, or give hf:OWNER/REPO or a .gguf file.`,
  );
}

export function fileOf(entry: CatalogueEntry, paths: Paths): ModelFile {
  return { name: entry.name, path: join(paths.cache, "models", `${entry.name}.gguf`), entry };
}

/** Where a model that is named by its repository has its files. The hub's names have no `+` or `@`, and no case. */
export function hubFolder(name: string, paths: Paths): string {
  const { repository, quant } = parseHubName(name);
  const own = `${repository.replace("/", "+")}${quant ? `@${quant}` : ""}`;
  const all = join(paths.cache, "models", "hf");
  return join(all, namesIn(all).find((folder) => folder.toLowerCase() === own.toLowerCase()) ?? own);
}

/** The names of those that are installed, wholly or in part. */
export function hubModels(paths: Paths): string[] {
  return namesIn(join(paths.cache, "models", "hf"))
    .filter((folder) => /^\w[\w.-]*\+\w[\w.-]*(?:@\w[\w.-]*)?$/.test(folder))
    .map((folder) => `hf:${folder.replace("+", "/").replace("@", ":")}`);
}

/** A model's file, and the further parts of one that is split. */
export function partsOf(path: string): string[] {
  if (!PART.test(path)) return [path];
  const isSibling = (name: string): boolean => name.replace(PART, "-$2") === basename(path).replace(PART, "-$2");
  return namesIn(dirname(path))
    .filter(isSibling)
    .map((name) => join(dirname(path), name));
}

export function sizeOf(path: string): number {
  return partsOf(path).reduce((sum, part) => sum + statSync(part).size, 0);
}

/** Rather than being the user's own. */
export function isDownloaded({ name, entry }: ModelFile): boolean {
  return entry !== undefined || isHubName(name);
}

/** A cache folder may be shared by machines of different kinds. */
export function runtimeFolder(paths: Paths): string {
  return join(paths.cache, "runtime", `${RUNTIME_VERSION}-${process.platform}-${process.arch}`);
}

export function runtimeModule(folder: string): string {
  return join(folder, "node_modules", "node-llama-cpp", "dist", "index.js");
}

export function hasRuntime(paths: Paths): boolean {
  return existsSync(runtimeModule(runtimeFolder(paths)));
}

export function prefixFolder(paths: Paths): string {
  return join(paths.cache, "prefixes");
}

export function ownPath(name: string, env: Environment): string {
  return name.startsWith("~/") ? join(homeFolder(env), name.slice(2)) : resolve(name);
}

function ownFile(name: string, env: Environment): ModelFile {
  const path = ownPath(name, env);
  const start = readStart(path);
  if (start.startsWith("GGUF")) return { name: path.replace(/^.*\/|\.gguf$/gi, ""), path };
  if (start.startsWith("version https://git-lfs")) {
    throw usageError(`${path} is a Git LFS pointer, not the model.`, "Run `git lfs pull` in its folder.");
  }
  throw usageError(`${path} is not a GGUF model file.`, "Download it again, or see `ask models list`.");
}

function readStart(path: string): string {
  try {
    const file = openSync(path, "r");
    try {
      const bytes = Buffer.alloc(32);
      return bytes.toString("latin1", 0, readSync(file, bytes));
    } finally {
      closeSync(file);
    }
  } catch (error) {
    throw usageError(`Cannot read ${path}: ${causeOf(error)}.`, "Check the path, or see `ask models list`.");
  }
}
