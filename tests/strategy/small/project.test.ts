import { describe, expect, it } from "vitest";
import { rewritten, setUpSmall, solverIn } from "./stage.ts";

const ENV = "MAIL_HOST=mx.old.example\r\nCACHE_SIZE=5\r\nPAY_TOKEN=k3v9x7q1z5w8r2t6\r\n";
const hit = (path, status, size) =>
  `10.0.0.1 - - [01/May/2020:10:00:00 +0000] "GET ${path} HTTP/1.1" ${status} ${size}\n`;
const essay = (date, topics, score) => `date: ${date}\ntopics: [${topics}]\nscore: ${score}\n`;
const files = {
  ".env": ENV,
  ".env.example": "MAIL_HOST=\nCACHE_SIZE=\nPAY_TOKEN=\nMAP_STYLE=\n",
  ".ruby-version": "3.1.4\n",
  "site.ini":
    "relay = mx.old.example\nTIME_ZONE = Asia/Baku\nbanner = true\n[web]\nretries = 1\n[queue]\nretries = 1\n",
  "stack.yml": "workers:\n  alpha:\n    memory: 1g\n  beta:\n    image: b\nvolumes:\n  gamma:\n",
  "lib/tide.py":
    'import os\ndef high():\n    return os.getenv("PORT_NAME")\ndef low():\n    return os.environ["DEPTH"]\n',
  "lib/main.py": "from tide import high\nfrom lib.tide import low\nprint('tide')\nfrom sea.tide import wave\n",
  "web/oar.js": "",
  "web/pages/row.js": 'import "../oar";\nimport "boats/oar";\nimport "./oar";\n',
  "web/words.txt": "The wieght is low.\nSo is its wieght.\n",
  "web/quay.js": "start();\n  debugger;\n// FIXME: tide\n// TODO: moor\n",
  "checks/test_a.py": "def test_one():\n    pass\ndef helper():\n    pass\n",
  "checks/test_b.py": "def test_two():\n    pass\n",
  "web.log": hit("/a", 200, 410) + hit("/b", 410, 9) + hit("/c", 502, 9) + hit("/d", 503, 9),
  "mail.log": `${"08:00 INFO sent by mx.old.example\n".repeat(12)}09:00 WARN slow\n10:00 WARN full\n11:00 INFO sent\n`,
  "essays/owls.md": essay("2021-03-01", "birds, night sky", 9),
  "essays/moons.md": essay("2022-01-05", "night sky", 10),
  "essays/wrens.md": essay("2020-06-09", "song, night sky", 4),
  "diary/a.txt": "Ran 5 km.\nCycled 30 km.\n",
  "diary/b.txt": "A run of 2 km.\n",
  "permits/boat-2019.pdf": "\0",
  "permits/boat-2020.PDF": "\0",
  "permits/car-2020.pdf": "\0",
  "scan.pdf": "\0",
  "scan (1).pdf": "\0",
  "days/2020-02-02.md": "Sunday\nSaw a heron. Wieght: high.\nBack to [[heron-log]].\n",
  "days/heron-log.md": "Gray herons\n",
  "web/ask.js": 'const DESK = "desk@old.example";\n',
  "web/foot.txt": "Write to desk@old.example.\n",
  "form.txt": "Signed,\n[YOUR NAME]\n",
  "pins.txt": "saw==1\ndrill\n",
  "proxy/a.conf": "listen 1;\n",
  "proxy/b.conf": "listen 2;\nmax_body 1m;\n",
  "fleet.json": JSON.stringify(
    { boats: ["Ark", "Bee", "Cod", "Dab", "Eel", "Fry"].map((name, at) => ({ name, berths: at + 2 })) },
    null,
    2,
  ),
};
const solve = solverIn(files);
const asked = Array(4).fill("Question about the files: $ false");
const ordered = Array(4).fill("Change to the files: $ false");
const open = (path) => `Change to the text in ${path}`;

describe("a question about a project", () => {
  it.each([
    ["how many tests are there", "2"],
    ["where is high defined", "./lib/tide.py:2:def high():"],
    ["which functions are in tide.py", "def high():\ndef low():"],
    ["what env vars does the app use", "DEPTH\nPORT_NAME"],
    ["which keys of .env.example are missing in .env", "MAP_STYLE"],
    ["what is the cache size in .env", "CACHE_SIZE=5"],
    ["which workers have no memory", "beta"],
    ["which pages gave a 410", "/b"],
    ["which pages gave a 5xx", "/c\n/d"],
    ["what is the latest essay", "2022-01-05 essays/moons.md"],
    ["what is the most common topic", "3 night sky"],
    ["which essay has the highest score", "10 essays/moons.md"],
    ["how many km did i run", "7"],
  ])("%j is answered %j", async (request, expected) => {
    expect((await solve(request, asked)).answer).toBe(expected);
  });

  it("counts a status, and not a size with the same figures", async () => {
    const script = ["Count of the text in web.log", "$ cat web.log | grep -i 410 | wc -l"];
    expect((await solve("how many 410s are in web.log", script)).answer).toBe("1");
  });

  it("is not answered by the version that the machine has", async () => {
    const { answer, sent } = await solve("which ruby does this need", [
      "Question about the system: $ ruby -v",
      "3.1.4",
    ]);
    expect([answer, sent(1)]).toEqual(["3.1.4", expect.stringContaining("3.1.4")]);
  });

  it("finds a word that a file parts with an underscore", async () => {
    const { sent } = await solve("what is the timezone", ["Question about the text in site.ini", "Asia/Baku"]);
    expect(sent(0)).toContain("occur in: site.ini");
  });

  it("shows the model only the last of a log's lines where that is asked for", async () => {
    const { sent } = await solve("when was the last warn", ["Question about the text in mail.log", "10:00"]);
    expect(sent(1)).toMatch(/\nmail.log:\n10:00 WARN full\n+Answer/);
  });

  it("does not have the model read what is absent", async () => {
    const script = ["Question about the text in pins.txt", "$ cat pins.txt | grep -v =="];
    expect((await solve("which pins are not exact", script)).answer).toBe("drill");
  });

  it.each([
    ["when is the form signed", "form.txt", "Signed"],
    ["what is the phone in the form", "form.txt", "No phone is provided in the signed form."],
    ["what are the pins", "pins.txt", "drill\nhammer"],
  ])("%j of %s is not answered %j", async (request, path, answer) => {
    const script = [`Question about the text in ${path}`, answer, ...Array(6).fill("NONE")];
    expect((await solve(request, script)).status).toBe("failed");
  });

  it("about a day is answered with the file that has its date", async () => {
    const { answer } = await solve("when did i see a heron", [
      "Question about the text in days/2020-02-02.md",
      "Sunday",
    ]);
    expect(answer).toBe("Sunday (days/2020-02-02.md)");
  });

  it("fails where the model says that it does not know", async () => {
    const script = ["Question about general knowledge: I'm not sure what that costs."];
    expect((await solve("what is a locker worth", script)).status).toBe("failed");
  });

  it("for notes in the code finds each kind", async () => {
    const { answer } = await solve("any todos or fixmes in quay.js", ["Question about the text in web/quay.js"]);
    expect(answer).toBe("3:// FIXME: tide\n4:// TODO: moor");
  });

  it("takes a request that only names a thing for a question", async () => {
    const script = [
      "Meaning: Set the relay.\nChange to the text in site.ini",
      "Question about the text in site.ini",
      "mx.old.example",
    ];
    expect((await solve("relay", script)).answer).toBe("mx.old.example");
  });
});

describe("a file of secrets", () => {
  const leaks = ({ server }) => JSON.stringify(server.requests).includes("k3v9x7");

  it.each(["set the cache size to 9", "change CACHE_SIZE to 9 in .env"])("is changed unseen by %j", async (request) => {
    const user = await solve(request, ordered);
    expect([user.read(".env"), leaks(user)]).toEqual([ENV.replace("=5", "=9"), false]);
  });

  it("that lacks the setting is no success", async () => {
    const { status, read } = await solve("set the pool size to 9 in .env", ordered);
    expect([status, read(".env")]).toEqual(["failed", ENV]);
  });

  it("is part of a replacement everywhere, and a log is not", async () => {
    const user = await solve("replace mx.old.example with mx.new.example everywhere", [open("site.ini")]);
    const places = [".env", "site.ini", "mail.log"].filter((path) => user.read(path).includes("mx.new"));
    expect([places, leaks(user)]).toEqual([[".env", "site.ini"], false]);
  });

  it("has a word replaced where it is a name or a whole value, but never in a password", async () => {
    const kept = "DB_PASSWORD=heron\nDB_URL=sql://me:heron@db/x\nFLOCK=herons\n";
    const solve = solverIn({ ".env": `${kept}APP="heron"\r\nheron=1\n`, "a.ini": "name = heron\n" });
    const { read } = await solve("replace heron with egret everywhere", [open("a.ini")]);
    expect([read(".env"), read("a.ini")]).toEqual([`${kept}APP="egret"\r\negret=1\n`, "name = egret\n"]);
  });

  it("has a secret's name replaced with its uses", async () => {
    const { read } = await solve("rename PAY_TOKEN to TILL_TOKEN everywhere", [open(".env.example")]);
    expect(read(".env")).toBe(ENV.replace("PAY_", "TILL_"));
  });

  it("answers a question once", async () => {
    const user = await setUpSmall(asked, { files });
    const { stdout, stderr } = await user.ask(["--auto", "what is the cache size in .env"]);
    expect([stdout.trim(), stderr.includes("CACHE_SIZE=5")]).toEqual(["CACHE_SIZE=5", false]);
  });

  it("is no part of a replacement in a named file", async () => {
    const { read } = await solve("replace all mx.old.example with mx.new.example in site.ini", [open("site.ini")]);
    expect(read(".env")).toBe(ENV);
  });
});

describe("a change to a project", () => {
  it("keeps to the section that is named", async () => {
    const text = rewritten("[web]", "retries = 4", "[queue]", "retries = 4");
    const { read } = await solve("set the queue retries to 4", [open("site.ini"), text]);
    expect(read("site.ini")).toContain("[web]\nretries = 1\n[queue]\nretries = 4\n");
  });

  it("throws a switch without the model", async () => {
    expect((await solve("turn the banner off", [open("site.ini")])).read("site.ini")).toContain("banner = false\n");
  });

  it("alters a setting where it is, and does not add it to another file", async () => {
    const script = [open("proxy/a.conf"), rewritten("listen 1;", "max_body 8m;")];
    const { read } = await solve("raise the proxy's upload cap to 8m", script);
    expect([read("proxy/a.conf"), read("proxy/b.conf")]).toEqual(["listen 1;\n", "listen 2;\nmax_body 8m;\n"]);
  });

  it("of JSON may close the brackets that its lines leave open", async () => {
    const text = rewritten('  "boats": [', '      "name": "Ark",', '      "berths": 6', "  ]");
    const { read } = await solve("set the berths of Ark to 6", [open("fleet.json"), text]);
    expect(JSON.parse(read("fleet.json")).boats.map(({ berths }) => berths)).toEqual([6, 3, 4, 5, 6, 7]);
  });

  it("fills in a blank", async () => {
    const { read } = await solve("put Uma Bo in the form", [open("form.txt"), rewritten("Signed,", "Uma Bo")]);
    expect(read("form.txt")).toBe("Signed,\nUma Bo\n");
  });

  it.each([
    [
      "tide.py to ebb.py",
      "lib/main.py",
      "from ebb import high\nfrom lib.ebb import low\nprint('tide')\nfrom sea.tide import wave\n",
    ],
    ["oar.js to fin.js", "web/pages/row.js", 'import "../fin";\nimport "boats/oar";\nimport "./oar";\n'],
  ])("has only the file's own imports follow a renaming of %s", async (names, path, text) => {
    expect((await solve(`rename ${names} and fix the imports`, ordered)).read(path)).toBe(text);
  });

  it("takes the right spelling from the model's English", async () => {
    const script = ["Meaning: Correct the word weight.\nChange to the text in web/words.txt"];
    expect((await solve("wieght everywhere again, pls fix", script)).read("web/words.txt")).toBe(
      "The weight is low.\nSo is its weight.\n",
    );
  });

  it.each([
    ["correct wieght to weight, all of them", "days/2020-02-02.md", "Weight: high"],
    ["fix it, they are Grey not Gray", "days/heron-log.md", "Grey herons"],
    ["rename the heron-log note to birds and update the links", "days/2020-02-02.md", "[[birds]]"],
  ])("after %j, %s has %j", async (request, path, text) => {
    expect((await solve(request, [open("web/words.txt")])).read(path)).toContain(text);
  });

  it("leaves no remark in place of a line that is to go", async () => {
    const text = rewritten("start();", "// removed", "// FIXME: tide", "// TODO: moor");
    expect((await solve("remove the debugger", [open("web/quay.js"), text])).read("web/quay.js")).toBe(
      "start();\n// FIXME: tide\n// TODO: moor\n",
    );
  });

  it("may not leave out a folder that the request names", async () => {
    const script = [
      "Meaning: Rename scan.pdf to van.pdf.\nChange to the files: $ mv scan.pdf van.pdf",
      "Meaning: Rename scan.pdf to van.pdf.\nChange to the files: $ mv scan.pdf van.pdf",
      ...Array(4).fill("Change to the files: $ mv scan.pdf permits/van.pdf"),
    ];
    const { has } = await solve("scan.pdf belongs with the permits, as van.pdf", script);
    expect([has("van.pdf"), has("permits/van.pdf")]).toEqual([false, true]);
  });

  it("may not delete files that the request does not speak of", async () => {
    const { status, has } = await solve("delete the junk", Array(4).fill("Change to the files: $ rm permits/*"));
    expect([status, has("permits/car-2020.pdf")]).toEqual(["failed", true]);
  });

  it("may not copy over a file that the request does not name", async () => {
    const { read } = await solve(
      "make a spare of the pins",
      Array(4).fill("Change to the files: $ cp pins.txt form.txt"),
    );
    expect(read("form.txt")).toBe(files["form.txt"]);
  });

  it("of an address in quotes reaches its other places too", async () => {
    const script = [open("web/ask.js"), rewritten('const DESK = "hi@new.example";')];
    const { read } = await solve("change the const for our address so it is hi@new.example everywhere", script);
    expect(read("web/foot.txt")).toBe("Write to hi@new.example.\n");
  });

  it("does not fill in a template itself", async () => {
    const script = [open("form.txt"), ...Array(4).fill(rewritten("Signed,", "Uma"))];
    expect((await solve("make a letter for Uma from the form template", script)).read("form.txt")).toBe(
      files["form.txt"],
    );
  });

  it("does not take one part's pick for the whole list", async () => {
    expect((await solve("zip pins.txt and the biggest essay into a.zip", ordered)).has("a.zip")).toBe(false);
  });

  it("keeps the original when its copy is to go", async () => {
    const { has } = await solve("remove the extra copy of the scan", [
      "Change to the files: $ rm scan.pdf scan (1).pdf",
    ]);
    expect([has("scan.pdf"), has("scan (1).pdf")]).toEqual([true, false]);
  });

  it("copies the original too when it is told to duplicate files", async () => {
    const { has } = await solve("duplicate the scans into permits", [
      "Change to the files: $ cp scan.pdf scan (1).pdf permits/",
    ]);
    expect([has("permits/scan.pdf"), has("permits/scan (1).pdf")]).toEqual([true, true]);
  });

  it.each([
    ["sort the permits into folders by year", ["permits/2019/boat-2019.pdf", "permits/2020/car-2020.pdf"]],
    ["make the extensions lowercase", ["permits/boat-2020.pdf", "scan.pdf"]],
  ])("%j leaves %j", async (request, paths) => {
    const { has } = await solve(request, ordered);
    expect(paths.filter(has)).toEqual(paths);
  });
});
