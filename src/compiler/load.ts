// From a file to a skill. `find/` lists the files. Markdown is read in `markdown/` and kept as a module by `compile/`;
// with steps it becomes a flow, and with none the model follows it (`prose/`). Code is run by `modules/`.
// `save/` and `author/` go the other way, and write skills.
import { readFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { usageError } from "../core/errors.ts";
import { isRecord } from "../core/schema.ts";
import type { Skill } from "../core/skill.ts";
import type { Flow, FlowProblem } from "../flows/flow.ts";
import type { FlowHost } from "../flows/skill.ts";
import { flowSkill } from "../flows/skill.ts";
import { digestOf } from "../store/trusted.ts";
import { compileSkill } from "./compile/compile.ts";
import { brokenSkill, nameProblem, parametersOf } from "./definition.ts";
import { filesUnder, folderOf, isFile, isMarkdown, isModule, readSkillText, skillFileIn } from "./files.ts";
import { shippedFolder } from "./find/places.ts";
import type { ModuleSources } from "./modules/module.ts";

/**
 * The skill in a markdown file, an Agent Skills folder or a module. A module runs as it loads, so pass only one that
 * the user has named or trusted. Rejects with an `AskError` of kind `usage` that gives the file and the line.
 */
export async function loadSkillFile(file: string, host: FlowHost): Promise<Skill> {
  const path = skillPath(file);
  if (isModule(path)) return loadModule((await import("./modules/module.ts")).readModule(path), host);
  const text = readSkillText(path);
  const { skill } = await compileSkill(text, path, host);
  const folder = folderOf(path);
  if (skill.steps.length === 0) {
    const { name, description, examples } = skill;
    return {
      ...{ name, description, examples, source: path, parameters: parametersOf(skill.inputs, true) },
      async execute(input, context) {
        if (skill.programs) await (await import("../flows/check/programs.ts")).requirePrograms(skill, host, context);
        return (await import("./prose/follow.ts")).followProse(skill, folder, input, context);
      },
    };
  }
  const patchable = !path.startsWith(shippedFolder() + sep);
  const loaded = flowSkill(skill, {
    ...{ source: path, folder, host },
    get digest(): string {
      return contentDigest(text, path);
    },
    checkSource: patchable ? (patched) => checkSkillText(patched, path) : undefined,
  });
  return Object.assign(loaded, { patterns: skill.patterns });
}

/** All that is wrong with a markdown skill's text. Nothing is written or run. */
export async function checkSkillText(text: string, path: string): Promise<FlowProblem[]> {
  return (await (await import("./markdown/parse.ts")).parseSkill(text, path)).problems;
}

/** Runs a module whose default export is a `Skill` or a `Flow`. */
export async function loadModule(sources: ModuleSources, host: FlowHost): Promise<Skill> {
  const { path, digest } = sources;
  const exported = await (await import("./modules/module.ts")).runModule(sources, host);
  const value = (isRecord(exported) && exported.default) || exported;
  const complete =
    isRecord(value) &&
    typeof value.name === "string" &&
    typeof value.description === "string" &&
    (typeof value.execute === "function" || Array.isArray(value.steps));
  const message = complete
    ? nameProblem(String(value.name))
    : "its default export must be a skill: an object with a name, a description, and execute or steps";
  if (message) throw brokenSkill(path, [{ message }]);
  const skill = value as Skill;
  if (typeof skill.execute !== "function") return flowSkill(value as Flow, { source: path, digest, host });
  const { name, description, parameters, examples, pinned } = skill;
  return {
    ...{ name, description, parameters, examples, pinned, source: path },
    async execute(input, context) {
      if (context.args.length > 0 && ![...sources.texts.values()].some((text) => /\bargs\b/.test(text)))
        throw (await import("../flows/check/unused-arguments.ts")).takesNoArguments(skill, context.args);
      return context.gate.cover({ text: `the skill ${name}`, writes: skill.writes?.(input) }, () =>
        skill.execute(input, context),
      );
    },
    reset: () => skill.reset?.(),
  };
}

/** The file that a path stands for: a folder means its `SKILL.md`. */
export function skillPath(file: string): string {
  const path = resolve(file);
  const found = skillFileIn(path) ?? path;
  if (isMarkdown(found) || isModule(found)) return found;
  throw usageError(`${file} is not a skill.`, "Name a .md or .ts file, or a folder with a SKILL.md.");
}

/** What `ask skills trust` approves: the text, and every file of the skill's own folder, since steps may run them. */
export function contentDigest(text: string, path: string): string {
  const folder = folderOf(path);
  if (!folder) return digestOf(text);
  const others = filesUnder(folder).filter((file) => join(folder, file) !== path && isFile(join(folder, file)));
  return digestOf(JSON.stringify([text, others.map((file) => [file, digestOf(readFileSync(join(folder, file)))])]));
}
