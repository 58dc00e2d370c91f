import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runs, setUp } from "../../support/cli.ts";
import { lacks } from "../../support/programs.ts";
import { writeFiles } from "../../support/scratch.ts";
import { lacksSshd, startSshd } from "../../support/sshd.ts";

const TIDY = "cd build\nrm -f *.log";
const skill = (step: string) => `---\nname: job\ndescription: A job\n---\n\`\`\`sh step\n${step}\n\`\`\`\n`;
const files = {
  "a.log": "kept",
  "tidy.md": skill(TIDY),
  "count.md": skill("cat nosuch | wc -l"),
  "none.md": skill("grep x a.log | wc -l"),
};

describe("a failure does not pass for success", () => {
  test("in a model's command, where the model is told which part it was", async () => {
    const user = await setUp([runs(TIDY), runs("cat nosuch | wc -l", { final: true }), "There is none."], { files });
    expect((await user.ask(["--auto", "tidy up"])).stdout).toBe("There is none.\n");
    expect(user.read("a.log")).toBe("kept");
    expect(user.sent(2)).toContain("This part failed: cat nosuch");
  });

  test("in a skill's step, in the sandbox and on a host", async ({ onTestFinished }) => {
    const sshd = lacksSshd ? undefined : await startSshd(["a"]);
    onTestFinished(() => sshd?.close());
    const user = await setUp(null, { files, env: sshd && { PATH: sshd.PATH } });
    if (sshd) writeFiles(sshd.at("a"), files);
    const onHost = sshd ? [["--host", "a", "--allow-danger"]] : [];
    for (const place of [[], ...(lacks("bwrap") ? [] : [["--sandbox"]]), ...onHost]) {
      const run = (name: string) => user.ask(["run", name, "--auto", ...place]);
      expect(await run("./tidy.md")).toMatchObject({ status: 1, stderr: expect.stringContaining("cd build") });
      expect(await run("./count.md")).toMatchObject({ status: 1, stdout: "" });
      expect(await run("./none.md")).toMatchObject({ status: 0, stdout: "0\n" });
    }
    expect([user.read("a.log"), !sshd || existsSync(sshd.at("a", "a.log"))]).toEqual(["kept", true]);
  }, 60_000);

  test.skipIf(lacks("bwrap"))("in a rehearsal", async () => {
    const user = await setUp([runs(TIDY)], { files });
    for (const args of [
      ["-n", "tidy up"],
      ["run", "-n", "./tidy.md"],
    ]) {
      const { stdout } = await user.ask(args);
      expect(stdout).toContain("No such file or directory");
      expect(stdout).not.toContain("a.log");
    }
  });
});

describe.skipIf(process.platform !== "linux")("the shipped skills take any file name", () => {
  const withOddNames = async () => {
    const user = await setUp(null, { env: { LC_ALL: "C.UTF-8" } });
    for (const name of ["two\nlines", "caf\xe9", "back\\slash", "a:1: b", "plain"])
      writeFileSync(Buffer.from(join(user.folder, name), "latin1"), Buffer.from("  # TODO: th\xe9\n", "latin1"));
    const lines = async (...args: string[]) => {
      const { stdout, exitCode } = await user.start(["run", ...args], { encoding: "latin1" });
      expect(exitCode).toBe(0);
      return String(stdout).trimEnd().split("\n").sort();
    };
    return { user, lines };
  };

  test("big-files", async () => {
    const names = (await (await withOddNames()).lines("big-files")).map((line) => line.replace(/^ +[\d.]+ KB {2}/, ""));
    expect(names).toEqual(["$'./two\\nlines'", "./a:1: b", "./back\\slash", "./caf\xe9", "./plain"]);
  });

  test("duplicate-files", async () => {
    const names = await (await withOddNames()).lines("duplicate-files");
    expect(names).toEqual(["$'./two\\nlines'", "./a:1: b", "./back\\\\slash", "./caf\xe9", "./plain"]);
  });

  test("todo-comments", async () => {
    const names = ["$'two\\nlines'", "a:1: b", "back\\slash", "caf\xe9", "plain"];
    expect(await (await withOddNames()).lines("todo-comments")).toEqual(
      names.map((name) => `${name}:1: # TODO: th\xe9`),
    );
  });

  test.skipIf(lacks("unzip") || lacks("python3")).each([
    ["-odd\nname.zip", "zipfile.ZipFile(sys.argv[1], 'w').write('two\\nlines')"],
    ["-odd\nname.tar", "t = tarfile.open(sys.argv[1], 'w'); t.add('two\\nlines'); t.close()"],
  ])("extract-archive, with %j", async (file, pack) => {
    const { user, lines } = await withOddNames();
    execFileSync("python3", ["-c", `import sys, tarfile, zipfile; ${pack}`, `./${file}`], { cwd: user.folder });
    await lines("extract-archive", `file=${file}`, "--auto");
    expect(existsSync(join(user.folder, "-odd\nname", "two\nlines"))).toBe(true);
  });

  test("extract-archive does not put an archive's one folder inside another of its name", async () => {
    const { user, lines } = await withOddNames();
    execFileSync("sh", ["-c", "mkdir kit && touch kit/a && tar -cf kit.tar kit && rm -r kit"], { cwd: user.folder });
    await lines("extract-archive", "file=kit.tar", "--auto");
    expect(existsSync(join(user.folder, "kit", "a"))).toBe(true);
  });
});
