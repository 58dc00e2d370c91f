// The conditions that a request puts on files. A small model knows how to write each, and drops one when there are several.
import { gist } from "../../memory/gist.ts";

const ASKS_COUNT = /^(?:count|how many|(?:print|show|display|get|find) the (?:total )?number of)\b/i;
const COUNTS = /\b(?:wc|awk|uniq|nl)\b| -[a-zA-Z]*c[a-zA-Z]*(?: |$)|--count/;
/** Programs that print one line for each thing that they find. */
const LISTS = /^(?:find(?!.* -(?:exec|ok|delete|printf|print0))|who\b|grep\b|ls(?! -\w*l))[^|;&>]*$/;
/** With no unit, `find` counts blocks of 512 bytes. */
const BARE_SIZE = /(?<= -size [+-]?)\d+(?= |$)/g;
const SIZE = /(?<![\d.])(\d+) ?(?:(k|m|g)(?:i?b|ilobytes?|egabytes?|igabytes?)?|bytes?)\b/gi;
const BOTH_KINDS = /^(?:\S+ ){0,5}files and (?:folders|directories)\b/i;
const ONE_KIND = /(?<=^find \S+(?: -m\w+ \d+)*) -type f(?!.* -o )/;
const FIND_START = /^find [^-\s(!'"][^\s'"]*(?= |$)/;

const AGE = /\b(\d+|an?|one) (minute|hour|day|week|month|year)s?\b/gi;
const OLDER = /\b(?:older than|(?:more than|over|at least) \S+ \w+ (?:ago|old)|not (?:been )?\w+ (?:in|within|for))\b/i;
const NEWER =
  /\b(?:newer than|(?:in|within|during) the (?:last|past)|within|(?:less than|under) \S+ \w+ (?:ago|old))\b/i;
const AGE_TEST = /(?<!(?:!|-not) )-([mac])(time|min) ([+-]?)(\d+)(?= |$)/g;
const MINUTES: Record<string, number> = { minute: 1, hour: 60, day: 1440, week: 10_080, month: 43_200, year: 525_600 };

const EXTENSIONS: Record<string, string> = { python: "py", markdown: "md", javascript: "js", ruby: "rb", rust: "rs" };
const KIND_OF_FILE =
  /\b(php|java|html|css|csv|json|xml|pdf|jpg|png|mp3|sql|txt|python|markdown|javascript|ruby|rust) (?:source )?files\b/gi;
const SPARES = /\b(?:except|excluding|other than|apart from|but not|not named)\b/i;
/** The age is of what is spared. After one file, as in "except the readme older than a week", it is of the rest. */
const SPARES_AGE = new RegExp(`${SPARES.source} (?:\\S+ ){0,2}(?:those|any\\w*|\\w{3,}s) [^,.]*${AGE.source}`, "i");
const NEGATES =
  /!|\^|\b(?:not|prune|exclude|ignore|hide|complement)\b| -[a-zA-Z]{0,2}[vILc]|\b(?:tail|head|sed|awk|cut)\b/;
const ASKS_DELETION = /^(?:recursively )?(?:remove|delete)s? (?:\S+ ){0,4}?(?:files|folders|directories)\b/i;
const DELETES = /\b(?:rm|rmdir|unlink|shred|trash|clean)\b|-(?:delete|remove)/;

const WHOLE_TREE =
  /\b(?:recursively|(?:directory|folder) tree|files? under|(?:and|including) (?:all |its )*sub(?:folders|directories))\b/i;
const ONE_LEVEL = /^for \w+ in (?![^;]*(?:\*\*|\$\(|`))[^;]*\*/;
/** A path that is printed, where its file was to be read. */
const ECHOED_PATH = /^(?:echo|printf)(?: -\w+| '?%s(?:\\n)?'?)* ["']?([\w./~-]*\/[\w.-]+\.\w+)["']?(?: \||$)/;
const ABOUT_A_NAME = /\b(?:string|text|words?|names?|path|extension|folder|directory|echo)\b/i;
const ASKS_TO_SEE = /^(?:print|show|display|list|count|how|what|which)s?\b/i;
const ASKS_TO_KEEP = /\b(?:sav|writ|stor|append|redirect|creat|put|log|output|record|keep|cop)\w*|\b(?:in)?to\b/i;
const WRITES = /(?<![\d&>]) >>? ?(?!\/dev\/|&)[\w./~]/;
/** What does harm when nobody asked for it, and the words that would. */
const UNASKED: readonly [program: string, asked: RegExp][] = [
  ["chmod", /mod|permi|execut|read|writ|access|private|bit\b|set[ug]id|\b[0-7]{3,4}\b|run|protect/i],
  ["chown", /own|group|belong|give|user/i],
  ["rm", /\brm\b|delet|remov|eras|purg|clea[nr]|\brid\b|drop|wipe|empty (?:the|out)|prun|keep|mov|replac|free|reset/i],
];

/** The conditions that the command ignores, worded for the model. */
export function conditionProblems(command: string, task: string): string[] {
  const kinds = [...task.matchAll(KIND_OF_FILE)].map(([, kind = ""]) => kind.toLowerCase());
  const ignored = kinds
    .map((kind) => EXTENSIONS[kind] ?? kind)
    .filter(
      (extension) => /^(?:find|grep|ls|rm|cp|mv|chmod) /.test(command) && !command.toLowerCase().includes(extension),
    );
  const isByAge = SPARES_AGE.test(task) && / -[mac](?:time|min) /.test(command);
  return [
    ...ignored.map((extension) => `The command must use *.${extension}.`),
    ...(SPARES.test(task) && !NEGATES.test(command) && !isByAge ? ["The command must leave out the exception."] : []),
    ...(ASKS_DELETION.test(task) && !DELETES.test(command) ? ["The command must delete them."] : []),
    ...(WHOLE_TREE.test(task) && ONE_LEVEL.test(command) ? ["The command must use find, to reach subfolders."] : []),
    ...(ECHOED_PATH.test(command) && !ABOUT_A_NAME.test(task.replace(/\S*\/\S+/g, ""))
      ? ["The command must read that file."]
      : []),
    ...(/read[- ]only/i.test(task) && /^chmod (?!.*(?:-\w*w|=r |\b0?[45]\d\d\b))/.test(command)
      ? ["The command must use a-w."]
      : []),
    ...unaskedChanges(command, task),
    ...missingTests(command, task).map((test) => `The command must use ${test}.`),
  ];
}

function unaskedChanges(command: string, task: string): string[] {
  const unquoted = command.replace(/'[^']*'|"[^"]*"/g, "text");
  const programs = UNASKED.filter(([name, asked]) => unquoted.includes(`-exec ${name} `) && !asked.test(task));
  const writes = ASKS_TO_SEE.test(task) && !ASKS_TO_KEEP.test(task) && WRITES.test(unquoted);
  return [
    ...programs.map(([name]) => `The command must not use ${name}.`),
    ...(writes ? ["The command must print the result, and write no file."] : []),
  ];
}

/** What a listing or a `find` would need in order to count, or to have the request's size, age and depth. */
function missingTests(command: string, task: string): string[] {
  const counts = ASKS_COUNT.test(task) && !/\b(?:each|per|by)\b/i.test(task) && !COUNTS.test(command);
  const ofContents = command.startsWith("find") && /\b(?:lines|words|characters|bytes)\b/i.test(task);
  const isFlat = gist(task).split(" ").includes("directly");
  const ofBothKinds = BOTH_KINDS.test(task) && LISTS.test(command.split(" | wc")[0] ?? "");
  return [
    counts && !ofContents && LISTS.test(command) && "wc -l",
    isFlat && FIND_START.test(command) && !command.includes("-maxdepth") && "-maxdepth 1",
    ofBothKinds && ONE_KIND.test(command) && "no -type",
    ageMeant(command, task),
    ...(command.match(BARE_SIZE) ?? []).map((number) => sizeMeant(Number(number), task)),
  ].filter((test) => typeof test === "string");
}

/** The request's size that this number gives, as it stands or in bytes, with the unit that `find` needs. */
function sizeMeant(number: number, task: string): string | undefined {
  for (const [, amount = "", prefix = ""] of task.matchAll(SIZE)) {
    const power = prefix ? "kmg".indexOf(prefix.toLowerCase()) + 1 : 0;
    const forms = [1, 1000 ** power, 1024 ** power].map((unit) => Number(amount) * unit);
    if (forms.includes(number)) return amount + "ckMG".charAt(power);
  }
  return undefined;
}

/** An amount that is a word, such as "a", is one. */
export function minutesIn(amount: string | undefined, unit = ""): number {
  return (Number(amount) || 1) * (MINUTES[unit.toLowerCase()] ?? 0);
}

/** The one age that the request gives for its files. */
export function ageAsked(task: string): { minutes: number; older: boolean } | undefined {
  const [age, ...more] = task.matchAll(AGE);
  if (!age || more.length > 0 || !(OLDER.test(task) || NEWER.test(task))) return undefined;
  return { minutes: minutesIn(age[1], age[2]), older: OLDER.test(task) !== SPARES_AGE.test(task) };
}

/** The test for the request's one age, where the one age test of a `find` has another unit or direction. */
function ageMeant(command: string, task: string): string | undefined {
  const age = ageAsked(task);
  const [test, ...moreTests] = command.matchAll(AGE_TEST);
  if (!age || !test || moreTests.length > 0) return undefined;
  const [, clock, unit, sign, amount] = test;
  const { minutes, older } = age;
  const [days, wanted] = [minutes / 1440, older ? "+" : "-"];
  // `find` rounds days down, so one less is as good a reading of "more than".
  const forms = unit === "min" ? [minutes] : [days, ...(older ? [days - 1] : [])];
  // Months differ in length.
  const slack = /month|year/i.test(task) ? days / 28 : 0;
  if (sign === wanted && forms.some((form) => Math.abs(form - Number(amount)) <= slack)) return undefined;
  const mended = Number.isInteger(days) ? `time ${wanted}${days}` : `min ${wanted}${minutes}`;
  return `-${clock}${mended}`;
}
