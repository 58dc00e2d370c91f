import { describe, expect, it } from "vitest";
import { rewritten, solverWithoutRecipesIn } from "./stage.ts";

const files = {
  "web/site.conf": "listen 8443\n",
  "web/motd.txt": "Welcome\n",
  "mail/in.log": "ok 250 a\nbounce 1250 b\n",
  "mail/out.log": "ok 250 c\n",
  "guests.txt": "Uma\nBo\nUma\n",
  "shop/items.csv": "item,maker\nkettle,Acme Ltd\ntoaster,Brill\n",
  "shop/makers.csv": "name,phone\nAcme Ltd,11\nBrill,22\n",
};

const solve = solverWithoutRecipesIn(files);

describe("what the model says that a request means", () => {
  it("leads to the file that has its English words, whichever file the model chose", async () => {
    const choice = "Meaning: Where does it listen?\nQuestion about the text in web/motd.txt";
    expect((await solve("wo lauscht es", [choice])).answer).toBe("./web/site.conf:1:listen 8443");
  });

  it("is done in steps, each with a choice of its own", async () => {
    const { status, read, sent } = await solve("sichere die Gäste und trag Al ein", [
      "Meaning: Copy the guests to g.old, then add Al to the guests.\nChange to the files: $ touch never",
      "Change to the files: $ cp guests.txt g.old",
      "Change to the text in guests.txt",
      rewritten("Uma", "Bo", "Uma", "Al"),
    ]);
    expect([status, read("g.old"), read("guests.txt")]).toEqual(["done", "Uma\nBo\nUma\n", "Uma\nBo\nUma\nAl\n"]);
    expect(sent(2)).toContain("Request: Add Al to the guests.");
    expect(sent(2)).not.toContain("touch never");
  });

  it("does not let a deletion pass that the request's own words do not ask for", async () => {
    const choice = "Meaning: Delete the guest list file for the spring party.\nChange to the files: $ rm guests.txt";
    const again = "Change to the files: $ rm guests.txt";
    const { status, has } = await solve("blank the guest list file for the spring party", [choice, again, again]);
    expect([status, has("guests.txt")]).toEqual(["failed", true]);
  });
});

describe("a pipeline over real files", () => {
  const counting = "Meaning: How many replies had the code 250?\nCount of the text in mail/in.log";

  it.each([
    ["counts in all like files, and a number as a whole word", "$ cat mail/*.log | grep 250 | wc -l"],
    ["loses a filter that nobody asked for", "$ cat mail/*.log | grep -w 250 | grep -v ok | wc -l"],
    ["counts lines, and not their counts", "$ cat mail/*.log | grep -cw 250 | wc -l"],
  ])("%s", async (_, pipeline) => {
    const { answer, server } = await solve("count the 250 replies", [counting, pipeline]);
    expect([answer, server.requests[1].body.grammar]).toEqual(["2", expect.stringContaining("$ cat mail/*.log |")]);
  });

  it("counts in all files of a pattern, though one has the word in its name", async () => {
    const logs = solverWithoutRecipesIn({ "bounce.log": "bounce a\n", "all.log": "ok b\nbounce c\n" });
    const script = ["Count of the text in *.log", "$ cat *.log | grep bounce | wc -l"];
    const { answer, server } = await logs("how many bounces", script);
    expect([answer, server.requests[1].body.grammar]).toEqual(["2", expect.stringContaining("$ cat *.log |")]);
  });

  it("tests the field that has the value, whichever the model took it for", async () => {
    const pipeline = "$ cat mail/*.log | awk '$3 == \"250\"' | wc -l";
    expect((await solve("count the 250 replies", [counting, pipeline])).answer).toBe("2");
  });

  it.each(["", " > guests.txt", " > guests.new"])("gives a file its new text, though it ends with %j", async (end) => {
    const choice = "Meaning: Sort the guests.\nChange to the text in guests.txt";
    const { read, has } = await solve("gäste sortieren", [choice, `$ cat guests.txt | sort -u${end}`]);
    expect([read("guests.txt"), has("guests.new")]).toEqual(["Bo\nUma\n", false]);
  });
});

it("a query is told how two tables join, and gets its values as they are spelt", async () => {
  const choice = "Meaning: What is the phone of the kettle's maker?\nQuestion about the text in shop/items.csv";
  const sql = "SELECT phone FROM items JOIN shop/makers.csv ON maker = name WHERE item = 'ketle'";
  const { answer, sent } = await solve("phone for the kettle", [choice, sql]);
  expect([answer, sent(1)]).toEqual(["11", expect.stringContaining("Join on items.maker = makers.name")]);
});

it("a file is copied first, and seen before it is edited", async () => {
  const { read, sent } = await solve("a test site like ours but on 9000", [
    "Meaning: Make a test site on 9000.\nChange to the files: $ cp web/site.conf web/t.conf && sed -i s/80/9000/ web/t.conf",
    rewritten("listen 9000"),
  ]);
  expect([read("web/t.conf"), sent(1)]).toEqual(["listen 9000\n", expect.stringContaining("listen 8443")]);
});

it("a count is never written over the file that it counts", async () => {
  const choice = "Meaning: Tally the guests.\nChange to the text in guests.txt";
  const count = "$ cat guests.txt | sort | wc -l";
  const { read } = await solve("tally guests", [choice, count, count, count]);
  expect(read("guests.txt")).toBe("Uma\nBo\nUma\n");
});
