// What a change leaves out of the places that the request names. The model does the part that it knows, and stops.
import { basename, extname } from "node:path";
import { escapeRegExp } from "../../../../base/text.ts";
import { word } from "../actions/commands.ts";
import { newFile } from "../actions/pipeline.ts";
import type { Dialogue } from "../dialogue.ts";
import { TABLE } from "../look/survey.ts";
import { maySpare } from "../meaning.ts";

const NEW_PLACE = /\b(?:to|into) an? (?:\w+ )*(?:one|folder|directory) (?:called|named) ([\w-]+)\.?$/i;
const GOES_EVERYWHERE = /\bgit\b|(?:find|grep .*) \.(?: |$)/;

/** What is wrong, worded for the model. A name may also be a word in the text of a file that the command does use. */
export function passedOver(command: string, dialogue: Dialogue): string | undefined {
  const { brief, survey, isShort, coaching } = dialogue;
  if (!isShort || !coaching.levers.details || maySpare(brief) || GOES_EVERYWHERE.test(command)) return undefined;
  const texts = [...survey.texts].filter(([path]) => command.includes(path) && !/^mv /.test(command));
  const used = [command, ...texts.map(([, { text }]) => text)].join("\n").toLowerCase();
  const places = [...survey.folders, ...survey.paths.filter((path) => TABLE.test(path))];
  const unused =
    places.find((path) => !used.includes(nameSaid(path, brief)?.replace(/s$/, "") ?? "")) ??
    survey.paths.find((path) => isListed(path, brief) && !used.includes(basename(path).toLowerCase())) ??
    [newFile(dialogue)].find((name) => name && !command.includes(basename(name))) ??
    [NEW_PLACE.exec(brief)?.[1]].find((name) => name && !command.split(/[\s/"']/).includes(name));
  return unused && `The command must use ${word(unused)}.`;
}

/** The word by which the request names a folder or a table, as in "put it with the other receipts". */
function nameSaid(path: string, brief: string): string | undefined {
  const said: string[] = brief.toLowerCase().match(/(?<=^| )[\w-]+(?![\w/-]|\.\w)/g) ?? [];
  const name = basename(path, extname(path)).toLowerCase();
  const [first = ""] = name.split(" ");
  if (said.some((one, at) => one === first && /^(?:folder|dir\w*)$/.test(said[at + 1] ?? "")) && first !== "new")
    return first;
  const isSaid =
    said.includes(name) || (/\bwith the (?:others|rest)\b/i.test(brief) && said.includes(name.slice(0, -1)));
  return isSaid && /s$|-/.test(name) ? name : undefined;
}

/** It is one of several places, as in "in the readme and the nginx conf". */
function isListed(path: string, brief: string): boolean {
  const name = escapeRegExp(basename(path)).replaceAll("\\.", "[. ]");
  return extname(path) !== "" && new RegExp(`\\bin .* and (?:in )?(?:the )?${name}\\b`, "i").test(brief);
}
