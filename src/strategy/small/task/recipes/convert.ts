// A table as JSON, or JSON records as a table. The model writes awk for these, which cannot quote.
import { basename, dirname, extname } from "node:path";
import { isRecord, parseJson } from "../../../../core/schema.ts";
import { quoted } from "../../../../shell/quoting.ts";
import { pathsIn } from "../../doubts.ts";
import { word } from "../actions/commands.ts";
import { hasWord, highest, wordsIn, wordsOf } from "../look/words.ts";
import { type Asked, exists, making, operands, type Pending } from "./recipe.ts";

const ASIDES =
  /\b(?:convert|turn|export|dump|need|want|write|copy|version|csv|json|column|field|header|row|only|one|single|named)s?\b/gi;
const TO_JSON = [
  "import csv, json, sys",
  'rows = csv.DictReader(open(sys.argv[1], encoding="utf-8-sig", newline=""))',
  "print(json.dumps(list(rows), indent=2, ensure_ascii=False))",
].join("; ");
const TO_CSV = [
  "import csv, json, sys",
  'texts = [json.load(open(path, encoding="utf-8")) for path in sys.argv[2:]]',
  'out = csv.DictWriter(sys.stdout, sys.argv[1].split(","), extrasaction="ignore", lineterminator="\\n")',
  "out.writeheader()",
  "out.writerows(row for text in texts for row in (text if isinstance(text, list) else [text]))",
].join("; ");

export function convert({ said, dialogue }: Asked): Pending | undefined {
  const { texts, paths: all } = dialogue.survey;
  const named = pathsIn(said).find((name) => /\.(?:csv|json)$/.test(name) && !all.some((one) => one.endsWith(name)));
  const [, format] = /\b(?:to|into|as) (csv|json)$/i.exec(said) ?? [];
  const ending = named ? extname(named) : format && `.${format.toLowerCase()}`;
  const words = wordsOf(
    said
      .replace(named ?? "", " ")
      .replace(/\.(?:csv|json)\b/g, " ")
      .replace(ASIDES, " "),
  );
  const others = [...texts.keys()].filter((path) => extname(path) === (ending === ".csv" ? ".json" : ".csv"));
  const fitting = others.filter((path) => hasWord(path, words));
  const paths = highest(fitting, (path) => wordsIn(path, words).length).sort();
  const [first = ""] = paths;
  const target = named ?? (paths.length === 1 ? first.replace(/\.\w+$/, ending ?? "") : undefined);
  if (
    !ending ||
    !target ||
    /\b(?:not?|without|except|first|last|latest)\b/i.test(said) ||
    paths.length === 0 ||
    exists(target, dialogue)
  )
    return undefined;
  const rest = words.filter(({ pattern }) => !pattern.test(first));
  const start = `${making(dirname(target), dialogue)}python3 -c`;
  if (ending === ".json") {
    const isPlain =
      paths.length === 1 &&
      rest.length === 0 &&
      !/\b(?:column|field|only|just|name)s?\b/i.test(said) &&
      /^[^;\t\n]*,/.test(texts.get(first)?.text ?? "");
    return isPlain ? () => ({ change: `${start} ${quoted(TO_JSON)} ${word(first)} > ${word(target)}` }) : undefined;
  }
  const records = paths.flatMap((path) => parseJson(texts.get(path)?.text ?? ""));
  if (!records.every(isRecord)) return undefined;
  const keys = [...new Set(records.flatMap(Object.keys))];
  const tokens = said
    .replace(basename(target), "")
    .toLowerCase()
    .split(/[\s,]+/);
  const asked = tokens.flatMap((token) =>
    keys.filter((key) => key.toLowerCase() === token && !/^(?:to|from|as|in)$/.test(key)),
  );
  const columns = asked.length > 0 ? asked : keys;
  const isFlat = records.every((record) =>
    columns.every((key) => !(record[key] instanceof Object) && !key.includes(",")),
  );
  if (!isFlat || wordsIn(asked.join(" "), rest).length < rest.length) return undefined;
  return () => ({
    change: `${start} ${quoted(TO_CSV)} ${word(columns.join())} ${operands(paths, dialogue)} > ${word(target)}`,
  });
}
