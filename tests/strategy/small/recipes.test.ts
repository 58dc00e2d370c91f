import { execSync } from "node:child_process";
import { mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { rewritten, setUpSmall, solverIn } from "./stage.ts";

const files = {
  "scans/1998-03-01.txt": "Sender: Uma\npaid: yes\n",
  "scans/1998-07-02.txt": "Sender: Bo\npaid: no\nSee map.png, [[rota]] and [[gone]].\nhttps://example.test/far.png\n",
  "scans/2003-07-03.txt": "Sender: Uma\npaid: yes\n",
  "scans/blank.txt": "",
  "art/map.png": "\0map",
  "art/Tax Form.png": "\0a longer picture",
  "art/sea.jpeg": "\0sea",
  "rota.md": "# Rota\n- [ ] sweep\n- [x] mop\n- [ ] dust\n",
  "guests.txt": "Uma\nbo\nAl\nUma\n",
  "north.csv": "day,rain\n2020-02-01,10\n",
  "south.csv": "day,rain\n2020-01-01,9\n",
  "hits.log": "10.0.0.1 GET /a 200\n10.0.0.2 GET /b 404\n10.0.0.2 GET /c 404\n10.0.0.2 GET /b 404\n",
  "cover.gif": "\0gif",
  "main.py": "import osmium\n",
  "tool.py": "import os\n",
  "vendor/lib.py": "",
};
const solve = solverIn(files, (folder) => utimesSync(join(folder, "scans/1998-03-01.txt"), 1e9, 1e9));
/** The model names the subject, and its own command would fail. */
const asked = (subject = "the files") => Array(4).fill(`Question about ${subject}: $ false`);
const ordered = (subject = "the files") => Array(4).fill(`Change to ${subject}: $ false`);
const tree = ({ folder }) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => statSync(join(folder, path)).isFile());
const difference = (user) => [
  ...Object.keys(files).flatMap((path) => (user.has(path) ? [] : `-${path}`)),
  ...tree(user).flatMap((path) => (path in files ? [] : `+${path}`)),
];

describe("a question about files", () => {
  it.each([
    ["how many pictures are in art", "3"],
    ["how many scans from july", "2"],
    ["how many txt files, not counting scans", "1"],
    ["which files are 0 bytes", "./scans/blank.txt ./vendor/lib.py"],
    ["which scans are older than 2 years", "scans/1998-03-01.txt"],
    ["what is the biggest picture", "17 ./art/Tax Form.png"],
    ["which folder has the most files", "4 scans/"],
    ["which pngs are not used anywhere", "./art/Tax Form.png"],
    ["which scans are duplicates", "= scans/1998-03-01.txt scans/2003-07-03.txt"],
    ["which scans are paid", "scans/1998-03-01.txt scans/2003-07-03.txt"],
    ["which python files don't use os", "main.py"],
    ["any broken links in the scans", "gone"],
    ["which python files have no tests", "./main.py ./tool.py ./vendor/lib.py"],
    ["which gifs are empty", "There are none."],
    ["what is left on the rota", "- [ ] dust - [ ] sweep"],
    ["how many tasks are done", "1"],
    ["which ip has the most hits", "3 10.0.0.2"],
    ["which pages gave a 404", "/b /c"],
    ["how many different ips are in the log", "2"],
  ])("%j is answered %j", async (request, expected) => {
    const { answer } = await solve(request, asked());
    const sorted = (text) => text.split(/\s+/).sort();
    expect(sorted(answer)).toEqual(sorted(expected));
  });

  it("is not answered with the name of a file that it asks to look into", async () => {
    expect((await solve("find the date inside cover.gif", asked())).status).toBe("failed");
  });

  it("is put into English by the model first", async () => {
    const script = ["Meaning: How many pictures are there?\nCount of the files: $ false"];
    expect((await solve("wie viele bilder", script)).answer).toBe("4");
  });
});

describe("an order for files", () => {
  it.each([
    ["delete the empty scans", "-scans/blank.txt"],
    ["delete the .py files", "-main.py -tool.py"],
    ["delete the oldest scan", "-scans/1998-03-01.txt"],
    ["delete the .txt files in this folder only", "-guests.txt"],
    ["delete the vendor folder", "-vendor/lib.py"],
    ["move the 2003 scans to a folder called late", "-scans/2003-07-03.txt +late/2003-07-03.txt"],
    ["make a folder old and move the pictures there", "-cover.gif +old/cover.gif"],
    ["copy the map to plan.png", "+art/plan.png"],
    ["rename the .jpeg files to .jpg", "-art/sea.jpeg +art/sea.jpg"],
    ["lowercase the names in art, with dashes instead of spaces", "-art/Tax Form.png +art/tax-form.png"],
    ["pack the scans older than 2 years into all.tar, then delete them", "-scans/1998-03-01.txt +all.tar"],
    ["pack cover.gif into c.tar and delete it", "-cover.gif +c.tar"],
    ["pack cover.gif into c.tar and put it in a new folder called out", "+out/c.tar"],
  ])("%j comes to %j", async (request, expected) => {
    const user = await solve(request, ordered());
    expect([user.status, difference(user).join(" ")]).toEqual(["done", expected]);
  });

  it.each([
    "delete the blurred scans",
    "delete the old scans",
    "delete the scan",
    "delete the current files",
    "delete the unused files",
    "delete the duplicate scans",
    "delete the oldest scans",
    "delete the empty files and the gifs",
    "delete the pngs in art and scans",
    "clean up scans",
    "clean up the python files",
    "remove guests.txt from the repo",
    "empty this file",
    "empty the scans folder",
    "move main.py to vendor/lib.py",
    "move main.py to the parent folder",
    "copy main.py to the clipboard",
    'create vendor/lib.py with "x"',
  ])("%j is left to the model", async (request) => {
    const user = await solve(request, ordered());
    const texts = Object.keys(files).map((path) => user.read(path));
    expect([user.status, difference(user), texts]).toEqual(["failed", [], Object.values(files)]);
  });

  it("takes no file for the lines that the step before has edited", async () => {
    const user = await solve('append "Cy" to guests.txt, then remove that line', ordered());
    expect([user.status, user.read("guests.txt")]).toEqual(["failed", `${files["guests.txt"]}Cy\n`]);
  });

  it("is left to the model where a hint of the user's bears on it", async () => {
    const user = await setUpSmall(Array(2).fill("Change to the files: $ mv cover.gif bin.gif"), { files });
    mkdirSync(join(user.home, "hints"));
    writeFileSync(join(user.home, "hints/bin.md"), "To delete gifs, never use rm. Rename them.\n");
    await user.ask(["--auto", "delete the gifs"]);
    expect(tree(user)).toContain("bin.gif");
  });
});

describe("an order for lines", () => {
  it.each([
    ["sort the guests", "guests.txt", "Al\nbo\nUma\nUma\n"],
    ["dedupe the guests and then sort it", "guests.txt", "Al\nbo\nUma\n"],
    ["merge north.csv and south.csv into all.csv", "all.csv", "day,rain\n2020-02-01,10\n2020-01-01,9\n"],
    ["merge the csvs into all.csv, then sort it by rain", "all.csv", "day,rain\n2020-01-01,9\n2020-02-01,10\n"],
    ["empty the log file (keep the file)", "hits.log", ""],
    ["create NOTES.md with the line '$(date) `x`'", "NOTES.md", "$(date) `x`\n"],
    ["add the art folder and *.tmp to .gitignore", ".gitignore", "art/\n*.tmp\n"],
    ["move the finished tasks to done.md", "rota.md", "# Rota\n- [ ] sweep\n- [ ] dust\n"],
    ["save the paths that gave a 404 to lost.txt, then sort it", "lost.txt", "/b\n/c\n"],
    ["rename rota.md to duty.md and update the links", "scans/1998-07-02.txt", expect.stringContaining("[[duty]]")],
  ])("%j leaves %s as %j", async (request, path, text) => {
    const user = await solve(request, ordered());
    expect([user.status, user.read(path)]).toEqual(["done", text]);
  });

  it("goes on with the copy that the step before has made", async () => {
    const script = [ordered()[0], "Change to the text in scans/2003-07-03.txt", rewritten("Sender: Cy", "paid: yes")];
    const { read } = await solve("copy the 2003 scan to new.txt and set its sender to Cy", script);
    expect([read("scans/new.txt"), read("scans/2003-07-03.txt")]).toEqual([
      "Sender: Cy\npaid: yes\n",
      files["scans/2003-07-03.txt"],
    ]);
  });
});

describe("in a repository", () => {
  const history = `git init -qb main && git config user.name Me && git config user.email me@example.test
    save() { git add -A && git commit -qm "$2" --author "$1 <x@example.test>"; }
    save 'Uma Ek' Start && git tag v1.0 && git branch done
    printf 'port = 1\\nwait = 9\\n' > app.conf && save 'Bo Lin' 'Wait longer'
    printf 'port = 2\\nwait = 9\\n' > app.conf && save 'Uma Ek' 'Move the port'
    git checkout -qb spike && echo a > spike.txt && save 'Bo Lin' Spike && git checkout -q main
    echo b >> site.css && echo b >> page.html && echo c > scratch.txt`;
  const start = { "app.conf": "port = 1\nwait = 5\n", "site.css": "a\n", "page.html": "a\n" };
  const inRepository = solverIn(start, (cwd) => execSync(history, { cwd }));
  const git = ({ folder }, command) => execSync(`git ${command}`, { cwd: folder, encoding: "utf8" }).trim();

  it.each([
    ["which branch isn't merged into main", /^spike$/],
    ["what is the latest tag", /^v1.0$/],
    ["any untracked files", /^scratch.txt$/],
    ["what is staged", /^Nothing is staged.$/],
    ["which files changed since the last commit", /^page.html\nsite.css$/],
    ["how many files are tracked", /^3$/],
    ["how many commits since v1.0", /^2$/],
    ["how many commits does bo have", /^1$/],
    ["how many commits is spike ahead of main", /^1$/],
    ["who has the most commits", /^2 Uma Ek$/],
    ["which files did the last commit touch", /^app.conf$/],
    ["who changed wait to 9", /^\w+ [\d-]+ Bo Lin: Wait longer$/],
  ])("%j is answered %s", async (request, expected) => {
    expect((await inRepository(request, asked("git"))).answer).toMatch(expected);
  });

  it.each(["how many merge commits are there", "how many commits did I make", "when was the last push"])(
    "%j is left to the model",
    async (request) => {
      expect((await inRepository(request, asked("git"))).status).toBe("failed");
    },
  );

  it.each([
    ['commit the css change with the message "Tint"', "Tint\n\nsite.css"],
    ['delete app.conf and commit that as "Go"', "Go\n\napp.conf"],
    ["commit everything, message All of it", "All of it\n\npage.html\nscratch.txt\nsite.css"],
    ["commit everything with a sensible message", "Move the port\n\napp.conf"],
  ])("after %j the last commit is %j", async (request, expected) => {
    expect(git(await inRepository(request, ordered("the files")), "log -1 --name-only --format=%s")).toBe(expected);
  });

  it("the edits of the described file alone are thrown away", async () => {
    const { read } = await inRepository("throw away my css edits", ordered("git"));
    expect([read("site.css"), read("page.html")]).toEqual(["a\n", "a\nb\n"]);
  });
});
