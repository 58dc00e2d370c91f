// The steps of a request in English. They are cut from its own words, since a model that restates them drops details.

const ORDER =
  "(?:add(?! up)|append|archive|back up|bump|calculate|change|clean|clear|combine|commit|compress|compute|convert|copy|correct|" +
  "chmod|comment out|create|decompress|dedupe|delete|disable|discard|drop|enable|empty|export|extract|fill in|fix|get rid of|gitignore|" +
  "gunzip|gzip|(?:have|tell) git|increase|insert|install|join|lower|lowercase|mail|make|mark|merge|move|pack|plot|push|put|raise|reduce|remove|rename|" +
  "replace|restore|revert|run|save|send|set|show(?= \\d+ \\w+ per page)|sort|stage|stash|stop|strip|switch(?! to it)|tag|tar|throw away|tick|truncate|turn|" +
  "uncomment|undo|unpack|unstage|unzip|update|upgrade|wipe|write|zip)";
/** After a joining word it is no verb in "and zip files" or "and empty folders". */
const NEXT_ORDER = `${ORDER}(?= (?!(?:files|folders|directories|lines|ones)\\b)|\\.?$)`;
/** Most words before "it" or "them" are verbs. */
const ANY_ORDER =
  "(?!(?:is|was|are|were|does|did|has|if|wh\\w+|how|that|all|both|keep|leave|call|name|switch|check|in|of|to|for|not|with|without|unless|except|only|also|\\w+ing)\\b)[a-z]+ (?:it|them|its|their)\\b";
const QUESTION =
  "(?:what'?s?|which|who|whose|where|when|why|how|count|list|show(?! \\d+ \\w+ per page)|tell me|give me|find|look up|check(?! (?:off|out|in)\\b)|compare|any(?:thing)?|(?:is|are) (?:there|the|my|it|we)|does|did|do (?:i|we))\\b";
const NEXT_STEP = new RegExp(
  `(?:(?:[,;?]|(?<![./])\\.) (?:and )?| and )(?:then |after that,? |(?=(?:in (?:it|the copy|the new \\w+),? )?${NEXT_ORDER}|(?<=and )${ANY_ORDER}|(?:tell|show) me ))|(?<!\\b(?:older|newer|bigger|larger|smaller|more|less)) then `,
  "i",
);
const IS_ORDER = new RegExp(`^(?:please )?${ORDER}(?= |\\.?$)`, "i");
/** After a remark, as in "new job. in here change the email". */
const HAS_ORDER = new RegExp(`(?:[.,]| so) (?:in (?:\\S+ ){1,2})?(?:${ORDER}|take) (?:the|my|that|it|an?) `, "i");
/** One that goes on "and if so delete it" is more than a question. */
const IS_QUESTION = new RegExp(`^(?!.*\\bif (?:so|yes|not|they are|it is),? ${ORDER})(?:please )?${QUESTION}`, "i");
/** These orders may only ask to be shown or told something. */
const MAY_ONLY_SHOW =
  /^(?:please )?(?:calculate|compute|convert|create|extract|join|mail|make|plot|run|send|sort|write)\b/i;
/** It says where the result of the step before is to go. */
const STORES =
  /^(?:save|write|put) (?:just |only )?(?:to|as|it|that|them|those|what|the (?:results?|output|changes?|file))\b/i;
/** Its uses are renamed with it. */
const RENAMES_WORD = /^rename (?!.*(?:[./]\w|\b(?:file(?! too)|folder|branch|(?:note|post|page) )))/i;
export const NAME = String.raw`"[^"]+"|'[^']+'|[\p{L}\p{N}_./-]+`;
const MAKES_FOLDER = new RegExp(
  `^(?:create|make)(?: an?)?(?: new)? (?:(?:sub)?(?:folder|directory)(?: here)? (?:(?:called|named) ((?:${NAME})(?: [\\p{L}\\p{N}_-]+?){0,2}?)|(${NAME}))|(${NAME}) (?:sub)?(?:folder|directory)|([\\w-]+(?:/[\\w-]*)+))` +
    `(?: here| (?:in|inside|under) (.+)| next to [\\w-]+)?$`,
  "iu",
);
/** A second question, about what the first has found. */
const ASKS_ON = /(?:,? and (?:then )?|, then |\? (?:and )?)(?=(?:tell|give|show) me |(?:who|what|which|when|how) )/i;
const FOUND =
  /\b(?:its|their|his|her)\b|\b(?:(?<!\b(?:is|was) )it|he|she|they|that (?:one|\w+(?=\W*$)))\b|(?<!\b(?:is|are|was|were) )\bthere\b(?! (?:is|are|was|were))/i;
/** A place for what follows is made best together with it. */
const MAKES_PLACE = /^(?:create|make) an? (?:\S+ ){0,2}(?:file|folder|directory)\b(?!.* from )/i;
const KEEPS_LINKS =
  /(?<=^(?:rename|move) .*),? (?:without breaking|(?:but|and) don'?t break) (?:anything|(?:the |any )?(?:links|imports))\W*$/i;
const MAKES_BRANCH = /^(?:create|make) an? (?:\S+ ){0,2}branch\b(?!.*switch)/i;
const QUOTE = /(?<!\w)(?:"[^"]*"|'[^']*')(?!\w)/g;
/** Signs that part a request in any language. */
const NEXT_PART = /[,;.]\s+(?:and |then )*|[，；。、]|\s(?:and |then )+/;
/** In characters. A longer request says much beside its point. */
const [LONGEST_QUESTION, LONGEST_ORDER] = [120, 200];

/** A sentence that asks or orders something outright, and so needs no putting into other words. */
export function isPlain(request: string): boolean {
  const isLong =
    request.length > LONGEST_ORDER ||
    request.includes("\n") ||
    (request.length > LONGEST_QUESTION && onlyAsks(request));
  const hasOrders = clausesOf(request).some(({ text, joint }) => IS_ORDER.test(text) && /and|then/.test(joint));
  // Its first word may be a noun, as in "mail port should be 25" and "stage door code?".
  const mayOrder = !/^(?:\S+ ){1,3}(?:should|must|needs to)\b|\?$/i.test(request) || IS_QUESTION.test(request);
  return (
    !isLong &&
    mayOrder &&
    request.split(" ").length > 2 &&
    (IS_ORDER.test(request) || IS_QUESTION.test(request) || hasOrders)
  );
}

/** It asks, and orders nothing. */
export function onlyAsks(goal: string): boolean {
  return (IS_QUESTION.test(goal) || goal.endsWith("?")) && !clausesOf(goal).some(({ text }) => IS_ORDER.test(text));
}

export function ordersChange(goal: string): boolean {
  return clausesOf(goal).some(
    ({ text }, at) => (IS_ORDER.test(text) && !MAY_ONLY_SHOW.test(text)) || (at > 0 && STORES.test(text)),
  );
}

/** The folder that a goal is only to make, and the words for where. */
export function folderToMake(goal: string): { name: string; inside?: string } | undefined {
  const [, called, after, before, path, inside] = MAKES_FOLDER.exec(goal) ?? [];
  const name = (called ?? after ?? before ?? path)?.replace(/^["']|["']$|\/$/g, "");
  // Without quotes, only a capital or a figure shows that a further word belongs to the name.
  if (/^[^"'].* [^\p{Lu}\p{N}]/u.test(called ?? "")) return undefined;
  return name && !/^(?:an?|new|the|this|empty)$/i.test(name) ? { name, inside } : undefined;
}

/** A second question, with what the first has found in place of the word that stands for it. */
export function askedOf(goal: string, value: string): string {
  return goal.replace(FOUND, (found) =>
    found === "there" ? `in ${value}` : /^(?:its|their|his|her)$/.test(found) ? `${value}'s` : value,
  );
}

/** A question is one step, unless it goes on to ask about its own answer. */
function questionsIn(goal: string): string[] {
  const [first = "", second = "", ...more] = goal.split(ASKS_ON);
  const isChain =
    IS_QUESTION.test(first) &&
    FOUND.test(/\bwho\b/i.test(first) ? second : second.replace("they", "")) &&
    more.length === 0 &&
    // Whom the thing concerns is in its own row or line.
    !/^who (?:was it|it was|is it|it is)\b/i.test(second);
  return isChain
    ? [
        first.replace(/^(?:find out|look up|find) (?=the|\w+'s)/i, "What is ").replace(/^find (?:out )?(?=wh)/i, ""),
        second,
      ].map(asSentence)
    : [goal];
}

function asSentence(step: string): string {
  return `${step.charAt(0).toUpperCase()}${step.slice(1).replace(/(?<![./])[.?]$/, "")}${/[./]\.$/.test(step) ? "" : "."}`;
}

export function stepsIn(goal: string): string[] {
  const clauses = clausesOf(goal.replace(KEEPS_LINKS, " and update the links"));
  if (!clauses.some(({ text }) => IS_ORDER.test(text))) return questionsIn(goal);
  const steps: string[] = [];
  for (const [at, { text, joint }] of clauses.entries()) {
    const last = steps.at(-1) ?? "";
    steps.push(last && belongsTo(last, text, at, joint) ? `${steps.pop()}${joint}${text}` : text);
  }
  if (steps.length < 2) return [goal];
  // What follows is meant to happen on that branch.
  if (MAKES_BRANCH.test(steps[0] ?? "")) steps[0] += " and switch to it";
  return steps.map(asSentence);
}

/** The clause, which is at this place in its goal, only completes the step before it. */
function belongsTo(step: string, clause: string, at: number, joint: string): boolean {
  const isBackground =
    at === 1 &&
    !/then/i.test(joint) &&
    !IS_ORDER.test(step) &&
    !HAS_ORDER.test(step) &&
    !IS_QUESTION.test(step) &&
    !/^(?:take|get) /i.test(step);
  const isPlace = at === 1 && MAKES_PLACE.test(step) && !folderToMake(step);
  const isSameRenaming = RENAMES_WORD.test(step) && /^(?:update|fix)/i.test(clause);
  const isResult =
    STORES.test(clause) && !/ (?:in|into) (?:a |the )?(?:new )?(?:\S+ )?(?:folder|directory)\b|\bthere\b/i.test(clause);
  return isBackground || isPlace || isSameRenaming || isResult;
}

/** How many things it asks to have done, one after another. */
export function stepsAsked(goal: string): number {
  return clausesOf(goal).length;
}

/** The most things that a request in any language may be asking for. */
export function partsOf(request: string): number {
  return request.split(NEXT_PART).filter(Boolean).length;
}

/** Each clause, with the words that join it to the one before. A text in quotes may have any words. */
function clausesOf(goal: string): { text: string; joint: string }[] {
  const masked = goal.replace(QUOTE, (quote) => "_".repeat(quote.length));
  const joints = [...masked.matchAll(new RegExp(NEXT_STEP, "gi"))];
  return [{ index: 0, 0: "" }, ...joints].map(({ index, 0: joint }, at) => ({
    text: goal.slice(index + joint.length, joints[at]?.index),
    joint,
  }));
}
