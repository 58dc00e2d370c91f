// A new file that is to be like one that there is. Shown that one, the model changes it where it stands.
import { basename, dirname, extname, join } from "node:path";
import type { Dialogue } from "../dialogue.ts";
import { hasWord, highest, wordsIn, wordsOf } from "../look/words.ts";
import { exists } from "../recipes/recipe.ts";
import { newFile } from "./pipeline.ts";

const LIKE =
  /^((?:(?:make|create|start|write|set up) (?:an?|another|new|the next|\S+\.\w+(?! look))|(?:add (?:an? )?)?new|add an?(?=.*\b(?:call(?:ed| it)|name(?:d| it)) \S+\.\w))\b.*?),? (?:(?:just )?like|(?:the )?same as|(?:based on|from|using)(?= \w+ (?:\w+ )?template)) ((?:(?! but | with )[^,])+)/i;
const KIND = /^(?:start|write|another|next|note|entry|page|post|config|conf|one|copy|named|site|script)$/i;

/** Undefined where the request is for no such file. */
export function anotherLike(dialogue: Dialogue): { model: string; path: string } | { problem: string } | undefined {
  const { survey, wording } = dialogue;
  const [, wanted = "", like = ""] = LIKE.exec(wording) ?? [];
  const fitting = [...survey.texts.keys()].filter((path) => hasWord(path, wordsOf(like)));
  const [model, ...rivals] = highest(fitting, (path) => wordsIn(path, wordsOf(`${wanted} ${like}`)).length);
  if (!model || rivals.length > 0) return undefined;
  // Its name is the one word that the folder does not know.
  const [name, ...others] = (wanted.match(/[\w-]+/g) ?? []).filter(
    (token) =>
      wordsOf(token).length > 0 && !KIND.test(token) && !hasWord(survey.paths.join(" "), wordsOf(token).slice(-1)),
  );
  const own = /templates?$/i.test(dirname(model))
    ? survey.folders.find((one) => hasWord(one, wordsOf(wanted)))
    : dirname(model);
  const file = newFile(dialogue) ?? (name && others.length === 0 ? name + extname(model) : undefined);
  const path = file && (file === basename(file) ? join(own ?? ".", file) : file);
  return path && !exists(path, dialogue)
    ? { model, path }
    : { problem: `${model} is to stay as it is. Copy it to a new name first.` };
}
