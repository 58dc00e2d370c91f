// Loads the bundled CLI through V8's code cache, which spares each start the parsing and compiling of its chunks.
// docs/development/architecture.md lists what else makes a start fast.

import { accessSync, constants, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { resolvePaths } from "../../store/paths.ts";
import { draftPath, removeTree } from "../../store/transient.ts";

/** A hash of all chunks, put in by the build. V8 itself checks only a source's length against a cache. */
declare const BUILD_ID: string;
/** The first words of the subcommands, also from the build. */
declare const SUBCOMMAND_WORDS: readonly string[];

interface Chunk {
  script: Script;
  module: { exports: unknown };
  /** The size of the cache that it came from, or 0. */
  cached: number;
}

const OPENING = "(function (exports, require, module, __filename, __dirname) {";
const CLOSING = "\n})";
/** A lean cache is replaced only by one so many times as large: a task's first command adds that, and rare paths do not. */
const GROWTH = 1.1;

const chunks = new Map<string, Chunk>();
const kind = kindOfStart(process.argv[2] ?? "");
const cacheFolder = chooseCacheFolder();
let cacheIsStale = false;

// `import()` fails inside a cached script on Node 20, so the build points our dynamic imports here.
Object.assign(globalThis, { askImport: (url: string): Promise<unknown> => import(url) });
process.once("exit", saveCaches);
load("./main.cjs");

function load(specifier: string): unknown {
  if (!specifier.startsWith("./")) return require(specifier);
  const name = specifier.slice(2);
  const loaded = chunks.get(name);
  if (loaded) return loaded.module.exports;

  // `join` is slow: see base/quick-path.ts.
  const filename = `${__dirname}/${name}`;
  // The build leaves only ASCII in a chunk.
  const source = `${OPENING}${readFileSync(filename, "latin1")}${CLOSING}`;
  const cachedData = readCache(name);
  const script = new Script(source, { filename, cachedData });
  const cached = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
  cacheIsStale ||= cached === 0;
  // V8 makes this a hash table at once, where `{}` would take on a new shape for each of hundreds of exports.
  const module = { exports: Object.create(null) };
  chunks.set(name, { script, module, cached });
  const requireChunk = Object.assign((wanted: string): unknown => load(wanted), { resolve: require.resolve });
  script.runInThisContext()(module.exports, requireChunk, module, filename, __dirname);
  return module.exports;
}

/**
 * A start pays for all that its cache holds, whether it needs it or not. So a task, `ask run` and the hotkey each have a
 * lean one of their own, and the rest share one that takes in whatever they run. A wrong guess only costs time.
 */
function kindOfStart(first: string): "task" | "run" | "print" | "shared" {
  if (first === "run") return "run";
  if (first === "--print") return "print";
  return first === "" || first.startsWith("-") || SUBCOMMAND_WORDS.includes(first) ? "shared" : "task";
}

/** Beside the chunks, or with the user's other caches when the package is installed read-only. */
function chooseCacheFolder(): string {
  const key = `${BUILD_ID}-${process.versions.v8}-${process.arch}/${kind}`;
  try {
    accessSync(__dirname, constants.W_OK);
    return join(__dirname, "cache", key);
  } catch {
    // In a sandbox, what an earlier start left there can still be read.
    if (process.argv.includes("--no-persistence")) return join(__dirname, "cache", key);
    return join(resolvePaths(process.env).cache, "code", key);
  }
}

function readCache(name: string): Buffer | undefined {
  try {
    return readFileSync(`${cacheFolder}/${name}`);
  } catch {
    return undefined;
  }
}

/** At exit a cache also holds the functions that ran. A new chunk means a new path through the old ones too. */
function saveCaches(status: number): void {
  const isLean = kind !== "shared";
  // A run that failed went only part of the way.
  if (!cacheIsStale || (isLean && status !== 0)) return;
  const draft = draftPath(cacheFolder);
  try {
    mkdirSync(cacheFolder, { recursive: true });
    for (const [name, { script, cached }] of chunks) {
      const data = script.createCachedData();
      if (isLean && data.length <= cached * GROWTH) continue;
      writeFileSync(draft, data);
      renameSync(draft, join(cacheFolder, name));
    }
  } catch {
    // Without a cache the next start is only slower.
    removeTree(draft);
  }
}
