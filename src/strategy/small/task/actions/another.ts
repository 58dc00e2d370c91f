// A file that is to be like others: a new one made from a model, or one named as its neighbours are. Shown the file to
// follow, the model changes that one where it stands, and it makes up a name without a look at the others.
import { basename, dirname, extname, join } from "node:path";
import { escapeRegExp } from "../../../../base/text.ts";
import { oneOf } from "../choice.ts";
import { type Dialogue, DOUBTFUL, type Plan } from "../dialogue.ts";
import { hasWord, highest, wordsIn, wordsOf } from "../look/words.ts";
import { exists } from "../recipes/recipe.ts";
import { NAMER, namingText } from "../roles.ts";
import { word } from "./commands.ts";
import { edit } from "./edit.ts";
import { newFile } from "./pipeline.ts";

type Planning = () => Promise<Plan>;

const LIKE =
  /^((?:(?:make|create|start|write|set up) (?:an?|another|new|the next|\S+\.\w+(?! look))|(?:add (?:an? )?)?new|add an?(?=.*\b(?:call(?:ed| it)|name(?:d| it)) \S+\.\w))\b.*?),? (?:(?:just )?like|(?:the )?same as) ((?:(?! but | with )[^,])+)/i;
const FROM_TEMPLATE =
  /^(?!(?:remove|delete|drop|take|strip)\b)(.*?)\b(?:based on|from|using|fill (?:in|out)) ((?:the|my|our|an?) (?:\w+ )?template)\b/i;
const NAMED_ALIKE =
  /\b(?:re)?name ((?:\S+ ){1,3})(?:like|the same way as|to match) (?:the|my|our) (?!.*\b(?:and|then)\b)/i;
const KIND = /^(?:start|write|another|next|note|entry|page|post|config|conf|one|copy|named|site|script)$/i;
const TEMPLATE = /template/i;
const MOST_NEIGHBOURS = 4;

/** Undefined where the goal is for no such file. */
export function likeOthers(dialogue: Dialogue): Planning | undefined {
  return fromModel(dialogue) ?? renamedAlike(dialogue);
}

function fromModel(dialogue: Dialogue): Planning | undefined {
  const { survey, wording } = dialogue;
  const [, wanted = "", like = ""] = FROM_TEMPLATE.exec(wording) ?? LIKE.exec(wording) ?? [];
  const fitting = [...survey.texts.keys()].filter((path) => hasWord(path, wordsOf(like)));
  const [model, ...rivals] = highest(fitting, (path) => wordsIn(path, wordsOf(`${wanted} ${like}`)).length);
  if (!model || rivals.length > 0) return undefined;
  const named = survey.folders.find((one) => !TEMPLATE.test(one) && hasWord(one, wordsOf(wanted)));
  const folder = TEMPLATE.test(dirname(model)) ? (named ?? ".") : dirname(model);
  return async (): Promise<Plan> => {
    const file =
      newFile(dialogue) ??
      (TEMPLATE.test(model) ? await nameAmong(join(folder, basename(model)), dialogue) : undefined) ??
      nameSaid(wanted, dialogue)?.concat(extname(model));
    const path = file && (file === basename(file) ? join(folder, file) : file);
    return path && !exists(path, dialogue)
      ? edit([model], dialogue, path)
      : { problem: `${model} is to stay as it is. Copy it to a new name first.` };
  };
}

/** The one word that the folder does not know. */
function nameSaid(phrase: string, { survey }: Dialogue): string | undefined {
  const [name, ...others] = (phrase.match(/[\w-]+/g) ?? []).filter(
    (token) =>
      wordsOf(token).length > 0 && !KIND.test(token) && !hasWord(survey.paths.join(" "), wordsOf(token).slice(-1)),
  );
  return others.length === 0 ? name : undefined;
}

/** "It" is the file that an earlier step was about, or that the goal starts with. */
export function renamedAlike(dialogue: Dialogue): Planning | undefined {
  const { survey, wording, before } = dialogue;
  const [, object = ""] = NAMED_ALIKE.exec(wording) ?? [];
  if (!object) return undefined;
  const isIt = /^(?:it|that|this) $/i.test(object);
  const [, subject = ""] = /^(.+?) (?:is|was) /.exec(wording) ?? [];
  const words = wordsOf(isIt ? subject : object);
  const named = survey.paths.filter(
    (path) => words.length > 0 && wordsIn(basename(path), words).length === words.length,
  );
  const [path, ...rivals] = isIt && before.it ? [before.it] : named;
  // In "in a.py, rename the helper", something inside the file is meant.
  if (survey.paths.some((one) => new RegExp(`\\bin ${escapeRegExp(basename(one))}`, "i").test(wording)))
    return undefined;
  if (!path || rivals.length > 0) return undefined;
  const places = survey.folders.filter((one) => one !== dirname(path) && hasWord(basename(one), wordsOf(wording)));
  const folder = dirname(path) === "." && places.length === 1 ? (places[0] ?? ".") : dirname(path);
  return async (): Promise<Plan> => {
    const name = await nameAmong(join(folder, basename(path)), dialogue);
    return name && !exists(join(folder, name), dialogue)
      ? { change: `mv ${word(path)} ${word(join(folder, name))}` }
      : { problem: "Give the new name." };
  };
}

/** A name for the file in the form of those beside it. Those that the request speaks of are shown last. */
async function nameAmong(path: string, dialogue: Dialogue): Promise<string | undefined> {
  const { survey, request } = dialogue;
  const beside = survey.paths.filter((one) => dirname(one) === dirname(path) && one !== path && !TEMPLATE.test(one));
  const alike = beside.filter((one) => extname(one) === extname(path));
  const words = wordsOf(request);
  const names = (alike.length > 1 ? alike : beside)
    .map((one) => basename(one))
    .sort((a, b) => wordsIn(a, words).length - wordsIn(b, words).length);
  if (names.length < 2) return undefined;
  const asked = namingText(names.slice(-MOST_NEIGHBOURS), request);
  const grammar = `root ::= [A-Za-z0-9] [A-Za-z0-9 _-]{1,60} ${oneOf([extname(path)])}`;
  const name = await dialogue.consult(NAMER, [asked], grammar);
  return dialogue.sureness >= DOUBTFUL && /^\w[\w .-]*$/.test(name) ? name : undefined;
}
