// A step has renamed or moved files, and the links and the imports that name them are to follow.
import { basename, dirname, extname, join, relative } from "node:path";
import { escapeRegExp } from "../../../../base/text.ts";
import { replaceCommand } from "../actions/commands.ts";
import { asWord } from "../look/words.ts";
import type { Asked, Pending } from "./recipe.ts";

type Pair = readonly [old: string, changed: string];

const REFERENCES =
  /^(?:update|fix|change|adjust|correct) (?:.*\b(?:links?|references?|mentions?|paths?|imports?|includes?|requires?|(?:that|which) (?:uses?|refers?|points?))\b.*|.* to match|.* accordingly)$/i;
const SPARES_NAME = /[.,] (?:but )?(?:leave|keep) .*\bname\b.*/i;
/** Each has a command of its own. */
const MOST_RENAMED = 50;

export function followRenaming({ said, dialogue }: Asked): Pending | undefined {
  const { survey, before, coaching } = dialogue;
  if (!REFERENCES.test(said) || !survey.complete || before.renamed.length > MOST_RENAMED) return undefined;
  const all = [...survey.texts].filter(([path]) => !path.endsWith(".log"));
  const named = all.filter(([path]) => asWord(stemOf(path), "i").test(said.replace(SPARES_NAME, "")));
  const texts = named.length > 0 ? named : all;
  // For sed a name ends at a hyphen, so it would change a longer one too.
  const isAmbiguous = before.renamed.some(([old]) => survey.paths.some((path) => path.endsWith(`-${basename(old)}`)));
  // After `import name`, each use of that name would have to change too.
  const isBound = before.renamed.some(([old]) => {
    const binds = new RegExp(`\\bimport .*\\b${escapeRegExp(stemOf(old))}\\b`);
    return old.endsWith(".py") && texts.some(([path, { text }]) => path.endsWith(".py") && binds.test(text));
  });
  const leavesPackage = before.renamed.some(
    ([old, changed]) => dirname(old) !== dirname(changed) && /^from \./m.test(survey.texts.get(changed)?.text ?? ""),
  );
  if (isAmbiguous || isBound || leavesPackage) return undefined;

  const holders = new Map<string, { pair: Pair; paths: string[] }>();
  for (const [path, { text }] of texts) {
    const imports = (path.endsWith(".py") ? modulesIn : relativesIn)(path, text, before.renamed);
    // A link's name may be a part of an import's new path.
    const links = before.renamed
      .filter(([old]) => !survey.paths.includes(join(dirname(path), old)))
      .flatMap((renamed) => linksIn(text, renamed))
      .filter(([link]) => !imports.some((pair) => String(pair).includes(link)));
    const pairs = [...imports, ...links];
    const changes = new Map(pairs.filter(([old, changed]) => old !== changed));
    // One replacement would change what another has written.
    if ([...changes.values()].some((changed) => changes.has(changed))) return undefined;
    for (const pair of changes)
      holders.set(String(pair), { pair, paths: [...(holders.get(String(pair))?.paths ?? []), path] });
  }
  const commands = [...holders.values()].map(({ pair, paths }) => replaceCommand(...pair, paths, coaching.tools));
  return commands.length > 0 ? () => ({ change: commands.join(" && ") }) : undefined;
}

function linksIn(text: string, [old, changed]: Pair): Pair[] {
  const forms: ((path: string) => string)[] =
    dirname(old) === dirname(changed)
      ? [(path) => basename(path), (path) => basename(path).replaceAll(" ", "%20"), (path) => `[[${stemOf(path)}]]`]
      : [(path) => path];
  return forms
    .map((form): Pair => [form(old), form(changed)])
    .filter(([link]) => new RegExp(`(?<![\\w-])${escapeRegExp(link)}(?!\\w)`).test(text));
}

/** Python's imports. Only those that lead to the file change, since a library may have a module of the same name. */
function modulesIn(path: string, text: string, renamed: readonly Pair[]): Pair[] {
  return [...text.matchAll(/\bfrom (\.*)([\w.]+) import\b/g)].flatMap(([line, dots = "", name = ""]): Pair[] => {
    const place = name.replaceAll(".", "/");
    const isMeant = (module: string): boolean =>
      dots ? join(path, "../".repeat(dots.length), place) === module : `/${module}`.endsWith(`/${place}`);
    const [old, changed] = renamed.find(([one]) => one.endsWith(".py") && isMeant(withoutEnding(one))) ?? [];
    if (!old || !changed) return [];
    const root = withoutEnding(old).slice(0, -place.length);
    const module = withoutEnding(changed).slice(root.length).replaceAll("/", ".");
    return changed.startsWith(root) ? [[line, `from ${dots}${module} import`]] : [];
  });
}

/** Imports such as `"../api"`, which change when either the file that has them or the one they lead to has moved. */
function relativesIn(path: string, text: string, renamed: readonly Pair[]): Pair[] {
  const [was = path] = renamed.find(([, changed]) => changed === path) ?? [];
  return [...text.matchAll(/(?<=\b(?:import|from|require) ?\(?)(["'])(\.\.?\/[^"'\n]+)\1/g)].flatMap(
    ([quote, sign, given = ""]): Pair[] => {
      const target = join(dirname(was), given);
      // TypeScript's imports name the file that it compiles to, or have no ending.
      const [, ending = ""] = /(\.js)$/.exec(given) ?? [];
      const now =
        renamed.find(([old]) => old === target)?.[1] ??
        renamed.flatMap(([old, changed]) =>
          /\.m?[jt]sx?$/.test(old) && withoutEnding(old) + ending === target ? withoutEnding(changed) + ending : [],
        )[0];
      if (!now && dirname(was) === dirname(path)) return [];
      const way = relative(dirname(path), now ?? target) + (given.endsWith("/") ? "/" : "");
      return [[quote, `${sign}${way.startsWith("../") ? "" : "./"}${way}${sign}`]];
    },
  );
}

function withoutEnding(path: string): string {
  return join(dirname(path), stemOf(path));
}

function stemOf(path: string): string {
  return basename(path, extname(path));
}
