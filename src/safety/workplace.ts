import { join, resolve } from "node:path";
import type { EventOf } from "../core/events.ts";
import type { Effect, Preview } from "../core/gate.ts";
import type { CommandOptions } from "../core/shell.ts";
import type { Placement } from "../shell/open.ts";
import type { Runner } from "../shell/runner.ts";
import { describeSystem, renderSystem, type SystemFacts } from "../shell/system.ts";
import { DEFINITIONS, type UserShell, userShell } from "../shell/user/state.ts";
import { existingFolder } from "../store/files.ts";
import { type Environment, homeFolder, type Paths } from "../store/paths.ts";
import type { Trust } from "../store/trusted.ts";
import type { Surroundings } from "./risk/surroundings.ts";
import type { Keys } from "./secrets/keys.ts";
import type { User } from "./user.ts";

/** A rehearsal may take longer when nobody is waiting at a prompt, as in a dry run. */
const PATIENT_MS = 12_000;

export interface WorkplaceOptions extends Placement {
  workdir: string;
  env: Environment;
  paths: Paths;
  persist: boolean;
  keys: Keys;
  trust: Trust;
  user: User;
  runner?: Runner;
  /** As `--model` gave it. */
  modelName?(): string | undefined;
  /** Set in a dry run. */
  dryRun?: unknown;
}

/** Where commands run, be it here, in a sandbox or on another machine, and what the gate and the model know of it. */
export class Workplace {
  /** On this machine. With a host, commands have another there. */
  workdir: string;
  readonly #options: WorkplaceOptions;
  readonly #userShell: UserShell | undefined;
  readonly #closing = new AbortController();
  #runner: Runner | undefined;
  #opening: Promise<Runner> | undefined;
  #launchEnv: Environment | undefined;

  constructor(options: WorkplaceOptions) {
    this.#options = options;
    this.workdir = options.workdir;
    this.#runner = options.runner;
    // At once, so that it is off the disk before anything runs.
    this.#userShell = userShell(options.env);
  }

  /** Where the next command starts, known without loading the runner. */
  get cwd(): string {
    return this.#runner?.cwd ?? this.workdir;
  }

  get remote(): EventOf<"task_start">["remote"] {
    const { host } = this.#options;
    return host === undefined ? undefined : { host, workdir: this.#runner?.remote?.workdir };
  }

  get tools(): SystemFacts["tools"] {
    return this.#runner?.remote?.system.tools ?? (process.platform === "darwin" ? "BSD" : "GNU");
  }

  /** One line for the prompt. It is right once `ready` has resolved. */
  describe(): string {
    const system = renderSystem(this.#runner?.remote?.system ?? describeSystem(this.#options.env));
    return this.#runner?.remark ? `${system} ${this.#runner.remark}` : system;
  }

  /** Starts the sandbox or connects to the host, where there is one, and rejects when that fails. */
  async ready(): Promise<void> {
    if (this.#options.sandbox || this.#options.host !== undefined) await this.runner();
  }

  async runner(): Promise<Runner> {
    if (this.#runner) return this.#runner;
    this.#opening ??= this.#open().finally(() => {
      this.#opening = undefined;
    });
    return this.#opening;
  }

  /** The variables for a command, with the aliases and functions of the user's shell that it calls. */
  async variablesFor(command: string, given?: Record<string, string>): Promise<Record<string, string> | undefined> {
    const shell = this.#userShell;
    if (!shell || this.#options.host !== undefined) return given;
    const [{ definitionsFor }, { env }] = await Promise.all([import("../shell/user/definitions.ts"), this.runner()]);
    const definitions = definitionsFor(command, shell, env);
    return definitions ? { ...given, [DEFINITIONS]: definitions } : given;
  }

  /** For the classifier. */
  async surroundings(given: Pick<CommandOptions, "env" | "args"> = {}): Promise<Surroundings> {
    const { cwd, env, remote } = await this.runner();
    const { paths, trust } = this.#options;
    const command = { cwd, env: given.env ? { ...env, ...given.env } : env, args: given.args };
    if (remote) {
      const { workdir, home, launchEnv, host } = remote;
      return { ...command, workdir, home, launchEnv, protectedPaths: [], isTrusted: () => false, host };
    }
    this.#launchEnv ??= this.#options.keys.withheldFrom(this.#options.env);
    const launchEnv = this.#launchEnv;
    const { namesNoProgram } = await import("../shell/repository.ts");
    return {
      ...command,
      workdir: this.workdir,
      home: homeFolder(this.#options.env),
      protectedPaths: [...new Set([paths.config, paths.data, paths.cache])],
      launchEnv,
      isTrusted: (folder) => trust.has(folder),
      namesNoProgram: (repository) => namesNoProgram(repository, launchEnv),
    };
  }

  async preview(
    effect: Effect,
    signal: AbortSignal,
    { timesAside, patient }: { timesAside?: boolean; patient?: boolean } = {},
  ): Promise<Preview> {
    const { keys, dryRun, host } = this.#options;
    const [{ previewCommand }, { scriptOf }] = await Promise.all([
      import("./preview/preview.ts"),
      import("./preview/steps.ts"),
    ]);
    const { text, given, parts, omitted } = scriptOf(effect);
    const placed = await Promise.all(
      parts.map(async (part) => ({ ...part, where: await this.surroundings(part.given) })),
    );
    const runner = await this.runner();
    const { cwd, env } = runner;
    return previewCommand(text, {
      ...{ workdir: this.workdir, cwd, env, launchEnv: this.#launchEnv, given, parts: placed, omitted, host, signal },
      hidden: runner.hidden?.(),
      timesAside,
      mask: keys.mask,
      limitMs: dryRun || patient ? PATIENT_MS : undefined,
    });
  }

  /** A tool runs in `ask` itself, so whoever relies on the sandbox is asked before one changes anything. */
  exposed(effect: Effect): Effect {
    const { level, reason, shown, allowed } = effect.risk;
    if (!this.#options.sandbox || effect.kind !== "tool" || level !== "change" || allowed) return effect;
    return { ...effect, risk: { level: "danger", reason: `${reason}, outside the sandbox`, shown } };
  }

  /** Moves the boundary, on the host if there is one. Throws a usage error when there is no such folder. */
  async moveTo(folder: string): Promise<void> {
    const runner = await this.runner();
    if (runner.remote) return runner.moveTo(folder);
    const target = existingFolder(resolve(this.cwd, folder));
    await runner.moveTo(target);
    this.workdir = target;
  }

  async close(): Promise<void> {
    if (this.#opening) this.#closing.abort();
    await this.#opening?.catch(() => {});
    await this.#runner?.close();
  }

  async #open(): Promise<Runner> {
    const { openRunner } = await import("../shell/open.ts");
    const { env, keys, paths, persist, user, sandbox, host, hostFolder } = this.#options;
    const runner = await openRunner({
      ...{ sandbox, host, hostFolder, paths, cwd: this.workdir, env: keys.withheldFrom(env), mask: keys.mask },
      logFolder: persist ? join(paths.cache, "output") : undefined,
      ownEnv: sandbox ? undefined : () => ({ ...env, ASK_MODEL: this.#options.modelName?.() ?? env.ASK_MODEL }),
      interactive: user.hasTerminal,
      signal: this.#closing.signal,
    });
    this.#runner = runner;
    this.#launchEnv = runner.env;
    return runner;
  }
}
