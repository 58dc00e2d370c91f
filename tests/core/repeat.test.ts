import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { createAssistant } from "../../src/index.ts";
import { setUp } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";

const FILES = {
  ...{ "notes.txt": "a\n", "todo.md": "a\nb\n", "app.log": "", "src/a.ts": "", "lib/b.ts": "" },
  "sales.csv": "area,amount\nnorth,1\nSouth,2\n",
};

/** Each example, with requests that repeat it and model-written ones that merely resemble it. */
const CASES = [
  {
    example: { request: "count the lines in notes.txt", inputs: { file: "notes.txt" } },
    repeats: {
      "count the lines in todo.md": { file: "todo.md" },
      "Please count the lines in lib/b.ts.": { file: "lib/b.ts" },
      'count  the lines in "my notes.txt"': { file: "my notes.txt" },
    },
    misses: `count the words in notes.txt|count the lines in it|count the lines in total|count the lines in src
      count the lines in *.txt|count the lines in notes.txt,todo.md|count the lines in notes.txt todo.md|count the lines in python
      count the lines in report.pdf|count the lines in app.log.gz|count the lines in https://example.com/a.txt|count the lines in --help
      count the blank lines in notes.txt|count the lines not in notes.txt|count the lines in notes.txt;ls|count the lines in $(ls).txt
      count the lines in my notes.txt|count the lines in|count the lines in 3|count the lines in notes.txt?`,
  },
  {
    example: { request: "make the report for week 41", inputs: { week: 41 } },
    repeats: { "make the report for week 7": { week: 7 }, "Make the report for week 41": { week: 41 } },
    misses: `make the report for week 41-43|make the report for week 41,42|make the report for week two|make the report for week -1
      make the report for week 4.5|make the report for month 41|make the report for last week|make the report for week 41 to 43
      make the report for week 42nd|email the report for week 41|make the report for week "forty"`,
  },
  {
    example: { request: "how many ERROR lines are in app.log", inputs: { level: "ERROR", log: "app.log" } },
    repeats: { "how many WARN lines are in db.log?": { level: "WARN", log: "db.log" } },
    misses: `how many blank lines are in app.log|how many lines are in app.log|how many non-ERROR lines are in app.log
      how many app.log lines are in ERROR|how many ERROR or WARN lines are in app.log|how many ERROR,WARN lines are in app.log
      how many malformed lines are in app.log|how many ERROR lines are in there|how many NOT lines are in app.log|how many 500 lines are in app.log`,
  },
  {
    example: {
      request: "copy the 3 newest files from src to lib",
      inputs: { count: 3, from_dir: "src", to_dir: "lib" },
    },
    repeats: { "copy the 10 newest files from lib to src": { count: 10, from_dir: "lib", to_dir: "src" } },
    misses: `copy the 3 newest files to src from lib|copy the 3 oldest files from src to lib|move the 3 newest files from src to lib
      copy the src newest files from 3 to lib|copy the 3 newest files from yesterday to lib|copy the 3 newest files from src to dropbox
      copy the 3 newest files from notes.txt to lib|copy the 3 newest files from here to there|copy the very newest files from src to lib`,
  },
  {
    example: { request: "show the revenue from New Zealand", inputs: { country: "New Zealand" } },
    repeats: {
      "show the revenue from South Africa": { country: "South Africa" },
      "show the revenue from Peru": { country: "Peru" },
      "show the revenue from 'the Gambia'": { country: "the Gambia" },
    },
    misses: `show the revenue from Peru only|show the revenue from Peru monthly|show the revenue from last year|show the revenue from Peru 2024
      show the revenue from each country|show the revenue from subscriptions|show the revenue from Peru, Chile|show the revenue from Not Peru
      show the revenue from Peru and Chile|show the revenue from 2024|show the revenue from Peru Yesterday`,
  },
  {
    example: { request: "list the commits by maria since 2025-03-01", inputs: { author: "maria", day: "2025-03-01" } },
    repeats: {
      "list the commits by Bo since 2024-12-31": { author: "Bo", day: "2024-12-31" },
      "list the commits by bob since 2024-12-31": { author: "bob", day: "2024-12-31" },
      "list the commits by 'topic' since 2024-12-31": { author: "topic", day: "2024-12-31" },
    },
    misses: `list the commits by me since 2025-03-01|list the commits by author since 2025-03-01|list the commits by date since 2025-03-01
      list the commits by maria since monday|list the commits by maria since 01-03-2025|list the commits by maria until 2025-03-01
      list the commits by 2025-03-01 since maria|list the commits by everyone since 2025-03-01|list the commits by maria since 2025
      list the commits by topic since 2025-03-01|list the commits by popularity since 2025-03-01|list the commits by friday since 2025-03-01`,
  },
  {
    example: { request: "total the sales for north", inputs: { region: "north", file: "sales.csv" } },
    repeats: { "total the sales for south": { region: "south", file: "sales.csv" } },
    misses:
      "total the sales for profit|total the sales for amount|total the sales for marketing|total the sales for acme",
  },
  {
    example: { request: "show the price of kettles", inputs: { product: "kettles" } },
    repeats: { "show the price of teapots": { product: "teapots" } },
    misses: "show the price of january",
  },
  {
    example: { request: "sum logs/week-12.csv into out/week-12.txt", inputs: { week: "12" } },
    repeats: { "sum logs/week-07.csv into out/week-07.txt": { week: "07" } },
    misses: `sum logs/week-13.csv into out/week-12.txt|sum logs/week-*.csv into out/week-*.txt|sum logs/week-13.csv into OUT/week-13.txt
      sum out/week-12.txt into logs/week-12.csv|sum logs/week-13.json into out/week-13.txt`,
  },
  {
    example: { request: "chart sprint 8", inputs: { sprint: 8, data: "sprint-8.csv" } },
    repeats: { "chart sprint 8": { sprint: 8, data: "sprint-8.csv" } },
    misses: "chart sprint 9",
  },
  {
    example: { request: "the top 5 files over 5 MB", inputs: { count: 5 } },
    repeats: {},
    misses: "the top 3 files over 3 MB|the top 3 files over 5 MB",
  },
];

const AROUND = [
  "don't _",
  "do not _",
  "never _",
  "why can't I _",
  "how do I _",
  "_ and delete it",
  "_ but not the first",
  "_ then mail it to me",
  "_ as JSON",
  "_ every Monday",
  "_ twice",
  "undo: _",
  "_\nand more",
  "translate '_'",
];

/** With no provider, so a request that is no repeat fails. A skill that runs gives its name and its input. */
function user() {
  const ran = [];
  const env = { ASK_HOME: scratch(), HOME: scratch(), ASK_LOCAL_SERVERS: "", HF_HUB_OFFLINE: "1" };
  const model = { name: "none", complete: async () => Promise.reject(new Error("The model was asked.")) };
  const assistant = createAssistant({ env, model, workdir: scratch(FILES), persist: false });
  onTestFinished(() => assistant.close());
  for (const [at, { example }] of CASES.entries()) {
    const typed = Object.entries(example.inputs).map(([name, value]) => [
      name,
      { type: typeof value === "number" ? "integer" : "string" },
    ]);
    const parameters = { type: "object", properties: Object.fromEntries(typed) };
    const execute = (input) => String(ran.push(input));
    assistant.skills.register({ name: `s${at}`, description: "", parameters, patterns: [example], execute });
  }
  return async (request, options = {}) => {
    ran.length = 0;
    await assistant.run(request, options);
    await assistant.reset();
    return ran[0];
  };
}

test("a request in an example's words runs its skill with the new values", async () => {
  const inputOf = user();
  for (const [request, input] of CASES.flatMap(({ repeats }) => Object.entries(repeats)))
    expect(await inputOf(request), request).toEqual(input);
});

test("none of over 200 requests that merely resemble an example runs a skill", async () => {
  const inputOf = user();
  const misses = CASES.flatMap(({ example, misses }) => [
    ...misses.split(/\||\n +/),
    ...AROUND.map((frame) => frame.replace("_", example.request)),
  ]);
  const ran = [];
  for (const request of misses) if (await inputOf(request)) ran.push(request);
  expect(ran).toEqual([]);
  expect(misses.length).toBeGreaterThan(200);
});

test("a plan, a forced skill, a schema and an attachment each make it a request for the model", async () => {
  const inputOf = user();
  const attachments = [{ name: "a.txt", text: "a", size: 1 }];
  for (const options of [{ plan: true }, { skill: "direct" }, { schema: { type: "object" } }, { attachments }])
    expect(await inputOf("count the lines in todo.md", options)).toBeUndefined();
});

test("whatever is in the quotes reaches the skill as it is", async () => {
  const inputOf = user();
  const text = fc.stringMatching(/^[A-Za-z][ -!#-~]{0,20}$/);
  for (const country of fc.sample(text, { seed: 19, numRuns: 40 }))
    expect(await inputOf(`show the revenue from "${country}"`), country).toEqual({ country });
});

test("a repeat needs no provider, says what it is, and passes the gate", async () => {
  const skill = (fields, script) =>
    `---\n${stringify({ inputs: { file: { type: "string" } }, ...fields })}---\n\`\`\`sh step\n${script}\n\`\`\`\n`;
  const examples = (verb) => [{ request: `${verb} the file a.txt`, inputs: { file: "a.txt" } }];
  const home = {
    "custom-skills/stamp.md": skill({ examples: examples("stamp") }, 'echo done > "$file"'),
    "custom-skills/wipe.md": skill({ examples: examples("wipe"), manual: true }, 'echo > "$file"'),
  };
  const { ask, read } = await setUp(null, { home });
  expect(await ask(["stamp the file b.txt"])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining("no model is asked: stamp file=b.txt"),
  });
  expect((await ask(["--auto", "stamp the file b.txt"])).status).toBe(0);
  expect((await ask(["--auto", "wipe the file b.txt"])).status).not.toBe(0);
  expect(read("b.txt")).toBe("done\n");
});
