import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkFlow } from "../../src/flows/check/check.ts";
import type { Flow } from "../../src/flows/flow.ts";
import { pipeline, step, workflow } from "../../src/flows/flow.ts";
import { splitWords } from "../../src/flows/inputs/command-line.ts";
import { flowFromJson, flowToJson, loadFlow, saveFlow } from "../../src/flows/json/file.ts";
import { scratch } from "../support/scratch.ts";
import { flowOf, stage } from "./harness.ts";

const { shell, prompt } = step;

describe("checking", () => {
  test("every problem is reported with its step and line", async () => {
    const steps = [
      { ...shell("a", { id: "a", needs: ["b"] }), line: 5 },
      { ...shell("b", { id: "b" }), line: 9 },
      { ...prompt("{{ topc }}", { needs: ["gone"] }), line: 13 },
    ];
    expect(await checkFlow(flowOf(steps, { inputs: { topic: {}, BASH_ENV: { line: 2 } } }))).toEqual([
      { line: 2, message: expect.stringMatching(/BASH_ENV would steer the shell/) },
      { line: 5, step: "a", message: "there is a cycle: a needs b needs a" },
      { line: 13, step: "step3", message: "it needs gone, but no step has that id" },
      { line: 13, step: "step3", message: expect.stringMatching(/variable topc is unknown; there are topic/) },
    ]);
  });

  test.each<[Flow, RegExp]>([
    [flowOf([]), /no steps/],
    [flowOf([shell("a", { id: "x" }), shell("b", { id: "x", needs: [] })]), /two steps have the id x/],
    [flowOf([shell(" ")]), /script is empty/],
    [flowOf([shell("a", { id: "a" }), shell("b"), prompt("{{ inputs.a }}")]), /inputs.a is unknown/],
    [flowOf([shell("a", { when: "x ==" })]), /not valid/],
    [flowOf([shell("a", { when: "{{ 1 }} and {{ 2 }}" })]), /one expression/],
    [flowOf([step.tool("a.b", { deep: [{ x: "{{ y }}" }] })]), /variable y is unknown/],
    [flowOf([step.skill("command", { command: "ls" })]), /use a shell step/],
    [flowOf([shell("a", { retries: -1 })]), /retries must be/],
    [flowOf([shell("a", { timeout: 0 })]), /timeout must be/],
    [flowOf([shell("a")], { concurrency: 0 }), /concurrency must be/],
    [flowOf([shell("a", { schema: { name: "string" } })]), /not a JSON Schema/],
    [flowOf([shell("a", { env: { LD_PRELOAD: "x" } })]), /LD_PRELOAD would steer/],
    [flowOf([shell("a")], { inputs: { "dry-run": {} } }), /such as dry_run/],
    [flowOf([shell("a")], { inputs: { n: { type: "integer", default: "ten" } } }), /n has a default that does not fit/],
    ...["PATH", "IFS", "https_proxy", "GIT_DIR", "PS4", "SKILL_DIR"].map((name): [Flow, RegExp] => [
      flowOf([shell("a")], { inputs: { [name]: {} } }),
      /would steer/,
    ]),
  ])("%#: %o is refused", async (flow, message) => {
    expect((await checkFlow(flow)).map((problem) => problem.message)).toEqual([expect.stringMatching(message)]);
  });

  test("a template's own names, and inputs such as path, are fine", async () => {
    const text =
      "{% for k, v in inputs.items() %}{{ k }}{{ loop.index }}{% endfor %}{% set t = path | truncate(length=9) %}{{ t }}";
    expect(await checkFlow(flowOf([shell("a"), prompt(text)], { inputs: { path: {}, URL: {} } }))).toEqual([]);
  });

  test("a cycle is found exactly when there is one, at any length", async () => {
    const graphs = fc.array(fc.subarray([0, 1, 2, 3, 4], { maxLength: 2 }), { minLength: 5, maxLength: 5 });
    await fc.assert(
      fc.asyncProperty(graphs, async (needs) => {
        const goesOn = (at: number, left: number): boolean =>
          left === 0 || (needs[at] ?? []).some((next) => goesOn(next, left - 1));
        const flow = flowOf(needs.map((ids, at) => shell("a", { id: `${at}`, needs: ids.map(String) })));
        expect((await checkFlow(flow)).length > 0).toBe(needs.some((_, at) => goesOn(at, 6)));
      }),
      { seed: 1 },
    );
    const ring = flowOf([shell("a", { needs: ["step10000"] }), ...Array(9999).fill(shell("a"))]);
    expect(await checkFlow(ring)).toMatchObject([{ message: expect.stringMatching(/^there is a cycle.{0,300}$/) }]);
  });
});

describe("JSON", () => {
  test("a saved flow loads as the same objects", () => {
    const steps = [
      shell("date", { id: "a", retries: 1 }),
      step.toolkit("go", ["web"], { needs: ["a"] }),
      step.tool("a.b", { X_y: 1 }),
    ];
    const flow = workflow({ name: "w", inputs: { n: { type: "integer", minimum: 1 } }, concurrency: 2 }, steps);
    const path = `${scratch()}/saved.json`;
    saveFlow(path, flow);
    expect(loadFlow(path)).toEqual(flow);
    expect(JSON.parse(flowToJson(flow)).version).toBe(1);
  });

  test("a BOM, UTF-16, comments and another letter case read the same", () => {
    const text = '\ufeff{\r\n// today\r\n"Steps": [{"Kind": "Shell", "Script": "date"},]}';
    const folder = scratch({ "a/f.json": text, "b/f.json": Buffer.from(text, "utf16le") });
    for (const name of ["a", "b"]) expect(loadFlow(`${folder}/${name}/f.json`)).toEqual(pipeline("f", [shell("date")]));
  });

  test.each([
    [{ version: 2, steps: [] }, /from a newer ask/],
    [[], /top level must be an object/],
    [{ steps: [], inputs: { n: { type: "int" } } }, /inputs.n.type must be one of string, integer/],
    [{ dependencies: {} }, /steps is missing/],
    [{ steps: [{ kind: "bash" }] }, /steps.0.kind must be one of shell/],
    [{ steps: [{ kind: "shell", script: "a", need: [] }] }, /steps.0.need is not a field/],
    [{ steps: [{ kind: "shell", script: "a", needs: "b" }] }, /steps.0.needs must be a list/],
    [{ steps: [], inputs: { a: "text" } }, /inputs.a must be an object/],
    [{ steps: [{ id: "a", prompt_template: "x", child_ids: ["b"] }] }, /child b, but no step has that id/],
    [
      { steps: [{ type: "ToolStep", prompt_template: "x", tool: { type: "SqlClientTool", engine_url: "u" } }] },
      /has settings \(engine_url\)/,
    ],
  ])("%j is refused", (value, message) => expect(() => flowFromJson(value)).toThrow(message));

  test("any JSON gives a flow that can be checked, or a usage error", async () => {
    const field = fc.constantFrom(
      "id",
      "needs",
      "when",
      "schema",
      "context",
      "env",
      "input",
      "tools",
      "child_ids",
      "tool",
      "type",
    );
    const start = fc.constantFrom<object>(shell("a"), prompt("a"), step.tool("a.b"), { prompt_template: "a" });
    const steps = fc.array(
      fc.tuple(start, fc.dictionary(field, fc.jsonValue(), { maxKeys: 1 })).map(([a, b]) => ({ ...a, ...b })),
      { maxLength: 2 },
    );
    await fc.assert(
      fc.asyncProperty(fc.oneof(fc.jsonValue(), fc.record({ steps })), async (value) => {
        const outcome = await (async () => checkFlow(flowFromJson(value)))().catch((error) => error);
        expect(Array.isArray(outcome) || outcome.kind === "usage").toBe(true);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test("Skatepark's workflow runs, with edges written at either end", async () => {
    const { run, server, sent } = await stage({ script: ["Atlantis", "Nemo", "The end"] });
    const flow = flowFromJson({
      prompt_driver: { temperature: 0.5, type: "OpenAiPromptDriver" },
      steps: [
        {
          id: "tale",
          type: "PromptStep",
          parent_ids: ["place"],
          child_ids: [],
          prompt_template: "{{ inputs['hero'] }} of {{ inputs['place'] }}",
        },
        {
          id: "place",
          type: "PromptStep",
          parent_ids: [],
          child_ids: ["hero"],
          prompt_template: "Invent {{ words|join(', ') }}",
          context: { words: ["sea", "salt"] },
        },
        {
          id: "hero",
          type: "PromptStep",
          parent_ids: [],
          child_ids: ["tale"],
          prompt_template: "Who lives in {{ inputs['place'] }}?",
        },
      ],
    });
    expect((await run(flow)).text).toBe("The end");
    expect([0, 1, 2].map(sent)).toEqual(["Invent sea, salt", "Who lives in Atlantis?", "Nemo of Atlantis"]);
    expect(server.requests[0]?.body.temperature).toBe(0.5);
  });

  test("Skatepark's memory is refused with the way to have one", () => {
    const flow = { memory: { type: "PipelineMemory" }, steps: [{ prompt_template: "go" }] };
    expect(() => flowFromJson(flow)).toThrow("pass --memory NAME");
  });

  test("Skatepark's tool steps become toolkit steps", () => {
    const steps = [
      { type: "ToolkitStep", prompt_template: "go", tools: [{ type: "CalculatorTool" }, { type: "WikiTool" }] },
    ];
    expect(flowFromJson({ steps }).steps).toEqual([step.toolkit("go", ["calculator", "wikipedia"])]);
  });
});

test("a typed value comes through whole, and words after -- are arguments", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (value) => {
      expect(splitWords([`key=${value}`, `key=${value}`], 1)).toEqual({
        pairs: [["key", value]],
        args: [`key=${value}`],
      });
    }),
    { seed: 1 },
  );
});
