// The steps of a request in English. They are cut from its own words, since a model that restates them drops details.

const ORDER =
  "(?:add(?! up)|append|archive|back up|bump|calculate|change|clean|clear|combine|commit|compress|compute|convert|copy|correct|" +
  "create|decompress|delete|disable|drop|enable|increase|reduce|empty|extract|fix|gunzip|gzip|insert|install|join|mail|make|mark|merge|move|pack|plot|push|put|raise|remove|rename|" +
  "replace|restore|revert|run|save|send|set|sort|stage|stop|switch(?! to it)|tag|turn|undo|unpack|unstage|unzip|update|upgrade|write|zip)";
/** After a joining word it is no verb in "and zip files" or "and empty folders". */
const NEXT_ORDER = `${ORDER}(?= (?!(?:files|folders|directories|lines|ones)\\b)|\\.?$)`;
const QUESTION =
  "(?:what'?s?|which|who|whose|where|when|why|how|count|list|show|tell me|find|any(?:thing)?|(?:is|are) (?:there|the|my|it|we)|does|did|do (?:i|we))\\b";
const NEXT_STEP = new RegExp(
  `(?:[,.;?] (?:and )?| and )(?:then |after that,? |(?=${NEXT_ORDER}|(?:tell|show) me ))| then `,
  "i",
);
const IS_ORDER = new RegExp(`^(?:please )?${ORDER}(?= |\\.?$)`, "i");
const IS_QUESTION = new RegExp(`^(?:please )?${QUESTION}`, "i");
/** These orders may only ask to be shown or told something. */
const MAY_ONLY_SHOW =
  /^(?:please )?(?:calculate|compute|convert|create|extract|join|mail|make|plot|run|send|sort|write)\b/i;
/** It says where the result of the step before is to go. */
const STORES =
  /^(?:save|write|put) (?:just |only )?(?:it|that|them|those|what|the (?:results?|output|changes?|file))\b/i;
/** Its uses are renamed with it. */
const RENAMES_WORD = /^rename (?!.*(?:[./]\w|\b(?:file|folder|branch)))/i;
/** A place for what follows is made best together with it. */
const MAKES_PLACE = /^(?:create|make) an? (?:\S+ ){0,2}(?:file|folder|directory)\b(?!.* from )/i;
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
  return !isLong && request.split(" ").length > 2 && (IS_ORDER.test(request) || IS_QUESTION.test(request));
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

/** A goal that changes nothing is one step, since only its last result is wanted. */
export function stepsIn(goal: string): string[] {
  const clauses = clausesOf(goal);
  if (!clauses.some(({ text }) => IS_ORDER.test(text))) return [goal];
  const steps: string[] = [];
  for (const [at, { text, joint }] of clauses.entries()) {
    const last = steps.at(-1) ?? "";
    const isBackground = steps.length === 1 && !IS_ORDER.test(last) && !IS_QUESTION.test(last);
    const isSameRenaming = RENAMES_WORD.test(last) && /^(?:update|fix)/i.test(text);
    const belongs = isBackground || STORES.test(text) || (at === 1 && MAKES_PLACE.test(last)) || isSameRenaming;
    steps.push(last && belongs ? `${steps.pop()}${joint}${text}` : text);
  }
  if (steps.length < 2) return [goal];
  // What follows is meant to happen on that branch.
  if (MAKES_BRANCH.test(steps[0] ?? "")) steps[0] += " and switch to it";
  return steps.map((step) => `${step.charAt(0).toUpperCase()}${step.slice(1).replace(/\.$/, "")}.`);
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
