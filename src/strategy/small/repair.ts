// A repair never changes what a command means. It mends what cannot work as written, whatever was asked, and puts the
// request's path in place of a stand-in. Where the command may simply not be what was asked, that is a doubt.
import type { Example } from "../../core/skill.ts";
import { missingPaths, PATH, pathsIn, strayPaths } from "./doubts.ts";

const PLACEHOLDER = /\/path\/to\/([\w./-]*\w)\/?/g;
const LOOKS_IN = /^((?:find|du|ls|tree)(?: -[A-Za-z]+(?: \d+)?)* )([\w~/][\w/-]*)(?= |$)/;
const CHANGES = /[>;&]\s*\w|\bxargs\b| -(?:delete|ok|fprint|exec(?! (?:du|wc|cat|ls|grep|stat|md5sum) ))/;
const NAMES_PLACE =
  /\/|\b(?:in|under|inside|below|from|of) (?!(?:this|the current|here|total|size|bytes|files|code|the last|the past)\b)/i;
/** The request may name a path in order to spare it. */
const EXCLUDES =
  /\b(?:except|excluding|but|not|other than|outside|apart from|besides|keep\w*|leave|skip\w*)\b(?: \w+){0,3} ["']?[\w~.]*[/.]\w/i;
/** As the last action of `find`, it prints nothing at all. */
const SILENT_SEARCH = /-exec grep -([a-zA-Z]*)q(?=[a-zA-Z]* [^;|]*\{\} (?:\\;|\+)(?: \||$))/;
/** Tests after the action of `find` restrict nothing, so what they were to spare would be hit too. */
const LATE_TESTS =
  /^(find [^|;]*?)( -delete| -exec (?!grep|test)[^|;]*?(?:\\;|\{\} \+))((?: (?:-not|!)| -(?:i?name|path|type|size|[mac](?:time|min)) \S+)+)$/;
/** The sign that starts a command, once more before its next part. */
const PROMPT_SIGN = /(?<= && |; )\$ (?=[a-z])/g;
/** Without `-depth`, `find` goes on to enter the folder that it has removed, and fails. */
const REMOVES_FOLDERS = /^(find [^-\s]\S*)(?!.* -(?:depth|prune))(?= .*-type d .*-exec (?:rmdir|rm -\w*r)[^|;]*\\;)/;
const OPEN_EXEC = /^find [^|;&]* -exec [^|;&+]*\{\}[^|;&+]*$/;
/** Sizes such as 9K and 2M are not in order as numbers, nor as text. */
const HUMAN_SORT = /(?<=\bdu -[a-z]*h[a-z]* [^|]*\| sort)(?: -(?=[nr])(r?)n?(r?))?(?= \||$)/;
/** It takes only `k`, `M` and `G`. */
const MISSPELLED_UNIT = /(?<= -size [+-]?\d+)([kmg])i?b?(?= |$)/gi;
/** These print nothing, so there would be nothing to count. */
const SILENT_ACTION =
  /^find (?!.* -print)[^|;]* (?:-delete|-exec (?:chmod|chown|rm|mv|cp|touch) (?!-\w*[vc])[^|;]*(?:\\;|\+))(?= \| wc -l$)/;
/** No name has two endings, so this finds nothing. */
const TWO_ENDINGS =
  /^(find (?!.* -(?:o|delete|exec|ok)\b)[^|;!(]*?)(?<!-not )(-i?name '\*\.\w+')((?: -i?name '\*\.\w+')+)(?=[^|]*$)/;

export function repair(command: string, task: string, shown: readonly Example[]): string {
  return repairPlace(repairPaths(command, task, shown), task, shown)
    .replace(PROMPT_SIGN, "")
    .replace(SILENT_SEARCH, "-exec grep -$1l")
    .replace(LATE_TESTS, "$1$3$2")
    .replace(REMOVES_FOLDERS, "$1 -depth")
    .replace(OPEN_EXEC, "$& \\;")
    .replace(HUMAN_SORT, " -$1h$2")
    .replace(MISSPELLED_UNIT, (_, unit: string) => (/k/i.test(unit) ? "k" : unit.toUpperCase()))
    .replace(SILENT_ACTION, "$& -print")
    .replace(TWO_ENDINGS, (_, start: string, first: string, rest: string) => {
      return `${start}\\( ${first}${rest.replace(/ (?=-i?name )/g, " -o ")} \\)`;
    });
}

/** Puts the request's path where the model wrote a stand-in for it, when there is no doubt which is meant. */
function repairPaths(command: string, task: string, shown: readonly Example[]): string {
  const words = new Set(task.split(/[\s"'`,;]+/).map((word) => word.replace(/[.:?!]$/, "")));
  const borrowed = shown.flatMap(({ request }) => pathsIn(request)).filter((path) => !task.includes(path));
  // An example's folder, put in front of the request's file.
  const own = command.replace(PATH, (path) => {
    const inside = borrowed.map((folder) => path.startsWith(`${folder}/`) && path.slice(folder.length + 1));
    return pathsIn(task).find((name) => inside.includes(name)) ?? path;
  });
  const named = own.replace(PLACEHOLDER, (whole, name: string) =>
    words.has(name) && !task.includes("/path/to/") && !/^(?:file|dir|directory|folder)$/.test(name) ? name : whole,
  );
  const [missing, ...moreMissing] = missingPaths(named, task);
  const [stray, ...moreStray] = strayPaths(named, task, shown);
  if (!missing || moreMissing.length > 0 || moreStray.length > 0 || EXCLUDES.test(task)) return named;
  return stray ? named.replace(PATH, (path) => (path === stray ? missing : path)) : named;
}

/** A request that names no folder is about this one. A command that changes things is never pointed at it, though. */
function repairPlace(command: string, task: string, shown: readonly Example[]): string {
  const [, before, place = ""] = LOOKS_IN.exec(command) ?? [];
  const isBorrowed = !task.includes(place) && shown.some(({ request }) => request.split(/[\s,]/).includes(place));
  if (!before || !isBorrowed || CHANGES.test(command) || NAMES_PLACE.test(task)) return command;
  return `${before}.${command.slice(before.length + place.length)}`;
}
