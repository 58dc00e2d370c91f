import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Pace } from "../../../src/base/pace.ts";
import type { ApprovalRequest } from "../../../src/core/gate.ts";
import { lacks } from "../../support/programs.ts";
import { scratch } from "../../support/scratch.ts";
import { stage } from "./stage.ts";

const BIG = "seq 9000 > big.iso; echo s > small; printf 'rm big.iso' > clean; chmod +x clean";
const SMALL_FILES = { fileMegabytes: 0.01 };

/** What the user is shown for a command, which they refuse. */
async function questionFor(command: string) {
  let shown: ApprovalRequest | undefined;
  const approve = async (request: ApprovalRequest) => {
    shown = request;
    return { type: "refuse" } as const;
  };
  await stage(BIG, SMALL_FILES, { auto: false, approver: { approve } }).task(command);
  return { level: shown?.effect.risk.level, uncovered: shown?.uncovered?.join("; ") };
}

describe("the question says what undo will not cover", () => {
  test.each([
    ["rm small", "change", /^$/],
    ["./clean", "change", /^big\.iso \(.*over the limit[^;]*(; other folders)?$/],
    ["curl -s example.com", "change", /(^|; )the network$/],
    ["git push", "danger", /the network$/],
    ["kill 12345", "change", /\); processes$/],
    ["touch /var/tmp/no/such", "change", /^\/var\/tmp\/no\/such \(outside the working folder\)$/],
    ["echo 1 >> big.iso", "change", /^big\.iso/],
    ["mv big.iso other", "change", /^big\.iso/],
    ["rm big.iso", "danger", /^big\.iso/],
    ["rm ./*.iso", "danger", /^big\.iso/],
    ["echo 1 > big.iso", "danger", /^big\.iso/],
    ["mv small big.iso", "danger", /^big\.iso/],
    ["find . -name '*.iso' -delete", "danger", /^big\.iso/],
  ])("%s", async (command, level, uncovered) => {
    expect(await questionFor(command)).toEqual({ level, uncovered: expect.stringMatching(uncovered) });
  });

  test.each([
    ["rm small", [], []],
    ["curl -s example.com > page", [], ["the network"]],
    ["rm small", ["send"], ["the network", "processes"]],
  ])("a run with the step %s, and those of other kinds: %j", async (text, omitted, beyond) => {
    let uncovered: readonly string[] | undefined;
    const approve = async (request: ApprovalRequest) => {
      uncovered = request.uncovered;
      return { type: "refuse" } as const;
    };
    const commands = { steps: [{ text, env: {}, parents: [] }], omitted };
    await stage("touch small", {}, { auto: false, approver: { approve } }).perform(({ gate }) =>
      gate.pass({ kind: "steps", text, risk: { level: "change", reason: "writes" }, commands }),
    );
    expect(uncovered?.filter((what) => what !== "other folders")).toEqual(beyond);
  });
});

describe("in a folder that is slow to measure", () => {
  /** The first look at it takes over a second. The user approves a `change`, and nothing more. */
  function slow() {
    const asked: string[] = [];
    const approve = async ({ effect, uncovered }: ApprovalRequest) => {
      asked.push(`${effect.risk.level}: ${uncovered?.join("; ")}`);
      return { type: effect.risk.level === "change" ? "approve" : "refuse" } as const;
    };
    const staged = stage(`${BIG}; touch {1..300}`, SMALL_FILES, { auto: false, approver: { approve } });
    const { rest } = Pace.prototype;
    vi.spyOn(Pace.prototype, "due", "get").mockReturnValueOnce(true);
    vi.spyOn(Pace.prototype, "rest").mockImplementationOnce(async function (this: Pace) {
      await sleep(1100);
      return rest.call(this);
    });
    onTestFinished(() => void vi.restoreAllMocks());
    return { ...staged, asked };
  }

  test("the question does not wait, and the change is undone all the same", async () => {
    const { task, asked, has, undo, changes } = slow();
    await task("rm small");
    expect([asked, has("small")]).toEqual([[expect.stringMatching(/^change: .*measured once you approve/)], false]);
    await undo();
    expect(changes()).toEqual({});
  });

  test("what cannot be saved gets a second question", async () => {
    const { task, asked, has } = slow();
    await task("rm big.iso");
    expect(asked).toEqual([expect.stringMatching(/^change: /), expect.stringMatching(/^danger: big\.iso/)]);
    expect(has("big.iso")).toBe(true);
  });
});

describe("a file over the limit", () => {
  test.skipIf(lacks("bwrap"))("is not destroyed under --auto, though only a rehearsal can tell", async () => {
    const { task, has } = stage(BIG, SMALL_FILES);
    expect((await task("./clean")).error?.message).toContain("danger: it destroys what undo cannot save: big.iso");
    expect(has("big.iso")).toBe(true);
  });

  test("is reported once it is gone, and again by undo", async () => {
    const { task, undo, notices, has } = stage(BIG, SMALL_FILES, { allowDanger: true });
    await task("rm big.iso small");
    expect(notices).toEqual([expect.stringMatching(/not saved.*big\.iso/)]);
    expect((await undo()).lost).toEqual(["big.iso"]);
    expect(has("small")).toBe(true);
  });

  test("goes back when it was only moved", async () => {
    const { task, undo, changes, notices } = stage(BIG, SMALL_FILES);
    await task("mkdir to; mv big.iso to");
    await undo();
    expect([changes(), notices]).toEqual([{}, []]);
  });
});

describe("in a folder too large to save whole", () => {
  const HOME = `mkdir photos notes; touch photos/{1..30}; echo n | tee notes/a notes/b other
    printf 'rm notes/b' > clean; chmod +x clean`;
  const FEW = { folderEntries: 10 };

  test.for(["rm -r notes; echo x > new", "mv photos pictures", "sed -i.bak s/n/m/ notes/*"])(
    "what the command names is undone: %s",
    async (command) => {
      const { task, undo, changes, notices } = stage(HOME, FEW);
      await task(command);
      await undo();
      expect([changes(), notices]).toEqual([{}, []]);
    },
  );

  test.skipIf(lacks("bwrap"))("and so is what the preview names", async () => {
    const { task, undo, changes } = stage(HOME, FEW);
    await task("./clean");
    await undo();
    expect(changes()).toEqual({});
  });

  test("a change that nothing named is reported, and is not taken for the task's", async () => {
    const { perform, undo, sh, notices, read } = stage(HOME, FEW);
    await perform(({ gate }) => gate.cover({ text: "code" }, () => sh("echo changed > other; touch new")));
    expect(notices).toEqual([expect.stringMatching(/not saved.*other/)]);
    await undo();
    expect(read("other")).toBe("changed\n");
  });
});

describe("a tool's changes are undone", () => {
  test.each([undefined, () => ["a", "new"]])("whether or not it names them (%#)", async (writes) => {
    const { perform, undo, changes, folder } = stage("echo old > a");
    const run = () => {
      for (const name of ["a", "new"]) writeFileSync(join(folder, name), "tool");
      throw new Error("It fails half-way");
    };
    await perform((context) => context.runTool({ name: "t", description: "", writes, run }, {}));
    expect(changes()).toHaveProperty("new");
    await undo();
    expect(changes()).toEqual({});
  });
});

test("two asks at work in one folder each undo their own changes", async () => {
  const { task, open, undo, place, read } = stage("echo old | tee a b");
  const signals = scratch();
  const slow = task(`echo new > a; until [ -e ${signals}/go ]; do sleep 0.02; done`);
  while (read("a") !== "new\n") await sleep(10);
  await open().task("echo new > b");
  writeFileSync(join(signals, "go"), "");
  await slow;
  expect(place.store.records()).toHaveLength(2);
  await undo();
  expect([read("a"), read("b")]).toEqual(["old\n", "new\n"]);
  await undo();
  expect([read("a"), read("b")]).toEqual(["old\n", "old\n"]);
});

test("an interrupted command is undone", async () => {
  const { assistant, undo, has, changes } = stage("echo old > a");
  const stop = new AbortController();
  const running = assistant.runCommand("rm a; sleep 60", { signal: stop.signal });
  while (has("a")) await sleep(10);
  stop.abort();
  await running;
  await undo();
  expect(changes()).toEqual({});
});
