import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { open, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../../core/errors.ts";
import { makePrivateFolder } from "../../../store/files.ts";
import type { Sequence } from "./llama.ts";

const MAX_FILES = 7;

/**
 * Evaluated openings of prompts, on disk. A CPU takes seconds to a minute over one, and a moment to read it back. They are
 * only a cache, so a failure is logged and the request goes on.
 */
export class SavedPrefixes {
  readonly #folder: string;
  readonly #identity: string;

  /** `identity` differs whenever the model or the runtime does, since their states do not mix. */
  constructor(folder: string, identity: string) {
    this.#folder = folder;
    this.#identity = identity;
  }

  has(tokens: readonly number[]): boolean {
    return existsSync(this.#pathOf(tokens));
  }

  /** Puts into `sequence` what was saved of a prompt that begins with `tokens`, if anything was. */
  async restore(sequence: Sequence, tokens: readonly number[]): Promise<void> {
    const path = this.#pathOf(tokens);
    if (!existsSync(path)) return;
    // The file is out of sight while it loads, so one that crashes the runtime does so only once.
    const trial = `${path}.part`;
    try {
      await rename(path, trial);
      await sequence.clearHistory();
      await sequence.loadStateFromFile(trial, { acceptRisk: true });
      await utimes(trial, new Date(), new Date());
      await rename(trial, path);
    } catch (error) {
      await discard(trial, error);
    }
  }

  /** Resolves once `sequence` is free again; the file takes its name a little later, when it is safely on disk. */
  async save(sequence: Sequence, tokens: readonly number[]): Promise<void> {
    const path = this.#pathOf(tokens);
    const draft = `${path}.part`;
    try {
      makePrivateFolder(this.#folder);
      await sequence.saveStateToFile(draft);
      this.#commit(draft, path).catch((error: unknown) => discard(draft, error));
    } catch (error) {
      await discard(draft, error);
    }
  }

  async #commit(draft: string, path: string): Promise<void> {
    const file = await open(draft, "r+");
    await file.sync().finally(() => file.close());
    await rename(draft, path);
    const paths = (await readdir(this.#folder)).map((name) => join(this.#folder, name));
    const files = await Promise.all(paths.map(async (path) => ({ path, used: (await stat(path)).mtimeMs })));
    for (const old of files.sort((a, b) => b.used - a.used).slice(MAX_FILES)) await rm(old.path);
  }

  #pathOf(tokens: readonly number[]): string {
    return join(this.#folder, createHash("sha256").update(`${this.#identity} ${tokens}`).digest("hex").slice(0, 32));
  }
}

async function discard(path: string, error: unknown): Promise<void> {
  console.error(`Dropping the saved prefix ${path}: ${messageOf(error)}`);
  await rm(path, { force: true }).catch(() => undefined);
}
