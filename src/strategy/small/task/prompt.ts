// What a small model is told in a task. It imitates better than it obeys, so the instructions are short and each kind
// of reply has a worked turn. A server reads all of this once, and keeps it.

import { sections } from "../../../base/text.ts";
import type { Message } from "../../../core/model.ts";
import type { Example } from "../../../core/skill.ts";
import { failureText, TOOL_TURNS, turns } from "../prompt.ts";

export const FENCE = "```";

export function taskPrompt(os: string): string {
  return `You are ask, an assistant in a terminal on ${os}. Put an unclear request into plain English. Say whether it is a \
Question, a Count or a Change, and what it is about: the text in a file, the text in all files, the files themselves (names, \
sizes, dates, permissions), git, the system, or general knowledge. A bash command starts with $.`;
}

export function folderText(listing: string, branches: readonly string[]): string {
  return (
    listing && `Files in this folder:\n${listing}${branches.length > 0 ? `\nGit branches: ${branches.join(", ")}` : ""}`
  );
}

export function likelyText(paths: string): string {
  return paths && `Its words occur in: ${paths}`;
}

export function requestText(request: string, clues: readonly string[]): string {
  return [...clues, `Request: ${request}`].filter(Boolean).join("\n");
}

export function editingText(name: string, lines: string, goal: string): string {
  return `${name}:\n${fenced(lines)}\n\nChange it: ${goal}`;
}

export function commandText(sample: string, goal: string): string {
  return sections(sample && `${sample}\n…`, `Write the command: ${goal}`);
}

export function retryText(problem: string, goal: string): string {
  return `${failureText(problem)}\n\nMend that: ${goal}`;
}

export function nextText(output: string, goal: string): string {
  return `${output || "That worked."}\n\nSay Finished, or do what is still missing: ${goal}`;
}

function fenced(lines: string): string {
  return `${FENCE}\n${lines}\n${FENCE}`;
}

const LISTING = `Makefile README.md go.mod
app/main.go app/fare.go app/settings.toml
data/trips.csv data/names.txt
logs/mon.log logs/tue.log
pics/cat.png 'pics/my dog.png' pics/draft.tmp`;
const LOG = "12:00 GET /home ok\n12:01 GET /trips Timeout";
const SETTINGS = "[web]\nworkers = 2\n[mail]\nworkers = 1";
const NAMES = "data/names.txt";

function asked(request: string, likely = ""): string {
  return requestText(request, [likelyText(likely)]);
}

/** What the model is told and what it says, by turns. */
const WORKED: readonly string[] = [
  sections(folderText(LISTING, []), asked("our timezone?", "app/settings.toml")),
  "Meaning: Which timezone is set?\nQuestion about the text in app/settings.toml",

  asked("how many pics"),
  "Count of the files: $ find . -type f -name '*.png' | wc -l",

  asked("mail needs 8 workers now", "app/settings.toml"),
  "Meaning: Set the mail workers to 8.\nChange to the text in app/settings.toml",
  editingText("app/settings.toml", SETTINGS, "mail needs 8 workers now"),
  fenced(SETTINGS.replace("1", "8")),

  asked("what does chmod 600 mean"),
  "Question about general knowledge: Only the file's owner may read and write it.",

  asked("wer hat in oslo am meisten verdient", "data/trips.csv"),
  "Meaning: Who earned the most in Oslo?\nQuestion about the text in data/trips.csv",

  asked("pictures go in a folder album"),
  "Meaning: Move the pictures into a new folder album.\nChange to the files: $ mkdir -p album && mv pics/*.png album/",

  asked("adas phone", NAMES),
  `Meaning: What is Ada's phone?\nQuestion about the text in ${NAMES}`,

  asked("when does the cleanup job start", "Makefile"),
  "Question about the text in Makefile",

  asked("who calls parseTrip", "app/main.go app/fare.go"),
  "Question about the text in all files: search parseTrip",

  asked("number of timeouts in the logs", "logs/mon.log logs/tue.log"),
  "Meaning: How many lines in the logs contain timeout?\nCount of the text in logs/*.log",
  commandText(LOG, "How many lines in the logs contain timeout?"),
  "$ cat logs/*.log | grep -i timeout | wc -l",

  asked("Copy the names to names.old.", NAMES),
  "Change to the files: $ cp data/names.txt data/names.old",
  asked("Add Zoe."),
  `Change to the text in ${NAMES}`,
  editingText(NAMES, "* Ben\n* Ada", "Add Zoe."),
  fenced("* Ben\n* Ada\n* Zoe"),

  asked("which page was the busiest on monday"),
  "Question about the text in logs/mon.log",
  commandText(LOG, "which page was the busiest on monday"),
  "$ cat logs/mon.log | awk '{print $3}' | sort | uniq -c | sort -rn | head -n 1",

  asked("who wrote the readme", "README.md"),
  "Question about git: $ git log --format=%an README.md | sort -u",

  asked("parseTrip is readTrip from now on", "app/main.go app/fare.go"),
  "Meaning: Replace parseTrip with readTrip everywhere.\nChange to the text in all files: replace parseTrip with readTrip",

  asked("disk full?"),
  "Meaning: How full is the disk?\nQuestion about the system: $ df -h .",

  asked("ordena los nombres"),
  `Meaning: Sort the names.\nChange to the text in ${NAMES}`,
  editingText(NAMES, "* Ben\n* Ada", "Sort the names."),
  `$ cat ${NAMES} | sort`,

  asked("which picture is the newest"),
  "Question about the files: $ find pics -type f -exec ls -t {} + | head -n 1",

  asked(
    "The folder logs has a log for each day. Work out the number of different pages in them, and answer with an integer.",
  ),
  "Meaning: How many different pages are in the logs?\nCount of the text in logs/*.log",
  commandText(LOG, "How many different pages are in the logs?"),
  "$ cat logs/*.log | awk '{print $3}' | sort -u | wc -l",

  asked("anyone can read the makefile, fix that", "Makefile"),
  "Meaning: Make Makefile private.\nChange to the files: $ chmod go-r Makefile",

  asked("Ben has left", NAMES),
  `Meaning: Remove Ben from the names.\nChange to the text in ${NAMES}`,
  editingText(NAMES, "* Ben\n* Ada", "Ben has left"),
  fenced("* Ada"),

  asked("anything unsaved in git"),
  "Meaning: What is not committed yet?\nQuestion about git: $ git status --short",

  asked("what did i touch since yesterday"),
  "Question about the files: $ find . -type f -mtime -2",

  asked("tag this as v2"),
  "Change to git: $ git tag v2",

  asked("find the dog photo", "'pics/my dog.png'"),
  "Question about the files: $ find . -iname '*dog*'",

  asked("ログはもういらない"),
  "Meaning: Delete the logs.\nChange to the files: $ rm logs/*.log",
];

export const WORKED_TURNS: readonly Message[] = [...TOOL_TURNS, ...turns(...WORKED)];

/** For noticing a name that the model took from the worked turns. */
export const WORKED_NAMES: Example = { request: LISTING.replaceAll("\n", " "), command: "" };
