import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { commandCall, commandOf } from "../../../src/strategy/calls.ts";
import { readExamples } from "../../../src/strategy/small/cookbook.ts";
import { doubtsAbout } from "../../../src/strategy/small/doubts.ts";
import { coachingFor } from "../../../src/strategy/small/examples.ts";
import { readCall, writeCall } from "../../../src/strategy/small/notation.ts";
import { repair } from "../../../src/strategy/small/repair.ts";
import { stepsAsked } from "../../../src/strategy/small/steps.ts";
import { needsMachine } from "../../../src/strategy/small/wording.ts";

const shown = [{ request: "how big is /srv/data", command: "du -sh /srv/data" }];
const functions = ["command", "tides"].map((name) => ({ name, description: "", parameters: {} }));

describe("the check of a command's details", () => {
  it("changes nothing in the cookbook, and doubts under 1% of it", () => {
    const cookbook = readExamples("hints", "GNU");
    for (const { request, command } of cookbook) expect(repair(command, request, shown)).toBe(command);
    const doubted = cookbook.filter(({ request, command }) => doubtsAbout(command, request, shown).length > 0);
    expect(doubted.length).toBeLessThan(cookbook.length / 100);
  });

  it("names what was lost and what was borrowed", () => {
    expect(doubtsAbout("grep -r todo /srv/data", 'find "FIXME" 5 times in the .go files of ~/code', shown)).toEqual([
      "The command must use ~/code.",
      "The command must use *.go.",
      "The command must use 5.",
      "The command must use FIXME.",
      "The request does not mention /srv/data.",
    ]);
  });

  it("notices an example's folder, though it has no slash", () => {
    const example = { request: "delete the .bak files in essays", command: "find essays -name '*.bak' -delete" };
    const doubts = (command, task) => doubtsAbout(command, task, [example]);
    expect(doubts("rm essays/*.tmp", "delete the .tmp files")).toEqual(["The request does not mention essays."]);
    expect(doubts("rm essays/*.tmp", "delete the .tmp files of my essays")).toEqual([]);
  });

  it.each([
    ["find a -type f", "list the Python files in a", "The command must use *.py."],
    ["find a -exec rm {} +", "clear a, except the newest", "The command must leave out the exception."],
    ["find a -empty", "remove the empty files in a", "The command must delete them."],
    ["for f in a/*.c; do cc $f; done", "compile the files under a", "The command must use find, to reach subfolders."],
    ["echo /a/b.txt | wc -c", "the size of /a/b.txt", "The command must read that file."],
    ["find a -exec rm {} +", "sign the files in a", "The command must not use rm."],
    ["ls a > list", "show what is in a", "The command must print the result, and write no file."],
    ["kill 4182", "stop the server", "The request does not mention 4182."],
  ])("doubts %s for “%s”", (command, task, problem) => {
    expect(doubtsAbout(command, task, [{ request: "stop process 4182", command: "kill 4182" }])).toEqual([problem]);
  });

  it.each([
    ["find . -name '*.c'", "list C files under /opt/src", ["/opt/src"]],
    ["find src -type d", "how many folders are in src", ["wc -l"]],
    ["find src -type f", "list files in src, not in subfolders", ["-maxdepth 1"]],
    ["find a -size +5242880 -size -9", "files of 5 MB to 9 gigabytes", ["5M", "9G"]],
    ["find a -size +100", "files of over 100 bytes", ["100c"]],
    ["find a -mtime +20", "files changed more than 20 minutes ago", ["-mmin +20"]],
    ["find a -atime -2", "files not read in 2 weeks", ["-atime +14"]],
    ["find a -type f | wc -l", "count the files and folders in a", ["no -type"]],
    ["cat big.log | tail", "show the end of big.log", []],
    ["ls -t | head", "was ist neu", []],
    ["cat a.txt | sort -rn | head -n 1", "show a.txt", []],
  ])("leaves the meaning of %s for “%s” to the model, and says what it misses", (command, task, missing) => {
    expect(repair(command, task, shown)).toBe(command);
    expect(doubtsAbout(command, task, shown)).toEqual(missing.map((part) => `The command must use ${part}.`));
  });

  it.each([
    ["cat /path/to/run.sh", "show run.sh", "cat run.sh"],
    ["find . -name '*.c'", "copy C files to /opt/src", "find . -name '*.c'"],
    ["du -sh /srv/data", "compare the sizes of /a/b and /c/d", "du -sh /srv/data"],
    ["du -s * | sort -rn | head -n 1", "what is biggest", "du -s * | sort -rn | head -n 1"],
    ["find src -type f -delete", "count the files in src", "find src -type f -delete"],
    ["find a -exec grep -iq x {} \\;", "files with x", "find a -exec grep -il x {} \\;"],
    ["find a -exec grep -q x {} \\; -print", "files with x", "find a -exec grep -q x {} \\; -print"],
    ["find a -type f -delete ! -name 'k*'", "clear a but for k", "find a -type f ! -name 'k*' -delete"],
    ["find a -exec rm {} \\; -not -name k", "clear a but for k", "find a -not -name k -exec rm {} \\;"],
    ["head /srv/data/run.sh", "show the start of run.sh", "head run.sh"],
    ["find a -exec cp {} b", "copy what is in a to b", "find a -exec cp {} b \\;"],
    ["du -sh * | sort -nr | head", "what is biggest", "du -sh * | sort -hr | head"],
    ["du -sh * | sort -r | head -1", "what is biggest", "du -sh * | sort -rh | head -1"],
    ["du -sh * | sort | tail -1", "what is biggest", "du -sh * | sort -h | tail -1"],
    ["du -sh * | sort -k2", "sizes, sorted by name", "du -sh * | sort -k2"],
    ["find a -size +3K -size -2gb", "files between 3 KB and 2 GB", "find a -size +3k -size -2G"],
    ["find a -mtime +6", "files older than a week", "find a -mtime +6"],
    ["find a ! -mmin -60", "files older than an hour", "find a ! -mmin -60"],
    ["find a -mtime +1", "files older than 2 hours from the last 3 days", "find a -mtime +1"],
    [
      "find a -exec chmod 600 {} + | wc -l",
      "lock them, and say how many",
      "find a -exec chmod 600 {} + -print | wc -l",
    ],
    ["find a -type f -delete", "delete the files and folders in a", "find a -type f -delete"],
    ["find a -size +100", "files of over 100 blocks", "find a -size +100"],
    ["find a -name '*.c' -name '*.h'", "C files and headers", "find a \\( -name '*.c' -o -name '*.h' \\)"],
    ["find a -name '*.c' -name '*.h' -delete", "clear C files", "find a -name '*.c' -name '*.h' -delete"],
    ["du -sh /srv/data", "how big is this folder", "du -sh ."],
    ["du -sh /srv/data", "the size of music", "du -sh /srv/data"],
    ["find /srv/data -type f -delete", "delete the files", "find /srv/data -type f -delete"],
    ["rm -r /srv/data", "delete everything except /a/b", "rm -r /srv/data"],
    ["find . -type f -delete", "delete the files that are not in /a/b", "find . -type f -delete"],
  ])("makes %s for “%s” into %s", (command, task, repaired) => {
    expect(repair(command, task, shown)).toBe(repaired);
  });
});

it.each([
  ["make a commit called fix typo", true],
  ["list the log files under /var/log that changed today and are larger than 5 MB, sorted by size", false],
])("a lesson on commits is an example for “%s”: %s", (task, isShown) => {
  const lesson = { request: "commit the staged changes with the message 'tidy'", command: "git commit -m 'fix: tidy'" };
  expect(coachingFor(process.env, {}).examplesFor(task, [], [lesson]).near.includes(lesson)).toBe(isShown);
});

describe("a request's wording", () => {
  it.each([
    ["how many files are in this folder", true],
    ["who owns /etc/hosts", true],
    ["what is the capital of France", false],
    ["how do I unpack a .tar.gz", false],
  ])("“%s” needs a command: %s", (task, needed) => expect(needsMachine(task)).toBe(needed));

  it("tells steps from lists", () => {
    expect(["list cats and dogs", "copy a to b, then delete a and run c"].map(stepsAsked)).toEqual([1, 3]);
  });
});

describe("the short form of a call", () => {
  it("reads back what it writes", () => {
    const holds = (command) => commandOf(readCall(writeCall(commandCall(command)), functions)) === command;
    fc.assert(fc.property(fc.stringMatching(/^[a-z][ -_a-z|]*[a-z]$/), holds), { seed: 1 });
  });

  it("finds a call only at the start of a reply, and only to what is offered", () => {
    expect(readCall('@tides {"port": "Hull"}\nHigh at 4.', functions)).toMatchObject({ arguments: '{"port": "Hull"}' });
    for (const words of ["$HOME is a variable.", "@param names an input.", "Type:\n$ ls"]) {
      expect(readCall(words, functions)).toBeUndefined();
    }
  });
});
