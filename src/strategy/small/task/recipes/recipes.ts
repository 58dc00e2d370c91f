// Finds the recipe for a goal.
import { basename } from "node:path";
import { nearest } from "../../../../base/near.ts";
import { escapeRegExp } from "../../../../base/text.ts";
import { ownHints } from "../../examples.ts";
import { renamedAlike } from "../actions/another.ts";
import { commandOfPlan, type Kind } from "../choice.ts";
import type { Dialogue, Plan } from "../dialogue.ts";
import { hasSameLetters, highest } from "../look/words.ts";
import { isEnglish } from "../meaning.ts";
import { passedOver } from "../trial/coverage.ts";
import { checklistOrder, checklistQuestion } from "./checklist.ts";
import { definition, inSource } from "./code.ts";
import { commit, deleteMerged, discard, tag } from "./commit.ts";
import { convert } from "./convert.ts";
import { FACTS } from "./facts.ts";
import { ofField } from "./fields.ts";
import { GIT_QUESTIONS } from "./git.ts";
import { HANDLING } from "./handling.ts";
import { missingKeys } from "./keys.ts";
import { lacking } from "./lacking.ts";
import { LINES } from "./lines.ts";
import { byDuration, commonestMessage, logOrder, logQuestion, sumOfUnit } from "./logs.ts";
import { NAMES } from "./names.ts";
import type { Pending, Recipe, Subject } from "./recipe.ts";
import { followRenaming } from "./references.ts";
import { SERIES } from "./series.ts";
import { SETTING_QUESTIONS, setVariable } from "./settings.ts";

const FOR_QUESTIONS: readonly Recipe[] = [
  ...GIT_QUESTIONS,
  inSource,
  definition,
  ...SETTING_QUESTIONS,
  missingKeys,
  checklistQuestion,
  logQuestion,
  byDuration,
  commonestMessage,
  sumOfUnit,
  ofField,
  ...FACTS,
  lacking,
];
const FOR_CHANGES: readonly Recipe[] = [
  commit,
  discard,
  deleteMerged,
  tag,
  checklistOrder,
  logOrder,
  convert,
  setVariable,
  ...LINES,
  followRenaming,
  ...NAMES,
  ...HANDLING,
  ...SERIES,
];
const ASIDES =
  /^please |,? (?:please|pls)\W*$|(?<=^(?:pack|zip|tar|copy|merge|combine) .*),? (?:but |and )?keep(?:ing)? the originals?\.?$|(?<=^(?:pack|zip|tar|copy|back ?up) .*) (?:so (?:that )?i can|before i) .*|(?<=\brotated (?:\w+ )?logs),? (?:but )?(?:keep|leave) the (?:current|live|active) (?:one|log)s?\.?$|[.?!]$/gi;
const DEEP = /^(\w+ .+?)( (?:to|into) .+), (?:from|including|also in) (?:the )?sub(?:folders|directories)(?: too)?$/i;
/** The longer words that recipes go by, which people mistype. */
const KEYWORDS =
  "files folder folders directory duplicates executable uncommitted committed commits untracked branches biggest largest pictures empty different".split(
    " ",
  );
const LONGEST_GOAL = 160;

/** `goal` may be the model's English, which can lose a word, so the user's own is tried first. */
export function recipeFor(
  goal: string,
  kind: Kind,
  subject: Subject | undefined,
  dialogue: Dialogue,
): Pending | undefined {
  const { brief, survey, coaching } = dialogue;
  if (!coaching.levers.recipes || survey.paths.length === 0 || brief.length > LONGEST_GOAL) return undefined;
  // The survey knows only this folder.
  if (/(?<![\w.:/])(?:~(?!\$)|\.\.|\/\w)/.test(brief)) return undefined;
  // The model's English would have a name that it has made up.
  if (kind === "Change" && renamedAlike(dialogue)) return undefined;
  const wordings = new Set([...(isEnglish(brief, goal) ? [brief] : []), goal, withoutRemark(goal)]);
  const fitting = [...wordings].flatMap((wording) => {
    const said = withQuotes(spelt(wording.replace(ASIDES, "").replace(DEEP, "$1 everywhere$2"), dialogue), dialogue);
    return (kind === "Change" ? FOR_CHANGES : FOR_QUESTIONS).flatMap(
      (recipe) => recipe({ said, subject, dialogue }) ?? [],
    );
  });
  if (fitting.length === 0) return undefined;
  return async (): Promise<Plan | undefined> => {
    for (const pending of fitting) {
      const plan = await pending();
      if (!plan) continue;
      const hasLostWord = "change" in plan && brief !== goal && passedOver(plan.change, dialogue);
      return hasLostWord || isAdvisedOtherwise(plan, dialogue) ? undefined : plan;
    }
    return undefined;
  };
}

/** An order to make something, without the sentence that leads up to it. For any other, that may say which files are meant. */
function withoutRemark(goal: string): string {
  return goal.replace(/^[^.]+(?:\.|, so) (?=(?:make|create) an? [\w -]*(?:folder|directory)\b)/i, "");
}

/** A word that is in a file's name or in quotes is as the user meant it. */
function spelt(said: string, { survey }: Dialogue): string {
  const names = survey.paths.join(" ").toLowerCase();
  const known = [...KEYWORDS, ...survey.folders.map((folder) => basename(folder))];
  return said.replace(
    /"[^"]*"|'[^']*'|\b(?:message|msg|called|named|to|into|as):? .*|(?<=^| )[a-z]{5,}(?= |$)/g,
    (found) => {
      const [meant] = /^[a-z]+$/.test(found) && !names.includes(found) ? nearest(found, known) : [];
      // "Tiles" and "filed" are words of their own, but "fiels" has just the letters of "files".
      return meant && hasSameLetters(meant, found) && meant.at(-1) === found.at(-1) ? meant : found;
    },
  );
}

/** A real name that has a space or a bracket in it becomes one word, as the folder spells it. */
function withQuotes(said: string, { survey }: Dialogue): string {
  const lower = said.toLowerCase();
  const names = [...survey.paths, ...survey.folders]
    .map((path) => basename(path))
    .filter((name) => /[ (]/.test(name) && !/["']/.test(name) && lower.includes(name.toLowerCase()));
  const [name] = highest(names, ({ length }) => length);
  // "A new folder" is one to make, though there may be a folder of that name.
  const bare =
    name &&
    new RegExp(`"[^"]*"|(?<=(?<!\\ba) )${escapeRegExp(name)}(?=$|[ ,])`, /^new folder$/i.test(name) ? "g" : "gi");
  return bare ? said.replace(bare, (found) => (found.startsWith('"') ? found : `"${name}"`)) : said;
}

/** A hint or a lesson of the user's bears on the command, and only the model can follow it. */
function isAdvisedOtherwise(plan: Plan, { turn, goal }: Dialogue): boolean {
  const { hints } = turn.request;
  const command = commandOfPlan(plan);
  const names = [goal.split(" ")[0] ?? "", ...(command.match(/(?<=^|&& )(?:git )?\w+/g) ?? [])].filter(
    (name) => /^\w[\w ]*$/.test(name) && !/^(?:wh|how|find)/i.test(name),
  );
  const advice = [...ownHints(hints), ...hints.filter(({ kind }) => kind === "lesson")].filter(
    ({ kind }) => kind !== "turn",
  );
  return advice.some(({ text }) => names.some((name) => new RegExp(`\\b${name}\\b`, "i").test(text)));
}
