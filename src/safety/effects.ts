import { messageOf } from "../core/errors.ts";
import type { Preview, Risk } from "../core/gate.ts";
import type { CommandOptions } from "../core/shell.ts";
import type { Scope, Services } from "../core/task.ts";
import type { Settings } from "../store/settings/settings.ts";
import { type GatePolicy, passGate, runUndoably } from "./gate.ts";
import { gatedShell, type ShellParts } from "./gated-shell.ts";
import type { Rules } from "./risk/surroundings.ts";
import { commandStaysHere, toolStaysHere } from "./secrets/outbound.ts";
import { underRules } from "./tool-rules.ts";
import { Undo } from "./undo/undo.ts";
import { Workplace, type WorkplaceOptions } from "./workplace.ts";

export interface EffectsOptions extends Omit<GatePolicy, "allowAlways">, Omit<WorkplaceOptions, "dryRun"> {
  settings: Settings;
  /** As for `Undo`. */
  schedule?: string;
}

const COMMAND_SECONDS = 300;

/** Owns the shell and the gate's rules for one assistant, and hands each step its own view of them. */
export class Effects {
  readonly workplace: Workplace;
  readonly undo: Undo;
  mustAsk: GatePolicy["mustAsk"];
  readonly #options: EffectsOptions;
  readonly #always: string[] = [];

  constructor(options: EffectsOptions) {
    this.#options = options;
    this.workplace = new Workplace(options);
    this.undo = new Undo(this.workplace, options);
  }

  at(scope: Scope): ReturnType<Services["effects"]> {
    const { settings, paths, persist, user, keys } = this.#options;
    const policy: GatePolicy = {
      ...this.#options,
      mustAsk: this.mustAsk,
      allowAlways: (kinds) => this.#allowAlways(kinds, scope),
      preview: (effect, { signal }) => this.workplace.preview(effect, signal),
      protect: (effect, at, unasked) => this.undo.protect(effect, at, unasked),
    };
    const parts: ShellParts = {
      policy,
      cwd: () => this.workplace.cwd,
      runner: () => this.workplace.runner(),
      variablesFor: (command, given) => this.workplace.variablesFor(command, given),
      assess: (command, options) => this.assess(command, options),
      lookForSecrets: async (command) =>
        this.workplace.remote ? undefined : keys.lookFor(command, this.workplace.cwd, scope.signal),
      rehearse: (command) => this.#rehearse(command, scope),
      timeoutMs: (settings.limits?.commandSeconds ?? COMMAND_SECONDS) * 1000,
      grounding: settings.grounding ?? true,
      cacheFolder: persist ? paths.cache : undefined,
    };
    return {
      shell: gatedShell(parts, scope),
      gate: {
        pass: async (proposed) => {
          const effect = this.workplace.exposed(underRules(proposed, this.#rules()));
          if (effect.kind !== "tool") return (await passGate(effect, policy, scope)).effect;
          await keys.lookFor(effect.text, this.workplace.workdir, scope.signal);
          const risk = keys.guard(effect.risk, effect.text, () => toolStaysHere(effect));
          return (await passGate({ ...effect, risk }, policy, scope)).effect;
        },
        cover: (code, work) => runUndoably(code, work, policy, scope),
      },
      confirm: async (text, detail) => (await user.confirm(scope, { text, detail })) === true,
    };
  }

  async assess(command: string, extra: Pick<CommandOptions, "env" | "args"> = {}): Promise<Risk> {
    const given = { ...extra, env: await this.workplace.variablesFor(command, extra.env) };
    const [{ analyze }, where] = await Promise.all([import("./risk/classify.ts"), this.workplace.surroundings(given)]);
    const analysis = analyze(command, { ...where, rules: this.#rules() });
    const all = [command, ...Object.values(extra.env ?? {}), ...(extra.args ?? [])].join("\n");
    return this.#options.keys.guard(analysis.risk, all, () => commandStaysHere(command, analysis));
  }

  async close(): Promise<void> {
    await this.workplace.close();
    await this.undo.settle();
  }

  async #rehearse(text: string, { signal }: Scope): Promise<Preview | undefined> {
    const risk = await this.assess(text);
    if (risk.level === "forbidden") return undefined;
    const given = { env: await this.workplace.variablesFor(text) };
    const preview = await this.workplace
      .preview({ kind: "command", text, risk, given }, signal, { timesAside: true })
      .catch(() => undefined);
    signal.throwIfAborted();
    return preview?.rehearsed ? preview : undefined;
  }

  #rules(): Rules {
    const { allow = [], deny } = this.#options.settings.rules ?? {};
    return { allow: [...allow, ...this.#always], deny };
  }

  async #allowAlways(kinds: readonly string[], { emit }: Scope): Promise<void> {
    this.#always.push(...kinds);
    if (!this.#options.persist) return;
    try {
      const { editSetting } = await import("../store/settings/edit.ts");
      await editSetting(this.#options.paths, ["rules", "allow"], ({ rules }) => [
        ...new Set([...(rules?.allow ?? []), ...kinds]),
      ]);
      emit({ type: "notice", level: "info", text: `Added ${kinds.join(", ")} to rules.allow; see ask config.` });
    } catch (error) {
      emit({ type: "notice", level: "warning", text: `Allowed for now only. ${messageOf(error)}` });
    }
  }
}
